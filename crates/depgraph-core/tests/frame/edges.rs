//! Edges, framecallers, batches, change and locks.

use depgraph_core::{Edit, ErrorKind, Graph};
use insta::assert_snapshot;

use crate::fixture::{Log, Outcome, idle, kind, on_any_workers};

#[test]
fn input_runs_before_a_car_that_knows_nothing_of_it() {
    on_any_workers(|mut graph| {
        let log = Log::default();
        let (car, input) =
            (log.every_frame(&mut graph, "car"), log.every_frame(&mut graph, "input"));
        graph.depend(car, input)?;
        assert_eq!(log.frame(&mut graph), "input car");
        assert_snapshot!(graph.order(), @r"
        0 input
        1 car
        ");
        Ok(())
    });
}

#[test]
fn enemy_that_stops_shooting_still_runs_after_its_target() {
    on_any_workers(|mut graph| {
        let log = Log::default();
        let [enemy, target] = ["enemy", "target"].map(|name| log.every_frame(&mut graph, name));
        graph.depend(enemy, target)?;
        graph.depend(enemy, target)?;

        graph.undepend(enemy, target)?;
        graph.compact()?;
        assert_eq!(log.frame(&mut graph), "target enemy");
        assert_eq!(kind(graph.depend(target, enemy)), ErrorKind::Cycle);

        graph.undepend(enemy, target)?;
        assert_eq!(kind(graph.undepend(enemy, target)), ErrorKind::Missing);
        graph.depend(target, enemy)?;
        assert_eq!(log.frame(&mut graph), "enemy target");
        Ok(())
    });
}

#[test]
fn rockets_run_after_their_targets_when_one_switches() {
    on_any_workers(|mut graph| {
        let log = Log::default();
        let rockets = [(); 9].map(|()| log.every_frame(&mut graph, "rocket"));
        let fickle = log.every_frame(&mut graph, "fickle");
        let [jet, flare] = ["jet", "flare"].map(|name| log.every_frame(&mut graph, name));
        for rocket in rockets.into_iter().chain([fickle]) {
            graph.set_caller(rocket, Some(jet))?;
        }
        graph.set_caller(fickle, Some(flare))?;

        graph.run()?;
        let ran = log.take();
        let first = |name| ran.iter().position(|&other| other == name).unwrap();
        assert_eq!(ran.len(), 12);
        assert!(first("jet") < first("rocket") && first("flare") < first("fickle"), "{ran:?}");
        // Legal only if the new caller has replaced the old.
        graph.depend(jet, fickle)
    });
}

#[test]
fn refused_caller_leaves_the_old_one() -> Outcome {
    let mut graph = Graph::new();
    let [a, b, c] = ["a", "b", "c"].map(|name| idle(&mut graph, name));
    graph.set_caller(b, Some(a))?;
    graph.depend(c, b)?;
    assert_eq!(kind(graph.set_caller(b, Some(c))), ErrorKind::Cycle);
    assert_eq!(kind(graph.depend(a, b)), ErrorKind::Cycle);
    graph.set_caller(b, None)?;
    graph.depend(a, b)
}

#[test]
fn batch_can_turn_an_edge_round() -> Outcome {
    let (mut graph, log) = (Graph::new(), Log::default());
    let [a, b] = ["a", "b"].map(|name| log.every_frame(&mut graph, name));
    graph.depend(b, a)?;
    graph.apply([Edit::Depend(a, b), Edit::Undepend(b, a)])?;
    assert_eq!(log.frame(&mut graph), "b a");
    Ok(())
}

#[test]
fn refused_batch_changes_nothing() -> Outcome {
    let (mut graph, log) = (Graph::new(), Log::default());
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| log.on_change(&mut graph, name));
    graph.depend(b, a)?;
    log.frame(&mut graph);
    let before = graph.order();

    let good = [Edit::Depend(c, b), Edit::MarkDirty(a), Edit::Lock(b), Edit::Remove(d)];
    for (bad, expected) in [
        (Edit::Depend(a, c), ErrorKind::Cycle),
        (Edit::Undepend(a, c), ErrorKind::Missing),
        (Edit::Unlock(c), ErrorKind::Missing),
        (Edit::Depend(a, d), ErrorKind::Stale),
    ] {
        assert_eq!(kind(graph.apply(good.into_iter().chain([bad]))), expected);
        assert_eq!(graph.order(), before);
        assert_eq!(log.frame(&mut graph), "");
    }
    graph.mark_dirty(a)?;
    assert_eq!(log.frame(&mut graph), "a b");
    Ok(())
}

#[test]
fn on_change_node_runs_when_new_marked_or_rewired() {
    on_any_workers(|mut graph| {
        let log = Log::default();
        let [a, b] = ["a", "b"].map(|name| log.on_change(&mut graph, name));
        graph.run()?;
        assert_eq!(log.sorted(), "a b");
        assert_eq!(log.frame(&mut graph), "");
        graph.depend(b, a)?;
        assert_eq!(log.frame(&mut graph), "b");
        graph.mark_dirty(a)?;
        assert_eq!(log.frame(&mut graph), "a b");
        graph.remove(a)?;
        assert_eq!(log.frame(&mut graph), "b");
        Ok(())
    });
}

#[test]
fn unchanged_stops_the_wave() {
    on_any_workers(|mut graph| {
        let log = Log::default();
        let quiet = graph.node("quiet").add(|f| f.unchanged())?;
        graph.node("sleeper").on_change().depends_on(quiet).add(log.body("sleeper"))?;
        assert_eq!(log.frame(&mut graph), "sleeper");
        assert_eq!(log.frame(&mut graph), "");
        Ok(())
    });
}

#[test]
fn changes_under_nested_locks_cost_one_run() {
    on_any_workers(|mut graph| {
        let log = Log::default();
        let [a, b, c] = ["a", "b", "c"].map(|name| log.on_change(&mut graph, name));
        graph.apply([Edit::Depend(b, a), Edit::Depend(c, b)])?;
        log.frame(&mut graph);

        graph.lock(b)?;
        graph.lock(b)?;
        for _ in 0..2 {
            graph.mark_dirty(a)?;
            assert_eq!(log.frame(&mut graph), "a");
            graph.unlock(b)?;
        }
        assert_eq!(log.frame(&mut graph), "b c");
        assert_eq!(log.frame(&mut graph), "");
        assert_eq!(kind(graph.unlock(b)), ErrorKind::Missing);
        Ok(())
    });
}

#[test]
fn order_holds_through_a_locked_node() {
    on_any_workers(|mut graph| {
        let log = Log::default();
        let [c, b, a] = ["c", "b", "a"].map(|name| log.every_frame(&mut graph, name));
        graph.apply([Edit::Depend(b, a), Edit::Depend(c, b), Edit::Lock(b)])?;
        for _ in 0..20 {
            assert_eq!(log.frame(&mut graph), "a c");
        }
        Ok(())
    });
}
