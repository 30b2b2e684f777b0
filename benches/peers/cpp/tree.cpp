// The tree that an engine would write: nodes with child pointers, dirty flags and glm.
// The nodes are in one pool, and the product is affine. glm's aligned types made it slower.
// With the option `walk`, a frame visits every node. With `list`, it keeps a list of what was
// written, and visits only what is below those.
#include <algorithm>
#include <bit>
#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>
#include <utility>

#include "contender.hpp"

constexpr std::uint32_t no_parent = UINT32_MAX;

struct Pose {
    glm::vec3 translation;
    glm::quat rotation;
    glm::vec3 scale;
};

struct Node {
    // What a pass over a clean tree touches is together, in the first cache line.
    bool dirty = true;
    std::uint32_t parent_index = no_parent;
    Node *first_child = nullptr, *next = nullptr;
    Pose local;
    glm::mat4 world;

    void mark() {
        dirty = true;
        for (Node* child = first_child; child; child = child->next) {
            if (!child->dirty) child->mark();
        }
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
    List reparents, respawns, leaving, coming, writes_all, writes;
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
    while (!file.at_end()) {
        frames.push_back(
            {file.next(), file.next(), file.next(), file.next(), file.next(), file.next()});
    }

    const std::size_t count = first_parents.size();
    const bool keeps_list = std::string(arguments[3]) == "list";
    std::vector<Node> pool(count);
    std::vector<Node*> nodes(count), roots, written;
    const auto attach = [&](std::size_t index, std::uint32_t parent) {
        nodes[index]->parent_index = parent;
        if (parent == no_parent) return roots.push_back(nodes[index]);
        nodes[index]->next = std::exchange(nodes[parent]->first_child, nodes[index]);
    };
    const auto detach = [&](std::size_t index) {
        const std::uint32_t parent = nodes[index]->parent_index;
        if (parent == no_parent) return void(std::erase(roots, nodes[index]));
        Node** link = &nodes[parent]->first_child;
        while (*link != nodes[index]) link = &(*link)->next;
        *link = nodes[index]->next;
    };
    // A prefab gets its old run of the pool back, so this tree never scatters as it ages.
    const auto spawn = [&](std::size_t first, std::size_t size) {
        for (std::size_t index = first; index < first + size; index++) {
            nodes[index] = &(pool[index] = {});
            nodes[index]->local = poses[index % pose_count];
        }
        // Backwards, so that children are visited in the order of their addresses.
        for (std::size_t index = first + size; index-- > first;)
            attach(index, first_parents[index]);
    };
    spawn(0, count);

    const glm::mat4 identity(1);
    const auto walk = [&] {
        for (Node* root : roots) root->update(identity, false);
    };
    // Roots too are visited in the order of their addresses.
    std::sort(roots.begin(), roots.end());
    walk();
    serve(
        [&](std::size_t number) {
            const Frame& frame = frames[number];
            const bool lists = keeps_list && !frame.writes_all[0];
            const auto pose = [&](std::size_t index) -> const Pose& {
                return poses[(index + number) % pose_count];
            };
            const auto touch = [&](Node* node) {
                if (!lists) return void(node->dirty = true);
                written.push_back(node);
                if (!node->dirty) node->mark();
            };
            for (List rest = frame.reparents; !rest.empty(); rest = rest.subspan(2)) {
                detach(rest[0]);
                attach(rest[0], rest[1]);
                touch(nodes[rest[0]]);
            }
            // A pool gives a new node the place that was freed last.
            for (List rest = frame.respawns; !rest.empty(); rest = rest.subspan(2)) {
                detach(rest[0]);
                *nodes[rest[0]] = {};
                nodes[rest[0]]->local = pose(rest[0]);
                attach(rest[0], rest[1]);
                touch(nodes[rest[0]]);
            }
            // Such a frame only ages the tree, and is not timed.
            if (!frame.leaving.empty() || !frame.coming.empty()) {
                for (const std::uint32_t root : frame.leaving) detach(root);
                for (List rest = frame.coming; !rest.empty(); rest = rest.subspan(2))
                    spawn(rest[0], rest[1]);
                return std::sort(roots.begin(), roots.end());
            }
            if (frame.writes_all[0]) {
                for (std::size_t index = 0; index < count; index++) {
                    nodes[index]->local = pose(index);
                    nodes[index]->dirty = true;
                }
            }
            for (const std::uint32_t index : frame.writes) {
                nodes[index]->local = pose(index);
                touch(nodes[index]);
            }

            if (!lists) return walk();
            for (Node* node : written) {
                if (!node->dirty) continue;
                while (node->parent_index != no_parent && pool[node->parent_index].dirty)
                    node = &pool[node->parent_index];
                const bool is_root = node->parent_index == no_parent;
                node->update(is_root ? identity : pool[node->parent_index].world, true);
            }
            written.clear();
        },
        [&] {
            for (const auto& node : nodes) {
                for (int index = 0; index < 12; index++)
                    std::cout << node->world[index / 3][index % 3] << ' ';
            }
        });
}
