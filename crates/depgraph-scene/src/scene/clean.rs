//! Reading a scene in which no world is out of date.

use core::ops::Deref;

use depgraph_core::Error;
use glam::Affine3A;

use super::Scene;
use crate::kernel::World;
use crate::transforms::{AccessKind, Changes, Fields, Tracker};
use crate::tree::{SceneNode, Skipped};

/// A scene whose worlds and states are all up to date, so that any number of threads can read them.
///
/// It comes from [`Scene::checkpoint`], and is what a graph's readers get.
#[derive(Clone, Copy, Debug)]
pub struct CleanScene<'a>(&'a Scene);

impl<'a> CleanScene<'a> {
    pub(super) fn new(scene: &'a Scene) -> Self {
        Self(scene)
    }

    pub(super) fn scene(self) -> &'a Scene {
        self.0
    }

    /// A node's world transform.
    #[inline]
    pub fn world(self, node: SceneNode) -> Result<Affine3A, Error> {
        let slot = self.0.slot(node)?;
        self.transforms.log().note(AccessKind::Read, slot, Fields::WORLD);
        Ok(self.0.transforms.worlds()[slot as usize].to_affine())
    }

    /// Writes each node's world as a column-major 4x4 matrix.
    ///
    /// Like every bulk call, it skips a bad handle, does the rest, and reports the first one.
    #[inline]
    pub fn export_4x4<'b>(
        self,
        items: impl IntoIterator<Item = (SceneNode, &'b mut [f32; 16])>,
    ) -> Result<(), Error> {
        self.export(items, |world| world.to_mat4().to_cols_array())
    }

    /// Writes each node's world as three rows of four, as GPUs take it: the translation is last.
    #[inline]
    pub fn export_3x4<'b>(
        self,
        items: impl IntoIterator<Item = (SceneNode, &'b mut [f32; 12])>,
    ) -> Result<(), Error> {
        self.export(items, World::to_array)
    }

    /// What has moved, appeared or gone since `tracker` last asked.
    pub fn changes(self, tracker: &mut Tracker) -> Result<Changes<'_>, Error> {
        self.0.transforms.trackers().collect(tracker, &self.0.hierarchy)
    }

    /// Not inlined, so that the loop has the registers to itself.
    #[inline(never)]
    fn export<'b, T: 'b>(
        self,
        items: impl IntoIterator<Item = (SceneNode, &'b mut T)>,
        convert: impl Fn(World) -> T,
    ) -> Result<(), Error> {
        let (slot_of, worlds) = (self.0.hierarchy.handles().lookup(), self.0.transforms.worlds());
        let (mut skipped, holder) = (Skipped::default(), self.transforms.log().holder());
        for (index, (node, out)) in items.into_iter().enumerate() {
            match slot_of(node.to_bits()) {
                Some(slot) => {
                    self.transforms.log().note_by(holder, AccessKind::Read, slot, Fields::WORLD);
                    *out = convert(worlds[slot as usize]);
                }
                None => skipped.add(index, move || self.0.hierarchy.refusal(node)),
            }
        }
        skipped.into_result()
    }
}

impl Deref for CleanScene<'_> {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        self.0
    }
}
