#include "stage.h"

static int axis_is(Stage* stage, dg_scene_node node, int axis, float x, float y, float z) {
    float axes[9];
    OK(dg_scene_orientation(stage->scene, node, axes));
    return is(axes + 3 * axis, x, y, z);
}

static void follow_adds_both_offsets_under_any_parent(Stage* stage) {
    const dg_scene_node car = spawn(stage, none, turned(at(10, 0, 0)));
    const dg_scene_node camera = spawn(stage, spawn(stage, none, at(5, 5, 5)), at(0, 0, 0));
    dg_constraint_desc follow = rule(stage, DG_CONSTRAINT_FOLLOW, camera, car);
    follow.offset[1] = 2;
    follow.local_offset[2] = 3;
    constrain(stage, "chase", follow);
    OK(dg_graph_run(stage->graph));
    CHECK(is_at(stage->scene, camera, 13, 2, 0));
}

static void follow_takes_time_by_half_life_or_top_speed(Stage* stage) {
    const dg_scene_node goal = spawn(stage, none, at(8, 0, 0));
    dg_constraint_desc eased =
        rule(stage, DG_CONSTRAINT_FOLLOW, spawn(stage, none, at(0, 0, 0)), goal);
    dg_constraint_desc limited =
        rule(stage, DG_CONSTRAINT_FOLLOW, spawn(stage, none, at(0, 0, 0)), goal);
    float seconds;
    eased.half_life = 0.5f;
    limited.max_speed = 3;
    constrain(stage, "eased", eased);
    constrain(stage, "limited", limited);
    OK(dg_scene_set_delta_time(stage->scene, 0.5f));
    CHECK(dg_scene_set_delta_time(stage->scene, NAN) == DG_ERROR_INVALID);
    OK(dg_scene_delta_time(stage->scene, &seconds));
    CHECK(seconds == 0.5f);
    OK(dg_graph_run(stage->graph));
    OK(dg_graph_run(stage->graph));
    CHECK(is_at(stage->scene, eased.node, 6, 0, 0) && is_at(stage->scene, limited.node, 3, 0, 0));
}

static void two_turrets_face_each_other(Stage* stage) {
    const dg_scene_node left = spawn(stage, none, at(0, 0, 0)),
                        right = spawn(stage, none, at(4, 0, 0));
    dg_constraint_desc own_axes = rule(stage, DG_CONSTRAINT_LOOK_AT, right, left);
    own_axes.forward[1] = own_axes.up[2] = 1;
    constrain(stage, "left", rule(stage, DG_CONSTRAINT_LOOK_AT, left, right));
    constrain(stage, "right", own_axes);
    OK(dg_graph_run(stage->graph));
    CHECK(axis_is(stage, left, 2, -1, 0, 0) && axis_is(stage, left, 1, 0, 1, 0));
    CHECK(axis_is(stage, right, 1, -1, 0, 0) && axis_is(stage, right, 2, 0, 0, 1));
}

static void each_copy_takes_only_its_part(Stage* stage) {
    const uint32_t kinds[] = {DG_CONSTRAINT_COPY_POSITION, DG_CONSTRAINT_COPY_ROTATION,
                              DG_CONSTRAINT_COPY_SCALE, DG_CONSTRAINT_COPY_WORLD};
    dg_transform local = turned(at(7, 0, 0));
    local.scale[0] = 2;
    const dg_scene_node subject = spawn(stage, none, local);
    dg_scene_node copies[4];
    for (size_t index = 0; index < 4; index++) {
        copies[index] = spawn(stage, none, at(0, 0, 0));
        constrain(stage, "copy", rule(stage, kinds[index], copies[index], subject));
    }
    OK(dg_graph_run(stage->graph));
    CHECK(is_at(stage->scene, copies[0], 7, 0, 0) && axis_is(stage, copies[0], 0, 1, 0, 0));
    CHECK(is_at(stage->scene, copies[1], 0, 0, 0) && axis_is(stage, copies[1], 0, 0, 0, -1));
    CHECK(is_at(stage->scene, copies[2], 0, 0, 0) && axis_is(stage, copies[2], 0, 2, 0, 0));
    CHECK(is_at(stage->scene, copies[3], 7, 0, 0) && axis_is(stage, copies[3], 0, 0, 0, -2));
}

static dg_status launch_then_retarget(dg_context* context, void* user) {
    Stage* stage = user;
    if (stage->runs++ > 0) return dg_context_set_subject(context, stage->node, stage->b);
    const dg_node_desc desc = named("rocket");
    OK(dg_context_scene_spawn(context, stage->world, none, NULL, &stage->c));
    const dg_constraint_desc follow = rule(stage, DG_CONSTRAINT_FOLLOW, stage->c, stage->a);

    return dg_context_add_constraint(context, &desc, &follow, &stage->node);
}

static void a_node_launches_a_rocket_that_goes_with_its_scene_node(Stage* stage) {
    stage->a = spawn(stage, none, at(1, 0, 0));
    stage->b = spawn(stage, none, at(2, 0, 0));
    const dg_node gunner = add(stage, "gunner", launch_then_retarget, NULL, 0);
    for (float x = 0; x < 3; x++) {
        OK(dg_graph_run(stage->graph));
        CHECK(is_at(stage->scene, stage->c, x, 0, 0));
    }
    OK(dg_graph_remove(stage->graph, gunner));
    OK(dg_scene_despawn(stage->scene, stage->c));
    OK(dg_graph_run(stage->graph));
    CHECK(dg_graph_name(stage->graph, stage->node, NULL, 0, NULL) == DG_ERROR_STALE);
}

static dg_status reparent(dg_context* context, void* user) {
    Stage* stage = user;
    return dg_context_scene_set_parent(context, stage->world, stage->b, stage->a, DG_KEEP_LOCAL);
}

static void a_reparenting_that_closes_a_cycle_is_refused_by_name(Stage* stage) {
    stage->a = spawn(stage, none, at(0, 0, 0));
    stage->b = spawn(stage, none, at(0, 0, 0));
    stage->c = spawn(stage, none, at(0, 0, 0));
    const dg_node tow =
        constrain(stage, "tow", rule(stage, DG_CONSTRAINT_FOLLOW, stage->c, stage->b));
    const dg_node chase =
        constrain(stage, "chase", rule(stage, DG_CONSTRAINT_FOLLOW, stage->a, stage->c));
    dg_node cycle[4];
    size_t count;
    CHECK(dg_scene_set_parent(stage->scene, stage->b, stage->a, DG_KEEP_LOCAL) == DG_ERROR_CYCLE);
    CHECK(scene_says(stage->scene, "tow") && scene_says(stage->scene, "chase"));
    OK(dg_scene_error_nodes(stage->scene, cycle, COUNT(cycle), 0, &count));
    CHECK(count == 2 && (cycle[0].bits ^ cycle[1].bits) == (tow.bits ^ chase.bits));
    CHECK(dg_scene_error_nodes(NULL, NULL, 0, 0, NULL) == DG_ERROR_INVALID);
    CHECK(dg_graph_set_subject(stage->graph, tow, stage->a) == DG_ERROR_CYCLE);

    dg_scene_node parent;
    add(stage, "reparent", reparent, NULL, 0);
    CHECK(dg_graph_run(stage->graph) == DG_ERROR_FRAME);
    CHECK(graph_says(stage, "tow") && graph_says(stage, "chase"));
    OK(dg_scene_parent(stage->scene, stage->b, &parent));
    CHECK(parent.bits == 0);
}

static void release(void* user) { ((Stage*)user)->releases++; }

static void bad_constraints_are_refused_and_their_user_data_released(Stage* stage) {
    const dg_scene_node node = spawn(stage, none, at(0, 0, 0)),
                        subject = spawn(stage, none, at(1, 0, 0));
    const dg_constraint_desc good = rule(stage, DG_CONSTRAINT_FOLLOW, node, subject);
    dg_constraint_desc bad[] = {good, good, good, good, good};
    dg_node_desc desc = named("bad");
    desc.user = stage, desc.release = release;
    bad[0].kind = 0;
    bad[1].size = 0;
    bad[2].max_speed = -1;
    bad[3].offset[0] = NAN;
    bad[4].kind = DG_CONSTRAINT_LOOK_AT, bad[4].up[0] = INFINITY;
    for (size_t index = 0; index < COUNT(bad); index++)
        CHECK(dg_graph_add_constraint(stage->graph, &desc, &bad[index], NULL) == DG_ERROR_INVALID);
    const dg_constraint_desc gone = rule(stage, DG_CONSTRAINT_FOLLOW, stale(stage), subject);
    const dg_constraint_desc itself = rule(stage, DG_CONSTRAINT_FOLLOW, node, node);
    CHECK(dg_graph_add_constraint(stage->graph, &desc, &gone, NULL) == DG_ERROR_STALE);
    CHECK(dg_graph_add_constraint(stage->graph, &desc, &itself, NULL) == DG_ERROR_CYCLE);
    CHECK(dg_graph_add_constraint(NULL, &desc, &good, NULL) == DG_ERROR_INVALID);
    desc.run = reparent;
    CHECK(dg_graph_add_constraint(stage->graph, &desc, &good, NULL) == DG_ERROR_INVALID);
    CHECK(dg_graph_add_constraint(stage->graph, NULL, &good, NULL) == DG_ERROR_INVALID);
    CHECK(stage->releases == COUNT(bad) + 4);
}

int main(void) {
    const Test tests[] = {follow_adds_both_offsets_under_any_parent,
                          follow_takes_time_by_half_life_or_top_speed,
                          two_turrets_face_each_other,
                          each_copy_takes_only_its_part,
                          a_node_launches_a_rocket_that_goes_with_its_scene_node,
                          a_reparenting_that_closes_a_cycle_is_refused_by_name,
                          bad_constraints_are_refused_and_their_user_data_released};
    run_tests(tests, COUNT(tests));
    return PASSED();
}
