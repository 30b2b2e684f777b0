//! A whole bake: plan, sweep and run, and again while what ran changes the plan.

use std::num::NonZero;
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::SystemTime;

use super::cache::{Cache, Folder};
use super::due::{self, Due};
use super::ledger::{Clerk, Ledger};
use super::listing::{Listing, Search};
use super::plan::{Plan, References, check_places};
use super::rules::{self, Recipe};
use super::run::{Farm, Gate, Local, Shop};
use super::state::{Lock, State};
use super::sweep::{self, Sweep};
use super::watch::Seen;
use super::{Baked, Observer, Options, references, round};
use crate::config::FILE;
use crate::scan::Sources;
use crate::{Error, Project};

struct Session<'a> {
    project: &'a Project,
    options: &'a Options,
    observer: &'a dyn Observer,
    recipes: &'a [Recipe],
    local: &'a Local<'a>,
    farm: Option<&'a dyn Farm>,
    cache: Option<&'a dyn Cache>,
    began: SystemTime,
    search: Search,
    listing: Listing,
    state: Mutex<State>,
    ledger: Mutex<Ledger>,
}

fn alone<T>(mutex: &mut Mutex<T>) -> &mut T {
    mutex.get_mut().unwrap_or_else(PoisonError::into_inner)
}

pub fn bake(project: &Project, options: &Options, observer: &dyn Observer) -> Result<Baked, Error> {
    let (root, recipes) = (project.folder(), rules::compile(project)?);
    if recipes.is_empty() {
        observer.warn(&format!("there is no [[rule]] in {FILE}"));
    }
    let farm = farm(project, options, observer)?;
    let writes = !options.dry_run && (!recipes.is_empty() || State::exists(root));
    let lock = if writes { Lock::take(project, observer, &options.stop)? } else { None };
    let (began, search) = (SystemTime::now(), Search::new(&recipes));
    let (state, listing) = rayon::join(|| State::load(root, lock.is_some()), || search.list(root));
    let folder = (writes && !options.no_cache).then(|| Folder::new(root, &project.config.cache));
    let local = Local::new(root, &options.stop, lock.as_ref().map(|lock| &lock.0));
    let session = Session {
        project,
        options,
        observer,
        recipes: &recipes,
        local: &local,
        farm: farm.as_deref(),
        cache: folder.as_ref().map(|folder| folder as &dyn Cache),
        began,
        search,
        listing: listing?,
        state: Mutex::new(state),
        ledger: Mutex::default(),
    };
    let baked = session.run(lock.is_some());
    folder.into_iter().for_each(Folder::close);
    baked
}

#[cfg_attr(not(feature = "remote"), expect(unused_variables))]
fn farm<'a>(
    project: &'a Project,
    options: &'a Options,
    observer: &'a dyn Observer,
) -> Result<Option<Box<dyn Farm + 'a>>, Error> {
    #[cfg(feature = "remote")]
    if let Some(remote) = &options.remote {
        let server = super::remote::Server::new(project.folder(), remote, &options.stop, observer)?;
        return Ok(Some(Box::new(server)));
    }
    Ok(None)
}

impl<'a> Session<'a> {
    fn run(mut self, writes: bool) -> Result<Baked, Error> {
        let baked = if writes { self.bake() } else { self.foretell() };
        let (state, ledger) = (alone(&mut self.state), alone(&mut self.ledger));
        ledger.warning().inspect(|warning| self.observer.warn(warning));
        state.close();
        let seen = Seen {
            root: self.project.folder().to_owned(),
            config: self.project.config.text.clone(),
            files: std::mem::take(&mut state.files),
            is_disturbed: ledger.is_disturbed,
            has_failures: ledger.has_failures(),
            has_state: State::exists(self.project.folder()),
            search: self.search,
            listing: self.listing,
        };
        Ok(Baked { seen, ..baked? })
    }

    fn plan(&mut self) -> Result<Plan<'a>, Error> {
        let (project, state) = (self.project, alone(&mut self.state));
        Plan::new(project.folder(), self.recipes, &self.listing, state, |plan, state| {
            if !references::are_possible(project, plan, state) {
                return Ok(References::default());
            }
            let mut sources = Sources::read(project, !self.options.dry_run, self.observer)?;
            references::add_outputs(&mut sources, plan, state);
            references::find(&sources, plan, state)
        })
    }

    fn due(&mut self, plan: &Plan) -> Result<Option<Due>, Error> {
        let (root, state) = (self.project.folder(), alone(&mut self.state));
        due::look(root, plan, state, self.observer, &self.options.stop)?;
        let ledger = alone(&mut self.ledger);
        let due = Due::new(plan, state, ledger)?;
        ledger.is_through = vec![true; plan.steps.len()];
        if let Some(due) = &due {
            check_places(plan, root, state, due.steps())?;
            due.steps().for_each(|step| ledger.is_through[step] = false);
        }
        Ok(due)
    }

    fn foretell(&mut self) -> Result<Baked, Error> {
        let plan = self.plan()?;
        let due = self.due(&plan)?;
        let mut baked = self.count(&plan);
        if let Some(due) = due.filter(|_| !self.options.stop.is_requested()) {
            due.foretell(&plan, alone(&mut self.state), self.observer);
            baked.ran = std::mem::take(&mut baked.skipped);
        }
        Ok(baked)
    }

    fn bake(&mut self) -> Result<Baked, Error> {
        let root = self.project.folder();
        let mut is_listed = !sweep::recover(root, alone(&mut self.state))?;
        loop {
            if !std::mem::take(&mut is_listed) {
                self.listing = self.search.list(root)?;
            }
            let plan = self.plan()?;
            let (state, observer) = (alone(&mut self.state), self.observer);
            let has_new_sources = Sweep { root, plan: &plan, state, observer }.run()?;
            if !has_new_sources && !self.round(&plan)? {
                return Ok(self.count(&plan));
            }
        }
    }

    /// Returns whether there is more to do under a new plan.
    fn round(&mut self, plan: &Plan) -> Result<bool, Error> {
        let Some(due) = self.due(plan)? else { return Ok(false) };
        let ledger = alone(&mut self.ledger);
        let held = due.held(plan, |step| ledger.has_failed(plan.steps[step].key));
        ledger.needs_plan = held.contains(&true);
        let Self { options, observer, local, farm, cache, began, .. } = *self;
        let (root, state, timeout) = (self.project.folder(), &self.state, options.timeout);
        let cores = || thread::available_parallelism().map_or(1, NonZero::get);
        let jobs = if options.jobs == 0 { cores() } else { options.jobs };
        let (gate, jobs) = (&Gate::new(jobs), jobs.max(farm.map_or(0, Farm::jobs)));
        let shop = Shop { root, plan, state, local, gate, farm, cache, observer, timeout, began };
        let clerk = Clerk { shop, due: &due, options, ledger: &self.ledger };
        observer.begin("baking", due.steps().count() as u64);
        round::run(&due.order, &due.pending, &held, jobs, &|step, it| clerk.work(step, it));
        let ledger = alone(&mut self.ledger);
        ledger.error.take().map_or(Ok(ledger.needs_plan && !ledger.is_halted), Err)
    }

    fn count(&mut self, plan: &Plan) -> Baked {
        for name in &self.listing.garbled {
            self.observer.warn(&format!("{name} is not baked, as its name is not UTF-8"));
        }
        let baked = alone(&mut self.ledger).count(plan.steps.iter().map(|step| step.key));
        if baked.failed + baked.skipped == 0 {
            plan.idle_rules()
                .for_each(|it| self.observer.warn(&format!("rule `{it}` matches no file")));
        }
        baked
    }
}
