#include <depgraph.h>
#include <math.h>
#include <string.h>

#include "../check.h"

// Sees x from 0.5 to 2.5, y from 4 to 6, and z from -1.5 to -0.5.
static const float camera[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -1.5f, -5, 1.5f, 1};

static char message[256];

static dg_grid_desc square(int32_t first, int32_t last) {
    return (dg_grid_desc){.size = sizeof(dg_grid_desc),
                          .first = {first, first, first},
                          .last = {last, last, last},
                          .error = message,
                          .error_capacity = sizeof message};
}

static int is(const int32_t* cell, int32_t x, int32_t y) { return cell[0] == x && cell[1] == y; }

#define REFUSED(call, cause) CHECK((call) == DG_ERROR_INVALID && strstr(message, cause))

static void a_frustum_keeps_the_boxes_in_view(void) {
    const dg_aabb seen = {{2, 5, -1}, {9, 9, 9}}, near = {{1, 5, -2}, {1, 5, -2}};
    const float zero[16] = {0};
    dg_frustum frustum = {{{0}}};
    uint32_t result = 0;
    OK(dg_frustum_intersects(&frustum, &near, &result));
    CHECK(result == 1);

    OK(dg_frustum_from_matrix(camera, DG_DEPTH_ZERO_TO_ONE, &frustum));
    OK(dg_frustum_intersects(&frustum, &seen, &result));
    CHECK(result == 1 && frustum.planes[0][0] == 1 && frustum.planes[0][3] == -0.5f);
    OK(dg_frustum_intersects(&frustum, &near, &result));
    CHECK(result == 0);
    OK(dg_frustum_from_matrix(camera, DG_DEPTH_MINUS_ONE_TO_ONE, &frustum));
    OK(dg_frustum_intersects(&frustum, &near, &result));
    CHECK(result == 1);

    CHECK(dg_frustum_from_matrix(camera, 7, &frustum) == DG_ERROR_INVALID);
    CHECK(dg_frustum_from_matrix(zero, 0, &frustum) == DG_ERROR_INVALID);
    CHECK(dg_frustum_from_matrix(NULL, 0, &frustum) == DG_ERROR_INVALID);
    CHECK(dg_frustum_intersects(&frustum, NULL, &result) == DG_ERROR_INVALID);
    frustum.planes[5][3] = NAN;
    CHECK(dg_frustum_intersects(&frustum, &seen, &result) == DG_ERROR_INVALID);
}

static void a_point_finds_its_cell_and_the_cell_its_box(void) {
    dg_grid_desc grid = square(-4, 4);
    int32_t cell[2];
    double min[2], max[2];
    uint32_t found;
    grid.origin[0] = 1e12;
    grid.cell_size[0] = 0.5, grid.cell_size[1] = 16;
    OK(dg_grid_cell_at(&grid, (double[]){1e12 + 1.25, -1}, cell, &found));
    CHECK(found == 1 && is(cell, 2, -1));
    OK(dg_grid_cell_at(&grid, (double[]){NAN, 0}, cell, &found));
    CHECK(found == 0 && is(cell, 2, -1));
    OK(dg_grid_cell_box(&grid, cell, min, max));
    CHECK(min[0] == 1e12 + 1 && min[1] == -16 && max[0] == 1e12 + 1.5 && max[1] == 0);
}

static void a_list_follows_the_stride_and_is_cut_to_its_capacity(void) {
    dg_grid_desc grid = square(-4, 4);
    struct {
        int32_t cell[2], tag;
    } items[4] = {{.tag = 7}};
    size_t count;
    OK(dg_grid_in_radius(&grid, (double[]){0.5, 0.5}, 0.6, items->cell, 3, sizeof *items, &count));
    CHECK(count == 5 && is(items[0].cell, 0, -1) && is(items[1].cell, -1, 0));
    CHECK(items[0].tag == 7 && is(items[3].cell, 0, 0));
    grid.margin = 1;
    OK(dg_grid_in_box(&grid, (double[]){0.2, 0.2}, (double[]){0.8, 0.8}, NULL, 0, 0, &count));
    CHECK(count == 9);
}

static void one_camera_sees_a_floor_and_a_volume(void) {
    dg_grid_desc grid = square(INT32_MIN, INT32_MAX);
    dg_frustum frustum;
    int32_t flat[8][2], solid[1][3];
    size_t count;
    OK(dg_frustum_from_matrix(camera, DG_DEPTH_ZERO_TO_ONE, &frustum));
    OK(dg_grid_in_frustum(&grid, &frustum, NULL, 0, 0, &count));
    CHECK(count == 0);

    grid.layout = DG_GRID_XZ;
    grid.height[1] = 5;
    OK(dg_grid_in_frustum(&grid, &frustum, *flat, 8, 0, &count));
    CHECK(count == 6 && is(flat[0], 0, -2) && is(flat[5], 2, -1));

    grid.layout = DG_GRID_XYZ;
    grid.origin[1] = 0.5;
    OK(dg_grid_in_frustum(&grid, &frustum, *solid, 1, 0, &count));
    CHECK(count == 18 && is(solid[0], 0, 3) && solid[0][2] == -2);
}

static void a_vast_view_is_counted_by_rows_or_refused(void) {
    dg_grid_desc grid = square(1, 60000);
    const dg_frustum everything = {{{0}}};
    int32_t cell[3] = {0};
    size_t count;
    OK(dg_grid_in_frustum(&grid, &everything, NULL, 0, 0, &count));
    CHECK(count == 3600000000u);

    grid = square(INT32_MIN, INT32_MAX);
    grid.layout = DG_GRID_XYZ;
    CHECK(dg_grid_in_frustum(&grid, &everything, cell, 1, 0, &count) == DG_ERROR_LIMIT);
    CHECK(strstr(message, "too many") && count == 3600000000u && cell[0] == 0);
    OK(dg_grid_in_frustum(&grid, &everything, cell, 1, 0, NULL));
    CHECK(cell[2] == INT32_MIN);
}

static void neighbours_off_the_edge_keep_their_places(void) {
    dg_grid_desc grid = square(0, 4);
    const int32_t edge[3] = {2, 0, 4};
    int32_t cells[4][2];
    size_t count;
    uint32_t on_grid;
    OK(dg_grid_neighbours(&grid, edge, DG_ADJACENCY_SIDES, *cells, 4, 0, &count, &on_grid));
    CHECK(count == 4 && on_grid == 0xe);
    CHECK(is(cells[0], 2, 0) && is(cells[1], 1, 0) && is(cells[2], 3, 0) && is(cells[3], 2, 1));
    grid.layout = DG_GRID_XYZ;
    OK(dg_grid_neighbours(&grid, edge, DG_ADJACENCY_SIDES_AND_CORNERS, NULL, 0, 0, &count,
                          &on_grid));
    CHECK(count == 26 && on_grid == 0x1f1f8);
}

static void a_refusal_names_its_cause(void) {
    dg_grid_desc grid = square(0, 4);
    const double point[2] = {0, 0};
    const dg_frustum spoiled = {{{0}, {NAN}}};
    OK(dg_grid_check(&grid));
    REFUSED(dg_grid_in_radius(&grid, point, -1, NULL, 0, 0, NULL), "radius");
    REFUSED(dg_grid_in_radius(&grid, point, 1, NULL, 3, 0, NULL), "the output is null");
    REFUSED(dg_grid_in_box(&grid, point, NULL, NULL, 0, 0, NULL), "max is null");
    REFUSED(dg_grid_in_frustum(&grid, NULL, NULL, 0, 0, NULL), "frustum is null");
    REFUSED(dg_grid_in_frustum(&grid, &spoiled, NULL, 0, 0, NULL), "plane 1");
    REFUSED(dg_grid_neighbours(&grid, grid.first, 9, NULL, 0, 0, NULL, NULL), "adjacency is 9");
    grid.cell_size[0] = 2;
    REFUSED(dg_grid_check(&grid), "axis 1 of the grid: the cell size is 0");
    grid.layout = 9;
    REFUSED(dg_grid_check(&grid), "layout is 9");
    grid = square(1, 0);
    REFUSED(dg_grid_cell_at(&grid, point, NULL, NULL), "is empty");
    grid.error = NULL;
    CHECK(dg_grid_check(&grid) == DG_ERROR_INVALID);
    grid = square(0, 4);
    grid.size = 0;
    CHECK(dg_grid_check(&grid) == DG_ERROR_INVALID && dg_grid_check(NULL) == DG_ERROR_INVALID);
}

int main(void) {
    a_frustum_keeps_the_boxes_in_view();
    a_point_finds_its_cell_and_the_cell_its_box();
    a_list_follows_the_stride_and_is_cut_to_its_capacity();
    one_camera_sees_a_floor_and_a_volume();
    a_vast_view_is_counted_by_rows_or_refused();
    neighbours_off_the_edge_keep_their_places();
    a_refusal_names_its_cause();
    return PASSED();
}
