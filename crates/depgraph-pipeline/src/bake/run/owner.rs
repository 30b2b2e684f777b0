//! The one way in which a bake removes or overwrites a file in the project. Only bytes that it has
//! recorded as its own may go. Of any others a copy is set aside first.

use std::path::Path;
use std::{fs, io};

use foldhash::HashMap;

use super::output_place::failed;
use crate::bake::digest::Mark;
use crate::bake::disk;
use crate::bake::state::{FileState, Presence};
use crate::base::set_aside;

/// A file that no bake had made.
#[derive(Clone)]
pub struct Stranger {
    pub path: String,
    /// Where it is kept.
    pub aside: String,
}

pub struct Owner<'a> {
    root: &'a Path,
    /// What a step is on record as having written, and how each file was last seen.
    old: HashMap<String, (Vec<Mark>, FileState)>,
    /// The contents of the step's inputs, which an output that is a link to one shares.
    pub kept_elsewhere: Vec<Mark>,
    pub strangers: Vec<Stranger>,
}

impl<'a> Owner<'a> {
    pub fn new(root: &'a Path, recorded: impl Iterator<Item = (String, Mark, FileState)>) -> Self {
        let mut old = HashMap::default();
        recorded.for_each(|(path, mark, state)| {
            old.entry(path).or_insert((Vec::new(), state)).0.push(mark)
        });
        Self { root, old, kept_elsewhere: Vec::new(), strangers: Vec::new() }
    }

    pub fn paths(&self) -> impl Iterator<Item = String> + use<> {
        Vec::from_iter(self.old.keys().cloned()).into_iter()
    }

    /// Each path with each content that it may have.
    pub fn versions(&self) -> impl Iterator<Item = (&str, Mark)> {
        self.old.iter().flat_map(|(path, old)| old.0.iter().map(move |&mark| (path.as_str(), mark)))
    }

    fn state(&self, path: &str) -> FileState {
        self.old.get(path).map(|old| old.1).unwrap_or_default().renewed(&self.root.join(path))
    }

    /// Whether nothing would be lost with what is at a path.
    pub fn is_spare(&self, path: &str) -> bool {
        let state = self.state(path);
        let own = self.old.get(path).into_iter().flat_map(|old| &old.0);
        match state.presence {
            Presence::Present => own.chain(&self.kept_elsewhere).any(|&mark| mark == state.mark()),
            presence => matches!(presence, Presence::Absent | Presence::Folder),
        }
    }

    /// Sees to it that a path may be overwritten.
    pub fn protect(&mut self, path: &str) -> Result<(), String> {
        if self.is_spare(path) {
            return Ok(());
        }
        let (root, state) = (self.root, self.state(path));
        let is_copy = |aside: &String| {
            state.content().is_some() && self.state(aside).content() == state.content()
        };
        if self.strangers.iter().any(|it| it.path == path && is_copy(&it.aside)) {
            return Ok(());
        }
        // A bake that was killed may have made the copy already.
        let aside = match Some(format!("{}/{path}", set_aside::FOLDER)).filter(is_copy) {
            Some(aside) => Ok(aside),
            None if state.content().is_none() => set_aside::take(root, &root.join(path), path),
            None => set_aside::copy(root, path),
        };
        self.strangers.push(Stranger {
            path: path.to_owned(),
            aside: aside.map_err(failed("set aside", path))?,
        });
        Ok(())
    }

    /// It is fine if the file is not there.
    pub fn remove(&mut self, path: &str) -> Result<(), String> {
        self.protect(path)?;
        self.remove_own(path)
    }

    /// For what a step has written in the run that has just ended.
    pub fn remove_own(&self, path: &str) -> Result<(), String> {
        disk::look(self.root);
        match depgraph_file::patiently(|| fs::remove_file(self.root.join(path))) {
            Err(cause)
                if !matches!(
                    cause.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) =>
            {
                Err(failed("remove", path)(cause))
            }
            _ => Ok(()),
        }
    }

    /// Gives the strangers their places back, where those are free.
    pub fn put_back(&mut self) {
        let root = self.root;
        for Stranger { path, aside } in &self.strangers {
            if root.join(path).symlink_metadata().is_err() {
                let _ = fs::create_dir_all(root.join(crate::base::path::folder(path)));
                let _ = fs::copy(root.join(aside), root.join(path));
            }
        }
    }

    /// Drops each copy whose path has the same bytes again, and returns the other strangers.
    pub fn settle(&mut self) -> Vec<Stranger> {
        let mut strangers = std::mem::take(&mut self.strangers);
        let content = |path: &str| self.state(path).content().map(|content| content.digest);
        strangers.retain(|it| {
            content(&it.path).is_none_or(|now| Some(now) != content(&it.aside))
                || set_aside::discard(self.root, &it.aside).is_err()
        });
        strangers
    }
}
