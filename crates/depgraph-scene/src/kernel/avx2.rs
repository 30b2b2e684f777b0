//! Eight locals at a time, on x86-64 processors with AVX2.
#![allow(unsafe_code)]

use core::arch::x86_64::*;
use core::ops::{Add, Mul, Sub};

use glam::Vec4;

use super::formula::{local_rows, product};
use super::{InstructionSet, Local, World, lanes::Lanes};

/// Proof that this processor has AVX2. So is any [`Eight`], since only this makes one.
#[derive(Clone, Copy)]
pub(super) struct Avx2(());

#[derive(Clone, Copy)]
pub(super) struct Eight(__m256);

impl Avx2 {
    pub fn detect() -> Option<Self> {
        InstructionSet::Avx2.is_supported().then_some(Self(()))
    }

    /// Runs `body`, compiled for AVX2 as far as it is inlined.
    #[inline(always)]
    pub fn enable(self, body: impl FnOnce()) {
        #[target_feature(enable = "avx2")]
        fn enabled(body: impl FnOnce()) {
            body();
        }
        // SAFETY: `self` is proof of AVX2.
        unsafe { enabled(body) }
    }

    /// Four floats of each local, from `offset` on, as one vector for each of the four.
    #[inline(always)]
    fn columns<const OFFSET: usize>(self, locals: &[&Local; 8]) -> [Eight; 4] {
        const { assert!((OFFSET + 4) * 4 <= size_of::<Local>()) };
        macro_rules! pair {
            ($lane:literal) => {{
                let [low, high] = [locals[$lane], locals[$lane + 4]]
                    .map(|local| core::ptr::from_ref(local).cast::<f32>());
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
        let [tx, ty, tz, _] = self.columns::<0>(&locals);
        let rotation = self.columns::<3>(&locals);
        let [_, sx, sy, sz] = self.columns::<6>(&locals);
        // SAFETY: `self` is proof of AVX2.
        let one = Eight(unsafe { _mm256_set1_ps(1.0) });
        let [x, y, z] = local_rows([tx, ty, tz], rotation, [sx, sy, sz], one);
        [transpose(x), transpose(y), transpose(z)]
    }

    #[inline(always)]
    fn multiply(self, parent: &World, rows: &Self::Matrices, lane: usize) -> World {
        macro_rules! half {
            ($row:literal) => {{
                let halves = core::ptr::from_ref(&rows[$row][lane % 4]).cast::<[f32; 4]>();
                // SAFETY: an `Eight` is two such halves.
                Vec4::from_array(unsafe { *halves.add(lane / 4 % 2) })
            }};
        }
        let local = [half!(0), half!(1), half!(2)];
        macro_rules! row {
            ($row:literal) => {{
                let row: &[f32; 4] = parent.0[$row].as_ref();
                let offset = Vec4::new(0.0, 0.0, 0.0, row[3]);
                product(
                    [Vec4::splat(row[0]), Vec4::splat(row[1]), Vec4::splat(row[2])],
                    offset,
                    local,
                )
            }};
        }
        World([row!(0), row!(1), row!(2)])
    }
}
