//! Getting a step's outputs: from a cache, from a worker, or by running it here.

use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashSet;

use super::output_place::{Lack, Made, OutputPlace, undeclared_output};
use super::reads::{self, Read, Trace};
use super::task::Task;
use super::{Action, Call, Exit, Input, Job, observe};
use crate::bake::cache::Cache;
use crate::bake::digest::Mark;
use crate::bake::plan::Scratch;
use crate::bake::rules::Values;
use crate::bake::state::{self, Stage};
use crate::bake::{Status, disk, locked};
use crate::base::{Error, path};

/// Why a step has no outputs.
pub enum Fault {
    Step(String),
    /// The bake was stopped, or the step must wait for another.
    Stopped,
    /// The bake cannot go on.
    Bake(Error),
}

impl From<String> for Fault {
    fn from(why: String) -> Self {
        Self::Step(why)
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Bake(error)
    }
}

impl From<Lack> for Fault {
    fn from((Lack::Staged(why) | Lack::Other(why)): Lack) -> Self {
        Self::Step(why)
    }
}

pub struct Product {
    pub status: Status,
    pub outputs: Vec<Made>,
    /// Whether the outputs are all that a run on this machine leaves.
    pub is_whole: bool,
    /// Whether all that it has read is known.
    pub is_complete: bool,
}

pub struct Attempt<'t, 'a, 'p> {
    task: &'t mut Task<'a>,
    place: &'t mut OutputPlace<'p>,
    action: &'t Action,
    reads: Vec<Read>,
    written: HashSet<String>,
}

impl<'t, 'a, 'p> Attempt<'t, 'a, 'p> {
    pub fn new(task: &'t mut Task<'a>, place: &'t mut OutputPlace<'p>, action: &'t Action) -> Self {
        Self { task, place, action, reads: Vec::new(), written: HashSet::default() }
    }

    /// What went into the outputs besides the inputs, and the paths that the step has written.
    pub fn finish(self) -> (Vec<Read>, HashSet<String>) {
        (self.reads, self.written)
    }

    pub fn make(&mut self) -> Result<Product, Fault> {
        // A tool may write to an output's real path, whatever it is told.
        self.action
            .outputs
            .iter()
            .chain(&self.action.depfile)
            .try_for_each(|it| self.task.owner.protect(it))?;
        let context = self.task.context;
        if !self.task.is_forced
            && !context.options.strict
            && let Some(product) = self.restore()?
        {
            return Ok(product);
        }
        self.task.check.start();
        let can_travel =
            self.action.tool.is_some() && self.action.stdout.is_none() && !context.options.strict;
        let Some(farm) = self.task.farm().filter(|it| can_travel && it.has_workers()) else {
            return self.run_here();
        };
        let sent = self.with_likely_inputs();
        match farm.execute(&sent, self.task.recipe, self.task.is_forced) {
            Some(Job::Made { reads, log, is_cached }) => {
                let more = sent
                    .inputs
                    .into_iter()
                    .map(|it| it.path)
                    .filter(|it| !self.action.has_input(it));
                self.reads.extend(reads.into_iter().chain(more).map(Read::named));
                (self.task.done.log, self.task.done.is_remote) = (log, true);
                // The worker's tools are not ours, so only the server's own key fits this result.
                let status = if is_cached { Status::Cached } else { Status::Ran };
                Ok(Product {
                    status,
                    outputs: self.collect(&[])?,
                    is_whole: false,
                    is_complete: false,
                })
            }
            Some(Job::Failed(why)) => self.run_here().inspect(|_| {
                let name = context.plan.name(&locked(context.state).files, self.task.step);
                farm.ran_here(&self.task.recipe.name, &name, &why);
            }),
            None => self.run_here(),
        }
    }

    fn restore(&mut self) -> Result<Option<Product>, Fault> {
        let context = self.task.context;
        let near = context
            .caches
            .iter()
            .filter(|_| !context.options.no_cache)
            .map(|it| (it as &dyn Cache, false));
        for (cache, is_remote) in
            near.chain(self.task.farm().map(|farm| (farm as &dyn Cache, true)))
        {
            match cache.restore(self.action, &|path, digest| self.task.check.holds(path, digest)) {
                Some(entry) => {
                    self.reads.extend(entry.reads.into_iter().map(|read| Read::named(read.0)));
                    (self.task.done.log, self.task.done.is_remote) = (entry.log, is_remote);
                    let outputs = self.collect(&[])?;
                    return Ok(Some(Product {
                        status: Status::Cached,
                        outputs,
                        is_whole: true,
                        is_complete: true,
                    }));
                }
                None if is_remote => self.place.clear_stage(),
                None => {}
            }
        }
        Ok(None)
    }

    fn guess(&self) -> Vec<String> {
        let context = self.task.context;
        let is_made =
            |path: &str| context.plan.producer_of(&locked(context.state).files, path).is_some();
        reads::guessed(context.root, self.action, self.task.recipe, &is_made)
    }

    /// A worker also gets the project's files that the step read last time, or is likely to.
    fn with_likely_inputs(&self) -> Action {
        let (mut sent, mut likely) = (self.action.clone(), self.guess());
        likely.extend(self.task.check.recalled());
        likely.retain(|it| {
            !path::is_outside(it)
                && !it.ends_with('/')
                && !sent.has_input(it)
                && !sent.is_own_place(it)
        });
        sent.inputs.extend(
            likely
                .into_iter()
                .filter_map(|path| Some(Input { content: self.task.check.content(&path)?, path })),
        );
        sent.inputs.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        sent.inputs.dedup();
        sent
    }

    fn run_here(&mut self) -> Result<Product, Fault> {
        let (recipe, _pass) = (self.task.recipe, self.task.context.gate.enter());
        if self.task.farm().is_some() {
            self.place.clear_stage();
        }
        if !recipe.is_in_place.load(Relaxed) {
            match self.run_once()? {
                Err(Lack::Staged(_)) => {}
                made => return Ok(made?),
            }
            // What the first run wrote in the real places is its own.
            let real = self.written.iter().filter(|it| {
                self.action.may_write(it) || self.action.depfile.as_ref() == Some(*it)
            });
            real.filter(|it| self.task.context.root.join(it).is_file())
                .try_for_each(|it| self.task.owner.remove_own(it))?;
            self.task.done.log.clear();
            self.reads.clear();
        }
        self.place.go_in_place(&mut self.task.owner)?;
        let (task, before) =
            (&self.task, self.place.bystanders.iter().flat_map(|all| all.keys().cloned()));
        let known: Vec<_> =
            before.chain(task.owner.strangers.iter().map(|it| it.aside.clone())).collect();
        let places = self
            .action
            .outputs
            .iter()
            .chain(&self.action.depfile)
            .map(|it| (it.as_str(), Mark::UNKNOWN));
        task.note(
            if self.action.out_dir.is_some() { Stage::Opened } else { Stage::Started },
            &known,
            places,
        )?;
        let product = self.run_once()??;
        recipe.is_in_place.store(true, Relaxed);
        Ok(product)
    }

    fn run_once(&mut self) -> Result<Result<Product, Lack>, Fault> {
        let (context, recipe, action, prefix) =
            (self.task.context, self.task.recipe, self.action, self.place.prefix());
        self.place.make_folders()?;
        let first =
            format!("{prefix}{}", action.out_dir.as_ref().unwrap_or_else(|| &action.outputs[0]));
        let (folder, before) = (context.root.join(path::folder(&first)), disk::look(context.root));
        let (exit, observed) = self.execute(prefix);
        let was_full = disk::look(&folder) > before;
        let is_complete =
            recipe.function.is_some() || observed.as_ref().is_some_and(|it| !it.has_gaps);
        let trace = Trace::of(context.root, action, recipe, observed.unwrap_or_default());
        trace.written.iter().for_each(|path| self.place.note_written(path));
        if !action.is_observed && action.outputs.iter().any(|it| !it.contains('/')) {
            crate::walk::list(context.root)
                .into_iter()
                .flatten()
                .for_each(|it| self.place.note_written(&it.name));
        }
        self.written.extend(trace.written.iter().cloned());
        self.reads.extend(trace.reads.iter().cloned());
        let listed = self.place.take_depfile().and_then(|words| {
            let advice = "which is not there; paths start from the project's folder";
            reads::of_depfile(context.root, &words, is_complete)
                .map_err(|it| format!("its depfile names {it}, {advice}").into())
        });
        let mut named = listed.as_ref().cloned().unwrap_or_default();
        if recipe.function.is_none() {
            named.extend(if is_complete {
                reads::named(context.root, action, recipe)
            } else {
                self.guess()
            });
        }
        named.retain(|it| !self.written.contains(it));
        self.reads.extend(named.iter().cloned().map(Read::named));

        let is_misplaced =
            trace.misses_neighbour || trace.left.iter().any(|it| action.may_write(it));
        Ok(match exit {
            Exit::Stopped => return Err(Fault::Stopped),
            _ if is_misplaced && !prefix.is_empty() => Err(Lack::Staged(String::new())),
            Exit::Failure(error) => Err(error.into()),
            Exit::Success if was_full => {
                Err("the disk is full, so its outputs may be cut short".to_owned().into())
            }
            Exit::Success => listed.and_then(|_| {
                let is_whole = self.check_declarations(&trace, &named)?;
                Ok(Product {
                    status: Status::Ran,
                    outputs: self.collect(&trace.left)?,
                    is_whole,
                    is_complete,
                })
            }),
        })
    }

    fn execute(&mut self, prefix: &str) -> (Exit, Option<observe::Observed>) {
        let (context, recipe, action) = (self.task.context, self.task.recipe, self.action);
        let log = &mut self.task.done.log;
        if let Some(function) = &recipe.function {
            let (root, mut named, sources) = (context.root, Vec::new(), &self.task.sources);
            let (variant, has_report) = (&recipe.variant, recipe.report.is_some());
            let exit =
                Call { root, action, prefix, sources, has_report, variant, reads: &mut named, log }
                    .run(function);
            for path in named.iter().map(|it| reads::project_path(root, it)) {
                self.reads.push(Read::named(if root.join(&path).is_dir() {
                    state::listing_of(&path)
                } else {
                    path
                }));
            }
            return (exit, None);
        }
        let staged = |path: &str| format!("{prefix}{path}");
        let arguments = context.plan.with_values(
            &locked(context.state).files,
            self.task.step,
            &mut Scratch::default(),
            |values, _| {
                let outputs: Vec<_> = values.outputs.iter().map(|it| staged(it)).collect();
                let (outputs, [out_dir, depfile, report]) = (
                    Vec::from_iter(outputs.iter().map(String::as_str)),
                    [values.out_dir, values.depfile, values.report].map(staged),
                );
                recipe.words(&Values {
                    outputs: &outputs,
                    out_dir: &out_dir,
                    depfile: &depfile,
                    report: &report,
                    ..*values
                })
            },
        );
        let ended = context.local.run(
            action,
            &arguments,
            action.stdout.as_deref().map(staged).as_deref(),
            log,
        );
        if let Ok(text) = str::from_utf8(log) {
            *log = text.replace(&action.stage, "").into_bytes();
        }
        ended
    }

    /// Refuses what the rule should have declared. Says whether the outputs are all that the run left.
    fn check_declarations(&self, trace: &Trace, named: &[String]) -> Result<bool, String> {
        let (action, is_strict) = (self.action, self.task.context.options.strict);
        let is_declared = |path: &&String| action.has_input(path) || named.contains(path);
        if let Some(path) = trace.project_files().filter(|_| is_strict).find(|it| !is_declared(it))
        {
            return Err(format!(
                "read {path}, which its rule does not declare; add it to `inputs`"
            ));
        }
        let mut others = trace.left.iter().filter(|it| !action.is_own_place(it)).peekable();
        let is_whole = others.peek().is_none() && self.litter().next().is_none();
        let is_beside = |path: &&String| {
            action
                .outputs
                .iter()
                .any(|it| path::folder(it) == path::folder(path) && it.contains('/'))
        };
        others
            .find(|it| is_strict || is_beside(it))
            .map_or(Ok(is_whole), |path| Err(undeclared_output(path)))
    }

    /// The files in the `out_dir` that a tool in place may have taken for its own finished work.
    fn litter(&self) -> impl Iterator<Item = &String> {
        let context = self.task.context;
        let is_own = |it: &&String| {
            context.plan.producer_of(&locked(context.state).files, it) == Some(self.task.step)
        };
        self.place
            .bystanders
            .iter()
            .flat_map(|all| all.keys())
            .filter(|it| !state::is_noise(path::name(it)))
            .filter(is_own)
    }

    /// `seen` are the real files that an observed run has written.
    fn collect(&self, seen: &[String]) -> Result<Vec<Made>, Lack> {
        let mut written = self.place.written()?;
        // The user may have saved a file in the `out_dir` meanwhile.
        let is_observed_in_place = self.place.bystanders.is_some() && !seen.is_empty();
        let is_its = |path: &str| {
            [path].into_iter().chain(path::folders(path)).any(|it| self.written.contains(it))
        };
        written
            .retain(|it| !self.task.recipe.is_scratch(it) && (!is_observed_in_place || is_its(it)));
        let report = self.task.recipe.report.as_ref().and(self.action.outputs.last());
        let outputs = self.place.collect(written, report.map(String::as_str))?;
        if let Some(file) =
            self.litter().filter(|file| outputs.iter().all(|it| it.path != **file)).min()
        {
            self.task
                .context
                .observer
                .warn(&format!("{file} is in a step's `out_dir`, but no step made it"));
        }
        Ok(outputs)
    }
}
