//! Spawning and despawning, and moving nodes between slots.

use alloc::{vec, vec::Vec};
use core::mem::take;

use depgraph_core::{Fields, storage::BitSet};

use crate::kernel::{Local, World};
use crate::tree::TOP;
use crate::{Error, Scene, SceneNode, Template, Transform};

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
        self.require_unguarded(None)?;
        let slot = self.slot(node)?;
        self.watch.note(slot as usize / 64, 1 << (slot % 64), Fields::all() - Fields::SUBJECT);
        let subtree = self.cut(slot);
        self.trackers.despawned(subtree.iter().map(|&slot| self.nodes[slot as usize]));
        for &slot in &subtree {
            self.handles.remove(self.nodes[slot as usize].0);
            self.features.despawned(self.nodes[slot as usize]);
        }
        self.edits += 1;
        self.vacate(subtree);
        Ok(())
    }

    /// Makes a slot the last child of another, and returns the slot that its node then has.
    pub(crate) fn relink(&mut self, slot: u32, parent: u32) -> u32 {
        if parent < slot {
            self.tree.detach(slot);
            self.tree.attach(slot, parent);
            return slot;
        }
        let (node, subtree) = (self.nodes[slot as usize], self.cut(slot));
        for &old in &subtree {
            let moved_parent = self.handles.get(self.nodes[self.tree.parent(old) as usize].0);
            let (node, local) = (self.nodes[old as usize], self.locals[old as usize]);
            let moved = self.push_slot(node, moved_parent.unwrap_or(parent), local);
            self.features.pushed(Some(old));
            self.watch.set(moved, self.watch.watched.contains(old as usize));
            if let Some(&user) = self.users.get(old as usize) {
                self.put_user(moved, user);
            }
        }
        self.vacate(subtree);
        self.handles.get(node.0).unwrap_or(slot)
    }

    /// Stores a new node.
    pub(crate) fn push(&mut self, node: SceneNode, parent: u32, local: Local) {
        self.push_slot(node, parent, local);
        self.features.pushed(None);
    }

    /// Stores a node in a new slot at the end, dirty.
    fn push_slot(&mut self, node: SceneNode, parent: u32, local: Local) -> u32 {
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

    /// Detaches a subtree, and returns its slots, parents first.
    fn cut(&mut self, root: u32) -> Vec<u32> {
        self.watch.keep_notes(&self.nodes);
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
            self.watch.set(slot, false);
            self.features.vacated(slot);
        }
        self.len -= subtree.len();
        self.scratch = subtree;
        if self.tree.len() > self.len + self.len / 2 + 64 {
            self.pack();
        }
    }

    /// Closes the holes. It waits for half as many as there are nodes, so each pays a constant.
    fn pack(&mut self) {
        self.features.resolve(&self.tree, &mut self.trackers);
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
        let users = keep(&mut self.users, &kept);
        self.users.truncate(users);
        self.nodes.truncate(kept.len());
        self.locals.truncate(kept.len());
        self.worlds.truncate(kept.len());
        self.features.pack(&kept);
        let renumber = |set: &mut BitSet| {
            let old = set.clone();
            set.clear();
            old.iter().for_each(|slot| set.insert(renumbered[slot] as usize));
        };
        renumber(&mut self.dirty.touched);
        renumber(&mut self.dirty.stale);
        renumber(&mut self.watch.watched);
        self.trackers.renumber(renumber);
    }
}

/// Moves the kept items of a column, which may be short, to its front. Returns how many they are.
pub(crate) fn keep<T: Copy>(column: &mut [T], kept: &[u32]) -> usize {
    let kept = &kept[..kept.partition_point(|&old| (old as usize) < column.len())];
    for (slot, &old) in kept.iter().enumerate() {
        column[slot] = column[old as usize];
    }
    kept.len()
}
