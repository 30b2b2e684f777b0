//! The scheduler's own cost: the nodes here do next to nothing.
#![allow(missing_docs)]

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use depgraph_core::{Edit, Graph, Node, Pool};

const NODES: usize = 100_000;

/// Layers of `width` nodes, each of which depends on two neighbours in the layer before.
fn layers(width: usize, on_change: bool) -> (Graph, Vec<Node>) {
    let mut graph = Graph::new();
    let mut add = |_| {
        let node = graph.node("");
        if on_change { node.on_change() } else { node }.add(|_| black_box(())).unwrap()
    };
    let nodes: Vec<_> = (0..NODES).map(&mut add).collect();
    let inputs =
        |index: usize| [index - width, index / width * width - width + (index + 1) % width];
    let edges = (width..NODES)
        .flat_map(|index| inputs(index).map(|input| Edit::Depend(nodes[index], nodes[input])));
    graph.apply(edges).unwrap();
    graph.compact().unwrap();
    (graph, nodes)
}

fn frames(criterion: &mut Criterion) {
    for (shape, width) in [("layers", 10_000), ("chain", 1)] {
        for workers in [1, 2] {
            let (mut graph, _) = layers(width, false);
            graph.set_job_system(Pool::new(workers).unwrap()).unwrap();
            criterion
                .bench_function(&format!("frame/{shape}/{workers}"), |b| b.iter(|| graph.run()));
        }
    }

    let (mut graph, nodes) = layers(10_000, true);
    criterion.bench_function("frame/idle", |b| b.iter(|| graph.run()));
    criterion.bench_function("frame/wave", |b| {
        b.iter(|| {
            nodes[..10_000]
                .iter()
                .step_by(100)
                .for_each(|&source| graph.mark_dirty(source).unwrap());
            graph.run()
        })
    });

    let mut graph = Graph::new();
    let atoms: Vec<_> = (0..NODES).map(|_| graph.atom("", 1u64)).collect();
    for (&from, &to) in atoms.iter().zip(&atoms[10_000..]) {
        graph.node("").reads(from).writes(to).add(move |f| f.set(to, *f.get(from) + 1)).unwrap();
    }
    criterion.bench_function("frame/atoms", |b| b.iter(|| graph.run()));
}

fn edits(criterion: &mut Criterion) {
    criterion.bench_function("edit/build", |b| b.iter(|| layers(10_000, false)));

    let (mut graph, nodes) = layers(10_000, false);
    let mut picks = (0..).map(|turn: usize| nodes[turn * 7919 % NODES]);
    criterion.bench_function("edit/spawn-and-remove", |b| {
        b.iter(|| {
            let node = graph.node("").depends_on(picks.next().unwrap()).add(|_| {}).unwrap();
            graph.remove(node)
        })
    });
}

criterion_group!(benches, frames, edits);
criterion_main!(benches);
