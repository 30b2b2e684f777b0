// depgraph, through its C++ wrapper, with no hints.
#include <depgraph.hpp>

#include "objects.hpp"

int main(int, char** arguments) {
    Objects objects(arguments);
    dg::Graph graph;
    graph.set_job_system(dg::Pool(objects.threads));
    std::vector<dg::Node> nodes;
    for (Object& each : objects.all)
        nodes.push_back(graph.add("", [object = &each] { object->work(object); }));
    std::vector<dg::Edit> edges;
    for (const Object& object : objects.all) {
        for (const Object* input : object.sources())
            edges.push_back(dg::Edit::depend(nodes[objects.id(&object)], nodes[objects.id(input)]));
    }
    if (!graph.apply(edges).ok() || !graph.compact().ok()) return 1;
    objects.serve([&] { graph.run(); });
}
