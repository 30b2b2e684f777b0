// A plug-in that links the library can be hot-reloaded: dlclose really unloads it.
#define _GNU_SOURCE
#include <depgraph.h>
#include <dlfcn.h>

#include "../check.h"

#define CALL(name, ...) (__extension__(__typeof__(name)*) dlsym(library, #name))(__VA_ARGS__)

static dg_status fail(dg_context* context, void* library) {
    return CALL(dg_context_fail, context, TEXT("as asked"));
}

static void use(void* library) {
    const dg_node_desc desc = {.size = sizeof desc, .run = fail, .user = library};
    const dg_asset_desc asset = {.size = sizeof asset, .id = TEXT("a")};
    dg_graph* graph;
    dg_pool* pool;
    dg_model* model;
    dg_database_builder* builder;
    dg_database* database;
    OK(CALL(dg_graph_create, NULL, &graph));
    OK(CALL(dg_pool_create, 3, &pool));
    OK(CALL(dg_graph_set_pool, graph, pool));
    OK(CALL(dg_graph_set_history, graph, 1));
    OK(CALL(dg_graph_set_audit, graph, 1));
    OK(CALL(dg_graph_add, graph, &desc, NULL));
    CHECK(CALL(dg_graph_run, graph) == DG_ERROR_FRAME);
    OK(CALL(dg_graph_save_capture, graph, TEXT("unloading.json")));
    OK(CALL(dg_model_create, &model));
    OK(CALL(dg_model_open, model, TEXT("walker.gltf")));
    OK(CALL(dg_database_builder_create, &builder));
    OK(CALL(dg_database_builder_add_asset, builder, &asset));
    OK(CALL(dg_database_create, &database));
    OK(CALL(dg_database_build, database, builder));
    OK(CALL(dg_database_destroy, database));
    OK(CALL(dg_database_builder_destroy, builder));
    OK(CALL(dg_model_destroy, model));
    OK(CALL(dg_graph_destroy, graph));
    OK(CALL(dg_pool_destroy, pool));
}

int main(int count, char** words) {
    CHECK(count == 2);
    for (int round = 0; round < 3; round++) {
        void* library = dlopen(words[1], RTLD_NOW);
        CHECK(library);
        use(library);
        CHECK(dlclose(library) == 0 && !dlopen(words[1], RTLD_NOW | RTLD_NOLOAD));
    }
    return PASSED();
}
