//! Scenes of many words and chunks, whose slots a long game has mixed up.

use std::collections::{HashMap, HashSet};

use depgraph_core::Pool;
use depgraph_scene::glam::Affine3A;
use depgraph_scene::{Scene, SceneNode};

use crate::fixture::{Outcome, Random, seeds, times};

/// Checks the bits of each world, and that only what hangs from `moved` was computed.
fn check(scene: &mut Scene, moved: &HashSet<SceneNode>, computed_before: u64) -> Outcome {
    let (scene, mut known) = (scene.checkpoint(), HashMap::new());
    for node in scene.nodes() {
        let (above, is_stale) =
            scene.parent(node)?.map_or((Affine3A::IDENTITY, false), |it| known[&it]);
        let world = times(above, scene.local(node)?);
        assert_eq!(
            scene.world(node)?.to_cols_array().map(f32::to_bits),
            world.to_cols_array().map(f32::to_bits)
        );
        known.insert(node, (world, is_stale || moved.contains(&node)));
    }
    let stale = known.values().filter(|(_, is_stale)| *is_stale).count();
    assert_eq!(scene.worlds_computed() - computed_before, stale as u64);
    Ok(())
}

#[test]
fn churn_leaves_exact_worlds_and_computes_only_what_moved() -> Outcome {
    for seed in seeds(6) {
        let (mut scene, mut random, mut nodes) = (Scene::new(), Random(seed), Vec::new());
        scene.set_job_system(Pool::new(1 + seed as usize % 2).unwrap());
        let (size, reach) = [(300, 1), (60, 4), (5, 2)][seed as usize % 3];
        for _ in 0..40 {
            let (mut moved, before) = (HashSet::new(), scene.worlds_computed());
            while nodes.len() < 7000 {
                for index in 0..1 + random.below(2 * size) {
                    let back = (index > 0).then(|| 1 + random.below(reach.min(index)));
                    let parent = back.map(|back| nodes[nodes.len() - back]);
                    nodes.push(scene.spawn(parent, random.transform(0.0))?);
                    moved.extend(nodes.last());
                }
            }
            for _ in 0..random.pick(&[0, 3, 200]) {
                let (node, parent) = (random.pick(&nodes), random.pick(&nodes));
                let mut above =
                    std::iter::successors(Some(parent), |&it| scene.parent(it).unwrap());
                let is_cycle = above.any(|it| it == node);
                moved.extend((!is_cycle && scene.parent(node)? != Some(parent)).then_some(node));
                assert_eq!(scene.set_parent(node, Some(parent)).is_err(), is_cycle);
            }
            for _ in 0..random.below(4) {
                scene.despawn(nodes[nodes.len() / 2 + random.below(nodes.len() / 2)])?;
                nodes.retain(|&node| scene.contains(node));
                if nodes.len() < 2 {
                    break;
                }
            }
            let share = random.pick(&[0, 1, 20, 95]);
            let mut written: Vec<_> = nodes.iter().filter(|_| random.below(100) < share).collect();
            for group in written.chunks_mut(random.pick(&[1, 60, 7000])) {
                (1..group.len()).for_each(|index| group.swap(index, random.below(index + 1)));
            }
            let items: Vec<_> =
                written.iter().map(|&&node| (node, random.transform(0.0))).collect();
            scene.set_locals(items.iter().copied())?;
            assert!(items.iter().all(|&(node, local)| scene.local(node) == Ok(local)));
            moved.extend(written);
            for &node in nodes.iter().step_by(1 + random.below(3000)).take(5) {
                scene.world(node)?;
            }
            check(&mut scene, &moved, before)?;
        }
    }
    Ok(())
}
