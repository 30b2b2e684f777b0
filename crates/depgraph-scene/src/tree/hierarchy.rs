//! The tree, with a handle for each slot in use.

use alloc::{vec, vec::Vec};

use depgraph_core::Error;
use depgraph_core::internal::Handles;

use super::{SceneNode, TOP, Tree, make_room};

pub(crate) struct Hierarchy {
    handles: Handles<u32>,
    tree: Tree,
    /// By slot. Null for a hole.
    nodes: Vec<SceneNode>,
    len: usize,
}

depgraph_core::clone_by_fields!(Hierarchy: handles, tree, nodes, len);

impl Default for Hierarchy {
    fn default() -> Self {
        let (handles, tree) = Default::default();
        Self { handles, tree, nodes: vec![SceneNode::default()], len: 0 }
    }
}

impl Hierarchy {
    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    #[inline]
    pub fn handles(&self) -> &Handles<u32> {
        &self.handles
    }

    /// By slot. Null for a hole.
    #[inline]
    pub fn nodes(&self) -> &[SceneNode] {
        &self.nodes
    }

    #[inline]
    pub fn node(&self, slot: u32) -> SceneNode {
        self.nodes[slot as usize]
    }

    /// The slot of a living node.
    #[inline]
    pub fn find(&self, node: SceneNode) -> Option<u32> {
        self.handles.get(node.to_bits())
    }

    #[inline]
    pub fn slot(&self, node: SceneNode) -> Result<u32, Error> {
        self.find(node).ok_or_else(|| self.refusal(node))
    }

    pub fn slot_or_top(&self, node: Option<SceneNode>) -> Result<u32, Error> {
        node.map_or(Ok(TOP), |node| self.slot(node))
    }

    /// Why a handle has no slot.
    #[cold]
    pub fn refusal(&self, node: SceneNode) -> Error {
        self.handles.refusal(node.to_bits(), "scene node", "scene")
    }

    /// A handle to [`add`](Self::add) or to [`retire`](Self::retire).
    pub fn issue(&self) -> Result<SceneNode, Error> {
        self.handles.issuer().issue().map(SceneNode::from_bits)
    }

    pub fn retire(&mut self, node: SceneNode) {
        self.handles.remove(node.to_bits());
    }

    /// Whether a node was despawned in the frame that is open.
    #[inline]
    pub fn was_removed(&self, node: SceneNode) -> bool {
        self.handles.was_removed(node.to_bits())
    }

    pub fn end_frame(&mut self) {
        self.handles.end_frame();
    }

    /// As [`Tree::reserve`].
    pub fn reserve(&mut self, parent: u32, count: usize) {
        self.tree.reserve(parent, count);
    }

    /// Gives an issued handle a slot, which is a hole or the next at the end.
    pub fn add(&mut self, node: SceneNode, parent: u32) -> u32 {
        let slot = self.tree.add(parent);
        match self.nodes.get_mut(slot as usize) {
            Some(hole) => *hole = node,
            None => make_room(&mut self.nodes).push(node),
        }
        self.handles.bind(node.to_bits(), slot);
        self.len += 1;
        slot
    }

    /// The parent must not be within the slot's subtree.
    pub fn set_parent(&mut self, slot: u32, parent: u32) {
        self.tree.detach(slot);
        self.tree.attach(slot, parent);
    }

    /// Removes the slots of a whole subtree, whose root comes first.
    pub fn remove(&mut self, subtree: &[u32], is_in_frame: bool) {
        self.tree.detach(subtree[0]);
        for &slot in subtree {
            let handle = core::mem::take(&mut self.nodes[slot as usize]).to_bits();
            if is_in_frame {
                self.handles.remove_in_frame(handle)
            } else {
                self.handles.remove(handle)
            }
            self.tree.vacate(slot);
        }
        self.len -= subtree.len();
    }
}
