//! The cheap nodes of the current level that nobody has taken yet.

use alloc::vec::Vec;

use super::Batch;
use crate::plan::SeatMasks;
use crate::storage::ones;

#[derive(Default)]
pub(super) struct Runs {
    /// Words of positions, ascending. Those before `next` are taken.
    words: Vec<(usize, u64)>,
    next: usize,
    nodes: usize,
}

impl Runs {
    pub fn reserve(&mut self, positions: usize) {
        self.words.clear();
        self.next = 0;
        self.words.reserve(positions.div_ceil(64));
    }

    #[inline]
    pub fn nodes(&self) -> usize {
        self.nodes
    }

    #[inline]
    pub fn push(&mut self, word: usize, mask: u64) {
        if mask != 0 {
            self.words.push((word, mask));
            self.nodes += mask.count_ones() as usize;
        }
    }

    /// The first position of each word that is left.
    pub fn samples(&self) -> impl Iterator<Item = usize> {
        self.words[self.next..]
            .iter()
            .map(|(word, mask)| word * 64 + mask.trailing_zeros() as usize)
    }

    /// Moves up to `limit` nodes into the batch.
    #[inline]
    pub fn cut(&mut self, batch: &mut Batch, masks: &[SeatMasks], mut limit: usize) {
        while let Some((word, mask)) =
            self.words.get_mut(self.next).filter(|_| limit > 0 && !batch.is_full())
        {
            let mut taken = *mask;
            let mut count = taken.count_ones() as usize;
            if count > limit {
                taken &= ones(taken).nth(limit).map_or(!0, |bit| (1 << bit) - 1);
                count = limit;
            }
            batch.push(*word, taken, &masks[*word]);
            *mask &= !taken;
            self.next += usize::from(*mask == 0);
            self.nodes -= count;
            limit -= count;
        }
        if self.nodes == 0 {
            self.words.clear();
            self.next = 0;
        }
    }
}
