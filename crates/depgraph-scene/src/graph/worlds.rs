//! The worlds that the users of parts read. Outside a fixed step, those are as they are drawn.

use alloc::vec::Vec;

use glam::Vec3;

use super::SharedScene;
use crate::kernel::{Local, World};
use crate::transforms::Shared;
use crate::tree::TOP;

#[derive(Clone, Copy)]
pub(crate) struct Worlds<'a> {
    pub transforms: Shared<'a>,
    scene: SharedScene<'a>,
    fraction: Option<f32>,
}

impl<'a> Worlds<'a> {
    #[inline(always)]
    pub(super) fn new(scene: SharedScene<'a>, is_in_step: bool) -> Self {
        let fraction = scene.interpolation().fraction().filter(|_| !is_in_step);
        Self { transforms: scene.transforms(), scene, fraction }
    }

    #[inline(always)]
    fn blended(&self, slot: u32) -> Option<World> {
        let fraction = self.fraction.filter(|_| self.scene.interpolation().is_below_past(slot))?;
        Some(self.scene.drawn_world(slot, fraction, true))
    }

    #[inline(always)]
    pub fn world(&self, slot: u32) -> World {
        self.blended(slot).unwrap_or_else(
            #[inline(always)]
            || self.transforms.world(slot),
        )
    }

    #[inline(always)]
    pub fn parent_world(&self, slot: u32) -> World {
        self.world(self.transforms.parent(slot).unwrap_or(TOP))
    }

    /// As [`Shared::unstored_world`].
    #[inline]
    pub fn unstored_world(&self, slot: u32) -> World {
        self.blended(slot).unwrap_or_else(|| self.transforms.unstored_world(slot))
    }

    #[inline(always)]
    pub fn position(&self, slot: u32) -> Vec3 {
        match self.blended(slot) {
            Some(world) => world.to_affine().translation.into(),
            None => self.transforms.position(slot),
        }
    }

    /// The same, from the parent's world.
    #[inline(always)]
    pub fn position_under(&self, slot: u32, parent: &World) -> Vec3 {
        match self.blended(slot) {
            Some(world) => world.to_affine().translation.into(),
            None => self.transforms.position_under(slot, parent),
        }
    }

    /// The local that these worlds are made from.
    pub fn local(&self, slot: u32) -> Local {
        self.scene.drawn_local(slot, self.fraction.unwrap_or(1.0))
    }

    /// The scale of that local.
    #[inline(always)]
    pub fn scale(&self, slot: u32) -> Vec3 {
        match self.fraction {
            Some(_) => self.local(slot).scale.into(),
            None => self.transforms.scale(slot),
        }
    }

    /// A slot and its ancestors, from the slot up.
    pub fn ancestry(&self, slot: u32) -> impl Iterator<Item = u32> {
        self.scene.hierarchy().tree().ancestry(slot)
    }
}

impl SharedScene<'_> {
    fn drawn_local(self, slot: u32, fraction: f32) -> Local {
        self.interpolation().local(
            self.hierarchy().node(slot),
            &self.transforms().local(slot),
            fraction,
        )
    }

    /// It has a view's bits, and stores nothing. With `is_marked`, it stops short of the ancestors
    /// that are known to have no past.
    #[inline(never)]
    pub(super) fn drawn_world(self, slot: u32, fraction: f32, is_marked: bool) -> World {
        let ancestry = self.hierarchy().tree().ancestry(slot);
        let mut path =
            ancestry.take_while(|&slot| !is_marked || self.interpolation().is_below_past(slot));
        let (mut near, mut len) = ([TOP; 64], 0);
        near.iter_mut().zip(&mut path).for_each(|(to, slot)| (*to, len) = (slot, len + 1));
        let far: Vec<_> = if len == near.len() { path.collect() } else { Vec::new() };
        let downwards = near[..len].iter().chain(&far).rev();
        let top = self.transforms().parent_world(downwards.clone().next().copied().unwrap_or(TOP));
        downwards.fold(top, |parent, &slot| parent.times(&self.drawn_local(slot, fraction)))
    }
}
