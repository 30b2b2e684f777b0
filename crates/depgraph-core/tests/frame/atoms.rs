//! Atoms: order from data, change, and previous values.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use depgraph_core::{Data, ErrorKind, Graph, Store};
use insta::assert_snapshot;

use crate::fixture::{COSTLY, Log, Outcome, kind, on_any_workers};

#[test]
fn camera_created_before_its_car_has_no_lag() {
    on_any_workers(|mut graph| {
        let (car, view) = (graph.atom("car", 0.0_f32), graph.atom("view", 0.0));
        graph
            .node("camera")
            .cost(COSTLY)
            .reads(car)
            .writes(view)
            .add(move |f| f.set(view, *f.get(car)))?;
        graph.node("drive").cost(COSTLY).writes(car).add(move |f| *f.get_mut(car) += 33.3)?;
        for _ in 0..3 {
            graph.run()?;
            assert_eq!(graph.get(view)?, graph.get(car)?);
        }
        assert!(*graph.get(view)? > 99.0);
        assert_snapshot!(graph.order(), @r"
        0 drive
        1 camera
        ");
        Ok(())
    });
}

#[test]
fn ship_and_viewport_follow_each_other_with_no_cycle() {
    on_any_workers(|mut graph| {
        let log = Log::default();
        let [ship_turn, ship_place, view_turn, view_place] =
            ["ship.r", "ship.t", "view.r", "view.t"].map(|name| graph.external_atom(name));
        graph.node("follow").reads(ship_place).writes(view_place).add(log.body("follow"))?;
        graph.node("fly").reads(ship_turn).writes(ship_place).add(log.body("fly"))?;
        graph.node("turn").reads(view_turn).writes(ship_turn).add(log.body("turn"))?;
        graph.node("look").writes(view_turn).add(log.body("look"))?;
        assert_eq!(log.frame(&mut graph), "look turn fly follow");
        assert_snapshot!(graph.order(), @r"
        0 look
        1 turn
        2 fly
        3 follow
        ");
        Ok(())
    });
}

#[test]
fn camera_sees_the_position_after_collision_response() {
    on_any_workers(|mut graph| {
        let [red, blue, view] = ["red", "blue", "view"].map(|name| graph.atom(name, 0));
        graph.node("camera").reads(red).writes(view).add(move |f| f.set(view, *f.get(red)))?;
        graph.node("collide").modifies(red).modifies(blue).add(move |f| {
            f.set(red, *f.get(red).min(&(f.get(blue) - 1)));
        })?;
        graph.node("red").cost(COSTLY).writes(red).add(move |f| *f.get_mut(red) += 10)?;
        graph.node("blue").cost(COSTLY).writes(blue).add(move |f| *f.get_mut(blue) += 5)?;
        graph.run()?;
        assert_eq!(graph.get(view)?, &4);
        assert_snapshot!(graph.order(), @r"
        0 red
        0 blue
        1 collide
        2 camera
        ");
        Ok(())
    });
}

#[test]
fn camera_wakes_when_the_car_moves_and_collision_changes_nothing() {
    on_any_workers(|mut graph| {
        let (car, log) = (graph.atom("car", 0), Log::default());
        graph.node("camera").on_change().reads(car).add(log.body("camera"))?;
        graph.node("collide").modifies(car).add(|f| f.unchanged())?;
        let drive =
            graph.node("drive").on_change().writes(car).add(move |f| *f.get_mut(car) += 1)?;
        log.frame(&mut graph);
        assert_eq!(log.frame(&mut graph), "");
        graph.mark_dirty(drive)?;
        assert_eq!(log.frame(&mut graph), "camera");
        Ok(())
    });
}

#[test]
fn writers_go_by_priority_then_by_creation() {
    on_any_workers(|mut graph| {
        let text = graph.atom("text", String::new());
        for (name, priority) in [("e", i32::MAX), ("c", 0), ("a", i32::MIN), ("d", 0), ("b", -1)] {
            let writer = graph.node(name).cost(COSTLY).declare(text.write_at(priority));
            writer.add(move |f| f.get_mut(text).push_str(name))?;
        }
        graph.run()?;
        assert_eq!(graph.get(text)?, "abcde");
        Ok(())
    });
}

#[test]
fn equal_store_makes_later_writers_due_and_wakes_nobody_else() {
    on_any_workers(|mut graph| {
        let (value, log) = (graph.atom("value", 1), Log::default());
        graph.node("earlier").on_change().writes(value).add(log.body("earlier"))?;
        graph.node("store").writes(value).add(move |f| assert!(!f.set_if_changed(value, 1)))?;
        graph.node("later").on_change().modifies(value).add(log.body("later"))?;
        graph.node("reader").on_change().reads(value).add(log.body("reader"))?;
        assert_eq!(log.frame(&mut graph), "earlier later reader");
        assert_eq!(log.frame(&mut graph), "later");
        Ok(())
    });
}

#[test]
fn external_writer_has_changed_its_atoms_unless_it_says_otherwise() -> Outcome {
    let (mut graph, log) = (Graph::new(), Log::default());
    let [said, unsaid] = ["said", "unsaid"].map(|name| graph.external_atom(name));
    let writer = graph.node("writer").writes(said).writes(unsaid);
    writer.add(move |f| f.report(said, Store::Untouched).unwrap())?;
    graph.node("said").on_change().reads(said).add(log.body("said"))?;
    graph.node("unsaid").on_change().reads(unsaid).add(log.body("unsaid"))?;
    log.frame(&mut graph);
    assert_eq!(log.frame(&mut graph), "unsaid");
    Ok(())
}

#[test]
fn two_nodes_read_each_others_previous_value() {
    on_any_workers(|mut graph| {
        let (a, b) = (graph.atom("a", 1), graph.atom("b", 2));
        let (old_a, old_b) = (graph.previous(a)?, graph.previous(b)?);
        graph
            .node("a")
            .cost(COSTLY)
            .reads(old_b)
            .writes(a)
            .add(move |f| f.set(a, *f.get(old_b)))?;
        graph
            .node("b")
            .cost(COSTLY)
            .reads(old_a)
            .writes(b)
            .add(move |f| f.set(b, *f.get(old_a)))?;
        for expected in [(2, 1), (1, 2), (2, 1)] {
            graph.run()?;
            assert_eq!((*graph.get(a)?, *graph.get(b)?), expected);
        }
        Ok(())
    });
}

#[test]
fn previous_value_catches_up_when_the_writer_idles() {
    on_any_workers(|mut graph| {
        let (value, seen) = (graph.atom("value", 10), graph.atom("seen", Vec::new()));
        let old = graph.previous(value)?;
        graph.node("write").on_change().writes(value).add(move |f| f.set(value, 20))?;
        graph.node("watch").on_change().reads(old).writes(seen).add(move |f| {
            let old = *f.get(old);
            f.get_mut(seen).push(old);
        })?;
        (0..4).try_for_each(|_| graph.run())?;
        assert_eq!(graph.get(seen)?, &[10, 20]);
        Ok(())
    });
}

#[test]
fn previous_value_is_copied_only_after_a_change() -> Outcome {
    let (mut graph, copies) = (Graph::new(), Arc::new(AtomicU32::new(0)));
    let (value, counter) = (graph.external_atom("value"), Arc::clone(&copies));
    graph.previous_with(value, move || _ = counter.fetch_add(1, Relaxed))?;
    graph.node("write").on_change().writes(value).add(|_| {})?;
    assert_eq!(copies.load(Relaxed), 1);
    (0..4).try_for_each(|_| graph.run())?;
    assert_eq!(copies.load(Relaxed), 2);
    Ok(())
}

#[test]
fn previous_value_is_read_only() -> Outcome {
    let mut graph = Graph::new();
    let value = graph.atom("value", 1);
    let old = graph.previous(value)?;
    assert!(graph.set(old, 2).is_err());
    assert!(graph.node("writer").writes(old).add(|_| {}).is_err());
    assert_eq!(graph.get(old)?, &1);
    Ok(())
}

#[test]
fn atom_is_removed_only_when_nothing_declares_it() -> Outcome {
    let mut graph = Graph::new();
    let value = graph.atom("value", 1);
    let old = graph.previous(value)?;
    let reader = graph.node("reader").reads(value).reads(value).add(|_| {})?;
    for _ in 0..2 {
        assert!(graph.remove_atom(value).is_err());
        graph.undeclare(reader, value.read())?;
    }
    graph.remove_atom(value)?;
    assert_eq!(kind(graph.get(value)), ErrorKind::Stale);
    assert_eq!(kind(graph.get(old)), ErrorKind::Stale);
    Ok(())
}
