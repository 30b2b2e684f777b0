//! Edits that nodes make while the frame runs.

use std::sync::mpsc;

use depgraph_core::{Context, Edit, Graph, Node};
use insta::assert_snapshot;

use crate::fixture::{COSTLY, Log, Outcome, Rendezvous, idle, on_any_workers, threaded};

/// Adds a node that edits the graph once, in the next frame.
fn editor(graph: &mut Graph, edit: impl Fn(&Context<'_>) + Send + 'static) -> Node {
    let body = move |f: &mut Context<'_>| {
        edit(f);
        f.unchanged();
    };
    graph.node("editor").cost(COSTLY).on_change().add(body).unwrap()
}

#[test]
fn bullet_spawned_mid_frame_first_runs_next_frame() {
    on_any_workers(|mut graph| {
        let (bullets, drawn) = (graph.atom("bullets", vec![]), graph.atom("drawn", vec![]));
        graph
            .node("draw")
            .reads(bullets)
            .writes(drawn)
            .add(move |f| f.set(drawn, f.get(bullets).clone()))?;
        graph.node("cannon").on_change().writes(bullets).add(move |f| {
            f.get_mut(bullets).push(100);
            f.node("bullet").writes(bullets).add(move |f| f.get_mut(bullets)[0] += 7).unwrap();
        })?;
        for place in [100, 107, 114] {
            graph.run()?;
            assert_eq!(graph.get(drawn)?, &[place]);
        }
        assert_snapshot!(graph.order(), @r"
        0 cannon [on change]
        1 bullet
        2 draw
        ");
        Ok(())
    });
}

#[test]
fn locking_or_removing_a_dependent_skips_it_in_this_frame() {
    for edit in [(|f, b| f.lock(b)) as fn(&Context<'_>, Node), |f, b| f.remove(b)] {
        on_any_workers(|mut graph| {
            let log = Log::default();
            let [between, b] = ["between", "b"].map(|name| log.every_frame(&mut graph, name));
            let a = editor(&mut graph, move |f| edit(f, b));
            graph.apply([Edit::Depend(between, a), Edit::Depend(b, between)])?;
            assert_eq!(log.frame(&mut graph), "between");
            assert_eq!(log.frame(&mut graph), "between");
            Ok(())
        });
    }
}

#[test]
fn unrelated_node_that_is_removed_runs_in_this_frame_and_never_again() {
    on_any_workers(|mut graph| {
        let (log, first) = (Log::default(), idle(&mut graph, "first"));
        let b = graph.node("b").depends_on(first).add(log.body("b"))?;
        editor(&mut graph, move |f| f.remove(b));
        graph.compact()?;
        assert_eq!(log.frame(&mut graph), "b");
        assert_eq!(log.frame(&mut graph), "");
        Ok(())
    });
}

#[test]
fn mark_counts_now_for_a_dependent_and_otherwise_or_in_a_batch_next_frame() {
    on_any_workers(|mut graph| {
        let log = Log::default();
        let [near, batched, far] =
            ["near", "batched", "far"].map(|name| log.on_change(&mut graph, name));
        let marker = editor(&mut graph, move |f| {
            f.mark_dirty(near);
            f.mark_dirty(far);
            f.apply([Edit::MarkDirty(batched)]);
        });
        graph.apply([Edit::Depend(near, marker), Edit::Depend(batched, marker)])?;
        log.frame(&mut graph);
        log.frame(&mut graph);

        graph.mark_dirty(marker)?;
        assert_eq!(log.frame(&mut graph), "near");
        graph.run()?;
        assert_eq!(log.sorted(), "batched far");
        Ok(())
    });
}

#[test]
fn mark_waits_for_the_next_frame_once_the_path_to_its_target_is_gone() {
    on_any_workers(|mut graph| {
        let log = Log::default();
        let [a, b, c] = ["a", "b", "c"].map(|name| log.on_change(&mut graph, name));
        let marker = editor(&mut graph, move |f| f.mark_dirty(c));
        graph.apply([Edit::Depend(a, marker), Edit::Depend(b, a), Edit::Depend(c, b)])?;
        log.frame(&mut graph);
        graph.undepend(a, marker)?;
        assert_eq!(log.frame(&mut graph), "a b c");

        graph.mark_dirty(marker)?;
        assert_eq!(log.frame(&mut graph), "");
        assert_eq!(log.frame(&mut graph), "c");
        Ok(())
    });
}

#[test]
fn unlocked_dependent_runs_in_this_frame() {
    on_any_workers(|mut graph| {
        let log = Log::default();
        let b = log.every_frame(&mut graph, "b");
        let a = editor(&mut graph, move |f| f.unlock(b));
        graph.apply([Edit::Depend(b, a), Edit::Lock(b)])?;
        assert_eq!(log.frame(&mut graph), "b");

        graph.mark_dirty(a)?;
        assert!(graph.run().is_err());
        log.take();
        graph.lock(b)?;
        assert_eq!(log.frame(&mut graph), "");
        Ok(())
    });
}

#[test]
fn edits_apply_in_the_order_of_their_callers_not_of_their_threads() -> Outcome {
    let (mut graph, posted) = (threaded(2), Rendezvous::of(2));
    let ([x, y], waiting) = (["x", "y"].map(|name| idle(&mut graph, name)), posted.clone());
    graph.node("first").cost(COSTLY).add(move |f| {
        waiting.meet();
        f.depend(y, x);
    })?;
    graph.node("second").cost(COSTLY).add(move |f| {
        f.depend(x, y);
        posted.meet();
    })?;
    assert_snapshot!(graph.run().unwrap_err(), @"an edit by second was refused: cycle: x -> y -> x; drop an edge, make it feedback in a loop, or split the data into atoms");
    Ok(())
}

#[test]
fn spawned_node_has_a_handle_at_once() {
    on_any_workers(|mut graph| {
        let (log, (sender, handles)) = (Log::default(), mpsc::channel());
        let inner = log.clone();
        editor(&mut graph, move |f| {
            let [b, a] = ["b", "a"].map(|name| f.node(name).add(inner.body(name)).unwrap());
            f.depend(b, a);
            sender.send(a).unwrap();
        });
        assert_eq!(log.frame(&mut graph), "");
        assert_eq!(graph.name(handles.recv().unwrap())?, "a");
        assert_eq!(log.frame(&mut graph), "a b");
        Ok(())
    });
}
