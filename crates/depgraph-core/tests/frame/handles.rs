//! Handles, and the life of what a node owns.

use std::sync::Arc;

use depgraph_core::{Atom, Data, Edit, ErrorKind, Graph, Node};

use crate::fixture::{Log, Outcome, idle, kind, on_any_workers};

#[test]
fn removed_handle_fails_and_the_node_in_its_slot_runs() -> Outcome {
    let (mut graph, log) = (Graph::new(), Log::default());
    let b = log.every_frame(&mut graph, "b");
    graph.remove(b)?;
    // Enough for a short generation counter to wrap.
    for _ in 0..70_000 {
        let passing = idle(&mut graph, "passing");
        assert!(passing != b && !graph.contains(b));
        graph.remove(passing)?;
    }
    log.every_frame(&mut graph, "c");
    assert_eq!(kind(graph.remove(b)), ErrorKind::Stale);
    assert_eq!(log.frame(&mut graph), "c");
    Ok(())
}

#[test]
fn every_call_refuses_a_stale_foreign_or_null_node() -> Outcome {
    let (mut graph, mut other) = (Graph::new(), Graph::new());
    let (good, foreign) = (idle(&mut graph, "good"), idle(&mut other, "foreign"));
    let (stale, value) = (idle(&mut graph, "stale"), graph.atom("value", 0));
    graph.remove(stale)?;
    for (bad, expected) in [
        (stale, ErrorKind::Stale),
        (foreign, ErrorKind::Foreign),
        (Node::default(), ErrorKind::Stale),
    ] {
        graph.begin()?;
        let pulled = kind(graph.pull(&[good, bad]));
        graph.end()?;
        let kinds = [
            pulled,
            kind(graph.depend(good, bad)),
            kind(graph.depend(bad, good)),
            kind(graph.undepend(good, bad)),
            kind(graph.depend_feedback(good, bad)),
            kind(graph.set_caller(good, Some(bad))),
            kind(graph.declare(bad, value.read())),
            kind(graph.join(good, bad)),
            kind(graph.close_loop("loop", good, bad, 2)),
            kind(graph.remove(bad)),
            kind(graph.mark_dirty(bad)),
            kind(graph.lock(bad)),
            kind(graph.unlock(bad)),
            kind(graph.replay(bad, 1)),
            kind(graph.ticks(bad)),
            kind(graph.name(bad)),
            kind(graph.unneeded(&[bad])),
            kind(graph.apply([Edit::Lock(good), Edit::Lock(bad)])),
            kind(graph.node("new").depends_on(bad).add(|_| {})),
            kind(graph.node("new").group(bad).add(|_| {})),
        ];
        assert_eq!(kinds, [expected; 20]);
        assert!(!graph.contains(bad));
    }
    assert_eq!(graph.order().nodes(), [good]);
    Ok(())
}

#[test]
fn handle_of_another_sort_or_of_made_up_bits_is_refused() {
    let mut graph = Graph::new();
    let (node, value) = (idle(&mut graph, "node"), graph.atom("value", 0));
    assert!(graph.remove(Node::from_bits(value.to_bits())).is_err());
    assert!(graph.get(Atom::<i32>::from_bits(node.to_bits())).is_err());
    assert!(graph.declare(node, Atom::<i32>::from_bits(node.to_bits()).read()).is_err());
    assert!(graph.replay(node, 1).is_err());
    for bit in 0..64 {
        assert!(graph.remove(Node::from_bits(node.to_bits() ^ 1 << bit)).is_err());
    }
    assert!(graph.contains(node));
}

#[test]
fn removed_nodes_data_is_released_after_the_frame() {
    on_any_workers(|mut graph| {
        let data = Arc::new(());
        let (owned, watched) = (Arc::clone(&data), Arc::downgrade(&data));
        let doomed = graph.node("doomed").add(move |f| {
            f.remove(f.this());
            assert_eq!(Arc::strong_count(&owned), 2);
        })?;
        graph
            .node("later")
            .depends_on(doomed)
            .add(move |_| assert_eq!(watched.strong_count(), 2))?;
        graph.begin()?;
        graph.pull_rest()?;
        assert_eq!(Arc::strong_count(&data), 2);
        graph.end()?;
        assert_eq!(Arc::strong_count(&data), 1);
        drop(graph);
        assert_eq!(Arc::strong_count(&data), 1);
        Ok(())
    });
}

#[test]
fn refused_nodes_data_is_released() -> Outcome {
    let (mut graph, data) = (Graph::new(), Arc::new(()));
    let holder = || {
        let owned = Arc::clone(&data);
        move |_: &mut depgraph_core::Context<'_>| _ = &owned
    };
    let value = graph.atom("value", 0);
    let reader = graph.node("reader").reads(value).add(|_| {})?;
    assert!(graph.node("stale").depends_on(Node::default()).add(holder()).is_err());
    assert!(graph.node("cyclic").depends_on(reader).writes(value).add(holder()).is_err());
    assert_eq!(Arc::strong_count(&data), 1);

    graph.begin()?;
    let queued = graph.node("cyclic").depends_on(reader).writes(value).add(holder())?;
    assert_eq!(graph.end().unwrap_err().problems()[0].kind(), ErrorKind::Cycle);
    assert!(!graph.contains(queued));
    assert_eq!(Arc::strong_count(&data), 1);
    Ok(())
}

#[test]
fn dropping_a_graph_releases_everything_even_in_a_frame() -> Outcome {
    let (mut graph, data) = (Graph::new(), Arc::new(()));
    let value = graph.atom("value", Arc::clone(&data));
    graph.previous(value)?;
    let [member, queued] = [(); 2].map(|()| Arc::clone(&data));
    let group = graph.add_loop("group", 1)?;
    graph.node("member").group(group).add(move |_| _ = &member)?;
    graph.begin()?;
    graph.node("queued").add(move |_| _ = &queued)?;
    assert_eq!(Arc::strong_count(&data), 5);
    drop(graph);
    assert_eq!(Arc::strong_count(&data), 1);
    Ok(())
}
