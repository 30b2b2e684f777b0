// What calls return.
#ifndef DEPGRAPH_STATUS_HPP
#define DEPGRAPH_STATUS_HPP

#include <atomic>
#include <cassert>
#include <cstdio>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "types.hpp"

// It keeps what only a failure needs out of the callers, which can then be inlined.
#if defined(__GNUC__)
#define DEPGRAPH_COLD __attribute__((cold, noinline))
#elif defined(_MSC_VER)
#define DEPGRAPH_COLD __declspec(noinline)
#else
#define DEPGRAPH_COLD
#endif

namespace dg {

// The outcome of a call. It keeps its own copy of the detail, and allocates only on failure.
class DEPGRAPH_NODISCARD Status {
  public:
    Status() = default;
    // For a node to fail with.
    explicit Status(std::string message, dg_status code = DG_ERROR_FAILED,
                    std::vector<Node> nodes = {})
        : code_(code), detail_(new Detail{std::move(message), std::move(nodes)}) {}
    Status(const Status& other)
        : code_(other.code_), detail_(other.detail_ ? new Detail(*other.detail_) : nullptr) {}
    Status(Status&&) noexcept = default;
    Status& operator=(const Status& other) { return *this = Status(other); }
    Status& operator=(Status&&) noexcept = default;
    ~Status() = default;

    bool ok() const { return code_ == DG_OK; }
    explicit operator bool() const { return ok(); }
    dg_status code() const { return code_; }
    const std::string& message() const { return explanation().message; }
    // A cycle's nodes, each before the next, or the nodes that failed.
    const std::vector<Node>& nodes() const { return explanation().nodes; }

  private:
    struct Detail {
        std::string message;
        std::vector<Node> nodes;
    };

    struct Delete {
        DEPGRAPH_COLD void operator()(const Detail* detail) const { delete detail; }
    };

    const Detail& explanation() const {
        static const Detail none;
        return detail_ ? *detail_ : none;
    }

    dg_status code_ = DG_OK;
    std::unique_ptr<const Detail, Delete> detail_;
};

// Hears of each call that fails, on the thread that made it, before the call returns. It may not
// throw.
using ErrorHandler = void (*)(const Status& status);

inline void log_error(const Status& status) {
    std::fprintf(stderr, "depgraph: %s\n", status.message().c_str());
}

namespace detail {

inline std::atomic<ErrorHandler> error_handler{nullptr};

#ifdef DEPGRAPH_LOG_ERRORS
inline const bool logs_errors = [] {
    ErrorHandler none = nullptr;
    return error_handler.compare_exchange_strong(none, log_error);
}();
#endif

inline Status failure(std::string message, dg_status code, std::vector<Node> nodes = {}) {
    Status status(std::move(message), code, std::move(nodes));
    if (const ErrorHandler handler = error_handler.load()) handler(status);
    return status;
}

// For a failure that the caller cannot check, or has not.
inline void log_if_unheard(const Status& status) {
    if (!error_handler.load()) log_error(status);
}

template <class>
inline constexpr bool is_id = false;
template <class C>
inline constexpr bool is_id<Id<C>> = true;

}  // namespace detail

// For an engine that would rather log or assert than check each call. Returns the handler before.
// With DEPGRAPH_LOG_ERRORS defined, results may be dropped, and the first handler is log_error.
inline ErrorHandler set_error_handler(ErrorHandler handler) {
    return detail::error_handler.exchange(handler);
}

// A status with a value, to which it converts. After a failure an id is one that every call
// refuses. Any other value is empty, and converting to it asserts; value() never does.
template <class T>
class DEPGRAPH_NODISCARD Result : public Status {
  public:
    Result(Status status, T value) : Status(std::move(status)), value_(std::move(value)) {
        if constexpr (detail::is_id<T>) {
            if (!ok()) value_.bits = DG_FAILED_ID;
        }
    }

    T& value() & { return value_; }
    const T& value() const& { return value_; }
    T value() && { return std::move(value_); }

    const T& operator*() const& { return require_ok(), value_; }
    T operator*() && { return require_ok(), std::move(value_); }
    const T* operator->() const { return require_ok(), &value_; }

    // By value, so that a reference to the result of a call does not dangle.
    operator T() const& { return require_ok(), value_; }
    operator T() && { return require_ok(), std::move(value_); }
    template <class Own, class = std::enable_if_t<detail::stands_for<Own, T>>>
    operator Own() const {
        return require_ok(), Math<Own>::out(value_);
    }

    // Whether the call succeeded, and for an id whether it also names something.
    explicit operator bool() const& {
        if constexpr (detail::is_id<T>) {
            return static_cast<bool>(value_);
        } else {
            return ok();
        }
    }
    explicit operator bool() && { return static_cast<bool>(std::as_const(*this)); }

  private:
    void require_ok() const {
        if (!ok() && !detail::is_id<T>) {
            detail::log_if_unheard(*this);
            assert(false && "the value of a call that failed was used");
        }
    }

    T value_;
};

namespace detail {

// `copy(buffer, capacity)` returns the length of the whole text.
template <class Copy>
std::string text(Copy copy) {
    // On a shared object, another thread may replace the text between two calls.
    for (std::string result;;) {
        const std::size_t room = result.size();
        result.resize(copy(result.data(), room + 1));
        if (result.size() <= room) return result;
    }
}

// `copy(items, capacity, stride, &count)` returns a status.
template <class T, class Copy>
dg_status list(std::vector<T>& items, Copy copy) {
    std::size_t count = 0;
    const dg_status code = copy(nullptr, count, sizeof(T), &count);
    items.resize(count);
    return code != DG_OK || count == 0 ? code : copy(items.data(), count, sizeof(T), &count);
}

template <class Object>
Status status(dg_status code, Object* object,
              std::size_t(DG_CALL* error)(Object*, char*, std::size_t),
              std::vector<Node> nodes = {}) {
    if (code == DG_OK) return {};
    const auto copy = [&](char* buffer, std::size_t size) { return error(object, buffer, size); };
    return failure(text(copy), code, std::move(nodes));
}

inline Status status(dg_status code, dg_graph* graph) {
    if (code == DG_OK) return {};
    std::vector<Node> nodes;
    list(nodes, [&](auto... out) { return dg_graph_error_nodes(graph, out...); });
    return status(code, graph, dg_graph_error, std::move(nodes));
}

inline Status status(dg_status code, dg_context* context) {
    return status(code, context, dg_context_error);
}
inline Status status(dg_status code, dg_scene* scene) {
    if (code == DG_OK) return {};
    std::vector<Node> nodes;
    list(nodes, [&](auto... out) { return dg_scene_error_nodes(scene, out...); });
    return status(code, scene, dg_scene_error, std::move(nodes));
}
inline Status status(dg_status code, dg_model* model) {
    return status(code, model, dg_model_error);
}
inline Status status(dg_status code, dg_database_builder* builder) {
    return status(code, builder, dg_database_builder_error);
}
inline Status status(dg_status code, dg_database* database) {
    return status(code, database, dg_database_error);
}
inline Status status(dg_status code, dg_reach* reach) {
    return status(code, reach, dg_reach_error);
}
inline Status status(dg_status code, dg_loader* loader) {
    return status(code, loader, dg_loader_error);
}
inline Status status(dg_status code, dg_plan* plan) { return status(code, plan, dg_plan_error); }

// For a question whose answer has no room for a status. That something is not there is an answer.
template <class Object>
void expect_answer(dg_status code, Object* object) {
    if (code != DG_OK && code != DG_ERROR_STALE) log_if_unheard(status(code, object));
}

template <class Object>
DEPGRAPH_COLD Status refusal(dg_status code, Object* object) {
    return status(code, object);
}

// Calls a C function whose first parameter is the object.
template <class Function, class Object, class... Arguments>
inline Status call(Function function, Object* object, Arguments... arguments) {
    const dg_status code = function(object, arguments...);
    return code == DG_OK ? Status() : refusal(code, object);
}

// The same, for one whose last parameter is its output. That is written in place, since a copy
// would have to wait for the library's narrower stores.
template <class T, class Function, class Object, class... Arguments>
inline Result<T> ask(Function function, Object* object, Arguments... arguments) {
    Result<T> result(Status(), T{});
    const dg_status code = function(object, arguments..., &result.value());
    if (code != DG_OK) result = Result<T>(refusal(code, object), result.value());
    return result;
}

// The same, for a question whose answer is a plain value.
template <class T, class Function, class Object, class... Arguments>
T answer(Function function, Object* object, Arguments... arguments) {
    T value{};
    expect_answer(function(object, arguments..., &value), object);
    return value;
}

// The same, for one that is a text.
template <class Function, class Object, class... Arguments>
std::string answer_text(Function function, Object* object, Arguments... arguments) {
    return text([&](char* buffer, std::size_t capacity) {
        std::size_t length = 0;
        expect_answer(function(object, arguments..., buffer, capacity, &length), object);
        return length;
    });
}

// The same, for one that is a list.
template <class T, class Function, class Object>
std::vector<T> answer_list(Function function, Object* object) {
    std::vector<T> items;
    expect_answer(list(items, [&](auto... out) { return function(object, out...); }), object);
    return items;
}

// Calls a C function whose last parameter is an output that starts with its size.
template <class T, class Function, class Object, class... Arguments>
Result<T> describe(Function function, Object* object, Arguments... arguments) {
    T value = sized<T>();
    Status outcome = call(function, object, arguments..., &value);
    return {std::move(outcome), value};
}

// Calls one whose output is a list.
template <class T, class Function, class Object, class... Arguments>
Result<std::vector<T>> ask_list(Function function, Object* object, Arguments... arguments) {
    std::vector<T> items;
    const dg_status code =
        list(items, [&](auto... out) { return function(object, arguments..., out...); });
    return {status(code, object), std::move(items)};
}

}  // namespace detail
}  // namespace dg

#endif
