//! Writers in a row, so that n writers and m readers cost n + m edges.

use alloc::collections::BTreeMap;
use core::ops::Bound::{Excluded, Unbounded};

use super::Call;
use crate::order::Kind;
use crate::plan::Schedule;
use crate::storage::Vertex;

/// A writer's priority, then its rank in creation.
pub(crate) type WriterKey = (i32, u64);

/// Each writer has an edge to the next, and the last to `end`, from which the readers hang.
#[derive(Clone)]
pub(crate) struct Chain {
    pub end: Vertex,
    kind: Kind,
    writers: BTreeMap<WriterKey, Vertex>,
    /// How many writers each priority has.
    counts: BTreeMap<i32, usize>,
}

impl Chain {
    pub fn new(end: Vertex, kind: Kind) -> Self {
        Self { end, kind, writers: BTreeMap::new(), counts: BTreeMap::new() }
    }

    /// The writers after a turn, or all of them.
    pub fn after(&self, turn: Option<WriterKey>) -> impl DoubleEndedIterator<Item = Vertex> {
        self.writers.range((turn.map_or(Unbounded, Excluded), Unbounded)).map(|(_, &writer)| writer)
    }

    /// The writer before a turn.
    pub fn before(&self, turn: WriterKey) -> Option<Vertex> {
        self.writers.range(..turn).next_back().map(|(_, &writer)| writer)
    }

    pub fn priorities(&self) -> impl Iterator<Item = i32> {
        self.counts.keys().copied()
    }

    /// Puts a writer in or takes it out.
    pub fn splice(
        &mut self,
        schedule: &mut Schedule<Call>,
        turn: WriterKey,
        writer: Vertex,
        add: bool,
    ) {
        let next = self.after(Some(turn)).next().unwrap_or(self.end);
        let previous = self.before(turn);
        let direct = previous.map(|previous| (previous, next, self.kind));
        let detour = previous
            .map(|previous| (previous, writer, self.kind))
            .into_iter()
            .chain([(writer, next, self.kind)]);
        let count = self.counts.entry(turn.0).or_default();
        *count = count.saturating_add_signed(if add { 1 } else { -1 });
        if *count == 0 {
            self.counts.remove(&turn.0);
        }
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

    /// A writer added at the end of its priority pushes all that follows up a level. After a long
    /// run of writers, that is pushed far enough for the run to double: this gives the writer, what
    /// follows it, and the levels to make room for.
    pub fn headroom(&self, turn: WriterKey) -> Option<(Vertex, Vertex, usize)> {
        let mut from_here = self.writers.range(turn..);
        let (_, &writer) = from_here.next()?;
        let (next, run) = match from_here.next() {
            None => (self.end, self.writers.len()),
            Some((&(priority, _), _)) if priority == turn.0 => return None,
            Some((_, &next)) => (next, *self.counts.get(&turn.0)?),
        };
        (run >= 16).then_some((writer, next, run))
    }
}
