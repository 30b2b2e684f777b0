//! The three ways to bring worlds up to date.

use alloc::vec::Vec;
use core::mem::take;

use super::{AccessKind, Fields, Transforms};
use crate::kernel::{Arrays, World};
use crate::tree::Tree;

/// Up to this many worlds are not worth the vector kernel.
const FEW: usize = 8;

impl Transforms {
    pub fn clean_all(&mut self, tree: &Tree) {
        self.dirty.spread(tree);
        let stale = &mut self.dirty.stale;
        if !stale.is_empty() {
            let count = Arrays::new(self.instruction_set, tree, &self.locals, &mut self.worlds)
                .compute_all(stale, &mut self.passes, &self.workers);
            self.computed += count as u64;
            if let Some(holder) = self.watch.log.holder {
                stale.words().for_each(|word| {
                    self.watch.log.note_word(holder, AccessKind::Computed, word, Fields::WORLD)
                });
            }
            self.trackers.changed(tree.len(), |changed| changed.insert_all(stale));
            stale.clear();
        }
    }

    /// Says whether that left none out of date.
    pub fn clean_some(&mut self, tree: &Tree, budget: usize) -> bool {
        self.dirty.spread(tree);
        let mut slots = take(&mut self.scratch);
        slots.clear();
        let stale = &mut self.dirty.stale;
        while slots.len() < budget
            && let Some(slot) = stale.next(self.cursor).or_else(|| stale.next(0))
        {
            // Its stale ancestors go first, as many as the budget allows.
            let first = slots.len();
            let ancestry = tree.ancestry(slot as u32);
            slots.extend(ancestry.take_while(|&slot| stale.contains(slot as usize)));
            slots[first..].reverse();
            slots.truncate(budget);
            for &slot in &slots[first..] {
                stale.remove(slot as usize);
                self.cursor = slot as usize + 1;
            }
        }
        self.compute(tree, slots);
        self.dirty.stale.is_empty()
    }

    /// Panics unless each world, to the bit, is its parent's times its local.
    #[cfg(feature = "checked")]
    pub fn validate_worlds(&self, tree: &Tree) {
        for slot in tree.slots() {
            let parent = self.worlds[tree.parent(slot) as usize];
            let right = parent.times(&self.locals[slot as usize]).to_array();
            let mut pairs = right.into_iter().zip(self.worlds[slot as usize].to_array());
            assert!(
                pairs.all(|(a, b)| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()),
                "a world is out of date after a checkpoint"
            );
        }
    }

    pub fn computed(&self) -> u64 {
        self.computed
    }

    #[inline(always)]
    pub fn world(&mut self, tree: &Tree, slot: u32) -> World {
        self.dirty.spread(tree);
        if self.dirty.stale.contains(slot as usize) {
            self.clean_ancestry(tree, slot);
        }
        self.worlds[slot as usize]
    }

    /// Computes a stale world and its stale ancestors. A few are quickest one by one.
    fn clean_ancestry(&mut self, tree: &Tree, slot: u32) {
        let (mut slots, mut len, mut above) = ([slot; FEW], 1, tree.parent(slot));
        while self.dirty.stale.contains(above as usize) {
            if len == FEW {
                return self.clean_long_ancestry(tree, slot);
            }
            (slots[len], len, above) = (above, len + 1, tree.parent(above));
        }
        let (worlds, locals) = (&mut *self.worlds, &*self.locals);
        let mut world = worlds[above as usize];
        for slot in slots[..len].iter().rev().map(|&slot| slot as usize) {
            world = world.times(&locals[slot]);
            worlds[slot] = world;
            self.dirty.stale.remove_word(slot / 64, 1 << (slot % 64));
        }
        self.note_computed(&slots[..len]);
    }

    #[inline(never)]
    fn clean_long_ancestry(&mut self, tree: &Tree, slot: u32) {
        let mut slots = take(&mut self.scratch);
        slots.clear();
        tree.drain_ancestry(slot, &mut self.dirty.stale, &mut slots);
        self.compute(tree, slots);
    }

    fn compute(&mut self, tree: &Tree, slots: Vec<u32>) {
        Arrays::new(self.instruction_set, tree, &self.locals, &mut self.worlds).compute(&slots);
        self.note_computed(&slots);
        self.scratch = slots;
    }

    #[inline(always)]
    fn note_computed(&mut self, slots: &[u32]) {
        self.computed += slots.len() as u64;
        if self.watch.log.holder.is_some() {
            slots
                .iter()
                .for_each(|&slot| self.watch.log.note(AccessKind::Computed, slot, Fields::WORLD));
        }
        self.trackers.changed(self.locals.len(), |changed| {
            slots.iter().for_each(|&slot| changed.insert(slot as usize))
        });
    }
}
