//! Shapes that would hardly finish if an edit or a frame were quadratic.

use depgraph_core::{Edit, Graph, Node};
use depgraph_scene::glam::Vec3;
use depgraph_scene::{Error, Follow, LookAt, Scene, SceneNode, SceneParts, View, Viewer};

use crate::fixture::{Outcome, Random, at, seeds};
use crate::rig::{Rig, TICK};

const CROWD: usize = 20_000;

fn run(rig: &mut Rig, step: Option<Node>) -> Outcome {
    step.into_iter().try_for_each(|step| rig.graph.replay(step, 1))?;
    rig.graph.run()
}

/// Rockets under one parent are added, retargeted and removed one by one, or remove themselves.
fn swarm(in_step: bool, targets_in_step: bool) -> Outcome {
    let mut rig = Rig::new();
    let ([level, first, second], scene) = (rig.roots([0.0, 10.0, 20.0]), rig.scene);
    let step = in_step.then(|| rig.enter_step());
    rig.group = step.filter(|_| targets_in_step);
    rig.drive("first", first, 1.0)?;
    rig.drive("second", second, 1.0)?;
    rig.drive("level", level, 0.0)?;
    rig.group = step;
    let mut add = |_| {
        let rocket = rig.spawn(level, at(0.0));
        Ok((rocket, Follow::new(rocket, first).add(rig.node("homing"), scene)?))
    };
    let rockets = (0..CROWD).map(&mut add).collect::<Result<Vec<_>, Error>>()?;
    run(&mut rig, step)?;
    assert!(rockets.iter().all(|it| rig.x(it.0) == 11.0));
    rockets.iter().try_for_each(|it| rig.graph.set_subject(it.1, second))?;
    run(&mut rig, step)?;
    assert!(rockets.iter().all(|it| rig.x(it.0) == 22.0));

    let (removed, despawned) = rockets.split_at(CROWD / 2);
    removed.iter().try_for_each(|it| rig.graph.remove(it.1))?;
    despawned.iter().try_for_each(|it| rig.edit().despawn(it.0))?;
    run(&mut rig, step)?;
    assert_eq!(rig.graph.order().nodes().len(), 3 + usize::from(in_step));
    Ok(())
}

#[test]
fn swarm_follows_one_position() -> Outcome {
    swarm(false, false)
}

#[test]
fn swarm_in_a_fixed_step_follows_one_position_from_outside() -> Outcome {
    swarm(true, false)
}

#[test]
fn swarm_in_a_fixed_step_follows_one_position_from_inside() -> Outcome {
    swarm(true, true)
}

/// Each tank is driven, and its turret aims at the tank before it.
fn army(in_step: bool) -> Outcome {
    let mut rig = Rig::new();
    let ([level, mut last], scene) = (rig.roots([0.0, 0.0]), rig.scene);
    rig.node("render").reads(scene).add(|_| {})?;
    let (step, mut nodes, mut turrets) = (in_step.then(|| rig.enter_step()), vec![], vec![]);
    for index in 1..=CROWD {
        let tank = rig.spawn(level, at(index as f32));
        turrets.push(rig.spawn(tank, at(0.0)));
        nodes.push(LookAt::new(turrets[index - 1], last).add(rig.node("aim"), scene)?);
        nodes.push(rig.drive("drive", tank, 1.0)?);
        last = tank;
    }
    run(&mut rig, step)?;
    assert!(turrets.iter().all(|&turret| rig.world(turret).z_axis.x > 0.99));
    nodes.into_iter().try_for_each(|node| rig.graph.remove(node))
}

#[test]
fn army_is_added_one_by_one() -> Outcome {
    army(false)
}

#[test]
fn army_is_added_one_by_one_to_a_fixed_step() -> Outcome {
    army(true)
}

#[test]
fn rope_is_built_from_either_end() -> Outcome {
    for (from_tail, in_step) in [(false, false), (true, false), (false, true), (true, true)] {
        let mut rig = Rig::new();
        let links: Vec<_> = (0..=2000).map(|_| rig.spawn(None, at(0.0))).collect();
        let (scene, step) = (rig.scene, in_step.then(|| rig.enter_step()));
        rig.drive("pull", links[0], 5.0)?;
        let mut pairs: Vec<_> = links.windows(2).collect();
        if from_tail {
            pairs.reverse();
        }
        for pair in pairs {
            Follow::new(pair[1], pair[0]).offset(Vec3::X).add(rig.node("link"), scene)?;
        }
        run(&mut rig, step)?;
        assert_eq!(rig.x(links[2000]), 2005.0);
    }
    Ok(())
}

#[test]
fn chain_of_joints_in_a_fixed_step_is_built_from_either_end() -> Outcome {
    for from_tip in [false, true] {
        let mut rig = Rig::new();
        let ([mut tip, target], scene) = (rig.roots([0.0, -9.0]), rig.scene);
        let mut add = |_| {
            tip = rig.spawn(tip, at(1.0));
            tip
        };
        let (mut joints, step): (Vec<_>, _) = ((0..500).map(&mut add).collect(), rig.enter_step());
        if from_tip {
            joints.reverse();
        }
        for joint in joints {
            Follow::new(joint, target).add(rig.node("joint"), scene)?;
        }
        run(&mut rig, Some(step))?;
        assert_eq!(rig.x(tip), -9.0);
    }
    Ok(())
}

#[test]
fn very_deep_chain_is_declared_moved_and_despawned_on_a_small_stack() -> Outcome {
    let test = || {
        let mut rig = Rig::new();
        let ([root, ferry], scene) = (rig.roots([0.0, 7.0]), rig.scene);
        let tip: SceneNode = (0..200_000).fold(root, |parent, _| rig.spawn(parent, at(1.0)));
        let seen = rig.watch("watch", tip)?;
        let animate = rig.node("animate").writes(scene.subtree(root));
        let animate = animate.add(move |f| f.parts(scene).set_local(root, at(1.0)).unwrap())?;
        rig.graph.run()?;
        rig.edit().set_parent(root, Some(ferry))?;
        rig.graph.run()?;
        rig.graph.remove(animate)?;
        rig.edit().despawn(ferry)?;
        rig.graph.run()?;
        assert_eq!(seen.take(), [200_001.0, 200_008.0, -1.0]);
        Ok(())
    };
    std::thread::Builder::new().stack_size(256 * 1024).spawn(test).unwrap().join().unwrap()
}

#[test]
fn idle_scenes_cost_a_frame_and_a_pull_nothing() -> Outcome {
    let (mut graph, mut chunks) = (Graph::new(), Vec::new());
    for _ in 0..5_000 {
        let mut scene = Scene::new();
        let (leader, follower) = (scene.spawn(None, at(0.0))?, scene.spawn(None, at(0.0))?);
        let scene = graph.attach("chunk", scene)?;
        let node = Follow::new(follower, leader).add(graph.node("follow"), scene)?;
        chunks.push((scene, leader, follower, node));
    }
    for x in (1..=40).map(|round| round as f32) {
        for &(scene, leader, follower, node) in &chunks {
            graph.begin()?;
            graph.get_mut(scene)?.set_local(leader, at(x))?;
            graph.pull(&[node])?;
            graph.end()?;
            assert_eq!(graph.get_mut(scene)?.translation(follower)?.x, x);
        }
    }
    Ok(())
}

#[test]
fn interpolated_nodes_that_rest_cost_a_tick_and_a_view_nothing() -> Outcome {
    let mut rig = Rig::new();
    let (bodies, scene) =
        (Vec::from_iter((0..100_000).map(|_| rig.spawn(None, at(0.0)))), rig.scene);
    let (step, pushed) = (rig.enter_step(), rig.graph.atom("pushed", bodies[0]));
    bodies.iter().try_for_each(|&body| rig.edit().set_interpolated(body, true))?;
    rig.edit().set_fixed_step(Some(step))?;
    rig.node("push").reads(pushed).writes(scene).add(move |f| {
        let body = *f.get(pushed);
        f.get_mut(scene).set_local(body, at(4.0)).unwrap();
    })?;
    let (mut halfway, mut viewer) = (View::default(), Viewer::new());
    halfway.fraction = 0.5;
    for (index, &body) in bodies.iter().enumerate() {
        rig.graph.set(pushed, body)?;
        rig.graph.advance(step, TICK)?;
        rig.graph.run()?;
        let mut scene = rig.edit();
        let view = scene.checkpoint().view(&halfway, &mut viewer)?;
        let x = |index: usize| view.world(*bodies.get(index)?).ok().map(|it| it.translation.x);
        assert_eq!(x(index), Some(2.0));
        assert!(
            x(index.wrapping_sub(1)).is_none_or(|x| x == 4.0)
                && x(index + 1).is_none_or(|x| x == 0.0)
        );
    }
    Ok(())
}

#[test]
fn director_declares_its_actors_one_by_one_and_drops_them_in_the_same_order() -> Outcome {
    let mut rig = Rig::new();
    let (actors, scene) =
        (Vec::from_iter((0..3 * CROWD).map(|_| rig.spawn(None, at(1.0)))), rig.scene);
    actors.iter().try_for_each(|&actor| rig.drive("walk", actor, 0.0).map(|_| ()))?;
    let (all, sum) = (actors.clone(), rig.graph.atom("sum", 0.0));
    let director = rig.node("director").writes(sum).add(move |f| {
        let xs = all.iter().map(|&actor| f.parts(scene).position(actor).unwrap().x);
        f.set(sum, xs.sum());
    })?;
    actors.iter().try_for_each(|&it| rig.graph.declare(director, scene.position(it).read()))?;
    rig.graph.run()?;
    assert_eq!(*rig.graph.get(sum)?, actors.len() as f32);
    actors.iter().try_for_each(|&it| rig.graph.undeclare(director, scene.position(it).read()))?;
    assert!(rig.graph.run().is_err());
    Ok(())
}

/// After each edit, the `checked` feature holds the node's sorted list against its declarations.
#[test]
fn long_list_of_declarations_follows_random_edits() -> Outcome {
    for mut random in seeds(20).map(Random) {
        let mut rig = Rig::new();
        let (nodes, scene) = (rig.roots([0.0; 12]), rig.scene);
        let (director, mut held) = (rig.node("director").add(|_| {})?, Vec::new());
        for round in 0..400 {
            let node = random.pick(&nodes);
            let access = random.pick(&[
                scene.position(node).read(),
                scene.rotation(node).write(),
                scene.subtree(node).write(),
            ]);
            if held.is_empty() || random.below(4) < [3, 1][round / 50 % 2] {
                rig.graph.declare(director, access)?;
                held.push(access);
            } else if held.contains(&access) {
                let other = held.swap_remove(random.below(held.len()));
                rig.graph.undeclare(director, other)?;
            } else {
                assert!(rig.graph.undeclare(director, access).is_err());
                let refused =
                    [Edit::Undeclare(director, held[0]), Edit::Undeclare(director, access)];
                assert!(rig.graph.apply(refused).is_err());
            }
        }
    }
    Ok(())
}
