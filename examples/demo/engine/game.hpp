// The frame: clock, input, animation, transforms, a chase camera and a renderer, as graph nodes.
#pragma once

#include "crowd.hpp"

enum class Ordering {
    // As an engine with a plain list of updates runs them.
    creation,
    // As what they declare demands.
    graph,
};

class Game {
  public:
    static constexpr double frame_seconds = 1.0 / 60;

    Game(const dg::Model& model, std::optional<std::size_t> clip, std::size_t nodes,
         Ordering ordering, dg::JobSystem& jobs);

    void run_frame() { checked(graph_.run()); }

    const dg::Graph& graph() const { return graph_; }
    const dg::Scene& scene() const { return scene_; }
    const Crowd& crowd() const { return crowd_; }
    // What the renderer last had: the joints' worlds and the camera's.
    const std::vector<dg::Matrix3x4>& drawn_joints() const { return drawn_joints_; }
    const dg::Matrix4x4& drawn_camera() const { return drawn_camera_; }
    // The furthest that the renderer has seen the camera from its place behind the hero, in metres.
    float worst_lag() const { return worst_lag_; }

  private:
    void steer();
    dg::Status animate(dg::Context& context);
    dg::Status chase(dg::Context& context);
    dg::Status render(dg::Context& context);

    dg::Scene scene_;
    Crowd crowd_;
    dg::SceneNode hero_, camera_;
    dg::Graph graph_;
    dg::Attached world_;

    double time_ = 0;
    float heading_ = 0;
    Point hero_position_{};

    std::vector<dg::Matrix3x4> drawn_joints_;
    dg::Matrix4x4 drawn_camera_{};
    float worst_lag_ = 0;
};
