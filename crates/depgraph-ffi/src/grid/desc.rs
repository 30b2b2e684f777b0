//! A grid as C describes it, and the way from there to a checked one.

use std::ffi::c_char;

use depgraph_scene::{Error, Grid, GridPlane};

use crate::boundary::*;
use crate::types::*;

/// A 2D grid along x and y, whose height is z.
pub const DG_GRID_XY: u32 = 0;
/// A 2D grid along x and z, whose height is y. Its points and cells are `{x, z}`.
pub const DG_GRID_XZ: u32 = 1;
/// A 3D grid.
pub const DG_GRID_XYZ: u32 = 2;

/// Equal cells, for a game that needs no scene. There is no object: each call takes this
/// descriptor, and allocates only for an error. Any number of threads may share one that has no
/// `error` buffer.
///
/// A point is 2 doubles and a cell is 2 `int32_t`, or 3 of each for `DG_GRID_XYZ`. On each axis,
/// cell `i` reaches from `origin + i * cell_size` up to, but not including, the start of cell
/// `i + 1`. Every number here must be within the range of `float`, and so must the whole grid.
#[repr(C)]
pub struct dg_grid_desc {
    size: usize,
    /// One of the `DG_GRID_` values. A 2D grid ignores the third number of each array, and a 3D
    /// grid ignores `height`.
    layout: u32,
    origin: [f64; 3],
    /// The size of a cell along each axis, which must be positive. If all are zero, each is 1.
    cell_size: [f64; 3],
    /// The indices of the grid's least cell.
    first: [i32; 3],
    /// The greatest cell, which is part of the grid.
    last: [i32; 3],
    /// Queries treat each cell as larger by this at both ends of each of the grid's axes, for
    /// objects that overhang their cells.
    margin: f64,
    /// In a frustum, each cell of a 2D grid is a column from `height[0]` up to `height[1]`.
    height: [f64; 2],
    /// If it is not null, a failed call writes its message here, unless `size` is bad.
    error: *mut c_char,
    error_capacity: usize,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and pointers.
unsafe impl Descriptor for dg_grid_desc {
    const NAME: &str = "dg_grid_desc";
}

pub(super) enum AnyGrid {
    Two(Grid<2>),
    Three(Grid<3>),
}

impl dg_grid_desc {
    fn checked(&self) -> Result<AnyGrid, Failure> {
        let plane = match self.layout {
            DG_GRID_XY => GridPlane::Xy,
            DG_GRID_XZ => GridPlane::Xz,
            DG_GRID_XYZ => return Ok(AnyGrid::Three(self.grid()?)),
            other => {
                return Err(Failure::invalid(format!("layout is {other}, not a DG_GRID_ value")));
            }
        };
        Ok(AnyGrid::Two(self.grid()?.with_plane(plane, self.height[0]..=self.height[1])?))
    }

    fn grid<const N: usize>(&self) -> Result<Grid<N>, Error> {
        let cell_size = Some(head(self.cell_size)).filter(|&size| size != [0.0; N]);
        let cells = head(self.first)..=head(self.last);
        Grid::new(head(self.origin), cell_size.unwrap_or([1.0; N]), cells)?.with_margin(self.margin)
    }
}

fn head<T: Copy, const N: usize>(numbers: [T; 3]) -> [T; N] {
    std::array::from_fn(|i| numbers[i])
}

/// Runs an export's body behind the panic guard, and leaves its error where the descriptor says.
///
/// # Safety
/// C's promise for descriptors, and for the buffer in this one.
#[inline]
pub(super) unsafe fn with_grid(
    desc: *const dg_grid_desc,
    body: impl FnOnce(AnyGrid) -> Result<(), Failure>,
) -> dg_status {
    // SAFETY: the caller's promise.
    let Ok(desc) = (unsafe { read_descriptor(desc) }) else { return DG_ERROR_INVALID };
    let Err(failure) = guard(|| body(desc.checked()?)) else { return DG_OK };
    // SAFETY: the caller's promise.
    unsafe { put_text(failure.error.message(), desc.error, desc.error_capacity) };
    failure.status
}
