// The audit, the shuffle, the history, captures and the profiler, from C.
#include <depgraph.h>
#include <string.h>

#include "../check.h"

typedef struct {
    dg_graph* graph;
    dg_atom car;
    dg_node camera, drive;
    char ran[64];
    int open, closed;
    size_t written;
} Game;

static dg_status look(dg_context* context, void* user) {
    Game* game = user;
    strcat(game->ran, "c");
    OK(dg_context_note_field(context, 7, TEXT("zoom"), 0));
    return dg_context_note(context, game->car, 0);
}

static dg_status drive(dg_context* context, void* user) {
    (void)context;
    strcat(((Game*)user)->ran, "d");
    return DG_OK;
}

static void begin(void* user, dg_node node, dg_string name, uint32_t worker) {
    Game* game = user;
    CHECK(worker == 0 && name.length == (node.bits == game->camera.bits ? 6u : 5u));
    game->open++;
}

static void end(void* user, dg_node node, dg_string name, uint32_t worker) {
    (void)node, (void)name, (void)worker;
    ((Game*)user)->closed++;
}

static dg_status count_bytes(void* user, const void* bytes, size_t length) {
    CHECK(memchr(bytes, '{', length) != NULL);
    ((Game*)user)->written += length;
    return DG_OK;
}

static dg_status disk_is_full(void* user, const void* bytes, size_t length) {
    (void)user, (void)bytes, (void)length;
    return DG_ERROR_IO;
}

static int is(dg_string text, const char* expected) {
    return text.length == strlen(expected) && memcmp(text.data, expected, text.length) == 0;
}

static const char* frame(Game* game) {
    game->ran[0] = 0;
    OK(dg_graph_run(game->graph));
    return game->ran;
}

int main(void) {
    Game game = {0};
    OK(dg_graph_create(NULL, &game.graph));
    dg_graph* graph = game.graph;
    OK(dg_graph_add_atom(graph, TEXT("car"), &game.car));
    dg_node_desc desc = {.size = sizeof desc, .name = TEXT("camera"), .run = look, .user = &game};
    OK(dg_graph_add(graph, &desc, &game.camera));
    desc.name = TEXT("drive"), desc.run = drive;
    OK(dg_graph_add(graph, &desc, &game.drive));
    OK(dg_graph_declare(graph, game.drive, (dg_access){.mode = DG_ACCESS_WRITE, .atom = game.car}));

    size_t count = 9;
    dg_finding finding = {.size = sizeof finding};
    dg_why why = {.size = sizeof why};
    CHECK(dg_graph_why(graph, game.camera, &why) == DG_ERROR_INVALID);
    OK(dg_graph_set_audit(graph, 1));
    OK(dg_graph_set_history(graph, 2));
    OK(dg_graph_set_profiler(graph, &(dg_profiler){sizeof(dg_profiler), &game, begin, end}));
    CHECK(strcmp(frame(&game), "cd") == 0 && game.open == 2 && game.closed == 2);
    OK(dg_graph_set_profiler(graph, NULL));
    OK(dg_graph_finding(graph, 0, &finding));
    CHECK(finding.kind == DG_FINDING_LAG && finding.node.bits == game.camera.bits);
    CHECK(finding.other.bits == game.drive.bits && is(finding.data, "car"));
    CHECK(is(finding.fix, "dg_graph_declare(graph, camera, DG_ACCESS_READ of car)"));
    CHECK(is(finding.cpp_fix, "camera.reads(car)"));
    CHECK(dg_graph_finding(graph, 1, &finding) == DG_ERROR_INVALID);

    int is_drive_first = 0;
    OK(dg_graph_set_shuffle(graph, &(uint64_t){1}));
    for (int index = 0; index < 20; index++) is_drive_first += frame(&game)[0] == 'd';
    CHECK(is_drive_first > 0 && is_drive_first < 20 && game.open == 2);
    OK(dg_graph_set_shuffle(graph, NULL));
    OK(dg_graph_finding_count(graph, &count));
    CHECK(count == 1);

    OK(dg_graph_why(graph, game.camera, &why));
    CHECK(is(why.text, "camera ran because it runs every frame\n") && why.node_count == 1);
    OK(dg_graph_why_after(graph, game.camera, game.drive, &why));
    CHECK(why.node_count == 0);
    OK(dg_graph_apply_fix(graph, 0));
    OK(dg_graph_why_after(graph, game.camera, game.drive, &why));
    CHECK(why.node_count == 2 && why.nodes[1].bits == game.drive.bits);
    CHECK(dg_graph_why(graph, (dg_node){0}, &why) == DG_ERROR_STALE);
    CHECK(dg_graph_why(graph, game.camera, NULL) == DG_ERROR_INVALID);

    for (uint32_t format = DG_FORMAT_CAPTURE; format <= DG_FORMAT_TRACE; format++) {
        game.written = 0;
        OK(dg_graph_capture(graph, format, count_bytes, &game));
        CHECK(game.written > 20);
    }
    CHECK(dg_graph_capture(graph, 3, count_bytes, &game) == DG_ERROR_INVALID);
    CHECK(dg_graph_capture(graph, DG_FORMAT_DOT, NULL, NULL) == DG_ERROR_INVALID);
    CHECK(dg_graph_capture(graph, DG_FORMAT_DOT, disk_is_full, NULL) == DG_ERROR_IO);
    CHECK(dg_graph_save_capture(graph, TEXT("no/such/folder/frames.json")) == DG_ERROR_IO);
    CHECK(dg_context_note(NULL, game.car, 0) == DG_ERROR_INVALID);
    CHECK(dg_graph_set_audit(NULL, 1) == DG_ERROR_INVALID);
    OK(dg_graph_destroy(graph));
    return PASSED();
}
