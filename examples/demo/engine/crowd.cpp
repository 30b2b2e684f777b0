#include "crowd.hpp"

#include "shape.hpp"
#include "text.hpp"

namespace {

constexpr float figure_size = 1.8f;
constexpr float spacing = 2.0f;
constexpr float jointed_distance = 40;
constexpr float plate_distance = 25;
constexpr Point plate_offset{0, 0.45f, 0};

std::vector<dg::Matrix4x4> worlds_at_rest(const dg::Template& figure) {
    dg::Scene scratch;
    std::vector<dg::Matrix4x4> worlds;
    for (const dg::SceneNode node : checked(scratch.instantiate(figure)))
        worlds.push_back(checked(scratch.world(node)));
    return worlds;
}

// The first node with "head" in its name, or else the highest that does not mirror itself, which
// would put its face at its back.
std::size_t find_head(const dg::Model& model, const std::vector<dg::Matrix4x4>& rest) {
    const dg::Template figure = model.hierarchy();
    std::size_t highest = 0;
    for (std::size_t node = 0; node < rest.size(); node++) {
        if (lower_case(checked(model.node_name(node))).find("head") != std::string::npos)
            return node;
        const float* scale = figure.locals[node].scale;
        if (std::min({scale[0], scale[1], scale[2]}) < 0) continue;
        if (column(rest[node], 3).y > column(rest[highest], 3).y) highest = node;
    }
    return highest;
}

// A direction of the model in a node's own axes. A node with no size keeps the model's.
Point in_own_axes(const dg::Matrix4x4& world, Point way) {
    const auto along = [&](std::size_t axis) { return dot(unit(column(world, axis)), way); };
    const Point own{along(0), along(1), along(2)};
    return length(own) > 0.5f ? own : way;
}

// A box around the joints all through the clip, whichever way the head is turned. The margin is for
// what lies between the samples.
dg::Aabb swept_bounds(const dg::Model& model, std::optional<std::size_t> clip, std::size_t head,
                      float margin) {
    constexpr int samples = 64;
    dg::Template figure = model.hierarchy();
    dg::Scene scratch;
    const auto joints = checked(scratch.instantiate(figure));
    dg::Aabb bounds;
    for (int sample = 0; sample <= (clip ? samples : 0); sample++) {
        if (clip) {
            const float share = static_cast<float>(sample) / samples;
            checked(
                model.sample(*clip, checked(model.clip(*clip)).duration * share, figure.locals));
            checked(scratch.set_locals(joints, figure.locals));
        }
        for (std::size_t joint = 0; joint < joints.size(); joint++) {
            std::size_t above = joint;
            while (above != head && above != dg::no_parent) above = figure.parents[above];
            const dg::Vec3 at = checked(scratch.position(joints[above == head ? head : joint]));
            const float reach =
                margin + length(point(checked(scratch.position(joints[joint]))) - point(at));
            for (std::size_t axis = 0; axis < 3; axis++) {
                if (!std::isfinite(std::abs(at[axis]) + reach)) continue;
                bounds.min[axis] = std::min(bounds.min[axis], at[axis] - reach);
                bounds.max[axis] = std::max(bounds.max[axis], at[axis] + reach);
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
    const std::size_t figures = std::max<std::size_t>(1, (nodes + size / 2) / (size + 2));
    const auto side = static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(figures))));
    // Files come in any unit, so a model is scaled by how far its nodes reach.
    const std::vector<dg::Matrix4x4> rest = worlds_at_rest(figure);
    std::vector<float> distances;
    for (const dg::Matrix4x4& world : rest) distances.push_back(length(column(world, 3)));
    const float reach = *std::max_element(distances.begin(), distances.end());
    const float scale = reach > 1e-6f && std::isfinite(reach) ? figure_size / reach : 1;
    for (const float distance : distances) at_origin_.push_back(distance * scale < 0.01f);
    half_width_ = static_cast<float>(side) * spacing / 2;
    if (clip) duration_ = checked(model.clip(*clip)).duration;
    // A glTF model faces +Z.
    head_ = find_head(model, rest);
    forward_ = in_own_axes(rest[head_], {0, 0, 1});
    up_ = in_own_axes(rest[head_], {0, 1, 0});
    const dg::Aabb bounds = swept_bounds(model, clip, head_, 0.2f / scale);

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
        const auto spawned = checked(scene.instantiate(figure, stand));
        joints_.insert(joints_.end(), spawned.begin(), spawned.end());
        locals_.insert(locals_.end(), figure.locals.begin(), figure.locals.end());

        const dg::SceneNode plate = plates_.emplace_back(checked(scene.spawn()));
        checked(scene.set_bounds(plate, dg::Aabb({-0.2f, -0.1f, -0.1f}, {0.2f, 0.1f, 0.1f})));
        checked(
            scene.set_representations(plate, {representation(Shape::plate).up_to(plate_distance)}));
        checked(scene.set_layers(plate, prop_layer));
    }
}

void Crowd::animate(dg::Graph& graph, dg::Attached world, Ordering ordering, dg::SceneNode watched,
                    dg::Atom time_atom, const dg::Audited<double>& time) {
    watched_ = watched;
    const std::size_t figures = stands_.size();
    // In a plain list, both constraints would come before the poses. The pose would then overwrite
    // the head's turn, so that is left out. The plate is moved by an early writer of the scene.
    const bool is_list = ordering == Ordering::creation;
    for (std::size_t figure = 0; figure < figures && !is_list; figure++) {
        auto look = dg::LookAt(head(figure), watched).forward(vec3(forward_)).up(vec3(up_));
        checked(graph.node("head looks").add(world, look));
    }
    for (std::size_t figure = 0; figure < figures; figure++) {
        const dg::SceneNode plate = plates_[figure], subject = head(figure);
        auto follows = graph.node("plate follows");
        if (is_list) {
            checked(follows.writes(world).add([=](dg::Context& context) {
                dg::SceneRef scene = context.scene(world);
                const Point place = point(checked(scene.position(subject))) + plate_offset;
                return scene.set_translation(plate, vec3(place));
            }));
        } else {
            checked(follows.add(world, dg::Follow(plate, subject).offset(vec3(plate_offset))));
        }
    }
    for (std::size_t figure = 0; figure < figures; figure++) {
        auto poses = graph.node("figure poses");
        poses.reads(time_atom).writes(dg::Part::subtree(world, stands_[figure]));
        checked(poses.add([this, world, figure, &time](dg::Context& context) {
            return pose(context.scene(world), figure, time.read(context));
        }));
    }
}

dg::Status Crowd::pose(dg::SceneRef scene, std::size_t figure, double time) {
    const std::size_t size = joints_a_figure(), first = figure * size;
    if (clip_) {
        const double own_time =
            duration_ > 0 ? std::fmod(time + scatter(figure, 3) * duration_, duration_) : 0;
        checked(model_.sample(*clip_, static_cast<float>(own_time), {&locals_[first], size}));
    }
    return scene.set_locals({&joints_[first], size}, {&locals_[first], size});
}

void Crowd::measure_lag(dg::SceneRef scene, CrowdLag& worst) const {
    const Point watched = point(checked(scene.position(watched_)));
    for (std::size_t figure = 0; figure < stands_.size(); figure++) {
        const dg::Matrix4x4 world = checked(scene.world(head(figure)));
        const Point plate = point(checked(scene.position(plates_[figure])));
        const float metres = length(plate - column(world, 3) - plate_offset);
        const Point gaze = unit(column(world, 0)) * forward_.x +
                           unit(column(world, 1)) * forward_.y +
                           unit(column(world, 2)) * forward_.z;
        const float chord = length(unit(gaze) - unit(watched - column(world, 3)));
        // A head that is scaled to nothing looks nowhere. That gives a NaN, which is passed over.
        worst.head_degrees =
            std::fmax(worst.head_degrees, 114.59f * std::asin(std::min(chord / 2, 1.0f)));
        worst.plate_metres = std::max(worst.plate_metres, metres);
    }
}
