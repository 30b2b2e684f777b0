//! Reparenting reorders the graph, or is refused by name.

use depgraph_core::Attached;
use depgraph_scene::glam::DVec3;
use depgraph_scene::{CopyFrom, Error, ErrorKind, Follow, Keep, Scene, SceneNode, SceneParts};
use insta::assert_snapshot;

use crate::fixture::{Outcome, at};
use crate::rig::{Rig, Seen, once, rigged};

/// Returns the refusal of putting a car under the camera that chases it.
fn refusal(
    rig: &mut Rig,
    scene: Attached<Scene>,
    attempt: impl FnOnce(&mut Rig, SceneNode, SceneNode) -> Outcome,
) -> Result<Error, Error> {
    let [car, camera] = rig.roots([5.0, 0.0]);
    Follow::new(camera, car).add(rig.node("chase"), scene)?;
    let error = attempt(rig, car, camera).unwrap_err();
    assert_eq!(rig.edit().parent(car)?, None);
    assert_eq!(rig.edit().local(car)?, at(5.0));
    rig.edit().set_local(car, at(6.0))?;
    rig.graph.run()?;
    assert_eq!(rig.x(camera), 6.0);
    Ok(error)
}

fn queued(rig: &mut Rig, car: SceneNode, camera: SceneNode) -> Outcome {
    let scene = rig.scene;
    let mount = move |f: &mut depgraph_core::Context<'_>| {
        f.queue(scene).set_parent_keeping(car, Some(camera), Keep::World)
    };
    rig.node("mount").add(once(mount))?;
    rig.graph.run()
}

#[test]
fn cycle_through_a_constraint_is_refused_between_frames() {
    rigged(|rig, scene| {
        let error = refusal(rig, scene, |rig, car, camera| {
            rig.edit().set_parent_keeping(car, Some(camera), Keep::World)
        })?;
        assert_eq!(error.kind(), ErrorKind::Cycle);
        assert_snapshot!(error, @"cycle: chase -> chase; chase reads a world in world, and so runs after what moves that node or an ancestor; choose another parent or subject, or read position and orientation apart");
        Ok(())
    });
}

#[test]
fn cycle_through_a_constraint_is_refused_when_queued_or_in_a_tick() {
    for in_tick in [false, true] {
        rigged(|rig, scene| {
            let error = refusal(rig, scene, |rig, car, camera| {
                if in_tick {
                    let step = rig.enter_step();
                    rig.graph.replay(step, 2)?;
                }
                queued(rig, car, camera)
            })?;
            let start = "an edit by mount was refused: cycle: chase -> chase;";
            assert!(error.problems().len() == 1 && error.message().starts_with(start), "{error}");
            Ok(())
        });
    }
}

#[test]
fn cycle_through_two_constraints_names_both_and_keeps_the_order() {
    rigged(|rig, scene| {
        let [king, guard, dog] = rig.roots([0.0; 3]);
        let first = Follow::new(guard, king).add(rig.node("guard"), scene)?;
        let second = Follow::new(dog, guard).add(rig.node("dog"), scene)?;
        let before = rig.graph.order();
        let error = rig.edit().set_parent(king, Some(dog)).unwrap_err();
        assert!([[first, second], [second, first]].iter().any(|it| it == error.nodes()), "{error}");
        assert_eq!(rig.graph.order(), before);
        Ok(())
    });
}

#[test]
fn plain_scene_reparents_what_is_declared_and_the_order_follows() {
    rigged(|rig, _| {
        let [tank, ferry] = rig.roots([0.0; 2]);
        let turret = rig.spawn(tank, at(0.0));
        let seen = rig.watch("reader", turret)?;
        rig.drive("sail", ferry, 1.0)?;
        Scene::set_parent(&mut rig.edit(), tank, Some(ferry))?;
        (0..2).try_for_each(|_| rig.graph.run())?;
        assert_eq!(seen.take(), [1.0, 2.0]);
        Ok(())
    });
}

#[test]
fn after_a_ticks_reparenting_the_nodes_outside_take_the_new_order() {
    rigged(|rig, scene| {
        let [rider, horse] = rig.roots([0.0, 100.0]);
        let step = rig.enter_step();
        let mount = once(move |f| f.queue(scene).set_parent(rider, Some(horse)));
        rig.node("mount").add(mount)?;
        rig.group = None;
        let gallop = rig.node("gallop").depends_on(step).writes(scene.translation(horse));
        gallop.add(move |f| {
            std::thread::sleep(std::time::Duration::from_millis(20));
            f.parts(scene).set_translation(horse, at(101.0).translation).unwrap();
        })?;
        let camera = rig.node("camera").depends_on(step).reads(scene.position(rider));
        camera.add(move |f| assert_eq!(f.parts(scene).position(rider).unwrap().x, 101.0))?;
        rig.graph.compact()?;
        rig.graph.replay(step, 1)?;
        rig.graph.run()
    });
}

#[test]
fn reader_that_a_ticks_reparenting_gives_a_second_mover_runs_once_after_both() {
    rigged(|rig, scene| {
        let [rider, horse] = rig.roots([0.0, 100.0]);
        let hat = rig.spawn(rider, at(0.0));
        let step = rig.enter_step();
        let mount = once(move |f| f.queue(scene).set_parent(rider, Some(horse)));
        rig.node("mount").add(mount)?;
        rig.group = None;
        let (lean, seen) = (rig.drive("lean", rider, 1.0)?, rig.watch("camera", hat)?);
        let (gallop, wait) = (rig.drive("gallop", horse, 10.0)?, rig.node("wait").add(|_| {})?);
        for (node, on) in [(lean, step), (wait, lean), (gallop, wait)] {
            rig.graph.depend(node, on)?;
        }
        rig.graph.compact()?;
        rig.graph.replay(step, 1)?;
        rig.graph.run()?;
        [lean, gallop].into_iter().try_for_each(|node| rig.graph.lock(node))?;
        rig.graph.run()?;
        assert_eq!(seen.take(), [111.0]);
        Ok(())
    });
}

#[test]
fn constraints_allow_for_origins_across_reparenting() {
    rigged(|rig, scene| {
        let [station, ship, drone] = rig.roots([0.0; 3]);
        let pilot = rig.spawn(station, at(0.25));
        for (root, x) in [(station, 1e9), (ship, 1e9 + 64.0), (drone, 1e9 - 8.0)] {
            rig.edit().set_origin(root, DVec3::X * x)?;
        }
        Follow::new(drone, pilot).add(rig.node("drone"), scene)?;
        let settled = |rig: &mut Rig| rig.graph.run().map(|()| rig.x(drone));
        assert_eq!(settled(rig)?, 8.25);
        rig.edit().set_parent_keeping(pilot, Some(ship), Keep::World)?;
        assert_eq!((rig.x(pilot), settled(rig)?), (-63.75, 8.25));
        rig.edit().set_origin(ship, DVec3::X * (1e9 + 65.0))?;
        assert_eq!(settled(rig)?, 9.25);
        rig.edit().set_parent_keeping(pilot, None, Keep::World)?;
        assert_eq!((settled(rig)?, rig.edit().origin(pilot)?.x), (9.25, 1e9 + 65.0));
        rig.edit().set_origin(drone, DVec3::X * 1e9)?;
        assert_eq!(settled(rig)?, 1.25);
        Ok(())
    });
}

#[test]
fn constraint_that_catches_up_with_an_edit_of_another_scene_leaves_its_own_clean() {
    rigged(|rig, scene| {
        let ([first, second, follower], mut other) = (rig.roots([1.0, 2.0, 0.0]), Scene::new());
        let root = other.spawn(None, at(3.0))?;
        let (leader, shadow) = (other.spawn(Some(root), at(4.0))?, other.spawn(None, at(0.0))?);
        let other = rig.graph.attach("minimap", other)?;
        let follow = Follow::new(follower, first).add(rig.node("follow"), scene)?;
        let builder = rig.node("shadow").depends_on(follow);
        // Each of the two overwrites the other, so a second run leaves the scene to be settled.
        Follow::new(shadow, root).add(builder, other)?;
        CopyFrom::position(shadow, leader).add(rig.node("overwrite"), other)?;
        let retarget = rig.node("retarget").writes_late(scene);
        retarget.add(move |f| f.set_subject(follow, second))?;
        let seen = Seen::default();
        let log = seen.clone();
        rig.node("render").reads(scene).reads(other).add(move |f| {
            log.push(f.get(scene).world(follower).unwrap().translation.x);
            log.push(f.get(other).world(shadow).unwrap().translation.x);
        })?;
        rig.graph.run()?;
        assert_eq!(seen.take(), [2.0, 7.0]);
        Ok(())
    });
}
