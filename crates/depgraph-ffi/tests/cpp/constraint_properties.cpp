// Holds every constraint to its definition, under mirrors, zero scales, far origins and rates.
#include <random>

#include "stage.hpp"

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

using dg::DVec3, dg::SceneNode;

namespace {

DVec3 operator+(DVec3 a, DVec3 b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
DVec3 operator*(DVec3 a, double b) { return {a[0] * b, a[1] * b, a[2] * b}; }
DVec3 operator-(DVec3 a, DVec3 b) { return a + b * -1; }
double dot(DVec3 a, DVec3 b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
double length(DVec3 a) { return std::sqrt(dot(a, a)); }
DVec3 unit(DVec3 a) { return a * (1 / length(a)); }
DVec3 wide(dg::Vec3 a) { return {a[0], a[1], a[2]}; }

unsigned seed;

void expect_near(DVec3 found, DVec3 wanted, double tolerance, const char* what) {
    if (length(found - wanted) <= tolerance) return;
    fprintf(stderr, "seed %u: %s is %g %g %g, not %g %g %g\n", seed, what, found[0], found[1],
            found[2], wanted[0], wanted[1], wanted[2]);
    abort();
}

// How far a scale may stray from 1. Each kind allows those before it too.
enum class Scale { even, mirrored, uneven, collapsed };

// A node and its subject, each under up to two ancestors.
struct Case : Stage {
    std::mt19937 random{seed};
    SceneNode node, subject;
    bool is_parent_collapsed = false;

    Case(Scale above, Scale own, Scale subjects) {
        const DVec3 far = DVec3{1, -2, 3} * pick({0.0, 1e7, 1e12});
        const unsigned depth = below(3);
        node = chain(depth, above, own, far);
        // Only a root's origin can go along with a far subject.
        const double gap = depth == 0 ? pick({0.0, 3.0, 1e7}) : pick({0.0, 3.0});
        const bool was_collapsed = is_parent_collapsed;
        subject = chain(below(3), above, subjects, far + DVec3{gap, 0, 0});
        is_parent_collapsed = was_collapsed;
    }

    unsigned below(std::size_t bound) { return static_cast<unsigned>(random() % bound); }
    template <class T>
    T pick(std::initializer_list<T> items) {
        return items.begin()[below(items.size())];
    }
    float number() { return static_cast<float>(below(2001)) / 1000 - 1; }
    dg::Vec3 vector() { return {3 * number(), 3 * number(), 3 * number()}; }

    dg::Transform local(Scale kind) {
        dg::Quat turn{number(), number(), number(), number() + 0.0005f};
        const float size = std::hypot(std::hypot(turn[0], turn[1]), turn[2], turn[3]);
        for (float& each : turn) each /= size;
        const float even = pick({1.0f, 0.5f, 2.0f});
        dg::Vec3 scale;
        for (float& each : scale) {
            each = kind >= Scale::uneven ? pick({even, even, 1.5f}) : even;
            if (kind >= Scale::mirrored && below(3) == 0) each = -each;
            if (kind >= Scale::collapsed && below(8) == 0) each = 0;
        }
        return dg::Transform(vector(), below(4) == 0 ? dg::Quat{0, 0, 0, 1} : turn, scale);
    }

    SceneNode chain(unsigned depth, Scale above, Scale own, DVec3 origin) {
        SceneNode last;
        for (unsigned level = 0; level <= depth; level++) {
            last = scene.spawn(last, local(level < depth ? above : own));
            if (level == 0) OK(scene.set_origin(last, origin));
            const dg::Vec3 scale = scene.scale(last);
            is_parent_collapsed |= level < depth && scale[0] * scale[1] * scale[2] == 0;
        }
        return last;
    }

    DVec3 direction(SceneNode of, DVec3 own) {
        const dg::Matrix3x3 m = scene.orientation(of);
        return DVec3{m[0], m[1], m[2]} * own[0] + DVec3{m[3], m[4], m[5]} * own[1] +
               DVec3{m[6], m[7], m[8]} * own[2];
    }
    // From the node to its subject.
    DVec3 way() {
        return (*scene.origin(subject) - *scene.origin(node)) +
               (wide(scene.position(subject)) - wide(scene.position(node)));
    }
    template <class Kind>
    void add(const dg::Constraint<Kind>& constraint) {
        OK(graph.node("constraint").add(world, constraint));
    }
    // With a parent of no volume there is no answer, and the node must stay as it is.
    bool run() {
        const dg::Transform before = scene.local(node);
        OK(graph.run());
        const dg::Transform after = scene.local(node);
        if (is_parent_collapsed && std::memcmp(&before, &after, sizeof after) != 0) {
            expect_near({1, 0, 0}, {}, 0, "the move under a collapsed parent");
        }
        return !is_parent_collapsed;
    }
};

void follow_puts_the_node_at_both_offsets() {
    Case c(Scale::collapsed, Scale::collapsed, Scale::collapsed);
    const dg::Vec3 offset = c.vector(), own = c.below(2) ? c.vector() : dg::Vec3{};
    c.add(dg::Follow(c.node, c.subject).offset(offset).local_offset(own));
    if (!c.run()) return;
    expect_near(c.way() + wide(offset) + c.direction(c.subject, wide(own)), {}, 1e-3, "the gap");
}

void follow_covers_the_same_way_in_the_same_time_at_any_rate() {
    Case c(Scale::uneven, Scale::collapsed, Scale::collapsed);
    const unsigned rate = c.pick({4u, 60u, 144u, 2000u});
    const bool is_eased = c.below(2) == 0;
    const float speed = c.pick({0.0f, 0.01f, 2.0f, 500.0f}), half_life = c.pick({0.05f, 9.0f});
    dg::Follow follow(c.node, c.subject);
    c.add(is_eased ? follow.half_life(half_life) : follow.max_speed(speed));
    OK(c.scene.set_delta_time(1 / static_cast<float>(rate)));
    const DVec3 way = c.way();
    for (unsigned frame = 0; frame < rate / 4; frame++) c.run();
    const double left = is_eased ? std::exp2(-0.25 / half_life) : 1 - 0.25 * speed / length(way);
    expect_near(c.way(), way * std::max(left, 0.0), 1e-3 + (is_eased ? 1e-6 * length(way) : 0),
                "the way that is left");
}

void look_at_points_the_drawn_axis_at_the_subject_and_stays_upright() {
    Case c(Scale::collapsed, Scale::uneven, Scale::collapsed);
    const dg::Vec3 forward = c.pick<dg::Vec3>({{0, 0, -1}, {1, 0, 0}, {1, 0, 2}});
    const dg::Vec3 up = c.pick<dg::Vec3>({{0, 1, 0}, {0, 1, 0}, {0, 0, 1}});
    const bool is_overhead = c.below(4) == 0;
    if (is_overhead) {
        c.subject = c.scene.spawn({}, dg::Transform(c.scene.position(c.node)));
        OK(c.scene.set_origin(c.subject, *c.scene.origin(c.node) + wide(up) * c.pick({5.0, -5.0})));
    }
    c.add(dg::LookAt(c.node, c.subject).forward(forward).up(up));
    if (!c.run()) return;
    const DVec3 way = unit(c.way());
    expect_near(unit(c.direction(c.node, wide(forward))), way, 1e-3, "the aim");
    if (is_overhead || dot(wide(forward), wide(up)) != 0) return;
    const auto across = [&](DVec3 v) { return unit(v - way * dot(v, way)); };
    expect_near(across(c.direction(c.node, wide(up))), across(wide(up)), 1e-2, "the way up");
}

// Even scales above leave no shear, which a local could not hold.
void the_copies_give_the_subjects_world_together_and_its_parts_alone() {
    Case c(Scale::mirrored, Scale::collapsed, Scale::collapsed);
    const unsigned parts = 1 + c.below(8);
    if (parts & 1) c.add(dg::CopyFrom::position(c.node, c.subject));
    if (parts & 2) c.add(dg::CopyFrom::rotation(c.node, c.subject));
    if (parts & 4) c.add(dg::CopyFrom::scale(c.node, c.subject));
    if (parts & 8) c.add(dg::CopyFrom::world(c.node, c.subject));
    c.run();
    if (parts & 9) expect_near(c.way(), {}, 1e-3, "the gap");
    for (const DVec3 axis : {DVec3{1, 0, 0}, DVec3{0, 1, 0}, DVec3{0, 0, 1}}) {
        const DVec3 own = c.direction(c.node, axis), its = c.direction(c.subject, axis);
        if (parts >= 6) expect_near(own, its, 1e-3, "an axis");
        if (parts & 4) expect_near({length(own)}, {length(its)}, 1e-3, "an axis's length");
        if (parts & 2) {
            const double in_line = length(own) * length(its);
            expect_near({std::abs(dot(own, its))}, {in_line}, 1e-3, "an axis's line");
        }
    }
}

}  // namespace

int main() {
#ifdef __SSE2__
    _MM_SET_EXCEPTION_MASK(
        _MM_MASK_MASK &
        ~static_cast<unsigned>(_MM_MASK_INVALID | _MM_MASK_DIV_ZERO | _MM_MASK_OVERFLOW));
#endif
    const char* cases = std::getenv("DEPGRAPH_CASES");
    for (seed = 0; seed < (cases ? std::stoul(cases) : 600); seed++) {
        follow_puts_the_node_at_both_offsets();
        follow_covers_the_same_way_in_the_same_time_at_any_rate();
        look_at_points_the_drawn_axis_at_the_subject_and_stays_upright();
        the_copies_give_the_subjects_world_together_and_its_parts_alone();
    }
    return PASSED();
}
