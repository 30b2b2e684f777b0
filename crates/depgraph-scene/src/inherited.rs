//! A value that resolves down the tree, under the same dirty tracking as worlds.

use alloc::vec::Vec;

use crate::dirty::Dirty;
use crate::hierarchy::keep;
use crate::tracker::Trackers;
use crate::tree::Tree;

pub(crate) trait Inherit: Copy + Default + PartialEq {
    /// What a node with this own value has, under a parent that has `parent`.
    fn under(self, parent: Self) -> Self;
}

/// Empty, and free, until a value is set.
#[derive(Default)]
pub(crate) struct Inherited<T> {
    own: Vec<T>,
    resolved: Vec<T>,
    dirty: Dirty,
}

impl<T: Inherit> Inherited<T> {
    pub fn own(&self, slot: u32) -> T {
        self.own.get(slot as usize).copied().unwrap_or_default()
    }

    /// Right only after [`resolve`](Self::resolve).
    #[inline]
    pub fn get(&self, slot: u32) -> T {
        self.resolved.get(slot as usize).copied().unwrap_or_default()
    }

    pub fn edit(&mut self, tree: &Tree, slot: u32, edit: impl FnOnce(&mut T)) {
        self.own.resize(tree.len(), T::default());
        self.resolved.resize(tree.len(), T::default());
        self.dirty.grow(tree.len());
        self.edit_if_used(slot, edit);
    }

    pub fn edit_if_used(&mut self, slot: u32, edit: impl FnOnce(&mut T)) {
        if let Some(own) = self.own.get_mut(slot as usize) {
            edit(own);
            self.dirty.touched.insert(slot as usize);
        }
    }

    pub fn touch(&mut self, slot: u32) {
        self.edit_if_used(slot, |_| {});
    }

    #[inline]
    pub fn push(&mut self, from: Option<u32>) {
        if !self.own.is_empty() {
            self.own.push(from.map(|from| self.own(from)).unwrap_or_default());
            self.resolved.push(T::default());
            self.dirty.grow(self.own.len());
            self.dirty.touched.insert(self.own.len() - 1);
        }
    }

    #[inline]
    pub fn forget(&mut self, slot: u32) {
        self.dirty.touched.remove(slot as usize);
    }

    pub fn pack(&mut self, kept: &[u32]) {
        for column in [&mut self.own, &mut self.resolved] {
            let len = keep(column, kept);
            column.truncate(len);
        }
    }

    #[inline]
    pub fn is_resolved(&self) -> bool {
        self.dirty.touched.is_empty()
    }

    /// Trackers hear of the slots whose value is then another.
    #[inline]
    pub fn resolve(&mut self, tree: &Tree, trackers: &mut Trackers) {
        if self.is_resolved() {
            return;
        }
        self.dirty.spread(tree);
        let (stale, mut next) = (&mut self.dirty.stale, 0);
        while let Some(slot) = stale.next(next) {
            let value = self.own[slot].under(self.resolved[tree.parents()[slot] as usize]);
            if core::mem::replace(&mut self.resolved[slot], value) == value {
                stale.remove(slot);
            }
            next = slot + 1;
        }
        trackers.changed(tree.len(), |changed| changed.insert_all(stale));
        stale.clear();
    }
}
