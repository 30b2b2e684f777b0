//! The cheap nodes of the current level that nobody has taken yet.

use alloc::vec::Vec;

use super::batch::{Batch, MAX_RUNS};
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

    /// Moves the last whole words into the batch, up to `limit` nodes, and says whether it could.
    ///
    /// Helpers take from the back and the caller from the front. So a core mostly has the same
    /// nodes in each frame, and their data is in its own cache.
    pub fn cut_back(&mut self, batch: &mut Batch, masks: &[SeatMasks], limit: usize) -> bool {
        let (mut first, mut count) = (self.words.len(), 0);
        while first > (self.next + 1).max(self.words.len().saturating_sub(MAX_RUNS))
            && count + self.words[first - 1].1.count_ones() as usize <= limit
        {
            first -= 1;
            count += self.words[first].1.count_ones() as usize;
        }
        self.words.drain(first..).for_each(|(word, mask)| batch.push(word, mask, &masks[word]));
        self.nodes -= count;
        count > 0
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
