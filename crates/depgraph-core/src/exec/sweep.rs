//! One pass up the levels of the graph or of a fixed step.

use super::batch::{Batch, MAX_NODES, Outcome};
use super::cost::{self, Share, Timing};
use super::{runs::Runs, singles::Singles};
use crate::plan::{Flags, Group, Layout, Scope, Wave};
use crate::storage::{Vertex, ones};

/// What the layer above does once nodes have run, and before their dependents may.
pub(crate) trait Observer {
    /// Called for a vertex with [`Flags::WATCHED`].
    fn ran(&mut self, wave: &mut Wave<'_>, vertex: Vertex, outcome: Outcome);
    fn batch_finished(&mut self, wave: &mut Wave<'_>);
}

#[derive(Default)]
pub(crate) struct Sweep {
    group: Group,
    workers: usize,
    /// Counts sweeps; `None` when there is no clock.
    beat: Option<usize>,
    /// Whether it may pass unfinished nodes. That needs seats which agree with the edges.
    pub may_overtake: bool,
    /// The index in the ladder of the level that it is in.
    level: Option<usize>,
    /// A group at which the scan of this level stopped, until all before it has run.
    stop: Option<Vertex>,
    /// The position at which that scan goes on, or one that found no room for more singles.
    resume: Option<usize>,
    share: Share,
    runs: Runs,
    pinned_runs: Runs,
    batches_running: usize,
    singles: Singles,
}

impl Sweep {
    pub fn begin(&mut self, layout: &Layout, group: Group, workers: usize, has_clock: bool) {
        (self.group, self.workers, self.may_overtake) = (group, workers, workers > 1);
        (self.level, self.stop, self.resume, self.share) = Default::default();
        self.beat = has_clock.then(|| self.beat.unwrap_or(0).wrapping_add(1));
        self.make_room(layout);
    }

    /// While it stands at a step: goes on as with one worker, so that only the seats give the order.
    pub fn go_on_alone(&mut self) {
        (self.workers, self.may_overtake, self.share) = (1, false, Share::default());
    }

    /// Sizes the queues for the layout, which may have grown while the sweep stood at a step.
    pub fn make_room(&mut self, layout: &Layout) {
        self.runs.reserve(layout.positions());
        if self.workers > 1 || layout.nest.bound() > 1 {
            self.pinned_runs.reserve(layout.positions());
            self.singles.reserve(layout.order.bound());
        }
    }

    /// Fills `batch`, or says that nothing is ready for this worker.
    #[inline]
    pub fn take(
        &mut self,
        wave: &mut Wave<'_>,
        scope: Scope<'_>,
        batch: &mut Batch,
        is_caller: bool,
    ) -> bool {
        self.refill(wave, scope);
        if is_caller && self.pinned_runs.nodes() > 0 {
            batch.reset(None, self.share.timing);
            self.pinned_runs.cut(batch, MAX_NODES);
        } else if let Some(single) = self.singles.take(wave, is_caller) {
            let position = wave.layout.seat(single.vertex).map_or(0, |seat| seat.position as usize);
            batch
                .reset(Some(single), if self.beat.is_some() { Timing::Whole } else { Timing::Off });
            batch.push(position / 64, 1 << (position % 64));
            self.refill(wave, scope);
            return true;
        } else if self.runs.nodes() > 0
            && (is_caller || self.share.grain.is_some() || self.singles.costly_running > 0)
        {
            batch.reset(None, self.share.timing);
            self.runs.cut(batch, self.share.batch_size(self.runs.nodes(), self.workers));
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
        wave: &mut Wave<'_>,
        scope: Scope<'_>,
        batch: &Batch,
        observer: &mut impl Observer,
    ) {
        prefetch_bookkeeping(wave, batch);
        let mut changed = 0;
        for run in batch.runs() {
            changed |= run.nodes & !run.unchanged & !wave.status.planes[run.word].hidden;
            for bit in ones(run.nodes & wave.status.planes[run.word].reactive | run.failed) {
                settle(wave, run.word * 64 + bit, run.outcome(bit), observer);
            }
            for bit in ones(run.costly) {
                wave.status.set(
                    wave.layout,
                    wave.layout.occupant(run.word * 64 + bit),
                    Flags::COSTLY,
                    true,
                );
            }
        }
        observer.batch_finished(wave);

        let Some(single) = batch.single else {
            let group = wave.status.group(self.group);
            group.lap.changed |= changed != 0;
            self.batches_running -= 1;
            if let Some(level) = self.level.filter(|_| batch.timing != Timing::Off) {
                self.share.record(group.paces[level], batch);
                if self.is_out_of_runs() {
                    self.share.learn(&mut group.paces[level]);
                }
            }
            return;
        };
        wave.status.group(wave.layout.nest.home(single.vertex)).lap.changed |= changed != 0;
        if batch.timing != Timing::Off {
            let test = if single.costly { cost::stays_costly } else { cost::is_costly };
            wave.status.set(wave.layout, single.vertex, Flags::COSTLY, test(batch.elapsed));
        }
        self.singles.finish(wave, scope, single);
    }

    /// How many more workers the ready work could keep busy.
    #[inline]
    pub fn surplus(&self) -> usize {
        if self.share.grain.is_none() && self.singles.unfinished == 0 {
            return 0;
        }
        let batches = self.share.grain.map_or(0, |grain| self.runs.nodes().div_ceil(grain));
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
    fn refill(&mut self, wave: &mut Wave<'_>, scope: Scope<'_>) {
        while self.is_out_of_runs() && !self.singles.has_ready() {
            if self.singles.unfinished == 0 {
                self.singles.window.clear();
            } else if !self.can_overtake(wave) {
                return;
            }
            match self.stop {
                Some(step) if wave.status.flags(step).contains(Flags::STEP) => return,
                Some(group) => {
                    self.stop = None;
                    self.singles.start(wave, scope, group);
                }
                None => {
                    if self.resume.is_none() && !self.climb(wave, scope) {
                        return;
                    }
                    self.scan(wave, scope);
                }
            }
        }
    }

    /// Overtaking pays only while a costly node runs, and something further up is due.
    fn can_overtake(&mut self, wave: &mut Wave<'_>) -> bool {
        let above = self.level.map_or(0, |level| level + 1);
        self.may_overtake
            && self.singles.costly_running > 0
            && self.resume.is_none()
            && wave.status.group(self.group).due_levels.next(above).is_some()
            && self.singles.window.cover(wave, self.singles.unfinished)
    }

    /// Enters the next level that has something due or held.
    #[inline]
    fn climb(&mut self, wave: &mut Wave<'_>, scope: Scope<'_>) -> bool {
        let ladder = wave.layout.ladder(self.group);
        if let Some(index) = self.level {
            let seats = ladder.levels[index].seats.range();
            if wave.status.due.next(seats.start).is_none_or(|position| position >= seats.end) {
                wave.status.group(self.group).due_levels.remove(index);
            }
        }
        let due =
            wave.status.group(self.group).due_levels.next(self.level.map_or(0, |index| index + 1));
        let held = self.singles.window.next_level().map(|level| (level - ladder.base) as usize);
        let Some(index) = due.into_iter().chain(held).min() else { return false };
        let level = ladder.base + index as i32;
        // A fixed step runs alone, and its place must not depend on thread timing.
        if matches!(scope, Scope::Only(_, highest) if level > highest)
            || ladder.levels[index].steps > 0 && self.singles.unfinished > 0
        {
            return false;
        }
        // A scan that paused for room would meet its level's parked nodes again, once they had run.
        if self.singles.unfinished > 0
            && apart_in(wave, ladder.levels[index].seats.range()) > self.singles.room()
        {
            return false;
        }
        self.level = Some(index);
        self.singles.unfinished += self.singles.window.park(wave, level);
        true
    }

    /// Sorts the due seats of the current level into runs and singles, up to the first stop.
    #[inline]
    fn scan(&mut self, wave: &mut Wave<'_>, scope: Scope<'_>) {
        let (layout, index, shared) = (wave.layout, self.level.unwrap_or(0), self.workers > 1);
        let seats = layout.ladder(self.group).levels[index].seats.range();
        let mut from = self.resume.take().unwrap_or(seats.start);
        while from < seats.end && self.resume.is_none() {
            let candidates = if let Scope::Only(open, _) = scope { open } else { &wave.status.due };
            let Some(first) = candidates.next(from).filter(|&first| first < seats.end) else {
                break;
            };
            let word = first / 64;
            from = seats.end.min(word * 64 + 64);
            let in_range = (!0 << (first % 64)) & (!0 >> (word * 64 + 64 - from));
            let planes = wave.status.planes[word];
            let mut due = wave.status.due.word(word) & in_range & scope.word(word);

            for bit in ones(due & planes.apart) {
                let vertex = layout.occupant(word * 64 + bit);
                // With one worker a loop is a stop too, so that it runs just where the order says.
                if wave.status.flags(vertex).intersects(if shared {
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
                } else if shared && planes.skip >> bit & 1 == 0 {
                    due &= !(1 << bit);
                    self.singles.start(wave, scope, vertex);
                }
            }
            let pinned = if shared { planes.pinned } else { 0 };
            self.runs.push(word, due & !planes.skip & !pinned);
            self.pinned_runs.push(word, due & !planes.skip & pinned);
        }
        if shared {
            let pace = wave.status.group(self.group).paces[index];
            let beat = self.beat.map(|beat| beat.wrapping_add(index));
            if self.share.suits_again(pace, self.runs.nodes(), beat) {
                return;
            }
            let hint = |position| wave.status.costs.get_or_default(layout.occupant(position));
            let guess = || cost::typical(self.runs.samples().map(hint));
            self.share = Share::choose(pace, self.runs.nodes(), guess, beat);
        }
    }
}

/// At least as many as there are due groups and costly nodes among these seats.
fn apart_in(wave: &Wave<'_>, seats: core::ops::Range<usize>) -> usize {
    let count =
        |word: usize| (wave.status.planes[word].apart & wave.status.due.word(word)).count_ones();
    (seats.start / 64..seats.end.div_ceil(64)).map(count).sum::<u32>() as usize
}

/// Waking a node's dependents misses the cache twice in a row. Two passes ahead of it let the
/// misses of a whole batch overlap.
#[inline]
fn prefetch_bookkeeping(wave: &Wave<'_>, batch: &Batch) {
    let for_each_reactive = |visit: &dyn Fn(Vertex)| {
        for run in batch.runs() {
            for bit in ones(run.nodes & wave.status.planes[run.word].reactive) {
                visit(wave.layout.occupant(run.word * 64 + bit));
            }
        }
    };
    for_each_reactive(&|vertex| wave.layout.order.prefetch(vertex));
    for_each_reactive(&|vertex| wave.prefetch_spread(vertex));
}

/// The bookkeeping for one node that ran. A failure counts as a change, since its writes stand.
#[inline]
fn settle(wave: &mut Wave<'_>, position: usize, outcome: Outcome, observer: &mut impl Observer) {
    let vertex = wave.layout.occupant(position);
    let flags = wave.status.flags(vertex);
    if outcome == Outcome::Failed {
        wave.doom(vertex);
    } else if flags.contains(Flags::ON_CHANGE) {
        wave.status.due.remove(position);
    }
    if outcome != Outcome::Unchanged && flags.contains(Flags::WAKES) {
        wave.spread(vertex);
    }
    if flags.contains(Flags::WATCHED) {
        observer.ran(wave, vertex, outcome);
    }
}
