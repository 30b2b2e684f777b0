//! The way from a `dg_scene *` to the scene, wherever that is.

use std::ptr::{NonNull, null_mut};
use std::sync::PoisonError;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};

use depgraph_core::{Attached, Context, Graph, Mut};
use depgraph_scene::{CleanScene, Scene, SceneGuard};

use super::{ContextPointer, Failure, Gate, Object};
use crate::graph::dg_graph;
use crate::scene::dg_scene;
use crate::status::*;

pub(crate) enum SceneKind {
    Owner(Object<Home>),
    /// What a callback gets. It asks the context again on every call.
    View {
        context: AtomicPtr<Context<'static>>,
        attached: Attached<Scene>,
        gate: Gate,
    },
}

pub(crate) enum Home {
    Own(Box<Scene>),
    /// The graph's [`Links`] have this scene, and bring it home before the graph goes.
    Graph(NonNull<dg_graph>, Attached<Scene>),
}

/// A scene for the length of one call.
pub(crate) enum Lent<'a> {
    Own(&'a mut Scene),
    Guard(SceneGuard<'a>),
    Clean(CleanScene<'a>),
}

impl Lent<'_> {
    #[inline]
    pub fn read(&self) -> &Scene {
        match self {
            Self::Own(scene) => scene,
            Self::Guard(guard) => guard,
            Self::Clean(clean) => clean,
        }
    }

    #[inline]
    pub fn write(&mut self) -> Result<&mut Scene, Failure> {
        match self {
            Self::Own(scene) => Ok(scene),
            Self::Guard(guard) => Ok(guard),
            Self::Clean(_) => Err(Failure::new(
                DG_ERROR_ACCESS,
                "only a writer of the scene may change it, and not from a parallel loop",
            )),
        }
    }

    #[inline]
    pub fn clean(&mut self) -> CleanScene<'_> {
        match self {
            Self::Own(scene) => scene.checkpoint(),
            Self::Guard(guard) => guard.checkpoint(),
            Self::Clean(clean) => *clean,
        }
    }
}

/// Runs an export's body on a scene.
#[inline]
pub(crate) fn with_scene(
    scene: Option<&dg_scene>,
    body: impl FnOnce(&mut Lent<'_>) -> Result<(), Failure>,
) -> dg_status {
    let Some(scene) = scene else { return DG_ERROR_INVALID };
    let mut body = Some(body);
    // One copy of the search for all the exports, and one of each body for all the homes.
    let mut once = |lent: &mut Lent<'_>| body.take().map_or(Ok(()), |body| body(lent));
    scene.error.call(|| scene.kind.lend(&mut once))
}

impl SceneKind {
    pub fn new() -> Self {
        Self::Owner(Object::new(Home::Own(Box::default())))
    }

    fn lend(
        &self,
        body: &mut dyn FnMut(&mut Lent<'_>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let (context, attached, gate) = match self {
            Self::View { context, attached, gate } => {
                (ContextPointer(context.load(Relaxed)), *attached, gate)
            }
            Self::Owner(owner) => {
                return owner.enter(|home| match home {
                    Home::Own(scene) => body(&mut Lent::Own(scene)),
                    // SAFETY: see `Home::Graph`.
                    Home::Graph(graph, attached) => unsafe { graph.as_ref() }
                        .graph
                        .enter(|graph| body(&mut Lent::Guard(graph.get_mut(*attached)?))),
                });
            }
        };
        let over = || Failure::invalid("this scene was lent to a callback that has returned");
        if context
            .peek(|context| context.may_write(attached) && !context.is_splitting())
            .ok_or_else(over)?
        {
            return gate.pass(|| {
                context.enter(|context| body(&mut Lent::Guard(context.try_borrow(Mut(attached))?)))
            });
        }
        context
            .peek(|context| body(&mut Lent::Clean(context.try_get(attached)?)))
            .ok_or_else(over)?
    }

    pub fn owner(&self) -> Result<&Object<Home>, Failure> {
        match self {
            Self::Owner(owner) => Ok(owner),
            Self::View { .. } => {
                Err(Failure::new(DG_ERROR_ACCESS, "this scene is only lent to the callback"))
            }
        }
    }

    /// The last call: takes the scene out of its graph.
    pub fn close(&self) -> Result<(), Failure> {
        self.owner()?.enter_last(|home| {
            let Home::Graph(graph, attached) = *home else { return Ok(()) };
            // SAFETY: see `Home::Graph`.
            let host = unsafe { graph.as_ref() };
            host.graph.enter(|graph| {
                graph.detach(attached)?;
                host.links.write().retain(|link| link.attached != attached);
                Ok(())
            })
        })
    }
}

struct Link {
    /// Destroying the scene removes its link first.
    owner: NonNull<dg_scene>,
    attached: Attached<Scene>,
    /// One for each worker.
    views: Box<[dg_scene]>,
}

/// A graph's attached scenes. Changed only behind its gate, and never while it runs.
#[derive(Default)]
pub(crate) struct Links(RwLock<Vec<Link>>);

impl Links {
    fn read(&self) -> RwLockReadGuard<'_, Vec<Link>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Vec<Link>> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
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
            host.links.write().push(Link { owner: scene.into(), attached, views: Box::default() });
            host.links.fit_views(graph.workers());
            Ok(attached)
        })
    }

    pub fn detach(&self, graph: &mut Graph, attached: Attached<Scene>) -> Result<(), Failure> {
        let owner =
            self.read().iter().find(|link| link.attached == attached).map(|link| link.owner);
        let Some(owner) = owner else { return Ok(graph.detach(attached).map(drop)?) };
        // SAFETY: see `Link::owner`.
        unsafe { owner.as_ref() }
            .kind
            .owner()?
            .enter(|home| Ok(*home = Home::Own(Box::new(graph.detach(attached)?))))?;
        self.write().retain(|link| link.attached != attached);
        Ok(())
    }

    pub fn detach_all(&self, graph: &mut Graph) -> Result<(), Failure> {
        while let Some(attached) = { self.read().last().map(|link| link.attached) } {
            self.detach(graph, attached)?;
        }
        Ok(())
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

    pub fn open_view(
        &self,
        pointer: ContextPointer,
        worker: usize,
        attached: Attached<Scene>,
    ) -> *mut dg_scene {
        let links = self.read();
        let view = links
            .iter()
            .find(|link| link.attached == attached)
            .and_then(|link| link.views.get(worker));
        view.map_or(null_mut(), |view| {
            view.kind.point_at(pointer.0);
            std::ptr::from_ref(view).cast_mut()
        })
    }

    /// After a pull, so that a view which was kept gives an error.
    pub fn close_views(&self) {
        self.read()
            .iter()
            .flat_map(|link| &link.views)
            .for_each(|view| view.kind.point_at(null_mut()));
    }
}

impl SceneKind {
    fn point_at(&self, pointer: *mut Context<'static>) {
        if let Self::View { context, .. } = self {
            context.store(pointer, Relaxed);
        }
    }
}
