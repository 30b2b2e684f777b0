//! What a camera sees, as six planes.

use alloc::format;
use core::fmt;

use depgraph_core::{Error, ErrorKind};
use glam::{DVec4, Mat4, Vec3, Vec4, Vec4Swizzles};

use super::Aabb;

/// The range of depths that a projection maps the view to. Either end may be the near one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Depth {
    /// As in Direct3D, Metal, Vulkan and WebGPU.
    ZeroToOne,
    /// As in OpenGL.
    MinusOneToOne,
}

/// The space that a camera sees: all that is on the inner side of six planes.
#[derive(Clone, Copy, PartialEq)]
pub struct Frustum {
    /// The x, y, z and w of four planes at a time. Two zero planes fill the second group.
    groups: [[Vec4; 4]; 2],
}

impl Frustum {
    /// The frustum of a projection times a view: perspective or orthographic, with depth that may
    /// be reversed or infinite.
    ///
    /// A matrix that is not finite, or that flattens space, is refused. The planes are only as
    /// exact as the matrix, and the far one suffers first: in a large world, put the camera at
    /// zero.
    pub fn from_matrix(view_projection: Mat4, depth: Depth) -> Result<Self, Error> {
        let refuse =
            |cause| Error::new(ErrorKind::Invalid, format!("the view-projection matrix {cause}"));
        if !view_projection.is_finite() {
            return Err(refuse("holds a NaN or an infinity; check the camera"));
        }
        let rows @ [x, y, z, w] = [0, 1, 2, 3].map(|row| view_projection.row(row).as_dvec4());
        let least_depth = match depth {
            Depth::ZeroToOne => z,
            Depth::MinusOneToOne => w + z,
        };
        // Far from the origin, rounding can take the near distance out of an infinite projection.
        // That leaves a singular matrix, but a sound pyramid.
        let flat = is_singular(if z == w { [x, y, w, DVec4::W] } else { rows });
        let planes = [w + x, w - x, w + y, w - y, least_depth, w - z].map(normalised);
        if flat || planes.contains(&None) {
            return Err(refuse("is degenerate; check for a zero scale, or a view with no volume"));
        }
        Self::from_planes(planes.map(Option::unwrap_or_default))
    }

    /// A frustum that holds each point `p` for which `plane.dot(p.extend(1.0)) >= 0.0` for every
    /// plane. So a zero plane hides nothing. A plane that is not finite is refused.
    pub fn from_planes(planes: [Vec4; 6]) -> Result<Self, Error> {
        if let Some(index) = planes.iter().position(|plane| !plane.is_finite()) {
            let message = format!("plane {index} of the frustum holds a NaN or an infinity");
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        let [a, b, c, d, e, f] = planes;
        Ok(Self { groups: [[a, b, c, d], [e, f, Vec4::ZERO, Vec4::ZERO]].map(transposed) })
    }

    /// The planes. From a matrix they bound the least and greatest x, then y, then depth of clip
    /// space; each has a unit normal that points inward, or is zero if it lies at infinity.
    pub fn planes(&self) -> [Vec4; 6] {
        let [[a, b, c, d], [e, f, ..]] = self.groups.map(transposed);
        [a, b, c, d, e, f]
    }

    /// The x, y, z and w of four planes at a time.
    pub(crate) fn groups(&self) -> [[Vec4; 4]; 2] {
        self.groups
    }

    /// Whether the box may be in view: false only if one plane has all of it outside, to within
    /// `f32` rounding. So a box just off an edge of the frustum can pass.
    ///
    /// It is false for a box with a NaN, or with `min` above `max`.
    #[inline]
    pub fn intersects(&self, aabb: Aabb) -> bool {
        let Aabb { min, max } = aabb;
        // No branches: which boxes are in view is hard to predict.
        (min.x <= max.x) & (min.y <= max.y) & (min.z <= max.z) & self.has_corners(min, max)
    }

    /// Whether all of a valid box is in view.
    #[inline]
    pub(crate) fn contains(&self, aabb: Aabb) -> bool {
        self.has_corners(aabb.max, aabb.min)
    }

    /// Whether each plane has on its inner side the corner that it picks: `max` along the axes in
    /// which its normal points, and `min` along the others.
    #[inline]
    fn has_corners(&self, min: Vec3, max: Vec3) -> bool {
        let innermost = |normals: Vec4, min: f32, max: f32| {
            normals * Vec4::select(normals.cmplt(Vec4::ZERO), Vec4::splat(min), Vec4::splat(max))
        };
        let outside = |[x, y, z, w]: [Vec4; 4]| {
            let across = innermost(x, min.x, max.x) + innermost(y, min.y, max.y);
            (across + (innermost(z, min.z, max.z) + w)).cmplt(Vec4::ZERO)
        };
        !(outside(self.groups[0]) | outside(self.groups[1])).any()
    }
}

impl fmt::Debug for Frustum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Frustum").field("planes", &self.planes()).finish()
    }
}

fn transposed(rows: [Vec4; 4]) -> [Vec4; 4] {
    [0, 1, 2, 3].map(|column| Vec4::from_array(rows.map(|row| row[column])))
}

/// Zero for a plane at infinity that hides nothing, and `None` for one that hides everything.
fn normalised(plane: DVec4) -> Option<Vec4> {
    let unit = (plane / libm::sqrt(plane.xyz().length_squared())).as_vec4();
    if unit.is_finite() { Some(unit) } else { (plane.w >= 0.0).then_some(Vec4::ZERO) }
}

/// Whether the determinant is lost in the rounding of its own terms, whatever the matrix's scale.
fn is_singular([a, b, c, d]: [DVec4; 4]) -> bool {
    let (mut sum, mut size) = (0.0, 0.0);
    for [i, j, k, l] in
        [[0, 1, 2, 3], [0, 2, 3, 1], [0, 3, 1, 2], [1, 2, 0, 3], [1, 3, 2, 0], [2, 3, 0, 1]]
    {
        let term = (a[i] * b[j] - a[j] * b[i]) * (c[k] * d[l] - c[l] * d[k]);
        sum += term;
        size += term.abs();
    }
    sum.abs() <= size * 8.0 * f64::EPSILON
}
