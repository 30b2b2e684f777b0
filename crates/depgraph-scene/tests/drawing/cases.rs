//! Named behaviours of state, representations and views.

use depgraph_scene::glam::{DVec3, Vec3};
use depgraph_scene::{Aabb, ErrorKind, Representation, Scene, View, Viewer, Visibility};

use crate::fixture::{Outcome, at};

fn drawn(scene: &mut Scene, viewer: &mut Viewer, eye: f32, hysteresis: f32) -> Vec<u64> {
    let mut view = View::default();
    (view.eye, view.hysteresis) = (Vec3::X * eye, hysteresis);
    scene.checkpoint().view(&view, viewer).unwrap().cull().map(|it| it.representation).collect()
}

fn levels() -> [Representation; 3] {
    [(3, 90.0), (1, 10.0), (2, 30.0)].map(|(id, distance)| Representation::new(id).up_to(distance))
}

#[test]
fn child_far_from_the_centre_is_exact_relative_to_the_camera() -> Outcome {
    let (mut scene, mut view, mut viewer) = (Scene::new(), View::default(), Viewer::new());
    let parent = scene.spawn(None, at(0.0))?;
    let child = scene.spawn(Some(parent), at(0.01))?;
    view.origin = DVec3::X * 1e7;
    scene.set_origin(parent, view.origin)?;
    assert_eq!(scene.checkpoint().view(&view, &mut viewer)?.world(child)?.translation.x, 0.01);
    Ok(())
}

#[test]
fn teleported_subtree_leaves_no_streak_until_the_next_tick() -> Outcome {
    let (mut scene, mut view, mut viewer) = (Scene::new(), View::default(), Viewer::new());
    let parent = scene.spawn(None, at(0.0))?;
    let nodes = [parent, scene.spawn(Some(parent), at(0.0))?];
    nodes.into_iter().try_for_each(|node| scene.set_interpolated(node, true))?;
    view.fraction = 0.5;
    for (x, teleports, shown) in [(5.0, true, 5.0), (7.0, false, 6.0)] {
        scene.begin_tick();
        scene.set_local(parent, at(x))?;
        if teleports {
            scene.teleport(parent)?;
        }
        let seen = scene.checkpoint().view(&view, &mut viewer)?;
        assert_eq!(nodes.map(|node| seen.world(node).unwrap().translation.x), [shown; 2]);
    }
    Ok(())
}

#[test]
fn node_is_hidden_under_a_hidden_parent_and_visible_once_detached() -> Outcome {
    let mut scene = Scene::new();
    let (node, cloak) = (scene.spawn(None, at(0.0))?, scene.spawn(None, at(0.0))?);
    scene.set_visibility(cloak, Visibility::Hidden)?;
    for parent in [Some(cloak), None] {
        scene.set_parent(node, parent)?;
        assert_eq!(scene.state(node)?.is_visible, parent.is_none());
    }
    Ok(())
}

#[test]
fn pine_burns_at_every_level_of_detail() -> Outcome {
    let mut scene = Scene::new();
    let pine = scene.spawn(None, at(0.0))?;
    let fire = scene.spawn(Some(pine), at(0.0))?;
    scene.set_representations(pine, levels())?;
    scene.set_representations(fire, [Representation::new(9)])?;
    let lists =
        [5.0, 10.0, 20.0, 50.0, 99.0].map(|x| drawn(&mut scene, &mut Viewer::new(), x, 0.0));
    assert_eq!(lists, [&[1, 9][..], &[1, 9], &[2, 9], &[3, 9], &[9]]);
    Ok(())
}

#[test]
fn level_holds_near_a_limit_for_each_viewer_by_itself() -> Outcome {
    let (mut scene, mut near, mut far) = (Scene::new(), Viewer::new(), Viewer::new());
    let pine = scene.spawn(None, at(0.0))?;
    scene.set_representations(pine, levels())?;
    for (eye, level) in [(9.5, 1), (10.9, 1), (11.1, 2), (9.1, 2), (8.9, 1), (80.0, 3), (10.5, 2)] {
        assert_eq!(drawn(&mut scene, &mut near, eye, 0.1), [level], "at {eye}");
        assert_eq!(drawn(&mut scene, &mut far, 31.0, 0.1), [3]);
    }
    scene.despawn(pine)?;
    let sapling = scene.spawn(None, at(0.0))?;
    scene.set_representations(sapling, levels())?;
    assert_eq!(drawn(&mut scene, &mut near, 9.5, 0.1), [1]);
    Ok(())
}

#[test]
fn switch_chooses_a_case_and_leaves_the_children_alone() -> Outcome {
    let mut scene = Scene::new();
    let house = scene.spawn(None, at(0.0))?;
    let smoke = scene.spawn(Some(house), at(0.0))?;
    scene.set_representations(
        house,
        levels().into_iter().chain([Representation::new(7).in_case(2)]),
    )?;
    scene.set_representations(smoke, [Representation::new(9)])?;
    for (case, list) in [(2, &[7, 9][..]), (1, &[9]), (0, &[2, 9])] {
        scene.set_switch(house, case)?;
        assert_eq!(drawn(&mut scene, &mut Viewer::new(), 20.0, 0.0), list);
    }
    Ok(())
}

#[test]
fn nan_is_refused_or_spoils_only_its_own_node() -> Outcome {
    let (mut scene, mut view) = (Scene::new(), View::default());
    let parent = scene.spawn(None, at(0.0))?;
    let (bad, good) =
        (scene.spawn(Some(parent), at(f32::NAN))?, scene.spawn(Some(parent), at(2.0))?);
    for (node, id) in [(bad, 1), (good, 2)] {
        scene.set_representations(node, [Representation::new(id)])?;
        scene.set_bounds(node, Some(Aabb::new(Vec3::ZERO, Vec3::ONE)))?;
    }
    view.fraction = f32::NAN;
    let refusals = [
        scene.set_origin(parent, DVec3::NAN),
        scene.set_origin(good, DVec3::X),
        scene.set_bounds(good, Some(Aabb::new(Vec3::NAN, Vec3::ONE))),
        scene.set_representations(good, [Representation::new(3).up_to(f32::NAN)]),
        scene.checkpoint().view(&view, &mut Viewer::new()).map(drop),
    ];
    assert_eq!(refusals.map(|it| it.unwrap_err().kind()), [ErrorKind::Invalid; 5]);
    assert_eq!(drawn(&mut scene, &mut Viewer::new(), 0.0, 0.0), [2]);
    let bounds = Aabb::new(Vec3::X * 2.0, Vec3::new(3.0, 1.0, 1.0));
    assert_eq!(scene.checkpoint().subtree_bounds(parent)?, Some(bounds));
    Ok(())
}
