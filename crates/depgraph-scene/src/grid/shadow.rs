//! Clipping a frustum to a slab and flattening it, by Fourier-Motzkin elimination.
//!
//! It works on planes alone and never finds a corner, so an endless frustum is no special case.

use glam::DVec4;

use super::axis::Span;

/// The outline, seen along one axis, of the part of a frustum that lies in a slab across that axis.
#[derive(Clone, Debug, Default)]
pub(super) struct Shadow {
    /// One for each of the six planes, and one for each pair that face each other: three by three
    /// at most.
    sides: [DVec4; 15],
    count: usize,
}

impl Shadow {
    pub fn new(planes: &[DVec4; 6], along: usize, slab: Span) -> Self {
        let mut shadow = Self::default();
        eliminate(planes, along, slab, |side| {
            shadow.sides[shadow.count] = side;
            shadow.count += 1;
        });
        shadow
    }

    /// What it covers on `axis`, within a strip of its other axis, `across`.
    pub fn extent(&self, axis: usize, across: usize, strip: Span) -> Span {
        let mut span = [f64::NEG_INFINITY, f64::INFINITY];
        eliminate(&self.sides[..self.count], across, strip, |side| {
            if side[axis] == 0.0 && side.w < 0.0 {
                span[1] = f64::NEG_INFINITY;
            }
            narrow(&mut span, side[axis], side.w);
        });
        span
    }

    /// The extent on x within a strip of y that it is known to overlap, in linear time. `whole` is
    /// its extent on x over all strips, which stands in for the pairs of sides.
    #[inline]
    pub fn row(&self, strip: Span, whole: Span) -> Span {
        let mut span = whole;
        for side in &self.sides[..self.count] {
            narrow(&mut span, side.x, side.w + greatest(side.y, strip));
        }
        span
    }
}

/// Gives planes over the other axes, which hold a point just if some place in `slab` on `axis` puts
/// it inside all of `planes`. Their component on `axis` means nothing.
fn eliminate(planes: &[DVec4], axis: usize, slab: Span, mut emit: impl FnMut(DVec4)) {
    for &plane in planes {
        emit(plane.with_w(plane.w + greatest(plane[axis], slab)));
        if plane[axis] > 0.0 {
            for &facing in planes.iter().filter(|other| other[axis] < 0.0) {
                emit(facing * plane[axis] - plane * facing[axis]);
            }
        }
    }
}

/// The greatest value of `slope * t` for a `t` in the span.
#[inline]
fn greatest(slope: f64, [low, high]: Span) -> f64 {
    slope * if slope > 0.0 { high } else { low }
}

/// Keeps each `t` for which `slope * t + offset >= 0`. A zero slope keeps them all.
#[inline]
fn narrow([low, high]: &mut Span, slope: f64, offset: f64) {
    if slope > 0.0 {
        *low = low.max(-offset / slope);
    } else if slope < 0.0 {
        *high = high.min(-offset / slope);
    }
}
