//! Each kind of finding, and the programs that must have none.

use std::time::Duration;

use depgraph_core::capture::FindingKind;
use depgraph_core::{Datum, Graph, Node};
use insta::assert_snapshot;

use crate::fixture::{Outcome, on_any_workers};

const TICK: Duration = Duration::from_millis(10);

fn audited() -> Graph {
    let mut graph = Graph::new();
    graph.set_audit(true).unwrap();
    graph
}

fn field() -> Datum<'static> {
    Datum::field(1, "car.x")
}

fn reader(graph: &mut Graph, name: &str) -> Node {
    graph.node(name).add(|f| f.note_read(field())).unwrap()
}

fn writer(graph: &mut Graph, name: &str) -> Node {
    graph.node(name).add(|f| f.note_write(field())).unwrap()
}

/// After a few frames, so that a finding which came twice would show.
fn findings(graph: &mut Graph) -> String {
    (0..3).for_each(|_| graph.run().unwrap());
    graph.findings().iter().map(|finding| format!("{finding:?}\n")).collect()
}

/// Applies the fix of the one finding, and audits anew.
#[track_caller]
fn mend(graph: &mut Graph) {
    let [finding] = graph.findings() else { panic!("{:?}", graph.findings()) };
    let (edits, other) = (finding.edits(), finding.nodes()[1]);
    graph.apply(edits).unwrap();
    [false, true].into_iter().for_each(|is_on| graph.set_audit(is_on).unwrap());
    for _ in 0..2 {
        // It may be asleep, or gone.
        let _ = graph.mark_dirty(other);
        assert_eq!(findings(graph), "");
    }
}

#[test]
fn read_before_the_write_is_lag_and_its_fix_mends_it() -> Outcome {
    let mut graph = audited();
    let (camera, car) = (reader(&mut graph, "camera"), writer(&mut graph, "car"));
    assert_snapshot!(findings(&mut graph), @"Lag: camera read car.x before car wrote it, and so lags by a frame; graph.depend(camera, car)");
    assert_eq!(graph.findings()[0].nodes(), [camera, car]);
    assert_eq!(graph.findings()[0].data(), "car.x");

    mend(&mut graph);
    Ok(())
}

#[test]
fn shared_data_with_no_edge_in_the_right_order_is_luck() {
    let mut graph = audited();
    writer(&mut graph, "car");
    reader(&mut graph, "camera");
    assert_snapshot!(findings(&mut graph), @"Luck: camera read car.x after car wrote it, but only by luck; graph.depend(camera, car)");
    mend(&mut graph);
}

#[test]
fn lag_and_luck_of_one_pair_are_one_finding_on_any_workers_and_in_any_order() {
    on_any_workers(|mut graph| {
        graph.set_audit(true)?;
        graph.set_shuffle(Some(1))?;
        let pair = [reader(&mut graph, "camera"), writer(&mut graph, "car")];
        (0..20).try_for_each(|_| graph.run())?;
        assert!(matches!(graph.findings(), [only] if only.nodes() == pair));
        mend(&mut graph);
        Ok(())
    });
}

#[test]
fn edge_the_wrong_way_round_is_named() -> Outcome {
    let mut graph = audited();
    let (camera, car) = (reader(&mut graph, "camera"), writer(&mut graph, "car"));
    graph.depend(car, camera)?;
    assert_snapshot!(findings(&mut graph), @"Lag: camera read car.x before car wrote it, and so lags by a frame; graph.undepend(car, camera), graph.depend(camera, car)");
    mend(&mut graph);
    Ok(())
}

#[test]
fn lag_that_no_edit_mends_gets_advice_and_no_edits() -> Outcome {
    let mut graph = audited();
    let (camera, car) = (reader(&mut graph, "camera"), writer(&mut graph, "car"));
    let between = graph.node("between").depends_on(camera).add(|_| {})?;
    graph.depend(car, between)?;
    assert_snapshot!(findings(&mut graph), @"Lag: camera read car.x before car wrote it, and so lags by a frame; camera cannot run after car without a cycle, so have it read a previous value of car.x");
    assert!(graph.findings()[0].edits().is_empty());
    Ok(())
}

#[test]
fn writers_in_no_order_are_reported() {
    let mut graph = audited();
    writer(&mut graph, "input");
    writer(&mut graph, "physics");
    assert_snapshot!(findings(&mut graph), @"UnorderedWriters: input and physics both write car.x, and nothing says which goes first; graph.depend(physics, input)");
    mend(&mut graph);
}

#[test]
fn atom_needs_one_declaration_however_many_use_it() -> Outcome {
    let mut graph = audited();
    let car = graph.external_atom("car");
    let drive = graph.node("drive").add(move |f| f.note_write(car))?;
    for name in ["camera", "sound", "map"] {
        graph.node(name).reads(car).add(|_| {})?;
    }
    assert_snapshot!(findings(&mut graph), @"Luck: camera read car after drive wrote it, but only by luck; drive.writes(car)");
    assert_eq!(graph.findings()[0].nodes()[0], drive);
    mend(&mut graph);
    Ok(())
}

#[test]
fn on_change_node_that_sleeps_through_a_write_is_reported() -> Outcome {
    let mut graph = audited();
    let (health, unrelated) = (graph.external_atom("health"), graph.atom("unrelated", 0));
    let fight = graph.node("fight").writes(health).writes(unrelated).on_change().add(|_| {})?;
    // Writing one atom orders the two, and carries no change.
    graph.node("bar").writes(unrelated).on_change().add(move |f| f.note_read(health))?;
    assert_eq!(findings(&mut graph), "");
    graph.mark_dirty(fight)?;
    assert_snapshot!(findings(&mut graph), @"CannotWake: bar runs on change and reads health, but fight's write cannot wake it; bar.reads(health)");
    mend(&mut graph);
    Ok(())
}

#[test]
fn writer_that_marks_its_reader_or_changes_nothing_is_fine() -> Outcome {
    let mut graph = audited();
    let order = graph.atom("order", ());
    let look = |f: &mut depgraph_core::Context<'_>| f.note_read(field());
    let marked = graph.node("marked").declare(order.write_at(1)).on_change().add(look)?;
    let mut frame = 0;
    graph.node("writer").writes(order).add(move |f| {
        f.note_write(field());
        frame += 1;
        if frame % 2 == 0 { f.mark_dirty(marked) } else { f.unchanged() }
    })?;
    assert_eq!(findings(&mut graph), "");
    Ok(())
}

#[test]
fn refused_access_to_a_value_is_reported_with_its_writer() -> Outcome {
    let mut graph = audited();
    let car = graph.atom("car", 0);
    graph.node("camera").add(move |f| _ = f.try_get(car))?;
    graph.node("drive").writes(car).add(move |f| f.set(car, 1))?;
    assert_snapshot!(findings(&mut graph), @"Undeclared: camera reads car without declaring it, which drive uses too; camera.reads(car)");
    mend(&mut graph);
    Ok(())
}

#[test]
fn pulls_give_an_order_and_can_give_the_wrong_one() -> Outcome {
    for (is_writer_first, expected) in [(true, None), (false, Some(FindingKind::Lag))] {
        let mut graph = audited();
        let (camera, car) = (reader(&mut graph, "camera"), writer(&mut graph, "car"));
        graph.begin()?;
        graph.pull(&[if is_writer_first { car } else { camera }])?;
        graph.pull_rest()?;
        graph.end()?;
        assert_eq!(graph.findings().first().map(|finding| finding.kind()), expected);
        expected.into_iter().for_each(|_| mend(&mut graph));
    }
    Ok(())
}

#[test]
fn feedback_in_a_loop_is_no_lag() -> Outcome {
    let mut graph = audited();
    let (first, second) = (reader(&mut graph, "first"), writer(&mut graph, "second"));
    graph.depend(second, first)?;
    graph.close_loop("solver", first, second, 3)?;
    assert_eq!(findings(&mut graph), "");
    Ok(())
}

#[test]
fn each_tick_is_a_frame_and_the_step_is_one_node_from_outside() -> Outcome {
    let mut graph = audited();
    let step = graph.add_fixed_step("physics", TICK, 8)?;
    let (body, spring, camera) =
        (writer(&mut graph, "body"), reader(&mut graph, "spring"), reader(&mut graph, "camera"));
    [body, spring].into_iter().try_for_each(|member| graph.join(member, step))?;
    graph.depend(spring, body)?;
    graph.depend(camera, step)?;
    graph.advance(step, 3 * TICK)?;
    assert_eq!(findings(&mut graph), "");

    graph.undepend(camera, step)?;
    graph.advance(step, 3 * TICK)?;
    findings(&mut graph);
    assert!(matches!(graph.findings(), [only] if only.nodes() == [camera, body]));
    graph.advance(step, 3 * TICK)?;
    mend(&mut graph);
    Ok(())
}

#[test]
fn member_that_a_tick_removes_is_still_named() -> Outcome {
    let mut graph = audited();
    let step = graph.add_fixed_step("physics", TICK, 8)?;
    graph.node("spark").group(step).add(|f| {
        f.note_write(field());
        f.remove(f.this());
        f.node("heir").add(|_| {}).unwrap();
    })?;
    reader(&mut graph, "camera");
    graph.advance(step, 3 * TICK)?;
    assert_snapshot!(findings(&mut graph), @"Luck: camera read car.x after spark wrote it, but only by luck; graph.depend(camera, physics)");
    let capture = graph.capture();
    assert!(capture.nodes[capture.findings[0].nodes[1] as usize].is_removed);
    mend(&mut graph);
    Ok(())
}

#[test]
fn with_the_audit_off_nothing_is_found() {
    let mut graph = Graph::new();
    reader(&mut graph, "camera");
    writer(&mut graph, "car");
    assert_eq!(findings(&mut graph), "");
}

#[test]
fn short_lived_nodes_with_one_mistake_share_a_finding() -> Outcome {
    for (is_numbered, expected) in [(false, 1), (true, 1001)] {
        let mut graph = audited();
        writer(&mut graph, "car");
        for index in 0..1500 {
            let name = if is_numbered { format!("spark {index}") } else { "spark".into() };
            let spark = reader(&mut graph, &name);
            (0..2).try_for_each(|_| graph.run())?;
            graph.remove(spark)?;
        }
        let found = graph.findings();
        assert_eq!(found.len(), expected);
        assert_eq!(found.iter().map(|it| it.count()).sum::<usize>(), 1500);
        let more = format!("only by luck (and {} more like it)", 1500 - expected);
        assert!(found[expected - 1].message().ends_with(&more));
    }
    Ok(())
}
