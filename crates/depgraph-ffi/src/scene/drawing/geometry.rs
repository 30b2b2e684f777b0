//! Boxes and frustums.

use std::mem::MaybeUninit;

use depgraph_scene::glam::{Mat4, Vec4};
use depgraph_scene::{Aabb, Depth, Frustum};

use crate::boundary::*;
use crate::types::*;

/// A box whose faces are parallel to the axes. It includes its faces.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct dg_aabb {
    min: [f32; 3],
    max: [f32; 3],
}

/// What a camera sees: each point for which `a * x + b * y + c * z + d >= 0` for all six planes
/// `{a, b, c, d}`. So with all planes zero, everything is in view. They must be finite.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct dg_frustum {
    planes: [[f32; 4]; 6],
}

/// A projection gives depths from 0 to 1, or the reverse, as in Direct3D, Metal, Vulkan and WebGPU.
pub const DG_DEPTH_ZERO_TO_ONE: u32 = 0;
/// A projection gives depths from -1 to 1, or the reverse, as in OpenGL.
pub const DG_DEPTH_MINUS_ONE_TO_ONE: u32 = 1;

impl From<dg_aabb> for Aabb {
    #[inline]
    fn from(dg_aabb { min, max }: dg_aabb) -> Self {
        Self::new(min.into(), max.into())
    }
}

impl From<Aabb> for dg_aabb {
    #[inline]
    fn from(Aabb { min, max }: Aabb) -> Self {
        Self { min: min.into(), max: max.into() }
    }
}

impl dg_frustum {
    pub(crate) fn checked(self) -> Result<Frustum, Failure> {
        Ok(Frustum::from_planes(self.planes.map(Vec4::from_array))?)
    }
}

/// Makes the frustum of a projection times a view, as 16 floats: perspective or orthographic, with
/// depth that may be reversed or infinite. The planes bound the least and greatest x, then y, then
/// depth of clip space; each has a unit normal, or is zero if it lies at infinity.
///
/// Returns `DG_ERROR_INVALID` for an unknown `depth`, and for a matrix that is null, is not finite
/// or flattens space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_frustum_from_matrix(
    view_projection: *const f32,
    depth: u32,
    frustum: Option<&mut MaybeUninit<dg_frustum>>,
) -> dg_status {
    // SAFETY: C's promise for matrices.
    let Some(matrix) = (unsafe { view_projection.cast::<[f32; 16]>().as_ref() }) else {
        return DG_ERROR_INVALID;
    };
    let depth = match depth {
        DG_DEPTH_ZERO_TO_ONE => Depth::ZeroToOne,
        DG_DEPTH_MINUS_ONE_TO_ONE => Depth::MinusOneToOne,
        _ => return DG_ERROR_INVALID,
    };
    status_of(|| {
        let planes = Frustum::from_matrix(Mat4::from_cols_array(matrix), depth)?.planes();
        Ok(put(frustum, dg_frustum { planes: planes.map(Into::into) }))
    })
}

/// Gives 1 if the box may be in view, and 0 if one plane has all of it outside. It also gives 0 for
/// a box with a NaN, or with `min` above `max`.
///
/// Returns `DG_ERROR_INVALID` for a null frustum or box, and for a plane that is not finite.
#[unsafe(no_mangle)]
pub extern "C" fn dg_frustum_intersects(
    frustum: Option<&dg_frustum>,
    aabb: Option<&dg_aabb>,
    intersects: Option<&mut MaybeUninit<u32>>,
) -> dg_status {
    let (Some(frustum), Some(&aabb)) = (frustum, aabb) else { return DG_ERROR_INVALID };
    status_of(|| Ok(put(intersects, frustum.checked()?.intersects(aabb.into()).into())))
}

/// For a call with no object to keep its message.
fn status_of(body: impl FnOnce() -> Result<(), Failure>) -> dg_status {
    guard(body).map_or_else(|failure| failure.status, |()| DG_OK)
}
