//! The declared scene nodes and their ancestors, as a tree of their own.
//!
//! An anchor outlives its scene node, so that the order stays as it was until the declarations go.
//! A null subject has one too.

use alloc::{collections::BTreeMap, vec::Vec};
use core::iter::successors;
use core::ops::{Index, IndexMut};

use super::journal::{Id, Linked, Links, List, Slab, put};
use super::{rows::Row, sites::Site};
use crate::tree::SceneNode;

/// What a frame reads comes first.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Anchor {
    pub parent: Option<Id<Anchor>>,
    pub children: List<Anchor>,
    siblings: [Links<Anchor>; 1],
    /// The declarations of it that a move must wake, with the writes first.
    pub sleepers: List<Row>,
    /// The nearest ancestor whose subtree has a writer.
    pub cover: Option<Id<Anchor>>,
    pub node: SceneNode,
    /// How many writers each field has in all groups, and then its subtree. A count that reaches
    /// its limit stays there, which only costs time.
    pub writers: [u8; 4],
    /// Its users outside any group.
    pub site: Site,
}

impl Linked for Anchor {
    fn links(&self) -> &[Links<Self>] {
        &self.siblings
    }

    fn links_mut(&mut self) -> &mut [Links<Self>] {
        &mut self.siblings
    }
}

#[derive(Clone, Default)]
pub(super) struct Anchors {
    pub slab: Slab<Anchor>,
    /// By a handle's index.
    by_index: Vec<Option<Id<Anchor>>>,
    /// The anchors of despawned nodes whose index another declared node has taken.
    displaced: BTreeMap<u64, Id<Anchor>>,
}

impl Anchors {
    /// The nodes that have an anchor, apart from some that are gone.
    pub fn nodes(&self) -> impl Iterator<Item = SceneNode> {
        self.by_index
            .iter()
            .flatten()
            .chain(self.displaced.values())
            .map(|&anchor| self[anchor].node)
    }

    /// The anchor of a living node, or of the null one.
    #[inline]
    pub fn of_living(&self, node: SceneNode) -> Option<Id<Anchor>> {
        self.by_index.get(node.index())?.filter(|&id| self[id].node == node)
    }

    /// Starts to load a node's anchor.
    #[inline]
    pub fn prefetch(&self, node: SceneNode) {
        self.slab.prefetch(self.by_index.get(node.index()).copied().flatten());
    }

    pub fn find(&self, node: SceneNode) -> Option<Id<Anchor>> {
        self.of_living(node).or_else(|| self.displaced.get(&node.to_bits()).copied())
    }

    pub fn add(&mut self, node: SceneNode, parent: Option<Id<Anchor>>) -> Id<Anchor> {
        let (children, sleepers, cover, writers) = Default::default();
        let (siblings, site) = ([Links::NONE], Site::EMPTY);
        let id = self.slab.add(Anchor {
            node,
            parent: None,
            children,
            siblings,
            sleepers,
            cover,
            writers,
            site,
        });
        if let Some(&Some(other)) = self.by_index.get(node.index()) {
            self.displaced.insert(self[other].node.to_bits(), other);
        }
        put(&mut self.by_index, node.index(), Some(id));
        self.set_parent(id, parent);
        id
    }

    /// Removes an anchor that has no children.
    pub fn remove(&mut self, id: Id<Anchor>) {
        self.set_parent(id, None);
        self.forget(id);
        self.slab.remove(id);
    }

    fn forget(&mut self, id: Id<Anchor>) {
        let node = self[id].node;
        if self.displaced.remove(&node.to_bits()).is_none() {
            self.by_index[node.index()] = None;
        }
    }

    /// The covers below it must then be updated.
    pub fn set_parent(&mut self, id: Id<Anchor>, parent: Option<Id<Anchor>>) {
        if let Some(old) = self[id].parent {
            self[old].children = self.slab.unlink(self[old].children, 0, id);
        }
        if let Some(parent) = parent {
            self[parent].children = self.slab.push(self[parent].children, 0, id, false);
        }
        self[id].parent = parent;
        self.update_cover(id);
    }

    /// Works out an anchor's cover from its parent's.
    pub fn update_cover(&mut self, id: Id<Anchor>) {
        let cover = self.cover_from_parent(id);
        if self[id].cover != cover {
            self[id].cover = cover;
        }
    }

    pub fn cover_from_parent(&self, id: Id<Anchor>) -> Option<Id<Anchor>> {
        self.nearest_subtree(self[id].parent?)
    }

    /// The anchor itself if its subtree has a writer, and otherwise its cover.
    pub fn nearest_subtree(&self, id: Id<Anchor>) -> Option<Id<Anchor>> {
        if self[id].writers[3] > 0 { Some(id) } else { self[id].cover }
    }

    pub fn ancestors(&self, id: Id<Anchor>) -> impl Iterator<Item = Id<Anchor>> {
        successors(self[id].parent, |&id| self[id].parent)
    }

    /// The ancestors whose subtrees have writers.
    pub fn covers(&self, id: Id<Anchor>) -> impl Iterator<Item = Id<Anchor>> {
        successors(self[id].cover, |&id| self[id].cover)
    }

    /// The anchor after `id` in a walk of the subtree of `root`, which goes below `id` if `enter`.
    #[inline]
    pub fn after(&self, mut id: Id<Anchor>, root: Id<Anchor>, enter: bool) -> Option<Id<Anchor>> {
        let mut next = self[id].children.filter(|_| enter);
        while next.is_none() && id != root {
            next = self[id].siblings[0].next;
            id = self[id].parent?;
        }
        next
    }

    pub fn finish(&mut self, is_accepted: bool) {
        for index in (0..self.slab.added().len()).filter(|_| !is_accepted) {
            self.forget(self.slab.added()[index]);
        }
        self.slab.finish(is_accepted);
    }
}

impl Index<Id<Anchor>> for Anchors {
    type Output = Anchor;

    #[inline]
    fn index(&self, id: Id<Anchor>) -> &Anchor {
        &self.slab[id]
    }
}

impl IndexMut<Id<Anchor>> for Anchors {
    #[inline]
    fn index_mut(&mut self, id: Id<Anchor>) -> &mut Anchor {
        &mut self.slab[id]
    }
}
