#include "stage.h"

typedef dg_status (*Getter)(dg_scene*, dg_scene_node, float*);

// By DG_PART_ value: the getter, and a bit for each part that declaring this one lets a node read.
#define BIT(part) (1u << DG_PART_##part)
static const struct {
    Getter get;
    unsigned grants;
} parts[] = {
    [DG_PART_TRANSLATION] = {dg_scene_translation, BIT(TRANSLATION)},
    [DG_PART_ROTATION] = {dg_scene_rotation, BIT(ROTATION)},
    [DG_PART_SCALE] = {dg_scene_scale, BIT(SCALE)},
    [DG_PART_LOCAL] = {NULL, BIT(TRANSLATION) | BIT(ROTATION) | BIT(SCALE)},
    [DG_PART_PARENT_WORLD] = {dg_scene_parent_world, BIT(PARENT_WORLD)},
    [DG_PART_POSITION] = {dg_scene_position, BIT(PARENT_WORLD) | BIT(TRANSLATION) | BIT(POSITION)},
    [DG_PART_ORIENTATION] = {dg_scene_orientation,
                             BIT(PARENT_WORLD) | BIT(ROTATION) | BIT(SCALE) | BIT(ORIENTATION)},
    [DG_PART_WORLD] = {dg_scene_world, ~0u},
};

typedef struct Reader {
    Stage* stage;
    dg_status statuses[COUNT(parts)];
    float values[COUNT(parts)][16];
} Reader;

static dg_status read_all(dg_context* context, void* user) {
    Reader* reader = user;
    dg_scene* scene = lent(context, reader->stage);
    for (size_t part = 0; part < COUNT(parts); part++) {
        if (parts[part].get)
            reader->statuses[part] = parts[part].get(scene, reader->stage->b, reader->values[part]);
    }
    return DG_OK;
}

static dg_status drive(dg_context* context, void* user) {
    Stage* stage = user;
    return move(lent(context, stage), stage->a, 10, 0, 0);
}

static void a_reader_gets_this_frames_value_of_what_it_declared_and_nothing_else(Stage* stage) {
    Reader readers[COUNT(parts)] = {{0}};
    dg_transform local = turned(at(0, 1, 0));
    local.scale[0] = 2;
    stage->a = spawn(stage, none, at(0, 0, 0));
    stage->b = spawn(stage, stage->a, local);
    for (uint32_t part = 0; part < COUNT(parts); part++) {
        const dg_access access = use(stage, DG_ACCESS_READ, part, stage->b);
        dg_node_desc desc = named("reader");
        desc.run = read_all, desc.user = &readers[part], desc.accesses = &access,
        desc.access_count = 1;
        readers[part].stage = stage;
        if (parts[part].grants) OK(dg_graph_add(stage->graph, &desc, NULL));
    }
    const dg_access writes = use(stage, DG_ACCESS_WRITE, DG_PART_TRANSLATION, stage->a);
    add(stage, "drive", drive, &writes, 1);
    CHECK(dg_graph_run(stage->graph) == DG_ERROR_FRAME && graph_says(stage, "a call by reader"));

    for (size_t part = 0; part < COUNT(parts); part++) {
        float expected[16] = {0};
        if (!parts[part].get) continue;
        OK(parts[part].get(stage->scene, stage->b, expected));
        for (size_t declared = 0; declared < COUNT(parts); declared++) {
            if (parts[declared].grants >> part & 1) {
                OK(readers[declared].statuses[part]);
                CHECK(memcmp(readers[declared].values[part], expected, sizeof expected) == 0);
            } else if (parts[declared].grants) {
                CHECK(readers[declared].statuses[part] == DG_ERROR_ACCESS);
            }
        }
    }
    const Reader* all = &readers[DG_PART_WORLD];
    CHECK(is(all->values[DG_PART_TRANSLATION], 0, 1, 0) && is(all->values[DG_PART_SCALE], 2, 1, 1));
    CHECK(is(all->values[DG_PART_ROTATION], 0, sqrtf(0.5f), 0));
    CHECK(is(all->values[DG_PART_PARENT_WORLD] + 12, 10, 0, 0));
    CHECK(is(all->values[DG_PART_POSITION], 10, 1, 0));
    CHECK(is(all->values[DG_PART_ORIENTATION], 0, 0, -2));
}

static dg_status turn(dg_context* context, void* user) {
    Stage* stage = user;
    dg_scene* scene = lent(context, stage);
    const dg_transform local = turned(at(0, 0, 0));
    CHECK(move(scene, stage->a, 9, 9, 9) == DG_ERROR_ACCESS && scene_says(scene, "turn"));
    CHECK(dg_scene_set_local(scene, stage->a, &local) == DG_ERROR_ACCESS);
    CHECK(dg_scene_spawn(scene, none, NULL, NULL) == DG_ERROR_ACCESS);
    CHECK(dg_scene_checkpoint(scene) == DG_ERROR_ACCESS);
    CHECK(dg_scene_despawn(scene, stage->a) == DG_ERROR_ACCESS);
    CHECK(dg_scene_set_visibility(scene, stage->a, DG_VISIBILITY_HIDDEN) == DG_ERROR_ACCESS);
    return dg_scene_set_rotations(scene, &stage->a, 1, 0, local.rotation, 0);
}

static dg_status grow(dg_context* context, void* user) {
    Stage* stage = user;
    return dg_scene_set_scales(lent(context, stage), &stage->a, 1, 0, (float[]){2, 2, 2}, 0);
}

static dg_status place(dg_context* context, void* user) {
    Stage* stage = user;
    const dg_transform local = at(1, 0, 0);
    return dg_scene_set_local(lent(context, stage), stage->b, &local);
}

static void writers_of_different_parts_all_count(Stage* stage) {
    stage->a = spawn(stage, none, at(0, 0, 0));
    stage->b = spawn(stage, stage->a, at(0, 0, 0));
    const dg_access writes[] = {use(stage, DG_ACCESS_WRITE, DG_PART_TRANSLATION, stage->a),
                                use(stage, DG_ACCESS_WRITE, DG_PART_ROTATION, stage->a),
                                use(stage, DG_ACCESS_WRITE, DG_PART_SCALE, stage->a),
                                use(stage, DG_ACCESS_WRITE, DG_PART_LOCAL, stage->b)};
    add(stage, "drive", drive, &writes[0], 1);
    add(stage, "turn", turn, &writes[1], 1);
    add(stage, "grow", grow, &writes[2], 1);
    add(stage, "place", place, &writes[3], 1);
    CHECK(dg_graph_run(stage->graph) == DG_ERROR_FRAME && graph_says(stage, "a call by turn"));
    CHECK(is_at(stage->scene, stage->b, 10, 0, -2));
}

static dg_status pose(dg_context* context, void* user) {
    Stage* stage = user;
    dg_scene* scene = lent(context, stage);
    const dg_scene_node joints[] = {stage->a, stage->b};
    const dg_transform locals[] = {at(1, 0, 0), at(2, 0, 0)};
    float worlds[2][16], rows[12];
    OK(dg_scene_set_locals(scene, joints, 2, 0, locals, 0));
    OK(dg_scene_export_4x4(scene, joints, 2, 0, worlds[0], 0));
    OK(dg_scene_export_3x4(scene, &stage->b, 1, 0, rows, 0));
    CHECK(worlds[0][12] == 101 && worlds[1][12] == 103 && rows[3] == 103);
    CHECK(move(scene, stage->c, 0, 0, 0) == DG_ERROR_ACCESS);

    dg_scene_node found;
    uint64_t value;
    double origin[3];
    float seconds;
    OK(dg_scene_parent(scene, stage->a, &found));
    CHECK(found.bits == stage->c.bits);
    OK(dg_scene_children(scene, stage->a, &found, 1, 0, NULL));
    CHECK(found.bits == stage->b.bits);
    OK(dg_scene_user(scene, stage->c, &value));
    OK(dg_scene_origin(scene, stage->b, origin));
    OK(dg_scene_delta_time(scene, &seconds));
    CHECK(value == 7 && origin[1] == 1e9 && seconds == 0.25f);

    worlds[1][13] = 5;
    return dg_scene_set_worlds(scene, &stage->b, 1, 0, worlds[1], 0, NULL);
}

static void a_subtrees_writer_poses_it_and_reads_its_worlds(Stage* stage) {
    stage->c = spawn(stage, none, at(100, 0, 0));
    stage->a = spawn(stage, stage->c, at(0, 0, 0));
    stage->b = spawn(stage, stage->a, at(0, 0, 0));
    OK(dg_scene_set_user(stage->scene, stage->c, 7));
    OK(dg_scene_set_origin(stage->scene, stage->c, (double[]){0, 1e9, 0}));
    OK(dg_scene_set_delta_time(stage->scene, 0.25f));
    const dg_access uses[] = {use(stage, DG_ACCESS_WRITE, DG_PART_SUBTREE, stage->a),
                              use(stage, DG_ACCESS_READ, DG_PART_PARENT_WORLD, stage->a)};
    add(stage, "pose", pose, uses, 2);
    CHECK(dg_graph_run(stage->graph) == DG_ERROR_FRAME && graph_says(stage, "a call by pose"));
    CHECK(is_at(stage->scene, stage->b, 103, 5, 0));
}

static dg_status watch(dg_context* context, void* user) {
    Stage* stage = user;
    dg_scene* scene = lent(context, stage);
    dg_scene_node subject;
    float position[3] = {-1};
    OK(dg_scene_subject(scene, &subject));
    if (subject.bits) OK(dg_scene_position(scene, subject, position));
    stage->seen = position[0];
    return DG_OK;
}

static float seen_in_a_frame(Stage* stage) {
    OK(dg_graph_run(stage->graph));
    return stage->seen;
}

static void a_subject_can_be_null_switched_and_despawned(Stage* stage) {
    stage->a = spawn(stage, none, at(0, 0, 0));
    stage->b = spawn(stage, none, at(2, 0, 0));
    const dg_access reads = use(stage, DG_ACCESS_SUBJECT, DG_PART_POSITION, none);
    const dg_access writes = use(stage, DG_ACCESS_WRITE, DG_PART_TRANSLATION, stage->a);
    const dg_node watcher = add(stage, "watch", watch, &reads, 1);
    const dg_node driver = add(stage, "drive", drive, &writes, 1);
    CHECK(seen_in_a_frame(stage) == -1);
    OK(dg_graph_set_subject(stage->graph, watcher, stage->a));
    OK(move(stage->scene, stage->a, 0, 0, 0));
    CHECK(seen_in_a_frame(stage) == 10);
    const dg_edit edit = {.kind = DG_EDIT_SET_SUBJECT, .node = watcher, .access.node = stage->b};
    OK(dg_graph_apply(stage->graph, &edit, 1, 0));
    CHECK(seen_in_a_frame(stage) == 2);
    OK(dg_scene_despawn(stage->scene, stage->b));
    CHECK(seen_in_a_frame(stage) == -1);

    CHECK(dg_graph_set_subject(stage->graph, driver, stage->a) == DG_ERROR_INVALID);
    CHECK(dg_graph_set_subject(NULL, watcher, stage->a) == DG_ERROR_INVALID);
    CHECK(dg_scene_subject(stage->scene, NULL) == DG_ERROR_ACCESS);
}

static void bad_declarations_are_refused(Stage* stage) {
    const dg_scene_node node = spawn(stage, none, at(0, 0, 0));
    const dg_node user = add(stage, "user", NULL, NULL, 0);
    const struct {
        uint32_t mode, part;
        dg_scene_node node;
        dg_status status;
    } cases[] = {
        {DG_ACCESS_READ, 99, node, DG_ERROR_INVALID},
        {99, DG_PART_LOCAL, node, DG_ERROR_INVALID},
        {DG_ACCESS_READ, DG_PART_WHOLE, node, DG_ERROR_INVALID},
        {DG_ACCESS_SUBJECT, DG_PART_WHOLE, none, DG_ERROR_INVALID},
        {DG_ACCESS_WRITE, DG_PART_WORLD, node, DG_ERROR_INVALID},
        {DG_ACCESS_READ, DG_PART_SUBTREE, node, DG_ERROR_INVALID},
        {DG_ACCESS_READ, DG_PART_LOCAL, none, DG_ERROR_STALE},
        {DG_ACCESS_READ, DG_PART_LOCAL, stale(stage), DG_ERROR_STALE},
        {DG_ACCESS_READ, DG_PART_WHOLE, none, DG_OK},
    };
    for (size_t index = 0; index < COUNT(cases); index++) {
        const dg_access access =
            use(stage, cases[index].mode, cases[index].part, cases[index].node);
        CHECK(dg_graph_declare(stage->graph, user, access) == cases[index].status);
    }
    // The last case declared the whole scene, which rules out parts.
    CHECK(dg_graph_declare(stage->graph, user, use(stage, DG_ACCESS_READ, DG_PART_LOCAL, node)) !=
          DG_OK);
    for (size_t part = 0; part < COUNT(parts); part++) {
        if (!parts[part].get) continue;
        OK(parts[part].get(stage->scene, node, NULL));
        CHECK(parts[part].get(NULL, node, NULL) == DG_ERROR_INVALID);
        CHECK(parts[part].get(stage->scene, stale(stage), NULL) == DG_ERROR_STALE);
    }
}

int main(void) {
    const Test tests[] = {
        a_reader_gets_this_frames_value_of_what_it_declared_and_nothing_else,
        writers_of_different_parts_all_count, a_subtrees_writer_poses_it_and_reads_its_worlds,
        a_subject_can_be_null_switched_and_despawned, bad_declarations_are_refused};
    run_tests(tests, COUNT(tests));
    return PASSED();
}
