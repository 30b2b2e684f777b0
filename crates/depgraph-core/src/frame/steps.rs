//! Which fixed steps tick together.
//!
//! Two steps are *linked* if one depends on the other with no node between them. Their ticks must
//! interleave, so each is postponed until all else that it waits for has run.

use alloc::vec::Vec;

use crate::edit::Model;
use crate::order::{Kind, Way};
use crate::plan::{Flags, Group, Scope};
use crate::storage::{BitSet, Vertex};

#[derive(Default)]
pub(super) struct Steps {
    /// Those that are about to tick, in their order.
    pub ready: Vec<Vertex>,
    linked: BitSet,
    /// The layout's revision when those were found.
    revision: u64,
    search: Search,
}

#[derive(Default)]
struct Search {
    stack: Vec<Vertex>,
    seen: BitSet,
}

impl Search {
    /// Visits the nodes and groups on which a step depends, directly or through hidden vertices.
    fn visit_inputs(&mut self, model: &Model, step: Vertex, mut visit: impl FnMut(Vertex, Flags)) {
        self.seen.clear();
        self.stack.push(step);
        while let Some(vertex) = self.stack.pop() {
            for input in model.schedule.layout.order.neighbours(vertex, Way::Backward, Kind::ORDER)
            {
                let flags = model.schedule.status.flags(input);
                if !flags.contains(Flags::HIDDEN) {
                    visit(input, flags);
                } else if !self.seen.contains(input.index()) {
                    self.seen.add(input.index());
                    self.stack.push(input);
                }
            }
        }
    }
}

impl Steps {
    pub fn is_linked(&mut self, model: &Model, step: Vertex) -> bool {
        if model.accumulators.len() < 2 {
            return false;
        }
        let revision = model.schedule.layout.revision();
        if core::mem::replace(&mut self.revision, revision) != revision {
            self.linked.clear();
            for &later in model.accumulators.keys() {
                self.search.visit_inputs(model, later, |input, flags| {
                    if flags.contains(Flags::STEP) {
                        [input, later].into_iter().for_each(|it| self.linked.add(it.index()));
                    }
                });
            }
        }
        self.linked.contains(step.index())
    }

    /// Lists the postponed steps that wait for nothing but each other.
    pub fn find_ready(&mut self, model: &Model, scope: Scope<'_>) {
        let (layout, status) = (&model.schedule.layout, &model.schedule.status);
        let is_waiting = |vertex| {
            status.flags(vertex).contains(Flags::POSTPONED)
                && !layout.is_done(vertex)
                && layout.seat(vertex).is_some_and(|seat| scope.contains(seat.position as usize))
        };
        let key = |&step: &Vertex| layout.rank(step, Group::ROOT);
        self.ready.extend(model.accumulators.keys().filter(|&&step| is_waiting(step)));
        self.ready.sort_unstable_by_key(key);
        let mut count = 0;
        for index in 0..self.ready.len() {
            let (step, mut is_ready) = (self.ready[index], true);
            self.search.visit_inputs(model, step, |input, _| {
                is_ready &= !is_waiting(input)
                    || self.ready[..count].binary_search_by_key(&key(&input), key).is_ok();
            });
            self.ready[count] = step;
            count += usize::from(is_ready);
        }
        self.ready.truncate(count);
    }
}
