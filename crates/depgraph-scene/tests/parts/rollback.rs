//! Saving, restoring and cloning a scene, across spawns, despawns and reparenting.

use depgraph_core::SavedState;
use depgraph_scene::glam::{Quat, Vec3};
use depgraph_scene::{
    Error, Follow, LookAt, Representation, Scene, SceneNode, SceneParts, Transform, View, Viewer,
};

use crate::fixture::at;
use crate::rig::{Rig, TICK, assert_near, rigged};

/// Adds a tank that an atom steers, and a gun that fires and removes homing rockets.
fn battle(rig: &mut Rig) -> Result<depgraph_core::Atom<f32>, Error> {
    let (scene, [tank, shelf]) = (rig.scene, rig.roots([0.0, 50.0]));
    let (graph, step) =
        (rig.graph.add_fixed_step("step", TICK, 8).map(|step| (&mut rig.graph, step)))?;
    graph.get_mut(scene)?.set_fixed_step(Some(step))?;
    graph.get_mut(scene)?.set_interpolated(tank, true)?;
    graph.save_atoms_of::<Vec<(SceneNode, depgraph_core::Node)>>();
    let (speed, rockets) = (graph.atom("speed", 1.0), graph.atom("rockets", Vec::new()));
    graph.node("drive").group(step).reads(speed).writes(scene.translation(tank)).try_add(
        move |f| {
            let parts = f.parts(scene);
            Ok(parts.set_translation(tank, parts.translation(tank)? + Vec3::Z * *f.get(speed))?)
        },
    )?;
    graph.node("gun").group(step).reads(speed).writes(rockets).try_add(move |f| {
        let tick = f.ticks(step)?.total;
        if (tick + *f.get(speed) as u64).is_multiple_of(2) {
            let (rocket, set) =
                (f.queue(scene).spawn(None, at(tick as f32))?, f.add_set("rocket")?);
            f.queue(scene)
                .edit(move |scene| scene.set_representations(rocket, [Representation::new(1)]));
            Follow::new(rocket, tank).max_speed(90.0).add(f.node("chase").in_set(set), scene)?;
            LookAt::new(rocket, tank).add(f.node("face").in_set(set), scene)?;
            f.get_mut(rockets).push((rocket, set));
        } else if f.get(rockets).len() > 2 {
            let (rocket, set) = f.get_mut(rockets).remove(0);
            f.remove(set);
            f.queue(scene).despawn(rocket);
            f.queue(scene).set_parent(f.get(rockets)[0].0, Some(shelf));
        }
        Ok(())
    })?;
    rig.group = Some(step);
    Ok(speed)
}

/// Runs a frame for each tick, and gives the ids and bits of what is drawn after each.
fn play(rig: &mut Rig, ticks: usize) -> Result<Vec<String>, Error> {
    let mut viewer = Viewer::new();
    let frame = |_| {
        rig.graph.advance(rig.group.unwrap(), TICK)?;
        rig.graph.run()?;
        let view = View::default();
        let (order, mut scene) = (rig.graph.order().nodes().to_vec(), rig.edit());
        let mut seen = scene.checkpoint().view(&view, &mut viewer)?;
        let drawn = Vec::from_iter(
            seen.cull().map(|it| (it.node, it.world.to_cols_array().map(f32::to_bits))),
        );
        Ok(format!("{drawn:?} {order:?}"))
    };
    (0..ticks).map(frame).collect()
}

#[test]
fn eight_ticks_run_again_with_the_same_bits_and_ids() {
    rigged(|rig, _| {
        let (speed, mut state) = (battle(rig)?, SavedState::new());
        for round in 0..12 {
            rig.graph.save(&mut state)?;
            let first = play(rig, 8)?;
            rig.graph.restore(&state)?;
            rig.graph.set(speed, 2.0 + round as f32)?;
            assert_ne!(play(rig, 1 + round)?, first);
            rig.graph.restore(&state)?;
            assert_eq!(play(rig, 8)?, first, "in round {round}");
        }
        Ok(())
    });
}

#[test]
fn a_sleeping_constraint_still_wakes_after_a_restore() {
    rigged(|rig, scene| {
        let ([leader, follower], mut state) = (rig.roots([1.0, 0.0]), SavedState::new());
        Follow::new(follower, leader).add(rig.graph.node("follow"), scene)?;
        (0..3).try_for_each(|_| rig.graph.run())?;
        rig.graph.save(&mut state)?;
        for x in [5.0, 6.0] {
            rig.edit().set_translation(leader, Vec3::X * x)?;
            rig.graph.run()?;
            assert_near(rig.edit().world(follower)?.translation, Vec3::X * x);
            rig.graph.restore(&state)?;
            assert_near(rig.edit().world(follower)?.translation, Vec3::X);
        }
        Ok(())
    });
}

#[test]
fn a_constraint_keeps_to_its_rate_and_a_smooth_one_refuses_it() {
    rigged(|rig, scene| {
        let [leader, follower] = rig.roots([0.0, 0.0]);
        let smooth = Follow::new(follower, leader)
            .half_life(0.1)
            .add(rig.graph.node("smooth").every(2), scene);
        assert!(smooth.unwrap_err().message().contains("cannot have a rate"));
        Follow::new(follower, leader).add(rig.graph.node("follow").every(2), scene)?;
        for (x, expected) in
            [(1.0, 1.0), (2.0, 1.0), (3.0, 3.0), (4.0, 3.0), (5.0, 5.0), (6.0, 5.0)]
        {
            rig.edit().set_translation(leader, Vec3::X * x)?;
            rig.graph.run()?;
            assert_near(rig.edit().world(follower)?.translation, Vec3::X * expected);
        }
        Ok(())
    });
}

#[test]
fn a_clone_takes_the_same_handles_and_goes_its_own_way() -> Result<(), Error> {
    let mut scene = Scene::new();
    let ship = scene.spawn(None, at(1.0))?;
    let parrot = scene.spawn(Some(ship), at(2.0))?;
    let mut clone = scene.clone();
    clone.set_translation(ship, Vec3::X * 5.0)?;
    assert_eq!(
        [scene.world(parrot)?.translation.x, clone.world(parrot)?.translation.x],
        [3.0, 7.0]
    );
    assert_eq!(scene.spawn(None, at(0.0))?, clone.spawn(None, at(0.0))?);
    Ok(())
}

#[test]
fn transforms_multiply_as_a_scene_does() -> Result<(), Error> {
    let child = Transform::new(
        Vec3::new(1.0, 2.0, 3.0),
        Quat::from_rotation_x(0.7),
        Vec3::new(1.0, -2.0, 3.0),
    );
    let (parent, mut scene) =
        (Transform::new(Vec3::Y, Quat::from_rotation_z(1.1), Vec3::splat(-2.0)), Scene::new());
    let root = scene.spawn(None, parent)?;
    let node = scene.spawn(Some(root), child)?;
    assert_eq!(parent.to_matrix(), scene.world(root)?);
    assert!((parent * child).to_matrix().abs_diff_eq(scene.world(node)?, 1e-5));
    assert_eq!(parent * child.translation, scene.world(node)?.translation.into());
    Ok(())
}
