//! A whole bake: plan, sweep and run, and again while what ran changes the plan.

use std::num::NonZero;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;
use std::{fs, thread};

use foldhash::HashSet;

use super::cache::Folder;
use super::due::{self, Due};
use super::listing::{Listing, Search};
use super::plan::{Plan, References, check_places};
use super::progress::{BakeProgress, StepTaker};
use super::references::{self, Recall};
use super::rules::{self, Recipe};
use super::run::{Farm, Gate, LAG, Local, StepContext, observe};
use super::selection::Selection;
use super::state::{Lock, Presence, State};
use super::sweep::{self, Sweep};
use super::watch::{Change, Seen, Watcher};
use super::{Baked, Observer, Options, Rule, round};
use crate::base::{Error, set_aside};
use crate::config::FILE;
use crate::scan::{Sources, Workspace};

/// What a bake is asked to do.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub project: &'a Workspace,
    /// Besides those of the config.
    pub rules: &'a [Rule],
    pub options: &'a Options,
    /// The keys of the steps that the chosen packages need.
    pub keys: Option<&'a HashSet<String>>,
    pub observer: &'a dyn Observer,
}

struct Session<'a> {
    request: Request<'a>,
    recipes: &'a [Recipe],
    selection: Option<Selection<'a>>,
    lock: Option<&'a Lock>,
    local: &'a Local<'a>,
    farm: Option<&'a dyn Farm>,
    caches: &'a [Folder<'a>],
    began: SystemTime,
    search: Search,
    listing: Listing,
    recall: Recall,
    state: Mutex<State>,
    progress: Mutex<BakeProgress>,
}

fn alone<T>(mutex: &mut Mutex<T>) -> &mut T {
    mutex.get_mut().unwrap_or_else(PoisonError::into_inner)
}

/// Bakes once. With `each`, it gives the result to that, and bakes again at every change until it is
/// stopped or the config changes.
pub(crate) fn bake(request: Request, each: Option<&mut dyn FnMut(Baked)>) -> Result<Baked, Error> {
    let Request { project, options, observer, .. } = request;
    let (root, recipes) = (project.folder(), rules::compile(project, request.rules)?);
    if recipes.is_empty() {
        observer.warn(&format!("there is no [[rule]] in {FILE}"));
    }
    let (selection, farm) =
        (Selection::new(project, &recipes, options, request.keys)?, farm(request)?);
    if options.strict && observe::is_possible().is_err() {
        return Err(Error::invalid(
            "a strict bake must observe its steps, which takes Linux with ptrace",
        ));
    }
    let writes = !options.dry_run && (!recipes.is_empty() || State::exists(root));
    let lock = if writes { Lock::take(project, observer, &options.stop)? } else { None };
    let (began, search) = (SystemTime::now(), Search::new(&recipes));
    let (state, listing) = rayon::join(|| State::load(root, lock.is_some()), || search.list(root));
    let caches = Folder::all(root, &project.config.cache);
    let local = Local::new(&project.start_folder, &options.stop, lock.as_ref().map(|lock| &lock.0));
    let mut session = Session {
        request,
        recipes: &recipes,
        selection,
        lock: lock.as_ref(),
        local: &local,
        farm: farm.as_deref(),
        caches: &caches,
        began,
        search,
        listing: listing?,
        recall: Recall::load(project, request.rules),
        state: Mutex::new(state),
        progress: Mutex::default(),
    };
    let (plan, baked) = session.run(None)?;
    match each {
        Some(each) => session.watch(plan, baked, each).map(|()| Baked::default()),
        None => Ok(baked),
    }
}

#[cfg_attr(not(feature = "remote"), expect(unused_variables))]
fn farm<'a>(request: Request<'a>) -> Result<Option<Box<dyn Farm + 'a>>, Error> {
    #[cfg(feature = "remote")]
    if let Some(remote) = &request.options.remote {
        let Request { project, options, observer, .. } = request;
        return Ok(Some(Box::new(super::remote::Server::new(
            project.folder(),
            remote,
            &options.stop,
            observer,
        )?)));
    }
    Ok(None)
}

impl<'a> Session<'a> {
    /// `plan` is the last bake's, if that still holds.
    fn run(&mut self, plan: Option<Plan<'a>>) -> Result<(Plan<'a>, Baked), Error> {
        let Request { project, options, observer, .. } = self.request;
        let plan = if self.lock.is_some() { self.bake(plan) } else { self.plan(false) };
        let (state, progress) = (alone(&mut self.state), alone(&mut self.progress));
        progress.warnings().for_each(|warning| observer.warn(&warning));
        if self.lock.is_some() {
            state.close();
            set_aside::tidy(project.folder());
            (!options.no_cache).then(|| self.caches.iter().for_each(Folder::trim));
        }
        let plan = plan?;
        let due = if self.lock.is_some() { None } else { self.due(&plan)? };
        let mut baked = self.count(&plan)?;
        if let Some(due) = due.filter(|_| !options.stop.is_requested()) {
            due.foretell(&plan, alone(&mut self.state), observer);
            baked.ran = std::mem::take(&mut baked.skipped);
        } else if self.lock.is_some()
            && baked.failed + baked.skipped == 0
            && self.selection.is_none()
        {
            self.recall.save(project);
        }
        Ok((plan, baked))
    }

    fn watch(
        &mut self,
        mut plan: Plan<'a>,
        mut baked: Baked,
        each: &mut dyn FnMut(Baked),
    ) -> Result<(), Error> {
        let Request { project, options, observer, .. } = self.request;
        let (root, mut watcher) = (project.folder(), Watcher::new(project.folder()));
        loop {
            let journal = State::stamp(root);
            self.lock.into_iter().for_each(Lock::release);
            each(baked);
            let progress = std::mem::take(alone(&mut self.progress));
            let seen = Seen {
                config: &project.config.text,
                search: &self.search,
                listing: &self.listing,
                files: &mut alone(&mut self.state).files,
                is_disturbed: progress.is_disturbed,
                has_failures: progress.has_failures(),
                has_state: journal.is_some(),
            };
            let change = watcher.wait(seen, &options.stop);
            if change == Change::End
                || !self.lock.map_or(Ok(true), |lock| lock.acquire(observer, &options.stop))?
            {
                return Ok(());
            }
            let (is_writable, files) =
                (alone(&mut self.state).is_writable(), &alone(&mut self.state).files);
            let is_scanned = |&file: &_| {
                // Any file that is no source may be one that a shader includes.
                let path = files.path(file);
                self.recall.is_needed
                    && (references::is_read(project, path) || !plan.is_among_sources(files, path))
            };
            let holds = matches!(&change, Change::Contents(files) if !files.iter().any(is_scanned))
                && State::stamp(root) == journal
                && is_writable;
            // The changed files have been read again, so there is no need to wait for the clock.
            self.began = SystemTime::now() - LAG * u32::from(holds);
            if !holds {
                watcher.forget();
                if State::stamp(root).is_none() && journal.is_some() {
                    return Ok(());
                }
                (*alone(&mut self.state), self.listing) =
                    (State::load(root, self.lock.is_some()), self.search.list(root)?);
                self.recall = Recall::load(project, self.request.rules);
            }
            (plan, baked) = self.run(holds.then_some(plan))?;
        }
    }

    /// With `may_recall`, the references are those on record.
    fn plan(&mut self, may_recall: bool) -> Result<Plan<'a>, Error> {
        let (Request { project, options, observer, .. }, state) =
            (self.request, alone(&mut self.state));
        Plan::new(project.folder(), self.recipes, &self.listing, state, |plan, state| {
            self.recall.is_needed = references::are_possible(project, plan, state);
            if !self.recall.is_needed || may_recall {
                return Ok(References {
                    are_recalled: self.recall.is_needed,
                    ..References::default()
                });
            }
            let mut sources = Sources::read(project, !options.dry_run, observer)?;
            references::add_outputs(&mut sources, plan, state);
            references::find(&sources, plan, state)
                .inspect(|found| self.recall.is_valid = found.are_direct)
        })
    }

    fn due(&mut self, plan: &Plan) -> Result<Option<Due>, Error> {
        let (Request { project, options, observer, .. }, state) =
            (self.request, alone(&mut self.state));
        due::look(project.folder(), plan, state, observer, &options.stop)?;
        let progress = alone(&mut self.progress);
        let chosen = self.selection.as_ref().map(|it| it.steps(plan, &state.files));
        let due = Due::new(plan, state, progress, options, chosen)?;
        progress.is_through = vec![Some(true); plan.steps.len()];
        if let Some(due) = &due {
            check_places(plan, project.folder(), state, due.steps())?;
            due.steps().for_each(|step| progress.is_through[step] = Some(false));
            (0..plan.steps.len())
                .filter(|&step| !due.is_needed[step])
                .for_each(|step| progress.is_through[step] = None);
        }
        Ok(due.filter(|due| due.steps().next().is_some()))
    }

    fn bake(&mut self, mut known: Option<Plan<'a>>) -> Result<Plan<'a>, Error> {
        let (root, observer) = (self.request.project.folder(), self.request.observer);
        let mut is_listed =
            known.is_some() || !sweep::recover(root, alone(&mut self.state), observer)?;
        if is_listed && known.is_none() && self.recall.is_valid {
            let plan = self.plan(true)?;
            if !(Sweep { root, plan: &plan, state: alone(&mut self.state), observer }).has_work()
                && self.due(&plan)?.is_none()
            {
                return Ok(plan);
            }
        }
        loop {
            if !std::mem::take(&mut is_listed) {
                self.listing = self.search.list(root)?;
            }
            let (is_new, plan) =
                (known.is_none(), known.take().map_or_else(|| self.plan(false), Ok)?);
            let has_new_sources = is_new
                && Sweep { root, plan: &plan, state: alone(&mut self.state), observer }.run()?;
            if !has_new_sources && !self.round(&plan)? {
                return Ok(plan);
            }
        }
    }

    /// Returns whether there is more to do under a new plan.
    fn round(&mut self, plan: &Plan) -> Result<bool, Error> {
        let Some(due) = self.due(plan)? else { return Ok(false) };
        let (Request { project, options, observer, .. }, progress) =
            (self.request, alone(&mut self.progress));
        let mut held = due.held(plan, |step| progress.has_failed(plan.steps[step].key));
        progress.needs_plan = held.contains(&true);
        held.iter_mut().zip(&due.is_needed).for_each(|(is_held, is_needed)| *is_held |= !is_needed);
        if let Some(why) = observe::is_possible()
            .err()
            .filter(|why| !why.is_empty() && !std::mem::replace(&mut progress.has_warned, true))
        {
            observer
                .warn(&format!("cannot observe what the steps read ({why}), so that is guessed"));
        }
        // A step that lists the project's folder must find there what the next bake will.
        let (root, files) = (project.folder(), &alone(&mut self.state).files);
        let tops: HashSet<_> = due
            .steps()
            .filter_map(|step| files.path(plan.steps[step].key).split_once('/'))
            .map(|it| it.0)
            .collect();
        tops.into_iter().for_each(|top| _ = fs::create_dir(root.join(top)));

        let Self { local, farm, caches, began, .. } = *self;
        let cores = || thread::available_parallelism().map_or(1, NonZero::get);
        let jobs = if options.jobs == 0 { cores() } else { options.jobs };
        let (gate, jobs) = (&Gate::new(jobs), jobs.max(farm.map_or(0, Farm::jobs)));
        let context = StepContext {
            root,
            plan,
            state: &self.state,
            local,
            gate,
            farm,
            caches,
            observer,
            options,
            began,
        };
        let taker = StepTaker { context, due: &due, progress: &self.progress };
        observer.begin("baking", due.steps().count() as u64);
        round::run(&due.order, &due.pending, &held, jobs, &|step, it| taker.work(step, it));
        let has_new_names = self.list_again();
        let progress = alone(&mut self.progress);
        progress
            .error
            .take()
            .map_or(Ok((progress.needs_plan || has_new_names) && !progress.is_halted), Err)
    }

    /// Says whether the outputs have changed a folder that some step has listed.
    fn list_again(&mut self) -> bool {
        let (root, state) = (self.request.project.folder(), alone(&mut self.state));
        let mut is_listing = vec![false; state.files.count()];
        for file in state.files.ids() {
            let (path, seen) = (state.files.path(file), state.files.state(file));
            is_listing[file.index()] = path.ends_with('/') && seen.presence != Presence::Unseen;
            if is_listing[file.index()] {
                state.files.states[file.index()] = seen.renewed(&root.join(path));
            }
        }
        let reads = || {
            state.records.iter().filter(|it| it.1.stage.has_outputs()).flat_map(|it| it.1.reads())
        };
        is_listing.contains(&true)
            && reads().any(|read| {
                is_listing[read.file.index()] && state.files.state(read.file).mark() != read.mark
            })
    }

    fn count(&mut self, plan: &Plan) -> Result<Baked, Error> {
        let (observer, files) = (self.request.observer, &alone(&mut self.state).files);
        for name in &self.listing.garbled {
            observer.warn(&format!("{name} is not baked, as its name is not UTF-8"));
        }
        let baked = alone(&mut self.progress).count(plan.steps.iter().map(|step| step.key));
        if baked.failed + baked.skipped == 0 {
            self.selection.iter().try_for_each(|it| it.check_paths(plan, files))?;
            let idle = plan.idle_rules().filter(|_| self.selection.is_none());
            idle.for_each(|it| observer.warn(&format!("rule `{it}` matches no file")));
        }
        for (file, recipe) in plan.orphans(files).take(usize::from(baked.ran + baked.cached > 0)) {
            let (file, rule) = (files.path(file), &recipe.name);
            observer.warn(&format!(
                "{file} is taken as a source, but looks like an old output of rule `{rule}`"
            ));
        }
        Ok(baked)
    }
}
