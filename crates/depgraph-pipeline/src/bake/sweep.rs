//! Removing outputs. A file that a bake may not have written is set aside, never deleted.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use foldhash::HashSet;

use super::digest::Mark;
use super::listing::walk;
use super::plan::{Plan, StepId, folders, rule_hash};
use super::state::{FileId, Record, Sight, Stage, State, Version};
use super::{Observer, disk};
use crate::project::STATE;
use crate::{Error, path};

/// A free place to set a file aside in, named after it.
pub(super) fn aside(root: &Path, path: &str) -> String {
    let mut place = format!("{STATE}/replaced/{path}");
    for number in 2.. {
        if fs::symlink_metadata(root.join(&place)).is_err_and(|it| it.kind() == ErrorKind::NotFound)
        {
            break;
        }
        place = format!("{STATE}/replaced/{number}/{path}");
        if !root.join(STATE).join(format!("replaced/{number}")).exists() {
            break;
        }
    }
    place
}

/// Returns where the file went, if there was one.
pub(super) fn set_aside(root: &Path, path: &str) -> io::Result<Option<String>> {
    if !fs::symlink_metadata(root.join(path)).is_ok_and(|metadata| !metadata.is_dir()) {
        return Ok(None);
    }
    let place = aside(root, path);
    move_file(root, path, &place).map(|()| Some(place))
}

pub(super) fn move_file(root: &Path, from: &str, to: &str) -> io::Result<()> {
    fs::create_dir_all(root.join(path::folder(to)))?;
    let (from, to) = (root.join(from), root.join(to));
    match fs::rename(&from, &to) {
        Err(cause) if cause.kind() == ErrorKind::CrossesDevices => {
            fs::copy(&from, to).and_then(|_| fs::remove_file(from))
        }
        renamed => renamed,
    }
}

/// It is fine if the file is not there.
pub(super) fn remove(root: &Path, path: &str) -> io::Result<()> {
    disk::look(root);
    match fs::remove_file(root.join(path)) {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(())
        }
        removed => removed,
    }
}

/// Removes the folders around a path while they are empty and `may` agrees.
pub(super) fn prune(root: &Path, path: &str, may: impl Fn(&str) -> bool) {
    let _ = folders(path).take_while(|it| may(it)).try_for_each(|it| fs::remove_dir(root.join(it)));
}

/// Clears away what a killed step may have left in its `out_dir`. Returns whether one was.
pub(super) fn recover(root: &Path, state: &mut State) -> Result<bool, Error> {
    let opened = state.records.iter().filter(|(_, record)| record.stage == Stage::Opened);
    let opened: Vec<_> = opened.map(|(key, record)| (key, record.clone())).collect();
    if opened.is_empty() {
        return Ok(false);
    }
    let owned = state.owned();
    for (key, record) in opened {
        let folder = state.files.path(key);
        let before: HashSet<_> = record.reads().iter().map(|read| read.file).collect();
        for path in walk(root, folder).map_err(|cause| Error::io("list", folder, &cause))?.files {
            let file = state.files.paths.find(&path);
            if !file.is_some_and(|file| before.contains(&file) || owned[file.index()]) {
                set_aside(root, &path).map_err(|cause| Error::io("move", &path, &cause))?;
                prune(root, &path, |it| path::below(it, folder).is_some());
            }
        }
        let lists = [&[], &[], record.outputs()];
        state.set(key, Some(Record::new(Stage::Started, record.rule, 0, lists)))?;
    }
    Ok(true)
}

pub(super) struct Sweep<'a> {
    pub root: &'a Path,
    pub plan: &'a Plan<'a>,
    pub state: &'a mut State,
    pub observer: &'a dyn Observer,
}

impl Sweep<'_> {
    /// Removes the outputs that their steps no longer make. Returns whether it left one to the user.
    pub fn run(mut self) -> Result<bool, Error> {
        let mut has_left = false;
        for key in self.stale() {
            let Some(record) = self.state.records.get(key).cloned() else { continue };
            let step = self.step(key);
            let (kept, lost): (Vec<_>, Vec<_>) =
                record.outputs().iter().partition(|output| self.is_kept(step, output));
            for output in lost {
                has_left |= !self.discard(&record, output)?;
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
    fn discard(&mut self, record: &Record, output: Version) -> Result<bool, Error> {
        let (root, path) = (self.root, self.state.files.path(output.file));
        let is_linked = folders(path).any(|folder| root.join(folder).is_symlink());
        if is_linked || path::is_outside(path) {
            return Ok(true);
        }
        let sight = self.state.files.sight(output.file).renewed(&root.join(path));
        let is_ours = sight.mark() == output.mark || matches!(record.stage, Stage::Started);
        let has_rule = self.plan.recipes.iter().any(|recipe| rule_hash(recipe) == record.rule);
        if sight.mark() == Mark::ABSENT {
            // Only its folders are left.
        } else if is_ours {
            remove(root, path).map_err(|cause| Error::io("remove", path, &cause))?;
        } else if has_rule || self.plan.claimant(output.file).is_some() {
            let to = set_aside(root, path).map_err(|cause| Error::io("move", path, &cause))?;
            let to = to.unwrap_or_default();
            self.observer.warn(&format!("the old output {path} was edited, so it is kept as {to}"));
        } else {
            self.observer.warn(&format!("{path} was edited and its rule is gone, so it stays"));
            return Ok(false);
        }
        prune(root, path, |folder| self.is_spare(folder));
        self.state.files.sights[output.file.index()] = Sight::absent();
        Ok(true)
    }
}
