// What both sides of a game/ scenario share: the workload of contender/src/game.rs, the words that
// choose a game, and the game's own arithmetic.
#pragma once

#include <array>
#include <cstring>
#include <glm/glm.hpp>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>

#include "../contender.hpp"

constexpr std::size_t tank_count = 5000, swaps_a_frame = 100, turn_count = 1024;
constexpr std::size_t chain_count = 100, chain_length = 100;
constexpr std::size_t figure_count = 1000, joint_count = 60, hand_joint = 30;
constexpr std::size_t call_count = 20000, prop_count = 100000;
constexpr std::size_t thinker_count = 100000, think_rate = 10;
constexpr float rocket_speed = 30, frame_seconds = 1.0f / 60;
const glm::vec3 turret_place{0, 1, 0}, barrel_place{0, 0, -1}, rocket_offset{3, 2, 1};
const glm::vec3 link_offset{0, 0.25f, 1}, joint_place{0, 0.1f, 0.05f}, head_place{0, 2, 0};

// A rocket that is replaced by one from a new point, and a tank that aims at another.
struct Swap {
    std::uint32_t rocket, point, rocket_target, tank, tank_target;
};

class Script {
  public:
    // Its arguments are the workload, the number of threads, and the words.
    explicit Script(char** arguments)
        : threads(std::stoul(arguments[2])), words_(' ' + std::string(arguments[3]) + ' ') {
        Lists file(arguments[1]);
        read(file, points);
        read(file, turns);
        read(file, tank_targets);
        read(file, rocket_targets);
        read(file, swaps_);
        read(file, shuffled_joints);
    }

    bool has(const std::string& word) const {
        return words_.find(' ' + word + ' ') != std::string::npos;
    }

    std::span<const Swap> swaps(std::size_t frame) const {
        return std::span(swaps_).subspan(frame * swaps_a_frame, swaps_a_frame);
    }
    glm::vec3 place(std::size_t mover, std::size_t frame) const {
        return points[mover] + glm::vec3(0.1f * static_cast<float>(frame), 0, 0);
    }
    // The turns go on for a figure's joints after this one.
    const glm::quat& turn(std::size_t mover, std::size_t frame) const {
        return turns[(mover + frame) % turn_count];
    }
    glm::vec3 prop_place(std::size_t prop, std::size_t frame) const {
        return points[prop] + glm::vec3(0, 0.01f * static_cast<float>(frame), 0);
    }
    glm::mat4 camera(std::size_t frame) const {
        return glm::perspectiveRH_ZO(1.0f, 1.6f, 0.5f, 380.0f) * glm::mat4_cast(turn(0, 7 * frame));
    }
    // The joints of a figure, in the order in which its animation lists them.
    std::vector<std::uint32_t> listed_joints() const {
        std::vector<std::uint32_t> listed;
        for (std::uint32_t joint = joint_count; joint-- > 0;) listed.push_back(joint);
        return has("shuffled") ? shuffled_joints : listed;
    }

    std::size_t threads;
    std::vector<glm::vec3> points;
    std::vector<glm::quat> turns;
    std::vector<std::uint32_t> tank_targets, rocket_targets, shuffled_joints;

  private:
    template <class T>
    static void read(Lists& file, std::vector<T>& items) {
        const List list = file.next();
        items.resize(list.size_bytes() / sizeof(T));
        std::memcpy(static_cast<void*>(items.data()), list.data(), list.size_bytes());
    }

    std::string words_;
    std::vector<Swap> swaps_;
};

// A small object whose code is reached through a pointer.
struct Thinker {
    std::uint32_t mood = 0;

    static void think(Thinker& self) { self.mood = self.mood * 5 % 1021 + 1; }
};

inline double total_mood(const std::vector<Thinker>& thinkers) {
    double total = 0;
    for (std::size_t index = 0; index < thinkers.size(); index++)
        total += thinkers[index].mood * static_cast<double>(index % 7);
    return total;
}

// Limbs of ten joints, which hang from the first three joints.
constexpr std::size_t parent_joint(std::size_t joint) {
    return joint % 10 == 1 ? joint / 20 : joint - 1;
}

// The rotation that points -Z along `way`.
inline glm::quat facing(glm::vec3 way) { return glm::quatLookAt(glm::normalize(way), {0, 1, 0}); }

// The same, for a child of a parent that has no scale.
inline glm::quat facing(glm::vec3 way, const glm::mat4& parent) {
    return glm::conjugate(glm::quat_cast(glm::mat3(parent))) * facing(way);
}

inline glm::vec3 step_toward(glm::vec3 from, glm::vec3 goal) {
    constexpr float step = rocket_speed * frame_seconds;
    const float distance = glm::distance(from, goal);
    return distance > step ? from + (goal - from) * (step / distance) : goal;
}

inline void print(const glm::mat4& world) {
    for (int index = 0; index < 12; index++) std::cout << world[index / 3][index % 3] << ' ';
}

inline void print_sum(double sum) {
    for (int index = 0; index < 12; index++) std::cout << sum << ' ';
}

// The sides draw in different orders, so each world is added to a row that its place chooses.
inline void print_drawn(const std::vector<glm::mat4>& worlds) {
    std::vector<glm::mat4> rows(16384, glm::mat4(0));
    for (const glm::mat4& world : worlds) {
        const glm::uvec4 cell(world[3] + 1000.0f);
        rows[(cell.x * 2003 + cell.z) % rows.size()] += world;
    }
    for (const glm::mat4& row : rows) print(row);
}
