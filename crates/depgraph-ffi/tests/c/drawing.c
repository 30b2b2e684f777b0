#include "stage.h"

static dg_viewer* viewer;
static const dg_view plain = {.size = sizeof plain};
static const dg_aabb unit = {{-1, -1, -1}, {1, 1, 1}};

static dg_scene_node drawable(Stage* stage, dg_scene_node parent, float x, uint64_t id) {
    const dg_scene_node node = spawn(stage, parent, at(x, 0, 0));
    OK(dg_scene_set_representations(stage->scene, node, &(dg_representation){.id = id}, 1, 0));
    return node;
}

// The ids in the draw list, as the digits of one number.
static uint64_t drawn(dg_scene* scene, dg_view view) {
    dg_draw draws[8];
    size_t count;
    uint64_t digits = 0;
    OK(dg_scene_cull(scene, &view, viewer, draws, COUNT(draws), 0, &count));
    for (size_t index = 0; index < count; index++)
        digits = digits * 10 + draws[index].representation;
    return digits;
}

static void state_is_inherited_until_it_is_overridden(Stage* stage) {
    dg_scene* scene = stage->scene;
    const dg_scene_node ship = drawable(stage, none, 0, 1), lamp = drawable(stage, ship, 0, 2);
    dg_state state = {.size = sizeof state};
    dg_overrides own = {.size = sizeof own};
    dg_view view = plain;
    OK(dg_scene_set_visibility(scene, ship, DG_VISIBILITY_HIDDEN));
    OK(dg_scene_set_layers(scene, ship, &(uint32_t){6}));
    OK(dg_scene_set_user_state(scene, ship, &(uint64_t){77}));
    OK(dg_scene_state(scene, lamp, &state));
    CHECK(!state.is_visible && state.layers == 6 && state.user_state == 77 &&
          drawn(scene, view) == 0);
    OK(dg_scene_overrides(scene, ship, &own));
    CHECK(own.visibility == DG_VISIBILITY_HIDDEN && own.has_layers && own.layers == 6);
    CHECK(own.has_user_state && own.user_state == 77);
    OK(dg_scene_overrides(scene, lamp, &own));
    CHECK(own.visibility == DG_VISIBILITY_INHERITED && !own.has_layers && !own.has_user_state);

    OK(dg_scene_set_visibility(scene, lamp, DG_VISIBILITY_VISIBLE));
    view.skipped_layers = 2;
    CHECK(drawn(scene, view) == 2);
    view.skipped_layers = 6;
    CHECK(drawn(scene, view) == 0);

    OK(dg_scene_set_visibility(scene, ship, DG_VISIBILITY_INHERITED));
    OK(dg_scene_set_layers(scene, ship, NULL));
    OK(dg_scene_set_user_state(scene, ship, NULL));
    OK(dg_scene_state(scene, lamp, &state));
    CHECK(state.is_visible && state.layers == 1 && state.user_state == 0 &&
          drawn(scene, view) == 12);
}

static void a_pine_changes_level_and_case_and_its_fire_stays(Stage* stage) {
    dg_scene* scene = stage->scene;
    const dg_scene_node pine = spawn(stage, none, at(0, 0, 0));
    const dg_representation given[] = {
        {.id = 3, .switch_case = 1}, {.id = 2}, {.id = 1, .distance = 10}};
    dg_representation found[3];
    size_t count;
    uint32_t value;
    OK(dg_scene_set_representations(scene, pine, given, 3, 0));
    drawable(stage, pine, 0, 9);
    OK(dg_scene_representations(scene, pine, found, 3, 0, &count));
    CHECK(count == 3 && found[0].distance == 10 && found[1].distance == 0 &&
          found[2].switch_case == 1);

    const float distances[] = {5, 10.5f, 12, 9.5f, 8};
    const uint64_t expected[] = {19, 19, 29, 29, 19};
    dg_view view = {.size = sizeof view, .hysteresis = 0.1f};
    for (size_t index = 0; index < COUNT(distances); index++) {
        view.eye[2] = distances[index];
        CHECK(drawn(scene, view) == expected[index]);
    }
    OK(dg_scene_set_switch(scene, pine, 1));
    OK(dg_scene_switch_case(scene, pine, &value));
    CHECK(value == 1 && drawn(scene, view) == 39);
    OK(dg_scene_set_representations(scene, pine, NULL, 0, 0));
    CHECK(drawn(scene, view) == 9 && dg_scene_set_switch(scene, pine, 0) == DG_ERROR_MISSING);
}

static void bounds_follow_the_world_and_decide_what_is_culled(Stage* stage) {
    dg_scene* scene = stage->scene;
    const dg_scene_node near = drawable(stage, none, 3, 1), far = drawable(stage, near, 10, 2);
    // Up to x = 5.
    const dg_view view = {.size = sizeof view, .frustum = {{{-1, 0, 0, 5}}}};
    dg_aabb box;
    CHECK(dg_scene_bounds(scene, far, &box) == DG_ERROR_MISSING);
    CHECK(dg_scene_world_bounds(scene, far, &box) == DG_ERROR_MISSING);
    CHECK(dg_scene_subtree_bounds(scene, near, &box) == DG_ERROR_MISSING);
    OK(dg_scene_set_bounds(scene, near, &unit));
    OK(dg_scene_set_bounds(scene, far, &unit));
    OK(dg_scene_bounds(scene, far, &box));
    CHECK(is(box.max, 1, 1, 1));
    OK(dg_scene_world_bounds(scene, far, &box));
    CHECK(is(box.min, 12, -1, -1));
    OK(dg_scene_subtree_bounds(scene, near, &box));
    CHECK(is(box.min, 2, -1, -1) && is(box.max, 14, 1, 1) && drawn(scene, view) == 1);
    OK(dg_scene_set_bounds(scene, far, NULL));

    dg_draw draws[2] = {{.layers = 0}};
    size_t count;
    OK(dg_scene_set_user_state(scene, near, &(uint64_t){5}));
    OK(dg_scene_cull(scene, &view, viewer, draws, 1, 0, &count));
    CHECK(count == 2 && draws[0].node.bits == near.bits && draws[1].node.bits == 0);
    CHECK(draws[0].user_state == 5 && draws[0].layers == 1 && draws[0].distance == 3);
    CHECK(is(draws[0].world + 12, 3, 0, 0));
    OK(dg_viewer_remaining_draws(viewer, draws + 1, 1, 0, &count));
    CHECK(count == 1 && draws[1].node.bits == far.bits);
    CHECK(dg_viewer_remaining_draws(NULL, NULL, 0, 0, NULL) == DG_ERROR_INVALID);
}

static float shown_x(dg_scene* scene, dg_view view, dg_scene_node node) {
    float columns[16], rows[12];
    OK(dg_scene_view_4x4(scene, &view, viewer, &node, 1, 0, columns, 0));
    OK(dg_scene_view_3x4(scene, &view, viewer, &node, 1, 0, rows, 0));
    CHECK(columns[12] == rows[3]);
    return rows[3];
}

static const dg_view halfway = {
    .size = sizeof halfway, .flags = DG_VIEW_INTERPOLATE, .fraction = 0.5f};

static void a_view_shows_a_node_between_the_callers_ticks(Stage* stage) {
    dg_scene* scene = stage->scene;
    const dg_scene_node car = spawn(stage, none, at(0, 0, 0)),
                        driver = spawn(stage, car, at(1, 0, 0));
    uint32_t is_on;
    OK(dg_scene_set_interpolated(scene, car, 1));
    OK(dg_scene_is_interpolated(scene, car, &is_on));
    OK(dg_scene_begin_tick(scene));
    OK(move(scene, car, 8, 0, 0));
    CHECK(is_on && shown_x(scene, halfway, driver) == 5 && shown_x(scene, plain, driver) == 9);
    OK(dg_scene_teleport(scene, car));
    CHECK(shown_x(scene, halfway, driver) == 9);
    OK(dg_scene_set_interpolated(scene, car, 0));
    OK(dg_scene_is_interpolated(scene, car, &is_on));
    CHECK(!is_on);
}

static dg_status tick(dg_context* context, void* user) {
    Stage* stage = user;
    CHECK(dg_context_step(context).bits == stage->node.bits);
    if (++stage->runs == 3) OK(dg_context_scene_teleport(context, stage->world, stage->a));
    return move(lent(context, stage), stage->a, 10 * (float)stage->runs, 0, 0);
}

static dg_status render(dg_context* context, void* user) {
    Stage* stage = user;
    dg_scene* scene = lent(context, stage);
    CHECK(dg_context_step(context).bits == 0 && drawn(scene, halfway) == 1);

    stage->seen = shown_x(scene, halfway, stage->a);
    return DG_OK;
}

static void a_renderer_sees_between_the_ticks_of_a_fixed_step(Stage* stage) {
    stage->a = drawable(stage, none, 0, 1);
    const dg_access writes = use(stage, DG_ACCESS_WRITE, DG_PART_TRANSLATION, stage->a);
    const dg_access reads = use(stage, DG_ACCESS_READ, DG_PART_WHOLE, none);
    OK(dg_graph_add_fixed_step(stage->graph, TEXT("physics"), 100, 4, &stage->node));
    OK(dg_graph_join(stage->graph, add(stage, "tick", tick, &writes, 1), stage->node));
    add(stage, "render", render, &reads, 1);
    OK(dg_scene_set_fixed_step(stage->scene, stage->node));
    OK(dg_scene_set_interpolated(stage->scene, stage->a, 1));
    const float expected[] = {5, 15, 30, 35};
    for (size_t frame = 0; frame < COUNT(expected); frame++) {
        OK(dg_graph_advance(stage->graph, stage->node, 100));
        OK(dg_graph_run(stage->graph));
        CHECK(stage->seen == expected[frame]);
    }
}

static void a_far_origin_costs_no_precision(Stage* stage) {
    const dg_scene_node base = spawn(stage, none, at(0, 0, 0)),
                        bolt = spawn(stage, base, at(0.01f, 0, 0));
    const dg_view view = {.size = sizeof view, .origin = {1e7, 0, 0}};
    double origin[3];
    OK(dg_scene_set_origin(stage->scene, base, view.origin));
    OK(dg_scene_origin(stage->scene, bolt, origin));
    CHECK(origin[0] == 1e7 && shown_x(stage->scene, view, bolt) == 0.01f);
    CHECK(dg_scene_set_origin(stage->scene, bolt, view.origin) == DG_ERROR_INVALID);
    CHECK(dg_scene_set_origin(stage->scene, base, (double[]){NAN, 0, 0}) == DG_ERROR_INVALID);
    OK(dg_scene_set_origin(stage->scene, base, NULL));
    CHECK(shown_x(stage->scene, view, bolt) == -1e7f);
}

static void bad_values_and_stale_ids_are_refused(Stage* stage) {
    dg_scene* scene = stage->scene;
    const dg_scene_node node = drawable(stage, none, 0, 1), gone = stale(stage);
    const dg_representation twins[] = {{.id = 1}, {.id = 2}}, behind = {.distance = -1};
    dg_view views[] = {plain, plain, halfway, plain, plain};
    views[0].size = 0;
    views[1].flags = 2;
    views[2].fraction = 2;
    views[3].eye[0] = NAN;
    views[4].frustum.planes[0][0] = NAN;
    for (size_t index = 0; index < COUNT(views); index++)
        CHECK(dg_scene_cull(scene, &views[index], viewer, NULL, 0, 0, NULL) == DG_ERROR_INVALID);
    float world[16];
    const dg_status invalid[] = {
        dg_scene_cull(NULL, &plain, viewer, NULL, 0, 0, NULL),
        dg_scene_cull(scene, NULL, viewer, NULL, 0, 0, NULL),
        dg_scene_cull(scene, &plain, NULL, NULL, 0, 0, NULL),
        dg_scene_cull(scene, &plain, viewer, NULL, 1, 0, NULL),
        dg_scene_view_4x4(scene, &plain, viewer, &node, 1, 0, NULL, 0),
        dg_scene_set_visibility(scene, node, 3),
        dg_scene_state(scene, node, &(dg_state){.size = 0}),
        dg_scene_set_representations(scene, node, twins, 2, 0),
        dg_scene_set_representations(scene, node, &behind, 1, 0),
        dg_scene_set_representations(scene, node, NULL, 1, 0),
        dg_scene_set_bounds(scene, node, &(dg_aabb){{1, 0, 0}, {0, 0, 0}}),
        dg_scene_begin_tick(NULL),
        dg_viewer_create(NULL),
    };
    const dg_status stales[] = {
        dg_scene_set_visibility(scene, gone, DG_VISIBILITY_HIDDEN),
        dg_scene_set_layers(scene, gone, NULL),
        dg_scene_set_user_state(scene, gone, NULL),
        dg_scene_overrides(scene, gone, &(dg_overrides){.size = sizeof(dg_overrides)}),
        dg_scene_state(scene, gone, &(dg_state){.size = sizeof(dg_state)}),
        dg_scene_set_origin(scene, gone, NULL),
        dg_scene_origin(scene, gone, NULL),
        dg_scene_set_representations(scene, gone, NULL, 0, 0),
        dg_scene_representations(scene, gone, NULL, 0, 0, NULL),
        dg_scene_set_switch(scene, gone, 0),
        dg_scene_switch_case(scene, gone, NULL),
        dg_scene_set_bounds(scene, gone, NULL),
        dg_scene_bounds(scene, gone, NULL),
        dg_scene_world_bounds(scene, gone, NULL),
        dg_scene_subtree_bounds(scene, gone, NULL),
        dg_scene_set_interpolated(scene, gone, 1),
        dg_scene_is_interpolated(scene, gone, NULL),
        dg_scene_teleport(scene, gone),
        dg_scene_view_3x4(scene, &plain, viewer, &gone, 1, 0, world, 0),
    };
    for (size_t index = 0; index < COUNT(invalid); index++)
        CHECK(invalid[index] == DG_ERROR_INVALID);
    for (size_t index = 0; index < COUNT(stales); index++) CHECK(stales[index] == DG_ERROR_STALE);
    CHECK(drawn(scene, plain) == 1);
}

int main(void) {
    const Test tests[] = {state_is_inherited_until_it_is_overridden,
                          a_pine_changes_level_and_case_and_its_fire_stays,
                          bounds_follow_the_world_and_decide_what_is_culled,
                          a_view_shows_a_node_between_the_callers_ticks,
                          a_renderer_sees_between_the_ticks_of_a_fixed_step,
                          a_far_origin_costs_no_precision,
                          bad_values_and_stale_ids_are_refused};
    OK(dg_viewer_create(&viewer));
    run_tests(tests, COUNT(tests));
    OK(dg_viewer_destroy(viewer));
    return PASSED();
}
