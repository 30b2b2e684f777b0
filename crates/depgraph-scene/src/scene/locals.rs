//! Reading and writing locals.

use depgraph_core::Error;
use glam::{Quat, Vec3};

use super::Scene;
use crate::kernel::Local;
use crate::math::Transform;
use crate::transforms::{AccessKind, Fields};
use crate::tree::SceneNode;

impl Scene {
    /// A node's transform relative to its parent.
    #[inline]
    pub fn local(&self, node: SceneNode) -> Result<Transform, Error> {
        let slot = self.slot(node)?;
        self.transforms.log().note(AccessKind::Read, slot, Fields::OWN);
        Ok(self.transforms.locals()[slot as usize].into())
    }

    /// Its translation alone.
    pub fn translation(&self, node: SceneNode) -> Result<Vec3, Error> {
        self.local(node).map(|local| local.translation)
    }

    /// Its rotation alone.
    pub fn rotation(&self, node: SceneNode) -> Result<Quat, Error> {
        self.local(node).map(|local| local.rotation)
    }

    /// Its scale alone.
    pub fn scale(&self, node: SceneNode) -> Result<Vec3, Error> {
        self.local(node).map(|local| local.scale)
    }

    /// Sets a node's transform relative to its parent. For many, see [`set_locals`](Self::set_locals).
    #[inline(always)]
    pub fn set_local(&mut self, node: SceneNode, local: Transform) -> Result<(), Error> {
        self.touch(node, Fields::OWN).map(|stored| *stored = local.into())
    }

    /// Sets one part of a local.
    #[inline(always)]
    pub fn set_translation(&mut self, node: SceneNode, translation: Vec3) -> Result<(), Error> {
        self.touch(node, Fields::TRANSLATION).map(|stored| stored.translation = translation.into())
    }

    /// Sets one part of a local.
    #[inline(always)]
    pub fn set_rotation(&mut self, node: SceneNode, rotation: Quat) -> Result<(), Error> {
        self.touch(node, Fields::ROTATION).map(|stored| stored.rotation = rotation.into())
    }

    /// Sets one part of a local.
    #[inline(always)]
    pub fn set_scale(&mut self, node: SceneNode, scale: Vec3) -> Result<(), Error> {
        self.touch(node, Fields::SCALE).map(|stored| stored.scale = scale.into())
    }

    /// Sets many locals. It is quickest if nodes that were spawned together are listed together.
    ///
    /// Like every bulk call, it skips a bad handle, does the rest, and reports the first one.
    #[inline]
    pub fn set_locals(
        &mut self,
        items: impl IntoIterator<Item = (SceneNode, Transform)>,
    ) -> Result<(), Error> {
        self.transforms
            .write(&self.hierarchy, items, Fields::OWN, |local, value| *local = value.into())
    }

    /// Sets one part of many locals.
    #[inline]
    pub fn set_translations(
        &mut self,
        items: impl IntoIterator<Item = (SceneNode, Vec3)>,
    ) -> Result<(), Error> {
        self.transforms.write(&self.hierarchy, items, Fields::TRANSLATION, |local, value| {
            local.translation = value.into()
        })
    }

    /// Sets one part of many locals.
    #[inline]
    pub fn set_rotations(
        &mut self,
        items: impl IntoIterator<Item = (SceneNode, Quat)>,
    ) -> Result<(), Error> {
        self.transforms.write(&self.hierarchy, items, Fields::ROTATION, |local, value| {
            local.rotation = value.into()
        })
    }

    /// Sets one part of many locals.
    #[inline]
    pub fn set_scales(
        &mut self,
        items: impl IntoIterator<Item = (SceneNode, Vec3)>,
    ) -> Result<(), Error> {
        self.transforms
            .write(&self.hierarchy, items, Fields::SCALE, |local, value| local.scale = value.into())
    }

    /// [`set_locals`](Self::set_locals), which gives `nodes[index]` the value of `local(index)`.
    ///
    /// If there are many, and they are mostly in the order in which they were spawned, the scene's
    /// workers share the calls. So this is the quickest way to pose a crowd.
    #[inline]
    pub fn set_locals_with(
        &mut self,
        nodes: &[SceneNode],
        local: impl Fn(usize) -> Transform + Sync,
    ) -> Result<(), Error> {
        self.transforms.write_with(&self.hierarchy, nodes, local)
    }

    #[inline]
    fn touch(&mut self, node: SceneNode, fields: Fields) -> Result<&mut Local, Error> {
        self.slot(node).map(|slot| self.transforms.touch(slot, fields))
    }
}
