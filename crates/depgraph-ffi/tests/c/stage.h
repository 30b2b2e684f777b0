// A graph with an attached scene, for the C tests of parts, constraints, queued edits and drawing.
#ifndef STAGE_H
#define STAGE_H

#include <depgraph.h>
#include <math.h>
#include <string.h>

#include "../check.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const dg_scene_node none = {0};

typedef struct Stage {
    dg_graph* graph;
    dg_scene* scene;
    dg_attached world;
    // For a test to share with its callbacks.
    dg_scene_node a, b, c;
    dg_node node;
    float seen;
    int runs, releases;
} Stage;

typedef void (*Test)(Stage*);

// Each test gets a new stage, on one worker and then on four.
static inline void run_tests(const Test* tests, size_t count) {
    for (size_t workers = 1; workers <= 4; workers += 3) {
        dg_pool* pool;
        OK(dg_pool_create(workers, &pool));
        for (size_t index = 0; index < count; index++) {
            Stage stage = {0};
            OK(dg_graph_create(NULL, &stage.graph));
            OK(dg_graph_set_pool(stage.graph, pool));
            OK(dg_scene_create(&stage.scene));
            OK(dg_graph_attach(stage.graph, TEXT("world"), stage.scene, &stage.world));
            tests[index](&stage);
            OK(dg_graph_destroy(stage.graph));
            OK(dg_scene_destroy(stage.scene));
        }
        OK(dg_pool_destroy(pool));
    }
}

static inline dg_transform at(float x, float y, float z) {
    return (dg_transform){{x, y, z}, {0, 0, 0, 1}, {1, 1, 1}};
}

// A quarter turn about Y, which takes X to -Z, and Z to X.
static inline dg_transform turned(dg_transform local) {
    local.rotation[1] = local.rotation[3] = sqrtf(0.5f);
    return local;
}

static inline dg_scene_node spawn(Stage* stage, dg_scene_node parent, dg_transform local) {
    dg_scene_node node;
    OK(dg_scene_spawn(stage->scene, parent, &local, &node));
    return node;
}

static inline dg_scene_node stale(Stage* stage) {
    const dg_scene_node node = spawn(stage, none, at(0, 0, 0));
    OK(dg_scene_despawn(stage->scene, node));
    return node;
}

static inline int is(const float* v, float x, float y, float z) {
    return fabsf(v[0] - x) < 1e-4f && fabsf(v[1] - y) < 1e-4f && fabsf(v[2] - z) < 1e-4f;
}

static inline int is_at(dg_scene* scene, dg_scene_node node, float x, float y, float z) {
    float position[3];
    OK(dg_scene_position(scene, node, position));
    return is(position, x, y, z);
}

static inline dg_status move(dg_scene* scene, dg_scene_node node, float x, float y, float z) {
    return dg_scene_set_translations(scene, &node, 1, 0, (float[]){x, y, z}, 0);
}

static inline dg_access use(Stage* stage, uint32_t mode, uint32_t part, dg_scene_node node) {
    return (dg_access){.mode = mode, .attached = stage->world, .node = node, .part = part};
}

// The cost is high enough for the node to be offered to other workers.
static inline dg_node_desc named(const char* name) {
    return (dg_node_desc){
        .size = sizeof(dg_node_desc), .name = {name, strlen(name)}, .cost_ns = 1000000};
}

static inline dg_node add(Stage* stage, const char* name, dg_callback run,
                          const dg_access* accesses, size_t count) {
    dg_node_desc desc = named(name);
    dg_node node;
    desc.run = run;
    desc.user = stage;
    desc.accesses = accesses;
    desc.access_count = count;
    OK(dg_graph_add(stage->graph, &desc, &node));
    return node;
}

static inline dg_constraint_desc rule(Stage* stage, uint32_t kind, dg_scene_node node,
                                      dg_scene_node subject) {
    return (dg_constraint_desc){.size = sizeof(dg_constraint_desc),
                                .kind = kind,
                                .attached = stage->world,
                                .node = node,
                                .subject = subject};
}

static inline dg_node constrain(Stage* stage, const char* name, dg_constraint_desc constraint) {
    const dg_node_desc desc = named(name);
    dg_node node;
    OK(dg_graph_add_constraint(stage->graph, &desc, &constraint, &node));
    return node;
}

static inline dg_scene* lent(dg_context* context, const Stage* stage) {
    dg_scene* scene;
    OK(dg_context_scene(context, stage->world, &scene));
    return scene;
}

static inline int graph_says(Stage* stage, const char* words) {
    char text[1000];
    dg_graph_error(stage->graph, text, sizeof text);
    return strstr(text, words) || (fprintf(stderr, "the graph says: %s\n", text), 0);
}

static inline int scene_says(dg_scene* scene, const char* words) {
    char text[1000];
    dg_scene_error(scene, text, sizeof text);
    return strstr(text, words) || (fprintf(stderr, "the scene says: %s\n", text), 0);
}

#endif
