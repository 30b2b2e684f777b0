//! Saving a graph with its scenes, and going back to that.

use std::mem::MaybeUninit;

use depgraph_core::SavedState;

use super::{dg_graph, with_busy_graph};
use crate::boundary::*;
use crate::types::*;

/// A copy of a graph and its scenes. Saving into it again reuses its memory. It keeps the user data of
/// the nodes that it has, so a removed node's is released only with the last state that could bring it back.
pub struct dg_saved_state {
    state: Object<SavedState>,
}

fn given(state: Option<&dg_saved_state>) -> Result<&Object<SavedState>, Failure> {
    state.map(|it| &it.state).ok_or_else(|| Failure::invalid("the saved state is null"))
}

/// Makes a state that holds nothing yet.
#[unsafe(no_mangle)]
pub extern "C" fn dg_saved_state_create(
    state: Option<&mut MaybeUninit<*mut dg_saved_state>>,
) -> dg_status {
    create(state, || Ok(dg_saved_state { state: Object::new(SavedState::new()) }))
}

/// Frees a state, before or after its graph.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_saved_state_destroy(state: *mut dg_saved_state) -> dg_status {
    // SAFETY: C's promise for objects.
    unsafe { destroy(state, |it| it.state.gate.close().map_or_else(|it| it.status, |()| DG_OK)) }
}

/// Copies the graph and its scenes, between two frames: nodes and edges, transforms, pending events, what is
/// due, locks, clocks and tick counts. The engine saves its own data, which atoms only name.
///
/// While a saved state exists, nodes run one at a time, so that they are given the same ids in every run.
/// Scenes and `dg_context_parallel_for` still use all the workers.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_save(
    graph: Option<&dg_graph>,
    state: Option<&dg_saved_state>,
) -> dg_status {
    with_busy_graph(graph, |graph, host| {
        host.catch_up(graph);
        given(state)?.enter(|state| Ok(graph.save(state)?))
    })
}

/// Goes back to a saved state, any number of times. What was removed since then is back with its old id.
/// What was added is gone, and its ids will be given out again.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_restore(
    graph: Option<&dg_graph>,
    state: Option<&dg_saved_state>,
) -> dg_status {
    with_busy_graph(graph, |graph, host| {
        host.catch_up(graph);
        given(state)?.enter(|state| Ok(graph.restore(state)?))
    })
}
