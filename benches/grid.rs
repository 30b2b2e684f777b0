//! A grid frame in two worlds, one with 100 times the cells of the other, timed in turns.

use std::{hint::black_box, time::Instant};

use depgraph_scene::glam::Vec3;
use depgraph_scene::glam::camera::rh::{proj::directx, view::look_to_mat4};
use depgraph_scene::{Cells, Depth, Error, Frustum, Grid, GridPlane};

const ROUNDS: usize = 101;
const FRAMES: usize = 64;

/// The eye circles the origin, so that no frame repeats the one before.
fn eye(frame: usize) -> Vec3 {
    let (sin, cos) = (frame as f32 * 0.1).sin_cos();
    Vec3::new(cos * 20.0, 30.0, sin * 20.0)
}

/// Tilted down, with no far plane.
fn frustum(frame: usize) -> Result<Frustum, Error> {
    let view = look_to_mat4(eye(frame), -eye(frame).normalize(), Vec3::Y);
    let projection = directx::perspective_infinite_reverse(0.8, 16.0 / 9.0, 0.1);
    Frustum::from_matrix(projection * view, Depth::ZeroToOne)
}

fn world<const N: usize>(halves: [i32; N]) -> Result<Grid<N>, Error> {
    Grid::new([0.0; N], [1.0; N], halves.map(|half| -half)..=halves.map(|half| half - 1))
}

fn compare<const N: usize>(
    name: &str,
    worlds: [Grid<N>; 2],
    view: impl Fn(&Grid<N>, usize) -> Result<Cells<N>, Error>,
) -> Result<(), Error> {
    let mut cells = 0;
    for frame in 0..FRAMES {
        assert!(view(&worlds[0], frame)?.eq(view(&worlds[1], frame)?), "{name}: the cells differ");
        cells += view(&worlds[0], frame)?.count();
    }
    let mut times = [Vec::new(), Vec::new()];
    for round in 0..ROUNDS {
        for which in [round % 2, 1 - round % 2] {
            let start = Instant::now();
            for frame in 0..FRAMES {
                for cell in view(black_box(&worlds[which]), frame)? {
                    black_box(cell);
                }
            }
            times[which].push(start.elapsed().as_secs_f64() * 1e6 / FRAMES as f64);
        }
    }
    let [small, large] = times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    });
    println!("{name:<12}{:>8}{small:>12.2}{large:>12.2}{:>8.2}", cells / FRAMES, large / small);
    Ok(())
}

fn main() -> Result<(), Error> {
    let floor = |half| world([half; 2])?.with_plane(GridPlane::Xz, 0.0..=2.0);
    let floors = [floor(500)?, floor(5000)?];
    // As deep as each other: an endless frustum would see more of a deeper one.
    let volumes = [world([500, 4, 500])?, world([5000, 4, 5000])?];
    let ground = |frame| [eye(frame).x, eye(frame).z].map(f64::from);

    println!("Median microseconds a frame, of {ROUNDS} rounds");
    println!("{:<12}{:>8}{:>12}{:>12}{:>8}", "view", "cells", "world", "100 x world", "ratio");
    compare("2D box", floors, |grid, frame| {
        grid.in_box(ground(frame), ground(frame).map(|it| it + 60.0))
    })?;
    compare("2D radius", floors, |grid, frame| grid.in_radius(ground(frame), 32.0))?;
    compare("2D frustum", floors, |grid, frame| Ok(grid.in_frustum(&frustum(frame)?)))?;
    compare("3D radius", volumes, |grid, frame| {
        grid.in_radius(eye(frame).with_y(0.0).as_dvec3().into(), 32.0)
    })?;
    compare("3D frustum", volumes, |grid, frame| Ok(grid.in_frustum(&frustum(frame)?)))
}
