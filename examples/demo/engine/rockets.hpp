// Homing rockets, and the ring of drones that they hunt.
#pragma once

#include "checked.hpp"
#include "maths.hpp"

class Rockets {
  public:
    static constexpr std::size_t count = 10;

    // The ring is a child of `carrier`, so the rockets run after whatever moves that.
    Rockets(dg::Graph& graph, dg::SceneRef scene, dg::Attached world, dg::SceneNode carrier);
    Rockets(const Rockets&) = delete;
    Rockets& operator=(const Rockets&) = delete;

    dg::SceneNode ring() const { return ring_; }
    // How often a rocket has reached its drone and been sent after another.
    std::size_t retargeted() const { return retargeted_; }

  private:
    struct Rocket {
        dg::SceneNode body;
        dg::Node flies, aims;
        std::size_t target;
    };

    void retarget(dg::Context& context, dg::SceneRef scene);

    dg::SceneNode ring_;
    std::array<dg::SceneNode, 7> drones_;
    std::array<Rocket, count> rockets_;
    std::size_t retargeted_ = 0;
};
