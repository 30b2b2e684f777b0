//! Writers in a row, so that n writers and m readers cost n + m edges.

use alloc::collections::BTreeMap;
use core::ops::Bound::{Excluded, Unbounded};

use super::Call;
use crate::order::Kind;
use crate::plan::Schedule;
use crate::storage::Vertex;

/// A writer's priority, then its rank in creation.
pub(super) type Turn = (i32, u64);

/// Each writer has an edge to the next, and the last to `end`, from which the readers hang.
pub(crate) struct Chain {
    pub end: Vertex,
    kind: Kind,
    writers: BTreeMap<Turn, Vertex>,
}

impl Chain {
    pub fn new(end: Vertex, kind: Kind) -> Self {
        Self { end, kind, writers: BTreeMap::new() }
    }

    /// The writers after a turn, or all of them.
    pub fn after(&self, turn: Option<Turn>) -> impl DoubleEndedIterator<Item = Vertex> {
        self.writers.range((turn.map_or(Unbounded, Excluded), Unbounded)).map(|(_, &writer)| writer)
    }

    /// Puts a writer in or takes it out.
    pub fn splice(&mut self, schedule: &mut Schedule<Call>, turn: Turn, writer: Vertex, add: bool) {
        let next = self.after(Some(turn)).next().unwrap_or(self.end);
        let previous = self.writers.range(..turn).next_back().map(|(_, &previous)| previous);
        let direct = previous.map(|previous| (previous, next, self.kind));
        let detour = previous
            .map(|previous| (previous, writer, self.kind))
            .into_iter()
            .chain([(writer, next, self.kind)]);
        if add {
            self.writers.insert(turn, writer);
            direct.into_iter().for_each(|edge| _ = schedule.unlink(edge));
            detour.for_each(|edge| schedule.link(edge));
        } else {
            self.writers.remove(&turn);
            detour.for_each(|edge| _ = schedule.unlink(edge));
            direct.into_iter().for_each(|edge| schedule.link(edge));
        }
    }

    /// Each writer added at the end pushes all the readers up a level. Whenever a long chain has
    /// no level left after its last writer, they are pushed far enough for it to double.
    pub fn headroom(&self) -> Option<(Vertex, Vertex, usize)> {
        let (len, &last) = (self.writers.len(), self.writers.values().next_back()?);
        (len >= 16).then_some((last, self.end, len))
    }
}
