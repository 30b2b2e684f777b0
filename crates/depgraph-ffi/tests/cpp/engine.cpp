// The wrapper inside an engine that has macros and mathematics of its own.

// The standard library has its own ways to live with these macros, or none.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <iostream>
#include <limits>
#include <memory>
#include <mutex>
#include <vector>

#ifdef _WIN32
#include <windows.h>
#else
// From windows.h.
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define near
#define far
#define small char
#define interface struct
#define IN
#define OUT
#define OPTIONAL
#define ERROR 0
#endif
// From Xlib.
#define Status int
#define Bool int
#define None 0L
#define Success 0
#define Always 2
// From Unreal.
#define check(test)           \
    {                         \
        if (!(test)) abort(); \
    }
#define verify(test) check(test)
#define ensure(test) (!!(test))
#define PI 3.14f

#include "stage.hpp"

struct Point {
    float x, y, z, padding;
};
struct Turn {
    float w, x, y, z;
};
struct Matrix {
    float columns[4][4];
};

template <>
struct dg::Math<Point> : dg::SameLayout<Point, dg::Vec3> {};
template <>
struct dg::Math<Matrix> : dg::SameLayout<Matrix, dg::Matrix4x4> {};
template <>
struct dg::Math<Turn> {
    using Type = dg::Quat;
    static dg::Quat in(const Turn& turn) { return {turn.x, turn.y, turn.z, turn.w}; }
    static Turn out(const dg::Quat& q) { return {q[3], q[0], q[1], q[2]}; }
};

int main() {
    Stage s;
    const Turn half{0, 0, 1, 0};
    const dg::SceneNode car = s.scene.spawn({}, dg::Transform(Point{1, 2, 3, 0}, half));
    const dg::SceneNode camera = s.spawn(), other = s.spawn();
    OK(s.node("chase").add(s.world, dg::Follow(camera, car).local_offset(Point{0, 0, 5, 0})));
    OK(s.graph.run());
    const Point at = s.scene.position(camera);
    const Turn turn = s.scene.rotation(car);
    const Matrix world = s.scene.world(car);
    verify(at.z == -2 && turn.y == 1 && turn.w == 0 && world.columns[3][1] == 2);

    const std::vector<Point> points{{4, 0, 0, 9}, {5, 0, 0, 9}};
    std::vector<Matrix> worlds(2);
    OK(s.scene.set_translations({car, other}, points));
    OK(s.scene.export_4x4({car, other}, worlds));
    check(worlds[0].columns[3][0] == 4 && worlds[1].columns[3][0] == 5);
    return PASSED();
}
