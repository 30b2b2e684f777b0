// Copies of one model, each at its own point of one animation. Each figure has three graph nodes:
// one poses its joints, one turns its head, and one keeps a name plate over that head.
#pragma once

#include <optional>

#include "checked.hpp"
#include "maths.hpp"

enum class Ordering {
    // As an engine with a plain list of updates runs them.
    creation,
    // As what they declare demands.
    graph,
};

// How far the worst figure is from what its constraints ask for.
struct CrowdLag {
    float plate_metres = 0, head_degrees = 0;
};

class Crowd {
  public:
    // Spawns about `nodes` nodes on a square, with a lane along z. The first figure stands at the
    // origin, for the game to move.
    Crowd(dg::SceneRef scene, const dg::Model& model, std::optional<std::size_t> clip,
          std::size_t nodes);

    // Adds each figure's graph nodes, the constraints first. The heads look at `watched`.
    void animate(dg::Graph& graph, dg::Attached world, Ordering ordering, dg::SceneNode watched,
                 dg::Atom time_atom, const dg::Audited<double>& time);

    // Raises `worst` to the lag that the scene shows now.
    void measure_lag(dg::SceneRef scene, CrowdLag& worst) const;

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
    dg::SceneNode head(std::size_t figure) const {
        return joints_[figure * joints_a_figure() + head_];
    }
    dg::Status pose(dg::SceneRef scene, std::size_t figure, double time);

    const dg::Model& model_;
    std::optional<std::size_t> clip_;
    std::vector<dg::SceneNode> stands_, joints_, plates_;
    // The head's node in the model, and which of its own axes are the model's front and top.
    std::size_t head_;
    Point forward_, up_;
    dg::SceneNode watched_;
    double duration_ = 0;
    std::vector<dg_transform> locals_;
    std::vector<bool> at_origin_;
    float half_width_;
};
