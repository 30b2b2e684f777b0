//! Constraints: graph nodes that move one scene node by another, through declared parts.
//!
//! Their arithmetic is scalar `f64` with `libm`, so its bits do not vary by target.

mod copy;
mod follow;
mod look_at;

use alloc::format;

use depgraph_core::{Attached, Context, Error, ErrorKind, Node, NodeBuilder};
use glam::DVec3;

use crate::graph::{PartsGuard, SceneParts};
use crate::scene::Scene;
use crate::tree::SceneNode;
pub use copy::CopyFrom;
pub use follow::Follow;
pub use look_at::LookAt;

/// What every constraint has.
#[derive(Clone, Copy, Debug)]
struct Ends {
    node: SceneNode,
    subject: SceneNode,
    priority: i32,
}

/// One run of a constraint whose ends are both alive.
struct Run<'a> {
    parts: PartsGuard<'a>,
    node: SceneNode,
    subject: SceneNode,
    seconds: f64,
}

impl Ends {
    fn new(node: SceneNode, subject: SceneNode) -> Self {
        Self { node, subject, priority: 0 }
    }

    /// `rule` says whether it moved the node.
    fn add(
        self,
        builder: NodeBuilder<'_>,
        scene: Attached<Scene>,
        rule: impl Fn(&Run<'_>) -> Result<bool, Error> + Send + 'static,
    ) -> Result<Node, Error> {
        let (node, mut is_leaving) = (self.node, false);
        let mut run = move |f: &Context<'_>| {
            let parts = f.try_parts(scene)?;
            if !parts.contains(node) {
                // A loop may run it again before the removal is applied.
                if !core::mem::replace(&mut is_leaving, true) {
                    f.remove(f.this());
                }
                return Ok(false);
            }
            let Some(subject) = parts.subject() else { return Ok(false) };
            let seconds = f.period().map_or(parts.delta_time().into(), |it| it.as_secs_f64());
            rule(&Run { parts, node, subject, seconds })
        };
        builder.reads(scene.parent_world(node)).add(move |f| match run(f) {
            Ok(true) => {}
            Ok(false) => f.unchanged(),
            Err(error) => f.fail(error),
        })
    }
}

impl Run<'_> {
    /// What to add to the subject's position to have it relative to the node's origin.
    fn origin_shift(&self) -> Result<DVec3, Error> {
        Ok(self.parts.origin(self.subject)? - self.parts.origin(self.node)?)
    }
}

fn require(holds: bool, rule: &str, value: impl core::fmt::Debug) -> Result<(), Error> {
    if holds {
        Ok(())
    } else {
        Err(Error::new(ErrorKind::Invalid, format!("{rule}, not {value:?}")))
    }
}
