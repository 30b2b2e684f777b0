//! Which worlds are out of date.

use core::iter::successors;

use depgraph_core::internal::{BitSet, ones};

use crate::tree::{TOP, Tree};

/// Past one touched slot in this many, one sweep beats following edges.
const DENSE: usize = 8;
/// Following the edges from one word costs about as much as sweeping this many slots.
const STEP: usize = 256;

/// A write costs one bit. Its descendants are found once, however many writes there were.
#[derive(Default)]
pub(crate) struct Dirty {
    /// The slots whose local or parent has changed since the last [`spread`](Self::spread).
    pub(super) touched: BitSet,
    /// One more of those, or [`TOP`]. A write that is read at once never reaches the set.
    latest: u32,
    /// After a spread: the slots whose world is out of date. A member's descendants are members.
    pub(super) stale: BitSet,
    /// If anyone asks: the touched slots that have been spread from, until that reader clears them.
    pub(super) written: Option<BitSet>,
}

depgraph_core::clone_by_fields!(Dirty: touched, latest, stale, written);

impl Dirty {
    pub fn grow(&mut self, slots: usize) {
        self.touched.grow(slots);
        self.stale.grow(slots);
        self.written.iter_mut().for_each(|written| written.grow(slots));
    }

    pub fn is_clean(&self) -> bool {
        self.latest == TOP && self.touched.is_empty() && self.stale.is_empty()
    }

    #[inline]
    pub fn touch(&mut self, slot: u32) {
        let before = core::mem::replace(&mut self.latest, slot);
        if before != TOP && before != slot {
            self.touched.insert(before as usize);
        }
    }

    pub fn touch_word(&mut self, word: usize, mask: u64) {
        self.touched.insert_word(word, mask);
    }

    /// The slots that are out of date, as of the last spread.
    #[inline]
    pub fn stale(&self) -> &BitSet {
        &self.stale
    }

    /// Spreads, and lends the slots that are then out of date.
    pub fn spread_stale(&mut self, tree: &Tree) -> &mut BitSet {
        self.spread(tree);
        &mut self.stale
    }

    pub fn forget(&mut self, slot: u32) {
        if self.latest == slot {
            self.latest = TOP;
        }
        self.touched.remove(slot as usize);
        self.stale.remove(slot as usize);
    }

    #[inline(always)]
    pub fn spread(&mut self, tree: &Tree) {
        let latest = core::mem::replace(&mut self.latest, TOP) as usize;
        if latest != TOP as usize {
            self.written.iter_mut().for_each(|written| written.insert(latest));
            self.mark(tree, latest / 64, 1 << (latest % 64));
        }
        if !self.touched.is_empty() {
            self.spread_all(tree);
        }
    }

    /// Makes some slots of a word stale, with their descendants there, and touches their other children.
    #[inline(always)]
    fn mark(&mut self, tree: &Tree, word: usize, seeds: u64) {
        let known = self.stale.word(word);
        let new = tree.close(word, seeds & !known) & !known;
        self.stale.insert_word(word, new);
        tree.add_far_children(word, new, &mut self.touched);
    }

    #[inline(never)]
    fn spread_all(&mut self, tree: &Tree) {
        self.written.iter_mut().for_each(|written| written.insert_all(&self.touched));
        let (mut count, mut has_children) = (0, false);
        let is_dense = self.touched.words().any(|(word, mask)| {
            has_children |= tree.prefetch(word, mask);
            if has_children {
                count += mask.count_ones() as usize;
            }
            count * DENSE > tree.len()
        });
        if !has_children {
            self.make_touched_stale();
        } else if is_dense || !self.follow_edges(tree) {
            self.sweep(tree);
        }
    }

    fn make_touched_stale(&mut self) {
        if self.stale.is_empty() {
            core::mem::swap(&mut self.stale, &mut self.touched);
        }
        self.stale.insert_all(&self.touched);
        self.touched.clear();
    }

    /// Says whether it finished. An edge may lead backward, so this goes round and round, and
    /// gives up when that has cost about as much as a sweep.
    fn follow_edges(&mut self, tree: &Tree) -> bool {
        let (mut next, mut has_wrapped, mut steps) = (0, false, 0);
        while let Some(word) = self.touched.next_word(next).or_else(|| self.touched.next_word(0)) {
            has_wrapped |= word < next;
            steps += usize::from(has_wrapped);
            if steps * STEP > tree.len() {
                return false;
            }
            let seeds = self.touched.word(word);
            self.touched.remove_word(word, seeds);
            self.mark(tree, word, seeds);
            next = word + 1;
        }
        true
    }

    /// Goes through all slots in order, and looks at the parent of each chain.
    fn sweep(&mut self, tree: &Tree) {
        self.make_touched_stale();
        for (word, parents) in tree.parents().chunks(64).enumerate() {
            for bit in ones(tree.backward().word(word) & !self.stale.word(word)) {
                self.look_ahead(tree, parents[bit], word);
            }
            let (mut mask, chained) = (self.stale.word(word), tree.chained(word));
            // A carry runs along a chain, from each stale slot in it to its end.
            let starts = mask << 1 & chained;
            mask |= starts | (chained.wrapping_add(starts) ^ chained) & chained;
            for bit in ones(!mask & !chained & (!0 >> (64 - parents.len()))) {
                let parent = parents[bit] as usize;
                let parent_word =
                    if parent / 64 == word { mask } else { self.stale.word(parent / 64) };
                let chain = (chained.wrapping_add(2 << bit) ^ chained) & chained | 1 << bit;
                mask |= chain & (parent_word >> (parent % 64) & 1).wrapping_neg();
            }
            self.stale.insert_word(word, mask);
        }
        self.touched.clear();
    }

    /// Decides a slot that a sweep has not reached, having done so many words. The ancestors that
    /// prove clean are kept in `touched`, so that none is climbed through again.
    fn look_ahead(&mut self, tree: &Tree, slot: u32, done: usize) {
        let chains = successors(Some(slot), |&slot| Some(tree.parent(tree.chain_start(slot))));
        let chain = |slot: u32| (!0 << (tree.chain_start(slot) % 64)) & (!0 >> (63 - slot % 64));
        let mut is_stale = false;
        let undecided = chains.clone().take_while(|&slot| {
            let word = slot as usize / 64;
            is_stale = self.stale.word(word) & chain(slot) != 0;
            !is_stale && slot != TOP && word >= done && !self.touched.contains(slot as usize)
        });
        let len = undecided.count();
        let set = if is_stale { &mut self.stale } else { &mut self.touched };
        chains.take(len).for_each(|slot| set.insert_word(slot as usize / 64, chain(slot)));
        if is_stale {
            set.insert(slot as usize);
        }
    }
}
