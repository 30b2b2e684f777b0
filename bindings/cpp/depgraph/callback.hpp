// Keeping C++ callables and exceptions on this side of the C ABI.
#ifndef DEPGRAPH_CALLBACK_HPP
#define DEPGRAPH_CALLBACK_HPP

#include <algorithm>
#include <cstring>
#include <exception>
#include <mutex>
#include <new>

#include "status.hpp"

// Files built with and without exceptions may meet in one program, so their symbols must differ.
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define DEPGRAPH_EXCEPTIONS 1
#define DEPGRAPH_MODE with_exceptions
#else
#define DEPGRAPH_EXCEPTIONS 0
#define DEPGRAPH_MODE without_exceptions
#endif

namespace dg {
namespace detail {

// A callable as a user pointer. One that fits, such as a lambda that captures one pointer, *is*
// the user pointer: nothing is allocated, and the scheduler prefetches what it points to. It is
// copied for each call, so a `mutable` member of such a callable would not keep its value.
template <class F, bool is_const_callable>
struct Stored {
    static constexpr bool is_inline = is_const_callable && sizeof(F) <= sizeof(void*) &&
                                      alignof(F) <= alignof(void*) &&
                                      std::is_trivially_copyable_v<F>;

    static void* store(F body) {
        if constexpr (is_inline) {
            void* user = nullptr;
            if constexpr (!std::is_empty_v<F>)
                std::memcpy(static_cast<void*>(&user), &body, sizeof(F));
            return user;
        } else {
            return new F(std::move(body));
        }
    }

    template <class Use>
    static dg_status with(void* user, Use use) {
        if constexpr (is_inline) {
            alignas(void*) unsigned char bytes[sizeof(void*)];
            std::memcpy(bytes, static_cast<const void*>(&user), sizeof bytes);
            return use(*reinterpret_cast<F*>(bytes));
        } else {
            return use(*static_cast<F*>(user));
        }
    }

    static dg_release release() {
        if constexpr (is_inline) {
            return nullptr;
        } else {
            return [](void* user) noexcept { delete static_cast<F*>(user); };
        }
    }
};

// Calls what returns nothing or a Status, and passes a failure to `failed`.
template <class Body, class Failed>
dg_status outcome(Body body, [[maybe_unused]] Failed failed) {
    if constexpr (std::is_void_v<decltype(body())>) {
        body();
        return DG_OK;
    } else {
        static_assert(std::is_base_of_v<Status, std::decay_t<decltype(body())>>,
                      "a callback returns void or dg::Status");
        const Status status = body();
        if (!status.ok()) failed(status);
        return status.code();
    }
}

// What callbacks have thrown, until the call that ran them is over.
class Thrown {
  public:
    void keep(std::uint64_t key, std::exception_ptr exception) {
        const std::lock_guard<std::mutex> lock(mutex_);
        kept_.emplace_back(key, std::move(exception));
    }

    // Takes the one with the first of `keys` that has one, or else the lowest key, so that the
    // choice does not depend on thread timing. No callback is running by now.
    std::exception_ptr take(const std::vector<Node>& keys = {}) {
        if (kept_.empty()) return nullptr;
        auto kept = std::exchange(kept_, {});
        for (const Node key : keys) {
            const auto has_key = [&](const auto& entry) { return entry.first == key.bits; };
            if (const auto found = std::find_if(kept.begin(), kept.end(), has_key);
                found != kept.end())
                return found->second;
        }
        const auto by_key = [](const auto& a, const auto& b) { return a.first < b.first; };
        return std::min_element(kept.begin(), kept.end(), by_key)->second;
    }

  private:
    std::mutex mutex_;
    std::vector<std::pair<std::uint64_t, std::exception_ptr>> kept_;
};

// What a Graph shares with its callbacks, its running calls and its owned nodes.
struct GraphState : Thrown, std::enable_shared_from_this<GraphState> {
    GraphState() {
        auto desc = sized<dg_graph_desc>();
        desc.user = this;
        dg_graph_create(&desc, &handle);
    }
    ~GraphState() { dg_graph_destroy(handle); }

    dg_graph* handle = nullptr;
    // The failures of the last call that ran nodes, if that threw.
    std::string thrown_message;
};

inline namespace DEPGRAPH_MODE {

// Runs `body`. If that throws, `caught` gets the exception's text while it is being handled.
template <class Body, class Caught>
dg_status shield(Body body, [[maybe_unused]] Caught caught) noexcept {
#if DEPGRAPH_EXCEPTIONS
    try {
        return body();
    } catch (const std::exception& exception) {
        caught(exception.what());
    } catch (...) {
        caught("an exception");
    }
    return DG_ERROR_FAILED;
#else
    return body();
#endif
}

inline void rethrow([[maybe_unused]] const std::exception_ptr& exception) {
#if DEPGRAPH_EXCEPTIONS
    if (exception) std::rethrow_exception(exception);
#endif
}

}  // namespace DEPGRAPH_MODE
}  // namespace detail
}  // namespace dg

#endif
