//! Refused cycles, and how they are put into words.

use depgraph_core::{Data, Edit, ErrorKind, Graph};
use insta::assert_snapshot;

use crate::fixture::{Log, Outcome, idle, kind, on_any_workers};

#[test]
fn opposite_edge_is_refused_and_the_graph_still_runs() {
    on_any_workers(|mut graph| {
        let log = Log::default();
        let [a, b] = ["a", "b"].map(|name| log.every_frame(&mut graph, name));
        graph.depend(b, a)?;
        let before = graph.order();
        let error = graph.depend(a, b).unwrap_err();
        assert_snapshot!(error, @"cycle: a -> b -> a; drop an edge, make it feedback in a loop, or split the data into atoms");
        assert_eq!(graph.order(), before);
        assert_eq!(log.frame(&mut graph), "a b");
        Ok(())
    });
}

#[test]
fn node_cannot_depend_on_itself() {
    let mut graph = Graph::new();
    let a = idle(&mut graph, "a");
    let error = graph.depend(a, a).unwrap_err();
    assert_eq!((error.kind(), error.nodes()), (ErrorKind::Cycle, &[a][..]));
    assert_eq!(kind(graph.apply([Edit::Depend(a, a)])), ErrorKind::Cycle);
}

#[test]
fn cycle_of_three_among_fifty_names_only_its_own_nodes() -> Outcome {
    let mut graph = Graph::new();
    let [c, a, b] = ["c", "a", "b"].map(|name| idle(&mut graph, name));
    for _ in 0..25 {
        let (before, after) = (idle(&mut graph, "before"), idle(&mut graph, "after"));
        graph.apply([a, b, c].map(|node| Edit::Depend(node, before)))?;
        graph.apply([a, b, c].map(|node| Edit::Depend(after, node)))?;
    }
    graph.depend(b, a)?;
    graph.depend(c, b)?;
    let error = graph.depend(a, c).unwrap_err();
    assert_eq!(error.nodes(), [a, b, c]);
    assert_snapshot!(error, @"cycle: a -> b -> c -> a; drop an edge, make it feedback in a loop, or split the data into atoms");
    Ok(())
}

#[test]
fn overlapping_cycles_give_the_same_one_every_time() {
    on_any_workers(|mut graph| {
        let [top, left, right, bottom] =
            ["top", "left", "right", "bottom"].map(|name| idle(&mut graph, name));
        for side in [left, right] {
            graph.depend(side, top)?;
            graph.depend(bottom, side)?;
        }
        for _ in 0..2 {
            assert_snapshot!(graph.depend(top, bottom).unwrap_err(), @"cycle: top -> left -> bottom -> top; drop an edge, make it feedback in a loop, or split the data into atoms");
        }
        Ok(())
    });
}

#[test]
fn cycle_through_atoms_names_them() -> Outcome {
    let mut graph = Graph::new();
    let [ship, view] = ["ship", "view"].map(|name| graph.external_atom(name));
    graph.node("fly").reads(view).writes(ship).add(|_| {})?;
    let error = graph.node("follow").reads(ship).writes(view).add(|_| {}).unwrap_err();
    assert_snapshot!(error, @"cycle: fly -> follow -> fly; fly reads view; follow reads ship; read an atom before its writers with `reads_before`, split it, read its previous value, or use feedback in a loop");
    assert_snapshot!(graph.order(), @"0 fly");
    graph.run()
}

#[test]
fn cycle_through_the_order_of_writers_says_so() -> Outcome {
    let mut graph = Graph::new();
    let car = graph.external_atom("car");
    let collide = graph.node("collide").modifies(car).add(|_| {})?;
    let drive = graph.node("drive").writes(car).add(|_| {})?;
    assert_snapshot!(graph.depend(drive, collide).unwrap_err(), @"cycle: drive -> collide -> drive; collide writes car after drive, as writers go by priority, then by creation; read an atom before its writers with `reads_before`, split it, read its previous value, or use feedback in a loop");
    Ok(())
}

#[test]
fn dropping_a_write_is_refused_if_the_read_that_remains_closes_a_cycle() -> Outcome {
    let mut graph = Graph::new();
    let car = graph.external_atom("car");
    let drive = graph.node("drive").reads(car).writes(car).add(|_| {})?;
    graph.node("collide").modifies(car).depends_on(drive).add(|_| {})?;
    let before = graph.order();
    assert_eq!(kind(graph.undeclare(drive, car.write())), ErrorKind::Cycle);
    assert_eq!(graph.order(), before);
    graph.run()
}

#[test]
fn path_that_leaves_a_group_and_comes_back_is_a_cycle() -> Outcome {
    let mut graph = Graph::new();
    let solver = graph.add_loop("solver", 4)?;
    let first = graph.node("first").group(solver).add(|_| {})?;
    let second = graph.node("second").group(solver).add(|_| {})?;
    let outside = graph.node("outside").depends_on(first).add(|_| {})?;
    assert_snapshot!(graph.depend(second, outside).unwrap_err(), @"cycle: solver -> outside -> solver; from outside, solver is one node, so no path may leave it and come back");
    Ok(())
}

#[test]
fn feedback_is_refused_outside_a_loop() {
    let mut graph = Graph::new();
    let ([a, b], value) = (["a", "b"].map(|name| idle(&mut graph, name)), graph.atom("value", 0));
    assert_snapshot!(graph.depend_feedback(a, b).unwrap_err(), @"feedback from b to a needs both in one loop; make one with `close_loop`");
    assert_snapshot!(graph.declare(a, value.feedback()).unwrap_err(), @"a reads value as feedback outside a loop; put it in one");
}
