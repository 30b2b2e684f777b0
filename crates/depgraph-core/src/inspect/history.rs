//! The last frames: what ran and why, and what was held back.

use alloc::collections::{BTreeMap, VecDeque};
use alloc::{vec, vec::Vec};

use crate::base::capture::{Obstacle, Outcome, Reason};
use crate::data::{Departed, Role};
use crate::edit::Model;
use crate::exec;
use crate::order::{Kind, Way};
use crate::plan::{Cause, Flags, Group, Propagation};
use crate::record::FinishedRun;
use crate::storage::{BitSet, Vertex};

/// Here a node is given by its rank in creation, which outlives it.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub node: u64,
    pub start_ns: u64,
    pub duration_ns: u64,
    pub cause: Cause,
    pub worker: u32,
    pub outcome: Outcome,
}

#[derive(Clone, Copy)]
pub(super) struct Skip {
    pub node: u64,
    pub reason: Obstacle,
    pub by: u64,
}

#[derive(Default)]
pub(super) struct Frame {
    pub number: u64,
    pub start_ns: u64,
    pub end_ns: u64,
    /// Each comes after the run that caused it.
    pub runs: Vec<Run>,
    pub skips: Vec<Skip>,
    pub unsettled: Vec<u64>,
    /// Those removed since the frame before, or during this one.
    pub departed: Vec<Departed>,
}

#[derive(Default)]
pub(crate) struct History {
    limit: usize,
    pub(super) frames: VecDeque<Frame>,
    current: Frame,
    /// The vertices that have a run or a skip in the current frame.
    listed: BitSet,
    failed: Vec<Vertex>,
}

impl History {
    pub fn is_on(&self) -> bool {
        self.limit > 0
    }

    pub fn set_limit(&mut self, frames: usize) {
        self.limit = frames;
        self.frames.drain(..self.frames.len().saturating_sub(frames));
        if frames == 0 {
            *self = Self::default();
        }
    }

    pub(super) fn begin_frame(&mut self, now: u64) {
        let Frame { number, start_ns, runs, skips, unsettled, .. } = &mut self.current;
        (*number, *start_ns) = (self.frames.back().map_or(0, |last| last.number + 1), now);
        runs.clear();
        skips.clear();
        unsettled.clear();
        self.listed.clear();
    }

    pub(super) fn add(&mut self, propagation: &mut Propagation<'_>, run: FinishedRun) {
        if !self.is_on() {
            return;
        }
        let (vertex, mut cause) = (run.run_id.vertex, propagation.take_cause(run.run_id.vertex));
        let flags = propagation.status.flags(vertex);
        if !flags.contains(Flags::ON_CHANGE) {
            cause = Cause { reason: Reason::EveryFrame, ..Cause::default() };
        }
        let outcome = match run.outcome {
            exec::Outcome::Changed => Outcome::Changed,
            exec::Outcome::Unchanged => Outcome::Unchanged,
            exec::Outcome::Failed => {
                propagation.record_cause(vertex, Reason::Retried, None, None);
                self.failed.push(vertex);
                Outcome::Failed
            }
        };
        if outcome != Outcome::Unchanged && flags.contains(Flags::WAKES) {
            propagation.record_cause_of_dependents(vertex, Some(vertex), None);
        }
        self.listed.grow(vertex.index() + 1);
        self.listed.insert(vertex.index());
        let (node, duration_ns) =
            (propagation.layout.order.born(vertex), run.end_ns.saturating_sub(run.start_ns));
        let FinishedRun { start_ns, worker, .. } = run;
        self.current.runs.push(Run { node, start_ns, duration_ns, cause, worker, outcome });
    }

    /// Lists the nodes that are due and have not run. After a tick, only those that a failure held.
    pub(super) fn note_skips(&mut self, model: &Model, tick: Option<Group>) {
        if !self.is_on() || tick.is_some() && self.failed.is_empty() {
            return;
        }
        let (layout, status) = (&model.schedule.layout, &model.schedule.status);
        let culprits = self.culprits(model);
        self.listed.grow(layout.order.bound());
        for vertex in status.due.iter().map(|position| layout.occupant(position)) {
            if self.listed.contains(vertex.index())
                || status.flags(vertex).intersects(Flags::HIDDEN | Flags::GROUP)
            {
                continue;
            }
            let obstacle = |outer: Vertex| match (status.flags(outer), &model.records[outer].role) {
                (flags, _) if flags.contains(Flags::REMOVED) => Some((Obstacle::Removed, None)),
                (flags, _) if flags.contains(Flags::LOCKED) => {
                    Some((Obstacle::Locked, Some(outer)))
                }
                (flags, _) if flags.contains(Flags::INPUT_FAILED) => {
                    Some((Obstacle::Failure, culprits.get(&outer).copied()))
                }
                (_, Role::Step(ticks)) if ticks.in_frame == 0 => {
                    Some((Obstacle::NoTick, Some(outer)))
                }
                _ => None,
            };
            let (reason, by) = layout.groups.lineage(vertex).find_map(obstacle).unwrap_or_default();
            if tick.is_none() || reason == Obstacle::Failure {
                self.listed.insert(vertex.index());
                let (node, by) =
                    (layout.order.born(vertex), by.map_or(0, |by| layout.order.born(by)));
                self.current.skips.push(Skip { node, reason, by });
            }
        }
    }

    /// The failed node behind each vertex that is skipped for one.
    fn culprits(&self, model: &Model) -> BTreeMap<Vertex, Vertex> {
        let (layout, mut culprits) = (&model.schedule.layout, BTreeMap::new());
        let mut failed = self.failed.clone();
        failed.sort_unstable_by_key(|&vertex| layout.order.born(vertex));
        for failed in failed {
            let mut stack = vec![];
            stack.extend(layout.groups.lineage(failed));
            while let Some(vertex) = stack.pop() {
                for dependent in
                    layout.order.neighbours(vertex, Way::Forward, Kind::ORDER | Kind::FAILURE)
                {
                    culprits.entry(dependent).or_insert_with(|| {
                        stack.push(dependent);
                        failed
                    });
                }
            }
        }
        culprits
    }

    pub(super) fn end_frame(&mut self, model: &Model, now: u64, departed: Vec<Departed>) {
        if !self.is_on() {
            return;
        }
        self.note_skips(model, None);
        self.failed.clear();
        let layout = &model.schedule.layout;
        let loops =
            model.schedule.status.unsettled.iter().filter_map(|&it| layout.groups.vertex(it));
        self.current.unsettled.extend(loops.map(|vertex| layout.order.born(vertex)));
        self.current.skips.sort_unstable_by_key(|skip| skip.node);
        (self.current.end_ns, self.current.departed) = (now, departed);
        let oldest = (self.frames.len() == self.limit).then(|| self.frames.pop_front()).flatten();
        self.frames.push_back(core::mem::replace(&mut self.current, oldest.unwrap_or_default()));
    }
}
