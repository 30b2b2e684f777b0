//! Giving a node the world of another, or a part of it.

use depgraph_core::{Attached, Error, Node, NodeBuilder};
use glam::{DAffine3, DVec3};

use super::{COPY, Common, Follow, in_doubles, origin_shift};
use crate::graph::{Ends, Kernels};
use crate::kernel::Local;
use crate::math::Transform;
use crate::scene::Scene;
use crate::transforms::Fields;
use crate::tree::SceneNode;

/// A constraint that copies some of its subject's world to a node's, whatever their parents are.
///
/// Shear is not copied. See [`Follow`] for what all constraints share.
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
        self.common.add(builder.on_change(), scene, [self.fields, read], (COPY, [0.0; 8]))
    }
}

#[inline(never)]
pub(super) fn run(kernels: &mut Kernels<'_>, ends: &Ends<'_>) {
    let (transforms, fields) = (&kernels.transforms, ends.kernel.written);
    let world = if fields == Fields::OWN {
        let world = in_doubles(transforms.world(ends.subject));
        DAffine3 { translation: world.translation + origin_shift(kernels, ends), ..world }
    } else {
        DAffine3 { translation: DVec3::ZERO, ..in_doubles(transforms.unstored_world(ends.subject)) }
    };
    let parent = in_doubles(transforms.parent_world(ends.node));
    let Ok((new, _)) = Transform::under(parent, world, ends.kernel.node) else {
        return;
    };
    let (new, old) = (Local::from(new), transforms.local(ends.node));
    let moves = match fields {
        Fields::ROTATION => new.rotation != old.rotation,
        Fields::SCALE => new.scale != old.scale,
        _ => new != old,
    };
    if moves {
        kernels.write(ends, fields, &new);
    }
}
