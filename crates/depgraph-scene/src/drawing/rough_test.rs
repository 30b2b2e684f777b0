//! A cheap test that rules out most of the drawables that are far from a view.

use glam::{Vec3, Vec4};

use crate::kernel::World;
use crate::math::{Aabb, Frustum};

/// This share of each term is added to it, which is far more than rounding can take away.
const MARGIN: f32 = 1e-5;

/// It rules out only what the exact test would.
pub(super) struct RoughTest([Planes; 2]);

/// Four planes, one in each lane.
#[derive(Clone, Copy)]
struct Planes {
    normals: [Vec4; 3],
    offsets: Vec4,
    /// The largest component of each normal.
    sizes: Vec4,
}

impl RoughTest {
    pub fn new(frustum: &Frustum) -> Self {
        Self(frustum.groups().map(|[x, y, z, w]| Planes {
            normals: [x, y, z],
            offsets: w + w.abs() * MARGIN + f32::MIN_POSITIVE,
            sizes: x.abs().max(y.abs()).max(z.abs()) * (1.0 + MARGIN),
        }))
    }

    /// Whether the node's position is further behind a plane than its bounds can reach.
    #[inline(always)]
    pub fn rules_out(&self, bounds: &Aabb, &World([a, b, c]): &World) -> bool {
        let lengths = Vec3::max(bounds.min.abs(), bounds.max.abs()).extend(MARGIN);
        let reach = (a.abs() + b.abs() + c.abs()).dot(lengths) + f32::MIN_POSITIVE;
        let outside = |Planes { normals: [x, y, z], offsets, sizes }| {
            let heights: Vec4 = (x * a.w + y * b.w) + (z * c.w + offsets);
            (heights + sizes * reach).cmplt(Vec4::ZERO)
        };
        (outside(self.0[0]) | outside(self.0[1])).any()
    }
}
