//! The seats that one worker runs without looking at the schedule again.

use super::cost::{self, Timing};
use crate::storage::{Vertex, ones, prefetch};

/// How many nodes ahead user data is prefetched.
const AHEAD: usize = 12;
/// More than full words need, so that a sparse batch still has enough nodes to prefetch among.
const MAX_RUNS: usize = 48;
pub(super) const MAX_NODES: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    Changed,
    Unchanged,
    Failed,
}

/// Some of 64 adjacent seats, and what became of them.
#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    pub word: usize,
    pub nodes: u64,
    pub unchanged: u64,
    pub failed: u64,
    pub costly: u64,
}

impl Run {
    pub fn outcome(&self, bit: usize) -> Outcome {
        match (self.failed >> bit & 1, self.unchanged >> bit & 1) {
            (0, 0) => Outcome::Changed,
            (0, _) => Outcome::Unchanged,
            _ => Outcome::Failed,
        }
    }
}

/// A vertex that was started by itself.
#[derive(Clone, Copy)]
pub(super) struct Single {
    pub vertex: Vertex,
    pub costly: bool,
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

    pub(super) fn push(&mut self, word: usize, nodes: u64) {
        self.runs[self.len] = Run { word, nodes, ..Run::default() };
        self.len += 1;
    }

    pub(super) fn runs(&self) -> &[Run] {
        &self.runs[..self.len]
    }

    /// Calls `invoke` for each seat, in order. `data` says what to prefetch for a call.
    #[inline]
    pub fn run<C: Copy>(
        &mut self,
        calls: &[C],
        data: impl Fn(C) -> *const u8,
        now: impl Fn() -> u64,
        mut invoke: impl FnMut(u32, C) -> Outcome,
    ) {
        let count = self.list_positions(calls);
        let (positions, runs) = (&self.positions[..count], &mut self.runs[..self.len]);
        let call_at = |position: u32| calls[position as usize];
        let started = if self.timing == Timing::Off { 0 } else { now() };

        if self.timing == Timing::Each {
            let mut before = started;
            self.elapsed = 0;
            for &position in positions {
                record(runs, position, invoke(position, call_at(position)));
                let after = now();
                match after.saturating_sub(core::mem::replace(&mut before, after)) {
                    ns if cost::is_costly(ns) => {
                        run_of(runs, position).costly |= 1 << (position % 64)
                    }
                    ns => self.elapsed += ns,
                }
            }
            return;
        }

        positions.iter().take(AHEAD).for_each(|&position| prefetch(data(call_at(position))));
        for (index, &position) in positions.iter().enumerate() {
            if let Some(&ahead) = positions.get(index + AHEAD) {
                prefetch(data(call_at(ahead)));
            }
            record(runs, position, invoke(position, call_at(position)));
        }
        if self.timing == Timing::Whole {
            self.elapsed = now().saturating_sub(started);
        }
    }

    #[inline]
    fn list_positions<C>(&mut self, calls: &[C]) -> usize {
        let mut count = 0;
        for run in &self.runs[..self.len] {
            let first = run.word as u32 * 64;
            if run.nodes == !0 {
                self.positions[count..count + 64]
                    .iter_mut()
                    .zip(first..)
                    .for_each(|(to, position)| *to = position);
                count += 64;
                continue;
            }
            for position in ones(run.nodes).map(|bit| first + bit as u32) {
                prefetch(calls.as_ptr().wrapping_add(position as usize));
                self.positions[count] = position;
                count += 1;
            }
        }
        count
    }
}

#[inline]
fn record(runs: &mut [Run], position: u32, outcome: Outcome) {
    match outcome {
        Outcome::Changed => {}
        Outcome::Unchanged => run_of(runs, position).unchanged |= 1 << (position % 64),
        Outcome::Failed => run_of(runs, position).failed |= 1 << (position % 64),
    }
}

fn run_of(runs: &mut [Run], position: u32) -> &mut Run {
    &mut runs[runs.partition_point(|run| run.word < position as usize / 64)]
}
