//! Running the kernel over a list of slots, or over a bitset on several workers.
#![allow(unsafe_code)]

use core::{marker::PhantomData, ops::Range};

use depgraph_core::Workers;
use depgraph_core::storage::{BitSet, ones, prefetch};

use super::lanes::{Four, Lanes, Scalar};
use super::{InstructionSet, Local, World};
use crate::tree::{CHUNK, Tree};

/// How many slots ahead memory is prefetched.
const AHEAD: usize = 24;
/// Fewer worlds than this are not worth a second thread.
const WORTH_SHARING: usize = 4096;

/// What the kernel reads and writes, by slot.
pub(crate) struct Arrays<'a> {
    instruction_set: InstructionSet,
    tree: &'a Tree,
    locals: &'a [Local],
    worlds: *mut World,
    exclusive: PhantomData<&'a mut [World]>,
}

// SAFETY: worlds are written through `&self` only by the unsafe methods, whose callers keep apart.
unsafe impl Sync for Arrays<'_> {}

impl<'a> Arrays<'a> {
    pub fn new(
        instruction_set: InstructionSet,
        tree: &'a Tree,
        locals: &'a [Local],
        worlds: &'a mut [World],
    ) -> Self {
        assert!(locals.len() == tree.len() && worlds.len() == tree.len());
        Self { instruction_set, tree, locals, worlds: worlds.as_mut_ptr(), exclusive: PhantomData }
    }

    /// Computes these worlds, in this order.
    pub fn compute(&mut self, slots: &[u32]) {
        assert!(slots.iter().all(|&slot| (slot as usize) < self.locals.len()));
        // SAFETY: the slots were just checked, and `&mut self` keeps other threads out.
        unsafe { self.dispatch(slots, slots.len()) }
    }

    /// Computes the `count` worlds in `stale`, which holds every descendant of each member.
    pub fn compute_all(&mut self, stale: &BitSet, count: usize, workers: &Workers) {
        assert!(stale.next(self.locals.len()).is_none());
        let (this, words) = (&*self, self.locals.len().div_ceil(64));
        if workers.count() == 1 || count < WORTH_SHARING {
            // SAFETY: the slots were just checked, and `&mut self` keeps other threads out.
            return unsafe { this.compute_words(stale, 0..words, |_| !0) };
        }
        let shared = this.tree.shared();
        // SAFETY: as above.
        unsafe { this.compute_words(shared, 0..words, |word| stale.word(word)) };
        let chunks_a_piece = (words * 64 / CHUNK / (8 * workers.count())).max(1);
        workers.parallel_for(words, chunks_a_piece * CHUNK / 64, |words| {
            // SAFETY: a piece is whole chunks. It writes only their unshared worlds, and the
            // parent of such a slot is in the same chunk, or is shared and so not written now.
            unsafe { this.compute_words(stale, words, |word| !shared.word(word)) }
        });
    }

    /// Computes the members of `set` in `words` that are also in `filter`.
    ///
    /// # Safety
    /// As for [`dispatch`](Self::dispatch).
    unsafe fn compute_words(
        &self,
        set: &BitSet,
        words: Range<usize>,
        filter: impl Fn(usize) -> u64,
    ) {
        const BURST: usize = 256;
        let (mut slots, mut len) = ([0; BURST + AHEAD + 64], 0);
        let mut next = set.next_word(words.start);
        while let Some(word) = next.filter(|&word| word < words.end) {
            let (mask, first) = (set.word(word) & filter(word), word as u32 * 64);
            if mask == !0 {
                slots[len..len + 64].iter_mut().zip(first..).for_each(|(to, slot)| *to = slot);
                len += 64;
            } else {
                for bit in ones(mask) {
                    slots[len] = first + bit as u32;
                    len += 1;
                }
            }
            if len >= BURST + AHEAD {
                // SAFETY: the caller's promise.
                unsafe { self.dispatch(&slots[..len], BURST) };
                slots.copy_within(BURST..len, 0);
                len -= BURST;
            }
            next = set.next_word(word + 1);
        }
        // SAFETY: the caller's promise.
        unsafe { self.dispatch(&slots[..len], len) }
    }

    /// Computes the first `count` of `slots`. The rest are only prefetched.
    ///
    /// # Safety
    /// The slots are in bounds. No other thread uses their worlds, or writes their parents'.
    unsafe fn dispatch(&self, slots: &[u32], count: usize) {
        #[cfg(target_arch = "x86_64")]
        if self.instruction_set == InstructionSet::Avx2
            && let Some(avx2) = super::avx2::Avx2::detect()
        {
            return avx2.enable(
                #[inline(always)]
                // SAFETY: the caller's promise.
                || unsafe { self.run(avx2, slots, count) },
            );
        }
        // SAFETY: the caller's promise.
        unsafe {
            match self.instruction_set {
                InstructionSet::Scalar => self.run(Scalar, slots, count),
                _ => self.run(Four, slots, count),
            }
        }
    }

    /// # Safety
    /// As for [`dispatch`](Self::dispatch).
    #[inline(always)]
    unsafe fn run<const N: usize>(&self, lanes: impl Lanes<N>, slots: &[u32], count: usize) {
        let (locals, parents, worlds) =
            (self.locals.as_ptr(), self.tree.parents().as_ptr(), self.worlds);
        macro_rules! compute {
            ($lanes:expr, $group:expr) => {{
                // SAFETY: the slots are in bounds, and a parent is below its child's slot.
                unsafe {
                    let matrices = $lanes.matrices($group.map(|slot| &*locals.add(slot as usize)));
                    for (lane, slot) in $group.into_iter().enumerate() {
                        let parent = &*worlds.add(*parents.add(slot as usize) as usize);
                        *worlds.add(slot as usize) = $lanes.multiply(parent, &matrices, lane);
                    }
                }
            }};
        }
        let (groups, rest) = slots[..count].as_chunks::<N>();
        for (index, group) in groups.iter().enumerate() {
            for &slot in slots
                .get(index * N + AHEAD..)
                .and_then(|ahead| ahead.first_chunk::<N>())
                .into_iter()
                .flatten()
            {
                prefetch(locals.wrapping_add(slot as usize));
                prefetch(worlds.wrapping_add(slot as usize));
            }
            compute!(lanes, *group);
        }
        for &slot in rest {
            compute!(Scalar, [slot]);
        }
    }
}
