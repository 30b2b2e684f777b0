#include <depgraph.hpp>

int main() {
    float look_at = 0, car_x = 0;

    // clang-format off
    dg::Graph graph;
    dg::Node camera = graph.add("camera", [&] { look_at = car_x; });
    dg::Node car    = graph.add("car",    [&] { car_x += 33.3f; });
    if (dg::Status s = graph.depend(camera, car); !s.ok()) std::cerr << s.message();
    if (dg::Status s = graph.run(); !s.ok()) std::cerr << s.message();  // car, then camera
    // clang-format on

    std::cout << look_at << '\n';
}
