//! Saving a graph with its last frames.

use std::ffi::c_void;

use super::{dg_graph, with_graph};
use crate::boundary::*;
use crate::types::*;

/// The versioned file that `depgraph view` opens.
pub const DG_FORMAT_CAPTURE: u32 = 0;
/// Graphviz's DOT.
pub const DG_FORMAT_DOT: u32 = 1;
/// The Chrome trace format, which Perfetto opens.
pub const DG_FORMAT_TRACE: u32 = 2;

/// Takes the next bytes of a file. Any status but `DG_OK` ends the call with that status.
pub type dg_write = Option<
    unsafe extern "C" fn(user: *mut c_void, bytes: *const c_void, length: usize) -> dg_status,
>;

/// Writes the graph, the frames of its history and the audit's findings, in a `DG_FORMAT_`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_capture(
    graph: Option<&dg_graph>,
    format: u32,
    write: dg_write,
    user: *mut c_void,
) -> dg_status {
    let mut bytes = Vec::new();
    let status = with_graph(graph, |graph, _| {
        write.ok_or_else(|| Failure::invalid("write is null"))?;
        Ok(bytes = match format {
            DG_FORMAT_CAPTURE => depgraph_capture::to_bytes(&graph.capture()),
            DG_FORMAT_DOT => depgraph_capture::to_dot(&graph.capture()).into(),
            DG_FORMAT_TRACE => depgraph_capture::to_trace(&graph.capture()).into(),
            _ => return Err(Failure::invalid(format!("{format} is no DG_FORMAT_ value"))),
        })
    });
    let (DG_OK, Some(host), Some(write)) = (status, graph.map(dg_graph::share), write) else {
        return status;
    };
    // SAFETY: C's promise for callbacks.
    host.error.call(|| match unsafe { write(user, bytes.as_ptr().cast(), bytes.len()) } {
        DG_OK => Ok(()),
        DG_ERROR_INTERNAL => Err(Failure::new(DG_ERROR_FAILED, "the write callback failed")),
        status => Err(Failure::new(status, format!("the write callback returned status {status}"))),
    })
}

/// Saves the graph, the frames of its history and the audit's findings as a file that `depgraph view`
/// opens. The file is replaced whole or not at all.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_save_capture(graph: Option<&dg_graph>, path: dg_string) -> dg_status {
    with_graph(graph, |graph, _| {
        let saved = depgraph_capture::save(&graph.capture(), path.text("path")?);
        saved.map_err(|error| Failure::new(DG_ERROR_IO, error.to_string()))
    })
}
