//! One pass up the levels of the graph or of a fixed step.

use super::batch::{Batch, MAX_NODES, Outcome, Report};
use super::cost::{self, Batching, Timing};
use super::{runs::Runs, singles::Singles};
use crate::plan::{Flags, Group, Layout, Propagation, Scope};
use crate::storage::{Vertex, ones};

/// What the layer above does once nodes have run, and before their dependents may.
pub(crate) trait Observer {
    /// Called for a vertex with [`Flags::WATCHED`].
    fn ran(&mut self, propagation: &mut Propagation<'_>, vertex: Vertex, outcome: Outcome);
    /// Called for the users of parts in a word of seats that may have woken others, or that go to sleep.
    fn used_parts(
        &mut self,
        propagation: &mut Propagation<'_>,
        word: usize,
        may_wake: u64,
        sleep: u64,
    );
    fn batch_finished(&mut self, propagation: &mut Propagation<'_>);
}

#[derive(Default)]
pub(crate) struct Sweep {
    group: Group,
    workers: usize,
    /// Counts sweeps; `None` when there is no clock.
    counter: Option<usize>,

    /// The index among the group's levels of the level that it is in.
    level: Option<usize>,
    /// A group at which the scan of this level stopped, until all before it has run.
    stop: Option<Vertex>,
    /// The position at which that scan goes on, or one that found no room for more singles.
    resume: Option<usize>,
    batching: Batching,
    runs: Runs,
    pinned_runs: Runs,
    batches_running: usize,
    singles: Singles,
}

impl Sweep {
    pub fn begin(&mut self, layout: &Layout, group: Group, workers: usize, has_clock: bool) {
        (self.group, self.workers) = (group, workers);
        (self.level, self.stop, self.resume, self.batching) = Default::default();
        self.counter = has_clock.then(|| self.counter.unwrap_or(0).wrapping_add(1));
        self.runs.reserve(layout.positions());
        if self.workers > 1 || layout.groups.bound() > 1 {
            self.pinned_runs.reserve(layout.positions());
            self.singles.reserve(layout.order.bound());
        }
    }

    /// Fills `batch`, or says that nothing is ready for this worker.
    #[inline]
    pub fn take(
        &mut self,
        propagation: &mut Propagation<'_>,
        scope: Scope<'_>,
        batch: &mut Batch,
        is_caller: bool,
    ) -> bool {
        self.refill(propagation, scope);
        if is_caller && self.pinned_runs.nodes() > 0 {
            batch.reset(None, self.batching.timing);
            self.pinned_runs.cut(batch, &propagation.status.masks, MAX_NODES);
        } else if let Some(single) = self.singles.take(propagation, is_caller) {
            let position =
                propagation.layout.seat(single.vertex).map_or(0, |seat| seat.position as usize);
            batch.reset(
                Some(single),
                if self.counter.is_some() { Timing::Whole } else { Timing::Off },
            );
            batch.push(position / 64, 1 << (position % 64), &Default::default());
            self.refill(propagation, scope);
            return true;
        } else if self.runs.nodes() > 0
            && (is_caller || self.batching.grain.is_some() || self.singles.costly_running > 0)
        {
            batch.reset(None, self.batching.timing);
            let size = self.batching.batch_size(self.runs.nodes(), self.workers);
            let masks = &propagation.status.masks;
            if is_caller || !self.runs.cut_back(batch, masks, size) {
                self.runs.cut(batch, masks, size);
            }
        } else {
            return false;
        }
        self.batches_running += 1;
        true
    }

    /// Takes back a batch that has run.
    #[inline]
    pub fn finish(
        &mut self,
        propagation: &mut Propagation<'_>,
        scope: Scope<'_>,
        batch: &Batch,
        observer: &mut impl Observer,
    ) {
        prefetch_bookkeeping(propagation, batch);
        let mut changed = 0;
        for run in batch.runs() {
            changed |= (run.nodes & !run.unchanged | run.failed)
                & !propagation.status.masks[run.word].hidden;
            let masks = &propagation.status.masks[run.word];
            let sleepers = run.nodes & masks.on_change & !run.stays_due;
            let sleeping_users = sleepers & masks.uses_parts & !run.failed;
            let maybe_timed = if propagation.status.has_timed() { run.stays_due } else { 0 };
            let singly = run.nodes & masks.reactive | run.failed | maybe_timed;
            if sleepers & !singly != 0 {
                propagation.status.due.remove_word(run.word, sleepers & !singly);
            }
            for bit in ones(singly) {
                settle(propagation, run.word * 64 + bit, run.report(bit), observer);
            }
            if run.may_wake | sleeping_users != 0 {
                observer.used_parts(propagation, run.word, run.may_wake, sleeping_users);
            }
            for bit in ones(run.costly) {
                propagation.status.set(
                    propagation.layout,
                    propagation.layout.occupant(run.word * 64 + bit),
                    Flags::COSTLY,
                    true,
                );
            }
        }
        observer.batch_finished(propagation);

        let Some(single) = batch.single else {
            let group = propagation.status.group(self.group);
            group.progress.changed |= changed != 0;
            self.batches_running -= 1;
            if let Some(level) = self.level.filter(|_| batch.timing != Timing::Off) {
                self.batching.record(group.times[level], batch);
                if self.is_out_of_runs() {
                    self.batching.learn(&mut group.times[level]);
                }
            }
            return;
        };
        propagation.status.group(propagation.layout.groups.home(single.vertex)).progress.changed |=
            changed != 0;
        if batch.timing != Timing::Off {
            let test = if single.costly { cost::stays_costly } else { cost::is_costly };
            propagation.status.set(
                propagation.layout,
                single.vertex,
                Flags::COSTLY,
                test(batch.elapsed),
            );
        }
        self.singles.finish(propagation, scope, single);
    }

    /// How many more workers the ready work could keep busy.
    #[inline]
    pub fn surplus(&self) -> usize {
        if self.batching.grain.is_none() && self.singles.unfinished == 0 {
            return 0;
        }
        let batches = self.batching.grain.map_or(0, |grain| self.runs.nodes().div_ceil(grain));
        let has_ready = self.runs.nodes() > 0 || self.singles.has_ready();
        (batches + self.singles.surplus())
            .max(usize::from(has_ready && self.singles.costly_running > 0))
    }

    /// Whether every batch has been handed back.
    #[inline]
    pub fn is_quiet(&self) -> bool {
        self.batches_running == 0 && self.singles.running == 0
    }

    /// Once the sweep is quiet and has nothing to give: the fixed step that it stands at, if any.
    pub fn take_step(&mut self) -> Option<Vertex> {
        self.stop.take()
    }

    /// Whether all the cheap nodes that were found have run.
    #[inline]
    fn is_out_of_runs(&self) -> bool {
        self.runs.nodes() + self.pinned_runs.nodes() + self.batches_running == 0
    }

    /// Moves on until there is work, or until moving on must wait for work that is out.
    #[inline]
    fn refill(&mut self, propagation: &mut Propagation<'_>, scope: Scope<'_>) {
        while self.is_out_of_runs() && !self.singles.has_ready() {
            if self.singles.unfinished == 0 {
                self.singles.window.clear();
            } else if !self.can_overtake(propagation) {
                return;
            }
            match self.stop {
                Some(step) if propagation.status.flags(step).contains(Flags::STEP) => return,
                Some(group) => {
                    self.stop = None;
                    self.singles.start(propagation, scope, group);
                }
                None => {
                    if self.resume.is_none() && !self.climb(propagation, scope) {
                        return;
                    }
                    self.scan(propagation, scope);
                }
            }
        }
    }

    /// Overtaking pays only while a costly node runs, and something further up is due.
    fn can_overtake(&mut self, propagation: &mut Propagation<'_>) -> bool {
        let above = self.level.map_or(0, |level| level + 1);
        self.singles.costly_running > 0
            && self.resume.is_none()
            && propagation.status.group(self.group).due_levels.next(above).is_some()
            && self.singles.window.cover(propagation, self.singles.unfinished)
    }

    /// Enters the next level that has something due or held.
    #[inline]
    fn climb(&mut self, propagation: &mut Propagation<'_>, scope: Scope<'_>) -> bool {
        let levels = propagation.layout.levels(self.group);
        if let Some(index) = self.level {
            let seats = levels.list[index].seats.range();
            if propagation.status.due.next(seats.start).is_none_or(|position| position >= seats.end)
            {
                propagation.status.group(self.group).due_levels.remove(index);
            }
        }
        let due = propagation
            .status
            .group(self.group)
            .due_levels
            .next(self.level.map_or(0, |index| index + 1));
        let held = self.singles.window.next_level().map(|level| (level - levels.base) as usize);
        let Some(index) = due.into_iter().chain(held).min() else { return false };
        let level = levels.base + index as i32;
        // A fixed step runs alone, and its place must not depend on thread timing.
        if matches!(scope, Scope::Only(_, highest) if level > highest)
            || levels.list[index].steps > 0 && self.singles.unfinished > 0
        {
            return false;
        }
        // A scan that paused for room would meet its level's parked nodes again, once they had run.
        if self.singles.unfinished > 0
            && apart_in(propagation, levels.list[index].seats.range()) > self.singles.room()
        {
            return false;
        }
        self.level = Some(index);
        self.singles.unfinished += self.singles.window.park(propagation, level);
        true
    }

    /// Sorts the due seats of the current level into runs and singles, up to the first stop.
    #[inline]
    fn scan(&mut self, propagation: &mut Propagation<'_>, scope: Scope<'_>) {
        let (layout, index, shared) =
            (propagation.layout, self.level.unwrap_or(0), self.workers > 1);
        let seats = layout.levels(self.group).list[index].seats.range();
        let mut from = self.resume.take().unwrap_or(seats.start);
        while from < seats.end && self.resume.is_none() {
            let candidates =
                if let Scope::Only(open, _) = scope { open } else { &propagation.status.due };
            let Some(first) = candidates.next(from).filter(|&first| first < seats.end) else {
                break;
            };
            let word = first / 64;
            from = seats.end.min(word * 64 + 64);
            let in_range = (!0 << (first % 64)) & (!0 >> (word * 64 + 64 - from));
            let masks = propagation.status.masks[word];
            let mut due = propagation.status.due.word(word) & in_range & scope.word(word);

            for bit in ones(due & masks.apart) {
                let vertex = layout.occupant(word * 64 + bit);
                // With one worker a loop is a stop too, so that it runs just where the order says.
                if propagation.status.flags(vertex).intersects(if shared {
                    Flags::STEP
                } else {
                    Flags::GROUP
                }) {
                    (self.stop, self.resume) = (Some(vertex), Some(word * 64 + bit + 1));
                    due &= (1 << bit) - 1;
                    break;
                } else if shared && self.singles.room() == 0 {
                    self.resume = Some(word * 64 + bit);
                    due &= (1 << bit) - 1;
                    break;
                } else if shared && masks.skip >> bit & 1 == 0 {
                    due &= !(1 << bit);
                    self.singles.start(propagation, scope, vertex);
                }
            }
            let pinned = if shared { masks.pinned } else { 0 };
            self.runs.push(word, due & !masks.skip & !pinned);
            self.pinned_runs.push(word, due & !masks.skip & pinned);
        }
        if shared {
            let time = propagation.status.group(self.group).times[index];
            let counter = self.counter.map(|counter| counter.wrapping_add(index));
            if self.batching.suits_again(time, self.runs.nodes(), counter) {
                return;
            }
            let hint =
                |position| propagation.status.costs.get_or_default(layout.occupant(position));
            let guess = || cost::typical(self.runs.samples().map(hint));
            self.batching = Batching::choose(time, self.runs.nodes(), guess, counter);
        }
    }
}

/// At least as many as there are due groups and costly nodes among these seats.
fn apart_in(propagation: &Propagation<'_>, seats: core::ops::Range<usize>) -> usize {
    let count = |word: usize| {
        (propagation.status.masks[word].apart & propagation.status.due.word(word)).count_ones()
    };
    (seats.start / 64..seats.end.div_ceil(64)).map(count).sum::<u32>() as usize
}

/// Waking a node's dependents misses the cache twice in a row. Two passes ahead of it let the
/// misses of a whole batch overlap.
#[inline]
fn prefetch_bookkeeping(propagation: &Propagation<'_>, batch: &Batch) {
    let for_each_reactive = |visit: &dyn Fn(Vertex)| {
        for run in batch.runs() {
            for bit in ones(run.nodes & propagation.status.masks[run.word].reactive) {
                visit(propagation.layout.occupant(run.word * 64 + bit));
            }
        }
    };
    for_each_reactive(&|vertex| propagation.layout.order.prefetch(vertex));
    for_each_reactive(&|vertex| propagation.prefetch_spread(vertex));
}

/// The bookkeeping for one node that ran. A failure counts as a change, since its writes stand.
#[inline]
fn settle(
    propagation: &mut Propagation<'_>,
    position: usize,
    report: Report,
    observer: &mut impl Observer,
) {
    let vertex = propagation.layout.occupant(position);
    let (flags, outcome) = (propagation.status.flags(vertex), report.outcome());
    let sleeps =
        flags.contains(Flags::ON_CHANGE) && !report.intersects(Report::FAILED | Report::STAYS_DUE);
    if outcome == Outcome::Failed {
        propagation.skip_dependents(vertex);
    } else if sleeps || report.contains(Report::STAYS_DUE) && propagation.status.is_timed(vertex) {
        propagation.status.due.remove(position);
    }
    if outcome != Outcome::Unchanged && flags.contains(Flags::WAKES) {
        propagation.spread(vertex);
    }
    if flags.contains(Flags::WATCHED) {
        observer.ran(propagation, vertex, outcome);
    }
}
