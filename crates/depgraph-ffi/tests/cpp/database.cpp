#include <depgraph.hpp>
#include <thread>

#include "../check.h"

namespace {

using Kind = dg::EdgeKind;

// More than fit the wrapper's first guess at a list.
constexpr std::size_t items = 1000;

dg::DatabaseBuilder game_builder() {
    dg::DatabaseBuilder builder;
    OK(builder.asset(dg::AssetDesc("game").file("baked/game").bytes(7).digest(9).root()));
    OK(builder.asset(dg::AssetDesc("menu").no_file()));
    for (const char* id : {"menu.de", "menu.en", "ice", "lava", "rock"}) OK(builder.asset(id, 100));
    for (std::size_t item = 0; item < items; item++) {
        OK(builder.asset("items/" + std::to_string(item), 1));
    }
    OK(builder.edge("game", "menu", Kind::hard, {"game.lua", 3}));
    OK(builder.pattern("game", "items/*", Kind::soft));
    OK(builder.variant("menu", "locale=de", "menu.de"));
    OK(builder.variant("menu", "locale=en", "menu.en"));
    OK(builder.edge("ice", "rock", Kind::hard));
    OK(builder.edge("lava", "rock", Kind::hard));
    return builder;
}

dg::Database built(const dg::DatabaseBuilder& builder) {
    dg::Database database;
    OK(database.build(builder));
    return database;
}

void it_answers(const dg::Database& database) {
    const dg::Asset game = database.find("game");
    CHECK(game.file == "baked/game" && game.bytes == 7 && game.digest == 9 && game.is_root);
    CHECK(database.contains("ice") && !database.contains("fire"));
    CHECK(database.assets().size() == items + 7 && database.roots().size() == 1);
    CHECK(database.edges().size() == items + 5 && database.matching("menu.*")->size() == 2);
    const dg::Edge last = database.deps("game")->back();
    CHECK(last.to == "menu" && last.kind == Kind::hard && last.file == "game.lua" &&
          last.line == 3);
    CHECK(database.users("menu.en")->at(0).variant == "locale=en");

    CHECK(database.resolve("menu", "locale=en_GB")->file == "menu.en");
    std::string files;
    for (const dg::Entry& entry : *database.preload("game", "locale=de")) {
        files.append(entry.file).append(" ");
    }
    CHECK(files == "menu.de baked/game ");
}

void bytes_load_by_copy_and_in_place(const dg::Database& database) {
    const std::string file(database.bytes());
    dg::Database copy, borrower;
    OK(copy.from_bytes(file.data(), file.size()));
    OK(borrower.borrow(file.data(), file.size()));
    CHECK(copy.bytes().data() != file.data() && borrower.bytes().data() == file.data());
    it_answers(copy);
    it_answers(borrower);
}

void a_reach_outlives_its_database() {
    const dg::Reach used = built(game_builder()).used();
    CHECK(used.contains("menu.en") && !used.contains("rock") && used.assets().size() == items + 4);
    CHECK(used.why("menu.en")->size() == 2 && used.why("game")->empty());
    const dg::Reach shipped = built(game_builder()).shipped({"menu", "ice"}, "locale=de");
    CHECK(shipped.assets().size() == 3 && !shipped.contains("menu.en"));
}

void packages_are_planned(const dg::Database& database) {
    const std::vector<dg::Package> packages = {
        dg::Package("base").root("game").choose("locale=de"),
        dg::Package("ice").root("ice").require("base"),
        dg::Package("lava").root("lava").require("base"),
        dg::Package("next").root("rock").unreleased(),
    };
    const std::vector<dg::Overlap> overlaps = database.plan(packages)->overlaps();
    CHECK(overlaps.size() == 1 && overlaps[0].packages == std::vector<std::size_t>{1, 2});
    CHECK(overlaps[0].files.at(0).file == "rock");

    const dg::Plan plan = database.plan(packages, dg::Share::yes);
    const std::vector<dg::Planned> planned = plan.packages();
    CHECK(planned.size() == 5 && planned[4].name == "shared-ice-lava" && plan.overlaps().empty());
    CHECK(planned[0].files.size() == items + 2 && planned[0].bytes == items + 107);
    CHECK(planned[1].required == std::vector<std::string>{"base", "shared-ice-lava"});
    CHECK(planned[2].is_released && !planned[3].is_released);
    CHECK(plan.why(2, "rock")->at(0).from == "lava");
}

void the_next_build_has_a_patch_and_cycles(const dg::Database& old) {
    dg::DatabaseBuilder builder = game_builder();
    OK(builder.asset("menu.de", 120));
    OK(builder.edge("game", "ice", Kind::soft));
    OK(builder.edge("ice", "game", Kind::soft));
    OK(builder.edge("rock", "lava", Kind::inlined));
    const dg::Database next = built(builder);
    const dg::Patch patch = next.patch(old);
    CHECK(patch.added.size() == 2 && patch.added[1].cause->to == "ice" && patch.removed.empty());
    CHECK(patch.changed.size() == 1 && patch.changed[0].new_bytes == 120 &&
          !patch.changed[0].cause);
    CHECK(next.patch(old, "locale=en")->changed.empty() && old.patch(next)->removed.size() == 2);
    CHECK(next.hard_cycles()->size() == 1 && next.hard_cycles()->at(0).at(1).kind == Kind::inlined);
    CHECK(next.cycles({Kind::hard, Kind::soft, Kind::inlined})->size() == 2);
}

void failures_keep_their_messages(const dg::Database& database) {
    const auto load = database.preload("Game");
    const auto plan = database.plan({dg::Package("dlc").require("base")});
    CHECK(load.code() == DG_ERROR_NOT_FOUND && load.value().empty());
    CHECK(load.message() == "no asset is named `Game`; there is `game`");
    CHECK(plan.message() == "package `dlc` requires `base`, and there is no such package");
    CHECK(plan.value().packages().empty() && !database.used({"gone"}).value().contains("game"));
    CHECK(dg::DatabaseBuilder().asset("").message() == "id is empty");
    CHECK(database.save("no/such/folder/assets").code() == DG_ERROR_IO);
    dg::Database empty;
    CHECK(empty.map("no such file").code() == DG_ERROR_IO);
    CHECK(empty.open("no such file").code() == DG_ERROR_IO && empty.assets().empty());
    CHECK(empty.hard_cycles().message() == "the database is not loaded");
}

void threads_ask_at_once(const dg::Database& database) {
    const dg::Plan plan =
        database.plan({dg::Package("a").root("ice"), dg::Package("b").root("lava")});
    const dg::Reach used = database.used();
    std::vector<std::thread> threads(4);
    for (std::thread& thread : threads) {
        thread = std::thread([&] {
            for (int round = 0; round < 20; round++) {
                CHECK(plan.overlaps().size() == 1 && used.why("items/7")->size() == 1);
                CHECK(database.resolve("menu").code() == DG_ERROR_NOT_FOUND);
                it_answers(database);
            }
        });
    }
    for (std::thread& thread : threads) thread.join();
}

}  // namespace

int main() {
    const dg::Database database = built(game_builder());
    it_answers(database);
    bytes_load_by_copy_and_in_place(database);
    a_reach_outlives_its_database();
    packages_are_planned(database);
    the_next_build_has_a_patch_and_cycles(database);
    failures_keep_their_messages(database);
    threads_ask_at_once(database);
    return PASSED();
}
