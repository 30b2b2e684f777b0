//! Choosing the slots of new nodes.
//!
//! Nodes that are spawned together are mostly written and despawned together, so they should be
//! adjacent however old the scene is. New nodes therefore fill one long run of holes after another.
//! A short run is left for the children of the nodes just before it, such as a limb that is put
//! back, or waits until its neighbours are freed too, unless there are too many holes.

use depgraph_core::internal::BitSet;

/// A run of holes is long if it covers an aligned block of this many slots.
const BLOCK: usize = 32;
/// A child takes a hole that is at most this far after its parent.
const NEAR: usize = 16;
/// Short runs are used while more than one slot in this many is a hole.
const WASTE: usize = 3;

#[derive(Default)]
pub(super) struct Holes {
    slots: BitSet,
    len: usize,
    /// The blocks that are all holes.
    blocks: BitSet,
    /// The slot after the last one that was taken from a run.
    next: usize,
    /// How many slots were freed since one was taken, and the last of them.
    freed: (usize, usize),
}

depgraph_core::clone_by_fields!(Holes: slots, len, blocks, next, freed);

impl Holes {
    #[inline]
    pub fn slots(&self) -> &BitSet {
        &self.slots
    }

    pub fn insert(&mut self, slot: usize) {
        self.slots.grow(slot + 1);
        self.slots.insert(slot);
        (self.len, self.freed) = (self.len + 1, (self.freed.0 + 1, slot));
        if !self.slots.word(slot / 64) >> (slot % 64 / BLOCK * BLOCK) << (64 - BLOCK) == 0 {
            self.blocks.grow(slot / BLOCK + 1);
            self.blocks.insert(slot / BLOCK);
        }
    }

    /// The hole for a new node, out of this many slots. `None` if it should go at the end.
    pub fn take(&mut self, parent: usize, slots: usize) -> Option<usize> {
        let near = || {
            self.slots
                .next(parent)
                .filter(|&hole| parent != 0 && hole - parent <= NEAR && hole != self.next)
        };
        let slot = match core::mem::take(&mut self.freed) {
            // One node replaces another, whose memory is still in the cache.
            (1, last) => last,
            _ => near().or_else(|| self.next_in_run(slots))?,
        };
        self.slots.remove(slot);
        self.blocks.remove(slot / BLOCK);
        self.len -= 1;
        Some(slot)
    }

    fn next_in_run(&mut self, slots: usize) -> Option<usize> {
        let slot = if self.slots.contains(self.next) {
            self.next
        } else if let Some(block) =
            self.blocks.next(self.next / BLOCK).or_else(|| self.blocks.next(0))
        {
            let before = (0..block * BLOCK).rev().take(BLOCK);
            block * BLOCK - before.take_while(|&slot| self.slots.contains(slot)).count()
        } else if self.len * WASTE > slots {
            self.slots.next(self.next).or_else(|| self.slots.next(0))?
        } else {
            return None;
        };
        self.next = slot + 1;
        Some(slot)
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    #[test]
    fn prefabs_stay_together_in_bounded_room_however_many_come_and_go() {
        let (mut holes, mut slots, mut prefabs) = (Holes::default(), 1, Vec::<Vec<usize>>::new());
        let mut state = 1_u64;
        let mut below = |bound: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as usize % bound
        };
        for _ in 0..40_000 {
            if prefabs.len() == 500 {
                prefabs.swap_remove(below(500)).into_iter().for_each(|slot| holes.insert(slot));
            }
            let mut parent = 0;
            let prefab = (0..=below(80)).map(|_| {
                let slot = holes.take(parent, slots).unwrap_or(slots);
                (parent, slots) = (slot, slots.max(slot + 1));
                slot
            });
            prefabs.push(prefab.collect());
        }
        let pairs = prefabs.iter().flat_map(|prefab| prefab.windows(2));
        let breaks = pairs.filter(|pair| pair[0] + 1 != pair[1]).count();
        let nodes = prefabs.concat().len();
        assert!(
            breaks * 20 < nodes && slots < nodes * 3 / 2,
            "{breaks} breaks, {nodes} of {slots}"
        );
    }
}
