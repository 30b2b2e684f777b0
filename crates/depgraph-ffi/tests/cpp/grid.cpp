#include <depgraph.hpp>

#include "../check.h"

namespace {

using Tiles = dg::Grid<2>;
using Cells = std::vector<Tiles::Cell>;

// Sees x from 0.5 to 2.5, y from 4 to 6, and z from -1.5 to -0.5.
const dg::Matrix4x4 camera = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -1.5f, -5, 1.5f, 1};

const Tiles tiles({0, 0}, {1, 1}, {-4, -4}, {4, 4});

bool says(const dg::Status& status, const char* cause) {
    return !status.ok() && status.message().find(cause) != std::string::npos;
}

void a_frustum_keeps_the_boxes_in_view() {
    const dg::Frustum frustum = dg::Frustum::from_matrix(camera, dg::Depth::zero_to_one);
    CHECK(frustum.intersects({{2, 5, -1}, {9, 9, 9}}) && !frustum.intersects(dg::Aabb()));
    CHECK(dg::Frustum().intersects(dg_aabb{{1, 2, 3}, {4, 5, 6}}));
    CHECK(says(dg::Frustum::from_matrix({}, dg::Depth::minus_one_to_one), "degenerate"));
}

void a_point_finds_its_cell_and_the_cell_its_box() {
    CHECK(tiles.cell_at({2.5, -0.5}) == Tiles::Cell{2, -1} && !tiles.cell_at({5, 0}));
    const Tiles::Box box = tiles.cell_box({2, -1});
    CHECK(box.min == Tiles::Point{2, -1} && box.max == Tiles::Point{3, 0});
}

void one_vector_serves_views_that_grow_and_shrink() {
    Cells cells;
    OK(tiles.in_radius({0.5, 0.5}, 0.6, cells));
    CHECK(cells == Cells{{0, -1}, {-1, 0}, {0, 0}, {1, 0}, {0, 1}});
    OK(tiles.with_margin(1).in_box({0.2, 0.2}, {0.8, 0.8}, cells));
    CHECK(cells.size() == 9 && cells.back() == Tiles::Cell{1, 1});

    const Tiles::Cell* const storage = cells.data();
    const dg::Frustum frustum = dg::Frustum::from_matrix(camera, dg::Depth::zero_to_one);
    OK(tiles.with_plane(dg::GridPlane::xz, 0, 5).in_frustum(frustum, cells));
    CHECK(cells == Cells{{0, -2}, {1, -2}, {2, -2}, {0, -1}, {1, -1}, {2, -1}});
    CHECK(cells.data() == storage);
}

void neighbours_make_a_mask() {
    unsigned mask = 0, bit = 1;
    for (const auto& neighbour : tiles.neighbours({4, -4}, dg::Adjacency::sides)) {
        if (neighbour) mask |= bit;
        bit <<= 1;
    }
    CHECK(mask == 0b1010);

    const dg::Grid<3> voxels({0, 0, 0}, {1, 1, 1}, {0, 0, 0}, {7, 7, 7});
    const auto around = voxels.neighbours({0, 0, 0}, dg::Adjacency::sides_and_corners);
    CHECK(around.size() == 26 && !around[0] && around[25] == dg::Grid<3>::Cell{1, 1, 1});
}

void a_failure_names_its_cause_and_leaves_no_cells() {
    const Tiles bad({0, 0}, {1, -1}, {0, 0}, {4, 4}), vast({0, 0}, {1, 1}, {0, 0}, {60000, 60000});
    CHECK(says(bad.check(), "cell size") && says(bad.cell_box({0, 0}), "cell size"));
    CHECK(!bad.cell_at({0, 0}) && bad.neighbours({1, 1}, dg::Adjacency::sides).size() == 0);
    Cells cells(3);
    CHECK(says(tiles.in_radius({0, 0}, -1, cells), "radius") && cells.empty());
    CHECK(vast.in_frustum(dg::Frustum(), cells).code() == DG_ERROR_LIMIT && cells.empty());
}

}  // namespace

int main() {
    a_frustum_keeps_the_boxes_in_view();
    a_point_finds_its_cell_and_the_cell_its_box();
    one_vector_serves_views_that_grow_and_shrink();
    neighbours_make_a_mask();
    a_failure_names_its_cause_and_leaves_no_cells();
    return PASSED();
}
