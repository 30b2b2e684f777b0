//! Drawing between two ticks of a fixed step.

use alloc::collections::BTreeSet;
use core::mem::{replace, take};

use glam::{DVec3, Vec3};

use crate::extras::Sparse;
use crate::kernel::Local;
use crate::transforms::{Dirty, Fields};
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
}

impl Past {
    /// Where it comes from, unless that is where it is. What was written after the tick is drawn
    /// as it is.
    #[inline]
    fn before(&self, now: &Local) -> Option<Local> {
        let written =
            self.after.as_ref().map_or(Fields::empty(), |after| Fields::differing(after, now));
        Some(written.choose(now, self.before.as_ref()?)).filter(|before| before != now)
    }
}

#[derive(Default)]
pub(crate) struct Interpolation {
    pasts: Sparse<Past>,
    /// It goes up with every edit of those.
    revision: u64,
    is_ticking: bool,
    /// Whether the users of parts have had their turn in this tick.
    pub is_late_in_tick: bool,
    /// How far the graph's step has come since its last tick.
    fraction: Option<f32>,
    /// Its stale slots have a past, or an ancestor with one.
    below_pasts: Dirty,
    /// The tree's revision and the number of nodes when that was worked out.
    marked_for: Option<(u64, usize)>,
    /// The handles of the teleported nodes whose followers jump in this tick, and in the next.
    teleported: [BTreeSet<u64>; 2],
}

depgraph_core::clone_by_fields!(Interpolation: pasts, revision, is_ticking, is_late_in_tick, fraction, below_pasts, marked_for, teleported);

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

    fn pasts_mut(&mut self) -> &mut Sparse<Past> {
        self.revision += 1;
        &mut self.pasts
    }

    pub fn set_interpolated(&mut self, node: SceneNode, is_interpolated: bool) {
        if self.is_interpolated(node) != is_interpolated {
            let past =
                Past { is_interpolated, ..self.pasts.get(node).copied().unwrap_or_default() };
            self.pasts_mut().set(node, is_interpolated.then_some(past));
            self.marked_for = None;
        }
    }

    pub fn is_interpolated(&self, node: SceneNode) -> bool {
        self.pasts.get(node).is_some_and(|past| past.is_interpolated)
    }

    #[inline]
    pub fn remove(&mut self, node: SceneNode) {
        self.pasts.remove(node);
        self.teleported.iter_mut().for_each(|all| _ = all.remove(&node.to_bits()));
    }

    /// A node's local as it is drawn.
    #[inline]
    pub fn local(&self, node: SceneNode, now: &Local, fraction: f32) -> Local {
        let before =
            self.pasts.get(node).filter(|_| fraction != 1.0).and_then(|past| past.before(now));
        before.map_or(*now, |before| blend(&before, now, fraction))
    }

    /// The slots whose locals are not drawn as they are.
    pub fn moving(&self, hierarchy: &Hierarchy, locals: &[Local]) -> impl Iterator<Item = u32> {
        self.pasts.items().iter().filter_map(|(node, past)| {
            hierarchy.find(*node).filter(|&slot| past.before(&locals[slot as usize]).is_some())
        })
    }

    pub fn begin_tick(&mut self, hierarchy: &Hierarchy, locals: &[Local]) {
        (self.is_ticking, self.is_late_in_tick, self.fraction) = (true, false, None);
        self.teleported[0] = take(&mut self.teleported[1]);
        // A past that is not to last stays for one more tick, so that its readers hear that it ends.
        self.pasts_mut().retain(|node, past| {
            let local = hierarchy.find(node).map(|slot| locals[slot as usize]);
            // An edit may have set it moving since its readers last heard.
            past.was_moving =
                past.was_moving || local.is_some_and(|now| past.before(&now).is_some());
            (past.before, past.after) = (local.filter(|_| past.is_interpolated), None);
            past.is_interpolated || past.was_moving
        });
    }

    /// Notes that the graph's step has had its turn, and returns the nodes teleported in its last tick.
    pub fn end_ticks(
        &mut self,
        hierarchy: &Hierarchy,
        locals: &[Local],
        fraction: f32,
    ) -> impl Iterator<Item = SceneNode> + use<> {
        self.fraction = Some(fraction);
        if take(&mut self.is_ticking) {
            for (node, past) in self.pasts_mut().iter_mut().filter(|it| it.1.is_interpolated) {
                past.after = hierarchy.find(node).map(|slot| locals[slot as usize]);
            }
        }
        take(&mut self.teleported[0]).into_iter().map(SceneNode::from_bits)
    }

    /// Visits the nodes that may be drawn elsewhere than at the last call.
    pub fn visit_redrawn(
        &mut self,
        hierarchy: &Hierarchy,
        locals: &[Local],
        mut visit: impl FnMut(SceneNode),
    ) {
        for (node, past) in self.pasts.iter_mut() {
            let is_moving = hierarchy
                .find(node)
                .is_some_and(|slot| past.before(&locals[slot as usize]).is_some());
            if replace(&mut past.was_moving, is_moving) || is_moving {
                visit(node);
            }
        }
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
            let slots = self.pasts.items().iter().filter_map(|item| hierarchy.find(item.0));
            slots.for_each(|slot| self.below_pasts.touch(slot));
            self.below_pasts.spread(tree);
        }
    }

    #[inline]
    pub fn is_below_past(&self, slot: u32) -> bool {
        self.below_pasts.stale().contains(slot as usize)
    }

    /// For a node that has jumped.
    pub fn cut_past(&mut self, node: SceneNode) {
        self.pasts_mut().get_mut(node).into_iter().for_each(|past| past.before = None);
    }

    /// For a node of which only some fields have.
    pub fn cut_fields(&mut self, node: SceneNode, fields: Fields, now: &Local) {
        let before = self.pasts_mut().get_mut(node).and_then(|past| past.before.as_mut());
        before.into_iter().for_each(|before| *before = fields.choose(now, before));
    }

    /// For a node that has jumped, and may have followers.
    pub fn note_teleport(&mut self, node: SceneNode) {
        self.teleported[usize::from(!self.is_ticking || self.is_late_in_tick)]
            .insert(node.to_bits());
    }

    /// For a node that has kept its world under another parent, where it has these two locals. One
    /// that has jumped in this tick still has.
    pub fn carry_past(&mut self, node: SceneNode, before: Local, now: Local) {
        let old = self.pasts.get(node).copied().unwrap_or_default();
        if old.is_interpolated && old.before.is_some() || !old.is_interpolated && before != now {
            let after = (!self.is_ticking || !old.is_interpolated).then_some(now);
            self.pasts_mut().set(node, Some(Past { before: Some(before), after, ..old }));
            self.marked_for = None;
        } else {
            self.cut_past(node);
        }
    }

    /// For a root whose origin has moved the other way.
    pub fn shift_past(&mut self, root: SceneNode, by: DVec3) {
        if let Some(Past { before: Some(Local { translation, .. }), after, .. }) =
            self.pasts_mut().get_mut(root)
        {
            (*translation, *after) =
                ((Vec3::from(*translation).as_dvec3() + by).as_vec3().into(), None);
        }
    }
}
