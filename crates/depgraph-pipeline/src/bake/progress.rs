//! What has happened in a bake so far, through all its plans.

use std::sync::Mutex;

use foldhash::{HashMap, HashSet};

use super::due::Due;
use super::plan::{Scratch, StepId};
use super::round::Effect;
use super::run::{Done, StepContext, Stranger};
use super::state::{FileId, Version};
use super::verdict::{Reason, judge};
use super::{Baked, Outcome, Status, locked};
use crate::base::{Error, set_aside};

/// A step whose inputs never stay still is left to the next bake after this many runs.
const MOST_RUNS: u8 = 8;

/// Steps are known by their keys, which outlast a plan.
#[derive(Default)]
pub(super) struct BakeProgress {
    /// The last status of each step that had to be done, and how often it was.
    statuses: HashMap<FileId, (Status, u8)>,
    /// The outputs of other steps that a step turned out to read.
    pub learnt: HashMap<FileId, Vec<FileId>>,
    /// By step of this plan: whether it is through, if it is needed.
    pub is_through: Vec<Option<bool>>,
    pub has_warned: bool,
    remote: HashSet<FileId>,
    pub replaced: Vec<Stranger>,
    pub needs_plan: bool,
    pub is_disturbed: bool,
    pub is_halted: bool,
    pub error: Option<Error>,
}

impl BakeProgress {
    pub fn has_failed(&self, key: FileId) -> bool {
        self.statuses.get(&key).is_some_and(|status| status.0 == Status::Failed)
    }

    pub fn has_had_turn(&self, key: FileId) -> bool {
        self.statuses.contains_key(&key)
    }

    pub fn has_failures(&self) -> bool {
        self.statuses.values().any(|status| status.0 == Status::Failed)
    }

    /// Whether a step that is out of date for this reason has had its turn in this bake.
    pub fn is_left(&self, key: FileId, reason: Reason) -> bool {
        self.statuses.get(&key).is_some_and(|&(status, runs)| {
            status != Status::Failed && (reason == Reason::Disturbed || runs >= MOST_RUNS)
        })
    }

    /// `keys` are those of the last plan's steps.
    pub fn count(&self, keys: impl Iterator<Item = FileId>) -> Baked {
        let count = |wanted| self.statuses.values().filter(|status| status.0 == wanted).count();
        let (ran, cached, failed) =
            (count(Status::Ran), count(Status::Cached), count(Status::Failed));
        let mut baked =
            Baked { ran, cached, failed, remote: self.remote.len(), ..Baked::default() };
        for (key, &is_through) in keys.zip(&self.is_through) {
            if let Some(is_through) = is_through.filter(|_| !self.statuses.contains_key(&key)) {
                *(if is_through { &mut baked.fresh } else { &mut baked.skipped }) += 1;
            }
        }
        baked
    }

    /// The first few files that were set aside, and a count of the others.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        const SHOWN: usize = 10;
        let first = self.replaced.iter().take(SHOWN);
        let first = first.map(|Stranger { path, aside }| {
            format!("{path} was in an output's place, and is kept as {aside}")
        });
        let more = self.replaced.len().checked_sub(SHOWN).filter(|&count| count > 0);
        first.chain(
            more.map(|count| format!("{count} more files are kept in {}", set_aside::FOLDER)),
        )
    }
}

/// Takes the steps that a round hands out.
pub(super) struct StepTaker<'a> {
    pub context: StepContext<'a>,
    pub due: &'a Due,

    pub progress: &'a Mutex<BakeProgress>,
}

impl StepTaker<'_> {
    pub fn work(&self, step: StepId, is_finished: &dyn Fn(StepId) -> bool) -> Effect {
        let effect = self.attempt(step, is_finished).unwrap_or_else(|error| {
            locked(self.progress).error.get_or_insert(error);
            Effect::Halt
        });
        self.context.observer.advance(1);
        let mut progress = locked(self.progress);
        progress.is_through[step] = Some(!matches!(effect, Effect::Blocked | Effect::Halt));
        progress.is_halted |= effect == Effect::Halt;
        progress.needs_plan |= effect == Effect::Reshaped;
        effect
    }

    fn attempt(&self, step: StepId, is_finished: &dyn Fn(StepId) -> bool) -> Result<Effect, Error> {
        let key = self.context.plan.steps[step].key;
        let reason = self.reason(step).filter(|&why| !locked(self.progress).is_left(key, why));
        let reason = match reason {
            _ if self.context.options.stop.is_requested() => return Ok(Effect::Halt),
            _ if locked(self.progress).has_failed(key) => return Ok(Effect::Blocked),
            None => return Ok(Effect::Untouched),
            Some(reason) => reason,
        };
        let before = self.shape(step);
        let done = self.context.perform(step, reason == Reason::Forced, is_finished)?;
        let is_early = !done.early.is_empty();
        Ok(match self.enter(step, reason, done) {
            None if is_early => Effect::Blocked,
            Some(Status::Failed) if self.context.options.keep_going => Effect::Blocked,
            None | Some(Status::Failed) => Effect::Halt,
            Some(_) if self.shape(step) == before => Effect::Made,
            Some(_) => Effect::Reshaped,
        })
    }

    fn reason(&self, step: StepId) -> Option<Reason> {
        if let imposed @ Some(Reason::Forced | Reason::Unchecked) = self.due.reasons[step] {
            return imposed;
        }
        let reason =
            judge(self.context.plan, &locked(self.context.state), step, &mut Scratch::default());
        reason.or(self.due.order.reversed.contains(&step).then_some(Reason::Reordered))
    }

    /// What the plan was made from, of a step's outputs.
    fn shape(&self, step: StepId) -> Vec<(FileId, Option<Version>)> {
        let (plan, state) = (self.context.plan, locked(self.context.state));
        let outputs =
            state.records.get(plan.steps[step].key).into_iter().flat_map(|it| it.outputs());
        let mut shape: Vec<_> = outputs
            .map(|output| (output.file, plan.is_scanned(output.file).then_some(*output)))
            .filter(|(file, version)| version.is_some() || !plan.required(step).contains(file))
            .collect();
        shape.sort_unstable_by_key(|part| part.0);
        shape
    }

    fn enter(&self, step: StepId, reason: Reason, done: Done) -> Option<Status> {
        let Done { status, error, command, log, early, replaced, is_disturbed, is_remote } = done;
        let (plan, mut progress) = (self.context.plan, locked(self.progress));
        let key = plan.steps[step].key;
        progress.replaced.extend(replaced);
        progress.is_disturbed |= is_disturbed;
        if !early.is_empty() {
            progress.needs_plan = true;
            progress.learnt.entry(key).or_default().extend(early);
        }
        let entry =
            progress.statuses.entry(key).and_modify(|entry| entry.1 += u8::from(status.is_some()));
        let status = status?;
        entry.or_insert((status, 1)).0 = status;
        progress.remote.extend((is_remote && status != Status::Failed).then_some(key));
        drop(progress);
        let (step, reason) = {
            let files = &locked(self.context.state).files;
            (plan.name(files, step), reason.text(files))
        };
        let log = String::from_utf8_lossy(&log).into_owned();
        self.context.observer.step(&Outcome { step, status, reason, error, command, log });
        Some(status)
    }
}
