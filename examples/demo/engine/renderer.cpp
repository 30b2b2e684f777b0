#include "renderer.hpp"

#include "shape.hpp"

namespace {

// Perspective with reversed depth and no far plane, for a camera with no scale.
dg::Matrix4x4 view_projection(const dg::Matrix4x4& camera) {
    const Point rows[] = {column(camera, 0) * (2 * Renderer::focus / Renderer::width),
                          column(camera, 1) * (2 * Renderer::focus / Renderer::height),
                          {0, 0, 0},
                          column(camera, 2) * -1};
    dg::Matrix4x4 matrix{};
    for (std::size_t row = 0; row < 4; row++) {
        matrix[row] = rows[row].x;
        matrix[4 + row] = rows[row].y;
        matrix[8 + row] = rows[row].z;
        matrix[12 + row] = -dot(rows[row], column(camera, 3));
    }
    matrix[14] = Renderer::near_plane;
    return matrix;
}

}  // namespace

dg::Status Renderer::render(dg::Context& context, dg::SceneRef scene, dg::SceneNode camera) {
    camera_ = checked(scene.world(camera));
    dg::View view;
    view.eye = vec3(column(camera_, 3));
    view.hysteresis = 0.1f;
    if (culls_) {
        view.frustum =
            checked(dg::Frustum::from_matrix(view_projection(camera_), dg::Depth::zero_to_one));
    }
    view.layers = figure_layer;
    checked(scene.cull(view, viewer_, figures_));
    view.layers = prop_layer;
    checked(scene.cull(view, viewer_, props_));

    const std::size_t size = crowd_.joints_a_figure();
    joints_.resize(figures_.size() * size);
    return context.parallel_for(
        figures_.size(), 4096 / size + 1, [&](std::size_t begin, std::size_t end) {
            for (std::size_t index = begin; index < end; index++) {
                const dg::SceneNode* first = &crowd_.joints()[figures_[index].user_state * size];
                checked(scene.export_3x4({first, size}, {&joints_[index * size], size}));
            }
        });
}
