//! Named behaviours of a scene by itself.

use std::f32::consts::{FRAC_PI_4, PI};

use depgraph_scene::glam::{Affine3A, Quat, Vec3};
use depgraph_scene::{ErrorKind, Scene, SceneNode, Template, TemplateError, Transform};
use insta::assert_snapshot;

use crate::fixture::{Outcome, at};

fn scaled(x: f32, y: f32, z: f32) -> Transform {
    Transform { scale: Vec3::new(x, y, z), ..Transform::IDENTITY }
}

#[test]
fn world_is_right_straight_after_the_spawn() -> Outcome {
    let mut scene = Scene::new();
    let parent = scene.spawn(None, at(1.0))?;
    let child = scene.spawn(Some(parent), at(2.0))?;
    assert_eq!(scene.world(child)?.translation.x, 3.0);
    Ok(())
}

#[test]
fn node_cannot_go_under_itself_or_its_own_child() -> Outcome {
    let mut scene = Scene::new();
    let parent = scene.spawn(None, at(1.0))?;
    let child = scene.spawn(Some(parent), at(2.0))?;
    for under in [parent, child] {
        assert_eq!(scene.set_parent(parent, Some(under)).unwrap_err().kind(), ErrorKind::Cycle);
    }
    assert_eq!((scene.parent(parent)?, scene.parent(child)?), (None, Some(parent)));
    Ok(())
}

#[test]
fn ship_nest_pirate_and_parrot_cost_four_worlds_not_ten() -> Outcome {
    let (mut scene, mut crew) = (Scene::new(), Vec::new());
    for _ in 0..4 {
        crew.push(scene.spawn(crew.last().copied(), at(0.0))?);
    }
    let before = scene.checkpoint().worlds_computed();
    crew.iter().try_for_each(|&node| scene.set_local(node, at(1.0)))?;
    assert_eq!(scene.checkpoint().world(crew[3])?.translation.x, 4.0);
    assert_eq!(scene.worlds_computed() - before, 4);
    Ok(())
}

#[test]
fn mirror_given_as_a_matrix_survives() -> Outcome {
    let (mut scene, mirror) = (Scene::new(), Affine3A::from_scale(Vec3::new(-1.0, 1.0, 1.0)));
    let node = scene.spawn(None, Transform::from_matrix(mirror))?;
    assert_eq!(scene.world(node)?, mirror);
    Ok(())
}

#[test]
fn matrix_splits_into_parts_that_give_it_back() {
    let turns = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE.normalize()];
    let turns =
        turns.into_iter().flat_map(|axis| [0.0, 1.0, PI].map(|by| Quat::from_axis_angle(axis, by)));
    for rotation in turns {
        for signs in 0..27 {
            let scale = [1, 3, 9].map(|digit| [2.0, 0.0, -0.5][signs / digit % 3]).into();
            let matrix = Affine3A::from_scale_rotation_translation(scale, rotation, Vec3::Y);
            let parts = Transform::from_matrix(matrix);
            let again = Affine3A::from_scale_rotation_translation(
                parts.scale,
                parts.rotation,
                parts.translation,
            );
            assert!(again.abs_diff_eq(matrix, 1e-5), "{scale} and {rotation} gave {parts:?}");
        }
    }
}

#[test]
fn shear_survives_in_worlds_and_its_loss_in_a_local_is_reported() -> Outcome {
    let mut scene = Scene::new();
    let (parent, free) = (scene.spawn(None, scaled(2.0, 1.0, 1.0))?, scene.spawn(None, at(0.0))?);
    let child = scene
        .spawn(Some(parent), Transform { rotation: Quat::from_rotation_z(FRAC_PI_4), ..at(0.0) })?;
    let world = scene.world(child)?;
    assert!((world.x_axis.dot(world.y_axis) + 1.5).abs() < 1e-5);
    assert_eq!(scene.set_worlds([(free, world), (child, world)])?, 1);
    Ok(())
}

#[test]
fn world_under_a_zero_scale_is_refused_and_the_local_stays() -> Outcome {
    let mut scene = Scene::new();
    let parent = scene.spawn(None, scaled(0.0, 1.0, 1.0))?;
    let child = scene.spawn(Some(parent), at(2.0))?;
    assert_eq!(
        scene.set_worlds([(child, Affine3A::IDENTITY)]).unwrap_err().kind(),
        ErrorKind::Invalid
    );
    assert_eq!(scene.local(child)?, at(2.0));
    Ok(())
}

#[test]
fn exports_have_their_layouts_and_skip_bad_handles() -> Outcome {
    let mut scene = Scene::new();
    // A third of a turn takes x to y, y to z and z to x.
    let local = Transform::new(
        Vec3::new(7.0, 8.0, 9.0),
        Quat::from_array([0.5; 4]),
        Vec3::new(2.0, 3.0, 4.0),
    );
    let nodes = [SceneNode::default(), scene.spawn(None, local)?];
    let (mut columns, mut rows) = ([[-1.0; 16]; 2], [[-1.0; 12]; 2]);
    let error = scene.checkpoint().export_4x4(nodes.into_iter().zip(&mut columns)).unwrap_err();
    assert_snapshot!(error, @"skipped 1 of the items, first item 0: scene node handle 0x0 is null");
    assert_eq!(scene.checkpoint().export_3x4(nodes.into_iter().zip(&mut rows)), Err(error));
    assert_eq!(
        columns,
        [[-1; 16], [0, 2, 0, 0, 0, 0, 3, 0, 4, 0, 0, 0, 7, 8, 9, 1]].map(|m| m.map(|v| v as f32))
    );
    assert_eq!(rows, [[-1; 12], [0, 0, 4, 7, 2, 0, 0, 8, 0, 3, 0, 9]].map(|m| m.map(|v| v as f32)));
    Ok(())
}

#[test]
fn another_scenes_node_or_tracker_is_refused() -> Outcome {
    let (mut scene, mut other) = (Scene::new(), Scene::new());
    scene.spawn(None, at(0.0))?;
    let foreign = other.spawn(None, at(0.0))?;
    assert_eq!(scene.despawn(foreign).unwrap_err().kind(), ErrorKind::Foreign);
    assert_eq!(
        scene.checkpoint().changes(&mut other.track()).unwrap_err().kind(),
        ErrorKind::Foreign
    );
    Ok(())
}

#[test]
fn chain_of_a_million_works_on_a_small_stack() -> Outcome {
    let test = || {
        let (mut scene, count) = (Scene::new(), 1_000_000);
        let children_first =
            (1..=count).map(|parent| ((parent < count).then_some(parent), at(1.0)));
        let nodes = scene.instantiate(&Template::new(children_first).unwrap(), None)?;
        assert_eq!(scene.world(nodes[0])?.translation.x, 1e6);
        let top = scene.spawn(None, at(5.0))?;
        scene.set_parent(nodes[count - 1], Some(top))?;
        assert_eq!(scene.checkpoint().world(nodes[0])?.translation.x, 1e6 + 5.0);
        scene.despawn(top)?;
        assert!(scene.is_empty());
        Ok(())
    };
    std::thread::Builder::new().stack_size(256 * 1024).spawn(test).unwrap().join().unwrap()
}

#[test]
fn template_that_is_no_hierarchy_says_why() {
    let error =
        |parents: &[usize]| Template::new(parents.iter().map(|&p| (Some(p), at(0.0)))).unwrap_err();
    assert_eq!(error(&[0]), TemplateError::Cycle(vec![0]));
    assert_snapshot!(error(&[1, 2]), @"node 1 names parent 2, which does not exist");
    assert_snapshot!(error(&[1, 2, 3, 1]), @"node cycle: 1 -> 3 -> 2 -> 1; a node cannot be its own ancestor");
}
