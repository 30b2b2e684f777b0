//! The levels that depend on the edges alone, and when to go back to them.

use alloc::{vec, vec::Vec};

use super::{Kind, Order, Way, sort::sort};
use crate::storage::Vertex;

/// How far edits have spread the levels since they were last canonical.
#[derive(Default)]
pub(super) struct Wear {
    lowest: i32,
    highest: i32,
    canonical_height: i32,
    work: usize,
}

impl Wear {
    pub fn add_edit(&mut self) {
        self.work += 1;
    }

    pub fn add_move(&mut self, level: i32) {
        self.lowest = self.lowest.min(level);
        self.highest = self.highest.max(level);
        self.work += 1;
    }
}

impl Order {
    /// Whether the levels have spread far, and enough edits have been made to pay for a pass.
    pub fn is_worn(&self) -> bool {
        let Wear { lowest, highest, canonical_height, work } = self.wear;
        highest - lowest > 2 * canonical_height + 16 && work > self.bound() + self.edge_count
    }

    /// Puts every vertex at its canonical level, and returns them all in creation order.
    pub fn compact(&mut self, is_hidden: impl Fn(Vertex) -> bool) -> Vec<Vertex> {
        let vertices = self.vertices();
        let mut index_of = vec![0; self.bound()];
        for (index, vertex) in vertices.iter().enumerate() {
            index_of[vertex.index()] = index;
        }
        let levels = self.canonical_levels(&vertices, |vertex| index_of[vertex.index()], is_hidden);
        for (&vertex, &level) in vertices.iter().zip(&levels) {
            self.slots[vertex].level = level;
        }
        let highest = levels.into_iter().max().unwrap_or(0);
        self.wear = Wear { lowest: 0, highest, canonical_height: highest, work: 0 };
        vertices
    }

    /// The canonical level of each of `vertices`, which no ordering edge may leave.
    ///
    /// Depth counts only what users see. Hidden vertices get levels between the depths, so the
    /// canonical order does not change with the way a feature is lowered.
    pub fn canonical_levels(
        &self,
        vertices: &[Vertex],
        index_of: impl Fn(Vertex) -> usize + Copy,
        is_hidden: impl Fn(Vertex) -> bool,
    ) -> Vec<i32> {
        let around =
            |index: usize, way| self.neighbours(vertices[index], way, Kind::ORDER).map(index_of);
        let sorted = sort(vertices.len(), |index| around(index, Way::Forward));
        // A place is the number of visible vertices on the longest path up to and including this
        // one, and the number of hidden ones since.
        let mut places = vec![(0, 0); vertices.len()];
        let mut widths: Vec<i32> = vec![0];
        for index in sorted.expect("a resolved order has no cycle") {
            let latest = around(index, Way::Backward).map(|input| places[input]).max();
            let (depth, between): (usize, i32) = match (latest, is_hidden(vertices[index])) {
                (None, true) => (0, 0),
                (Some((depth, between)), true) => (depth, between + 1),
                (latest, false) => (latest.map_or(0, |(depth, _)| depth) + 1, 0),
            };
            places[index] = (depth, between);
            widths.resize(widths.len().max(depth + 1), 0);
            widths[depth] = widths[depth].max(between + 1);
        }
        // New vertices start at level 0, so that is where the visible sources go.
        let starts = widths
            .iter()
            .scan(-widths[0], |next, width| Some(core::mem::replace(next, *next + width)));
        let starts: Vec<_> = starts.collect();
        places.into_iter().map(|(depth, between)| starts[depth] + between).collect()
    }
}
