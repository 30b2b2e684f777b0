//! Orders in which parents come first.
//!
//! A slot is in its parent's *pass* if it comes after that parent within one chunk, and otherwise in
//! the next. So a pass can be computed in slot order, with its chunks on different workers. The
//! last pass takes all that would come later, and has no such order.

use alloc::vec::Vec;

use depgraph_core::storage::{BitSet, ones};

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

    /// For a slot that has a new parent. It stops wherever a pass stays the same.
    pub(super) fn renumber_passes(&mut self, root: u32) {
        let mut next = Some(root);
        while let Some(slot) = next {
            let (index, parent) = (slot as usize, self.parent(slot) as usize);
            let follows =
                parent == TOP as usize || parent < index && parent / CHUNK == index / CHUNK;
            let pass = (self.pass(parent) + u8::from(!follows)).min(LAST_PASS);
            let flipped = pass ^ self.pass(index);
            for (bit, plane) in self.words[index / 64].passes.iter_mut().enumerate() {
                *plane ^= u64::from(flipped >> bit & 1) << (index % 64);
            }
            self.highest_pass = self.highest_pass.max(pass);
            next = self.after(slot, root, flipped != 0);
        }
    }

    /// Empties a set into `list`, each slot after its parent.
    pub fn drain_parents_first(&self, set: &mut BitSet, list: &mut Vec<u32>) {
        // The list's end is also the stack of the slots that wait for their parents.
        let (mut done, mut next) = (list.len(), 0);
        list.resize(done + set.count(), TOP);
        while let Some(first) = set.next(next) {
            let (mut slot, mut waiting) = (first as u32, list.len());
            loop {
                let parent = self.parent(slot);
                let is_top = !set.contains(parent as usize);
                if is_top || !is_near(parent, slot) {
                    waiting -= 1;
                    list[waiting] = slot;
                }
                if is_top {
                    break;
                }
                slot = parent;
            }
            for top in waiting..list.len() {
                let top = list[top] as usize;
                let mask = self.below[top] & set.word(top / 64);
                set.remove_word(top / 64, mask);
                for bit in ones(mask) {
                    list[done] = (top / 64 * 64 + bit) as u32;
                    done += 1;
                }
            }
            next = first + 1;
        }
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
