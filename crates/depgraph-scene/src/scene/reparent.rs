//! Giving nodes other parents: working out what each then needs, and carrying that out.

use alloc::{format, vec::Vec};

use depgraph_core::{Error, ErrorKind};
use glam::{DAffine3, DVec3};

use super::Scene;
use crate::kernel::Local;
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
    /// If it keeps its world, the local that gives its world of before the last tick.
    past: Option<Transform>,
    origin: DVec3,
}

/// What it takes to put a node back, should a graph refuse its new parent.
#[derive(Clone, Copy)]
pub(crate) struct Moved {
    pub node: SceneNode,
    /// Its parent before and after. The null node stands for none.
    parents: [SceneNode; 2],
    next_sibling: SceneNode,
    locals: [Local; 2],
    origin: DVec3,
}

/// What has happened to the ancestry of declared nodes without their graph's say.
#[derive(Default)]
pub(crate) struct Restructured {
    /// Those of which the graph has yet to hear.
    pub moved: Vec<Moved>,
    /// The nodes that its tables still have under an old parent.
    pub outdated: Vec<SceneNode>,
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
        let planned = self.plan_move(node, parent, keep)?;
        self.carry_out_and_note(planned)
    }

    /// Removes one node. Its children become the last ones of its parent, in their order.
    pub fn despawn_keeping_children(&mut self, node: SceneNode, keep: Keep) -> Result<(), Error> {
        if !self.is_forgiven(node) {
            let planned = self.plan_adoption(node, keep)?;
            planned.into_iter().try_for_each(|planned| self.carry_out_and_note(planned))?;
        }
        self.despawn(node)
    }

    /// Keeps what a graph will need, if a slot that is about to move or go has declared nodes in it.
    pub(super) fn note_restructuring(&mut self, slot: u32) -> Option<&mut Moved> {
        if !self.transforms.watch().is_watched(slot) {
            return None;
        }
        self.resolve_extras();
        let (tree, node) = (self.hierarchy.tree(), self.hierarchy.node(slot));
        let [parent, next_sibling] =
            [tree.parent(slot), tree.next_sibling(slot)].map(|it| self.hierarchy.node(it));
        let (locals, origin) =
            ([self.transforms.locals()[slot as usize]; 2], self.extras.origin(slot));
        self.restructured.outdated.push(node);
        self.restructured.moved.push(Moved {
            node,
            parents: [parent; 2],
            next_sibling,
            locals,
            origin,
        });
        self.restructured.moved.last_mut()
    }

    pub(crate) fn carry_out_and_note(&mut self, planned: Move) -> Result<(), Error> {
        let slot = self.slot(planned.node)?;
        if self.hierarchy.tree().parent(slot) != self.hierarchy.slot_or_top(planned.parent)?
            && let Some(moved) = self.note_restructuring(slot)
        {
            moved.parents[1] = planned.parent.unwrap_or_default();
            moved.locals[1] = planned.local.map_or(moved.locals[0], Local::from);
        }
        self.carry_out(planned)
    }

    /// Puts a node back where it was, with what has been written to it since, or makes it a root if that
    /// place is no more. Says whether it was still where the move had left it.
    pub(crate) fn take_back(&mut self, moved: Moved) -> bool {
        let Moved { node, parents: [old, new], next_sibling, locals, origin } = moved;
        let Some(slot) = self
            .hierarchy
            .find(node)
            .filter(|_| self.parent(node).map(Option::unwrap_or_default) == Ok(new))
        else {
            return false;
        };
        let now = self.transforms.locals()[slot as usize];
        let local = Some(Fields::differing(&now, &locals[1]).choose(&now, &locals[0]).into());
        let old = (old != SceneNode::default()).then_some(old);
        let parent = self.plan_move(node, old, Keep::Local).map_or(None, |planned| planned.parent);
        let origin = if parent.is_none() { origin } else { DVec3::ZERO };
        let _ = self.carry_out(Move { node, parent, local, past: None, origin });
        let parent = self.hierarchy.tree().parent(slot);
        let later = self
            .hierarchy
            .tree()
            .children(parent)
            .skip_while(|&it| self.hierarchy.node(it) != next_sibling);
        for sibling in Vec::from_iter(later.filter(|&it| it != slot)) {
            self.hierarchy.set_parent(sibling, parent);
        }
        true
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
        [slot, new].into_iter().for_each(|slot| self.prefetch(slot));
        if self.hierarchy.tree().is_within(new, slot) {
            let (node, parent) = (self.label(slot), self.label(new));
            let message =
                format!("cycle: {parent} is {node} or its descendant, so it cannot be its parent");
            return Err(Error::new(ErrorKind::Cycle, message));
        }
        if keep == Keep::Local || new == self.hierarchy.tree().parent(slot) {
            return Ok(Move { node, parent, local: None, past: None, origin: DVec3::ZERO });
        }
        // A new root takes its origin along.
        let origin = self.origin(node)?;
        let shift = if new == TOP { DVec3::ZERO } else { origin - self.extras.origin(new) };
        let under = |parent, world: DAffine3| {
            Transform::under(
                parent,
                DAffine3 { translation: world.translation + shift, ..world },
                node,
            )
        };
        let [parent_world, world] = [new, slot]
            .map(|it| self.transforms.world(self.hierarchy.tree(), it).to_affine().as_daffine3());
        let (local, lost_shear) = under(parent_world, world)?;
        let past = match [new, slot].map(|it| self.past_world(it)) {
            [None, None] => Some(local),
            [parent, own] => {
                under(parent.unwrap_or(parent_world), own.unwrap_or(world)).ok().map(|it| it.0)
            }
        };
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
            past,
            origin: if new == TOP { origin } else { DVec3::ZERO },
        })
    }

    pub(crate) fn carry_out(&mut self, planned: Move) -> Result<(), Error> {
        let Move { node, parent, local, past, origin } = planned;
        let (slot, new) = (self.slot(node)?, self.hierarchy.slot_or_top(parent)?);
        if new == self.hierarchy.tree().parent(slot) {
            return Ok(());
        }
        self.transforms.touch(slot, Fields::INHERITED);
        self.hierarchy.set_parent(slot, new);
        self.extras.reparent(slot, origin);
        match past.zip(local) {
            Some((past, local)) => {
                self.interpolation.carry_past(node, slot, past.into(), local.into())
            }
            None => self.interpolation.cut_past(node, slot),
        }
        if local.is_none() {
            self.note_jump(node);
        }
        local.map_or(Ok(()), |local| self.set_local(node, local))
    }
}
