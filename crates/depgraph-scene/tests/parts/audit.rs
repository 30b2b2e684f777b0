//! What the audit finds in a scene.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use depgraph_core::capture::FindingKind;
use depgraph_core::{Attached, Context, Graph, Node, NodeBuilder};
use depgraph_scene::glam::Vec3;
use depgraph_scene::{Error, Follow, Scene, SceneNode, SceneParts};
use insta::assert_snapshot;

use crate::fixture::{Outcome, Random, at};

struct Game {
    graph: Graph,
    scene: Attached<Scene>,
    tank: SceneNode,
    turret: SceneNode,
    camera: SceneNode,
    is_mended: Arc<AtomicBool>,
}

impl Game {
    fn new() -> Result<Self, Error> {
        let mut nodes = Scene::new();
        let (tank, camera) = (nodes.spawn(None, at(0.0))?, nodes.spawn(None, at(0.0))?);
        let turret = nodes.spawn(Some(tank), at(1.0))?;
        for (node, name) in [(tank, "tank"), (turret, "turret"), (camera, "camera")] {
            nodes.set_name(node, name)?;
        }
        let mut graph = Graph::new();
        graph.set_audit(true)?;
        let scene = graph.attach("world", nodes)?;
        graph.node("render").reads(scene).add(move |f| _ = f.get(scene).world(camera))?;
        Ok(Self { graph, scene, tank, turret, camera, is_mended: Arc::default() })
    }

    /// A writer of the whole scene, which `phase` declares.
    fn whole(
        &mut self,
        name: &str,
        phase: impl FnOnce(NodeBuilder<'_>, Attached<Scene>) -> NodeBuilder<'_>,
        body: impl Fn(&mut Scene) -> Outcome + Send + 'static,
    ) -> Result<Node, Error> {
        let scene = self.scene;
        phase(self.graph.node(name), scene).add(move |f| body(&mut f.get_mut(scene)).unwrap())
    }

    fn drive(
        &mut self,
        phase: impl FnOnce(NodeBuilder<'_>, Attached<Scene>) -> NodeBuilder<'_>,
    ) -> Result<Node, Error> {
        let tank = self.tank;
        self.whole("drive", phase, move |scene| {
            scene.set_translation(tank, scene.local(tank)?.translation + Vec3::X)
        })
    }

    fn chase(
        &mut self,
        phase: impl FnOnce(NodeBuilder<'_>, Attached<Scene>) -> NodeBuilder<'_>,
    ) -> Result<Node, Error> {
        let (turret, camera) = (self.turret, self.camera);
        let (scene, is_mended) = (self.scene, Arc::clone(&self.is_mended));
        phase(self.graph.node("chase"), scene).try_add(move |f| {
            Ok(copy_position(f, scene, [turret, camera], is_mended.load(Relaxed))?)
        })
    }

    #[track_caller]
    fn mend(&mut self) {
        mend(&mut self.graph, &self.is_mended);
    }

    fn findings(&mut self) -> String {
        (0..3).for_each(|_| self.graph.run().unwrap());
        self.graph.findings().iter().map(|finding| format!("{finding:?}\n")).collect()
    }
}

/// The body of a writer of the whole scene, or once that is mended, of a user of parts.
fn copy_position(
    f: &mut Context<'_>,
    scene: Attached<Scene>,
    [from, to]: [SceneNode; 2],
    is_mended: bool,
) -> Outcome {
    if is_mended {
        let parts = f.parts(scene);
        return parts.set_translation(to, parts.world(from)?.translation.into());
    }
    let mut scene = f.get_mut(scene);
    let target = scene.world(from)?.translation;
    scene.set_translation(to, target.into())
}

/// Applies the fixes, and audits anew.
#[track_caller]
fn mend(graph: &mut Graph, is_mended: &AtomicBool) {
    while let Some(finding) = graph.findings().first().cloned() {
        assert!(!finding.edits().is_empty(), "{finding:?}");
        graph.apply(finding.edits()).unwrap();
        is_mended.fetch_or(finding.fix().contains(".reads(world of"), Relaxed);
        [false, true].into_iter().for_each(|is_on| graph.set_audit(is_on).unwrap());
        (0..3).for_each(|_| _ = graph.run());
        assert!(graph.findings().iter().all(|it| it.message() != finding.message()), "{finding:?}");
    }
    graph.run().unwrap();
}

fn early(node: NodeBuilder<'_>, scene: Attached<Scene>) -> NodeBuilder<'_> {
    node.writes(scene)
}

fn late(node: NodeBuilder<'_>, scene: Attached<Scene>) -> NodeBuilder<'_> {
    node.writes_late(scene)
}

#[test]
fn camera_created_before_what_moves_its_subjects_parent_lags() -> Outcome {
    let mut game = Game::new()?;
    let pair = [game.chase(early)?, game.drive(early)?];
    assert_snapshot!(game.findings(), @"Lag: chase read the world of turret before drive moved its ancestor tank, and so lags by a frame; chase.reads(world of turret), chase.writes(translation of camera) in place of chase.writes(world)");
    assert_eq!(game.graph.findings()[0].nodes(), pair);
    game.mend();
    let mut scene = game.graph.get_mut(game.scene)?;
    assert_eq!(scene.world(game.camera)?, scene.world(game.turret)?);
    Ok(())
}

#[test]
fn camera_as_a_late_writer_or_a_constraint_is_fine() -> Outcome {
    let mut game = Game::new()?;
    game.chase(late)?;
    Follow::new(game.camera, game.turret).add(game.graph.node("follow"), game.scene)?;
    game.drive(early)?;
    assert_eq!(game.findings(), "");
    Ok(())
}

#[test]
fn late_writers_move_reaches_a_constraint_a_frame_late() -> Outcome {
    let mut game = Game::new()?;
    Follow::new(game.camera, game.turret).add(game.graph.node("follow"), game.scene)?;
    game.drive(late)?;
    assert_snapshot!(game.findings(), @"Lag: follow read the position of turret before drive moved its ancestor tank, and so lags by a frame; drive.writes(world) in place of drive.writes_late(world)");
    game.mend();
    Ok(())
}

#[test]
fn checkpoint_between_two_movers_computes_twice() -> Outcome {
    let mut game = Game::new()?;
    let turret = game.turret;
    game.drive(early)?;
    game.whole("transforms", early, |scene| {
        scene.checkpoint();
        Ok(())
    })?;
    game.whole("recoil", early, move |scene| scene.set_scale(turret, Vec3::ONE))?;
    assert_snapshot!(game.findings(), @"ComputedTwice: transforms computed the world of turret, then recoil moved it, so it was computed twice; transforms.writes_late(world) in place of transforms.writes(world)");
    game.mend();
    Ok(())
}

#[test]
fn node_that_reads_what_it_moves_is_fine() -> Outcome {
    let mut game = Game::new()?;
    let (tank, turret) = (game.tank, game.turret);
    game.whole("reach", early, move |scene| {
        (0..2).try_for_each(|_| scene.world(turret).and_then(|_| scene.set_scale(tank, Vec3::ONE)))
    })?;
    assert_eq!(game.findings(), "");
    Ok(())
}

#[test]
fn on_change_writer_of_the_whole_scene_cannot_be_woken_by_a_move() -> Outcome {
    let mut game = Game::new()?;
    game.chase(|node, scene| node.writes_late(scene).on_change())?;
    game.drive(early)?;
    assert_snapshot!(game.findings(), @"CannotWake: chase runs on change and reads the world of turret, but drive's move of its ancestor tank cannot wake it; chase.reads(world of turret), chase.writes(translation of camera) in place of chase.writes_late(world)");
    game.mend();
    Ok(())
}

#[test]
fn undeclared_part_or_scene_is_reported() -> Outcome {
    let mut game = Game::new()?;
    let Game { scene, turret, camera, .. } = game;
    game.graph
        .node("chase")
        .writes(scene.translation(camera))
        .add(move |f| _ = f.parts(scene).position(turret))?;
    game.graph.node("sound").add(move |f| _ = f.try_get(scene))?;
    assert!(game.graph.run().unwrap_err().message().contains("a call by chase was refused"));
    let findings: String = game.graph.findings().iter().map(|it| format!("{it:?}\n")).collect();
    assert_snapshot!(findings, @"
    Undeclared: sound reads world without declaring it; sound.reads(world)
    Undeclared: chase reads the position of turret in world without declaring it; chase.reads(position of turret)
    ");
    game.mend();
    Ok(())
}

#[test]
fn later_tick_is_no_lag_for_an_earlier_one() -> Outcome {
    let mut game = Game::new()?;
    let step = game.graph.add_fixed_step("physics", Duration::from_secs(1), 4)?;
    game.drive(|node, scene| node.writes(scene).group(step))?;
    game.chase(|node, scene| node.writes(scene).group(step))?;
    game.graph.advance(step, Duration::from_secs(3))?;
    assert_eq!(game.findings(), "");
    Ok(())
}

#[test]
fn move_of_an_ancestor_is_why_a_constraint_ran_and_why_it_comes_later() -> Outcome {
    let Game { mut graph, scene, tank, turret, camera, .. } = Game::new()?;
    graph.set_history(1)?;
    let follow = Follow::new(camera, turret).add(graph.node("follow"), scene)?;
    let drive = graph.node("drive").writes(scene.translation(tank));
    let drive = drive.add(move |f| f.parts(scene).set_translation(tank, Vec3::X).unwrap())?;
    (0..2).try_for_each(|_| graph.run())?;
    assert_snapshot!(graph.why(follow)?, @"
    follow ran because drive changed world
    drive ran because it runs every frame
    ");
    assert_snapshot!(graph.why_after(follow, drive)?, @"
    follow reads a world in world, and so runs after what moves that node or an ancestor
    drive moves a part of world
    ");
    Ok(())
}

/// Each node moves one scene node by the position of another. One of them declares the whole scene
/// in place of its parts, and so runs first: that is a lag just if something moves what it reads.
#[test]
fn node_that_leaves_out_its_parts_is_reported_with_each_mover_that_it_then_precedes() -> Outcome {
    let mut lags = 0;
    for seed in 0..400 {
        let (mut random, mut graph) = (Random(seed), Graph::new());
        let scene = graph.attach("world", Scene::new())?;
        graph.set_audit(true)?;
        let (mut nodes, mut parents) = (Vec::new(), Vec::new());
        for index in 0..3 + random.below(8) {
            parents.push(random.below(index + 2).checked_sub(2));
            nodes.push(graph.get_mut(scene)?.spawn(parents[index].map(|it| nodes[it]), at(1.0))?);
        }
        // Node `index` reads a lower one, so there is no cycle, and it moves nothing that it reads.
        let (mut movers, is_mended) = (Vec::new(), Arc::new(AtomicBool::new(false)));
        let forgetful = (seed % 4 > 0).then(|| 1 + random.below(nodes.len() - 1));
        let mut subject_of_forgetful = None;
        for index in 1..nodes.len() {
            let subject = random.below(index);
            let (node, target) = (nodes[index], nodes[subject]);
            let added = if forgetful == Some(index) {
                subject_of_forgetful = Some(subject);
                let is_mended = Arc::clone(&is_mended);
                graph.node("forgetful").writes(scene).try_add(move |f| {
                    Ok(copy_position(f, scene, [target, node], is_mended.load(Relaxed))?)
                })
            } else {
                graph
                    .node("careful")
                    .reads(scene.position(target))
                    .writes(scene.translation(node))
                    .add(move |f| {
                        let parts = f.parts(scene);
                        parts
                            .position(target)
                            .and_then(|it| parts.set_translation(node, it))
                            .unwrap();
                    })
            };
            movers.push(added?);
        }
        (0..2).try_for_each(|_| graph.run())?;
        let ancestry = std::iter::successors(subject_of_forgetful, |&it| parents[it]);
        let pair = |moved: usize| Some(vec![movers[forgetful? - 1], movers[moved.checked_sub(1)?]]);
        let expected: Vec<_> =
            ancestry.filter_map(pair).map(|pair| (FindingKind::Lag, pair)).collect();
        let found: Vec<_> =
            graph.findings().iter().map(|it| (it.kind(), it.nodes().to_vec())).collect();
        assert_eq!(found, expected, "seed {seed}");
        lags += found.len();
        mend(&mut graph, &is_mended);
    }
    assert!(lags > 100);
    Ok(())
}
