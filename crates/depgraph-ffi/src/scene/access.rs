//! The way from a `dg_scene *` to the scene, wherever that is.

use std::ptr::NonNull;

use depgraph_core::Attached;
use depgraph_scene::{CleanScene, PartsGuard, Scene, SceneGuard, SceneNode, glam::Affine3A};

use super::{dg_scene, lending::View};
use crate::boundary::{Failure, Object};
use crate::graph::dg_graph;
use crate::types::*;

pub(crate) enum SceneKind {
    Owner(Object<Home>),
    View(View),
    /// What a queued edit gets. It does not outlive [`with_borrowed`].
    Borrowed(Object<NonNull<Scene>>),
}

pub(crate) enum Home {
    Own(Box<Scene>),
    /// The graph has this scene, and brings it home before it goes.
    Graph(NonNull<dg_graph>, Attached<Scene>),
}

/// A scene for the length of one call.
pub(crate) enum Lent<'a, 'b> {
    Own(&'a mut Scene),
    Guard(&'a mut SceneGuard<'b>),
    Clean(CleanScene<'a>),
    Parts(&'a PartsGuard<'a>),
}

impl Lent<'_, '_> {
    #[inline(always)]
    pub fn read(&self) -> Result<&Scene, Failure> {
        match self {
            Self::Own(scene) => Ok(scene),
            Self::Guard(guard) => Ok(guard),
            Self::Clean(clean) => Ok(clean),
            Self::Parts(_) => Err(only_parts()),
        }
    }

    #[inline(always)]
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

    #[inline(always)]
    pub fn clean(&mut self) -> Result<CleanScene<'_>, Failure> {
        match self {
            Self::Clean(clean) => Ok(*clean),
            _ => Ok(self.write()?.checkpoint()),
        }
    }

    #[inline(always)]
    pub fn world(&mut self, node: SceneNode) -> Result<Affine3A, Failure> {
        Ok(match self {
            Self::Clean(clean) => clean.world(node)?,
            Self::Parts(parts) => parts.world(node)?,
            _ => self.write()?.world(node)?,
        })
    }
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
    body: impl FnOnce(&mut Lent<'_, '_>) -> Result<(), Failure>,
) -> dg_status {
    let Some(scene) = scene else { return DG_ERROR_INVALID };
    let mut body = Some(body);
    // One copy of the search for all the exports, and one of each body for all the homes.
    let mut once = |lent: &mut Lent<'_, '_>| body.take().map_or(Ok(()), |body| body(lent));
    scene.error.call(|| scene.kind.lend(&mut once))
}

/// [`with_scene`] for the calls that a game makes for each object. `body` is compiled once more
/// for a node with parts, and once more for a scene of its own.
#[inline(always)]
pub(crate) fn with_scene_inlined(
    scene: Option<&dg_scene>,
    body: impl Fn(&mut Lent<'_, '_>) -> Result<(), Failure> + Copy,
) -> dg_status {
    let Some(dg_scene { kind, error }) = scene else { return DG_ERROR_INVALID };
    error.call(
        #[inline(always)]
        || match kind {
            SceneKind::Owner(owner) => owner.enter(
                #[inline(always)]
                |home| match home {
                    Home::Own(scene) => body(&mut Lent::Own(scene)),
                    _ => home.lend(&mut { body }),
                },
            ),
            SceneKind::View(view) => match view.parts() {
                Some(parts) => body(&mut Lent::Parts(parts)),
                None => view.lend(&mut { body }),
            },
            SceneKind::Borrowed(_) => kind.lend(&mut { body }),
        },
    )
}

impl Home {
    #[inline(never)]
    fn lend(
        &mut self,
        body: &mut dyn FnMut(&mut Lent<'_, '_>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        match self {
            Self::Own(scene) => body(&mut Lent::Own(scene)),
            // SAFETY: see the variant.
            Self::Graph(graph, attached) => unsafe { graph.as_ref() }
                .graph
                .enter(|graph| body(&mut Lent::Guard(&mut graph.get_mut(*attached)?))),
        }
    }
}

impl SceneKind {
    pub fn new() -> Self {
        Self::Owner(Object::new(Home::Own(Box::default())))
    }

    #[inline(never)]
    fn lend(
        &self,
        body: &mut dyn FnMut(&mut Lent<'_, '_>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        match self {
            Self::View(view) => view.lend(body),
            Self::Borrowed(scene) => {
                // SAFETY: see the variant. The gate lets one call in at a time.
                scene.enter(|scene| body(&mut Lent::Own(unsafe { scene.as_mut() })))
            }
            Self::Owner(owner) => owner.enter(|home| home.lend(body)),
        }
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
            host.attached.disown(attached.to_bits())?;
            let _ = host.graph.enter(|graph| Ok(host.attached.free_disowned(graph)));
            Ok(())
        })
    }
}
