// The values that events, rates, wakes and rollback work with.
#ifndef DEPGRAPH_SCHEDULE_HPP
#define DEPGRAPH_SCHEDULE_HPP

#include "edit.hpp"

namespace dg {

// An atom of events: see dg_graph_add_events. They are copied as bytes.
template <class T>
struct Events : Atom {
    static_assert(std::is_trivially_copyable_v<T>, "an event must be trivially copyable");
    using Event = T;
};

// How long ago a node last ran: in frames or ticks, and in time.
struct Elapsed {
    std::uint64_t count;
    Duration time;
};

// Lets any thread mark one node dirty. It can be copied, and may outlive the node and the graph.
class WakeHandle {
  public:
    WakeHandle() = default;
    explicit WakeHandle(dg_wake_handle* owned)
        : handle_(owned, detail::Destroy<dg_wake_handle, dg_wake_handle_destroy>()) {}

    dg_wake_handle* handle() const { return handle_.get(); }
    void wake() const { dg_wake_handle_wake(handle_.get()); }

  private:
    std::shared_ptr<dg_wake_handle> handle_;
};

// What Graph::save fills: see dg_graph_save.
class SavedState {
  public:
    dg_saved_state* handle() const { return handle_.get(); }

  private:
    detail::Owned<dg_saved_state, dg_saved_state_destroy> handle_{
        detail::create<dg_saved_state>(dg_saved_state_create)};
};

}  // namespace dg

#endif
