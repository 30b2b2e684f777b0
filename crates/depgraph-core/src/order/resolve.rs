//! Restoring the levels after edges were linked, or finding the cycle that forbids it.

use alloc::{vec, vec::Vec};
use core::mem::{replace, take};

use super::shift::{Progress, Shift};
use super::{Kind, Order, Way, sort::sort};
use crate::storage::Vertex;

/// Raising keeps each vertex at its depth and lowering does not, so raising starts this far ahead.
const HEAD_START: usize = 16;

#[derive(Default)]
pub(super) struct Repair {
    /// Edges that did not go up a level when they were linked.
    pub pending: Vec<(Vertex, Vertex)>,
    /// This many of them were linked before the last unlink.
    pub may_be_gone: usize,
    /// Each change of level since the last commit, with the level before it.
    moved: Vec<(Vertex, i32)>,
    raise: Shift,
    lower: Shift,
}

impl Order {
    /// Moves vertices until every edge goes up, or returns a cycle with the levels as they were.
    ///
    /// Each edge moves the smaller side. Once that has cost as much as one pass over the whole
    /// graph, such a pass finishes the job, which keeps any batch linear.
    #[inline]
    pub fn resolve(&mut self) -> Result<(), Vec<Vertex>> {
        match self.repair.pending[..] {
            [] => Ok(()),
            // The usual case, a new node that gets an input, needs no search.
            [(from, to)]
                if self.repair.may_be_gone == 0 && self.links(to, Way::Forward).is_empty() =>
            {
                let level = self.level(from) + 1;
                self.repair.moved.push((to, replace(&mut self.slots[to].level, level)));
                self.repair.pending.clear();
                Ok(())
            }
            _ => self.resolve_pending(),
        }
    }

    fn resolve_pending(&mut self) -> Result<(), Vec<Vertex>> {
        let mut repair = take(&mut self.repair);
        let (mut spent, budget) = (0, 64 + self.bound() + self.edge_count);
        let mut result = Ok(());
        for index in 0..repair.pending.len() {
            let (from, to) = repair.pending[index];
            if self.level(from) < self.level(to)
                || index < repair.may_be_gone && self.ordering(from, to).is_none()
            {
                continue;
            }
            if spent > budget {
                result = self.raise_all(&mut repair);
                break;
            }
            result = self.shift_apart(&mut repair, from, to).map(|steps| spent += steps);
            if result.is_err() {
                break;
            }
        }
        if result.is_err() {
            while let Some((vertex, level)) = repair.moved.pop() {
                self.slots[vertex].level = level;
            }
        }
        self.repair = repair;
        self.forget_pending();
        result
    }

    /// For after a rollback, when the edges are the old ones again.
    pub fn forget_pending(&mut self) {
        self.repair.pending.clear();
        self.repair.pending.shrink_to(1024);
        self.repair.may_be_gone = 0;
    }

    /// Raises a vertex to `level` or above, with all that follows it.
    pub fn raise(&mut self, vertex: Vertex, level: i32) {
        if self.level(vertex) < level {
            let mut repair = take(&mut self.repair);
            repair.raise.start(self, Way::Forward, vertex, level);
            while let Progress::Going = repair.raise.step(self, Way::Forward, None) {}
            self.move_all(repair.raise.moves(Way::Forward), &mut repair.moved);
            self.repair = repair;
        }
    }

    /// Ends an edit: appends the vertices that changed level, in a reproducible order.
    #[inline]
    pub fn commit(&mut self, moved: &mut Vec<Vertex>) {
        self.spread.add_edit();
        if self.repair.moved.is_empty() {
            return;
        }
        for (vertex, _) in self.repair.moved.drain(..) {
            self.spread.add_move(self.slots[vertex].level);
            moved.push(vertex);
        }
        self.repair.moved.shrink_to(1024);
    }

    /// Raises what follows `to` and lowers what precedes `from` in turn, and keeps whichever
    /// ends first. Returns the steps taken.
    fn shift_apart(
        &mut self,
        repair: &mut Repair,
        from: Vertex,
        to: Vertex,
    ) -> Result<usize, Vec<Vertex>> {
        if from == to {
            return Err(vec![to]);
        }
        repair.raise.start(self, Way::Forward, to, self.level(from) + 1);
        repair.lower.start(self, Way::Backward, from, self.level(to) - 1);
        let mut steps = 0;
        loop {
            steps += 1;
            // Two calls, so that each is compiled for its own way.
            let (progress, shift, way, goal) = if steps <= HEAD_START || steps % 2 == 0 {
                (
                    repair.raise.step(self, Way::Forward, Some(from)),
                    &repair.raise,
                    Way::Forward,
                    from,
                )
            } else {
                (repair.lower.step(self, Way::Backward, Some(to)), &repair.lower, Way::Backward, to)
            };
            match progress {
                Progress::Going => {}
                Progress::Done => {
                    self.move_all(shift.moves(way), &mut repair.moved);
                    return Ok(steps);
                }
                Progress::Cycle => {
                    let mut cycle: Vec<_> = [goal].into_iter().chain(shift.trail()).collect();
                    if way == Way::Forward {
                        cycle.reverse();
                    }
                    return Err(cycle);
                }
            }
        }
    }

    fn raise_all(&mut self, repair: &mut Repair) -> Result<(), Vec<Vertex>> {
        let vertex = |index: usize| Vertex(index as u32);
        let successors =
            |index| self.neighbours(vertex(index), Way::Forward, Kind::ORDER).map(Vertex::index);
        let sorted = sort(self.bound(), successors)
            .map_err(|cycle| cycle.into_iter().map(vertex).collect::<Vec<_>>())?;
        let first = repair.moved.len();
        for current in sorted.into_iter().map(vertex) {
            let inputs = self.neighbours(current, Way::Backward, Kind::ORDER);
            let lowest = inputs.map(|input| self.level(input) + 1).max();
            let raised = lowest.filter(|&level| level > self.level(current));
            self.move_all(raised.map(|level| (current, level)), &mut repair.moved);
        }
        repair.moved[first..].sort_by_key(|&(vertex, _)| self.born(vertex));
        Ok(())
    }

    fn move_all(
        &mut self,
        moves: impl IntoIterator<Item = (Vertex, i32)>,
        log: &mut Vec<(Vertex, i32)>,
    ) {
        for (vertex, level) in moves {
            log.push((vertex, replace(&mut self.slots[vertex].level, level)));
        }
    }
}
