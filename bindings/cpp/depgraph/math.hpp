// Vectors, quaternions and matrices, and how the engine's own types stand in for them.
#ifndef DEPGRAPH_MATH_HPP
#define DEPGRAPH_MATH_HPP

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <type_traits>

namespace dg {

using Vec3 = std::array<float, 3>;
using DVec3 = std::array<double, 3>;
// xyzw.
using Quat = std::array<float, 4>;
// Three axes, one after the other.
using Matrix3x3 = std::array<float, 9>;
// Column-major: the translation is at 12, 13 and 14.
using Matrix4x4 = std::array<float, 16>;
// Three rows of four: the translation is at 3, 7 and 11.
using Matrix3x4 = std::array<float, 12>;

// Specialise this for a type of the engine's, and every call takes and gives that type in place of
// `Type`, which is one of the above or a Transform. depgraph/glm.hpp does so for glm.
//
//     template <> struct dg::Math<Point> : dg::SameLayout<Point, dg::Vec3> {};
//
//     template <> struct dg::Math<Turn> {
//         using Type = dg::Quat;
//         static dg::Quat in(const Turn& turn) { return {turn.x, turn.y, turn.z, turn.w}; }
//         static Turn out(const dg::Quat& q) { return {q[3], q[0], q[1], q[2]}; }
//     };
template <class T>
struct Math {};

// For a type that starts with the same numbers in the same order. The bulk calls also take arrays
// of such a type.
template <class T, class Numbers>
struct SameLayout {
    static_assert(sizeof(T) >= sizeof(Numbers));
    using Type = Numbers;
    using Packed = Numbers;

    static Numbers in(const T& value) {
        Numbers numbers;
        std::memcpy(static_cast<void*>(&numbers), &value, sizeof numbers);
        return numbers;
    }
    static T out(const Numbers& numbers) {
        T value{};
        std::memcpy(static_cast<void*>(&value), &numbers, sizeof numbers);
        return value;
    }
};

namespace detail {

template <class T, class Numbers, class = void>
inline constexpr bool stands_for = false;
template <class T, class Numbers>
inline constexpr bool stands_for<T, Numbers, std::void_t<typename Math<T>::Type>> =
    std::is_same_v<typename Math<T>::Type, Numbers>;

template <class T, class Numbers, class = void>
inline constexpr bool is_packed_as = false;
template <class T, class Numbers>
inline constexpr bool is_packed_as<T, Numbers, std::void_t<typename Math<T>::Packed>> =
    std::is_same_v<typename Math<T>::Packed, Numbers>;

// An argument as the library's own type.
template <class Numbers, class T>
constexpr decltype(auto) own(const T& value) {
    if constexpr (std::is_same_v<T, Numbers>) {
        return (value);
    } else if constexpr (stands_for<T, Numbers>) {
        return Math<T>::in(value);
    } else {
        const Numbers converted = value;
        return Numbers(converted);
    }
}

}  // namespace detail

// For the fields of a struct, as in `view.eye = dg::from(eye)` and `dg::to<glm::mat4>(draw.world)`.
template <class T>
typename Math<T>::Type from(const T& value) {
    return Math<T>::in(value);
}
template <class T>
T to(const typename Math<T>::Type& numbers) {
    return Math<T>::out(numbers);
}
template <class T, std::size_t N>
T to(const float (&field)[N]) {
    std::array<float, N> numbers;
    std::copy_n(field, N, numbers.begin());
    return Math<T>::out(numbers);
}

}  // namespace dg

#endif
