#include <stdexcept>

#include "stage.hpp"

using dg::Context, dg::Keep, dg::SceneNode, dg::SceneRef;

static void the_hierarchy_is_edited_keeping_the_local_or_the_world(Stage& s) {
    const SceneNode ship = s.spawn({10, 0, 0}), parrot = s.spawn({1, 0, 0});
    const SceneNode rack = s.scene.spawn({}, dg::Transform({}, {0, 0, 0.6f, 0.8f}, {3, 1, 1}));
    OK(s.scene.set_parent(parrot, ship));
    CHECK(s.scene.set_parent(parrot, rack, Keep::world).code() == DG_ERROR_INVALID);
    OK(s.scene.set_parent(parrot, rack, Keep::world_without_shear));
    CHECK(is(s.scene.position(parrot), {11, 0, 0}));
    CHECK(*s.scene.set_world(parrot, s.scene.world(ship)) == 1);
    CHECK(is(s.scene.position(parrot), {10, 0, 0}));

    const SceneNode mast = s.spawn({0, 5, 0}, ship);
    CHECK(s.scene.despawn_keeping_children(ship, Keep{9}).code() == DG_ERROR_INVALID);
    OK(s.scene.despawn_keeping_children(ship, Keep::world));
    CHECK(!s.scene.contains(ship) && is(s.scene.translation(mast), {10, 5, 0}));
}

static void a_node_queues_edits_with_no_declaration(Stage& s) {
    const SceneNode ship = s.spawn({10, 0, 0}), mast = s.spawn({0, 5, 0}, ship);
    SceneNode flag;
    OK(s.node("bosun").add([&](Context& c) {
        flag = c.spawn(s.world, {}, dg::Transform({10, 6, 0}));
        OK(c.set_parent(s.world, flag, mast, Keep::world));
        OK(c.despawn_keeping_children(s.world, ship, Keep::local));
        OK(c.edit(s.world, [&, layers = std::make_unique<std::uint32_t>(4)](SceneRef scene) {
            return scene.set_layers(flag, *layers);
        }));
    }));
    OK(s.graph.run());
    CHECK(is(s.scene.position(flag), {0, 6, 0}) && s.scene.state(flag)->layers == 4);
}

static void a_failed_edit_gives_its_reason_and_every_closure_goes(Stage& s) {
    const auto runs = std::make_shared<int>(0);
    OK(s.node("bosun").add([&](Context& c) {
        OK(c.edit(s.world, [runs](SceneRef) { return dg::Status("no room on deck"); }));
        OK(c.edit(s.world, [runs](SceneRef) { ++*runs; }));
        CHECK(c.edit({}, [runs](SceneRef) { ++*runs; }).code() == DG_ERROR_STALE);
    }));
    const dg::Status status = s.graph.run();
    CHECK(says(status.message(), "bosun") && says(status.message(), "no room on deck"));
    CHECK(*runs == 1 && runs.use_count() == 1);
}

#if DEPGRAPH_EXCEPTIONS
static void the_first_exception_of_an_edit_is_thrown_again_after_the_rest(Stage& s) {
    const auto runs = std::make_shared<int>(0);
    OK(s.node("bosun").on_change().add([&](Context& c) {
        for (const char* what : {"overboard", "aground"})
            OK(c.edit(s.world, [runs, what](SceneRef) { throw std::runtime_error(what); }));
        OK(c.edit(s.world, [runs](SceneRef) { ++*runs; }));
    }));
    std::string caught;
    try {
        OK(s.graph.run());
    } catch (const std::runtime_error& error) {
        caught = error.what();
    }
    CHECK(caught == "overboard" && says(s.graph.last_error(), "aground"));
    CHECK(*runs == 1 && runs.use_count() == 1);
    OK(s.graph.run());
}
#endif

int main() {
    run_tests({the_hierarchy_is_edited_keeping_the_local_or_the_world,
               a_node_queues_edits_with_no_declaration,
               a_failed_edit_gives_its_reason_and_every_closure_goes});
#if DEPGRAPH_EXCEPTIONS
    run_tests({the_first_exception_of_an_edit_is_thrown_again_after_the_rest});
#endif
    return PASSED();
}
