//! Creating a graph, running its frames, and asking about it.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use depgraph_core::{Graph, Node, Ticks};

use super::attached::AttachedObjects;
use crate::boundary::*;

use crate::types::*;

/// Nodes, what they depend on, and the order that follows from it.
pub struct dg_graph {
    pub(crate) graph: Object<Graph>,
    pub(crate) attached: AttachedObjects,
    pub(crate) workers: Workers,
    error: ErrorSlot,
    /// A pull's targets, kept so that a frame does not allocate.
    targets: Object<Vec<Node>>,
    /// What the last `dg_why` points to.
    pub(crate) answer: Object<(String, Vec<dg_node>)>,
}

/// For `dg_graph_create`.
#[repr(C)]
pub struct dg_graph_desc {
    size: usize,
    /// What `dg_context_graph_user` returns.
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

/// Runs an export's body on a graph.
#[inline]
pub(crate) fn with_graph(
    graph: Option<&dg_graph>,
    body: impl FnOnce(&mut Graph, &dg_graph) -> Result<(), Failure>,
) -> dg_status {
    graph.map_or(DG_ERROR_INVALID, |host| {
        host.error.call(|| host.graph.enter(|graph| body(graph, host)))
    })
}

fn run_nodes(
    graph: Option<&dg_graph>,
    run: impl FnOnce(&mut Graph, &dg_graph) -> Result<(), Failure>,
) -> dg_status {
    with_graph(graph, |graph, host| {
        graph.set_host(std::ptr::from_ref(&host.workers).cast_mut().cast());
        host.attached.while_running(|| run(graph, host))
    })
}

/// Makes an empty graph that runs on the calling thread. `desc` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_create(
    desc: *const dg_graph_desc,
    graph: Option<&mut MaybeUninit<*mut dg_graph>>,
) -> dg_status {
    create(graph, || {
        let user = if desc.is_null() {
            std::ptr::null_mut()
        } else {
            // SAFETY: C's promise for descriptors.
            unsafe { read_descriptor(desc) }?.user
        };
        let (graph, targets) = (Object::new(Graph::new()), Object::new(Vec::new()));
        let (attached, error, answer) =
            (AttachedObjects::default(), ErrorSlot::default(), Object::new(Default::default()));
        Ok(dg_graph { graph, attached, workers: Workers::new(user), error, targets, answer })
    })
}

/// Detaches the scenes, releases all user data and frees the graph. An open frame is dropped, with
/// its queued edits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_destroy(graph: *mut dg_graph) -> dg_status {
    let close = |host: &dg_graph| {
        host.error.call(|| {
            host.graph.enter_last(|graph| {
                graph.abandon_frame();
                host.attached.detach_all(graph)?;
                // Here, so that a release function that calls the graph finds it busy, not gone.
                drop(std::mem::take(graph));
                Ok(())
            })
        })
    };
    // SAFETY: C's promise for objects.
    unsafe { destroy(graph, close) }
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
    run_nodes(graph, |graph, host| {
        host.attached.free_disowned(graph);
        Ok(graph.run()?)
    })
}

/// Opens a frame that is run in steps, by `dg_graph_pull`. Until `dg_graph_end`, marks and locks
/// count at once, and other edits are queued.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_begin(graph: Option<&dg_graph>) -> dg_status {
    with_graph(graph, |graph, host| {
        host.attached.free_disowned(graph);
        Ok(graph.begin()?)
    })
}

/// Settles the targets and all that they depend on, and touches nothing else. What is settled does
/// not run again in this frame. A member stands for its whole group.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_pull(
    graph: Option<&dg_graph>,
    targets: *const dg_node,
    count: usize,
    stride: usize,
) -> dg_status {
    run_nodes(graph, |graph, host| {
        // SAFETY: C's promise for arrays.
        let targets = unsafe { Array::new("targets", targets, count, stride) }?;
        host.targets.enter(|packed| {
            packed.clear();
            packed.extend(targets.read().map(Node::from));
            Ok(graph.pull(packed)?)
        })
    })
}

/// Settles all that earlier pulls have not.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_pull_rest(graph: Option<&dg_graph>) -> dg_status {
    run_nodes(graph, |graph, _| Ok(graph.pull_rest()?))
}

/// Closes the frame and applies its queued edits. What was not pulled stays due.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_end(graph: Option<&dg_graph>) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.end()?))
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

/// Lists the nodes in that order.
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

/// Says whether a frame has begun and not ended.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_is_in_frame(
    graph: Option<&dg_graph>,
    is_in_frame: Option<&mut MaybeUninit<u32>>,
) -> dg_status {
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

/// Says what a fixed step has done.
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

/// Copies a node's name. Its status also tells whether the node is alive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_name(
    graph: Option<&dg_graph>,
    node: dg_node,
    buffer: *mut c_char,
    capacity: usize,
    length: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_graph(graph, |graph, _| {
        // SAFETY: C's promise for results.
        Ok(put(length, unsafe { put_text(graph.name(node.into())?, buffer, capacity) }))
    })
}

/// Says that the engine has changed an atom's data outside any node. Its writers and readers wake.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_mark_changed(graph: Option<&dg_graph>, atom: dg_atom) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.mark_changed(atom.into())?))
}
