// The editing calls, written once for Graph and for Context.
#ifndef DEPGRAPH_EDITOR_HPP
#define DEPGRAPH_EDITOR_HPP

#include "callback.hpp"
#include "constraint.hpp"
#include "edit.hpp"
#include "owned.hpp"
#include "schedule.hpp"

namespace dg {
inline namespace DEPGRAPH_MODE {

class Context;
template <class Handle>
class Editor;

// Each option returns the builder. A chain that starts at node() and does not end in add() is a
// warning.
#define DEPGRAPH_OPTION(name, Argument, effect)                  \
    NodeBuilder& name(Argument value)& { return effect, *this; } \
    [[nodiscard]] NodeBuilder&& name(Argument value)&& { return std::move(name(value)); }
#define DEPGRAPH_FLAG(name, flag)                               \
    NodeBuilder& name()& { return desc_.flags |= flag, *this; } \
    [[nodiscard]] NodeBuilder&& name()&& { return std::move(name()); }

// A node being described. By default it runs every frame, on any worker.
template <class Handle>
class [[nodiscard]] NodeBuilder {
  public:
    DEPGRAPH_FLAG(on_change, DG_NODE_ON_CHANGE)
    DEPGRAPH_FLAG(pinned, DG_NODE_PINNED)
    // A loop or a fixed step.
    DEPGRAPH_OPTION(group, Node, desc_.group = value)
    DEPGRAPH_OPTION(in_set, Node, sets_.push_back(value))
    // Makes the node a set's condition: see dg_node_desc.
    DEPGRAPH_OPTION(switches, Node, desc_.switches = value)
    // Once in so many frames or ticks, or once in each period.
    DEPGRAPH_OPTION(every, std::uint32_t, set_rate(value, 0))
    DEPGRAPH_OPTION(every_period, Duration, set_rate(0, detail::nanoseconds(value, 1e-3)))
    DEPGRAPH_OPTION(cost, Duration, set_cost(value))
    DEPGRAPH_OPTION(depends_on, Node, add_input(value))

    DEPGRAPH_OPTION(declare, Access, accesses_.push_back(value))
    DEPGRAPH_OPTION(reads, Atom, declare(Access::read(value)))
    DEPGRAPH_OPTION(reads_before, Atom, declare(Access::read_before(value)))
    DEPGRAPH_OPTION(writes, Atom, declare(Access::write(value)))
    DEPGRAPH_OPTION(modifies, Atom, declare(Access::write(value, 1)))
    DEPGRAPH_OPTION(reads_feedback, Atom, declare(Access::feedback(value)))
    DEPGRAPH_OPTION(reads, Attached, declare(Access::read(value)))
    DEPGRAPH_OPTION(writes, Attached, declare(Access::write(value)))
    DEPGRAPH_OPTION(writes_late, Attached, declare(Access::write_late(value)))
    DEPGRAPH_OPTION(reads, Part, declare(Access::read(value)))
    DEPGRAPH_OPTION(writes, Part, declare(Access::write(value)))
    DEPGRAPH_OPTION(reads_feedback, Part, declare(Access::feedback(value)))
    DEPGRAPH_OPTION(reads_subject, Part, declare(Access::subject(value)))

    // `body` takes a Context& or nothing. It returns nothing, or a Status that may fail the node.
    template <class F>
    Result<Node> add(F body);
    // A node that only joins edges.
    Result<Node> add() {
        return add([] {});
    }
    // A node whose body is a constraint in that scene.
    template <class Kind>
    Result<Node> add(Attached scene, const Constraint<Kind>& constraint) {
        if (has_zero_rate_) return zero_rate();
        const dg_node_desc desc = descriptor();
        dg_constraint_desc rule = constraint.descriptor();
        rule.attached = scene;
        if constexpr (std::is_same_v<Handle, dg_graph>) {
            return detail::ask<Node>(dg_graph_add_constraint, handle_, &desc, &rule);
        } else {
            return detail::ask<Node>(dg_context_add_constraint, handle_, &desc, &rule);
        }
    }

    // The same as add, with a handle that removes the node when it is destroyed.
    template <class F>
    Result<OwnedNode> add_owned(F body);
    template <class Kind>
    Result<OwnedNode> add_owned(Attached scene, const Constraint<Kind>& constraint) {
        return own(add(scene, constraint), {});
    }

  private:
    friend class Editor<Handle>;
    NodeBuilder(Handle* handle, detail::GraphState* state, std::string_view name)
        : handle_(handle), state_(state), name_(name) {}

    void set_cost(Duration time) {
        desc_.cost_ns = static_cast<std::uint32_t>(
            (std::min<std::uint64_t>)(detail::nanoseconds(time), UINT32_MAX));
    }
    void set_rate(std::uint32_t count, std::uint64_t period) {
        desc_.every = count, desc_.every_ns = period;
        has_zero_rate_ = count == 0 && period == 0;
    }
    // To C, zero means that there is no rate.
    Result<Node> zero_rate() const {
        return {detail::failure("the rate of " + name_ + " must be above zero", DG_ERROR_INVALID),
                {}};
    }
    void add_input(Node node) {
        if (inputs_.empty()) inputs_.reserve(8);
        inputs_.push_back(node);
    }

    Result<OwnedNode> own(const Result<Node>& added, std::shared_ptr<std::atomic<bool>> may_run) {
        std::shared_ptr<dg_graph> graph;
        if (added.ok()) graph = {state_->weak_from_this().lock(), state_->handle};
        return {added, OwnedNode(graph, added.value(), std::move(may_run))};
    }

    dg_node_desc descriptor() const {
        dg_node_desc desc = desc_;
        desc.name = detail::string(name_);
        desc.depends_on = inputs_.data();
        desc.depends_on_count = inputs_.size();
        desc.sets = sets_.data();
        desc.set_count = sets_.size();
        desc.accesses = accesses_.data();
        desc.access_count = accesses_.size();
        return desc;
    }

    Handle* handle_;
    detail::GraphState* state_;
    std::string name_;
    dg_node_desc desc_ = detail::sized<dg_node_desc>();
    bool has_zero_rate_ = false;
    std::vector<Node> inputs_, sets_;
    std::vector<Access> accesses_;
};

#undef DEPGRAPH_OPTION
#undef DEPGRAPH_FLAG

// On a Graph between frames, each call takes effect at once. Between pulls and on a Context, most
// are queued and succeed, and the frame's end reports a refusal: see dg_context_add.
template <class Handle>
class Editor {
  public:
    Handle* handle() const { return handle_; }

    NodeBuilder<Handle> node(std::string_view name) { return {handle_, state(), name}; }
    template <class F>
    Result<Node> add(std::string_view name, F body) {
        return node(name).add(std::move(body));
    }

    Result<Atom> atom(std::string_view name) {
        return make<Atom>(dg_graph_add_atom, dg_context_add_atom, detail::string(name));
    }
    template <class T>
    Result<Events<T>> events(std::string_view name) {
        const Result<Atom> added =
            make<Atom>(dg_graph_add_events, dg_context_add_events, detail::string(name), sizeof(T));
        return {added, {added.value()}};
    }
    template <class T>
    Status send(Events<T> target, const typename Events<T>::Event& event) {
        return edit(dg_graph_send, dg_context_send, target, std::addressof(event), sizeof(T));
    }
    // `copy()` copies the engine's data to where the engine keeps its previous value.
    template <class F>
    Result<Atom> previous(Atom source, F copy) {
        using Stored = detail::Stored<std::pair<F, detail::Thrown*>, false>;
        auto desc = detail::sized<dg_previous_desc>();
        desc.atom = source;
        desc.user = Stored::store({std::move(copy), state()});
        desc.release = Stored::release();
        desc.copy = [](void* user) noexcept {
            return Stored::with(user, [](auto& stored) {
                return detail::shield(
                    [&] { return detail::outcome(std::ref(stored.first), [](const Status&) {}); },
                    [&](const char*) { stored.second->keep(0, std::current_exception()); });
            });
        };
        Result<Atom> result = make<Atom>(dg_graph_previous, dg_context_previous, &desc);
        if (is_graph && result.code() == DG_ERROR_FAILED) detail::rethrow(state()->take());
        return result;
    }

    Result<Node> add_set(std::string_view name) {
        return make<Node>(dg_graph_add_set, dg_context_add_set, detail::string(name));
    }
    Result<Node> add_loop(std::string_view name, std::uint32_t limit) {
        return make<Node>(dg_graph_add_loop, dg_context_add_loop, detail::string(name), limit);
    }
    Result<Node> close_loop(std::string_view name, Node dependent, Node on, std::uint32_t limit) {
        return make<Node>(dg_graph_close_loop, dg_context_close_loop, detail::string(name),
                          dependent, on, limit);
    }
    // The period is rounded down, so that a second holds sixty periods of 1.0 / 60.
    Result<Node> add_fixed_step(std::string_view name, Duration period, std::uint32_t cap) {
        return make<Node>(dg_graph_add_fixed_step, dg_context_add_fixed_step, detail::string(name),
                          detail::nanoseconds(period, 1e-3), cap);
    }

    Status depend(Node dependent, Node on) {
        return edit(dg_graph_depend, dg_context_depend, dependent, on);
    }
    Status undepend(Node dependent, Node on) {
        return edit(dg_graph_undepend, dg_context_undepend, dependent, on);
    }
    Status depend_feedback(Node dependent, Node on) {
        return edit(dg_graph_depend_feedback, dg_context_depend_feedback, dependent, on);
    }
    Status undepend_feedback(Node dependent, Node on) {
        return edit(dg_graph_undepend_feedback, dg_context_undepend_feedback, dependent, on);
    }
    Status set_caller(Node target, Node caller) {
        return edit(dg_graph_set_caller, dg_context_set_caller, target, caller);
    }
    Status set_subject(Node target, SceneNode subject) {
        return edit(dg_graph_set_subject, dg_context_set_subject, target, subject);
    }
    Status join(Node target, Node group) {
        return edit(dg_graph_join, dg_context_join, target, group);
    }
    Status leave(Node target, Node set) {
        return edit(dg_graph_leave, dg_context_leave, target, set);
    }
    Status join_atom(Atom target, Node set) {
        return edit(dg_graph_join_atom, dg_context_join_atom, target, set);
    }
    Status switch_set(Node set, bool is_on) {
        return edit(dg_graph_switch_set, dg_context_switch_set, set, std::uint32_t{is_on});
    }
    Status declare(Node target, Access access) {
        return edit(dg_graph_declare, dg_context_declare, target, access);
    }
    Status undeclare(Node target, Access access) {
        return edit(dg_graph_undeclare, dg_context_undeclare, target, access);
    }
    Status remove_atom(Atom target) {
        return edit(dg_graph_remove_atom, dg_context_remove_atom, target);
    }
    Status remove(Node target) { return edit(dg_graph_remove, dg_context_remove, target); }
    Status mark_dirty(Node target) {
        return edit(dg_graph_mark_dirty, dg_context_mark_dirty, target);
    }
    Status lock(Node target) { return edit(dg_graph_lock, dg_context_lock, target); }
    Status unlock(Node target) { return edit(dg_graph_unlock, dg_context_unlock, target); }
    Status advance(Node step, Duration time) {
        return edit(dg_graph_advance, dg_context_advance, step, detail::nanoseconds(time));
    }
    Status replay(Node step, std::uint32_t count) {
        return edit(dg_graph_replay, dg_context_replay, step, count);
    }
    Status apply(Array<const Edit> edits) {
        return edit(dg_graph_apply, dg_context_apply, edits.data(), edits.size(), edits.stride());
    }

    Result<dg_ticks> ticks(Node step) const {
        return detail::describe<dg_ticks>(pick(dg_graph_ticks, dg_context_ticks), handle_, step);
    }

  protected:
    static constexpr bool is_graph = std::is_same_v<Handle, dg_graph>;

    Editor(Handle* own, detail::GraphState* shared) : handle_(own), state_(shared) {}
    Editor(const Editor&) = default;
    Editor& operator=(const Editor&) = default;
    ~Editor() = default;

    // Only Graph makes the graphs that these callbacks run in, and sets their user pointer.
    detail::GraphState* state() const {
        if constexpr (is_graph) {
            return state_;
        } else {
            return static_cast<detail::GraphState*>(dg_context_graph_user(handle_));
        }
    }

    Handle* handle_;
    detail::GraphState* state_;

  private:
    template <class OfGraph, class OfContext>
    static auto pick(OfGraph of_graph, OfContext of_context) {
        return std::get < is_graph ? 0 : 1 > (std::pair(of_graph, of_context));
    }

    template <class OfGraph, class OfContext, class... Arguments>
    Status edit(OfGraph of_graph, OfContext of_context, Arguments... arguments) {
        return detail::call(pick(of_graph, of_context), handle_, arguments...);
    }

    template <class T, class OfGraph, class OfContext, class... Arguments>
    Result<T> make(OfGraph of_graph, OfContext of_context, Arguments... arguments) {
        return detail::ask<T>(pick(of_graph, of_context), handle_, arguments...);
    }
};

}  // namespace DEPGRAPH_MODE
}  // namespace dg

#endif
