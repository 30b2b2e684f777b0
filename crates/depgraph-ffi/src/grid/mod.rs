//! The grid's cells: at a point, in a view, and around a cell.

mod desc;

use std::mem::MaybeUninit;

use depgraph_scene::{Adjacency, Cells};

use crate::boundary::*;
use crate::scene::drawing::geometry::dg_frustum;
use crate::types::*;
use desc::{AnyGrid, dg_grid_desc, with_grid};

/// The cells that share a side with a cell: 4 in 2D, and 6 in 3D.
pub const DG_ADJACENCY_SIDES: u32 = 0;
/// The cells that share a side, an edge or a corner with it: 8 in 2D, and 26 in 3D.
pub const DG_ADJACENCY_SIDES_AND_CORNERS: u32 = 1;

/// Counting takes a step for each row, and a grid can have 2⁶⁴ of them.
const MAX_ROWS: usize = 1 << 22;

/// Compiles an export's body once for each number of dimensions.
macro_rules! on_grid {
    ($desc:ident, |$grid:ident| $body:expr) => {
        with_grid($desc, |any| match any {
            AnyGrid::Two($grid) => $body,
            AnyGrid::Three($grid) => $body,
        })
    };
}

/// # Safety
/// `numbers` is null, or points to `N` of them.
unsafe fn read<T: Copy, const N: usize>(name: &str, numbers: *const T) -> Result<[T; N], Failure> {
    // SAFETY: the caller's promise.
    let found = unsafe { numbers.cast::<[T; N]>().as_ref() };
    found.copied().ok_or_else(|| Failure::invalid(format!("{name} is null")))
}

/// # Safety
/// `out` is null, or has room for `N` numbers.
unsafe fn write<T, const N: usize>(out: *mut T, numbers: [T; N]) {
    // SAFETY: the caller's promise.
    put(unsafe { out.cast::<MaybeUninit<[T; N]>>().as_mut() }, numbers);
}

/// As [`put_list`], but visits only the cells that fit.
///
/// # Safety
/// C's promise for arrays.
unsafe fn put_cells<const N: usize>(
    cells: Cells<N>,
    (start, capacity, stride): (*mut i32, usize, usize),
    count: Out<'_, usize>,
) -> Result<(), Failure> {
    let total = if count.is_some() { total(cells.clone())? } else { 0 };
    // SAFETY: the caller's promise.
    unsafe { put_list(cells.take(capacity), (start.cast(), capacity, stride), None) }?;
    Ok(put(count, total))
}

fn total<const N: usize>(cells: Cells<N>) -> Result<usize, Failure> {
    let mut rows = cells.rows();
    let total: u64 = rows.by_ref().take(MAX_ROWS).map(|(_, length)| length).sum();
    usize::try_from(total).ok().filter(|_| rows.next().is_none()).ok_or_else(|| {
        let message = "too many cells are in view to count; narrow the view, or ask for no count";
        Failure::new(DG_ERROR_LIMIT, message)
    })
}

/// Checks a grid, as every call on it does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_grid_check(grid: *const dg_grid_desc) -> dg_status {
    // SAFETY: C's promise for descriptors.
    unsafe { with_grid(grid, |_| Ok(())) }
}

/// Gives the cell that holds a point, and sets `found` to 1. Off the grid, or for a NaN, it sets
/// `found` to 0 and leaves `cell` as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_grid_cell_at(
    grid: *const dg_grid_desc,
    point: *const f64,
    cell: *mut i32,
    found: Option<&mut MaybeUninit<u32>>,
) -> dg_status {
    // SAFETY: C's promise for descriptors, points and cells.
    unsafe {
        on_grid!(grid, |grid| {
            let written = grid.cell_at(read("point", point)?).map(|at| write(cell, at));
            Ok(put(found, written.is_some().into()))
        })
    }
}

/// Gives the least and the greatest corner of a cell, with no margin. It may be off the grid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_grid_cell_box(
    grid: *const dg_grid_desc,
    cell: *const i32,
    min: *mut f64,
    max: *mut f64,
) -> dg_status {
    // SAFETY: C's promise for descriptors, points and cells.
    unsafe {
        on_grid!(grid, |grid| {
            let (least, greatest) = grid.cell_box(read("cell", cell)?);
            write(min, least);
            Ok(write(max, greatest))
        })
    }
}

/// Lists the cells that overlap a box, which includes its faces and may be infinite. A NaN, or
/// `min` above `max`, is refused.
///
/// In every `dg_grid_in_` list the cells ascend, with the first index changing fastest, and one
/// that only touches the view may be among them. `capacity` and `count` are in cells. A call costs
/// in proportion to the cells written, plus the rows in view if `count` is not null. With over 2^22
/// rows to count, or more cells than `size_t` holds, it returns `DG_ERROR_LIMIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_grid_in_box(
    grid: *const dg_grid_desc,
    min: *const f64,
    max: *const f64,
    cells: *mut i32,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    // SAFETY: C's promise for descriptors, points and arrays.
    unsafe {
        on_grid!(grid, |grid| {
            let found = grid.in_box(read("min", min)?, read("max", max)?)?;
            put_cells(found, (cells, capacity, stride), count)
        })
    }
}

/// Lists the cells of which some part is within `radius` of `centre`. A NaN, a negative radius, or
/// a centre beyond the range of `float` is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_grid_in_radius(
    grid: *const dg_grid_desc,
    centre: *const f64,
    radius: f64,
    cells: *mut i32,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    // SAFETY: C's promise for descriptors, points and arrays.
    unsafe {
        on_grid!(grid, |grid| {
            let found = grid.in_radius(read("centre", centre)?, radius)?;
            put_cells(found, (cells, capacity, stride), count)
        })
    }
}

/// Lists the cells that overlap a frustum.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_grid_in_frustum(
    grid: *const dg_grid_desc,
    frustum: Option<&dg_frustum>,
    cells: *mut i32,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    // SAFETY: C's promise for descriptors and arrays.
    unsafe {
        on_grid!(grid, |grid| {
            let frustum = frustum.ok_or_else(|| Failure::invalid("frustum is null"))?.checked()?;
            put_cells(grid.in_frustum(&frustum), (cells, capacity, stride), count)
        })
    }
}

/// Lists a cell's neighbours, for one of the `DG_ADJACENCY_` values. Bit `i` of `on_grid` is set if
/// neighbour `i` is on the grid. One that is not keeps its place, which holds `cell` itself.
///
/// They ascend, with the first index changing fastest. So in 2D the sides are -y, -x, +x and +y; in
/// 3D, -z comes before those and +z after.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_grid_neighbours(
    grid: *const dg_grid_desc,
    cell: *const i32,
    adjacency: u32,
    cells: *mut i32,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
    on_grid: Option<&mut MaybeUninit<u32>>,
) -> dg_status {
    let adjacency = || match adjacency {
        DG_ADJACENCY_SIDES => Ok(Adjacency::Sides),
        DG_ADJACENCY_SIDES_AND_CORNERS => Ok(Adjacency::SidesAndCorners),
        other => Err(Failure::invalid(format!("adjacency is {other}, not a DG_ADJACENCY_ value"))),
    };
    // SAFETY: C's promise for descriptors, cells and arrays.
    unsafe {
        on_grid!(grid, |grid| {
            let cell = read("cell", cell)?;
            let around = grid.neighbours(cell, adjacency()?);
            let mask = around.clone().rfold(0, |mask, it| mask << 1 | u32::from(it.is_some()));
            put_list(around.map(|it| it.unwrap_or(cell)), (cells.cast(), capacity, stride), count)?;
            Ok(put(on_grid, mask))
        })
    }
}
