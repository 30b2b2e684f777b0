//! From locals and parents to worlds. It knows nothing of handles or of what is dirty.
//!
//! Every instruction set, and the path for a single world, does the same operations in the same
//! order, so all give the same bits. There is no fused multiply-add.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod float_mode;
mod floats;
mod formula;
mod instruction_set;
mod lanes;
mod passes;
mod products;
mod run;

use glam::{Affine3A, Quat, Vec3, Vec4};

use crate::math::Transform;
pub(crate) use float_mode::in_default_float_mode;
pub(crate) use floats::{Floats, MAX_LANES, OnSimd, Simd};
pub use instruction_set::InstructionSet;
use lanes::Four;
pub(crate) use passes::Passes;
pub(crate) use run::Arrays;

/// A [`Transform`] without padding. The fields lie as its do, so that a write is a plain copy.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub(crate) struct Local {
    pub rotation: [f32; 4],
    pub translation: [f32; 3],
    pub scale: [f32; 3],
}

/// The three rows of an affine matrix, which is also how a GPU takes a 3x4.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct World(pub [Vec4; 3]);

impl From<Transform> for Local {
    #[inline]
    fn from(Transform { translation, rotation, scale }: Transform) -> Self {
        Self { translation: translation.into(), rotation: rotation.into(), scale: scale.into() }
    }
}

impl From<Local> for Transform {
    #[inline]
    fn from(Local { translation, rotation, scale }: Local) -> Self {
        Self::new(Vec3::from(translation), Quat::from_array(rotation), Vec3::from(scale))
    }
}

impl World {
    pub const IDENTITY: Self = Self([Vec4::X, Vec4::Y, Vec4::Z]);

    #[inline]
    pub fn to_array(self) -> [f32; 12] {
        core::array::from_fn(|index| self.0[index / 4][index % 4])
    }

    /// The world of one child, with the bits that the kernel gives.
    #[inline(always)]
    pub fn times(self, local: &Local) -> Self {
        Four::times(&self, formula::local_vectors(local))
    }

    #[inline]
    pub fn to_mat4(self) -> glam::Mat4 {
        glam::Mat4::from_cols(self.0[0], self.0[1], self.0[2], Vec4::W).transpose()
    }

    #[inline]
    pub fn to_affine(self) -> Affine3A {
        Affine3A::from_mat4(self.to_mat4())
    }
}
