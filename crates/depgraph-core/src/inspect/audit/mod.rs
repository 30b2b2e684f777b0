//! Holding the frame's real reads and writes against the declared order.
//!
//! A value that the graph holds can only be used as declared, so only its refusals are of interest.
//! The rest is the engine's own data, which nodes note, and attachments, which keep their own access log.

mod attached;
mod data;
mod finding;
mod fix;
mod judge;

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{string::String, vec::Vec};

use crate::base::capture::FindingKind;
use crate::base::{RunId, contain};
use crate::edit::Model;
use crate::exec::Outcome;
use crate::order::Reach;
use crate::plan::{Flags, Group, Layout, Repeat};
use crate::record::{FinishedRun, Key, Notes, Probe};
use crate::storage::{Table, Vertex};

use attached::AttachmentAuditor;
pub use finding::Finding;
pub use fix::Language;
use fix::Remedies;
use judge::Judge;

/// One run of a node.
#[derive(Clone, Copy, Default)]
struct Actor {
    run_id: usize,
    vertex: Vertex,
    born: u64,
    /// Its fixed step, which stands for it from outside.
    step: Option<Vertex>,
    tick: u64,
    pull: u64,
    has_changed: bool,
}

/// What makes a finding the same as another: its kind, the one or two nodes by creation, the data.
type Identity = (FindingKind, u64, u64, Key, String);

#[derive(Default)]
pub(crate) struct Audit {
    pub is_on: bool,
    pub findings: finding::Findings,
    /// What has been reported of the nodes that are still there.
    known: BTreeSet<Identity>,
    /// These two only count up.
    pub(super) pull: u64,
    tick: u64,
    /// This frame's, by their number less the last one of the frame before.
    actors: Vec<Actor>,
    runs_before: usize,
    /// Each vertex's latest run.
    latest: Table<Actor>,
    /// This frame's, of which the first so many are from before the current tick.
    notes: Notes,
    notes_before: usize,
    /// What on-change nodes have read without declaring it, with the run that did.
    sleepers: BTreeMap<(Key, u64), RunId>,
    reach: Reach,
    /// This frame's new findings, by index.
    untried: Vec<(usize, Remedies)>,
}

impl Audit {
    /// For a graph that has gone back to an earlier state.
    pub fn forget_runs(&mut self) {
        (self.latest, self.sleepers, self.reach) = Default::default();
    }

    pub fn set(&mut self, is_on: bool) {
        if is_on && !self.is_on {
            *self = Self { runs_before: self.runs_before, ..Self::default() };
        }
        self.is_on = is_on;
    }

    pub(super) fn add(
        &mut self,
        layout: &Layout,
        FinishedRun { run_id, outcome, .. }: FinishedRun,
    ) {
        if !self.is_on {
            return;
        }
        let (RunId { number, vertex }, groups) = (run_id, &layout.groups);
        let outermost = groups.member_of(Group::ROOT, vertex);
        let step = outermost
            .filter(|&it| groups.owned(it).is_some_and(|it| groups.repeat(it) == Repeat::Step));
        let (born, has_changed) = (layout.order.born(vertex), outcome != Outcome::Unchanged);
        let actor = Actor {
            run_id: number,
            vertex,
            born,
            step,
            tick: self.tick,
            pull: self.pull,
            has_changed,
        };
        let index = number - self.runs_before - 1;
        self.actors.resize(self.actors.len().max(index + 1), Actor::default());
        self.actors[index] = actor;
        self.latest.put(vertex, actor);
    }

    /// Judges the pairs within the step, whose members the tick's edits may then change.
    pub(super) fn end_tick(&mut self, model: &Model, probe: &Probe, step: Vertex) {
        if self.is_on {
            self.judge_notes(model, probe, Some(step));
            self.tick += 1;
        }
    }

    pub(super) fn end_frame(&mut self, model: &mut Model, probe: &Probe) {
        if !self.is_on {
            return;
        }
        self.judge_notes(model, probe, None);
        for vertex in model.attachments.iter() {
            if let Some(attachment) = model.records[vertex].attachment() {
                let mut auditor = AttachmentAuditor::new(Judge::new(self, model, None), vertex);
                let _ = contain(|| attachment.value.get().audit(&mut auditor));
            }
        }
        for (index, remedies) in self.untried.drain(..) {
            let finding = &mut self.findings.list[index];
            (finding.edits, finding.fixes) = remedies.choose(model);
        }
        let gone: BTreeSet<_> = model.removed.departed.iter().flatten().map(|it| it.born).collect();
        if !gone.is_empty() {
            self.known.retain(|(_, a, b, ..)| !gone.contains(a) && !gone.contains(b));
        }
        self.runs_before += self.actors.len();
        self.actors.clear();
        self.notes.uses.clear();
        self.notes.text.clear();
        self.notes_before = 0;
    }

    fn judge_notes(&mut self, model: &Model, probe: &Probe, step: Option<Vertex>) {
        let mut notes = core::mem::take(&mut self.notes);
        probe.drain_notes(&mut notes);
        let first = if step.is_some() { self.notes_before } else { 0 };
        self.notes_before = notes.uses.len();
        notes.uses[first..].sort_unstable_by_key(|note| (note.key, note.run_id));
        notes.refusals.sort_by_key(|refusal| refusal.run_id);
        let mut judge = Judge::new(self, model, step);
        notes.refusals.drain(..).for_each(|refusal| judge.refusal(refusal));
        for same in notes.uses[first..].chunk_by(|a, b| a.key == b.key) {
            judge.datum(same, &notes.text);
        }
        if step.is_none() {
            judge.sleepers(&notes);
        }
        self.notes = notes;
    }

    /// The run with this id, if that was in this frame or is the node's latest.
    fn actor(&self, RunId { number, vertex }: RunId) -> Option<Actor> {
        let in_frame = number.checked_sub(self.runs_before + 1).and_then(|it| self.actors.get(it));
        in_frame
            .copied()
            .or(Some(self.latest.get_or_default(vertex)).filter(|it| it.run_id == number))
    }

    /// Whether that run is the latest of an on-change node which is still there.
    fn is_asleep_since(&self, model: &Model, RunId { number, vertex }: RunId) -> bool {
        let latest = self.latest.get_or_default(vertex);
        latest.run_id == number
            && latest.born == model.schedule.layout.order.born(vertex)
            && model.schedule.status.flags(vertex).contains(Flags::ON_CHANGE)
    }
}
