#include "stage.hpp"

using dg::Context, dg::Representation, dg::SceneNode;
using Ids = std::vector<std::uint64_t>;

static Ids drawn(dg::SceneRef scene, const dg::View& view, dg::Viewer& viewer) {
    std::vector<dg::Draw> draws;
    Ids ids;
    OK(scene.cull(view, viewer, draws));
    for (const dg::Draw& draw : draws) ids.push_back(draw.representation);
    return ids;
}

static void state_levels_and_switches_choose_what_is_drawn(Stage& s) {
    const SceneNode pine = s.spawn(), fire = s.spawn({}, pine);
    dg::View view;
    dg::Viewer viewer;
    OK(s.scene.set_representations(
        pine, {Representation(2), Representation(1).up_to(10), Representation(3).in_case(1)}));
    OK(s.scene.set_representations(fire, {Representation(9)}));
    CHECK(s.scene.representations(pine)->front().id == 1);
    view.hysteresis = 0.1f;
    CHECK(drawn(s.scene, view, viewer) == Ids{1, 9});
    view.eye = {10.5f, 0, 0};
    dg::Viewer newcomer;
    CHECK(drawn(s.scene, view, viewer) == Ids{1, 9} && drawn(s.scene, view, newcomer) == Ids{2, 9});
    OK(s.scene.set_switch(pine, 1));
    CHECK(*s.scene.switch_case(pine) == 1 && drawn(s.scene, view, viewer) == Ids{3, 9});

    OK(s.scene.set_visibility(pine, dg::Visibility::hidden));
    OK(s.scene.set_visibility(fire, dg::Visibility::visible));
    OK(s.scene.set_layers(pine, 4));
    OK(s.scene.set_user_state(pine, 77));
    CHECK(s.scene.state(fire)->user_state == 77 && !s.scene.overrides(fire)->has_user_state);
    for (const std::uint32_t layers : {0u, 1u, 4u}) {
        view.layers = layers;
        CHECK(drawn(s.scene, view, viewer) == (layers == 4 ? Ids{9} : Ids{}));
    }
    OK(s.scene.set_layers(pine, std::nullopt));
    OK(s.scene.set_user_state(pine, std::nullopt));
    CHECK(s.scene.state(fire)->layers == 1 && s.scene.state(fire)->user_state == 0);
    CHECK(s.scene.set_visibility(pine, dg::Visibility{3}).code() == DG_ERROR_INVALID);
    CHECK(s.scene.state({}).code() == DG_ERROR_STALE);
}

static void two_cameras_cull_at_once_into_lists_that_grow_and_shrink(Stage& s) {
    const SceneNode row = s.spawn({0, 1, 0});
    std::vector<SceneNode> posts;
    for (float x = 0; x < 100; x++) {
        posts.push_back(s.spawn({x, 0, 0}, row));
        OK(s.scene.set_representations(posts.back(), {Representation(1)}));
        OK(s.scene.set_bounds(posts.back(), dg::Aabb({0, 0, 0}, {0.5f, 2, 0})));
    }
    CHECK(is(s.scene.bounds(posts[7])->max, {0.5f, 2, 0}));
    CHECK(is(s.scene.world_bounds(posts[7])->max, {7.5f, 3, 0}));
    CHECK(is(s.scene.subtree_bounds(row)->max, {99.5f, 3, 0}));
    CHECK(s.scene.bounds(row).code() == DG_ERROR_MISSING);

    struct Camera {
        dg::View view;
        dg::Viewer viewer;
        std::vector<dg::Draw> draws;
    } cameras[2];
    for (Camera& camera : cameras) {
        OK(s.node("render").reads(s.world).add([&s, own = &camera](Context& c) {
            return c.scene(s.world).cull(own->view, own->viewer, own->draws);
        }));
    }
    OK(s.graph.run());
    CHECK(cameras[0].draws.size() == 100 && cameras[1].draws.back().node == posts.back());
    cameras[0].view.frustum = dg_frustum{{{-1, 0, 0, 9.75f}}};
    OK(s.scene.set_bounds(posts[50], std::nullopt));
    OK(s.graph.run());
    CHECK(cameras[0].draws.size() == 11 && is(&cameras[0].draws.back().world[12], {50, 1, 0}));
    cameras[1].view.fraction = 2;
    CHECK(says(s.graph.run().message(), "fraction") && cameras[1].draws.empty());
}

static void a_view_is_between_ticks_and_relative_to_its_origin(Stage& s) {
    const SceneNode car = s.spawn();
    dg::View view;
    dg::Viewer viewer;
    view.fraction = 0.25f;
    view.origin = {1e9, 0, 0};
    OK(s.scene.set_origin(car, {1e9 + 1, 0, 0}));
    OK(s.scene.set_interpolated(car, true));
    CHECK(s.scene.origin(car)->at(0) == 1e9 + 1 && s.scene.is_interpolated(car));
    OK(s.scene.begin_tick());
    OK(s.scene.set_translation(car, {8, 0, 0}));
    std::array<dg::Matrix4x4, 1> columns;
    std::array<dg::Matrix3x4, 1> rows;
    OK(s.scene.view_4x4(view, viewer, {car}, columns));
    OK(s.scene.view_3x4(view, viewer, {car}, rows));
    CHECK(columns[0][12] == 3 && rows[0][3] == 3);
    CHECK(s.scene.view_3x4(view, viewer, {car, car}, rows).code() == DG_ERROR_INVALID);
    OK(s.scene.teleport(car));
    CHECK(s.scene.view_world(view, viewer, car)->at(12) == 9);

    const dg::Node step = s.graph.add_fixed_step("physics", std::chrono::seconds(1), 4);
    OK(s.scene.set_fixed_step(step));
    OK(s.node("drive").group(step).writes(s.world).add([&](Context& c) {
        dg::SceneRef scene = c.scene(s.world);
        if (c.ticks(c.step())->total == 1) OK(c.teleport(s.world, car));
        return scene.set_translation(car, {scene.translation(car)->at(0) + 8, 0, 0});
    }));
    for (const float x : {11.0f, 25.0f, 27.0f}) {
        CHECK(s.graph.advance(step, std::chrono::seconds(1)) && s.graph.run());
        CHECK(s.scene.view_world(view, viewer, car)->at(12) == x);
    }
}

int main() {
    run_tests({state_levels_and_switches_choose_what_is_drawn,
               two_cameras_cull_at_once_into_lists_that_grow_and_shrink,
               a_view_is_between_ticks_and_relative_to_its_origin});
    return PASSED();
}
