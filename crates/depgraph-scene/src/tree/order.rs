//! Orders in which parents come first.
//!
//! A slot is in its parent's *wave* if it comes after that parent within one chunk, and otherwise in
//! the next. So a wave can be computed in slot order, with its chunks on different workers. The
//! last wave takes all that would come later, and has no such order.

use alloc::vec::Vec;

use depgraph_core::storage::{BitSet, ones};

use super::{TOP, Tree, bits::is_near};

pub(crate) const CHUNK: usize = 2048;
pub(crate) const LAST_WAVE: u8 = 7;

impl Tree {
    /// At least the highest wave that has a slot.
    pub fn highest_wave(&self) -> u8 {
        self.highest_wave
    }

    #[inline]
    pub fn wave(&self, slot: usize) -> u8 {
        let [a, b, c] = self.words[slot / 64].waves.map(|plane| (plane >> (slot % 64) & 1) as u8);
        a | b << 1 | c << 2
    }

    /// The slots of a word that are in a wave.
    #[inline]
    pub fn in_wave(&self, word: usize, wave: u8) -> u64 {
        let matching =
            |bit: usize| self.words[word].waves[bit] ^ u64::from(wave >> bit & 1).wrapping_sub(1);
        matching(0) & matching(1) & matching(2)
    }

    /// For a slot that has a new parent. It stops wherever a wave stays the same.
    pub(super) fn renumber_waves(&mut self, root: u32) {
        let mut next = Some(root);
        while let Some(slot) = next {
            let (index, parent) = (slot as usize, self.parent(slot) as usize);
            let follows =
                parent == TOP as usize || parent < index && parent / CHUNK == index / CHUNK;
            let wave = (self.wave(parent) + u8::from(!follows)).min(LAST_WAVE);
            let flipped = wave ^ self.wave(index);
            for (bit, plane) in self.words[index / 64].waves.iter_mut().enumerate() {
                *plane ^= u64::from(flipped >> bit & 1) << (index % 64);
            }
            self.highest_wave = self.highest_wave.max(wave);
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
