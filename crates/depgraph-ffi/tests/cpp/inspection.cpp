// The audit and the history from C++, built with and without DEPGRAPH_NO_AUDIT.
#include <depgraph.hpp>

#include "../check.h"

#ifdef DEPGRAPH_NO_AUDIT
constexpr std::size_t seen = 0;
static_assert(sizeof(dg::Audited<float>) == sizeof(float));
static_assert(std::is_trivially_copyable_v<dg::Audited<float>>);
#else
constexpr std::size_t seen = 1;
#endif

struct Car {
    dg::Audited<float> x{"car.x", 1};
};

void each_object_is_data_of_its_own_wherever_it_moves() {
    std::vector<Car> cars(1);
    cars.push_back(cars[0]);
    dg::Graph graph;
    float looked_at = 0;
    const dg::Node camera = graph.add("camera", [&](dg::Context& context) {
        looked_at = cars[0].x.read(context);
        cars.reserve(cars.capacity() * 2);
    });
    const dg::Node first =
        graph.add("first", [&](dg::Context& context) { cars[0].x.write(context) += 1; });
    OK(graph.add("second", [&](dg::Context& context) { cars[1].x.write(context) += 2; }));
    OK(graph.set_audit(true));
    OK(graph.run());
    CHECK(looked_at == 1 && cars[0].x.value() == 2 && cars[1].x.value() == 3);
    CHECK(graph.findings().size() == seen);
    for (const dg::Finding& finding : graph.findings()) {
        CHECK(finding.kind == dg::FindingKind::lag && finding.node == camera &&
              finding.other == first);
        CHECK(finding.data == "car.x" && finding.fix == "graph.depend(camera, first)");
        OK(graph.apply_fix(0));
    }
    OK(graph.set_audit(false));
    OK(graph.set_audit(true));
    OK(graph.run());
    CHECK(graph.findings().empty());
}

void pieces_of_a_parallel_loop_are_audited_as_their_node() {
    dg::Pool pool(4);
    dg::Graph graph;
    OK(graph.set_job_system(pool));
    const dg::Atom atom = graph.atom("wind");
    dg::Audited<float> wind(atom, 2);
    OK(graph.node("weather").writes(atom).pinned().add([] {}));
    OK(graph.node("grass").add([&](dg::Context& context) {
        return context.parallel_for(
            1000, 10, [&](std::size_t, std::size_t) { CHECK(wind.read(context) == 2); });
    }));
    OK(graph.set_audit(true));
    OK(graph.run());
    CHECK(graph.findings().size() == seen);
}

void a_readers_write_to_the_scene_is_reported() {
    dg::Scene scene;
    dg::Graph graph;
    const dg::SceneNode node = scene.spawn();
    OK(scene.set_name(node, "door"));
    CHECK(scene.name(node) == "door" && scene.name({}).empty());
    const dg::Attached world = graph.attach("world", scene);
    dg_status written = DG_OK;
    OK(graph.node("render").reads(world).add([&](dg::Context& context) {
        written = context.scene(world).set_scale(node, {2, 2, 2}).code();
    }));
    OK(graph.set_audit(true));
    CHECK(graph.run().code() == DG_ERROR_FRAME && written == DG_ERROR_ACCESS);
    CHECK(graph.findings().size() == 1 && graph.findings()[0].kind == dg::FindingKind::undeclared);
    CHECK(graph.findings()[0].fix == "render.writes(world)");
    OK(graph.apply_fix(0));
    OK(graph.run());
    CHECK(written == DG_OK);
}

struct Zones : dg::Profiler {
    std::string log;
    void begin(dg::Node, std::string_view name, std::size_t) override { (log += name) += '('; }
    void end(dg::Node, std::string_view, std::size_t) override { log += ')'; }
};

void history_answers_and_exports() {
    dg::Graph graph;
    Zones zones;
    const dg::Node input = graph.add("input", [] {});
    const dg::Node aim = graph.node("aim").depends_on(input).on_change().add([] {});
    OK(graph.set_history(1));
    OK(graph.run());
    OK(graph.set_profiler(zones));
    OK(graph.set_shuffle(5));
    OK(graph.run());
    OK(graph.set_profiler(nullptr));
    OK(graph.set_shuffle(std::nullopt));
    CHECK(zones.log == "input()aim()");
    const dg::Why why = graph.why(aim);
    CHECK(why.text.find("aim ran because input changed") == 0);
    CHECK(why.nodes == std::vector<dg::Node>{aim, input});
    CHECK(graph.why_after(aim, input)->text == "aim depends on input\n");
    CHECK(!graph.why({}).ok());
    CHECK(graph.capture(dg::Format::dot)->find("digraph") != std::string::npos);
    CHECK(graph.capture(dg::Format::trace)->find("traceEvents") != std::string::npos);
    CHECK(graph.save_capture("no/such/folder/frames.json").code() == DG_ERROR_IO);
}

int main() {
    each_object_is_data_of_its_own_wherever_it_moves();
    pieces_of_a_parallel_loop_are_audited_as_their_node();
    a_readers_write_to_the_scene_is_reported();
    history_answers_and_exports();
    return PASSED();
}
