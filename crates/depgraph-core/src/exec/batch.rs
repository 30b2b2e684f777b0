//! The seats that one worker runs without looking at the schedule again.

use core::ops::Range;

use super::cost::{self, Timing};
use crate::plan::SeatMasks;
use crate::storage::{Vertex, low_bits, ones, prefetch};

/// How many nodes ahead user data is prefetched.
const AHEAD: usize = 12;
/// More than full words need, so that a sparse batch still has enough nodes to prefetch among.
pub(super) const MAX_RUNS: usize = 48;
/// For how many nodes at a time the parts that they declare are prefetched.
const PREFETCHED: usize = 6;
pub(super) const MAX_NODES: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    Changed,
    Unchanged,
    Failed,
}

bitflags::bitflags! {
    /// What a node says about its run. An empty report means that it changed something.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Report: u8 {
        /// It changed nothing.
        const UNCHANGED = 1;
        /// It failed.
        const FAILED = 1 << 1;
        /// It wrote something that a sleeping node may be waiting for, so the observer must hear.
        const MAY_WAKE = 1 << 2;
        /// It is an on-change node that asks to run in the next frame too.
        const STAYS_DUE = 1 << 3;
        /// It is a kernel that has no more work, and asks to be removed.
        const FINISHED = 1 << 4;
        /// It is a kernel that needs an edit of its attachment before its dependents run.
        const EDITS = 1 << 5;
        /// It has queued an edit that must come before its later writes.
        const QUEUED = 1 << 6;
        /// A call of its was refused, and the frame has heard.
        const REFUSED = 1 << 7;
    }
}

impl Report {
    pub(crate) fn outcome(self) -> Outcome {
        match (self.contains(Self::FAILED), self.contains(Self::UNCHANGED)) {
            (true, _) => Outcome::Failed,
            (false, true) => Outcome::Unchanged,
            (false, false) => Outcome::Changed,
        }
    }
}

/// Some of 64 adjacent seats, and what became of them.
#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    pub word: usize,
    pub nodes: u64,
    pub kernels: u64,
    /// The closures that declare parts.
    pub part_users: u64,
    pub unchanged: u64,
    pub failed: u64,
    pub may_wake: u64,
    pub stays_due: u64,
    pub costly: u64,
}

impl Run {
    pub fn report(&self, bit: usize) -> Report {
        let flag = |mask: u64, flag| if mask >> bit & 1 != 0 { flag } else { Report::empty() };
        flag(self.unchanged, Report::UNCHANGED)
            | flag(self.failed, Report::FAILED)
            | flag(self.stays_due, Report::STAYS_DUE)
    }

    /// In the order of a report's bits.
    #[inline]
    fn masks(&mut self) -> [&mut u64; 4] {
        [&mut self.unchanged, &mut self.failed, &mut self.may_wake, &mut self.stays_due]
    }

    #[inline]
    fn record(&mut self, seats: u64, report: Report) {
        for (mask, at) in self.masks().into_iter().zip(0..) {
            *mask |= seats & u64::from(report.bits() >> at & 1).wrapping_neg();
        }
    }

    /// Takes a report for each kernel.
    #[inline]
    fn record_kernels(&mut self, reports: &[Report]) {
        if reports.iter().fold(true, |is_alike, &report| is_alike & (report == reports[0])) {
            return self.record(self.kernels, reports[0]);
        }
        let mut bytes = [0; 64];
        ones(self.kernels).zip(reports).for_each(|(bit, report)| bytes[bit % 64] = report.bits());
        let eights = bytes.as_chunks().0.iter().map(|&eight| u64::from_le_bytes(eight));
        for (eight, first) in eights.zip((0..).step_by(8)).filter(|it| it.0 != 0) {
            for (mask, at) in self.masks().into_iter().zip(0..) {
                *mask |= low_bits(eight >> at) << first;
            }
        }
    }
}

/// A vertex that was started by itself.
#[derive(Clone, Copy)]
pub(super) struct Single {
    pub vertex: Vertex,
    pub costly: bool,
}

/// What runs the seats of a batch.
pub(crate) trait Runner {
    /// What a seat holds.
    type Call: Copy;

    /// The memory to prefetch for a call.
    fn data(call: Self::Call) -> *const u8;
    fn now(&self) -> u64;
    fn run(&mut self, position: u32, call: Self::Call) -> Report;
    /// Whether seats with [`Flags::KERNEL`](crate::plan::Flags::KERNEL) may be run together.
    fn joins_kernels(&self) -> bool;
    fn run_kernels(&mut self, positions: &[u32], reports: &mut [Report]);
    /// Finds an attachment whose parts these closures use, and their numbers in it.
    fn list_users(&self, _positions: &[u32], _users: &mut [u32]) -> Option<Vertex> {
        None
    }
    /// For those of them that will run later, and those that will run next.
    fn prefetch_parts(&self, _attachment: Vertex, _users: [&[u32]; 2]) {}
}

pub(crate) struct Batch {
    runs: [Run; MAX_RUNS],
    len: usize,
    pub(super) single: Option<Single>,
    pub(super) timing: Timing,
    /// In nanoseconds, less that of the nodes found to be costly.
    pub(super) elapsed: u64,
    positions: [u32; MAX_NODES],
}

impl Batch {
    pub fn new() -> Self {
        let (runs, positions) = ([Run::default(); MAX_RUNS], [0; MAX_NODES]);
        Self { runs, len: 0, single: None, timing: Timing::Off, elapsed: 0, positions }
    }

    pub(super) fn reset(&mut self, single: Option<Single>, timing: Timing) {
        (self.len, self.single, self.timing) = (0, single, timing);
    }

    pub(super) fn is_full(&self) -> bool {
        self.len == MAX_RUNS
    }

    pub(super) fn push(&mut self, word: usize, nodes: u64, masks: &SeatMasks) {
        let (kernels, part_users) =
            (nodes & masks.kernel, nodes & masks.uses_parts & !masks.kernel);
        self.runs[self.len] = Run { word, nodes, kernels, part_users, ..Run::default() };
        self.len += 1;
    }

    /// The positions of its nodes.
    #[cfg(feature = "checked")]
    pub fn positions(&self) -> impl Iterator<Item = usize> {
        self.runs().iter().flat_map(|run| ones(run.nodes).map(|bit| run.word * 64 + bit))
    }

    #[inline]
    pub(super) fn runs(&self) -> &[Run] {
        &self.runs[..self.len]
    }

    /// Runs the closures in the order of their seats, and then the kernels together.
    #[inline]
    pub fn run<R: Runner>(&mut self, calls: &[R::Call], runner: &mut R) {
        if self.timing == Timing::Each {
            return self.run_and_time_each(calls, runner);
        }
        let started = if self.timing == Timing::Off { 0 } else { runner.now() };
        let (mut kernels, mut part_users, joined) =
            (0, 0, if runner.joins_kernels() { !0 } else { 0 });
        let count = self.list_positions(calls, |run| {
            (kernels, part_users) = (kernels | run.kernels & joined, part_users | run.part_users);
            run.nodes & !(run.kernels & joined)
        });
        let first = self.positions[..count].iter().take(AHEAD);
        first.for_each(|&position| prefetch(R::data(calls[position as usize])));
        if part_users != 0 && count > 1 {
            self.run_users_of_parts(calls, runner, count);
        } else {
            self.run_closures(calls, runner, 0..count, count, &mut 0);
        }
        if kernels != 0 {
            self.run_kernels(calls, runner);
        }
        if self.timing == Timing::Whole {
            self.elapsed = runner.now().saturating_sub(started);
        }
    }

    /// Runs some of the first `count` listed positions. `at` is the index of the run of the last node
    /// that had something to report.
    #[inline(always)]
    fn run_closures<R: Runner>(
        &mut self,
        calls: &[R::Call],
        runner: &mut R,
        indices: Range<usize>,
        count: usize,
        at: &mut usize,
    ) {
        let (positions, runs) = (&self.positions[..count], &mut self.runs[..self.len]);
        for (&position, index) in positions[indices.clone()].iter().zip(indices) {
            if let Some(&ahead) = positions.get(index + AHEAD) {
                prefetch(R::data(calls[ahead as usize]));
            }
            let report = runner.run(position, calls[position as usize]);
            if !report.is_empty() {
                let (word, seat) = (position as usize / 64, 1 << (position % 64));
                while runs[*at].word != word {
                    *at += 1;
                }
                runs[*at].record(seat, report);
            }
        }
    }

    #[inline(never)]
    fn run_users_of_parts<R: Runner>(&mut self, calls: &[R::Call], runner: &mut R, count: usize) {
        let mut users = [0; MAX_NODES];
        let attachment = runner.list_users(&self.positions[..count], &mut users);
        let (users, mut at) = (&users[..count], 0);
        let chunk = |end: usize, behind: usize| {
            let edge = |behind| end.saturating_sub(behind * PREFETCHED).min(count);
            edge(behind + 1)..edge(behind)
        };
        for end in (PREFETCHED..count + 4 * PREFETCHED).step_by(PREFETCHED) {
            let ahead = [&users[chunk(end, 0)], &users[chunk(end, 2)]];
            attachment.into_iter().for_each(|attachment| runner.prefetch_parts(attachment, ahead));
            self.run_closures(calls, runner, chunk(end, 3), count, &mut at);
        }
    }

    #[inline(never)]
    fn run_kernels<R: Runner>(&mut self, calls: &[R::Call], runner: &mut R) {
        let count = self.list_positions(calls, |run| run.kernels);
        let mut reports = [Report::empty(); MAX_NODES];
        runner.run_kernels(&self.positions[..count], &mut reports[..count]);
        let mut reports = &reports[..count];
        for run in self.runs[..self.len].iter_mut().filter(|run| run.kernels != 0) {
            let own = reports.split_off(..run.kernels.count_ones() as usize).unwrap_or_default();
            run.record_kernels(own);
        }
    }

    #[inline(never)]
    fn run_and_time_each<R: Runner>(&mut self, calls: &[R::Call], runner: &mut R) {
        let mut before = runner.now();
        self.elapsed = 0;
        for run in &mut self.runs[..self.len] {
            for bit in ones(run.nodes) {
                let position = run.word * 64 + bit;
                run.record(1 << bit, runner.run(position as u32, calls[position]));
                let after = runner.now();
                match after.saturating_sub(core::mem::replace(&mut before, after)) {
                    ns if cost::is_costly(ns) => run.costly |= 1 << bit,
                    ns => self.elapsed += ns,
                }
            }
        }
    }

    /// Lists the seats that `choose` keeps of each word, and says how many there are.
    #[inline]
    fn list_positions<C>(&mut self, calls: &[C], mut choose: impl FnMut(&Run) -> u64) -> usize {
        let mut count = 0;
        for run in &self.runs[..self.len] {
            let (first, nodes) = (run.word as u32 * 64, choose(run));
            if nodes == !0 {
                self.positions[count..count + 64]
                    .iter_mut()
                    .zip(first..)
                    .for_each(|(to, position)| *to = position);
                count += 64;
                continue;
            }
            for position in ones(nodes).map(|bit| first + bit as u32) {
                prefetch(calls.as_ptr().wrapping_add(position as usize));
                self.positions[count] = position;
                count += 1;
            }
        }
        count
    }
}
