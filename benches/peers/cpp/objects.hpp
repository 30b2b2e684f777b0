// The user's side of the scheduler scenarios. Arguments: the workload, and the number of threads.
#pragma once

#include <span>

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

struct Objects {
    // By id, which is also the order in which they are given to a scheduler.
    std::vector<Object> all;
    // The ids, layer after layer.
    std::vector<std::uint32_t> sorted;
    std::size_t threads;

    explicit Objects(char** arguments) : threads(std::stoul(arguments[2])) {
        const std::vector<std::uint32_t> words = read_words(arguments[1]);
        auto word = words.begin();
        all.resize(*word++);
        while (word != words.end()) {
            sorted.push_back(*word++);
            Object& object = all[sorted.back()];
            object.base = sorted.back();
            object.work = update;
            object.rounds = static_cast<std::uint16_t>(*word++);
            object.input_count = static_cast<std::uint16_t>(*word++);
            for (unsigned input = 0; input < object.input_count; input++)
                object.inputs[input] = &all[*word++];
        }
    }

    std::size_t id(const Object* object) const {
        return static_cast<std::size_t>(object - all.data());
    }

    // The results come from one frame after every base has changed, so a wrong order shows.
    template <class Frame>
    void serve(Frame frame) {
        ::serve([&](std::size_t) { frame(); },
                [&] {
                    for (Object& object : all) object.base++;
                    frame();
                    for (const Object& object : all) std::cout << (object.value >> 32) << ' ';
                });
    }
};
