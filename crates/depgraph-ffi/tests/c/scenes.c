#include <depgraph.h>
#include <string.h>

#include "../check.h"

static const dg_scene_node none = {0};

static dg_transform at(float x) { return (dg_transform){{x, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}; }

static dg_scene_node spawn(dg_scene* scene, dg_scene_node parent, float x) {
    const dg_transform local = at(x);
    dg_scene_node node;
    OK(dg_scene_spawn(scene, parent, &local, &node));
    return node;
}

static float world_x(dg_scene* scene, dg_scene_node node) {
    float world[16];
    OK(dg_scene_world(scene, node, world));
    return world[12];
}

static void bulk_calls_follow_the_engines_own_strides(dg_scene* scene) {
    struct Entity {
        char tag;
        float position[3];
        dg_scene_node node;
        float matrix[16], rows[12];
    } entities[2] = {{.position = {1, 2, 3}}, {.position = {10, 20, 30}}};
    const size_t stride = sizeof *entities;
    entities[0].node = spawn(scene, none, 0);
    entities[1].node = spawn(scene, entities[0].node, 0);
    OK(dg_scene_set_translations(scene, &entities->node, 2, stride, entities->position, stride));
    OK(dg_scene_export_4x4(scene, &entities->node, 2, stride, entities->matrix, stride));
    OK(dg_scene_export_3x4(scene, &entities->node, 2, stride, entities->rows, stride));
    const float matrix[] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 11, 22, 33, 1};
    const float rows[] = {1, 0, 0, 11, 0, 1, 0, 22, 0, 0, 1, 33};
    CHECK(memcmp(entities[1].matrix, matrix, sizeof matrix) == 0);
    CHECK(memcmp(entities[1].rows, rows, sizeof rows) == 0);

    dg_transform local;
    size_t sheared = 1;
    entities[0].matrix[12] = 4;
    OK(dg_scene_set_worlds(scene, &entities->node, 2, stride, entities->matrix, stride, &sheared));
    OK(dg_scene_local(scene, entities[1].node, &local));
    CHECK(local.translation[0] == 7 && sheared == 0);
}

static void a_bulk_write_skips_a_stale_id_and_names_it(dg_scene* scene) {
    const dg_scene_node nodes[] = {spawn(scene, none, 0), spawn(scene, none, 0)};
    const dg_transform locals[] = {at(1), at(2)};
    char text[200];
    OK(dg_scene_despawn(scene, nodes[0]));
    CHECK(dg_scene_set_locals(scene, nodes, 2, 0, locals, 0) == DG_ERROR_STALE);
    dg_scene_error(scene, text, sizeof text);
    CHECK(strstr(text, "item 0") && world_x(scene, nodes[1]) == 2);
}

static void a_template_is_instantiated_and_a_cycle_in_one_is_refused(dg_scene* scene) {
    uint32_t parents[] = {1, DG_NO_PARENT};
    const dg_transform locals[] = {at(2), at(1)};
    const dg_template source = {
        .size = sizeof source, .count = 2, .parents = parents, .locals = locals};
    dg_scene_node nodes[2], child;
    size_t count;
    OK(dg_scene_instantiate(scene, &source, spawn(scene, none, 10), nodes, 2, 0));
    CHECK(world_x(scene, nodes[0]) == 13);
    OK(dg_scene_children(scene, nodes[1], &child, 1, 0, &count));
    CHECK(count == 1 && child.bits == nodes[0].bits);
    CHECK(dg_scene_set_parent(scene, nodes[1], nodes[0], DG_KEEP_LOCAL) == DG_ERROR_CYCLE);
    parents[1] = 0;
    CHECK(dg_scene_instantiate(scene, &source, none, NULL, 0, 0) == DG_ERROR_CYCLE);
    OK(dg_scene_nodes(scene, NULL, 0, 0, &count));
    CHECK(count == 3);
}

static void a_tracker_lists_what_moved_and_what_went(dg_scene* scene) {
    const dg_scene_node moving = spawn(scene, none, 0), going = spawn(scene, none, 0);
    dg_changes changes = {.size = sizeof changes};
    dg_tracker* tracker;
    uint64_t computed;
    OK(dg_scene_track(scene, &tracker));
    OK(dg_scene_changes(scene, tracker, &changes));
    CHECK(changes.changed_count == 2);
    OK(dg_scene_set_local(scene, moving, NULL));
    OK(dg_scene_set_local(scene, moving, NULL));
    OK(dg_scene_despawn(scene, going));
    OK(dg_scene_changes(scene, tracker, &changes));
    CHECK(changes.changed_count == 1 && changes.changed->bits == moving.bits);
    CHECK(changes.despawned_count == 1 && changes.despawned->bits == going.bits);
    OK(dg_scene_worlds_computed(scene, &computed));
    CHECK(computed == 3);
    OK(dg_tracker_destroy(tracker));
}

static struct {
    dg_scene *owner, *kept;
    dg_attached world;
    dg_scene_node car, debris;
    float seen;
} game;

static dg_status drive(dg_context* context, void* user) {
    const dg_transform local = at(33);
    dg_scene* scene;
    (void)user;
    CHECK(dg_scene_checkpoint(game.owner) == DG_ERROR_BUSY);

    OK(dg_context_scene(context, game.world, &scene));
    CHECK(dg_scene_destroy(scene) == DG_ERROR_ACCESS);
    OK(dg_scene_despawn(scene, game.debris));
    return dg_scene_set_local(scene, game.car, &local);
}

static dg_status draw(dg_context* context, void* user) {
    (void)user;
    OK(dg_context_scene(context, game.world, &game.kept));
    CHECK(dg_scene_set_local(game.kept, game.car, NULL) == DG_ERROR_ACCESS);
    game.seen = world_x(game.kept, game.car);
    CHECK(!dg_scene_contains(game.kept, game.debris));
    return DG_OK;
}

static dg_status trespass(dg_context* context, void* user) {
    dg_scene* scene;
    CHECK(dg_context_scene(context, game.world, &scene) == DG_ERROR_ACCESS && !scene);
    return dg_context_scene_spawn(context, game.world, game.car, NULL, user);
}

static void a_running_scene_is_reached_only_as_declared(dg_scene* scene) {
    dg_node_desc desc = {.size = sizeof desc, .run = draw, .access_count = 1};
    dg_scene_node spawned;
    dg_graph* graph;
    game.owner = scene;
    game.car = spawn(scene, none, 0);
    game.debris = spawn(scene, game.car, 1);
    OK(dg_graph_create(NULL, &graph));
    OK(dg_graph_attach(graph, TEXT("world"), scene, &game.world));
    CHECK(dg_graph_attach(graph, TEXT("again"), scene, NULL) == DG_ERROR_INVALID);
    desc.accesses = &(dg_access){.mode = DG_ACCESS_READ, .attached = game.world};
    OK(dg_graph_add(graph, &desc, NULL));
    desc.run = drive;
    desc.accesses = &(dg_access){.mode = DG_ACCESS_WRITE, .attached = game.world};
    OK(dg_graph_add(graph, &desc, NULL));
    OK(dg_graph_add(graph, &(dg_node_desc){.size = sizeof desc, .run = trespass, .user = &spawned},
                    NULL));
    char text[1000];
    CHECK(dg_graph_run(graph) == DG_ERROR_FRAME);
    dg_graph_error(graph, text, sizeof text);
    CHECK(strstr(text, "busy") && strstr(text, "only a writer"));
    CHECK(game.seen == 33 && dg_scene_parent(scene, game.debris, NULL) == DG_ERROR_STALE);
    CHECK(dg_scene_checkpoint(game.kept) == DG_ERROR_INVALID);
    OK(dg_graph_destroy(graph));
    CHECK(world_x(scene, spawned) == 33);
}

static dg_status keep_view(dg_context* context, void* user) {
    (void)user;
    OK(dg_context_scene(context, game.world, &game.kept));
    return dg_scene_set_local(game.kept, none, NULL);
}

static dg_status use_kept_view(dg_context* context, void* status) {
    (void)context;
    *(dg_status*)status = dg_scene_checkpoint(game.kept);
    return DG_OK;
}

static void a_lent_scene_explains_a_failure_and_is_refused_later_in_the_frame(dg_scene* scene) {
    dg_node_desc desc = {.size = sizeof desc, .run = keep_view, .access_count = 1};
    dg_status later = DG_OK;
    dg_graph* graph;
    char text[200];
    OK(dg_graph_create(NULL, &graph));
    OK(dg_graph_attach(graph, TEXT("world"), scene, &game.world));
    desc.accesses = &(dg_access){.mode = DG_ACCESS_WRITE, .attached = game.world};
    OK(dg_graph_add(graph, &desc, NULL));
    desc.run = use_kept_view;
    desc.user = &later;
    OK(dg_graph_add(graph, &desc, NULL));
    CHECK(dg_graph_run(graph) == DG_ERROR_FRAME && later == DG_ERROR_INVALID);
    dg_graph_error(graph, text, sizeof text);
    CHECK(strstr(text, "failed: scene node handle 0x0 is null"));
    OK(dg_graph_destroy(graph));
}

static void a_scene_may_go_before_its_graph(dg_scene* unused) {
    dg_graph* graph;
    dg_scene* scene;
    dg_attached world;
    (void)unused;
    OK(dg_graph_create(NULL, &graph));
    OK(dg_scene_create(&scene));
    OK(dg_graph_attach(graph, TEXT("world"), scene, &world));
    OK(dg_graph_begin(graph));
    OK(dg_scene_destroy(scene));
    OK(dg_graph_end(graph));
    OK(dg_graph_run(graph));
    CHECK(dg_graph_detach(graph, world) == DG_ERROR_STALE);
    OK(dg_graph_destroy(graph));
}

int main(void) {
    void (*const tests[])(dg_scene*) = {
        bulk_calls_follow_the_engines_own_strides,
        a_bulk_write_skips_a_stale_id_and_names_it,
        a_template_is_instantiated_and_a_cycle_in_one_is_refused,
        a_tracker_lists_what_moved_and_what_went,
        a_running_scene_is_reached_only_as_declared,
        a_lent_scene_explains_a_failure_and_is_refused_later_in_the_frame,
        a_scene_may_go_before_its_graph,
    };
    for (size_t index = 0; index < sizeof tests / sizeof *tests; index++) {
        dg_scene* scene;
        OK(dg_scene_create(&scene));
        tests[index](scene);
        OK(dg_scene_destroy(scene));
    }
    return PASSED();
}
