// A small game's database, for the C tests.
#ifndef GAME_H
#define GAME_H

#include <depgraph.h>
#include <string.h>

#include "../check.h"

static inline dg_string text(const char* chars) { return (dg_string){chars, strlen(chars)}; }

static inline int is(dg_string string, const char* chars) {
    return string.length == strlen(chars) && memcmp(string.data, chars, string.length) == 0;
}

static inline void add_edge(dg_database_builder* builder, const char* from, uint32_t kind,
                            const char* to) {
    const dg_edge_desc edge = {
        .size = sizeof edge, .from = text(from), .to = text(to), .kind = kind};
    OK(dg_database_builder_add_edge(builder, &edge));
}

static inline dg_database_builder* game_builder(void) {
    static const char* const ids[] = {"cut",     "ice",  "items/axe", "lava",
                                      "menu.de", "rock", "tiles"};
    dg_database_builder* builder;
    OK(dg_database_builder_create(&builder));
    for (size_t index = 0; index < sizeof ids / sizeof *ids; index++) {
        const dg_asset_desc asset = {.size = sizeof asset, .id = text(ids[index]), .bytes = 100};
        OK(dg_database_builder_add_asset(builder, &asset));
    }
    const dg_asset_desc game = {sizeof game, TEXT("game"), TEXT("baked/game"), 7, 9, 0, 1};
    const dg_asset_desc menu = {.size = sizeof menu, .id = TEXT("menu"), .has_no_file = 1};
    OK(dg_database_builder_add_asset(builder, &game));
    OK(dg_database_builder_add_asset(builder, &menu));

    const dg_edge_desc items = {.size = sizeof items,
                                .from = TEXT("game"),
                                .to = TEXT("items/*"),
                                .kind = DG_EDGE_SOFT,
                                .is_pattern = 1,
                                .file = TEXT("game.lua"),
                                .line = 12};
    const dg_edge_desc german = {.size = sizeof german,
                                 .from = TEXT("menu"),
                                 .to = TEXT("menu.de"),
                                 .kind = DG_EDGE_VARIANT,
                                 .variant = TEXT("locale=de")};
    OK(dg_database_builder_add_edge(builder, &items));
    OK(dg_database_builder_add_edge(builder, &german));
    add_edge(builder, "game", DG_EDGE_HARD, "menu");
    add_edge(builder, "game", DG_EDGE_SOURCE, "tiles");
    add_edge(builder, "ice", DG_EDGE_INLINE, "cut");
    add_edge(builder, "cut", DG_EDGE_HARD, "rock");
    add_edge(builder, "lava", DG_EDGE_HARD, "rock");
    add_edge(builder, "tiles", DG_EDGE_EDITOR, "game");
    return builder;
}

// Destroys the builder.
static inline dg_database* built(dg_database_builder* builder) {
    dg_database* database;
    OK(dg_database_create(&database));
    OK(dg_database_build(database, builder));
    OK(dg_database_builder_destroy(builder));
    return database;
}

#endif
