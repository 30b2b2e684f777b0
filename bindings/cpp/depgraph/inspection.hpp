// What a graph says about its frames.
#ifndef DEPGRAPH_INSPECTION_HPP
#define DEPGRAPH_INSPECTION_HPP

#include "status.hpp"

namespace dg {

enum class FindingKind : std::uint32_t {
    lag = DG_FINDING_LAG,
    luck = DG_FINDING_LUCK,
    unordered_writers = DG_FINDING_UNORDERED_WRITERS,
    computed_twice = DG_FINDING_COMPUTED_TWICE,
    cannot_wake = DG_FINDING_CANNOT_WAKE,
    undeclared = DG_FINDING_UNDECLARED,
};

// See dg_finding.
struct Finding {
    FindingKind kind;
    Node node, other;
    std::string data, message, fix;
};

// See dg_why.
struct Why {
    std::string text;
    std::vector<Node> nodes;
};

enum class Format : std::uint32_t {
    capture = DG_FORMAT_CAPTURE,
    dot = DG_FORMAT_DOT,
    trace = DG_FORMAT_TRACE,
};

// The engine's own profiler: see dg_profiler. It must outlive its use, and may not throw.
class Profiler {
  public:
    virtual void begin(Node node, std::string_view name, std::size_t worker) = 0;
    virtual void end(Node node, std::string_view name, std::size_t worker) = 0;

    dg_profiler descriptor() {
        auto hook = detail::sized<dg_profiler>();
        hook.user = this;
        hook.begin = [](void* user, dg_node node, dg_string name, std::uint32_t worker) noexcept {
            static_cast<Profiler*>(user)->begin(node, detail::view(name), worker);
        };
        hook.end = [](void* user, dg_node node, dg_string name, std::uint32_t worker) noexcept {
            static_cast<Profiler*>(user)->end(node, detail::view(name), worker);
        };
        return hook;
    }

    Profiler() = default;
    Profiler(const Profiler&) = delete;
    Profiler& operator=(const Profiler&) = delete;
    virtual ~Profiler() = default;
};

}  // namespace dg

#endif
