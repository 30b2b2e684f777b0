//! A value that resolves down the tree, under the same dirty tracking as worlds.

use alloc::vec::Vec;

use crate::transforms::{Dirty, Trackers};
use crate::tree::Tree;

pub(super) trait Inherit: Copy + Default + PartialEq {
    /// What a node with this own value has, under a parent that has `parent`.
    fn under(self, parent: Self) -> Self;
}

/// Empty, and free, until a value is set.
#[derive(Default)]
pub(super) struct Inherited<T> {
    own: Vec<T>,
    resolved: Vec<T>,
    dirty: Dirty,
    scratch: Vec<u32>,
}

depgraph_core::clone_by_fields!(Inherited<T> where [T: Clone]: own, resolved, dirty, scratch);

impl<T: Inherit> Inherited<T> {
    pub fn is_used(&self) -> bool {
        !self.own.is_empty()
    }

    pub fn own(&self, slot: u32) -> T {
        self.own.get(slot as usize).copied().unwrap_or_default()
    }

    /// Right only after [`resolve`](Self::resolve).
    #[inline]
    pub fn get(&self, slot: u32) -> T {
        self.resolved.get(slot as usize).copied().unwrap_or_default()
    }

    pub fn edit(&mut self, tree: &Tree, slot: u32, edit: impl FnOnce(&mut T)) {
        self.grow(tree.len());
        self.edit_if_used(slot, edit);
    }

    pub fn edit_if_used(&mut self, slot: u32, edit: impl FnOnce(&mut T)) {
        if let Some(own) = self.own.get_mut(slot as usize) {
            edit(own);
            self.dirty.touch(slot);
        }
    }

    pub fn touch(&mut self, slot: u32) {
        self.edit_if_used(slot, |_| {});
    }

    /// For a new node, whose slot may be new too.
    #[inline]
    pub fn reset(&mut self, slot: u32) {
        if !self.own.is_empty() {
            self.grow(self.own.len().max(slot as usize + 1));
            self.edit_if_used(slot, |own| *own = T::default());
        }
    }

    fn grow(&mut self, slots: usize) {
        self.own.resize(slots, T::default());
        self.resolved.resize(slots, T::default());
        self.dirty.grow(slots);
    }

    #[inline]
    pub fn forget(&mut self, slot: u32) {
        if !self.own.is_empty() {
            self.dirty.forget(slot);
        }
    }

    #[inline]
    pub fn is_resolved(&self) -> bool {
        self.dirty.is_clean()
    }

    /// Trackers hear of the slots whose value is then another.
    #[inline]
    pub fn resolve(&mut self, tree: &Tree, trackers: &mut Trackers) {
        if self.is_resolved() {
            return;
        }
        let differing = self.dirty.spread_stale(tree);
        tree.drain_parents_first(differing, &mut self.scratch);
        for slot in self.scratch.drain(..).map(|slot| slot as usize) {
            let value = self.own[slot].under(self.resolved[tree.parents()[slot] as usize]);
            if core::mem::replace(&mut self.resolved[slot], value) != value {
                differing.insert(slot);
            }
        }
        trackers.changed(tree.len(), |changed| changed.insert_all(differing));
        differing.clear();
    }
}
