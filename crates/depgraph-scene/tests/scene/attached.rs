//! A scene's phases in a graph.

use std::time::Duration;

use depgraph_core::{Atom, Attached, Data, Graph};
use depgraph_scene::{Error, ErrorKind, Scene, SceneNode};
use insta::assert_snapshot;

use crate::fixture::{COSTLY, Outcome, at, on_any_workers};

/// An on-change reader that notes each x at which it sees `node`.
fn watch(
    graph: &mut Graph,
    world: Attached<Scene>,
    node: SceneNode,
) -> Result<Atom<Vec<f32>>, Error> {
    let seen = graph.atom("seen", Vec::new());
    graph.node("watch").cost(COSTLY).on_change().reads(world).writes(seen).add(move |f| {
        let x = f.get(world).world(node).unwrap().translation.x;
        f.get_mut(seen).push(x);
    })?;
    Ok(seen)
}

fn nudge(scene: &mut Scene, node: SceneNode) {
    scene.set_local(node, at(scene.local(node).unwrap().translation.x + 1.0)).unwrap();
}

#[test]
fn camera_as_a_late_writer_has_no_lag() {
    on_any_workers(|mut graph, world| {
        let [car, camera] =
            [(); 2].map(|()| graph.get_mut(world).unwrap().spawn(None, at(0.0)).unwrap());
        let turret = graph.get_mut(world)?.spawn(Some(car), at(0.5))?;
        let seen = watch(&mut graph, world, camera)?;
        graph.node("camera").cost(COSTLY).writes_late(world).add(move |f| {
            let mut scene = f.get_mut(world);
            let target = scene.world(turret).unwrap();
            scene.set_worlds([(camera, target)]).unwrap();
        })?;
        for name in ["drive", "boost"] {
            graph
                .node(name)
                .cost(COSTLY)
                .writes(world)
                .add(move |f| nudge(&mut f.get_mut(world), car))?;
        }
        (0..2).try_for_each(|_| graph.run())?;
        assert_eq!(graph.get(seen)?, &[2.5, 4.5]);
        assert_snapshot!(graph.order(), @r"
        0 drive
        1 boost
        2 camera
        3 watch [on change]
        ");
        Ok(())
    });
}

#[test]
fn edge_against_the_phases_names_the_phase() -> Outcome {
    let mut graph = Graph::new();
    let world = graph.attach("world", Scene::new())?;
    let early = graph.node("animate").writes(world).add(|_| {})?;
    let late = graph.node("shoot").writes_late(world).add(|_| {})?;
    let reader = graph.node("render").reads(world).add(|_| {})?;
    assert_snapshot!(graph.depend(early, late).unwrap_err(), @"cycle: animate -> shoot -> animate; shoot is a late writer of world, after its early writers and the users of its parts; drop an edge, or move a node to another phase");
    assert_snapshot!(graph.depend(late, reader).unwrap_err(), @"cycle: shoot -> render -> shoot; render is a reader of world, and so runs after its writers; drop an edge, or move a node to another phase");
    graph.run()
}

#[test]
fn phases_carry_no_failure_and_no_change() {
    on_any_workers(|mut graph, world| {
        let node = graph.get_mut(world)?.spawn(None, at(0.0))?;
        let seen = watch(&mut graph, world, node)?;
        let broken = graph.node("broken").writes(world).add(move |f| {
            nudge(&mut f.get_mut(world), node);
            f.fail("broken");
        })?;
        graph
            .node("late")
            .on_change()
            .writes_late(world)
            .add(move |f| nudge(&mut f.get_mut(world), node))?;
        for _ in 0..2 {
            assert_eq!(graph.run().unwrap_err().nodes(), [broken]);
        }
        assert_eq!(graph.get(seen)?, &[2.0, 3.0]);
        Ok(())
    });
}

#[test]
fn on_change_reader_wakes_only_when_something_moved() {
    on_any_workers(|mut graph, world| {
        let [node, other] =
            [(); 2].map(|()| graph.get_mut(world).unwrap().spawn(None, at(0.0)).unwrap());
        let seen = watch(&mut graph, world, node)?;
        graph.node("still").writes(world).add(move |f| _ = f.get_mut(world).checkpoint())?;
        (0..2).try_for_each(|_| graph.run())?;
        nudge(&mut *graph.get_mut(world)?, node);
        (0..2).try_for_each(|_| graph.run())?;
        graph.get_mut(world)?.despawn(other)?;
        (0..2).try_for_each(|_| graph.run())?;
        assert_eq!(graph.get(seen)?, &[0.0, 1.0, 1.0]);
        Ok(())
    });
}

#[test]
fn bullet_is_drawn_at_the_muzzle_in_the_frame_of_its_spawn() {
    on_any_workers(|mut graph, world| {
        let cannon = graph.get_mut(world)?.spawn(None, at(9.0))?;
        let drawn = graph.atom("drawn", vec![]);
        graph.node("draw").reads(world).writes(drawn).add(move |f| {
            let (scene, drawn) = f.borrow((world, depgraph_core::Mut(drawn)));
            let bullet = scene.nodes().find(|&node| node != cannon).unwrap();
            drawn.push(scene.world(bullet).unwrap().translation.x);
        })?;
        graph.node("shoot").on_change().writes_late(world).add(move |f| {
            let muzzle = f.get_mut(world).world(cannon).unwrap().translation.x;
            let bullet = f.get_mut(world).spawn(None, at(muzzle)).unwrap();
            f.node("fly").writes(world).add(move |f| nudge(&mut f.get_mut(world), bullet)).unwrap();
        })?;
        graph.node("aim").writes(world).add(move |f| nudge(&mut f.get_mut(world), cannon))?;
        (0..2).try_for_each(|_| graph.run())?;
        assert_eq!(graph.get(drawn)?, &[10.0, 11.0]);
        Ok(())
    });
}

#[test]
fn caller_is_a_late_writer_between_pulls() {
    for is_settled in [false, true] {
        on_any_workers(|mut graph, world| {
            let node = graph.get_mut(world)?.spawn(None, at(0.0))?;
            let seen = watch(&mut graph, world, node)?;
            let drive = graph
                .node("drive")
                .writes(world)
                .add(move |f| nudge(&mut f.get_mut(world), node))?;
            let cull = graph.node("cull").reads(world).add(move |f| _ = f.get(world))?;
            for _ in 0..2 {
                graph.begin()?;
                graph.pull(&[if is_settled { cull } else { drive }])?;
                nudge(&mut *graph.get_mut(world)?, node);
                graph.pull_rest()?;
                graph.end()?;
            }
            assert_eq!(graph.get(seen)?, &[2.0, 4.0]);
            Ok(())
        });
    }
}

#[test]
fn group_has_its_own_phases_and_is_one_early_writer_from_outside() {
    for is_loop in [false, true] {
        on_any_workers(|mut graph, world| {
            let ship = graph.get_mut(world)?.spawn(None, at(0.0))?;
            let inside = graph.atom("inside", vec![]);
            let outside = watch(&mut graph, world, ship)?;
            graph
                .node("late")
                .writes_late(world)
                .add(move |f| nudge(&mut f.get_mut(world), ship))?;
            let group = match is_loop {
                true => graph.add_loop("group", 3)?,
                false => graph.add_fixed_step("group", Duration::from_millis(10), 3)?,
            };
            let sense =
                graph.node("sense").group(group).reads(world).writes(inside).add(move |f| {
                    let x = f.get(world).world(ship).unwrap().translation.x;
                    f.get_mut(inside).push(x);
                })?;
            let fly = graph
                .node("fly")
                .group(group)
                .writes(world)
                .add(move |f| nudge(&mut f.get_mut(world), ship))?;
            if is_loop {
                graph.depend_feedback(fly, sense)?
            } else {
                graph.replay(group, 3)?
            }
            graph.run()?;
            assert_eq!(graph.get(inside)?, &[1.0, 2.0, 3.0]);
            assert_eq!(graph.get(outside)?, &[4.0]);
            Ok(())
        });
    }
}

#[test]
fn detaching_gives_the_scene_back_and_drops_its_phases() {
    on_any_workers(|mut graph, world| {
        let node = graph.get_mut(world)?.spawn(None, at(4.0))?;
        let writer = graph.node("writer").writes(world).add(|_| {})?;
        let reader = graph.node("reader").reads(world).add(|_| {})?;
        graph.begin()?;
        assert_eq!(graph.detach(world).unwrap_err().kind(), ErrorKind::Invalid);
        graph.end()?;

        let mut scene = graph.detach(world)?;
        assert_eq!(scene.world(node)?.translation.x, 4.0);
        scene.despawn(node)?;
        assert_eq!(graph.declare(reader, world.read()).unwrap_err().kind(), ErrorKind::Stale);
        graph.depend(writer, reader)?;
        graph.run()
    });
}

#[test]
fn scene_swapped_out_in_mid_frame_is_free_again() -> Outcome {
    let mut graph = Graph::new();
    let world = graph.attach("world", Scene::new())?;
    let node = graph.get_mut(world)?.spawn(None, at(0.0))?;
    graph.begin()?;
    let mut old = std::mem::take(&mut *graph.get_mut(world)?);
    graph.end()?;
    old.despawn(node)?;
    assert_eq!(old.despawn(node).unwrap_err().kind(), ErrorKind::Stale);
    Ok(())
}
