// depgraph for C++17: a header-only wrapper of depgraph.h, which documents every call.
//
//     dg::Graph graph;
//     dg::Node camera = graph.add("camera", [&] { look_at = car_x; });
//     dg::Node car = graph.add("car", [&] { car_x += 33.3f; });
//     if (dg::Status s = graph.depend(camera, car); !s.ok()) std::cerr << s.message();
//     if (dg::Status s = graph.run(); !s.ok()) std::cerr << s.message();  // car, then camera
//
// dg_graph_depend is Graph::depend, dg_scene_spawn is Scene::spawn, and so on. The wrapper throws
// nothing of its own, and builds with -fno-exceptions -fno-rtti. What a node throws is caught, and
// thrown again once the run is over.
#ifndef DEPGRAPH_HPP
#define DEPGRAPH_HPP

// For programs like the one above. To do without it, include the headers below yourself.
#include <iostream>

#include "depgraph/audited.hpp"
#include "depgraph/database.hpp"
#include "depgraph/graph.hpp"
#include "depgraph/grid.hpp"
#include "depgraph/loader.hpp"
#include "depgraph/model.hpp"

#endif
