//! One step, from looking at its inputs to its record.

use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use super::site::{Site, Stranger};
use super::witness::{Evidence, Witness};
use super::{Action, Call, Exit, Farm, Gate, Input, Job, Local, timed_out};
use crate::bake::cache::{Cache, Entry};
use crate::bake::digest::Mark;
use crate::bake::plan::{Plan, Scratch, StepId, over_source, rule_hash};
use crate::bake::state::{FileId, Record, Sight, Stage, State, Version};
use crate::bake::{Observer, Status, disk, locked};
use crate::{Error, path};

/// What all the steps of a round share.
pub struct Shop<'a> {
    pub root: &'a Path,
    pub plan: &'a Plan<'a>,
    pub state: &'a Mutex<State>,
    pub local: &'a Local<'a>,
    pub gate: &'a Gate,
    pub farm: Option<&'a dyn Farm>,
    pub cache: Option<&'a dyn Cache>,
    pub observer: &'a dyn Observer,
    pub timeout: Option<Duration>,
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

struct Task<'a> {
    shop: &'a Shop<'a>,
    step: StepId,
    action: Action,
    sources: Vec<String>,
    /// Its outputs when it last ran.
    old: Vec<String>,
    command: u64,
    witness: Witness<'a>,
    done: Done,
}

/// Why a step has no outputs. None if it was stopped.
type Fault = Option<String>;

impl Shop<'_> {
    /// `is_finished` tells which steps had ended before this call. An error ends the bake.
    pub fn perform(
        &self,
        step: StepId,
        is_finished: &dyn Fn(StepId) -> bool,
    ) -> Result<Done, Error> {
        let mut task = Task::new(self, step, is_finished);
        let is_own = |path: &str| {
            self.plan.producer_of(&locked(self.state).files, path).is_none_or(|it| it == step)
        };
        let lack = task.gather_inputs().err();
        let action = task.action.clone();
        match Site::enter(self.root, &action, &task.old, &is_own) {
            Ok(site) => task.work(&site, lack)?,
            Err(error) => task.fail(Some(error)),
        }
        Ok(task.done)
    }
}

impl<'a> Task<'a> {
    fn new(shop: &'a Shop<'a>, step: StepId, is_finished: &'a dyn Fn(StepId) -> bool) -> Self {
        let (plan, recipe, state) = (shop.plan, shop.plan.recipe(step), locked(shop.state));
        let (files, mut scratch) = (&state.files, Scratch::default());
        let path = |file: &FileId| files.path(*file).to_owned();
        let sources: Vec<_> = plan.sources(step).iter().map(path).collect();
        let mut action = plan.with_values(files, step, &mut scratch, |values, text| {
            recipe.arguments(values, text);
            Action {
                arguments: text.split_terminator('\0').map(str::to_owned).collect(),
                tool: None,
                inputs: Vec::new(),
                outputs: plan.required(step).iter().map(path).collect(),
                out_dir: plan.out_dir(step).as_ref().map(path),
                depfile: recipe.depfile.as_ref().map(|_| values.depfile.to_owned()),
                timeout: recipe.timeout.or(shop.timeout),
            }
        });
        let mut done = Done::default();
        if recipe.function.is_some() {
            action.arguments.push(recipe.variant.to_string());
            action.arguments.extend_from_slice(&sources);
        } else {
            done.command.clone_from(&action.arguments);
        }
        let old = state.records.get(plan.steps[step].key).into_iter().flat_map(Record::outputs);
        let old = old.map(|output| path(&output.file)).collect();
        let (command, witness) = (
            plan.command(files, step, &mut scratch),
            Witness::new(shop, &state, step, is_finished),
        );
        Self { shop, step, action, sources, old, command, witness, done }
    }

    fn gather_inputs(&mut self) -> Result<(), String> {
        self.witness.glance();
        let tool = self.shop.plan.steps[self.step].tool;
        if tool.is_none() && self.shop.plan.recipe(self.step).function.is_none() {
            return Err(format!("cannot find its tool {} on the PATH", self.action.arguments[0]));
        }
        for (file, path, sight) in self.witness.inputs() {
            let is_tool = Some(*file) == tool;
            let lack = if is_tool { "cannot find its tool" } else { "cannot find its input" };
            let content = *sight.content().ok_or_else(|| sight.lack(path, lack))?;
            let input = Input { path: path.clone(), content };
            if is_tool {
                self.action.tool = Some(input.clone());
            }
            if !is_tool || !path::is_outside(path) {
                self.action.inputs.push(input);
            }
        }
        self.action.inputs.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(())
    }

    fn work(&mut self, site: &Site, lack: Option<String>) -> Result<(), Error> {
        let bystanders: Vec<_> = site.bystanders.keys().cloned().collect();
        match self.action.out_dir {
            Some(_) => self.claim(Stage::Opened, &bystanders)?,
            None => self.claim(Stage::Started, &self.witness.recalled())?,
        }
        let mut reads = Vec::new();
        let cleared = site.clear(&self.old).and(lack.map_or(Ok(()), Err)).map_err(Some);
        let made = cleared
            .and_then(|()| self.make(site, &mut reads))
            .and_then(|status| Ok((status, site.collect(self.report())?)));
        let evidence =
            self.witness.review(&reads, made.as_ref().is_ok_and(|it| it.0 == Status::Ran));
        self.done.early.clone_from(&evidence.early);
        match made {
            Ok((status, outputs)) if evidence.early.is_empty() => {
                self.done.replaced = site.settle();
                self.spare_sources(site)?;
                let is_output = |file: &&String| outputs.iter().any(|output| output.0 == **file);
                if let Some(file) = site.litter().filter(|file| !is_output(file)) {
                    let message = format!("{file} is in a step's `out_dir`, but no step made it");
                    self.shop.observer.warn(&message);
                }
                if !evidence.is_disturbed && site.litter().is_none() {
                    self.store(status, &evidence, &outputs);
                }
                self.commit(status, &evidence, &outputs)
            }
            made => {
                self.fail(made.err().flatten().filter(|_| evidence.early.is_empty()));
                let (is_clear, strangers) = (site.abandon(), site.settle());
                if !strangers.is_empty() {
                    return self.undo(site, &strangers);
                }
                let mut reads = self.witness.recalled();
                reads.extend(evidence.named.into_iter().map(|read| read.0));
                if is_clear { self.claim(Stage::Void, &reads) } else { Ok(()) }
            }
        }
    }

    /// Only a run can tell another step's source from an output of a bake whose state is lost: that
    /// comes out the same.
    fn spare_sources(&mut self, site: &Site) -> Result<(), Error> {
        let (plan, state) = (self.shop.plan, self.shop.state);
        let is_source = |it: &&Stranger| plan.is_among_sources(&locked(state).files, &it.path);
        let Some(source) = self.done.replaced.iter().find(is_source) else { return Ok(()) };
        site.abandon();
        self.undo(site, &self.done.replaced)?;
        Err(over_source(plan, &locked(state).files, self.step, &source.path))
    }

    /// Gives the user's files their places back, and forgets that the step ever claimed those.
    fn undo(&self, site: &Site, strangers: &[Stranger]) -> Result<(), Error> {
        locked(self.shop.state).set(self.shop.plan.steps[self.step].key, None)?;
        strangers.iter().try_for_each(|stranger| site.put_back(stranger))
    }

    fn report(&self) -> Option<&str> {
        self.shop.plan.report(self.step).and(self.action.outputs.last()).map(String::as_str)
    }

    fn fail(&mut self, fault: Fault) {
        self.done.status = fault.is_some().then_some(Status::Failed);
        self.done.error = fault;
    }

    fn farm(&self) -> Option<&'a dyn Farm> {
        self.shop.farm.filter(|_| !self.shop.plan.recipe(self.step).is_local)
    }

    /// Puts the outputs in place, and gives the other files that went into them.
    fn make(&mut self, site: &Site, reads: &mut Vec<String>) -> Result<Status, Fault> {
        let is_current = |path: &str, digest| self.witness.holds(path, digest);
        let near = self.shop.cache.and_then(|cache| cache.restore(&self.action, &is_current));
        let far = || Some((self.farm()?.restore(&self.action, &is_current)?, true));
        if let Some((entry, is_remote)) = near.map(|entry| (entry, false)).or_else(far) {
            reads.extend(entry.reads.into_iter().map(|read| read.0));
            (self.done.log, self.done.is_remote) = (entry.log, is_remote);
            return Ok(Status::Cached);
        }
        self.witness.start();
        let farm = self.farm().filter(|_| self.action.tool.is_some());
        match farm.and_then(|farm| Some((farm, farm.execute(&self.action)?))) {
            Some((_, Job::Made { reads: named, log, is_cached })) => {
                (*reads, self.done.log, self.done.is_remote) = (named, log, true);
                Ok(if is_cached { Status::Cached } else { Status::Ran })
            }
            Some((_, Job::TimedOut)) => {
                Err(Some(timed_out(self.action.timeout.unwrap_or_default())))
            }
            Some((farm, Job::Failed(why))) => self.run_here(site, reads).inspect(|_| {
                let (plan, step) = (self.shop.plan, self.step);
                let name = plan.name(&locked(self.shop.state).files, step);
                farm.ran_here(&plan.recipe(step).name, &name, &why);
            }),
            None => self.run_here(site, reads),
        }
    }

    fn run_here(&mut self, site: &Site, reads: &mut Vec<String>) -> Result<Status, Fault> {
        let (shop, recipe) = (self.shop, self.shop.plan.recipe(self.step));
        let _pass = shop.gate.enter();
        let (root, action, log) = (shop.root, &self.action, &mut self.done.log);
        site.prepare()?;
        let folder = action.out_dir.as_deref().unwrap_or_else(|| path::folder(&action.outputs[0]));
        let (folder, before) = (root.join(folder), disk::look(root));
        let exit = match &recipe.function {
            None => shop.local.run(action, log),
            Some(function) => {
                let (sources, variant, has_report) =
                    (&self.sources, &recipe.variant, recipe.report.is_some());
                Call { root, action, sources, has_report, variant, reads, log }.run(function)
            }
        };
        let was_full = disk::look(&folder) > before;
        let named = site.take_depfile().map(|named| reads.extend(named));
        match exit {
            Exit::Stopped => Err(None),
            Exit::Failure(error) => Err(Some(error)),
            Exit::Success if was_full => {
                Err(Some("the disk is full, so its outputs may be cut short".to_owned()))
            }
            Exit::Success => Ok(named.map(|()| Status::Ran)?),
        }
    }

    /// Gives a result to the caches that it did not come from.
    fn store(&self, status: Status, evidence: &Evidence, outputs: &[(String, Sight)]) {
        let near = self.shop.cache.filter(|_| status == Status::Ran || self.done.is_remote);
        let far = self.farm().filter(|_| status == Status::Ran).map(|farm| farm as &dyn Cache);
        if near.is_none() && far.is_none() {
            return;
        }
        let output =
            |(path, sight): &(String, Sight)| Input { path: path.clone(), content: sight.content };
        let (reads, log) = (evidence.named.clone(), self.done.log.clone());
        let entry = Entry { reads, outputs: outputs.iter().map(output).collect(), log };
        near.into_iter()
            .chain(far)
            .for_each(|it| it.store(&self.action, &entry, self.shop.observer));
    }

    /// Records that the step has no valid outputs, and which files it may have left.
    fn claim(&self, stage: Stage, reads: &[String]) -> Result<(), Error> {
        let mut state = locked(self.shop.state);
        let mut unknown = |paths: &mut dyn Iterator<Item = &String>| {
            let mut files: Vec<_> = paths.map(|path| state.files.intern(path)).collect();
            files.sort_unstable();
            files.dedup();
            files.into_iter().map(|file| Version { file, mark: Mark::UNKNOWN }).collect::<Vec<_>>()
        };
        let depfile = self.action.depfile.iter().filter(|_| stage == Stage::Started);
        let outputs = unknown(&mut self.action.outputs.iter().chain(&self.old).chain(depfile));
        let reads = unknown(&mut reads.iter());
        for output in &outputs {
            state.files.sights[output.file.index()] = Sight::absent();
        }
        self.record(&mut state, stage, [&[], &reads, &outputs])
    }

    fn commit(
        &mut self,
        status: Status,
        evidence: &Evidence,
        outputs: &[(String, Sight)],
    ) -> Result<(), Error> {
        let mut state = locked(self.shop.state);
        let note = |(path, sight): &(String, Sight)| {
            let file = state.files.intern(path);
            state.files.sights[file.index()] = *sight;
            Version { file, mark: sight.mark() }
        };
        let outputs: Vec<_> = outputs.iter().map(note).collect();
        let stage = if evidence.is_disturbed { Stage::Disturbed } else { Stage::Done };
        self.record(&mut state, stage, [&evidence.inputs, &evidence.reads, &outputs])?;
        (self.done.status, self.done.is_disturbed) = (Some(status), evidence.is_disturbed);
        Ok(())
    }

    fn record(&self, state: &mut State, stage: Stage, lists: [&[Version]; 3]) -> Result<(), Error> {
        let (plan, step) = (self.shop.plan, self.step);
        let record = Record::new(stage, rule_hash(plan.recipe(step)), self.command, lists);
        state.set(plan.steps[step].key, Some(record))
    }
}
