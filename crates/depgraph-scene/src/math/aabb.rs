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
    /// A box from its corners, which are taken as given.
    #[inline]
    pub const fn new(min: Vec3, max: Vec3) -> Self {
        Self { min, max }
    }

    /// Whether it is finite, and `min` is nowhere above `max`.
    #[inline]
    pub(crate) fn is_valid(self) -> bool {
        self.min.is_finite() && self.max.is_finite() && self.min.cmple(self.max).all()
    }

    /// The smallest box that holds both. A NaN in `other` is ignored, and one in `self` stays.
    #[inline]
    pub(crate) fn union(self, other: Self) -> Self {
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
    pub(crate) fn transformed(self, matrix: Affine3A) -> Self {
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

#[cfg(test)]
mod tests {
    use glam::{BVec3, Quat};

    use super::*;

    fn point(at: Vec3) -> Aabb {
        Aabb::new(at, at)
    }

    #[test]
    fn a_moved_box_is_the_union_of_its_moved_corners() {
        let aabb = Aabb::new(Vec3::new(-1.0, 0.3, 2.0), Vec3::new(4.0, 0.3, 2.7));
        for step in 0..100 {
            let t = step as f32;
            let turn = Quat::from_scaled_axis(Vec3::new(t, 2.0, -0.3 * t));
            let stretch = Affine3A::from_scale(Vec3::new(t - 50.0, 1.5, -0.1));
            let matrix = stretch * Affine3A::from_rotation_translation(turn, Vec3::splat(t));
            let corners = (0..8).map(|n| {
                Vec3::select(BVec3::new(n & 1 != 0, n & 2 != 0, n & 4 != 0), aabb.max, aabb.min)
            });
            let moved = corners.map(|at| point(matrix.transform_point3a(at.into()).into()));
            assert_eq!(Some(aabb.transformed(matrix)), moved.reduce(Aabb::union));
        }
    }

    #[test]
    fn a_nan_makes_a_box_invalid() {
        let good = point(Vec3::NEG_Z * 5.0);
        assert!(good.is_valid());
        for axis in 0..3 {
            let (mut low, mut high, mut inverted) = (good, good, good);
            (low.min[axis], high.max[axis]) = (f32::NAN, f32::NAN);
            inverted.min[axis] += 0.5;
            for bad in [low, high, inverted] {
                assert!(!bad.is_valid(), "{bad:?}");
                assert_eq!(good.union(bad), good);
            }
            assert!(!low.transformed(Affine3A::IDENTITY).is_valid());
        }
        assert!(!good.transformed(Affine3A::from_scale(Vec3::NAN)).is_valid());
    }
}
