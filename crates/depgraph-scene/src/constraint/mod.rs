//! Constraints: graph nodes that move one scene node by another, through declared parts.
//!
//! Each is a row of plain data, and a batch of them runs in one loop. Their arithmetic has one
//! order and no fused multiply-add, so its bits vary neither by target nor by batch.

mod copy;
mod follow;
mod look_at;

use alloc::format;

use depgraph_core::{Attached, Error, ErrorKind, Node, NodeBuilder};
use glam::{DAffine3, DVec3};

use crate::graph::{Ends, Kernel, Kernels, NewKernel, SceneParts, part};
use crate::kernel::{OnSimd, Simd, World};
use crate::scene::Scene;
use crate::transforms::Fields;
use crate::tree::SceneNode;
pub use copy::CopyFrom;
pub use follow::Follow;
pub use look_at::LookAt;

/// The kinds of kernel.
const FOLLOW: u8 = 0;
const LOOK_AT: u8 = 1;
const COPY: u8 = 2;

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
        [written, read]: [Fields; 2],
        (kind, options): (u8, [f32; 8]),
        takes_time: bool,
    ) -> Result<Node, Error> {
        let write = part(scene, self.node, written).write_at(self.priority);
        let builder = builder.declare(write).declare(part(scene, self.subject, read).subject());
        let mut kernel = Kernel::new(self.node, self.subject, written, kind, options);
        kernel.takes_time = takes_time;
        let builder = if takes_time { builder } else { builder.on_change() };
        builder.reads(scene.parent_world(self.node)).add_kernel(scene, NewKernel(kernel, run))
    }
}

fn run(kernels: &mut Kernels<'_>) {
    kernels.scene.structure().instruction_set().run(kernels);
}

impl OnSimd for &mut Kernels<'_> {
    fn run(self, simd: impl Simd) {
        simd.enable(
            #[inline(always)]
            || {
                let (mut lanes, mut followers) =
                    (look_at::Lanes::default(), follow::Followers::default());
                while let Some(burst) = self.next_burst() {
                    for index in burst {
                        let Some(ends) = self.get(index) else { continue };
                        match ends.kernel.kind {
                            FOLLOW => followers.add(self, ends),
                            LOOK_AT => lanes.add(simd, self, ends),
                            _ => copy::run(self, &ends),
                        }
                    }
                }
                lanes.finish(simd, self);
                followers.finish(self);
            },
        );
    }
}

/// What to add to the subject's position to have it relative to the node's origin.
#[inline(always)]
fn origin_shift(kernels: &Kernels<'_>, ends: &Ends<'_>) -> DVec3 {
    let extras = kernels.scene.extras();
    if kernels.has_origins {
        extras.origin(ends.subject) - extras.origin(ends.node)
    } else {
        DVec3::ZERO
    }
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
