//! Removing outputs that are no longer wanted, and what a killed bake has left.

use std::fs;
use std::path::Path;

use foldhash::HashSet;

use super::plan::{Plan, StepId, rule_hash};
use super::run::{Owner, STAGE, Stranger, remove_staged};
use super::state::{FileId, FileState, Lock, Record, Stage, State, Version};
use super::{Observer, Stop};
use crate::base::path::{self, folders};
use crate::base::{Error, ErrorKind, STATE, set_aside};
use crate::scan::Workspace;
use crate::walk;

/// Where the first release kept the files that were in its way.
const REPLACED: &str = "replaced";

/// Removes the folders around a path while they are empty and `may` agrees.
fn prune(root: &Path, path: &str, may: impl Fn(&str) -> bool) {
    let _ = folders(path).take_while(|it| may(it)).try_for_each(|it| fs::remove_dir(root.join(it)));
}

fn owner<'a>(root: &'a Path, state: &State, record: &Record) -> Owner<'a> {
    Owner::new(
        root,
        record
            .outputs()
            .iter()
            .map(|it| (state.files.path(it.file).to_owned(), it.mark, *state.files.state(it.file))),
    )
}

/// Whether a recorded output can still be told to be in the project.
fn is_in_reach(root: &Path, path: &str) -> bool {
    !path::is_outside(path) && !folders(path).any(|folder| root.join(folder).is_symlink())
}

/// Clears away what a killed bake has left, and tells what it had set aside. Returns whether that may
/// have changed the sources.
pub(super) fn recover(
    root: &Path,
    state: &mut State,
    observer: &dyn Observer,
) -> Result<bool, Error> {
    let staged = walk::list(root).into_iter().flatten().filter(|it| it.name.starts_with(STAGE));
    staged.for_each(|it| remove_staged(&it.entry.path()));
    let below = |folder: &str| {
        walk::below(root, folder)
            .map(|it| it.files)
            .map_err(|cause| Error::io("list", folder, &cause))
    };
    let take = |path: &str, known_as: &str| {
        set_aside::take(root, &root.join(path), known_as)
            .map_err(|cause| Error::io("move", path, &cause))
    };
    let replaced = format!("{STATE}/{REPLACED}");
    for path in below(&replaced)? {
        observer
            .warn(&format!("{path} is now kept as {}", take(&path, &path[replaced.len() + 1..])?));
        prune(root, &path, |it| it != STATE);
    }

    let is_aside =
        |read: &Version| path::below(state.files.path(read.file), set_aside::FOLDER).is_some();
    let is_cut_short = |it: &Record| {
        it.stage == Stage::Opened || it.stage == Stage::Started && it.reads().iter().any(is_aside)
    };
    let cut_short: Vec<_> = state
        .records
        .iter()
        .filter(|it| is_cut_short(it.1))
        .map(|(key, it)| (key, it.clone()))
        .collect();
    let owned = if cut_short.is_empty() { return Ok(false) } else { state.owned() };
    for (key, record) in cut_short {
        let (folder, before) = (
            state.files.path(key),
            HashSet::from_iter(record.reads().iter().map(|read| read.file)),
        );
        let asides = before
            .iter()
            .map(|&it| state.files.path(it))
            .filter(|it| path::below(it, set_aside::FOLDER).is_some());
        asides.for_each(|it| {
            observer.warn(&format!("a bake that was cut short has kept a file as {it}"))
        });
        for path in if record.stage == Stage::Opened { below(folder)? } else { Vec::new() } {
            if !state
                .files
                .paths
                .find(&path)
                .is_some_and(|file| before.contains(&file) || owned[file.index()])
            {
                observer.warn(&format!(
                    "{path} appeared while a step was cut short, and is kept as {}",
                    take(&path, &path)?
                ));
                prune(root, &path, |it| path::below(it, folder).is_some());
            }
        }
        state.set(
            key,
            Some(Record::new(Stage::Started, record.rule, 0, [&[], &[], record.outputs()])),
        )?;
    }
    Ok(true)
}

/// Removes every output that is as a bake left it, and counts those.
pub(crate) fn clean(project: &Workspace, observer: &dyn Observer) -> Result<usize, Error> {
    let (root, mut count) = (project.folder(), 0);
    let Some(_lock) =
        (if State::exists(root) { Lock::take(project, observer, &Stop::default())? } else { None })
    else {
        return Ok(0);
    };
    let mut state = State::load(root, true);
    recover(root, &mut state, observer)?;
    for (key, record) in Vec::from_iter(state.records.iter().map(|(key, it)| (key, it.clone()))) {
        let mut owner = owner(root, &state, &record);
        for path in owner.paths().filter(|it| {
            is_in_reach(root, it) && root.join(it).symlink_metadata().is_ok_and(|it| !it.is_dir())
        }) {
            if owner.is_spare(&path) {
                owner.remove(&path).map_err(|why| Error::new(ErrorKind::Io, why))?;
                prune(root, &path, |_| true);
                count += 1;
            } else {
                observer.warn(&format!("{path} was edited, so it stays"));
            }
        }
        prune(root, &format!("{}/", state.files.path(key)), |it| is_in_reach(root, it));
        state.set(key, None)?;
    }
    state.close();
    Ok(count)
}

pub(super) struct Sweep<'a> {
    pub root: &'a Path,
    pub plan: &'a Plan<'a>,
    pub state: &'a mut State,
    pub observer: &'a dyn Observer,
}

impl Sweep<'_> {
    pub fn has_work(&self) -> bool {
        !self.stale().is_empty()
    }

    /// Removes the outputs that their steps no longer make. Returns whether it left one to the user.
    pub fn run(mut self) -> Result<bool, Error> {
        let mut has_left = false;
        for key in self.stale() {
            let Some(record) = self.state.records.get(key).cloned() else { continue };
            let (step, mut owner) = (self.step(key), owner(self.root, self.state, &record));
            let (kept, lost): (Vec<_>, Vec<_>) =
                record.outputs().iter().partition(|output| self.is_kept(step, output));
            for output in lost {
                has_left |= !self.discard(&mut owner, &record, output)?;
            }
            let folder = format!("{}/", self.state.files.path(key));
            prune(self.root, &folder, |it| step.is_none() && self.is_spare(it));
            let lists = [&[], record.reads(), &kept];
            self.state
                .set(key, step.map(|_| Record::new(Stage::Started, record.rule, 0, lists)))?;
        }
        Ok(has_left)
    }

    fn stale(&self) -> Vec<FileId> {
        let stale = self.state.records.iter().filter(|&(key, record)| {
            let step = self.step(key);
            step.is_none() || !record.outputs().iter().all(|output| self.is_kept(step, output))
        });
        stale.map(|(key, _)| key).collect()
    }

    fn step(&self, key: FileId) -> Option<StepId> {
        self.plan.claimant(key).filter(|&step| self.plan.steps[step].key == key)
    }

    fn is_kept(&self, step: Option<StepId>, output: &Version) -> bool {
        step.is_some() && self.plan.claimant(output.file) == step
    }

    /// A folder must go if an output is to be a file in its place.
    fn is_spare(&self, folder: &str) -> bool {
        let file = self.state.files.paths.find(folder);
        file.and_then(|file| self.plan.out_dir(self.plan.claimant(file)?))
            .is_none_or(|it| Some(it) != file)
    }

    /// Returns false if the file stays: the user has dropped its rule and made it their own.
    fn discard(
        &mut self,
        owner: &mut Owner,
        record: &Record,
        output: Version,
    ) -> Result<bool, Error> {
        let (root, path) = (self.root, self.state.files.path(output.file));
        if !is_in_reach(root, path) || root.join(path).is_dir() {
            return Ok(true);
        }
        let has_rule = || self.plan.recipes.iter().any(|recipe| rule_hash(recipe) == record.rule);
        if !has_rule() && self.plan.claimant(output.file).is_none() && !owner.is_spare(path) {
            self.observer.warn(&format!("{path} was edited and its rule is gone, so it stays"));
            return Ok(false);
        }
        owner.remove(path).map_err(|why| Error::new(ErrorKind::Io, why))?;
        for Stranger { path, aside } in owner.settle() {
            self.observer
                .warn(&format!("the old output {path} was edited, so it is kept as {aside}"));
        }
        prune(root, path, |folder| self.is_spare(folder));
        self.state.files.states[output.file.index()] = FileState::absent();
        Ok(true)
    }
}
