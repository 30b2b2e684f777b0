//! Strongly connected components, and the hard cycles in them.

use std::collections::VecDeque;

use crate::hash::HashMap;
use crate::{Database, Edge, EdgeKind};

const UNSET: usize = usize::MAX;

/// The component of each of `0..count`, by Tarjan's algorithm. An edge never leads to a component
/// with a higher number.
pub(crate) fn components<I: Iterator<Item = usize>>(
    count: usize,
    successors: impl Fn(usize) -> I,
) -> Vec<usize> {
    let (mut component, mut found_at) = (vec![UNSET; count], vec![UNSET; count]);
    let (mut open, mut path, mut components) = (Vec::new(), Vec::new(), 0);
    for start in 0..count {
        let mut entering = (found_at[start] == UNSET).then_some(start);
        loop {
            if let Some(vertex) = entering.take() {
                found_at[vertex] = open.len();
                path.push((vertex, open.len(), successors(vertex)));
                open.push(vertex);
            }
            let Some((vertex, lowest, rest)) = path.last_mut() else { break };
            match rest.next() {
                Some(next) if found_at[next] == UNSET => entering = Some(next),
                Some(next) if component[next] == UNSET => *lowest = found_at[next].min(*lowest),
                Some(_) => {}
                None => {
                    let (is_first, lowest) = (*lowest == found_at[*vertex], *lowest);
                    path.pop();
                    if is_first {
                        open.drain(lowest..).for_each(|member| component[member] = components);
                        components += 1;
                    } else if let Some(parent) = path.last_mut() {
                        parent.1 = parent.1.min(lowest);
                    }
                }
            }
        }
    }
    component
}

impl Database {
    /// For each knot of assets that need one another loaded first, a shortest cycle through its
    /// first id. Hard and inline edges count.
    pub fn hard_cycles(&self) -> Vec<Vec<Edge<'_>>> {
        self.cycles(|edge| matches!(edge.kind(), EdgeKind::Hard | EdgeKind::Inline))
    }

    /// [`hard_cycles`](Self::hard_cycles), over the edges that `counts`.
    pub fn cycles<'a>(&'a self, counts: impl Fn(Edge<'a>) -> bool) -> Vec<Vec<Edge<'a>>> {
        let edges = |asset: usize| self.at(asset as u32).deps().filter(|&edge| counts(edge));
        let count = self.assets().len();
        let component = components(count, |asset| edges(asset).map(|edge| edge.to().index()));
        let mut is_seen = vec![false; count];
        let firsts = (0..count).filter(|&a| !std::mem::replace(&mut is_seen[component[a]], true));
        let cycle_through = |first: usize| {
            let within = |edge: &Edge| component[edge.to().index()] == component[first];
            let mut came_by = HashMap::default();
            let mut queue: VecDeque<_> = edges(first).filter(within).collect();
            while !came_by.contains_key(&first) {
                let edge = queue.pop_front()?;
                came_by.entry(edge.to().index()).or_insert_with(|| {
                    queue.extend(edges(edge.to().index()).filter(within));
                    edge
                });
            }
            let previous = |edge: &Edge| {
                Some(edge.from().index()).filter(|&from| from != first).map(|from| came_by[&from])
            };
            let mut cycle: Vec<_> =
                std::iter::successors(Some(came_by[&first]), previous).collect();
            cycle.reverse();
            Some(cycle)
        };
        firsts.filter_map(cycle_through).collect()
    }
}
