//! Constraints.

use std::mem::MaybeUninit;

use depgraph_core::Node;
use depgraph_scene::glam::Vec3;
use depgraph_scene::{CopyFrom, Follow, LookAt, SceneNode};

use super::{Call, dg_scene, with_scene};
use crate::boundary::*;
use crate::graph::edit_types::*;
use crate::graph::{dg_graph, with_graph};
use crate::types::*;

/// Moves the node to its subject's position, plus the offsets.
pub const DG_CONSTRAINT_FOLLOW: u32 = 1;
/// Turns the node to face its subject. It reads only positions, so two can look at each other.
pub const DG_CONSTRAINT_LOOK_AT: u32 = 2;
/// Gives the node its subject's position in the world.
pub const DG_CONSTRAINT_COPY_POSITION: u32 = 3;
/// Gives the node its subject's rotation in the world.
pub const DG_CONSTRAINT_COPY_ROTATION: u32 = 4;
/// Gives the node its subject's scale in the world.
pub const DG_CONSTRAINT_COPY_SCALE: u32 = 5;
/// Gives the node its subject's whole world, apart from any shear.
pub const DG_CONSTRAINT_COPY_WORLD: u32 = 6;

/// A zero in the descriptor's options is no default: at a top speed of 0 the node stays, and no limit
/// is `INFINITY`.
pub const DG_CONSTRAINT_LITERAL: u32 = 1;

/// A graph node that moves one scene node by another. With a zero or despawned subject, or where
/// its result would not be finite, it leaves the node alone. Once the node is despawned, it removes
/// itself. It runs on change, unless it has a half-life or a top speed.
#[repr(C)]
pub struct dg_constraint_desc {
    size: usize,
    /// One of the `DG_CONSTRAINT_` values.
    kind: u32,
    /// Its turn among the nodes that write the same part. Lower priorities run first.
    priority: i32,
    attached: dg_attached,
    node: dg_scene_node,
    subject: dg_scene_node,
    /// For `DG_CONSTRAINT_FOLLOW`: an offset along the world's axes, and one along the subject's.
    offset: [f32; 3],
    local_offset: [f32; 3],
    /// To follow: the seconds after which half of the distance is left, and the most units a second.
    /// Time is the period of the fixed step that it is in, or else the scene's delta time.
    half_life: f32,
    max_speed: f32,
    /// For `DG_CONSTRAINT_LOOK_AT`: the node's axis that faces the subject, and the direction that is
    /// up. If they are zero, they are -Z and Y.
    forward: [f32; 3],
    up: [f32; 3],
    /// `DG_CONSTRAINT_LITERAL`, or 0.
    flags: u32,
    reserved: u32,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers.
unsafe impl Descriptor for dg_constraint_desc {
    const NAME: &str = "dg_constraint_desc";
}

impl dg_constraint_desc {
    fn add(self, new: &NewNode, target: Target<'_, '_>) -> Result<Node, Failure> {
        let (scene, node, subject) = (self.attached.into(), self.node.into(), self.subject.into());
        if self.flags & !DG_CONSTRAINT_LITERAL != 0 || self.reserved != 0 {
            return Err(Failure::invalid(
                "the dg_constraint_desc sets a flag or field that this library does not know",
            ));
        }
        let has_defaults = self.flags == 0;
        let or = |given: [f32; 3], default| {
            if has_defaults && given == [0.0; 3] { default } else { given.into() }
        };
        let builder = new.without_body(target)?;
        let copy = match self.kind {
            DG_CONSTRAINT_FOLLOW => {
                let follow = Follow::new(node, subject)
                    .offset(self.offset.into())
                    .local_offset(self.local_offset.into())
                    .half_life(self.half_life)
                    .max_speed(if has_defaults && self.max_speed == 0.0 {
                        f32::INFINITY
                    } else {
                        self.max_speed
                    });
                return Ok(follow.priority(self.priority).add(builder, scene)?);
            }
            DG_CONSTRAINT_LOOK_AT => {
                let look_at = LookAt::new(node, subject)
                    .forward(or(self.forward, Vec3::NEG_Z))
                    .up(or(self.up, Vec3::Y));
                return Ok(look_at.priority(self.priority).add(builder, scene)?);
            }
            DG_CONSTRAINT_COPY_POSITION => CopyFrom::position(node, subject),
            DG_CONSTRAINT_COPY_ROTATION => CopyFrom::rotation(node, subject),
            DG_CONSTRAINT_COPY_SCALE => CopyFrom::scale(node, subject),
            DG_CONSTRAINT_COPY_WORLD => CopyFrom::world(node, subject),
            kind => return Err(Failure::invalid(format!("{kind} is no DG_CONSTRAINT_ value"))),
        };
        Ok(copy.priority(self.priority).add(builder, scene)?)
    }
}

/// Adds a constraint as the node that `desc` describes, which has no `run` of its own. If the
/// constraint would move its own subject, that is a cycle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_add_constraint(
    graph: Option<&dg_graph>,
    desc: *const dg_node_desc,
    constraint: *const dg_constraint_desc,
    node: Option<&mut MaybeUninit<dg_node>>,
) -> dg_status {
    give_id(node, |node| {
        // SAFETY: C's promise for descriptors.
        let (new, constraint) = unsafe { (NewNode::read(desc), read_descriptor(constraint)) };
        with_graph(graph, |graph, _| {
            Ok(put(
                node,
                constraint?
                    .add(new.as_ref().map_err(Failure::clone)?, Target::Graph(graph))?
                    .into(),
            ))
        })
    })
}

/// Does `dg_graph_add_constraint` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_context_add_constraint(
    context: ContextPointer,
    desc: *const dg_node_desc,
    constraint: *const dg_constraint_desc,
    node: Option<&mut MaybeUninit<dg_node>>,
) -> dg_status {
    give_id(node, |node| {
        // SAFETY: C's promise for descriptors.
        let (new, constraint) = unsafe { (NewNode::read(desc), read_descriptor(constraint)) };
        context
            .call(|context| Ok(put(node, constraint?.add(&new?, Target::Context(context))?.into())))
    })
}

/// Gives a constraint, or any node with a `DG_ACCESS_SUBJECT`, another subject. Zero means none.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_set_subject(
    graph: Option<&dg_graph>,
    node: dg_node,
    subject: dg_scene_node,
) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.set_subject(node.into(), SceneNode::from(subject))?))
}

/// Does `dg_graph_set_subject` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_set_subject(
    context: ContextPointer,
    node: dg_node,
    subject: dg_scene_node,
) -> dg_status {
    context.call(|context| Ok(context.set_subject(node.into(), SceneNode::from(subject))))
}

/// Sets the seconds that this frame and those after it stand for; at first, 1/60.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_set_delta_time(scene: Option<&dg_scene>, seconds: f32) -> dg_status {
    with_scene(scene, Call::Changes, |scene| Ok(scene.write()?.set_delta_time(seconds)?))
}

/// Gives the seconds that `dg_scene_set_delta_time` has set.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_delta_time(
    scene: Option<&dg_scene>,
    seconds: Option<&mut MaybeUninit<f32>>,
) -> dg_status {
    with_scene(scene, Call::Asks, |scene| Ok(put(seconds, scene.structure().delta_time())))
}
