#include "crowd.hpp"

#include "shape.hpp"

namespace {

constexpr float figure_size = 1.8f;
constexpr float spacing = 2.0f;
constexpr float jointed_distance = 40;

std::vector<float> distances_at_rest(const dg::Template& figure) {
    dg::Scene scratch;
    std::vector<float> distances;
    for (const dg::SceneNode node : checked(scratch.instantiate(figure)).value()) {
        distances.push_back(length(column(checked(scratch.world(node)), 3)));
    }
    return distances;
}

// A box around the joints all through the clip. The margin is for what lies between the samples.
dg::Aabb swept_bounds(const dg::Model& model, std::optional<std::size_t> clip, float margin) {
    constexpr int samples = 64;
    dg::Template figure = model.hierarchy();
    dg::Scene scratch;
    const auto joints = checked(scratch.instantiate(figure)).value();
    dg::Aabb bounds;
    for (int sample = 0; sample <= (clip ? samples : 0); sample++) {
        if (clip) {
            const float share = static_cast<float>(sample) / samples;
            checked(
                model.sample(*clip, checked(model.clip(*clip))->duration * share, figure.locals));
            checked(scratch.set_locals(joints, figure.locals));
        }
        for (const dg::SceneNode joint : joints) {
            const dg::Vec3 at = checked(scratch.position(joint));
            for (std::size_t axis = 0; axis < 3; axis++) {
                if (!std::isfinite(std::abs(at[axis]) + margin)) continue;
                bounds.min[axis] = std::min(bounds.min[axis], at[axis] - margin);
                bounds.max[axis] = std::max(bounds.max[axis], at[axis] + margin);
            }
        }
    }
    return bounds;
}

// A number from 0 up to 1 that looks random, and is the same in every run.
float scatter(std::size_t figure, std::uint32_t purpose) {
    std::uint32_t bits = (static_cast<std::uint32_t>(figure) * 4 + purpose) * 0x9e3779b9u;
    bits = (bits ^ bits >> 15) * 0x85ebca6bu;
    return static_cast<float>(bits >> 8) / (1 << 24);
}

}  // namespace

Crowd::Crowd(dg::SceneRef scene, const dg::Model& model, std::optional<std::size_t> clip,
             std::size_t nodes)
    : model_(model), clip_(clip) {
    const dg::Template figure = model.hierarchy();
    const std::size_t size = figure.locals.size();
    const std::size_t figures = std::max<std::size_t>(1, (nodes + size / 2) / (size + 1));
    const auto side = static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(figures))));
    // Files come in any unit, so a model is scaled by how far its nodes reach.
    const std::vector<float> distances = distances_at_rest(figure);
    const float reach = *std::max_element(distances.begin(), distances.end());
    const float scale = reach > 1e-6f && std::isfinite(reach) ? figure_size / reach : 1;
    for (const float distance : distances) at_origin_.push_back(distance * scale < 0.01f);
    half_width_ = static_cast<float>(side) * spacing / 2;
    const dg::Aabb bounds = swept_bounds(model, clip, 0.2f / scale);

    for (std::size_t index = 0; index < figures; index++) {
        float x =
            (static_cast<float>(index % side) + scatter(index, 0) * 0.6f) * spacing - half_width_;
        const float z =
            (static_cast<float>(index / side) + scatter(index, 1) * 0.6f) * spacing - half_width_;
        x += std::copysign(spacing, x);
        const dg::Transform place({x, 0, z}, yaw(scatter(index, 2) * 6.283f),
                                  {scale, scale, scale});
        const dg::Transform upright({0, 0, 0}, yaw(0), {scale, scale, scale});
        const dg::SceneNode stand = checked(scene.spawn({}, index == 0 ? upright : place));
        stands_.push_back(stand);
        checked(scene.set_bounds(stand, bounds));
        checked(scene.set_representations(
            stand, {representation(Shape::jointed_figure).up_to(jointed_distance),
                    representation(Shape::plain_figure)}));
        checked(scene.set_user_state(stand, index));
        const auto spawned = checked(scene.instantiate(figure, stand)).value();
        joints_.insert(joints_.end(), spawned.begin(), spawned.end());
        locals_.insert(locals_.end(), figure.locals.begin(), figure.locals.end());
    }
}

dg::Status Crowd::animate(dg::Context& context, dg::SceneRef scene, double time) {
    if (clip_) {
        const std::size_t size = joints_a_figure();
        const double duration = checked(model_.clip(*clip_)).value().duration;
        checked(context.parallel_for(
            stands_.size(), 2000 / size + 1, [&](std::size_t begin, std::size_t end) {
                for (std::size_t index = begin; index < end; index++) {
                    const double own_time =
                        duration > 0 ? std::fmod(time + scatter(index, 3) * duration, duration) : 0;
                    checked(model_.sample(*clip_, static_cast<float>(own_time),
                                          {&locals_[index * size], size}));
                }
            }));
    }
    return scene.set_locals(joints_, locals_);
}
