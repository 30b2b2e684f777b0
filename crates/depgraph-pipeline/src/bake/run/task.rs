//! One step, from looking at its inputs to its record.

use std::path::Path;
use std::sync::Mutex;
use std::time::SystemTime;

use super::attempt::{Attempt, Fault, Product};
use super::input_check::{Evidence, InputCheck};
use super::output_place::{Made, OutputPlace, failed, stage_of};
use super::owner::{Owner, Stranger};
use super::{Action, Farm, Gate, Input, Local, observe};
use crate::bake::cache::{Cache, Entry, Folder};
use crate::bake::digest::Mark;
use crate::bake::plan::{Plan, Scratch, StepId, over_source, rule_hash};
use crate::bake::rules::Recipe;
use crate::bake::state::{self, FileId, FileState, Record, Stage, State, Version};
use crate::bake::{Observer, Options, Status, locked};
use crate::base::{Error, path};

/// What all the steps of a round share.
pub struct StepContext<'a> {
    pub root: &'a Path,
    pub plan: &'a Plan<'a>,
    pub state: &'a Mutex<State>,
    pub local: &'a Local<'a>,
    pub gate: &'a Gate,
    pub farm: Option<&'a dyn Farm>,
    /// The first is the project's own, and the last takes the results that may be shared.
    pub caches: &'a [Folder<'a>],
    pub observer: &'a dyn Observer,
    pub options: &'a Options,
    /// When the bake began.
    pub began: SystemTime,
}

/// What came of a step.
#[derive(Default)]
pub struct Done {
    /// None if it was stopped, or must run again.
    pub status: Option<Status>,
    pub error: Option<String>,
    pub command: Vec<String>,
    pub log: Vec<u8>,
    /// Outputs of other steps that it read before they were finished.
    pub early: Vec<FileId>,
    /// Files that no bake had made, and that are now set aside.
    pub replaced: Vec<Stranger>,
    pub is_disturbed: bool,
    /// A server ran it, or had its outputs.
    pub is_remote: bool,
}

pub(super) struct Task<'a> {
    pub context: &'a StepContext<'a>,
    pub step: StepId,
    pub recipe: &'a Recipe,
    pub sources: Vec<String>,
    /// Whether it must really run here, whatever a cache holds.
    pub is_forced: bool,
    pub owner: Owner<'a>,
    pub check: InputCheck<'a>,
    pub done: Done,
    command: u64,
}

impl StepContext<'_> {
    /// `is_finished` tells which steps had ended before this call. An error ends the bake.
    pub fn perform(
        &self,
        step: StepId,
        is_forced: bool,
        is_finished: &dyn Fn(StepId) -> bool,
    ) -> Result<Done, Error> {
        let (mut task, mut action) = Task::new(self, step, is_forced, is_finished);
        let is_own = |path: &str| {
            self.plan.producer_of(&locked(self.state).files, path).is_none_or(|it| it == step)
        };
        let lack = task.gather_inputs(&mut action).err();
        let worked = task.work(&mut OutputPlace::new(self.root, &action, &is_own), &action, lack);
        action.source_list.iter().for_each(|list| _ = std::fs::remove_file(self.root.join(list)));
        task.done.replaced = task.owner.settle();
        worked.map(|()| task.done)
    }
}

impl<'a> Task<'a> {
    fn new(
        context: &'a StepContext<'a>,
        step: StepId,
        is_forced: bool,
        is_finished: &'a dyn Fn(StepId) -> bool,
    ) -> (Self, Action) {
        let (plan, recipe) = (context.plan, context.plan.recipe(step));
        let is_observed = recipe.observes && observe::is_possible().is_ok();
        let state = locked(context.state);
        let (files, mut scratch) = (&state.files, Scratch::default());
        let path = |file: &FileId| files.path(*file).to_owned();
        let sources: Vec<_> = plan.sources(step).iter().map(path).collect();
        let mut action = plan.with_values(files, step, &mut scratch, |values, text| Action {
            arguments: recipe.words(values),
            environment: recipe.environment(values),
            version: recipe.version.clone(),
            tool: None,
            inputs: Vec::new(),
            outputs: plan.required(step).iter().map(path).collect(),
            out_dir: plan.out_dir(step).as_ref().map(path),
            depfile: recipe.depfile.as_ref().map(|_| values.depfile.to_owned()),
            stdout: recipe.stdout.as_ref().map(|template| {
                template.path(values, text);
                text.clone()
            }),
            source_list: recipe.lists_sources.then(|| values.source_list.to_owned()),
            stage: stage_of(files.path(plan.steps[step].key)),
            is_observed,
            timeout: recipe.timeout.or(context.options.timeout),
        });
        let mut done = Done::default();
        if recipe.function.is_some() {
            action.arguments.push(recipe.variant.to_string());
            action.arguments.extend_from_slice(&sources);
        } else {
            done.command.clone_from(&action.arguments);
        }
        let old = state.records.get(plan.steps[step].key).into_iter().flat_map(Record::outputs);
        let owner = Owner::new(
            context.root,
            old.map(|it| (path(&it.file), it.mark, *files.state(it.file))),
        );
        let (command, check) = (
            plan.command(files, step, &mut scratch),
            InputCheck::new(context, &state, step, is_finished),
        );
        (Self { context, step, recipe, sources, is_forced, owner, check, done, command }, action)
    }

    fn gather_inputs(&mut self, action: &mut Action) -> Result<(), String> {
        self.check.glance();
        let tool = self.context.plan.steps[self.step].tool;
        if tool.is_none() && self.recipe.function.is_none() {
            return Err(format!("cannot find its tool {} on the PATH", action.arguments[0]));
        }
        if let Some(stdout) = action.stdout.as_ref().filter(|it| !action.may_write(it)) {
            return Err(format!("its `stdout` {stdout} is not among its outputs"));
        }
        for (file, path, seen) in self.check.inputs() {
            let is_tool = Some(*file) == tool;
            let lack = if is_tool { "cannot find its tool" } else { "cannot find its input" };
            let input = Input {
                path: path.clone(),
                content: *seen.content().ok_or_else(|| seen.lack(path, lack))?,
            };
            if is_tool {
                action.tool = Some(input.clone());
            }
            if !is_tool || !path::is_outside(path) {
                action.inputs.push(input);
            }
        }
        let is_link = |path: &String| state::is_link(&self.context.root.join(path));
        if self.owner.paths().any(|it| is_link(&it)) {
            self.owner
                .kept_elsewhere
                .extend(self.check.inputs().iter().map(|input| input.2.mark()));
        }
        action.inputs.extend(
            action.source_list.as_ref().map(|list| self.write_source_list(list)).transpose()?,
        );
        action.inputs.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(())
    }

    fn write_source_list(&self, list: &str) -> Result<Input, String> {
        if let Some(source) = self.sources.iter().find(|it| it.contains(['\n', '\r'])) {
            return Err(format!("cannot list the source {source:?}, as its name has a line break"));
        }
        let (root, text) = (self.context.root, self.sources.join("\n") + "\n");
        let made = std::fs::create_dir_all(root.join(path::folder(list)));
        made.and_then(|()| std::fs::write(root.join(list), text)).map_err(failed("write", list))?;
        Ok(Input {
            path: list.to_owned(),
            content: FileState::default().renewed(&root.join(list)).content,
        })
    }

    fn work(
        &mut self,
        place: &mut OutputPlace,
        action: &Action,
        lack: Option<String>,
    ) -> Result<(), Error> {
        let mut attempt = Attempt::new(self, place, action);
        let made = lack.map_or_else(|| attempt.make(), |lack| Err(lack.into()));
        let (reads, written) = attempt.finish();
        let has_run = made.as_ref().is_ok_and(|it| it.status == Status::Ran);
        let mut evidence = self.check.review(&reads, has_run);
        self.done.early.clone_from(&evidence.early);
        let fault = match made {
            Err(Fault::Bake(error)) => return Err(error),
            _ if !evidence.early.is_empty() => Fault::Stopped,
            Ok(mut product) => match self.install(place, action, &mut product.outputs) {
                Ok(()) => {
                    let is_own = |path: &str| written.contains(path) || action.is_own_place(path);
                    self.check.review_listings(&reads, &is_own, &mut evidence);
                    self.store(action, &product, &evidence);
                    return self.commit(&product, &evidence);
                }
                Err(fault) => fault,
            },
            Err(fault) => fault,
        };
        let is_failure = matches!(fault, Fault::Step(_));
        if is_failure || place.bystanders.is_some() {
            self.abandon(place, action, &evidence)?;
        }
        match fault {
            Fault::Step(why) => {
                (self.done.status, self.done.error) = (Some(Status::Failed), Some(why))
            }
            Fault::Bake(error) => return Err(error),
            Fault::Stopped => {}
        }
        Ok(())
    }

    fn install(
        &mut self,
        place: &OutputPlace,
        action: &Action,
        outputs: &mut [Made],
    ) -> Result<(), Fault> {
        let (plan, state, root) = (self.context.plan, self.context.state, self.context.root);
        // Only a run can tell another step's source from an output of a bake whose state is lost: that
        // comes out the same.
        for Stranger { path, aside } in &self.owner.strangers {
            let new = outputs
                .binary_search_by(|it| it.path.cmp(path))
                .ok()
                .map(|at| outputs[at].state.mark());
            let is_replaced = new
                .is_some_and(|new| new != FileState::default().renewed(&root.join(aside)).mark());
            if is_replaced
                && !self.owner.versions().any(|it| it.0 == path)
                && plan.is_among_sources(&locked(state).files, path)
            {
                return Err(Fault::Bake(over_source(plan, &locked(state).files, self.step, path)));
            }
        }
        // From here on, either the old bytes or the new ones are ours.
        let new = outputs.iter().map(|it| (it.path.as_str(), it.state.mark()));
        self.note(Stage::Started, &self.check.recalled(), self.owner.versions().chain(new))?;
        place.install(outputs, &mut self.owner)?;
        action
            .depfile
            .iter()
            .filter(|it| !action.outputs.contains(it))
            .try_for_each(|it| self.owner.remove(it))?;
        Ok(())
    }

    /// Leaves a step with no outputs. The user's own files stay, or come back.
    fn abandon(
        &mut self,
        place: &OutputPlace,
        action: &Action,
        evidence: &Evidence,
    ) -> Result<(), Error> {
        let in_place = place.bystanders.as_ref().map(|before| {
            let new = place
                .written()
                .unwrap_or_default()
                .into_iter()
                .filter(|it| !before.contains_key(it));
            action.outputs.iter().chain(&action.depfile).cloned().chain(new).collect::<Vec<_>>()
        });
        let mut is_clear =
            in_place.iter().flatten().filter(|it| self.owner.remove_own(it).is_err()).count() == 0;
        for old in self.owner.paths().filter(|it| self.owner.is_spare(it)) {
            is_clear &= self.owner.remove_own(&old).is_ok();
        }
        self.owner.put_back();
        let mut reads = self.check.recalled();
        reads.extend(evidence.named.iter().map(|read| read.0.clone()));
        let left = self.owner.versions().filter(|it| {
            !is_clear || action.out_dir.is_some() && self.context.root.join(it.0).exists()
        });
        self.note(Stage::Void, &reads, left)?;
        let files = &mut locked(self.context.state).files;
        for file in self.owner.paths().chain(action.outputs.iter().cloned()) {
            let id = files.intern(&file);
            files.states[id.index()] = FileState::default().renewed(&self.context.root.join(file));
        }
        Ok(())
    }

    /// Gives a result to the caches that it did not come from.
    fn store(&self, action: &Action, product: &Product, evidence: &Evidence) {
        let StepContext { caches, options, observer, root, .. } = *self.context;
        let has_run = product.status == Status::Ran;
        let is_sound = product.is_whole && !evidence.is_disturbed && !evidence.has_new_names;
        let is_shareable = product.is_complete || self.recipe.has_complete_inputs;
        let near = is_sound && !options.no_cache && (has_run || self.done.is_remote);
        let far = self.farm().filter(|_| is_sound && is_shareable && has_run);
        if has_run && (self.is_forced || options.no_cache) {
            caches.iter().for_each(|it| it.forget(action));
        }
        if near || far.is_some() {
            let outputs = product
                .outputs
                .iter()
                .map(|it| Input { path: it.path.clone(), content: it.state.content });
            let entry = Entry::new(root, &evidence.named, outputs.collect(), self.done.log.clone());
            let cache = &caches[if is_shareable { caches.len() - 1 } else { 0 }];
            let caches = near
                .then_some(cache as &dyn Cache)
                .into_iter()
                .chain(far.map(|farm| farm as &dyn Cache));
            caches.for_each(|it| it.store(action, &entry, observer));
        }
    }

    pub fn farm(&self) -> Option<&'a dyn Farm> {
        self.context.farm.filter(|_| !self.recipe.is_local)
    }

    /// Records that the step has no valid outputs, and which files it may have left.
    pub fn note<'p>(
        &self,
        stage: Stage,
        reads: &[String],
        left: impl Iterator<Item = (&'p str, Mark)>,
    ) -> Result<(), Error> {
        let mut state = locked(self.context.state);
        let mut versions = |all: &mut dyn Iterator<Item = (&str, Mark)>| {
            let mut all: Vec<_> =
                all.map(|(path, mark)| Version { file: state.files.intern(path), mark }).collect();
            all.sort_unstable_by_key(|it| (it.file, it.mark.0));
            all.dedup();
            all
        };
        let left: Vec<_> = left.collect();
        let (outputs, reads) = (
            versions(&mut left.into_iter()),
            versions(&mut reads.iter().map(|it| (it.as_str(), Mark::UNKNOWN))),
        );
        self.record(&mut state, stage, [&[], &reads, &outputs])
    }

    fn commit(&mut self, product: &Product, evidence: &Evidence) -> Result<(), Error> {
        let mut state = locked(self.context.state);
        for old in self.owner.paths() {
            let file = state.files.intern(&old);
            state.files.states[file.index()] = FileState::absent();
        }
        let note = |made: &Made| {
            let file = state.files.intern(&made.path);
            state.files.states[file.index()] = made.state;
            Version { file, mark: made.state.mark() }
        };
        let outputs: Vec<_> = product.outputs.iter().map(note).collect();
        let stage = if evidence.is_disturbed { Stage::Disturbed } else { Stage::Done };
        self.record(&mut state, stage, [&evidence.inputs, &evidence.reads, &outputs])?;
        (self.done.status, self.done.is_disturbed) = (Some(product.status), evidence.is_disturbed);
        Ok(())
    }

    fn record(&self, state: &mut State, stage: Stage, lists: [&[Version]; 3]) -> Result<(), Error> {
        let record = Record::new(stage, rule_hash(self.recipe), self.command, lists);
        state.set(self.context.plan.steps[self.step].key, Some(record))
    }
}
