//! Which worlds are out of date.

use depgraph_core::storage::{BitSet, ones};

use crate::tree::Tree;

/// Past one touched slot in this many, one sweep beats following edges.
const DENSE: usize = 8;

/// A write costs one bit. Its descendants are found once, however many writes there were.
#[derive(Clone, Default)]
pub(crate) struct Dirty {
    /// The slots whose local or parent has changed since the last [`spread`](Self::spread).
    pub(super) touched: BitSet,
    /// After a spread: the slots whose world is out of date. A member's descendants are members.
    pub(super) stale: BitSet,
}

impl Dirty {
    pub fn grow(&mut self, slots: usize) {
        self.touched.grow(slots);
        self.stale.grow(slots);
    }

    pub fn is_clean(&self) -> bool {
        self.touched.is_empty() && self.stale.is_empty()
    }

    #[inline]
    pub fn touch(&mut self, slot: u32) {
        self.touched.insert(slot as usize);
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
        self.touched.remove(slot as usize);
        self.stale.remove(slot as usize);
    }

    #[inline]
    pub fn spread(&mut self, tree: &Tree) {
        if self.touched.is_empty() {
            return;
        }
        let mut count = 0;
        let is_dense = self.touched.words().any(|(word, mask)| {
            tree.prefetch(word, mask);
            count += mask.count_ones() as usize;
            count * DENSE > tree.len()
        });
        if is_dense {
            self.sweep(tree);
        }
        self.follow_edges(tree);
    }

    fn follow_edges(&mut self, tree: &Tree) {
        let Self { touched, stale } = self;
        let mut next = 0;
        // An edge may lead backward, so this goes round until nothing is left.
        while let Some(word) = touched.next_word(next).or_else(|| touched.next_word(0)) {
            let (seeds, known) = (touched.word(word), stale.word(word));
            touched.remove_word(word, seeds);
            let new = tree.close(word, seeds & !known) & !known;
            stale.insert_word(word, new);
            tree.add_far_children(word, new, touched);
            next = word + 1;
        }
    }

    /// Follows the edges that lead forward, and leaves the others' ends in `touched`.
    fn sweep(&mut self, tree: &Tree) {
        let first = self.touched.next_word(0).unwrap_or(0);
        for (word, parents) in tree.parents().chunks(64).enumerate().skip(first) {
            let mut mask = self.stale.word(word) | self.touched.word(word);
            for bit in ones(!mask & (!0 >> (64 - parents.len()))) {
                let parent = parents[bit] as usize;
                let parent_word =
                    if parent / 64 == word { mask } else { self.stale.word(parent / 64) };
                mask |= (parent_word >> (parent % 64) & 1) << bit;
            }
            self.stale.insert_word(word, mask);
        }
        self.touched.clear();
        for (word, backward) in tree.backward().words() {
            for slot in ones(backward & !self.stale.word(word)).map(|bit| word * 64 + bit) {
                if self.stale.contains(tree.parents()[slot] as usize) {
                    self.touched.insert(slot);
                }
            }
        }
    }
}
