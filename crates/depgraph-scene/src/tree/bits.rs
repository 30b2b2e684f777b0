//! The tree as masks over words of 64 slots, so that a subtree is found a word at a time.

use depgraph_core::internal::{BitSet, ones, prefetch};

use super::{TOP, Tree};

#[derive(Clone, Copy, Default)]
pub(super) struct Word {
    /// At least the slots that have a near edge to a child, and those that have any other.
    pub near: u64,
    pub far: u64,
    chained: u64,
    /// The three bits of each slot's pass.
    pub passes: [u64; 3],
}

#[inline]
pub(super) fn is_near(parent: u32, child: u32) -> bool {
    parent != TOP && parent < child && parent / 64 == child / 64
}

impl Tree {
    pub fn backward(&self) -> &BitSet {
        &self.backward
    }

    /// The slots of a word whose parent is the slot before, by a near edge.
    #[inline]
    pub fn chained(&self, word: usize) -> u64 {
        self.words[word].chained
    }

    /// The highest ancestor from which each slot up to this one is the child of the one before.
    #[inline]
    pub fn chain_start(&self, slot: u32) -> u32 {
        slot - (self.words[slot as usize / 64].chained << (63 - slot % 64)).leading_ones()
    }

    /// These slots of a word, with all that near edges lead to.
    #[inline]
    pub fn close(&self, word: usize, mut mask: u64) -> u64 {
        let mut open = mask & self.words[word].near;
        while open != 0 {
            let below = self.below[word * 64 + open.trailing_zeros() as usize];
            (mask, open) = (mask | below, open & !below);
        }
        mask
    }

    /// Adds to `set` the children of these slots of a word, less those in the mask itself.
    #[inline]
    pub fn add_far_children(&self, word: usize, mask: u64, set: &mut BitSet) {
        if mask & self.words[word].far != 0 {
            self.add_children(word, mask, set);
        }
    }

    fn add_children(&self, word: usize, mask: u64, set: &mut BitSet) {
        // Siblings are mostly in one word, which is kept in a register.
        let (mut current, mut found) = (word, 0);
        let mut flush = |current, found: u64| {
            set.insert_word(current, if current == word { found & !mask } else { found });
        };
        for parent in ones(mask & self.words[word].far) {
            for child in self.children((word * 64 + parent) as u32).map(|child| child as usize) {
                if child / 64 != current {
                    flush(
                        core::mem::replace(&mut current, child / 64),
                        core::mem::take(&mut found),
                    );
                }
                found |= 1 << (child % 64);
            }
        }
        flush(current, found);
    }

    /// Prefetches what those two will first need, and says whether any of the slots may have a child.
    #[inline]
    pub fn prefetch(&self, word: usize, mask: u64) -> bool {
        let Word { near, far, .. } = self.words[word];
        for bit in ones(mask & (near | far)).take(4) {
            prefetch(self.below.as_ptr().wrapping_add(word * 64 + bit));
            prefetch(self.links.as_ptr().wrapping_add(word * 64 + bit));
        }
        mask & (near | far) != 0
    }

    pub(super) fn note_edge(&mut self, child: u32) {
        let (parent, below) = (self.parent(child), self.below[child as usize]);
        let word = &mut self.words[parent as usize / 64];
        *(if is_near(parent, child) { &mut word.near } else { &mut word.far }) |=
            1 << (parent % 64);
        self.words[child as usize / 64].chained |=
            u64::from(is_near(parent, child) && parent + 1 == child) << (child % 64);
        if child < parent {
            self.backward.insert(child as usize);
        }
        self.for_near_ancestors(child, |all| *all |= below);
    }

    pub(super) fn forget_edge(&mut self, child: u32) {
        let below = self.below[child as usize];
        self.words[child as usize / 64].chained &= !(1 << (child % 64));
        self.backward.remove(child as usize);
        self.for_near_ancestors(child, |all| *all &= !below);
    }

    pub(super) fn forget_slot(&mut self, slot: u32) {
        let (word, others) = (&mut self.words[slot as usize / 64], !(1 << (slot % 64)));
        for mask in [&mut word.near, &mut word.far, &mut word.chained] {
            *mask &= others;
        }
        self.backward.remove(slot as usize);
    }

    fn for_near_ancestors(&mut self, mut slot: u32, update: impl Fn(&mut u64)) {
        while is_near(self.parent(slot), slot) {
            slot = self.parent(slot);
            update(&mut self.below[slot as usize]);
        }
    }
}
