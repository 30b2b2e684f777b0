//! The way from a `dg_scene *` to the scene, wherever that is.

use std::{ptr::NonNull, sync::Arc};

use depgraph_core::internal::{Issuer, Lock};
use depgraph_core::{Attached, Error};
use depgraph_scene::{
    CleanScene, PartsGuard, Scene, SceneGuard, SceneNode, Structure, glam::Affine3A,
};

use super::{dg_scene, lending::View};
use crate::boundary::{Failure, Object, guard};
use crate::graph::dg_graph;
use crate::types::*;

pub(crate) enum SceneKind {
    /// The issuer is the scene's, wherever that is.
    Owner(Object<Home>, Issuer),
    View(View),
    /// What a queued edit gets, with the first call that was refused to it. It does not outlive
    /// [`with_borrowed`].
    Borrowed(Object<NonNull<Scene>>, Lock<Option<Error>>),
}

pub(crate) enum Home {
    Own(Box<Scene>),
    /// The graph has this scene, and brings it home before it goes.
    Graph(Arc<dg_graph>, Attached<Scene>),
}

/// A scene for the length of one call.
pub(crate) enum Lent<'a, 'b> {
    Own(&'a mut Scene),
    Guard(&'a mut SceneGuard<'b>),
    Clean(CleanScene<'a>),
    Parts(&'a PartsGuard<'a>),
}

impl Lent<'_, '_> {
    pub fn structure(&self) -> Structure<'_> {
        match self {
            Self::Own(scene) => scene.structure(),
            Self::Guard(guard) => guard.structure(),
            Self::Clean(clean) => clean.structure(),
            Self::Parts(parts) => parts.structure(),
        }
    }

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

/// Lends C a scene for the length of `body`, which fails if a call on that is refused.
pub(crate) fn with_borrowed(
    scene: &mut Scene,
    body: impl FnOnce(&dg_scene) -> Result<(), Error>,
) -> Result<(), Error> {
    let lent = dg_scene::new(SceneKind::Borrowed(Object::new(scene.into()), Lock::default()));
    body(&lent)?;
    match &lent.kind {
        SceneKind::Borrowed(_, refusal) => refusal.with(Option::take).map_or(Ok(()), Err),
        _ => Ok(()),
    }
}

/// Whether an export changes the scene. If not, a stale id is an answer to its question.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Call {
    Asks,
    Changes,
}

impl dg_scene {
    #[inline(always)]
    fn call(&self, call: Call, body: impl FnOnce() -> Result<(), Failure>) -> dg_status {
        guard(body).map_or_else(|failure| self.refuse(call, failure), |()| DG_OK)
    }

    /// Keeps an error, which the frame reports too if the scene is lent to a callback.
    #[cold]
    fn refuse(&self, call: Call, failure: Failure) -> dg_status {
        match &self.kind {
            _ if call == Call::Asks && failure.is_answer() => {}
            SceneKind::Owner(..) => {}
            SceneKind::View(view) => view.tell_frame(&failure),
            SceneKind::Borrowed(_, first) => {
                first.with(|first| _ = first.get_or_insert(failure.error.clone()))
            }
        }
        self.error.keep(failure)
    }
}

/// Runs an export's body on a scene.
#[inline]
pub(crate) fn with_scene(
    scene: Option<&dg_scene>,
    call: Call,
    body: impl FnOnce(&mut Lent<'_, '_>) -> Result<(), Failure>,
) -> dg_status {
    let Some(scene) = scene else { return DG_ERROR_INVALID };
    let mut body = Some(body);
    // One copy of the search for all the exports, and one of each body for all the homes.
    let mut once = |lent: &mut Lent<'_, '_>| body.take().map_or(Ok(()), |body| body(lent));
    scene.call(call, || scene.kind.lend(&mut once))
}

/// [`with_scene`] for the calls that a game makes for each object. `body` is compiled once more
/// for a node with parts, and once more for a scene of its own.
#[inline(always)]
pub(crate) fn with_scene_inlined(
    scene: Option<&dg_scene>,
    call: Call,
    body: impl Fn(&mut Lent<'_, '_>) -> Result<(), Failure> + Copy,
) -> dg_status {
    let Some(scene) = scene else { return DG_ERROR_INVALID };
    scene.call(
        call,
        #[inline(always)]
        || match &scene.kind {
            SceneKind::Owner(owner, _) => owner.enter(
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
            SceneKind::Borrowed(..) => scene.kind.lend(&mut { body }),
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
            Self::Graph(host, attached) => {
                host.enter(|graph| body(&mut Lent::Guard(&mut graph.get_mut(*attached)?)))
            }
        }
    }
}

impl SceneKind {
    pub fn new(scene: Box<Scene>) -> Self {
        let issuer = scene.issuer().clone();
        Self::Owner(Object::new(Home::Own(scene)), issuer)
    }

    #[inline(never)]
    fn lend(
        &self,
        body: &mut dyn FnMut(&mut Lent<'_, '_>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        match self {
            Self::View(view) => view.lend(body),
            Self::Borrowed(scene, _) => {
                // SAFETY: see the variant. The gate lets one call in at a time.
                scene.enter(|scene| body(&mut Lent::Own(unsafe { scene.as_mut() })))
            }
            Self::Owner(owner, _) => owner.enter(|home| home.lend(body)),
        }
    }

    pub fn owner(&self) -> Result<&Object<Home>, Failure> {
        match self {
            Self::Owner(owner, _) => Ok(owner),
            Self::View { .. } | Self::Borrowed(..) => {
                Err(Failure::new(DG_ERROR_ACCESS, "this scene is only lent to the callback"))
            }
        }
    }

    /// The last call. If its graph cannot let go of it just now, the graph frees it later.
    pub fn close(&self) -> Result<(), Failure> {
        self.owner()?.enter_last(|home| {
            if let Home::Graph(host, attached) = home {
                host.attached.disown(attached.to_bits());
                host.catch_up_if_free();
            }
        })
    }

    /// Says whether a node is there, with no way to fail.
    pub fn contains(&self, node: SceneNode) -> bool {
        let Self::Owner(owner, issuer) = self else {
            let mut is_there = false;
            let _ = self.lend(&mut |scene| Ok(is_there = scene.structure().contains(node)));
            return is_there;
        };
        let found = owner.enter(|home| {
            Ok(match home {
                Home::Own(scene) => Some(scene.contains(node)),
                Home::Graph(host, attached) => host.try_enter(|graph| {
                    graph.get_mut(*attached).is_ok_and(|scene| scene.contains(node))
                }),
            })
        });
        found.unwrap_or(None).unwrap_or_else(|| issuer.contains(node.to_bits()))
    }

    /// Despawns a node if it is there, with no way to fail.
    pub fn discard(&self, node: SceneNode) {
        let Self::Owner(owner, issuer) = self else { return };
        let graph = owner.enter(|home| {
            Ok(match home {
                Home::Own(scene) => {
                    let _ = scene.despawn(node);
                    None
                }
                Home::Graph(host, attached) => Some((Arc::clone(host), *attached)),
            })
        });
        let Some((host, attached)) =
            graph.unwrap_or(None).filter(|_| issuer.contains(node.to_bits()))
        else {
            return;
        };
        match host.workers.running_here() {
            Some(context) => {
                _ = context
                    .peek(|context| context.try_queue(attached).map(|queue| queue.despawn(node)))
            }
            None => host.discard(move |graph| match graph.get_mut(attached) {
                Ok(mut scene) if scene.issuer().contains(node.to_bits()) => scene.despawn(node),
                _ => Ok(()),
            }),
        }
    }
}
