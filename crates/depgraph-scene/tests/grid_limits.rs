//! Bad input, and grids so large that a cost in proportion to them would never end.

use std::fmt::Debug;

use depgraph_scene::glam::camera::rh::{proj::directx, view::look_to_mat4};
use depgraph_scene::glam::{Vec3, Vec4};
use depgraph_scene::{Adjacency, Depth, Error, ErrorKind, Frustum, Grid, GridPlane};

const NAN: f64 = f64::NAN;
const INFINITY: f64 = f64::INFINITY;

fn largest<const N: usize>() -> Grid<N> {
    Grid::new([0.0; N], [1.0; N], [i32::MIN; N]..=[i32::MAX; N]).unwrap()
}

fn endless_camera(eye: Vec3, forward: Vec3) -> Frustum {
    let view = look_to_mat4(eye, forward.normalize(), Vec3::Y);
    let projection = directx::perspective_infinite_reverse(0.8, 1.5, 0.1);
    Frustum::from_matrix(projection * view, Depth::ZeroToOne).unwrap()
}

#[track_caller]
fn refused(result: Result<impl Debug, Error>, cause: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == ErrorKind::Invalid && error.message().contains(cause), "{error:?}");
}

#[test]
fn a_bad_grid_is_refused_with_its_axis_and_cause() {
    let grid = |origin, size, last| Grid::new([0.0, origin], [1.0, size], [0, 0]..=[9, last]);
    refused(grid(NAN, 1.0, 9), "axis 1 of the grid: the origin is NaN");
    for size in [0.0, -1.0, NAN, INFINITY] {
        refused(grid(0.0, size, 9), &format!("the cell size is {size:?}"));
    }
    refused(grid(0.0, 1.0, -1), "from 0 to -1 is empty");
    refused(grid(0.0, 1e308, 9), "it reaches inf");
    refused(grid(1e18, 1.0, 9), "cannot be told apart");
    for margin in [-1.0, NAN, INFINITY] {
        refused(largest::<3>().with_margin(margin), "margin");
    }
    for height in [1.0..=0.0, NAN..=0.0, 0.0..=INFINITY] {
        refused(largest().with_plane(GridPlane::Xz, height), "height");
    }
}

#[test]
fn a_bad_view_is_refused_with_its_cause() {
    let grid = largest();
    refused(grid.in_box([0.0, NAN], [1.0, 1.0]), "NaN");
    refused(grid.in_box([0.0, 2.0], [1.0, 1.0]), "min is above its max");
    refused(grid.in_radius([0.0, 0.0], NAN), "the radius is NaN");
    refused(grid.in_radius([0.0, 0.0], -1.0), "the radius is -1.0");
    for x in [NAN, INFINITY, 1e300] {
        refused(grid.in_radius([x, 0.0], 1.0), "the centre");
    }
}

#[test]
fn a_point_beyond_i32_or_with_a_nan_is_in_no_cell() {
    let (grid, end) = (largest(), -f64::from(i32::MIN));
    assert_eq!(grid.cell_at([-end, end - 0.5]), Some([i32::MIN, i32::MAX]));
    for x in [end, -end - 0.5, 1e300, INFINITY, -INFINITY, NAN] {
        assert_eq!(grid.cell_at([x, 0.0]), None, "{x}");
    }
}

#[test]
fn neighbours_do_not_wrap_around_i32() {
    let found: Vec<_> = largest().neighbours([i32::MAX, i32::MIN], Adjacency::Sides).collect();
    assert_eq!(found, [None, Some([i32::MAX - 1, i32::MIN]), None, Some([i32::MAX, i32::MIN + 1])]);
}

#[test]
fn an_endless_view_gives_whole_rows_one_at_a_time() {
    let grid = largest::<3>();
    let views = [
        grid.in_box([-INFINITY; 3], [INFINITY; 3]).unwrap(),
        grid.in_radius([0.0; 3], INFINITY).unwrap(),
        grid.in_frustum(&Frustum::from_planes([Vec4::ZERO; 6]).unwrap()),
    ];
    for mut cells in views {
        assert_eq!(cells.next(), Some([i32::MIN; 3]));
        let lengths = cells.rows().take(2).map(|(_, length)| length);
        assert_eq!(lengths.collect::<Vec<_>>(), [(1 << 32) - 1, 1 << 32]);
    }
}

#[test]
fn a_tilted_endless_camera_sees_the_same_floor_in_the_largest_world() {
    let frustum = endless_camera(Vec3::new(3.0, 20.0, -7.0), Vec3::new(1.0, -1.5, 0.6));
    let small = Grid::new([0.0; 2], [1.0; 2], [-200; 2]..=[200; 2]).unwrap();
    let [small, large] = [small, largest()].map(|grid| {
        grid.with_plane(GridPlane::Xz, 0.0..=2.0).unwrap().in_frustum(&frustum).collect::<Vec<_>>()
    });
    assert!(small.len() > 500 && small == large, "{} and {}", small.len(), large.len());

    let slab =
        Grid::new([0.0; 3], [1.0, 2.0, 1.0], [i32::MIN, 0, i32::MIN]..=[i32::MAX, 0, i32::MAX]);
    assert!(slab.unwrap().in_frustum(&frustum).map(|[x, _, z]| [x, z]).eq(small));
}

#[test]
fn a_view_that_misses_or_grazes_a_long_grid_does_not_walk_its_rows() {
    let strip = Grid::new([0.0; 2], [1.0; 2], [0, i32::MIN]..=[0, i32::MAX]).unwrap();
    assert_eq!(strip.in_box([1.0, -INFINITY], [2.0, INFINITY]).unwrap().count(), 0);
    assert_eq!(strip.in_radius([-1e9, 0.5], 1e9 - 1.0).unwrap().count(), 0);
    assert_eq!(strip.in_radius([-1e9, 0.5], 1e9).unwrap().count(), 1);

    let floor = strip.with_plane(GridPlane::Xz, 0.0..=1.0).unwrap();
    let eye = Vec3::new(-10.0, 5.0, 0.0);
    assert_eq!(floor.in_frustum(&endless_camera(eye, Vec3::new(0.0, 1.0, 1.0))).count(), 0);
    assert_eq!(floor.in_frustum(&endless_camera(eye, Vec3::NEG_X)).count(), 0);
    assert!(
        (10..20)
            .contains(&floor.in_frustum(&endless_camera(eye, Vec3::new(1.0, -0.3, 0.0))).count())
    );
}

#[test]
fn a_camera_relative_grid_is_exact_two_billion_cells_out() {
    let frustum = endless_camera(Vec3::Y * 9.0, Vec3::new(1.0, -2.0, 0.3));
    let seen_from = |cell: i32| {
        let camera = f64::from(cell) * 0.5 + 0.125;
        let grid = Grid::new([-camera; 2], [0.5; 2], [i32::MIN; 2]..=[i32::MAX; 2]).unwrap();
        let cells = grid.with_plane(GridPlane::Xz, 0.0..=1.0).unwrap().in_frustum(&frustum);
        cells.map(|found| found.map(|index| index - cell)).collect::<Vec<_>>()
    };
    assert!(seen_from(0).len() > 100);
    assert_eq!(seen_from(2_000_000_000), seen_from(0));
}

#[test]
fn a_row_that_rounding_makes_tangent_gives_the_nearest_cell() {
    // The gap to the row is one bit over the radius, and adding the radius to the centre loses it.
    let grid = Grid::new([0.0, 1e9], [1.0; 2], [-9, -9]..=[9, 9]).unwrap();
    let cells = grid.in_radius([0.5, 1e9 - 5.0], 5.0_f64.next_down()).unwrap();
    assert_eq!(cells.last(), Some([0, 0]));
}
