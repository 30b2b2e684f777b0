//! Walking the cells in a view: layer by layer, and row by row.

use core::{array, iter, iter::FusedIterator, ops::Range};

use super::Grid;
use super::axis::Span;
use super::view::View;

/// The cells that a query of a [`Grid`] found, each once.
///
/// They ascend, with the first index changing fastest and the last slowest. A cell that only
/// touches the view may be among them.
#[derive(Clone, Debug)]
#[must_use = "the cells are found only as they are asked for"]
pub struct Cells<const N: usize> {
    grid: Grid<N>,
    view: View,
    /// The first and last cell in view on each axis.
    limits: [[i32; 2]; 3],
    /// What the current layer covers.
    bounds: [Span; 3],
    /// The indices to come in this row, in this layer and in the grid.
    ahead: [Range<i64>; 3],
    /// The current row and layer, at 1 and 2.
    at: [i32; 3],
}

impl<const N: usize> Cells<N> {
    pub(super) fn new(grid: Grid<N>, view: View) -> Self {
        let (bounds, mut limits, mut layers) = (grid.bounds(), [[0; 2]; 3], 0..0);
        let in_view = grid.axes.iter().enumerate().try_for_each(|(i, axis)| {
            limits[i] = axis.cells(view.extent(i, &bounds), grid.margin)?;
            Some(())
        });
        if in_view.is_some() {
            layers = indices(limits[2]);
        }
        Self { grid, view, limits, bounds, ahead: [0..0, 0..0, layers], at: [0; 3] }
    }

    /// The cells to come, a row at a time: its first cell, and how many cells it has along the
    /// first axis, which is never zero. This counts them, or slices a map, without visiting each.
    pub fn rows(mut self) -> impl Iterator<Item = ([i32; N], u64)> + Clone {
        iter::from_fn(move || {
            if self.ahead[0].is_empty() {
                self.next_row()?;
            }
            let row = core::mem::take(&mut self.ahead[0]);
            Some((self.cell(row.start), row.end.abs_diff(row.start)))
        })
    }

    /// The view is convex, so no row or layer between its first and its last is empty. That keeps
    /// the cost in proportion to the cells found.
    fn next_row(&mut self) -> Option<()> {
        if self.ahead[1].is_empty() {
            self.next_layer()?;
        }
        self.at[1] = self.ahead[1].next()? as i32;
        let mut bounds = self.bounds;
        bounds[1] = self.grid.axes[1].span([self.at[1]; 2], self.grid.margin);
        self.ahead[0] = self.within(0, self.view.row(&bounds));
        Some(())
    }

    fn next_layer(&mut self) -> Option<()> {
        self.at[2] = self.ahead[2].next()? as i32;
        if let Some(axis) = self.grid.axes.get(2) {
            self.bounds[2] = axis.span([self.at[2]; 2], self.grid.margin);
        }
        let extent = self.view.enter_layer(&self.bounds);
        self.ahead[1] = self.within(1, extent);
        Some(())
    }

    fn within(&self, axis: usize, extent: Span) -> Range<i64> {
        indices(self.grid.axes[axis].cells_within(extent, self.grid.margin, self.limits[axis]))
    }

    #[inline]
    fn cell(&self, column: i64) -> [i32; N] {
        array::from_fn(|i| if i == 0 { column as i32 } else { self.at[i] })
    }
}

/// In 64 bits, so that there is an index after `i32::MAX`.
#[inline]
fn indices([first, last]: [i32; 2]) -> Range<i64> {
    first.into()..i64::from(last) + 1
}

impl<const N: usize> Iterator for Cells<N> {
    type Item = [i32; N];

    #[inline]
    fn next(&mut self) -> Option<[i32; N]> {
        if self.ahead[0].is_empty() {
            self.next_row()?;
        }
        self.ahead[0].next().map(|column| self.cell(column))
    }
}

impl<const N: usize> FusedIterator for Cells<N> {}
