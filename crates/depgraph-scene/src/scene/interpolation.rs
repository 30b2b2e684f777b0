//! Which nodes are drawn between two ticks, and from where.

use alloc::vec::Vec;

use depgraph_core::{Error, Node};
use glam::DAffine3;

use super::Scene;
use crate::drawing::Interpolation;
use crate::kernel::World;
use crate::transforms::Fields;
use crate::tree::SceneNode;

impl Scene {
    /// Makes a [`View`](crate::View) show a node between its local before the last tick and its
    /// present one, from the next tick on. Its descendants follow with no setting of their own.
    pub fn set_interpolated(
        &mut self,
        node: SceneNode,
        is_interpolated: bool,
    ) -> Result<(), Error> {
        let slot = self.slot(node)?;
        if !is_interpolated && self.interpolation.is_interpolated(node) {
            self.wake_drawn_readers(slot);
        }
        self.interpolation.set_interpolated(node, slot, is_interpolated);
        Ok(())
    }

    /// Whether it does.
    pub fn is_interpolated(&self, node: SceneNode) -> Result<bool, Error> {
        self.slot(node).map(|_| self.interpolation.is_interpolated(node))
    }

    /// Notes the locals of the interpolated nodes. Call it before each tick of your own loop.
    pub fn begin_tick(&mut self) {
        self.interpolation.begin_tick(
            &self.hierarchy,
            &mut self.transforms,
            self.fixed_step.is_some(),
        );
    }

    /// Shows a node and its descendants with no streak until the next tick, however their locals
    /// are set before or after this call. Constraints that follow them rigidly jump too.
    pub fn teleport(&mut self, node: SceneNode) -> Result<(), Error> {
        if !self.is_forgiven(node) {
            self.cut_pasts(node)?;
            self.note_jump(node);
            self.wake_drawn_readers(self.slot(node)?);
        }
        Ok(())
    }

    /// Has those who read a node as it is drawn look again.
    fn wake_drawn_readers(&mut self, slot: u32) {
        if self.interpolation.fraction().is_some() {
            self.transforms.touch(slot, Fields::INHERITED);
        }
    }
}

/// What a graph needs of that.
impl Scene {
    #[inline]
    pub(crate) fn interpolation(&self) -> &Interpolation {
        &self.interpolation
    }

    /// The step before whose ticks the graph calls [`begin_tick`](Self::begin_tick).
    pub(crate) fn ticking_step(&self) -> Option<Node> {
        self.fixed_step
    }

    pub(crate) fn set_ticking_step(&mut self, step: Option<Node>) {
        if core::mem::replace(&mut self.fixed_step, step) != step {
            self.interpolation.activate_written(&self.hierarchy, &mut self.transforms);
            let moving = self.interpolation.moving(&self.hierarchy, &self.transforms);
            Vec::from_iter(moving).into_iter().for_each(|slot| self.wake_drawn_readers(slot));
            self.interpolation.forget_fraction();
        }
    }

    /// Returns the nodes that were teleported in the last tick.
    pub(crate) fn end_ticks(&mut self, fraction: f32) -> impl Iterator<Item = SceneNode> + use<> {
        self.interpolation.end_ticks(&self.hierarchy, &mut self.transforms, fraction)
    }

    /// Prepares for users of parts that read the scene as it is drawn.
    pub(crate) fn share_pasts(&mut self) {
        self.interpolation.mark(&self.hierarchy);
        self.set_late_in_tick(true);
    }

    pub(crate) fn set_late_in_tick(&mut self, is_late: bool) {
        self.interpolation.is_late_in_tick = is_late;
    }

    pub(crate) fn visit_redrawn(&mut self, visit: impl FnMut(SceneNode)) {
        self.interpolation.visit_redrawn(&self.hierarchy, self.transforms.locals(), visit);
    }

    pub(crate) fn cut_pasts(&mut self, root: SceneNode) -> Result<(), Error> {
        self.hierarchy.tree().walk(self.slot(root)?, |slot| {
            self.interpolation.cut_past(self.hierarchy.node(slot), slot);
            true
        });
        self.edits += 1;
        Ok(())
    }

    pub(crate) fn cut_fields(&mut self, node: SceneNode, fields: Fields) {
        if let Some(slot) = self.hierarchy.find(node) {
            self.interpolation.cut_fields(
                node,
                slot,
                fields,
                &self.transforms.locals()[slot as usize],
            );
        }
    }

    pub(super) fn note_jump(&mut self, node: SceneNode) {
        if self.fixed_step.is_some() {
            self.interpolation.note_teleport(node);
        }
    }

    /// A slot's world when the last tick began, or `None` if neither it nor an ancestor was elsewhere.
    pub(super) fn past_world(&self, slot: u32) -> Option<DAffine3> {
        let locals = |slot: u32| {
            let now = self.transforms.locals()[slot as usize];
            (self.interpolation.local(self.hierarchy.node(slot), &now, 0.0), now)
        };
        let ancestry = self.hierarchy.tree().ancestry(slot).map(locals);
        if !self.interpolation.is_used() || ancestry.clone().all(|(before, now)| before == now) {
            return None;
        }
        let world = Vec::from_iter(ancestry)
            .iter()
            .rfold(World::IDENTITY, |parent, it| parent.times(&it.0));
        Some(world.to_affine().as_daffine3())
    }
}
