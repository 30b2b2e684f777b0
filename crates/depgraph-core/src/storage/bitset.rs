//! A bitset whose searches skip empty stretches, so that idle bits cost nothing.

use alloc::vec::Vec;

use super::Vertex;

/// A set of small integers. Each summary bit says that a word of the layer below is not zero.
#[derive(Debug, Default)]
pub struct BitSet {
    words: Vec<u64>,
    middle: Vec<u64>,
    top: Vec<u64>,
}

super::clone_by_fields!(BitSet: words, middle, top);

/// The indices of a word's set bits, lowest first.
#[inline]
pub fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}

/// The lowest bit of each of a word's eight bytes.
#[inline]
pub fn low_bits(bytes: u64) -> u64 {
    // The product gathers them in the highest byte.
    (bytes & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56
}

/// The first set bit at or after `from`, within the word that holds `from`.
#[inline]
fn first_in_word(layer: &[u64], from: usize) -> Option<usize> {
    let rest = layer.get(from / 64)? >> (from % 64);
    (rest != 0).then(|| from + rest.trailing_zeros() as usize)
}

/// It keeps a word of the summary, which spares most steps a search.
struct Words<'a> {
    set: &'a BitSet,
    first: usize,
    left: u64,
}

impl Iterator for Words<'_> {
    type Item = (usize, u64);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.left == 0 {
            self.first = self.set.next_word(self.first + 64)? / 64 * 64;
            self.left = self.set.middle[self.first / 64];
        }
        let word = self.first + self.left.trailing_zeros() as usize;
        self.left &= self.left - 1;
        Some((word, self.set.words[word]))
    }
}

impl BitSet {
    /// Makes room for the integers below `len`.
    #[inline]
    pub fn grow(&mut self, len: usize) {
        if len > self.words.len() * 64 {
            self.words.resize(len.div_ceil(64), 0);
            self.middle.resize(self.words.len().div_ceil(64), 0);
            self.top.resize(self.middle.len().div_ceil(64), 0);
        }
    }

    /// Whether `index` is in the set.
    #[inline]
    pub fn contains(&self, index: usize) -> bool {
        self.word(index / 64) >> (index % 64) & 1 != 0
    }

    /// Adds `index`, for which there must be room.
    #[inline]
    pub fn insert(&mut self, index: usize) {
        self.insert_word(index / 64, 1 << (index % 64));
    }

    /// Adds `index`, and makes room for it if there is none.
    #[inline]
    pub fn add(&mut self, index: usize) {
        self.grow(index + 1);
        self.insert(index);
    }

    /// Removes `index`, and says whether it was there.
    #[inline]
    pub fn remove(&mut self, index: usize) -> bool {
        let present = self.contains(index);
        if present {
            self.remove_word(index / 64, 1 << (index % 64));
        }
        present
    }

    /// The 64 bits from `64 * word` on.
    #[inline]
    pub fn word(&self, word: usize) -> u64 {
        self.words.get(word).copied().unwrap_or(0)
    }

    /// Adds the bits of `mask` to a word.
    #[inline]
    pub fn insert_word(&mut self, word: usize, mask: u64) {
        // Always touching the summaries is cheaper than a branch that scattered bits make random.
        if mask != 0 {
            self.words[word] |= mask;
            self.middle[word / 64] |= 1 << (word % 64);
            self.top[word / 4096] |= 1 << (word / 64 % 64);
        }
    }

    /// Removes the bits of `mask` from a word.
    #[inline]
    pub fn remove_word(&mut self, word: usize, mask: u64) {
        self.words[word] &= !mask;
        if self.words[word] == 0 {
            self.middle[word / 64] &= !(1 << (word % 64));
            if self.middle[word / 64] == 0 {
                self.top[word / 4096] &= !(1 << (word / 64 % 64));
            }
        }
    }

    /// The first word at or after `from` that is not zero.
    #[inline]
    pub fn next_word(&self, from: usize) -> Option<usize> {
        first_in_word(&self.middle, from).or_else(|| {
            let from = from / 64 + 1;
            let middle = first_in_word(&self.top, from).or_else(|| {
                (from / 64 + 1..self.top.len()).find_map(|top| first_in_word(&self.top, top * 64))
            })?;
            first_in_word(&self.middle, middle * 64)
        })
    }

    /// The first member at or after `from`.
    #[inline]
    pub fn next(&self, from: usize) -> Option<usize> {
        first_in_word(&self.words, from)
            .or_else(|| first_in_word(&self.words, self.next_word(from / 64 + 1)? * 64))
    }

    /// Each word that is not zero, with its index.
    #[inline]
    pub fn words(&self) -> impl Iterator<Item = (usize, u64)> {
        Words { set: self, first: 0, left: self.middle.first().copied().unwrap_or(0) }
    }

    /// The members, in ascending order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        core::iter::successors(self.next(0), |index| self.next(index + 1))
    }

    /// The same for a set of vertices.
    pub(crate) fn vertices(&self) -> impl Iterator<Item = Vertex> {
        self.iter().map(|index| Vertex(index as u32))
    }

    /// The number of members.
    pub fn count(&self) -> usize {
        let mut count = 0;
        for (top, &summary) in self.top.iter().enumerate() {
            // Counting a few empty words is cheaper than skipping them.
            for middle in ones(summary).map(|bit| top * 64 + bit) {
                let (first, used) = (middle * 64, self.middle[middle]);
                let words = first + used.trailing_zeros() as usize..=first + used.ilog2() as usize;
                count +=
                    self.words[words].iter().map(|word| word.count_ones() as usize).sum::<usize>();
            }
        }
        count
    }

    /// Whether there is no member.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.top.iter().all(|&word| word == 0)
    }

    /// Adds every member of `other`, for which there must be room.
    pub fn insert_all(&mut self, other: &Self) {
        other.words().for_each(|(word, mask)| self.insert_word(word, mask));
    }

    /// Removes every member, in time proportional to the words in use.
    pub fn clear(&mut self) {
        for (top, summary) in self.top.iter_mut().enumerate() {
            for middle in ones(core::mem::take(summary)).map(|bit| top * 64 + bit) {
                for bit in ones(core::mem::take(&mut self.middle[middle])) {
                    self.words[middle * 64 + bit] = 0;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::collections::BTreeSet;

    #[test]
    fn searches_agree_with_an_ordered_set_across_all_three_layers() {
        let (mut bits, mut model) = (BitSet::default(), BTreeSet::new());
        bits.grow(1 << 20);
        let edges = [0, 63, 64, 4095, 4096, 262_143, 262_144, 786_432, (1 << 20) - 1];
        for step in 0..400 {
            let index = edges[step * step / 3 % edges.len()];
            if model.remove(&index) {
                assert!(bits.remove(index));
            } else {
                model.insert(index);
                bits.insert(index);
            }
            for from in edges.iter().flat_map(|&edge| [edge, edge + 1]) {
                assert_eq!(bits.next(from), model.range(from..).next().copied());
            }
            assert!(bits.iter().eq(model.iter().copied()));
        }
        bits.clear();
        assert!(bits.is_empty() && edges.iter().all(|&edge| !bits.contains(edge)));
    }
}
