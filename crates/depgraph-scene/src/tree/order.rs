//! Orders in which parents come first.
//!
//! A slot is in its parent's *pass* if it comes after that parent within one chunk, and otherwise in
//! the next. So a pass can be computed in slot order, with its chunks on different workers. The
//! last pass takes all that would come later, and has no such order.

use alloc::vec::Vec;

use depgraph_core::internal::{BitSet, ones};

use super::{TOP, Tree, bits::is_near};

pub(crate) const CHUNK: usize = 2048;
pub(crate) const LAST_PASS: u8 = 7;

impl Tree {
    /// At least the highest pass that has a slot.
    pub fn highest_pass(&self) -> u8 {
        self.highest_pass
    }

    #[inline]
    pub fn pass(&self, slot: usize) -> u8 {
        let [a, b, c] = self.words[slot / 64].passes.map(|plane| (plane >> (slot % 64) & 1) as u8);
        a | b << 1 | c << 2
    }

    /// The slots of a word that are in a pass.
    #[inline]
    pub fn in_pass(&self, word: usize, pass: u8) -> u64 {
        let matching =
            |bit: usize| self.words[word].passes[bit] ^ u64::from(pass >> bit & 1).wrapping_sub(1);
        matching(0) & matching(1) & matching(2)
    }

    /// The pass of the first of these slots of a word, and all of them that are in it.
    #[inline(always)]
    pub fn first_pass_among(&self, word: usize, mask: u64) -> (u8, u64) {
        if self.highest_pass == 0 {
            return (0, mask);
        }
        let pass = self.pass(word * 64 + mask.trailing_zeros() as usize);
        (pass, mask & self.in_pass(word, pass))
    }

    /// Whether a word is whole, and all its slots are holes or in a pass.
    #[inline]
    pub fn is_all_in_pass(&self, word: usize, pass: u8) -> bool {
        (1..self.len() / 64).contains(&word)
            && self.in_pass(word, pass) | self.holes.slots().word(word) == !0
    }

    /// For a slot that has a new parent. It stops wherever a pass stays the same.
    pub(super) fn renumber_passes(&mut self, root: u32) {
        let mut next = Some(root);
        while let Some(slot) = next {
            let (index, parent) = (slot as usize, self.parent(slot) as usize);
            let follows =
                parent == TOP as usize || parent < index && parent / CHUNK == index / CHUNK;
            let pass = (self.pass(parent) + u8::from(!follows)).min(LAST_PASS);
            let flipped = pass ^ self.pass(index);
            if flipped != 0 {
                // All that near edges lead to is in one pass.
                let (below, word) = (self.below[index], &mut self.words[index / 64]);
                for (bit, plane) in word.passes.iter_mut().enumerate() {
                    *plane ^= below * u64::from(flipped >> bit & 1);
                }
                let mut waiting = core::mem::take(&mut self.scratch);
                for parent in ones(below & word.far).map(|bit| (index / 64 * 64 + bit) as u32) {
                    waiting.extend(self.children(parent).filter(|&child| !is_near(parent, child)));
                }
                self.scratch = waiting;
            }
            self.highest_pass = self.highest_pass.max(pass);
            next = self.scratch.pop();
        }
    }

    /// Empties a set into `list`, each slot after its parent.
    pub fn drain_parents_first(&self, set: &mut BitSet, list: &mut Vec<u32>) {
        // The list's end is also the stack of the chains that wait for their parents. The spare room
        // lets slots be written eight at a time, since a loop over each would end unpredictably.
        let (mut done, mut next) = (list.len(), 0);
        if set.is_empty() {
            return;
        }
        list.resize(done + set.count() + 8, TOP);
        while let Some(first) = set.next(next) {
            let (mut slot, mut waiting) = (first as u32, list.len());
            while set.contains(slot as usize) {
                let members = (set.word(slot as usize / 64) << (63 - slot % 64)).leading_ones();
                let top = self.chain_start(slot).max(slot + 1 - members);
                waiting -= 1;
                (list[waiting], slot) = (top, self.parent(top));
            }
            for top in waiting..list.len() {
                let (top, word) = (list[top], list[top] as usize / 64);
                let len =
                    1 + ((self.chained(word) & set.word(word)) >> (top % 64) >> 1).trailing_ones();
                set.remove_word(word, !0 >> (64 - len) << (top % 64));
                for step in (0..len).step_by(8) {
                    let eight: [u32; 8] = core::array::from_fn(|index| top + step + index as u32);
                    list[done + step as usize..][..8].copy_from_slice(&eight);
                }
                done += len as usize;
            }
            next = first + 1;
        }
        list.truncate(done);
    }

    /// Moves a slot and its ancestors from `set` to `list`, as far up as they are members.
    #[inline]
    pub fn drain_ancestry(&self, mut slot: u32, set: &mut BitSet, list: &mut Vec<u32>) {
        let first = list.len();
        while set.remove(slot as usize) {
            list.push(slot);
            slot = self.parent(slot);
        }
        list[first..].reverse();
    }
}
