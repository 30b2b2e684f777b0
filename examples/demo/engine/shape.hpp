// What the engine can draw. The scene holds these as the ids of representations.
#pragma once

#include <depgraph.hpp>

enum class Shape : std::uint64_t { jointed_figure, plain_figure, rocket, drone, plate };

// A node is in the first unless it says otherwise.
constexpr std::uint32_t figure_layer = 1, prop_layer = 2;

inline dg::Representation representation(Shape shape) {
    return dg::Representation(static_cast<std::uint64_t>(shape));
}

inline Shape shape(const dg::Draw& draw) { return static_cast<Shape>(draw.representation); }
