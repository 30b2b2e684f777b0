//! One axis of a grid: from coordinates to cells and back.

use alloc::format;

use depgraph_core::Error;

use super::invalid;

/// The least and the greatest of some coordinates. If the first is above the second it is empty,
/// and the first says where it came nearest to holding any.
pub(super) type Span = [f64; 2];

/// The largest coordinate. Its square, and its product with four planes, still fit in `f64`.
pub(super) const REACH: f64 = f32::MAX as f64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Axis {
    pub origin: f64,
    pub cell_size: f64,
    pub first: i32,
    pub last: i32,
}

impl Axis {
    pub fn check(&self) -> Result<(), Error> {
        let Self { origin, cell_size, first, last } = *self;
        let [start, end] = self.span([first, last], 0.0);
        let reach = origin.abs().max(start.abs()).max(end.abs());
        Err(invalid(if !origin.is_finite() {
            format!("the origin is {origin:?}; it must be finite")
        } else if !(cell_size.is_finite() && cell_size > 0.0) {
            format!("the cell size is {cell_size:?}; it must be positive and finite")
        } else if first > last {
            format!("the range of cells from {first} to {last} is empty; put the least first")
        } else if reach > REACH {
            format!("it reaches {reach:?} from zero; it must fit in 32-bit floats")
        } else if cell_size < reach * 16.0 * f64::EPSILON {
            format!(
                "cells of size {cell_size:?} cannot be told apart at {reach:?}; make them larger, \
                 or move the origin"
            )
        } else {
            return Ok(());
        }))
    }

    /// Where a cell starts. Indices are floats here, so that none can overflow.
    #[inline]
    pub fn edge(&self, index: f64) -> f64 {
        self.origin + index * self.cell_size
    }

    /// What the cells from `first` to `last` cover.
    #[inline]
    pub fn span(&self, [first, last]: [i32; 2], margin: f64) -> Span {
        [self.edge(first.into()) - margin, self.edge(f64::from(last) + 1.0) + margin]
    }

    /// The first and last of the axis's cells that overlap a span.
    #[inline]
    pub fn cells(&self, [low, high]: Span, margin: f64) -> Option<[i32; 2]> {
        let (from, to) = (self.index(low - margin), self.index(high + margin));
        (low <= high && from <= self.last.into() && to >= self.first.into())
            .then(|| [(from as i32).max(self.first), (to as i32).min(self.last)])
    }

    /// The same, for a span known to overlap the cells in `limits`. It gives at least one of them,
    /// even if rounding disagrees.
    #[inline]
    pub fn cells_within(&self, [low, high]: Span, margin: f64, limits: [i32; 2]) -> [i32; 2] {
        let first = (self.index(low - margin) as i32).min(limits[1]).max(limits[0]);
        [first, (self.index(high + margin) as i32).min(limits[1]).max(first)]
    }

    #[inline]
    fn index(&self, coordinate: f64) -> f64 {
        let guess = libm::floor((coordinate - self.origin) / self.cell_size);
        // The division may round across an edge, and `edge` has the last word on where those are.
        if coordinate < self.edge(guess) {
            guess - 1.0
        } else if coordinate >= self.edge(guess + 1.0) {
            guess + 1.0
        } else {
            guess
        }
    }
}
