//! An on-change node wakes when what it declared has moved, and at no other time.

use depgraph_scene::glam::{Quat, Vec3};
use depgraph_scene::{Scene, SceneParts};

use crate::fixture::at;
use crate::rig::{Seen, once, rigged};

#[test]
fn reader_of_a_position_wakes_only_for_what_can_move_it() {
    rigged(|rig, _| {
        let [tank, other] = rig.roots([0.0, 50.0]);
        let turret = rig.spawn(tank, at(1.0));
        let (barrel, seen) = (rig.spawn(turret, at(0.0)), rig.watch("watch", turret)?);
        let drivers = [rig.drive("elsewhere", other, 0.0)?, rig.drive("below", barrel, 1.0)?];
        rig.graph.run()?;
        rig.edit().set_rotation(turret, Quat::from_rotation_y(1.0))?;
        rig.edit().set_scale(turret, Vec3::splat(2.0))?;
        rig.graph.run()?;
        assert_eq!(seen.take(), [1.0]);

        rig.edit().set_scale(tank, Vec3::splat(2.0))?;
        rig.graph.run()?;
        drivers.into_iter().try_for_each(|driver| rig.graph.remove(driver))?;
        rig.edit().set_parent(turret, Some(other))?;
        rig.graph.run()?;
        rig.edit().set_local(tank, at(9.0))?;
        rig.graph.run()?;
        rig.edit().despawn(other)?;
        (0..2).try_for_each(|_| rig.graph.run())?;
        assert_eq!(seen.take(), [2.0, 51.0, -1.0]);
        Ok(())
    });
}

#[test]
fn early_writer_wakes_a_reader_in_this_frame_and_a_late_one_in_the_next() {
    rigged(|rig, scene| {
        let [car] = rig.roots([0.0]);
        let seen = rig.watch("watch", car)?;
        rig.graph.run()?;
        let put = |x| once(move |f| f.get_mut(scene).set_local(car, at(x)).unwrap());
        rig.node("late").writes_late(scene).add(put(2.0))?;
        rig.node("early").writes(scene).add(put(1.0))?;
        for expected in [&[0.0, 1.0][..], &[2.0], &[]] {
            rig.graph.run()?;
            assert_eq!(seen.take(), expected);
        }
        Ok(())
    });
}

#[test]
fn second_writer_of_a_subtree_wakes_the_readers_of_its_own_fields() {
    rigged(|rig, scene| {
        let [body] = rig.roots([0.0]);
        let (hand, seen) = (rig.spawn(body, at(0.0)), Seen::default());
        let log = seen.clone();
        let reader = rig.node("reader").on_change().reads(scene.scale(hand));
        reader.add(move |f| log.push(f.parts(scene).scale(hand).unwrap().x))?;
        rig.graph.run()?;
        let slide = rig.node("slide").writes(scene.subtree(body));
        slide.add(move |f| f.parts(scene).set_translation(hand, Vec3::X).unwrap())?;
        let grow = rig.node("grow").writes(scene.subtree(body));
        grow.add(move |f| f.parts(scene).set_scale(hand, Vec3::splat(2.0)).unwrap())?;
        rig.graph.run()?;
        assert_eq!(seen.take(), [1.0, 2.0]);
        Ok(())
    });
}

#[test]
fn on_change_writer_of_a_subtree_wakes_for_an_earlier_write_inside_it() {
    rigged(|rig, scene| {
        let [body] = rig.roots([0.0]);
        let hand = rig.spawn(body, at(0.0));
        let pose = rig.node("pose").on_change().declare(scene.subtree(body).write_at(1));
        pose.add(move |f| f.parts(scene).set_local(hand, at(5.0)).unwrap())?;
        rig.drive("drift", hand, 1.0)?;
        (0..2).try_for_each(|_| rig.graph.run())?;
        assert_eq!(rig.x(hand), 5.0);
        Ok(())
    });
}

#[test]
fn why_goes_through_the_scene_to_the_writer_that_moved_the_node() {
    rigged(|rig, scene| {
        let [car, bird, camera] = rig.roots([0.0; 3]);
        rig.graph.set_history(2)?;
        let chase = depgraph_scene::Follow::new(camera, car).add(rig.graph.node("chase"), scene)?;
        for (name, node) in [("drive", car), ("fly", bird)] {
            rig.graph
                .node(name)
                .writes(scene)
                .try_add(move |f| Ok(f.get_mut(scene).set_translation(node, Vec3::X)?))?;
        }
        (0..2).try_for_each(|_| rig.graph.run())?;
        let why = rig.graph.why(chase)?.to_string();
        assert!(
            why.starts_with("chase ran because drive changed ")
                && why.ends_with("drive ran because it runs every frame\n"),
            "{why}"
        );
        Ok(())
    });
}

#[test]
fn writer_in_two_scenes_wakes_readers_with_the_first_and_without_it() {
    rigged(|rig, scene| {
        let ([car], mut other) = (rig.roots([0.0]), Scene::new());
        let flag = other.spawn(None, at(0.0))?;
        let (other, seen, mut x) =
            (rig.graph.attach("other", other)?, rig.watch("watch", car)?, 0.0);
        let drive = rig.node("drive").reads(other.position(flag)).writes(scene.local(car));
        drive.try_add(move |f| {
            x += 1.0;
            Ok(f.parts(scene).set_local(car, at(x))?)
        })?;
        (0..2).try_for_each(|_| rig.graph.run())?;
        rig.graph.detach(other)?;
        (0..2).try_for_each(|_| rig.graph.run())?;
        assert_eq!(seen.take(), [1.0, 2.0, 3.0, 4.0]);
        Ok(())
    });
}
