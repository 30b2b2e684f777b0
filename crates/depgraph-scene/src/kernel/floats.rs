//! Vectors of floats, for formulas that work on one case in each lane.

use core::ops::{BitAnd, Div, Neg};

use glam::{BVec4A, Vec4};

use super::InstructionSet;
use super::formula::Number;
use super::lanes::{Four, transpose};

/// The most lanes that any instruction set has.
pub(crate) const MAX_LANES: usize = 8;

/// Each operation is one that IEEE 754 defines exactly, so the number of lanes changes no bits.
pub(crate) trait Floats: Number + Div<Output = Self> + Neg<Output = Self> {
    type Mask: Copy + BitAnd<Output = Self::Mask>;

    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    fn is_below(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, if_set: Self, if_clear: Self) -> Self;
    /// A bit for each lane.
    fn bits(mask: Self::Mask) -> u32;
}

/// An instruction set that has such vectors.
pub(crate) trait Simd: Copy {
    const LANES: usize;
    type Floats: Floats;

    fn splat(self, value: f32) -> Self::Floats;
    /// From four numbers for each lane to a vector for each of the four.
    fn load(self, lanes: &[Vec4; MAX_LANES]) -> [Self::Floats; 4];
    /// The reverse.
    fn store(self, vectors: [Self::Floats; 4], lanes: &mut [Vec4; MAX_LANES]);
    /// Runs `body`, compiled for this instruction set as far as it is inlined.
    fn enable(self, body: impl FnOnce());
}

/// Work that is compiled once for each [`Simd`].
pub(crate) trait OnSimd {
    fn run(self, simd: impl Simd);
}

impl InstructionSet {
    /// Does the work with the widest vectors that this instruction set has.
    #[inline(always)]
    pub(crate) fn run(self, work: impl OnSimd) {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = super::avx2::Avx2::of(self) {
            return work.run(avx2);
        }
        work.run(Four);
    }
}

impl Floats for Vec4 {
    type Mask = BVec4A;

    #[inline(always)]
    fn abs(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn is_below(self, other: Self) -> BVec4A {
        self.cmplt(other)
    }

    #[inline(always)]
    fn select(mask: BVec4A, if_set: Self, if_clear: Self) -> Self {
        Self::select(mask, if_set, if_clear)
    }

    #[inline(always)]
    fn bits(mask: BVec4A) -> u32 {
        mask.bitmask()
    }
}

impl Simd for Four {
    const LANES: usize = 4;
    type Floats = Vec4;

    #[inline(always)]
    fn splat(self, value: f32) -> Vec4 {
        Vec4::splat(value)
    }

    #[inline(always)]
    fn load(self, &[a, b, c, d, ..]: &[Vec4; MAX_LANES]) -> [Vec4; 4] {
        transpose([a, b, c, d])
    }

    #[inline(always)]
    fn store(self, vectors: [Vec4; 4], lanes: &mut [Vec4; MAX_LANES]) {
        lanes[..4].copy_from_slice(&transpose(vectors));
    }

    #[inline(always)]
    fn enable(self, body: impl FnOnce()) {
        body();
    }
}
