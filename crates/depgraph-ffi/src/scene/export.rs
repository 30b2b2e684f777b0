//! Reading a scene's worlds in bulk.

use super::transforms::nodes_of;
use super::{Call, Lent, dg_scene, with_scene};
use crate::boundary::*;
use crate::types::*;

/// Makes a checkpoint, and writes each node's world as 16 floats. A node that declares parts makes
/// no checkpoint, and gets the worlds that it may read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_export_4x4(
    scene: Option<&dg_scene>,
    nodes: *const dg_scene_node,
    count: usize,
    node_stride: usize,
    worlds: *mut f32,
    stride: usize,
) -> dg_status {
    // SAFETY: C's promise for arrays.
    with_scene(scene, Call::Asks, |scene| unsafe {
        let items = nodes_of((nodes, count, node_stride))?
            .zip(Array::new("worlds", worlds.cast(), count, stride)?.slots("worlds")?);
        match scene {
            Lent::Parts(parts) => Ok(parts.export_4x4(items)?),
            _ => Ok(scene.clean()?.export_4x4(items)?),
        }
    })
}

/// Makes a checkpoint, and writes each node's world as three rows of four floats, as GPUs take it. The
/// translation is last in each row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_export_3x4(
    scene: Option<&dg_scene>,
    nodes: *const dg_scene_node,
    count: usize,
    node_stride: usize,
    worlds: *mut f32,
    stride: usize,
) -> dg_status {
    // SAFETY: C's promise for arrays.
    with_scene(scene, Call::Asks, |scene| unsafe {
        let items = nodes_of((nodes, count, node_stride))?
            .zip(Array::new("worlds", worlds.cast(), count, stride)?.slots("worlds")?);
        match scene {
            Lent::Parts(parts) => Ok(parts.export_3x4(items)?),
            _ => Ok(scene.clean()?.export_3x4(items)?),
        }
    })
}
