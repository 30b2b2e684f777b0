// The graph.
#ifndef DEPGRAPH_GRAPH_HPP
#define DEPGRAPH_GRAPH_HPP

#include "context.hpp"
#include "inspection.hpp"

namespace dg {
inline namespace DEPGRAPH_MODE {

// Nodes, what they depend on, and the order that follows from it. See Editor for the edits.
class Graph : public Editor<dg_graph> {
  public:
    Graph() : Graph(std::make_shared<detail::GraphState>()) {}
    Graph(Graph&& other) noexcept : Editor(nullptr, nullptr) { swap(other); }
    Graph& operator=(Graph other) noexcept { return swap(other), *this; }

    // If nodes threw, these throw what the first of them in the order did, once all else has run.
    // A pull that throws leaves the frame open, so call end().
    Status run() { return run_nodes(dg_graph_run); }
    Status begin() { return detail::call(dg_graph_begin, handle_); }
    Status pull(Node target) { return pull(Array<const Node>(&target, 1)); }
    Status pull(Array<const Node> targets) {
        return run_nodes(dg_graph_pull, targets.data(), targets.size(), targets.stride());
    }
    // Without this, a braced list of one would fit both of the above.
    Status pull(std::initializer_list<Node> targets) { return pull(Array<const Node>(targets)); }
    Status pull_atom(Atom target) { return run_nodes(dg_graph_pull_atom, target); }
    Status require_settled(Atom target) const {
        return detail::call(dg_graph_require_settled, handle_, target);
    }
    Status pull_rest() { return run_nodes(dg_graph_pull_rest); }
    Status end() { return run_nodes(dg_graph_end); }

    // After one of those has thrown: every failure and refused edit, a line for each.
    std::string last_error() const {
        if (owner_ && !owner_->thrown_message.empty()) return owner_->thrown_message;
        return detail::text([&](char* buffer, std::size_t capacity) {
            return dg_graph_error(handle_, buffer, capacity);
        });
    }

    Status set_job_system(std::nullptr_t) {
        return detail::call(dg_graph_set_job_system, handle_, nullptr);
    }
    Status set_job_system(JobSystem& jobs) {
        const dg_job_system hook = jobs.descriptor();
        return detail::call(dg_graph_set_job_system, handle_, &hook);
    }
    Status set_job_system(const Pool& pool) {
        return detail::call(dg_graph_set_pool, handle_, pool.handle());
    }
    std::size_t workers() const { return detail::answer<std::size_t>(dg_graph_workers, handle_); }

    Result<Attached> attach(std::string_view label, Scene& scene) {
        return detail::ask<Attached>(dg_graph_attach, handle_, detail::string(label),
                                     scene.handle());
    }
    Status detach(Attached scene) { return detail::call(dg_graph_detach, handle_, scene); }
    Status mark_changed(Atom target) {
        return detail::call(dg_graph_mark_changed, handle_, target);
    }

    // Runs a set's members only while `condition()` holds. It is asked when the atom has changed.
    template <class F>
    Result<Node> run_if(Node set, Atom input, F condition) {
        auto body = [set, condition = std::move(condition)](Context& context) {
            return context.switch_set(set, condition());
        };
        return node(name(set) + " condition")
            .reads(input)
            .switches(set)
            .on_change()
            .add(std::move(body));
    }
    Status advance_clock(Duration time) {
        return detail::call(dg_graph_advance_clock, handle_, detail::nanoseconds(time));
    }
    Result<WakeHandle> wake_handle(Node target) const {
        const auto made = detail::ask<dg_wake_handle*>(dg_graph_wake_handle, handle_, target);
        return {made, WakeHandle(made.value())};
    }

    Status save(SavedState& saved) { return detail::call(dg_graph_save, handle_, saved.handle()); }
    Status restore(const SavedState& saved) {
        return detail::call(dg_graph_restore, handle_, saved.handle());
    }

    std::string schedule() const { return detail::answer_text(dg_graph_schedule, handle_); }
    bool runs_before(Node first, Node second) const {
        return detail::answer<std::uint32_t>(dg_graph_runs_before, handle_, first, second) != 0;
    }
    Status compact() { return detail::call(dg_graph_compact, handle_); }
    std::string order() const { return detail::answer_text(dg_graph_order, handle_); }
    std::vector<Node> order_nodes() const {
        return detail::answer_list<Node>(dg_graph_order_nodes, handle_);
    }
    bool is_in_frame() const {
        return detail::answer<std::uint32_t>(dg_graph_is_in_frame, handle_) != 0;
    }
    // Empty for a node that is not there.
    std::string name(Node target) const {
        return detail::answer_text(dg_graph_name, handle_, target);
    }
    bool contains(Node target) const { return dg_graph_contains(handle_, target) != 0; }
    Result<std::vector<Node>> unneeded(Array<const Node> targets) const {
        return detail::ask_list<Node>(dg_graph_unneeded, handle_, targets.data(), targets.size(),
                                      targets.stride());
    }
    std::vector<Node> unsettled() const {
        return detail::answer_list<Node>(dg_graph_unsettled, handle_);
    }

    Status set_audit(bool is_on) {
        return detail::call(dg_graph_set_audit, handle_, std::uint32_t{is_on});
    }
    std::vector<Finding> findings() const {
        std::vector<Finding> all(detail::answer<std::size_t>(dg_graph_finding_count, handle_));
        for (std::size_t index = 0; index < all.size(); index++) {
            const dg_finding it =
                detail::describe<dg_finding>(dg_graph_finding, handle_, index).value();
            const auto copy = [](dg_string words) { return std::string(detail::view(words)); };
            all[index] = {FindingKind{it.kind}, it.node,          it.other,
                          copy(it.data),        copy(it.message), copy(it.cpp_fix)};
        }
        return all;
    }
    Status apply_fix(std::size_t index) { return detail::call(dg_graph_apply_fix, handle_, index); }
    // With std::nullopt, the order is canonical again.
    Status set_shuffle(std::optional<std::uint64_t> seed) {
        return detail::call(dg_graph_set_shuffle, handle_, seed ? &*seed : nullptr);
    }
    Status set_profiler(std::nullptr_t) {
        return detail::call(dg_graph_set_profiler, handle_, nullptr);
    }
    Status set_profiler(Profiler& profiler) {
        const dg_profiler hook = profiler.descriptor();
        return detail::call(dg_graph_set_profiler, handle_, &hook);
    }

    Status set_history(std::size_t frames) {
        return detail::call(dg_graph_set_history, handle_, frames);
    }
    Result<Why> why(Node target) const { return answer(dg_graph_why, target); }
    Result<Why> why_after(Node target, Node other) const {
        return answer(dg_graph_why_after, target, other);
    }
    Result<std::string> capture(Format format) const {
        std::string file;
        const dg_write append = [](void* user, const void* bytes, std::size_t length) noexcept {
            static_cast<std::string*>(user)->append(static_cast<const char*>(bytes), length);
            return dg_status{DG_OK};
        };
        Status status = detail::call(dg_graph_capture, handle_, static_cast<std::uint32_t>(format),
                                     append, &file);
        return {std::move(status), std::move(file)};
    }
    Status save_capture(std::string_view path) const {
        return detail::call(dg_graph_save_capture, handle_, detail::string(path));
    }

  private:
    template <class Function, class... Arguments>
    Result<Why> answer(Function function, Arguments... arguments) const {
        const auto result = detail::describe<dg_why>(function, handle_, arguments...);
        const dg_why& it = result.value();
        return {result, {std::string(detail::view(it.text)), {it.nodes, it.nodes + it.node_count}}};
    }

    explicit Graph(std::shared_ptr<detail::GraphState> shared)
        : Editor(shared->handle, shared.get()), owner_(std::move(shared)) {}

    void swap(Graph& other) noexcept {
        std::swap(handle_, other.handle_);
        std::swap(state_, other.state_);
        std::swap(owner_, other.owner_);
    }

    // A node may destroy this object, so the call keeps what it needs.
    template <class Function, class... Arguments>
    Status run_nodes(Function function, Arguments... arguments) {
        const std::shared_ptr<detail::GraphState> kept = owner_;
        Status status = detail::call(function, handle_, arguments...);
        if (!kept || status.code() == DG_ERROR_BUSY) return status;
        const auto exception = status.ok() ? nullptr : kept->take(status.nodes());
        kept->thrown_message = exception ? status.message() : std::string();
        detail::rethrow(exception);
        return status;
    }

    std::shared_ptr<detail::GraphState> owner_;
};

}  // namespace DEPGRAPH_MODE
}  // namespace dg

#endif
