//! Creating a graph, running its frames, and asking about it.

use std::ffi::{c_char, c_void};
use std::{mem::MaybeUninit, sync::Arc};

use depgraph_core::{Atom, External, Node, Ticks};

use super::{dg_graph, with_graph, with_running_graph};
use crate::boundary::*;

use crate::types::*;

/// The options of `dg_graph_create`.
#[repr(C)]
pub struct dg_graph_desc {
    size: usize,
    /// A pointer of your own, which `dg_context_graph_user` returns to every node.
    user: *mut c_void,
}

/// What a fixed step has done. Set `size` before asking.
#[repr(C)]
pub struct dg_ticks {
    size: usize,
    /// The time that one tick stands for.
    period_ns: u64,
    /// The ticks finished since the step was added. For a member, the index of this tick.
    total: u64,
    /// The ticks finished in this frame, or between frames in the last one.
    in_frame: u32,
    /// The time left over, as a fraction of a period from 0 up to 1, for interpolation.
    fraction: f32,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and pointers.
unsafe impl Descriptor for dg_graph_desc {
    const NAME: &str = "dg_graph_desc";
}

// SAFETY: as above.
unsafe impl Descriptor for dg_ticks {
    const NAME: &str = "dg_ticks";
}

impl From<Ticks> for dg_ticks {
    fn from(Ticks { period, total, in_frame, fraction, .. }: Ticks) -> Self {
        Self { size: 0, period_ns: period.as_nanos() as u64, total, in_frame, fraction }
    }
}

/// Makes an empty graph that runs on the calling thread. `desc` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_create(
    desc: *const dg_graph_desc,
    graph: Option<&mut MaybeUninit<*mut dg_graph>>,
) -> dg_status {
    create_raw(graph, || {
        let user = if desc.is_null() {
            std::ptr::null_mut()
        } else {
            // SAFETY: C's promise for descriptors.
            unsafe { read_descriptor(desc) }?.user
        };
        Ok(Arc::into_raw(dg_graph::new(user)).cast_mut())
    })
}

/// Detaches the scenes, releases all user data and frees the graph. An open frame is dropped, with
/// its queued edits. It never fails: a graph that is running goes when that call returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_destroy(graph: *mut dg_graph) -> dg_status {
    if !graph.is_null() {
        // SAFETY: C's promise for objects.
        unsafe { Arc::from_raw(graph) }.destroy();
    }
    DG_OK
}

/// Copies the message of the graph's last failed call, and returns its length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_error(
    graph: Option<&dg_graph>,
    buffer: *mut c_char,
    capacity: usize,
) -> usize {
    // SAFETY: C's promise for results.
    unsafe { ErrorSlot::copy_message(graph.map(|graph| &graph.error), buffer, capacity) }
}

/// Lists the nodes of the last failed call: a cycle, each before the next, or the nodes that failed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_error_nodes(
    graph: Option<&dg_graph>,
    nodes: *mut dg_node,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    // SAFETY: C's promise for arrays.
    unsafe { ErrorSlot::copy_nodes(graph.map(|it| &it.error), (nodes, capacity, stride), count) }
}

/// Runs a whole frame: each due node once, after all that it depends on.
///
/// A node that fails stays due, and all that depends on it is skipped. The rest still runs, and the
/// call returns `DG_ERROR_FRAME`. After warm-up, a frame with no edits or errors allocates nothing.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_run(graph: Option<&dg_graph>) -> dg_status {
    with_running_graph(graph, |graph, _| Ok(graph.run()?))
}

/// Opens a frame that is run in steps, by `dg_graph_pull`. Until `dg_graph_end`, marks, locks and
/// removals count at once, and other edits are queued.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_begin(graph: Option<&dg_graph>) -> dg_status {
    with_running_graph(graph, |graph, _| Ok(graph.begin()?))
}

/// Runs the due nodes among the targets and all that they depend on, and no others. None of those
/// runs again in this frame. A target that is a member of a group stands for the whole group.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_pull(
    graph: Option<&dg_graph>,
    targets: *const dg_node,
    count: usize,
    stride: usize,
) -> dg_status {
    with_running_graph(graph, |graph, host| {
        // SAFETY: C's promise for arrays.
        let targets = unsafe { Array::new("targets", targets, count, stride) }?;
        host.targets.enter(|packed| {
            packed.clear();
            packed.extend(targets.read().map(Node::from));
            Ok(graph.pull(packed)?)
        })
    })
}

/// `dg_graph_pull` of an atom's writers.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_pull_atom(graph: Option<&dg_graph>, atom: dg_atom) -> dg_status {
    with_running_graph(graph, |graph, _| Ok(graph.pull_atom(Atom::<External>::from(atom))?))
}

/// Fails between pulls if the atom may yet be written in this frame, so that its data may be stale.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_require_settled(graph: Option<&dg_graph>, atom: dg_atom) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.require_settled(Atom::<External>::from(atom))?))
}

/// Runs all the due nodes that the earlier pulls of this frame have left.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_pull_rest(graph: Option<&dg_graph>) -> dg_status {
    with_running_graph(graph, |graph, _| Ok(graph.pull_rest()?))
}

/// Closes the frame and applies its queued edits. What was not pulled stays due.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_end(graph: Option<&dg_graph>) -> dg_status {
    with_running_graph(graph, |graph, _| Ok(graph.end()?))
}

/// Makes the order canonical: by depth, then by creation, whatever the history of edits.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_compact(graph: Option<&dg_graph>) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.compact()?))
}

/// Copies the order in which nodes run, a line for each, in a format that is stable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_order(
    graph: Option<&dg_graph>,
    buffer: *mut c_char,
    capacity: usize,
    length: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_graph(graph, |graph, _| {
        // SAFETY: C's promise for results.
        Ok(put(length, unsafe { put_text(&graph.order().to_string(), buffer, capacity) }))
    })
}

/// Copies a text for snapshot tests: each node with all that it waits for, and through which edge, atom
/// or part. Nodes go by name, so the text depends on the graph and not on its history.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_schedule(
    graph: Option<&dg_graph>,
    buffer: *mut c_char,
    capacity: usize,
    length: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_graph(graph, |graph, _| {
        // SAFETY: C's promise for results.
        Ok(put(length, unsafe { put_text(&graph.schedule(), buffer, capacity) }))
    })
}

/// Says whether dependencies make `node` run before `other`, so that it is not by luck.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_runs_before(
    graph: Option<&dg_graph>,
    node: dg_node,
    other: dg_node,
    runs_before: Option<&mut MaybeUninit<u32>>,
) -> dg_status {
    with_graph(graph, |graph, _| {
        Ok(put(runs_before, graph.runs_before(node.into(), other.into())?.into()))
    })
}

/// Lists the nodes in the order of `dg_graph_order`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_order_nodes(
    graph: Option<&dg_graph>,
    nodes: *mut dg_node,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    // SAFETY: C's promise for arrays.
    with_graph(graph, |graph, _| unsafe {
        put_list(
            graph.order().nodes().iter().map(|&it| it.into()),
            (nodes, capacity, stride),
            count,
        )
    })
}

/// Says whether a frame has begun and not ended. A callback may ask too.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_is_in_frame(
    graph: Option<&dg_graph>,
    is_in_frame: Option<&mut MaybeUninit<u32>>,
) -> dg_status {
    if graph.is_some_and(dg_graph::is_running) {
        put(is_in_frame, 1);
        return DG_OK;
    }
    with_graph(graph, |graph, _| Ok(put(is_in_frame, graph.is_in_frame().into())))
}

/// Lists, in running order, the nodes that a pull of the targets would leave alone. With no
/// targets, that is every node.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_unneeded(
    graph: Option<&dg_graph>,
    targets: *const dg_node,
    target_count: usize,
    target_stride: usize,
    nodes: *mut dg_node,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    // SAFETY: C's promise for arrays.
    with_graph(graph, |graph, _| unsafe {
        let targets: Vec<_> = Array::new("targets", targets, target_count, target_stride)?
            .read()
            .map(Node::from)
            .collect();
        put_list(
            graph.unneeded(&targets)?.into_iter().map(Into::into),
            (nodes, capacity, stride),
            count,
        )
    })
}

/// Lists the loops that reached their limit in the last frame. They go on in the next.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_unsettled(
    graph: Option<&dg_graph>,
    loops: *mut dg_node,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    // SAFETY: C's promise for arrays.
    with_graph(graph, |graph, _| unsafe {
        put_list(graph.unsettled().map(Into::into), (loops, capacity, stride), count)
    })
}

/// Gives a fixed step's period, its counts of ticks, and the fraction by which to interpolate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_ticks(
    graph: Option<&dg_graph>,
    step: dg_node,
    ticks: *mut dg_ticks,
) -> dg_status {
    // SAFETY: C's promise for descriptors.
    with_graph(graph, |graph, _| unsafe {
        write_descriptor(ticks, graph.ticks(step.into())?.into())
    })
}

/// 1 if the id names a node or a group of the graph, and otherwise 0. It can be asked at any time, from
/// any thread, and leaves the last error alone. To another thread, a running graph's node is there
/// from when its adding is queued until the end of the frame in which it is removed.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_contains(graph: Option<&dg_graph>, node: dg_node) -> u32 {
    let (Some(host), node) = (graph, Node::from(node)) else { return 0 };
    let found = match host.workers.running_here() {
        Some(context) => context.peek(|context| context.contains(node)),
        None => host.try_enter(|graph| graph.contains(node)),
    };
    found.unwrap_or_else(|| host.issuer.contains(node.to_bits())).into()
}

/// Copies a node's name. A callback may ask too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_name(
    graph: Option<&dg_graph>,
    node: dg_node,
    buffer: *mut c_char,
    capacity: usize,
    length: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    // SAFETY: C's promise for results.
    let copy = |name: &str| put(length, unsafe { put_text(name, buffer, capacity) });
    match graph.and_then(|host| Some((host, host.workers.running_here()?))) {
        Some((host, context)) => {
            host.error.call(|| context.peek(|it| Ok(copy(it.name(node.into())?))).unwrap_or(Ok(())))
        }
        None => with_graph(graph, |graph, _| Ok(copy(graph.name(node.into())?))),
    }
}

/// Says that the engine has changed an atom's data outside any node. Its writers and readers wake.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_mark_changed(graph: Option<&dg_graph>, atom: dg_atom) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.mark_changed(atom.into())?))
}
