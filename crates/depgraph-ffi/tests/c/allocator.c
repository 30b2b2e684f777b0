#include <depgraph.h>

#include "counting.h"

enum { NODES = 10000 };

static dg_scene_node nodes[NODES];
static dg_transform locals[NODES];
static float worlds[NODES][12];
static dg_attached world;

static dg_status animate(dg_context* context, void* user) {
    dg_scene* scene;
    (void)user;
    OK(dg_context_scene(context, world, &scene));
    OK(dg_scene_set_locals(scene, nodes, NODES, 0, locals, 0));
    return dg_scene_world(scene, nodes[0], NULL);
}

static dg_status upload(void* scene, size_t begin, size_t end, uint32_t worker) {
    (void)worker;
    return dg_scene_export_3x4(scene, nodes + begin, end - begin, 0, worlds[begin], 0);
}

static dg_status render(dg_context* context, void* user) {
    dg_scene* scene;
    (void)user;
    OK(dg_context_scene(context, world, &scene));
    return dg_context_parallel_for(context, NODES, 500, upload, scene);
}

static void frame(dg_graph* graph, dg_node renderer) {
    OK(dg_graph_run(graph));
    OK(dg_graph_begin(graph));
    OK(dg_graph_pull(graph, &renderer, 1, 0));
    OK(dg_graph_end(graph));
}

int main(void) {
    dg_node_desc desc = {.size = sizeof desc, .run = animate, .access_count = 1};
    dg_graph* graph;
    dg_scene* scene;
    dg_pool* pool;
    dg_model* model;
    dg_node renderer;

    OK(dg_set_allocator(&counting));
    OK(dg_graph_create(NULL, &graph));
    CHECK(dg_set_allocator(NULL) == DG_ERROR_BUSY);
    OK(dg_scene_create(&scene));
    OK(dg_pool_create(3, &pool));
    OK(dg_graph_set_pool(graph, pool));
    OK(dg_pool_destroy(pool));
    OK(dg_model_create(&model));
    CHECK(dg_model_open(model, TEXT("no such file.glb")) == DG_ERROR_IO);
    OK(dg_model_open(model, TEXT("walker.gltf")));
    OK(dg_graph_attach(graph, TEXT("world"), scene, &world));
    for (size_t index = 0; index < NODES; index++) {
        locals[index] = (dg_transform){{(float)index, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
        OK(dg_scene_spawn(scene, (dg_scene_node){0}, NULL, &nodes[index]));
    }
    desc.accesses = &(dg_access){.mode = DG_ACCESS_WRITE, .attached = world};
    OK(dg_graph_add(graph, &desc, NULL));
    desc.run = render;
    desc.accesses = &(dg_access){.mode = DG_ACCESS_READ, .attached = world};
    OK(dg_graph_add(graph, &desc, &renderer));

    frame(graph, renderer);
    const size_t after_warm_up = __atomic_load_n(&calls, __ATOMIC_RELAXED);
    for (int count = 0; count < 20; count++) frame(graph, renderer);
    CHECK(after_warm_up > 0 && __atomic_load_n(&calls, __ATOMIC_RELAXED) == after_warm_up);
    CHECK(worlds[NODES - 1][3] == NODES - 1);

    OK(dg_model_destroy(model));
    OK(dg_graph_destroy(graph));
    OK(dg_scene_destroy(scene));
    CHECK(live_bytes == 0);
    OK(dg_set_allocator(NULL));
    return PASSED();
}
