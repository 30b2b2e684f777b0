//! Axis-aligned boxes.

use glam::{Affine3A, Vec3, Vec3A};

/// A box whose faces are parallel to the axes. It includes its faces, and may be flat or a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The corner with the least coordinates.
    pub min: Vec3,
    /// The corner with the greatest coordinates.
    pub max: Vec3,
}

impl Aabb {
    /// A box from its corners, which are taken as given: see [`is_valid`](Self::is_valid).
    #[inline]
    pub const fn new(min: Vec3, max: Vec3) -> Self {
        Self { min, max }
    }

    /// Whether it is finite, and `min` is nowhere above `max`.
    #[inline]
    pub fn is_valid(self) -> bool {
        self.min.is_finite() && self.max.is_finite() && self.min.cmple(self.max).all()
    }

    /// The smallest box that holds both. A NaN in `other` is ignored, and one in `self` stays.
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        // glam's `min` and `max` promise nothing for NaN.
        Self::new(
            Vec3::select(other.min.cmplt(self.min), other.min, self.min),
            Vec3::select(other.max.cmpgt(self.max), other.max, self.max),
        )
    }

    /// The smallest box that holds this one after `matrix` has moved it.
    ///
    /// If the box or the matrix is not finite, the result is not valid.
    #[inline]
    #[must_use]
    pub fn transformed(self, matrix: Affine3A) -> Self {
        let reach = |axis: Vec3A, min: f32, max: f32| {
            let (flipped, from, to) = (axis.cmplt(Vec3A::ZERO), axis * min, axis * max);
            [Vec3A::select(flipped, to, from), Vec3A::select(flipped, from, to)]
        };
        let x = reach(matrix.matrix3.x_axis, self.min.x, self.max.x);
        let y = reach(matrix.matrix3.y_axis, self.min.y, self.max.y);
        let z = reach(matrix.matrix3.z_axis, self.min.z, self.max.z);
        // Summed in the order in which a point is moved, so rounding leaves no corner outside.
        let corner = |end: usize| Vec3::from(x[end] + y[end] + z[end] + matrix.translation);
        Self::new(corner(0), corner(1))
    }
}
