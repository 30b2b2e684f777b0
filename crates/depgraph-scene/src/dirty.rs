//! Which worlds are out of date.

use depgraph_core::storage::{BitSet, ones};

use crate::tree::Tree;

/// Past one touched slot in this many, one sweep beats following links.
const DENSE: usize = 8;

/// A write costs one bit. Its descendants are found once, however many writes there were.
#[derive(Default)]
pub(crate) struct Dirty {
    /// The slots whose local or parent has changed since the last [`spread`](Self::spread).
    pub touched: BitSet,
    /// After a spread: the slots whose world is out of date. A member's descendants are members.
    pub stale: BitSet,
}

impl Dirty {
    pub fn grow(&mut self, slots: usize) {
        self.touched.grow(slots);
        self.stale.grow(slots);
    }

    pub fn is_clean(&self) -> bool {
        self.touched.is_empty() && self.stale.is_empty()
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
        if self.touched.count() * DENSE > tree.len() {
            self.sweep(tree);
        } else {
            self.follow_links(tree);
        }
        self.touched.clear();
    }

    fn follow_links(&mut self, tree: &Tree) {
        let Self { touched, stale } = self;
        let slots = |(word, mask)| ones(mask).map(move |bit| (word * 64 + bit) as u32);
        // A subtree is mostly within one word, which is kept in a register.
        let (mut current, mut mask) = (0, stale.word(0));
        let mut ahead = touched.words();
        ahead.by_ref().take(16).flat_map(slots).for_each(|slot| tree.prefetch(slot));
        for word in touched.words() {
            ahead.next().into_iter().flat_map(slots).for_each(|slot| tree.prefetch(slot));
            for root in slots(word) {
                tree.walk(root, |slot| {
                    if slot as usize / 64 != current {
                        stale.insert_word(current, mask);
                        current = slot as usize / 64;
                        mask = stale.word(current);
                    }
                    let bit = 1 << (slot % 64);
                    let is_new = mask & bit == 0;
                    mask |= bit;
                    is_new
                });
            }
        }
        stale.insert_word(current, mask);
    }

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
    }
}
