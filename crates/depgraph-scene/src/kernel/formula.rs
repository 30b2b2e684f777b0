//! The one order of operations. Changing it changes the bits of users' worlds.

use core::ops::{Add, Mul, Sub};

use glam::{Vec3, Vec4, Vec4Swizzles};

use super::Local;

pub(crate) trait Number:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
}

impl<N: Copy + Add<Output = N> + Sub<Output = N> + Mul<Output = N>> Number for N {}

/// The rows of a local matrix.
#[inline(always)]
pub(super) fn local_rows<N: Number>(
    t: [N; 3],
    [x, y, z, w]: [N; 4],
    s: [N; 3],
    one: N,
) -> [[N; 4]; 3] {
    let (x2, y2, z2) = (x + x, y + y, z + z);
    let (xx, yy, zz) = (x * x2, y * y2, z * z2);
    let (xy, xz, yz) = (x * y2, x * z2, y * z2);
    let (wx, wy, wz) = (w * x2, w * y2, w * z2);
    [
        [(one - (yy + zz)) * s[0], (xy - wz) * s[1], (xz + wy) * s[2], t[0]],
        [(xy + wz) * s[0], (one - (xx + zz)) * s[1], (yz - wx) * s[2], t[1]],
        [(xz - wy) * s[0], (yz + wx) * s[1], (one - (xx + yy)) * s[2], t[2]],
    ]
}

/// [`local_rows`] for a single local: the same operations, three to a vector.
#[inline(always)]
pub(super) fn local_vectors(&Local { rotation, translation: t, scale }: &Local) -> [Vec4; 3] {
    let (turn, scale) = (Vec4::from_array(rotation), Vec3::from(scale).extend(1.0));
    let twice = turn + turn;
    let squares = turn * twice;
    let diagonal = Vec4::ONE - (squares.yxxw() + squares.zzyw());
    let (mixed, with_w) = (turn.xxyw() * twice.yzzw(), turn.wwww() * twice.zyxw());
    let (sum, difference) = (mixed + with_w, mixed - with_w);
    [
        Vec4::new(diagonal.x, difference.x, sum.y, t[0]) * scale,
        Vec4::new(sum.x, diagonal.y, difference.z, t[1]) * scale,
        Vec4::new(difference.y, sum.z, diagonal.z, t[2]) * scale,
    ]
}

/// Part of a world's row, from that row of the parent and the local's three rows. `offset` is the
/// parent's translation in the last column, and +0 in the others.
#[inline(always)]
pub(super) fn product<N: Number>(parent: [N; 3], offset: N, local: [N; 3]) -> N {
    (parent[0] * local[0] + parent[1] * local[1]) + (parent[2] * local[2] + offset)
}
