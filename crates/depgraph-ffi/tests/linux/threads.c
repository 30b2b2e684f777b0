// The library starts a thread only for a pool, and ends it with the pool.
#include <depgraph.h>

#include "../check.h"

static int threads(void) {
    char line[256];
    int count = 0;
    FILE* status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status)) sscanf(line, "Threads: %d", &count);
    fclose(status);
    return count;
}

static dg_status count(dg_context* context, void* user) {
    (void)context;
    __atomic_store_n((int*)user, threads(), __ATOMIC_RELAXED);
    return DG_OK;
}

int main(void) {
    dg_graph* graph;
    dg_scene* scene;
    dg_pool* pool;
    const int own = threads();
    int seen = 0;
    const dg_node_desc desc = {
        .size = sizeof desc, .run = count, .user = &seen, .cost_ns = 1000000};

    OK(dg_graph_create(NULL, &graph));
    OK(dg_scene_create(&scene));
    OK(dg_graph_attach(graph, TEXT("world"), scene, NULL));
    for (int at = 0; at < 50000; at++) OK(dg_scene_spawn(scene, (dg_scene_node){0}, NULL, NULL));
    for (int at = 0; at < 8; at++) OK(dg_graph_add(graph, &desc, NULL));
    OK(dg_graph_run(graph));
    CHECK(own > 0 && seen == own && threads() == own);

    OK(dg_pool_create(4, &pool));
    OK(dg_graph_set_pool(graph, pool));
    OK(dg_graph_run(graph));
    CHECK(seen == own + 3);
    OK(dg_pool_destroy(pool));
    OK(dg_graph_destroy(graph));
    OK(dg_scene_destroy(scene));
    // A thread that has been joined stays in the kernel's count for a moment.
    for (int tries = 0; threads() != own; tries++) CHECK(tries < 100000);
    return PASSED();
}
