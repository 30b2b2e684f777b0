// Handles that own a node.
#ifndef DEPGRAPH_OWNED_HPP
#define DEPGRAPH_OWNED_HPP

#include <atomic>

#include "types.hpp"

namespace dg {

// Removes its node when it is destroyed: at any time, on any thread, and before or after the graph
// or scene that has the node. It converts to the node's id.
template <class Object, class C, void(DG_CALL* discard)(Object*, C)>
class Owner {
  public:
    Owner() = default;
    Owner(std::weak_ptr<Object> object, Id<C> id, std::shared_ptr<std::atomic<bool>> may_run = {})
        : object_(std::move(object)), id_(id), may_run_(std::move(may_run)) {}
    Owner(Owner&& other) noexcept { swap(other); }
    Owner& operator=(Owner other) noexcept { return swap(other), *this; }
    ~Owner() {
        if (may_run_) may_run_->store(false);
        if (const auto object = object_.lock()) discard(object.get(), id_);
    }

    Id<C> id() const { return id_; }
    operator Id<C>() const { return id_; }
    explicit operator bool() const { return static_cast<bool>(id_); }

    // Removes the node now.
    void reset() { *this = Owner(); }
    // Leaves the node to the caller.
    [[nodiscard]] Id<C> release() {
        object_.reset(), may_run_.reset();
        return std::exchange(id_, {});
    }

  private:
    void swap(Owner& other) noexcept {
        std::swap(object_, other.object_);
        std::swap(id_, other.id_);
        std::swap(may_run_, other.may_run_);
    }

    std::weak_ptr<Object> object_;
    Id<C> id_;
    std::shared_ptr<std::atomic<bool>> may_run_;
};

// From NodeBuilder::add_owned. Once it is destroyed, the node's body does not start again.
using OwnedNode = Owner<dg_graph, dg_node, dg_graph_discard>;
// From Scene::own. The node's descendants go with it.
using OwnedSceneNode = Owner<dg_scene, dg_scene_node, dg_scene_discard>;

}  // namespace dg

#endif
