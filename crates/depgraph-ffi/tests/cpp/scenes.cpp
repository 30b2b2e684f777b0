#include <depgraph.hpp>

#include "../check.h"

namespace {

float world_x(dg::SceneRef scene, dg::SceneNode node) {
    const auto world = scene.world(node);
    OK(world);
    return world.value()[12];
}

void a_read_is_never_stale() {
    dg::Scene first;
    const dg::SceneNode parent = first.spawn({}, dg::Transform({1, 0, 0}));
    const dg::SceneNode child = first.spawn(parent, dg::Transform({2, 0, 0}));
    dg::Scene scene = std::move(first);
    CHECK(world_x(scene, child) == 3 && scene.size() == 2 && scene.parent(child).value() == parent);
    OK(scene.set_scale(parent, {2, 2, 2}));
    CHECK(*scene.clean_some(1) == dg::Clean::partly && *scene.clean_some(1) == dg::Clean::fully);
    CHECK(world_x(scene, child) == 5);
    OK(scene.set_rotation(parent, {0, 0, 1, 0}));
    OK(scene.set_user(child, 7));
    CHECK(world_x(scene, child) == -3 && scene.user(child).value() == 7);
    OK(scene.set_parent(child, {}));
    CHECK(scene.children().value() == std::vector<dg::SceneNode>{parent, child});
    CHECK(scene.set_locals({parent, child}, {dg::Transform()}).code() == DG_ERROR_INVALID);

    dg::Matrix4x4 mirror = {-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    OK(scene.set_local(child, dg::Transform::from_matrix(mirror)));
    CHECK(scene.world(child).value() == mirror);
    mirror[12] = 9;
    CHECK(scene.set_worlds({child}, {mirror}).value() == 0 && world_x(scene, child) == 9);
}

void bulk_calls_take_fields_of_the_engines_own_structs() {
    struct Entity {
        dg::SceneNode node;
        struct {
            float x, y, z;
        } position;
        float health = 100;
        dg::Matrix4x4 world;
    } entities[3] = {};
    dg::Scene scene;
    const dg::Template chain{{dg::no_parent, 0, 1}, {{}, {}, {}}};
    const std::vector<dg::SceneNode>& nodes = scene.instantiate(chain);
    for (std::size_t index = 0; index < 3; index++) {
        entities[index].node = nodes[index];
        entities[index].position = {static_cast<float>(index + 1), 0, 0};
    }
    dg::Array<dg::SceneNode> ids(&entities[0].node, 3, sizeof(Entity));
    OK(scene.set_translations(ids, {&entities[0].position.x, 3, sizeof(Entity)}));
    OK(scene.export_4x4(ids, {&entities[0].world, 3, sizeof(Entity)}));
    CHECK(entities[2].world[12] == 6 && entities[1].health == 100);
    CHECK(std::vector<dg::SceneNode>(ids.begin(), ids.end()) == nodes);
    float rows[3][12];
    OK(scene.export_3x4(nodes, rows));
    const dg::Matrix4x4& kept = scene.world(nodes[1]);
    CHECK(rows[1][3] == 3 && kept[12] == 3);
    CHECK(scene.worlds_computed() && scene.user(nodes[0]) && !scene.user({}));
}

void a_scene_may_die_in_mid_frame_or_with_a_node() {
    {
        dg::Graph graph;
        auto shared = std::make_shared<dg::Scene>();
        OK(graph.attach("shared", *shared));
        const dg::Node holder = graph.add("holder", [last = std::move(shared)] {});
        OK(graph.remove(holder));
        dg::Scene scene;
        OK(graph.attach("world", scene));
        OK(graph.begin());
    }
    CHECK(dg_set_allocator(nullptr) == DG_OK);
}

void a_late_camera_has_no_lag_and_the_bullet_is_drawn_at_the_muzzle() {
    dg::Graph graph;
    dg::Scene scene;
    const dg::Attached world = graph.attach("world", scene);
    const dg::SceneNode car = scene.spawn(), camera = scene.spawn();
    dg::Tracker tracker = scene.track();
    dg::SceneNode bullet;
    OK(graph.node("render").reads(world).add([&](dg::Context& context) {
        const dg::SceneRef lent = context.scene(world);
        CHECK(world_x(lent, camera) == 28 && world_x(lent, bullet) == 34);
        CHECK(lent.changes(tracker)->changed[2] == bullet);
    }));
    OK(graph.node("camera").writes_late(world).add([&](dg::Context& context) {
        dg::SceneRef lent = context.scene(world);
        bullet = lent.spawn({}, dg::Transform({world_x(lent, car) + 1, 0, 0}));
        return lent.set_translation(camera, {world_x(lent, car) - 5, 0, 0});
    }));
    OK(graph.node("drive").writes(world).add([&](dg::Context& context) {
        return context.scene(world).set_translation(car, {33, 0, 0});
    }));
    OK(graph.add("reaper", [&](dg::Context& context) { return context.despawn(world, car); }));
    OK(graph.run());
    CHECK(bullet && !scene.contains(car));
}

void asking_for_an_undeclared_scene_fails_the_node() {
    dg::Scene scene;
    dg::Graph graph;
    const dg::Attached world = graph.attach("world", scene);
    OK(graph.add("spy", [&](dg::Context& context) { CHECK(!context.scene(world).spawn().ok()); }));
    CHECK(graph.run().message().find("spy reads world without declaring it") != std::string::npos);
}

void a_node_is_lent_each_of_many_scenes_once() {
    std::vector<dg::Scene> chunks(12);
    dg::Graph graph;
    std::vector<std::pair<dg::Attached, dg::SceneNode>> mills;
    for (dg::Scene& chunk : chunks) {
        const dg::Attached attached = graph.attach("chunk", chunk);
        mills.emplace_back(attached, chunk.spawn());
    }
    for (const std::size_t stride : {1u, 5u, 7u}) {
        auto builder = graph.node("turn");
        for (const auto& mill : mills) builder.writes(mill.first);
        OK(builder.add([&, stride](dg::Context& context) {
            std::vector<dg_scene*> lent(mills.size());
            for (std::size_t turn = 0; turn < 2 * mills.size(); turn++) {
                const std::size_t index = turn * stride % mills.size();
                const auto [attached, mill] = mills[index];
                dg::SceneRef scene = context.scene(attached);
                CHECK(!lent[index] || lent[index] == scene.handle());
                lent[index] = scene.handle();
                OK(scene.set_translation(mill, {world_x(scene, mill) + 1, 0, 0}));
            }
        }));
    }
    OK(graph.run());
    for (std::size_t index = 0; index < chunks.size(); index++) {
        CHECK(chunks[index].position(mills[index].second).value()[0] == 6);
    }
}

std::vector<dg::Matrix3x4> pose_crowd(const dg::Model& model, std::uint32_t set,
                                      std::size_t workers) {
    dg::Scene scene;
    OK(scene.set_job_system(dg::Pool(workers)));
    if (set != 0) OK(scene.set_instruction_set(set));
    const dg::Template figure = model.hierarchy();
    for (int index = 0; index < 500; index++) {
        std::vector<dg::Transform> locals = figure.locals;
        OK(model.sample(0, static_cast<float>(index) / 500, locals));
        OK(scene.set_locals(scene.instantiate(figure).value(), locals));
    }
    std::vector<dg::Matrix3x4> worlds(scene.size());
    OK(scene.export_3x4(scene.nodes().value(), worlds));
    return worlds;
}

void a_model_gives_the_same_bits_on_any_instructions_and_workers() {
    dg::Model model;
    const dg::Status broken = model.from_bytes("glTF", 4);
    CHECK(broken.code() == DG_ERROR_FORMAT && !broken.message().empty());
    OK(model.open("walker.gltf"));
    CHECK(model.clip_count() == 1 && model.clip(0).value().name == "walk");
    CHECK(model.node_name(0).value() == "hips");
    CHECK(model.sample(1, 0, {}).message() == "there is no clip 1: the model has 1");
    const auto expected = pose_crowd(model, DG_INSTRUCTION_SET_SCALAR, 1);
    CHECK(expected.front() != expected[100 * model.hierarchy().locals.size()]);
    for (const std::size_t workers : {1u, 2u, 8u}) {
        const auto worlds = pose_crowd(model, 0, workers);
        CHECK(std::memcmp(worlds.data(), expected.data(), worlds.size() * sizeof worlds[0]) == 0);
    }
}

}  // namespace

int main() {
    a_read_is_never_stale();
    bulk_calls_take_fields_of_the_engines_own_structs();
    a_scene_may_die_in_mid_frame_or_with_a_node();
    a_late_camera_has_no_lag_and_the_bullet_is_drawn_at_the_muzzle();
    asking_for_an_undeclared_scene_fails_the_node();
    a_node_is_lent_each_of_many_scenes_once();
    a_model_gives_the_same_bits_on_any_instructions_and_workers();
    return PASSED();
}
