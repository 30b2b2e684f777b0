#include "stage.hpp"

using dg::Context, dg::Part, dg::SceneNode;

static void readers_run_after_the_writers_of_each_part(Stage& s) {
    const SceneNode tank = s.spawn(), turret = s.spawn({}, tank), barrel = s.spawn({}, turret);
    const dg::Attached world = s.world;
    std::array<bool, 5> is_right{};
    const auto read = [&](std::size_t index, Part part, auto check) {
        OK(s.node("read").reads(part).add(
            [&, index, check](Context& c) { is_right[index] = check(c.scene(world)); }));
    };
    read(0, Part::parent_world(world, turret),
         [&](dg::SceneRef scene) { return scene.parent_world(turret)->at(12) == 10; });
    read(1, Part::position(world, barrel), [&](dg::SceneRef scene) {
        return is(scene.position(barrel), {10, 2, -2});
    });
    read(2, Part::orientation(world, turret), [&](dg::SceneRef scene) {
        return is(scene.orientation(turret)->data(), {0, 0, -2});
    });
    read(3, Part::world(world, barrel), [&](dg::SceneRef scene) {
        return is(&scene.world(barrel)->at(12), {10, 2, -2});
    });
    read(4, Part::local(world, tank), [&](dg::SceneRef scene) {
        return is(scene.translation(tank), {10, 0, 0}) && *scene.rotation(tank) == quarter_turn &&
               is(scene.scale(tank), {2, 2, 2});
    });
    const auto write = [&](Part part, auto body) {
        OK(s.node("write").writes(part).add(
            [&, body](Context& c) { return body(c.scene(world)); }));
    };
    write(Part::translation(world, tank), [&](dg::SceneRef scene) {
        return scene.set_translation(tank, {10, 0, 0});
    });
    write(Part::rotation(world, tank),
          [&](dg::SceneRef scene) { return scene.set_rotation(tank, quarter_turn); });
    write(Part::scale(world, tank), [&](dg::SceneRef scene) {
        return scene.set_scale(tank, {2, 2, 2});
    });
    write(Part::subtree(world, turret), [&](dg::SceneRef scene) {
        return scene.set_locals({turret, barrel},
                                {dg::Transform({0, 1, 0}), dg::Transform({1, 0, 0})});
    });
    OK(s.graph.run());
    for (const bool each : is_right) CHECK(each);
}

static void an_undeclared_write_fails_the_node_by_name(Stage& s) {
    const SceneNode car = s.spawn();
    OK(s.node("meddler").reads(Part::world(s.world, car)).add([&](Context& c) {
        return c.scene(s.world).set_translation(car, {1, 0, 0});
    }));
    const dg::Status status = s.graph.run();
    CHECK(status.code() == DG_ERROR_FRAME && says(status.message(), "meddler"));
    CHECK(is(s.scene.position(car), {0, 0, 0}));
    CHECK(s.node("bad").writes(Part::world(s.world, car)).add().code() == DG_ERROR_INVALID);
    CHECK(s.node("bad").reads(Part::world(s.world, {})).add().code() == DG_ERROR_STALE);
}

static void the_pieces_of_a_loop_share_their_nodes_parts(Stage& s) {
    const SceneNode flock = s.spawn({0, 1, 0});
    std::vector<SceneNode> birds(200);
    for (SceneNode& bird : birds) bird = s.spawn({}, flock);
    OK(s.node("flock").writes(Part::subtree(s.world, flock)).add([&](Context& c) {
        dg::SceneRef scene = c.scene(s.world);
        return c.parallel_for(birds.size(), 1, [&](std::size_t index, std::size_t) {
            return scene.set_translation(birds[index], {static_cast<float>(index), 0, 0});
        });
    }));
    OK(s.graph.run());
    for (std::size_t index = 0; index < birds.size(); index++)
        CHECK(is(s.scene.position(birds[index]), {static_cast<float>(index), 1, 0}));
}

static void feedback_repeats_a_loop_until_the_part_settles(Stage& s) {
    const SceneNode lead = s.spawn(), tail = s.spawn();
    const dg::Node loop = s.graph.add_loop("leapfrog", 20);
    OK(s.node("lead")
           .group(loop)
           .reads_feedback(Part::position(s.world, tail))
           .writes(Part::translation(s.world, lead))
           .add([&](Context& c) {
               dg::SceneRef scene = c.scene(s.world);
               return scene.set_translation(
                   lead, {std::min(scene.position(tail)->at(0) + 1, 5.0f), 0, 0});
           }));
    OK(s.node("tail").group(loop).add(s.world, dg::Follow(tail, lead)));
    OK(s.graph.run());
    CHECK(is(s.scene.position(tail), {5, 0, 0}) && s.graph.unsettled().empty());
}

static void each_constraint_takes_its_options(Stage& s) {
    const SceneNode car = s.scene.spawn({}, dg::Transform({8, 0, 0}, quarter_turn, {2, 2, 2}));
    std::array<SceneNode, 8> n;
    for (SceneNode& node : n) node = s.spawn();
    const auto add = [&](const auto& constraint) { OK(s.node("rule").add(s.world, constraint)); };
    add(dg::Follow(n[0], car).offset({0, 1, 0}).local_offset({0, 0, 1}).priority(1));
    add(dg::Follow(n[0], car));
    add(dg::Follow(n[1], car).half_life(0.5f));
    add(dg::Follow(n[2], car).max_speed(2));
    add(dg::LookAt(n[3], car).forward({0, 1, 0}).up({0, 0, -1}));
    add(dg::CopyFrom::position(n[4], car));
    add(dg::CopyFrom::rotation(n[5], car));
    add(dg::CopyFrom::scale(n[6], car));
    add(dg::CopyFrom::world(n[7], car));
    OK(s.scene.set_delta_time(0.5f));
    OK(s.graph.run());
    const dg::Vec3 positions[] = {{10, 1, 0}, {4, 0, 0}, {1, 0, 0}, {},
                                  {8, 0, 0},  {},        {},        {8, 0, 0}};
    const dg::Vec3 x_axes[] = {{1, 0, 0}, {1, 0, 0},  {1, 0, 0}, {0, -1, 0},
                               {1, 0, 0}, {0, 0, -1}, {2, 0, 0}, {0, 0, -2}};
    for (std::size_t index = 0; index < n.size(); index++) {
        CHECK(is(s.scene.position(n[index]), positions[index]));
        CHECK(is(s.scene.orientation(n[index])->data(), x_axes[index]));
    }
    CHECK(*s.scene.delta_time() == 0.5f);
    CHECK(says(s.node("bad").add(s.world, dg::Follow(n[3], car).half_life(-1)).message(),
               "half-life"));
}

static void subjects_switch_from_the_graph_a_batch_or_a_node(Stage& s) {
    const SceneNode a = s.spawn({1, 0, 0}), b = s.spawn({2, 0, 0}), rocket = s.spawn();
    SceneNode seen;
    const dg::Node watcher =
        s.node("watch").reads_subject(Part::position(s.world, a)).add([&](Context& c) {
            seen = c.scene(s.world).subject();
        });
    CHECK(s.graph.run() && seen == a);
    OK(s.graph.set_subject(watcher, b));
    CHECK(s.graph.run() && seen == b);
    OK(s.graph.apply({dg::Edit::set_subject(watcher, {})}));
    CHECK(s.graph.run() && !seen);

    OK(s.node("gunner").on_change().add([&](Context& c) {
        OK(c.set_subject(c.node("home").add(s.world, dg::Follow(rocket, a)), b));
    }));
    CHECK(s.graph.run() && s.graph.run() && is(s.scene.position(rocket), {2, 0, 0}));
}

static void a_refused_reparenting_keeps_its_cycle(Stage& s) {
    const SceneNode camera = s.spawn(), car = s.spawn();
    const dg::Node chase = s.node("chase").add(s.world, dg::Follow(camera, car));
    const dg::Status status = s.scene.set_parent(car, camera);
    CHECK(status.code() == DG_ERROR_CYCLE && says(status.message(), "chase"));
    CHECK(status.nodes() == std::vector{chase} && !*s.scene.parent(car));
}

int main() {
    run_tests(
        {readers_run_after_the_writers_of_each_part, an_undeclared_write_fails_the_node_by_name,
         the_pieces_of_a_loop_share_their_nodes_parts,
         feedback_repeats_a_loop_until_the_part_settles, each_constraint_takes_its_options,
         subjects_switch_from_the_graph_a_batch_or_a_node, a_refused_reparenting_keeps_its_cycle});
    return PASSED();
}
