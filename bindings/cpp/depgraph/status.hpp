// What calls return.
#ifndef DEPGRAPH_STATUS_HPP
#define DEPGRAPH_STATUS_HPP

#include <cassert>
#include <cstdio>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "types.hpp"

namespace dg {

// The outcome of a call. It keeps its own copy of the detail, and allocates only on failure.
class Status {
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

    const Detail& explanation() const {
        static const Detail none;
        return detail_ ? *detail_ : none;
    }

    dg_status code_ = DG_OK;
    std::unique_ptr<const Detail> detail_;
};

// A status with a value, to which it converts. After a failure an id is null, which every call
// refuses. Any other value is empty, and converting to it asserts; value() never does.
template <class T>
class Result : public Status {
  public:
    Result(Status status, T value) : Status(std::move(status)), value_(std::move(value)) {}

    T& value() & { return value_; }
    const T& value() const& { return value_; }
    T value() && { return std::move(value_); }
    const T& operator*() const& { return check(), value_; }
    T operator*() && { return check(), std::move(value_); }
    const T* operator->() const { return check(), &value_; }
    // By value, so that a reference to the result of a call does not dangle.
    operator T() const& { return check(), value_; }
    operator T() && { return check(), std::move(value_); }
    explicit operator bool() const& { return ok(); }
    explicit operator bool() && { return ok(); }

  private:
    template <class C>
    static constexpr bool is_id(const Id<C>*) {
        return true;
    }
    static constexpr bool is_id(const void*) { return false; }
    void check() const {
#ifndef NDEBUG
        if (!ok() && !is_id(&value_)) std::fprintf(stderr, "depgraph: %s\n", message().c_str());
#endif
        assert((ok() || is_id(&value_)) && "the value of a call that failed was used");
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
Status status(dg_status code, Object* object, std::size_t (*error)(Object*, char*, std::size_t),
              std::vector<Node> nodes = {}) {
    if (code == DG_OK) return {};
    const auto copy = [&](char* buffer, std::size_t size) { return error(object, buffer, size); };
    return Status(text(copy), code, std::move(nodes));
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
inline Status status(dg_status code, dg_plan* plan) { return status(code, plan, dg_plan_error); }

// Calls a C function whose first parameter is the object.
template <class Function, class Object, class... Arguments>
Status call(Function function, Object* object, Arguments... arguments) {
    const dg_status code = function(object, arguments...);
    return code == DG_OK ? Status() : status(code, object);
}

// The same, for one whose last parameter is its output.
template <class T, class Function, class Object, class... Arguments>
Result<T> ask(Function function, Object* object, Arguments... arguments) {
    T value{};
    Status outcome = call(function, object, arguments..., &value);
    return {std::move(outcome), value};
}

// The same, for an output that starts with its size.
template <class T, class Function, class Object, class... Arguments>
Result<T> describe(Function function, Object* object, Arguments... arguments) {
    T value = sized<T>();
    Status outcome = call(function, object, arguments..., &value);
    return {std::move(outcome), value};
}

// The same, for an output that is a list.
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
