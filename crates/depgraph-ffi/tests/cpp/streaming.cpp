// The loader, with loads on other threads, and an asset as the input of a node.
#include <cstdio>
#include <depgraph.hpp>
#include <thread>

#include "../c/counting.h"

namespace {

dg::Database package(std::uint64_t image_digest) {
    dg::DatabaseBuilder builder;
    CHECK(builder.asset(dg::AssetDesc("model").bytes(10).digest(1)).ok());
    CHECK(builder.asset(dg::AssetDesc("image").bytes(30).digest(image_digest)).ok());
    CHECK(builder.edge("model", "image", dg::EdgeKind::hard).ok());
    dg::Database database;
    CHECK(database.build(builder).ok());
    return database;
}

std::string work(dg::Loader& loader, bool fails = false) {
    std::string done;
    while (const auto task = loader.poll()) {
        done += "?lrkcu"[static_cast<int>(task->kind)] + (' ' + task->id) + ';';
        if (task->kind == dg::TaskKind::unload) continue;
        std::thread([&] {
            CHECK((fails ? loader.fail(*task, "damaged") : loader.finish(*task)).ok());
        }).join();
    }
    return done;
}

bool is_news(dg::Loader& loader) {
    bool has_changed = false;
    CHECK(loader.mount_if_changed("live", "live.db", &has_changed).ok());
    return has_changed;
}

void play() {
    std::remove("live.db");  // An earlier run may have left one.
    dg::AssetHandle outlives;
    dg::Loader loader;
    dg::Graph graph;
    int runs = 0;
    const dg::Node draw = graph.node("draw").on_change().add([&] { runs++; });
    const auto frame = [&] { return graph.run().ok() ? std::exchange(runs, 0) : -1; };
    dg::AssetHandle model = loader.acquire("model");
    CHECK(loader.on_arrival(model, graph.wake_handle(draw)).ok() && frame() == 1);
    CHECK(work(loader).empty() && frame() == 0 &&
          loader.failure(model) == "model: `model` is in no mounted package");

    CHECK(!is_news(loader) && package(1).save("live.db").ok());
    CHECK(is_news(loader) && loader.progress(model)->total_bytes == 40);
    CHECK(work(loader) == "l image;l model;" && frame() == 1 && frame() == 0);
    CHECK(loader.set_label(model, "hero").ok() && loader.why("image") == "hero: model -> image\n");

    CHECK(loader.progress(model)->state == dg::LoadState::loaded);
    auto before = calls;
    CHECK(!is_news(loader));
#ifdef _WIN32
    before = calls;  // There, opening the file allocates its name.
#endif
    CHECK(!loader.poll() && frame() == 0);
    CHECK(loader.progress(model)->loaded_bytes == 40 && calls == before);

    CHECK(loader.mount("patch", package(2)).ok() && work(loader, true) == "r image;" &&
          frame() == 0);
    CHECK(loader.progress(model)->is_usable && loader.failure(model) == "model -> image: damaged");
    CHECK(loader.retry(model).ok() && work(loader) == "r image;k model;" && frame() == 1);

    const dg::Loader::Held id = model;
    model.reset();
    CHECK(work(loader) == "u model;u image;" && loader.bytes() == 0 &&
          loader.retry(id).code() == DG_ERROR_STALE);
    outlives = loader.acquire("image");
}

}  // namespace

int main() {
    CHECK(dg_set_allocator(&counting) == DG_OK);
    play();
    CHECK(live_bytes == 0);
    return PASSED();
}
