//! Reading a scene's worlds in bulk.

use depgraph_scene::glam::{Affine3A, Mat4};
use depgraph_scene::{PartsGuard, SceneNode};

use crate::boundary::*;
use crate::scene::dg_scene;
use crate::status::*;
use crate::transforms::nodes_of;
use crate::types::*;

fn export_parts<'a, T: 'a>(
    parts: &PartsGuard<'_>,
    items: impl Iterator<Item = (SceneNode, &'a mut T)>,
    convert: impl Fn(Affine3A) -> T,
) -> Result<(), Failure> {
    Ok(parts.set_each(items, |parts, node, out| parts.world(node).map(|it| *out = convert(it)))?)
}

fn rows(world: Affine3A) -> [f32; 12] {
    let all = Mat4::from(world).transpose().to_cols_array();
    std::array::from_fn(|index| all[index])
}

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
    with_scene(scene, |scene| unsafe {
        let items = nodes_of((nodes, count, node_stride))?
            .zip(Array::new("worlds", worlds.cast(), count, stride)?.slots("worlds")?);
        match scene {
            Lent::Parts(parts) => {
                export_parts(parts, items, |world| Mat4::from(world).to_cols_array())
            }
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
    with_scene(scene, |scene| unsafe {
        let items = nodes_of((nodes, count, node_stride))?
            .zip(Array::new("worlds", worlds.cast(), count, stride)?.slots("worlds")?);
        match scene {
            Lent::Parts(parts) => export_parts(parts, items, rows),
            _ => Ok(scene.clean()?.export_3x4(items)?),
        }
    })
}
