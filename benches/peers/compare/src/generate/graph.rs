//! Dependency graphs, and what each frame does to them.

use std::collections::HashSet;
use std::iter::repeat_with;
use std::{hint::black_box, time::Instant};

use contender::graph::{Frame, Respawn, Task, Workload, mix};

use super::{EDITS, NODES, Random};

const LAYERS: usize = 10;
const WIDTH: usize = NODES / LAYERS;

#[derive(Clone, Copy)]
pub enum Shape {
    /// Ten layers of 10,000 nodes.
    Layers { node_ns: f64 },
    /// Two chains whose nodes cost 50 µs and 1 µs in turn, out of step with each other.
    Staggered,
}

/// All but `Steady` need the layers.
#[derive(Clone, Copy)]
pub enum Load {
    Steady,
    /// 100 sources change.
    Sparse,
    /// 100 rewires between any layers, and 100 nodes removed and respawned.
    Churn,
}

pub(super) fn workload(shape: Shape, load: Load, count: usize, random: &mut Random) -> Workload {
    let (rounds, inputs): (Vec<_>, _) = match shape {
        Shape::Layers { node_ns } => (vec![rounds_for(node_ns); NODES], layers(random)),
        Shape::Staggered => {
            let costs = [50_000.0, 1_000.0].map(rounds_for);
            let node = |at: usize| (costs[(at / 2 + at) % 2], Vec::from_iter(at.checked_sub(2)));
            (0..400).map(node).unzip()
        }
    };
    let mut graph = Graph::new(inputs, random);
    let task = |(at, rounds): (usize, _)| Task {
        id: graph.ids[at],
        rounds,
        inputs: graph.name(&graph.inputs[at]),
    };
    let tasks = rounds.into_iter().enumerate().map(task).collect();
    let frame = || match load {
        Load::Steady => Frame::default(),
        Load::Sparse => {
            let changes = (0..100).map(|_| graph.ids[random.below(WIDTH)]).collect();
            Frame { changes, ..Frame::default() }
        }
        Load::Churn => graph.churn(random),
    };
    Workload { tasks, frames: repeat_with(frame).take(count).collect() }
}

fn layers(random: &mut Random) -> Vec<Vec<usize>> {
    let inputs = |node| {
        let layer = node / WIDTH;
        let count = if layer == 0 { 0 } else { 1 + random.below(5) };
        let mut inputs = Vec::new();
        while inputs.len() < count {
            let from = if random.below(4) < 3 { layer - 1 } else { random.below(layer) };
            let input = near(node, from, random);
            if !inputs.contains(&input) {
                inputs.push(input);
            }
        }
        inputs
    };
    (0..NODES).map(inputs).collect()
}

/// A node of `layer`, within two columns of `node`.
fn near(node: usize, layer: usize, random: &mut Random) -> usize {
    layer * WIDTH + (node + WIDTH - 2 + random.below(5)) % WIDTH
}

/// The graph as the edits so far have left it, by place in the first sorted order.
struct Graph {
    ids: Vec<u32>,
    inputs: Vec<Vec<usize>>,
    dependents: Vec<Vec<usize>>,
}

impl Graph {
    fn new(inputs: Vec<Vec<usize>>, random: &mut Random) -> Self {
        let mut ids: Vec<u32> = (0..inputs.len() as u32).collect();
        for last in (1..ids.len()).rev() {
            ids.swap(last, random.below(last + 1));
        }
        let mut dependents = vec![Vec::new(); inputs.len()];
        for (node, inputs) in inputs.iter().enumerate() {
            inputs.iter().for_each(|&input| dependents[input].push(node));
        }
        Self { ids, inputs, dependents }
    }

    fn name(&self, nodes: &[usize]) -> Vec<u32> {
        nodes.iter().map(|&node| self.ids[node]).collect()
    }

    fn churn(&mut self, random: &mut Random) -> Frame {
        let rewires = repeat_with(|| self.try_rewire(random)).flatten().take(EDITS).collect();
        let respawn = |node: usize| Respawn {
            id: self.ids[node],
            inputs: self.name(&self.inputs[node]),
            dependents: self.name(&self.dependents[node]),
        };
        let respawns = repeat_with(|| random.below(NODES)).take(EDITS).map(respawn).collect();
        Frame { rewires, respawns, ..Frame::default() }
    }

    /// Cycles are weeded out here, since Taskflow and oneTBB do not look for them.
    fn try_rewire(&mut self, random: &mut Random) -> Option<[u32; 3]> {
        let node = WIDTH + random.below(NODES - WIDTH);
        let new = near(node, random.below(LAYERS), random);
        if self.inputs[node].contains(&new) || self.reaches(node, new) {
            return None;
        }
        let which = random.below(self.inputs[node].len());
        let old = std::mem::replace(&mut self.inputs[node][which], new);
        self.dependents[old].retain(|&dependent| dependent != node);
        self.dependents[new].push(node);
        Some([node, old, new].map(|node| self.ids[node]))
    }

    fn reaches(&self, from: usize, to: usize) -> bool {
        let (mut seen, mut open) = (HashSet::from([from]), vec![from]);
        while let Some(node) = open.pop() {
            open.extend(self.dependents[node].iter().filter(|&&next| seen.insert(next)));
        }
        seen.contains(&to)
    }
}

/// How many rounds of the nodes' `mix` take this long on this machine.
fn rounds_for(nanoseconds: f64) -> u32 {
    const ROUNDS: u32 = 1_000_000;
    let time = |_| {
        let start = Instant::now();
        black_box((0..ROUNDS).fold(black_box(1u64), |value, _| mix(value)));
        start.elapsed().as_nanos() as f64
    };
    let round_ns = (0..9).map(time).fold(f64::MAX, f64::min) / f64::from(ROUNDS);
    ((nanoseconds / round_ns) as u32).min(u16::MAX.into())
}
