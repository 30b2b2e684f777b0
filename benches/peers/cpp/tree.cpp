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

int main(int, char** arguments) {
    constexpr std::size_t pose_count = 1024;
    const std::vector<std::uint32_t> words = read_words(arguments[1]);
    const std::size_t count = words[0], writes = words[1];
    const std::uint32_t *parents = &words[2], *picks = parents + count + 10 * pose_count;
    std::vector<Pose> poses;
    for (const std::uint32_t* pose = parents + count; pose != picks; pose += 10) {
        const auto at = [&](int index) { return std::bit_cast<float>(pose[index]); };
        poses.push_back(
            {{at(0), at(1), at(2)}, {at(6), at(3), at(4), at(5)}, {at(7), at(8), at(9)}});
    }

    std::vector<Node> pool(count);
    std::vector<Node*> nodes(count);
    std::vector<Node*> roots;
    for (std::size_t index = 0; index < count; index++) {
        nodes[index] = &pool[index];
        nodes[index]->set(poses[index % pose_count]);
        if (parents[index] >= count) roots.push_back(nodes[index]);
    }
    // Backwards, so that children are visited in the order of their addresses.
    for (std::size_t index = count; index-- > 0;) {
        if (parents[index] < count)
            nodes[index]->next = std::exchange(nodes[parents[index]]->first_child, nodes[index]);
    }

    const glm::mat4 identity(1);
    serve(
        [&](std::size_t frame) {
            const auto write = [&](std::size_t index) {
                nodes[index]->set(poses[(index + frame) % pose_count]);
            };
            for (std::size_t index = 0; index < count && writes == 0; index++) write(index);
            for (std::size_t pick = 0; pick < writes; pick++) write(picks[frame * writes + pick]);
            for (Node* root : roots) root->update(identity, false);
        },
        [&] {
            for (const auto& node : nodes) {
                for (int index = 0; index < 12; index++)
                    std::cout << node->world[index / 3][index % 3] << ' ';
            }
        });
}
