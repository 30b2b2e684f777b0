// The tree that an engine would write: nodes with child pointers, dirty flags and glm.
// The nodes are in one pool, and the product is affine. glm's aligned types made it slower.
#include <bit>
#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>
#include <utility>

#include "contender.hpp"

struct Pose {
    glm::vec3 translation;
    glm::quat rotation;
    glm::vec3 scale;
};

struct Node {
    // What a pass over a clean tree touches is together, in the first cache line.
    bool dirty = true;
    Node *first_child = nullptr, *next = nullptr;
    Pose local;
    glm::mat4 world;

    void set(const Pose& pose) {
        local = pose;
        dirty = true;
    }

    void update(const glm::mat4& parent, bool moved) {
        moved |= dirty;
        if (moved) {
            glm::mat3 basis = glm::mat3_cast(local.rotation);
            for (int axis = 0; axis < 3; axis++) basis[axis] *= local.scale[axis];
            const auto turn = [&](glm::vec3 v) {
                return parent[0] * v.x + parent[1] * v.y + parent[2] * v.z;
            };
            world = {turn(basis[0]), turn(basis[1]), turn(basis[2]),
                     turn(local.translation) + parent[3]};
            dirty = false;
        }
        for (Node* child = first_child; child; child = child->next) child->update(world, moved);
    }
};

// See contender/src/scene.rs.
struct Frame {
    List reparents, respawns, writes_all, writes;
};

int main(int, char** arguments) {
    constexpr std::size_t pose_count = 1024;
    Lists file(arguments[1]);
    const List first_parents = file.next();
    std::vector<Pose> poses;
    for (List pose = file.next(); !pose.empty(); pose = pose.subspan(10)) {
        const auto at = [&](std::size_t index) { return std::bit_cast<float>(pose[index]); };
        poses.push_back(
            {{at(0), at(1), at(2)}, {at(6), at(3), at(4), at(5)}, {at(7), at(8), at(9)}});
    }
    std::vector<Frame> frames;
    while (!file.at_end()) frames.push_back({file.next(), file.next(), file.next(), file.next()});

    const std::size_t count = first_parents.size();
    std::vector<Node> pool(count);
    // Only edits need the parents, so they are kept out of the nodes.
    std::vector<Node*> nodes(count), parents(count), roots;
    const auto attach = [&](std::size_t index, std::size_t parent) {
        parents[index] = nodes[parent];
        nodes[index]->next = std::exchange(nodes[parent]->first_child, nodes[index]);
        nodes[index]->dirty = true;
    };
    const auto detach = [&](std::size_t index) {
        if (!parents[index]) return void(std::erase(roots, nodes[index]));
        Node** link = &parents[index]->first_child;
        while (*link != nodes[index]) link = &(*link)->next;
        *link = nodes[index]->next;
    };
    for (std::size_t index = 0; index < count; index++) {
        nodes[index] = &pool[index];
        nodes[index]->set(poses[index % pose_count]);
        if (first_parents[index] >= count) roots.push_back(nodes[index]);
    }
    // Backwards, so that children are visited in the order of their addresses.
    for (std::size_t index = count; index-- > 0;) {
        if (first_parents[index] < count) attach(index, first_parents[index]);
    }

    const glm::mat4 identity(1);
    serve(
        [&](std::size_t number) {
            const Frame& frame = frames[number];
            const auto write = [&](std::size_t index) {
                nodes[index]->set(poses[(index + number) % pose_count]);
            };
            for (List rest = frame.reparents; !rest.empty(); rest = rest.subspan(2)) {
                detach(rest[0]);
                attach(rest[0], rest[1]);
            }
            // A pool gives a new node the place that was freed last.
            for (List rest = frame.respawns; !rest.empty(); rest = rest.subspan(2)) {
                detach(rest[0]);
                *nodes[rest[0]] = {};
                write(rest[0]);
                attach(rest[0], rest[1]);
            }
            if (frame.writes_all[0]) {
                for (std::size_t index = 0; index < count; index++) write(index);
            }
            for (const std::uint32_t index : frame.writes) write(index);
            for (Node* root : roots) root->update(identity, false);
        },
        [&] {
            for (const auto& node : nodes) {
                for (int index = 0; index < 12; index++)
                    std::cout << node->world[index / 3][index % 3] << ' ';
            }
        });
}
