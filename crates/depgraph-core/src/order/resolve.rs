//! Restoring the levels after edges were linked, or finding the cycle that forbids it.

use alloc::{vec, vec::Vec};
use core::mem::{replace, take};

use super::shift::{Progress, Shift};
use super::{Kind, Order, Way, sort::sort};
use crate::storage::Vertex;

/// Raising keeps each vertex at its depth and lowering does not, so raising starts this far ahead.
const HEAD_START: usize = 16;
/// In a large graph, a search of more steps than this is worth shortening, and so is the next one.
const LONG: usize = 64;

#[derive(Clone, Default)]
pub(super) struct Repair {
    /// Edges that did not go up a level when they were linked.
    pub pending: Vec<(Vertex, Vertex)>,
    /// This many of them were linked before the last unlink.
    pub may_be_gone: usize,
    /// Each change of level since the last commit, with the level before it.
    moved: Vec<(Vertex, i32)>,
    raise: Shift,
    lower: Shift,
    halfway: Shift,
}

impl Order {
    /// Moves vertices until every edge goes up, or returns a cycle with the levels as they were. It
    /// can then be asked again, once an edge has been dropped.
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
        result.inspect(|()| self.forget_pending())
    }

    /// For after a rollback, when the edges are the old ones again.
    pub fn forget_pending(&mut self) {
        self.repair.pending.clear();
        self.repair.pending.shrink_to(1024);
        self.repair.may_be_gone = 0;
    }

    /// In a large graph, lowers a vertex to just above its inputs, so that any room lies ahead of it.
    pub fn sink(&mut self, vertex: Vertex) {
        let inputs =
            self.neighbours(vertex, Way::Backward, Kind::ORDER).take_while(|_| self.is_large());
        let level = inputs.map(|input| self.level(input) + 1).max();
        if let Some(level) = level.filter(|&level| level < self.level(vertex)) {
            self.repair.moved.push((vertex, replace(&mut self.slots[vertex].level, level)));
        }
    }

    /// Raises a vertex to `level` or above, with all that follows it. In a large graph it does
    /// nothing if that would cost far more than the levels gained are worth.
    pub fn raise(&mut self, vertex: Vertex, level: i32) {
        if self.level(vertex) < level {
            let mut repair = take(&mut self.repair);
            repair.raise.start(self, Way::Forward, vertex, level);
            let gain = (level - self.level(vertex)) as usize;
            let budget = if self.is_large() { LONG + 16 * gain } else { usize::MAX };
            if repair.raise.finish(self, None, budget) {
                self.move_all(repair.raise.moves(Way::Forward), &mut repair.moved);
            }
            self.repair = repair;
        }
    }

    /// Ends an edit: appends the vertices that changed level, in a reproducible order.
    #[inline]
    pub fn commit(&mut self, moved: &mut Vec<Vertex>) {
        self.drift.add_edit(self.repair.moved.len());
        if self.repair.moved.is_empty() {
            return;
        }
        for index in 0..self.repair.moved.len() {
            let (vertex, _) = self.repair.moved[index];
            self.note_move(vertex);
            moved.push(vertex);
        }
        self.repair.moved.clear();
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
        self.start_shifts(repair, from, to);
        let (mut steps, mut may_split) = (0, self.is_large());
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
                Progress::Going if steps > LONG && may_split => {
                    let (raised, lowered) =
                        (repair.raise.frontier(self), repair.lower.frontier(self));
                    if raised > lowered {
                        may_split = false;
                        self.raise_halfway(repair, (from, to), lowered.midpoint(raised) + 1, steps);
                    }
                }
                Progress::Going => {}
                Progress::Done => {
                    self.move_all(shift.moves(way), &mut repair.moved);
                    if steps > LONG && self.is_large() {
                        self.drift.searched += steps;
                        self.make_room(shift, way, steps, &mut repair.moved);
                    }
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

    #[inline(always)]
    fn start_shifts(&self, repair: &mut Repair, from: Vertex, to: Vertex) {
        repair.raise.start(self, Way::Forward, to, self.level(from) + 1);
        repair.lower.start(self, Way::Backward, from, self.level(to) - 1);
    }

    /// What a push moves can grow exponentially with its distance, so two short ones beat a long
    /// one. This raises `to` to the level at which the searches met after `steps`, if that is about
    /// as cheap, and starts them again.
    #[cold]
    fn raise_halfway(
        &mut self,
        repair: &mut Repair,
        (from, to): (Vertex, Vertex),
        level: i32,
        steps: usize,
    ) {
        if self.level(to) < level && level <= self.level(from) {
            repair.halfway.start(self, Way::Forward, to, level);
            if repair.halfway.finish(self, Some(from), 4 * steps) {
                self.move_all(repair.halfway.moves(Way::Forward), &mut repair.moved);
                self.start_shifts(repair, from, to);
            }
        }
    }

    /// A chain or a hub that is pushed once is likely to be pushed again, so it goes on to the
    /// middle of the room ahead, by at most as many levels as its search took `steps`.
    #[cold]
    fn make_room(&mut self, shift: &Shift, way: Way, steps: usize, log: &mut Vec<(Vertex, i32)>) {
        let levels = || shift.moves(way).map(|(_, level)| level);
        let span = levels().max().unwrap_or(0) - levels().min().unwrap_or(0) + 1;
        if levels().count() > 2 * span as usize {
            return;
        }
        let mut moved: Vec<_> = shift.moves(way).map(|(vertex, _)| vertex).collect();
        moved.sort_unstable();
        let mut room = steps.min(self.bound() / 16) as i32;
        for (vertex, level) in shift.moves(way) {
            for other in self.neighbours(vertex, way, Kind::ORDER) {
                let distance = way.orient(self.level(other) - level);
                if distance > 0 && moved.binary_search(&other).is_err() {
                    room = room.min(distance);
                }
            }
        }
        if room > 1 {
            self.move_all(shift.moves(way).map(|it| (it.0, it.1 + way.orient(room / 2))), log);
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
