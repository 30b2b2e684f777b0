//! A pine with three levels of detail catches fire. The levels are its representations and the
//! fire is its child, so neither can be taken for the other. A switch then chooses the burnt pine.
//!
//! ```text
//! from 5 m: needles, flames
//! from 50 m: cone, flames
//! from 500 m: billboard, flames
//! burnt out: stump
//! ```

use depgraph_scene::{Error, Representation, Scene, Transform, View, Viewer, glam::Vec3};

const MESHES: [&str; 5] = ["needles", "cone", "billboard", "stump", "flames"];
const BURNT: u32 = 1;

fn drawn(scene: &mut Scene, viewer: &mut Viewer, distance: f32) -> Result<String, Error> {
    let mut view = View::default();
    view.eye = Vec3::Z * distance;
    let mut viewed = scene.checkpoint().view(&view, viewer)?;
    let meshes: Vec<_> = viewed.cull().map(|draw| MESHES[draw.representation as usize]).collect();
    Ok(meshes.join(", "))
}

fn main() -> Result<(), Error> {
    let [needles, cone, billboard, stump, flames] = [0, 1, 2, 3, 4].map(Representation::new);
    let (mut scene, mut viewer) = (Scene::new(), Viewer::new());
    let pine = scene.spawn(None, Transform::IDENTITY)?;
    let looks = [needles.up_to(20.0), cone.up_to(100.0), billboard, stump.in_case(BURNT)];
    scene.set_representations(pine, looks)?;

    let fire = scene.spawn(Some(pine), Transform::from_translation(Vec3::Y * 3.0))?;
    scene.set_representations(fire, [flames])?;
    for distance in [5.0, 50.0, 500.0] {
        println!("from {distance} m: {}", drawn(&mut scene, &mut viewer, distance)?);
    }

    scene.despawn(fire)?;
    scene.set_switch(pine, BURNT)?;
    println!("burnt out: {}", drawn(&mut scene, &mut viewer, 5.0)?);
    Ok(())
}
