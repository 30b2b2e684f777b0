//! Writing many locals on all workers.
//!
//! The work is split by slot, not by item. So a node that is listed twice gets its last value, and a
//! worker mostly writes the locals that it then reads in the checkpoint.

use core::{iter::zip, ops::Range};

use depgraph_core::{Error, internal::prefetch};

use super::{Fields, Transforms};
use crate::math::Transform;
use crate::tree::{Hierarchy, SceneNode};

/// Fewer locals than this are not worth a second thread.
const WORTH_SHARING: usize = 16_384;
/// Every piece looks at every run, so runs must be this long on average.
const SHORTEST_RUN: usize = 16;
/// How many runs ahead memory is prefetched.
const AHEAD: usize = 8;

/// Adjacent items, from `index` on, whose nodes are in adjacent slots.
pub(super) struct Run {
    index: usize,
    slots: Range<usize>,
}

impl Run {
    /// Starts to load what finding it again needs.
    #[inline]
    fn prefetch(&self, hierarchy: &Hierarchy, nodes: &[SceneNode]) {
        nodes.get(self.index).into_iter().for_each(|it| hierarchy.handles().prefetch(it.to_bits()));
        for slot in self.slots.clone().step_by(8).take(16) {
            prefetch(hierarchy.nodes().as_ptr().wrapping_add(slot));
        }
    }
}

impl Transforms {
    #[inline]
    pub fn write_with(
        &mut self,
        hierarchy: &Hierarchy,
        nodes: &[SceneNode],
        local: impl Fn(usize) -> Transform + Sync,
    ) -> Result<(), Error> {
        let Some(span) = self.find_runs(hierarchy, nodes) else {
            let items = nodes.iter().enumerate().map(|(at, &node)| (node, local(at)));
            return self.write(hierarchy, items, Fields::OWN, |local, value| *local = value.into());
        };
        let (runs, grain) = (&self.runs, span.len().div_ceil(4 * self.workers.count()));
        for run in runs {
            let Range { mut start, end } = run.slots;
            while start < end {
                let (word, len) = (start / 64, (end - start).min(64 - start % 64));
                let mask = !0 >> (64 - len) << (start % 64);
                self.dirty.touch_word(word, mask);
                self.watch.note(word, mask, Fields::OWN);
                start += len;
            }
        }
        self.locals.for_pieces(span, grain, &self.workers, |first, piece| {
            for Run { index, slots } in runs {
                let (start, end) = (slots.start.max(first), slots.end.min(first + piece.len()));
                let shared = piece.get_mut(start - first..end.saturating_sub(first));
                for (out, at) in zip(shared.unwrap_or_default(), index + (start - slots.start)..) {
                    *out = local(at).into();
                }
            }
        });
        Ok(())
    }

    /// Fills `runs`, and gives the slots that they span. None if one thread should do the work,
    /// which is also the one to report a bad handle.
    fn find_runs(&mut self, hierarchy: &Hierarchy, nodes: &[SceneNode]) -> Option<Range<usize>> {
        if self.workers.count() == 1 || nodes.len() < WORTH_SHARING {
            return None;
        }
        let (mut count, mut index, mut low, mut high) = (0, 0, usize::MAX, 0);
        while let Some(node) = nodes.get(index) {
            // Each run would miss the cache, but the last call mostly had the same ones.
            self.runs.get(count + AHEAD).into_iter().for_each(|run| run.prefetch(hierarchy, nodes));
            let first = hierarchy.find(*node)? as usize;
            if count * SHORTEST_RUN > nodes.len() {
                return None;
            }
            // A hole's node is null, and so may an item's be.
            let len = common_len(
                &nodes[index..],
                &hierarchy.nodes()[first..hierarchy.tree().next_hole(first)],
            );
            let run = Run { index, slots: first..first + len };
            match self.runs.get_mut(count) {
                Some(old) => *old = run,
                None => self.runs.push(run),
            }
            (count, index) = (count + 1, index + len);
            (low, high) = (low.min(first), high.max(first + len));
        }
        self.runs.truncate(count);
        Some(low..high)
    }
}

/// How many nodes two lists start with alike.
fn common_len(a: &[SceneNode], b: &[SceneNode]) -> usize {
    const BLOCK: usize = 32;
    // With no branch inside a block, it is compared in vectors.
    let blocks = zip(a.as_chunks::<BLOCK>().0, b.as_chunks::<BLOCK>().0).take_while(|&(a, b)| {
        zip(a, b).fold(0, |differs, (a, b)| differs | (a.to_bits() ^ b.to_bits())) == 0
    });
    let len = blocks.count() * BLOCK;
    len + zip(&a[len..], &b[len..]).take_while(|(a, b)| a == b).count()
}
