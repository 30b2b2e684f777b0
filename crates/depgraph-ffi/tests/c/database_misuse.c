#include "game.h"

static const dg_string any = {NULL, 0};
static char message[256];

// The call on `object` gives that status, and the message names the cause.
#define REFUSED(type, object, status, cause, function, ...)           \
    do {                                                              \
        CHECK(dg_##type##_##function(object, __VA_ARGS__) == status); \
        dg_##type##_error(object, message, sizeof message);           \
        CHECK(strstr(message, cause) != NULL);                        \
    } while (0)
#define INVALID(type, object, ...) REFUSED(type, object, DG_ERROR_INVALID, __VA_ARGS__)

static void count_release(void* count) { ++*(int*)count; }

static void null_objects_are_refused(void) {
    dg_reach* reach = (dg_reach*)message;
    int releases = 0;
    CHECK(dg_database_create(NULL) == DG_ERROR_INVALID);
    CHECK(dg_database_builder_create(NULL) == DG_ERROR_INVALID);
    INVALID(database_builder, NULL, "null", add_edge, NULL);
    INVALID(database, NULL, "null", open, any);
    INVALID(database, NULL, "null", preload, any, any, NULL, 0, 0, NULL);
    INVALID(database, NULL, "null", used, NULL, 0, 0, &reach);
    INVALID(database, NULL, "null", borrow, "", 0, count_release, &releases);
    CHECK(reach == NULL && releases == 1);
    INVALID(reach, NULL, "null", contains, any, NULL);
    INVALID(plan, NULL, "null", package_count, NULL);
    OK(dg_database_builder_destroy(NULL));
    OK(dg_database_destroy(NULL));
    OK(dg_reach_destroy(NULL));
    OK(dg_plan_destroy(NULL));
}

static void a_builder_refuses_bad_descriptors_and_keeps_nothing_of_them(dg_database* expected) {
    dg_database_builder* builder = game_builder();
    dg_asset_desc asset = {0};
    INVALID(database_builder, builder, "dg_asset_desc is null", add_asset, NULL);
    INVALID(database_builder, builder, "sizeof(dg_asset_desc)", add_asset, &asset);
    asset.size = sizeof asset;
    INVALID(database_builder, builder, "id is empty", add_asset, &asset);
    asset.id = TEXT("new\xff");
    INVALID(database_builder, builder, "id is not UTF-8 from byte 3", add_asset, &asset);
    asset.id = asset.file = TEXT("new");
    asset.has_no_file = 1;
    INVALID(database_builder, builder, "both a file and has_no_file", add_asset, &asset);

    dg_edge_desc edge = {.size = sizeof edge, .from = TEXT("game"), .kind = 6};
    INVALID(database_builder, builder, "to is empty", add_edge, &edge);
    edge.to = TEXT("{ice");
    INVALID(database_builder, builder, "6 is no DG_EDGE_", add_edge, &edge);
    edge.kind = DG_EDGE_VARIANT;
    INVALID(database_builder, builder, "which variant", add_edge, &edge);
    edge.variant = TEXT("locale=de");
    edge.is_pattern = 1;
    INVALID(database_builder, builder, "no pattern", add_edge, &edge);
    edge.kind = DG_EDGE_SOFT;
    INVALID(database_builder, builder, "is no DG_EDGE_VARIANT", add_edge, &edge);
    edge.variant = any;
    INVALID(database_builder, builder, "bad pattern `{ice`", add_edge, &edge);

    const void* bytes[2];
    size_t lengths[2];
    dg_database* database = built(builder);
    OK(dg_database_bytes(database, &bytes[0], &lengths[0]));
    OK(dg_database_bytes(expected, &bytes[1], &lengths[1]));
    CHECK(lengths[0] == lengths[1] && memcmp(bytes[0], bytes[1], lengths[0]) == 0);
    OK(dg_database_destroy(database));
}

static void a_load_that_fails_can_be_tried_again(dg_database* game) {
    dg_database_builder* builder = game_builder();
    dg_database* it;
    const void* bytes;
    size_t length;
    int releases = 0;
    OK(dg_database_bytes(game, &bytes, &length));
    OK(dg_database_create(&it));
    add_edge(builder, "game", DG_EDGE_HARD, "gone");
    REFUSED(database, it, DG_ERROR_NOT_FOUND, "no asset is named `gone`", build, builder);
    INVALID(database, it, "the builder is null", build, NULL);
    INVALID(database, it, "bytes is null", from_bytes, NULL, 4);
    REFUSED(database, it, DG_ERROR_IO, "no such file", open, TEXT("no such file"));
    REFUSED(database, it, DG_ERROR_FORMAT, "walker.gltf: not a depgraph", open,
            TEXT("walker.gltf"));
    REFUSED(database, it, DG_ERROR_NEWER, "version 9", from_bytes, "DGASSETS\x09\0\0\0", 12);
    REFUSED(database, it, DG_ERROR_FORMAT, "cut short", borrow, bytes, length - 1, count_release,
            &releases);
    INVALID(database, it, "not loaded", find, TEXT("game"), NULL);
    INVALID(database, game, "old: the database is not loaded", patch, it, any, NULL, 0, 0, NULL);

    OK(dg_database_from_bytes(it, bytes, length));
    INVALID(database, it, "already loaded", borrow, bytes, length, count_release, &releases);
    CHECK(releases == 2);
    OK(dg_database_find(it, TEXT("game"), NULL));
    OK(dg_database_destroy(it));
    OK(dg_database_builder_destroy(builder));
}

static void a_refused_question_leaves_its_outputs(dg_database* game) {
    const dg_string id = TEXT("game"), gone = TEXT("Rock"), french = TEXT("locale=fr");
    dg_entry entry = {.bytes = 5};
    size_t count = 5;
    dg_reach* reach;
    REFUSED(database, game, DG_ERROR_NOT_FOUND, "there is `rock`", resolve, gone, any, &entry);
    REFUSED(database, game, DG_ERROR_NOT_FOUND, "choose locale=de", preload, id, french, &entry, 1,
            0, &count);
    INVALID(database, game, "KEY=VALUE", preload, id, TEXT("de"), &entry, 1, 0, &count);
    INVALID(database, game, "the output is null", deps, id, NULL, 1, 0, &count);
    INVALID(database, game, "stride", preload, TEXT("ice"), any, &entry, 1, 8, &count);
    INVALID(database, game, "id is null", users, (dg_string){NULL, 3}, NULL, 0, 0, &count);
    INVALID(database, game, "bad pattern", matching, TEXT("["), NULL, 0, 0, &count);
    INVALID(database, game, "no DG_EDGE_", cycles, 64, NULL, 0, 0, &count);
    INVALID(database, game, "old is null", patch, NULL, any, NULL, 0, 0, &count);
    CHECK(entry.bytes == 5 && count == 5);
    REFUSED(database, game, DG_ERROR_IO, "no/such/folder", save, TEXT("no/such/folder/assets"));
    INVALID(database, game, "roots is null", used, NULL, 1, 0, &reach);
    INVALID(database, game, "the output is null", used, NULL, 0, 0, NULL);
    REFUSED(database, game, DG_ERROR_NOT_FOUND, "`Rock`", used, &gone, 1, 0, &reach);
    REFUSED(database, game, DG_ERROR_NOT_FOUND, "locale=fr", shipped, NULL, 0, 0, french, &reach);
    OK(dg_database_used(game, NULL, 0, 0, &reach));
    REFUSED(reach, reach, DG_ERROR_NOT_FOUND, "`Rock`", contains, gone, NULL);
    REFUSED(reach, reach, DG_ERROR_NOT_FOUND, "no chain", why, TEXT("rock"), NULL, 0, 0, NULL);
    OK(dg_reach_destroy(reach));
}

static void bad_packages_are_refused_by_their_place(dg_database* game) {
    dg_package_desc base = {.size = sizeof base, .name = TEXT("base"), .root_count = 1};
    const dg_package_desc* packages[] = {&base, NULL};
    dg_planned planned = {0};
    dg_plan* plan;
    INVALID(database, game, "packages is null", plan, NULL, 1, 0, 0, &plan);
    INVALID(database, game, "packages[0]: roots is null", plan, packages, 1, 0, 0, &plan);
    base.root_count = 0;
    INVALID(database, game, "packages[1]: the dg_package_desc is null", plan, packages, 2, 0, 0,
            &plan);
    packages[1] = &base;
    INVALID(database, game, "two packages are named `base`", plan, packages, 2, 0, 0, &plan);
    CHECK(plan == NULL);
    OK(dg_database_plan(game, packages, 1, 0, 0, &plan));
    INVALID(plan, plan, "no package 1: the plan has 1", files, 1, NULL, 0, 0, NULL);
    INVALID(plan, plan, "no overlap 0", overlap_files, 0, NULL, 0, 0, NULL);
    INVALID(plan, plan, "sizeof(dg_planned)", package, 0, &planned);
    OK(dg_plan_destroy(plan));
}

int main(void) {
    dg_database* game = built(game_builder());
    null_objects_are_refused();
    a_builder_refuses_bad_descriptors_and_keeps_nothing_of_them(game);
    a_load_that_fails_can_be_tried_again(game);
    a_refused_question_leaves_its_outputs(game);
    bad_packages_are_refused_by_their_place(game);
    OK(dg_database_destroy(game));
    // Busy if any of these refusals had kept a byte.
    OK(dg_set_allocator(NULL));
    return PASSED();
}
