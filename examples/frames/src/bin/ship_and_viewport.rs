//! The ship takes its rotation from the viewport, and the viewport its position from the ship.
//! Constraints read position and orientation apart, so that is no cycle. Whole worlds would be one.
//!
//! ```text
//! 0 player turns
//! 0 engine pushes
//! 1 ship turns [on change]
//! 1 viewport scrolls [on change]
//! ship angle 15, viewport x 8
//! with whole worlds: Cycle
//! ```

use depgraph_core::{Error, Graph};
use depgraph_scene::glam::{Quat, Vec3};
use depgraph_scene::{CopyFrom, Scene, SceneParts, Transform};

fn main() -> Result<(), Error> {
    let mut nodes = Scene::new();
    let ship = nodes.spawn(None, Transform::IDENTITY)?;
    let viewport = nodes.spawn(None, Transform::IDENTITY)?;
    let mut graph = Graph::new();
    let scene = graph.attach("scene", nodes)?;

    graph.node("player turns").writes(scene.rotation(viewport)).add(move |f| {
        f.parts(scene).set_rotation(viewport, Quat::from_rotation_z(15f32.to_radians())).unwrap();
    })?;
    graph.node("engine pushes").writes(scene.translation(ship)).add(move |f| {
        f.parts(scene).set_translation(ship, Vec3::X * 8.0).unwrap();
    })?;
    CopyFrom::rotation(ship, viewport).add(graph.node("ship turns"), scene)?;
    CopyFrom::position(viewport, ship).add(graph.node("viewport scrolls"), scene)?;

    graph.run()?;
    print!("{}", graph.order());
    let (_, angle) = graph.get_mut(scene)?.local(ship)?.rotation.to_axis_angle();
    let x = graph.get_mut(scene)?.world(viewport)?.translation.x;
    println!("ship angle {:.0}, viewport x {x}", angle.to_degrees());

    if let Err(error) = CopyFrom::world(ship, viewport).add(graph.node("ship copies"), scene) {
        println!("with whole worlds: {:?}", error.kind());
    }
    Ok(())
}
