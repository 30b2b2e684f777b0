// Beside another Rust static library, each keeps its own runtime and allocator.
#include "../c/counting.h"

size_t other_count(void);

int main(void) {
    dg_graph* graph;
    OK(dg_set_allocator(&counting));
    CHECK(other_count() == 42 && calls == 0);
    OK(dg_graph_create(NULL, &graph));
    OK(dg_graph_run(graph));
    OK(dg_graph_destroy(graph));
    CHECK(calls > 0 && live_bytes == 0);
    return PASSED();
}
