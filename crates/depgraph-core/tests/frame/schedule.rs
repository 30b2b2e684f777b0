//! Snapshots of the schedule, reads before the writers, and inputs that vary.

use depgraph_core::{ErrorKind, Graph};

use crate::fixture::*;

fn game(is_reversed: bool) -> Graph {
    let mut graph = Graph::new();
    let [position, velocity] = ["position", "velocity"].map(|name| graph.atom(name, 0));
    let enemies = graph.add_set("enemies").unwrap();
    let mut nodes = [depgraph_core::Node::default(); 4];
    for index in if is_reversed { [3, 2, 1, 0] } else { [0, 1, 2, 3] } {
        let builder = match index {
            0 => {
                graph.node("steer").in_set(enemies).every(2).reads_before(position).writes(velocity)
            }
            1 => graph.node("integrate").reads(velocity).writes(position),
            2 => graph.node("draw").reads((position, velocity)).on_change(),
            _ => graph.node("input"),
        };
        nodes[index] = builder.add(|_| {}).unwrap();
    }
    if is_reversed {
        graph.depend(nodes[3], nodes[2]).unwrap();
        graph.undepend(nodes[3], nodes[2]).unwrap();
    }
    graph.depend(enemies, nodes[3]).unwrap();
    assert!(
        graph.runs_before(nodes[3], nodes[2]).unwrap()
            && !graph.runs_before(nodes[2], nodes[3]).unwrap()
    );
    graph
}

#[test]
fn the_schedule_has_every_edge_and_no_history() {
    insta::assert_snapshot!(game(false).schedule(), @r"
    draw [on change]
      reads position, after integrate
      reads velocity, after steer
    enemies [set]
      after input
    input
    integrate
      reads velocity, after steer
      writes position, after steer
    steer [every 2]
      in enemies
      reads position before its writers
      writes velocity
    ");
    assert_eq!(game(true).schedule(), game(false).schedule());
}

#[test]
fn an_order_that_holds_only_by_luck_is_no_dependency() -> Outcome {
    let mut graph = Graph::new();
    let [first, second] = ["first", "second"].map(|name| idle(&mut graph, name));
    assert!(!graph.runs_before(first, second)?);
    Ok(())
}

#[test]
fn the_refusal_of_two_systems_suggests_a_read_before_the_writers() {
    on_any_workers(|mut graph| {
        let [position, velocity] = ["position", "velocity"].map(|name| graph.atom(name, 0));
        graph
            .node("integrate")
            .reads(velocity)
            .writes(position)
            .add(move |f| *f.get_mut(position) += *f.get(velocity))?;
        let refusal = graph.node("steer").reads(position).writes(velocity).add(|_| {}).unwrap_err();
        assert!(refusal.message().contains("reads_before"), "{refusal}");
        graph
            .node("steer")
            .reads_before(position)
            .writes(velocity)
            .on_change()
            .add(move |f| f.set(velocity, f.get(position) + 1))?;
        for expected in [1, 3, 7] {
            graph.run()?;
            assert_eq!(*graph.get(position)?, expected);
        }
        Ok(())
    });
}

#[test]
fn an_atom_that_may_be_stale_is_refused_until_it_is_pulled() {
    on_any_workers(|mut graph| {
        let (count, log) = (graph.atom("count", 0), Log::default());
        graph.node("count").writes(count).add(move |f| *f.get_mut(count) += 1)?;
        log.every_frame(&mut graph, "other");
        graph.begin()?;
        assert_eq!((kind(graph.get(count)), *graph.peek(count)?), (ErrorKind::Access, 0));
        graph.pull_atom(count)?;
        assert_eq!((*graph.get(count)?, log.sorted()), (1, String::new()));
        graph.end()
    });
}

#[test]
fn a_need_that_closes_a_cycle_is_reported() {
    on_any_workers(|mut graph| {
        let [own, target] = ["own", "target"].map(|name| graph.atom(name, 0));
        graph.node("chase").writes(own).add(move |f| _ = f.need(target))?;
        graph.node("flee").reads(own).writes(target).add(|_| {})?;
        let error = graph.run().unwrap_err();
        assert!(
            ["cycle", "chase", "flee"].iter().all(|word| error.message().contains(word)),
            "{error}"
        );
        Ok(())
    });
}

#[test]
fn the_audit_finds_a_writer_that_a_read_precedes_only_by_luck() -> Outcome {
    let mut graph = Graph::new();
    let place = graph.external_atom("place");
    graph.set_audit(true)?;
    graph.node("steer").reads_before(place).add(move |f| f.note_read(place))?;
    graph.node("move").add(move |f| f.note_write(place))?;
    graph.run()?;
    let finding = graph.findings()[0].clone();
    insta::assert_snapshot!(finding, @"steer reads place before its writers, but comes before move only by luck; move.writes(place)");
    graph.apply(finding.edits())?;
    graph.set_audit(false)?;
    graph.set_audit(true)?;
    graph.run()?;
    assert!(graph.findings().is_empty());
    Ok(())
}

#[test]
fn a_parallel_loop_fills_a_slice() {
    on_any_workers(|mut graph| {
        graph.node("fill").add(|f| {
            let mut squares = [0; 100];
            f.parallel_fill(&mut squares, 7, |piece, first| {
                (first..).zip(piece).for_each(|(at, it)| *it = at * at)
            });
            assert!(squares.into_iter().eq((0..100).map(|at| at * at)));
        })?;
        graph.run()
    });
}
