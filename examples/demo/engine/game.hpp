// The frame: clock, input, a crowd, a hero, its chase camera, rockets, transforms and a renderer,
// as graph nodes.
#pragma once

#include "options.hpp"
#include "renderer.hpp"
#include "rockets.hpp"

class Game {
  public:
    static constexpr double frame_seconds = 1.0 / 60;

    Game(const dg::Model& model, std::optional<std::size_t> clip, const Options& options,
         Ordering ordering, dg::JobSystem& jobs);

    void run_frame() { checked(graph_.run()); }
    // Looks at the crowd as the last frame has drawn it.
    void measure_crowd_lag() { crowd_.measure_lag(scene_, crowd_lag_); }

    const dg::Graph& graph() const { return graph_; }
    const dg::Scene& scene() const { return scene_; }
    const Crowd& crowd() const { return crowd_; }
    const Rockets& rockets() const { return rockets_; }
    const Renderer& renderer() const { return renderer_; }
    // The furthest that the renderer has seen the camera from its place behind the hero, in metres.
    float worst_lag() const { return worst_lag_; }
    CrowdLag crowd_lag() const { return crowd_lag_; }

  private:
    void add_camera(bool knows_its_subject);
    void steer(dg::Context& context);
    dg::Status move_hero(dg::Context& context);
    dg::Status render(dg::Context& context);

    dg::Scene scene_;
    Crowd crowd_;
    dg::SceneNode hero_, camera_;
    dg::Graph graph_;
    dg::Attached world_;
    Rockets rockets_;
    Renderer renderer_;

    // The audit sees each use of these two, and holds it against the declarations of their atoms.
    dg::Atom time_atom_ = checked(graph_.atom("time")),
             heading_atom_ = checked(graph_.atom("heading"));
    dg::Audited<double> time_{time_atom_};
    dg::Audited<float> heading_{heading_atom_};
    float worst_lag_ = 0;
    CrowdLag crowd_lag_;
};
