//! Writing many nodes in one call. An iterator is Rust's stride.

use alloc::vec::Vec;

use depgraph_core::Fields;
use depgraph_core::storage::{BitSet, prefetch};
use glam::{Affine3A, Quat, Vec3};

use crate::kernel::Local;
use crate::watch::{ROTATION, SCALE, TRANSLATION, Watch};
use crate::{Error, Scene, SceneNode, Transform};

/// How many scattered writes are prefetched together.
const BURST: usize = 32;

/// The first bad item of a bulk call, which carries on with the others.
#[derive(Default)]
pub(crate) struct Skipped(Option<(usize, Error)>, usize);

impl Skipped {
    #[cold]
    pub fn add(&mut self, index: usize, error: impl FnOnce() -> Error) {
        if self.0.as_ref().is_none_or(|(first, _)| index < *first) {
            self.0 = Some((index, error()));
        }
        self.1 += 1;
    }

    #[inline]
    pub fn into_result(self) -> Result<(), Error> {
        let Self(Some((index, error)), count) = self else { return Ok(()) };
        Err(error.at(format_args!("skipped {count} of the items, first item {index}")))
    }
}

/// Gathers the dirty bits of one word in a register. It writes them on drop, so that not even a
/// panic in the user's iterator loses one.
struct Marker<'a> {
    touched: &'a mut BitSet,
    watch: &'a mut Watch,
    fields: Fields,
    word: usize,
    mask: u64,
}

impl Marker<'_> {
    #[inline]
    fn mark(&mut self, slot: usize) {
        if slot / 64 != self.word {
            self.flush();
            self.word = slot / 64;
        }
        self.mask |= 1 << (slot % 64);
    }

    #[inline]
    fn flush(&mut self) {
        if self.mask != 0 {
            self.watch.note(self.word, self.mask, self.fields);
            self.touched.insert_word(self.word, core::mem::take(&mut self.mask));
        }
    }
}

impl Drop for Marker<'_> {
    #[inline]
    fn drop(&mut self) {
        self.flush();
    }
}

impl Scene {
    /// Sets many locals. It is quickest with the nodes in the order in which they were spawned.
    ///
    /// Like every bulk call, it skips a bad handle, does the rest, and reports the first one.
    #[inline]
    pub fn set_locals(
        &mut self,
        items: impl IntoIterator<Item = (SceneNode, Transform)>,
    ) -> Result<(), Error> {
        self.write(items, Fields::OWN, |local, value| *local = value.into())
    }

    /// Sets one part of many locals.
    #[inline]
    pub fn set_translations(
        &mut self,
        items: impl IntoIterator<Item = (SceneNode, Vec3)>,
    ) -> Result<(), Error> {
        self.write(items, TRANSLATION, |local, value| local.translation = value.into())
    }

    /// Sets one part of many locals.
    #[inline]
    pub fn set_rotations(
        &mut self,
        items: impl IntoIterator<Item = (SceneNode, Quat)>,
    ) -> Result<(), Error> {
        self.write(items, ROTATION, |local, value| local.rotation = value.into())
    }

    /// Sets one part of many locals.
    #[inline]
    pub fn set_scales(
        &mut self,
        items: impl IntoIterator<Item = (SceneNode, Vec3)>,
    ) -> Result<(), Error> {
        self.write(items, SCALE, |local, value| local.scale = value.into())
    }

    /// Sets the local that gives a node this world, and says whether that lost shear. It is refused
    /// if the parent's world cannot be inverted, or the local would not be finite.
    pub fn set_world(&mut self, node: SceneNode, world: Affine3A) -> Result<bool, Error> {
        let parent = self.world_at(self.tree.parent(self.slot(node)?)).to_affine().as_daffine3();
        let (local, lost_shear) = Transform::under(parent, world.as_daffine3(), node)?;
        self.set_local(node, local).map(|()| lost_shear)
    }

    /// Sets the locals that give these worlds, as after a physics step. Parents and children may
    /// come in any order.
    ///
    /// Returns how many of them would have needed a local with shear, and got one without. A node
    /// whose parent's world cannot be inverted, or whose local would not be finite, is skipped.
    pub fn set_worlds(
        &mut self,
        items: impl IntoIterator<Item = (SceneNode, Affine3A)>,
    ) -> Result<usize, Error> {
        let (mut skipped, mut sheared) = (Skipped::default(), 0);
        let mut wanted: Vec<_> = core::mem::take(&mut self.wanted_worlds);
        for (index, (node, world)) in items.into_iter().enumerate() {
            match self.handles.get(node.0) {
                Some(slot) => wanted.push((slot, index, world)),
                None => skipped.add(index, || self.refusal(node)),
            }
        }
        wanted.sort_unstable_by_key(|&(slot, index, _)| (slot, index));
        for (slot, index, world) in wanted.drain(..) {
            match self.set_world(self.nodes[slot as usize], world) {
                Ok(lost_shear) => sheared += usize::from(lost_shear),
                Err(error) => skipped.add(index, || error),
            }
        }
        self.wanted_worlds = wanted;
        skipped.into_result().map(|()| sheared)
    }

    #[inline]
    fn write<T: Copy + Default>(
        &mut self,
        items: impl IntoIterator<Item = (SceneNode, T)>,
        fields: Fields,
        store: impl Fn(&mut Local, T) + Copy,
    ) -> Result<(), Error> {
        let (mut items, mut skipped) = (items.into_iter(), Skipped::default());
        let (mut burst, mut done) = ([Default::default(); BURST], 0);
        // A scattered write waits for two cache misses in a row, and a burst overlaps them.
        loop {
            let len = burst.iter_mut().zip(&mut items).map(|(to, item)| *to = item).count();
            let is_scattered = self.prefetch_locals(burst[..len].iter().map(|item| item.0));
            self.write_each(done, burst[..len].iter().copied(), (fields, store), &mut skipped);
            done += len;
            if len < BURST {
                break;
            } else if !is_scattered {
                self.write_each(done, items, (fields, store), &mut skipped);
                break;
            }
        }
        skipped.into_result()
    }

    /// Says whether most of the nodes are far from the one before.
    #[inline]
    fn prefetch_locals(&self, nodes: impl Iterator<Item = SceneNode>) -> bool {
        let (mut last, mut jumps, slot_of) = (0, 0, self.handles.lookup());
        for slot in nodes.filter_map(|node| slot_of(node.0)) {
            let local = self.locals.as_ptr().wrapping_add(slot as usize);
            prefetch(local);
            prefetch(local.wrapping_add(1).wrapping_byte_sub(1));
            jumps += usize::from(core::mem::replace(&mut last, slot).abs_diff(slot) > 16);
        }
        jumps > BURST / 2
    }

    /// Not inlined, so that the loop has the registers to itself.
    #[inline(never)]
    fn write_each<T>(
        &mut self,
        first_index: usize,
        items: impl Iterator<Item = (SceneNode, T)>,
        (fields, store): (Fields, impl Fn(&mut Local, T)),
        skipped: &mut Skipped,
    ) {
        let (handles, locals) = (&self.handles, &mut *self.locals);
        let slot_of = handles.lookup();
        let mut marker = Marker {
            touched: &mut self.dirty.touched,
            watch: &mut self.watch,
            fields,
            word: 0,
            mask: 0,
        };
        for (index, (node, value)) in items.enumerate() {
            match slot_of(node.0) {
                Some(slot) => {
                    store(&mut locals[slot as usize], value);
                    marker.mark(slot as usize);
                }
                None => skipped.add(first_index + index, move || {
                    handles.refusal(node.0, "scene node", "scene")
                }),
            }
        }
    }
}
