//! Writing many nodes in one call. An iterator is Rust's stride.

use core::ops::Range;

use depgraph_core::Error;
use depgraph_core::storage::{BitSet, prefetch};

use super::{Fields, Transforms, Watch};
use crate::kernel::Local;
use crate::tree::{Hierarchy, SceneNode, Skipped, TOP};

/// How many scattered writes are prefetched together.
const BURST: usize = 64;

/// Adjacent slots that are being written. They are marked on drop, so that not even a panic in the
/// user's iterator loses one.
struct Stretch<'a> {
    touched: &'a mut BitSet,
    watch: &'a mut Watch,
    fields: Fields,
    slots: Range<usize>,
}

impl Drop for Stretch<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        mark(self.touched, self.watch, self.fields, self.slots.clone());
    }
}

#[inline(never)]
pub(super) fn mark(
    touched: &mut BitSet,
    watch: &mut Watch,
    fields: Fields,
    Range { mut start, end }: Range<usize>,
) {
    while start < end {
        let (word, len) = (start / 64, (end - start).min(64 - start % 64));
        let mask = !0 >> (64 - len) << (start % 64);
        touched.insert_word(word, mask);
        watch.note(word, mask, fields);
        start += len;
    }
}

impl Transforms {
    #[inline]
    pub fn write<T: Copy + Default>(
        &mut self,
        hierarchy: &Hierarchy,
        items: impl IntoIterator<Item = (SceneNode, T)>,
        fields: Fields,
        store: impl Fn(&mut Local, T),
    ) -> Result<(), Error> {
        let (mut items, mut skipped) = (items.into_iter(), Skipped::default());
        let (mut nodes, mut values) = ([SceneNode::default(); BURST], [T::default(); BURST]);
        // A scattered write waits for several cache misses in a row, and a burst overlaps them.
        for done in (0..).step_by(BURST) {
            let len = items.by_ref().take(BURST).fold(0, |len, (node, value)| {
                hierarchy.handles().prefetch(node.to_bits());
                (nodes[len], values[len]) = (node, value);
                len + 1
            });
            let mut slots = [TOP; BURST];
            let is_scattered = self.find_slots(hierarchy, &nodes[..len], &mut slots);
            for index in 0..len {
                match slots[index] {
                    TOP => skipped.add(done + index, || hierarchy.refusal(nodes[index])),
                    slot => store(self.touch(slot, fields), values[index]),
                }
            }
            if len < BURST {
                break;
            } else if !is_scattered {
                self.stream(hierarchy, done + BURST, items, (fields, store), &mut skipped);
                break;
            }
        }
        skipped.into_result()
    }

    /// Also prefetches their locals, and says whether most are far from the one before.
    #[inline]
    fn find_slots(&self, hierarchy: &Hierarchy, nodes: &[SceneNode], slots: &mut [u32]) -> bool {
        let (mut last, mut jumps, slot_of) = (0, 0, hierarchy.handles().lookup());
        for (node, slot) in nodes.iter().zip(slots) {
            *slot = slot_of(node.to_bits()).unwrap_or(TOP);
            let local = self.locals.as_ptr().wrapping_add(*slot as usize);
            prefetch(local);
            prefetch(local.wrapping_add(1).wrapping_byte_sub(1));
            jumps += usize::from(core::mem::replace(&mut last, *slot).abs_diff(*slot) > 16);
        }
        jumps > BURST / 2
    }

    /// It expects each node in the slot after the last one's, which spares it the lookup.
    ///
    /// Not inlined, so that the loop has the registers to itself.
    #[inline(never)]
    fn stream<T>(
        &mut self,
        hierarchy: &Hierarchy,
        mut index: usize,
        mut items: impl Iterator<Item = (SceneNode, T)>,
        (fields, store): (Fields, impl Fn(&mut Local, T)),
        skipped: &mut Skipped,
    ) {
        let mut next = items.next();
        while let Some((node, value)) = next.take() {
            let Some(first) = hierarchy.handles().get(node.to_bits()).map(|slot| slot as usize)
            else {
                skipped.add(index, || hierarchy.refusal(node));
                (index, next) = (index + 1, items.next());
                continue;
            };
            let (touched, watch) = (&mut self.dirty.touched, &mut self.watch);
            let mut stretch = Stretch { touched, watch, fields, slots: first..first + 1 };
            store(&mut self.locals[first], value);
            let mut ahead =
                hierarchy.nodes()[first + 1..].iter().zip(&mut self.locals[first + 1..]);
            for (node, value) in items.by_ref() {
                // A hole's node is null.
                let Some((_, local)) =
                    ahead.next().filter(|it| *it.0 == node && node.to_bits() != 0)
                else {
                    next = Some((node, value));
                    break;
                };
                store(local, value);
                stretch.slots.end += 1;
            }
            index += stretch.slots.len();
        }
    }
}
