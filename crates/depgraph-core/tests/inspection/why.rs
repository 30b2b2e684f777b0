//! The three questions.

use std::time::Duration;

use depgraph_core::{ErrorKind, Graph};
use insta::assert_snapshot;

use crate::fixture::{Outcome, idle, kind, on_any_workers};

#[test]
fn run_is_traced_back_to_its_first_cause() {
    on_any_workers(|mut graph| {
        graph.set_history(1)?;
        let (keys, car) = (graph.atom("keys", 0), graph.atom("car", 0));
        let camera = graph.node("camera").reads(car).on_change().add(|_| {})?;
        let sound = graph.node("sound").depends_on(camera).on_change().add(|_| {})?;
        let drive =
            graph.node("drive").reads(keys).writes(car).on_change().add(move |f| f.set(car, 1))?;
        let bump = graph.node("bump").modifies(car).on_change().add(|_| {})?;
        graph.run()?;
        assert_snapshot!(graph.why(sound)?, @"sound ran because it was new");

        graph.set(keys, 1)?;
        graph.run()?;
        assert_eq!(graph.why(sound)?.nodes(), [sound, camera, drive]);
        assert_snapshot!(graph.why(sound)?, @"
        sound ran because camera changed
        camera ran because drive changed car
        drive ran because keys changed
        ");
        assert_snapshot!(graph.why(bump)?, @"
        bump ran because drive stored to car before it
        drive ran because keys changed
        ");
        Ok(())
    });
}

#[test]
fn marks_edits_and_failures_are_causes() -> Outcome {
    let mut graph = Graph::new();
    let [marked, by_caller, rewired] = ["marked", "by caller", "rewired"]
        .map(|name| graph.node(name).on_change().add(|_| {}).unwrap());
    let flaky = graph.node("flaky").on_change().add(|f| f.fail("no"))?;
    graph.node("timer").add(move |f| f.mark_dirty(marked))?;
    assert_eq!(kind(graph.why(marked)), ErrorKind::Invalid);
    graph.set_history(2)?;
    graph.run().unwrap_err();
    assert_snapshot!(graph.why(rewired)?, @"rewired ran because it was due before the history began");

    graph.mark_dirty(by_caller)?;
    graph.depend(rewired, by_caller)?;
    graph.run().unwrap_err();
    let answers =
        [marked, by_caller, rewired, flaky].map(|node| graph.why(node).unwrap().to_string());
    assert_snapshot!(answers.concat(), @"
    marked ran because timer marked it dirty
    timer ran because it runs every frame
    by caller ran because the caller marked it dirty
    rewired ran because its edges or declarations were edited
    flaky ran because it had failed
    ");
    Ok(())
}

#[test]
fn change_is_followed_into_and_out_of_groups() -> Outcome {
    let mut graph = Graph::new();
    graph.set_history(1)?;
    let input = graph.node("input").on_change().add(|_| {})?;
    let solver = graph.add_loop("solver", 4)?;
    let joint = graph.node("joint").group(solver).on_change().add(|_| {})?;
    let draw = graph.node("draw").depends_on(solver).on_change().add(|_| {})?;
    graph.depend(solver, input)?;
    graph.run()?;
    graph.mark_dirty(input)?;
    graph.run()?;
    assert_snapshot!(graph.why(joint)?, @"
    joint ran because input changed
    input ran because the caller marked it dirty
    ");
    assert_snapshot!(graph.why(draw)?, @"draw ran because solver changed");
    assert_snapshot!(graph.why_after(draw, joint)?, @"
    draw depends on solver
    solver holds joint
    ");
    assert_eq!(kind(graph.why(solver)), ErrorKind::Invalid);
    Ok(())
}

#[test]
fn what_held_a_node_back_is_named() -> Outcome {
    let mut graph = Graph::new();
    graph.set_history(1)?;
    let broken = graph.node("broken").add(|f| f.fail("no"))?;
    let between = graph.node("between").depends_on(broken).add(|_| {})?;
    let behind = graph.node("behind").depends_on(between).add(|_| {})?;
    let (locked, unpulled) = (idle(&mut graph, "locked"), idle(&mut graph, "unpulled"));
    let step = graph.add_fixed_step("physics", Duration::from_secs(1), 1)?;
    let body = graph.node("body").group(step).add(|_| {})?;
    graph.lock(locked)?;
    graph.begin()?;
    graph.pull(&[behind, locked, step]).unwrap_err();
    graph.end()?;
    let late = idle(&mut graph, "late");
    assert_eq!(graph.why(behind)?.nodes(), [behind, broken]);
    let answers =
        [behind, locked, unpulled, body, late].map(|node| graph.why(node).unwrap().to_string());
    assert_snapshot!(answers.concat(), @"
    behind did not run because broken failed
    locked did not run because it was locked
    unpulled did not run because no pull needed it, or it became due after its turn
    body did not run because physics had no tick
    late did not run because it was added or became due after that frame
    ");
    Ok(())
}

#[test]
fn idle_node_is_traced_to_where_the_wave_stopped() -> Outcome {
    let mut graph = Graph::new();
    graph.set_history(1)?;
    let score = graph.atom("score", 0);
    let count = graph.node("count").writes(score).add(|f| f.unchanged())?;
    let text = graph.node("text").reads(score).on_change().add(|_| {})?;
    let panel = graph.node("panel").depends_on(text).on_change().add(|_| {})?;
    (0..2).try_for_each(|_| graph.run())?;
    assert_eq!(graph.why(panel)?.nodes(), [panel, text, count]);
    assert_snapshot!(graph.why(panel)?, @"
    panel did not run because it runs on change, and nothing woke it
    text did not run because it runs on change, and nothing woke it
    count ran, and said that it changed nothing
    ");
    Ok(())
}

#[test]
fn order_is_explained_edge_by_edge() -> Outcome {
    let mut graph = Graph::new();
    let car = graph.atom("car", 0);
    let (input, free) = (idle(&mut graph, "input"), idle(&mut graph, "free"));
    let drive = graph.node("drive").depends_on(input).writes(car).add(|_| {})?;
    let bump = graph.node("bump").modifies(car).add(|_| {})?;
    let camera = graph.node("camera").reads(car).add(|_| {})?;
    let shake = idle(&mut graph, "shake");
    graph.set_caller(shake, Some(camera))?;
    assert_eq!(graph.why_after(shake, input)?.nodes(), [shake, camera, bump, drive, input]);
    assert_snapshot!(graph.why_after(shake, input)?, @"
    camera is the framecaller of shake
    camera reads car
    bump writes car
    bump writes car after drive, as writers go by priority, then by creation
    drive depends on input
    ");
    assert_snapshot!(graph.why_after(input, shake)?, @"input runs before shake, not after it");
    assert_snapshot!(graph.why_after(camera, free)?, @"nothing makes camera run after free");
    assert!(graph.why_after(camera, free)?.nodes().is_empty());
    assert!(graph.why_after(camera, camera)?.nodes().is_empty());
    Ok(())
}
