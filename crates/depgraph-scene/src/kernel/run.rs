//! Running the kernel over a list of slots, or over passes on several workers.
#![allow(unsafe_code)]

use core::{array::from_fn, hint::black_box, marker::PhantomData};

use depgraph_core::internal::Workers;
use depgraph_core::internal::{BitSet, prefetch};

#[cfg(target_arch = "x86_64")]
use super::Simd;
use super::lanes::{Four, Lanes, Scalar};
use super::passes::{Pass, Passes, Word};
use super::{InstructionSet, Local, World};
use crate::tree::{CHUNK, Tree};

/// How many slots ahead memory is prefetched.
const AHEAD: usize = 48;
/// Fewer worlds than this are not worth a second thread.
const WORTH_SHARING: usize = 4096;
/// The fewest that are handed out at a time.
const PIECE: usize = 1024;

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

    /// Computes the worlds in `stale`, which holds every descendant of each member. Returns how many.
    pub fn compute_all(&mut self, stale: &BitSet, passes: &mut Passes, workers: &Workers) -> usize {
        assert!(!stale.contains(0) && stale.next(self.locals.len()).is_none());
        let (this, mut count) = (&*self, 0);
        self.with_bit_instructions(
            #[inline(always)]
            || count = passes.sort(self.tree, stale),
        );
        for Pass { words, slots } in passes.ordered.iter().filter(|pass| pass.slots > 0) {
            let pieces = (slots / PIECE).clamp(1, 8 * workers.count());
            if workers.count() == 1 || *slots < WORTH_SHARING {
                // SAFETY: the slots were just checked, and `&mut self` keeps other threads out.
                unsafe { this.compute_chunks(words) };
                continue;
            }
            let cut = |piece: usize| chunk_start(words, piece * words.len() / pieces);
            workers.parallel_for(pieces, 1, |range| {
                // SAFETY: a piece is whole chunks of one pass. The parent of each of its slots is in
                // the same chunk, or in an earlier pass and so not written now.
                unsafe { this.compute_chunks(&words[cut(range.start)..cut(range.end)]) }
            });
        }
        self.compute(&passes.rest);
        count
    }

    /// Computes whole chunks of a pass. Where it can, it takes the two halves side by side, since a
    /// chain by itself waits for each parent.
    ///
    /// # Safety
    /// As for [`dispatch`](Self::dispatch).
    unsafe fn compute_chunks(&self, words: &[Word]) {
        let run = |words: &[Word], full| words.iter().take_while(|it| (it.1 == !0) == full).count();
        let (mut a, mut b) = words.split_at(chunk_start(words, words.len() / 2));
        while !a.is_empty() || !b.is_empty() {
            // SAFETY: the caller's promise.
            unsafe {
                for half in [&mut a, &mut b] {
                    // One full word among others is not worth breaking the list for.
                    let starts_run = |pair: &[Word]| pair[0].1 & pair[1].1 == !0;
                    let len = half.windows(2).position(starts_run).unwrap_or(half.len());
                    self.compute_listed(&half[..len]);
                    *half = &half[len..];
                }
                let both = a.iter().zip(b).take_while(|(a, b)| a.1 & b.1 == !0).count();
                self.dispatch(Slots::Pairs(&a[..both], &b[..both]));
                (a, b) = (&a[both..], &b[both..]);
                if a.is_empty() || b.is_empty() {
                    let rest = if a.is_empty() { &mut b } else { &mut a };
                    let len = run(rest, true);
                    self.dispatch(Slots::Words(&rest[..len]));
                    *rest = &rest[len..];
                }
            }
        }
    }

    /// # Safety
    /// As for [`dispatch`](Self::dispatch).
    unsafe fn compute_listed(&self, words: &[Word]) {
        self.with_bit_instructions(
            #[inline(always)]
            // SAFETY: the caller's promise.
            || unsafe { self.list_and_compute(words) },
        );
    }

    /// Runs `body`, compiled to count and find bits in one instruction if the processor can.
    #[inline(always)]
    fn with_bit_instructions(&self, body: impl FnOnce()) {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = self.avx2() {
            return avx2.enable(body);
        }
        body();
    }

    #[cfg(target_arch = "x86_64")]
    fn avx2(&self) -> Option<super::avx2::Avx2> {
        super::avx2::Avx2::of(self.instruction_set)
    }

    /// # Safety
    /// As for [`dispatch`](Self::dispatch).
    #[inline(always)]
    unsafe fn list_and_compute(&self, words: &[Word]) {
        const BURST: usize = 256;
        let (mut slots, mut len) = ([0; BURST + AHEAD + 72], 0);
        for &(word, mut mask) in words {
            prefetch(
                self.tree
                    .parents()
                    .as_ptr()
                    .wrapping_add(word * 64 + mask.trailing_zeros() as usize),
            );
            // Eight at a time, with leftovers, because a loop over each bit ends unpredictably.
            let end = len + mask.count_ones() as usize;
            while len < end {
                for slot in &mut slots[len..][..8] {
                    *slot = (word * 64) as u32 + mask.trailing_zeros();
                    mask &= mask.wrapping_sub(1);
                }
                len += 8;
            }
            len = end;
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
    #[inline(never)]
    unsafe fn dispatch(&self, slots: Slots<'_>) {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = self.avx2() {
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
                for &(word, _) in words {
                    for first in (word * 64..word * 64 + 64).step_by(N) {
                        columns.prefetch_run::<N>(first + AHEAD);
                        // SAFETY: the caller's promise.
                        unsafe { columns.compute(lanes, from_fn(|lane| first + lane)) };
                    }
                }
            }
            Slots::Pairs(a, b) => {
                for (&(a, _), &(b, _)) in a.iter().zip(b) {
                    for step in 0..128 / N {
                        let slot = |index: usize| [a, b][index % 2] * 64 + index / 2;
                        columns.prefetch_run::<N>([a, b][step % 2] * 64 + step / 2 * N + AHEAD);
                        // SAFETY: the caller's promise.
                        unsafe { columns.compute(lanes, from_fn(|lane| slot(step * N + lane))) };
                    }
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

/// The index of the first word in the same chunk as the one at `index`.
fn chunk_start(words: &[Word], index: usize) -> usize {
    let chunk = |word: &Word| word.0 / (CHUNK / 64);
    words.get(index).map_or(index, |at| words.partition_point(|word| chunk(word) < chunk(at)))
}

enum Slots<'a> {
    /// All 64 of each of these words.
    Words(&'a [Word]),
    /// The same for two lists that do not depend on each other, a slot of each in turn.
    Pairs(&'a [Word], &'a [Word]),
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
                    // SAFETY: the slot is in bounds, and its parent is another slot.
                    let (parent, out) = unsafe { (&*self.worlds.add(*self.parents.add(slot) as usize), &mut *self.worlds.add(slot)) };
                    lanes.multiply(parent, matrices, $lane, out);
                }
            )*};
        }
        const { assert!(N <= 8) };
        unrolled!(0 1 2 3 4 5 6 7);
    }
}
