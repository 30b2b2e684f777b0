//! Who has an attachment during a sweep.
//!
//! The order keeps an attachment's users apart. This state checks that in every build, so that a
//! wrong order fails a node and lends nothing.

use alloc::vec::Vec;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::storage::{Vertex, prefetch};

/// A way to use an attachment. Many workers may share one of the first two.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Use {
    Read = 1,
    Parts = 2,
    Write = 3,
}

const USE_BITS: u32 = 2;
const USE_MASK: u32 = (1 << USE_BITS) - 1;

#[derive(Default)]
pub(crate) struct Lending {
    /// The number of workers that have it, above the bits of their use. Zero means that it is free.
    state: AtomicU32,
    /// For each worker, its use, below the attachment that it took before this one. So a batch
    /// keeps a list of all that it has taken with no memory of its own.
    holders: Vec<AtomicU32>,
}

impl Lending {
    pub fn fit(&mut self, workers: usize) {
        self.holders.resize_with(workers, AtomicU32::default);
    }

    pub fn prefetch(&self) {
        prefetch(self.holders.as_ptr());
    }

    #[inline]
    pub fn is_held(&self, worker: usize, wanted: Use) -> bool {
        self.holders[worker].load(Relaxed) & USE_MASK == wanted as u32
    }

    /// Takes it for a worker that took `before` last, unless it is in another use.
    pub fn take(&self, worker: usize, wanted: Use, before: Option<Vertex>) -> bool {
        let join = |state: u32| match state {
            0 => Some(1 << USE_BITS | wanted as u32),
            _ if wanted == Use::Write || state & USE_MASK != wanted as u32 => None,
            _ => Some(state + (1 << USE_BITS)),
        };
        let is_taken = self.state.fetch_update(Acquire, Relaxed, join).is_ok();
        if is_taken {
            let before = before.map_or(0, |vertex| vertex.0 + 1);
            self.holders[worker].store(before << USE_BITS | wanted as u32, Relaxed);
        }
        is_taken
    }

    /// Ends a worker's use, and returns the attachment that it took before this one.
    pub fn give_back(&self, worker: usize) -> Option<Vertex> {
        let leave =
            |state: u32| Some(if state >> USE_BITS == 1 { 0 } else { state - (1 << USE_BITS) });
        let hold = self.holders[worker].load(Relaxed);
        self.holders[worker].store(0, Relaxed);
        if hold & USE_MASK == Use::Write as u32 {
            self.state.store(0, Release);
        } else {
            let _ = self.state.fetch_update(Release, Relaxed, leave);
        }
        (hold >> USE_BITS).checked_sub(1).map(Vertex)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_readers_or_only_users_of_parts_share_an_attachment() {
        let uses = [Use::Read, Use::Parts, Use::Write];
        for (first, second) in uses.into_iter().flat_map(|first| uses.map(|second| (first, second)))
        {
            let mut lending = Lending::default();
            lending.fit(2);
            assert!(lending.take(0, first, Some(Vertex(7))));
            let is_shared = lending.take(1, second, None);
            assert_eq!(is_shared, first == second && first != Use::Write);
            assert_eq!(lending.is_held(1, second), is_shared);
            assert_eq!(lending.give_back(0), Some(Vertex(7)));
            assert_eq!(lending.take(0, Use::Write, None), !is_shared);
        }
    }
}
