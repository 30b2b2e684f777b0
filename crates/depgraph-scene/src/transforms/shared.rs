//! Dirty flags that many workers can set and clear at once.
#![allow(unsafe_code)]

use alloc::vec::Vec;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicU64};

use depgraph_core::storage::{BitSet, ones};
use depgraph_core::{Claims, Divisible};

use super::Transforms;
use crate::kernel::{Local, World};
use crate::tree::{TOP, Tree};

/// A slot is as the scene's own flags say, until it is marked or computed.
const UNCHANGED: u8 = 0;
const STALE: u8 = 1;
const COMPUTING: u8 = 2;
const FRESH: u8 = 3;
/// One bit says whether any of this many slots has left `UNCHANGED`.
const BLOCK: usize = 8;
/// An ancestry is computed this many at a time.
const STRETCH: usize = 32;

/// What the users of parts have done to the scene's flags, until the scene merges it.
#[derive(Default)]
pub(crate) struct SharedFlags {
    states: Vec<AtomicU8>,
    blocks: Vec<AtomicU64>,
    is_used: AtomicBool,
    computed: AtomicU64,
    fresh: BitSet,
}

impl SharedFlags {
    pub fn grow(&mut self, slots: usize) {
        if slots > self.states.len() {
            self.states.resize_with(slots.next_multiple_of(BLOCK), AtomicU8::default);
            self.blocks.resize_with(slots.div_ceil(BLOCK * 64), AtomicU64::default);
            self.fresh.grow(slots);
        }
    }

    pub fn is_used(&self) -> bool {
        self.is_used.load(Relaxed)
    }

    #[inline]
    fn set(&self, slot: u32, state: u8) {
        self.states[slot as usize].store(state, Release);
        let block = slot as usize / BLOCK;
        let (word, bit) = (&self.blocks[block / 64], 1 << (block % 64));
        if word.load(Relaxed) & bit == 0 {
            word.fetch_or(bit, Relaxed);
            if !self.is_used() {
                self.is_used.store(true, Relaxed);
            }
        }
    }
}

impl Transforms {
    /// Takes over what the users of parts did. Due before anything else uses the scene after them.
    #[inline]
    pub fn merge_flags(&mut self) {
        if core::mem::take(self.shared.is_used.get_mut()) {
            self.merge_blocks();
        }
    }

    /// Readies the flags for the users of parts.
    pub fn share(&mut self, tree: &Tree) {
        self.merge_flags();
        self.dirty.spread(tree);
        self.shared.grow(tree.len());
    }

    fn merge_blocks(&mut self) {
        let SharedFlags { states, blocks, computed, fresh, .. } = &mut self.shared;
        for (index, word) in blocks.iter_mut().enumerate() {
            for bit in ones(core::mem::take(word.get_mut())) {
                let first = (index * 64 + bit) * BLOCK;
                let (mut marked, mut done) = (0, 0);
                for (state, bit) in states[first..first + BLOCK].iter_mut().zip(first % 64..) {
                    let state = core::mem::take(state.get_mut());
                    marked |= u64::from(state == STALE) << bit;
                    done |= u64::from(state == FRESH) << bit;
                }
                self.dirty.stale.insert_word(first / 64, marked);
                self.dirty.stale.remove_word(first / 64, done);
                fresh.insert_word(first / 64, done);
            }
        }
        self.computed += core::mem::take(computed.get_mut());
        self.trackers.changed(self.locals.len(), |changed| changed.insert_all(fresh));
        fresh.clear();
    }
}

/// Transforms and flags by slot, with no check of what was declared.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'a> {
    tree: &'a Tree,
    transforms: &'a Transforms,
    /// The bits of each local's and each world's floats.
    locals: &'a [[AtomicU32; 10]],
    worlds: &'a [[AtomicU32; 12]],
}

fn load<const N: usize>(words: &[AtomicU32; N]) -> [f32; N] {
    core::array::from_fn(|index| f32::from_bits(words[index].load(Relaxed)))
}

fn store(words: &[AtomicU32], floats: &[f32]) {
    words.iter().zip(floats).for_each(|(word, float)| word.store(float.to_bits(), Relaxed));
}

impl<'a> Shared<'a> {
    #[inline]
    pub fn new<E: Divisible>(
        claims: &Claims<'a, E>,
        parts: impl FnOnce(&'a E) -> (&'a Tree, &'a Transforms),
    ) -> Self {
        const { assert!(size_of::<Local>() == 40 && size_of::<World>() == 48) };
        let (tree, transforms) = parts(claims.extension());
        let (locals, worlds) = (transforms.locals.cells(), transforms.worlds.cells());
        // SAFETY: both are cells of plain floats, for which any bits are valid. The claims prove
        // that for `'a` the scene is used only by those who have claims too.
        unsafe {
            Self {
                tree,
                transforms,
                locals: core::slice::from_raw_parts(locals.as_ptr().cast(), locals.len()),
                worlds: core::slice::from_raw_parts(worlds.as_ptr().cast(), worlds.len()),
            }
        }
    }

    #[inline]
    pub fn local(self, slot: u32) -> Local {
        let [x, y, z, w, tx, ty, tz, sx, sy, sz] = load(&self.locals[slot as usize]);
        Local { rotation: [x, y, z, w], translation: [tx, ty, tz], scale: [sx, sy, sz] }
    }

    /// Writes floats into a local, from the one at `offset` on, and marks the subtree.
    #[inline]
    pub fn write(self, slot: u32, offset: usize, floats: &[f32]) {
        store(&self.locals[slot as usize][offset..], floats);
        // Whoever marked a descendant marks all below it, before any reader of those runs.
        self.tree.walk(slot, |slot| {
            let is_news = !self.is_stale(slot);
            if is_news {
                self.transforms.shared.set(slot, STALE);
            }
            is_news
        });
    }

    #[inline]
    pub fn world(self, slot: u32) -> World {
        if self.is_stale(slot) {
            self.clean(slot);
        }
        self.stored_world(slot)
    }

    #[inline]
    fn stored_world(self, slot: u32) -> World {
        World::from_array(load(&self.worlds[slot as usize]))
    }

    #[inline]
    fn is_stale(self, slot: u32) -> bool {
        self.means_stale(slot, self.transforms.shared.states[slot as usize].load(Acquire))
    }

    #[inline]
    fn means_stale(self, slot: u32, state: u8) -> bool {
        if state == UNCHANGED {
            self.transforms.dirty.stale.contains(slot as usize)
        } else {
            state != FRESH
        }
    }

    /// Computes the stale part of an ancestry, from the top. A long one is halved again and again,
    /// so that this needs no memory of its own.
    fn clean(self, slot: u32) {
        let tree = &self.tree;
        let ancestry = |slot| core::iter::successors(Some(slot), |&slot| Some(tree.parent(slot)));
        let stale = ancestry(slot).take_while(|&slot| slot != TOP && self.is_stale(slot));
        let (mut waiting, mut depth, mut computed) = ([(slot, stale.count()); 32], 1, 0);
        while depth > 0 {
            let (lowest, len) = waiting[depth - 1];
            if len > STRETCH {
                waiting[depth - 1].1 = len / 2;
                waiting[depth] = (ancestry(lowest).nth(len / 2).unwrap_or(TOP), len - len / 2);
                depth += 1;
                continue;
            }
            let mut slots = [TOP; STRETCH];
            slots[..len].iter_mut().zip(ancestry(lowest)).for_each(|(to, slot)| *to = slot);
            computed += slots[..len].iter().rev().filter(|&&slot| self.compute(slot)).count();
            depth -= 1;
        }
        self.transforms.shared.computed.fetch_add(computed as u64, Relaxed);
    }

    /// Says whether it was this worker that did. One that comes second waits for one product.
    fn compute(self, slot: u32) -> bool {
        let flag = &self.transforms.shared.states[slot as usize];
        loop {
            match flag.load(Acquire) {
                COMPUTING => core::hint::spin_loop(),
                state if !self.means_stale(slot, state) => return false,
                state if flag.compare_exchange(state, COMPUTING, Acquire, Relaxed).is_ok() => break,
                _ => {}
            }
        }
        let world = self.stored_world(self.tree.parent(slot)).times(&self.local(slot));
        store(&self.worlds[slot as usize], &world.to_array());
        self.transforms.shared.set(slot, FRESH);
        true
    }
}
