// Copies of one model, each at its own point of one animation.
#pragma once

#include <optional>
#include <stdexcept>

#include "maths.hpp"

// Throws the message of a call that failed.
template <class Result>
Result checked(Result result) {
    if (!result.ok()) throw std::runtime_error(result.message());
    return result;
}

class Crowd {
  public:
    // Spawns about `nodes` nodes on a square, with a lane along z for the first figure.
    Crowd(dg::SceneRef scene, const dg::Model& model, std::optional<std::size_t> clip,
          std::size_t nodes);

    // Samples every figure on all workers, then writes the locals in one call.
    dg::Status animate(dg::Context& context, dg::SceneRef scene, double time);

    const dg::Model& model() const { return model_; }
    // Each figure stands on a node of its own, which places and scales it.
    const std::vector<dg::SceneNode>& stands() const { return stands_; }
    // The model's nodes, figure after figure.
    const std::vector<dg::SceneNode>& joints() const { return joints_; }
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
