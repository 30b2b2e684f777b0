//! Drawing between two ticks of a fixed step.
//!
//! An interpolated node that has stood still for a tick *rests*. No tick and no view looks at it
//! until it is written again, so their cost follows what moves.

use alloc::collections::BTreeSet;
use core::mem::{replace, take};

use depgraph_core::internal::{BitSet, ones};
use glam::{DVec3, Vec3};

use crate::extras::Sparse;
use crate::kernel::Local;
use crate::transforms::{Dirty, Fields, Transforms};
use crate::tree::{Hierarchy, SceneNode};

#[derive(Clone, Copy, Default)]
struct Past {
    /// The local when the last tick began; `None` if the node has jumped since.
    before: Option<Local>,
    /// The local that it is drawn on the way to, if that is known yet.
    after: Option<Local>,
    /// If not, it has a past only until the next tick, because it has changed parents in this one.
    is_interpolated: bool,
    /// Whether it was between two places after the step's last turn.
    was_moving: bool,
    /// If so, `after` is not kept up: it stands for `before` once the tick has ended.
    is_resting: bool,
}

impl Past {
    /// Where it comes from, unless that is where it is. What was written after the tick is drawn
    /// as it is.
    #[inline]
    fn before(&self, now: &Local, has_tick_ended: bool) -> Option<Local> {
        if self.is_resting && has_tick_ended {
            return None;
        }
        let written =
            self.after.as_ref().map_or(Fields::empty(), |after| Fields::differing(after, now));
        Some(written.choose(now, self.before.as_ref()?)).filter(|before| before != now)
    }
}

#[derive(Default)]
pub(crate) struct Interpolation {
    pasts: Sparse<Past>,
    /// The slots that have one, and those of them that do not rest.
    slots: BitSet,
    active: BitSet,
    /// It goes up with every edit of a past.
    revision: u64,
    is_ticking: bool,
    /// Whether the users of parts have had their turn in this tick.
    pub is_late_in_tick: bool,
    /// How far the graph's step has come since its last tick.
    fraction: Option<f32>,
    /// Its stale slots have a past that does not rest, or an ancestor with one.
    below_pasts: Dirty,
    /// The tree's revision and the number of nodes when that was worked out.
    marked_for: Option<(u64, usize)>,
    /// The handles of the teleported nodes whose followers jump in this tick, and in the next.
    teleported: [BTreeSet<u64>; 2],
}

depgraph_core::clone_by_fields!(Interpolation: pasts, slots, active, revision, is_ticking, is_late_in_tick, fraction, below_pasts, marked_for, teleported);

/// A rotation takes the shorter way, and is normalised.
fn blend(from: &Local, to: &Local, fraction: f32) -> Local {
    fn mix<const N: usize>(from: [f32; N], to: [f32; N], fraction: f32) -> [f32; N] {
        core::array::from_fn(|index| from[index] + (to[index] - from[index]) * fraction)
    }
    let dot = |a: [f32; 4], b: [f32; 4]| (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]);
    let mut rotation = to.rotation;
    if from.rotation != rotation {
        let sign = if dot(from.rotation, rotation) < 0.0 { -1.0 } else { 1.0 };
        let mixed = mix(from.rotation.map(|c| c * sign), rotation, fraction);
        let length = libm::sqrtf(dot(mixed, mixed)).max(f32::MIN_POSITIVE);
        rotation = mixed.map(|c| c / length);
    }
    let translation = mix(from.translation, to.translation, fraction);
    Local { rotation, translation, scale: mix(from.scale, to.scale, fraction) }
}

impl Interpolation {
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn is_used(&self) -> bool {
        !self.pasts.items().is_empty()
    }

    /// A node's past, which then no longer rests.
    fn edit(&mut self, node: SceneNode, slot: u32) -> Option<&mut Past> {
        let past = self.pasts.get_mut(node)?;
        if take(&mut past.is_resting) {
            past.after = past.before.filter(|_| !self.is_ticking);
            self.active.insert(slot as usize);
            self.marked_for = None;
        }
        self.revision += 1;
        Some(past)
    }

    fn insert(&mut self, node: SceneNode, slot: u32, past: Past) {
        self.pasts.set(node, Some(past));
        [&mut self.slots, &mut self.active].into_iter().for_each(|set| set.add(slot as usize));
        (self.revision, self.marked_for) = (self.revision + 1, None);
    }

    fn remove_past(&mut self, node: SceneNode, slot: u32) {
        if self.slots.remove(slot as usize) {
            self.pasts.remove(node);
            self.active.remove(slot as usize);
            self.revision += 1;
        }
    }

    pub fn set_interpolated(&mut self, node: SceneNode, slot: u32, is_interpolated: bool) {
        match (self.is_interpolated(node), is_interpolated) {
            (false, true) => {
                let past = self.pasts.get(node).copied().unwrap_or_default();
                self.insert(node, slot, Past { is_interpolated, ..past });
            }
            (true, false) => self.remove_past(node, slot),
            _ => {}
        }
    }

    pub fn is_interpolated(&self, node: SceneNode) -> bool {
        self.pasts.get(node).is_some_and(|past| past.is_interpolated)
    }

    #[inline]
    pub fn remove(&mut self, node: SceneNode, slot: u32) {
        self.remove_past(node, slot);
        self.teleported.iter_mut().for_each(|all| _ = all.remove(&node.to_bits()));
    }

    /// A node's local as it is drawn.
    #[inline]
    pub fn local(&self, node: SceneNode, now: &Local, fraction: f32) -> Local {
        let before = self.before(node, now).filter(|_| fraction != 1.0);
        before.map_or(*now, |before| blend(&before, now, fraction))
    }

    #[inline]
    fn before(&self, node: SceneNode, now: &Local) -> Option<Local> {
        self.pasts.get(node)?.before(now, !self.is_ticking)
    }

    /// The slots whose locals are not drawn as they are. The dirty flags must have been spread.
    pub fn moving(
        &self,
        hierarchy: &Hierarchy,
        transforms: &Transforms,
    ) -> impl Iterator<Item = u32> {
        let written = transforms.written().into_iter().flat_map(BitSet::words);
        let woken = written
            .map(|(word, mask)| (word, mask & self.slots.word(word) & !self.active.word(word)));
        let slots = self
            .active
            .words()
            .chain(woken)
            .flat_map(|(word, mask)| ones(mask).map(move |bit| word * 64 + bit));
        slots
            .filter(|&slot| {
                self.before(hierarchy.nodes()[slot], &transforms.locals()[slot]).is_some()
            })
            .map(|slot| slot as u32)
    }

    /// Ends the rest of the nodes that were written. Due before a tick begins and before it ends.
    pub fn activate_written(&mut self, hierarchy: &Hierarchy, transforms: &mut Transforms) {
        if self.is_used() {
            let written = transforms.collect_written(hierarchy.tree());
            for (word, mask) in written.words() {
                for bit in ones(mask & self.slots.word(word) & !self.active.word(word)) {
                    self.edit(hierarchy.nodes()[word * 64 + bit], (word * 64 + bit) as u32);
                }
            }
            written.clear();
        }
    }

    /// Visits the pasts that do not rest, each with its node and its local. `visit` may put a past to
    /// rest, and says whether to keep it.
    fn visit_active(
        &mut self,
        hierarchy: &Hierarchy,
        locals: &[Local],
        mut visit: impl FnMut(SceneNode, &mut Past, &Local) -> bool,
    ) {
        let mut next = 0;
        while let Some(word) = self.active.next_word(next) {
            for slot in ones(self.active.word(word)).map(|bit| word * 64 + bit) {
                let node = hierarchy.nodes()[slot];
                let Some(past) = self.pasts.get_mut(node) else { continue };
                if !visit(node, past, &locals[slot]) {
                    self.remove_past(node, slot as u32);
                } else if past.is_resting {
                    self.active.remove(slot);
                    self.marked_for = None;
                }
            }
            next = word + 1;
        }
    }

    /// With `has_step`, a graph calls [`visit_redrawn`](Self::visit_redrawn) between the ticks.
    pub fn begin_tick(
        &mut self,
        hierarchy: &Hierarchy,
        transforms: &mut Transforms,
        has_step: bool,
    ) {
        self.activate_written(hierarchy, transforms);
        (self.is_ticking, self.is_late_in_tick, self.fraction) = (true, false, None);
        self.teleported[0] = take(&mut self.teleported[1]);
        self.revision += 1;
        self.visit_active(hierarchy, transforms.locals(), |_, past, now| {
            // An edit may have set it moving since its readers last heard.
            past.was_moving = past.was_moving && has_step || past.before(now, false).is_some();
            (past.before, past.after) = (past.is_interpolated.then_some(*now), None);
            past.is_resting = !past.was_moving;
            // A past that is not to last stays for one more tick, so that its readers hear that it ends.
            past.is_interpolated || past.was_moving
        });
    }

    /// Notes that the graph's step has had its turn, and returns the nodes teleported in its last tick.
    pub fn end_ticks(
        &mut self,
        hierarchy: &Hierarchy,
        transforms: &mut Transforms,
        fraction: f32,
    ) -> impl Iterator<Item = SceneNode> + use<> {
        self.fraction = Some(fraction);
        if self.is_ticking {
            self.activate_written(hierarchy, transforms);
            (self.is_ticking, self.revision) = (false, self.revision + 1);
            self.visit_active(hierarchy, transforms.locals(), |_, past, now| {
                past.after = past.is_interpolated.then_some(*now).or(past.after);
                true
            });
        }
        take(&mut self.teleported[0]).into_iter().map(SceneNode::from_bits)
    }

    /// Once the ticks have ended, visits the nodes that may be drawn elsewhere than at the last call.
    pub fn visit_redrawn(
        &mut self,
        hierarchy: &Hierarchy,
        locals: &[Local],
        mut visit: impl FnMut(SceneNode),
    ) {
        self.visit_active(hierarchy, locals, |node, past, now| {
            let is_moving = past.before(now, true).is_some();
            if replace(&mut past.was_moving, is_moving) || is_moving {
                visit(node);
            }
            true
        });
    }

    /// For a scene that gets another fixed step.
    pub fn forget_fraction(&mut self) {
        self.fraction = None;
    }

    /// The fraction at which the users of parts outside fixed steps see the scene, if that matters.
    #[inline]
    pub fn fraction(&self) -> Option<f32> {
        self.fraction.filter(|_| self.is_used())
    }

    /// Brings [`is_below_past`](Self::is_below_past) up to date, if there is such a fraction.
    pub fn mark(&mut self, hierarchy: &Hierarchy) {
        let (tree, state) = (hierarchy.tree(), (hierarchy.tree().revision(), hierarchy.len()));
        if self.fraction().is_some() && self.marked_for.replace(state) != Some(state) {
            self.below_pasts.grow(tree.len());
            self.below_pasts.spread_stale(tree).clear();
            self.active.words().for_each(|(word, mask)| self.below_pasts.touch_word(word, mask));
            self.below_pasts.spread(tree);
        }
    }

    #[inline]
    pub fn is_below_past(&self, slot: u32) -> bool {
        self.below_pasts.stale().contains(slot as usize)
    }

    /// For a node that has jumped.
    pub fn cut_past(&mut self, node: SceneNode, slot: u32) {
        self.edit(node, slot).into_iter().for_each(|past| past.before = None);
    }

    /// For a node of which only some fields have.
    pub fn cut_fields(&mut self, node: SceneNode, slot: u32, fields: Fields, now: &Local) {
        let before = self.edit(node, slot).and_then(|past| past.before.as_mut());
        before.into_iter().for_each(|before| *before = fields.choose(now, before));
    }

    /// For a node that has jumped, and may have followers.
    pub fn note_teleport(&mut self, node: SceneNode) {
        self.teleported[usize::from(!self.is_ticking || self.is_late_in_tick)]
            .insert(node.to_bits());
    }

    /// For a node that has kept its world under another parent, where it has these two locals. One
    /// that has jumped in this tick still has.
    pub fn carry_past(&mut self, node: SceneNode, slot: u32, before: Local, now: Local) {
        let old = self.edit(node, slot).copied().unwrap_or_default();
        if old.is_interpolated && old.before.is_some() || !old.is_interpolated && before != now {
            let after = (!self.is_ticking || !old.is_interpolated).then_some(now);
            self.insert(node, slot, Past { before: Some(before), after, ..old });
        } else {
            self.cut_past(node, slot);
        }
    }

    /// For a root whose origin has moved the other way.
    pub fn shift_past(&mut self, root: SceneNode, slot: u32, by: DVec3) {
        if let Some(Past { before: Some(Local { translation, .. }), after, .. }) =
            self.edit(root, slot)
        {
            (*translation, *after) =
                ((Vec3::from(*translation).as_dvec3() + by).as_vec3().into(), None);
        }
    }
}
