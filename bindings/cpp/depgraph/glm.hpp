// Include this, and every call takes and gives glm's vectors, quaternions and matrices.
#ifndef DEPGRAPH_GLM_HPP
#define DEPGRAPH_GLM_HPP

#include <glm/gtc/quaternion.hpp>
#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>

#include "math.hpp"

template <glm::qualifier Q>
struct dg::Math<glm::vec<3, float, Q>> : dg::SameLayout<glm::vec<3, float, Q>, dg::Vec3> {};

template <glm::qualifier Q>
struct dg::Math<glm::vec<3, double, Q>> : dg::SameLayout<glm::vec<3, double, Q>, dg::DVec3> {};

template <glm::qualifier Q>
struct dg::Math<glm::mat<4, 4, float, Q>>
    : dg::SameLayout<glm::mat<4, 4, float, Q>, dg::Matrix4x4> {};

// Its three columns of four are the rows that a GPU takes.
template <glm::qualifier Q>
struct dg::Math<glm::mat<3, 4, float, Q>>
    : dg::SameLayout<glm::mat<3, 4, float, Q>, dg::Matrix3x4> {};

// Its columns may be padded.
template <glm::qualifier Q>
struct dg::Math<glm::mat<3, 3, float, Q>> {
    using Type = dg::Matrix3x3;

    static Type in(const glm::mat<3, 3, float, Q>& m) {
        return {m[0].x, m[0].y, m[0].z, m[1].x, m[1].y, m[1].z, m[2].x, m[2].y, m[2].z};
    }
    static glm::mat<3, 3, float, Q> out(const Type& m) {
        return {m[0], m[1], m[2], m[3], m[4], m[5], m[6], m[7], m[8]};
    }
};

// The order of its members depends on glm's version and settings, and arrays need xyzw.
template <glm::qualifier Q>
struct dg::Math<glm::qua<float, Q>> {
    using Own = glm::qua<float, Q>;
    using Type = dg::Quat;
    using Packed = std::conditional_t<offsetof(Own, x) == 0, Type, void>;

    static Type in(const Own& q) { return {q.x, q.y, q.z, q.w}; }
    static Own out(const Type& numbers) {
        Own q{};
        q.x = numbers[0], q.y = numbers[1], q.z = numbers[2], q.w = numbers[3];
        return q;
    }
};

#endif
