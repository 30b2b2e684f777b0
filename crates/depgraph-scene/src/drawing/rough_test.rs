//! A cheap test that rules out most of the drawables that are far to the side of a view.

use glam::{Vec3, Vec4};

use crate::kernel::World;
use crate::math::{Aabb, Frustum};

/// This share of each term is added to it, which is far more than rounding can take away.
const MARGIN: f32 = 1e-5;

/// The first four planes of a frustum, one in each lane. It rules out only what the exact test would.
pub(super) struct RoughTest {
    normals: [Vec4; 3],
    offsets: Vec4,
    /// The largest component of each normal.
    sizes: Vec4,
}

impl RoughTest {
    pub fn new(frustum: &Frustum) -> Self {
        let planes = frustum.planes();
        let [x, y, z, w] = [0, 1, 2, 3].map(|at| Vec4::from([0, 1, 2, 3].map(|it| planes[it][at])));
        Self {
            normals: [x, y, z],
            offsets: w + w.abs() * MARGIN + f32::MIN_POSITIVE,
            sizes: x.abs().max(y.abs()).max(z.abs()) * (1.0 + MARGIN),
        }
    }

    /// Whether the node's position is further behind a plane than its bounds can reach.
    #[inline(always)]
    pub fn rules_out(&self, bounds: &Aabb, &World([a, b, c]): &World) -> bool {
        let lengths = Vec3::max(bounds.min.abs(), bounds.max.abs()).extend(MARGIN);
        let reach = (a.abs() + b.abs() + c.abs()).dot(lengths) + f32::MIN_POSITIVE;
        let [x, y, z] = self.normals;
        let heights = (x * a.w + y * b.w) + (z * c.w + self.offsets);
        (heights + self.sizes * reach).cmplt(Vec4::ZERO).any()
    }
}
