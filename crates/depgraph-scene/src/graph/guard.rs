//! A running node's access to the parts that it has declared.

use core::fmt;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

use depgraph_core::{Claim, Claims, Divisible, Error, Fields};
use glam::{Affine3A, DVec3, Mat3A, Quat, Vec3};

use super::audit::part_in_words;
use crate::kernel::World;
use crate::math::Transform;
use crate::scene::Scene;
use crate::transforms::{AccessKind, ROTATION, SCALE, Shared, TRANSLATION};
use crate::tree::{SceneNode, Skipped, TOP};

/// An attached scene, for a node that has declared [parts](crate::SceneParts) of it. It comes from
/// [`Context::parts`](depgraph_core::Context::parts).
///
/// Each call checks the declarations. A read is never stale, and has the checkpoint's bits. The
/// pieces of a parallel loop can share it, if each keeps to nodes that no other one moves.
pub struct PartsGuard<'a> {
    claims: Claims<'a, Scene>,
    shared: Shared<'a>,
    /// The last slot that was found in a written subtree, and that subtree's root. It spares a
    /// skeleton's joints the walk up.
    shortcut: AtomicU64,
}

impl Divisible for Scene {
    type Parts<'a> = PartsGuard<'a>;

    #[inline]
    fn parts(claims: Claims<'_, Self>) -> PartsGuard<'_> {
        let shared = Shared::new(&claims, |scene| (scene.hierarchy().tree(), scene.transforms()));
        PartsGuard { claims, shared, shortcut: AtomicU64::new(0) }
    }
}

impl<'a> PartsGuard<'a> {
    /// The node that this one has declared as its [`subject`](depgraph_core::Part::subject), if
    /// that is alive.
    pub fn subject(&self) -> Option<SceneNode> {
        Some(SceneNode::from_bits(self.claims.subject().0))
            .filter(|&subject| self.contains(subject))
    }

    /// [`Scene::contains`]. Like the next five, it needs no declaration.
    pub fn contains(&self, node: SceneNode) -> bool {
        self.claims.extension().contains(node)
    }

    /// [`Scene::parent`].
    pub fn parent(&self, node: SceneNode) -> Result<Option<SceneNode>, Error> {
        self.claims.extension().parent(node)
    }

    /// [`Scene::children`].
    pub fn children(
        &self,
        parent: Option<SceneNode>,
    ) -> Result<impl Iterator<Item = SceneNode>, Error> {
        self.claims.extension().children(parent)
    }

    /// [`Scene::user`].
    pub fn user(&self, node: SceneNode) -> Result<u64, Error> {
        self.claims.extension().user(node)
    }

    /// [`Scene::origin`].
    pub fn origin(&self, node: SceneNode) -> Result<DVec3, Error> {
        Ok(self.claims.extension().extras().origin(self.claims.extension().slot(node)?))
    }

    /// [`Scene::delta_time`].
    pub fn delta_time(&self) -> f32 {
        self.claims.extension().delta_time()
    }

    /// A node's local translation.
    pub fn translation(&self, node: SceneNode) -> Result<Vec3, Error> {
        Ok(self.shared.local(self.readable(node, TRANSLATION)?).translation.into())
    }

    /// A node's local rotation.
    pub fn rotation(&self, node: SceneNode) -> Result<Quat, Error> {
        Ok(Quat::from_array(self.shared.local(self.readable(node, ROTATION)?).rotation))
    }

    /// A node's local scale.
    pub fn scale(&self, node: SceneNode) -> Result<Vec3, Error> {
        Ok(self.shared.local(self.readable(node, SCALE)?).scale.into())
    }

    /// All three.
    pub fn local(&self, node: SceneNode) -> Result<Transform, Error> {
        Ok(self.shared.local(self.readable(node, Fields::OWN)?).into())
    }

    /// The world of a node's parent; the identity for a root.
    pub fn parent_world(&self, node: SceneNode) -> Result<Affine3A, Error> {
        let slot = self.readable(node, Fields::INHERITED)?;
        Ok(self.shared.world(self.claims.extension().hierarchy().tree().parent(slot)).to_affine())
    }

    /// The translation of a node's world.
    pub fn position(&self, node: SceneNode) -> Result<Vec3, Error> {
        let slot = self.readable(node, Fields::INHERITED | TRANSLATION)?;
        Ok(self.unsaved_world(slot).to_affine().translation.into())
    }

    /// The three axes of a node's world, with their scale.
    pub fn orientation(&self, node: SceneNode) -> Result<Mat3A, Error> {
        let slot = self.readable(node, Fields::INHERITED | ROTATION | SCALE)?;
        Ok(self.unsaved_world(slot).to_affine().matrix3)
    }

    /// A node's world.
    pub fn world(&self, node: SceneNode) -> Result<Affine3A, Error> {
        self.saved_world(node).map(World::to_affine)
    }

    /// Sets a node's local translation.
    pub fn set_translation(&self, node: SceneNode, translation: Vec3) -> Result<(), Error> {
        let slot = self.writable(node, TRANSLATION)?;
        self.shared.write(slot, 4, &translation.to_array());
        Ok(())
    }

    /// Sets a node's local rotation.
    pub fn set_rotation(&self, node: SceneNode, rotation: Quat) -> Result<(), Error> {
        let slot = self.writable(node, ROTATION)?;
        self.shared.write(slot, 0, &rotation.to_array());
        Ok(())
    }

    /// Sets a node's local scale.
    pub fn set_scale(&self, node: SceneNode, scale: Vec3) -> Result<(), Error> {
        let slot = self.writable(node, SCALE)?;
        self.shared.write(slot, 7, &scale.to_array());
        Ok(())
    }

    /// Sets all three.
    pub fn set_local(&self, node: SceneNode, local: Transform) -> Result<(), Error> {
        let Transform { translation: t, rotation: r, scale: s } = local;
        let slot = self.writable(node, Fields::OWN)?;
        self.shared.write(slot, 0, &[r.x, r.y, r.z, r.w, t.x, t.y, t.z, s.x, s.y, s.z]);
        Ok(())
    }

    /// [`Scene::set_locals`].
    pub fn set_locals(
        &self,
        items: impl IntoIterator<Item = (SceneNode, Transform)>,
    ) -> Result<(), Error> {
        self.set_each(items, Self::set_local)
    }

    /// [`CleanScene::export_4x4`](crate::CleanScene::export_4x4).
    pub fn export_4x4<'b>(
        &self,
        items: impl IntoIterator<Item = (SceneNode, &'b mut [f32; 16])>,
    ) -> Result<(), Error> {
        self.set_each(items, |parts, node, out| {
            parts.saved_world(node).map(|world| *out = world.to_mat4().to_cols_array())
        })
    }

    /// [`CleanScene::export_3x4`](crate::CleanScene::export_3x4).
    pub fn export_3x4<'b>(
        &self,
        items: impl IntoIterator<Item = (SceneNode, &'b mut [f32; 12])>,
    ) -> Result<(), Error> {
        self.set_each(items, |parts, node, out| {
            parts.saved_world(node).map(|world| *out = world.to_array())
        })
    }

    /// Calls a setter for each item, with a bulk call's way of skipping and reporting.
    #[doc(hidden)]
    pub fn set_each<T>(
        &self,
        items: impl IntoIterator<Item = (SceneNode, T)>,
        mut set: impl FnMut(&Self, SceneNode, T) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut skipped = Skipped::default();
        for (index, (node, value)) in items.into_iter().enumerate() {
            set(self, node, value).unwrap_or_else(|error| skipped.add(index, || error));
        }
        skipped.into_result()
    }

    /// [`Scene::set_world`], for a node that writes the local and reads the parent's world.
    pub fn set_world(&self, node: SceneNode, world: Affine3A) -> Result<bool, Error> {
        let parent = self.parent_world(node)?.as_daffine3();
        let (local, lost_shear) = Transform::under(parent, world.as_daffine3(), node)?;
        self.set_local(node, local).map(|()| lost_shear)
    }

    #[inline]
    fn saved_world(&self, node: SceneNode) -> Result<World, Error> {
        Ok(self.shared.world(self.readable(node, Fields::INHERITED | Fields::OWN)?))
    }

    /// Each part of the product depends only on the same part of the local, so it does not matter
    /// that another node may be writing the rest.
    #[inline]
    fn unsaved_world(&self, slot: u32) -> World {
        self.shared
            .world(self.claims.extension().hierarchy().tree().parent(slot))
            .times(&self.shared.local(slot))
    }

    #[inline]
    fn readable(&self, node: SceneNode, wanted: Fields) -> Result<u32, Error> {
        let slot = self.claims.extension().slot(node)?;
        let mut held = self.held(node);
        let mut next = slot;
        while !held.contains(wanted) {
            let Some((root, _)) = self.written_subtree(next) else {
                return Err(self
                    .claims
                    .refusal(false, part_in_words(self.claims.extension(), wanted, slot)));
            };
            held |= self.held(self.claims.extension().hierarchy().nodes()[root as usize]);
            next = self.claims.extension().hierarchy().tree().parent(root);
        }
        self.claims.extension().transforms().log().note_by(
            self.claims.run_id(),
            AccessKind::Read,
            slot,
            wanted,
        );
        Ok(slot)
    }

    #[inline]
    fn held(&self, node: SceneNode) -> Fields {
        self.claims.on(node.into()).map(Claim::fields).collect()
    }

    #[inline]
    fn writable(&self, node: SceneNode, wanted: Fields) -> Result<u32, Error> {
        let slot = self.claims.extension().slot(node)?;
        let writes = || self.claims.on(node.into()).filter(|claim| claim.is_write());
        if writes().map(Claim::fields).collect::<Fields>().contains(wanted) {
            writes().for_each(|claim| claim.record(claim.fields() & wanted));
        } else if let Some((_, claim)) = self.written_subtree(slot) {
            claim.record(wanted);
        } else {
            return Err(self
                .claims
                .refusal(true, part_in_words(self.claims.extension(), wanted, slot)));
        }
        self.claims.extension().transforms().log().note_by(
            self.claims.run_id(),
            AccessKind::Moved,
            slot,
            wanted,
        );
        Ok(slot)
    }

    /// The root of a subtree that holds `slot` and that this node writes, with that declaration.
    fn written_subtree(&self, slot: u32) -> Option<(u32, Claim<'a>)> {
        let (scene, shortcut) = (self.claims.extension(), self.shortcut.load(Relaxed));
        let mut current = slot;
        while current != TOP {
            current = if current == shortcut as u32 { (shortcut >> 32) as u32 } else { current };
            let mut claims = self.claims.on(scene.hierarchy().nodes()[current as usize].into());
            if let Some(claim) = claims.find(|claim| claim.fields().contains(Fields::BELOW)) {
                self.shortcut.store(u64::from(current) << 32 | u64::from(slot), Relaxed);
                return Some((current, claim));
            }
            current = scene.hierarchy().tree().parent(current);
        }
        None
    }
}

impl fmt::Debug for PartsGuard<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PartsGuard").finish_non_exhaustive()
    }
}
