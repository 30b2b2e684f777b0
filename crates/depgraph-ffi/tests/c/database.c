#include "counting.h"
#include "game.h"

static const dg_string any = {NULL, 0};
static size_t count;
static dg_asset assets[16];
static dg_edge edges[16];

static void assets_and_edges_come_back_as_they_were_given(dg_database* database) {
    dg_asset game;
    uint32_t contains = 9;
    OK(dg_database_find(database, TEXT("game"), &game));
    CHECK(is(game.file, "baked/game") && game.bytes == 7 && game.digest == 9);
    CHECK(game.is_root && game.index == 1);
    OK(dg_database_contains(database, TEXT("gam"), &contains));
    CHECK(contains == 0);
    OK(dg_database_assets(database, assets, 16, 0, &count));
    CHECK(count == 9 && is(assets[5].id, "menu") && assets[5].file.length == 0);
    OK(dg_database_roots(database, assets, 16, 0, &count));
    CHECK(count == 1 && is(assets[0].id, "game"));
    OK(dg_database_matching(database, TEXT("menu*"), assets, 16, 0, &count));
    CHECK(count == 2 && is(assets[1].file, "menu.de"));

    static const uint32_t kinds[] = {DG_EDGE_HARD,   DG_EDGE_SOFT, DG_EDGE_HARD,    DG_EDGE_SOURCE,
                                     DG_EDGE_INLINE, DG_EDGE_HARD, DG_EDGE_VARIANT, DG_EDGE_EDITOR};
    OK(dg_database_edges(database, edges, 16, 0, &count));
    CHECK(count == 8 && is(edges[6].variant, "locale=de"));
    for (size_t index = 0; index < count; index++) CHECK(edges[index].kind == kinds[index]);
    OK(dg_database_deps(database, TEXT("game"), edges, 16, 0, &count));
    CHECK(count == 3 && is(edges[0].to, "items/axe") && is(edges[0].file, "game.lua"));
    CHECK(edges[0].line == 12 && is(edges[1].file, "game"));
    OK(dg_database_users(database, TEXT("rock"), edges, 16, 0, &count));
    CHECK(count == 2 && is(edges[0].from, "cut") && is(edges[1].from, "lava"));
}

static void a_manifest_is_in_load_order_strided_and_cut_to_its_capacity(dg_database* database) {
    struct {
        dg_entry entry;
        int priority;
    } loads[2] = {{.priority = 5}, {.priority = 6}};
    const dg_string austrian = TEXT("locale=de_AT");
    OK(dg_database_preload(database, TEXT("game"), austrian, &loads[0].entry, 1, sizeof *loads,
                           &count));
    CHECK(count == 2 && is(loads[0].entry.id, "menu") && loads[1].entry.id.data == NULL);
    OK(dg_database_preload(database, TEXT("game"), austrian, &loads[0].entry, 2, sizeof *loads,
                           NULL));
    CHECK(is(loads[1].entry.file, "baked/game") && loads[0].priority == 5);
    OK(dg_database_preload(database, TEXT("ice"), any, &loads[0].entry, 2, sizeof *loads, &count));
    CHECK(count == 2 && is(loads[0].entry.file, "rock"));
    OK(dg_database_resolve(database, TEXT("menu"), austrian, &loads[0].entry));
    CHECK(is(loads[0].entry.file, "menu.de") && loads[0].entry.bytes == 100);
}

static void a_saved_file_opens(dg_database* database) {
    const char* path = "saved.db";
    for (int maps = 0; maps < 2; maps++) {
        dg_database* opened;
        OK(dg_database_save(database, text(path)));
        OK(dg_database_create(&opened));
        OK((maps ? dg_database_map : dg_database_open)(opened, text(path)));
        CHECK(remove(path) == 0);
        assets_and_edges_come_back_as_they_were_given(opened);
        OK(dg_database_destroy(opened));
    }
}

static void release(void* block) { free(block), count = 77; }

static void borrowed_bytes_are_released_after_the_last_answer(dg_database* database) {
    const void* bytes;
    size_t length;
    dg_database *borrower, *copy;
    dg_reach* used;
    OK(dg_database_bytes(database, &bytes, &length));
    char* archive = malloc(length + 1);
    memcpy(archive + 1, bytes, length);
    OK(dg_database_create(&copy));
    OK(dg_database_from_bytes(copy, archive + 1, length));
    OK(dg_database_create(&borrower));
    OK(dg_database_borrow(borrower, archive + 1, length, release, archive));
    OK(dg_database_bytes(borrower, &bytes, NULL));
    CHECK(bytes == archive + 1);

    OK(dg_database_used(borrower, NULL, 0, 0, &used));
    OK(dg_database_destroy(borrower));
    OK(dg_reach_assets(used, assets, 16, 0, &count));
    CHECK(count == 5 && is(assets[4].id, "tiles"));
    OK(dg_reach_destroy(used));
    CHECK(count == 77);
    assets_and_edges_come_back_as_they_were_given(copy);
    OK(dg_database_destroy(copy));
}

static void what_ships_says_why(dg_database* database) {
    const dg_string roots[] = {TEXT("game"), TEXT("{ice,none}")};
    dg_reach* shipped;
    uint32_t contains;
    OK(dg_database_shipped(database, roots, 2, 0, TEXT("locale=de"), &shipped));
    OK(dg_reach_contains(shipped, TEXT("rock"), &contains));
    CHECK(contains == 1);
    OK(dg_reach_contains(shipped, TEXT("cut"), &contains));
    CHECK(contains == 0);
    OK(dg_reach_why(shipped, TEXT("rock"), edges, 16, 0, &count));
    CHECK(count == 2 && is(edges[0].from, "ice") && is(edges[1].from, "cut"));
    CHECK(dg_reach_why(shipped, TEXT("tiles"), edges, 16, 0, &count) == DG_ERROR_NOT_FOUND);
    OK(dg_reach_destroy(shipped));
}

static void packages_overlap_until_they_share(dg_database* database) {
    const dg_string names[] = {TEXT("game"), TEXT("ice"), TEXT("lava")};
    dg_package_desc descs[3];
    const dg_package_desc* packages[] = {&descs[0], &descs[1], &descs[2]};
    dg_planned planned = {.size = sizeof planned};
    dg_string required[2];
    size_t holders[2];
    dg_plan* plan;
    for (size_t at = 0; at < 3; at++) {
        descs[at] =
            (dg_package_desc){sizeof *descs, names[at], &names[at], 1, names, at > 0, any, 0};
    }
    OK(dg_database_plan(database, packages, 3, 0, 0, &plan));
    OK(dg_plan_overlap_count(plan, &count));
    CHECK(count == 1);
    OK(dg_plan_overlap_packages(plan, 0, holders, 2, 0, &count));
    CHECK(count == 2 && holders[0] == 1 && holders[1] == 2);
    OK(dg_plan_overlap_files(plan, 0, assets, 16, 0, &count));
    CHECK(count == 1 && is(assets[0].file, "rock"));
    OK(dg_plan_destroy(plan));

    OK(dg_database_plan(database, packages, 3, 0, 1, &plan));
    OK(dg_plan_package_count(plan, &count));
    OK(dg_plan_package(plan, 3, &planned));
    CHECK(count == 4 && is(planned.name, "shared-ice-lava"));
    CHECK(planned.bytes == 100 && planned.is_released);
    OK(dg_plan_required(plan, 2, required, 2, 0, &count));
    CHECK(count == 2 && is(required[0], "game") && is(required[1], "shared-ice-lava"));
    OK(dg_plan_files(plan, 0, assets, 16, 0, &count));
    CHECK(count == 3 && is(assets[0].file, "baked/game"));
    OK(dg_plan_why(plan, 2, TEXT("rock"), edges, 16, 0, &count));
    CHECK(count == 1 && is(edges[0].from, "lava"));
    CHECK(dg_plan_why(plan, 3, TEXT("rock"), edges, 16, 0, &count) == DG_ERROR_INVALID);
    OK(dg_plan_destroy(plan));
}

static void the_next_build_has_a_patch_and_a_cycle(dg_database* old) {
    dg_database_builder* builder = game_builder();
    const dg_asset_desc axe = {.size = sizeof axe, .id = TEXT("items/axe"), .bytes = 150};
    OK(dg_database_builder_add_asset(builder, &axe));
    add_edge(builder, "game", DG_EDGE_SOFT, "lava");
    add_edge(builder, "rock", DG_EDGE_HARD, "lava");
    dg_database* next = built(builder);

    dg_patch_file files[4];
    OK(dg_database_patch(next, old, any, files, 4, 0, &count));
    CHECK(count == 3 && is(files[1].file, "rock") && files[1].kind == DG_PATCH_ADDED);
    CHECK(is(files[1].cause.from, "game") && is(files[1].cause.to, "lava"));
    CHECK(files[2].kind == DG_PATCH_CHANGED && files[2].cause.from.length == 0);
    CHECK(files[2].old_bytes == 100 && files[2].new_bytes == 150);
    OK(dg_database_patch(old, next, any, files, 4, 0, &count));
    CHECK(count == 3 && files[2].kind == DG_PATCH_REMOVED);

    dg_cycle_edge cycles[4];
    OK(dg_database_cycles(next, 0, cycles, 4, 0, &count));
    CHECK(count == 2 && is(cycles[0].edge.from, "lava") && cycles[1].cycle == 0);
    const uint32_t kinds = 1u << DG_EDGE_HARD | 1u << DG_EDGE_SOURCE | 1u << DG_EDGE_EDITOR;
    OK(dg_database_cycles(next, kinds, cycles, 4, 0, &count));
    CHECK(count == 4 && is(cycles[0].edge.from, "game") && cycles[2].cycle == 1);
    OK(dg_database_destroy(next));
}

int main(void) {
    OK(dg_set_allocator(&counting));
    dg_database* database = built(game_builder());
    assets_and_edges_come_back_as_they_were_given(database);
    a_manifest_is_in_load_order_strided_and_cut_to_its_capacity(database);
    a_saved_file_opens(database);
    borrowed_bytes_are_released_after_the_last_answer(database);
    what_ships_says_why(database);
    packages_overlap_until_they_share(database);
    the_next_build_has_a_patch_and_a_cycle(database);
    CHECK(live_bytes > 0);
    OK(dg_database_destroy(database));
    CHECK(live_bytes == 0);
    OK(dg_set_allocator(NULL));
    return PASSED();
}
