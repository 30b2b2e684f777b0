//! The files on disk that the rules' patterns match. No other folder is entered.

use std::path::{Path, PathBuf};
use std::{fs, io};

use rayon::prelude::*;

use super::rules::Recipe;
use crate::config::Glob;
use crate::project::{CACHE_TAG, STATE};
use crate::{Error, path};

#[derive(Clone, Debug, Default)]
pub(super) struct Search(Vec<Scope>);

#[derive(Clone, Debug)]
struct Scope {
    glob: Glob,
    /// How many folders down a match can be.
    depth: usize,
    /// A name that starts with a dot is matched only by a pattern that has one.
    sees_hidden: bool,
}

#[derive(Default)]
pub(super) struct Listing {
    /// For each folder, its matches in order, each ended by a NUL.
    folders: Vec<String>,
    /// Matches whose names are not UTF-8, as well as they can be shown.
    pub garbled: Vec<String>,
}

#[derive(Default)]
struct Folder {
    path: String,
    /// Where the links that led here point, so that none is followed twice.
    links: Vec<PathBuf>,
}

#[derive(Default)]
struct Found {
    files: String,
    folders: Vec<Folder>,
    garbled: Vec<String>,
}

impl Listing {
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.folders.iter().flat_map(|files| files.split_terminator('\0'))
    }
}

impl Scope {
    fn new(glob: &Glob) -> Self {
        let text = glob.as_str();
        let is_deep = text.contains("**") || !text.contains(['*', '?']);
        let depth = if is_deep { usize::MAX } else { text.matches('/').count() };
        let sees_hidden = text.starts_with('.') || ["/.", "{."].iter().any(|it| text.contains(it));
        Self { glob: glob.clone(), depth, sees_hidden }
    }

    fn sees(&self, path: &str) -> bool {
        self.sees_hidden || !path::name(path).starts_with('.')
    }

    fn enters(&self, folder: &str) -> bool {
        let (folder, prefix) = (path::composed(folder), self.glob.prefix());
        (folder.starts_with(prefix) || path::below(prefix, &folder).is_some())
            && folder.matches('/').count() < self.depth
            && self.sees(&folder)
    }
}

impl Search {
    pub fn new(recipes: &[Recipe]) -> Self {
        let globs = recipes.iter().flat_map(|it| it.sources.iter().chain(it.input_globs()));
        let mut scopes: Vec<_> = globs.map(Scope::new).collect();
        scopes.sort_by(|a, b| a.glob.as_str().cmp(b.glob.as_str()));
        scopes.dedup_by(|a, b| a.glob.as_str() == b.glob.as_str());
        Self(scopes)
    }

    /// For every file that is not hidden.
    pub fn widen(&mut self) {
        self.0.extend(Glob::new("**").iter().map(Scope::new));
    }

    /// A folder that can't be read is an error: its sources would seem deleted.
    pub fn list(&self, root: &Path) -> Result<Listing, Error> {
        let (mut listing, mut level) = (Listing::default(), vec![Folder::default()]);
        while !level.is_empty() {
            let read = |folder: &Folder| match self.read(root, folder) {
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Found::default()),
                found => found.map_err(|it| Error::io("list", format!("{}/", folder.path), &it)),
            };
            let all: Vec<_> = level.par_iter().map(read).collect::<Result<_, _>>()?;
            level.clear();
            for found in all {
                listing.folders.push(found.files);
                listing.garbled.extend(found.garbled);
                level.extend(found.folders);
            }
        }
        Ok(listing)
    }

    fn read(&self, root: &Path, folder: &Folder) -> io::Result<Found> {
        let (mut found, mut names) = (Found::default(), Vec::new());
        let mut path = folder.path.clone();
        path.extend((!path.is_empty()).then_some('/'));
        let (start, mut is_foreign) = (path.len(), path::name(&folder.path) == "node_modules");
        for entry in fs::read_dir(root.join(&folder.path))? {
            let entry = entry?;
            let (name, mut kind) = (entry.file_name().into_string(), entry.file_type()?);
            path.truncate(start);
            match &name {
                Ok(name) => path.push_str(name),
                Err(name) => path.push_str(&name.to_string_lossy()),
            }
            is_foreign |= [crate::pack::MARK, CACHE_TAG].contains(&&path[start..]);
            let is_link = kind.is_symlink();
            if is_link {
                kind = fs::metadata(entry.path()).map_or(kind, |target| target.file_type());
            }
            let is_wanted = if kind.is_dir() {
                path != STATE && self.0.iter().any(|scope| scope.enters(&path))
            } else {
                kind.is_file() && self.0.iter().any(|it| it.sees(&path) && it.glob.matches(&path))
            };
            match name {
                _ if !is_wanted => {}
                Err(_) => found.garbled.push(path.clone()),
                Ok(name) if kind.is_file() => names.push(name),
                Ok(_) => found.folders.extend(folder.child(root, &path, is_link)?),
            }
        }
        // Unless a pattern names it, a folder of packages or a tool's cache holds no sources.
        let is_named = |scope: &Scope| {
            path::below(scope.glob.prefix(), &folder.path).is_some()
                || scope.glob.prefix() == folder.path
        };
        if is_foreign && !self.0.iter().any(is_named) {
            return Ok(Found::default());
        }
        names.sort_unstable();
        found.folders.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        names.iter().for_each(|name| found.files.extend([&path[..start], name, "\0"]));
        Ok(found)
    }
}

impl Folder {
    /// None for a link that leads back to where we have been.
    fn child(&self, root: &Path, path: &str, is_link: bool) -> io::Result<Option<Self>> {
        let mut links = self.links.clone();
        if is_link {
            let target = fs::canonicalize(root.join(path))?;
            links.push(fs::canonicalize(root.join(&self.path))?);
            if links.iter().any(|passed| passed.starts_with(&target)) {
                return Ok(None);
            }
        }
        Ok(Some(Self { path: path.to_owned(), links }))
    }
}

/// All that is below a folder, hidden or not. Links are not followed.
#[derive(Default)]
pub(super) struct Below {
    pub files: Vec<String>,
    /// Each before those in it.
    pub folders: Vec<String>,
}

pub(super) fn walk(root: &Path, top: &str) -> io::Result<Below> {
    let (mut below, mut folder) = (Below::default(), top.to_owned());
    for next in 0.. {
        let entries = match fs::read_dir(root.join(&folder)) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            entries => Some(entries?),
        };
        for entry in entries.into_iter().flatten() {
            let entry = entry?;
            let name = entry.file_name().into_string().map_err(|name| {
                io::Error::other(format!("the name {} is not UTF-8", name.display()))
            })?;
            let list =
                if entry.file_type()?.is_dir() { &mut below.folders } else { &mut below.files };
            list.push(format!("{folder}/{name}"));
        }
        let Some(next) = below.folders.get(next) else { break };
        folder.clone_from(next);
    }
    below.files.sort_unstable();
    Ok(below)
}
