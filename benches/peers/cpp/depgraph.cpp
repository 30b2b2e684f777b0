// depgraph, through its C++ wrapper, with no hints. Each rewire and respawn is checked at once.
// Options: `on-change` runs only what a frame's changes reach, and `no-run` times the edits alone.
#include <depgraph.hpp>
#include <queue>

#include "objects.hpp"

static void check(const dg::Status& status) {
    if (status.ok()) return;
    std::cerr << status.message() << '\n';
    std::exit(1);
}

int main(int, char** arguments) {
    Objects objects(arguments);
    const bool on_change = objects.option == "on-change";
    dg::Graph graph;
    check(graph.set_job_system(dg::Pool(objects.threads)));
    std::vector<dg::Node> nodes;
    const auto add = [&](Object* object, List inputs) -> dg::Node {
        auto node = graph.node("");
        for (const std::uint32_t input : inputs) node.depends_on(nodes[input]);
        if (!on_change) return node.add([object] { object->work(object); });
        // An equal value stops the wave, as it does in the peers.
        return node.on_change().add([object](dg::Context& context) {
            const std::uint64_t before = object->value;
            object->work(object);
            if (object->value == before) context.unchanged();
        });
    };
    for (Object& object : objects.all) nodes.push_back(add(&object, {}));
    std::vector<dg::Edit> edges;
    for (const Object& object : objects.all) {
        for (const Object* input : object.sources())
            edges.push_back(dg::Edit::depend(nodes[objects.id(&object)], nodes[objects.id(input)]));
    }
    check(graph.apply(edges));
    check(graph.compact());

    const auto rewire = [&](std::uint32_t node, std::uint32_t from, std::uint32_t to) {
        const dg::Node dependent = nodes[node], before = nodes[from], after = nodes[to];
        check(graph.undepend(dependent, before));
        check(graph.depend(dependent, after));
    };
    const auto respawn = [&](const Respawn& each) {
        check(graph.remove(nodes[each.id]));
        const dg::Node node = nodes[each.id] = add(&objects.all[each.id], each.inputs);
        edges.clear();
        for (const std::uint32_t other : each.dependents)
            edges.push_back(dg::Edit::depend(nodes[other], node));
        check(graph.apply(edges));
    };
    const auto run = [&] { check(graph.run()); };
    if (on_change) {
        const auto play = [&](std::size_t frame) {
            for (const std::uint32_t source : objects.frames[frame].changes) {
                objects.all[source].base++;
                check(graph.mark_dirty(nodes[source]));
            }
            run();
        };
        serve(play, [&] { objects.print_values(); });
    } else if (objects.option == "no-run") {
        // The peer has no objects, so ours catch up only when the results are wanted.
        std::queue<const Frame*> played;
        const auto play = [&](const Frame& frame) {
            Objects::tell(frame, rewire, respawn);
            played.push(&frame);
        };
        objects.serve(play, [&] {
            for (; !played.empty(); played.pop()) objects.edit(*played.front());
            run();
        });
    } else {
        const auto play = [&](const Frame& frame) {
            Objects::tell(frame, rewire, respawn);
            objects.edit(frame);
            run();
        };
        objects.serve(play, run);
    }
}
