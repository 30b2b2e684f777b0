// Makes each call that mod.rs has written, among objects that are new for each.
#include <depgraph.h>
#include <string.h>

#include "check.h"

// What a call may be expected to give, besides one status.
enum { REFUSED = -1, ANY = -2 };

static dg_context* context;
static dg_job* const job;
static dg_graph *graph, *other_graph, *new_graph;
static dg_scene *scene, *loose_scene, *parts_scene, *new_scene;
static dg_pool *pool, *new_pool;
static dg_tracker *tracker, *new_tracker;
static dg_viewer *viewer, *new_viewer;
static dg_model *model, *empty_model, *new_model;
static dg_database *database, *empty_database, *new_database;
static dg_database_builder *database_builder, *new_database_builder;
static dg_reach *reach, *new_reach;
static dg_plan *plan, *new_plan;
static dg_loader *loader, *new_loader;
static dg_asset_handle asset_handle_handle;
static dg_wake_handle *wake_handle, *new_wake_handle;
static dg_saved_state *saved_state, *new_saved_state;

#define IDS(type, bare)                                                             \
    static type a_##bare, stale_##bare, foreign_##bare, null_##bare, failed_##bare, \
        junk_##bare = {0x1234567890ab}
IDS(dg_node, node);
IDS(dg_atom, atom);
IDS(dg_attached, attached);
IDS(dg_scene_node, scene_node);
static dg_node node_on, node_step, node_group, node_set, member, last_member, follower, caller;
static dg_scene_node scene_node_root, target;
static dg_atom idle_atom, atom_events;
static dg_access access_access;
static dg_edit a_edit;

static const dg_string a_string = {"a", 1}, string_none = {0}, string_file = {"saved", 5};
static const dg_string string_model = {"walker.gltf", 11}, string_capture = {"frames", 6};
static const dg_string string_json = {"{\"asset\": {\"version\": \"2.0\"}}", 29};
static const dg_transform a_transform = {{0}, {0, 0, 0, 1}, {1, 1, 1}};
static const dg_frustum a_frustum = {{{1, 0, 0, 9}}};
static const dg_aabb a_aabb = {{0}, {1, 1, 1}};
static const dg_representation a_representation = {0};
static const float some_float[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
static const double some_double[3];
static const int32_t some_int32_t[3];
static const uint32_t some_uint32_t[1], no_parent = DG_NO_PARENT;
static const uint64_t some_uint64_t[1];
static const dg_package_desc package = {
    sizeof package, {"p", 1}, .roots = &a_string, .root_count = 1};
static const dg_package_desc* const package_desc_pointer = &package;
static const void* database_bytes;
static size_t database_length;
static uint64_t room[64], stored[64];
static void* const scratch = room;

// clang-format off
#define DESCRIPTORS(EACH) \
    EACH(graph_desc) EACH(node_desc) EACH(ticks) EACH(previous_desc) EACH(job_system) \
    EACH(template) EACH(changes) EACH(constraint_desc) EACH(overrides) EACH(state) \
    EACH(grid_desc) EACH(view) EACH(clip) EACH(finding) EACH(why) EACH(profiler) \
    EACH(asset_desc) EACH(edge_desc) EACH(planned) EACH(allocator) EACH(task) EACH(progress)
// clang-format on
#define DECLARE(bare) static dg_##bare a_##bare;
#define RESET(bare) a_##bare = (dg_##bare){.size = sizeof a_##bare};
DESCRIPTORS(DECLARE)

static dg_status (*pending)(void);
static dg_status outcome;

static dg_status call_pending(dg_context* own, void* user) {
    (void)user;
    context = own;
    OK(dg_context_scene(own, a_attached, &parts_scene));
    outcome = pending ? pending() : dg_context_note_field(own, 1, a_string, 1);
    return DG_OK;
}

static dg_status scribble(dg_context* own, void* user) {
    (void)user;
    return dg_context_note_field(own, 1, a_string, 1);
}

static dg_status copy(void* user) { return (void)user, DG_OK; }
static void offer(void* user, dg_job* offered) { (void)user, dg_job_discard(offered); }
static void release_release(void* user) { (void)user; }
static dg_status scene_edit_edit(dg_scene* own, void* user) { return (void)own, copy(user); }

static dg_status piece_piece(void* user, size_t begin, size_t end, uint32_t worker) {
    return (void)begin, (void)end, (void)worker, copy(user);
}

static dg_status write_write(void* user, const void* bytes, size_t length) {
    return (void)bytes, (void)length, copy(user);
}

static dg_node add(dg_graph* to, dg_node group) {
    const dg_node_desc desc = {.size = sizeof desc, .run = scribble, .group = group};
    dg_node node;
    OK(dg_graph_add(to, &desc, &node));
    return node;
}

static void make_bad_ids(void) {
    dg_scene* gone;
    OK(dg_graph_create(NULL, &other_graph));
    OK(dg_scene_create(&gone));
    OK(dg_graph_attach(other_graph, a_string, gone, &foreign_attached));
    OK(dg_scene_spawn(gone, null_scene_node, NULL, &foreign_scene_node));
    OK(dg_graph_detach(other_graph, foreign_attached));
    OK(dg_graph_attach(graph, a_string, gone, &stale_attached));
    OK(dg_scene_destroy(gone));
    foreign_node = add(other_graph, null_node);
    OK(dg_graph_remove(graph, stale_node = add(graph, null_node)));
    OK(dg_graph_add_atom(other_graph, a_string, &foreign_atom));
    OK(dg_graph_add_atom(graph, a_string, &stale_atom));
    OK(dg_graph_remove_atom(graph, stale_atom));
    OK(dg_scene_spawn(scene, null_scene_node, NULL, &stale_scene_node));
    OK(dg_scene_despawn(scene, stale_scene_node));
    CHECK(dg_scene_spawn(scene, stale_scene_node, NULL, &failed_scene_node) != DG_OK);
    CHECK(dg_graph_add(graph, NULL, &failed_node) != DG_OK);
    CHECK(dg_graph_previous(graph, NULL, &failed_atom) != DG_OK);
    CHECK(dg_graph_attach(graph, a_string, NULL, &failed_attached) != DG_OK);
}

static void make_graph(void) {
    OK(dg_graph_create(NULL, &graph));
    OK(dg_scene_create(&scene));
    OK(dg_scene_create(&loose_scene));
    OK(dg_graph_attach(graph, a_string, scene, &a_attached));
    OK(dg_scene_spawn(scene, null_scene_node, NULL, &scene_node_root));
    OK(dg_scene_spawn(scene, null_scene_node, NULL, &target));
    OK(dg_scene_spawn(scene, scene_node_root, NULL, &a_scene_node));
    OK(dg_scene_set_representations(scene, a_scene_node, &a_representation, 1, 0));
    OK(dg_scene_set_bounds(scene, a_scene_node, &a_aabb));
    OK(dg_graph_add_atom(graph, a_string, &a_atom));
    OK(dg_graph_add_atom(graph, a_string, &idle_atom));
    OK(dg_graph_add_events(graph, a_string, 1, &atom_events));
    OK(dg_graph_add_set(graph, a_string, &node_set));
    OK(dg_graph_add_loop(graph, a_string, 1, &node_group));
    OK(dg_graph_add_fixed_step(graph, a_string, 1000, 1, &node_step));
    a_node = add(graph, null_node), node_on = add(graph, null_node);
    member = add(graph, node_group), last_member = add(graph, node_group);
    OK(dg_graph_depend(graph, a_node, node_on));
    OK(dg_graph_depend_feedback(graph, member, last_member));
    access_access = (dg_access){.atom = a_atom};
    OK(dg_graph_declare(graph, a_node, access_access));
    a_edit = (dg_edit){.kind = DG_EDIT_DEPEND, .node = a_node, .other = node_on};

    a_constraint_desc.kind = DG_CONSTRAINT_FOLLOW, a_constraint_desc.attached = a_attached;
    a_constraint_desc.node = a_scene_node, a_constraint_desc.subject = target;
    OK(dg_graph_add_constraint(graph, &a_node_desc, &a_constraint_desc, &follower));
    const dg_access accesses[] = {
        {.mode = DG_ACCESS_WRITE, .atom = a_atom},
        {.mode = DG_ACCESS_WRITE, .atom = atom_events},
        {.mode = DG_ACCESS_READ, .atom = atom_events},
        {.mode = DG_ACCESS_SUBJECT, .attached = a_attached, .node = target, .part = DG_PART_WORLD},
    };
    const dg_node_desc desc = {sizeof desc, .run = call_pending, .accesses = accesses,
                               .access_count = 4, .every = 1};
    OK(dg_graph_add(graph, &desc, &caller));
    make_bad_ids();
    OK(dg_graph_set_history(graph, 1));
    OK(dg_graph_set_audit(graph, 1));
    OK(dg_graph_run(graph));
    OK(dg_graph_lock(graph, a_node));
}

static void make_assets(void) {
    const dg_package_desc* const both[] = {
        &package,
        &(dg_package_desc){sizeof package, {"q", 1}, .roots = &a_string, .root_count = 1}};
    a_asset_desc.id = a_edge_desc.from = a_edge_desc.to = a_string;
    OK(dg_database_builder_create(&database_builder));
    OK(dg_database_builder_add_asset(database_builder, &a_asset_desc));
    OK(dg_database_create(&new_database));
    OK(dg_database_build(new_database, database_builder));
    OK(dg_database_bytes(new_database, &database_bytes, &database_length));
    CHECK(database_length <= sizeof stored);
    database_bytes = memcpy(stored, database_bytes, database_length);
    OK(dg_database_used(new_database, &a_string, 1, 0, &reach));
    OK(dg_database_plan(new_database, both, 2, 0, 0, &plan));
    database = new_database, new_database = NULL;
    OK(dg_loader_create(&loader));
    OK(dg_loader_mount(loader, a_string, database));
    OK(dg_loader_acquire(loader, a_string, &asset_handle_handle));
    OK(dg_loader_poll(loader, &a_task));
}

static void set_up(void) {
    DESCRIPTORS(RESET)
    make_graph();
    make_assets();
    OK(dg_pool_create(1, &pool));
    OK(dg_scene_track(scene, &tracker));
    OK(dg_graph_wake_handle(graph, a_node, &wake_handle));
    OK(dg_saved_state_create(&saved_state));
    OK(dg_graph_save(graph, saved_state));
    OK(dg_viewer_create(&viewer));
    OK(dg_database_create(&empty_database));
    OK(dg_model_create(&empty_model));
    OK(dg_model_create(&model));
    OK(dg_model_open(model, string_model));
    a_previous_desc.atom = a_atom, a_previous_desc.copy = copy;
    a_job_system.workers = 2, a_job_system.offer = offer;
    a_template.count = 1, a_template.parents = &no_parent, a_template.locals = &a_transform;
}

#define DESTROY(object, call) (outcome = (call), object = outcome ? object : NULL, outcome)
#define END(bare)                        \
    OK(dg_##bare##_destroy(bare));       \
    OK(dg_##bare##_destroy(new_##bare)); \
    new_##bare = NULL

static void tear_down(void) {
    END(wake_handle);
    END(saved_state);
    END(loader);
    END(reach);
    END(plan);
    END(database);
    END(database_builder);
    END(model);
    END(viewer);
    END(tracker);
    END(graph);
    END(scene);
    END(pool);
    OK(dg_database_destroy(empty_database));
    OK(dg_model_destroy(empty_model));
    OK(dg_graph_destroy(other_graph));
    OK(dg_scene_destroy(loose_scene));
}

#define CALL(number, status, is_inside, first, ...) \
    static dg_status call_##number(void) { first return __VA_ARGS__; }
#include "calls.inc"
#undef CALL

static const struct {
    dg_status (*make)(void);
    dg_status expected;
    int is_inside;
    const char* text;
} calls[] = {
#define CALL(number, status, is_inside, first, ...) \
    {call_##number, status, is_inside, #first #__VA_ARGS__},
#include "calls.inc"
};

int main(void) {
    int faults = 0;
    set_up();
    OK(dg_database_save(database, string_file));
    tear_down();
    for (size_t at = 0; at < sizeof calls / sizeof *calls; at++) {
        const dg_status expected = calls[at].expected;
        set_up();
        dg_status status;
        if (calls[at].is_inside) {
            pending = calls[at].make;
            const dg_status frame = dg_graph_run(graph);
            pending = NULL;
            // The frame reports a refused call, even if its node drops the status.
            const int is_answer = outcome == DG_ERROR_STALE || outcome == DG_ERROR_FOREIGN;
            const int is_unrelated = strstr(calls[at].text, "(NULL") ||
                                     strstr(calls[at].text, "dg_set_allocator") ||
                                     outcome == DG_ERROR_FAILED;
            if (outcome && !frame && !is_answer && !is_unrelated && expected != ANY) {
                fprintf(stderr, "nobody hears that %s gives %d\n", calls[at].text, outcome);
                faults++;
            }
            // An edit that is queued is refused at the end of the frame.
            status = outcome ? outcome : frame;
        } else {
            status = calls[at].make();
        }
        const int is_refusal = expected != DG_OK && expected != DG_ERROR_BUSY;
        const int holds = status == expected || (status == DG_ERROR_FRAME && is_refusal) ||
                          expected == ANY || (expected == REFUSED && status != DG_OK);
        if (!holds || status == DG_ERROR_INTERNAL) {
            fprintf(stderr, "%s gives %d, not %d\n", calls[at].text, status, expected);
            faults++;
        }
        tear_down();
    }
    return faults ? 1 : PASSED();
}
