//! Seeded grids and views, against brute force over every cell.

use std::array::from_fn;

use depgraph_scene::glam::camera::rh::proj::{directx, opengl};
use depgraph_scene::glam::camera::rh::view::look_to_mat4;
use depgraph_scene::glam::{DVec3, DVec4, Vec3, Vec4, Vec4Swizzles};
use depgraph_scene::{Adjacency, Cells, Depth, Frustum, Grid, GridPlane};

const SEEDS: u64 = 2000;

/// A cell nearer than this to the view's surface may be found or not.
const TOUCH: f64 = 1e-5;

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: u64) -> i32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((z ^ z >> 31) % bound) as i32
    }

    /// Often whole, so that views meet cells edge to edge and look along axes.
    fn between(&mut self, low: f64, high: f64) -> f64 {
        let number = low + (high - low) * f64::from(self.below(1 << 20)) / f64::from(1 << 20);
        if self.below(3) == 0 { number.ceil() } else { number }
    }

    fn vector(&mut self, reach: f64) -> Vec3 {
        Vec3::from_array(from_fn(|_| self.between(-reach, reach) as f32))
    }

    fn frustum(&mut self, target: Vec3) -> Frustum {
        if self.below(6) == 0 {
            let mut plane = |_| {
                let normal = self.vector(1.0).normalize_or_zero();
                normal.extend(self.between(0.1, 5.0) as f32 - normal.dot(target))
            };
            return Frustum::from_planes(from_fn::<Vec4, 6, _>(&mut plane)).unwrap();
        }
        let forward = self.vector(1.5).try_normalize().unwrap_or(Vec3::NEG_Z);
        let up = forward.cross(self.vector(1.5)).try_normalize();
        let eye = target - forward * self.between(-2.0, 12.0) as f32;
        let view = look_to_mat4(eye, forward, up.unwrap_or(forward.any_orthonormal_vector()));
        let [fov, aspect, near, length, half] =
            [(0.05, 2.0), (0.5, 2.0), (0.01, 2.0), (0.5, 20.0), (0.1, 5.0)]
                .map(|(low, high)| self.between(low, high) as f32);
        let (far, mut depth) = (near + length, Depth::ZeroToOne);
        let projection = match self.below(6) {
            0 => directx::perspective(fov, aspect, near, far),
            1 => directx::perspective(fov, aspect, far, near),
            2 => directx::perspective_infinite(fov, aspect, near),
            3 => directx::perspective_infinite_reverse(fov, aspect, near),
            4 => directx::orthographic(-half, half, -aspect, aspect, near, far),
            _ => {
                depth = Depth::MinusOneToOne;
                opengl::perspective(fov, aspect, near, far)
            }
        };
        Frustum::from_matrix(projection * view, depth).unwrap()
    }
}

/// A small grid, with every cell listed in the documented order.
struct Case<const N: usize> {
    random: Random,
    grid: Grid<N>,
    margin: f64,
    cells: Vec<[i32; N]>,
    middle: [f64; N],
}

impl<const N: usize> Case<N> {
    /// Some lie at the ends of `i32`, and some about `far` from zero.
    fn new(seed: u64, far: f64) -> Self {
        let mut random = Random(seed);
        let first: [i32; N] =
            from_fn(|_| [-6, -6, 3, i32::MIN, i32::MAX - 9][random.below(5) as usize]);
        let counts: [i32; N] = from_fn(|_| 1 + random.below(10));
        let size: [f64; N] = from_fn(|_| random.between(0.3, 2.0));
        let start: [f64; N] =
            from_fn(|_| random.between(-5.0, 5.0) + far * f64::from(random.below(3) - 1));
        let origin = from_fn(|i| start[i] - f64::from(first[i]) * size[i]);
        let margin = random.between(-1.0, 1.0).max(0.0);
        let grid = Grid::new(origin, size, first..=from_fn(|i| first[i] + (counts[i] - 1)));
        let cell =
            |n: i32| from_fn(|i| first[i] + n / counts[..i].iter().product::<i32>() % counts[i]);
        Self {
            random,
            grid: grid.unwrap().with_margin(margin).unwrap(),
            margin,
            cells: (0..counts.iter().product()).map(cell).collect(),
            middle: from_fn(|i| start[i] + size[i] * f64::from(counts[i]) / 2.0),
        }
    }

    fn point(&mut self) -> [f64; N] {
        self.middle.map(|middle| middle + self.random.between(-6.0, 6.0))
    }

    /// `overlaps` takes a cell's corners and a distance to grow the view by. Returns whether the view
    /// held some cells but not all.
    fn compare(&self, found: Cells<N>, overlaps: impl Fn([f64; N], [f64; N], f64) -> bool) -> bool {
        let listed: Vec<_> = found.clone().collect();
        let mut rest = listed.iter().peekable();
        for cell in &self.cells {
            let (min, max) = self.grid.cell_box(*cell);
            let (min, max) = (min.map(|it| it - self.margin), max.map(|it| it + self.margin));
            if rest.next_if_eq(&cell).is_some() {
                assert!(overlaps(min, max, TOUCH), "{cell:?} is not in view: {found:?}");
            } else {
                assert!(!overlaps(min, max, -TOUCH), "{cell:?} is missing: {found:?}");
            }
        }
        assert_eq!(rest.next(), None, "out of order, or off the grid: {found:?}");
        let by_rows = found.rows().flat_map(|(first, length)| {
            (0..length as i32)
                .map(move |step| from_fn(|i| first[i] + if i == 0 { step } else { 0 }))
        });
        assert_eq!(by_rows.collect::<Vec<[i32; N]>>(), listed);
        (1..self.cells.len()).contains(&listed.len())
    }
}

/// Also fails if too few views cut through their grid to prove anything.
fn for_each_seed(mut cuts_the_grid: impl FnMut(u64) -> bool) {
    let telling = (0..SEEDS).filter(|&seed| cuts_the_grid(seed)).count() as u64;
    assert!(telling > SEEDS / 4, "only {telling} views cut their grid");
}

/// A box and a frustum overlap just if some three of their twelve planes meet inside all the rest.
fn overlaps(frustum: &Frustum, min: DVec3, max: DVec3, growth: f64) -> bool {
    let size = max - min;
    let mut planes: Vec<DVec4> = frustum.planes().map(|plane| plane.as_dvec4()).into();
    planes.retain(|plane| *plane != DVec4::ZERO);
    for plane in &mut planes {
        plane.w += plane.xyz().dot(min) + growth;
        if plane.xyz().max(DVec3::ZERO).dot(size) + plane.w < 0.0 {
            return false;
        }
    }
    planes.extend(DVec3::AXES.iter().flat_map(|&it| [it.extend(0.0), (-it).extend(it.dot(size))]));
    let meet_inside = |[a, b, c]: [DVec4; 3]| {
        let (u, v, w) = (a.xyz(), b.xyz(), c.xyz());
        let point = -(v.cross(w) * a.w + w.cross(u) * b.w + u.cross(v) * c.w) / u.dot(v.cross(w));
        planes.iter().all(|plane| plane.dot(point.extend(1.0)) >= -1e-9)
    };
    (0..planes.len())
        .rev()
        .any(|i| (0..i).any(|j| (0..j).any(|k| meet_inside([planes[i], planes[j], planes[k]]))))
}

#[test]
fn a_box_finds_the_cells_that_overlap_it() {
    fn check<const N: usize>(seed: u64) -> bool {
        let mut case = Case::<N>::new(seed, 1e9);
        let (a, b) = (case.point(), case.point());
        let (low, high) = (from_fn(|i| a[i].min(b[i])), from_fn(|i| a[i].max(b[i])));
        case.compare(case.grid.in_box(low, high).unwrap(), |min, max, growth| {
            (0..N).all(|i| min[i] <= high[i] + growth && low[i] - growth <= max[i])
        })
    }
    for_each_seed(check::<2>);
    for_each_seed(check::<3>);
}

#[test]
fn a_radius_finds_the_cells_that_come_within_it() {
    fn check<const N: usize>(seed: u64) -> bool {
        let mut case = Case::<N>::new(seed, 1e9);
        let (centre, radius) = (case.point(), case.random.between(-0.5, 7.0).max(0.0));
        case.compare(case.grid.in_radius(centre, radius).unwrap(), |min, max, growth| {
            let gaps = (0..N).map(|i| centre[i] - centre[i].clamp(min[i], max[i]));
            gaps.map(|gap| gap * gap).sum::<f64>().sqrt() <= radius + growth
        })
    }
    for_each_seed(check::<2>);
    for_each_seed(check::<3>);
}

#[test]
fn a_frustum_finds_just_the_cells_that_overlap_it_in_3d() {
    for_each_seed(|seed| {
        let mut case = Case::<3>::new(seed, 1e4);
        let target = DVec3::from(case.point()).as_vec3();
        let frustum = case.random.frustum(target);
        case.compare(case.grid.in_frustum(&frustum), |min, max, growth| {
            overlaps(&frustum, min.into(), max.into(), growth)
        })
    });
}

#[test]
fn a_frustum_finds_just_the_columns_that_overlap_it_on_either_plane() {
    for plane in [GridPlane::Xy, GridPlane::Xz] {
        let place = |[a, b]: [f64; 2], height| match plane {
            GridPlane::Xy => DVec3::new(a, b, height),
            _ => DVec3::new(a, height, b),
        };
        for_each_seed(|seed| {
            let mut case = Case::<2>::new(seed, 1e4);
            let low = case.random.between(-3.0, 3.0);
            let high = low + case.random.between(-2.0, 4.0).max(0.0);
            let target = place(case.point(), low).as_vec3();
            let frustum = case.random.frustum(target);
            let grid = case.grid.with_plane(plane, low..=high).unwrap();
            case.compare(grid.in_frustum(&frustum), |min, max, growth| {
                overlaps(&frustum, place(min, low), place(max, high), growth)
            })
        });
    }
}

#[test]
fn a_point_is_in_the_one_cell_whose_box_holds_it_to_the_last_bit() {
    fn check<const N: usize>(seed: u64) -> bool {
        let mut case = Case::<N>::new(seed, 1e12);
        let (min, max) = case.grid.cell_box(case.cells[seed as usize % case.cells.len()]);
        let points = [case.point(), min, max, min.map(f64::next_down), max.map(f64::next_down)];
        for point in points {
            let holder = case.cells.iter().copied().find(|&cell| {
                let (min, max) = case.grid.cell_box(cell);
                (0..N).all(|i| (min[i]..max[i]).contains(&point[i]))
            });
            assert_eq!(case.grid.cell_at(point), holder, "{point:?} in {:?}", case.grid);
        }
        points.iter().any(|&point| case.grid.cell_at(point).is_none())
    }
    for_each_seed(check::<2>);
    for_each_seed(check::<3>);
}

#[test]
fn neighbours_ascend_and_keep_their_places_at_the_edge() {
    fn check<const N: usize>(seed: u64) -> bool {
        let case = Case::<N>::new(seed, 0.0);
        let cell = case.cells[seed as usize % case.cells.len()];
        let steps = (0..3_i64.pow(N as u32))
            .map(|n| from_fn::<i64, N, _>(|i| n / 3_i64.pow(i as u32) % 3 - 1));
        for (adjacency, most) in [(Adjacency::Sides, 1_i64), (Adjacency::SidesAndCorners, 3)] {
            let near = |step: &[i64; N]| (1..=most).contains(&step.iter().map(|it| it.abs()).sum());
            let expected = steps.clone().filter(near).map(|step| {
                let mut cells = case.cells.iter().copied();
                cells.find(|other| (0..N).all(|i| i64::from(other[i] - cell[i]) == step[i]))
            });
            let found: Vec<_> = case.grid.neighbours(cell, adjacency).collect();
            assert_eq!(found, expected.collect::<Vec<_>>());
        }
        case.grid.neighbours(cell, Adjacency::Sides).any(|it| it.is_none())
    }
    for_each_seed(check::<2>);
    for_each_seed(check::<3>);
}
