//! Building several local matrices at once, and multiplying each by its parent.

use glam::{BVec4A, Mat4, Vec4};

use super::formula::{local_rows, product};
use super::{Local, World};

/// An instruction set that works on `N` nodes at a time.
pub(super) trait Lanes<const N: usize>: Copy {
    /// The locals as matrices, in whatever arrangement suits [`multiply`](Self::multiply).
    type Matrices;

    fn matrices(self, locals: [&Local; N]) -> Self::Matrices;
    fn multiply(self, parent: &World, matrices: &Self::Matrices, lane: usize, out: &mut World);
}

#[derive(Clone, Copy)]
pub(super) struct Scalar;

impl Lanes<1> for Scalar {
    type Matrices = [[f32; 4]; 3];

    #[inline(always)]
    fn matrices(self, [local]: [&Local; 1]) -> Self::Matrices {
        local_rows(local.translation, local.rotation, local.scale, 1.0)
    }

    #[inline(always)]
    fn multiply(self, parent: &World, local: &Self::Matrices, _: usize, out: &mut World) {
        *out = World(parent.0.map(|row| {
            let offsets = [0.0, 0.0, 0.0, row.w];
            Vec4::from_array([0, 1, 2, 3].map(|column| {
                product([row.x, row.y, row.z], offsets[column], local.map(|row| row[column]))
            }))
        }));
    }
}

/// SSE2, NEON or SIMD128: whichever glam's `Vec4` is made of.
#[derive(Clone, Copy)]
pub(super) struct Four;

#[inline(always)]
pub(super) fn transpose([a, b, c, d]: [Vec4; 4]) -> [Vec4; 4] {
    let Mat4 { x_axis, y_axis, z_axis, w_axis } = Mat4::from_cols(a, b, c, d).transpose();
    [x_axis, y_axis, z_axis, w_axis]
}

/// Overlapping loads of a local: the translation first, the rotation, and the scale last.
#[inline(always)]
fn quads(&Local { translation: t, rotation: r, scale: s }: &Local) -> [Vec4; 3] {
    [Vec4::new(t[0], t[1], t[2], s[0]), Vec4::from_array(r), Vec4::new(t[2], s[0], s[1], s[2])]
}

impl Lanes<4> for Four {
    /// By row, then by lane.
    type Matrices = [[Vec4; 4]; 3];

    #[inline(always)]
    fn matrices(self, [a, b, c, d]: [&Local; 4]) -> Self::Matrices {
        let (a, b, c, d) = (quads(a), quads(b), quads(c), quads(d));
        let [tx, ty, tz, _] = transpose([a[0], b[0], c[0], d[0]]);
        let rotation = transpose([a[1], b[1], c[1], d[1]]);
        let [_, sx, sy, sz] = transpose([a[2], b[2], c[2], d[2]]);
        let [x, y, z] = local_rows([tx, ty, tz], rotation, [sx, sy, sz], Vec4::ONE);
        [transpose(x), transpose(y), transpose(z)]
    }

    #[inline(always)]
    fn multiply(self, parent: &World, rows: &Self::Matrices, lane: usize, out: &mut World) {
        *out = Self::times(parent, [rows[0][lane], rows[1][lane], rows[2][lane]]);
    }
}

impl Four {
    /// A parent's world times the rows of a local.
    #[inline(always)]
    pub fn times(parent: &World, local: [Vec4; 3]) -> World {
        let row = |row: Vec4| {
            let offset = Vec4::select(BVec4A::new(false, false, false, true), row, Vec4::ZERO);
            product([Vec4::splat(row.x), Vec4::splat(row.y), Vec4::splat(row.z)], offset, local)
        };
        World([row(parent.0[0]), row(parent.0[1]), row(parent.0[2])])
    }
}
