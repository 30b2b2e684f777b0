// The transform hierarchy.
#ifndef DEPGRAPH_SCENE_HPP
#define DEPGRAPH_SCENE_HPP

#include "drawing.hpp"
#include "jobs.hpp"
#include "owned.hpp"

namespace dg {

// In a template, the parent of a root.
inline constexpr std::uint32_t no_parent = DG_NO_PARENT;

// A hierarchy to copy into a scene. Its two lists have one length.
struct Template {
    std::vector<std::uint32_t> parents;
    std::vector<Transform> locals;
};

// What a node keeps when it gets another parent.
enum class Keep : std::uint32_t {
    local = DG_KEEP_LOCAL,
    world = DG_KEEP_WORLD,
    world_without_shear = DG_KEEP_WORLD_WITHOUT_SHEAR,
};

// Whether any world is still out of date.
enum class Clean { partly, fully };

// One reader's place in a scene's history, from SceneRef::track.
class Tracker {
  public:
    explicit Tracker(dg_tracker* tracker = nullptr) : tracker_(tracker) {}
    dg_tracker* handle() const { return tracker_.get(); }

  private:
    detail::Owned<dg_tracker, dg_tracker_destroy> tracker_;
};

// Good until the tracker is next used.
struct Changes {
    Array<const SceneNode> changed;
    Array<const SceneNode> despawned;
};

// A scene that something else owns: a Scene, or the graph that lends it to a node.
// See Drawing for its state, representations, bounds and views.
class SceneRef : public Drawing {
  public:
    explicit SceneRef(dg_scene* scene = nullptr) : Drawing(scene) {}

    template <class T = Transform>
    Result<SceneNode> spawn(SceneNode parent = {}, const T& given = {}) {
        const Transform& local = detail::own<Transform>(given);
        return detail::ask<SceneNode>(dg_scene_spawn, scene_, parent, &local);
    }
    Status despawn(SceneNode node) { return detail::call(dg_scene_despawn, scene_, node); }
    Status despawn_keeping_children(SceneNode node, Keep keep) {
        return detail::call(dg_scene_despawn_keeping_children, scene_, node,
                            static_cast<std::uint32_t>(keep));
    }
    Status set_parent(SceneNode node, SceneNode parent, Keep keep = Keep::local) {
        return detail::call(dg_scene_set_parent, scene_, node, parent,
                            static_cast<std::uint32_t>(keep));
    }

    // Returns the new nodes, by template index.
    Result<std::vector<SceneNode>> instantiate(const Template& source, SceneNode parent = {}) {
        if (source.parents.size() != source.locals.size()) return {mismatch(), {}};
        auto desc = detail::sized<dg_template>();
        desc.count = source.parents.size();
        desc.parents = source.parents.data();
        desc.locals = source.locals.data();
        std::vector<SceneNode> nodes(desc.count);
        Status status = detail::call(dg_scene_instantiate, scene_, &desc, parent, nodes.data(),
                                     nodes.size(), sizeof(SceneNode));
        if (!status.ok()) nodes.clear();
        return {std::move(status), std::move(nodes)};
    }

    std::size_t size() const {
        return detail::answer<std::size_t>(dg_scene_nodes, scene_, nullptr, std::size_t{0},
                                           std::size_t{0});
    }
    bool contains(SceneNode node) const { return dg_scene_contains(scene_, node) != 0; }
    Result<SceneNode> parent(SceneNode node) const {
        return detail::ask<SceneNode>(dg_scene_parent, scene_, node);
    }
    Result<std::vector<SceneNode>> children(SceneNode node = {}) const {
        return detail::ask_list<SceneNode>(dg_scene_children, scene_, node);
    }
    Result<std::vector<SceneNode>> nodes() const {
        return detail::ask_list<SceneNode>(dg_scene_nodes, scene_);
    }
    Status set_name(SceneNode node, std::string_view value) {
        return detail::call(dg_scene_set_name, scene_, node, detail::string(value));
    }
    // Empty for a node that is not there.
    std::string name(SceneNode node) const {
        return detail::answer_text(dg_scene_name, scene_, node);
    }
    Result<std::uint64_t> user(SceneNode node) const {
        return detail::ask<std::uint64_t>(dg_scene_user, scene_, node);
    }
    Status set_user(SceneNode node, std::uint64_t value) {
        return detail::call(dg_scene_set_user, scene_, node, value);
    }

    Result<Transform> local(SceneNode node) const {
        return detail::ask<Transform>(dg_scene_local, scene_, node);
    }
    template <class T = Transform>
    Status set_local(SceneNode node, const T& value) {
        const Transform& local = detail::own<Transform>(value);
        return detail::call(dg_scene_set_local, scene_, node, &local);
    }
    template <class T = Vec3>
    Status set_translation(SceneNode node, const T& value) {
        return detail::call(dg_scene_set_translation, scene_, node,
                            detail::own<Vec3>(value).data());
    }
    template <class T = Quat>
    Status set_rotation(SceneNode node, const T& value) {
        return detail::call(dg_scene_set_rotation, scene_, node, detail::own<Quat>(value).data());
    }
    template <class T = Vec3>
    Status set_scale(SceneNode node, const T& value) {
        return detail::call(dg_scene_set_scale, scene_, node, detail::own<Vec3>(value).data());
    }

    // A bulk call takes as many values as nodes. It skips a bad id, does the rest, and reports it.
    Status set_locals(Nodes targets, Array<const dg_transform> values) {
        return bulk<const dg_transform>(dg_scene_set_locals, targets, values);
    }
    Status set_translations(Nodes targets, Array<const Vec3> values) {
        return bulk<const float>(dg_scene_set_translations, targets, values);
    }
    Status set_rotations(Nodes targets, Array<const Quat> values) {
        return bulk<const float>(dg_scene_set_rotations, targets, values);
    }
    Status set_scales(Nodes targets, Array<const Vec3> values) {
        return bulk<const float>(dg_scene_set_scales, targets, values);
    }
    // Returns how many lost shear.
    Result<std::size_t> set_worlds(Nodes targets, Array<const Matrix4x4> values) {
        std::size_t sheared = 0;
        Status status = bulk<const float>(dg_scene_set_worlds, targets, values, &sheared);
        return {std::move(status), sheared};
    }
    Status export_4x4(Nodes sources, Array<Matrix4x4> worlds) const {
        return bulk<float>(dg_scene_export_4x4, sources, worlds);
    }
    Status export_3x4(Nodes sources, Array<Matrix3x4> worlds) const {
        return bulk<float>(dg_scene_export_3x4, sources, worlds);
    }

    // Its value is 1 if the local lost shear.
    template <class T = Matrix4x4>
    Result<std::size_t> set_world(SceneNode node, const T& value) {
        const Matrix4x4& matrix = detail::own<Matrix4x4>(value);
        return set_worlds({&node, 1}, {&matrix, 1});
    }

    Result<Vec3> translation(SceneNode node) const {
        return numbers<Vec3>(dg_scene_translation, node);
    }
    Result<Quat> rotation(SceneNode node) const { return numbers<Quat>(dg_scene_rotation, node); }
    Result<Vec3> scale(SceneNode node) const { return numbers<Vec3>(dg_scene_scale, node); }
    Result<Matrix4x4> parent_world(SceneNode node) const {
        return numbers<Matrix4x4>(dg_scene_parent_world, node);
    }
    Result<Vec3> position(SceneNode node) const { return numbers<Vec3>(dg_scene_position, node); }
    Result<Matrix3x3> orientation(SceneNode node) const {
        return numbers<Matrix3x3>(dg_scene_orientation, node);
    }
    Result<Matrix4x4> world(SceneNode node) const {
        return numbers<Matrix4x4>(dg_scene_world, node);
    }
    Result<SceneNode> subject() const { return detail::ask<SceneNode>(dg_scene_subject, scene_); }
    Result<float> delta_time() const { return detail::ask<float>(dg_scene_delta_time, scene_); }
    Status set_delta_time(float seconds) {
        return detail::call(dg_scene_set_delta_time, scene_, seconds);
    }

    Status checkpoint() { return detail::call(dg_scene_checkpoint, scene_); }
    Result<Clean> clean_some(std::size_t budget) {
        const auto result = detail::ask<std::uint32_t>(dg_scene_clean_some, scene_, budget);
        return {result, result.value() != 0 ? Clean::fully : Clean::partly};
    }
    Result<std::uint64_t> worlds_computed() const {
        return detail::ask<std::uint64_t>(dg_scene_worlds_computed, scene_);
    }

    Result<Tracker> track() {
        const auto result = detail::ask<dg_tracker*>(dg_scene_track, scene_);
        return {result, Tracker(result.value())};
    }
    Result<Changes> changes(Tracker& tracker) const {
        const auto result =
            detail::describe<dg_changes>(dg_scene_changes, scene_, tracker.handle());
        const dg_changes& found = result.value();
        return {result,
                Changes{{static_cast<const SceneNode*>(found.changed), found.changed_count},
                        {static_cast<const SceneNode*>(found.despawned), found.despawned_count}}};
    }

    // One of the DG_INSTRUCTION_SET_ values.
    Result<std::uint32_t> instruction_set() const {
        return detail::ask<std::uint32_t>(dg_scene_instruction_set, scene_);
    }
    Status set_instruction_set(std::uint32_t set) {
        return detail::call(dg_scene_set_instruction_set, scene_, set);
    }
};

// A scene of its own. It and the graph that it is attached to may be destroyed in either order.
class Scene : public SceneRef {
  public:
    Scene() : Scene(detail::create<dg_scene>(dg_scene_create)) {}
    Scene(Scene&& other) noexcept : SceneRef() { is_owner_ = true, swap(other); }
    Scene& operator=(Scene other) noexcept { return swap(other), *this; }

    // A copy in which this scene's ids work: see dg_scene_clone.
    [[nodiscard]] Scene clone() const {
        return Scene(detail::answer<dg_scene*>(dg_scene_clone, scene_));
    }

    // A handle that despawns the node when it is destroyed. A running node may ask for one too.
    [[nodiscard]] OwnedSceneNode own(SceneNode node) const { return {owner_, node}; }

    Status set_job_system(JobSystem& jobs) {
        const dg_job_system hook = jobs.descriptor();
        return detail::call(dg_scene_set_job_system, handle(), &hook);
    }
    Status set_job_system(std::nullptr_t) {
        return detail::call(dg_scene_set_job_system, handle(), nullptr);
    }
    Status set_job_system(const Pool& pool) {
        return detail::call(dg_scene_set_pool, handle(), pool.handle());
    }

  private:
    explicit Scene(dg_scene* owned) : owner_(owned, detail::Destroy<dg_scene, dg_scene_destroy>()) {
        scene_ = owned, is_owner_ = true;
    }

    void swap(Scene& other) noexcept {
        std::swap(scene_, other.scene_);
        std::swap(owner_, other.owner_);
    }

    std::shared_ptr<dg_scene> owner_;
};

inline std::string_view instruction_set_name(std::uint32_t set) {
    return detail::view(dg_instruction_set_name(set));
}

}  // namespace dg

#endif
