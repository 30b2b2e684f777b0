// A graph with an attached scene, for the C++ tests of parts, queued edits and drawing.
#ifndef STAGE_HPP
#define STAGE_HPP

#include <cmath>
#include <depgraph.hpp>

#include "../check.h"

struct Stage {
    dg::Graph graph;
    dg::Scene scene;
    dg::Attached world = graph.attach("world", scene);

    dg::SceneNode spawn(dg::Vec3 at = {}, dg::SceneNode parent = {}) {
        return scene.spawn(parent, dg::Transform(at));
    }
    // The cost is high enough for the node to be offered to other workers.
    auto node(std::string_view name) { return graph.node(name).cost(std::chrono::milliseconds(1)); }
};

// Each test gets a new stage, on one worker and then on four.
inline void run_tests(std::initializer_list<void (*)(Stage&)> tests) {
    for (const std::size_t workers : {1u, 4u}) {
        const dg::Pool pool(workers);
        for (const auto test : tests) {
            Stage stage;
            OK(stage.graph.set_job_system(pool));
            test(stage);
        }
    }
}

inline bool is(const float* v, dg::Vec3 expected) {
    return std::hypot(v[0] - expected[0], v[1] - expected[1], v[2] - expected[2]) < 1e-4f;
}
inline bool is(const dg::Vec3& v, dg::Vec3 expected) { return is(v.data(), expected); }

inline bool says(const std::string& message, const char* words) {
    return message.find(words) != std::string::npos || (std::cerr << message << '\n', false);
}

// About Y. It takes X to -Z, and Z to X.
inline const dg::Quat quarter_turn{0, std::sqrt(0.5f), 0, std::sqrt(0.5f)};

#endif
