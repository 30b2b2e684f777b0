#include "game.hpp"

namespace {

constexpr std::size_t captured_frames = 30;
constexpr float hero_speed = 12;
constexpr float ring_turn_rate = 0.8f;
constexpr Point camera_offset{1.4f, 2.6f, -4.2f};

Point camera_place(dg::SceneRef scene, dg::SceneNode hero) {
    return point(checked(scene.position(hero))) + camera_offset;
}

}  // namespace

Game::Game(const dg::Model& model, std::optional<std::size_t> clip, const Options& options,
           Ordering ordering, dg::JobSystem& jobs)
    : crowd_(scene_, model, clip, options.nodes),
      hero_(checked(scene_.spawn({}, dg::Transform({0, 0, -crowd_.half_width()})))),
      camera_(checked(scene_.spawn())),
      world_(checked(graph_.attach("world", scene_))),
      rockets_(graph_, scene_, world_, hero_),
      renderer_(crowd_, options.culls) {
    checked(scene_.set_parent(crowd_.stands().front(), hero_));
    checked(scene_.set_delta_time(static_cast<float>(frame_seconds)));
    checked(scene_.set_name(hero_, "hero"));
    checked(scene_.set_name(camera_, "camera"));
    checked(graph_.set_job_system(jobs));
    if (ordering == Ordering::graph) {
        checked(graph_.set_audit(options.audits));
        checked(graph_.set_history(options.capture ? captured_frames : 0));
    }
    const dg::Atom time = time_atom_, heading = heading_atom_;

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
    using dg::Access, dg::Context, dg::Part;
    // The camera is made before what it follows, as easily happens.
    add_camera(ordering == Ordering::graph && !options.forgets_camera_edge);
    add("clock", {Access::write(time)},
        [this](Context& context) { time_.write(context) += frame_seconds; });
    add("input", {Access::read(time), Access::write(heading)},
        [this](Context& context) { steer(context); });
    crowd_.animate(graph_, world_, ordering, rockets_.ring(), time, time_);
    add("hero", {Access::read(heading), Access::write(Part::local(world_, hero_))},
        [this](Context& context) { return move_hero(context); });
    add("drones", {Access::read(time), Access::write(Part::rotation(world_, rockets_.ring()))},
        [this](Context& context) {
            return context.scene(world_).set_rotation(
                rockets_.ring(), yaw(ring_turn_rate * static_cast<float>(time_.read(context))));
        });
    add("transforms", {Access::write_late(world_)},
        [this](Context& context) { return context.scene(world_).checkpoint(); });
    add("renderer", {Access::read(world_)}, [this](Context& context) { return render(context); });
    // Each node then runs as early as it can, whatever the order of the edits above.
    checked(graph_.compact());
}

void Game::add_camera(bool knows_its_subject) {
    auto follows = graph_.node("camera follows");
    if (knows_its_subject) {
        checked(follows.add(world_, dg::Follow(camera_, hero_).offset(vec3(camera_offset))));
    } else {
        // The same move, with nothing to tell the graph what it follows.
        checked(follows.writes(world_).add([this](dg::Context& context) {
            dg::SceneRef scene = context.scene(world_);
            return scene.set_translation(camera_, vec3(camera_place(scene, hero_)));
        }));
    }
    const dg::SceneNode head = checked(scene_.spawn(hero_, dg::Transform({0, 1.8f, 0})));
    checked(graph_.node("camera aims").add(world_, dg::LookAt(camera_, head)));
}

// A player who weaves a little, down the lane.
void Game::steer(dg::Context& context) {
    heading_.write(context) = 0.15f * static_cast<float>(std::cos(time_.read(context) * 3));
}

dg::Status Game::move_hero(dg::Context& context) {
    dg::SceneRef scene = context.scene(world_);
    const float heading = heading_.read(context);
    const Point step = Point{std::sin(heading), 0, std::cos(heading)} *
                       (hero_speed * static_cast<float>(frame_seconds));
    const Point place = point(checked(scene.translation(hero_))) + step;
    return scene.set_local(hero_, dg::Transform(vec3(place), yaw(heading)));
}

dg::Status Game::render(dg::Context& context) {
    const dg::SceneRef scene = context.scene(world_);
    const Point lag = point(checked(scene.position(camera_))) - camera_place(scene, hero_);
    worst_lag_ = std::max(worst_lag_, length(lag));
    return renderer_.render(context, scene, camera_);
}
