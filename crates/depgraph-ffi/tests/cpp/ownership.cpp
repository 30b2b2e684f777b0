// Handles that own a node, and the error handler.
#include <thread>

#include "stage.hpp"

using dg::Context, dg::Part;

namespace {

struct Enemy {
    dg::OwnedSceneNode body;
    dg::OwnedNode walk;
    int steps = 0;

    explicit Enemy(Stage& s) : body(s.scene.own(s.spawn())) {
        walk = s.node("walk")
                   .writes(Part::translation(s.world, body))
                   .add_owned([this, &s](Context& c) {
                       return c.scene(s.world).set_translation(body,
                                                               {static_cast<float>(++steps), 0, 0});
                   });
    }
};

void between_frames_a_handle_takes_its_node_along(Stage& s) {
    auto enemy = std::make_unique<Enemy>(s);
    const dg::SceneNode body = enemy->body, camera = s.spawn();
    const dg::Node walk = enemy->walk;
    dg::OwnedNode chase = s.node("chase").add_owned(s.world, dg::Follow(camera, body));
    OK(s.graph.run());
    dg::OwnedNode moved = std::move(chase);
    CHECK(!chase && s.graph.contains(moved));
    moved.reset();
    OK(s.graph.run());
    CHECK(is(s.scene.position(camera), {1, 0, 0}) && is(s.scene.position(body), {2, 0, 0}));
    enemy.reset();
    CHECK(!s.scene.contains(body) && !s.graph.contains(walk));

    const dg::SceneNode kept = s.scene.own(s.spawn()).release();
    CHECK(s.scene.contains(kept));
    const dg::OwnedSceneNode twice = s.scene.own(kept);
    OK(s.scene.despawn(kept));
}

void in_a_frame_a_dead_objects_node_does_not_run_and_is_not_drawn(Stage& s) {
    std::vector<std::unique_ptr<Enemy>> enemies(20);
    for (auto& enemy : enemies) enemy = std::make_unique<Enemy>(s);
    std::size_t drawn = 0;
    OK(s.node("shoot").writes(s.world).add([&] { enemies.pop_back(); }));
    OK(s.node("draw").reads(s.world).add([&](Context& c) { drawn = c.scene(s.world).size(); }));
    while (!enemies.empty()) {
        OK(s.graph.run());
        CHECK(drawn == enemies.size() && s.graph.order_nodes().size() == enemies.size() + 2);
    }
}

void a_node_may_destroy_its_own_handle(Stage& s) {
    dg::OwnedNode self;
    int runs = 0;
    OK(s.node("parent").on_change().add(
        [&](Context& c) { self = c.node("child").add_owned([&] { self.reset(), runs++; }); }));
    for (int frame = 0; frame < 3; frame++) OK(s.graph.run());
    CHECK(runs == 1 && s.graph.order_nodes().size() == 1);
}

void another_thread_may_destroy_handles_while_frames_run(Stage& s) {
    std::vector<dg::OwnedSceneNode> bodies;
    std::vector<dg::OwnedNode> nodes;
    for (int index = 0; index < 200; index++) {
        bodies.push_back(s.scene.own(s.spawn()));
        nodes.push_back(s.node("idle").add_owned([] {}));
    }
    std::atomic<bool> is_done{false};
    std::thread loader([&] {
        while (!nodes.empty()) nodes.pop_back(), bodies.pop_back(), std::this_thread::yield();
        is_done = true;
    });
    while (!is_done) OK(s.graph.run());
    loader.join();
    OK(s.graph.run());
    CHECK(s.scene.size() == 0 && s.graph.order_nodes().empty());
}

void a_handle_may_outlive_its_graph_and_scene() {
    auto stage = std::make_unique<Stage>();
    const Enemy enemy(*stage);
    OK(stage->graph.run());
    stage.reset();
    CHECK(enemy.steps == 1);
}

std::vector<dg_status> heard;

void one_handler_hears_of_every_failed_call() {
    Stage s;
    CHECK(!dg::set_error_handler([](const dg::Status& status) { heard.push_back(status.code()); }));
    const dg::Node node = s.graph.add("meddler", [&] { (void)s.scene.spawn(); });
    (void)s.graph.depend(node, node);
    (void)s.scene.despawn({});
    (void)s.graph.run();
    CHECK(dg::set_error_handler(nullptr));
    (void)s.scene.despawn({});
    CHECK(heard ==
          std::vector<dg_status>{DG_ERROR_CYCLE, DG_ERROR_STALE, DG_ERROR_BUSY, DG_ERROR_FRAME});
}

}  // namespace

int main() {
    run_tests({between_frames_a_handle_takes_its_node_along,
               in_a_frame_a_dead_objects_node_does_not_run_and_is_not_drawn,
               a_node_may_destroy_its_own_handle,
               another_thread_may_destroy_handles_while_frames_run});
    a_handle_may_outlive_its_graph_and_scene();
    one_handler_hears_of_every_failed_call();
    return PASSED();
}
