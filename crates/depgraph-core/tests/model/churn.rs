//! The order alone, on graphs of hundreds of nodes under long churn.

use std::collections::BTreeMap;

use depgraph_core::{Edit, ErrorKind, Graph, Node};

use crate::listing::{Listing, is_cycle};
use crate::program::Id;
use crate::random::Random;

const CASES: u64 = 400;
/// One of these costs as much as this many programs.
const WEIGHT: usize = 100;

/// Each node's depth, by peeling off the nodes with no inputs; `None` if a cycle is left.
fn depths(nodes: &[Id], edges: &[(Id, Id)]) -> Option<BTreeMap<Id, usize>> {
    let size = nodes.iter().max().map_or(0, |id| id + 1);
    let (mut inputs, mut outputs) = (vec![0; size], vec![Vec::new(); size]);
    for &(from, to) in edges {
        inputs[to] += 1;
        outputs[from].push(to);
    }
    let mut peeled: Vec<_> =
        nodes.iter().filter(|&&id| inputs[id] == 0).map(|&id| (id, 0)).collect();
    for index in 0..nodes.len() {
        let (from, depth) = *peeled.get(index)?;
        for &to in &outputs[from] {
            inputs[to] -= 1;
            peeled.extend((inputs[to] == 0).then_some((to, depth + 1)));
        }
    }
    Some(peeled.into_iter().collect())
}

#[derive(Debug, Default)]
struct Counts {
    large_accepted: usize,
    large_refused: usize,
    refused: usize,
    compacted_itself: usize,
}

struct Churn {
    random: Random,
    graph: Graph,
    handles: Vec<Node>,
    /// Edges mostly go forwards in this list, so that large batches can be free of cycles.
    nodes: Vec<Id>,
    edges: Vec<(Id, Id)>,
    order: String,
}

impl Churn {
    fn add_node(&mut self, place: usize) {
        let id = self.handles.len();
        self.handles.push(self.graph.node(&id.to_string()).add(|_| {}).unwrap());
        self.nodes.insert(place, id);
        self.order = self.graph.order().to_string();
    }

    fn remove_node(&mut self, place: usize) {
        let id = self.nodes.remove(place);
        self.graph.remove(self.handles[id]).unwrap();
        self.edges.retain(|&(from, to)| from != id && to != id);
    }

    fn forward_edge(&mut self) -> (Id, Id) {
        let from = self.random.below(self.nodes.len() - 1);
        let reach = self.random.one_of([8, 1000]).min(self.nodes.len() - 1 - from);
        (self.nodes[from], self.nodes[from + 1 + self.random.below(reach)])
    }

    /// Adds and drops edges in one batch, and says whether that was accepted.
    fn rewire(&mut self, added: Vec<(Id, Id)>, dropped: usize) -> Result<bool, String> {
        let (mut edges, node) = (self.edges.clone(), |id: Id| self.handles[id]);
        let mut batch: Vec<_> =
            added.iter().map(|&(on, id)| Edit::Depend(node(id), node(on))).collect();
        batch.extend(edges.drain(..dropped).map(|(on, id)| Edit::Undepend(node(id), node(on))));
        edges.extend(added);
        let result = self.graph.apply(batch);
        same!("acceptance", result.is_ok(), depths(&self.nodes, &edges).is_some());
        let Err(error) = result else {
            self.edges = edges;
            return Ok(true);
        };
        same!("the error", error.kind(), ErrorKind::Cycle);
        let id = |node| self.handles.iter().position(|handle| handle == node).unwrap();
        let cycle: Vec<_> = error.nodes().iter().map(id).collect();
        ensure!(is_cycle(&cycle, &edges), "{cycle:?} is no cycle");
        same!("the order after a refusal", self.graph.order().to_string(), self.order);
        Ok(false)
    }

    /// Checks the order, and says whether it is the canonical one.
    fn check(&mut self) -> Result<bool, String> {
        self.order = self.graph.order().to_string();
        let Listing { lines, numbers, .. } = Listing::parse(&self.order);
        let depths = depths(&self.nodes, &self.edges).unwrap();
        ensure!(
            lines.len() == depths.len() && numbers.keys().eq(depths.keys()),
            "other nodes are listed"
        );
        for (from, to) in &self.edges {
            ensure!(numbers[from] < numbers[to], "{from} is not listed before {to}");
        }
        Ok(numbers == depths && lines.is_sorted_by_key(|id| (depths[id], *id)))
    }

    fn edit(&mut self, counts: &mut Counts) -> Result<(), String> {
        let (size, edges) = (self.nodes.len(), self.edges.len());
        match self.random.below(100) {
            0..2 => {
                self.nodes.rotate_left(self.random.below(size));
                self.nodes.reverse();
                let mut added: Vec<_> = (0..2 * size).map(|_| self.forward_edge()).collect();
                if self.random.percent(40) {
                    added.extend(added.first().map(|&(from, to)| (to, from)));
                }
                let accepted = self.rewire(added, edges)?;
                *if accepted { &mut counts.large_accepted } else { &mut counts.large_refused } += 1;
            }
            2..10 => {
                let (gone, new) = (self.random.below(size), self.random.below(size));
                self.remove_node(gone);
                self.add_node(new);
            }
            _ => {
                let mut added: Vec<_> =
                    (0..self.random.one_of([1, 1, 5])).map(|_| self.forward_edge()).collect();
                if self.random.percent(30) {
                    added[0] = (added[0].1, added[0].0);
                }
                let dropped = self.random.below(added.len() + 1).min(edges);
                counts.refused += usize::from(!self.rewire(added, dropped)?);
            }
        }
        self.check().map(|_| ())
    }

    /// A queue whose head is removed while its tail grows climbs for ever, unless it is compacted.
    fn creep(&mut self, counts: &mut Counts) -> Result<(), String> {
        let size = self.nodes.len();
        let queue = self.nodes[size - 6..].windows(2).map(|pair| (pair[0], pair[1])).collect();
        self.rewire(queue, self.edges.len())?;
        let mut was_canonical = self.check()?;
        for _ in 0..size {
            self.remove_node(size - 6);
            self.add_node(size - 1);
            self.rewire(vec![(self.nodes[size - 2], self.nodes[size - 1])], 0)?;
            let is_canonical = self.check()?;
            counts.compacted_itself += usize::from(is_canonical && !was_canonical);
            was_canonical = is_canonical;
        }
        Ok(())
    }

    fn play(&mut self, counts: &mut Counts) -> Result<(), String> {
        (0..150 + self.random.below(250)).for_each(|place| self.add_node(place));
        for _ in 0..2 {
            (0..400).try_for_each(|_| self.edit(counts))?;
            self.graph.compact().unwrap();
            ensure!(self.check()?, "the order is not canonical after `compact`");
        }
        self.rewire(Vec::new(), self.edges.len())?;
        self.graph.compact().unwrap();
        self.creep(counts)
    }
}

#[test]
fn large_graphs_stay_in_order_under_long_churn() {
    let (mut counts, seeds) = (Counts::default(), crate::seeds(CASES));
    for seed in seeds.clone().step_by(WEIGHT) {
        let (graph, handles, nodes, edges, order) = Default::default();
        let mut churn = Churn { random: Random::new(&[seed]), graph, handles, nodes, edges, order };
        if let Err(fault) = churn.play(&mut counts) {
            panic!("DEPGRAPH_SEED={seed} breaks the rules: {fault}\nthe edges: {:?}", churn.edges);
        }
    }
    let Counts { large_accepted, large_refused, refused, compacted_itself } = counts;
    let least = large_accepted.min(large_refused).min(refused).min(compacted_itself);
    assert!(least > 0 || seeds.end - seeds.start < CASES, "the churn lacks something: {counts:?}");
}
