// The game: depgraph moves everything, and one node hands the worlds to Irrlicht.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <deque>
#include <iostream>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

// One handler hears of every error, so no result needs a check.
#define DEPGRAPH_LOG_ERRORS
#include <depgraph.hpp>

#include "live.hpp"
#include "stage.hpp"

namespace {

constexpr dg::Duration period{1.0 / 60};
constexpr float tick_seconds = static_cast<float>(period.count());
// The screenshot's frames are out of step with the ticks, as a display's are.
constexpr dg::Duration screenshot_frame{1.0 / 144};
constexpr int screenshot_frames = 783;

constexpr float truck_speed = 10;
constexpr float rocket_speed = 28;
constexpr float hit_distance = 1.2f;
constexpr std::uint64_t reload_ticks = 24;
// Irrlicht looks along +Z, and a LookAt by default along -Z.
constexpr dg::Vec3 ahead{0, 0, 1};

void stop_on_error(const dg::Status& status) {
    dg::log_error(status);
    std::_Exit(1);
}

dg::Quat yaw(float angle) { return {0, std::sin(angle / 2), 0, std::cos(angle / 2)}; }

float distance(dg::Vec3 a, dg::Vec3 b) { return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]); }

dg::Status show_as(dg::SceneRef scene, dg::SceneNode node, Model model) {
    return scene.set_representations(node, {dg::Representation(static_cast<std::uint64_t>(model))});
}

class Game {
  public:
    explicit Game(Stage& stage, const char* project = ".") : assets_(stage, graph_, project) {
        graph_.set_job_system(dg::Pool());
        scene_.set_fixed_step(step_);
        add_truck();
        add_drones();
        add_camera();
        add_launcher();

        each_tick("smoke ages").writes(smoke_).add([this] {
            for (Puff& puff : puffs_) puff.age += tick_seconds;
            while (!puffs_.empty() && puffs_.front().age > Puff::life) puffs_.pop_front();
        });
        // Pinned, because Irrlicht is not thread-safe.
        graph_.node("present").pinned().reads(world_).reads(smoke_).add(
            [this, &stage](dg::Context& context) { present(context, stage); });
    }

    void run(dg::Duration elapsed) {
        assets_.update();
        scene_.set_delta_time(static_cast<float>(elapsed.count()));
        graph_.advance(step_, elapsed);
        graph_.run();
    }

    int repaints() const { return assets_.repaints(); }
    int hits() const { return hits_; }
    // Where the truck was last drawn, as the camera saw it.
    irr::core::vector3df truck_in_view() const { return truck_in_view_; }

  private:
    dg::NodeBuilder<dg_graph> each_tick(std::string_view name) {
        return graph_.node(name).group(step_);
    }

    float seconds(dg::Context& context) const {
        return static_cast<float>(context.ticks(step_)->total) * tick_seconds;
    }

    dg::SceneNode spawn(dg::SceneNode parent, dg::Vec3 at) {
        const dg::SceneNode node = scene_.spawn(parent, dg::Transform(at));
        scene_.set_interpolated(node, true);
        return node;
    }

    void add_truck() {
        show_as(scene_, truck_, Model::truck);
        const auto drive = [this](dg::Context& context) {
            const float angle = seconds(context) * truck_speed / road_radius;
            const dg::Vec3 at{road_radius * std::cos(angle), 0, road_radius * std::sin(angle)};
            return context.scene(world_).set_local(truck_, dg::Transform(at, yaw(-angle)));
        };
        each_tick("drive").writes(dg::Part::local(world_, truck_)).add(drive);
    }

    void add_drones() {
        const dg::SceneNode flock = spawn({}, {road_radius, 9, 30});
        each_tick("flock flees").add(world_, dg::Follow(flock, truck_).local_offset({-2, 7, 34}));
        for (const float phase : {0.0f, 2.1f, 4.2f}) {
            const dg::SceneNode drone = drones_.emplace_back(spawn(flock, {}));
            show_as(scene_, drone, Model::drone);
            const auto circle = [this, drone, phase](dg::Context& context) {
                const float angle = phase + 0.6f * seconds(context);
                const dg::Vec3 at{15 * std::cos(angle), 2 * std::sin(2 * angle),
                                  6 * std::sin(angle)};
                return context.scene(world_).set_translation(drone, at);
            };
            each_tick("drone circles").writes(dg::Part::translation(world_, drone)).add(circle);
        }
    }

    // The camera moves every frame. Outside the step, it follows the truck as that is drawn.
    void add_camera() {
        const dg::SceneNode focus = spawn(truck_, {0, 3.5f, 7});
        graph_.node("camera chases")
            .add(world_, dg::Follow(camera_, truck_).local_offset({8, 4, -6}).half_life(0.2f));
        graph_.node("camera aims").add(world_, dg::LookAt(camera_, focus).forward(ahead));
    }

    void add_launcher() {
        const dg::SceneNode launcher = spawn(truck_, {0, 2.4f, -1.2f});
        const dg::SceneNode muzzle = spawn(launcher, {0, 0, 1.5f});
        show_as(scene_, launcher, Model::launcher);
        each_tick("launcher aims").add(world_, dg::LookAt(launcher, drones_[0]).forward(ahead));

        const auto trigger = [this, muzzle](dg::Context& context) {
            const std::uint64_t tick = context.ticks(step_)->total;
            if (tick % reload_ticks != 0) return;
            const dg::Vec3 from = context.scene(world_).position(muzzle);
            fire(context, from, drones_[tick / reload_ticks % drones_.size()]);
        };
        // Reading the muzzle's position is enough to run after the truck and the launcher move.
        each_tick("fire").reads(dg::Part::position(world_, muzzle)).add(trigger);
    }

    // A node that is added in a tick joins that step, so none of these names it.
    void fire(dg::Context& context, dg::Vec3 from, dg::SceneNode drone) {
        const dg::SceneNode rocket = context.spawn(world_, {}, dg::Transform(from));
        context.edit(world_, [rocket](dg::SceneRef scene) {
            scene.set_interpolated(rocket, true);
            return show_as(scene, rocket, Model::rocket);
        });

        // A constraint's offset is fixed, so the rocket gets its arc from a lure that sinks.
        const dg::SceneNode lure = context.spawn(world_, drone);
        context.node("rocket flies").add(world_, dg::Follow(rocket, lure).max_speed(rocket_speed));
        context.node("rocket aims").add(world_, dg::LookAt(rocket, lure).forward(ahead));
        const auto sink = [this, lure, height = 14.0f](dg::Context& own) mutable {
            height = std::max(height - 11 * tick_seconds, 0.0f);
            return own.scene(world_).set_translation(lure, {0, height, 0});
        };
        const dg::Node sinks =
            context.node("lure sinks").writes(dg::Part::translation(world_, lure)).add(sink);

        const auto burn = [this, rocket, drone, lure, sinks](dg::Context& own) {
            const dg::SceneRef scene = own.scene(world_);
            const dg::Vec3 at = scene.position(rocket);
            const bool has_hit = distance(at, scene.position(drone)) < hit_distance;
            puffs_.push_back({{at[0], at[1], at[2]}, has_hit});
            if (!has_hit) return;

            hits_++;
            // The two constraints remove themselves once the rocket is gone.
            own.despawn(world_, rocket);
            own.despawn(world_, lure);
            own.remove(sinks);
            own.remove(own.this_node());
        };
        context.node("rocket burns")
            .reads(dg::Part::position(world_, rocket))
            .reads(dg::Part::position(world_, drone))
            .writes(smoke_)
            .writes(score_)
            .add(burn);
    }

    void present(dg::Context& context, Stage& stage) {
        const dg::SceneRef scene = context.scene(world_);
        dg::View view;
        view.fraction = context.ticks(step_)->fraction;
        // The view has no frustum, because Irrlicht culls what it draws.
        scene.cull(view, viewer_, draws_);

        stage.clear();
        const irr::core::matrix4 eye = matrix(scene.view_world(view, viewer_, camera_));
        stage.look_from(eye);
        truck_in_view_ =
            matrix(scene.view_world(view, viewer_, truck_)).getTranslation() - eye.getTranslation();
        eye.inverseRotateVect(truck_in_view_);
        for (const dg::Draw& draw : draws_) {
            stage.show(static_cast<Model>(draw.representation), matrix(draw.world));
        }
        for (const Puff& puff : puffs_) stage.show(puff);
    }

    // Both libraries keep the translation at 12, 13 and 14, so nothing is transposed.
    static irr::core::matrix4 matrix(const dg::Matrix4x4& world) {
        return irr::core::matrix4().setM(world.data());
    }

    dg::Graph graph_;
    LiveAssets assets_;
    dg::Scene scene_;
    const dg::Attached world_ = graph_.attach("world", scene_);
    const dg::Node step_ = graph_.add_fixed_step("simulation", period, 8);
    const dg::SceneNode truck_ = spawn({}, {road_radius, 0, 0});
    const dg::SceneNode camera_ = spawn({}, {road_radius, 6, -14});
    std::vector<dg::SceneNode> drones_;

    // The writers of an atom take turns, so the data that it names needs no lock.
    const dg::Atom smoke_ = graph_.atom("smoke");
    std::deque<Puff> puffs_;
    const dg::Atom score_ = graph_.atom("score");
    int hits_ = 0;

    dg::Viewer viewer_;
    std::vector<dg::Draw> draws_;
    irr::core::vector3df truck_in_view_;
};

// With `pictures`, it saves one after each of the truck's first two paints, and ends.
void play(const char* project, const char* pictures) {
    Stage stage(1);
    Game game(stage, project);
    int saved = 0;
    for (auto last = std::chrono::steady_clock::now(); stage.is_open();) {
        const auto now = std::chrono::steady_clock::now();
        game.run(now - std::exchange(last, now));
        stage.draw();
        if (pictures && game.repaints() > saved)
            stage.save(pictures + std::to_string(++saved) + ".png");
        if (saved == 2) return;
    }
}

void take_screenshot(const char* path) {
    Stage stage(2);
    Game game(stage);
    float jitter = 0;
    for (int frame = 0; frame < screenshot_frames; frame++) {
        const irr::core::vector3df before = game.truck_in_view();
        game.run(screenshot_frame);
        // By then the camera has caught up.
        if (frame > screenshot_frames / 2)
            jitter = std::max(jitter, game.truck_in_view().getDistanceFrom(before));
    }
    stage.draw();
    stage.save(path);
    std::cout << game.hits() << " rockets hit, and the truck shook by " << jitter << '\n';
    if (jitter > 0.005f) throw std::runtime_error("the truck shakes in front of the camera");
    if (game.hits() == 0) throw std::runtime_error("every rocket missed");
}

}  // namespace

int main(int count, char** arguments) try {
    dg::set_error_handler(stop_on_error);
    if (count == 1) {
        play(".", nullptr);
    } else if ((count == 3 || count == 4) && std::string_view(arguments[1]) == "--project") {
        play(arguments[2], arguments[3]);
    } else if (count == 3 && std::string_view(arguments[1]) == "--screenshot") {
        take_screenshot(arguments[2]);
    } else {
        std::cerr << "usage: rockets [--project FOLDER [PICTURE_PREFIX] | --screenshot FILE.png]\n";
        return 2;
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << "rockets: " << error.what() << '\n';
    return 1;
}
