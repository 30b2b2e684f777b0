#include <depgraph.hpp>
#include <stdexcept>

#include "../check.h"

using namespace std::chrono_literals;

namespace {

template <class Exception, class Body>
Exception caught(Body body) {
    try {
        (void)body();
    } catch (const Exception& exception) {
        return exception;
    }
    fputs("nothing was thrown\n", stderr);
    abort();
}

void the_first_exception_in_the_order_is_thrown_after_the_rest_has_run(std::size_t workers) {
    bool broken = true;
    int dependent_runs = 0, unrelated_runs = 0;
    const auto token = std::make_shared<int>();
    dg::Graph graph;
    OK(graph.set_job_system(dg::Pool(workers)));
    for (int index = 0; index < 8; index++) {
        const dg::Node thrower = graph.node("thrower").cost(1ms).add([&, index] {
            const auto unwound = token;
            if (broken) throw index;
        });
        if (index == 7)
            OK(graph.node("dependent").depends_on(thrower).add([&] { dependent_runs++; }));
    }
    OK(graph.add("unrelated", [&] { unrelated_runs++; }));
    CHECK(caught<int>([&] { return graph.run(); }) == 0);
    CHECK(dependent_runs == 0 && unrelated_runs == 1 && token.use_count() == 1);
    broken = false;
    OK(graph.run());
    CHECK(dependent_runs == 1);
}

void a_piece_throws_into_its_node() {
    dg::Graph graph;
    OK(graph.set_job_system(dg::Pool(4)));
    OK(graph.add("splitter", [](dg::Context& context) {
        return context.parallel_for(100, 10, [](std::size_t begin, std::size_t) {
            if (begin >= 30) throw std::runtime_error("piece " + std::to_string(begin));
        });
    }));
    CHECK(caught<std::runtime_error>([&] { return graph.run(); }).what() ==
          std::string("piece 30"));
    CHECK(graph.last_error() == "splitter failed: piece 30");
}

void a_copy_of_a_previous_value_may_throw() {
    dg::Graph graph;
    const dg::Atom atom = graph.atom("atom");
    CHECK(caught<char>([&] { return graph.previous(atom, [] { throw 'a'; }); }) == 'a');
    OK(graph.previous(atom, [copies = 0]() mutable {
        if (++copies == 2) throw 'b';
    }));
    OK(graph.node("writer").writes(atom).add([] {}));
    CHECK(caught<char>([&] { return graph.run(); }) == 'b');
    OK(graph.run());
}

}  // namespace

int main() {
    for (const std::size_t workers : {1u, 2u, 8u}) {
        the_first_exception_in_the_order_is_thrown_after_the_rest_has_run(workers);
    }
    a_piece_throws_into_its_node();
    a_copy_of_a_previous_value_may_throw();
    return PASSED();
}
