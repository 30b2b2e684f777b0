// The little geometry that the engine needs.
#pragma once

#include <cmath>
#include <depgraph.hpp>

struct Point {
    float x, y, z;
};

inline Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Point operator*(Point a, float k) { return {a.x * k, a.y * k, a.z * k}; }
inline float dot(Point a, Point b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline float length(Point a) { return std::sqrt(dot(a, a)); }
inline Point unit(Point a) { return a * (1 / length(a)); }

// Columns 0 to 2 are the axes, and 3 is the position.
inline Point column(const dg::Matrix4x4& m, std::size_t index) {
    return {m[4 * index], m[4 * index + 1], m[4 * index + 2]};
}
inline Point position(const dg::Matrix3x4& m) { return {m[3], m[7], m[11]}; }

inline Point point(const dg::Vec3& v) { return {v[0], v[1], v[2]}; }
inline dg::Vec3 vec3(Point p) { return {p.x, p.y, p.z}; }

// A turn about the vertical axis.
inline dg::Quat yaw(float angle) { return {0, std::sin(angle / 2), 0, std::cos(angle / 2)}; }
