//! Reading one part of a scene node.

use std::mem::MaybeUninit;

use depgraph_scene::glam::{Affine3A, Mat4};

use super::{Call, Lent, dg_scene, with_scene, with_scene_inlined};
use crate::boundary::*;
use crate::types::*;

/// Gives a node's local translation as 3 floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_translation(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    translation: *mut f32,
) -> dg_status {
    with_scene_inlined(
        scene,
        Call::Asks,
        #[inline(always)]
        |scene| {
            let found = match scene {
                Lent::Parts(parts) => parts.translation(node.into())?,
                _ => scene.read()?.translation(node.into())?,
            };
            // SAFETY: C's promise for results.
            Ok(unsafe { put_numbers(translation, found.to_array()) })
        },
    )
}

/// Gives a node's local rotation as 4 floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_rotation(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    rotation: *mut f32,
) -> dg_status {
    with_scene_inlined(
        scene,
        Call::Asks,
        #[inline(always)]
        |scene| {
            let found = match scene {
                Lent::Parts(parts) => parts.rotation(node.into())?,
                _ => scene.read()?.rotation(node.into())?,
            };
            // SAFETY: C's promise for results.
            Ok(unsafe { put_numbers(rotation, found.to_array()) })
        },
    )
}

/// Gives a node's local scale as 3 floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_scale(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    scale: *mut f32,
) -> dg_status {
    with_scene_inlined(
        scene,
        Call::Asks,
        #[inline(always)]
        |scene| {
            let found = match scene {
                Lent::Parts(parts) => parts.scale(node.into())?,
                _ => scene.read()?.scale(node.into())?,
            };
            // SAFETY: C's promise for results.
            Ok(unsafe { put_numbers(scale, found.to_array()) })
        },
    )
}

/// Gives the world of a node's parent as 16 floats; the identity for a root.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_parent_world(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    world: *mut f32,
) -> dg_status {
    with_scene_inlined(
        scene,
        Call::Asks,
        #[inline(always)]
        |scene| {
            let found = match scene {
                Lent::Parts(parts) => parts.parent_world(node.into())?,
                _ => match scene.read()?.parent(node.into())? {
                    Some(parent) => scene.world(parent)?,
                    None => Affine3A::IDENTITY,
                },
            };
            // SAFETY: C's promise for matrices.
            Ok(unsafe { put_numbers(world, Mat4::from(found).to_cols_array()) })
        },
    )
}

/// Gives the translation of a node's world as 3 floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_position(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    position: *mut f32,
) -> dg_status {
    with_scene_inlined(
        scene,
        Call::Asks,
        #[inline(always)]
        |scene| {
            let found = match scene {
                Lent::Parts(parts) => parts.position(node.into())?,
                _ => scene.world(node.into())?.translation.into(),
            };
            // SAFETY: C's promise for results.
            Ok(unsafe { put_numbers(position, found.to_array()) })
        },
    )
}

/// Gives the three axes of a node's world, with their scale, as 9 floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_orientation(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    axes: *mut f32,
) -> dg_status {
    with_scene_inlined(
        scene,
        Call::Asks,
        #[inline(always)]
        |scene| {
            let found = match scene {
                Lent::Parts(parts) => parts.orientation(node.into())?,
                _ => scene.world(node.into())?.matrix3,
            };
            // SAFETY: C's promise for results.
            Ok(unsafe { put_numbers(axes, found.to_cols_array()) })
        },
    )
}

/// For a callback that has declared a `DG_ACCESS_SUBJECT`: gives that node, or zero if it is null
/// or despawned.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_subject(
    scene: Option<&dg_scene>,
    subject: Option<&mut MaybeUninit<dg_scene_node>>,
) -> dg_status {
    give_id(subject, |subject| {
        with_scene(scene, Call::Asks, |scene| match scene {
            Lent::Parts(parts) => Ok(put(subject, parts.subject().unwrap_or_default().into())),
            _ => {
                Err(Failure::new(DG_ERROR_ACCESS, "only a node that declares parts has a subject"))
            }
        })
    })
}
