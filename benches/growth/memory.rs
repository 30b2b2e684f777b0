//! Bytes a node, as the allocator sees them: spare capacity counts. Nodes have no name and no data.

use std::alloc::System;

use depgraph_core::{Graph, Pool};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

use crate::{Result, Row, graph, scene};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

pub const ROWS: &[Row] = &[
    ("memory/graph", "bytes a node with three edges; the limit is 200", |size| {
        of_graph(size, |_| Ok(()))
    }),
    ("memory/graph-compacted", "the same, after `compact`", |size| {
        of_graph(size, |graph| Ok(graph.compact()?))
    }),
    ("memory/graph-threaded", "the same, on 2 threads", |size| {
        of_graph(size, |graph| Ok(graph.set_job_system(Pool::new(2)?)?))
    }),
    ("memory/scene", "bytes a node; the limit is 160", |size| {
        held(size, || Ok(scene::crowd(size)?.0))
    }),
];

fn of_graph(size: usize, prepare: fn(&mut Graph) -> Result<()>) -> Result<f64> {
    held(size, || {
        let (mut graph, nodes) = graph::layers(size, graph::plain)?;
        // The sources have no inputs, so the last layer makes up for them.
        let (sources, last) = (&nodes[..size / 10], &nodes[size - size / 10..]);
        for (&node, &source) in last.iter().zip(sources).flat_map(|pair| [pair; 3]) {
            graph.depend(node, source)?;
        }
        prepare(&mut graph)?;
        graph.run()?;
        Ok(graph)
    })
}

/// What is still allocated while the result of `build` lives.
fn held<T>(size: usize, build: impl FnOnce() -> Result<T>) -> Result<f64> {
    let region = Region::new(ALLOCATOR);
    let _built = build()?;
    let change = region.change();
    Ok((change.bytes_allocated - change.bytes_deallocated) as f64 / size as f64)
}
