//! Declarations.

use depgraph_core::{Access, Attached, Data, Part};
use depgraph_scene::{Scene, SceneParts};

use crate::boundary::Failure;
use crate::types::*;

/// The node reads the data, and so runs after all that write it.
pub const DG_ACCESS_READ: u32 = 0;
/// The node writes the data, and may read it. A writer that has run counts as having changed its
/// atoms, unless it calls `dg_context_unchanged` or `dg_context_report`.
pub const DG_ACCESS_WRITE: u32 = 1;
/// Reads an atom or a part inside a loop without waiting for the loop's writers. A change repeats
/// the loop.
pub const DG_ACCESS_FEEDBACK: u32 = 2;
/// Reads a part of a scene node that `dg_graph_set_subject` can replace, and that may be zero. If
/// the reader itself would move it, that is a cycle.
pub const DG_ACCESS_SUBJECT: u32 = 3;
/// Reads an atom before all its writers, and so sees what they left in the last frame or tick. A
/// change wakes the reader in the next one.
pub const DG_ACCESS_READ_BEFORE: u32 = 4;

/// The declaration is of the whole scene, and not of a part.
pub const DG_PART_WHOLE: u32 = 0;
/// The translation of a scene node's local transform. It can be read or written.
pub const DG_PART_TRANSLATION: u32 = 1;
/// The rotation of a scene node's local transform. It can be read or written.
pub const DG_PART_ROTATION: u32 = 2;
/// The scale of a scene node's local transform. It can be read or written.
pub const DG_PART_SCALE: u32 = 3;
/// A scene node's translation, rotation and scale together. They can be read or written.
pub const DG_PART_LOCAL: u32 = 4;
/// The locals of a node and all its descendants, to write. A writer that also reads the node's
/// parent's world can read every world in the subtree.
pub const DG_PART_SUBTREE: u32 = 5;
/// The world transform of a scene node's parent, whichever node that is. It can only be read.
pub const DG_PART_PARENT_WORLD: u32 = 6;
/// Where a scene node is in the world, which follows from its parent's world and its own
/// translation. It can only be read.
pub const DG_PART_POSITION: u32 = 7;
/// A scene node's axes in the world, which follow from its parent's world and its own rotation and
/// scale. They can only be read.
pub const DG_PART_ORIENTATION: u32 = 8;
/// A scene node's whole world transform. It can only be read.
pub const DG_PART_WORLD: u32 = 9;

/// A node's way of using an atom, an attached scene or a part of one. Declarations are counted.
///
/// Nodes that declare parts run between a scene's early and late writers, in parallel. A reader runs
/// after whatever moves what it reads, whichever ancestor that moves, also after reparenting.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct dg_access {
    /// One of the `DG_ACCESS_` values.
    mode: u32,
    /// Writers go by priority, then by creation. A modifier of an atom has 1. For a whole scene, 0 is
    /// early and 1 is late.
    priority: i32,
    /// The data is either an atom or an attached scene. Set one of the two, and leave the other zero.
    pub(crate) atom: dg_atom,
    attached: dg_attached,
    /// For a part of the scene: the scene node, and a `DG_PART_` value.
    pub(crate) node: dg_scene_node,
    part: u32,
}

impl dg_access {
    pub(crate) fn checked(self) -> Result<Access, Failure> {
        let Self { mode, priority, .. } = self;
        let no_way = || {
            Failure::invalid(format!(
                "mode {mode} with priority {priority} is no way to use this data"
            ))
        };
        let is_whole = self.part == DG_PART_WHOLE && self.node.some().is_none();
        match (self.atom.some(), self.attached.some()) {
            (Some(atom), None) if is_whole => match mode {
                DG_ACCESS_READ => Ok(atom.read()),
                DG_ACCESS_WRITE => Ok(atom.write_at(priority)),
                DG_ACCESS_FEEDBACK => Ok(atom.feedback()),
                DG_ACCESS_READ_BEFORE => Ok(atom.read_before()),
                _ => Err(no_way()),
            },
            (None, Some(scene)) if is_whole => match (mode, priority) {
                (DG_ACCESS_READ, _) => Ok(scene.read()),
                (DG_ACCESS_WRITE, 0) => Ok(scene.write()),
                (DG_ACCESS_WRITE, 1) => Ok(scene.write_late()),
                _ => Err(no_way()),
            },
            (None, Some(scene)) => match (mode, self.part_of(scene)?) {
                (DG_ACCESS_READ, part) => Ok(part.read()),
                (DG_ACCESS_WRITE, part) => Ok(part.write_at(priority)),
                (DG_ACCESS_FEEDBACK, part) => Ok(part.feedback()),
                (DG_ACCESS_SUBJECT, part) => Ok(part.subject()),
                _ => Err(no_way()),
            },
            _ => Err(Failure::invalid(
                "set one of dg_access's atom and attached, and a part only with attached",
            )),
        }
    }

    fn part_of(self, scene: Attached<Scene>) -> Result<Part<Scene>, Failure> {
        let node = self.node.into();
        Ok(match self.part {
            DG_PART_TRANSLATION => scene.translation(node),
            DG_PART_ROTATION => scene.rotation(node),
            DG_PART_SCALE => scene.scale(node),
            DG_PART_LOCAL => scene.local(node),
            DG_PART_SUBTREE => scene.subtree(node),
            DG_PART_PARENT_WORLD => scene.parent_world(node),
            DG_PART_POSITION => scene.position(node),
            DG_PART_ORIENTATION => scene.orientation(node),
            DG_PART_WORLD => scene.world(node),
            part => {
                return Err(Failure::invalid(format!(
                    "{part} is no DG_PART_ value of a scene node"
                )));
            }
        })
    }
}
