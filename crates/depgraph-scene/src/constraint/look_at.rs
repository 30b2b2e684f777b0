//! Turning a node towards another.

use depgraph_core::{Attached, Error, Node, NodeBuilder};
use glam::{DMat3, DVec3, Vec3};

use super::{Ends, Run, require};
use crate::graph::SceneParts;
use crate::math::{length, normal_to, rotation};
use crate::scene::Scene;
use crate::tree::SceneNode;

/// A constraint that turns a node so that it faces its subject's position.
///
/// It reads only positions, so two nodes can look at each other. A node at its subject's very
/// position keeps its rotation. See [`Follow`](crate::Follow) for what all constraints share.
#[derive(Clone, Copy, Debug)]
#[must_use = "the constraint is added by `add`"]
pub struct LookAt {
    ends: Ends,
    forward: Vec3,
    up: Vec3,
}

impl LookAt {
    /// Points the -Z axis of `node` at `subject`, with Y up, as glTF has it for cameras.
    pub fn new(node: SceneNode, subject: SceneNode) -> Self {
        Self { ends: Ends::new(node, subject), forward: Vec3::NEG_Z, up: Vec3::Y }
    }

    /// The node's own axis that is to point at the subject.
    pub fn forward(self, forward: Vec3) -> Self {
        Self { forward, ..self }
    }

    /// The way up, of both the world and the node. Looking straight along it, the roll is arbitrary.
    pub fn up(self, up: Vec3) -> Self {
        Self { up, ..self }
    }

    /// Its priority among the writers of the node's rotation.
    pub fn priority(self, priority: i32) -> Self {
        Self { ends: Ends { priority, ..self.ends }, ..self }
    }

    /// Adds it as the node that `builder` describes. It runs on change.
    #[allow(clippy::should_implement_trait)]
    pub fn add(self, builder: NodeBuilder<'_>, scene: Attached<Scene>) -> Result<Node, Error> {
        let Self { ends, forward, up } = self;
        let rule = "a direction is finite and not zero";
        require(unit(forward.as_dvec3()).is_some(), rule, forward)?;
        require(unit(up.as_dvec3()).is_some(), rule, up)?;
        let from_own = basis(forward.as_dvec3(), up.as_dvec3()).unwrap_or_default().transpose();
        let builder = (builder.on_change().reads(scene.translation(ends.node)))
            .declare(scene.rotation(ends.node).write_at(ends.priority))
            .declare(scene.position(ends.subject).subject());
        ends.add(builder, scene, move |run| apply(run, from_own, up.as_dvec3()))
    }
}

/// It works in the parent's space, so that it also aims true under uneven scale.
fn apply(run: &Run<'_>, from_own: DMat3, up: DVec3) -> Result<bool, Error> {
    let Run { parts, node, subject, .. } = run;
    let to_parent = parts.parent_world(*node)?.as_daffine3().inverse();
    let target = parts.position(*subject)?.as_dvec3() + run.origin_shift()?;
    // Rounding would leave a way of some length in the parent's space, in any direction.
    if target == parts.position(*node)?.as_dvec3() {
        return Ok(false);
    }
    let way = to_parent.transform_point3(target) - parts.translation(*node)?.as_dvec3();
    let Some(facing) = basis(way, to_parent.matrix3 * up) else { return Ok(false) };
    let DMat3 { x_axis, y_axis, z_axis } = facing * from_own;
    let new = rotation(x_axis, y_axis, z_axis);
    let moves = new != parts.rotation(*node)?;
    if moves {
        parts.set_rotation(*node, new)?;
    }
    Ok(moves)
}

fn unit(v: DVec3) -> Option<DVec3> {
    Some(v / length(v)).filter(|unit| unit.is_finite())
}

/// Right-handed axes, of which the last is `forward` and the second leans towards `up`.
fn basis(forward: DVec3, up: DVec3) -> Option<DMat3> {
    let forward = unit(forward)?;
    let side = unit(up)?.cross(forward);
    let side = if length(side) > 1e-6 { side / length(side) } else { normal_to(forward) };
    Some(DMat3::from_cols(side, forward.cross(side), forward))
}
