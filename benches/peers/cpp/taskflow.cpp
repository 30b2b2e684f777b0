// Taskflow: the graph is built once, and run again each frame.
// With the option `reuse`, a removed task is unlinked and given new work, in place of `erase`.
#include <taskflow/taskflow.hpp>

#include "objects.hpp"

int main(int, char** arguments) {
    Objects objects(arguments);
    tf::Executor executor(objects.threads);
    tf::Taskflow flow;
    std::vector<tf::Task> tasks;
    const auto body = [](Object& each) { return [object = &each] { object->work(object); }; };
    for (Object& object : objects.all) tasks.push_back(flow.emplace(body(object)));
    for (const Object& object : objects.all) {
        for (const Object* input : object.sources())
            tasks[objects.id(input)].precede(tasks[objects.id(&object)]);
    }

    const auto rewire = [&](std::uint32_t node, std::uint32_t from, std::uint32_t to) {
        tasks[node].remove_predecessors(tasks[from]).succeed(tasks[to]);
    };
    const auto respawn = [&, reuse = objects.option == "reuse"](const Respawn& node) {
        tf::Task& task = tasks[node.id];
        if (reuse) {
            for (const std::uint32_t other : node.inputs) task.remove_predecessors(tasks[other]);
            for (const std::uint32_t other : node.dependents) task.remove_successors(tasks[other]);
            task.work(body(objects.all[node.id]));
        } else {
            flow.erase(task);
            task = flow.emplace(body(objects.all[node.id]));
        }
        for (const std::uint32_t other : node.inputs) task.succeed(tasks[other]);
        for (const std::uint32_t other : node.dependents) task.precede(tasks[other]);
    };
    const auto run = [&] { executor.run(flow).wait(); };
    const auto play = [&](const Frame& frame) {
        Objects::tell(frame, rewire, respawn);
        objects.edit(frame);
        run();
    };
    objects.serve(play, run);
}
