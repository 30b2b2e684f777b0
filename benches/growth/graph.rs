//! The scheduler's operations, on nodes that do nothing.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use depgraph_core::{Edit, Graph, Node, NodeBuilder, Pool};

use crate::measure::{Random, each, least, ratio, time};
use crate::{Result, Row};

pub const ROWS: &[Row] = &[
    ("graph/add", "ns a node with three inputs", add),
    ("graph/batch", "ns an edge", batch),
    ("graph/compact", "ns a node", compact),
    ("graph/frame", "ns a node", frame),
    ("graph/atoms", "ns a node that reads one atom and writes one", atoms),
    ("graph/pull", "ns a node", pull),
    ("graph/wave", "ns a node that runs", wave),
    ("graph/idle", "ns a frame", idle),
    ("graph/rewire", "ns for an edge dropped and one added", rewire),
    ("graph/remove", "ns a node, in random order", remove),
    ("graph/chain/tail-first", "ns an edge", tail_first),
    ("graph/chain/frame", "ns a node, on 1 thread", chain_frame),
    ("graph/chain/frame-threaded", "times 1 worker, on 2", chain_threaded),
    ("graph/clock/depend", "ns a dependent", |size| hub_depend(size, after_clock)),
    ("graph/clock/remove", "ns a dependent, in random order", |size| hub_remove(size, after_clock)),
    ("graph/renderer/depend", "ns an input", |size| hub_depend(size, Edit::Depend)),
    ("graph/renderer/remove", "ns an input, in random order", |size| {
        hub_remove(size, Edit::Depend)
    }),
    ("graph/renderer/wave", "ns a frame in which one input changes", renderer_wave),
];

const LAYERS: usize = 10;

/// Three neighbours in the layer before, which leaves 2.7 edges a node.
fn inputs(index: usize, size: usize) -> impl Iterator<Item = usize> {
    let width = size / LAYERS;
    let before = (index / width).checked_sub(1);
    before
        .into_iter()
        .flat_map(move |layer| [0, 1, 2].map(|by| layer * width + (index + by) % width))
}

/// Ten layers, added node by node. `finish` gives a node its body.
pub fn layers(
    size: usize,
    mut finish: impl FnMut(NodeBuilder<'_>) -> Result<Node>,
) -> Result<(Graph, Vec<Node>)> {
    let (mut graph, mut nodes) = (Graph::new(), Vec::with_capacity(size));
    for index in 0..size {
        let node = inputs(index, size).fold(graph.node(""), |node, at| node.depends_on(nodes[at]));
        nodes.push(finish(node)?);
    }
    Ok((graph, nodes))
}

pub fn plain(node: NodeBuilder<'_>) -> Result<Node> {
    Ok(node.add(|_| {})?)
}

fn on_change(node: NodeBuilder<'_>) -> Result<Node> {
    plain(node.on_change())
}

fn unconnected(
    size: usize,
    finish: fn(NodeBuilder<'_>) -> Result<Node>,
) -> Result<(Graph, Vec<Node>)> {
    let mut graph = Graph::new();
    let nodes = (0..size).map(|_| finish(graph.node(""))).collect::<Result<_>>()?;
    Ok((graph, nodes))
}

fn add(size: usize) -> Result<f64> {
    let sample = || {
        let mut kept = None;
        time(|| layers(size, plain).map(|built| kept = Some(built)))
    };
    Ok(least(sample)? / size as f64)
}

fn batch(size: usize) -> Result<f64> {
    least(|| {
        let (mut graph, nodes) = unconnected(size, plain)?;
        let edges = (0..size).flat_map(|index| inputs(index, size).map(move |at| (index, at)));
        let edits: Vec<_> =
            edges.map(|(index, at)| Edit::Depend(nodes[index], nodes[at])).collect();
        let count = edits.len() as f64;
        Ok(time(|| Ok(graph.apply(edits)?))? / count)
    })
}

fn compact(size: usize) -> Result<f64> {
    let (mut graph, _) = layers(size, plain)?;
    each(size, || Ok(graph.compact()?))
}

fn frame(size: usize) -> Result<f64> {
    let (mut graph, _) = layers(size, plain)?;
    each(size, || Ok(graph.run()?))
}

fn atoms(size: usize) -> Result<f64> {
    let (mut graph, width) = (Graph::new(), size / LAYERS);
    let atoms: Vec<_> = (0..size + width).map(|_| graph.atom("", 0_u64)).collect();
    for (&from, &to) in atoms.iter().zip(&atoms[width..]) {
        graph.node("").reads(from).writes(to).add(move |f| f.set(to, *f.get(from) + 1))?;
    }
    each(size, || Ok(graph.run()?))
}

fn pull(size: usize) -> Result<f64> {
    let (mut graph, nodes) = layers(size, plain)?;
    each(size, || {
        graph.begin()?;
        graph.pull(&nodes[size - size / LAYERS..])?;
        Ok(graph.end()?)
    })
}

/// A fresh 1% of the sources changes.
fn wave(size: usize) -> Result<f64> {
    let (runs, mut random) = (Arc::new(AtomicUsize::new(0)), Random::default());
    let (mut graph, nodes) = layers(size, |node| {
        let runs = Arc::clone(&runs);
        Ok(node.on_change().add(move |_| runs.store(runs.load(Relaxed) + 1, Relaxed))?)
    })?;
    graph.run()?;
    least(|| {
        runs.store(0, Relaxed);
        let elapsed = time(|| {
            for _ in 0..size / LAYERS / 100 {
                graph.mark_dirty(nodes[random.below(size / LAYERS)])?;
            }
            Ok(graph.run()?)
        })?;
        Ok(elapsed / runs.load(Relaxed) as f64)
    })
}

fn idle(size: usize) -> Result<f64> {
    let (mut graph, _) = layers(size, on_change)?;
    each(100, || Ok((0..100).try_for_each(|_| graph.run())?))
}

/// A random node takes an input from any earlier layer, and drops it again.
fn rewire(size: usize) -> Result<f64> {
    let ((mut graph, nodes), mut random) = (layers(size, plain)?, Random::default());
    let width = size / LAYERS;
    each(1000, || {
        for _ in 0..1000 {
            let index = width + random.below(size - width);
            let (node, input) = (nodes[index], nodes[random.below(index / width * width)]);
            graph.depend(node, input)?;
            graph.undepend(node, input)?;
        }
        Ok(())
    })
}

fn remove_shuffled(mut graph: Graph, mut nodes: Vec<Node>) -> Result<f64> {
    Random::default().shuffle(&mut nodes);
    Ok(time(|| Ok(nodes.iter().try_for_each(|&node| graph.remove(node))?))? / nodes.len() as f64)
}

fn remove(size: usize) -> Result<f64> {
    least(|| layers(size, plain).and_then(|(graph, nodes)| remove_shuffled(graph, nodes)))
}

fn wire_tail_first(graph: &mut Graph, nodes: &[Node]) -> Result<()> {
    Ok(nodes.windows(2).rev().try_for_each(|pair| graph.depend(pair[1], pair[0]))?)
}

fn tail_first(size: usize) -> Result<f64> {
    least(|| {
        let (mut graph, nodes) = unconnected(size, plain)?;
        Ok(time(|| wire_tail_first(&mut graph, &nodes))? / size as f64)
    })
}

fn chain(size: usize, workers: usize) -> Result<Graph> {
    let (mut graph, nodes) = unconnected(size, plain)?;
    wire_tail_first(&mut graph, &nodes)?;
    graph.set_job_system(Pool::new(workers)?)?;
    graph.run()?;
    Ok(graph)
}

fn chain_frame(size: usize) -> Result<f64> {
    let mut graph = chain(size, 1)?;
    each(size, || Ok(graph.run()?))
}

fn chain_threaded(size: usize) -> Result<f64> {
    let (mut two, mut one) = (chain(size, 2)?, chain(size, 1)?);
    ratio(|| time(|| Ok(two.run()?)), || time(|| Ok(one.run()?)))
}

/// The edge between a hub and another node.
type Spoke = fn(Node, Node) -> Edit;

fn after_clock(clock: Node, node: Node) -> Edit {
    Edit::Depend(node, clock)
}

fn wire_hub(graph: &mut Graph, nodes: &[Node], spoke: Spoke) -> Result<()> {
    let hub = on_change(graph.node("hub"))?;
    Ok(nodes.iter().try_for_each(|&node| graph.apply([spoke(hub, node)]))?)
}

fn hub_depend(size: usize, spoke: Spoke) -> Result<f64> {
    least(|| {
        let (mut graph, nodes) = unconnected(size, plain)?;
        Ok(time(|| wire_hub(&mut graph, &nodes, spoke))? / size as f64)
    })
}

fn hub_remove(size: usize, spoke: Spoke) -> Result<f64> {
    least(|| {
        let (mut graph, nodes) = unconnected(size, plain)?;
        wire_hub(&mut graph, &nodes, spoke)?;
        remove_shuffled(graph, nodes)
    })
}

fn renderer_wave(size: usize) -> Result<f64> {
    let ((mut graph, nodes), mut random) = (unconnected(size, on_change)?, Random::default());
    wire_hub(&mut graph, &nodes, Edit::Depend)?;
    each(100, || {
        for _ in 0..100 {
            graph.mark_dirty(nodes[random.below(size)])?;
            graph.run()?;
        }
        Ok(())
    })
}
