//! The scene's operations on one thread, on a crowd of 50-joint figures.

use std::hint::black_box;

use depgraph_scene::glam::Vec3;
use depgraph_scene::{Scene, SceneNode, Transform};

use crate::measure::{Random, each, least, ratio, time};
use crate::{Result, Row};

pub const ROWS: &[Row] = &[
    ("scene/spawn", "ns a node", spawn),
    ("scene/all", "ns a node, written and updated", all),
    ("scene/floor", "ns a node, written, and copied 40 bytes in and 48 out", floor),
    ("scene/all-over-floor", "times the floor", all_over_floor),
    ("scene/sparse", "ns a write, of 1%, with the update", sparse),
    ("scene/idle", "ns a checkpoint", idle),
    ("scene/read", "ns a node, written and then cleaned on read", read),
    ("scene/export", "ns a node, as 3x4", export),
    ("scene/reparent", "ns a limb, with the update", reparent),
    ("scene/despawn", "ns a node, by figures in random order", despawn),
];

const JOINTS: usize = 50;
/// A figure is a root with limbs of this many joints.
const LIMB: usize = 7;
const POSES: usize = 1024;

fn poses() -> [Transform; POSES] {
    std::array::from_fn(|index| Transform::from_translation(Vec3::splat(index as f32)))
}

pub fn crowd(size: usize) -> Result<(Scene, Vec<SceneNode>)> {
    let (mut scene, mut nodes) = (Scene::new(), Vec::with_capacity(size));
    for index in 0..size {
        let parent = match index % JOINTS {
            0 => None,
            joint if joint % LIMB == 1 => Some(nodes[index - joint]),
            _ => Some(nodes[index - 1]),
        };
        nodes.push(scene.spawn(parent, Transform::IDENTITY)?);
    }
    scene.checkpoint();
    Ok((scene, nodes))
}

fn spawn(size: usize) -> Result<f64> {
    let sample = || {
        let mut kept = None;
        time(|| crowd(size).map(|built| kept = Some(built)))
    };
    Ok(least(sample)? / size as f64)
}

fn write_all(scene: &mut Scene, nodes: &[SceneNode], poses: &[Transform; POSES]) -> Result<()> {
    Ok(scene.set_locals(nodes.iter().enumerate().map(|(at, &node)| (node, poses[at % POSES])))?)
}

fn full_update(size: usize) -> Result<impl FnMut() -> Result<()>> {
    let ((mut scene, nodes), poses) = (crowd(size)?, poses());
    Ok(move || {
        write_all(&mut scene, &nodes, &poses)?;
        scene.checkpoint();
        Ok(())
    })
}

/// The memory traffic of a full update, with no handles, parents or arithmetic.
fn copy(size: usize) -> impl FnMut() -> Result<()> {
    let poses = black_box(vec![[1.0_f32; 10]; POSES]);
    let (mut locals, mut worlds) = (vec![[0.0_f32; 10]; size], vec![[0.0_f32; 12]; size]);
    move || {
        locals.iter_mut().enumerate().for_each(|(at, local)| *local = poses[..POSES][at % POSES]);
        for (world, local) in worlds.iter_mut().zip(black_box(&locals)) {
            world[..8].copy_from_slice(&local[..8]);
            world[8..].copy_from_slice(&local[6..]);
        }
        black_box(&worlds);
        Ok(())
    }
}

fn all(size: usize) -> Result<f64> {
    each(size, full_update(size)?)
}

fn floor(size: usize) -> Result<f64> {
    each(size, copy(size))
}

fn all_over_floor(size: usize) -> Result<f64> {
    // The first run of a turn only brings the data back into the caches.
    let warm = |work: &mut dyn FnMut() -> Result<()>| work().and_then(|()| time(work));
    let (mut update, mut copy) = (full_update(size)?, copy(size));
    ratio(|| warm(&mut update), || warm(&mut copy))
}

fn sparse(size: usize) -> Result<f64> {
    let ((mut scene, nodes), poses, mut random) = (crowd(size)?, poses(), Random::default());
    least(|| {
        let picks: Vec<_> = (0..size / 100).map(|_| random.below(size)).collect();
        let elapsed = time(|| {
            scene.set_locals(picks.iter().map(|&at| (nodes[at], poses[at % POSES])))?;
            scene.checkpoint();
            Ok(())
        })?;
        Ok(elapsed / picks.len() as f64)
    })
}

fn idle(size: usize) -> Result<f64> {
    let (mut scene, _) = crowd(size)?;
    each(100, || {
        (0..100).for_each(|_| _ = black_box(&mut scene).checkpoint());
        Ok(())
    })
}

fn read(size: usize) -> Result<f64> {
    let ((mut scene, nodes), poses) = (crowd(size)?, poses());
    each(size, || {
        write_all(&mut scene, &nodes, &poses)?;
        Ok(nodes
            .iter()
            .try_for_each(|&node| scene.world(node).map(|world| _ = black_box(world)))?)
    })
}

fn export(size: usize) -> Result<f64> {
    let ((mut scene, nodes), mut worlds) = (crowd(size)?, vec![[0.0; 12]; size]);
    each(size, || Ok(scene.checkpoint().export_3x4(nodes.iter().copied().zip(&mut worlds))?))
}

/// A sample moves half as many limbs as there are, so that it pays for closing their holes too.
fn reparent(size: usize) -> Result<f64> {
    let ((mut scene, nodes), mut random) = (crowd(size)?, Random::default());
    let (figures, limbs) = (size / JOINTS, JOINTS / LIMB);
    let frames = (figures * limbs / 2).div_ceil(100);
    each(frames * 100, || {
        for _ in 0..frames {
            for _ in 0..100 {
                let limb = nodes[random.below(figures) * JOINTS + 1 + random.below(limbs) * LIMB];
                scene.set_parent(limb, Some(nodes[random.below(figures) * JOINTS]))?;
            }
            scene.checkpoint();
        }
        Ok(())
    })
}

fn despawn(size: usize) -> Result<f64> {
    least(|| {
        let (mut scene, nodes) = crowd(size)?;
        let mut roots: Vec<_> = nodes.into_iter().step_by(JOINTS).collect();
        Random::default().shuffle(&mut roots);
        Ok(time(|| Ok(roots.iter().try_for_each(|&root| scene.despawn(root))?))? / size as f64)
    })
}
