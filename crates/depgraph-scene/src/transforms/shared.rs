//! Locals and worlds that many workers use at once, while nodes that declare parts run.
//!
//! A write only flags its own slot. A read checks the ancestors that nobody has checked yet, from
//! the top, and computes those that are out of date. Only a write to a slot that has been checked
//! must visit its descendants, and the order makes that rare.
//!
//! All goes through atomics, so memory safety rests on the phases alone, and not on the order
//! within one. That order is what makes the results right.
#![allow(unsafe_code)]

use alloc::vec::Vec;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use core::{array::from_fn, mem::take, mem::transmute};

use depgraph_core::internal::InParts;
use depgraph_core::internal::{BitSet, prefetch, reserve_sparingly};
use glam::{Mat4, Vec3, Vec4};

use super::{Fields, Transforms, slot_state::SlotState};
use crate::kernel::{Local, World};
use crate::tree::{TOP, Tree, prefetch_all};

/// An ancestry is checked this many slots at a time.
const STRETCH: usize = 32;

/// What the users of parts have done to the scene's flags, until the scene merges it.
#[derive(Default)]
pub(super) struct SharedFlags {
    states: Vec<SlotState>,
    /// For each 64 slots, whether any has a state.
    words: Vec<AtomicBool>,
    is_used: AtomicBool,
    /// A [`SubtreeRoot`] for each slot. It is empty until a subtree has a writer.
    roots: Vec<AtomicU64>,
    /// It goes up when other subtrees are written.
    revision: u64,
    /// The bits of the revisions that the entries have no room for.
    era: u64,
    computed: BitSet,
}

/// The number of a written subtree, below the sum of the revisions for which a slot is in it.
#[derive(Clone, Copy)]
pub(crate) struct SubtreeRoot(u64);

impl SharedFlags {
    /// For another tree, whose revisions say nothing about these entries.
    pub fn clear_roots(&mut self) {
        self.roots.clear();
    }

    pub fn is_used(&self) -> bool {
        self.is_used.load(Relaxed)
    }
}

fn grow<T: Default>(items: &mut Vec<T>, len: usize) {
    reserve_sparingly(items, len);
    items.resize_with(len.max(items.len()), T::default);
}

impl Transforms {
    /// Takes over what the users of parts did. Due before anything else uses the scene after them.
    #[inline]
    pub fn merge_flags(&mut self, tree: &Tree) {
        if take(self.shared.is_used.get_mut()) {
            self.merge_words(tree);
        }
    }

    /// Readies the flags for the users of parts.
    pub fn share(&mut self, tree: &Tree, has_subtree_writers: bool) {
        self.merge_flags(tree);
        self.dirty.spread(tree);
        let SharedFlags { states, words, roots, revision, era, computed, .. } = &mut self.shared;
        // The sum is never a whole number of eras, so that an empty entry matches nothing.
        *revision += u64::from((tree.revision() + *revision + 1) as u32 == 0);
        if core::mem::replace(era, (tree.revision() + *revision + 1) >> 32) != *era {
            roots.clear();
        }
        grow(states, tree.len().next_multiple_of(64));
        grow(words, tree.len().div_ceil(64).next_multiple_of(STRETCH));
        grow(roots, if has_subtree_writers { tree.len() } else { 0 });
        computed.grow(tree.len());
        states[TOP as usize].set_checked(false);
    }

    /// For when a subtree has gained or lost a writer.
    pub fn forget_roots(&mut self) {
        self.shared.revision += 1;
    }

    fn merge_words(&mut self, tree: &Tree) {
        let SharedFlags { states, words, computed, .. } = &mut self.shared;
        let states = states.as_chunks_mut::<64>().0;
        for (block, flags) in words.as_chunks_mut::<STRETCH>().0.iter_mut().enumerate() {
            if !flags.iter_mut().fold(false, |any, flag| any | *flag.get_mut()) {
                continue;
            }
            for word in (block * STRETCH..)
                .zip(flags)
                .filter_map(|(word, flag)| take(flag.get_mut()).then_some(word))
            {
                let (changed, checked) = SlotState::take_all(&mut states[word]);
                self.dirty.touched.insert_word(word, changed);
                computed.insert_word(word, changed & checked);
            }
        }
        states[0][TOP as usize].set_checked(false);
        if !computed.is_empty() {
            self.dirty.spread(tree);
            for (word, mask) in computed.words() {
                self.dirty.stale.remove_word(word, mask);
                self.computed += u64::from(mask.count_ones());
            }
            self.trackers.changed(tree.len(), |changed| changed.insert_all(computed));
            computed.clear();
        }
    }
}

/// Transforms by slot, with no check of what was declared. It is small enough to stay in registers.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'a> {
    tree: &'a Tree,
    whole: &'a Transforms,
}

#[inline(always)]
fn load<const N: usize>(words: &[AtomicU32]) -> [f32; N] {
    from_fn(|index| f32::from_bits(words[index].load(Relaxed)))
}

impl<'a> Shared<'a> {
    #[inline(always)]
    pub fn new<E>(
        scene: InParts<'a, E>,
        parts: impl FnOnce(&'a E) -> (&'a Tree, &'a Transforms),
    ) -> Self {
        let (tree, whole) = parts(scene.get());
        Self { tree, whole }
    }

    /// The bits of each local's floats.
    #[inline(always)]
    fn locals(self) -> &'a [[AtomicU32; 10]] {
        const { assert!(size_of::<Local>() == 40) };
        let cells = self.whole.locals.cells();
        // SAFETY: they are cells of plain floats, for which any bits are valid. `InParts` has proved
        // that for `'a` the scene is used only through this type.
        unsafe { core::slice::from_raw_parts(cells.as_ptr().cast(), cells.len()) }
    }

    /// The bits of each world's floats.
    #[inline(always)]
    fn worlds(self) -> &'a [[AtomicU64; 6]] {
        const { assert!(size_of::<World>() == 48 && align_of::<World>() >= 8) };
        let cells = self.whole.worlds.cells();
        // SAFETY: as for the locals.
        unsafe { core::slice::from_raw_parts(cells.as_ptr().cast(), cells.len()) }
    }

    #[inline(always)]
    fn state(self, slot: u32) -> &'a SlotState {
        &self.whole.shared.states[slot as usize]
    }

    #[inline(always)]
    pub fn prefetch_local(self, slot: u32) {
        prefetch_all(self.locals().as_ptr().wrapping_add(slot as usize));
    }

    /// Starts to load the number of a slot's parent.
    #[inline(always)]
    pub fn prefetch_parent(self, slot: u32) {
        prefetch(self.tree.parents().as_ptr().wrapping_add(slot as usize));
    }

    /// Starts to load the entry that names a slot's nearest written subtree.
    #[inline(always)]
    pub fn prefetch_root(self, slot: u32) {
        prefetch(self.whole.shared.roots.as_ptr().wrapping_add(slot as usize));
    }

    /// Starts to load a slot's world, and the local that it may be computed from.
    #[inline(always)]
    pub fn prefetch_world(self, slot: u32) {
        prefetch_all(self.worlds().as_ptr().wrapping_add(slot as usize));
        if self.whole.shared.states.get(slot as usize).is_some_and(|it| it.checked().is_none()) {
            self.prefetch_local(slot);
        }
    }

    #[inline(always)]
    pub fn local(self, slot: u32) -> Local {
        let words = &self.locals()[slot as usize];
        Local { rotation: load(words), translation: load(&words[4..]), scale: load(&words[7..]) }
    }

    #[inline(always)]
    pub fn rotation(self, slot: u32) -> [f32; 4] {
        load(&self.locals()[slot as usize])
    }

    #[inline(always)]
    pub fn scale(self, slot: u32) -> Vec3 {
        Vec3::from(load(&self.locals()[slot as usize][7..]))
    }

    #[inline(always)]
    pub fn translation(self, slot: u32) -> Vec3 {
        Vec3::from(load(&self.locals()[slot as usize][4..]))
    }

    /// Sets these fields of a slot's local.
    #[inline(always)]
    pub fn write(self, slot: u32, fields: Fields, new: &Local) {
        let words = &self.locals()[slot as usize];
        let store = |field, first: usize, floats: &[f32]| {
            for (word, float) in
                words[first..].iter().zip(floats).filter(|_| fields.contains(field))
            {
                word.store(float.to_bits(), Relaxed);
            }
        };
        store(Fields::ROTATION, 0, &new.rotation);
        store(Fields::TRANSLATION, 4, &new.translation);
        store(Fields::SCALE, 7, &new.scale);
        match self.state(slot).set_moved() {
            true => self.uncheck_descendants(slot),
            false => self.note_state(slot),
        }
    }

    /// Another writer may be doing the same further down, but both end before any reader starts.
    #[cold]
    fn uncheck_descendants(self, root: u32) {
        self.tree.walk(root, |slot| {
            let state = self.state(slot);
            slot == root || state.checked().is_some() && state.set_moved()
        });
    }

    #[inline(always)]
    fn note_state(self, slot: u32) {
        let word = &self.whole.shared.words[slot as usize / 64];
        if !word.load(Relaxed) {
            word.store(true, Relaxed);
            if !self.whole.shared.is_used() {
                self.whole.shared.is_used.store(true, Relaxed);
            }
        }
    }

    #[inline(always)]
    pub fn world(self, slot: u32) -> World {
        if self.state(slot).checked().is_none() {
            self.check_ancestry(slot);
        }
        self.stored_world(slot)
    }

    /// A slot's parent; `None` for a root.
    #[inline(always)]
    pub fn parent(self, slot: u32) -> Option<u32> {
        Some(self.tree.parent(slot)).filter(|&parent| parent != TOP)
    }

    #[inline(always)]
    pub fn parent_world(self, slot: u32) -> World {
        self.world(self.tree.parent(slot))
    }

    /// The translation of a slot's world.
    #[inline(always)]
    pub fn position(self, slot: u32) -> Vec3 {
        match self.parent(slot) {
            Some(parent) => self.position_under(slot, &self.world(parent)),
            None => self.translation(slot) + Vec3::ZERO,
        }
    }

    /// The same, from the parent's world. It has the checkpoint's bits.
    #[inline(always)]
    pub fn position_under(self, slot: u32, &World([x, y, z]): &World) -> Vec3 {
        let point = self.translation(slot).extend(1.0);
        let terms = Mat4::from_cols(x * point, y * point, z * point, Vec4::ZERO).transpose();
        ((terms.x_axis + terms.y_axis) + (terms.z_axis + terms.w_axis)).truncate()
    }

    /// A slot's world, which is not stored. Each part of it depends only on the same part of the
    /// local, so it does not matter that another node may be writing the rest.
    #[inline]
    pub fn unstored_world(self, slot: u32) -> World {
        self.parent_world(slot).times(&self.local(slot))
    }

    #[inline(always)]
    fn stored_world(self, slot: u32) -> World {
        let words = &self.worlds()[slot as usize];
        // SAFETY: both types are 16 bytes for which any bits are valid.
        World(from_fn(|row| unsafe {
            transmute::<[u64; 2], Vec4>(from_fn(|half| words[2 * row + half].load(Relaxed)))
        }))
    }

    #[inline(never)]
    fn check_ancestry(self, slot: u32) {
        let parent = self.tree.parent(slot);
        match self.state(parent).checked() {
            Some(is_changed) => _ = self.check(slot, (self.stored_world(parent), is_changed)),
            None => self.check_long_ancestry(slot),
        }
    }

    /// It is halved again and again, so that this needs no memory of its own.
    #[inline(never)]
    fn check_long_ancestry(self, slot: u32) {
        let unchecked = |slot| {
            self.tree.ancestry(slot).take_while(|&slot| self.state(slot).checked().is_none())
        };
        if self.check_stretch(slot).is_some() {
            return;
        }
        let (mut waiting, mut depth) = ([(slot, unchecked(slot).count()); 32], 1);
        while depth > 0 {
            let (lowest, len) = waiting[depth - 1];
            if len > STRETCH {
                waiting[depth - 1].1 = len / 2;
                waiting[depth] =
                    (self.tree.ancestry(lowest).nth(len / 2).unwrap_or(TOP), len - len / 2);
                depth += 1;
            } else {
                self.check_stretch(lowest);
                depth -= 1;
            }
        }
    }

    /// Checks a slot and its ancestors, unless too many are unchecked.
    /// Workers that do this at once store the same bits.
    #[inline(always)]
    fn check_stretch(self, lowest: u32) -> Option<()> {
        let (mut slots, mut len, mut above) =
            ([core::mem::MaybeUninit::<u32>::uninit(); STRETCH], 0, lowest);
        let is_changed = loop {
            if let Some(is_changed) = self.state(above).checked() {
                break is_changed;
            }
            slots.get_mut(len)?.write(above);
            self.prefetch_local(above);
            prefetch_all(self.worlds().as_ptr().wrapping_add(above as usize));
            (len, above) = (len + 1, self.tree.parent(above));
        };
        // SAFETY: the first `len` slots were just written.
        let downwards = slots[..len].iter().rev().map(|slot| unsafe { slot.assume_init() });
        let mut parent = (self.stored_world(above), is_changed);
        for slot in downwards {
            parent = self.check(slot, parent);
        }
        Some(())
    }

    /// From the world of a slot's parent and whether that has changed, finds the same for the slot.
    #[inline(always)]
    fn check(self, slot: u32, (parent, is_changed): (World, bool)) -> (World, bool) {
        let state = self.state(slot);
        let is_changed =
            is_changed || state.is_changed() || self.whole.dirty.stale.contains(slot as usize);
        let world = if is_changed {
            let world = parent.times(&self.local(slot));
            // SAFETY: both types are 48 bytes for which any bits are valid.
            let bits = unsafe { transmute::<World, [u64; 6]>(world) };
            let words = self.worlds()[slot as usize].iter();
            words.zip(bits).for_each(|(word, bits)| word.store(bits, Relaxed));
            world
        } else {
            self.stored_world(slot)
        };
        state.set_checked(is_changed);
        self.note_state(slot);
        (world, is_changed)
    }

    /// The entry for the slots whose nearest written subtree has this number.
    #[inline(always)]
    pub fn root(self, number: u32) -> SubtreeRoot {
        SubtreeRoot(
            (self.tree.revision() + self.whole.shared.revision + 1) << 32 | u64::from(number),
        )
    }

    /// The number of a slot's nearest written subtree, if that was set since the last change.
    #[inline(always)]
    pub fn known_root(self, slot: u32) -> Option<u32> {
        let entry = self.whole.shared.roots.get(slot as usize)?.load(Relaxed);
        (self.root(entry as u32).0 == entry).then_some(entry as u32)
    }

    #[inline(always)]
    pub fn has_root(self, slot: u32, root: SubtreeRoot) -> bool {
        self.whole
            .shared
            .roots
            .get(slot as usize)
            .is_some_and(|entry| entry.load(Relaxed) == root.0)
    }

    #[inline(always)]
    pub fn set_root(self, slot: u32, root: SubtreeRoot) {
        self.whole
            .shared
            .roots
            .get(slot as usize)
            .into_iter()
            .for_each(|entry| entry.store(root.0, Relaxed));
    }
}
