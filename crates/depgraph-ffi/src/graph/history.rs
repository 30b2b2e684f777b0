//! Recording frames, asking why, and the engine's profiler.

use std::ffi::c_void;

use depgraph_core::{Error, Graph, Node, Profiler, Why};

use super::{dg_graph, with_graph};
use crate::boundary::*;
use crate::types::*;

/// The answer of `dg_graph_why` or `dg_graph_why_after`. Set `size` before asking. What it points to is
/// good until the graph is next asked.
#[repr(C)]
pub struct dg_why {
    size: usize,
    /// A line for each step. The wording may improve, so do not parse it.
    text: dg_string,
    /// The chain, packed, from the node asked about back to the root of the matter.
    nodes: *const dg_node,
    node_count: usize,
}

/// A profiler's callback for one run of a node, called on the thread that runs it. For the library's
/// own work, `node` is zero.
pub type dg_profile =
    Option<unsafe extern "C" fn(user: *mut c_void, node: dg_node, name: dg_string, worker: u32)>;

/// The engine's own profiler. `user` must stay good until the graph has another, or is destroyed.
#[repr(C)]
pub struct dg_profiler {
    size: usize,
    user: *mut c_void,
    /// `begin` is called just before a node runs, and `end` just after, even if it has failed. Either
    /// may be null.
    begin: dg_profile,
    end: dg_profile,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and pointers.
unsafe impl Descriptor for dg_why {
    const NAME: &str = "dg_why";
}

// SAFETY: as above.
unsafe impl Descriptor for dg_profiler {
    const NAME: &str = "dg_profiler";
}

// SAFETY: the header says that its functions are called from any worker.
unsafe impl Send for dg_profiler {}
// SAFETY: as above.
unsafe impl Sync for dg_profiler {}

impl dg_profiler {
    fn tell(&self, call: dg_profile, node: Node, name: &str, worker: usize) {
        if let Some(call) = call {
            // SAFETY: C's promise for callbacks.
            unsafe { call(self.user, node.into(), dg_string::of(name), worker as u32) }
        }
    }
}

impl Profiler for dg_profiler {
    fn begin(&self, node: Node, name: &str, worker: usize) {
        self.tell(self.begin, node, name, worker);
    }

    fn end(&self, node: Node, name: &str, worker: usize) {
        self.tell(self.end, node, name, worker);
    }
}

/// Keeps this many of the last frames, for `dg_graph_why` and captures. With 0, the default, nothing is
/// recorded. A run takes 56 bytes.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_set_history(graph: Option<&dg_graph>, frames: usize) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.set_history(frames)?))
}

/// # Safety
/// C's promise for descriptors.
unsafe fn answer(
    graph: Option<&dg_graph>,
    out: *mut dg_why,
    ask: impl FnOnce(&Graph) -> Result<Why, Error>,
) -> dg_status {
    with_graph(graph, |graph, host| {
        let why = ask(graph)?;
        host.answer.enter(|(text, nodes)| {
            (*text, *nodes) =
                (why.to_string(), why.nodes().iter().map(|&node| node.into()).collect());
            let (text, node_count) = (dg_string::of(text), nodes.len());
            // SAFETY: the caller's promise.
            unsafe {
                write_descriptor(out, dg_why { size: 0, text, nodes: nodes.as_ptr(), node_count })
            }
        })
    })
}

/// Says why a node ran in the last frame, or why it did not. It needs a history.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_why(
    graph: Option<&dg_graph>,
    node: dg_node,
    why: *mut dg_why,
) -> dg_status {
    // SAFETY: C's promise for descriptors.
    unsafe { answer(graph, why, |graph| graph.why(node.into())) }
}

/// Says why `node` comes after `other`: one of the shortest chains. If it need not, the chain is empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_why_after(
    graph: Option<&dg_graph>,
    node: dg_node,
    other: dg_node,
    why: *mut dg_why,
) -> dg_status {
    // SAFETY: C's promise for descriptors.
    unsafe { answer(graph, why, |graph| graph.why_after(node.into(), other.into())) }
}

/// Has the engine's own profiler called before and after each node runs. A null `profiler` turns
/// that off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_set_profiler(
    graph: Option<&dg_graph>,
    profiler: *const dg_profiler,
) -> dg_status {
    with_graph(graph, |graph, _| {
        // SAFETY: C's promise for descriptors.
        let profiler =
            (!profiler.is_null()).then(|| unsafe { read_descriptor(profiler) }).transpose()?;
        Ok(graph.set_profiler(profiler.map(|it| Box::new(it) as _))?)
    })
}
