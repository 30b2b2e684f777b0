//! What a callback can do, besides queueing edits of its graph.

use std::ffi::{c_char, c_void};

use std::mem::MaybeUninit;

use depgraph_core::{Atom, Error, External, Store, internal::Lock};

use super::frames::dg_ticks;
use crate::boundary::*;
use crate::types::*;

/// A running node's way to everything. It is good on the callback's thread, until that returns.
///
/// The frame reports a call that is refused to a callback, even if that drops the status. The one
/// exception is a question about what is not there, to which the status is the answer.
pub struct dg_context {
    _opaque: (),
}

/// The node has not written the atom in this run, so no other node wakes.
pub const DG_STORE_UNTOUCHED: u32 = 0;
/// The node has stored the value that was there. Later writers become due, but readers do not wake.
pub const DG_STORE_SAME: u32 = 1;
/// The node has stored another value. Later writers become due, and readers wake.
pub const DG_STORE_CHANGED: u32 = 2;

/// One piece of a `dg_context_parallel_for`. It handles the indices from `begin` up to but not
/// including `end`. `worker` is the index of the thread that it runs on.
pub type dg_piece = Option<
    unsafe extern "C" fn(user: *mut c_void, begin: usize, end: usize, worker: u32) -> dg_status,
>;

/// Copies the message of this callback's last failed call, and returns its length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_context_error(
    context: ContextPointer,
    buffer: *mut c_char,
    capacity: usize,
) -> usize {
    let last = context
        .enter(|context| Ok(Workers::last_error(context)))
        .unwrap_or_else(|failure| Some(failure.error));
    // SAFETY: C's promise for results.
    unsafe { put_text(last.as_ref().map_or("", Error::message), buffer, capacity) }
}

/// Returns the node that is running.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_node(context: ContextPointer) -> dg_node {
    context.peek(|context| context.this().into()).unwrap_or_default()
}

/// Returns the index of the thread that runs this node. It is below `dg_graph_workers`, and no other
/// thread has it meanwhile, so it can choose a thread's own scratch memory.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_worker(context: ContextPointer) -> u32 {
    context.peek(|context| context.worker() as u32).unwrap_or(0)
}

/// Returns the `user` pointer that was given to `dg_graph_create`.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_graph_user(context: ContextPointer) -> *mut c_void {
    let user = context.peek(|context| Workers::of(context).user);
    user.unwrap_or(std::ptr::null_mut())
}

/// Says that this run changed nothing, so its on-change dependents need not wake. An atom with no
/// report of its own then counts as `DG_STORE_SAME`.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_unchanged(context: ContextPointer) -> dg_status {
    context.call(|context| Ok(context.unchanged()))
}

/// Says what this node did to one of the atoms that it writes: a `DG_STORE_` value. The strongest
/// report counts.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_report(
    context: ContextPointer,
    atom: dg_atom,
    store: u32,
) -> dg_status {
    context.call(|context| {
        let store = match store {
            DG_STORE_UNTOUCHED => Store::Untouched,
            DG_STORE_SAME => Store::Same,
            DG_STORE_CHANGED => Store::Changed,
            _ => return Err(Failure::invalid(format!("{store} is no DG_STORE_ value"))),
        };
        Ok(context.report(atom.into(), store)?)
    })
}

/// Asks for an atom that the node finds only while it runs, such as its target's position. If
/// `is_ready` gets 1, the data is this frame's. With 0, return at once: the node runs again in this
/// frame, after the atom's writers. The atom stays an input for as long as each run asks for it.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_need(
    context: ContextPointer,
    atom: dg_atom,
    is_ready: Option<&mut MaybeUninit<u32>>,
) -> dg_status {
    context.ask(|context| Ok(put(is_ready, context.try_need(Atom::<External>::from(atom))?.into())))
}

/// Fails the node with a reason. It stays due, its writes stand, and its dependents skip this frame.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_fail(context: ContextPointer, reason: dg_string) -> dg_status {
    context.call(|context| Ok(context.fail(reason.lossy())))
}

/// Calls `piece` on each consecutive range of `grain` indices in 0 up to `count`, on any workers,
/// and returns when all are done. The ranges are the same for any number of workers.
///
/// Returns the status of the first range that failed. A piece may read a scene that the node was
/// lent (a writer's only after a checkpoint), but the context is busy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_context_parallel_for(
    context: ContextPointer,
    count: usize,
    grain: usize,
    piece: dg_piece,
    user: *mut c_void,
) -> dg_status {
    context.report(guard(|| {
        let piece = context
            .check()
            .and_then(|()| piece.ok_or_else(|| Failure::invalid("piece is null")))
            .inspect_err(|failure| context.tell_frame(failure))?;
        // SAFETY: there is nothing to release.
        let [user, shared] = [user, context.0.cast()].map(|it| unsafe { UserData::new(it, None) });
        let first_failure = Lock::new(None);
        let body = |range: std::ops::Range<usize>, worker| {
            let (user, shared) = (&user, &shared);
            let context = ContextPointer(shared.pointer.cast());
            // SAFETY: C's promise for callbacks.
            let run = || unsafe { piece(user.pointer, range.start, range.end, worker as u32) };
            let status =
                context.peek(|it| Workers::of(it).run_piece(worker, context, run)).unwrap_or(DG_OK);
            if status != DG_OK {
                first_failure.with(|first: &mut Option<_>| {
                    *first = first.iter().copied().chain([(range.start, status)]).min()
                });
            }
        };
        context.peek(|context| context.parallel_for(count, grain, body));
        match first_failure.with(|first| *first) {
            Some((begin, status)) => Err(Failure::new(
                status,
                format!("the piece from index {begin} returned status {status}"),
            )),
            _ => Ok(()),
        }
    }))
}

/// Returns the fixed step whose tick this node is running in, or zero outside any.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_step(context: ContextPointer) -> dg_node {
    context.peek(|context| context.step()).flatten().unwrap_or_default().into()
}

/// Does what `dg_graph_ticks` does, for a node that is running.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_context_ticks(
    context: ContextPointer,
    step: dg_node,
    ticks: *mut dg_ticks,
) -> dg_status {
    // SAFETY: C's promise for descriptors.
    context.ask(|context| unsafe { write_descriptor(ticks, context.ticks(step.into())?.into()) })
}
