// The calls of a scene that say what to draw.
#ifndef DEPGRAPH_DRAWING_HPP
#define DEPGRAPH_DRAWING_HPP

#include <optional>

#include "view.hpp"

namespace dg {

// The base of SceneRef: state, origins, representations, bounds, interpolation and views.
class Drawing {
  public:
    using Nodes = Array<const dg_scene_node>;

    dg_scene* handle() const { return scene_; }

    Status set_visibility(SceneNode node, Visibility value) {
        return detail::call(dg_scene_set_visibility, scene_, node,
                            static_cast<std::uint32_t>(value));
    }
    // With std::nullopt, the node inherits again.
    Status set_layers(SceneNode node, std::optional<std::uint32_t> value) {
        return detail::call(dg_scene_set_layers, scene_, node, value ? &*value : nullptr);
    }
    Status set_user_state(SceneNode node, std::optional<std::uint64_t> value) {
        return detail::call(dg_scene_set_user_state, scene_, node, value ? &*value : nullptr);
    }
    Result<dg_overrides> overrides(SceneNode node) const {
        return detail::describe<dg_overrides>(dg_scene_overrides, scene_, node);
    }
    Result<dg_state> state(SceneNode node) const {
        return detail::describe<dg_state>(dg_scene_state, scene_, node);
    }
    template <class T = DVec3>
    Status set_origin(SceneNode root, const T& value) {
        return detail::call(dg_scene_set_origin, scene_, root, detail::own<DVec3>(value).data());
    }
    Result<DVec3> origin(SceneNode node) const { return numbers<DVec3>(dg_scene_origin, node); }

    Status set_representations(SceneNode node, Array<const Representation> values) {
        return detail::call(dg_scene_set_representations, scene_, node, values.data(),
                            values.size(), values.stride());
    }
    Result<std::vector<Representation>> representations(SceneNode node) const {
        return detail::ask_list<Representation>(dg_scene_representations, scene_, node);
    }
    Status set_switch(SceneNode node, std::uint32_t value) {
        return detail::call(dg_scene_set_switch, scene_, node, value);
    }
    Result<std::uint32_t> switch_case(SceneNode node) const {
        return detail::ask<std::uint32_t>(dg_scene_switch_case, scene_, node);
    }
    Status set_bounds(SceneNode node, std::optional<Aabb> value) {
        return detail::call(dg_scene_set_bounds, scene_, node, value ? &*value : nullptr);
    }
    Result<Aabb> bounds(SceneNode node) const {
        return detail::ask<Aabb>(dg_scene_bounds, scene_, node);
    }
    Result<Aabb> world_bounds(SceneNode node) const {
        return detail::ask<Aabb>(dg_scene_world_bounds, scene_, node);
    }
    Result<Aabb> subtree_bounds(SceneNode node) const {
        return detail::ask<Aabb>(dg_scene_subtree_bounds, scene_, node);
    }

    Status set_interpolated(SceneNode node, bool value) {
        return detail::call(dg_scene_set_interpolated, scene_, node, std::uint32_t{value});
    }
    // False for a node that is not there.
    bool is_interpolated(SceneNode node) const {
        return detail::answer<std::uint32_t>(dg_scene_is_interpolated, scene_, node) != 0;
    }
    Status begin_tick() { return detail::call(dg_scene_begin_tick, scene_); }
    Status set_fixed_step(Node step) { return detail::call(dg_scene_set_fixed_step, scene_, step); }
    Status teleport(SceneNode node) { return detail::call(dg_scene_teleport, scene_, node); }

    // Replaces `draws`. Keep that vector, so that a steady frame allocates nothing.
    Status cull(const View& view, Viewer& viewer, std::vector<Draw>& draws) const {
        const dg_view desc = view.descriptor();
        const auto from = [&](std::size_t at) { return reinterpret_cast<dg_draw*>(&draws[at]); };
        const std::size_t room = draws.size() + draws.size() / 8 + 16;
        std::size_t count = 0;
        draws.resize(room);
        Status status = detail::call(dg_scene_cull, scene_, &desc, viewer.handle(), from(0), room,
                                     sizeof(Draw), &count);
        draws.resize(count);
        if (count <= room) return status;
        const dg_status code = dg_viewer_remaining_draws(viewer.handle(), from(room), count - room,
                                                         sizeof(Draw), nullptr);
        if (code == DG_OK) return status;
        draws.clear();
        return detail::failure("another call is using the viewer", code);
    }
    // Worlds as a view shows them: interpolated, and relative to its origin.
    Result<Matrix4x4> view_world(const View& view, Viewer& viewer, SceneNode node) const {
        Matrix4x4 world{};
        Status status = view_4x4(view, viewer, {&node, 1}, {&world, 1});
        return {std::move(status), world};
    }
    Status view_4x4(const View& view, Viewer& viewer, Nodes sources,
                    Array<Matrix4x4> worlds) const {
        return viewed(dg_scene_view_4x4, view, viewer, sources, worlds);
    }
    Status view_3x4(const View& view, Viewer& viewer, Nodes sources,
                    Array<Matrix3x4> worlds) const {
        return viewed(dg_scene_view_3x4, view, viewer, sources, worlds);
    }

  protected:
    explicit Drawing(dg_scene* scene) : scene_(scene) {}
    Drawing(const Drawing& other) : scene_(other.scene_) {}
    // Through a reference to its base, a Scene could be made to name a scene that it does not own.
    Drawing& operator=(const Drawing& other) {
        if (is_owner_ && scene_ != other.scene_) {
            detail::log_if_unheard(
                detail::failure("a Scene cannot be pointed at another scene; assign to a SceneRef",
                                DG_ERROR_INVALID));
        } else {
            scene_ = other.scene_;
        }
        return *this;
    }
    ~Drawing() = default;

    static Status mismatch() {
        return detail::failure("the arrays differ in length", DG_ERROR_INVALID);
    }

    template <class Element, class Function, class T, class... Rest>
    Status bulk(Function function, Nodes ids, Array<T> values, Rest... rest) const {
        if (ids.size() != values.size()) return mismatch();
        return detail::call(function, scene_, ids.data(), ids.size(), ids.stride(),
                            reinterpret_cast<Element*>(values.data()), values.stride(), rest...);
    }

    template <class T, class Function>
    Result<T> numbers(Function function, SceneNode node) const {
        const auto fill = [=](dg_scene* scene, T* value) {
            return function(scene, node, value->data());
        };
        return detail::ask<T>(fill, scene_);
    }

    dg_scene* scene_;
    bool is_owner_ = false;

  private:
    template <class Function, class T>
    Status viewed(Function function, const View& view, Viewer& viewer, Nodes ids,
                  Array<T> worlds) const {
        const dg_view desc = view.descriptor();
        const auto bound = [&](dg_scene* own, auto... rest) {
            return function(own, &desc, viewer.handle(), rest...);
        };
        return bulk<float>(bound, ids, worlds);
    }
};

}  // namespace dg

#endif
