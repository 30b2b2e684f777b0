//! A scene inside a graph.

use alloc::{boxed::Box, sync::Arc, vec::Vec};
use core::fmt;
use core::ops::{Deref, DerefMut};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use depgraph_core::internal::Issuer;
use depgraph_core::internal::{Attachment, Auditor, Edits, Parts, Workers, WriteAccess};
use depgraph_core::{Error, Extension, Node};

use super::{Tables, audit::Audit};
use crate::math::Transform;
use crate::scene::{CleanScene, Keep, Move, Scene};
use crate::tree::SceneNode;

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
    fn view(&self) -> Option<CleanScene<'_>> {
        self.as_clean()
    }

    fn guard(mut loan: WriteAccess<'_, Self>) -> SceneGuard<'_> {
        loan.merge_flags();
        let holder = loan.run_id();
        loan.transforms_mut().1.set_holder(holder);
        loan.is_lent().store(loan.is_in_frame(), Relaxed);
        SceneGuard { is_lent: loan.is_in_frame().then(|| Arc::clone(loan.is_lent())), loan }
    }

    fn queue<'a>(issuer: Option<&'a Issuer>, edits: Edits<'a, Self>) -> SceneQueue<'a> {
        SceneQueue { issuer: issuer.expect("a scene has an issuer"), edits }
    }
}

impl Attachment for Scene {
    fn issuer(&self) -> Option<&Issuer> {
        Some(self.hierarchy().handles().issuer())
    }

    fn new_parts(&self) -> Option<Box<dyn Parts>> {
        Some(Box::<Tables>::default())
    }

    fn settle(&mut self) -> u64 {
        self.merge_flags();
        self.checkpoint();
        self.version()
    }

    fn set_workers(&mut self, workers: &Workers) {
        self.transforms_mut().1.set_workers(workers.clone());
    }

    fn begin_tick(&mut self, step: Node) {
        if *self.fixed_step_mut() == Some(step) {
            self.begin_tick();
        }
    }

    fn audit(&self, auditor: &mut dyn Auditor) {
        Audit::new(self).run(auditor);
    }
}

/// An attached scene, for a writer or for the caller. It gives the whole [`Scene`].
///
/// During a frame, despawning and reparenting are queued with the graph's edits, and their errors
/// come with the frame's. Everything else takes effect at once.
///
/// Reparenting also reorders the nodes that declare parts, and is refused if that gives a cycle.
#[derive(Debug)]
pub struct SceneGuard<'a> {
    loan: WriteAccess<'a, Scene>,
    /// During a frame, the scene's flag.
    is_lent: Option<Arc<AtomicBool>>,
}

/// An edit of the hierarchy, of which the graph must hear.
#[derive(Clone, Copy)]
enum Restructure {
    Despawn(SceneNode),
    DespawnKeepingChildren(SceneNode, Keep),
    SetParent(SceneNode, Option<SceneNode>, Keep),
}

impl Restructure {
    fn apply(self, scene: &mut WriteAccess<'_, Scene>) -> Result<(), Error> {
        let items = |planned: &Move| (planned.node, planned.parent);
        scene.merge_flags();
        let node = match self {
            Self::SetParent(node, parent, keep) => {
                let planned = scene.plan_move(node, parent, keep)?;
                reorder(scene, &[items(&planned)])?;
                return scene.carry_out(planned);
            }
            Self::DespawnKeepingChildren(node, keep) => {
                let planned = scene.plan_adoption(node, keep)?;
                reorder(scene, &planned.iter().map(items).collect::<Vec<_>>())?;
                planned.into_iter().try_for_each(|planned| scene.carry_out(planned))?;
                node
            }
            Self::Despawn(node) => node,
        };
        scene.despawn(node)?;
        // This only frees its declarers from its old ancestors, so the old order will do as well.
        let _ = reorder(scene, &[(node, None)]);
        Ok(())
    }
}

/// Reorders the graph for nodes that are about to get these parents, or refuses.
fn reorder(
    scene: &mut WriteAccess<'_, Scene>,
    moves: &[(SceneNode, Option<SceneNode>)],
) -> Result<(), Error> {
    scene.reorder(|parts, wiring| {
        let tables = (parts as &mut dyn core::any::Any).downcast_mut::<Tables>();
        tables.is_some_and(|tables| tables.stage_parents(wiring, moves))
    })
}

impl SceneGuard<'_> {
    /// [`Scene::despawn`], queued during a frame.
    pub fn despawn(&mut self, node: SceneNode) -> Result<(), Error> {
        self.restructure(Restructure::Despawn(node))
    }

    /// [`Scene::despawn_keeping_children`], queued during a frame.
    pub fn despawn_keeping_children(&mut self, node: SceneNode, keep: Keep) -> Result<(), Error> {
        self.restructure(Restructure::DespawnKeepingChildren(node, keep))
    }

    /// [`Scene::set_parent`], queued during a frame.
    pub fn set_parent(&mut self, node: SceneNode, parent: Option<SceneNode>) -> Result<(), Error> {
        self.set_parent_keeping(node, parent, Keep::Local)
    }

    /// [`Scene::set_parent_keeping`], queued during a frame.
    pub fn set_parent_keeping(
        &mut self,
        node: SceneNode,
        parent: Option<SceneNode>,
        keep: Keep,
    ) -> Result<(), Error> {
        self.restructure(Restructure::SetParent(node, parent, keep))
    }

    /// Has the graph call [`Scene::begin_tick`] before each tick of this fixed step. During a frame
    /// this is queued.
    pub fn set_fixed_step(&mut self, step: Option<Node>) -> Result<(), Error> {
        self.loan.edit(move |scene| {
            step.into_iter().try_for_each(|step| scene.require_fixed_step(step))?;
            *scene.fixed_step_mut() = step;
            Ok(())
        })
    }

    fn restructure(&mut self, edit: Restructure) -> Result<(), Error> {
        self.loan.edit(move |scene| edit.apply(scene))
    }
}

impl Deref for SceneGuard<'_> {
    type Target = Scene;

    #[inline]
    fn deref(&self) -> &Scene {
        &self.loan
    }
}

impl DerefMut for SceneGuard<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Scene {
        &mut self.loan
    }
}

impl Drop for SceneGuard<'_> {
    fn drop(&mut self) {
        if let Some(is_lent) = &self.is_lent {
            is_lent.store(false, Relaxed);
            self.loan.transforms_mut().1.set_holder(None);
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
        let node = SceneNode::from_bits(self.issuer.issue()?);
        self.edits.push(move |scene| scene.spawn_issued(node, parent, local));
        Ok(node)
    }

    /// Queues [`Scene::despawn`].
    pub fn despawn(&self, node: SceneNode) {
        self.restructure(Restructure::Despawn(node));
    }

    /// Queues [`Scene::despawn_keeping_children`].
    pub fn despawn_keeping_children(&self, node: SceneNode, keep: Keep) {
        self.restructure(Restructure::DespawnKeepingChildren(node, keep));
    }

    /// Queues [`Scene::set_parent`].
    pub fn set_parent(&self, node: SceneNode, parent: Option<SceneNode>) {
        self.set_parent_keeping(node, parent, Keep::Local);
    }

    /// Queues [`Scene::set_parent_keeping`].
    pub fn set_parent_keeping(&self, node: SceneNode, parent: Option<SceneNode>, keep: Keep) {
        self.restructure(Restructure::SetParent(node, parent, keep));
    }

    /// Queues [`Scene::teleport`].
    pub fn teleport(&self, node: SceneNode) {
        self.edit(move |scene| scene.teleport(node));
    }

    /// Queues any other edit, such as hiding a node or giving a new one its representations.
    pub fn edit(&self, edit: impl FnOnce(&mut Scene) -> Result<(), Error> + Send + 'static) {
        self.edits.push(move |scene| {
            scene.merge_flags();
            edit(scene)
        });
    }

    fn restructure(&self, edit: Restructure) {
        self.edits.push(move |scene| edit.apply(scene));
    }
}

impl fmt::Debug for SceneQueue<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SceneQueue").field(&self.edits).finish()
    }
}
