//! Writing many nodes in one call. An iterator is Rust's stride.

use depgraph_core::Error;
use depgraph_core::internal::BitSet;

use super::{Fields, Transforms, Watch};
use crate::kernel::Local;
use crate::tree::{Hierarchy, SceneNode, Skipped, TOP, prefetch_all};

/// How many scattered writes are prefetched together.
const BURST: usize = 64;
/// How many words of slots a bulk write gathers marks for.
const WORDS: usize = 4;

/// The slots that were written lately, by word modulo [`WORDS`]. So a skeleton costs the same in any
/// order. They are passed on at a drop, so that not even a panic in the user's iterator loses one.
struct Marks<'a> {
    touched: &'a mut BitSet,
    watch: &'a mut Watch,
    fields: Fields,
    words: [usize; WORDS],
    masks: [u64; WORDS],
}

impl Marks<'_> {
    /// Says whether the slot is far from the recent ones.
    #[inline(always)]
    fn add(&mut self, slot: usize) -> bool {
        let (word, at) = (slot / 64, slot / 64 % WORDS);
        let is_far = self.words[at] != word;
        if is_far {
            self.pass_on(at);
            self.words[at] = word;
        }
        self.masks[at] |= 1 << (slot % 64);
        is_far
    }

    #[inline(never)]
    fn pass_on(&mut self, at: usize) {
        let mask = core::mem::take(&mut self.masks[at]);
        if mask != 0 {
            self.touched.insert_word(self.words[at], mask);
            self.watch.note(self.words[at], mask, self.fields);
        }
    }
}

impl Drop for Marks<'_> {
    fn drop(&mut self) {
        (0..WORDS).for_each(|at| self.pass_on(at));
    }
}

impl Transforms {
    /// Stores a value in each node's local. Not inlined, so that the loop has the registers to itself.
    #[inline(never)]
    pub fn write<T: Copy + Default>(
        &mut self,
        hierarchy: &Hierarchy,
        items: impl IntoIterator<Item = (SceneNode, T)>,
        fields: Fields,
        store: impl Fn(&mut Local, T),
    ) -> Result<(), Error> {
        let (mut items, mut skipped) = (items.into_iter(), Skipped::default());
        let (touched, watch) = (&mut self.dirty.touched, &mut self.watch);
        let mut marks = Marks { touched, watch, fields, words: [0; WORDS], masks: [0; WORDS] };
        let (slot_of, locals) = (hierarchy.handles().lookup(), &mut *self.locals);
        let (nodes, mut index, mut jumps) = (hierarchy.nodes(), 0, 0);
        let (mut next, mut end) = (items.next(), 0);
        // This goes on while most nodes are near the ones before.
        while let Some((node, value)) = next.take() {
            index += 1;
            let expected = (nodes.get(end) == Some(&node) && node.to_bits() != 0).then_some(end);
            let Some(slot) = expected.or_else(|| slot_of(node.to_bits()).map(|slot| slot as usize))
            else {
                skipped.add(index - 1, move || hierarchy.refusal(node));
                next = items.next();
                continue;
            };
            store(&mut locals[slot], value);
            jumps += usize::from(marks.add(slot));
            if jumps > WORDS + index / 4 {
                drop(marks);
                return self.write_scattered(hierarchy, (index, items), (fields, store), skipped);
            }
            // A node in the next slot needs no lookup, here or at the word's end. A hole's node is null.
            let (mask, mut bit) = (&mut marks.masks[slot / 64 % WORDS], 1 << (slot % 64));
            end = nodes.len().min((slot | 63) + 1);
            let mut ahead = nodes[slot + 1..end].iter().zip(&mut locals[slot + 1..end]);
            for (node, value) in items.by_ref() {
                let Some((_, local)) =
                    ahead.next().filter(|it| *it.0 == node && node.to_bits() != 0)
                else {
                    next = Some((node, value));
                    break;
                };
                store(local, value);
                (bit, index) = (bit << 1, index + 1);
                *mask |= bit;
            }
        }
        skipped.into_result()
    }

    /// A scattered write waits for several cache misses in a row, and a burst overlaps them.
    #[inline(never)]
    fn write_scattered<T: Copy + Default>(
        &mut self,
        hierarchy: &Hierarchy,
        (first, mut items): (usize, impl Iterator<Item = (SceneNode, T)>),
        (fields, store): (Fields, impl Fn(&mut Local, T)),
        mut skipped: Skipped,
    ) -> Result<(), Error> {
        let (mut nodes, mut values) = ([SceneNode::default(); BURST], [T::default(); BURST]);
        for done in (first..).step_by(BURST) {
            let len = items.by_ref().take(BURST).fold(0, |len, (node, value)| {
                hierarchy.handles().prefetch(node.to_bits());
                (nodes[len], values[len]) = (node, value);
                len + 1
            });
            let mut slots = [TOP; BURST];
            for (&node, slot) in nodes[..len].iter().zip(&mut slots) {
                *slot = hierarchy.find(node).unwrap_or(TOP);
                prefetch_all(self.locals.as_ptr().wrapping_add(*slot as usize));
            }
            for index in 0..len {
                match slots[index] {
                    TOP => skipped.add(done + index, || hierarchy.refusal(nodes[index])),
                    slot => {
                        self.dirty.touched.insert(slot as usize);
                        self.note_move(slot, fields);
                        store(&mut self.locals[slot as usize], values[index]);
                    }
                }
            }
            if len < BURST {
                break;
            }
        }
        skipped.into_result()
    }
}
