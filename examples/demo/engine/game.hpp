// The frame: clock, input, animation, a hero, its chase camera, rockets, transforms and a renderer,
// as graph nodes.
#pragma once

#include "options.hpp"
#include "renderer.hpp"
#include "rockets.hpp"

enum class Ordering {
    // As an engine with a plain list of updates runs them.
    creation,
    // As what they declare demands.
    graph,
};

class Game {
  public:
    static constexpr double frame_seconds = 1.0 / 60;

    Game(const dg::Model& model, std::optional<std::size_t> clip, const Options& options,
         Ordering ordering, dg::JobSystem& jobs);

    void run_frame() { checked(graph_.run()); }

    const dg::Graph& graph() const { return graph_; }
    const dg::Scene& scene() const { return scene_; }
    const Crowd& crowd() const { return crowd_; }
    const Rockets& rockets() const { return rockets_; }
    const Renderer& renderer() const { return renderer_; }
    // The furthest that the renderer has seen the camera from its place behind the hero, in metres.
    float worst_lag() const { return worst_lag_; }

  private:
    void add_camera(Ordering ordering);
    void steer();
    dg::Status move_hero(dg::SceneRef scene);
    dg::Status render(dg::Context& context);

    dg::Scene scene_;
    Crowd crowd_;
    dg::SceneNode hero_, camera_;
    dg::Graph graph_;
    dg::Attached world_;
    Rockets rockets_;
    Renderer renderer_;

    double time_ = 0;
    float heading_ = 0;
    float worst_lag_ = 0;
};
