//! The clock for rates, and waking a node from another thread.

use std::{mem::MaybeUninit, time::Duration};

use depgraph_core::WakeHandle;

use super::{dg_graph, with_graph};
use crate::boundary::*;
use crate::types::*;

/// Lets any thread mark one node dirty at any time, as when a search or a load has finished. It may
/// outlive the node and the graph, and then does nothing.
pub struct dg_wake_handle {
    pub(crate) handle: WakeHandle,
}

/// Tells the nodes outside fixed steps how much time has passed, for their `every_ns` and for
/// `dg_context_elapsed`. It counts from the next frame on.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_advance_clock(graph: Option<&dg_graph>, time_ns: u64) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.advance_clock(Duration::from_nanos(time_ns))))
}

/// Says how long ago this node last ran, or was added: in frames or ticks, and in time. It must have a rate.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_elapsed(
    context: ContextPointer,
    count: Option<&mut MaybeUninit<u64>>,
    time_ns: Option<&mut MaybeUninit<u64>>,
) -> dg_status {
    context.call(|context| {
        let elapsed = context.elapsed()?;
        put(count, elapsed.count);
        Ok(put(time_ns, elapsed.time.as_nanos() as u64))
    })
}

/// Makes a handle that wakes a node.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_wake_handle(
    graph: Option<&dg_graph>,
    node: dg_node,
    handle: Option<&mut MaybeUninit<*mut dg_wake_handle>>,
) -> dg_status {
    with_graph(graph, |graph, _| {
        put_object(handle, || Ok(dg_wake_handle { handle: graph.wake_handle(node.into())? }))
    })
}

/// Makes a handle that wakes the running node.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_wake_handle(
    context: ContextPointer,
    handle: Option<&mut MaybeUninit<*mut dg_wake_handle>>,
) -> dg_status {
    context
        .call(|context| put_object(handle, || Ok(dg_wake_handle { handle: context.wake_handle() })))
}

/// Makes the node due from the next frame or pull on. It then sees all that this thread has written.
#[unsafe(no_mangle)]
pub extern "C" fn dg_wake_handle_wake(handle: Option<&dg_wake_handle>) -> dg_status {
    handle.map(|it| it.handle.wake()).map_or(DG_ERROR_INVALID, |()| DG_OK)
}

/// Frees the handle, on any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_wake_handle_destroy(handle: *mut dg_wake_handle) -> dg_status {
    // SAFETY: C's promise for objects.
    unsafe { destroy(handle, |_| DG_OK) }
}
