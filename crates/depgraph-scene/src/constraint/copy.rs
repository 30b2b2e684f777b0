//! Giving a node the world of another, or a part of it.

use depgraph_core::{Attached, Error, Node, NodeBuilder};
use glam::{DAffine3, DQuat, DVec3, Vec3};

use super::{COPY, Common, Follow, in_doubles, origin_shift};
use crate::graph::{Ends, Kernels, Worlds};
use crate::kernel::Local;
use crate::math::{Transform, has_volume, relative};
use crate::scene::Scene;
use crate::transforms::Fields;
use crate::tree::{SceneNode, TOP};

/// A constraint that copies some of its subject's world to a node's, whatever their parents are.
///
/// A mirror stays on its own axis, and shear is not copied. See [`Follow`] for what all constraints share.
#[derive(Clone, Copy, Debug)]
#[must_use = "the constraint is added by `add`"]
pub struct CopyFrom {
    common: Common,
    fields: Fields,
}

impl CopyFrom {
    /// Copies the position, and reads nothing else of the subject.
    pub fn position(node: SceneNode, subject: SceneNode) -> Self {
        Self { common: Common::new(node, subject), fields: Fields::TRANSLATION }
    }

    /// Copies the rotation, and reads only the subject's orientation.
    pub fn rotation(node: SceneNode, subject: SceneNode) -> Self {
        Self { common: Common::new(node, subject), fields: Fields::ROTATION }
    }

    /// Copies the scale, and reads only the subject's orientation.
    pub fn scale(node: SceneNode, subject: SceneNode) -> Self {
        Self { common: Common::new(node, subject), fields: Fields::SCALE }
    }

    /// Copies all three.
    pub fn world(node: SceneNode, subject: SceneNode) -> Self {
        Self { common: Common::new(node, subject), fields: Fields::OWN }
    }

    /// Its priority among the writers of what it sets.
    pub fn priority(self, priority: i32) -> Self {
        Self { common: Common { priority, ..self.common }, ..self }
    }

    /// Adds it as the node that `builder` describes. It runs on change.
    #[allow(clippy::should_implement_trait)]
    pub fn add(self, builder: NodeBuilder<'_>, scene: Attached<Scene>) -> Result<Node, Error> {
        let Common { node, subject, priority } = self.common;
        let read = match self.fields {
            Fields::TRANSLATION => {
                return Follow::new(node, subject).priority(priority).add(builder, scene);
            }
            Fields::OWN => Fields::WORLD,
            _ => Fields::ORIENTATION,
        };
        self.common.add(builder, scene, [self.fields, read], (COPY, [0.0; 8]), false)
    }
}

#[inline(never)]
pub(super) fn run(kernels: &mut Kernels<'_>, ends: &Ends<'_>) {
    let (worlds, fields) = (&kernels.worlds, ends.kernel.written);
    let shift = if fields == Fields::OWN { origin_shift(kernels, ends) } else { DVec3::ZERO };
    let [parent, its_parent] =
        [ends.node, ends.subject].map(|it| worlds.transforms.parent(it).unwrap_or(TOP));
    let (new, translation) = if parent == its_parent && shift == DVec3::ZERO {
        (Transform::from(worlds.local(ends.subject)), DVec3::ZERO)
    } else {
        let world = if fields == Fields::OWN {
            let world = in_doubles(worlds.world(ends.subject));
            DAffine3 { translation: world.translation + shift, ..world }
        } else {
            DAffine3 { translation: DVec3::ZERO, ..in_doubles(worlds.unstored_world(ends.subject)) }
        };
        let Some(matrix) = relative(in_doubles(worlds.world(parent)), world) else { return };
        (local_of(worlds, matrix, parent, ends.subject), matrix.translation)
    };
    let old = worlds.transforms.local(ends.node);
    let new = fields.choose(&Local::from(new), &Transform::IDENTITY.into());
    if Transform::from(new).is_finite() {
        if Fields::differing(&new, &old).intersects(fields) {
            kernels.write(ends, fields, &new);
        }
        kernels.check_precision(ends, shift, translation);
    }
}

/// Splits the matrix of a subject in a parent's space. The matrix cannot tell which axes are
/// mirrored, or where a collapsed one points, so the locals of the two ancestries do.
fn local_of(worlds: &Worlds<'_>, matrix: DAffine3, parent: u32, subject: u32) -> Transform {
    let both = worlds.ancestry(parent).chain(worlds.ancestry(subject));
    let signs = both.map(|slot| signs_of(worlds.scale(slot))).product();
    let (local, _) = Transform::split(matrix, Some(signs));
    if has_volume(matrix.matrix3, matrix.matrix3.determinant()) {
        return local;
    }
    let [(above, mirror), (own, _)] = [parent, subject].map(|slot| {
        worlds.ancestry(slot).fold((DQuat::IDENTITY, DVec3::ONE), |(turn, signs), slot| {
            let Transform { rotation, scale, .. } = worlds.local(slot).into();
            (rotation.as_dquat() * mirrored(turn, signs_of(scale)), signs * signs_of(scale))
        })
    });
    let turn = mirrored(above.conjugate() * own, mirror);
    Transform { rotation: (turn / libm::sqrt(turn.length_squared())).as_quat(), ..local }
}

fn signs_of(scale: Vec3) -> DVec3 {
    DVec3::from(scale.to_array().map(|it| if it < 0.0 { -1.0 } else { 1.0 }))
}

/// A rotation as it looks in a mirror.
fn mirrored(turn: DQuat, signs: DVec3) -> DQuat {
    let axis = turn.xyz() * signs * signs.element_product();
    DQuat::from_xyzw(axis.x, axis.y, axis.z, turn.w)
}
