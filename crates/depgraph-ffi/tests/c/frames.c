#include <depgraph.h>
#include <string.h>

#include "../check.h"

static char trace[64];
static int released;

static dg_status note(dg_context* context, void* user) {
    (void)context;
    strncat(trace, user, 1);
    return DG_OK;
}

static void release(void* user) {
    (void)user;
    released++;
}

static dg_node_desc noting(const char* name, uint32_t flags) {
    dg_node_desc desc = {.size = sizeof desc, .run = note, .release = release, .flags = flags};
    desc.name = (dg_string){name, strlen(name)};
    desc.user = (void*)name;
    return desc;
}

static dg_node add(dg_graph* graph, dg_node_desc desc) {
    dg_node node;
    OK(dg_graph_add(graph, &desc, &node));
    return node;
}

static int runs(dg_graph* graph, dg_status status, const char* expected) {
    trace[0] = 0;
    return dg_graph_run(graph) == status && strcmp(trace, expected) == 0;
}

static void a_cycle_is_refused_by_name_and_the_graph_still_runs(dg_graph* graph) {
    dg_node a = add(graph, noting("a", 0)), b = add(graph, noting("b", 0)), cycle[4];
    char text[200];
    size_t count;
    OK(dg_graph_depend(graph, a, b));
    CHECK(dg_graph_depend(graph, b, a) == DG_ERROR_CYCLE);
    CHECK(dg_graph_error(graph, text, sizeof text) == strlen(text));
    CHECK(strstr(text, "cycle: b -> a -> b;") == text);
    OK(dg_graph_error_nodes(graph, cycle, 4, 0, &count));
    CHECK(count == 2 && cycle[0].bits == b.bits && cycle[1].bits == a.bits);
    CHECK(runs(graph, DG_OK, "ba"));
    OK(dg_graph_order(graph, text, sizeof text, &count));
    CHECK(strcmp(text, "0 b\n1 a\n") == 0 && count == 8);
}

static void a_batch_turns_an_edge_round_or_changes_nothing(dg_graph* graph) {
    dg_node a = add(graph, noting("a", 0)), b = add(graph, noting("b", 0));
    dg_edit edits[] = {{.kind = DG_EDIT_DEPEND, .node = b, .other = a},
                       {.kind = DG_EDIT_UNDEPEND, .node = a, .other = b}};
    OK(dg_graph_depend(graph, a, b));
    CHECK(dg_graph_apply(graph, edits, 1, 0) == DG_ERROR_CYCLE);
    CHECK(runs(graph, DG_OK, "ba"));
    OK(dg_graph_apply(graph, edits, 2, 0));
    CHECK(runs(graph, DG_OK, "ab"));
}

static void locks_marks_and_pulls_choose_what_runs(dg_graph* graph) {
    dg_node a = add(graph, noting("a", DG_NODE_ON_CHANGE)), c = add(graph, noting("c", 0));
    dg_node b = add(graph, noting("b", DG_NODE_ON_CHANGE)), unneeded;
    size_t count;
    OK(dg_graph_set_caller(graph, b, a));
    CHECK(runs(graph, DG_OK, "acb") && runs(graph, DG_OK, "c"));
    OK(dg_graph_lock(graph, a));
    OK(dg_graph_mark_dirty(graph, a));
    CHECK(runs(graph, DG_OK, "c"));
    OK(dg_graph_unlock(graph, a));
    trace[0] = 0;
    OK(dg_graph_begin(graph));
    OK(dg_graph_pull(graph, &b, 1, 0));
    CHECK(strcmp(trace, "ab") == 0);
    OK(dg_graph_pull_rest(graph));
    OK(dg_graph_end(graph));
    CHECK(strcmp(trace, "abc") == 0);
    OK(dg_graph_unneeded(graph, &b, 1, 0, &unneeded, 1, 0, &count));
    CHECK(count == 1 && unneeded.bits == c.bits);
}

static struct {
    dg_atom atom;
    uint32_t store;
    int now, before;
} value;

static dg_status write_value(dg_context* context, void* user) {
    value.now += value.store == DG_STORE_CHANGED;
    note(context, user);
    return dg_context_report(context, value.atom, value.store);
}

static dg_status copy_value(void* user) {
    (void)user;
    value.before = value.now;
    return DG_OK;
}

static dg_node add_using(dg_graph* graph, dg_node_desc desc, dg_access access) {
    desc.accesses = &access;
    desc.access_count = 1;
    return add(graph, desc);
}

static void what_a_writer_reports_decides_who_wakes(dg_graph* graph) {
    dg_node_desc writer = noting("w", 0);
    dg_previous_desc copy = {.size = sizeof copy, .copy = copy_value};
    dg_atom previous;
    OK(dg_graph_add_atom(graph, TEXT("value"), &value.atom));
    copy.atom = value.atom;
    OK(dg_graph_previous(graph, &copy, &previous));
    writer.run = write_value;
    add_using(graph, noting("r", DG_NODE_ON_CHANGE), (dg_access){.atom = value.atom});
    add_using(graph, writer, (dg_access){.mode = DG_ACCESS_WRITE, .atom = value.atom});
    add_using(graph, noting("p", DG_NODE_ON_CHANGE), (dg_access){.atom = previous});
    OK(dg_graph_compact(graph));
    value.store = DG_STORE_CHANGED;
    CHECK(runs(graph, DG_OK, "wpr") && value.before == 1);
    value.store = DG_STORE_SAME;
    CHECK(runs(graph, DG_OK, "wp") && runs(graph, DG_OK, "w"));
    OK(dg_graph_mark_changed(graph, value.atom));
    CHECK(runs(graph, DG_OK, "wr"));
}

static void a_loop_stops_at_its_limit_in_each_tick(dg_graph* graph) {
    dg_node a = add(graph, noting("a", 0)), b = add(graph, noting("b", 0)), loop, step, unsettled;
    dg_ticks ticks = {.size = sizeof ticks};
    size_t count;
    OK(dg_graph_depend(graph, b, a));
    OK(dg_graph_close_loop(graph, TEXT("loop"), a, b, 2, &loop));
    OK(dg_graph_add_fixed_step(graph, TEXT("step"), 100, 8, &step));
    OK(dg_graph_join(graph, loop, step));
    OK(dg_graph_advance(graph, step, 125));
    OK(dg_graph_replay(graph, step, 1));
    CHECK(runs(graph, DG_OK, "abababab"));
    OK(dg_graph_ticks(graph, step, &ticks));
    CHECK(ticks.in_frame == 2 && ticks.fraction == 0.25f && ticks.period_ns == 100);
    OK(dg_graph_unsettled(graph, &unsettled, 1, 0, &count));
    CHECK(count == 1 && unsettled.bits == loop.bits);
}

static dg_status replace_self(dg_context* context, void* user) {
    dg_node_desc heir = noting("h", 0);
    note(context, user);
    OK(dg_context_add(context, &heir, NULL));
    OK(dg_context_remove(context, dg_context_node(context)));
    CHECK(released == 0);
    return DG_OK;
}

static void user_data_is_released_once_and_after_the_frame(dg_graph* graph) {
    dg_node_desc desc = noting("o", 0);
    desc.run = replace_self;
    add(graph, desc);
    CHECK(runs(graph, DG_OK, "o") && released == 1);
    CHECK(runs(graph, DG_OK, "h") && released == 1);
    desc.flags = 64;
    CHECK(dg_graph_add(graph, &desc, NULL) == DG_ERROR_INVALID && released == 2);
    CHECK(dg_graph_add(NULL, &desc, NULL) == DG_ERROR_INVALID && released == 3);
}

static dg_status fail_once(dg_context* context, void* user) {
    static int calls;
    note(context, user);
    return calls++ == 0 ? 42 : DG_OK;
}

static void a_failure_is_named_skips_dependents_and_is_recovered_from(dg_graph* graph) {
    dg_node_desc desc = noting("f", DG_NODE_ON_CHANGE);
    char text[100];
    desc.run = fail_once;
    dg_node failing = add(graph, desc);
    OK(dg_graph_depend(graph, add(graph, noting("d", 0)), failing));
    add(graph, noting("u", 0));
    CHECK(runs(graph, DG_ERROR_FRAME, "fu"));
    dg_graph_error(graph, text, sizeof text);
    CHECK(strcmp(text, "f failed: its callback returned status 42") == 0);
    CHECK(runs(graph, DG_OK, "fud"));
}

static struct {
    dg_job* jobs[8];
    int queued, offered;
} hook;

static void offer(void* user, dg_job* job) {
    (void)user;
    hook.jobs[hook.queued++] = job;
    hook.offered++;
}

static void run_queued(void* user) {
    (void)user;
    while (hook.queued > 0) dg_job_run(hook.jobs[--hook.queued]);
}

static dg_status add_up(void* user, size_t begin, size_t end, uint32_t worker) {
    run_queued(NULL);
    CHECK(worker < 4);
    while (begin < end) *(size_t*)user += begin++;
    return DG_OK;
}

static dg_status split(dg_context* context, void* user) {
    return dg_context_parallel_for(context, 100, 7, add_up, user);
}

static void parallel_work_finishes_on_a_job_system_that_helps_while_it_waits(dg_graph* graph) {
    size_t sum = 0;
    dg_job_system jobs = {.size = sizeof jobs, .workers = 4, .offer = offer, .wait = run_queued};
    OK(dg_graph_set_job_system(graph, &jobs));
    add(graph, (dg_node_desc){.size = sizeof(dg_node_desc), .run = split, .user = &sum});
    OK(dg_graph_run(graph));
    CHECK(sum == 4950 && hook.offered == 3 && hook.queued == 0);
}

int main(void) {
    void (*const tests[])(dg_graph*) = {
        a_cycle_is_refused_by_name_and_the_graph_still_runs,
        a_batch_turns_an_edge_round_or_changes_nothing,
        locks_marks_and_pulls_choose_what_runs,
        what_a_writer_reports_decides_who_wakes,
        a_loop_stops_at_its_limit_in_each_tick,
        user_data_is_released_once_and_after_the_frame,
        a_failure_is_named_skips_dependents_and_is_recovered_from,
        parallel_work_finishes_on_a_job_system_that_helps_while_it_waits,
    };
    CHECK(dg_abi_version() == DG_ABI_VERSION);
    for (size_t index = 0; index < sizeof tests / sizeof *tests; index++) {
        dg_graph* graph;
        released = 0;
        OK(dg_graph_create(NULL, &graph));
        tests[index](graph);
        OK(dg_graph_destroy(graph));
    }
    return PASSED();
}
