//! Readers run after whatever moves what they read.

use depgraph_scene::glam::{Quat, Vec3};
use depgraph_scene::{CopyFrom, Follow, LookAt, SceneParts};
use insta::assert_snapshot;

use crate::fixture::at;
use crate::rig::{Seen, assert_near, rigged};

#[test]
fn camera_on_a_turret_has_no_lag_on_either_vehicle() {
    rigged(|rig, scene| {
        let [tank, truck, camera] = rig.roots([0.0, 1000.0, 0.0]);
        let turret = rig.spawn(tank, at(1.0));
        Follow::new(camera, turret).add(rig.node("camera"), scene)?;
        rig.drive("tank", tank, 33.0)?;
        let (fuel, truck_driver) = (rig.node("fuel").add(|_| {})?, rig.drive("truck", truck, 7.0)?);
        rig.graph.depend(truck_driver, fuel)?;
        rig.graph.run()?;
        assert_eq!(rig.x(camera), 34.0);
        rig.edit().set_parent(turret, Some(truck))?;
        rig.graph.run()?;
        assert_eq!(rig.x(camera), 1015.0);
        rig.graph.compact()?;
        assert_snapshot!(rig.graph.order(), @r"
        0 tank
        0 fuel
        1 truck
        2 camera [on change]
        ");
        Ok(())
    });
}

#[test]
fn two_turrets_look_at_each_other() {
    rigged(|rig, scene| {
        let [left, right] = rig.roots([0.0, 9.0]);
        LookAt::new(left, right).add(rig.node("left"), scene)?;
        LookAt::new(right, left).add(rig.node("right"), scene)?;
        rig.graph.run()?;
        assert_near(-rig.world(left).z_axis, Vec3::X);
        assert_near(-rig.world(right).z_axis, Vec3::NEG_X);
        Ok(())
    });
}

#[test]
fn rocket_steers_by_its_own_position() {
    rigged(|rig, scene| {
        let [rocket, target] = rig.roots([0.0, 8.0]);
        let steer = rig.node("steer").reads(scene.position(rocket)).reads(scene.position(target));
        steer.writes(scene.translation(rocket)).add(move |f| {
            let parts = f.parts(scene);
            let middle = (parts.position(rocket).unwrap() + parts.position(target).unwrap()) / 2.0;
            parts.set_translation(rocket, middle).unwrap();
        })?;
        rig.drive("flee", target, 2.0)?;
        (0..2).try_for_each(|_| rig.graph.run())?;
        assert_eq!(rig.x(rocket), 8.5);
        Ok(())
    });
}

#[test]
fn ship_turns_with_its_viewport_which_moves_with_the_ship() {
    rigged(|rig, scene| {
        let [ship, viewport] = rig.roots([0.0, 0.0]);
        CopyFrom::rotation(ship, viewport).add(rig.node("ship rotation"), scene)?;
        CopyFrom::position(viewport, ship).add(rig.node("viewport translation"), scene)?;
        rig.drive("thrust", ship, 5.0)?;
        rig.node("mouse").writes(scene.rotation(viewport)).add(move |f| {
            f.parts(scene).set_rotation(viewport, Quat::from_xyzw(0.0, 1.0, 0.0, 0.0)).unwrap();
        })?;
        rig.graph.run()?;
        assert_eq!((rig.world(ship).x_axis.x, rig.x(viewport)), (-1.0, 5.0));
        rig.graph.compact()?;
        assert_snapshot!(rig.graph.order(), @r"
        0 thrust
        0 mouse
        1 ship rotation [on change]
        1 viewport translation [on change]
        ");
        Ok(())
    });
}

#[test]
fn parallel_readers_of_children_compute_their_dirty_parent_once() {
    rigged(|rig, scene| {
        let [parent] = rig.roots([0.0]);
        let seen = Seen::default();
        for seen in vec![seen.clone(); 16] {
            let child = rig.spawn(parent, at(0.5));
            let reader = rig.node("reader").reads(scene.world(child));
            reader.add(move |f| seen.push(f.parts(scene).world(child).unwrap().translation.x))?;
        }
        rig.drive("drive", parent, 1.0)?;
        for frame in 1..=50 {
            rig.graph.run()?;
            assert_eq!(seen.take(), [frame as f32 + 0.5; 16]);
            assert_eq!(rig.edit().checkpoint().worlds_computed(), 17 * frame);
        }
        Ok(())
    });
}

#[test]
fn gizmo_and_its_children_settle_in_one_frame() {
    rigged(|rig, scene| {
        let [target, gizmo, label] = rig.roots([0.0; 3]);
        let handle = rig.spawn(gizmo, at(1.0));
        Follow::new(label, handle).add(rig.node("label"), scene)?;
        CopyFrom::world(gizmo, target).add(rig.node("gizmo"), scene)?;
        rig.drive("drag", target, 4.0)?;
        for x in [4.0, 8.0] {
            rig.graph.run()?;
            assert_eq!([gizmo, handle, label].map(|node| rig.x(node)), [x, x + 1.0, x + 1.0]);
        }
        Ok(())
    });
}

#[test]
fn inverse_kinematics_runs_after_the_other_movers_and_sees_its_own_writes() {
    rigged(|rig, scene| {
        let [hip] = rig.roots([0.0]);
        let knee = rig.spawn(hip, at(0.0));
        let foot = rig.spawn(knee, at(0.0));
        let print = rig.watch("footprint", foot)?;
        rig.node("plant").reads(scene.world(foot)).writes(scene.translation(knee)).add(
            move |f| {
                let parts = f.parts(scene);
                assert_eq!(parts.world(foot).unwrap().translation.x, 13.0);
                parts.set_translation(knee, Vec3::X * -12.0).unwrap();
                assert_eq!(parts.world(foot).unwrap().translation.x, 0.0);
            },
        )?;
        rig.drive("wiggle", foot, 10.0)?;
        rig.node("animate").writes(scene.subtree(hip)).add(move |f| {
            f.parts(scene).set_locals([hip, knee, foot].map(|joint| (joint, at(1.0)))).unwrap();
        })?;
        (0..2).try_for_each(|_| rig.graph.run())?;
        assert_eq!(print.take(), [0.0, 0.0]);
        assert_snapshot!(rig.graph.order(), @r"
        0 animate
        1 wiggle
        2 plant
        3 footprint [on change]
        ");
        Ok(())
    });
}

#[test]
fn read_of_an_own_world_takes_the_turn_of_the_last_write() {
    rigged(|rig, scene| {
        let [arm] = rig.roots([0.0]);
        let solver = rig.node("solver").reads(scene.world(arm));
        let solver = solver.declare(scene.scale(arm).write_at(-1)).writes(scene.rotation(arm));
        solver.add(move |f| assert_eq!(f.parts(scene).position(arm), Ok(Vec3::X)))?;
        rig.drive("drive", arm, 1.0)?;
        rig.graph.run()
    });
}

#[test]
fn subtree_writers_keep_their_order_on_descendants_that_nobody_declares() {
    rigged(|rig, scene| {
        let [root] = rig.roots([0.0]);
        let base = rig.node("base").declare(scene.subtree(root).write_at(-1));
        base.declare(scene.local(root).write_at(1)).add(|_| {})?;
        let error = rig.node("layer").writes(scene.subtree(root)).add(|_| {}).unwrap_err();
        assert!(error.message().starts_with("cycle:"), "{error}");
        Ok(())
    });
}

#[test]
fn failure_skips_the_readers_of_what_it_moves_and_no_others() {
    rigged(|rig, scene| {
        let [broken, sound] = rig.roots([1.0, 2.0]);
        let child = rig.spawn(broken, at(0.0));
        let (skipped, spared) = (rig.watch("skipped", child)?, rig.watch("spared", sound)?);
        rig.node("engine").writes(scene.rotation(broken)).add(|f| f.fail("no fuel"))?;
        assert_snapshot!(rig.graph.run().unwrap_err(), @"engine failed: no fuel");
        assert_eq!((skipped.take(), spared.take()), (vec![], vec![2.0]));
        Ok(())
    });
}
