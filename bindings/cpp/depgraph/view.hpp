// What a scene's nodes are drawn as, and from where.
#ifndef DEPGRAPH_VIEW_HPP
#define DEPGRAPH_VIEW_HPP

#include <cfloat>

#include "geometry.hpp"

namespace dg {

enum class Visibility : std::uint32_t {
    inherited = DG_VISIBILITY_INHERITED,
    hidden = DG_VISIBILITY_HIDDEN,
    visible = DG_VISIBILITY_VISIBLE,
};

// A dg_representation that starts in case 0, at any distance.
struct Representation : dg_representation {
    constexpr explicit Representation(std::uint64_t value = 0) : dg_representation{value, 0, 0} {}
    // In C, a distance of 0 means any.
    Representation& up_to(float limit) { return distance = limit == 0 ? FLT_MIN : limit, *this; }
    Representation& in_case(std::uint32_t value) { return switch_case = value, *this; }
};

// From where and when a scene is seen: see dg_view. It starts by showing the scene as it is.
struct View {
    DVec3 origin{};
    float fraction = 1;
    Frustum frustum;
    Vec3 eye{};
    std::uint32_t layers = UINT32_MAX;
    float hysteresis = 0;

    dg_view descriptor() const {
        return {sizeof(dg_view),
                {origin[0], origin[1], origin[2]},
                DG_VIEW_INTERPOLATE,
                fraction,
                frustum,
                {eye[0], eye[1], eye[2]},
                ~layers,
                hysteresis,
                0};
    }
};

// What one camera remembers between frames.
class Viewer {
  public:
    Viewer() : viewer_(detail::create<dg_viewer>(dg_viewer_create)) {}
    dg_viewer* handle() const { return viewer_.get(); }

  private:
    detail::Owned<dg_viewer, dg_viewer_destroy> viewer_;
};

struct Draw {
    SceneNode node;
    std::uint64_t representation;
    std::uint64_t user_state;
    std::uint32_t layers;
    float distance;
    Matrix4x4 world;
};

static_assert(sizeof(Draw) == sizeof(dg_draw) &&
              sizeof(Representation) == sizeof(dg_representation));

}  // namespace dg

#endif
