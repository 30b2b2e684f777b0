//! Spawning and despawning.

use alloc::vec::Vec;
use core::{mem::take, sync::atomic::Ordering::Relaxed};

use depgraph_core::Error;

use super::Scene;
use crate::math::Transform;
use crate::tree::{SceneNode, Template};

impl Scene {
    /// Adds a node under `parent`, or as a root.
    pub fn spawn(
        &mut self,
        parent: Option<SceneNode>,
        local: Transform,
    ) -> Result<SceneNode, Error> {
        let parent = self.hierarchy.slot_or_top(parent)?;
        self.prefetch(parent);
        let node = self.hierarchy.issue()?;
        self.push(node, parent, local);
        Ok(node)
    }

    /// Adds a copy of a template under `parent`, and returns its nodes by template index.
    pub fn instantiate(
        &mut self,
        template: &Template,
        parent: Option<SceneNode>,
    ) -> Result<Vec<SceneNode>, Error> {
        let outer = self.hierarchy.slot_or_top(parent)?;
        let mut nodes = Vec::with_capacity(template.len());
        for _ in 0..template.len() {
            let issued = self.hierarchy.issue();
            let give_back = |_: &Error| nodes.iter().for_each(|&node| self.hierarchy.retire(node));
            let node = issued.inspect_err(give_back)?;
            nodes.push(node);
        }
        if template.len() > 1 {
            self.hierarchy.reserve(outer, template.len());
        }
        for &index in template.parents_first() {
            let parent =
                template.parents()[index].and_then(|parent| self.hierarchy.find(nodes[parent]));
            self.push(nodes[index], parent.unwrap_or(outer), template.locals()[index]);
        }
        Ok(nodes)
    }

    /// Removes a node and all its descendants.
    pub fn despawn(&mut self, node: SceneNode) -> Result<(), Error> {
        if self.is_forgiven(node) {
            return Ok(());
        }
        self.note_restructuring(self.slot(node)?);
        self.remove(node, self.is_lent.load(Relaxed))
    }

    /// The caller sees to it that a graph hears of it.
    pub(crate) fn remove(&mut self, node: SceneNode, is_in_frame: bool) -> Result<(), Error> {
        let slot = self.slot(node)?;
        self.prefetch(slot);
        let mut subtree = take(&mut self.subtree);
        subtree.clear();
        self.hierarchy.tree().walk(slot, |slot| {
            subtree.push(slot);
            true
        });
        self.transforms.remove(&self.hierarchy, &subtree);
        for &slot in &subtree {
            self.extras.remove(self.hierarchy.node(slot), slot);
            self.drawing.remove(self.hierarchy.node(slot));
            self.interpolation.remove(self.hierarchy.node(slot), slot);
        }
        self.hierarchy.remove(&subtree, is_in_frame);
        self.edits += 1;
        self.subtree = subtree;
        Ok(())
    }

    /// Spawns a node whose handle was issued earlier. If that fails, the handle is stale.
    pub(crate) fn spawn_issued(
        &mut self,
        node: SceneNode,
        parent: Option<SceneNode>,
        local: Transform,
    ) -> Result<(), Error> {
        if !self.hierarchy.handles().is_pending(node.to_bits()) {
            return Err(self.hierarchy.refusal(node));
        }
        let parent =
            self.hierarchy.slot_or_top(parent).inspect_err(|_| self.hierarchy.retire(node))?;
        self.push(node, parent, local);
        Ok(())
    }

    fn push(&mut self, node: SceneNode, parent: u32, local: Transform) {
        let slot = self.hierarchy.add(node, parent);
        self.transforms.add(slot, local.into());
        self.extras.add(slot);
    }
}
