//! Why each vertex is due. It is kept only while frames are recorded.

use super::Propagation;
use crate::base::capture::Reason;
use crate::order::{Kind, Way};
use crate::storage::{Table, Vertex};

/// The two vertices are given by their rank in creation, which outlives them; zero for none.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Cause {
    pub reason: Reason,
    pub by: u64,
    pub through: u64,
}

pub(crate) type Causes = Table<Cause>;

impl Propagation<'_> {
    /// Goes beside a wake. The first cause stays until the vertex runs.
    #[inline]
    pub fn record_cause(
        &mut self,
        vertex: Vertex,
        reason: Reason,
        by: Option<Vertex>,
        through: Option<Vertex>,
    ) {
        if self.status.causes.is_some() {
            let born = |vertex: Option<Vertex>| vertex.map_or(0, |it| self.layout.order.born(it));
            self.give_cause(vertex, Cause { reason, by: born(by), through: born(through) });
        }
    }

    /// Goes beside a spread.
    #[inline]
    pub fn record_cause_of_dependents(
        &mut self,
        vertex: Vertex,
        by: Option<Vertex>,
        through: Option<Vertex>,
    ) {
        if self.status.causes.is_some() {
            for dependent in self.layout.order.neighbours(vertex, Way::Forward, Kind::CHANGE) {
                self.record_cause(dependent, Reason::Changed, by, through);
            }
        }
    }

    #[inline]
    pub fn give_cause(&mut self, vertex: Vertex, cause: Cause) {
        // Nothing else wakes a node that has a rate.
        let counts = matches!(cause.reason, Reason::Timed | Reason::Marked | Reason::Retried)
            || !self.status.is_timed(vertex);
        if let Some(causes) = self.status.causes.as_mut().filter(|_| counts)
            && causes.get_or_default(vertex).reason == Reason::Earlier
        {
            causes.put(vertex, cause);
        }
    }

    #[inline]
    pub fn take_cause(&mut self, vertex: Vertex) -> Cause {
        let Some(causes) = &mut self.status.causes else { return Cause::default() };
        let cause = causes.get_or_default(vertex);
        causes.put_sparingly(vertex, Cause::default());
        cause
    }
}
