//! salsa: an input for each node, and one tracked function for its value.
//!
//! It works on demand, so a frame asks for each node that nothing reads. What never changes has a
//! high durability.

use contender::graph::{Workload, mix};
use contender::serve;
use salsa::{Database, DatabaseImpl, Durability, Setter};

#[salsa::input]
struct Node {
    /// The base and the inputs, as one field, so that a memo has one edge to check for both.
    definition: (u64, Vec<Node>),
}

#[salsa::tracked(returns(copy))]
fn value(database: &dyn Database, node: Node) -> u64 {
    let (base, inputs) = node.definition(database);
    mix(inputs.iter().fold(*base, |sum, &input| sum.wrapping_add(value(database, input))))
}

fn main() {
    let Workload { tasks, frames } = Workload::from_arguments();
    let database = DatabaseImpl::new();
    let mut nodes = vec![None; tasks.len()];
    let mut is_read = vec![false; tasks.len()];
    for task in &tasks {
        task.inputs.iter().for_each(|&input| is_read[input as usize] = true);
        let inputs = task.inputs.iter().flat_map(|&input| nodes[input as usize]).collect();
        let durability = if task.inputs.is_empty() { Durability::LOW } else { Durability::HIGH };
        let node = Node::builder((task.id.into(), inputs)).durability(durability).new(&database);
        nodes[task.id as usize] = Some(node);
    }
    let nodes: Vec<Node> = nodes.into_iter().flatten().collect();
    let ends = tasks.iter().map(|task| task.id as usize).filter(|&id| !is_read[id]);
    let ends: Vec<_> = ends.map(|id| nodes[id]).collect();

    let frame = |database: &mut DatabaseImpl, frame: usize| {
        for source in frames[frame].changes.iter().map(|&id| nodes[id as usize]) {
            let base = source.definition(database).0 + 1;
            source.set_definition(database).to((base, Vec::new()));
        }
        ends.iter().for_each(|&end| _ = value(database, end));
    };
    serve(database, frame, |database| {
        nodes.iter().map(|&node| value(database, node) >> 32).collect()
    });
}
