//! Sets of nodes.

use std::time::Duration;

use depgraph_core::{Edit, ErrorKind, Graph};

use crate::fixture::*;

#[test]
fn a_path_may_leave_a_set_and_come_back() {
    on_any_workers(|mut graph| {
        let (log, set) = (Log::default(), graph.add_set("set")?);
        let [last, b, between, a, first] =
            ["last", "b", "between", "a", "first"].map(|it| log.every_frame(&mut graph, it));
        graph.apply([
            Edit::Join(a, set),
            Edit::Join(b, set),
            Edit::Depend(between, a),
            Edit::Depend(b, between),
        ])?;
        graph.apply([Edit::Depend(set, first), Edit::Depend(last, set)])?;
        assert_eq!(log.frame(&mut graph), "first a between b last");
        assert_eq!(kind(graph.depend(set, between)), ErrorKind::Cycle);
        assert_eq!(kind(graph.join(first, set)), ErrorKind::Cycle);
        graph.lock(set)?;
        assert_eq!(log.frame(&mut graph), "first between last");
        graph.leave(b, set)?;
        assert!(!graph.runs_before(b, last)?);
        graph.run()?;
        assert_eq!(log.sorted(), "b between first last");
        Ok(())
    });
}

#[test]
fn an_enemy_removes_its_own_set_in_a_tick() {
    on_any_workers(|mut graph| {
        let (log, tick) = (Log::default(), Duration::from_millis(1));
        let (step, enemy) = (graph.add_fixed_step("step", tick, 4)?, graph.add_set("enemy")?);
        let health = graph.atom("health", 2);
        graph.join_atom(health, enemy)?;
        graph.node("bleed").group(step).in_set(enemy).writes(health).add(move |f| {
            *f.get_mut(health) -= 1;
            if *f.get(health) == 0 {
                f.remove(enemy);
            }
        })?;
        graph.node("bar").in_set(enemy).reads(health).add(log.body("bar"))?;
        graph.node("world").group(step).add(log.body("world"))?;
        graph.advance(step, tick * 3)?;
        assert_eq!(log.frame(&mut graph), "world world world");
        assert_eq!((kind(graph.get(health)), graph.contains(enemy)), (ErrorKind::Stale, false));
        Ok(())
    });
}

#[test]
fn a_set_stays_whole_if_another_node_still_uses_its_atom() -> Outcome {
    let mut graph = Graph::new();
    let (enemy, health) = (graph.add_set("enemy")?, graph.atom("health", 1));
    let member = graph.node("member").in_set(enemy).writes(health).add(|_| {})?;
    graph.join_atom(health, enemy)?;
    graph.node("bar").reads(health).add(|_| {})?;
    let before = graph.schedule();
    assert!(graph.remove(enemy).unwrap_err().message().contains("health"));
    assert!(graph.contains(member) && graph.schedule() == before);
    graph.run()
}
