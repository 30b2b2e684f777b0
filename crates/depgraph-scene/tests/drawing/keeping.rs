//! Reparenting that keeps the world.

use std::f32::consts::FRAC_PI_4;

use depgraph_scene::glam::{Quat, Vec3};
use depgraph_scene::{ErrorKind, Keep, Scene, Transform};

use crate::fixture::{Outcome, at};

#[test]
fn node_detached_before_any_update_keeps_its_world() -> Outcome {
    let mut scene = Scene::new();
    let parent = scene.spawn(None, at(1.0))?;
    let child = scene.spawn(Some(parent), at(2.0))?;
    scene.set_parent_keeping(child, None, Keep::World)?;
    assert_eq!(scene.local(child)?, at(3.0));
    Ok(())
}

#[test]
fn loss_of_shear_is_refused_unless_it_is_accepted() -> Outcome {
    let mut scene = Scene::new();
    let parent = scene.spawn(None, Transform { scale: Vec3::new(2.0, 1.0, 1.0), ..at(0.0) })?;
    let turned = Transform { rotation: Quat::from_rotation_z(FRAC_PI_4), ..at(1.0) };
    let (plain, child) = (scene.spawn(Some(parent), at(1.0))?, scene.spawn(Some(parent), turned)?);
    let error = scene.set_parent_keeping(child, None, Keep::World).unwrap_err();
    assert!(error.message().contains("shear"), "{error}");
    assert_eq!(scene.despawn_keeping_children(parent, Keep::World), Err(error));
    assert!(scene.children(Some(parent))?.eq([plain, child]));
    assert_eq!(scene.local(child)?, turned);

    scene.despawn_keeping_children(parent, Keep::WorldWithoutShear)?;
    assert!(scene.children(None)?.eq([plain, child]));
    assert_eq!(scene.local(child)?.translation, Vec3::X * 2.0);
    Ok(())
}

#[test]
fn keeping_the_world_under_a_zero_scale_is_refused_and_changes_nothing() -> Outcome {
    let mut scene = Scene::new();
    let node = scene.spawn(None, at(2.0))?;
    let flat = scene.spawn(None, Transform { scale: Vec3::new(0.0, 1.0, 1.0), ..at(0.0) })?;
    for keep in [Keep::World, Keep::WorldWithoutShear] {
        let error = scene.set_parent_keeping(node, Some(flat), keep).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Invalid);
        assert_eq!((scene.parent(node)?, scene.local(node)?), (None, at(2.0)));
    }
    Ok(())
}
