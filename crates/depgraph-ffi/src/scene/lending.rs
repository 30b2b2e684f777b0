//! Lending a scene to a callback.

use std::mem::MaybeUninit;

use depgraph_core::Attached;
use depgraph_scene::Scene;

use super::{Links, dg_scene};
use crate::boundary::*;
use crate::types::*;

/// Lends a scene that this node has declared, for the `dg_scene_` functions, until the callback
/// returns. A reader's may be read by many threads at once. A writer's changes take effect at once,
/// except that despawning and reparenting are queued. With parts declared, it can get and set those,
/// and give parents, children, user values, origins and the delta time; so can the node's pieces.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_scene(
    context: ContextPointer,
    attached: dg_attached,
    scene: Option<&mut MaybeUninit<*mut dg_scene>>,
) -> dg_status {
    let (pointer, attached) = (context, Attached::<Scene>::from(attached));
    let mut view = std::ptr::null_mut();
    let status = context.call(|context| {
        if !context.may_write(attached) && !context.has_parts(attached) {
            context.try_get(attached)?;
        }
        Ok(view = Links::lend(pointer, context, attached))
    });
    put(scene, view);
    status
}
