//! Bugs that the random programs found, each at its smallest.

use std::time::Duration;

use depgraph_core::{Data, ErrorKind, Graph, Node};

use crate::scene::Scene;

const PERIOD: Duration = Duration::from_millis(10);

/// A fixed step with time for one tick.
fn ticking_step(graph: &mut Graph) -> Node {
    let step = graph.add_fixed_step("step", PERIOD, 1).unwrap();
    graph.advance(step, PERIOD).unwrap();
    step
}

#[test]
fn tick_edit_that_names_a_member_removed_in_that_frame_is_dropped() {
    let mut graph = Graph::new();
    let step = ticking_step(&mut graph);
    let camera = graph.node("camera").add(|_| {}).unwrap();
    let car = graph.node("car").group(step).add(|_| {}).unwrap();
    let director = graph.node("director").group(step).add(move |f| {
        f.remove(car);
        f.depend(camera, car);
    });
    director.unwrap();

    graph.run().unwrap();
    assert_eq!(graph.depend(camera, car).unwrap_err().kind(), ErrorKind::Stale);
}

#[test]
fn scene_that_moved_does_not_change_a_group_whose_members_did_not() {
    let mut graph = Graph::new();
    let scene = graph.attach("scene", Scene::default()).unwrap();
    let (group, runs) = (graph.add_loop("loop", 2).unwrap(), graph.atom("runs", 0));
    graph.node("reader").group(group).reads(scene).add(|f| f.unchanged()).unwrap();
    let after = graph.node("after").on_change().depends_on(group).writes(runs);
    after.add(move |f| *f.get_mut(runs) += 1).unwrap();

    graph.run().unwrap();
    graph.get_mut(scene).unwrap().value += 1;
    graph.run().unwrap();
    assert_eq!(graph.get(runs), Ok(&1));
}

#[test]
fn node_cannot_join_a_loop_to_which_feedback_ties_it() {
    let mut graph = Graph::new();
    let inner = graph.add_loop("inner", 2).unwrap();
    let node = graph.node("node").add(|_| {}).unwrap();
    graph.close_loop("outer", inner, node, 2).unwrap();

    let before = graph.order();
    assert_eq!(graph.join(node, inner).unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(graph.order(), before);
}

#[test]
fn pull_runs_a_later_node_that_a_tick_has_made_its_target_need() {
    let mut graph = Graph::new();
    let (step, runs) = (ticking_step(&mut graph), graph.atom("runs", 0));
    let first = graph.node("first").add(|_| {}).unwrap();
    graph.node("later").depends_on(first).writes(runs).add(move |f| *f.get_mut(runs) += 1).unwrap();
    graph.node("member").group(step).add(move |f| f.declare(f.this(), runs.read())).unwrap();

    graph.begin().unwrap();
    graph.pull(&[step]).unwrap();
    graph.pull(&[step]).unwrap();
    graph.pull_rest().unwrap();
    graph.end().unwrap();
    assert_eq!(graph.get(runs), Ok(&1));
}

#[test]
fn caller_that_a_tick_sets_and_then_removes_still_replaces_the_old_one() {
    let mut graph = Graph::new();
    let step = ticking_step(&mut graph);
    let old = graph.node("old").add(|_| {}).unwrap();
    let node = graph.node("node").add(|_| {}).unwrap();
    graph.set_caller(node, Some(old)).unwrap();
    let new = graph.node("new").group(step).add(move |f| {
        f.set_caller(node, Some(f.this()));
        f.remove(f.this());
    });
    new.unwrap();

    graph.run().unwrap();
    assert_eq!(graph.unneeded(&[node, step]), Ok(vec![old]));
}

#[test]
fn first_declaration_of_a_scene_in_a_tick_does_not_disturb_the_pull() {
    // Whether a level's seats move when it grows depends on how many it has.
    for count in 1..10 {
        let mut graph = Graph::new();
        let (scene, step) =
            (graph.attach("scene", Scene::default()).unwrap(), ticking_step(&mut graph));
        graph.node("member").group(step).add(move |f| f.declare(f.this(), scene.write())).unwrap();
        let flags: Vec<_> = (0..count).map(|_| graph.atom("ran", false)).collect();
        let mut add =
            |ran| graph.node("after").depends_on(step).writes(ran).add(move |f| f.set(ran, true));
        let targets: Vec<_> = flags.iter().map(|&ran| add(ran).unwrap()).collect();

        graph.begin().unwrap();
        graph.pull(&targets).unwrap();
        assert!(flags.iter().all(|&ran| graph.get(ran) == Ok(&true)), "with {count} targets");
    }
}

#[test]
fn second_failure_reaches_what_a_tick_has_hung_from_a_skipped_node() {
    let mut graph = Graph::new();
    let (step, ran) = (ticking_step(&mut graph), graph.atom("ran", false));
    graph.replay(step, 1).unwrap();
    let skipped = graph.node("skipped").depends_on(step).add(|_| {}).unwrap();
    let first = graph.node("first").add(|_| {}).unwrap();
    let late =
        graph.node("late").depends_on(first).writes(ran).add(move |f| f.set(ran, true)).unwrap();
    let member = graph.node("member").group(step).add(move |f| {
        f.depend(late, skipped);
        f.fail("no");
    });
    member.unwrap();

    assert!(graph.run().is_err());
    assert_eq!(graph.get(ran), Ok(&false));
}

#[test]
fn mark_between_pulls_of_a_node_that_a_tick_has_removed_is_dropped() {
    let mut graph = Graph::new();
    let (step, victim) = (ticking_step(&mut graph), graph.node("victim").add(|_| {}).unwrap());
    graph.node("member").group(step).add(move |f| f.remove(victim)).unwrap();

    graph.begin().unwrap();
    graph.pull(&[step]).unwrap();
    assert_eq!((graph.mark_dirty(victim), graph.end()), (Ok(()), Ok(())));
    assert_eq!(graph.mark_dirty(victim).map_err(|it| it.kind()), Err(ErrorKind::Stale));
}

#[test]
fn a_failure_skips_what_a_later_tick_hangs_from_the_node_or_from_its_dependents() {
    for is_direct in [true, false] {
        let mut graph = Graph::new();
        let (step, ran) = (ticking_step(&mut graph), graph.atom("ran", false));
        let failing = graph.node("failing").add(|f| f.fail("no")).unwrap();
        let skipped = graph.node("skipped").depends_on(failing).add(|_| {}).unwrap();
        let late = graph.node("late").depends_on(step).writes(ran).add(move |f| f.set(ran, true));
        let (late, input) = (late.unwrap(), if is_direct { failing } else { skipped });
        graph.node("member").group(step).add(move |f| f.depend(late, input)).unwrap();

        graph.begin().unwrap();
        assert!(graph.pull(&[skipped]).is_err());
        graph.pull(&[late]).unwrap();
        graph.end().unwrap();
        assert_eq!(graph.get(ran), Ok(&false), "direct: {is_direct}");
    }
}

#[test]
fn step_that_locks_itself_passes_on_its_change_before_the_next_step_ticks() {
    let mut graph = Graph::new();
    let (first, runs) = (graph.add_fixed_step("first", PERIOD, 2).unwrap(), graph.atom("runs", 0));
    let second = graph.add_fixed_step("second", PERIOD, 1).unwrap();
    graph.depend(second, first).unwrap();
    let count = graph.node("count").group(second).on_change().writes(runs);
    count.add(move |f| *f.get_mut(runs) += 1).unwrap();
    graph.advance(second, PERIOD).unwrap();
    graph.run().unwrap();

    graph.node("locker").group(first).add(move |f| f.lock(first)).unwrap();
    graph.advance(first, 2 * PERIOD).unwrap();
    graph.advance(second, PERIOD).unwrap();
    graph.run().unwrap();
    assert_eq!(graph.get(runs), Ok(&2));
}
