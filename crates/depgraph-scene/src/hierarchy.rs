//! Spawning and despawning.

use alloc::vec::Vec;
use core::mem::take;

use depgraph_core::Fields;

use crate::column::make_room;
use crate::kernel::{Local, World};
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
        self.watch.keep_notes(&self.nodes);
        let mut subtree = take(&mut self.scratch);
        subtree.clear();
        self.tree.walk(slot, |slot| {
            subtree.push(slot);
            true
        });
        self.tree.detach(slot);
        self.watch.trail.forget(&subtree, self.tree.len());
        self.trackers.despawned(&subtree, &self.nodes);
        for &slot in &subtree {
            let node = take(&mut self.nodes[slot as usize]);
            self.handles.remove(node.0);
            self.tree.vacate(slot);
            self.dirty.forget(slot);
            self.watch.set(slot, false);
            self.features.despawned(node, slot);
            self.users.get_mut(slot as usize).into_iter().for_each(|user| *user = 0);
        }
        self.len -= subtree.len();
        self.edits += 1;
        self.scratch = subtree;
        Ok(())
    }

    /// Stores a new node, dirty.
    pub(crate) fn push(&mut self, node: SceneNode, parent: u32, local: Local) {
        let slot = self.tree.add(parent);
        if slot as usize == self.nodes.len() {
            make_room(&mut self.nodes).push(node);
            self.locals.push(local);
            self.worlds.push(World::IDENTITY);
            self.dirty.grow(self.tree.len());
        } else {
            (self.nodes[slot as usize], self.locals[slot as usize]) = (node, local);
        }
        self.handles.bind(node.0, slot);
        self.dirty.touched.insert(slot as usize);
        self.features.spawned(slot);
        self.len += 1;
    }
}
