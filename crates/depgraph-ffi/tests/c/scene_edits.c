#include "stage.h"

static int parent_is(Stage* stage, dg_scene_node node, dg_scene_node expected) {
    dg_scene_node parent;
    OK(dg_scene_parent(stage->scene, node, &parent));
    return parent.bits == expected.bits;
}

static void reparenting_keeps_the_local_or_the_world(Stage* stage) {
    dg_scene* scene = stage->scene;
    dg_transform stretched = at(0, 0, 0);
    stretched.scale[0] = 3;
    const dg_transform askew = {{1, 0, 0}, {0, 0, 0.6f, 0.8f}, {1, 1, 1}};
    const dg_scene_node ship = spawn(stage, none, at(10, 0, 0)),
                        rack = spawn(stage, none, stretched);
    const dg_scene_node parrot = spawn(stage, none, askew);
    OK(dg_scene_set_parent(scene, parrot, ship, DG_KEEP_LOCAL));
    CHECK(is_at(scene, parrot, 11, 0, 0));
    OK(dg_scene_set_parent(scene, parrot, none, DG_KEEP_WORLD));
    CHECK(is_at(scene, parrot, 11, 0, 0));
    CHECK(dg_scene_set_parent(scene, parrot, rack, DG_KEEP_WORLD) == DG_ERROR_INVALID);
    CHECK(scene_says(scene, "shear") && parent_is(stage, parrot, none));
    OK(dg_scene_set_parent(scene, parrot, rack, DG_KEEP_WORLD_WITHOUT_SHEAR));
    CHECK(is_at(scene, parrot, 11, 0, 0) && parent_is(stage, parrot, rack));
    CHECK(dg_scene_set_parent(scene, parrot, ship, 3) == DG_ERROR_INVALID);
}

static void spawn_chain(Stage* stage) {
    stage->a = spawn(stage, none, at(1, 0, 0));
    stage->b = spawn(stage, stage->a, at(2, 0, 0));
    stage->c = spawn(stage, stage->b, at(4, 0, 0));
}

static void children_outlive_their_parent(Stage* stage) {
    dg_scene* scene = stage->scene;
    spawn_chain(stage);
    CHECK(dg_scene_despawn_keeping_children(scene, stage->b, 3) == DG_ERROR_INVALID);
    OK(dg_scene_despawn_keeping_children(scene, stage->b, DG_KEEP_WORLD));
    CHECK(parent_is(stage, stage->c, stage->a) && is_at(scene, stage->c, 7, 0, 0));
    OK(dg_scene_despawn_keeping_children(scene, stage->a, DG_KEEP_LOCAL));
    CHECK(parent_is(stage, stage->c, none) && is_at(scene, stage->c, 6, 0, 0));
    CHECK(dg_scene_despawn_keeping_children(scene, stage->a, DG_KEEP_LOCAL) == DG_ERROR_STALE);
}

static dg_status restructure(dg_context* context, void* user) {
    Stage* stage = user;
    const dg_attached world = stage->world;
    const dg_transform local = at(50, 0, 0);
    const dg_scene_node root = stage->a;
    CHECK(dg_context_scene_set_parent(context, world, stage->c, none, 3) == DG_ERROR_INVALID);
    CHECK(dg_context_scene_despawn_keeping_children(context, world, root, 3) == DG_ERROR_INVALID);
    CHECK(dg_context_scene_teleport(context, (dg_attached){0}, root) == DG_ERROR_STALE);
    OK(dg_context_scene_despawn_keeping_children(context, world, stage->b, DG_KEEP_LOCAL));
    OK(dg_context_scene_spawn(context, world, none, &local, &stage->b));
    OK(dg_context_scene_set_parent(context, world, stage->c, stage->b, DG_KEEP_WORLD));
    return dg_context_scene_despawn(context, world, root);
}

static void queued_edits_apply_in_order(Stage* stage) {
    spawn_chain(stage);
    add(stage, "restructure", restructure, NULL, 0);
    CHECK(dg_graph_run(stage->graph) == DG_ERROR_FRAME && graph_says(stage, "by restructure"));
    CHECK(parent_is(stage, stage->c, stage->b) && is_at(stage->scene, stage->c, 5, 0, 0));
    CHECK(dg_scene_parent(stage->scene, stage->a, NULL) == DG_ERROR_STALE);
}

static void release(void* user) { ((Stage*)user)->releases++; }

static dg_status lift(dg_scene* scene, void* user) {
    Stage* stage = user;
    stage->runs++;
    CHECK(dg_scene_destroy(scene) == DG_ERROR_ACCESS);
    CHECK(move(stage->scene, stage->a, 0, 0, 0) == DG_ERROR_BUSY);
    return move(scene, stage->a, 0, 3, 0);
}

static dg_status give_up(dg_scene* scene, void* user) {
    (void)user;
    return dg_scene_fail(scene, TEXT("no room on deck"));
}

static dg_status move_nothing(dg_scene* scene, void* user) {
    (void)user;
    return move(scene, none, 0, 0, 0);
}

static dg_status fail_silently(dg_scene* scene, void* user) {
    (void)scene, (void)user;
    return DG_ERROR_LIMIT;
}

static dg_status queue_edits(dg_context* context, void* user) {
    Stage* stage = user;
    const dg_scene_edit edits[] = {give_up, move_nothing, fail_silently, lift};
    CHECK(dg_context_scene_edit(context, stage->world, NULL, user, release) == DG_ERROR_INVALID);
    CHECK(dg_context_scene_edit(context, (dg_attached){0}, lift, user, release) == DG_ERROR_STALE);
    CHECK(dg_context_scene_edit(NULL, stage->world, lift, user, release) == DG_ERROR_INVALID);
    for (size_t index = 0; index < COUNT(edits); index++)
        OK(dg_context_scene_edit(context, stage->world, edits[index], user, release));
    CHECK(stage->runs == 0);
    return DG_OK;
}

static void an_edit_is_released_once_whether_it_works_fails_or_is_refused(Stage* stage) {
    stage->a = spawn(stage, none, at(0, 0, 0));
    add(stage, "bosun", queue_edits, NULL, 0);
    CHECK(dg_graph_run(stage->graph) == DG_ERROR_FRAME);
    CHECK(graph_says(stage, "bosun") && graph_says(stage, "no room on deck"));
    CHECK(graph_says(stage, "item 0") && graph_says(stage, "status 8"));
    CHECK(stage->runs == 1 && stage->releases == 7 && is_at(stage->scene, stage->a, 0, 3, 0));
    CHECK(dg_scene_fail(NULL, TEXT("")) == DG_ERROR_INVALID);
}

static dg_status queue_lift(dg_context* context, void* user) {
    return dg_context_scene_edit(context, ((Stage*)user)->world, lift, user, release);
}

static void an_edit_is_released_if_its_graph_goes_first(Stage* stage) {
    const dg_node node = add(stage, "bosun", queue_lift, NULL, 0);
    OK(dg_graph_begin(stage->graph));
    OK(dg_graph_pull(stage->graph, &node, 1, 0));
    OK(dg_graph_destroy(stage->graph));
    CHECK(stage->runs == 0 && stage->releases == 1);
    OK(dg_graph_create(NULL, &stage->graph));
}

int main(void) {
    const Test tests[] = {reparenting_keeps_the_local_or_the_world, children_outlive_their_parent,
                          queued_edits_apply_in_order,
                          an_edit_is_released_once_whether_it_works_fails_or_is_refused,
                          an_edit_is_released_if_its_graph_goes_first};
    run_tests(tests, COUNT(tests));
    return PASSED();
}
