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

namespace dg {

// A C id that starts as null, and can be compared and hashed.
template <class C>
struct Id : C {
    constexpr Id() : C{0} {}
    constexpr Id(C id) : C(id) {}
    constexpr explicit operator bool() const { return this->bits != 0; }
    friend constexpr bool operator==(Id a, Id b) { return a.bits == b.bits; }
    friend constexpr bool operator!=(Id a, Id b) { return a.bits != b.bits; }
};

using Node = Id<dg_node>;
using Atom = Id<dg_atom>;
using Attached = Id<dg_attached>;
using SceneNode = Id<dg_scene_node>;

using Vec3 = std::array<float, 3>;
// xyzw.
using Quat = std::array<float, 4>;
// Column-major: the translation is at 12, 13 and 14.
using Matrix4x4 = std::array<float, 16>;
// Three rows of four: the translation is at 3, 7 and 11.
using Matrix3x4 = std::array<float, 12>;

// A dg_transform that starts as the identity.
struct Transform : dg_transform {
    constexpr Transform(Vec3 t = {0, 0, 0}, Quat r = {0, 0, 0, 1}, Vec3 s = {1, 1, 1})
        : dg_transform{{t[0], t[1], t[2]}, {r[0], r[1], r[2], r[3]}, {s[0], s[1], s[2]}} {}
    // A template, so that a braced list always means the translation above.
    template <class C, class = std::enable_if_t<std::is_same_v<C, dg_transform>>>
    constexpr Transform(const C& transform) : dg_transform(transform) {}

    static Transform from_matrix(const Matrix4x4& matrix) {
        Transform transform;
        dg_transform_from_matrix(matrix.data(), &transform);
        return transform;
    }
};

// Pointer, count and stride, from a container, a braced list, or a field of the engine's structs.
// It borrows them, so it is meant to be an argument.
template <class T>
class Array {
  public:
    Array() = default;
    template <class U, class = std::enable_if_t<std::is_convertible_v<U*, T*>>>
    Array(U* first, std::size_t count, std::size_t stride = sizeof(U))
        : data_(first), size_(count), stride_(stride) {}
    template <class Container, class = std::enable_if_t<std::is_convertible_v<
                                   decltype(std::data(std::declval<Container&>())), T*>>>
    Array(Container&& items) : Array(std::data(items), std::size(items)) {}
    Array(const std::initializer_list<std::remove_const_t<T>>& items)
        : Array(items.begin(), items.size()) {}

    T* data() const { return data_; }
    std::size_t size() const { return size_; }
    std::size_t stride() const { return stride_; }

    T& operator[](std::size_t index) const {
        using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
        using Void = std::conditional_t<std::is_const_v<T>, const void, void>;
        return *static_cast<T*>(
            static_cast<Void*>(reinterpret_cast<Byte*>(data_) + index * stride_));
    }

  private:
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

template <class Object, dg_status (*destroy)(Object*)>
struct Destroy {
    void operator()(Object* object) const { destroy(object); }
};

template <class Object, dg_status (*destroy)(Object*)>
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
        return std::hash<std::uint64_t>()(id.bits);
    }
};

#endif
