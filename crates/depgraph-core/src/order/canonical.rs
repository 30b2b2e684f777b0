//! The levels that depend on the edges alone.

use alloc::{vec, vec::Vec};

use super::{FEW, Kind, Order, Way, drift::Drift};
use crate::storage::Vertex;

/// The number of visible vertices on the longest path up to and including a vertex, and the number
/// of hidden ones since.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Depth(u32, i32);

impl Depth {
    /// The depth of a vertex, from that of its deepest input.
    pub fn after(input: Option<Self>, is_hidden: bool) -> Self {
        match (input, is_hidden) {
            (None, true) => Self(0, 0),
            (Some(Self(visible, hidden)), true) => Self(visible, hidden + 1),
            (_, false) => Self(input.unwrap_or_default().0 + 1, 0),
        }
    }
}

impl Order {
    /// Puts every vertex at its canonical level, and returns them all in creation order.
    pub fn compact(&mut self, is_hidden: impl Fn(Vertex) -> bool) -> Vec<Vertex> {
        let vertices = self.vertices();
        let mut index_of = vec![0; self.bound()];
        for (index, vertex) in vertices.iter().enumerate() {
            index_of[vertex.index()] = index as u32;
        }
        let levels =
            self.canonical_levels(&vertices, |vertex| index_of[vertex.index()] as usize, is_hidden);
        for (&vertex, &level) in vertices.iter().zip(&levels) {
            self.slots[vertex].level = level;
        }
        self.drift = Drift::none(levels.into_iter().max().unwrap_or(0));
        vertices
    }

    /// The canonical level of each of `vertices`, which no ordering edge may leave.
    ///
    /// Depth counts only what users see. Hidden vertices get levels between the depths, so the
    /// canonical order does not change with the way a feature is lowered.
    pub fn canonical_levels(
        &self,
        vertices: &[Vertex],
        index_of: impl Fn(Vertex) -> usize,
        is_hidden: impl Fn(Vertex) -> bool,
    ) -> Vec<i32> {
        // The present levels are in order too, and sorting by them is cheaper than a search.
        let mut sorted: Vec<(i32, u32)> =
            vertices.iter().map(|&vertex| self.level(vertex)).zip(0..).collect();
        sorted.sort_by_key(|&(level, _)| level);
        let mut places = vec![Depth::default(); vertices.len()];
        let mut widths: Vec<i32> = vec![0];
        for (turn, index) in sorted.iter().map(|&(_, index)| index as usize).enumerate() {
            if let Some(&(_, ahead)) = sorted.get(turn + FEW) {
                self.prefetch(vertices[ahead as usize]);
            }
            let inputs = self.neighbours(vertices[index], Way::Backward, Kind::ORDER);
            let latest = inputs.map(|input| places[index_of(input)]).max();
            places[index] = Depth::after(latest, is_hidden(vertices[index]));
            let (depth, between) = (places[index].0 as usize, places[index].1);
            widths.resize(widths.len().max(depth + 1), 0);
            widths[depth] = widths[depth].max(between + 1);
        }
        // New vertices start at level 0, so that is where the visible sources go.
        let starts = widths
            .iter()
            .scan(-widths[0], |next, width| Some(core::mem::replace(next, *next + width)));
        let starts: Vec<_> = starts.collect();
        places.into_iter().map(|Depth(depth, between)| starts[depth as usize] + between).collect()
    }
}
