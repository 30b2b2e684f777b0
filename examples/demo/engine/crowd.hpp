// Copies of one model, each at its own point of one animation.
#pragma once

#include <optional>

#include "checked.hpp"
#include "maths.hpp"

class Crowd {
  public:
    // Spawns about `nodes` nodes on a square, with a lane along z. The first figure stands at the
    // origin, for the game to move.
    Crowd(dg::SceneRef scene, const dg::Model& model, std::optional<std::size_t> clip,
          std::size_t nodes);

    // Samples every figure on all workers, then writes the locals in one call.
    dg::Status animate(dg::Context& context, dg::SceneRef scene, double time);

    const dg::Model& model() const { return model_; }
    // Each figure stands on a node of its own, which places and scales it. That node has the
    // figure's bounds and representations, and the figure's index as its user state.
    const std::vector<dg::SceneNode>& stands() const { return stands_; }
    // The model's nodes, figure after figure.
    const std::vector<dg::SceneNode>& joints() const { return joints_; }
    std::size_t joints_a_figure() const { return at_origin_.size(); }
    // Whether a node of the model rests at its origin, as the roots of a rig do.
    bool is_at_origin(std::size_t node) const { return at_origin_[node]; }
    float half_width() const { return half_width_; }

  private:
    const dg::Model& model_;
    std::optional<std::size_t> clip_;
    std::vector<dg::SceneNode> stands_, joints_;
    std::vector<dg_transform> locals_;
    std::vector<bool> at_origin_;
    float half_width_;
};
