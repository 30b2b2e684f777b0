//! Giving nodes other parents: working out what each then needs, and carrying that out.

use alloc::{format, vec::Vec};
use core::sync::atomic::Ordering::Relaxed;

use depgraph_core::{Error, ErrorKind};
use glam::DVec3;

use super::Scene;
use crate::math::Transform;
use crate::transforms::Fields;
use crate::tree::{SceneNode, TOP};

/// What a node keeps when it gets another parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Keep {
    /// Its local, so its world moves.
    Local,
    /// Its world. The edit is refused if that would take a local with shear, or if the new
    /// parent's world has a zero scale.
    World,
    /// Its world, less any shear that a local cannot hold.
    WorldWithoutShear,
}

/// A checked reparenting, which can no longer fail.
#[derive(Clone, Copy)]
pub(crate) struct Move {
    pub node: SceneNode,
    pub parent: Option<SceneNode>,
    local: Option<Transform>,
    origin: DVec3,
}

impl Scene {
    /// Makes a node the last child of `parent`, or a root. It keeps its local, so its world moves.
    /// Naming the parent that it has changes nothing.
    ///
    /// It moves no data, and costs at most in proportion to the parent's depth and the node's subtree.
    pub fn set_parent(&mut self, node: SceneNode, parent: Option<SceneNode>) -> Result<(), Error> {
        self.set_parent_keeping(node, parent, Keep::Local)
    }

    /// [`set_parent`](Self::set_parent), with a choice of what stays as it is.
    pub fn set_parent_keeping(
        &mut self,
        node: SceneNode,
        parent: Option<SceneNode>,
        keep: Keep,
    ) -> Result<(), Error> {
        self.require_unguarded(Some(node))?;
        let planned = self.plan_move(node, parent, keep)?;
        self.carry_out(planned)
    }

    /// Removes one node. Its children become the last ones of its parent, in their order.
    pub fn despawn_keeping_children(&mut self, node: SceneNode, keep: Keep) -> Result<(), Error> {
        self.require_unguarded(Some(node))?;
        let planned = self.plan_adoption(node, keep)?;
        planned.into_iter().try_for_each(|planned| self.carry_out(planned))?;
        self.despawn(node)
    }

    /// A graph must hear of edits in a frame, and of any that change a declared node's ancestry.
    pub(crate) fn require_unguarded(&self, moved: Option<SceneNode>) -> Result<(), Error> {
        let slot = moved.and_then(|node| self.hierarchy.find(node));
        let message = if self.is_lent.load(Relaxed) {
            "during a frame, despawn and reparent through the guard itself, which queues the edit"
        } else if slot.is_some_and(|slot| self.transforms.watch().is_watched(slot)) {
            "a graph's order depends on this node's parent, so use the guard's or the queue's own call"
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Access, message))
    }

    pub(crate) fn plan_adoption(
        &mut self,
        node: SceneNode,
        keep: Keep,
    ) -> Result<Vec<Move>, Error> {
        let (parent, children) =
            (self.parent(node)?, self.children(Some(node))?.collect::<Vec<_>>());
        children.into_iter().map(|child| self.plan_move(child, parent, keep)).collect()
    }

    pub(crate) fn plan_move(
        &mut self,
        node: SceneNode,
        parent: Option<SceneNode>,
        keep: Keep,
    ) -> Result<Move, Error> {
        let (slot, new) = (self.slot(node)?, self.hierarchy.slot_or_top(parent)?);
        [slot, new].into_iter().for_each(|slot| self.hierarchy.tree().prefetch_slot(slot));
        if self.hierarchy.tree().is_within(new, slot) {
            let (node, parent) = (self.label(slot), self.label(new));
            let message =
                format!("cycle: {parent} is {node} or its descendant, so it cannot be its parent");
            return Err(Error::new(ErrorKind::Cycle, message));
        }
        if keep == Keep::Local || new == self.hierarchy.tree().parent(slot) {
            return Ok(Move { node, parent, local: None, origin: DVec3::ZERO });
        }
        // A new root takes its origin along.
        let (origin, mut world) = (
            self.origin(node)?,
            self.transforms.world(self.hierarchy.tree(), slot).to_affine().as_daffine3(),
        );
        if new != TOP {
            world.translation += origin - self.extras.origin(new);
        }
        let parent_world =
            self.transforms.world(self.hierarchy.tree(), new).to_affine().as_daffine3();
        let (local, lost_shear) = Transform::under(parent_world, world, node)?;
        if lost_shear && keep == Keep::World {
            let message = format!(
                "{node:?} would lose the shear of its world; keep the world without shear, or the local"
            );
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        Ok(Move {
            node,
            parent,
            local: Some(local),
            origin: if new == TOP { origin } else { DVec3::ZERO },
        })
    }

    pub(crate) fn carry_out(&mut self, planned: Move) -> Result<(), Error> {
        let Move { node, parent, local, origin } = planned;
        let (slot, new) = (self.slot(node)?, self.hierarchy.slot_or_top(parent)?);
        if new == self.hierarchy.tree().parent(slot) {
            return Ok(());
        }
        self.transforms.touch(slot, Fields::INHERITED);
        self.hierarchy.set_parent(slot, new);
        self.extras.reparent(slot, origin);
        self.drawing.cut_past(node);
        local.map_or(Ok(()), |local| self.set_local(node, local))
    }
}
