// A game as it was written against this release. It must never need a change.
#include <depgraph.hpp>

using namespace std::chrono_literals;

int main() {
    dg::DatabaseBuilder builder;
    builder.asset(dg::AssetDesc("level").root());
    builder.asset("gun.mesh", 100);
    builder.edge("level", "gun.mesh", dg::EdgeKind::hard);
    dg::Database database;
    database.build(builder);
    for (const dg::Entry& entry : *database.preload("level"))
        std::cout << "load " << entry.file << '\n';

    dg::Graph graph;
    dg::Scene scene;
    graph.set_job_system(dg::Pool(2));
    const dg::Attached world = graph.attach("world", scene);
    const dg::SceneNode player = scene.spawn(), camera = scene.spawn();
    const dg::SceneNode gun = scene.spawn(player, dg::Transform({0, 1, 0}));
    scene.set_representations(player, {dg::Representation(1)});
    scene.set_bounds(player, dg::Aabb({-1, -1, -1}, {1, 1, 1}));
    scene.set_interpolated(player, true);
    const dg::Node step = graph.add_fixed_step("physics", 1s / 60.0, 4);
    scene.set_fixed_step(step);
    int frame = 0, ammo = 5;
    bool fire = false;
    const dg::Atom input = graph.atom("input"), ammo_atom = graph.atom("ammo");
    graph.node("input").writes(input).add([&] { fire = frame == 2; });
    graph.node("move")
        .group(step)
        .reads(input)
        .writes(dg::Part::translation(world, player))
        .add([&](dg::Context& c) {
            dg::SceneRef s = c.scene(world);
            dg::Vec3 at = s.translation(player);
            at[0] += 60 * static_cast<float>(c.period().count());
            return s.set_translation(player, at);
        });
    graph.node("fire")
        .group(step)
        .reads(input)
        .writes(ammo_atom)
        .reads(dg::Part::world(world, gun))
        .add([&](dg::Context& c) {
            if (!fire) return;
            ammo--;
            const dg::SceneNode bullet =
                c.spawn(world, {}, dg::Transform::from_matrix(c.scene(world).world(gun)));
            c.edit(world, [bullet](dg::SceneRef s) {
                s.set_interpolated(bullet, true);
                return s.set_representations(bullet, {dg::Representation(2)});
            });
            c.node("bullet")
                .writes(dg::Part::translation(world, bullet))
                .add([=, life = 3](dg::Context& b) mutable {
                    if (--life == 0) {
                        b.despawn(world, bullet);
                        b.remove(b.this_node());
                    }
                });
        });
    graph.node("chase").group(step).add(world, dg::Follow(camera, player).offset({0, 0, 5}));
    scene.set_interpolated(camera, true);
    const dg::Node ui = graph.node("ui").reads(ammo_atom).on_change().add(
        [&] { std::cout << "  ui " << ammo << '\n'; });
    dg::Viewer viewer;
    std::vector<dg::Draw> draws;
    graph.node("cull").reads(world).depends_on(ui).add([&](dg::Context& c) {
        dg::View view;
        view.fraction = c.ticks(step)->fraction;
        const dg::Matrix4x4 eye = c.scene(world).view_world(view, viewer, camera);
        view.eye = {eye[12], eye[13], eye[14]};
        const dg::Matrix4x4 vp{1,       0,  0,        0,        0,
                               1,       0,  0,        0,        0,
                               -1.001f, -1, -eye[12], -eye[13], 1.001f * eye[14] - 0.1f,
                               eye[14]};
        view.frustum = dg::Frustum::from_matrix(vp, dg::Depth::zero_to_one);
        c.scene(world).cull(view, viewer, draws);
        std::cout << "draws " << draws.size() << " player-camera " << draws[0].world[12] - eye[12]
                  << '\n';
    });
    for (; frame < 8; frame++) {
        graph.advance(step, 7ms);
        if (auto s = graph.run(); !s) std::cout << s.message() << '\n';
    }
    std::cout << graph.order();
}
