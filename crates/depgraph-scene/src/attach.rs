//! A scene inside a graph.

use alloc::sync::Arc;
use core::fmt;
use core::ops::{Deref, DerefMut};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use depgraph_core::storage::Issuer;
use depgraph_core::{Edits, Extension, Workers};

use crate::{CleanScene, Error, Scene, SceneNode, Transform};

/// Attach a scene with [`Graph::attach`](depgraph_core::Graph::attach).
///
/// ```
/// use depgraph_core::Graph;
/// use depgraph_scene::{Scene, Transform, glam::Vec3};
///
/// let mut graph = Graph::new();
/// let world = graph.attach("world", Scene::new())?;
/// let car = graph.get_mut(world)?.spawn(None, Transform::IDENTITY)?;
///
/// graph.node("render").reads(world).add(move |f| {
///     assert_eq!(f.get(world).world(car).unwrap().translation.x, 33.0);
/// })?;
/// graph.node("drive").writes(world).add(move |f| {
///     f.get_mut(world).set_translation(car, Vec3::X * 33.0).unwrap();
/// })?;
/// graph.run()?;
/// # Ok::<(), depgraph_core::Error>(())
/// ```
impl Extension for Scene {
    type View<'a> = CleanScene<'a>;
    type Guard<'a> = SceneGuard<'a>;
    type Queue<'a> = SceneQueue<'a>;
    type Remote = Remote;

    fn view(&self) -> Option<CleanScene<'_>> {
        self.as_clean()
    }

    fn guard<'a>(&'a mut self, edits: Option<Edits<'a, Self>>) -> SceneGuard<'a> {
        self.is_lent.store(edits.is_some(), Relaxed);
        let in_frame = edits.map(|edits| (edits, Arc::clone(&self.is_lent)));
        SceneGuard { scene: self, in_frame }
    }

    fn remote(&self) -> Remote {
        Remote(self.handles.issuer().clone())
    }

    fn queue<'a>(remote: &'a Remote, edits: Edits<'a, Self>) -> SceneQueue<'a> {
        SceneQueue { issuer: &remote.0, edits }
    }

    fn settle(&mut self) -> u64 {
        self.checkpoint();
        // The container's tag tells a scene from one that has been swapped in for it.
        (self.computed + self.despawned) ^ self.handles.tag() << 48
    }

    fn set_workers(&mut self, workers: &Workers) {
        self.workers = workers.clone();
    }
}

pub struct Remote(Issuer);

/// An attached scene, for a writer or for the caller. It gives the whole [`Scene`].
///
/// During a frame, despawning and reparenting are queued with the graph's edits, and their errors
/// come with the frame's. Everything else takes effect at once.
#[derive(Debug)]
pub struct SceneGuard<'a> {
    scene: &'a mut Scene,
    in_frame: Option<(Edits<'a, Scene>, Arc<AtomicBool>)>,
}

impl SceneGuard<'_> {
    /// [`Scene::despawn`], queued during a frame.
    pub fn despawn(&mut self, node: SceneNode) -> Result<(), Error> {
        self.restructure(move |scene| scene.despawn(node))
    }

    /// [`Scene::set_parent`], queued during a frame.
    pub fn set_parent(&mut self, node: SceneNode, parent: Option<SceneNode>) -> Result<(), Error> {
        self.restructure(move |scene| scene.set_parent(node, parent))
    }

    fn restructure(
        &mut self,
        edit: impl FnOnce(&mut Scene) -> Result<(), Error> + Send + 'static,
    ) -> Result<(), Error> {
        match &self.in_frame {
            Some((edits, _)) => edits.push(edit),
            None => edit(self.scene)?,
        }
        Ok(())
    }
}

impl Deref for SceneGuard<'_> {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        self.scene
    }
}

impl DerefMut for SceneGuard<'_> {
    fn deref_mut(&mut self) -> &mut Scene {
        self.scene
    }
}

impl Drop for SceneGuard<'_> {
    fn drop(&mut self) {
        if let Some((_, is_lent)) = &self.in_frame {
            is_lent.store(false, Relaxed);
        }
    }
}

/// An attached scene, for any node, from [`Context::queue`](depgraph_core::Context::queue).
///
/// Each edit is applied or refused after the frame or tick, in the order of the nodes.
pub struct SceneQueue<'a> {
    issuer: &'a Issuer,
    edits: Edits<'a, Scene>,
}

impl SceneQueue<'_> {
    /// Queues [`Scene::spawn`]. The handle can be used in other queued edits at once.
    pub fn spawn(&self, parent: Option<SceneNode>, local: Transform) -> Result<SceneNode, Error> {
        let node = SceneNode(self.issuer.issue()?);
        self.edits.push(move |scene| {
            if !scene.handles.is_pending(node.0) {
                return Err(scene.refusal(node));
            }
            let parent = scene.slot_or_top(parent).inspect_err(|_| scene.handles.remove(node.0))?;
            scene.push(node, parent, local.into());
            Ok(())
        });
        Ok(node)
    }

    /// Queues [`Scene::despawn`].
    pub fn despawn(&self, node: SceneNode) {
        self.edits.push(move |scene| scene.despawn(node));
    }

    /// Queues [`Scene::set_parent`].
    pub fn set_parent(&self, node: SceneNode, parent: Option<SceneNode>) {
        self.edits.push(move |scene| scene.set_parent(node, parent));
    }
}

impl fmt::Debug for SceneQueue<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SceneQueue").field(&self.edits).finish()
    }
}
