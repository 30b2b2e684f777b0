// Declarations, and edits as values for batches.
#ifndef DEPGRAPH_EDIT_HPP
#define DEPGRAPH_EDIT_HPP

#include <chrono>

#include "types.hpp"

namespace dg {

namespace detail {

inline std::uint64_t nanoseconds(std::chrono::duration<double> time, double bias = 0.5) {
    const double rounded = time.count() * 1e9 + bias;
    return rounded >= 1.8e19 ? UINT64_MAX : rounded >= 1 ? static_cast<std::uint64_t>(rounded) : 0;
}

}  // namespace detail

// Any std::chrono duration converts to this. It is rounded to nanoseconds, and is never negative.
using Duration = std::chrono::duration<double>;

// Some of an attached scene, for a node to declare. Each is the DG_PART_ value of that name.
struct Part {
    Attached scene;
    SceneNode node;
    std::uint32_t part;

    static Part translation(Attached in, SceneNode of) { return {in, of, DG_PART_TRANSLATION}; }
    static Part rotation(Attached in, SceneNode of) { return {in, of, DG_PART_ROTATION}; }
    static Part scale(Attached in, SceneNode of) { return {in, of, DG_PART_SCALE}; }
    static Part local(Attached in, SceneNode of) { return {in, of, DG_PART_LOCAL}; }
    static Part subtree(Attached in, SceneNode of) { return {in, of, DG_PART_SUBTREE}; }
    static Part parent_world(Attached in, SceneNode of) { return {in, of, DG_PART_PARENT_WORLD}; }
    static Part position(Attached in, SceneNode of) { return {in, of, DG_PART_POSITION}; }
    static Part orientation(Attached in, SceneNode of) { return {in, of, DG_PART_ORIENTATION}; }
    static Part world(Attached in, SceneNode of) { return {in, of, DG_PART_WORLD}; }
};

struct Access : dg_access {
    static Access read(Atom data) { return of(DG_ACCESS_READ, 0, data); }
    static Access write(Atom data, std::int32_t at = 0) { return of(DG_ACCESS_WRITE, at, data); }
    static Access read_before(Atom data) { return of(DG_ACCESS_READ_BEFORE, 0, data); }
    static Access feedback(Atom data) { return of(DG_ACCESS_FEEDBACK, 0, data); }
    static Access read(Attached scene) { return read(whole(scene)); }
    static Access write(Attached scene) { return write(whole(scene)); }
    static Access write_late(Attached scene) { return write(whole(scene), 1); }
    static Access read(Part data) { return of(DG_ACCESS_READ, 0, {}, data); }
    static Access write(Part data, std::int32_t at = 0) {
        return of(DG_ACCESS_WRITE, at, {}, data);
    }
    static Access feedback(Part data) { return of(DG_ACCESS_FEEDBACK, 0, {}, data); }
    static Access subject(Part data) { return of(DG_ACCESS_SUBJECT, 0, {}, data); }

  private:
    static Part whole(Attached scene) { return {scene, {}, DG_PART_WHOLE}; }
    static Access of(std::uint32_t how, std::int32_t at, Atom data, Part some = {}) {
        return {{how, at, data, some.scene, some.node, some.part}};
    }
};

// Each is the Graph function of that name.
struct Edit : dg_edit {
    static Edit depend(Node node, Node on) { return of(DG_EDIT_DEPEND, node, on); }
    static Edit undepend(Node node, Node on) { return of(DG_EDIT_UNDEPEND, node, on); }
    static Edit depend_feedback(Node node, Node on) {
        return of(DG_EDIT_DEPEND_FEEDBACK, node, on);
    }
    static Edit undepend_feedback(Node node, Node on) {
        return of(DG_EDIT_UNDEPEND_FEEDBACK, node, on);
    }
    static Edit set_caller(Node node, Node caller) { return of(DG_EDIT_SET_CALLER, node, caller); }
    static Edit set_subject(Node node, SceneNode subject) {
        return of(DG_EDIT_SET_SUBJECT, node, {}, Access::subject({{}, subject, DG_PART_WHOLE}));
    }
    static Edit join(Node node, Node group) { return of(DG_EDIT_JOIN, node, group); }
    static Edit leave(Node node, Node set) { return of(DG_EDIT_LEAVE, node, set); }
    static Edit join_atom(Atom atom, Node set) {
        return of(DG_EDIT_JOIN_ATOM, {}, set, Access::read(atom));
    }
    static Edit switch_set(Node set, bool is_on) {
        return of(DG_EDIT_SWITCH_SET, set, {}, {}, is_on);
    }
    static Edit declare(Node node, Access use) { return of(DG_EDIT_DECLARE, node, {}, use); }
    static Edit undeclare(Node node, Access use) { return of(DG_EDIT_UNDECLARE, node, {}, use); }
    static Edit remove_atom(Atom atom) {
        return of(DG_EDIT_REMOVE_ATOM, {}, {}, Access::read(atom));
    }
    static Edit remove(Node node) { return of(DG_EDIT_REMOVE, node); }
    static Edit mark_dirty(Node node) { return of(DG_EDIT_MARK_DIRTY, node); }
    static Edit lock(Node node) { return of(DG_EDIT_LOCK, node); }
    static Edit unlock(Node node) { return of(DG_EDIT_UNLOCK, node); }
    static Edit advance(Node step, Duration time) {
        return of(DG_EDIT_ADVANCE, step, {}, {}, detail::nanoseconds(time));
    }
    static Edit replay(Node step, std::uint32_t ticks) {
        return of(DG_EDIT_REPLAY, step, {}, {}, ticks);
    }

  private:
    static Edit of(std::uint32_t what, Node first, Node second = {}, dg_access use = {},
                   std::uint64_t count = 0) {
        return {{what, first, second, use, count}};
    }
};

// What a writer did to an atom.
enum class Store : std::uint32_t {
    untouched = DG_STORE_UNTOUCHED,
    same = DG_STORE_SAME,
    changed = DG_STORE_CHANGED,
};

}  // namespace dg

#endif
