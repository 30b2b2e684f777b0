// oneTBB's flow graph. The option `lightweight` picks the policy meant for small bodies.
#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/global_control.h>

#include <optional>

#include "objects.hpp"

template <class Node>
void play(Objects& objects) {
    namespace flow = tbb::flow;
    flow::graph graph;
    std::vector<std::optional<Node>> nodes(objects.all.size());
    const auto add = [&](std::size_t id) {
        // The lightweight policy applies only to a body that cannot throw.
        nodes[id].emplace(graph, [object = &objects.all[id]](const flow::continue_msg&) noexcept {
            object->work(object);
        });
    };
    const auto link = [&](std::size_t from, std::size_t to) {
        flow::make_edge(*nodes[from], *nodes[to]);
    };
    const auto unlink = [&](std::size_t from, std::size_t to) {
        flow::remove_edge(*nodes[from], *nodes[to]);
    };
    std::vector<std::size_t> sources;
    for (std::size_t id = 0; id < nodes.size(); id++) {
        add(id);
        if (objects.all[id].input_count == 0) sources.push_back(id);
    }
    for (const Object& object : objects.all) {
        for (const Object* input : object.sources()) link(objects.id(input), objects.id(&object));
    }

    const auto rewire = [&](std::uint32_t node, std::uint32_t from, std::uint32_t to) {
        unlink(from, node);
        link(to, node);
    };
    const auto respawn = [&](const Respawn& node) {
        for (const std::uint32_t other : node.inputs) unlink(other, node.id);
        for (const std::uint32_t other : node.dependents) unlink(node.id, other);
        add(node.id);
        for (const std::uint32_t other : node.inputs) link(other, node.id);
        for (const std::uint32_t other : node.dependents) link(node.id, other);
    };
    const auto run = [&] {
        for (const std::size_t source : sources) nodes[source]->try_put(flow::continue_msg());
        graph.wait_for_all();
    };
    objects.serve(
        [&](const Frame& frame) {
            Objects::tell(frame, rewire, respawn);
            objects.edit(frame);
            run();
        },
        run);
}

int main(int, char** arguments) {
    using tbb::flow::continue_msg, tbb::flow::continue_node;
    Objects objects(arguments);
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, objects.threads);
    if (objects.option == "lightweight") {
        play<continue_node<continue_msg, tbb::flow::lightweight>>(objects);
    } else {
        play<continue_node<continue_msg>>(objects);
    }
}
