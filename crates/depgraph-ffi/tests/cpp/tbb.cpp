#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <atomic>
#include <depgraph.hpp>
#include <thread>

#include "../check.h"

using namespace std::chrono_literals;

namespace {

constexpr int threads = 4;

struct Tbb : dg::JobSystem {
    tbb::task_group group;
    std::size_t workers() const override { return threads; }
    void offer(dg::Job job) override { group.run(job); }
    void wait() override { group.wait(); }
    ~Tbb() noexcept override {}
};

// Every node mixes its inputs. Some split their work through the context, and some through TBB
// itself, whose wait runs our jobs on top of the node.
std::vector<std::uint64_t> run_layers(Tbb* jobs) {
    constexpr std::size_t width = 40, count = 6 * width;
    std::vector<std::uint64_t> values(count, 1);
    std::vector<dg::Node> nodes;
    dg::Graph graph;
    if (jobs) OK(graph.set_job_system(*jobs));
    for (std::size_t index = 0; index < count; index++) {
        const std::size_t above = index - width, aside = above / width * width + index * 7 % width;
        auto builder = graph.node("mix").cost(index % 3 == 0 ? 50us : 2us);
        if (index >= width) builder.depends_on(nodes[above]).depends_on(nodes[aside]);
        if (index % 11 == 0) builder.pinned();
        nodes.push_back(builder.add([&values, index, above, aside](dg::Context& context) {
            std::atomic<std::uint64_t> sum{index >= width ? values[above] * 3 + values[aside]
                                                          : values[index]};
            if (index % 5 == 0) tbb::parallel_for(0u, 64u, [&](unsigned item) { sum += item; });
            if (index % 7 == 0)
                OK(context.parallel_for(64, 4,
                                        [&](std::size_t begin, std::size_t) { sum += begin; }));
            values[index] = sum * 0x9e3779b97f4a7c15u;
        }));
    }
    for (int frame = 0; frame < 100; frame++) OK(graph.run());
    return values;
}

void two_costly_nodes_meet(Tbb& jobs) {
    std::atomic<int> arrived{0};
    dg::Graph graph;
    OK(graph.set_job_system(jobs));
    for (const char* name : {"left", "right"}) {
        OK(graph.node(name).cost(1ms).add([&] {
            const auto deadline = std::chrono::steady_clock::now() + 60s;
            for (arrived++; arrived < 2; std::this_thread::yield())
                CHECK(std::chrono::steady_clock::now() < deadline);
        }));
    }
    OK(graph.run());
}

}  // namespace

int main() {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    tbb::task_arena(threads).execute([] {
        Tbb jobs;
        CHECK(run_layers(&jobs) == run_layers(nullptr));
        two_costly_nodes_meet(jobs);
    });
    return PASSED();
}
