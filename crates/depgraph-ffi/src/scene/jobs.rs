//! Workers for a scene that is not attached.

use depgraph_core::JobSystem;

use super::{Call, Lent, dg_scene, with_scene};
use crate::boundary::*;
use crate::graph::jobs::{dg_job_system, dg_pool, shared};
use crate::types::*;

fn equip_scene(scene: Option<&dg_scene>, job_system: Result<impl JobSystem, Failure>) -> dg_status {
    with_scene(scene, Call::Changes, |scene| match scene {
        Lent::Own(scene) => Ok(scene.set_job_system(job_system?)),
        _ => Err(Failure::invalid("an attached scene uses its graph's job system; set that one")),
    })
}

/// Gives the engine's job system to a scene that is not attached, for its checkpoint and bulk writes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_set_job_system(
    scene: Option<&dg_scene>,
    job_system: *const dg_job_system,
) -> dg_status {
    // SAFETY: C's promise for descriptors.
    equip_scene(scene, unsafe { dg_job_system::read(job_system) })
}

/// Gives a pool to a scene that is not attached.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_set_pool(scene: Option<&dg_scene>, pool: Option<&dg_pool>) -> dg_status {
    equip_scene(scene, shared(pool))
}
