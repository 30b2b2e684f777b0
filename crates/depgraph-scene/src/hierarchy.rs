//! Spawning, despawning and reparenting.

use alloc::{format, vec, vec::Vec};
use core::{mem::take, sync::atomic::Ordering::Relaxed};

use depgraph_core::storage::BitSet;

use crate::kernel::{Local, World};
use crate::tree::TOP;
use crate::{Error, ErrorKind, Scene, SceneNode, Template, Transform};

impl Scene {
    /// Adds a node under `parent`, or as a root.
    pub fn spawn(
        &mut self,
        parent: Option<SceneNode>,
        local: Transform,
    ) -> Result<SceneNode, Error> {
        let parent = self.slot_or_top(parent)?;
        let node = SceneNode(self.handles.issuer().issue()?);
        self.push(node, parent, local.into());
        Ok(node)
    }

    /// Adds a copy of a template under `parent`, and returns its nodes by template index.
    pub fn instantiate(
        &mut self,
        template: &Template,
        parent: Option<SceneNode>,
    ) -> Result<Vec<SceneNode>, Error> {
        let outer = self.slot_or_top(parent)?;
        let mut nodes = Vec::with_capacity(template.len());
        for _ in 0..template.len() {
            let issued = self.handles.issuer().issue();
            let give_back =
                |_: &Error| nodes.iter().for_each(|node: &SceneNode| self.handles.remove(node.0));
            let handle = issued.inspect_err(give_back)?;
            nodes.push(SceneNode(handle));
        }
        for &index in template.parents_first() {
            let parent =
                template.parents()[index].and_then(|parent| self.handles.get(nodes[parent].0));
            self.push(nodes[index], parent.unwrap_or(outer), template.locals()[index].into());
        }
        Ok(nodes)
    }

    /// Removes a node and all its descendants.
    pub fn despawn(&mut self, node: SceneNode) -> Result<(), Error> {
        let subtree = self.cut(self.slot_to_restructure(node)?);
        self.trackers.despawned(subtree.iter().map(|&slot| self.nodes[slot as usize]));
        for &slot in &subtree {
            self.handles.remove(self.nodes[slot as usize].0);
        }
        self.despawned += subtree.len() as u64;
        self.vacate(subtree);
        Ok(())
    }

    /// Makes a node the last child of `parent`, or a root. It keeps its local, so its world moves.
    /// Naming the parent that it has changes nothing.
    ///
    /// If the new parent is stored after the node, this costs in proportion to the node's subtree.
    pub fn set_parent(&mut self, node: SceneNode, parent: Option<SceneNode>) -> Result<(), Error> {
        let (slot, new) = (self.slot_to_restructure(node)?, self.slot_or_top(parent)?);
        if self.tree.is_within(new, slot) {
            let parent = parent.unwrap_or_default();
            let message = format!(
                "cycle: {parent:?} is {node:?} or its descendant, so it cannot be its parent"
            );
            return Err(Error::new(ErrorKind::Cycle, message));
        }
        if new == self.tree.parent(slot) {
            return Ok(());
        }
        if new < slot {
            self.tree.detach(slot);
            self.tree.attach(slot, new);
            self.dirty.touched.insert(slot as usize);
            return Ok(());
        }
        let subtree = self.cut(slot);
        for &old in &subtree {
            let moved_parent = self.handles.get(self.nodes[self.tree.parent(old) as usize].0);
            let moved = self.push(
                self.nodes[old as usize],
                moved_parent.unwrap_or(new),
                self.locals[old as usize],
            );
            if let Some(&user) = self.users.get(old as usize) {
                self.put_user(moved, user);
            }
        }
        self.vacate(subtree);
        Ok(())
    }

    /// Stores a node in a new slot at the end, dirty.
    pub(crate) fn push(&mut self, node: SceneNode, parent: u32, local: Local) -> u32 {
        let slot = self.tree.push(parent);
        self.handles.bind(node.0, slot);
        self.nodes.push(node);
        self.locals.push(local);
        self.worlds.push(World::IDENTITY);
        self.dirty.grow(self.tree.len());
        self.dirty.touched.insert(slot as usize);
        self.len += 1;
        slot
    }

    fn slot_to_restructure(&self, node: SceneNode) -> Result<u32, Error> {
        if self.is_lent.load(Relaxed) {
            let message = "during a frame, despawn and reparent through the guard itself, which queues the edit";
            return Err(Error::new(ErrorKind::Access, message));
        }
        self.slot(node)
    }

    /// Detaches a subtree, and returns its slots, parents first.
    fn cut(&mut self, root: u32) -> Vec<u32> {
        let mut subtree = take(&mut self.scratch);
        subtree.clear();
        self.tree.walk(root, |slot| {
            subtree.push(slot);
            true
        });
        self.tree.detach(root);
        subtree
    }

    fn vacate(&mut self, subtree: Vec<u32>) {
        self.trackers.forget(&subtree);
        for &slot in &subtree {
            self.nodes[slot as usize] = SceneNode::default();
            self.tree.vacate(slot);
            self.dirty.forget(slot);
        }
        self.len -= subtree.len();
        self.scratch = subtree;
        if self.tree.len() > self.len + self.len / 2 + 64 {
            self.pack();
        }
    }

    /// Closes the holes. It waits for half as many as there are nodes, so each pays a constant.
    fn pack(&mut self) {
        let kept = (0..self.tree.len() as u32)
            .filter(|&slot| slot == TOP || self.nodes[slot as usize].0 != 0);
        let kept: Vec<_> = kept.collect();
        let mut renumbered = vec![TOP; self.tree.len()];
        for (slot, &old) in (0..).zip(&kept).skip(1) {
            renumbered[old as usize] = slot;
            self.handles.bind(self.nodes[old as usize].0, slot);
        }
        self.tree.pack(&kept, &renumbered);
        keep(&mut self.nodes, &kept);
        keep(&mut self.locals, &kept);
        keep(&mut self.worlds, &kept);
        keep(&mut self.users, &kept);
        let renumber = |set: &mut BitSet| {
            let old = set.clone();
            set.clear();
            old.iter().for_each(|slot| set.insert(renumbered[slot] as usize));
        };
        renumber(&mut self.dirty.touched);
        renumber(&mut self.dirty.stale);
        self.trackers.renumber(renumber);
    }
}

fn keep<T: Copy>(column: &mut Vec<T>, kept: &[u32]) {
    let kept = &kept[..kept.partition_point(|&old| (old as usize) < column.len())];
    for (slot, &old) in kept.iter().enumerate() {
        column[slot] = column[old as usize];
    }
    column.truncate(kept.len());
}
