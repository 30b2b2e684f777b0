// The user's side of the scheduler scenarios; see contender/src/graph.rs.
// Arguments: the workload, the number of threads, and an option.
#pragma once

#include <algorithm>

#include "contender.hpp"

struct alignas(64) Object {
    std::uint64_t value;
    std::uint32_t base;
    std::uint16_t input_count;
    // Extra rounds of mixing, for the scenarios with costly nodes.
    std::uint16_t rounds;
    const Object* inputs[5];
    void (*work)(Object*);

    std::span<const Object* const> sources() const { return {inputs, input_count}; }
};
static_assert(sizeof(Object) == 64);

inline std::uint64_t mix(std::uint64_t value) {
    return (value ^ value >> 31) * 0x9e3779b97f4a7c15u;
}

inline void update(Object* object) {
    std::uint64_t value = object->base;
    for (const Object* input : object->sources()) value += input->value;
    for (unsigned round = 0; round <= object->rounds; round++) value = mix(value);
    object->value = value;
}

struct Respawn {
    std::uint32_t id;
    List inputs, dependents;
};

struct Frame {
    List changes, rewires;
    std::vector<Respawn> respawns;
};

struct Objects {
    Lists file;
    // The ids, layer after layer.
    List sorted;
    // By id, which is also the order in which they are given to a scheduler.
    std::vector<Object> all;
    std::vector<Frame> frames;
    std::size_t threads;
    std::string option;

    explicit Objects(char** arguments)
        : file(arguments[1]),
          sorted(file.next()),
          all(sorted.size()),
          threads(std::stoul(arguments[2])),
          option(arguments[3]) {
        auto rounds = file.next().begin();
        for (const std::uint32_t id : sorted) {
            Object& object = all[id];
            object.base = id;
            object.work = update;
            object.rounds = static_cast<std::uint16_t>(*rounds++);
            for (const std::uint32_t input : file.next())
                object.inputs[object.input_count++] = &all[input];
        }
        while (!file.at_end()) {
            frames.push_back({file.next(), file.next(), {}});
            for (const std::uint32_t id : file.next())
                frames.back().respawns.push_back({id, file.next(), file.next()});
        }
    }

    std::size_t id(const Object* object) const {
        return static_cast<std::size_t>(object - all.data());
    }

    // The scheduler's side of a frame's edits: `rewire(node, old, new)` and `respawn(Respawn)`.
    template <class OnRewire, class OnRespawn>
    static void tell(const Frame& frame, OnRewire rewire, OnRespawn respawn) {
        for (List rest = frame.rewires; !rest.empty(); rest = rest.subspan(3))
            rewire(rest[0], rest[1], rest[2]);
        for (const Respawn& each : frame.respawns) respawn(each);
    }

    // The objects' side of them.
    void edit(const Frame& frame) {
        for (List rest = frame.rewires; !rest.empty(); rest = rest.subspan(3))
            *std::ranges::find(all[rest[0]].inputs, &all[rest[1]]) = &all[rest[2]];
    }

    void print_values() const {
        for (const Object& object : all) std::cout << (object.value >> 32) << ' ';
    }

    // The results come from one `run` after every base has changed, so a wrong order shows.
    template <class Play, class Run>
    void serve(Play play, Run run) {
        ::serve([&](std::size_t index) { play(frames[index]); },
                [&] {
                    for (Object& object : all) object.base++;
                    run();
                    print_values();
                    for (Object& object : all) object.base--;
                });
    }
};
