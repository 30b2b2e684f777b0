//! The audit and the shuffle.

use std::mem::MaybeUninit;

use depgraph_core::capture::FindingKind;
use depgraph_core::{Atom, Datum, External, Finding, Graph, internal::Language};

use super::{dg_graph, with_graph};
use crate::boundary::*;
use crate::types::*;

/// A read came before the same frame's write, so it saw last frame's value.
pub const DG_FINDING_LAG: u32 = 1;
/// A read came after the write, but nothing says that it must.
pub const DG_FINDING_LUCK: u32 = 2;
/// Two nodes write the same data, and nothing says in which order.
pub const DG_FINDING_UNORDERED_WRITERS: u32 = 3;
/// A world was computed, then moved, and computed again.
pub const DG_FINDING_COMPUTED_TWICE: u32 = 4;
/// An on-change node reads something that changed and cannot wake it.
pub const DG_FINDING_CANNOT_WAKE: u32 = 5;
/// A node reached for a scene or a part that it has not declared, and was refused.
pub const DG_FINDING_UNDECLARED: u32 = 6;

/// Something that the audit has found. Set `size` before asking. The strings are good until the
/// audit is next turned on, or the graph is destroyed.
#[repr(C)]
pub struct dg_finding {
    size: usize,
    /// One of the `DG_FINDING_` values. Later versions may add more.
    kind: u32,
    /// The node that needs mending, and the other one, which for a refused access may be zero.
    node: dg_node,
    other: dg_node,
    /// In words: what both use, what happened, and the calls that mend it.
    data: dg_string,
    message: dg_string,
    fix: dg_string,
    /// The calls that mend it, written for the C++ wrapper.
    cpp_fix: dg_string,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and pointers.
unsafe impl Descriptor for dg_finding {
    const NAME: &str = "dg_finding";
}

/// Unless it is given 0, holds each frame's real reads and writes against the declared order. It sees
/// attached scenes, and what callbacks note. Turning it on forgets the earlier findings.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_set_audit(graph: Option<&dg_graph>, is_on: u32) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.set_audit(is_on != 0)?))
}

/// Says how many findings the audit has made. A fault that recurs is counted once.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_finding_count(
    graph: Option<&dg_graph>,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_graph(graph, |graph, _| Ok(put(count, graph.findings().len())))
}

/// Gives one of the audit's findings. They are numbered from 0, in the order in which they were made.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_finding(
    graph: Option<&dg_graph>,
    index: usize,
    finding: *mut dg_finding,
) -> dg_status {
    with_graph(graph, |graph, _| {
        let found = finding_at(graph, index)?;
        let kind = match found.kind() {
            FindingKind::Lag => DG_FINDING_LAG,
            FindingKind::Luck => DG_FINDING_LUCK,
            FindingKind::UnorderedWriters => DG_FINDING_UNORDERED_WRITERS,
            FindingKind::ComputedTwice => DG_FINDING_COMPUTED_TWICE,
            FindingKind::CannotWake => DG_FINDING_CANNOT_WAKE,
            _ => DG_FINDING_UNDECLARED,
        };
        let [node, other] =
            [0, 1].map(|at| found.nodes().get(at).copied().unwrap_or_default().into());
        let [data, message, fix, cpp_fix] =
            [found.data(), found.message(), found.fix_in(Language::C), found.fix_in(Language::Cpp)]
                .map(dg_string::of);
        // SAFETY: C's promise for descriptors.
        unsafe {
            write_descriptor(
                finding,
                dg_finding { size: 0, kind, node, other, data, message, fix, cpp_fix },
            )
        }
    })
}

fn finding_at(graph: &Graph, index: usize) -> Result<&Finding, Failure> {
    let (all, count) = (graph.findings(), graph.findings().len());
    all.get(index)
        .ok_or_else(|| Failure::invalid(format!("there is no finding {index}, of {count}")))
}

/// Makes the calls that mend a finding, as one batch. It returns `DG_ERROR_MISSING` if there are none.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_apply_fix(graph: Option<&dg_graph>, index: usize) -> dg_status {
    with_graph(graph, |graph, _| match finding_at(graph, index)? {
        found if found.edits().is_empty() => Err(Failure::new(DG_ERROR_MISSING, found.fix())),
        found => Ok(graph.apply(found.edits())?),
    })
}

fn note(context: ContextPointer, datum: Datum<'_>, is_write: u32) -> dg_status {
    let noted =
        context.peek(|it| if is_write != 0 { it.note_write(datum) } else { it.note_read(datum) });
    noted.map_or(DG_ERROR_INVALID, |()| DG_OK)
}

/// Tells the audit that this node reads an atom's data, or unless `is_write` is 0, writes it. It needs
/// no declaration and wakes nobody, and with the audit off does nothing. A piece of a parallel loop
/// may call it too.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_note(
    context: ContextPointer,
    atom: dg_atom,
    is_write: u32,
) -> dg_status {
    note(context, Atom::<External>::from(atom).into(), is_write)
}

/// Returns 1 if the audit is on, so that a node can skip preparing its notes otherwise.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_is_audited(context: ContextPointer) -> u32 {
    context.peek(|context| context.is_audited().into()).unwrap_or(0)
}

/// Like `dg_context_note`, for data that has no atom.
/// `id` is the same at each use, and never means other data.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_note_field(
    context: ContextPointer,
    id: u64,
    name: dg_string,
    is_write: u32,
) -> dg_status {
    match context.peek(|context| context.is_audited()) {
        Some(true) => note(context, Datum::field(id, &name.lossy()), is_write),
        Some(false) => DG_OK,
        None => DG_ERROR_INVALID,
    }
}

/// With a seed, gives each frame another valid order, to shake out luck in tests. The same seed and
/// edits give the same orders. Members of a loop keep theirs. With null, the order is canonical again.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_set_shuffle(graph: Option<&dg_graph>, seed: Option<&u64>) -> dg_status {
    with_graph(graph, |graph, _| Ok(graph.set_shuffle(seed.copied())?))
}
