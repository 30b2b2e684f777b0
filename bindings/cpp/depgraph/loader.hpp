// What a running game must load, reload and unload.
#ifndef DEPGRAPH_LOADER_HPP
#define DEPGRAPH_LOADER_HPP

#include "database.hpp"
#include "owned.hpp"
#include "schedule.hpp"

namespace dg {

// Keeps an asset loaded until it is destroyed: on any thread, and before or after its loader.
using AssetHandle = Owner<dg_loader, dg_asset_handle, dg_loader_release>;

enum class TaskKind : std::uint32_t {
    load = DG_TASK_LOAD,
    reload = DG_TASK_RELOAD,
    relink = DG_TASK_RELINK,
    cancel = DG_TASK_CANCEL,
    unload = DG_TASK_UNLOAD,
};

// See dg_task. It has its own strings, so it can go to another thread.
struct Task {
    TaskKind kind;
    std::size_t index;
    std::uint64_t ticket, bytes;
    std::string id, package, file;
};

enum class LoadState : std::uint32_t {
    loading = DG_LOAD_STATE_LOADING,
    loaded = DG_LOAD_STATE_LOADED,
    failed = DG_LOAD_STATE_FAILED,
};

// See dg_progress.
struct Progress {
    LoadState state;
    bool is_usable;
    std::uint64_t loaded_bytes, total_bytes;
};

// See dg_loader. Any thread may call it.
class Loader {
  public:
    using Held = Id<dg_asset_handle>;

    Loader() = default;
    Loader(Loader&&) = default;
    Loader& operator=(Loader&&) = default;
    dg_loader* handle() const { return loader_.get(); }

    Status mount(std::string_view name, const Database& database) {
        return call(dg_loader_mount, detail::string(name), database.handle());
    }
    Status mount_if_changed(std::string_view name, std::string_view path,
                            bool* has_changed = nullptr) {
        std::uint32_t answer = 0;
        Status status =
            call(dg_loader_mount_if_changed, detail::string(name), detail::string(path), &answer);
        if (has_changed) *has_changed = answer != 0;
        return status;
    }
    Status unmount(std::string_view name) { return call(dg_loader_unmount, detail::string(name)); }
    Status set_variant(std::string_view variant) {
        return call(dg_loader_set_variant, detail::string(variant));
    }
    Status set_budget(std::uint64_t size) { return call(dg_loader_set_budget, size); }
    Status set_limit(std::size_t tasks) { return call(dg_loader_set_limit, tasks); }

    [[nodiscard]] AssetHandle acquire(std::string_view id) { return hold(dg_loader_acquire, id); }
    [[nodiscard]] AssetHandle prefetch(std::string_view id) { return hold(dg_loader_prefetch, id); }
    Status set_priority(Held held, std::int32_t priority) {
        return call(dg_loader_set_priority, held, priority);
    }
    Status set_label(Held held, std::string_view label) {
        return call(dg_loader_set_label, held, detail::string(label));
    }
    Status retry(Held held) { return call(dg_loader_retry, held); }
    Status on_arrival(Held held, const WakeHandle& wake) {
        return call(dg_loader_on_arrival, held, wake.handle());
    }

    [[nodiscard]] std::optional<Task> poll() {
        auto task = detail::sized<dg_task>();
        detail::expect_answer(dg_loader_poll(handle(), &task), handle());
        if (task.kind == DG_TASK_NONE) return {};
        const auto copy = [](dg_string words) { return std::string(detail::view(words)); };
        return Task{TaskKind{task.kind}, task.index,         task.ticket,    task.bytes,
                    copy(task.id),       copy(task.package), copy(task.file)};
    }
    Status finish(const Task& task) { return call(dg_loader_finish, task.ticket); }
    Status fail(const Task& task, std::string_view reason) {
        return call(dg_loader_fail, task.ticket, detail::string(reason));
    }

    Result<Progress> progress(Held held) const {
        const auto asked = detail::describe<dg_progress>(dg_loader_progress, handle(), held);
        const dg_progress& it = asked.value();
        return {asked, {LoadState{it.state}, it.is_usable != 0, it.loaded_bytes, it.total_bytes}};
    }
    // Empty if nothing is wrong.
    std::string failure(Held held) const {
        return detail::answer_text(dg_loader_failure, handle(), held);
    }
    std::string why(std::string_view id) const {
        return detail::answer_text(dg_loader_why, handle(), detail::string(id));
    }
    bool is_loaded(std::string_view id) const {
        return detail::answer<std::uint32_t>(dg_loader_is_loaded, handle(), detail::string(id)) !=
               0;
    }
    std::uint64_t bytes() const { return detail::answer<std::uint64_t>(dg_loader_bytes, handle()); }

  private:
    template <class Function, class... Arguments>
    Status call(Function function, Arguments... arguments) {
        return detail::call(function, handle(), arguments...);
    }
    template <class Function>
    AssetHandle hold(Function function, std::string_view id) {
        return {loader_, detail::answer<dg_asset_handle>(function, handle(), detail::string(id))};
    }

    std::shared_ptr<dg_loader> loader_{detail::create<dg_loader>(dg_loader_create),
                                       detail::Destroy<dg_loader, dg_loader_destroy>()};
};

}  // namespace dg

#endif
