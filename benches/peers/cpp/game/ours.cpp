// The games with depgraph, through the C++ wrapper: each object declares what it reads and moves.
#include <bit>
#include <depgraph.hpp>

#include "script.hpp"

namespace {

using dg::Part, dg::SceneNode;

void check(const dg::Status& status) {
    if (status.ok()) return;
    std::cerr << "error: " << status.message() << '\n';
    std::exit(2);
}

template <class T>
T get(dg::Result<T> result) {
    check(result);
    return std::move(result).value();
}

dg::Vec3 ours(glm::vec3 value) { return {value.x, value.y, value.z}; }
dg::Quat ours(glm::quat value) { return {value.x, value.y, value.z, value.w}; }
glm::vec3 vec3(const dg::Vec3& value) { return {value[0], value[1], value[2]}; }
glm::mat4 mat4(const dg::Matrix4x4& value) { return std::bit_cast<glm::mat4>(value); }

// A scene in a graph. The renderer reads all of it, so each frame ends with every world computed.
struct Game {
    explicit Game(const Script& its_script) : script(its_script) {
        if (script.threads > 1) check(graph.set_job_system(dg::Pool(script.threads)));
        check(graph.node("render").reads(world).add([] {}));
    }

    SceneNode spawn(SceneNode parent, glm::vec3 place) {
        return get(scene.spawn(parent, dg::Transform(ours(place))));
    }

    template <class Builder>
    dg::Node add_driver(Builder&& builder, SceneNode node, std::size_t mover) {
        return get(builder.writes(Part::local(world, node)).add([=, this](dg::Context& context) {
            const dg::Transform local(ours(script.place(mover, frame)),
                                      ours(script.turn(mover, frame)));
            return context.scene(world).set_local(node, local);
        }));
    }

    void run(std::size_t number) {
        frame = number;
        check(graph.run());
    }

    void print_worlds(const std::vector<SceneNode>& nodes) {
        for (const SceneNode node : nodes) print(mat4(get(scene.world(node))));
    }

    const Script& script;
    dg::Scene scene;
    dg::Graph graph;
    dg::Attached world = get(graph.attach("world", scene));
    std::size_t frame = 0;
};

class Battle : Game {
  public:
    explicit Battle(const Script& its_script) : Game(its_script) {
        if (script.has("step")) step_ = get(graph.add_fixed_step("step", period, 1));
        const SceneNode root = script.has("root") ? spawn({}, {0, 0, 0}) : SceneNode();
        if (script.has("root")) add_driver(node("root", false), root, 0);
        for (std::size_t index = 0; index < tank_count; index++) {
            hulls_.push_back(spawn(root, script.points[index]));
            turrets_.push_back(spawn(hulls_.back(), turret_place));
            barrels_.push_back(spawn(turrets_.back(), barrel_place));
        }
        for (std::size_t index = 0; index < tank_count; index++) {
            aims_.push_back(add_look_at(turrets_[index], hulls_[script.tank_targets[index]], true));
            drivers_.push_back(add_driver(node("drive", is_quiet_), hulls_[index], index));
            rockets_.push_back(
                launch(root, script.points[tank_count + index], script.rocket_targets[index]));
        }
    }

    void play() {
        const bool churns = script.has("churn"), has_step = script.has("step");
        const bool some_move = script.has("quiet");
        const auto play_frame = [&](std::size_t number) {
            if (churns) churn(number);
            for (std::size_t tank = number % 100; some_move && tank < tank_count; tank += 100)
                check(graph.mark_dirty(drivers_[tank]));
            if (has_step) check(graph.advance(step_, period));
            run(number);
        };
        dg::SavedState saved;
        const auto roll_back = [&](std::size_t) {
            check(graph.save(saved));
            check(scene.set_translation(hulls_[0], {0, 0, 0}));
            check(graph.restore(saved));
        };
        const bool rolls_back = script.has("rollback");
        if (rolls_back) play_frame(0);
        serve([&](std::size_t number) { rolls_back ? roll_back(number) : play_frame(number); },
              [&] {
                  print_worlds(barrels_);
                  for (const Rocket& rocket : rockets_) print_worlds({rocket.body});
              });
    }

  private:
    static constexpr std::chrono::nanoseconds period{16'666'667};

    struct Rocket {
        SceneNode body;
        dg::Node chase, face;
    };

    auto node(const char* name, bool is_on_change) -> decltype(graph.node(name)) {
        auto builder = graph.node(name);
        builder.group(step_);
        if (is_on_change) builder.on_change();
        return builder;
    }

    dg::Node add_look_at(SceneNode own, SceneNode subject, bool has_parent) {
        auto builder = node("aim", own_are_on_change_);
        if (!has_own_nodes_) return get(builder.add(world, dg::LookAt(own, subject)));
        builder.reads(Part::position(world, subject)).reads(Part::position(world, own));
        if (has_parent) builder.reads(Part::parent_world(world, own));
        builder.writes(Part::rotation(world, own));
        return get(builder.add([=, this](dg::Context& context) {
            dg::SceneRef parts = context.scene(world);
            const glm::vec3 way =
                vec3(get(parts.position(subject))) - vec3(get(parts.position(own)));
            const glm::quat turn =
                has_parent ? facing(way, mat4(get(parts.parent_world(own)))) : facing(way);
            return parts.set_rotation(own, ours(turn));
        }));
    }

    // In a quiet battle, a rocket has no limit to its speed, and so hovers over its turret.
    dg::Node add_follow(SceneNode own, SceneNode subject) {
        auto builder = node("chase", own_are_on_change_);
        if (!has_own_nodes_) {
            auto follow = dg::Follow(own, subject).offset(ours(rocket_offset));
            return get(builder.add(world, is_quiet_ ? follow : follow.max_speed(rocket_speed)));
        }
        builder.reads(Part::position(world, subject)).writes(Part::translation(world, own));
        return get(builder.add([=, this](dg::Context& context) {
            dg::SceneRef parts = context.scene(world);
            glm::vec3 place = vec3(get(parts.position(subject))) + rocket_offset;
            if (!is_quiet_) place = step_toward(vec3(get(parts.translation(own))), place);
            return parts.set_translation(own, ours(place));
        }));
    }

    Rocket launch(SceneNode parent, glm::vec3 place, std::size_t target) {
        const SceneNode body = spawn(parent, place);
        return {body, add_follow(body, turrets_[target]),
                add_look_at(body, turrets_[target], false)};
    }

    void churn(std::size_t number) {
        for (const Swap& swap : script.swaps(number)) {
            Rocket& rocket = rockets_[swap.rocket];
            check(graph.remove(rocket.chase));
            check(graph.remove(rocket.face));
            check(scene.despawn(rocket.body));
            rocket = launch({}, script.points[swap.point], swap.rocket_target);
            check(graph.set_subject(aims_[swap.tank], hulls_[swap.tank_target]));
        }
    }

    const bool is_quiet_ = script.has("quiet") || script.has("idle");
    const bool has_own_nodes_ = script.has("own"), own_are_on_change_ = script.has("on-change");
    dg::Node step_;
    std::vector<SceneNode> hulls_, turrets_, barrels_;
    std::vector<dg::Node> drivers_, aims_;
    std::vector<Rocket> rockets_;
};

void chains(const Script& script) {
    Game game(script);
    std::vector<SceneNode> links(chain_count * chain_length);
    for (SceneNode& link : links) link = game.spawn({}, {0, 0, 0});
    // From the tails, so that the order of creation is the wrong one.
    for (std::size_t index = links.size(); index-- > 0;) {
        if (index % chain_length == 0) {
            game.add_driver(game.graph.node("lead"), links[index], index / chain_length);
        } else {
            auto follow = dg::Follow(links[index], links[index - 1]).offset(ours(link_offset));
            check(game.graph.node("follow").add(game.world, follow));
        }
    }
    serve([&](std::size_t frame) { game.run(frame); }, [&] { game.print_worlds(links); });
}

void characters(const Script& script) {
    Game game(script);
    std::vector<dg::Quat> poses;
    for (const glm::quat turn : script.turns) poses.push_back(ours(turn));
    std::vector<SceneNode> listed, swords;
    for (std::size_t figure = 0; figure < figure_count; figure++) {
        std::vector<SceneNode> joints{game.spawn({}, script.points[figure])};
        for (std::size_t joint = 1; joint < joint_count; joint++)
            joints.push_back(game.spawn(joints[parent_joint(joint)], joint_place));
        for (const std::uint32_t joint : script.listed_joints()) listed.push_back(joints[joint]);
        swords.push_back(game.spawn({}, {0, 0, 0}));

        const auto hold = dg::CopyFrom::world(swords.back(), joints[hand_joint]);
        check(game.graph.node("sword").add(game.world, hold));
        const auto pose = [&, figure](dg::Context& context) {
            return context.scene(game.world)
                .set_rotations({&listed[figure * joint_count], joint_count},
                               {&poses[(figure + game.frame) % turn_count], joint_count});
        };
        check(game.graph.node("pose").writes(Part::subtree(game.world, joints[0])).add(pose));
    }
    serve([&](std::size_t frame) { game.run(frame); }, [&] { game.print_worlds(swords); });
}

void rates(const Script&) {
    dg::Graph graph;
    std::vector<Thinker> thinkers(thinker_count);
    for (Thinker& thinker : thinkers)
        check(graph.node("think").every(think_rate).add([&thinker] { Thinker::think(thinker); }));
    serve([&](std::size_t) { check(graph.run()); }, [&] { print_sum(total_mood(thinkers)); });
}

void calls(const Script&) {
    dg::Scene scene;
    std::vector<SceneNode> bodies, heads;
    for (std::size_t index = 0; index < call_count; index++) {
        bodies.push_back(get(scene.spawn()));
        heads.push_back(get(scene.spawn(bodies.back(), dg::Transform(ours(head_place)))));
    }
    double heights = 0;
    const auto run = [&](std::size_t frame) {
        for (std::size_t index = 0; index < call_count; index++) {
            check(scene.set_translation(bodies[index], ours(glm::vec3(index, frame, 0))));
            heights += get(scene.world(heads[index]))[13];
        }
    };
    serve(run, [&] { print_sum(heights); });
}

void cull(const Script& script) {
    const bool all_move = script.has("moving");
    Game game(script);
    std::vector<SceneNode> props;
    for (const glm::vec3 point : script.points) {
        props.push_back(game.spawn({}, point));
        check(game.scene.set_bounds(props.back(), dg::Aabb({-1, -1, -1}, {1, 1, 1})));
        check(game.scene.set_representations(props.back(), {dg::Representation(1)}));
    }
    std::vector<dg::Vec3> places(prop_count);
    dg::Viewer viewer;
    std::vector<dg::Draw> draws;
    const auto run = [&](std::size_t frame) {
        if (all_move) {
            for (std::size_t prop = 0; prop < prop_count; prop++)
                places[prop] = ours(script.prop_place(prop, frame));
            check(game.scene.set_translations(props, places));
        }
        dg::View view;
        view.frustum = get(dg::Frustum::from_matrix(
            std::bit_cast<dg::Matrix4x4>(script.camera(frame)), dg::Depth::zero_to_one));
        check(game.scene.cull(view, viewer, draws));
    };
    serve(run, [&] {
        std::vector<glm::mat4> drawn;
        for (const dg::Draw& draw : draws) drawn.push_back(mat4(draw.world));
        print_drawn(drawn);
    });
}

}  // namespace

int main(int, char** arguments) {
    const Script script(arguments);
    if (script.has("battle")) Battle(script).play();
    if (script.has("chains")) chains(script);
    if (script.has("characters")) characters(script);
    if (script.has("rates")) rates(script);
    if (script.has("calls")) calls(script);
    if (script.has("cull")) cull(script);
}
