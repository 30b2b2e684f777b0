// depgraph, through its C++ wrapper, with no hints, and with one call for each edit.
// Options: `on-change` runs only what a frame's changes reach, and `no-run` times the edits alone.
#include <depgraph.hpp>

#include "objects.hpp"

static void check(const dg::Status& status) {
    if (status.ok()) return;
    std::cerr << status.message() << '\n';
    std::exit(1);
}

int main(int, char** arguments) {
    Objects objects(arguments);
    const bool on_change = objects.option == "on-change", runs = objects.option != "no-run";
    dg::Graph graph;
    check(graph.set_job_system(dg::Pool(objects.threads)));
    const auto add = [&](Object* object) -> dg::Node {
        if (!on_change) return graph.add("", [object] { object->work(object); });
        // An equal value stops the wave, as it does in the peers.
        return graph.node("").on_change().add([object](dg::Context& context) {
            const std::uint64_t before = object->value;
            object->work(object);
            if (object->value == before) context.unchanged();
        });
    };
    std::vector<dg::Node> nodes;
    for (Object& object : objects.all) nodes.push_back(add(&object));
    std::vector<dg::Edit> edges;
    for (const Object& object : objects.all) {
        for (const Object* input : object.sources())
            edges.push_back(dg::Edit::depend(nodes[objects.id(&object)], nodes[objects.id(input)]));
    }
    check(graph.apply(edges));
    check(graph.compact());

    const auto rewire = [&](std::uint32_t node, std::uint32_t from, std::uint32_t to) {
        check(graph.undepend(nodes[node], nodes[from]));
        check(graph.depend(nodes[node], nodes[to]));
    };
    const auto respawn = [&](const Respawn& each) {
        check(graph.remove(nodes[each.id]));
        const dg::Node node = nodes[each.id] = add(&objects.all[each.id]);
        for (const std::uint32_t other : each.inputs) check(graph.depend(node, nodes[other]));
        for (const std::uint32_t other : each.dependents) check(graph.depend(nodes[other], node));
    };
    const auto run = [&] { check(graph.run()); };
    const auto play = [&](const Frame& frame) {
        for (const std::uint32_t source : frame.changes) {
            objects.all[source].base++;
            check(graph.mark_dirty(nodes[source]));
        }
        objects.edit(frame, rewire, respawn);
        if (runs) run();
    };
    if (on_change) {
        serve([&](std::size_t index) { play(objects.frames[index]); },
              [&] { objects.print_values(); });
    } else {
        objects.serve(play, run);
    }
}
