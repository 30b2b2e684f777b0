//! Running the kernel over a list of slots, or over a bitset on several workers.
#![allow(unsafe_code)]

use core::{array::from_fn, hint::black_box, marker::PhantomData, mem::take, ops::Range};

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
        assert!(slots.iter().all(|&slot| (1..self.locals.len()).contains(&(slot as usize))));
        // SAFETY: the slots were just checked, and `&mut self` keeps other threads out.
        unsafe { self.dispatch(Slots::Listed(slots, slots.len())) }
    }

    /// Computes the `count` worlds in `stale`, which holds every descendant of each member.
    pub fn compute_all(&mut self, stale: &BitSet, count: usize, workers: &Workers) {
        assert!(!stale.contains(0) && stale.next(self.locals.len()).is_none());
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
        let mask = |word| if word < words.end { set.word(word) & filter(word) } else { 0 };
        let mut next = words.start;
        while let Some(word) = set.next_word(next).filter(|&word| word < words.end) {
            next = word + 1;
            if mask(word) == !0 && mask(next) == !0 {
                next = (next..).find(|&word| mask(word) != !0).unwrap_or(next);
                // SAFETY: the caller's promise.
                unsafe {
                    self.dispatch(Slots::Listed(&slots[..len], take(&mut len)));
                    self.dispatch(Slots::Words(word..next));
                }
                continue;
            }
            for bit in ones(mask(word)) {
                slots[len] = (word * 64 + bit) as u32;
                len += 1;
            }
            if len >= BURST + AHEAD {
                // SAFETY: the caller's promise.
                unsafe { self.dispatch(Slots::Listed(&slots[..len], BURST)) };
                slots.copy_within(BURST..len, 0);
                len -= BURST;
            }
        }
        // SAFETY: the caller's promise.
        unsafe { self.dispatch(Slots::Listed(&slots[..len], len)) }
    }

    /// # Safety
    /// The slots are in bounds. No other thread uses their worlds, or writes their parents'.
    unsafe fn dispatch(&self, slots: Slots<'_>) {
        #[cfg(target_arch = "x86_64")]
        if self.instruction_set == InstructionSet::Avx2
            && let Some(avx2) = super::avx2::Avx2::detect()
        {
            return avx2.enable(
                #[inline(always)]
                // SAFETY: the caller's promise.
                || unsafe { self.run(avx2, slots) },
            );
        }
        // SAFETY: the caller's promise.
        unsafe {
            match self.instruction_set {
                InstructionSet::Scalar => self.run(Scalar, slots),
                _ => self.run(Four, slots),
            }
        }
    }

    /// # Safety
    /// As for [`dispatch`](Self::dispatch).
    #[inline(always)]
    unsafe fn run<const N: usize>(&self, lanes: impl Lanes<N>, slots: Slots<'_>) {
        let (locals, parents, worlds) =
            (self.locals.as_ptr(), self.tree.parents().as_ptr(), self.worlds);
        let columns = Columns { locals, parents, worlds };
        match slots {
            Slots::Words(words) => {
                for first in (words.start * 64..words.end * 64).step_by(N) {
                    columns.prefetch_run::<N>(first + 2 * AHEAD);
                    // SAFETY: the caller's promise.
                    unsafe { columns.compute(lanes, from_fn(|lane| first + lane)) };
                }
            }
            Slots::Listed(slots, count) => {
                let (groups, rest) = slots[..count].as_chunks::<N>();
                for (index, group) in groups.iter().enumerate() {
                    if let Some(ahead) =
                        slots.get(index * N + AHEAD..).and_then(<[_]>::first_chunk::<N>)
                    {
                        for &slot in ahead {
                            let slot = slot as usize;
                            columns.prefetch_run::<1>(slot);
                            prefetch(worlds.wrapping_add(slot));
                            prefetch(worlds.wrapping_add(self.tree.parents()[slot] as usize));
                        }
                    }
                    // SAFETY: the caller's promise.
                    unsafe { columns.compute(lanes, from_fn(|lane| group[lane] as usize)) };
                }
                for &slot in rest {
                    // SAFETY: the caller's promise.
                    unsafe { columns.compute(Scalar, [slot as usize]) };
                }
            }
        }
    }
}

enum Slots<'a> {
    /// All 64 of each of these words.
    Words(Range<usize>),
    /// The first so many of these. The rest are only prefetched.
    Listed(&'a [u32], usize),
}

#[derive(Clone, Copy)]
struct Columns {
    locals: *const Local,
    parents: *const u32,
    worlds: *mut World,
}

impl Columns {
    /// Prefetches the cache lines in which `N` adjacent slots end.
    #[inline(always)]
    fn prefetch_run<const N: usize>(self, first: usize) {
        let (locals, worlds) =
            (self.locals.wrapping_add(first + N), self.worlds.wrapping_add(first + N));
        for line in 0..(N * size_of::<Local>()).div_ceil(64) {
            prefetch(locals.wrapping_byte_sub(line * 64 + 1));
        }
        for line in 0..(N * size_of::<World>()).div_ceil(64) {
            prefetch(worlds.wrapping_byte_sub(line * 64 + 1));
        }
    }

    /// # Safety
    /// As for [`Arrays::dispatch`]. No slot is the top one, so a parent is never its own child.
    #[inline(always)]
    unsafe fn compute<const N: usize>(self, lanes: impl Lanes<N>, slots: [usize; N]) {
        // SAFETY: the slots are in bounds.
        let matrices = lanes.matrices(from_fn(|lane| unsafe { &*self.locals.add(slots[lane]) }));
        // Kept in memory, from where a row is broadcast at no cost in shuffles.
        let matrices = if N > 4 { black_box(&matrices) } else { &matrices };
        macro_rules! unrolled {
            ($($lane:literal)*) => {$(
                if let Some(&slot) = slots.get($lane) {
                    // SAFETY: the slot is in bounds, and its parent is below it.
                    let (parent, out) = unsafe { (&*self.worlds.add(*self.parents.add(slot) as usize), &mut *self.worlds.add(slot)) };
                    lanes.multiply(parent, matrices, $lane, out);
                }
            )*};
        }
        const { assert!(N <= 8) };
        unrolled!(0 1 2 3 4 5 6 7);
    }
}
