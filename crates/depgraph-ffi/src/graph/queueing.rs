//! Editing a graph from a callback.

use std::{mem::MaybeUninit, time::Duration};

use depgraph_core::{Atom, External};

use super::access::dg_access;
use super::edit_types::*;
use crate::boundary::*;
use crate::types::*;

/// Queues `dg_graph_add`. The id can be used in other queued edits at once. The node first runs in
/// the next frame or tick, and joins the caller's fixed step.
///
/// Each queued edit is applied or refused by itself by the end of the frame or tick, in the order of the
/// nodes that made them. But marking, locking, unlocking, removing or advancing a node counts in
/// this very frame if that node depends on the caller, and the call is not part of a batch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_context_add(
    context: ContextPointer,
    desc: *const dg_node_desc,
    node: Option<&mut MaybeUninit<dg_node>>,
) -> dg_status {
    give_id(node, |node| {
        // SAFETY: C's promise for descriptors.
        let new = unsafe { NewNode::read(desc) };
        context.call(|context| Ok(put(node, new?.add(Target::Context(context))?.into())))
    })
}

/// Does `dg_graph_add_atom` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_add_atom(
    context: ContextPointer,
    name: dg_string,
    atom: Option<&mut MaybeUninit<dg_atom>>,
) -> dg_status {
    give_id(atom, |atom| {
        context
            .call(|context| Ok(put(atom, added_atom(context.external_atom(name.text("name")?))?)))
    })
}

/// Does `dg_graph_previous` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_context_previous(
    context: ContextPointer,
    desc: *const dg_previous_desc,
    atom: Option<&mut MaybeUninit<dg_atom>>,
) -> dg_status {
    give_id(atom, |atom| {
        // SAFETY: C's promise for descriptors.
        let new = unsafe { NewPrevious::read(desc) };
        context.call(|context| {
            Ok(put(
                atom,
                new?.add(Target::Context(context), &Workers::of(context).releases)?.into(),
            ))
        })
    })
}

/// Does `dg_graph_add_loop` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_add_loop(
    context: ContextPointer,
    name: dg_string,
    limit: u32,
    group: Option<&mut MaybeUninit<dg_node>>,
) -> dg_status {
    give_id(group, |group| {
        context.call(|context| Ok(put(group, context.add_loop(name.text("name")?, limit)?.into())))
    })
}

/// Does `dg_graph_close_loop` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_close_loop(
    context: ContextPointer,
    name: dg_string,
    node: dg_node,
    on: dg_node,
    limit: u32,
    group: Option<&mut MaybeUninit<dg_node>>,
) -> dg_status {
    give_id(group, |group| {
        context.call(|context| {
            Ok(put(
                group,
                context.close_loop(name.text("name")?, node.into(), on.into(), limit)?.into(),
            ))
        })
    })
}

/// Does `dg_graph_add_fixed_step` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_add_fixed_step(
    context: ContextPointer,
    name: dg_string,
    period_ns: u64,
    cap: u32,
    group: Option<&mut MaybeUninit<dg_node>>,
) -> dg_status {
    give_id(group, |group| {
        context.call(|context| {
            Ok(put(
                group,
                context
                    .add_fixed_step(name.text("name")?, Duration::from_nanos(period_ns), cap)?
                    .into(),
            ))
        })
    })
}

/// Does `dg_graph_depend` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_depend(
    context: ContextPointer,
    node: dg_node,
    on: dg_node,
) -> dg_status {
    context.call(|context| Ok(context.depend(node.into(), on.into())))
}

/// Does `dg_graph_undepend` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_undepend(
    context: ContextPointer,
    node: dg_node,
    on: dg_node,
) -> dg_status {
    context.call(|context| Ok(context.undepend(node.into(), on.into())))
}

/// Does `dg_graph_depend_feedback` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_depend_feedback(
    context: ContextPointer,
    node: dg_node,
    on: dg_node,
) -> dg_status {
    context.call(|context| Ok(context.depend_feedback(node.into(), on.into())))
}

/// Does `dg_graph_undepend_feedback` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_undepend_feedback(
    context: ContextPointer,
    node: dg_node,
    on: dg_node,
) -> dg_status {
    context.call(|context| Ok(context.undepend_feedback(node.into(), on.into())))
}

/// Does `dg_graph_set_caller` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_set_caller(
    context: ContextPointer,
    node: dg_node,
    caller: dg_node,
) -> dg_status {
    context.call(|context| Ok(context.set_caller(node.into(), caller.some())))
}

/// Does `dg_graph_join` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_join(
    context: ContextPointer,
    node: dg_node,
    group: dg_node,
) -> dg_status {
    context.call(|context| Ok(context.join(node.into(), group.into())))
}

/// Does `dg_graph_declare` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_declare(
    context: ContextPointer,
    node: dg_node,
    access: dg_access,
) -> dg_status {
    context.call(|context| Ok(context.declare(node.into(), access.checked()?)))
}

/// Does `dg_graph_undeclare` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_undeclare(
    context: ContextPointer,
    node: dg_node,
    access: dg_access,
) -> dg_status {
    context.call(|context| Ok(context.undeclare(node.into(), access.checked()?)))
}

/// Does `dg_graph_remove_atom` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_remove_atom(context: ContextPointer, atom: dg_atom) -> dg_status {
    context.call(|context| Ok(context.remove_atom(Atom::<External>::from(atom))))
}

/// Does `dg_graph_remove` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_remove(context: ContextPointer, node: dg_node) -> dg_status {
    context.call(|context| Ok(context.remove(node.into())))
}

/// Does `dg_graph_mark_dirty` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_mark_dirty(context: ContextPointer, node: dg_node) -> dg_status {
    context.call(|context| Ok(context.mark_dirty(node.into())))
}

/// Does `dg_graph_lock` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_lock(context: ContextPointer, node: dg_node) -> dg_status {
    context.call(|context| Ok(context.lock(node.into())))
}

/// Does `dg_graph_unlock` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_unlock(context: ContextPointer, node: dg_node) -> dg_status {
    context.call(|context| Ok(context.unlock(node.into())))
}

/// Does `dg_graph_advance` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_advance(
    context: ContextPointer,
    step: dg_node,
    time_ns: u64,
) -> dg_status {
    context.call(|context| Ok(context.advance(step.into(), Duration::from_nanos(time_ns))))
}

/// Does `dg_graph_replay` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_replay(
    context: ContextPointer,
    step: dg_node,
    ticks: u32,
) -> dg_status {
    context.call(|context| Ok(context.replay(step.into(), ticks)))
}

/// Does `dg_graph_apply` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_context_apply(
    context: ContextPointer,
    edits: *const dg_edit,
    count: usize,
    stride: usize,
) -> dg_status {
    // SAFETY: C's promise for arrays.
    context.call(|context| Ok(context.apply(unsafe { dg_edit::batch(edits, count, stride) }?)))
}
