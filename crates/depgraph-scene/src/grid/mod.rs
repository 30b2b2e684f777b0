//! A grid of cells, for games that need no scene graph.

mod axis;
mod cells;
mod neighbours;
mod shadow;
mod view;

use alloc::{format, string::String};
use core::{array, ops::RangeInclusive};

use depgraph_core::{Error, ErrorKind};
use glam::Vec4Swizzles;

use crate::math::Frustum;
use axis::{Axis, REACH, Span};
pub use cells::Cells;
pub use neighbours::Adjacency;
use view::View;

/// Equal cells in `N` dimensions, which is 2 or 3. It holds only their layout, and allocates only
/// for an error: it says which cells are in view, and the game looks them up in its own state.
///
/// On each axis, cell `i` reaches from `origin + i * cell_size` up to, but not including, the start
/// of cell `i + 1`. A query costs in proportion to the cells that it finds, whatever the grid's
/// size.
///
/// ```
/// use depgraph_scene::Grid;
///
/// let grid = Grid::new([0.0, 0.0], [16.0, 16.0], [-100, -100]..=[99, 99])?;
/// assert_eq!(grid.cell_at([40.0, -1.0]), Some([2, -1]));
/// assert!(grid.in_radius([15.0, 8.0], 4.0)?.eq([[0, 0], [1, 0]]));
/// # Ok::<(), depgraph_scene::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid<const N: usize> {
    axes: [Axis; N],
    margin: f64,
    plane: GridPlane,
    height: Span,
}

/// The axes of 3D space along which a 2D [`Grid`] lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GridPlane {
    /// Its axes are x and y, and its height is z.
    Xy,
    /// Its axes are x and z, and its height is y.
    Xz,
}

impl<const N: usize> Grid<N> {
    /// A grid whose cell zero starts at `origin`. `cells` goes from its first cell to its last.
    ///
    /// Refuses an empty range, a cell size that is not positive, a grid that does not fit in the
    /// range of `f32`, and cells too small for `f64` to tell apart where they lie.
    pub fn new(
        origin: [f64; N],
        cell_size: [f64; N],
        cells: RangeInclusive<[i32; N]>,
    ) -> Result<Self, Error> {
        const { assert!(N == 2 || N == 3, "a grid has 2 or 3 dimensions") };
        let (first, last) = cells.into_inner();
        let axes = array::from_fn(|i| Axis {
            origin: origin[i],
            cell_size: cell_size[i],
            first: first[i],
            last: last[i],
        });
        for (index, axis) in axes.iter().enumerate() {
            axis.check().map_err(|error| error.at(format_args!("axis {index} of the grid")))?;
        }
        Ok(Self { axes, margin: 0.0, plane: GridPlane::Xy, height: [0.0; 2] })
    }

    /// Makes the queries treat each cell as larger by `margin` at both ends of each of the grid's
    /// axes, for objects that overhang their cells. Refuses one that is negative or not finite.
    pub fn with_margin(self, margin: f64) -> Result<Self, Error> {
        if !(0.0..=REACH).contains(&margin) {
            return Err(invalid(format!(
                "the grid's margin is {margin:?}; it must be zero or more, and fit in 32-bit floats"
            )));
        }
        Ok(Self { margin, ..self })
    }

    /// Whether the cell is one of the grid's.
    #[inline]
    pub fn contains(&self, cell: [i32; N]) -> bool {
        self.axes.iter().zip(cell).all(|(axis, index)| (axis.first..=axis.last).contains(&index))
    }

    /// The cell that holds a point; `None` off the grid, or for a NaN.
    #[inline]
    pub fn cell_at(&self, point: [f64; N]) -> Option<[i32; N]> {
        let mut cell = [0; N];
        for (i, axis) in self.axes.iter().enumerate() {
            cell[i] = axis.cells([point[i]; 2], 0.0)?[0];
        }
        Some(cell)
    }

    /// The least and the greatest corner of a cell, with no margin. It may be off the grid.
    #[inline]
    pub fn cell_box(&self, cell: [i32; N]) -> ([f64; N], [f64; N]) {
        let corner = |step: f64| array::from_fn(|i| self.axes[i].edge(f64::from(cell[i]) + step));
        (corner(0.0), corner(1.0))
    }

    /// The cells that overlap a box, which includes its faces and may be infinite.
    ///
    /// Refuses a NaN, and `min` above `max`.
    pub fn in_box(&self, min: [f64; N], max: [f64; N]) -> Result<Cells<N>, Error> {
        if !(0..N).all(|i| min[i] <= max[i]) {
            return Err(invalid(format!(
                "the box from {min:?} to {max:?} holds a NaN, or its min is above its max"
            )));
        }
        let spans = array::from_fn(|i| if i < N { [min[i], max[i]] } else { self.height });
        Ok(Cells::new(*self, View::Box(spans)))
    }

    /// The cells of which some part is within `radius` of `centre`. A 2D grid's height plays no
    /// part.
    ///
    /// Refuses a NaN, a negative radius, and a centre that does not fit in the range of `f32`.
    pub fn in_radius(&self, centre: [f64; N], radius: f64) -> Result<Cells<N>, Error> {
        if !centre.iter().all(|coordinate| coordinate.abs() <= REACH) {
            return Err(invalid(format!("the centre is {centre:?}; it must fit in 32-bit floats")));
        }
        if radius.is_nan() || radius < 0.0 {
            return Err(invalid(format!("the radius is {radius:?}; it must be zero or more")));
        }
        let centre = array::from_fn(|i| if i < N { centre[i] } else { self.height[0] });
        Ok(Cells::new(*self, View::Ball { centre, radius }))
    }

    /// The cells that overlap the frustum itself, and not those that merely pass
    /// [`Frustum::intersects`].
    pub fn in_frustum(&self, frustum: &Frustum) -> Cells<N> {
        let planes = frustum.planes().map(|plane| match self.plane {
            GridPlane::Xy => plane.as_dvec4(),
            GridPlane::Xz => plane.as_dvec4().xzyw(),
        });
        Cells::new(*self, View::frustum(planes))
    }

    /// What the whole grid covers, margin included. A 2D grid's third axis is its height.
    fn bounds(&self) -> [Span; 3] {
        array::from_fn(|i| match self.axes.get(i) {
            Some(axis) => axis.span([axis.first, axis.last], self.margin),
            None => self.height,
        })
    }
}

impl Grid<2> {
    /// Says where the grid lies for [`in_frustum`](Self::in_frustum): each cell is a column over
    /// `height`, to which the margin does not add. Without this, the grid is flat at z = 0.
    ///
    /// Refuses a height that is empty or not finite.
    pub fn with_plane(self, plane: GridPlane, height: RangeInclusive<f64>) -> Result<Self, Error> {
        let (low, high) = height.into_inner();
        if !(-REACH <= low && low <= high && high <= REACH) {
            return Err(invalid(format!(
                "the grid's height is from {low:?} to {high:?}; it must go from low to high, and \
                 fit in 32-bit floats"
            )));
        }
        Ok(Self { plane, height: [low, high], ..self })
    }
}

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::Invalid, message)
}
