//! A follower outside a fixed step keeps up when its subject is no longer drawn between two ticks.

use std::time::Duration;

use depgraph_core::{Attached, Graph, Node};
use depgraph_scene::glam::Vec3;
use depgraph_scene::{Follow, Keep, Scene, SceneNode, SceneParts, Transform};

use crate::fixture::{Outcome, at};

const PERIOD: Duration = Duration::from_millis(10);

/// A truck with a crate, which drives from 0 to 8 in its first tick, and a camera on the crate.
struct Road {
    graph: Graph,
    scene: Attached<Scene>,
    step: Node,
    truck: SceneNode,
    cargo: SceneNode,
    camera: SceneNode,
}

impl Road {
    /// It is halfway to its second tick, so the crate is drawn at 4.
    fn new() -> Result<Self, depgraph_scene::Error> {
        let (mut graph, mut scene) = (Graph::new(), Scene::new());
        let (truck, camera) = (scene.spawn(None, at(0.0))?, scene.spawn(None, at(0.0))?);
        let cargo = scene.spawn(Some(truck), Transform::IDENTITY)?;
        scene.set_interpolated(truck, true)?;
        let (scene, step) =
            (graph.attach("scene", scene)?, graph.add_fixed_step("step", PERIOD, 1)?);
        graph.get_mut(scene)?.set_fixed_step(Some(step))?;
        let drive = graph.node("drive").group(step).on_change().writes(scene.translation(truck));
        drive.try_add(move |f| Ok(f.parts(scene).set_translation(truck, Vec3::X * 8.0)?))?;
        Follow::new(camera, cargo).add(graph.node("follow").depends_on(step), scene)?;
        let mut road = Self { graph, scene, step, truck, cargo, camera };
        assert_eq!(road.camera_after(PERIOD * 3 / 2)?, 4.0);
        Ok(road)
    }

    fn camera_after(&mut self, time: Duration) -> Result<f32, depgraph_scene::Error> {
        self.graph.advance(self.step, time)?;
        self.graph.run()?;
        Ok(self.graph.get_mut(self.scene)?.translation(self.camera)?.x)
    }
}

#[test]
fn follower_hears_when_the_past_of_what_was_dropped_after_the_ticks_ends() -> Outcome {
    let mut road = Road::new()?;
    let Road { scene, step, cargo, .. } = road;
    let drop = road.graph.node("drop").on_change().depends_on(step).writes(scene.scale(cargo));
    drop.add(move |f| f.queue(scene).set_parent_keeping(cargo, None, Keep::World))?;
    assert_eq!(road.camera_after(Duration::ZERO)?, 4.0);
    assert_eq!(road.camera_after(PERIOD)?, 8.0);
    Ok(())
}

#[test]
fn follower_hears_when_its_subject_is_no_longer_interpolated() -> Outcome {
    let mut road = Road::new()?;
    road.graph.get_mut(road.scene)?.set_interpolated(road.truck, false)?;
    assert_eq!(road.camera_after(Duration::ZERO)?, 8.0);
    Ok(())
}

#[test]
fn follower_hears_when_the_scene_has_no_fixed_step_any_more() -> Outcome {
    let mut road = Road::new()?;
    road.graph.get_mut(road.scene)?.set_fixed_step(None)?;
    assert_eq!(road.camera_after(Duration::ZERO)?, 8.0);
    Ok(())
}
