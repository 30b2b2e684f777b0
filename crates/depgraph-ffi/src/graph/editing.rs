//! Editing a graph.

use std::{mem::MaybeUninit, time::Duration};

use depgraph_core::{Atom, External, Node};

use super::access::dg_access;
use super::edit_types::*;
use super::{dg_graph, with_busy_graph, with_graph};
use crate::boundary::*;
use crate::types::*;

/// Adds a node with all its edges, or nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_add(
    graph: Option<&dg_graph>,
    desc: *const dg_node_desc,
    node: Option<&mut MaybeUninit<dg_node>>,
) -> dg_status {
    give_id(node, |node| {
        // SAFETY: C's promise for descriptors.
        let mut new = unsafe { NewNode::read(desc) };
        with_graph(graph, |graph, _| {
            Ok(put(node, new.as_mut().map_err(|it| it.clone())?.add(Target::Graph(graph))?.into()))
        })
    })
}

/// Adds an atom: a name for a piece of the engine's data, at any grain.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_add_atom(
    graph: Option<&dg_graph>,
    name: dg_string,
    atom: Option<&mut MaybeUninit<dg_atom>>,
) -> dg_status {
    give_id(atom, |atom| {
        with_graph(graph, |graph, _| {
            Ok(put(atom, added_atom(graph.external_atom(name.text("name")?))?))
        })
    })
}

/// Adds a read-only atom for the final value of another from the frame before. It is copied now,
/// and after each frame in which the other changed, which wakes its readers. If a fixed step writes
/// the other, it is copied before each tick instead.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_previous(
    graph: Option<&dg_graph>,
    desc: *const dg_previous_desc,
    atom: Option<&mut MaybeUninit<dg_atom>>,
) -> dg_status {
    give_id(atom, |atom| {
        // SAFETY: C's promise for descriptors.
        let new = unsafe { NewPrevious::read(desc) };
        with_busy_graph(graph, |graph, host| {
            Ok(put(atom, new?.add(Target::Graph(graph), &host.workers.releases)?.into()))
        })
    })
}

/// Adds an empty loop: a group that repeats its members, one at a time in canonical order, until
/// nothing changes across a feedback edge or read, or `limit` times. From outside it is one node.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_add_loop(
    graph: Option<&dg_graph>,
    name: dg_string,
    limit: u32,
    group: Option<&mut MaybeUninit<dg_node>>,
) -> dg_status {
    give_id(group, |group| {
        with_graph(graph, |graph, _| {
            Ok(put(group, graph.add_loop(name.text("name")?, limit)?.into()))
        })
    })
}

/// For a refused `dg_graph_depend`: makes a loop of every node on any path between the two, with
/// that edge as its feedback.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_close_loop(
    graph: Option<&dg_graph>,
    name: dg_string,
    node: dg_node,
    on: dg_node,
    limit: u32,
    group: Option<&mut MaybeUninit<dg_node>>,
) -> dg_status {
    give_id(group, |group| {
        with_graph(graph, |graph, _| {
            Ok(put(
                group,
                graph.close_loop(name.text("name")?, node.into(), on.into(), limit)?.into(),
            ))
        })
    })
}

/// Adds an empty fixed step: a group that runs its members once for each period of the time given
/// to `dg_graph_advance`, at most `cap` times a frame. Whole periods past the cap are dropped. Each
/// tick is a frame for its members. It runs alone, and cannot be inside another group.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_add_fixed_step(
    graph: Option<&dg_graph>,
    name: dg_string,
    period_ns: u64,
    cap: u32,
    group: Option<&mut MaybeUninit<dg_node>>,
) -> dg_status {
    give_id(group, |group| {
        with_graph(graph, |graph, _| {
            Ok(put(
                group,
                graph
                    .add_fixed_step(name.text("name")?, Duration::from_nanos(period_ns), cap)?
                    .into(),
            ))
        })
    })
}

/// Makes `node` run after `on`, and wakes it when `on` changes. Edges are counted. One that would
/// close a cycle is refused, and the error names the cycle.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_depend(
    graph: Option<&dg_graph>,
    node: dg_node,
    on: dg_node,
) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.depend(node.into(), on.into())?))
}

/// Removes one edge that `dg_graph_depend` has added between these nodes.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_undepend(
    graph: Option<&dg_graph>,
    node: dg_node,
    on: dg_node,
) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.undepend(node.into(), on.into())?))
}

/// Adds a feedback edge between two members of one loop. When `on` changes, `node` wakes and the loop
/// runs again. The edge does not order the two nodes, so it may close a cycle.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_depend_feedback(
    graph: Option<&dg_graph>,
    node: dg_node,
    on: dg_node,
) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.depend_feedback(node.into(), on.into())?))
}

/// Removes one edge that `dg_graph_depend_feedback` has added between these nodes.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_undepend_feedback(
    graph: Option<&dg_graph>,
    node: dg_node,
    on: dg_node,
) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.undepend_feedback(node.into(), on.into())?))
}

/// Makes `node` run after `caller`, like `dg_graph_depend`. A node has only one caller, so this replaces
/// the earlier one. A zero `caller` removes it.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_set_caller(
    graph: Option<&dg_graph>,
    node: dg_node,
    caller: dg_node,
) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.set_caller(node.into(), caller.some())?))
}

/// Moves a node or a loop into a group that is beside it, or inside one that is. A node may also
/// join any number of sets.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_join(
    graph: Option<&dg_graph>,
    node: dg_node,
    group: dg_node,
) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.join(node.into(), group.into())?))
}

/// Says that an existing node reads or writes some data, and reorders the graph to suit.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_declare(
    graph: Option<&dg_graph>,
    node: dg_node,
    access: dg_access,
) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.declare(node.into(), access.checked()?)?))
}

/// Takes back one of a node's declarations. `access` must equal the one that was declared.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_undeclare(
    graph: Option<&dg_graph>,
    node: dg_node,
    access: dg_access,
) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.undeclare(node.into(), access.checked()?)?))
}

/// Removes an atom that no node declares, with its previous values.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_remove_atom(graph: Option<&dg_graph>, atom: dg_atom) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.remove_atom(Atom::<External>::from(atom))?))
}

/// Removes a node with its edges, a group with its members, or a set with its members and atoms.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_remove(graph: Option<&dg_graph>, node: dg_node) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.remove(node.into())?))
}

/// `dg_graph_remove` for a destructor. It never fails, and passes over a node that is gone. It can be
/// called at any time and from any thread: a callback's call is `dg_context_remove`, and another
/// thread's waits in the running graph until that call returns.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_discard(graph: Option<&dg_graph>, node: dg_node) {
    let node = Node::from(node);
    let Some(host) = graph.filter(|host| host.issuer.contains(node.to_bits())) else { return };
    match host.workers.running_here() {
        Some(context) => _ = context.peek(|context| context.remove(node)),
        None => host.discard(move |graph| {
            if graph.issuer().contains(node.to_bits()) { graph.remove(node) } else { Ok(()) }
        }),
    }
}

/// Makes an on-change node due, or all the members of a group.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_mark_dirty(graph: Option<&dg_graph>, node: dg_node) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.mark_dirty(node.into())?))
}

/// Adds a lock. A locked node is skipped, stays due and passes on no change, and order through it
/// still holds. Locks nest.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_lock(graph: Option<&dg_graph>, node: dg_node) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.lock(node.into())?))
}

/// Takes back one `dg_graph_lock`. The node runs again once it has no lock left.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_unlock(graph: Option<&dg_graph>, node: dg_node) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.unlock(node.into())?))
}

/// Tells a fixed step that time has passed. In the next frame it ticks once for each whole period.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_advance(
    graph: Option<&dg_graph>,
    step: dg_node,
    time_ns: u64,
) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.advance(step.into(), Duration::from_nanos(time_ns))?))
}

/// Asks a fixed step for extra ticks, beyond its cap, as after a rewind.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_replay(
    graph: Option<&dg_graph>,
    step: dg_node,
    ticks: u32,
) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.replay(step.into(), ticks)?))
}

/// Applies a batch whole or not at all, in linear time. Only its end must be free of cycles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_apply(
    graph: Option<&dg_graph>,
    edits: *const dg_edit,
    count: usize,
    stride: usize,
) -> dg_status {
    // SAFETY: C's promise for arrays.
    with_graph(graph, |graph, _| Ok(graph.apply(unsafe { dg_edit::batch(edits, count, stride) }?)?))
}
