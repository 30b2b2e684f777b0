// glm's types in and out, in a program that uses Xlib.
#include <X11/Xlib.h>

#include <depgraph/glm.hpp>
#include <glm/gtc/matrix_transform.hpp>

#include "stage.hpp"

int main() {
    Stage s;
    const glm::quat turn = glm::angleAxis(glm::half_pi<float>(), glm::vec3(0, 1, 0));
    const dg::SceneNode car = s.scene.spawn({}, dg::Transform(glm::vec3(1, 2, 3), turn));
    const dg::SceneNode camera = s.spawn(), other = s.spawn();
    OK(s.node("chase").add(s.world, dg::Follow(camera, car).local_offset(glm::vec3(0, 0, 5))));
    OK(s.graph.run());
    const glm::vec3 at = s.scene.position(camera);
    const glm::quat stored = s.scene.rotation(car);
    const glm::mat4 world = s.scene.world(car);
    const glm::mat3 axes = s.scene.orientation(car);
    CHECK(is(&at.x, {6, 2, 3}) && stored == turn && axes == glm::mat3(world));
    CHECK(is(dg::from(glm::vec3(world * glm::vec4(0, 0, 5, 1))), {6, 2, 3}));

    OK(s.scene.set_world(other, glm::translate(world, glm::vec3(0, 0, 5))));
    CHECK(is(s.scene.position(other), {6, 2, 3}));
    OK(s.scene.set_origin(other, glm::dvec3(1e9, 0, 0)));
    const glm::dvec3 origin = s.scene.origin(other);
    CHECK(origin.x == 1e9);

    const std::vector<glm::vec3> points{{4, 0, 0}, {5, 0, 0}};
    std::vector<glm::mat4> worlds(2);
    OK(s.scene.set_translations({car, other}, points));
    OK(s.scene.export_4x4({car, other}, worlds));
    CHECK(worlds[0][3].x == 4 && worlds[1][3].x == 5);

    // Xlib's own name still works, and so does the wrapper's.
    const Status found = True;
    const dg::Status status = s.graph.run();
    CHECK(found && status.ok());
    return PASSED();
}
