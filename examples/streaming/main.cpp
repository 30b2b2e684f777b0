// Walks between the example game's levels, from its packages and within a memory budget.
//
//     depgraph -C examples/game bake
//     depgraph -C examples/game pack --databases --share
//     walk examples/game/packages
#include <algorithm>
#include <fstream>
#include <future>
#include <iterator>
#include <map>
#include <set>

#define DEPGRAPH_LOG_ERRORS
#include <depgraph.hpp>

namespace {

constexpr std::uint64_t budget = 8000;

void stop_on_error(const dg::Status& status) {
    dg::log_error(status);
    std::_Exit(1);
}

// The engine's side: it reads files on threads of its own, and keeps their bytes by id.
class Engine {
  public:
    explicit Engine(std::string folder) : folder_(std::move(folder)) { loader.set_budget(budget); }

    void mount(const std::string& package) {
        dg::Database database;
        database.open(folder_ + '/' + package + "/depgraph.assets");
        loader.mount(package, database);
    }

    // A game would do one round of this in each frame, and draw a bar from the handle's progress.
    void wait_for(const dg::AssetHandle& handle, std::string_view title) {
        do {
            while (const auto task = loader.poll()) start(*task);
            most_bytes = std::max(most_bytes, loader.bytes());
        } while (loader.progress(handle)->state == dg::LoadState::loading);
        reads_.clear();
        std::cout << title << '\n';
        for (const std::string& line : std::exchange(log_, {})) std::cout << "  " << line << '\n';
        if (const std::string failure = loader.failure(handle); !failure.empty())
            std::cout << "  " << failure << '\n';
    }

    dg::Loader loader;
    std::uint64_t most_bytes = 0;

  private:
    void start(const dg::Task& task) {
        if (task.kind == dg::TaskKind::unload) {
            const std::lock_guard<std::mutex> lock(mutex_);
            files_.erase(task.id);
            log_.insert("- " + task.id);
        } else if (task.kind == dg::TaskKind::relink) {
            loader.finish(task);
        } else if (task.kind != dg::TaskKind::cancel) {
            log_.insert("+ " + task.package + '/' + task.file);
            reads_.push_back(std::async(std::launch::async, [this, task] { read(task); }));
        }
    }

    void read(const dg::Task& task) {
        std::ifstream file(folder_ + '/' + task.package + '/' + task.file, std::ios::binary);
        std::string bytes(std::istreambuf_iterator<char>(file), {});
        if (bytes.size() != task.bytes) {
            loader.fail(task, "the file is missing or damaged");
            return;
        }
        const std::lock_guard<std::mutex> lock(mutex_);
        files_[task.id] = std::move(bytes);
        loader.finish(task);
    }

    std::string folder_;
    std::mutex mutex_;
    std::map<std::string, std::string> files_;
    std::set<std::string> log_;
    std::vector<std::future<void>> reads_;
};

}  // namespace

int main(int count, char** arguments) {
    if (count != 2) return std::cerr << "usage: walk PACKAGES\n", 2;
    dg::set_error_handler(stop_on_error);
    Engine engine(arguments[1]);
    dg::Loader& loader = engine.loader;
    engine.mount("base");
    loader.set_variant("locale=en");
    const dg::AssetHandle game = loader.acquire("game.json");
    engine.wait_for(game, "The game starts.");

    dg::AssetHandle level, nearby;
    const auto enter = [&](const std::string& id) {
        level = loader.acquire(id);
        nearby = loader.prefetch(id);
        engine.wait_for(level, "The player enters " + id + '.');
        engine.wait_for(nearby, "What may appear there is fetched.");
    };
    enter("levels/village.tmx");
    level = loader.acquire("dlc/winter/peak.tmx");
    engine.wait_for(level, "The player has yet to buy the winter.");
    for (const char* package : {"shared-winter-desert", "winter", "desert"}) engine.mount(package);
    enter("dlc/winter/peak.tmx");
    enter("dlc/desert/dunes.tmx");
    std::cout << "The giant is kept by " << loader.why("art/giant.png");
    loader.set_variant("locale=de");
    engine.wait_for(game, "The player chooses German.");
    enter("levels/village.tmx");
    std::cout << "At most " << engine.most_bytes << " of " << budget << " bytes were in use.\n";
    return engine.most_bytes > budget;
}
