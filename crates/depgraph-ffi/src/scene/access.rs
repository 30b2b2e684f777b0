//! The way from a `dg_scene *` to the scene, wherever that is.

use std::ptr::NonNull;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use depgraph_core::{Attached, Context, ErrorKind, Mut};
use depgraph_scene::{CleanScene, PartsGuard, Scene, SceneGuard, SceneNode, glam::Affine3A};

use super::dg_scene;
use crate::boundary::{ContextPointer, Failure, Gate, Object};
use crate::graph::dg_graph;
use crate::types::*;

pub(crate) enum SceneKind {
    Owner(Object<Home>),
    /// What a callback gets. It asks the context again on every call.
    View {
        context: AtomicPtr<Context<'static>>,
        attached: Attached<Scene>,
        gate: Gate,
    },
    /// What a queued edit gets. It does not outlive [`with_borrowed`].
    Borrowed(Object<NonNull<Scene>>),
}

pub(crate) enum Home {
    Own(Box<Scene>),
    /// The graph's [`Links`](super::Links) have this scene, and bring it home before the graph goes.
    Graph(NonNull<dg_graph>, Attached<Scene>),
}

/// A scene for the length of one call.
pub(crate) enum Lent<'a> {
    Own(&'a mut Scene),
    Guard(SceneGuard<'a>),
    Clean(CleanScene<'a>),
    Parts(PartsGuard<'a>),
}

impl Lent<'_> {
    #[inline]
    pub fn read(&self) -> Result<&Scene, Failure> {
        match self {
            Self::Own(scene) => Ok(scene),
            Self::Guard(guard) => Ok(guard),
            Self::Clean(clean) => Ok(clean),
            Self::Parts(_) => Err(only_parts()),
        }
    }

    #[inline]
    pub fn write(&mut self) -> Result<&mut Scene, Failure> {
        match self {
            Self::Own(scene) => Ok(scene),
            Self::Guard(guard) => Ok(guard),
            Self::Parts(_) => Err(only_parts()),
            Self::Clean(_) => Err(Failure::new(
                DG_ERROR_ACCESS,
                "only a writer of the scene may change it, and not from a parallel loop",
            )),
        }
    }

    #[inline]
    pub fn clean(&mut self) -> Result<CleanScene<'_>, Failure> {
        match self {
            Self::Clean(clean) => Ok(*clean),
            _ => Ok(self.write()?.checkpoint()),
        }
    }

    #[inline]
    pub fn world(&mut self, node: SceneNode) -> Result<Affine3A, Failure> {
        Ok(match self {
            Self::Clean(clean) => clean.world(node)?,
            Self::Parts(parts) => parts.world(node)?,
            _ => self.write()?.world(node)?,
        })
    }
}

/// Tells the audit of a refusal that is this layer's own. Core's have that kind too, and it knows them.
#[inline]
fn audited(
    context: &Context<'_>,
    scene: Attached<Scene>,
    result: Result<(), Failure>,
) -> Result<(), Failure> {
    result.inspect_err(|failure| {
        if failure.status == DG_ERROR_ACCESS
            && failure.error.kind() != ErrorKind::Access
            && !context.may_write(scene)
        {
            context.note_refusal(scene.to_bits(), true);
        }
    })
}

fn only_parts() -> Failure {
    Failure::new(
        DG_ERROR_ACCESS,
        "this call needs the whole scene, and the node has declared only parts",
    )
}

/// Lends C a scene for the length of `body`.
pub(crate) fn with_borrowed<R>(scene: &mut Scene, body: impl FnOnce(&dg_scene) -> R) -> R {
    body(&dg_scene::new(SceneKind::Borrowed(Object::new(scene.into()))))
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
            Self::Borrowed(scene) => {
                // SAFETY: see the variant. The gate lets one call in at a time.
                return scene.enter(|scene| body(&mut Lent::Own(unsafe { scene.as_mut() })));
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
        if context.peek(|context| context.has_parts(attached)).ok_or_else(over)? {
            let use_parts = |context: &Context<'_>| {
                audited(context, attached, body(&mut Lent::Parts(context.try_parts(attached)?)))
            };
            return context.peek(use_parts).ok_or_else(over)?;
        }
        if context
            .peek(|context| context.may_write(attached) && !context.is_splitting())
            .ok_or_else(over)?
        {
            return gate.pass(|| {
                context.enter(|context| body(&mut Lent::Guard(context.try_borrow(Mut(attached))?)))
            });
        }
        let read = |context: &Context<'_>| match context.try_get(attached) {
            Ok(clean) => audited(context, attached, body(&mut Lent::Clean(clean))),
            Err(_) if context.may_write(attached) => Err(Failure::new(
                DG_ERROR_ACCESS,
                "a writer's pieces can read the scene only after a checkpoint",
            )),
            Err(error) => Err(error.into()),
        };
        context.peek(read).ok_or_else(over)?
    }

    pub fn owner(&self) -> Result<&Object<Home>, Failure> {
        match self {
            Self::Owner(owner) => Ok(owner),
            Self::View { .. } | Self::Borrowed(_) => {
                Err(Failure::new(DG_ERROR_ACCESS, "this scene is only lent to the callback"))
            }
        }
    }

    /// The last call. If its graph cannot let go of it just now, the graph frees it later.
    pub fn close(&self) -> Result<(), Failure> {
        self.owner()?.enter_last(|home| {
            let Home::Graph(graph, attached) = *home else { return Ok(()) };
            // SAFETY: see `Home::Graph`.
            let host = unsafe { graph.as_ref() };
            host.links.disown(attached)?;
            let _ = host.graph.enter(|graph| Ok(host.links.free_disowned(graph)));
            Ok(())
        })
    }
}
