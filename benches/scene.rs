//! The scene's steps one by one, on 2,000 figures of 50 nodes.
#![allow(missing_docs)]

use std::time::Instant;

use criterion::{Criterion, criterion_group, criterion_main};
use depgraph_scene::glam::Vec3;
use depgraph_scene::{InstructionSet, Scene, SceneNode, Template, Transform};

const POSE: Transform = Transform::from_translation(Vec3::ONE);

fn crowd() -> (Scene, Vec<SceneNode>) {
    let parent =
        |joint: usize| joint.checked_sub(if joint % 4 == 1 { joint.div_ceil(2) } else { 1 });
    let figure = Template::new((0..50).map(|joint| (parent(joint), POSE))).unwrap();
    let mut scene = Scene::new();
    let nodes = (0..2000).flat_map(|_| scene.instantiate(&figure, None).unwrap()).collect();
    (scene, nodes)
}

fn steps(criterion: &mut Criterion) {
    let (mut scene, nodes) = crowd();
    let write_all =
        |scene: &mut Scene| scene.set_locals(nodes.iter().map(|&node| (node, POSE))).unwrap();
    criterion.bench_function("write/bulk", |b| b.iter(|| write_all(&mut scene)));
    criterion.bench_function("write/one-by-one", |b| {
        b.iter(|| nodes.iter().for_each(|&node| scene.set_local(node, POSE).unwrap()))
    });

    for set in InstructionSet::supported() {
        scene.set_instruction_set(set).unwrap();
        let mut checkpoint = |_| {
            write_all(&mut scene);
            let start = Instant::now();
            scene.checkpoint();
            start.elapsed()
        };
        criterion.bench_function(&format!("checkpoint/{set}"), |b| {
            b.iter_custom(|count| (0..count).map(&mut checkpoint).sum())
        });
    }

    scene.set_instruction_set(InstructionSet::default()).unwrap();
    criterion.bench_function("clean-on-read", |b| {
        b.iter(|| {
            write_all(&mut scene);
            nodes.iter().map(|&node| scene.world(node).unwrap().translation.x).sum::<f32>()
        })
    });
    let mut worlds = vec![[0.0; 12]; nodes.len()];
    criterion.bench_function("export/3x4", |b| {
        b.iter(|| scene.checkpoint().export_3x4(nodes.iter().copied().zip(&mut worlds)))
    });
}

criterion_group!(benches, steps);
criterion_main!(benches);
