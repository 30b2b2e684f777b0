//! Constraints: graph nodes that move one scene node by another, through declared parts.
//!
//! Each is a row of plain data, and a batch of them runs in one loop. Their arithmetic has one
//! order and no fused multiply-add, so its bits vary neither by target nor by batch.

mod copy;
mod follow;
mod look_at;

use alloc::format;

use depgraph_core::internal::Report;
use depgraph_core::{Attached, Error, ErrorKind, Node, NodeBuilder, Part};
use glam::{DAffine3, DVec3};

use crate::graph::{Ends, Kernel, Kernels, NewKernel, SceneParts};
use crate::kernel::World;
use crate::scene::Scene;
use crate::tree::SceneNode;
pub use copy::CopyFrom;
pub use follow::Follow;
pub use look_at::LookAt;

/// The kinds of kernel. Any other is a copy, and has the bits of the fields that it sets.
const FOLLOW: u8 = 0;
const LOOK_AT: u8 = u8::MAX;

/// What every constraint has.
#[derive(Clone, Copy, Debug)]
struct Common {
    node: SceneNode,
    subject: SceneNode,
    priority: i32,
}

impl Common {
    fn new(node: SceneNode, subject: SceneNode) -> Self {
        Self { node, subject, priority: 0 }
    }

    fn add(
        self,
        builder: NodeBuilder<'_>,
        scene: Attached<Scene>,
        [written, read]: [Part<Scene>; 2],
        (kind, options): (u8, [f32; 8]),
    ) -> Result<Node, Error> {
        let builder = builder.declare(written.write_at(self.priority)).declare(read.subject());
        let kernel = NewKernel(Kernel::new(self.node, self.subject, kind, options), run);
        builder.reads(scene.parent_world(self.node)).add_kernel(scene, kernel)
    }
}

fn run(kernels: &Kernels<'_>, burst: &[Ends<'_>], reports: &mut [Report]) {
    let (mut lanes, mut easing) = (look_at::Lanes::default(), follow::Easing::default());
    for ends in burst {
        match ends.kernel.kind {
            FOLLOW => reports[ends.index] = follow::run(kernels, ends, &mut easing),
            LOOK_AT => lanes.add(kernels, ends, reports),
            _ => reports[ends.index] = copy::run(kernels, ends),
        }
    }
    lanes.run(kernels, reports);
}

/// What to add to the subject's position to have it relative to the node's origin.
#[inline(always)]
fn origin_shift(kernels: &Kernels<'_>, ends: &Ends<'_>) -> DVec3 {
    kernels.scene.extras().origin(ends.subject) - kernels.scene.extras().origin(ends.node)
}

#[inline(always)]
fn in_doubles(world: World) -> DAffine3 {
    world.to_affine().as_daffine3()
}

fn require(holds: bool, rule: &str, value: impl core::fmt::Debug) -> Result<(), Error> {
    if holds {
        Ok(())
    } else {
        Err(Error::new(ErrorKind::Invalid, format!("{rule}, not {value:?}")))
    }
}
