// Lockstep games rely on these bits, on every system and processor.
#include <depgraph.h>
#include <string.h>

#include "../check.h"

enum { NODES = 30011, JOINTS = 61 };

static dg_scene_node nodes[NODES];
static dg_transform locals[NODES];
static float worlds[NODES][12];
static uint32_t seed;

// Every value is exact, so this program's own compiler cannot round it otherwise.
static float random_from(int low) {
    seed = seed * 1664525u + 1013904223u;
    return (float)((int)(seed >> 22) + low) / 1024;
}

static void add_constraint(dg_graph* graph, dg_attached world, uint32_t kind, size_t joint) {
    const dg_node_desc desc = {.size = sizeof desc};
    dg_constraint_desc constraint = {.size = sizeof constraint, .kind = kind, .attached = world};
    constraint.node = nodes[joint];
    constraint.subject = nodes[5 * JOINTS - 1];
    if (kind == DG_CONSTRAINT_FOLLOW) constraint.half_life = 0.25f;
    OK(dg_graph_add_constraint(graph, &desc, &constraint, NULL));
}

static uint64_t hash(size_t workers, uint32_t instruction_set) {
    dg_graph* graph;
    dg_scene* scene;
    dg_pool* pool;
    dg_attached world;
    uint64_t hash = 0xcbf29ce484222325u;
    OK(dg_graph_create(NULL, &graph));
    OK(dg_scene_create(&scene));
    OK(dg_pool_create(workers, &pool));
    OK(dg_graph_set_pool(graph, pool));
    if (instruction_set) OK(dg_scene_set_instruction_set(scene, instruction_set));
    OK(dg_graph_attach(graph, TEXT("world"), scene, &world));
    OK(dg_scene_set_delta_time(scene, 0.015625f));
    for (size_t at = 0; at < NODES; at++) {
        const dg_scene_node parent = at % JOINTS ? nodes[at - 1] : (dg_scene_node){0};
        OK(dg_scene_spawn(scene, parent, NULL, &nodes[at]));
    }
    add_constraint(graph, world, DG_CONSTRAINT_FOLLOW, 3);
    add_constraint(graph, world, DG_CONSTRAINT_LOOK_AT, JOINTS + 3);
    seed = 1;
    for (size_t stride = 1; stride < 1000; stride *= 31) {
        for (size_t at = 0; at < NODES; at += stride) {
            dg_transform local;
            for (int axis = 0; axis < 3; axis++) {
                local.translation[axis] = random_from(-512);
                local.rotation[axis] = random_from(-512) / 8;
                local.scale[axis] = random_from(7680) / 8;
            }
            local.rotation[3] = 1;
            locals[at] = local;
        }
        OK(dg_scene_set_locals(scene, nodes, (NODES - 1) / stride + 1, stride * sizeof nodes[0],
                               locals, stride * sizeof locals[0]));
        OK(dg_graph_run(graph));
        OK(dg_scene_export_3x4(scene, nodes, NODES, 0, worlds[0], 0));
        for (size_t at = 0; at < NODES * 12; at++) {
            uint32_t bits;
            memcpy(&bits, &worlds[at / 12][at % 12], sizeof bits);
            hash = (hash ^ bits) * 0x100000001b3u;
        }
    }
    OK(dg_graph_destroy(graph));
    OK(dg_scene_destroy(scene));
    OK(dg_pool_destroy(pool));
    return hash;
}

int main(void) {
    const uint64_t pinned = 0x5ca05f9a8e4c1f41u;
    CHECK(hash(1, DG_INSTRUCTION_SET_SCALAR) == pinned);
    CHECK(hash(1, 0) == pinned && hash(3, 0) == pinned);
    return PASSED();
}
