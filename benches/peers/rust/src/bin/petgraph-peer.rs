//! petgraph's `Acyclic`, over a `StableDiGraph`, whose indices survive a removal.
//!
//! The third argument says which edges a respawned node gets first, as that decides how much of
//! the order moves: `inputs-first` or `dependents-first`.

use contender::graph::{Respawn, Workload, mix};
use contender::serve;
use petgraph::acyclic::Acyclic;
use petgraph::data::Build;
use petgraph::prelude::*;

/// A node's weight is its id.
type Order = Acyclic<StableDiGraph<u32, ()>>;

fn link(order: &mut Order, from: NodeIndex, to: NodeIndex) {
    order.try_add_edge(from, to, ()).expect("no cycle");
}

fn main() {
    let Workload { tasks, frames } = Workload::from_arguments();
    let inputs_first = std::env::args().nth(3).expect("an option") == "inputs-first";
    let mut graph = StableDiGraph::new();
    let nodes: Vec<_> = (0..tasks.len() as u32).map(|id| graph.add_node(id)).collect();
    for task in &tasks {
        for &input in &task.inputs {
            graph.add_edge(nodes[input as usize], nodes[task.id as usize], ());
        }
    }
    let order = Order::try_from(graph).expect("no cycle");

    let frame = |(order, nodes): &mut (Order, Vec<NodeIndex>), frame: usize| {
        let mut edges = Vec::new();
        for rewire in &frames[frame].rewires {
            let [node, old, new] = rewire.map(|id| nodes[id as usize]);
            order.remove_edge(order.inner().find_edge(old, node).expect("an edge"));
            link(order, new, node);
        }
        for Respawn { id, inputs, dependents } in &frames[frame].respawns {
            order.remove_node(nodes[*id as usize]);
            let node = order.add_node(*id);
            nodes[*id as usize] = node;
            let inputs = inputs.iter().map(|&input| (nodes[input as usize], node));
            let dependents = dependents.iter().map(|&dependent| (node, nodes[dependent as usize]));
            // Gathered first, as ours are, so that the misses on `nodes` overlap.
            if inputs_first {
                edges.extend(inputs.chain(dependents));
            } else {
                edges.extend(dependents.chain(inputs));
            }
            edges.drain(..).for_each(|(from, to)| link(order, from, to));
        }
    };
    // As in `cpp/objects.hpp`: one run in the order that was kept, with every base one higher.
    serve((order, nodes), frame, |(order, nodes)| {
        let (graph, mut values) = (order.inner(), vec![0u64; nodes.len()]);
        for node in order.nodes_iter() {
            let inputs = graph.neighbors_directed(node, Incoming);
            let inputs = inputs.map(|input| values[graph[input] as usize]);
            let value = mix(inputs.fold(u64::from(graph[node]) + 1, u64::wrapping_add));
            values[graph[node] as usize] = value;
        }
        values.into_iter().map(|value| value >> 32).collect()
    });
}
