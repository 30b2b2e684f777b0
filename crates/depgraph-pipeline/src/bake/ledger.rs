//! What has happened in a bake so far, through all its plans.

use std::sync::Mutex;

use foldhash::{HashMap, HashSet};

use super::due::Due;
use super::plan::{Scratch, StepId};
use super::round::Effect;
use super::run::{Done, Shop, Stranger};
use super::state::{FileId, Version};
use super::verdict::{Reason, judge};
use super::{Baked, Options, Outcome, Status, locked};
use crate::Error;

/// A step whose inputs never stay still is left to the next bake after this many runs.
const MOST_RUNS: u8 = 8;

/// Steps are known by their keys, which outlast a plan.
#[derive(Default)]
pub(super) struct Ledger {
    /// The last status of each step that had to be done, and how often it was.
    statuses: HashMap<FileId, (Status, u8)>,
    /// The outputs of other steps that a step turned out to read.
    pub learnt: HashMap<FileId, Vec<FileId>>,
    /// By step of this plan: whether it is through.
    pub is_through: Vec<bool>,
    remote: HashSet<FileId>,
    pub replaced: Vec<Stranger>,
    pub needs_plan: bool,
    pub is_disturbed: bool,
    pub is_halted: bool,
    pub error: Option<Error>,
}

impl Ledger {
    pub fn has_failed(&self, key: FileId) -> bool {
        self.statuses.get(&key).is_some_and(|status| status.0 == Status::Failed)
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
            if !self.statuses.contains_key(&key) {
                *(if is_through { &mut baked.fresh } else { &mut baked.skipped }) += 1;
            }
        }
        baked
    }

    pub fn warning(&self) -> Option<String> {
        let (Stranger { path, aside }, more) = self.replaced.split_first()?;
        let others =
            if more.is_empty() { String::new() } else { format!(", as are {} more", more.len()) };
        Some(format!("{path} was in an output's place, and is kept as {aside}{others}"))
    }
}

/// Takes the steps that a round hands out.
pub(super) struct Clerk<'a> {
    pub shop: Shop<'a>,
    pub due: &'a Due,
    pub options: &'a Options,
    pub ledger: &'a Mutex<Ledger>,
}

impl Clerk<'_> {
    pub fn work(&self, step: StepId, is_finished: &dyn Fn(StepId) -> bool) -> Effect {
        let effect = self.attempt(step, is_finished).unwrap_or_else(|error| {
            locked(self.ledger).error.get_or_insert(error);
            Effect::Halt
        });
        self.shop.observer.advance(1);
        let mut ledger = locked(self.ledger);
        ledger.is_through[step] = !matches!(effect, Effect::Blocked | Effect::Halt);
        ledger.is_halted |= effect == Effect::Halt;
        ledger.needs_plan |= effect == Effect::Reshaped;
        effect
    }

    fn attempt(&self, step: StepId, is_finished: &dyn Fn(StepId) -> bool) -> Result<Effect, Error> {
        let key = self.shop.plan.steps[step].key;
        let reason = self.reason(step).filter(|&why| !locked(self.ledger).is_left(key, why));
        let reason = match reason {
            _ if self.options.stop.is_requested() => return Ok(Effect::Halt),
            _ if locked(self.ledger).has_failed(key) => return Ok(Effect::Blocked),
            None => return Ok(Effect::Untouched),
            Some(reason) => reason,
        };
        let before = self.shape(step);
        let done = self.shop.perform(step, is_finished)?;
        let is_early = !done.early.is_empty();
        Ok(match self.enter(step, reason, done) {
            None if is_early => Effect::Blocked,
            Some(Status::Failed) if self.options.keep_going => Effect::Blocked,
            None | Some(Status::Failed) => Effect::Halt,
            Some(_) if self.shape(step) == before => Effect::Made,
            Some(_) => Effect::Reshaped,
        })
    }

    fn reason(&self, step: StepId) -> Option<Reason> {
        let reason = judge(self.shop.plan, &locked(self.shop.state), step, &mut Scratch::default());
        reason.or(self.due.order.reversed.contains(&step).then_some(Reason::Reordered))
    }

    /// What the plan was made from, of a step's outputs.
    fn shape(&self, step: StepId) -> Vec<(FileId, Option<Version>)> {
        let (plan, state) = (self.shop.plan, locked(self.shop.state));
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
        let (plan, mut ledger) = (self.shop.plan, locked(self.ledger));
        let key = plan.steps[step].key;
        ledger.replaced.extend(replaced);
        ledger.is_disturbed |= is_disturbed;
        if !early.is_empty() {
            ledger.needs_plan = true;
            ledger.learnt.entry(key).or_default().extend(early);
        }
        let entry =
            ledger.statuses.entry(key).and_modify(|entry| entry.1 += u8::from(status.is_some()));
        let status = status?;
        entry.or_insert((status, 1)).0 = status;
        ledger.remote.extend((is_remote && status != Status::Failed).then_some(key));
        drop(ledger);
        let (step, reason) = {
            let files = &locked(self.shop.state).files;
            (plan.name(files, step), reason.text(files))
        };
        let log = String::from_utf8_lossy(&log).into_owned();
        self.shop.observer.step(&Outcome { step, status, reason, error, command, log });
        Some(status)
    }
}
