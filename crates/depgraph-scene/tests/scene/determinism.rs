//! Worlds have the same bits however they were computed.

use depgraph_core::Pool;
use depgraph_scene::{Error, InstructionSet, Scene, SceneNode};

use crate::fixture::{Outcome, Random, at};

/// Enough for the checkpoint to use threads, and no multiple of a vector's width.
const COUNT: usize = 30_011;

type Shape = fn(usize) -> Option<usize>;
type Clean = fn(&mut Scene, &[SceneNode]);

const CROWD: Shape = |i| (i % 61 != 0).then(|| i - 1 - i % 61 % 5 / 3 * 2);
const CHECKPOINT: Clean = |scene, _| _ = scene.checkpoint();
const ON_READ: Clean = |scene, nodes| nodes.iter().rev().for_each(|&node| _ = scene.world(node));
const BY_BUDGET: Clean = |scene, _| while !scene.clean_some(777) {};

/// An aged scene has the same hierarchy, but with holes, and reached by reparenting.
fn build(scene: &mut Scene, shape: Shape, is_aged: bool) -> Result<Vec<SceneNode>, Error> {
    let (mut nodes, mut junk, mut random) = (Vec::new(), Vec::new(), Random(7));
    for index in 0..COUNT {
        let parent = shape(index).filter(|_| !is_aged).map(|parent| nodes[parent]);
        nodes.push(scene.spawn(parent, at(0.0))?);
        if is_aged {
            junk.push(scene.spawn(Some(nodes[random.below(index + 1)]), at(1.0))?);
        }
    }
    if is_aged {
        scene.checkpoint();
        junk.into_iter().try_for_each(|node| scene.despawn(node))?;
        (1..COUNT).step_by(3).for_each(|index| nodes.swap(index, random.below(index)));
        for index in 0..COUNT {
            scene.set_parent(nodes[index], shape(index).map(|parent| nodes[parent]))?;
        }
    }
    Ok(nodes)
}

/// FNV-1a over every world, after dense and then sparser writes.
fn hash(mut scene: Scene, shape: Shape, is_aged: bool, clean: Clean) -> Result<u64, Error> {
    let nodes = build(&mut scene, shape, is_aged)?;
    let (mut random, mut hash) = (Random(1), 0xcbf2_9ce4_8422_2325);
    for stride in [1, 3, 997] {
        let moved = nodes.iter().rev().step_by(stride);
        scene.set_locals(moved.map(|&node| (node, random.transform(0.001))))?;
        clean(&mut scene, &nodes);
        let clean = scene.as_clean().unwrap();
        for &node in &nodes {
            for value in clean.world(node)?.to_cols_array() {
                assert!(value.is_finite());
                hash = (hash ^ u64::from(value.to_bits())).wrapping_mul(0x100_0000_01b3);
            }
        }
    }
    Ok(hash)
}

fn same_bits_every_way(shape: Shape) -> Outcome {
    let expected = hash(Scene::new(), shape, false, CHECKPOINT)?;
    let ways = [(1, CHECKPOINT), (2, CHECKPOINT), (8, CHECKPOINT), (1, ON_READ), (1, BY_BUDGET)];
    for set in InstructionSet::supported() {
        for (way, (workers, clean)) in ways.into_iter().enumerate() {
            for is_aged in [false, true] {
                let mut scene = Scene::new();
                scene.set_instruction_set(set)?;
                scene.set_job_system(Pool::new(workers).unwrap());
                let actual = hash(scene, shape, is_aged, clean)?;
                assert_eq!(actual, expected, "{set}, way {way}, aged: {is_aged}");
            }
        }
    }
    Ok(())
}

#[test]
fn crowd_has_the_same_bits_every_way() -> Outcome {
    same_bits_every_way(CROWD)
}

#[test]
fn wide_tree_has_the_same_bits_every_way() -> Outcome {
    same_bits_every_way(|index| index.checked_sub(1).map(|index| index / 100))
}

#[test]
fn deep_chains_have_the_same_bits_every_way() -> Outcome {
    same_bits_every_way(|index| (index % 7001 != 0).then(|| index - 1))
}

#[test]
fn flat_scene_has_the_same_bits_every_way() -> Outcome {
    same_bits_every_way(|_| None)
}

/// Lockstep games rely on these bits across machines and releases.
#[test]
fn world_hash_is_pinned() -> Outcome {
    assert_eq!(
        format!("{:016x}", hash(Scene::new(), CROWD, false, CHECKPOINT)?),
        "df2a205a655cc305"
    );
    Ok(())
}
