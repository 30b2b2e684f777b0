//! Four times the objects take at most four times the edges, runs and computed worlds.

use depgraph_scene::{CopyFrom, Error, Follow, LookAt, SceneNode, SceneParts};

use crate::fixture::{Outcome, at};
use crate::rig::Rig;

/// What a shape of some size costs: its vertices, its edges, and the runs and worlds of one frame.
fn counts(size: usize, build: impl Fn(&mut Rig, usize) -> Outcome) -> Result<[usize; 4], Error> {
    let mut rig = Rig::new();
    build(&mut rig, size)?;
    rig.graph.set_history(1)?;
    let mut computed = [0; 2];
    for count in &mut computed {
        rig.group.into_iter().try_for_each(|step| rig.graph.replay(step, 1))?;
        rig.graph.run()?;
        *count = rig.edit().checkpoint().worlds_computed() as usize;
    }
    let capture = rig.graph.capture();
    let runs = capture.frames[0].runs.len();
    Ok([capture.nodes.len(), capture.edges.len(), runs, computed[1] - computed[0]])
}

#[track_caller]
fn assert_linear(build: impl Fn(&mut Rig, usize) -> Outcome) -> Outcome {
    let (small, large) = (counts(300, &build)?, counts(1200, &build)?);
    let is_linear = |(small, large): (usize, usize)| small >= 300 && large <= 4 * small + 16;
    assert!(small.into_iter().zip(large).all(is_linear), "{small:?} grew to {large:?}");
    Ok(())
}

fn followers(rig: &mut Rig, size: usize, parent: Option<SceneNode>) -> Outcome {
    let ([target], scene) = (rig.roots([0.0]), rig.scene);
    rig.drive("target", target, 1.0)?;
    (0..size).try_for_each(|_| {
        let node = rig.spawn(parent, at(0.0));
        Follow::new(node, target).add(rig.node("follow"), scene).map(drop)
    })
}

#[test]
fn hub_subject() -> Outcome {
    assert_linear(|rig, size| followers(rig, size, None))
}

#[test]
fn written_root() -> Outcome {
    assert_linear(|rig, size| {
        let [root] = rig.roots([0.0]);
        followers(rig, size, Some(root))?;
        rig.drive("root", root, 0.5).map(drop)
    })
}

#[test]
fn rope_whose_links_are_each_others_children() -> Outcome {
    assert_linear(|rig, size| {
        let ([mut link, target], scene) = (rig.roots([0.0, 9.0]), rig.scene);
        rig.drive("pull", link, 1.0)?;
        (0..size).try_for_each(|_| {
            link = rig.spawn(link, at(1.0));
            LookAt::new(link, target).add(rig.node("link"), scene).map(drop)
        })
    })
}

#[test]
fn skeleton_with_an_item_at_each_joint() -> Outcome {
    assert_linear(|rig, size| {
        let ([root], scene, mut x) = (rig.roots([0.0]), rig.scene, 0.0);
        rig.node("animate").writes(scene.subtree(root)).add(move |f| {
            x += 1.0;
            f.parts(scene).set_local(root, at(x)).unwrap();
        })?;
        let mut joints = vec![root];
        (0..size).try_for_each(|index| {
            let (joint, item) = (rig.spawn(joints[index / 2], at(1.0)), rig.spawn(None, at(0.0)));
            joints.push(joint);
            CopyFrom::world(item, joint).add(rig.node("hold"), scene).map(drop)
        })
    })
}

#[test]
fn fixed_step() -> Outcome {
    assert_linear(|rig, size| {
        rig.enter_step();
        followers(rig, size, None)
    })
}
