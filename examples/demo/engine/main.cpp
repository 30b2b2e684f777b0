// A small engine that knows depgraph only through its public headers.
#include <cstdio>
#include <sstream>

#include "game.hpp"
#include "options.hpp"
#include "picture.hpp"
#include "text.hpp"
#include "threads.hpp"

namespace {

constexpr unsigned char walker[] = {
#include "walker.inc"
};

std::optional<std::size_t> choose_clip(const dg::Model& model, std::optional<std::size_t> wanted) {
    if (wanted) return checked(model.clip(*wanted)), wanted;
    for (const char* word : {"walk", "run", ""}) {
        for (std::size_t index = 0; index < model.clip_count(); index++) {
            const std::string name = lower_case(model.clip(index).value().name);
            if (name.find(word) != std::string::npos) return index;
        }
    }
    return std::nullopt;
}

// Ten rockets give ten equal lines in a row, which become one.
std::string folded(const std::string& order) {
    std::vector<std::pair<std::string, std::size_t>> runs;
    std::istringstream lines(order);
    for (std::string line; std::getline(lines, line); runs.back().second++) {
        if (runs.empty() || runs.back().first != line) runs.emplace_back(line, 0);
    }
    std::string text;
    for (const auto& [line, count] : runs)
        text += line + (count > 1 ? " (" + std::to_string(count) + " of them)\n" : "\n");
    return text;
}

// The median, in milliseconds.
double time_frames(Game& game, std::size_t frames) {
    std::vector<std::chrono::duration<double, std::milli>> times(frames);
    for (auto& time : times) {
        const auto start = std::chrono::steady_clock::now();
        game.run_frame();
        time = std::chrono::steady_clock::now() - start;
        game.measure_crowd_lag();
    }
    std::sort(times.begin(), times.end());
    return times[frames / 2].count();
}

// Returns the exit code.
int report_findings(const dg::Graph& graph) {
    const std::vector<dg::Finding> findings = graph.findings();
    std::printf("audit:           %zu finding%s\n", findings.size(),
                findings.size() == 1 ? "" : "s");
    for (const dg::Finding& finding : findings)
        std::printf("  %s\n    fix: %s\n", finding.message.c_str(), finding.fix.c_str());
    return findings.empty() ? 0 : 1;
}

int run(const Options& options) {
    dg::Model model;
    checked(options.file ? model.open(*options.file) : model.from_bytes(walker, sizeof walker));
    const std::string source = options.file.value_or("the built-in walker");
    const std::size_t figure_size = model.hierarchy().locals.size();
    if (figure_size == 0)
        throw std::runtime_error(source + " has no nodes, so there is nothing to spawn");
    const auto clip = choose_clip(model, options.animation);
    const std::string playing = clip ? "animation " + std::to_string(*clip) + " \"" +
                                           printable(model.clip(*clip).value().name) + '"'
                                     : "no animation";

    Threads threads(options.workers > 0 ? options.workers
                                        : std::max(1u, std::thread::hardware_concurrency()));
    Game list(model, clip, options, Ordering::creation, threads);
    time_frames(list, std::min<std::size_t>(options.frames, 10));
    Game game(model, clip, options, Ordering::graph, threads);
    const double milliseconds = time_frames(game, options.frames);

    std::printf("model:           %s, %zu nodes, %s\n", source.c_str(), figure_size,
                playing.c_str());
    std::printf("crowd:           %zu figures, %zu scene nodes\n", game.crowd().stands().size(),
                game.scene().size());
    std::printf("instruction set: %s\n",
                std::string(dg::instruction_set_name(game.scene().instruction_set())).c_str());
    std::printf("workers:         %zu\n", game.graph().workers());
    std::printf("order:\n%s", folded(game.graph().order()).c_str());
    std::printf("time a frame:    %.3f ms (median of %zu)\n", milliseconds, options.frames);
    std::printf("camera lag:      %.3f m in creation order, %.3f m in graph order\n",
                list.worst_lag(), game.worst_lag());
    std::printf("plate lag:       %.3f m in creation order, %.3f m in graph order\n",
                list.crowd_lag().plate_metres, game.crowd_lag().plate_metres);
    std::printf("head lag:        %.1f degrees with no constraint, %.1f degrees in graph order\n",
                list.crowd_lag().head_degrees, game.crowd_lag().head_degrees);
    std::printf("rockets:         %zu, with %zu changes of target\n", Rockets::count,
                game.rockets().retargeted());
    std::printf("drawn:           %zu of %zu figures\n", game.renderer().figures().size(),
                game.crowd().stands().size());
    std::fflush(stdout);
    save_picture(game.crowd(), game.renderer(), options.image);
    std::printf("last frame:      %s\n", options.image.c_str());
    if (options.capture) {
        checked(game.graph().save_capture(*options.capture));
        std::printf("capture:         %s\n", options.capture->c_str());
    }
    return options.audits ? report_findings(game.graph()) : 0;
}

}  // namespace

int main(int count, char** arguments) {
    try {
        const Options options(count, arguments);
        if (!options.help) return run(options);
        std::fputs(Options::usage(), stdout);
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return 2;
    }
}
