// Sets, rates, events, inputs that vary, wakes and rollback, through the wrapper.
#include <depgraph.hpp>
#include <thread>

#include "../check.h"

using namespace std::chrono_literals;

namespace {

void reads_before_and_snapshots() {
    dg::Graph graph;
    const dg::Atom position = graph.atom("position"), velocity = graph.atom("velocity");
    const dg::Node move = graph.node("move").reads(velocity).writes(position).add();
    const dg::Status refused = graph.node("steer").reads(position).writes(velocity).add();
    CHECK(refused.message().find("reads_before") != std::string::npos);
    const dg::Node steer = graph.node("steer").reads_before(position).writes(velocity).add();
    CHECK(graph.runs_before(steer, move) && !graph.runs_before(move, steer));
    const std::string text = graph.schedule();
    CHECK(graph.undeclare(move, dg::Access::read(velocity)).ok() && graph.schedule() != text);
    CHECK(graph.declare(move, dg::Access::read(velocity)).ok() && graph.schedule() == text);

    CHECK(graph.begin().ok() && graph.require_settled(position).code() == DG_ERROR_ACCESS);
    CHECK(graph.pull_atom(position).ok() && graph.require_settled(position).ok());
    CHECK(graph.end().ok());
}

void a_node_finds_its_input() {
    dg::Graph graph;
    const dg::Atom target = graph.atom("target");
    int place = 0, seen = 0;
    CHECK(graph
              .add("chase",
                   [&](dg::Context& context) {
                       if (context.need(target)) seen = place;
                   })
              .ok());
    CHECK(graph.node("flee")
              .writes(target)
              .depends_on(graph.node("first").add())
              .add([&] { place++; })
              .ok());
    for (int frame = 1; frame < 4; frame++) CHECK(graph.run().ok() && seen == frame);
}

void sets_pause_and_go() {
    dg::Graph graph;
    const dg::Node enemy = graph.add_set("enemy");
    const dg::Atom health = graph.atom("health"), pause = graph.atom("pause");
    int runs = 0;
    bool is_paused = false;
    const dg::Node think = graph.node("think").in_set(enemy).writes(health).add([&] { runs++; });
    CHECK(graph.join_atom(health, enemy).ok());
    CHECK(graph.run_if(enemy, pause, [&] { return !is_paused; }).ok());
    for (const bool pauses : {false, true, true, false}) {
        is_paused = pauses;
        const int before = runs;
        CHECK(graph.mark_changed(pause).ok() && graph.run().ok() && runs == before + !pauses);
    }
    CHECK(graph.remove(enemy).ok() && !graph.contains(think) && graph.order().empty());
    CHECK(graph.mark_changed(health).code() == DG_ERROR_STALE);
}

template <std::size_t count>
void a_slow_reader_gets_each_event_once() {
    using Event = std::array<int, count>;
    dg::Graph graph;
    const dg::Events<Event> hits = graph.events<Event>("hits");
    const dg::Node step = graph.add_fixed_step("step", 10ms, 4);
    int sent = 0, taken = 0;
    const auto shoot = [&](dg::Context& context) {
        Event event{};
        event.back() = sent++;
        return context.send(hits, event);
    };
    const auto score = [&](dg::Context& context) {
        CHECK(context.elapsed().count == 3 || taken == 0);
        while (const auto event = context.receive(hits)) CHECK(event->back() == taken++);
    };
    CHECK(graph.node("shoot").group(step).writes(hits).add(shoot).ok());
    CHECK(graph.node("score").every(3).reads(hits).add(score).ok());
    for (const int ticks : {1, 0, 4, 2, 0, 3, 0, 0, 0})
        CHECK(graph.advance(step, ticks * 10ms).ok() && graph.run().ok());
    CHECK(sent == 10 && taken == 10);
    CHECK(dg_graph_send(graph.handle(), hits, &sent, 1) == DG_ERROR_INVALID);
    CHECK(graph.node("never").every(0).add().code() == DG_ERROR_INVALID);
}

void periods_follow_the_clock() {
    dg::Graph graph;
    int runs = 0;
    CHECK(graph.node("think").every_period(100ms).add([&] { runs++; }).ok());
    for (int frame = 0; frame < 100; frame++)
        CHECK(graph.advance_clock(10ms).ok() && graph.run().ok());
    CHECK(runs == 10);
}

void another_thread_wakes_a_node() {
    dg::WakeHandle handle;
    {
        dg::Graph graph;
        int runs = 0;
        CHECK(graph.node("walk")
                  .on_change()
                  .add([&](dg::Context& context) { runs++, handle = context.wake_handle(); })
                  .ok());
        CHECK(graph.run().ok() && graph.run().ok() && runs == 1);
        std::thread([handle] { handle.wake(); }).join();
        CHECK(graph.run().ok() && graph.run().ok() && runs == 2);
    }
    handle.wake();
}

void a_restored_graph_has_its_nodes_and_ids() {
    const auto token = std::make_shared<int>();
    dg::Scene scene;
    dg::Graph graph;
    const dg::Attached world = graph.attach("world", scene);
    const dg::SceneNode tank = scene.spawn({}, dg::Transform({1, 0, 0}));
    const dg::Node node = graph.add("count", [token] { ++*token; });
    {
        dg::SavedState saved;
        CHECK(graph.restore(saved).code() == DG_ERROR_INVALID && graph.save(saved).ok());
        dg::Scene clone = scene.clone();
        CHECK(graph.remove(node).ok() && scene.despawn(tank).ok() && token.use_count() == 2);
        const dg::SceneNode rocket = scene.spawn();
        CHECK(graph.restore(saved).ok() && graph.run().ok() && *token == 1);
        CHECK(!scene.contains(rocket) && scene.world(tank).value()[12] == 1 &&
              clone.world(tank).value()[12] == 1);
        CHECK(graph.remove(node).ok() && scene.despawn(tank).ok() &&
              scene.spawn().value() == rocket);
    }
    CHECK(token.use_count() == 1 && graph.detach(world).ok());
}

}  // namespace

int main() {
    reads_before_and_snapshots();
    a_node_finds_its_input();
    sets_pause_and_go();
    a_slow_reader_gets_each_event_once<1>();
    a_slow_reader_gets_each_event_once<40>();
    periods_follow_the_clock();
    another_thread_wakes_a_node();
    a_restored_graph_has_its_nodes_and_ids();
    return PASSED();
}
