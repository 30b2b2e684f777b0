//! Editing a scene from any node.

use core::fmt;

use depgraph_core::Error;
use depgraph_core::internal::{Edits, Effect, Issuer};

use super::SceneGuard;
use crate::math::Transform;
use crate::scene::{Keep, Scene};
use crate::tree::SceneNode;

/// An attached scene, for any node, from [`Context::queue`](depgraph_core::Context::queue).
///
/// Each edit is applied or refused by the end of the frame or tick, in the order of the nodes. Those
/// of a node that writes the scene keep their order among its writes, and come before the readers.
pub struct SceneQueue<'a> {
    issuer: &'a Issuer,
    edits: Edits<'a, Scene>,
}

impl<'a> SceneQueue<'a> {
    pub(super) fn new(issuer: &'a Issuer, edits: Edits<'a, Scene>) -> Self {
        Self { issuer, edits }
    }

    /// Queues [`Scene::spawn`]. The handle can be used in other queued edits at once.
    pub fn spawn(&self, parent: Option<SceneNode>, local: Transform) -> Result<SceneNode, Error> {
        let node = SceneNode::from_bits(self.issuer.issue()?);
        self.push(Effect::Adds, move |scene| scene.spawn_queued(node, parent, local));
        Ok(node)
    }

    /// Queues [`Scene::despawn`], which comes after the other edits. Twice is once.
    pub fn despawn(&self, node: SceneNode) {
        self.edits.remove(node.into());
    }

    /// Queues [`Scene::despawn_keeping_children`].
    pub fn despawn_keeping_children(&self, node: SceneNode, keep: Keep) {
        self.push(Effect::Restructures, move |scene| scene.despawn_keeping_children(node, keep));
    }

    /// Queues [`Scene::set_parent`].
    pub fn set_parent(&self, node: SceneNode, parent: Option<SceneNode>) {
        self.set_parent_keeping(node, parent, Keep::Local);
    }

    /// Queues [`Scene::set_parent_keeping`].
    pub fn set_parent_keeping(&self, node: SceneNode, parent: Option<SceneNode>, keep: Keep) {
        self.push(Effect::Restructures, move |scene| scene.set_parent_keeping(node, parent, keep));
    }

    /// Queues [`Scene::teleport`].
    pub fn teleport(&self, node: SceneNode) {
        self.push(Effect::Moves, move |scene| scene.teleport(node));
    }

    /// Queues any other edit, such as hiding a node or giving a new one its representations.
    pub fn edit(&self, edit: impl FnOnce(&mut Scene) -> Result<(), Error> + Send + 'static) {
        self.push(Effect::Moves, |scene| edit(scene));
    }

    fn push(
        &self,
        effect: Effect,
        edit: impl FnOnce(&mut SceneGuard<'_>) -> Result<(), Error> + Send + 'static,
    ) {
        self.edits.push(effect, |access| edit(&mut SceneGuard::new(access)));
    }
}

impl fmt::Debug for SceneQueue<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SceneQueue").field(&self.edits).finish()
    }
}
