//! Eight cases at a time, on x86-64 processors with AVX2.
#![allow(unsafe_code)]

use core::arch::x86_64::*;
use core::ops::{Add, BitAnd, Div, Mul, Neg, Sub};
use core::ptr::{from_mut, from_ref};

use glam::Vec4;

use super::floats::{Floats, MAX_LANES, Simd};
use super::formula::{local_rows, product};
use super::{InstructionSet, Local, World, lanes::Lanes};

/// Proof that this processor has AVX2, with the bit instructions of its generation.
/// So is any [`Eight`], since only this makes one.
#[derive(Clone, Copy)]
pub(super) struct Avx2(());

#[derive(Clone, Copy)]
pub(super) struct Eight(__m256);

impl Avx2 {
    /// If that is the chosen instruction set.
    #[inline]
    pub fn of(chosen: InstructionSet) -> Option<Self> {
        (chosen == InstructionSet::Avx2 && chosen.is_supported()).then_some(Self(()))
    }

    #[inline(always)]
    fn join(self, low: Vec4, high: Vec4) -> Eight {
        // SAFETY: `self` is proof of AVX2.
        Eight(unsafe { _mm256_set_m128(high.into(), low.into()) })
    }

    /// Four floats of each local, from `offset` on, as one vector for each of the four.
    #[inline(always)]
    fn columns<const OFFSET: usize>(self, locals: &[&Local; 8]) -> [Eight; 4] {
        const { assert!((OFFSET + 4) * 4 <= size_of::<Local>()) };
        macro_rules! pair {
            ($lane:literal) => {{
                let [low, high] =
                    [locals[$lane], locals[$lane + 4]].map(|local| from_ref(local).cast::<f32>());
                // SAFETY: `self` is proof of AVX2, and a local is ten floats.
                Eight(unsafe { _mm256_loadu2_m128(high.add(OFFSET), low.add(OFFSET)) })
            }};
        }
        transpose([pair!(0), pair!(1), pair!(2), pair!(3)])
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, $intrinsic:ident) => {
        impl $name for Eight {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: `self` is proof of AVX2.
                Self(unsafe { $intrinsic(self.0, other.0) })
            }
        }
    };
}

operator!(Add, add, _mm256_add_ps);
operator!(Sub, sub, _mm256_sub_ps);
operator!(Mul, mul, _mm256_mul_ps);
operator!(Div, div, _mm256_div_ps);
operator!(BitAnd, bitand, _mm256_and_ps);

impl Neg for Eight {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        // SAFETY: `self` is proof of AVX2.
        Self(unsafe { _mm256_xor_ps(_mm256_set1_ps(-0.0), self.0) })
    }
}

impl Floats for Eight {
    type Mask = Self;

    #[inline(always)]
    fn abs(self) -> Self {
        // SAFETY: `self` is proof of AVX2.
        Self(unsafe { _mm256_andnot_ps(_mm256_set1_ps(-0.0), self.0) })
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        // SAFETY: `self` is proof of AVX2.
        Self(unsafe { _mm256_sqrt_ps(self.0) })
    }

    #[inline(always)]
    fn is_below(self, other: Self) -> Self {
        // SAFETY: `self` is proof of AVX2.
        Self(unsafe { _mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.0) })
    }

    #[inline(always)]
    fn select(mask: Self, if_set: Self, if_clear: Self) -> Self {
        // SAFETY: the arguments are proof of AVX2.
        Self(unsafe { _mm256_blendv_ps(if_clear.0, if_set.0, mask.0) })
    }

    #[inline(always)]
    fn bits(mask: Self) -> u32 {
        // SAFETY: the argument is proof of AVX2.
        unsafe { _mm256_movemask_ps(mask.0) as u32 }
    }
}

impl Simd for Avx2 {
    const LANES: usize = 8;
    type Floats = Eight;

    #[inline(always)]
    fn splat(self, value: f32) -> Eight {
        // SAFETY: `self` is proof of AVX2.
        Eight(unsafe { _mm256_set1_ps(value) })
    }

    #[inline(always)]
    fn load(self, &[a, b, c, d, e, f, g, h]: &[Vec4; MAX_LANES]) -> [Eight; 4] {
        transpose([self.join(a, e), self.join(b, f), self.join(c, g), self.join(d, h)])
    }

    #[inline(always)]
    fn store(self, vectors: [Eight; 4], lanes: &mut [Vec4; MAX_LANES]) {
        for (lane, Eight(both)) in transpose(vectors).into_iter().enumerate() {
            // SAFETY: `self` is proof of AVX2.
            let (low, high) =
                unsafe { (_mm256_castps256_ps128(both), _mm256_extractf128_ps::<1>(both)) };
            (lanes[lane], lanes[lane + 4]) = (low.into(), high.into());
        }
    }

    #[inline(always)]
    fn enable(self, body: impl FnOnce()) {
        #[target_feature(enable = "avx2,bmi1,popcnt")]
        fn enabled(body: impl FnOnce()) {
            body();
        }
        // SAFETY: `self` is proof of AVX2.
        unsafe { enabled(body) }
    }
}

/// Transposes each half by itself.
#[inline(always)]
fn transpose([Eight(a), Eight(b), Eight(c), Eight(d)]: [Eight; 4]) -> [Eight; 4] {
    // SAFETY: the arguments are proof of AVX2.
    unsafe {
        let (ab_low, ab_high) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
        let (cd_low, cd_high) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
        [
            Eight(_mm256_shuffle_ps::<0x44>(ab_low, cd_low)),
            Eight(_mm256_shuffle_ps::<0xee>(ab_low, cd_low)),
            Eight(_mm256_shuffle_ps::<0x44>(ab_high, cd_high)),
            Eight(_mm256_shuffle_ps::<0xee>(ab_high, cd_high)),
        ]
    }
}

impl Lanes<8> for Avx2 {
    /// By row, then by lane modulo 4; lanes 4 to 7 are in the upper halves.
    type Matrices = [[Eight; 4]; 3];

    #[inline(always)]
    fn matrices(self, locals: [&Local; 8]) -> Self::Matrices {
        let [tx, ty, tz, _] = self.columns::<4>(&locals);
        let rotation = self.columns::<0>(&locals);
        let [_, sx, sy, sz] = self.columns::<6>(&locals);
        let [x, y, z] = local_rows([tx, ty, tz], rotation, [sx, sy, sz], self.splat(1.0));
        [transpose(x), transpose(y), transpose(z)]
    }

    /// The first two rows share a vector.
    #[inline(always)]
    fn multiply(self, parent: &World, rows: &Self::Matrices, lane: usize, out: &mut World) {
        let (parent, out) = (from_ref(parent).cast::<f32>(), from_mut(out).cast::<f32>());
        // SAFETY: `self` is proof of AVX2. A world is twelve floats, and an `Eight` two halves.
        unsafe {
            let half =
                |row: usize| from_ref(&rows[row][lane % 4]).cast::<__m128>().add(lane / 4 % 2);
            let (x, y, z) = (&*half(0), &*half(1), &*half(2));
            let local = [
                Eight(_mm256_broadcast_ps(x)),
                Eight(_mm256_broadcast_ps(y)),
                Eight(_mm256_broadcast_ps(z)),
            ];

            let two = _mm256_loadu_ps(parent);
            let (a, b, c) = (
                _mm256_permute_ps::<0x00>(two),
                _mm256_permute_ps::<0x55>(two),
                _mm256_permute_ps::<0xaa>(two),
            );
            let offset = _mm256_blend_ps::<0x88>(_mm256_setzero_ps(), two);
            let first_two = product([Eight(a), Eight(b), Eight(c)], Eight(offset), local);

            let (a, b, c) = (
                _mm256_set1_ps(*parent.add(8)),
                _mm256_set1_ps(*parent.add(9)),
                _mm256_set1_ps(*parent.add(10)),
            );
            let offset = _mm256_zextps128_ps256(_mm_blend_ps::<8>(
                _mm_setzero_ps(),
                _mm_loadu_ps(parent.add(8)),
            ));
            let third = product([Eight(a), Eight(b), Eight(c)], Eight(offset), local);

            _mm256_storeu_ps(out, first_two.0);
            _mm_storeu_ps(out.add(8), _mm256_castps256_ps128(third.0));
        }
    }
}
