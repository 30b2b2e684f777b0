//! Values for some of a scene's nodes, packed so that visiting them skips the others.

use alloc::vec::Vec;

use crate::tree::SceneNode;

/// It goes by handle, so nothing here moves when a node's slot does.
pub(crate) struct Sparse<T> {
    /// By a handle's index: its place in `items`. Leftovers are told apart by not pointing back.
    places: Vec<u32>,
    items: Vec<(SceneNode, T)>,
}

depgraph_core::clone_by_fields!(Sparse<T> where [T: Clone]: places, items);

impl<T> Default for Sparse<T> {
    fn default() -> Self {
        Self { places: Vec::new(), items: Vec::new() }
    }
}

impl<T> Sparse<T> {
    /// In an order that follows from the edits alone.
    pub fn items(&self) -> &[(SceneNode, T)] {
        &self.items
    }

    /// Where a node is among the items. Removing one puts the last in its place.
    #[inline]
    pub fn place(&self, node: SceneNode) -> Option<usize> {
        let place = *self.places.get(node.index())? as usize;
        (self.items.get(place)?.0 == node).then_some(place)
    }

    #[inline]
    pub fn get(&self, node: SceneNode) -> Option<&T> {
        self.place(node).map(|place| &self.items[place].1)
    }

    pub fn get_mut(&mut self, node: SceneNode) -> Option<&mut T> {
        self.place(node).map(|place| &mut self.items[place].1)
    }

    /// Sets, replaces or removes the value of a living node.
    pub fn set(&mut self, node: SceneNode, value: Option<T>) {
        match (self.place(node), value) {
            (_, None) => self.remove(node),
            (Some(place), Some(value)) => self.items[place].1 = value,
            (None, Some(value)) => {
                self.places.resize(self.places.len().max(node.index() + 1), 0);
                self.places[node.index()] = self.items.len() as u32;
                self.items.push((node, value));
            }
        }
    }

    #[inline]
    pub fn remove(&mut self, node: SceneNode) {
        if let Some(place) = self.place(node) {
            self.items.swap_remove(place);
            if let Some((moved, _)) = self.items.get(place) {
                self.places[moved.index()] = place as u32;
            }
        }
    }
}
