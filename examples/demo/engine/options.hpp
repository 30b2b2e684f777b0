// The command line.
#pragma once

#include <optional>
#include <string>

struct Options {
    bool audits = false;
    bool forgets_camera_edge = false;
    bool help = false;
    bool culls = true;
    std::optional<std::string> file;
    std::optional<std::size_t> animation;
    std::size_t nodes = 100000;
    std::size_t frames = 120;
    // Zero for one a core.
    std::size_t workers = 0;
    std::string image = "frame.png";
    std::optional<std::string> capture;

    // Throws std::runtime_error.
    Options(int count, char** arguments);

    static const char* usage();
};
