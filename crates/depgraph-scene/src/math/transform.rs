//! Translation, rotation and scale, and the way back to them from a matrix.

use alloc::format;

use depgraph_core::{Error, ErrorKind};
use glam::{Affine3A, DAffine3, DMat3, DVec3, Quat, Vec3};

/// A node's place relative to its parent: scale first, then rotation, then translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// The offset from the parent's origin.
    pub translation: Vec3,
    /// Used as given: a quaternion that is not of unit length distorts the world.
    pub rotation: Quat,
    /// May be negative (a mirror) or zero.
    pub scale: Vec3,
}

impl Transform {
    /// The transform that changes nothing.
    pub const IDENTITY: Self = Self::from_translation(Vec3::ZERO);

    /// A transform from its three parts.
    pub const fn new(translation: Vec3, rotation: Quat, scale: Vec3) -> Self {
        Self { translation, rotation, scale }
    }

    /// An offset, with no rotation and unit scale.
    pub const fn from_translation(translation: Vec3) -> Self {
        Self::new(translation, Quat::IDENTITY, Vec3::ONE)
    }

    /// Splits a matrix, with the same bits on every target.
    ///
    /// A mirror becomes a negative x scale, and a collapsed axis a zero scale. Shear is lost.
    pub fn from_matrix(matrix: Affine3A) -> Self {
        Self::split(matrix.as_daffine3(), None).0
    }

    /// The local that gives `node` a world under a parent's, and whether that lost shear.
    pub(crate) fn under(
        parent: DAffine3,
        world: DAffine3,
        node: impl core::fmt::Debug,
    ) -> Result<(Self, bool), Error> {
        let split = relative(parent, world).map(|local| Self::split(local, None));
        if let Some(split) = split.filter(|split| split.0.is_finite()) {
            return Ok(split);
        }
        let message = format!(
            "no local gives {node:?} that world: it is not finite, or an ancestor has a zero scale"
        );
        Err(Error::new(ErrorKind::Invalid, message))
    }

    pub(crate) fn is_finite(self) -> bool {
        self.translation.is_finite() && self.rotation.is_finite() && self.scale.is_finite()
    }

    /// The parts of `matrix`, and whether it held shear that they cannot express. `signs` are those of
    /// the scale, if they are known.
    ///
    /// glam's `f64` types are plain scalar code, so their bits do not vary by target.
    pub(crate) fn split(matrix: DAffine3, signs: Option<DVec3>) -> (Self, bool) {
        let columns = [matrix.matrix3.x_axis, matrix.matrix3.y_axis, matrix.matrix3.z_axis];
        let mirror = if matrix.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 };
        let scale =
            DVec3::from(columns.map(length)) * signs.unwrap_or(DVec3::new(mirror, 1.0, 1.0));
        let [x, y, z] = complete([0, 1, 2].map(|i| {
            (scale[i] != 0.0)
                .then(|| columns[i] / scale[i].abs().max(f64::MIN_POSITIVE).copysign(scale[i]))
        }));
        let sheared = [x.dot(y), y.dot(z), z.dot(x)].iter().any(|cosine| cosine.abs() > 1e-4);
        let scale = scale.as_vec3();
        (Self::new(matrix.translation.as_vec3(), rotation(x, y, z), scale), sheared)
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// A world as a matrix in its parent's space, unless that has collapsed.
pub(crate) fn relative(parent: DAffine3, world: DAffine3) -> Option<DAffine3> {
    if parent == DAffine3::IDENTITY {
        return Some(world);
    }
    has_volume(parent.matrix3, parent.matrix3.determinant()).then(|| parent.inverse() * world)
}

/// Whether a world's axes span more than rounding would leave of an ancestor's zero scale.
#[inline(always)]
pub(crate) fn has_volume(axes: DMat3, determinant: f64) -> bool {
    let [x, y, z] = [axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| axis.dot(axis));
    determinant * determinant > 1e-12 * (x * y * z)
}

pub(crate) fn length(v: DVec3) -> f64 {
    libm::sqrt(v.dot(v))
}

fn unit(v: DVec3) -> Option<DVec3> {
    (length(v) > 1e-12).then(|| v / length(v))
}

/// Some unit vector at right angles to a unit vector.
pub(crate) fn normal_to(v: DVec3) -> DVec3 {
    let other = if v.x.abs() < 0.9 { DVec3::X } else { DVec3::Y };
    unit(v.cross(other)).unwrap_or(other)
}

/// Makes up the axes that a zero scale collapsed, so that the three are right-handed.
fn complete(mut axes: [Option<DVec3>; 3]) -> [DVec3; 3] {
    let Some(known) = axes.iter().position(Option::is_some) else {
        return DVec3::AXES;
    };
    for i in [(known + 1) % 3, (known + 2) % 3] {
        let (next, previous) = (axes[(i + 1) % 3], axes[(i + 2) % 3].unwrap_or(DVec3::X));
        let crossed = next.and_then(|next| unit(next.cross(previous)));
        axes[i] = axes[i].or(crossed).or_else(|| Some(normal_to(previous)));
    }
    axes.map(Option::unwrap_or_default)
}

/// The rotation with these axes. Starting from the largest component keeps half turns exact.
pub(crate) fn rotation(x: DVec3, y: DVec3, z: DVec3) -> Quat {
    let q = if x.x + y.y + z.z > 0.0 {
        [y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z]
    } else if x.x > y.y && x.x > z.z {
        [1.0 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y]
    } else if y.y > z.z {
        [x.y + y.x, 1.0 + y.y - x.x - z.z, y.z + z.y, z.x - x.z]
    } else {
        [x.z + z.x, y.z + z.y, 1.0 + z.z - x.x - y.y, x.y - y.x]
    };
    let norm = libm::sqrt(q.iter().map(|c| c * c).sum());
    Quat::from_array(q.map(|c| (c / norm) as f32))
}
