//! Editing a scene from any callback, with no declaration.

use std::{ffi::c_void, mem::MaybeUninit};

use depgraph_core::{Error, ErrorKind};

use super::hierarchy::keep_of;
use super::{dg_scene, lending::queue_edit, with_borrowed};
use crate::boundary::*;
use crate::types::*;

/// Edits a scene that is lent to it until it returns. Any status but `DG_OK` is reported as a refusal,
/// with the scene's last error; what it has done by then stands.
pub type dg_scene_edit =
    Option<unsafe extern "C" fn(scene: *mut dg_scene, user: *mut c_void) -> dg_status>;

/// Queues `dg_scene_spawn`, from any node. The id can be used in other queued edits at once.
///
/// If the node writes the scene or parts of it, its queued edits keep their order among its writes,
/// and are made before the scene's readers run.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_scene_spawn(
    context: ContextPointer,
    attached: dg_attached,
    parent: dg_scene_node,
    local: Option<&dg_transform>,
    node: Option<&mut MaybeUninit<dg_scene_node>>,
) -> dg_status {
    give_id(node, |node| {
        queue_edit(context, attached, |queue, _| {
            let local = local.map(|&local| local.into()).unwrap_or_default();
            Ok(put(node, queue.spawn(parent.some(), local)?.into()))
        })
    })
}

/// Queues `dg_scene_despawn`, from any node.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_scene_despawn(
    context: ContextPointer,
    attached: dg_attached,
    node: dg_scene_node,
) -> dg_status {
    queue_edit(context, attached, |queue, _| Ok(queue.despawn(node.into())))
}

/// Queues `dg_scene_set_parent`, from any node.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_scene_set_parent(
    context: ContextPointer,
    attached: dg_attached,
    node: dg_scene_node,
    parent: dg_scene_node,
    keep: u32,
) -> dg_status {
    queue_edit(context, attached, |queue, _| {
        Ok(queue.set_parent_keeping(node.into(), parent.some(), keep_of(keep)?))
    })
}

/// Queues `dg_scene_despawn_keeping_children`, from any node.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_scene_despawn_keeping_children(
    context: ContextPointer,
    attached: dg_attached,
    node: dg_scene_node,
    keep: u32,
) -> dg_status {
    queue_edit(context, attached, |queue, _| {
        Ok(queue.despawn_keeping_children(node.into(), keep_of(keep)?))
    })
}

/// Queues `dg_scene_teleport`, from any node.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_scene_teleport(
    context: ContextPointer,
    attached: dg_attached,
    node: dg_scene_node,
) -> dg_status {
    queue_edit(context, attached, |queue, _| Ok(queue.teleport(node.into())))
}

/// Queues any other edit, such as hiding a node or giving a new one its representations. `release`
/// is called exactly once, even if this call fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_context_scene_edit(
    context: ContextPointer,
    attached: dg_attached,
    edit: dg_scene_edit,
    user: *mut c_void,
    release: dg_release,
) -> dg_status {
    // SAFETY: C's promise for callbacks.
    let user = unsafe { UserData::new(user, release) };
    queue_edit(context, attached, |queue, context| {
        let edit = edit.ok_or_else(|| Failure::invalid("edit is null"))?;
        let user = Kept::new(user, &Workers::of(context).releases);
        let call = move |scene: &dg_scene| {
            // SAFETY: C's promise for callbacks.
            match unsafe { edit(std::ptr::from_ref(scene).cast_mut(), user.pointer()) } {
                DG_OK => Ok(()),
                status => Err(scene.error.take().unwrap_or_else(|| {
                    Error::new(ErrorKind::Failed, format!("its callback returned status {status}"))
                })),
            }
        };
        Ok(queue.edit(move |scene| with_borrowed(scene, call)))
    })
}

/// For a `dg_scene_edit` to return: makes `reason` the scene's last error, and gives
/// `DG_ERROR_FAILED`.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_fail(scene: Option<&dg_scene>, reason: dg_string) -> dg_status {
    let Some(scene) = scene else { return DG_ERROR_INVALID };
    scene.error.call(|| Err(Error::new(ErrorKind::Failed, reason.lossy()).into()))
}
