//! What saving and restoring refuse, keep and release. The model tests have the rest.

use std::sync::Arc;

use depgraph_core::{ErrorKind, Graph, SavedState};

use crate::fixture::*;

#[test]
fn an_atom_of_an_unknown_type_is_named() -> Outcome {
    let (mut graph, mut state) = (Graph::new(), SavedState::new());
    let path = graph.atom("path", vec![1]);
    assert!(graph.save(&mut state).unwrap_err().message().contains("the atom path"));
    graph.save_atoms_of::<Vec<i32>>();
    graph.save(&mut state)?;
    graph.remove_atom(path)?;
    graph.restore(&state)?;
    assert_eq!(graph.get(path)?, &[1]);
    assert_eq!(kind(Graph::new().restore(&state)), ErrorKind::Foreign);
    graph.begin()?;
    assert!(graph.restore(&state).is_err() && graph.save(&mut state).is_err());
    graph.end()
}

#[test]
fn a_closure_lives_as_long_as_a_state_can_bring_it_back() -> Outcome {
    let (mut graph, mut state, token) = (Graph::new(), SavedState::new(), Arc::new(()));
    let add = |graph: &mut Graph| {
        let own = token.clone();
        graph.node("node").add(move |_| _ = &own)
    };
    let old = add(&mut graph)?;
    graph.save(&mut state)?;
    graph.remove(old)?;
    let new = add(&mut graph)?;
    assert_eq!(Arc::strong_count(&token), 3);
    graph.restore(&state)?;
    assert_eq!(
        (Arc::strong_count(&token), graph.contains(old), graph.contains(new)),
        (2, true, false)
    );
    graph.remove(old)?;
    graph.save(&mut state)?;
    assert_eq!(Arc::strong_count(&token), 1);
    Ok(())
}

#[test]
fn a_wake_is_not_lost_by_going_back() -> Outcome {
    let (mut graph, mut state, log) = (Graph::new(), SavedState::new(), Log::default());
    let walk = log.on_change(&mut graph, "walk");
    log.frame(&mut graph);
    graph.save(&mut state)?;
    graph.wake_handle(walk)?.wake();
    assert_eq!(log.frame(&mut graph), "walk");
    graph.restore(&state)?;
    assert_eq!([log.frame(&mut graph), log.frame(&mut graph)], ["walk", ""]);
    Ok(())
}
