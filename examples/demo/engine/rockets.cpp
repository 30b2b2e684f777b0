#include "rockets.hpp"

#include "shape.hpp"

namespace {

constexpr float ring_radius = 4.5f;
constexpr float slowest = 14;
constexpr float hit_distance = 0.5f;

dg::SceneNode spawn_prop(dg::SceneRef scene, Shape shape, dg::SceneNode parent, Point at) {
    const dg::SceneNode prop = checked(scene.spawn(parent, dg::Transform(vec3(at))));
    checked(scene.set_representations(prop, {representation(shape)}));
    checked(scene.set_bounds(prop, dg::Aabb({-0.4f, -0.4f, -0.4f}, {0.4f, 0.4f, 1})));
    checked(scene.set_layers(prop, prop_layer));
    return prop;
}

}  // namespace

Rockets::Rockets(dg::Graph& graph, dg::SceneRef scene, dg::Attached world, dg::SceneNode carrier)
    : ring_(checked(scene.spawn(carrier, dg::Transform({-2.5f, 3.0f, 6.5f})))) {
    for (std::size_t index = 0; index < drones_.size(); index++) {
        const float angle = 6.283f * static_cast<float>(index) / static_cast<float>(drones_.size());
        const Point at{std::sin(angle) * ring_radius, 0.5f * static_cast<float>(index % 3),
                       std::cos(angle) * ring_radius};
        drones_[index] = spawn_prop(scene, Shape::drone, ring_, at);
    }

    const Point pad = point(checked(scene.position(carrier))) + Point{-4, 3, 2};
    for (std::size_t index = 0; index < count; index++) {
        Rocket& rocket = rockets_[index];
        const float rank = static_cast<float>(index);
        rocket.body = spawn_prop(scene, Shape::rocket, {}, pad + Point{0.7f * rank, 0, 0});
        rocket.target = index % drones_.size();
        const dg::SceneNode drone = drones_[rocket.target];
        rocket.flies = checked(
            graph.node("rocket flies")
                .add(world, dg::Follow(rocket.body, drone).max_speed(slowest + 0.6f * rank)));
        rocket.aims = checked(graph.node("rocket aims").add(world, dg::LookAt(rocket.body, drone)));
    }

    auto targeting = graph.node("targeting");
    for (const Rocket& rocket : rockets_) targeting.reads(dg::Part::position(world, rocket.body));
    for (const dg::SceneNode drone : drones_) targeting.reads(dg::Part::position(world, drone));
    checked(targeting.add(
        [this, world](dg::Context& context) { retarget(context, context.scene(world)); }));
}

void Rockets::retarget(dg::Context& context, dg::SceneRef scene) {
    for (Rocket& rocket : rockets_) {
        const Point way = point(checked(scene.position(drones_[rocket.target]))) -
                          point(checked(scene.position(rocket.body)));
        if (length(way) > hit_distance) continue;
        rocket.target = (rocket.target + 3) % drones_.size();
        checked(context.set_subject(rocket.flies, drones_[rocket.target]));
        checked(context.set_subject(rocket.aims, drones_[rocket.target]));
        retargeted_++;
    }
}
