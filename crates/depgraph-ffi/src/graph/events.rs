//! Events, which to C are so many bytes each.

use std::{ffi::c_void, mem::MaybeUninit, sync::Arc};

use depgraph_core::{Atom, Events, External};

use super::edit_types::added_atom;
use super::{dg_graph, with_graph};
use crate::boundary::*;
use crate::types::*;

const INLINE: usize = 38;

#[derive(Clone)]
enum Event {
    Small([u8; INLINE]),
    Large(Arc<[u8]>),
}

impl Event {
    /// # Safety
    /// Unless it is null, `event` has `size` bytes.
    unsafe fn read(event: *const c_void, size: usize) -> Result<Self, Failure> {
        // SAFETY: the caller's promise.
        let (bytes, mut small) = (unsafe { bytes_of("event", event.cast(), size) }?, [0; INLINE]);
        let Some(start) = small.get_mut(..size) else { return Ok(Self::Large(bytes.into())) };
        start.copy_from_slice(bytes);
        Ok(Self::Small(small))
    }

    fn bytes(&self) -> &[u8] {
        match self {
            Self::Small(bytes) => bytes,
            Self::Large(bytes) => bytes,
        }
    }
}

fn typed(events: dg_atom) -> Atom<Events<Event>> {
    Atom::from_bits(Atom::<External>::from(events).to_bits())
}

fn added(events: Atom<Events<Event>>) -> Result<dg_atom, Failure> {
    added_atom(Atom::from_bits(events.to_bits()))
}

fn check_size(events: &Events<Event>, size: usize) -> Result<(), Failure> {
    let wrong =
        || Failure::invalid(format!("these events have {} bytes each, not {size}", events.size()));
    (events.size() == size).then_some(()).ok_or_else(wrong)
}

/// Adds an atom of events, of `size` bytes each. A node declares a write of it to send, and a read to
/// receive. Each reader gets each event once, however seldom it runs. Events are in order of their frame
/// or tick, then of their senders' creation, so threads have no say.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_add_events(
    graph: Option<&dg_graph>,
    name: dg_string,
    size: usize,
    events: Option<&mut MaybeUninit<dg_atom>>,
) -> dg_status {
    give_id(events, |events| {
        with_graph(graph, |graph, _| {
            Ok(put(events, added(graph.events_of_size(name.text("name")?, size))?))
        })
    })
}

/// Does `dg_graph_add_events` from a running node. The edit is queued, as `dg_context_add` says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_add_events(
    context: ContextPointer,
    name: dg_string,
    size: usize,
    events: Option<&mut MaybeUninit<dg_atom>>,
) -> dg_status {
    give_id(events, |events| {
        context.call(|context| {
            Ok(put(events, added(context.events_of_size(name.text("name")?, size))?))
        })
    })
}

/// Sends a copy of an event from outside any node. It comes before those that nodes send in the next frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_send(
    graph: Option<&dg_graph>,
    events: dg_atom,
    event: *const c_void,
    size: usize,
) -> dg_status {
    with_graph(graph, |graph, _| {
        check_size(graph.peek(typed(events))?, size)?;
        // SAFETY: C's promise for arrays.
        Ok(graph.send(typed(events), unsafe { Event::read(event, size) }?)?)
    })
}

/// Sends a copy of an event. The node must have declared a write of `events`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_context_send(
    context: ContextPointer,
    events: dg_atom,
    event: *const c_void,
    size: usize,
) -> dg_status {
    context.call(|context| {
        check_size(context.try_get(typed(events))?, size)?;
        // SAFETY: C's promise for arrays.
        Ok(context.try_send(typed(events), unsafe { Event::read(event, size) }?)?)
    })
}

/// Takes the oldest event that this node has not yet taken. `has_event` gets 0 if there is none.
///
/// After `DG_ACCESS_READ` the node gets those of this frame or tick too. After `DG_ACCESS_READ_BEFORE`, or if
/// it also sends them, it gets each in the next one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_context_receive(
    context: ContextPointer,
    events: dg_atom,
    event: *mut c_void,
    size: usize,
    has_event: Option<&mut MaybeUninit<u32>>,
) -> dg_status {
    context.call(|context| {
        check_size(context.try_get(typed(events))?, size)?;
        let next = context.try_receive(typed(events))?.next();
        if let Some(next) = next.as_ref().filter(|_| !event.is_null()) {
            // SAFETY: C's promise for results. Every event of this atom has at least `size` bytes.
            unsafe { event.cast::<u8>().copy_from(next.bytes().as_ptr(), size) }
        }
        Ok(put(has_event, next.is_some().into()))
    })
}
