//! Choosing the slots of new nodes.
//!
//! Nodes that are spawned together are mostly written and despawned together, so they should be
//! adjacent however old the scene is. A prefab therefore gets a run of holes that holds all of it, and
//! single nodes fill one long run after another. A short run is left for the children of the nodes
//! just before it, such as a limb that is put back, or waits until its neighbours are freed too,
//! unless there are too many holes.

use core::ops::Range;

use depgraph_core::internal::BitSet;

/// A search finds the runs of holes that cover an aligned block of this many slots.
const BLOCK: usize = 16;
/// It looks at this many of them, and the next search goes on from there.
const TRIES: usize = 8;
/// Single nodes start on a run of at least this length.
const LONG: usize = 32;
/// A prefab is kept together as far as this many nodes. A break after those costs little.
const TOGETHER: usize = 128;
/// A child takes a hole that is at most this far after its parent. For a prefab, it is `TOGETHER`.
const NEAR: usize = 16;
/// A prefab that fits in no run is split while more than one slot in this many is a hole.
const SPARE: usize = 8;
/// Short runs are used while more than one slot in this many is a hole.
const WASTE: usize = 3;

#[derive(Default)]
pub(super) struct Holes {
    slots: BitSet,
    len: usize,
    /// The blocks that are all holes, and the one at which a search starts.
    blocks: BitSet,
    cursor: usize,
    /// The slot after the last one that was taken from a run.
    next: usize,
    /// The slots for the rest of a prefab. They may go past the end.
    reserved: Range<usize>,
    /// How many slots were freed since one was taken, and the last of them.
    freed: (usize, usize),
}

depgraph_core::clone_by_fields!(Holes: slots, len, blocks, cursor, next, reserved, freed);

impl Holes {
    #[inline]
    pub fn slots(&self) -> &BitSet {
        &self.slots
    }

    pub fn insert(&mut self, slot: usize) {
        self.slots.grow(slot + 1);
        self.slots.insert(slot);
        (self.len, self.freed) = (self.len + 1, (self.freed.0 + 1, slot));
        if self.run_length(slot / BLOCK * BLOCK, BLOCK) == BLOCK {
            self.blocks.add(slot / BLOCK);
        }
    }

    /// Chooses the slots of the next `count` nodes, whose first is a child of `parent`.
    pub fn reserve(&mut self, parent: usize, count: usize, slots: usize) {
        let count = count.min(TOGETHER);
        let start = self.near_run(parent, count).or_else(|| {
            let start = self.long_run(count).or((self.len * SPARE <= slots).then_some(slots))?;
            self.next = start + count;
            Some(start)
        });
        self.reserved = start.map_or(0..0, |start| start..start + count);
    }

    /// The hole for a new node, out of this many slots. `None` if it should go at the end.
    pub fn take(&mut self, parent: usize, slots: usize) -> Option<usize> {
        let near = || {
            self.slots
                .next(parent)
                .filter(|&hole| parent != 0 && hole - parent <= NEAR && hole != self.next)
        };
        let slot = match (self.reserved.next(), core::mem::take(&mut self.freed)) {
            (Some(slot), _) => Some(slot).filter(|&slot| slot < slots)?,
            _ if self.len == 0 => return None,
            // One node replaces another, whose memory is still in the cache.
            (None, (1, last)) => last,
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
        } else if let Some(start) = self.long_run(LONG) {
            start
        } else if self.len * WASTE > slots {
            self.slots.next(self.next).or_else(|| self.slots.next(0))?
        } else {
            return None;
        };
        self.next = slot + 1;
        Some(slot)
    }

    /// The start of a run of at least `count` holes soon after a parent.
    fn near_run(&self, parent: usize, count: usize) -> Option<usize> {
        let mut from = Some(parent).filter(|&parent| parent != 0)?;
        loop {
            let start = self.slots.next(from).filter(|&hole| hole - parent <= TOGETHER)?;
            from = start + self.run_length(start, count);
            if from == start + count {
                return Some(start);
            }
        }
    }

    /// The start of one anywhere.
    fn long_run(&mut self, count: usize) -> Option<usize> {
        if self.run_length(self.next, count) == count {
            return Some(self.next);
        }
        for _ in 0..TRIES {
            let block = self.blocks.next(self.cursor).or_else(|| self.blocks.next(0))?;
            let before = (0..block * BLOCK).rev().take(BLOCK);
            let start = block * BLOCK - before.take_while(|&it| self.slots.contains(it)).count();
            let len = self.run_length(start, count);
            self.cursor = (start + len) / BLOCK;
            if len == count {
                return Some(start);
            }
        }
        None
    }

    /// How many holes there are in a row from a slot on, up to a limit.
    #[inline]
    fn run_length(&self, start: usize, limit: usize) -> usize {
        let mut end = start;
        loop {
            let ones = (self.slots.word(end / 64) >> (end % 64)).trailing_ones() as usize;
            end += ones;
            if ones == 0 || !end.is_multiple_of(64) || end - start >= limit {
                return limit.min(end - start);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    #[test]
    fn prefabs_stay_together_in_bounded_room_however_many_come_and_go() {
        for (reserves, nodes_a_break) in [(false, 40), (true, 150)] {
            let (breaks, nodes, slots) = come_and_go(reserves);
            assert!(breaks * nodes_a_break < nodes, "{breaks} breaks in {nodes} nodes");
            assert!(slots < nodes * 4 / 3, "{nodes} nodes in {slots} slots");
        }
    }

    #[test]
    fn a_limb_goes_back_to_its_holes_and_a_figure_passes_them_by() {
        let mut holes = Holes::default();
        (3..5).chain(40..60).chain(129..189).for_each(|slot| holes.insert(slot));
        for (parent, expected) in [(0, 129..189), (1, 40..60), (0, 1000..1060)] {
            holes.reserve(parent, expected.len(), 1000);
            let take = |slot: usize| holes.take(parent, slot.max(1000)).unwrap_or(slot.max(1000));
            assert_eq!(Vec::from_iter(expected.clone().map(take)), Vec::from_iter(expected));
        }
    }

    /// Returns the breaks within the prefabs that are left, their nodes, and the slots.
    fn come_and_go(reserves: bool) -> (usize, usize, usize) {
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
            let (mut parent, count) = (0, 1 + below(80));
            if reserves {
                holes.reserve(parent, count, slots);
            }
            let prefab = (0..count).map(|_| {
                let slot = holes.take(parent, slots).unwrap_or(slots);
                (parent, slots) = (slot, slots.max(slot + 1));
                slot
            });
            prefabs.push(prefab.collect());
        }
        let pairs = prefabs.iter().flat_map(|prefab| prefab.windows(2));
        let breaks = pairs.filter(|pair| pair[0] + 1 != pair[1]).count();
        (breaks, prefabs.concat().len(), slots)
    }
}
