// No scheduler: a loop over the objects, sorted ahead of time.
#include "objects.hpp"

int main(int, char** arguments) {
    Objects objects(arguments);
    std::vector<Object*> sorted;
    for (const std::uint32_t id : objects.sorted) sorted.push_back(&objects.all[id]);
    const auto run = [&] {
        for (Object* object : sorted) object->work(object);
    };
    objects.serve([&](const Frame&) { run(); }, run);
}
