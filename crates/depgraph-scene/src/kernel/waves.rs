//! Sorting the stale slots into the tree's waves.

use alloc::vec::Vec;

use depgraph_core::storage::BitSet;

use crate::tree::{LAST_WAVE, Tree};

/// A word of 64 slots, and some of those.
pub(super) type Word = (usize, u64);

#[derive(Default)]
pub(super) struct Wave {
    /// Ascending.
    pub words: Vec<Word>,
    pub slots: usize,
}

/// It is kept only for its memory.
#[derive(Default)]
pub(crate) struct Waves {
    pub(super) ordered: [Wave; LAST_WAVE as usize],
    /// The last wave, parents first.
    pub(super) rest: Vec<u32>,
    unsorted: BitSet,
}

impl Waves {
    /// Returns the number of slots.
    pub(super) fn sort(&mut self, tree: &Tree, set: &BitSet) -> usize {
        for wave in self.ordered.iter_mut().take(usize::from(tree.highest_wave()) + 1) {
            wave.words.clear();
            wave.words.reserve(tree.len().div_ceil(64));
            wave.slots = 0;
        }
        self.rest.clear();
        if tree.highest_wave() == LAST_WAVE {
            self.unsorted.grow(tree.len());
            self.rest.reserve(tree.len());
        }
        for (word, mut left) in set.words() {
            while left != 0 {
                let number = tree.wave(word * 64 + left.trailing_zeros() as usize);
                let mask = left & tree.in_wave(word, number);
                left &= !mask;
                match self.ordered.get_mut(usize::from(number)) {
                    Some(wave) => {
                        wave.words.push((word, mask));
                        wave.slots += mask.count_ones() as usize;
                    }
                    None => self.unsorted.insert_word(word, mask),
                }
            }
        }
        tree.drain_parents_first(&mut self.unsorted, &mut self.rest);
        self.ordered.iter().map(|wave| wave.slots).sum::<usize>() + self.rest.len()
    }
}
