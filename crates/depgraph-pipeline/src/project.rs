//! A project: it reads the sources, asks the baker what is made of them, and links the two.

use std::panic::{self, AssertUnwindSafe};
use std::{path::Path, sync::mpsc, thread};

use depgraph_assets::Package;
use foldhash::HashSet;

use crate::bake::{self, Baked, Observer, Options, Request, Rule};
use crate::base::{Error, Progress};
use crate::live::{self, Notice};
use crate::scan::{Scan, Sources, Workspace};
use crate::scanner::Scanner;

/// A game's content, and how to read it.
pub struct Project {
    pub(crate) workspace: Workspace,
    /// Besides those of the config.
    rules: Vec<Rule>,
}

impl Project {
    /// Reads the folder's `depgraph.toml`, if it has one.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self { workspace: Workspace::open(folder.as_ref())?, rules: Vec::new() })
    }

    /// Adds a format of one's own. Every scanner that reads a file gets to scan it.
    pub fn add_scanner(&mut self, scanner: impl Scanner + 'static) {
        self.workspace.scanners.insert(0, Box::new(scanner));
    }

    /// Drops the scanners with these [names](Scanner::name), as when one of your own is to replace them.
    pub fn remove_scanners(&mut self, is_dropped: impl Fn(&str) -> bool) {
        self.workspace.scanners.retain(|it| !is_dropped(it.name()));
    }

    /// Adds a rule to those of `depgraph.toml`.
    pub fn add_rule(&mut self, rule: Rule) {
        self.rules.push(rule);
    }

    /// Its absolute path.
    pub fn folder(&self) -> &Path {
        self.workspace.folder()
    }

    /// Those of its config.
    pub fn packages(&self) -> Vec<Package> {
        self.workspace.packages()
    }

    /// Whether scans use and update the cache in `.depgraph`, as they do at first.
    pub fn set_scan_cache(&mut self, is_on: bool) {
        self.workspace.caches_scans = is_on;
    }

    /// Reads every file that a scanner knows, on all cores, or takes its references from the cache
    /// if it has not changed. What is wrong with a file is a [`Problem`](crate::Problem), and stops
    /// nothing. Baked files take their sources' places, but nothing is baked.
    pub fn scan(&self, progress: &dyn Progress) -> Result<Scan<'_>, Error> {
        let mut sources = Sources::read(&self.workspace, true, progress)?;
        let products = bake::products(&self.workspace, &self.rules, &mut sources, progress)?;
        sources.link_with(products)
    }

    /// Brings every output up to date, or those that the options choose. A step that fails is counted
    /// in the result; an error means that the bake could not run, or could not go on.
    pub fn bake(&self, options: &Options, observer: &dyn Observer) -> Result<Baked, Error> {
        let request = self.request(options, observer);
        if options.packages.is_empty() {
            return bake::bake(request, None);
        }
        // What a package needs may show only once some of it is baked.
        let (mut keys, mut total, mut options) =
            (HashSet::default(), Baked::default(), options.clone());
        loop {
            let (before, needed) =
                (keys.len(), self.scan(observer)?.steps_for(&options.packages, &options.variant)?);
            keys.extend(needed);
            if keys.len() == before {
                return Ok(total);
            }
            total = total.followed_by(bake::bake(
                Request { keys: Some(&keys), options: &options, ..request },
                None,
            )?);
            if total.failed + total.skipped > 0 || options.dry_run {
                return Ok(total);
            }
            options.force = false;
        }
    }

    /// Bakes now and at every change, and gives each result to `each`. It returns when it is stopped,
    /// or when the project must be opened again, as after a change of its config. Meanwhile it keeps the
    /// database in `.depgraph/live.db` up to date, for running games.
    pub fn watch(
        &self,
        options: &Options,
        observer: &dyn Observer,
        mut each: impl FnMut(Baked),
    ) -> Result<(), Error> {
        if !options.packages.is_empty() || options.force {
            return Err(Error::invalid("a watch can neither be forced nor keep to packages"));
        }
        let (sender, receiver) = mpsc::channel();
        let bakes_all =
            options.paths.is_empty() && options.rules.is_empty() && options.variant.is_empty();
        // The publisher has a pool of its own, so that a bake never waits behind its scan.
        let pool = rayon::ThreadPoolBuilder::new()
            .build()
            .map_err(|cause| Error::invalid(cause.to_string()))?;
        thread::scope(|scope| {
            if !options.dry_run {
                let notices = (sender.clone(), receiver);
                scope.spawn(|| {
                    pool.install(|| {
                        live::publish(
                            &self.workspace,
                            || self.scan(&()),
                            bakes_all,
                            notices,
                            observer,
                        )
                    })
                });
            }
            let mut each = |baked| {
                let _ = sender.send(Notice::Baked);
                each(baked);
            };
            let result = panic::catch_unwind(AssertUnwindSafe(|| {
                bake::bake(self.request(options, observer), Some(&mut each))
            }));
            let _ = sender.send(Notice::End);
            result.unwrap_or_else(|payload| panic::resume_unwind(payload)).map(drop)
        })
    }

    /// Removes the outputs that bakes have recorded, and counts them. One that was edited stays.
    pub fn clean(&self, observer: &dyn Observer) -> Result<usize, Error> {
        bake::clean(&self.workspace, observer)
    }

    /// Empties the local cache of baked results, and counts the files that it held.
    pub fn clear_cache(&self) -> Result<usize, Error> {
        bake::clear_cache(&self.workspace)
    }

    fn request<'a>(&'a self, options: &'a Options, observer: &'a dyn Observer) -> Request<'a> {
        Request { project: &self.workspace, rules: &self.rules, options, keys: None, observer }
    }
}
