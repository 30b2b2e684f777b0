// The hand-written side's hierarchy. A write marks what is below it and joins a list, a read
// computes the stale ancestors, and the end of a frame computes what the list leads to.
#pragma once

#include <utility>

#include "script.hpp"

inline glm::mat4 compose(glm::vec3 translation, glm::quat rotation, glm::vec3 scale) {
    glm::mat4 local = glm::mat4_cast(rotation);
    for (int axis = 0; axis < 3; axis++) local[axis] *= scale[axis];
    local[3] = {translation, 1};
    return local;
}

class Tree {
  public:
    struct Node {
        bool is_stale = true;
        Node *parent = nullptr, *child = nullptr, *sibling = nullptr;
        glm::vec3 translation{0};
        glm::quat rotation{1, 0, 0, 0};
        glm::vec3 scale{1};
        glm::mat4 world{1};
    };

    // Nodes never move, so the pool cannot grow past this.
    explicit Tree(std::size_t capacity) { pool_.reserve(capacity); }

    Node* add(Node* parent, glm::vec3 translation) {
        Node* node = spare_ ? std::exchange(spare_, spare_->sibling) : &pool_.emplace_back();
        *node = {.parent = parent, .translation = translation};
        if (parent) node->sibling = std::exchange(parent->child, node);
        written_.push_back(node);
        return node;
    }
    // For a root with no children.
    void remove(Node* node) { node->sibling = std::exchange(spare_, node); }

    // The node, for the caller to change its local.
    Node& write(Node* node) {
        if (!node->is_stale) {
            written_.push_back(node);
            mark(node);
        }
        return *node;
    }

    static const glm::mat4& world(Node* node) {
        if (node->is_stale) compute(node);
        return node->world;
    }
    static glm::vec3 position(Node* node) {
        return node->parent ? glm::vec3(world(node->parent) * glm::vec4(node->translation, 1))
                            : node->translation;
    }

    void end_frame() {
        for (Node* node : written_) compute_subtree(node);
        written_.clear();
    }

  private:
    static void mark(Node* node) {
        node->is_stale = true;
        for (Node* child = node->child; child; child = child->sibling) {
            if (!child->is_stale) mark(child);
        }
    }
    static void compute(Node* node) {
        node->world = compose(node->translation, node->rotation, node->scale);
        if (node->parent) {
            const glm::mat4& parent = world(node->parent);
            for (int column = 0; column < 4; column++) {
                const glm::vec4 own = node->world[column];
                node->world[column] = parent[0] * own.x + parent[1] * own.y + parent[2] * own.z;
            }
            node->world[3] += parent[3];
        }
        node->is_stale = false;
    }
    // A node that a read has computed may still have stale children.
    static void compute_subtree(Node* node) {
        world(node);
        for (Node* child = node->child; child; child = child->sibling) compute_subtree(child);
    }

    std::vector<Node> pool_;
    std::vector<Node*> written_;
    Node* spare_ = nullptr;
};
