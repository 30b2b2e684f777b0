//! `set_locals_with` does what a loop over `set_local` does, on any number of workers.

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{panic, thread};

use depgraph_core::{Job, JobSystem, Pool};
use depgraph_scene::{Error, Scene, SceneNode};

use crate::fixture::{Outcome, Random, at, seeds};

const COUNT: usize = 40_000;

/// A clean scene of short chains, and its nodes.
fn chains(job_system: impl JobSystem) -> Result<(Scene, Vec<SceneNode>), Error> {
    let (mut scene, mut nodes) = (Scene::new(), Vec::new());
    scene.set_job_system(job_system);
    for index in 0..COUNT {
        nodes.push(scene.spawn(nodes.last().copied().filter(|_| index % 5 != 0), at(-1.0))?);
    }
    scene.checkpoint();
    Ok((scene, nodes))
}

/// What is left of the scene after a write to stretches of nodes that overlap and leave gaps.
fn outcome(seed: u64, workers: usize) -> Result<(Vec<f32>, u64, bool), Error> {
    let ((mut scene, mut nodes), mut random) = (chains(Pool::new(workers).unwrap())?, Random(seed));
    for _ in 0..seed % 3 * 2 {
        let leaf = &mut nodes[random.below(COUNT / 5) * 5 + 4];
        _ = scene.despawn(*leaf);
        *leaf = random.pick(&[*leaf, SceneNode::default()]);
    }
    let (mut list, longest) = (Vec::new(), [30, 100, 3000, COUNT][seed as usize % 4]);
    while list.len() < COUNT {
        list.extend(nodes[random.below(COUNT)..].iter().take(1 + random.below(longest)));
    }
    let is_ok = if workers == 1 {
        let each = list.iter().enumerate().map(|(i, &node)| scene.set_local(node, at(i as f32)));
        each.filter(Result::is_err).count() == 0
    } else {
        scene.set_locals_with(&list, |index| at(index as f32)).is_ok()
    };
    let clean = scene.checkpoint();
    let worlds = nodes.iter().filter_map(|&node| clean.world(node).ok());
    Ok((worlds.map(|world| world.translation.x).collect(), clean.worlds_computed(), is_ok))
}

#[test]
fn repeated_left_out_and_bad_nodes_end_as_in_a_loop() -> Outcome {
    for seed in seeds(36) {
        let expected = outcome(seed, 1)?;
        for workers in [2, 8] {
            assert!(outcome(seed, workers)? == expected, "seed {seed}, {workers} workers");
        }
    }
    Ok(())
}

/// Runs each job on a thread of its own, and waits for it.
struct Eager;

impl JobSystem for Eager {
    fn workers(&self) -> usize {
        2
    }

    fn offer(&self, job: Job) {
        thread::spawn(|| job.run()).join().unwrap();
    }
}

#[test]
fn workers_ask_once_for_each_local() -> Outcome {
    let ((mut scene, nodes), threads) = (chains(Eager)?, Mutex::new(HashSet::new()));
    let calls: Vec<_> = nodes.iter().map(|_| AtomicUsize::new(0)).collect();
    scene.set_locals_with(&nodes, |index| {
        threads.lock().unwrap().insert(thread::current().id());
        calls[index].fetch_add(1, Relaxed);
        at(1.0)
    })?;
    assert!(calls.iter().all(|calls| calls.load(Relaxed) == 1));
    assert!(threads.into_inner().unwrap().iter().any(|&id| id != thread::current().id()));
    Ok(())
}

#[test]
fn panic_leaves_no_stale_world() -> Outcome {
    let (mut scene, nodes) = chains(Pool::new(2).unwrap())?;
    let local = |index| if index == 30_001 { panic!("no pose") } else { at(1.0) };
    let write = panic::AssertUnwindSafe(|| scene.set_locals_with(&nodes, local));
    assert!(panic::catch_unwind(write).is_err());
    assert_eq!(scene.local(nodes[30_000])?, at(1.0));
    for &root in nodes.iter().step_by(5) {
        assert_eq!(scene.world(root)?.translation.x, scene.translation(root)?.x);
    }
    Ok(())
}
