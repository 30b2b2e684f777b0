//! The shapes that a grid can be asked about, and what each covers on an axis.

use glam::DVec4;

use super::axis::Span;
use super::shadow::Shadow;

/// A convex shape, in the grid's own axes: x along a row, y across rows and z across layers.
#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "a query must not allocate")]
pub(super) enum View {
    Box([Span; 3]),
    Ball {
        centre: [f64; 3],
        radius: f64,
    },
    Frustum {
        planes: [DVec4; 6],
        /// Its part in the layer last entered, and what that covers on x.
        layer: (Shadow, Span),
    },
}

impl View {
    pub fn frustum(planes: [DVec4; 6]) -> Self {
        Self::Frustum { planes, layer: Default::default() }
    }

    /// What the shape covers on `axis`, where it is within `bounds` on the other two. A box leaves
    /// those two to the caller, which asks about every axis.
    pub fn extent(&self, axis: usize, bounds: &[Span; 3]) -> Span {
        let others @ [across, along] = [(axis + 1) % 3, (axis + 2) % 3];
        match self {
            Self::Box(spans) => spans[axis],
            Self::Ball { centre, radius } => {
                let [a, b] = others
                    .map(|i| (bounds[i][0] - centre[i]).max(centre[i] - bounds[i][1]).max(0.0));
                let left = radius * radius - (a * a + b * b);
                if left < 0.0 {
                    return [centre[axis], f64::NEG_INFINITY];
                }
                let reach = libm::sqrt(left);
                [centre[axis] - reach, centre[axis] + reach]
            }
            Self::Frustum { planes, .. } => {
                Shadow::new(planes, along, bounds[along]).extent(axis, across, bounds[across])
            }
        }
    }

    /// The extent on y of one layer, whose rows come next.
    pub fn enter_layer(&mut self, bounds: &[Span; 3]) -> Span {
        let Self::Frustum { planes, layer: (shadow, whole) } = self else {
            return self.extent(1, bounds);
        };
        *shadow = Shadow::new(planes, 2, bounds[2]);
        *whole = shadow.extent(0, 1, bounds[1]);
        shadow.extent(1, 0, bounds[0])
    }

    /// The extent on x of one row of that layer.
    #[inline]
    pub fn row(&self, bounds: &[Span; 3]) -> Span {
        match self {
            Self::Frustum { layer: (shadow, whole), .. } => shadow.row(bounds[1], *whole),
            _ => self.extent(0, bounds),
        }
    }
}
