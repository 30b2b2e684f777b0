// The games with no library: updates are called in an order that was worked out by hand.
#include <algorithm>

#include "tree.hpp"

namespace {

using Node = Tree::Node;

void drive(Tree& tree, Node* node, const Script& script, std::size_t mover, std::size_t frame) {
    tree.write(node).translation = script.place(mover, frame);
    node->rotation = script.turn(mover, frame);
}

void look_at(Tree& tree, Node* node, glm::vec3 goal) {
    const glm::vec3 way = goal - Tree::position(node);
    tree.write(node).rotation = node->parent ? facing(way, Tree::world(node->parent)) : facing(way);
}

void battle(const Script& script) {
    struct Tank {
        Node *hull, *turret, *barrel;
        std::uint32_t target;
    };
    struct Rocket {
        Node* body;
        std::uint32_t target;
    };
    const bool churns = script.has("churn"), is_idle = script.has("idle");
    const bool is_quiet = is_idle || script.has("quiet");
    Tree tree(4 * tank_count + 1);
    Node* root = script.has("root") ? tree.add(nullptr, {0, 0, 0}) : nullptr;
    std::vector<Tank> tanks;
    std::vector<Rocket> rockets;
    for (std::size_t index = 0; index < tank_count; index++) {
        Node* hull = tree.add(root, script.points[index]);
        Node* turret = tree.add(hull, turret_place);
        tanks.push_back({hull, turret, tree.add(turret, barrel_place), script.tank_targets[index]});
    }
    for (std::size_t index = 0; index < tank_count; index++) {
        rockets.push_back(
            {tree.add(root, script.points[tank_count + index]), script.rocket_targets[index]});
    }

    std::vector<char> has_moved(tank_count);
    const auto run = [&](std::size_t frame) {
        for (const Swap& swap : churns ? script.swaps(frame) : std::span<const Swap>()) {
            tree.remove(rockets[swap.rocket].body);
            rockets[swap.rocket] = {tree.add(nullptr, script.points[swap.point]),
                                    swap.rocket_target};
            tanks[swap.tank].target = swap.tank_target;
        }
        if (root) drive(tree, root, script, 0, frame);
        const glm::mat4 into_root = root ? glm::inverse(Tree::world(root)) : glm::mat4(1);

        const bool all_move = !is_quiet || frame == 0;
        std::fill(has_moved.begin(), has_moved.end(), 0);
        for (std::size_t index = all_move ? 0 : frame % 100;
             index < tank_count && (all_move || !is_idle); index += all_move ? 1 : 100) {
            drive(tree, tanks[index].hull, script, index, frame);
            has_moved[index] = 1;
        }
        for (std::size_t index = 0; index < tank_count; index++) {
            const Tank& tank = tanks[index];
            if (has_moved[index] || has_moved[tank.target])
                look_at(tree, tank.turret, Tree::position(tanks[tank.target].hull));
        }
        for (const auto& [body, target] : rockets) {
            if (!has_moved[target]) continue;
            const glm::vec3 turret = Tree::position(tanks[target].turret);
            glm::vec3 place = turret + rocket_offset;
            if (!is_quiet) place = step_toward(Tree::position(body), place);
            tree.write(body).translation =
                root ? glm::vec3(into_root * glm::vec4(place, 1)) : place;
            look_at(tree, body, turret);
        }
        tree.end_frame();
    };
    // The pool never moves, so its pointers hold when it is copied back.
    Tree saved_tree(0);
    std::vector<Tank> saved_tanks;
    std::vector<Rocket> saved_rockets;
    const auto roll_back = [&](std::size_t) {
        saved_tree = tree, saved_tanks = tanks, saved_rockets = rockets;
        tree.write(tanks[0].hull).translation = {0, 0, 0};
        tree = saved_tree, tanks = saved_tanks, rockets = saved_rockets;
    };
    const bool rolls_back = script.has("rollback");
    if (rolls_back) run(0);
    serve([&](std::size_t frame) { rolls_back ? roll_back(frame) : run(frame); },
          [&] {
              for (const Tank& tank : tanks) print(tank.barrel->world);
              for (const Rocket& rocket : rockets) print(rocket.body->world);
          });
}

void chains(const Script& script) {
    Tree tree(chain_count * chain_length);
    std::vector<Node*> links(chain_count * chain_length);
    for (Node*& link : links) link = tree.add(nullptr, {0, 0, 0});
    const auto run = [&](std::size_t frame) {
        for (std::size_t chain = 0; chain < chain_count; chain++) {
            Node** link = &links[chain * chain_length];
            drive(tree, link[0], script, chain, frame);
            for (std::size_t index = 1; index < chain_length; index++)
                tree.write(link[index]).translation = Tree::position(link[index - 1]) + link_offset;
        }
        tree.end_frame();
    };
    serve(run, [&] {
        for (const Node* link : links) print(link->world);
    });
}

// A skeleton is no part of the tree, but one loop over flat arrays, parents first.
void characters(const Script& script) {
    Tree tree(figure_count);
    std::vector<Node*> swords(figure_count);
    std::vector<glm::vec3> places(figure_count * joint_count, joint_place);
    const std::vector<glm::vec3> scales(places.size(), glm::vec3(1));
    std::vector<glm::mat4> worlds(places.size());
    for (std::size_t figure = 0; figure < figure_count; figure++) {
        places[figure * joint_count] = script.points[figure];
        swords[figure] = tree.add(nullptr, {0, 0, 0});
    }
    std::array<std::size_t, joint_count> channels{};
    for (std::size_t channel = 0; const std::uint32_t joint : script.listed_joints())
        channels[joint] = channel++;

    const auto run = [&](std::size_t frame) {
        for (std::size_t figure = 0; figure < figure_count; figure++) {
            const std::size_t first = figure * joint_count;
            const glm::quat* pose = &script.turn(figure, frame);
            glm::mat4* world = &worlds[first];
            for (std::size_t joint = 0; joint < joint_count; joint++) {
                const glm::mat4 local =
                    compose(places[first + joint], pose[channels[joint]], scales[first + joint]);
                world[joint] = joint > 0 ? world[parent_joint(joint)] * local : local;
            }
            const glm::mat4& hand = world[hand_joint];
            Node& sword = tree.write(swords[figure]);
            sword.translation = hand[3];
            sword.rotation = glm::quat_cast(glm::mat3(hand));
            for (int axis = 0; axis < 3; axis++) sword.scale[axis] = glm::length(hand[axis]);
        }
        tree.end_frame();
    };
    serve(run, [&] {
        for (const Node* sword : swords) print(sword->world);
    });
}

void rates(const Script&) {
    struct Entry {
        void (*think)(Thinker&);
        Thinker* thinker;
        std::uint32_t countdown;
    };
    std::vector<Thinker> thinkers(thinker_count);
    std::vector<Entry> entries;
    for (Thinker& thinker : thinkers)
        entries.push_back(
            {Thinker::think, &thinker,
             static_cast<std::uint32_t>(entries.size() * think_rate / thinker_count) + 1});
    const auto run = [&](std::size_t) {
        for (Entry& entry : entries) {
            if (--entry.countdown > 0) continue;
            entry.countdown = think_rate;
            entry.think(*entry.thinker);
        }
    };
    serve(run, [&] { print_sum(total_mood(thinkers)); });
}

void calls(const Script&) {
    Tree tree(2 * call_count);
    std::vector<Node*> bodies, heads;
    for (std::size_t index = 0; index < call_count; index++) {
        bodies.push_back(tree.add(nullptr, {0, 0, 0}));
        heads.push_back(tree.add(bodies.back(), head_place));
    }
    double heights = 0;
    const auto run = [&](std::size_t frame) {
        for (std::size_t index = 0; index < call_count; index++) {
            tree.write(bodies[index]).translation = {index, frame, 0};
            heights += Tree::world(heads[index])[3].y;
        }
        tree.end_frame();
    };
    serve(run, [&] { print_sum(heights); });
}

// Each prop is a cube from -1 to 1, and each is tested in every frame.
void cull(const Script& script) {
    const bool all_move = script.has("moving");
    Tree tree(prop_count);
    std::vector<glm::vec3> centres = script.points;
    std::vector<Node*> props;
    for (const glm::vec3 centre : centres) props.push_back(tree.add(nullptr, centre));
    std::vector<glm::mat4> drawn;
    const auto run = [&](std::size_t frame) {
        for (std::size_t prop = 0; all_move && prop < prop_count; prop++)
            tree.write(props[prop]).translation = centres[prop] = script.prop_place(prop, frame);
        tree.end_frame();

        const glm::mat4 rows = glm::transpose(script.camera(frame));
        std::array planes{rows[3] + rows[0], rows[3] - rows[0], rows[3] + rows[1],
                          rows[3] - rows[1], rows[2],           rows[3] - rows[2]};
        // Each plane moves out by as far as a cube reaches toward it.
        for (glm::vec4& plane : planes)
            plane.w += glm::dot(glm::abs(glm::vec3(plane)), glm::vec3(1));
        drawn.clear();
        for (std::size_t prop = 0; prop < prop_count; prop++) {
            const auto is_outside = [&](const glm::vec4& plane) {
                return glm::dot(glm::vec3(plane), centres[prop]) + plane.w < 0;
            };
            if (std::none_of(planes.begin(), planes.end(), is_outside))
                drawn.push_back(props[prop]->world);
        }
    };
    serve(run, [&] { print_drawn(drawn); });
}

}  // namespace

int main(int, char** arguments) {
    const Script script(arguments);
    if (script.has("battle")) battle(script);
    if (script.has("chains")) chains(script);
    if (script.has("characters")) characters(script);
    if (script.has("rates")) rates(script);
    if (script.has("calls")) calls(script);
    if (script.has("cull")) cull(script);
}
