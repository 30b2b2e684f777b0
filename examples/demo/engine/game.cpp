#include "game.hpp"

namespace {

constexpr float hero_speed = 12;
constexpr float pi = 3.14159265f;

Point camera_place(const dg::Matrix4x4& hero) { return column(hero, 3) + Point{1.4f, 2.6f, -4.2f}; }

}  // namespace

Game::Game(const dg::Model& model, std::optional<std::size_t> clip, std::size_t nodes,
           Ordering ordering, dg::JobSystem& jobs)
    : crowd_(scene_, model, clip, nodes),
      hero_(crowd_.stands().front()),
      camera_(checked(scene_.spawn())),
      hero_position_{0, 0, -crowd_.half_width()},
      drawn_joints_(crowd_.joints().size()) {
    checked(scene_.set_translation(hero_, {0, 0, hero_position_.z}));
    checked(graph_.set_job_system(jobs));
    world_ = checked(graph_.attach("world", scene_));
    const dg::Atom time = checked(graph_.atom("time")), heading = checked(graph_.atom("heading"));

    // Early writers of a scene run in creation order, so a plain list is all early writers.
    const auto add = [&](const char* name, std::initializer_list<dg::Access> accesses, auto body) {
        auto builder = graph_.node(name);
        if (ordering == Ordering::creation) {
            builder.writes(world_);
        } else {
            for (const dg::Access& access : accesses) builder.declare(access);
        }
        checked(builder.add(body));
    };
    using dg::Access, dg::Context;
    // The camera is made before what it follows, as easily happens.
    add("camera", {Access::write_late(world_)},
        [this](Context& context) { return chase(context); });
    add("clock", {Access::write(time)}, [this] { time_ += frame_seconds; });
    add("input", {Access::read(time), Access::write(heading)}, [this] { steer(); });
    add("animation", {Access::read(time), Access::read(heading), Access::write(world_)},
        [this](Context& context) { return animate(context); });
    add("transforms", {Access::write(world_)},
        [this](Context& context) { return context.scene(world_).checkpoint(); });
    add("renderer", {Access::read(world_)}, [this](Context& context) { return render(context); });
}

// A player who weaves a little, down the lane.
void Game::steer() { heading_ = 0.15f * static_cast<float>(std::cos(time_ * 3)); }

dg::Status Game::animate(dg::Context& context) {
    dg::SceneRef scene = context.scene(world_);
    const float step = hero_speed * static_cast<float>(frame_seconds);
    hero_position_ = hero_position_ + Point{std::sin(heading_), 0, std::cos(heading_)} * step;
    checked(scene.set_translation(hero_, {hero_position_.x, 0, hero_position_.z}));
    checked(scene.set_rotation(hero_, yaw_pitch(heading_)));
    return crowd_.animate(context, scene, time_);
}

dg::Status Game::chase(dg::Context& context) {
    dg::SceneRef scene = context.scene(world_);
    const Point place = camera_place(checked(scene.world(hero_)));
    return scene.set_local(
        camera_, dg::Transform({place.x, place.y, place.z}, yaw_pitch(pi - 0.32f, -0.27f)));
}

// It fills the buffer that a GPU would get.
dg::Status Game::render(dg::Context& context) {
    const dg::SceneRef scene = context.scene(world_);
    drawn_camera_ = checked(scene.world(camera_));
    const Point lag = column(drawn_camera_, 3) - camera_place(checked(scene.world(hero_)));
    worst_lag_ = std::max(worst_lag_, length(lag));
    // In a plain list the renderer is a writer too, so nothing has cleaned the scene for it.
    checked(context.scene(world_).checkpoint());
    return context.parallel_for(drawn_joints_.size(), 4096,
                                [&](std::size_t begin, std::size_t end) {
                                    return scene.export_3x4({&crowd_.joints()[begin], end - begin},
                                                            {&drawn_joints_[begin], end - begin});
                                });
}
