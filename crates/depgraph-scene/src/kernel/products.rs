//! A transform's matrix and products, with the bits that the kernel gives.

use core::ops::Mul;

use glam::{Affine3A, Mat4, Vec3};

use super::World;
use crate::math::Transform;

impl Transform {
    /// The world of a root with this local.
    pub fn to_matrix(self) -> Affine3A {
        World::IDENTITY.times(&self.into()).to_affine()
    }
}

impl From<Transform> for Affine3A {
    fn from(transform: Transform) -> Self {
        transform.to_matrix()
    }
}

impl From<Transform> for Mat4 {
    fn from(transform: Transform) -> Self {
        transform.to_matrix().into()
    }
}

/// `parent * child` is the child's place in the parent's parent. A transform holds no shear, so where
/// an uneven scale would shear the child, this is [`Transform::from_matrix`] of the true product.
impl Mul for Transform {
    type Output = Self;

    fn mul(self, child: Self) -> Self {
        let product = World::IDENTITY.times(&self.into()).times(&child.into()).to_affine();
        let is_even = self.scale.x == self.scale.y && self.scale.y == self.scale.z;
        if is_even || child.rotation == glam::Quat::IDENTITY {
            let rotation = (self.rotation.as_dquat() * child.rotation.as_dquat()).as_quat();
            return Self::new(product.translation.into(), rotation, self.scale * child.scale);
        }
        Self::from_matrix(product)
    }
}

/// Takes a point from the transform's own space into its parent's.
impl Mul<Vec3> for Transform {
    type Output = Vec3;

    fn mul(self, point: Vec3) -> Vec3 {
        (self * Self::from_translation(point)).translation
    }
}
