//! The levels that depend on the edges alone, and when to go back to them.

use alloc::{vec, vec::Vec};

use super::{FEW, Kind, Order, Way};
use crate::storage::Vertex;

/// How far edits have spread the levels since they were last canonical.
#[derive(Default)]
pub(super) struct LevelSpread {
    lowest: i32,
    highest: i32,
    canonical_height: i32,
    work: usize,
}

impl LevelSpread {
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
    ///
    /// A large graph is given more levels, since they stay wide, and its pass would show as a
    /// long frame.
    pub fn needs_compacting(&self) -> bool {
        let LevelSpread { lowest, highest, canonical_height, work } = self.spread;
        work > self.bound() + self.edge_count
            && highest - lowest > 2 * canonical_height + 16 + (self.bound() / 512) as i32
    }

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
        let highest = levels.into_iter().max().unwrap_or(0);
        self.spread = LevelSpread { lowest: 0, highest, canonical_height: highest, work: 0 };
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
        // A place is the number of visible vertices on the longest path up to and including this
        // one, and the number of hidden ones since.
        let mut places = vec![(0, 0); vertices.len()];
        let mut widths: Vec<i32> = vec![0];
        for (turn, index) in sorted.iter().map(|&(_, index)| index as usize).enumerate() {
            if let Some(&(_, ahead)) = sorted.get(turn + FEW) {
                self.prefetch(vertices[ahead as usize]);
            }
            let inputs = self.neighbours(vertices[index], Way::Backward, Kind::ORDER);
            let latest = inputs.map(|input| places[index_of(input)]).max();
            let (depth, between): (u32, i32) = match (latest, is_hidden(vertices[index])) {
                (None, true) => (0, 0),
                (Some((depth, between)), true) => (depth, between + 1),
                (latest, false) => (latest.map_or(0, |(depth, _)| depth) + 1, 0),
            };
            places[index] = (depth, between);
            let depth = depth as usize;
            widths.resize(widths.len().max(depth + 1), 0);
            widths[depth] = widths[depth].max(between + 1);
        }
        // New vertices start at level 0, so that is where the visible sources go.
        let starts = widths
            .iter()
            .scan(-widths[0], |next, width| Some(core::mem::replace(next, *next + width)));
        let starts: Vec<_> = starts.collect();
        places.into_iter().map(|(depth, between)| starts[depth as usize] + between).collect()
    }
}
