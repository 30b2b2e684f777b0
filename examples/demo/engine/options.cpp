#include "options.hpp"

#include <charconv>
#include <stdexcept>

namespace {

std::size_t number(const std::string& flag, const std::string& text, std::size_t least,
                   std::size_t most) {
    std::size_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || value < least || value > most) {
        throw std::runtime_error(flag + " takes a whole number from " + std::to_string(least) +
                                 " to " + std::to_string(most) + ", not '" + text + "'");
    }
    return value;
}

}  // namespace

const char* Options::usage() {
    return R"(Usage: demo [FILE] [OPTIONS]

Animates a crowd of the glTF model in FILE, or of a built-in one.

  --animation INDEX  the clip to play [default: a walk or run, or else the first]
  --nodes N          about how many scene nodes to spawn [default: 100000]
  --frames N         how many frames to run [default: 120]
  --workers N        how many threads to use [default: one a core]
  --no-culling       draw what is out of view too
  --audit            report missing dependencies, and exit with 1 if there are any
  --capture PATH     save the graph and its last frames, for `depgraph view`
  --forget-camera-edge
                     leave out what the camera follows, for the audit to find
  --image PATH       where to write the last frame, as a PNG [default: frame.png]
)";
}

Options::Options(int count, char** arguments) {
    for (int index = 1; index < count; index++) {
        const std::string word = arguments[index];
        const std::size_t equals = word.find('=');
        const std::string flag = word.substr(0, equals);
        const auto value = [&]() -> std::string {
            if (equals != std::string::npos) return word.substr(equals + 1);
            if (++index == count) throw std::runtime_error(flag + " needs a value");
            return arguments[index];
        };
        if (word == "--help" || word == "-h") {
            help = true;
        } else if (word == "--no-culling") {
            culls = false;
        } else if (flag == "--animation") {
            animation = number(flag, value(), 0, 1000000);
        } else if (flag == "--nodes") {
            nodes = number(flag, value(), 1, 10000000);
        } else if (flag == "--frames") {
            frames = number(flag, value(), 1, 10000000);
        } else if (flag == "--workers") {
            workers = number(flag, value(), 1, 1024);
        } else if (word == "--audit") {
            audits = true;
        } else if (word == "--forget-camera-edge") {
            forgets_camera_edge = true;
        } else if (flag == "--capture") {
            capture = value();
        } else if (flag == "--image") {
            image = value();
        } else if (word[0] == '-' || file) {
            throw std::runtime_error("unexpected argument '" + word + "'; see --help");
        } else {
            file = word;
        }
    }
}
