//! A spatial index that spares culling most of the drawables that stand still.
//!
//! A drawable is either *indexed*, with its box in a leaf, or tested by every cull. A move takes it
//! out, and it is put in again once it has been still for a while. The index only says which
//! drawables need no test, so a draw list never depends on its state.

use depgraph_core::internal::{BitSet, ones};
use glam::{DVec3, Vec3, Vec3A, Vec4};

use super::Source;
use super::leaves::{Leaves, Member};
use crate::math::{Aabb, Frustum};
use crate::transforms::Subscription;
use crate::tree::prefetch_all;

/// A drawable is still if it has not moved in this period of so many culls, nor in the one before.
const PERIOD: u32 = 16;
/// Each cull looks for still drawables among one in this many, which bounds its cost.
const SHARE: usize = 16;
/// The index leaves a margin of this share of each magnitude, which is more than all rounding.
const MARGIN: f32 = 1.0 / (1 << 19) as f32;
/// Below this, no product overflows. Larger boxes and planes get the plain test.
const LARGEST: f32 = 1e18;

/// So many of the drawables that a search finds are prefetched, which a cache can hold.
const PREFETCHED: usize = 8192;

/// One bit for each of 64 drawables, by their places in the scene's list.
#[derive(Clone, Copy)]
pub(super) struct Candidates {
    /// Those that may be in the frustum.
    pub possible: u64,
    /// Those that surely are.
    pub certain: u64,
}

impl Candidates {
    pub const ALL: Self = Self { possible: !0, certain: 0 };
}

#[derive(Default)]
pub(super) struct Index {
    /// The slots that have moved. It starts with the first cull.
    changes: Option<Subscription>,
    leaves: Leaves,
    /// At least the slots of the indexed drawables.
    slots: BitSet,
    /// The slots that moved in this period and in the one before.
    moved: [BitSet; 2],
    culls: u32,
    /// The word of places at which the search for still drawables goes on.
    cursor: usize,
}

impl Index {
    #[inline]
    pub fn remove(&mut self, place: usize) {
        self.leaves.remove(place);
    }

    /// Takes out what has moved, and puts in some of what has not.
    pub fn update(&mut self, scene: Source<'_>) {
        let (drawables, trackers) = (&scene.drawing.drawables, scene.transforms.trackers());
        let Self { changes, leaves, slots, moved, culls, .. } = self;
        leaves.reserve(drawables.items().len());
        moved
            .iter_mut()
            .chain([&mut *slots])
            .for_each(|set| set.grow(scene.hierarchy.tree().len()));
        let Some(changes) = changes else {
            *changes = Some(trackers.subscribe(scene.hierarchy));
            return;
        };
        *culls = (*culls + 1) % PERIOD;
        if *culls == 0 {
            moved.swap(0, 1);
            moved[0].clear();
        }
        trackers.drain(changes, |word, mask| {
            moved[0].insert_word(word, mask);
            let nodes = &scene.hierarchy.nodes()[word * 64..];
            let indexed = ones(mask & slots.word(word));
            indexed.filter_map(|bit| drawables.place(nodes[bit])).for_each(|it| leaves.remove(it));
            slots.remove_word(word, mask);
        });
        self.insert_some(scene);
    }

    fn insert_some(&mut self, scene: Source<'_>) {
        let items = scene.drawing.drawables.items();
        let words = items.len().div_ceil(64);
        for _ in 0..words.div_ceil(SHARE) {
            self.cursor = (self.cursor + 1) % words;
            let places = ones(!self.leaves.members(self.cursor)).map(|bit| self.cursor * 64 + bit);
            for place in places.take_while(|&place| place < items.len()) {
                let slot = items[place].1.slot;
                if !self.moved.iter().any(|moved| moved.contains(slot as usize))
                    && let Some(bounds) = padded_bounds(scene, slot)
                {
                    self.leaves.insert(Member { bounds, place: place as u32, slot });
                    self.slots.insert(slot as usize);
                }
            }
        }
    }

    /// Narrows down the candidates for a frustum that is relative to `origin`, if it can.
    pub fn search(
        &self,
        scene: Source<'_>,
        frustum: &Frustum,
        origin: DVec3,
        found: &mut [Candidates],
    ) -> bool {
        let (Some(outer), Some(inner)) =
            (shifted(frustum, origin, 1.0), shifted(frustum, origin, -1.0))
        else {
            return false;
        };
        for (word, candidates) in found.iter_mut().enumerate() {
            candidates.possible = !self.leaves.members(word);
        }
        let (items, worlds) = (scene.drawing.drawables.items(), scene.transforms.worlds());
        let mut count = 0;
        self.leaves.search(&outer, &inner, |member, is_certain| {
            let place = member.place as usize;
            found[place / 64].possible |= 1 << (place % 64);
            found[place / 64].certain |= u64::from(is_certain) << (place % 64);
            count += 1;
            if count < PREFETCHED {
                prefetch_all(items.as_ptr().wrapping_add(place));
                prefetch_all(worlds.as_ptr().wrapping_add(member.slot as usize));
            }
        });
        !self.slots.is_empty()
    }
}

/// A box that holds a node's bounds, origin included, however a view rounds them.
fn padded_bounds(scene: Source<'_>, slot: u32) -> Option<Aabb> {
    let bounds = scene.extras.bounds(scene.hierarchy.node(slot))?;
    let world = scene.transforms.worlds()[slot as usize].to_affine();
    let origin = scene.extras.origin(slot).as_vec3();
    let reach = Vec3A::from(bounds.min.abs().max(bounds.max.abs()));
    let size = Vec3::from(world.matrix3.abs() * reach + world.translation.abs()) + origin.abs();
    let (Aabb { min, max }, margin) =
        (bounds.transformed(world), size * MARGIN + f32::MIN_POSITIVE);
    let is_in_range = size.cmplt(Vec3::splat(LARGEST)).all();
    is_in_range.then(|| Aabb::new(min + origin - margin, max + origin + margin))
}

/// The frustum in the index's space, with its planes moved out (1) or in (-1) by the margin.
fn shifted(frustum: &Frustum, origin: DVec3, side: f64) -> Option<Frustum> {
    let planes = frustum.planes();
    let is_in_range = |vector: Vec4| vector.abs().max_element() < LARGEST;
    if !planes.into_iter().chain([origin.as_vec3().extend(0.0)]).all(is_in_range) {
        return None;
    }
    let shift = |plane: Vec4| {
        let (normal, offset) = (plane.truncate().as_dvec3(), f64::from(plane.w));
        let size = offset.abs() + normal.abs().dot(origin.abs());
        let least = if normal == DVec3::ZERO { 0.0 } else { f32::MIN_POSITIVE.into() };
        let margin = size * f64::from(MARGIN) + least;
        plane.with_w((offset - normal.dot(origin) + side * margin) as f32)
    };
    Frustum::from_planes(planes.map(shift)).ok()
}
