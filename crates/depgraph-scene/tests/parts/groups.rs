//! Parts in loops and fixed steps.

use depgraph_scene::glam::Vec3;
use depgraph_scene::{Follow, SceneParts};
use insta::assert_snapshot;

use crate::fixture::at;
use crate::rig::{Seen, TICK, once, rigged};

#[test]
fn camera_outside_a_fixed_step_that_moves_a_ship_and_fires_has_no_lag() {
    for fires_at_once in [false, true] {
        rigged(|rig, scene| {
            let [ship, camera, bullets] = rig.roots([0.0; 3]);
            Follow::new(camera, ship).add(rig.node("camera"), scene)?;
            let step = rig.enter_step();
            if fires_at_once {
                rig.node("fire").writes_late(scene).add(move |f| {
                    let mut scene = f.get_mut(scene);
                    let muzzle = scene.world(ship).unwrap().translation.x;
                    scene.spawn(Some(bullets), at(muzzle)).unwrap();
                })?;
            } else {
                rig.node("fire").reads(scene.position(ship)).add(move |f| {
                    let muzzle = f.parts(scene).position(ship).unwrap().x;
                    f.queue(scene).spawn(Some(bullets), at(muzzle)).unwrap();
                })?;
            }
            rig.drive("move", ship, 1.0)?;
            for (ticks, x) in [(2, 2.0), (0, 2.0), (1, 3.0)] {
                rig.graph.advance(step, TICK * ticks)?;
                rig.graph.run()?;
                assert_eq!(rig.x(camera), x);
            }
            let fired: Vec<_> = rig.edit().children(Some(bullets))?.collect();
            assert_eq!(Vec::from_iter(fired.into_iter().map(|it| rig.x(it))), [1.0, 2.0, 3.0]);
            let order = "0 physics [fixed step]\n  0 move\n  1 fire\n1 camera [on change]\n";
            assert_eq!(rig.graph.order().to_string(), order);
            Ok(())
        });
    }
}

#[test]
fn feedback_on_a_part_repeats_its_loop_until_it_settles() {
    rigged(|rig, scene| {
        let [a, b] = rig.roots([0.0, 0.0]);
        let (seen, solver) = (rig.watch("render", a)?, rig.graph.add_loop("solver", 20)?);
        rig.group = Some(solver);
        let step = rig.node("step").on_change().declare(scene.position(b).feedback());
        step.writes(scene.translation(a)).add(move |f| {
            let parts = f.parts(scene);
            let x = (parts.position(b).unwrap().x + 1.0).min(5.0);
            parts.set_translation(a, Vec3::X * x).unwrap();
        })?;
        Follow::new(b, a).add(rig.node("follow"), scene)?;
        (0..2).try_for_each(|_| rig.graph.run())?;
        assert_eq!((seen.take(), rig.graph.unsettled().count()), (vec![5.0], 0));

        let outside = rig.graph.node("outside").declare(scene.position(b).feedback()).add(|_| {});
        assert_snapshot!(outside.unwrap_err(), @"outside reads world as feedback outside a loop; put it in one");
        Ok(())
    });
}

#[test]
fn constraint_in_a_loop_that_goes_round_removes_itself_once() {
    rigged(|rig, scene| {
        let [rocket, target] = rig.roots([0.0, 9.0]);
        rig.group = Some(rig.graph.add_loop("solver", 3)?);
        let homing = Follow::new(rocket, target).max_speed(1.0).add(rig.node("homing"), scene)?;
        let restless = rig.node("restless").add(|_| {})?;
        rig.graph.depend_feedback(restless, restless)?;
        rig.edit().despawn(rocket)?;
        rig.graph.run()?;
        assert!(!rig.graph.contains(homing));
        Ok(())
    });
}

#[test]
fn smoothing_in_a_fixed_step_goes_by_ticks_however_they_fall_into_frames() {
    for ticks in [1, 2, 8] {
        rigged(|rig, scene| {
            let ([camera, car], step) = (rig.roots([0.0, 16.0]), rig.enter_step());
            Follow::new(camera, car).half_life(0.04).add(rig.node("chase"), scene)?;
            for _ in 0..8 / ticks {
                rig.graph.advance(step, TICK * ticks)?;
                rig.graph.run()?;
            }
            assert!((rig.x(camera) - 12.0).abs() < 1e-4);
            Ok(())
        });
    }
}

#[test]
fn member_whose_removal_would_close_a_cycle_goes_on_running() {
    rigged(|rig, scene| {
        let ([ship, camera], seen) = (rig.roots([0.0; 2]), Seen::default());
        Follow::new(camera, ship).add(rig.node("camera"), scene)?;
        let (step, log) = (rig.enter_step(), seen.clone());
        let fire = rig.node("fire").writes_late(scene).add(move |_| log.push(1.0))?;
        Follow::new(ship, camera).add(rig.node("steer"), scene)?;
        let disarm = rig.node("disarm").add(once(move |f| f.remove(fire)))?;
        rig.graph.depend(fire, disarm)?;
        rig.graph.replay(step, 2)?;
        let error = rig.graph.run().unwrap_err();
        assert!(error.message().starts_with("an edit by disarm was refused: cycle:"), "{error}");
        assert_eq!(seen.take(), [1.0]);
        Ok(())
    });
}
