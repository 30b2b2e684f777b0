//! What a scene node is drawn as: representations, bounds and interpolation.

use std::mem::MaybeUninit;

use depgraph_scene::{Aabb, Representation};

use super::geometry::dg_aabb;
use crate::boundary::*;
use crate::scene::{Call, Lent, dg_scene, with_scene};
use crate::types::*;

/// One way to draw a node, such as a mesh.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct dg_representation {
    /// A value of your own, which comes back in the draw list.
    id: u64,
    /// The value of the node's switch for which it is drawn.
    switch_case: u32,
    /// For a level of detail, the greatest distance from the eye at which it is drawn; 0 for any.
    distance: f32,
}

/// Replaces a node's representations, in any order. A draw list has at most one of them: the nearest
/// level that reaches the node, in the case that its switch has chosen. Children are not affected.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_set_representations(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    representations: *const dg_representation,
    count: usize,
    stride: usize,
) -> dg_status {
    with_scene(scene, Call::Changes, |scene| {
        // SAFETY: C's promise for arrays.
        let given = unsafe { Array::new("representations", representations, count, stride) }?;
        let each = given.read().map(|dg_representation { id, switch_case, distance }| {
            let distance = if distance == 0.0 { f32::INFINITY } else { distance };
            Representation::new(id).in_case(switch_case).up_to(distance)
        });
        Ok(scene.write()?.set_representations(node.into(), each)?)
    })
}

/// Lists a node's representations, by case and then by distance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_representations(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    representations: *mut dg_representation,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_scene(scene, Call::Asks, |scene| {
        let structure = scene.structure();
        let listed = structure.representations(node.into())?.iter().map(|it| {
            let distance = if it.distance.is_finite() { it.distance } else { 0.0 };
            dg_representation { id: it.id, switch_case: it.switch_case, distance }
        });
        // SAFETY: C's promise for arrays.
        unsafe { put_list(listed, (representations, capacity, stride), count) }
    })
}

/// Chooses the case that a node is drawn in. In one that it has no representation for, it is not.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_set_switch(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    value: u32,
) -> dg_status {
    with_scene(scene, Call::Changes, |scene| Ok(scene.write()?.set_switch(node.into(), value)?))
}

/// Gives the case that a node's switch is set to, which chooses among its representations. It starts at 0.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_switch_case(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    value: Option<&mut MaybeUninit<u32>>,
) -> dg_status {
    with_scene(scene, Call::Asks, |scene| {
        Ok(put(value, scene.structure().switch_case(node.into())?))
    })
}

/// Gives a node a box, in its own space, that holds all its representations. With null it has none,
/// and is in every frustum.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_set_bounds(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    bounds: Option<&dg_aabb>,
) -> dg_status {
    with_scene(scene, Call::Changes, |scene| {
        Ok(scene.write()?.set_bounds(node.into(), bounds.map(|&it| it.into()))?)
    })
}

fn put_bounds(out: Out<'_, dg_aabb>, bounds: Option<Aabb>) -> Result<(), Failure> {
    let none = || Failure::new(DG_ERROR_MISSING, "the node has no bounds, or they are not finite");
    Ok(put(out, bounds.ok_or_else(none)?.into()))
}

/// Gives the box that `dg_scene_set_bounds` has given a node, or `DG_ERROR_MISSING` if it has none.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_bounds(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    bounds: Option<&mut MaybeUninit<dg_aabb>>,
) -> dg_status {
    with_scene(scene, Call::Asks, |scene| {
        put_bounds(bounds, scene.structure().bounds(node.into())?)
    })
}

/// Makes a checkpoint, and gives the box along the world's axes that holds a node's bounds. For a
/// node with no bounds it returns `DG_ERROR_MISSING`.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_world_bounds(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    bounds: Option<&mut MaybeUninit<dg_aabb>>,
) -> dg_status {
    with_scene(scene, Call::Asks, |scene| match scene {
        Lent::Parts(parts) => put_bounds(bounds, parts.world_bounds(node.into())?),
        _ => put_bounds(bounds, scene.clean()?.world_bounds(node.into())?),
    })
}

/// Does what `dg_scene_world_bounds` does, for a node with all its descendants. It costs in proportion
/// to their number.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_subtree_bounds(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    bounds: Option<&mut MaybeUninit<dg_aabb>>,
) -> dg_status {
    with_scene(scene, Call::Asks, |scene| {
        put_bounds(bounds, scene.clean()?.subtree_bounds(node.into())?)
    })
}

/// Unless it is given 0, makes a `dg_view` show a node between its local before the last tick and its
/// present one, from the next tick on. Its descendants follow with no setting of their own.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_set_interpolated(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    is_interpolated: u32,
) -> dg_status {
    with_scene(scene, Call::Changes, |scene| {
        Ok(scene.write()?.set_interpolated(node.into(), is_interpolated != 0)?)
    })
}

/// Gives 1 if views show a node between its last two ticks, and otherwise 0.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_is_interpolated(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    is_interpolated: Option<&mut MaybeUninit<u32>>,
) -> dg_status {
    with_scene(scene, Call::Asks, |scene| {
        Ok(put(is_interpolated, scene.structure().is_interpolated(node.into())?.into()))
    })
}

/// Notes the locals of the interpolated nodes. Call it before each tick of your own loop.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_begin_tick(scene: Option<&dg_scene>) -> dg_status {
    with_scene(scene, Call::Changes, |scene| Ok(scene.write()?.begin_tick()))
}

/// Has the graph do that before each tick of this fixed step. Zero means none. While the graph
/// has a frame open, this is queued.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_set_fixed_step(scene: Option<&dg_scene>, step: dg_node) -> dg_status {
    with_scene(scene, Call::Changes, |scene| match scene {
        Lent::Guard(guard) => Ok(guard.set_fixed_step(step.some())?),
        _ => Err(Failure::invalid(
            "only an attached scene, or a writer of it, can set its fixed step",
        )),
    })
}

/// Shows a node and its descendants with no streak until the next tick, however their locals are set
/// before or after this call. Constraints that follow them rigidly jump too.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_teleport(scene: Option<&dg_scene>, node: dg_scene_node) -> dg_status {
    with_scene(scene, Call::Changes, |scene| Ok(scene.write()?.teleport(node.into())?))
}
