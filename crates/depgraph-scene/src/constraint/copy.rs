//! Giving a node the world of another, or a part of it.

use depgraph_core::{Attached, Error, Node, NodeBuilder};
use glam::DAffine3;

use super::Follow;
use super::{Ends, Run};
use crate::graph::SceneParts;
use crate::math::Transform;
use crate::scene::Scene;
use crate::tree::SceneNode;

/// A constraint that copies some of its subject's world to a node's, whatever their parents are.
///
/// Shear is not copied. See [`Follow`] for what all constraints share.
#[derive(Clone, Copy, Debug)]
#[must_use = "the constraint is added by `add`"]
pub struct CopyFrom {
    ends: Ends,
    what: What,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum What {
    Position,
    Rotation,
    Scale,
    World,
}

impl CopyFrom {
    /// Copies the position, and reads nothing else of the subject.
    pub fn position(node: SceneNode, subject: SceneNode) -> Self {
        Self { ends: Ends::new(node, subject), what: What::Position }
    }

    /// Copies the rotation, and reads only the subject's orientation.
    pub fn rotation(node: SceneNode, subject: SceneNode) -> Self {
        Self { ends: Ends::new(node, subject), what: What::Rotation }
    }

    /// Copies the scale, and reads only the subject's orientation.
    pub fn scale(node: SceneNode, subject: SceneNode) -> Self {
        Self { ends: Ends::new(node, subject), what: What::Scale }
    }

    /// Copies all three.
    pub fn world(node: SceneNode, subject: SceneNode) -> Self {
        Self { ends: Ends::new(node, subject), what: What::World }
    }

    /// Its priority among the writers of what it sets.
    pub fn priority(self, priority: i32) -> Self {
        Self { ends: Ends { priority, ..self.ends }, ..self }
    }

    /// Adds it as the node that `builder` describes. It runs on change.
    #[allow(clippy::should_implement_trait)]
    pub fn add(self, builder: NodeBuilder<'_>, scene: Attached<Scene>) -> Result<Node, Error> {
        let Ends { node, subject, priority } = self.ends;
        let (written, read) = match self.what {
            What::Position => {
                return Follow::new(node, subject).priority(priority).add(builder, scene);
            }
            What::Rotation => (scene.rotation(node), scene.orientation(subject)),
            What::Scale => (scene.scale(node), scene.orientation(subject)),
            What::World => (scene.local(node), scene.world(subject)),
        };
        let builder =
            builder.on_change().declare(written.write_at(priority)).declare(read.subject());
        self.ends.add(builder, scene, move |run| apply(run, self.what))
    }
}

fn apply(run: &Run<'_>, what: What) -> Result<bool, Error> {
    let (parts, node) = (&run.parts, run.node);
    let world = if what == What::World {
        let world = parts.world(run.subject)?.as_daffine3();
        DAffine3 { translation: world.translation + run.origin_shift()?, ..world }
    } else {
        DAffine3::from_mat3(glam::Mat3::from(parts.orientation(run.subject)?).as_dmat3())
    };
    let Ok((new, _)) = Transform::under(parts.parent_world(node)?.as_daffine3(), world, node)
    else {
        return Ok(false);
    };
    match what {
        What::Rotation if parts.rotation(node)? != new.rotation => {
            parts.set_rotation(node, new.rotation)?
        }
        What::Scale if parts.scale(node)? != new.scale => parts.set_scale(node, new.scale)?,
        What::World if parts.local(node)? != new => parts.set_local(node, new)?,
        _ => return Ok(false),
    }
    Ok(true)
}
