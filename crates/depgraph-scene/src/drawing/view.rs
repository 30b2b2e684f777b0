//! A scene as one camera sees it: relative to that camera, and between two ticks.

use alloc::{format, vec::Vec};
use core::fmt;

use depgraph_core::{Error, ErrorKind};
use glam::{Affine3A, DVec3, Vec3};

use super::{Source, index::Candidates};
use crate::kernel::World;
use crate::math::Frustum;
use crate::transforms::Dirty;
use crate::tree::{SceneNode, Skipped};

/// From where and when a scene is seen. Start from the default, which shows it as it is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// The point that worlds, the frustum and the eye are relative to. In a large world, the camera.
    pub origin: DVec3,
    /// How far interpolated nodes have come, from 0 before the last tick to 1 (the default) after.
    pub fraction: f32,
    /// What culling keeps; by default everything.
    pub frustum: Option<Frustum>,
    /// The point from which levels of detail measure the distance to a node's position.
    pub eye: Vec3,
    /// Culling keeps the nodes that are in one of these layers; by default, in any.
    pub layers: u32,
    /// A node keeps its level of detail until it is past a limit by this share of it. By default, 0.
    pub hysteresis: f32,
}

impl Default for View {
    fn default() -> Self {
        let (origin, eye) = (DVec3::ZERO, Vec3::ZERO);
        Self { origin, fraction: 1.0, frustum: None, eye, layers: !0, hysteresis: 0.0 }
    }
}

impl View {
    /// Makes a world that is relative to `origin` relative to the view's.
    #[inline]
    pub(crate) fn rebase(&self, mut world: World, origin: DVec3) -> World {
        let shift = origin - self.origin;
        if shift != DVec3::ZERO {
            for (row, shift) in world.0.iter_mut().zip(shift.to_array()) {
                row.w = (f64::from(row.w) + shift) as f32;
            }
        }
        world
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let Self { origin, fraction, eye, hysteresis, .. } = self;
        let message = if !origin.is_finite() || !eye.is_finite() {
            format!("a view's origin and eye must be finite, not {origin} and {eye}")
        } else if !(0.0..=1.0).contains(fraction) {
            format!("a view's fraction must be from 0 to 1, not {fraction}")
        } else if !(0.0..1.0).contains(hysteresis) {
            format!("a view's hysteresis must be at least 0 and below 1, not {hysteresis}")
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Invalid, message))
    }
}

/// What one camera remembers between frames: each node's level of detail, and room to work in.
#[derive(Default)]
pub struct Viewer {
    /// By a handle's index.
    levels: Vec<(SceneNode, u32)>,
    /// Its stale slots are those whose world is in `worlds`.
    pub(super) blended: Dirty,
    worlds: Vec<World>,
    /// What those were made from, so that asking again costs nothing until something changes.
    blended_from: Option<((u64, u64), [u64; 2], f32)>,
    scratch: Vec<u32>,
    pub(super) candidates: Vec<Candidates>,
}

impl Viewer {
    /// One that has seen nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// It costs in proportion to the interpolated nodes that move, and to what hangs from them.
    fn blend(&mut self, scene: Source<'_>, fraction: f32) {
        let counts = [scene.transforms.computed(), scene.hierarchy.tree().revision()];
        let source = ((scene.drawing.identity, scene.interpolation.revision()), counts, fraction);
        if self.blended_from.replace(source) == Some(source) {
            return;
        }
        let (interpolation, blended) = (scene.interpolation, &mut self.blended);
        blended.spread_stale(scene.hierarchy.tree()).clear();
        if fraction == 1.0 || !interpolation.is_used() {
            return;
        }
        blended.grow(scene.hierarchy.tree().len());
        self.worlds.resize(scene.hierarchy.tree().len(), World::IDENTITY);
        interpolation
            .moving(scene.hierarchy, scene.transforms)
            .for_each(|slot| blended.touch(slot));
        let blended = blended.spread_stale(scene.hierarchy.tree());
        scene.hierarchy.tree().drain_parents_first(blended, &mut self.scratch);
        for slot in self.scratch.drain(..).map(|slot| slot as usize) {
            blended.insert(slot);
            let (now, parent) =
                (&scene.transforms.locals()[slot], scene.hierarchy.tree().parents()[slot] as usize);

            let parent = if blended.contains(parent) {
                self.worlds[parent]
            } else {
                scene.transforms.worlds()[parent]
            };
            self.worlds[slot] =
                parent.times(&interpolation.local(scene.hierarchy.nodes()[slot], now, fraction));
        }
    }
}

impl fmt::Debug for Viewer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Viewer").finish_non_exhaustive()
    }
}

impl fmt::Debug for ViewedScene<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ViewedScene").field("view", &self.view).finish_non_exhaustive()
    }
}

/// A clean scene through a [`View`].
pub struct ViewedScene<'a> {
    pub(super) scene: Source<'a>,
    pub(super) view: View,
    pub(super) viewer: &'a mut Viewer,
}

impl<'a> ViewedScene<'a> {
    pub(crate) fn new(
        scene: Source<'a>,
        view: &View,
        viewer: &'a mut Viewer,
    ) -> Result<Self, Error> {
        view.check()?;
        viewer.blend(scene, view.fraction);
        Ok(ViewedScene { scene, view: *view, viewer })
    }
}

impl ViewedScene<'_> {
    /// A node's world, interpolated, and relative to the view's origin.
    pub fn world(&self, node: SceneNode) -> Result<Affine3A, Error> {
        Ok(self.world_at(self.scene.hierarchy.slot(node)?).to_affine())
    }

    /// [`CleanScene::export_4x4`](crate::CleanScene::export_4x4), of those worlds.
    pub fn export_4x4<'b>(
        &self,
        items: impl IntoIterator<Item = (SceneNode, &'b mut [f32; 16])>,
    ) -> Result<(), Error> {
        self.export(items, |world| world.to_mat4().to_cols_array())
    }

    /// [`CleanScene::export_3x4`](crate::CleanScene::export_3x4), of those worlds.
    pub fn export_3x4<'b>(
        &self,
        items: impl IntoIterator<Item = (SceneNode, &'b mut [f32; 12])>,
    ) -> Result<(), Error> {
        self.export(items, World::to_array)
    }

    fn export<'b, T: 'b>(
        &self,
        items: impl IntoIterator<Item = (SceneNode, &'b mut T)>,
        convert: impl Fn(World) -> T,
    ) -> Result<(), Error> {
        let mut skipped = Skipped::default();
        for (index, (node, out)) in items.into_iter().enumerate() {
            match self.scene.hierarchy.slot(node) {
                Ok(slot) => *out = convert(self.world_at(slot)),
                Err(error) => skipped.add(index, || error),
            }
        }
        skipped.into_result()
    }

    #[inline]
    pub(super) fn world_at(&self, slot: u32) -> World {
        let is_blended = self.viewer.blended.stale().contains(slot as usize);
        let worlds: &[World] =
            if is_blended { &self.viewer.worlds } else { self.scene.transforms.worlds() };
        self.view.rebase(worlds[slot as usize], self.scene.extras.origin(slot))
    }

    /// The level that a node was last seen at, for the caller to update.
    #[inline]
    pub(super) fn last_level(&mut self, node: SceneNode, new: u32) -> &mut u32 {
        let levels = &mut self.viewer.levels;
        if node.index() >= levels.len() {
            levels.resize(node.index() + 1, Default::default());
        }
        let (known, level) = &mut levels[node.index()];
        if core::mem::replace(known, node) != node {
            *level = new;
        }
        level
    }
}
