#include <atomic>
#include <depgraph.hpp>
#include <unordered_set>

#include "../check.h"

using namespace std::chrono_literals;

namespace {

void a_status_keeps_its_cycle_after_later_calls() {
    dg::Graph graph;
    const dg::Node a = graph.add("a", [] {}), b = graph.add("b", [] {});
    OK(graph.depend(a, b));
    const dg::Status cycle = graph.depend(b, a);
    CHECK(graph.unlock(a).code() == DG_ERROR_MISSING);
    CHECK(cycle.code() == DG_ERROR_CYCLE && cycle.message().find("b -> a -> b") == 7);
    CHECK(cycle.nodes() == std::vector<dg::Node>{b, a});
    OK(graph.apply({dg::Edit::depend(b, a), dg::Edit::undepend(a, b)}));
    OK(graph.compact());
    CHECK(graph.order() == "0 a\n1 b\n" && graph.name(b) == "b");
    CHECK(std::unordered_set<dg::Node>{a, b, a}.size() == 2);
}

int plain_calls;
void plain() { plain_calls++; }

void any_callable_is_a_node_and_is_destroyed_once() {
    auto token = std::make_shared<int>(0);
    int counted = 0;
    {
        dg::Graph moved;
        OK(moved.add("function", plain));
        OK(moved.add("small and mutable", [count = 0]() mutable { plain_calls += 10 * ++count; }));
        OK(moved.add("generic",
                     [&counted](auto& context) { counted += context.this_node() ? 1 : 0; }));
        OK(moved.add("move-only", [token, owned = std::make_unique<int>(2)] { *token += *owned; }));
        const auto refused = moved.node("refused").depends_on({}).add([token] {});
        CHECK(refused.code() == DG_ERROR_STALE && !refused.value() && token.use_count() == 2);
        dg::Graph graph = std::move(moved);
        OK(graph.run());
        OK(graph.run());
    }
    CHECK(plain_calls == 32 && counted == 2 && *token == 4 && token.use_count() == 1);
}

void the_camera_sees_the_position_after_the_collision_response() {
    float position = 0, before = 0, seen = 0;
    int looks = 0;
    dg::Graph graph;
    const dg::Atom car = graph.atom("car");
    OK(graph.previous(car, [&] { before = position; }));
    OK(graph.node("camera").reads(car).on_change().add([&] { seen = position, looks++; }));
    OK(graph.node("collide").modifies(car).on_change().add([&](dg::Context& context) {
        if (position <= 15) return context.report(car, dg::Store::untouched);
        position = 15;
        return dg::Status();
    }));
    const dg::Node drive = graph.node("drive").writes(car).add([&] { position += 10; });
    OK(graph.run());
    OK(graph.run());
    OK(graph.lock(drive));
    OK(graph.run());
    CHECK(seen == 15 && before == 15 && looks == 2);
}

void a_bullet_spawned_in_a_tick_joins_the_step() {
    int flown = 0;
    dg::Graph graph;
    const dg::Node step = graph.add_fixed_step("physics", 10ms, 8);
    const dg::Node clock =
        graph.add("clock", [&](dg::Context& context) { return context.advance(step, 45ms); });
    OK(graph.depend(step, clock));
    OK(graph.node("cannon").group(step).add([&](dg::Context& context) {
        if (context.ticks(step).value().total == 0) OK(context.add("bullet", [&] { flown++; }));
    }));
    OK(graph.run());
    CHECK(flown == 3 && graph.ticks(step).value().fraction == 0.5f);
}

void a_loop_that_is_pulled_settles() {
    int a = 40, b = 0, idle_runs = 0;
    dg::Graph graph;
    const dg::Node loop = graph.add_loop("halve", 100);
    const dg::Atom first = graph.atom("a"), second = graph.atom("b");
    const auto halve = [](int& to, const int& from) {
        return [&to, &from](dg::Context& context) {
            if (std::exchange(to, from / 2) == from / 2) context.unchanged();
        };
    };
    OK(graph.node("b").group(loop).reads_feedback(first).writes(second).on_change().add(
        halve(b, a)));
    OK(graph.node("a").group(loop).reads(second).writes(first).on_change().add(halve(a, b)));
    const dg::Node idle = graph.add("idle", [&] { idle_runs++; });
    OK(graph.begin());
    OK(graph.pull({loop}));
    OK(graph.end());
    CHECK(a == 0 && b == 0 && idle_runs == 0 && graph.unsettled().empty());
    CHECK(graph.unneeded({loop}).value() == std::vector<dg::Node>{idle});
}

void a_returned_status_fails_the_node() {
    dg::Graph graph;
    const dg::Node loader = graph.add("loader", [] { return dg::Status("no disc"); });
    OK(graph.node("player").depends_on(loader).add([] { CHECK(false); }));
    const dg::Status status = graph.run();
    CHECK(status.message() == "loader failed: no disc" && status.nodes().at(0) == loader);
}

void a_piece_or_a_copy_may_fail_by_status() {
    dg::Graph graph;
    CHECK(!graph.previous(graph.atom("atom"), [] { return dg::Status("no room"); }));
    OK(graph.add("splitter", [](dg::Context& context) {
        return context.parallel_for(4, 1, [](std::size_t begin, std::size_t) {
            return begin < 2 ? dg::Status() : dg::Status("piece " + std::to_string(begin));
        });
    }));
    CHECK(graph.run().message() == "splitter failed: piece 2");
}

void a_graph_that_dies_in_mid_frame_copies_nothing() {
    int copies = 0;
    {
        dg::Graph graph;
        const dg::Atom atom = graph.atom("atom");
        OK(graph.previous(atom, [&] { copies++; }));
        const dg::Node writer = graph.node("writer").writes(atom).add();
        OK(graph.begin());
        OK(graph.pull(writer));
    }
    CHECK(copies == 1);
}

void a_second_holds_sixty_ticks() {
    dg::Graph graph;
    const dg::Node step = graph.add_fixed_step("step", dg::Duration(1.0 / 60), 100);
    OK(graph.advance(step, 1s));
    CHECK(graph.run() && graph.ticks(step)->in_frame == 60);
}

void the_pool_runs_pieces_and_spawns_from_any_worker() {
    std::atomic<std::size_t> sum{0}, spawned_runs{0};
    dg::Graph graph;
    OK(graph.set_job_system(dg::Pool(4)));
    CHECK(graph.workers() == 4);
    for (int index = 0; index < 16; index++) {
        OK(graph.node("splitter").on_change().cost(1ms).add([&](dg::Context& context) {
            OK(context.add("spawned", [&] { spawned_runs++; }));
            return context.parallel_for(
                1000, 10, [&](std::size_t begin, std::size_t end, std::size_t worker) {
                    CHECK(worker < 4);
                    sum += end - begin;
                });
        }));
    }
    OK(graph.run());
    OK(graph.run());
    CHECK(sum == 16000 && spawned_runs == 16);
}

}  // namespace

int main() {
    a_status_keeps_its_cycle_after_later_calls();
    any_callable_is_a_node_and_is_destroyed_once();
    the_camera_sees_the_position_after_the_collision_response();
    a_bullet_spawned_in_a_tick_joins_the_step();
    a_loop_that_is_pulled_settles();
    a_returned_status_fails_the_node();
    a_piece_or_a_copy_may_fail_by_status();
    a_graph_that_dies_in_mid_frame_copies_nothing();
    a_second_holds_sixty_ticks();
    the_pool_runs_pieces_and_spawns_from_any_worker();
    return PASSED();
}
