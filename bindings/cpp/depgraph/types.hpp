// Ids, transforms and arrays.
#ifndef DEPGRAPH_TYPES_HPP
#define DEPGRAPH_TYPES_HPP

#include <depgraph.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

#include "math.hpp"

// Xlib defines Status as a macro. As a type it serves Xlib just as well, and leaves dg::Status
// alone.
#ifdef Status
using DepgraphXlibStatus = Status;
#undef Status
using Status = DepgraphXlibStatus;
#endif

// A dropped result is a warning, unless DEPGRAPH_LOG_ERRORS leaves errors to the error handler.
#ifdef DEPGRAPH_LOG_ERRORS
#define DEPGRAPH_NODISCARD
#else
#define DEPGRAPH_NODISCARD [[nodiscard]]
#endif

namespace dg {

// A C id that starts as null, and can be compared and hashed. That of a failed call counts as null
// here, but no call takes it for "none".
template <class C>
struct Id : C {
    constexpr Id() : C{0} {}
    constexpr Id(const C& id) : C(id) {}
    constexpr explicit operator bool() const {
        return this->bits != 0 && this->bits != DG_FAILED_ID;
    }
    friend constexpr bool operator==(Id a, Id b) { return a.bits == b.bits || (!a && !b); }
    friend constexpr bool operator!=(Id a, Id b) { return !(a == b); }
};

using Node = Id<dg_node>;
using Atom = Id<dg_atom>;
using Attached = Id<dg_attached>;
using SceneNode = Id<dg_scene_node>;

// A dg_transform that starts as the identity.
struct Transform : dg_transform {
    constexpr Transform(Vec3 t = {0, 0, 0}, Quat r = {0, 0, 0, 1}, Vec3 s = {1, 1, 1})
        : dg_transform{{t[0], t[1], t[2]}, {r[0], r[1], r[2], r[3]}, {s[0], s[1], s[2]}} {}
    // A template, so that a braced list always means the translation above.
    template <class C, class = std::enable_if_t<std::is_same_v<C, dg_transform>>>
    constexpr Transform(const C& transform) : dg_transform(transform) {}

    // From the engine's own types.
    template <class T = Vec3, class R = Quat, class S = Vec3,
              class = std::enable_if_t<detail::stands_for<T, Vec3> || detail::stands_for<R, Quat> ||
                                       detail::stands_for<S, Vec3>>>
    Transform(const T& t, const R& r = {0, 0, 0, 1}, const S& s = {1, 1, 1})
        : Transform(detail::own<Vec3>(t), detail::own<Quat>(r), detail::own<Vec3>(s)) {}

    template <class T = Matrix4x4>
    static Transform from_matrix(const T& matrix) {
        Transform transform;
        dg_transform_from_matrix(detail::own<Matrix4x4>(matrix).data(), &transform);
        return transform;
    }
};

template <class T>
class Array;

namespace detail {

// Whether an array of U will do for one of T: U is a T, or plain floats or the engine's own type
// stand for a vector or matrix.
template <class U, class T>
inline constexpr bool fits = std::is_convertible_v<U*, T*>;
template <class U, std::size_t N>
inline constexpr bool fits<U, std::array<float, N>> =
    std::is_convertible_v<U*, std::array<float, N>*> || std::is_same_v<U, float[N]> ||
    std::is_same_v<U, float> || is_packed_as<U, std::array<float, N>>;
template <class U, std::size_t N>
inline constexpr bool fits<U, const std::array<float, N>> =
    fits<std::remove_const_t<U>, std::array<float, N>>;

template <class>
inline constexpr bool is_array = false;
template <class T>
inline constexpr bool is_array<Array<T>> = true;

template <class Container>
using Element = std::remove_pointer_t<decltype(std::data(std::declval<Container&>()))>;

}  // namespace detail

// Pointer, count and stride: from a container, a braced list, or a field of the engine's structs.
// For vectors and matrices the pointer may be a float*, as in {&bodies[0].position.x, count,
// sizeof(Body)}. It only borrows, so make one from a braced list only as an argument.
template <class T>
class Array {
  public:
    class Iterator {
      public:
        using iterator_category = std::forward_iterator_tag;
        using value_type = std::remove_const_t<T>;
        using difference_type = std::ptrdiff_t;
        using pointer = T*;
        using reference = T&;

        explicit Iterator(T* at = nullptr, std::size_t stride = 0) : at_(at), stride_(stride) {}
        T& operator*() const { return *at_; }
        T* operator->() const { return at_; }
        Iterator& operator++() { return at_ = offset(at_, stride_), *this; }
        Iterator operator++(int) {
            return Iterator(std::exchange(at_, offset(at_, stride_)), stride_);
        }
        bool operator==(Iterator other) const { return at_ == other.at_; }
        bool operator!=(Iterator other) const { return at_ != other.at_; }

      private:
        T* at_;
        std::size_t stride_;
    };

    Array() = default;
    // Stride 0 means packed.
    template <class U, class = std::enable_if_t<detail::fits<U, T>>>
    Array(U* first, std::size_t count, std::size_t stride = 0)
        : size_(count),
          stride_(stride != 0             ? stride
                  : sizeof(U) > sizeof(T) ? sizeof(U)
                                          : sizeof(T)) {
        if constexpr (std::is_convertible_v<U*, T*>) {
            data_ = first;
        } else {
            data_ = reinterpret_cast<T*>(first);
        }
    }
    template <class U, class = std::enable_if_t<detail::fits<U, T>>>
    Array(Array<U> other) : Array(other.data(), other.size(), other.stride()) {}
    template <class Container, class U = detail::Element<Container>,
              class = std::enable_if_t<detail::fits<U, T> && sizeof(U) >= sizeof(T) &&
                                       !detail::is_array<std::decay_t<Container>>>>
    Array(Container&& items) : Array(std::data(items), std::size(items)) {}
    Array(const std::initializer_list<std::remove_const_t<T>>& items)
        : Array(items.begin(), items.size()) {}

    T* data() const { return data_; }
    std::size_t size() const { return size_; }
    std::size_t stride() const { return stride_; }
    T& operator[](std::size_t index) const { return *offset(data_, index * stride_); }
    Iterator begin() const { return Iterator(data_, stride_); }
    Iterator end() const { return Iterator(offset(data_, size_ * stride_), stride_); }

  private:
    static T* offset(T* item, std::size_t bytes) {
        return reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(item) + bytes);
    }

    T* data_ = nullptr;
    std::size_t size_ = 0;
    std::size_t stride_ = sizeof(T);
};

namespace detail {

inline dg_string string(std::string_view text) { return {text.data(), text.size()}; }
inline std::string_view view(dg_string text) { return {text.data, text.length}; }

template <class Descriptor>
Descriptor sized() {
    Descriptor descriptor{};
    descriptor.size = sizeof(Descriptor);
    return descriptor;
}

template <class Object, dg_status(DG_CALL* destroy)(Object*)>
struct Destroy {
    void operator()(Object* object) const { destroy(object); }
};

template <class Object, dg_status(DG_CALL* destroy)(Object*)>
using Owned = std::unique_ptr<Object, Destroy<Object, destroy>>;

// Null on failure, which every call refuses.
template <class Object, class Function, class... Arguments>
Object* create(Function function, Arguments... arguments) {
    Object* object = nullptr;
    function(arguments..., &object);
    return object;
}

}  // namespace detail
}  // namespace dg

template <class C>
struct std::hash<dg::Id<C>> {
    std::size_t operator()(dg::Id<C> id) const noexcept {
        return std::hash<std::uint64_t>()(id ? id.bits : 0);
    }
};

#endif
