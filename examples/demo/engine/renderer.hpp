// Culls through the draw list, and fills the buffers that a GPU would get.
#pragma once

#include "crowd.hpp"

class Renderer {
  public:
    // The picture's size and the focal length, in pixels.
    static constexpr int width = 1280, height = 720;
    static constexpr float focus = 720;
    static constexpr float near_plane = 0.5f;

    Renderer(const Crowd& crowd, bool culls) : crowd_(crowd), culls_(culls) {}

    dg::Status render(dg::Context& context, dg::SceneRef scene, dg::SceneNode camera);

    const dg::Matrix4x4& camera() const { return camera_; }
    const std::vector<dg::Draw>& figures() const { return figures_; }
    // The worlds of those figures' joints, figure after figure.
    const std::vector<dg::Matrix3x4>& joints() const { return joints_; }
    // Rockets and drones.
    const std::vector<dg::Draw>& props() const { return props_; }

  private:
    const Crowd& crowd_;
    bool culls_;
    dg::Viewer viewer_;
    dg::Matrix4x4 camera_{};
    std::vector<dg::Draw> figures_, props_;
    std::vector<dg::Matrix3x4> joints_;
};
