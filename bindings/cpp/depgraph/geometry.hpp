// Boxes and frustums.
#ifndef DEPGRAPH_GEOMETRY_HPP
#define DEPGRAPH_GEOMETRY_HPP

#include "status.hpp"

namespace dg {

// A dg_aabb that starts as a point at the origin.
struct Aabb : dg_aabb {
    constexpr Aabb() : dg_aabb{} {}
    constexpr Aabb(Vec3 low, Vec3 high)
        : dg_aabb{{low[0], low[1], low[2]}, {high[0], high[1], high[2]}} {}
    template <class T, class = std::enable_if_t<detail::stands_for<T, Vec3>>>
    Aabb(const T& low, const T& high) : Aabb(from(low), from(high)) {}
    // A template, so that a braced list always means the corners above.
    template <class C, class = std::enable_if_t<std::is_same_v<C, dg_aabb>>>
    constexpr Aabb(const C& aabb) : dg_aabb(aabb) {}
};

// The range of depths that a projection maps the view to. Either end may be the near one.
enum class Depth : std::uint32_t {
    zero_to_one = DG_DEPTH_ZERO_TO_ONE,
    minus_one_to_one = DG_DEPTH_MINUS_ONE_TO_ONE,
};

// A dg_frustum that starts with everything in view.
struct Frustum : dg_frustum {
    constexpr Frustum() : dg_frustum{} {}
    constexpr Frustum(const dg_frustum& frustum) : dg_frustum(frustum) {}

    template <class T = Matrix4x4>
    static Result<Frustum> from_matrix(const T& view_projection, Depth depth) {
        Frustum frustum;
        const dg_status code =
            dg_frustum_from_matrix(detail::own<Matrix4x4>(view_projection).data(),
                                   static_cast<std::uint32_t>(depth), &frustum);
        if (code == DG_OK) return {Status(), frustum};
        return {detail::failure("the view-projection matrix is degenerate or not finite", code),
                frustum};
    }

    // False if a plane is not finite.
    bool intersects(const Aabb& aabb) const {
        std::uint32_t result = 0;
        dg_frustum_intersects(this, &aabb, &result);
        return result != 0;
    }
};

static_assert(sizeof(Aabb) == sizeof(dg_aabb) && sizeof(Frustum) == sizeof(dg_frustum));

}  // namespace dg

#endif
