//! Which steps wait for which. Core's graph sorts them, and names a cycle.

use depgraph_core::{Edit, Graph, Node};
use foldhash::HashMap;

use super::{Plan, StepId};
use crate::bake::digest::Mark;
use crate::bake::state::{FileId, State};
use crate::base::Error;

pub struct Order {
    /// Every step, after those that it waits for.
    pub sorted: Vec<StepId>,
    /// Pairs of a step and one that waits for it, sorted.
    edges: Vec<(StepId, StepId)>,
    /// Steps that last read the output of one which now waits for them. They must run again.
    pub reversed: Vec<StepId>,
}

impl Order {
    /// `learnt` holds, by a step's key, the outputs that it was seen to read in this bake.
    pub fn new(
        plan: &Plan,
        state: &State,
        learnt: &HashMap<FileId, Vec<FileId>>,
    ) -> Result<Self, Error> {
        let (mut firm, mut recalled) = (Vec::new(), Vec::new());
        for (step, key) in plan.steps.iter().map(|step| step.key).enumerate() {
            let edge =
                |file| Some((plan.producer(&state.files, file).filter(|&it| it != step)?, step));
            let known = plan.inputs(step).iter().chain(learnt.get(&key).into_iter().flatten());
            firm.extend(known.copied().filter_map(edge));
            let reads = state.records.get(key).into_iter().flat_map(|record| record.reads());
            recalled.extend(
                reads.filter(|read| read.mark != Mark::FOLDER).filter_map(|read| edge(read.file)),
            );
        }
        for edges in [&mut firm, &mut recalled] {
            edges.sort_unstable();
            edges.dedup();
        }
        let mut linked = Linked::new(firm.iter().chain(&recalled))?;
        linked.add(&firm).map_err(|error| linked.cycle(plan, state, &error))?;
        // An old depfile may be out of date, so its edges give way.
        let mut reversed = Vec::new();
        if linked.add(&recalled).is_err() {
            recalled.retain(|&edge| linked.add(&[edge]).map_err(|_| reversed.push(edge.1)).is_ok());
        }
        firm.extend(recalled);
        firm.sort_unstable();
        firm.dedup();
        Ok(Self { sorted: linked.sorted(plan.steps.len())?, edges: firm, reversed })
    }

    /// The steps that wait for this one.
    pub fn followers(&self, step: StepId) -> impl Iterator<Item = StepId> {
        let first = self.edges.partition_point(|edge| edge.0 < step);
        self.edges[first..].iter().take_while(move |edge| edge.0 == step).map(|edge| edge.1)
    }

    /// Sets every step that waits, directly or not, for one that is set.
    pub fn spread(&self, set: &mut [bool]) {
        for &step in &self.sorted {
            if set[step] {
                self.followers(step).for_each(|follower| set[follower] = true);
            }
        }
    }

    /// Sets every step that one which is set waits for.
    pub fn spread_back(&self, set: &mut [bool]) {
        for &step in self.sorted.iter().rev() {
            set[step] = set[step] || self.followers(step).any(|follower| set[follower]);
        }
    }
}

/// The steps that have an edge. Most have none, and need no node.
struct Linked {
    graph: Graph,
    nodes: HashMap<StepId, Node>,
    steps: HashMap<Node, StepId>,
}

fn refused(error: depgraph_core::Error) -> Error {
    Error::invalid(format!("cannot order the steps: {error}"))
}

impl Linked {
    fn new<'a>(edges: impl Iterator<Item = &'a (StepId, StepId)>) -> Result<Self, Error> {
        let mut steps: Vec<_> = edges.flat_map(|edge| [edge.0, edge.1]).collect();
        steps.sort_unstable();
        steps.dedup();
        let (mut graph, mut nodes) = (Graph::new(), HashMap::default());
        for step in steps {
            nodes.insert(step, graph.node("").add(|_| {}).map_err(refused)?);
        }
        Ok(Self { graph, steps: nodes.iter().map(|(&step, &node)| (node, step)).collect(), nodes })
    }

    fn add(&mut self, edges: &[(StepId, StepId)]) -> Result<(), depgraph_core::Error> {
        let node = |step| self.nodes[&step];
        self.graph.apply(edges.iter().map(|edge| Edit::Depend(node(edge.1), node(edge.0))))
    }

    fn cycle(&self, plan: &Plan, state: &State, error: &depgraph_core::Error) -> Error {
        let around = error.nodes().iter().chain(error.nodes().first());
        let names: Vec<_> = around.map(|node| plan.name(&state.files, self.steps[node])).collect();
        if names.is_empty() {
            return refused(error.clone());
        }
        Error::invalid(format!(
            "cycle: {}; each reads an output of the one before",
            names.join(" -> ")
        ))
    }

    /// Linked steps go first, so that chains start early.
    fn sorted(mut self, count: usize) -> Result<Vec<StepId>, Error> {
        self.graph.compact().map_err(refused)?;
        let mut sorted: Vec<_> =
            self.graph.order().nodes().iter().map(|it| self.steps[it]).collect();
        sorted.extend((0..count).filter(|step| !self.nodes.contains_key(step)));
        Ok(sorted)
    }
}
