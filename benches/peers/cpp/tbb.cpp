// oneTBB's flow graph. A third argument, `lightweight`, picks the policy meant for small bodies.
#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/global_control.h>

#include <deque>

#include "objects.hpp"

template <class Node>
void run(Objects& objects) {
    namespace flow = tbb::flow;
    flow::graph graph;
    std::deque<Node> nodes;
    std::vector<Node*> sources;
    for (Object& each : objects.all) {
        // The lightweight policy applies only to a body that cannot throw.
        nodes.emplace_back(
            graph, [object = &each](const flow::continue_msg&) noexcept { object->work(object); });
        if (each.input_count == 0) sources.push_back(&nodes.back());
    }
    for (const Object& object : objects.all) {
        for (const Object* input : object.sources())
            flow::make_edge(nodes[objects.id(input)], nodes[objects.id(&object)]);
    }
    objects.serve([&] {
        for (Node* source : sources) source->try_put(flow::continue_msg());
        graph.wait_for_all();
    });
}

int main(int, char** arguments) {
    using tbb::flow::continue_msg, tbb::flow::continue_node;
    Objects objects(arguments);
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, objects.threads);
    if (arguments[3] == std::string("lightweight")) {
        run<continue_node<continue_msg, tbb::flow::lightweight>>(objects);
    } else {
        run<continue_node<continue_msg>>(objects);
    }
}
