//! A whole scene in the hands of a writer or of the caller, and how the graph hears of what they
//! restructure.
//!
//! While nothing runs, the graph is asked first. A writer cannot ask, so it reparents at once, and
//! the graph follows before any user of parts runs. If it then refuses, the node is put back.

use alloc::{sync::Arc, vec::Vec};
use core::mem::take;
use core::ops::{Deref, DerefMut};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use depgraph_core::internal::{Effect, WriteAccess};
use depgraph_core::{Error, Node};

use super::Tables;
use crate::math::Transform;
use crate::scene::{Keep, Move, Moved, Scene};
use crate::transforms::Fields;
use crate::tree::SceneNode;

/// An attached scene, for a writer or for the caller. It gives the whole [`Scene`].
///
/// Each call takes effect at once, except that during a frame a despawn waits until the other edits
/// are applied. The errors of despawning and reparenting then come with the frame's.
///
/// Reparenting also reorders the nodes that declare parts, and is refused if that gives a cycle.
#[derive(Debug)]
pub struct SceneGuard<'a> {
    access: WriteAccess<'a, Scene>,
    /// During a frame, the scene's flag.
    is_lent: Option<Arc<AtomicBool>>,
    /// That of the scene which it was given.
    identity: u64,
}

impl<'a> SceneGuard<'a> {
    #[inline]
    pub(super) fn new(mut access: WriteAccess<'a, Scene>) -> Self {
        let (holder, is_in_frame, is_stopped) =
            (access.run_id(), access.is_in_frame(), access.queue().is_none());
        let (rank, scene) = (access.rank(), &mut *access);
        scene.merge_flags();
        let (hierarchy, transforms) = scene.transforms_mut();
        transforms.set_holder(hierarchy, holder, rank);
        scene.is_lent().store(is_in_frame, Relaxed);
        if is_stopped {
            // The constraints catch up with what is done at a stop.
            scene.set_late_in_tick(false);
        }
        Self {
            is_lent: is_in_frame.then(|| Arc::clone(scene.is_lent())),
            identity: scene.identity(),
            access,
        }
    }

    /// [`Scene::despawn`]. During a frame it comes after the other edits, and twice is once.
    pub fn despawn(&mut self, node: SceneNode) -> Result<(), Error> {
        if !self.access.remove_later(node.into()) {
            self.access.remove(node, false)?;
            // This only frees its declarers from its old ancestors, so the old order will do as well.
            let _ = self.reorder(&[(node, None)]);
        }
        Ok(())
    }

    /// [`Scene::despawn_keeping_children`].
    pub fn despawn_keeping_children(&mut self, node: SceneNode, keep: Keep) -> Result<(), Error> {
        self.restructure([node; 2], move |guard| {
            if !guard.is_forgiven(node) {
                let planned = guard.plan_adoption(node, keep)?;
                guard.carry_out_all(&planned)?;
            }
            guard.despawn(node)
        })
    }

    /// [`Scene::set_parent`].
    pub fn set_parent(&mut self, node: SceneNode, parent: Option<SceneNode>) -> Result<(), Error> {
        self.set_parent_keeping(node, parent, Keep::Local)
    }

    /// [`Scene::set_parent_keeping`].
    pub fn set_parent_keeping(
        &mut self,
        node: SceneNode,
        parent: Option<SceneNode>,
        keep: Keep,
    ) -> Result<(), Error> {
        self.restructure([node, parent.unwrap_or(node)], move |guard| {
            if guard.is_forgiven(node) || parent.is_some_and(|parent| guard.is_forgiven(parent)) {
                return guard.despawn(node);
            }
            let planned = guard.plan_move(node, parent, keep)?;
            guard.carry_out_all(&[planned])
        })
    }

    /// Has the graph call [`Scene::begin_tick`] before each tick of this fixed step. During a frame
    /// this is queued.
    pub fn set_fixed_step(&mut self, step: Option<Node>) -> Result<(), Error> {
        self.access.edit(Effect::Adds, move |scene| {
            step.into_iter().try_for_each(|step| scene.require_fixed_step(step))?;
            scene.set_ticking_step(step);
            Ok(())
        })
    }

    /// Spawns a node whose handle was issued earlier. It goes with a parent that has just gone.
    pub(super) fn spawn_queued(
        &mut self,
        node: SceneNode,
        parent: Option<SceneNode>,
        local: Transform,
    ) -> Result<(), Error> {
        let living = parent.filter(|&parent| !self.is_forgiven(parent));
        self.spawn_issued(node, living, local)?;
        if living == parent { Ok(()) } else { self.despawn(node) }
    }

    /// An edit waits only if it names a node whose spawning is queued.
    fn restructure(
        &mut self,
        named: [SceneNode; 2],
        edit: impl FnOnce(&mut SceneGuard<'_>) -> Result<(), Error> + Send + 'static,
    ) -> Result<(), Error> {
        match self.access.queue() {
            None => return edit(self),
            Some(edits)
                if named.iter().any(|it| self.hierarchy().handles().is_pending(it.to_bits())) =>
            {
                edits.push(Effect::Restructures, |access| edit(&mut SceneGuard::new(access)));
            }
            Some(_) => edit(self).unwrap_or_else(|error| self.access.report(error)),
        }
        Ok(())
    }

    fn carry_out_all(&mut self, planned: &[Move]) -> Result<(), Error> {
        if self.access.queue().is_none() {
            self.reorder(&Vec::from_iter(planned.iter().map(|it| (it.node, it.parent))))?;
            return planned.iter().try_for_each(|&planned| self.carry_out(planned));
        }
        planned.iter().try_for_each(|&planned| self.carry_out_and_note(planned))?;
        self.tell_graph();
        Ok(())
    }

    /// Passes on what has been restructured without asking.
    #[cold]
    fn tell_graph(&mut self) {
        let moved = take(&mut self.restructured().moved);
        match self.access.queue() {
            _ if moved.is_empty() => {}
            None => self.follow(moved),
            Some(edits) => edits.push(Effect::Reorders, |access| {
                SceneGuard::new(access).follow(moved);
                Ok(())
            }),
        }
    }

    /// The scene may have been replaced by a clone, in which declared nodes have other places and parents.
    #[cold]
    fn follow_replacement(&mut self) {
        let _ = self.access.edit(Effect::Reorders, |access| {
            let mut nodes = Vec::new();
            access.reorder(|parts, _| {
                nodes.extend(
                    (parts as &dyn core::any::Any)
                        .downcast_ref::<Tables>()
                        .into_iter()
                        .flat_map(|it| it.anchors.nodes()),
                );
                false
            })?;
            let mut moves = Vec::new();
            for node in nodes {
                let Some(slot) = access.hierarchy().find(node) else { continue };
                access.transforms_mut().1.watch_mut().set(slot, true);
                access.transforms_mut().1.note_move(slot, Fields::all());
                access.restructured().outdated.push(node);
                moves.push((node, access.parent(node)?));
            }
            reorder(access, &moves).unwrap_or_else(|error| access.report(error));
            Ok(())
        });
    }

    fn follow(&mut self, all: Vec<Moved>) {
        for moved @ Moved { node, .. } in all {
            let as_it_is =
                |guard: &mut Self| guard.reorder(&[(node, guard.parent(node).unwrap_or(None))]);
            if let Err(error) = as_it_is(self)
                && self.take_back(moved)
            {
                // Later edits may have made the old parent a cycle too.
                if as_it_is(self).is_err()
                    && let Ok(planned) = self.plan_move(node, None, Keep::Local)
                {
                    let _ = self.carry_out(planned).and_then(|()| as_it_is(self));
                }
                self.access.report(error);
            }
        }
    }

    fn reorder(&mut self, moves: &[(SceneNode, Option<SceneNode>)]) -> Result<(), Error> {
        reorder(&mut self.access, moves)
    }
}

/// Reorders the graph for nodes that have these parents or are about to, or refuses. The other
/// nodes that have moved lose their old parents first, so that the tables always hold a tree.
fn reorder(
    access: &mut WriteAccess<'_, Scene>,
    moves: &[(SceneNode, Option<SceneNode>)],
) -> Result<(), Error> {
    let outdated = take(&mut access.restructured().outdated);
    let result = access.reorder(|parts, wiring| {
        let others = outdated.iter().filter(|&&node| !matches!(moves, [only] if only.0 == node));
        let moves = others.map(|&node| (node, None)).chain(moves.iter().copied());
        let tables = (parts as &mut dyn core::any::Any).downcast_mut::<Tables>();
        tables.is_some_and(|tables| tables.stage_parents(wiring, moves))
    });
    result.inspect_err(|_| access.restructured().outdated = outdated)
}

impl Deref for SceneGuard<'_> {
    type Target = Scene;

    #[inline]
    fn deref(&self) -> &Scene {
        &self.access
    }
}

impl DerefMut for SceneGuard<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Scene {
        &mut self.access
    }
}

impl Drop for SceneGuard<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.identity != self.access.identity() {
            self.follow_replacement();
        }
        if !self.restructured().moved.is_empty() {
            self.tell_graph();
        }
        if let Some(is_lent) = &self.is_lent {
            is_lent.store(false, Relaxed);
            let (hierarchy, transforms) = self.access.transforms_mut();
            transforms.set_holder(hierarchy, None, 0);
        }
    }
}
