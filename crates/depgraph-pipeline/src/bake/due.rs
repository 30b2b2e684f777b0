//! Which steps of a plan may have to run.

use std::path::Path;

use foldhash::HashMap;
use rayon::prelude::*;

use super::digest::Mark;
use super::plan::{Order, Plan, Scratch, StepId};
use super::progress::BakeProgress;
use super::state::{Files, State, survey};
use super::verdict::{Reason, judge};
use super::{Observer, Options, Outcome, Status, Stop};
use crate::base::path;
use crate::base::{Error, Progress};

pub(super) struct Due {
    pub order: Order,
    /// By step: why it is out of date already.
    pub reasons: Vec<Option<Reason>>,
    /// By step: whether it is out of date, or follows one that is.
    pub pending: Vec<bool>,
    /// By step: whether it was chosen, or one that was waits for it.
    pub is_needed: Vec<bool>,
}

/// Looks at every file that the steps read or wrote.
pub(super) fn look(
    root: &Path,
    plan: &Plan,
    state: &mut State,
    progress: &dyn Progress,
    stop: &Stop,
) -> Result<(), Error> {
    let mut wanted = vec![false; state.files.count()];
    for (step, key) in plan.steps.iter().map(|step| step.key).enumerate() {
        let recorded = state.records.get(key).into_iter().flat_map(|record| record.versions());
        let files = recorded.map(|version| &version.file).chain(plan.inputs(step));
        files.for_each(|file| wanted[file.index()] = true);
    }
    let read = survey(&mut state.files, root, &wanted, progress, stop);
    state.remember(read)
}

/// Adds the steps that these wait for, and those that may yet add to what their patterns match.
fn with_makers(plan: &Plan, files: &Files, order: &Order, mut needed: Vec<bool>) -> Vec<bool> {
    loop {
        order.spread_back(&mut needed);
        let takers = (0..needed.len())
            .filter(|&step| needed[step] && plan.recipe(step).takes_many())
            .map(|step| plan.recipe(step));
        let mut takers: Vec<_> = takers.collect();
        takers.dedup_by(|a, b| std::ptr::eq(*a, *b));
        let globs: Vec<_> = takers
            .iter()
            .flat_map(|it| it.sources.iter().filter(|_| it.gather).chain(it.input_globs()))
            .collect();
        let feeds = |step: StepId| {
            plan.out_dir(step)
                .is_some_and(|it| globs.iter().any(|glob| glob.reaches_into(files.path(it))))
        };
        let more: Vec<_> = (0..needed.len()).filter(|&step| !needed[step] && feeds(step)).collect();
        if more.is_empty() {
            return needed;
        }
        more.into_iter().for_each(|step| needed[step] = true);
    }
}

impl Due {
    /// None if every step is up to date, or is left to the next bake. `chosen` is by step.
    pub fn new(
        plan: &Plan,
        state: &State,
        so_far: &BakeProgress,
        options: &Options,
        chosen: Option<Vec<bool>>,
    ) -> Result<Option<Self>, Error> {
        let imposed = |step: StepId| {
            let key = plan.steps[step].key;
            let mut reads = state
                .records
                .get(key)
                .into_iter()
                .flat_map(|it| it.reads())
                .map(|it| (state.files.path(it.file), it.mark));
            if !options.force && !options.strict
                || so_far.has_had_turn(key)
                || chosen.as_ref().is_some_and(|it| !it[step])
            {
                None
            } else if options.force {
                Some(Reason::Forced)
            } else {
                reads
                    .any(|(path, mark)| !path::is_outside(path) && mark != Mark::ABSENT)
                    .then_some(Reason::Unchecked)
            }
        };
        let steps = (0..plan.steps.len()).into_par_iter().with_min_len(256);
        let reasons = steps.map_init(Scratch::default, |it, step| {
            imposed(step).or_else(|| {
                judge(plan, state, step, it)
                    .filter(|&why| !so_far.is_left(plan.steps[step].key, why))
            })
        });
        let mut reasons: Vec<_> = reasons.collect();
        if chosen.is_none() && reasons.iter().all(Option::is_none) {
            return Ok(None);
        }
        let order = Order::new(plan, state, &so_far.learnt)?;
        let is_left = |step: StepId| so_far.is_left(plan.steps[step].key, Reason::Reordered);
        for &step in order.reversed.iter().filter(|&&step| !is_left(step)) {
            reasons[step].get_or_insert(Reason::Reordered);
        }
        let mut pending: Vec<_> = reasons.iter().map(Option::is_some).collect();
        order.spread(&mut pending);
        let is_needed = chosen.map_or_else(
            || vec![true; plan.steps.len()],
            |it| with_makers(plan, &state.files, &order, it),
        );
        Ok(Some(Self { order, reasons, pending, is_needed }))
    }

    pub fn steps(&self) -> impl Iterator<Item = StepId> {
        self.order.sorted.iter().copied().filter(|&step| self.pending[step] && self.is_needed[step])
    }

    /// The steps that must wait for the next plan: those that take all matches of a pattern, while
    /// a step that does not need them may yet put more matches in its `out_dir`.
    pub fn held(&self, plan: &Plan, has_failed: impl Fn(StepId) -> bool) -> Vec<bool> {
        let each = |test: &dyn Fn(StepId) -> bool| {
            (0..plan.steps.len())
                .map(|step| self.pending[step] && self.is_needed[step] && test(step))
                .collect::<Vec<_>>()
        };
        let spread = |mut set: Vec<bool>| {
            self.order.spread(&mut set);
            set
        };
        let lost = spread(each(&has_failed));
        let mut openers = each(&|step| plan.out_dir(step).is_some() && !lost[step]);
        let takers = each(&|step| plan.recipe(step).takes_many());
        let behind = spread(takers.clone());
        if self.steps().any(|step| openers[step] && !behind[step]) {
            return takers;
        }
        let has_openers = openers.contains(&true);
        self.order.spread_back(&mut openers);
        each(&|step| has_openers && takers[step] && !openers[step])
    }

    /// Each pending step in order, and why it is.
    pub fn causes(&self, plan: &Plan, files: &Files) -> impl Iterator<Item = (StepId, String)> {
        let mut after = HashMap::default();
        self.steps().map(move |step| {
            self.order
                .followers(step)
                .for_each(|follower| _ = after.entry(follower).or_insert(step));
            let reason = match self.reasons[step] {
                Some(reason) => reason.text(files),
                None => format!("`{}` may change what it reads", plan.name(files, after[&step])),
            };
            (step, reason)
        })
    }

    /// Tells of each step as a dry run does.
    pub fn foretell(&self, plan: &Plan, State { files, .. }: &State, observer: &dyn Observer) {
        for (step, reason) in self.causes(plan, files) {
            let (command, log) = (plan.words(files, step), String::new());
            let (step, status) = (plan.name(files, step), Status::Ran);
            observer.step(&Outcome { step, status, reason, error: None, command, log });
        }
    }
}
