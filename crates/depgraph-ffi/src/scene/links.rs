//! A graph's attached scenes, and the views of them that its callbacks borrow.

use std::ptr::{NonNull, null_mut};
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::Relaxed};
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use depgraph_core::{Attached, Context, Graph, Loans};
use depgraph_scene::Scene;

use super::access::{Home, SceneKind};
use super::dg_scene;
use crate::boundary::{ContextPointer, Failure, Gate};
use crate::graph::dg_graph;
use crate::types::*;

struct Link {
    /// `None` once C has destroyed it. That takes the write lock, so a reader may follow this.
    owner: Option<NonNull<dg_scene>>,
    attached: Attached<Scene>,
    /// One for each worker.
    views: Box<[dg_scene]>,
}

/// Links and views come and go only behind the graph's gate, and never while its nodes run.
#[derive(Default)]
pub(crate) struct Links {
    links: RwLock<Vec<Link>>,
    is_running: AtomicBool,
}

static LOANS: Loans = Loans {
    recall: |context| views_of(context, |view| point_at(view, null_mut())),
    last_error: |context| {
        let mut last = None;
        views_of(context, |view| last = view.error.last().take().or(last.take()));
        last
    },
};

fn views_of(context: &Context<'_>, mut visit: impl FnMut(&dg_scene)) {
    // SAFETY: the host is the graph, which cannot be destroyed while it runs.
    let links = unsafe { &*context.host().cast::<dg_graph>() }.links.read();
    links.iter().filter_map(|link| link.views.get(context.worker())).for_each(&mut visit);
}

fn point_at(view: &dg_scene, pointer: *mut Context<'static>) {
    if let SceneKind::View { context, .. } = &view.kind {
        context.store(pointer, Relaxed);
    }
}

impl Links {
    fn read(&self) -> RwLockReadGuard<'_, Vec<Link>> {
        self.links.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Vec<Link>> {
        self.links.write().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn attach(
        host: &dg_graph,
        graph: &mut Graph,
        scene: &dg_scene,
        name: &str,
    ) -> Result<Attached<Scene>, Failure> {
        scene.kind.owner()?.enter(|home| {
            let Home::Own(own) = home else {
                return Err(Failure::invalid("the scene is already attached; detach it first"));
            };
            // A placeholder goes first, so that a refusal cannot lose the scene.
            let attached = graph.attach(name, Scene::new())?;
            std::mem::swap(&mut *graph.get_mut(attached)?, own);
            *home = Home::Graph(host.into(), attached);
            host.links.write().push(Link {
                owner: Some(scene.into()),
                attached,
                views: Box::default(),
            });
            host.links.fit_views(graph.workers());
            Ok(attached)
        })
    }

    pub fn detach(&self, graph: &mut Graph, attached: Attached<Scene>) -> Result<(), Failure> {
        let mut links = self.write();
        match links.iter().find(|link| link.attached == attached).and_then(|link| link.owner) {
            None => drop(graph.detach(attached)?),
            // SAFETY: see `Link::owner`.
            Some(owner) => unsafe { owner.as_ref() }
                .kind
                .owner()?
                .enter(|home| Ok(*home = Home::Own(Box::new(graph.detach(attached)?))))?,
        }
        links.retain(|link| link.attached != attached);
        Ok(())
    }

    pub fn detach_all(&self, graph: &mut Graph) -> Result<(), Failure> {
        while let Some(attached) = { self.read().last().map(|link| link.attached) } {
            self.detach(graph, attached)?;
        }
        Ok(())
    }

    /// Leaves a destroyed scene's content to the graph.
    pub fn disown(&self, attached: Attached<Scene>) -> Result<(), Failure> {
        if self.is_running.load(Relaxed) {
            return Err(Failure::new(DG_ERROR_BUSY, "busy: the scene's graph is running"));
        }
        self.write()
            .iter_mut()
            .filter(|link| link.attached == attached)
            .for_each(|link| link.owner = None);
        Ok(())
    }

    /// Frees what was disowned, unless a frame is open.
    pub fn free_disowned(&self, graph: &mut Graph) {
        while !graph.is_in_frame()
            && let Some(attached) =
                { self.read().iter().find(|link| link.owner.is_none()).map(|link| link.attached) }
            && self.detach(graph, attached).is_ok()
        {}
    }

    pub fn while_running<R>(&self, run: impl FnOnce() -> R) -> R {
        self.is_running.store(true, Relaxed);
        let result = run();
        self.is_running.store(false, Relaxed);
        result
    }

    /// Views are made ahead, so that a frame does not allocate.
    pub fn fit_views(&self, workers: usize) {
        for link in self.write().iter_mut().filter(|link| link.views.len() < workers) {
            let view = || SceneKind::View {
                context: AtomicPtr::default(),
                attached: link.attached,
                gate: Gate::default(),
            };
            link.views = (0..workers).map(|_| dg_scene::new(view())).collect();
        }
    }

    /// This worker's view, until the context goes.
    pub fn lend(
        pointer: ContextPointer,
        context: &mut Context<'_>,
        attached: Attached<Scene>,
    ) -> *mut dg_scene {
        context.set_loans(&LOANS);
        let mut lent = null_mut();
        views_of(context, |view| {
            if matches!(view.kind, SceneKind::View { attached: own, .. } if own == attached) {
                point_at(view, pointer.0);
                *view.error.last() = None;
                lent = std::ptr::from_ref(view).cast_mut();
            }
        });
        lent
    }
}
