// Constraints: graph nodes that move one scene node by another.
#ifndef DEPGRAPH_CONSTRAINT_HPP
#define DEPGRAPH_CONSTRAINT_HPP

#include <algorithm>
#include <limits>

#include "types.hpp"

namespace dg {

// What NodeBuilder::add takes in place of a body. See dg_constraint_desc.
template <class Self>
class Constraint {
  public:
    Self& priority(std::int32_t value) { return desc_.priority = value, self(); }
    const dg_constraint_desc& descriptor() const { return desc_; }

  protected:
    Constraint(std::uint32_t kind, SceneNode node, SceneNode subject) {
        desc_.kind = kind;
        desc_.flags = DG_CONSTRAINT_LITERAL;
        desc_.node = node;
        desc_.subject = subject;
    }
    Self& self() { return static_cast<Self&>(*this); }
    template <class T>
    Self& set(float* field, const T& value) {
        return std::copy_n(detail::own<Vec3>(value).data(), 3, field), self();
    }

    dg_constraint_desc desc_ = detail::sized<dg_constraint_desc>();
};

struct Follow : Constraint<Follow> {
    Follow(SceneNode node, SceneNode subject) : Constraint(DG_CONSTRAINT_FOLLOW, node, subject) {
        desc_.max_speed = std::numeric_limits<float>::infinity();
    }
    template <class T = Vec3>
    Follow& offset(const T& value) {
        return set(desc_.offset, value);
    }
    template <class T = Vec3>
    Follow& local_offset(const T& value) {
        return set(desc_.local_offset, value);
    }
    Follow& half_life(float seconds) { return desc_.half_life = seconds, *this; }
    // In units a second. At 0 the node stays where it is.
    Follow& max_speed(float value) { return desc_.max_speed = value, *this; }
};

struct LookAt : Constraint<LookAt> {
    LookAt(SceneNode node, SceneNode subject) : Constraint(DG_CONSTRAINT_LOOK_AT, node, subject) {
        forward({0, 0, -1}), up({0, 1, 0});
    }
    template <class T = Vec3>
    LookAt& forward(const T& value) {
        return set(desc_.forward, value);
    }
    template <class T = Vec3>
    LookAt& up(const T& value) {
        return set(desc_.up, value);
    }
};

struct CopyFrom : Constraint<CopyFrom> {
    static CopyFrom position(SceneNode node, SceneNode subject) {
        return {DG_CONSTRAINT_COPY_POSITION, node, subject};
    }
    static CopyFrom rotation(SceneNode node, SceneNode subject) {
        return {DG_CONSTRAINT_COPY_ROTATION, node, subject};
    }
    static CopyFrom scale(SceneNode node, SceneNode subject) {
        return {DG_CONSTRAINT_COPY_SCALE, node, subject};
    }
    static CopyFrom world(SceneNode node, SceneNode subject) {
        return {DG_CONSTRAINT_COPY_WORLD, node, subject};
    }

  private:
    CopyFrom(std::uint32_t kind, SceneNode node, SceneNode subject)
        : Constraint(kind, node, subject) {}
};

}  // namespace dg

#endif
