//! Sets of nodes.

use std::mem::MaybeUninit;

use depgraph_core::{Atom, External};

use super::{dg_graph, with_graph};
use crate::boundary::*;
use crate::types::*;

/// Adds an empty set. `dg_graph_depend`, `dg_graph_lock`, `dg_graph_mark_dirty` and `dg_graph_remove` then
/// take it for all its members, who otherwise run as they would alone. A node gets in by its
/// descriptor's `sets`, or by `dg_graph_join`.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_add_set(
    graph: Option<&dg_graph>,
    name: dg_string,
    set: Option<&mut MaybeUninit<dg_node>>,
) -> dg_status {
    give_id(set, |set| {
        with_graph(graph, |graph, _| Ok(put(set, graph.add_set(name.text("name")?)?.into())))
    })
}

/// Does `dg_graph_add_set` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_add_set(
    context: ContextPointer,
    name: dg_string,
    set: Option<&mut MaybeUninit<dg_node>>,
) -> dg_status {
    give_id(set, |set| {
        context.call(|context| Ok(put(set, context.add_set(name.text("name")?)?.into())))
    })
}

/// Takes a node out of a set, if it is there.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_leave(
    graph: Option<&dg_graph>,
    node: dg_node,
    set: dg_node,
) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.leave(node.into(), set.into())?))
}

/// Does `dg_graph_leave` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_leave(
    context: ContextPointer,
    node: dg_node,
    set: dg_node,
) -> dg_status {
    context.call(|context| Ok(context.leave(node.into(), set.into())))
}

/// Has an atom removed when a set is.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_join_atom(
    graph: Option<&dg_graph>,
    atom: dg_atom,
    set: dg_node,
) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.join_atom(Atom::<External>::from(atom), set.into())?))
}

/// Does `dg_graph_join_atom` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_join_atom(
    context: ContextPointer,
    atom: dg_atom,
    set: dg_node,
) -> dg_status {
    context.call(|context| Ok(context.join_atom(Atom::<External>::from(atom), set.into())))
}

/// Turns a set on, or with 0 off. While it is off, each member has one more lock. From a node on which
/// the set depends directly, this counts in the same frame.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_switch_set(
    graph: Option<&dg_graph>,
    set: dg_node,
    is_on: u32,
) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.switch_set(set.into(), is_on != 0)?))
}

/// Does `dg_graph_switch_set` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_switch_set(
    context: ContextPointer,
    set: dg_node,
    is_on: u32,
) -> dg_status {
    context.call(|context| Ok(context.switch_set(set.into(), is_on != 0)))
}
