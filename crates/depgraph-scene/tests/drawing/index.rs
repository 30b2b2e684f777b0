//! What a scene keeps between culls never shows in a draw list.

use depgraph_scene::glam::{DVec3, Vec3};
use depgraph_scene::{Aabb, Draw, Error, Frustum, Representation, Scene, SceneNode, Transform};
use depgraph_scene::{View, Viewer, Visibility};

use crate::fixture::{Outcome, Random, at, seeds};

/// Boxes and planes lie on a grid, so that many touch exactly or miss by one rounding.
fn point(random: &mut Random) -> Vec3 {
    Vec3::from_array([41, 5, 41].map(|count| (random.below(count) as f32 - 20.0) * 0.7))
}

fn place(random: &mut Random) -> Transform {
    match random.below(50) {
        0 => at(random.pick(&[f32::NAN, f32::INFINITY, 1e30, 1e12])),
        1..10 => Transform { translation: point(random), ..random.transform(0.5) },
        10..15 => Transform::IDENTITY,
        _ => Transform::from_translation(point(random)),
    }
}

fn bounds(random: &mut Random) -> Option<Aabb> {
    let reach = Vec3::splat(random.pick(&[0.0, 0.7, 0.7, 0.7, 1.4, 50.0]));
    (random.below(20) > 0).then_some(Aabb::new(-reach, reach))
}

fn spawn(
    scene: &mut Scene,
    parent: Option<SceneNode>,
    origin: DVec3,
    random: &mut Random,
) -> Result<SceneNode, Error> {
    let node = scene.spawn(parent, place(random))?;
    scene.set_bounds(node, bounds(random))?;
    scene.set_representations(node, [Representation::new(1)])?;
    scene.set_interpolated(node, random.below(4) == 0)?;
    if parent.is_none() {
        scene.set_origin(node, origin)?;
    }
    Ok(node)
}

fn edit(
    scene: &mut Scene,
    nodes: &mut Vec<SceneNode>,
    origin: DVec3,
    random: &mut Random,
) -> Outcome {
    let (node, other) = (random.pick(nodes), random.pick(nodes));
    match random.below(11) {
        0 | 1 => nodes.push(spawn(scene, random.pick(&[None, Some(other)]), origin, random)?),
        2 => scene.despawn(node)?,
        3 if scene.children(Some(node))?.count() == 0 && node != other => {
            scene.set_parent(node, Some(other))?
        }
        4 => scene.set_bounds(node, bounds(random))?,
        5 => scene.set_representations(node, random.pick(&[None, Some(Representation::new(2))]))?,
        6 if scene.parent(node)?.is_none() => {
            scene.set_origin(node, origin + point(random).as_dvec3())?
        }
        7 => scene.set_visibility(node, random.pick(&[Visibility::Hidden, Visibility::Visible]))?,
        8 => scene.teleport(node)?,
        _ => scene.set_local(node, place(random))?,
    }
    nodes.retain(|&node| scene.contains(node));
    Ok(())
}

fn frustum(random: &mut Random) -> Result<Frustum, Error> {
    let mut normals = [Vec3::X, -Vec3::X, Vec3::Z, -Vec3::Z, Vec3::ZERO, Vec3::ZERO];
    normals[4] = random.pick(&[0.0, 0.0, 0.1, 1e25]) * point(random);
    Frustum::from_planes(normals.map(|it| it.extend(random.below(20) as f32 * 0.7)))
}

/// The list with no frustum and a new viewer, less each node that fails the test by itself.
fn plain_list(scene: &Scene, view: &View) -> Result<Vec<Draw>, Error> {
    let (mut open, mut viewer, clean) = (*view, Viewer::new(), scene.as_clean().unwrap());
    let frustum = open.frustum.take().unwrap();
    let is_in_view = |draw: &Draw| {
        let Some(Aabb { min, max }) = scene.bounds(draw.node).unwrap() else { return true };
        let corners = (0..8).map(|bits: usize| {
            let corner = [0, 1, 2].map(|axis| [min, max][bits >> axis & 1][axis]);
            Vec3::from(draw.world.transform_point3a(corner.into()))
        });
        let (min, max) = (corners.clone().reduce(Vec3::min), corners.reduce(Vec3::max));
        frustum.intersects(Aabb::new(min.unwrap(), max.unwrap()))
    };
    Ok(clean.view(&open, &mut viewer)?.cull().filter(is_in_view).collect())
}

#[test]
fn repeated_culls_give_the_plain_list_in_its_order() -> Outcome {
    for seed in seeds(8) {
        let (mut scene, mut random, mut view) = (Scene::new(), Random(seed), View::default());
        let origin = DVec3::X * [0.0, 1e3, 1e7 + 0.3, 1e19][seed as usize % 4];
        let roots = (0..900).map(|_| spawn(&mut scene, None, origin, &mut random));
        let (mut nodes, mut viewers) =
            (roots.collect::<Result<Vec<_>, _>>()?, [(); 2].map(|()| Viewer::new()));
        for frame in 0..150 {
            if random.below(3) == 0 {
                scene.begin_tick();
            }
            let edits = if frame % 70 == 69 { 1500 } else { random.pick(&[0, 0, 1, 12]) };
            (0..edits).try_for_each(|_| edit(&mut scene, &mut nodes, origin, &mut random))?;
            view.origin = origin + point(&mut random).as_dvec3() * random.pick(&[0.0, 0.5]);
            view.fraction = random.pick(&[0.5, 0.5, 0.5, 0.25, 1.0]);
            view.frustum = Some(frustum(&mut random)?);
            let clean = scene.checkpoint();
            let expected = plain_list(&clean, &view)?;
            let is_right = |viewer: &mut Viewer| {
                clean.view(&view, viewer).unwrap().cull().eq(expected.iter().copied())
            };
            let [first, second] = &mut viewers;
            let results = std::thread::scope(|scope| {
                let other = scope.spawn(|| is_right(second));
                [is_right(first), other.join().unwrap()]
            });
            assert_eq!(results, [true; 2], "frame {frame} of DEPGRAPH_SEED={seed}");
        }
    }
    Ok(())
}

#[test]
fn one_viewer_tells_apart_scenes_with_the_same_history() -> Outcome {
    let (mut view, mut viewer) = (View::default(), Viewer::new());
    view.fraction = 0.5;
    for x in [2.0, 4.0] {
        let mut scene = Scene::new();
        let node = scene.spawn(None, at(0.0))?;
        scene.set_interpolated(node, true)?;
        scene.begin_tick();
        scene.set_local(node, at(x))?;
        assert_eq!(
            scene.checkpoint().view(&view, &mut viewer)?.world(node)?.translation.x,
            x / 2.0
        );
    }
    Ok(())
}
