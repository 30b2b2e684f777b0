// Taskflow: the graph is built once, and run again each frame.
#include <taskflow/taskflow.hpp>

#include "objects.hpp"

int main(int, char** arguments) {
    Objects objects(arguments);
    tf::Executor executor(objects.threads);
    tf::Taskflow flow;
    std::vector<tf::Task> tasks;
    for (Object& each : objects.all)
        tasks.push_back(flow.emplace([object = &each] { object->work(object); }));
    for (const Object& object : objects.all) {
        for (const Object* input : object.sources())
            tasks[objects.id(input)].precede(tasks[objects.id(&object)]);
    }
    objects.serve([&] { executor.run(flow).wait(); });
}
