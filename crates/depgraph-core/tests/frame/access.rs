//! What a running node may reach.

use depgraph_core::{Atom, ErrorKind, Graph, Mut};
use insta::assert_snapshot;

use crate::fixture::{COSTLY, Outcome, kind, on_any_workers};

#[test]
fn undeclared_access_fails_the_node_by_name() -> Outcome {
    let mut graph = Graph::new();
    let car = graph.atom("car", 1);
    graph.node("spy").add(move |f| _ = f.get(car))?;
    graph.node("camera").reads(car).add(move |f| f.set(car, 2))?;
    graph.compact()?;
    assert_snapshot!(graph.run().unwrap_err(), @r"
    spy failed: panic: spy reads car without declaring it; declare that it reads car
    camera failed: panic: camera writes car without declaring it; declare that it writes car
    ");
    assert_eq!(graph.get(car)?, &1);
    Ok(())
}

#[test]
fn mistyped_foreign_and_aliased_access_is_refused() -> Outcome {
    let (mut graph, mut other) = (Graph::new(), Graph::new());
    let (car, foreign) = (graph.atom("car", 1_u8), other.atom("car", 1_u8));
    let (mistyped, kinds) = (Atom::<String>::from_bits(car.to_bits()), graph.atom("kinds", vec![]));
    graph.node("probe").writes(car).writes(kinds).add(move |f| {
        assert!(f.try_get(mistyped).is_err() && f.try_borrow(Mut(mistyped)).is_err());
        let found = vec![
            kind(f.try_get(foreign)),
            kind(f.try_borrow((Mut(car), car))),
            kind(f.try_borrow((Mut(car), (kinds, Mut(car))))),
        ];
        f.set(kinds, found);
    })?;
    graph.run()?;
    assert_eq!(graph.get(kinds)?, &[ErrorKind::Foreign, ErrorKind::Access, ErrorKind::Access]);
    assert!(graph.get(mistyped).is_err() && graph.set(mistyped, String::new()).is_err());
    assert_eq!(kind(graph.get(foreign)), ErrorKind::Foreign);
    Ok(())
}

#[test]
fn several_atoms_are_borrowed_at_once() -> Outcome {
    let mut graph = Graph::new();
    let (place, speed, pull) =
        (graph.atom("place", 0), graph.atom("speed", 1), graph.atom("pull", 2));
    graph.node("fall").writes(place).writes(speed).reads(pull).add(move |f| {
        let (place, speed, pull, again) = f.borrow((Mut(place), Mut(speed), pull, pull));
        *speed += pull * again;
        *place += *speed;
    })?;
    graph.run()?;
    graph.run()?;
    assert_eq!((graph.get(place)?, graph.get(speed)?), (&14, &9));
    Ok(())
}

#[test]
fn world_is_lent_only_to_pinned_nodes_and_only_for_its_frame() {
    on_any_workers(|mut graph| {
        for _ in 0..8 {
            let free = graph.node("free").cost(COSTLY).add(|f| {
                assert_eq!(kind(f.world::<u32>()), ErrorKind::Access);
            })?;
            graph.node("pinned").cost(COSTLY).pinned().depends_on(free).add(|f| {
                assert!(f.world::<i64>().is_err());
                match f.world::<u32>() {
                    Ok(world) => *world += 1,
                    Err(error) => f.fail(error),
                }
            })?;
        }
        let mut world = 0_u32;
        graph.run_with(&mut world)?;
        graph.begin()?;
        graph.pull_rest_with(&mut world)?;
        graph.end()?;
        assert_eq!(graph.run().unwrap_err().nodes().len(), 8);
        assert_eq!(world, 16);
        Ok(())
    });
}

#[test]
fn graph_can_move_to_another_thread() -> Outcome {
    let mut graph = Graph::new();
    let count = graph.atom("count", 0);
    graph.node("count").pinned().writes(count).add(move |f| *f.get_mut(count) += 1)?;
    graph.run()?;
    let graph = std::thread::spawn(move || graph.run().map(|()| graph)).join().unwrap()?;
    assert_eq!(graph.get(count)?, &2);
    Ok(())
}
