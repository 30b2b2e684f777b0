// A game as it was written against this release. It must never need a change.
#include <depgraph.h>
#include <stdio.h>

#define TEXT(literal) ((dg_string){literal, sizeof literal - 1})

static dg_attached world;
static dg_scene_node car, camera;

static dg_status drive(dg_context* context, void* user) {
    dg_scene* scene;
    float* place = user;
    place[0] += 2;
    const dg_status status = dg_context_scene(context, world, &scene);
    return status ? status : dg_scene_set_translations(scene, &car, 1, 0, place, 0);
}

static dg_status say(dg_context* context, void* user) {
    return (void)context, puts(user) < 0 ? DG_ERROR_FAILED : DG_OK;
}

static void preload(void) {
    const dg_edge_desc edge = {sizeof edge, TEXT("car"), TEXT("paint"), .kind = DG_EDGE_HARD};
    dg_asset_desc asset = {sizeof asset, TEXT("car"), .bytes = 7};
    dg_database_builder* builder;
    dg_database* database;
    dg_entry entries[2];
    size_t count = 0;
    dg_database_builder_create(&builder);
    dg_database_builder_add_asset(builder, &asset);
    asset.id = TEXT("paint");
    dg_database_builder_add_asset(builder, &asset);
    dg_database_builder_add_edge(builder, &edge);
    dg_database_create(&database);
    dg_database_build(database, builder);
    dg_database_preload(database, TEXT("car"), TEXT(""), entries, 2, 0, &count);
    for (size_t at = 0; at < count; at++) {
        printf("load %.*s\n", (int)entries[at].file.length, entries[at].file.data);
    }
    dg_database_destroy(database);
    dg_database_builder_destroy(builder);
}

int main(void) {
    dg_graph* graph;
    dg_scene* scene;
    dg_node step, driver, title;
    dg_ticks ticks = {.size = sizeof ticks};
    float place[3] = {0}, matrix[16];
    char order[256];
    dg_graph_create(NULL, &graph);
    dg_scene_create(&scene);
    dg_graph_attach(graph, TEXT("world"), scene, &world);
    dg_scene_spawn(scene, (dg_scene_node){0}, NULL, &car);
    dg_scene_spawn(scene, (dg_scene_node){0}, NULL, &camera);
    dg_graph_add_fixed_step(graph, TEXT("physics"), 10, 4, &step);

    const dg_constraint_desc follow = {sizeof follow, DG_CONSTRAINT_FOLLOW, 0, world, camera,
                                       car,           .offset = {0, 3, 0}};
    const dg_access moves = {DG_ACCESS_WRITE, .attached = world, .node = car,
                             .part = DG_PART_TRANSLATION};
    dg_node_desc desc = {.size = sizeof desc, .name = TEXT("chase")};
    dg_graph_add_constraint(graph, &desc, &follow, NULL);
    desc = (dg_node_desc){sizeof desc, TEXT("title"), say, "title", .flags = DG_NODE_ON_CHANGE};
    dg_graph_add(graph, &desc, &title);
    desc = (dg_node_desc){sizeof desc,        TEXT("drive"),    drive, place, .group = step,
                          .accesses = &moves, .access_count = 1};
    dg_graph_add(graph, &desc, &driver);

    for (int frame = 0; frame < 3; frame++) {
        dg_graph_advance(graph, step, 15);
        printf("frame: %d\n", dg_graph_run(graph));
    }
    dg_graph_ticks(graph, step, &ticks);
    dg_scene_world(scene, camera, matrix);
    printf("%d ticks, the camera at %g %g\n", (int)ticks.total, matrix[12], matrix[13]);
    dg_graph_depend(graph, title, driver);
    printf("a cycle: %d\n", dg_graph_depend(graph, driver, title) == DG_ERROR_CYCLE);
    dg_graph_order(graph, order, sizeof order, NULL);
    fputs(order, stdout);
    preload();
    return dg_graph_destroy(graph) | dg_scene_destroy(scene);
}
