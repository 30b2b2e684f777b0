//! Sorting the stale slots into the tree's passes.

use alloc::vec::Vec;

use depgraph_core::internal::BitSet;

use crate::tree::{LAST_PASS, Tree};

/// With this many stale slots, a word is computed more quickly whole than slot by slot.
const NEARLY_FULL: u32 = 56;

/// A word of 64 slots, and some of those.
pub(super) type Word = (usize, u64);

#[derive(Default)]
pub(super) struct Pass {
    /// Ascending.
    pub words: Vec<Word>,
    pub slots: usize,
}

/// It is kept only for its memory.
#[derive(Default)]
pub(crate) struct Passes {
    pub(super) ordered: [Pass; LAST_PASS as usize],
    /// The last pass, parents first.
    pub(super) rest: Vec<u32>,
    unsorted: BitSet,
}

impl Passes {
    /// Returns the number of slots.
    #[inline(always)]
    pub(super) fn sort(&mut self, tree: &Tree, set: &BitSet) -> usize {
        for pass in self.ordered.iter_mut().take(usize::from(tree.highest_pass()) + 1) {
            pass.words.clear();
            pass.words.reserve(tree.len().div_ceil(64));
            pass.slots = 0;
        }
        self.rest.clear();
        if tree.highest_pass() == LAST_PASS {
            self.unsorted.grow(tree.len());
            self.rest.reserve(tree.len() + 8);
        }
        for (word, mut left) in set.words() {
            while left != 0 {
                let (number, mask) = tree.first_pass_among(word, left);
                left &= !mask;
                match self.ordered.get_mut(usize::from(number)) {
                    Some(pass) => {
                        // Computing a clean world again gives the bits that it has.
                        let is_filled =
                            mask.count_ones() >= NEARLY_FULL && tree.is_all_in_pass(word, number);
                        pass.words.push((word, if is_filled { !0 } else { mask }));
                        pass.slots += mask.count_ones() as usize;
                    }
                    None => self.unsorted.insert_word(word, mask),
                }
            }
        }
        tree.drain_parents_first(&mut self.unsorted, &mut self.rest);
        self.ordered.iter().map(|pass| pass.slots).sum::<usize>() + self.rest.len()
    }
}
