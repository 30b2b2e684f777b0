#include <depgraph.h>
#include <string.h>

#include "../check.h"

static dg_graph *graph, *other;
static dg_scene* scene;
static dg_node node;

static int says(const char* words) {
    char text[300];
    dg_graph_error(graph, text, sizeof text);
    return strstr(text, words) != NULL;
}

static void null_is_an_error_or_harmless(void) {
    CHECK(dg_graph_create(NULL, NULL) == DG_ERROR_INVALID);
    CHECK(dg_graph_run(NULL) == DG_ERROR_INVALID && dg_scene_checkpoint(NULL) == DG_ERROR_INVALID);
    CHECK(dg_context_unchanged(NULL) == DG_ERROR_INVALID && dg_context_node(NULL).bits == 0);
    CHECK(dg_graph_add(graph, NULL, NULL) == DG_ERROR_INVALID && says("dg_node_desc is null"));
    CHECK(dg_graph_apply(graph, NULL, 1, 0) == DG_ERROR_INVALID && says("edits is null"));
    CHECK(dg_graph_set_pool(graph, NULL) == DG_ERROR_INVALID);
    OK(dg_graph_apply(graph, NULL, 0, 0));
    OK(dg_scene_set_locals(scene, NULL, 0, 0, NULL, 0));
    OK(dg_graph_destroy(NULL));
    dg_job_run(NULL);
}

static void stale_foreign_and_mistyped_ids_are_told_apart(void) {
    const dg_node_desc desc = {.size = sizeof desc};
    dg_node gone, foreign;
    dg_atom atom;
    OK(dg_graph_add(graph, &desc, &gone));
    OK(dg_graph_remove(graph, gone));
    OK(dg_graph_add(graph, &desc, NULL));
    OK(dg_graph_add(other, &desc, &foreign));
    OK(dg_graph_add_atom(graph, TEXT("speed"), &atom));
    CHECK(dg_graph_depend(graph, node, gone) == DG_ERROR_STALE && says("was removed"));
    CHECK(dg_graph_depend(graph, node, (dg_node){0}) == DG_ERROR_STALE && says("is null"));
    CHECK(dg_graph_depend(graph, node, foreign) == DG_ERROR_FOREIGN);
    CHECK(dg_graph_lock(graph, (dg_node){atom.bits}) == DG_ERROR_INVALID &&
          says("speed is no node"));
    CHECK(dg_scene_despawn(scene, (dg_scene_node){node.bits}) == DG_ERROR_FOREIGN);
    CHECK(dg_graph_unlock(graph, node) == DG_ERROR_MISSING);
}

static void enums_strides_and_texts_are_checked(void) {
    const dg_edit edits[] = {{.kind = DG_EDIT_LOCK, .node = node}, {.kind = 99}};
    float worlds[40];
    dg_scene_node root;
    CHECK(dg_graph_apply(graph, edits, 2, 0) == DG_ERROR_INVALID &&
          says("edit 1 of the batch: 99"));
    CHECK(dg_graph_apply(graph, edits, 2, 8) == DG_ERROR_INVALID && says("stride"));
    CHECK(dg_graph_apply(graph, edits, SIZE_MAX, 0) == DG_ERROR_INVALID);
    CHECK(dg_graph_declare(graph, node, (dg_access){.mode = 7, .atom = {1}}) == DG_ERROR_INVALID);
    CHECK(dg_graph_add_atom(graph, TEXT("a\xff"), NULL) == DG_ERROR_INVALID && says("from byte 1"));
    CHECK(dg_scene_set_instruction_set(scene, 77) == DG_ERROR_INVALID);
    OK(dg_scene_spawn(scene, (dg_scene_node){0}, NULL, &root));
    CHECK(dg_scene_export_4x4(scene, &root, 1, 0, worlds, 66) == DG_ERROR_INVALID);
}

static void descriptors_may_be_older_or_newer_than_the_library(void) {
    struct {
        dg_node_desc known;
        size_t future;
    } newer = {{.size = sizeof newer}, 0};
    dg_node_desc older = {.size = offsetof(dg_node_desc, flags), .flags = 0xffff};
    dg_ticks ticks = {.size = offsetof(dg_ticks, total), .total = 5};
    dg_node step;
    OK(dg_graph_add(graph, &newer.known, NULL));
    newer.future = 1;
    CHECK(dg_graph_add(graph, &newer.known, NULL) == DG_ERROR_INVALID && says("too old"));
    OK(dg_graph_add(graph, &older, NULL));
    older.size = 0;
    CHECK(dg_graph_add(graph, &older, NULL) == DG_ERROR_INVALID && says("sizeof(dg_node_desc)"));
    OK(dg_graph_add_fixed_step(graph, TEXT("step"), 9, 1, &step));
    OK(dg_graph_ticks(graph, step, &ticks));
    CHECK(ticks.period_ns == 9 && ticks.total == 5);
}

static void a_text_is_cut_between_characters(void) {
    char text[4];
    size_t length;
    dg_node named;
    OK(dg_graph_add_loop(graph, TEXT("ab\xc3\xa9"), 1, &named));
    OK(dg_graph_name(graph, named, text, sizeof text, &length));
    CHECK(strcmp(text, "ab") == 0 && length == 4);
}

static dg_status meddling_piece(void* context, size_t begin, size_t end, uint32_t worker) {
    (void)end, (void)worker;
    CHECK(dg_context_unchanged(context) == DG_ERROR_BUSY);
    return begin >= 2 ? (dg_status)(100 + begin) : DG_OK;
}

static int meddled;

static dg_status meddle(dg_context* context, void* user) {
    (void)user;
    CHECK(dg_graph_run(graph) == DG_ERROR_BUSY && says("busy"));
    CHECK(dg_graph_remove(graph, node) == DG_ERROR_BUSY);
    OK(dg_graph_run(other));
    CHECK(dg_context_parallel_for(context, 4, 1, meddling_piece, context) == 102);
    meddled++;
    return DG_OK;
}

static void meddle_on_release(void* user) {
    (void)user;
    OK(dg_graph_run(graph));
    meddled++;
}

int main(void) {
    dg_node_desc desc = {.size = sizeof desc, .run = meddle, .release = meddle_on_release};
    OK(dg_graph_create(NULL, &graph));
    OK(dg_graph_create(NULL, &other));
    OK(dg_scene_create(&scene));
    OK(dg_graph_add(graph, &desc, &node));

    null_is_an_error_or_harmless();
    stale_foreign_and_mistyped_ids_are_told_apart();
    enums_strides_and_texts_are_checked();
    descriptors_may_be_older_or_newer_than_the_library();
    a_text_is_cut_between_characters();
    CHECK(dg_graph_run(graph) == DG_ERROR_FRAME && says("busy"));
    OK(dg_graph_remove(graph, node));

    OK(dg_graph_destroy(graph));
    OK(dg_graph_destroy(other));
    OK(dg_scene_destroy(scene));
    CHECK(meddled == 2);
    return PASSED();
}
