//! What each constraint does, also with bad subjects and bad numbers.

use depgraph_scene::glam::{Quat, Vec3};
use depgraph_scene::{CopyFrom, ErrorKind, Follow, LookAt, SceneNode, Transform};

use crate::fixture::{Random, at};
use crate::rig::{assert_near, once, rigged};

#[test]
fn constraints_work_in_world_space_whatever_the_parents_are() {
    rigged(|rig, scene| {
        let mut random = Random(3);
        let mut turned = |scale| Transform { scale: Vec3::splat(scale), ..random.transform(0.0) };
        let (here, there) = (rig.spawn(None, turned(2.0)), rig.spawn(None, turned(0.5)));
        let subject = rig.spawn(there, turned(3.0));
        let [chaser, eye, twin, compass, peer] = [(); 5].map(|()| rig.spawn(here, turned(1.0)));
        let chase = Follow::new(chaser, subject).offset(Vec3::Y).local_offset(Vec3::Z);
        chase.add(rig.node("chase"), scene)?;
        LookAt::new(eye, subject).forward(Vec3::X).up(Vec3::Z).add(rig.node("aim"), scene)?;
        CopyFrom::world(twin, subject).add(rig.node("twin"), scene)?;
        CopyFrom::rotation(compass, subject).add(rig.node("compass"), scene)?;
        CopyFrom::scale(peer, subject).add(rig.node("peer"), scene)?;
        rig.graph.run()?;

        let (goal, eye) = (rig.world(subject), rig.world(eye));
        assert_near(rig.world(chaser).translation, goal.transform_point3(Vec3::Z) + Vec3::Y);
        assert_near(eye.x_axis / 2.0, (goal.translation - eye.translation).normalize().into());
        assert!(eye.y_axis.z.abs() < 1e-5 && eye.z_axis.z > 0.0, "it has rolled");
        assert!(rig.world(twin).abs_diff_eq(goal, 1e-5));
        assert!((rig.world(compass).matrix3 * 0.75).abs_diff_eq(goal.matrix3, 1e-5));
        assert_near(rig.edit().local(peer)?.scale, Vec3::splat(0.75));
        Ok(())
    });
}

#[test]
fn look_at_straight_down_is_finite() {
    rigged(|rig, scene| {
        let [origin] = rig.roots([0.0]);
        let eye = rig.spawn(None, Transform::from_translation(Vec3::Y * 5.0));
        LookAt::new(eye, origin).add(rig.node("aim"), scene)?;
        rig.graph.run()?;
        assert!(rig.edit().local(eye)?.rotation.is_normalized());
        assert_near(-rig.world(eye).z_axis, Vec3::NEG_Y);
        Ok(())
    });
}

#[test]
fn look_at_its_own_position_keeps_its_rotation_under_any_parent() {
    rigged(|rig, scene| {
        let mut random = Random(5);
        for is_root in [true, false] {
            let parent = (!is_root).then(|| rig.spawn(None, random.transform(0.3)));
            let local = random.transform(0.0);
            let (eye, subject) = (rig.spawn(parent, local), rig.spawn(parent, local));
            LookAt::new(eye, subject).add(rig.node("aim"), scene)?;
            rig.graph.run()?;
            assert_eq!(rig.edit().local(eye)?, local);
        }
        Ok(())
    });
}

#[test]
fn smoothing_and_top_speed_do_not_depend_on_the_frame_rate() {
    for frames in [1, 30, 144] {
        rigged(|rig, scene| {
            let [camera, rocket, car] = rig.roots([0.0, 0.0, 16.0]);
            Follow::new(camera, car).half_life(0.5).add(rig.node("camera"), scene)?;
            Follow::new(rocket, car).max_speed(10.0).add(rig.node("rocket"), scene)?;
            for (seconds, places) in [(0.0, [0.0, 0.0]), (1.0, [12.0, 10.0]), (1.0, [15.0, 16.0])] {
                rig.edit().set_delta_time(seconds / frames as f32)?;
                (0..frames).try_for_each(|_| rig.graph.run())?;
                assert_near(rig.world(camera).translation, Vec3::X * places[0]);
                assert_near(rig.world(rocket).translation, Vec3::X * places[1]);
            }
            Ok(())
        });
    }
}

#[test]
fn subject_can_be_switched_dropped_or_despawned() {
    rigged(|rig, scene| {
        let [rocket, first, second] = rig.roots([0.0, 10.0, 20.0]);
        let homing = Follow::new(rocket, first).add(rig.node("homing"), scene)?;
        rig.drive("first", first, 1.0)?;
        rig.drive("second", second, 1.0)?;
        rig.node("retarget").add(once(move |f| f.set_subject(homing, second)))?;
        for x in [11.0, 22.0] {
            rig.graph.run()?;
            assert_eq!(rig.x(rocket), x);
        }
        rig.graph.set_subject(homing, SceneNode::default())?;
        rig.graph.run()?;
        assert_eq!(rig.x(rocket), 22.0);

        let [doomed] = rig.roots([-5.0]);
        rig.graph.set_subject(homing, doomed)?;
        rig.edit().despawn(doomed)?;
        rig.roots([-6.0]);
        rig.graph.run()?;
        assert_eq!(rig.x(rocket), 22.0);

        assert_eq!(rig.graph.set_subject(homing, rocket).unwrap_err().kind(), ErrorKind::Cycle);
        rig.graph.set_subject(homing, first)?;
        assert_eq!(rig.graph.set_subject(homing, doomed).unwrap_err().kind(), ErrorKind::Stale);
        rig.graph.run()?;
        assert_eq!(rig.x(rocket), 15.0);

        rig.edit().despawn(rocket)?;
        rig.graph.run()?;
        assert!(!rig.graph.contains(homing));
        Ok(())
    });
}

#[test]
fn nan_subject_or_flat_parent_leaves_a_node_alone_until_it_is_mended() {
    let nan = Transform::new(Vec3::NAN, Quat::NAN, Vec3::NAN);
    let flat = Transform { scale: Vec3::new(0.0, 1.0, 1.0), ..at(0.0) };
    for (of_subject, of_parent) in [(nan, at(0.0)), (at(5.0), flat), (at(5.0), nan)] {
        rigged(|rig, scene| {
            let (subject, parent) = (rig.spawn(None, of_subject), rig.spawn(None, of_parent));
            let nodes = [(); 6].map(|()| rig.spawn(parent, at(1.0)));
            Follow::new(nodes[0], subject).add(rig.node("follow"), scene)?;
            Follow::new(nodes[1], subject).half_life(1.0).add(rig.node("ease"), scene)?;
            LookAt::new(nodes[2], subject).add(rig.node("aim"), scene)?;
            let copies = [CopyFrom::rotation, CopyFrom::scale, CopyFrom::world];
            for (copy, &node) in copies.into_iter().zip(&nodes[3..]) {
                copy(node, subject).add(rig.node("copy"), scene)?;
            }
            rig.graph.run()?;
            assert_eq!(nodes.map(|node| rig.edit().local(node).unwrap()), [at(1.0); 6]);
            rig.edit().set_locals([(subject, at(5.0)), (parent, at(0.0))])?;
            rig.graph.run()?;
            assert_eq!((rig.x(nodes[0]), rig.x(nodes[5])), (5.0, 5.0));
            Ok(())
        });
    }
}

#[test]
fn bad_options_and_stale_nodes_are_refused_and_add_nothing() {
    rigged(|rig, scene| {
        let [node, subject, gone] = rig.roots([0.0; 3]);
        rig.edit().despawn(gone)?;
        let (follow, look) = (Follow::new(node, subject), LookAt::new(node, subject));
        let results = [
            follow.offset(Vec3::NAN).add(rig.node("bad"), scene),
            follow.local_offset(Vec3::INFINITY).add(rig.node("bad"), scene),
            follow.half_life(-1.0).add(rig.node("bad"), scene),
            follow.max_speed(f32::NAN).add(rig.node("bad"), scene),
            look.up(Vec3::ZERO).add(rig.node("bad"), scene),
            look.forward(Vec3::NAN).add(rig.node("bad"), scene),
        ];
        assert_eq!(results.map(|it| it.unwrap_err().kind()), [ErrorKind::Invalid; 6]);
        for stale in [Follow::new(gone, subject), Follow::new(node, gone)] {
            assert_eq!(stale.add(rig.node("bad"), scene).unwrap_err().kind(), ErrorKind::Stale);
        }
        assert!(rig.graph.order().nodes().is_empty());
        Ok(())
    });
}
