// What a node sees while it runs.
#ifndef DEPGRAPH_CONTEXT_HPP
#define DEPGRAPH_CONTEXT_HPP

#include <new>
#include <optional>

#include "editor.hpp"
#include "scene.hpp"

namespace dg {
inline namespace DEPGRAPH_MODE {

// Good on the node's own thread, until the node returns.
class Context : public Editor<dg_context> {
  public:
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;

    Node this_node() const { return dg_context_node(handle_); }
    Node step() const { return dg_context_step(handle_); }
    // That step's period; zero outside any.
    Duration period() const {
        dg_ticks asked{};
        asked.size = sizeof asked;
        if (!step() || dg_context_ticks(handle_, step(), &asked) != DG_OK) return {};
        return std::chrono::duration<double, std::nano>(static_cast<double>(asked.period_ns));
    }
    std::size_t worker() const { return dg_context_worker(handle_); }
    bool is_audited() const { return dg_context_is_audited(handle_) != 0; }

    bool contains(Node target) const { return dg_graph_contains(state()->handle, target) != 0; }
    // Empty for a node that is not there.
    std::string name(Node target) const {
        return detail::answer_text(dg_graph_name, state()->handle, target);
    }

    // These two and fail() return a reference, which may be dropped with no warning.
    const Status& unchanged() { return last_ = detail::call(dg_context_unchanged, handle_); }
    const Status& report(Atom target, Store store) {
        return last_ = detail::call(dg_context_report, handle_, target,
                                    static_cast<std::uint32_t>(store));
    }
    // Tells the audit of a use of the engine's own data. Audited does this for a field.
    void note_read(Atom target) const { dg_context_note(handle_, target, 0); }
    void note_write(Atom target) const { dg_context_note(handle_, target, 1); }
    const Status& fail(std::string_view reason) {
        return last_ = detail::call(dg_context_fail, handle_, detail::string(reason));
    }

    // Whether an atom that the node has found while it runs has this frame's data. If not, return
    // at once: see
    // dg_context_need. For an atom that has been removed, the answer is no.
    [[nodiscard]] bool need(Atom target) const {
        return detail::answer<std::uint32_t>(dg_context_need, handle_, target) != 0;
    }
    // The oldest event that this node has not yet taken.
    template <class T>
    [[nodiscard]] std::optional<T> receive(Events<T> source) {
        alignas(T) unsigned char event[sizeof(T)];
        if (!detail::answer<std::uint32_t>(dg_context_receive, handle_, source, &event, sizeof(T)))
            return {};
        return *std::launder(reinterpret_cast<T*>(event));
    }
    // For a node with a rate.
    Elapsed elapsed() const {
        std::uint64_t count = 0;
        const auto time = detail::answer<std::uint64_t>(dg_context_elapsed, handle_, &count);
        return {count, std::chrono::duration<double, std::nano>(static_cast<double>(time))};
    }
    WakeHandle wake_handle() const {
        return WakeHandle(detail::answer<dg_wake_handle*>(dg_context_wake_handle, handle_));
    }

    // A scene that this node has declared. Asking for another fails the node, and gives a scene
    // that refuses every call.
    SceneRef scene(Attached attached) {
        dg_scene* lent = nullptr;
        const dg_status code = dg_context_scene(handle_, attached, &lent);
        if (code != DG_OK) fail(detail::refusal(code, handle_).message());
        return SceneRef(lent);
    }

    // Queued scene edits, for any node.
    template <class T = Transform>
    Result<SceneNode> spawn(Attached attached, SceneNode parent = {}, const T& given = {}) {
        const Transform& local = detail::own<Transform>(given);
        return detail::ask<SceneNode>(dg_context_scene_spawn, handle_, attached, parent, &local);
    }
    Status despawn(Attached attached, SceneNode target) {
        return detail::call(dg_context_scene_despawn, handle_, attached, target);
    }
    Status despawn_keeping_children(Attached attached, SceneNode target, Keep keep) {
        return detail::call(dg_context_scene_despawn_keeping_children, handle_, attached, target,
                            static_cast<std::uint32_t>(keep));
    }
    Status set_parent(Attached attached, SceneNode target, SceneNode parent,
                      Keep keep = Keep::local) {
        return detail::call(dg_context_scene_set_parent, handle_, attached, target, parent,
                            static_cast<std::uint32_t>(keep));
    }
    Status teleport(Attached attached, SceneNode target) {
        return detail::call(dg_context_scene_teleport, handle_, attached, target);
    }
    // `body(SceneRef)` returns nothing or a Status. The frame reports its failure, or throws
    // what it threw.
    template <class F>
    Status edit(Attached attached, F body) {
        using Stored = detail::Stored<std::pair<F, detail::Thrown*>, false>;
        const dg_scene_edit call = [](dg_scene* lent, void* user) noexcept {
            return Stored::with(user, [&](auto& stored) {
                const auto start = [&] { return stored.first(SceneRef(lent)); };
                const auto refuse = [&](std::string_view reason) {
                    dg_scene_fail(lent, detail::string(reason));
                };
                const auto checked = [&] {
                    return detail::outcome(start,
                                           [&](const Status& status) { refuse(status.message()); });
                };
                return detail::shield(checked, [&](const char* what) {
                    stored.second->keep(0, std::current_exception());
                    refuse(what);
                });
            });
        };
        return detail::call(dg_context_scene_edit, handle_, attached, call,
                            Stored::store({std::move(body), state()}), Stored::release());
    }

    // Calls `body(begin, end)` or `body(begin, end, worker)` for each range of `grain` indices.
    // It returns nothing or a Status. The first range's failure is returned, or thrown again.
    template <class F>
    Status parallel_for(std::size_t count, std::size_t grain, const F& body) {
        struct Shared {
            const F& body;
            detail::Thrown thrown;
            std::mutex mutex;
            std::size_t failed_at;
            Status failure;
        } shared{body, {}, {}, count, {}};
        const dg_piece piece = [](void* user, std::size_t begin, std::size_t end,
                                  [[maybe_unused]] std::uint32_t index) noexcept {
            Shared& self = *static_cast<Shared*>(user);
            const auto start = [&] {
                if constexpr (std::is_invocable_v<const F&, std::size_t, std::size_t>) {
                    return self.body(begin, end);
                } else {
                    return self.body(begin, end, std::size_t{index});
                }
            };
            const auto run = [&] {
                return detail::outcome(start, [&](const Status& status) {
                    const std::lock_guard<std::mutex> guard(self.mutex);
                    if (begin < self.failed_at) self.failed_at = begin, self.failure = status;
                });
            };
            return detail::shield(
                run, [&](const char*) { self.thrown.keep(begin, std::current_exception()); });
        };
        Status status =
            detail::call(dg_context_parallel_for, handle_, count, grain, piece, &shared);
        detail::rethrow(shared.thrown.take());
        return shared.failure.ok() ? status : shared.failure;
    }

  private:
    template <class>
    friend class NodeBuilder;

    explicit Context(dg_context* context) : Editor(context, nullptr) {}

    template <class F>
    auto invoke(F& body) {
        if constexpr (std::is_invocable_v<F&, Context&>) {
            return body(*this);
        } else {
            return body();
        }
    }

    template <class F>
    dg_status run(F& body) noexcept {
        const auto checked = [&] {
            return detail::outcome([&] { return invoke(body); },
                                   [&](const Status& status) { fail(status.message()); });
        };
        return detail::shield(checked, [&](const char* what) {
            state()->keep(this_node().bits, std::current_exception());
            fail(what);
        });
    }

    Status last_;
};

template <class Handle>
template <class F>
Result<Node> NodeBuilder<Handle>::add(F body) {
    // Only what can be called as const may be copied for each run. The cheap tests come first, as
    // asking a generic lambda compiles its body.
    using Stored =
        detail::Stored<F,
                       std::conjunction_v<std::is_trivially_copyable<F>,
                                          std::disjunction<std::is_invocable<const F&>,
                                                           std::is_invocable<const F&, Context&>>>>;
    if constexpr (std::is_pointer_v<F>) {
        if (!body) return {detail::failure("the node's function is null", DG_ERROR_INVALID), {}};
    }
    if (has_zero_rate_) return zero_rate();
    dg_node_desc desc = descriptor();
    desc.user = Stored::store(std::move(body));
    desc.release = Stored::release();
    desc.run = [](dg_context* context, void* user) noexcept {
        return Stored::with(user, [&](auto& stored) { return Context(context).run(stored); });
    };
    if constexpr (std::is_same_v<Handle, dg_graph>) {
        return detail::ask<Node>(dg_graph_add, handle_, &desc);
    } else {
        return detail::ask<Node>(dg_context_add, handle_, &desc);
    }
}

template <class Handle>
template <class F>
Result<OwnedNode> NodeBuilder<Handle>::add_owned(F body) {
    const auto may_run = std::make_shared<std::atomic<bool>>(true);
    auto guarded = [may_run, body = std::move(body)](Context& context) mutable {
        using Returned = decltype(context.invoke(body));
        using Outcome = std::conditional_t<std::is_void_v<Returned>, void, Status>;
        return may_run->load() ? static_cast<Outcome>(context.invoke(body)) : Outcome();
    };
    return own(add(std::move(guarded)), may_run);
}

}  // namespace DEPGRAPH_MODE
}  // namespace dg

#endif
