//! The files on disk that the rules' patterns match. No other folder is entered.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::rules::Recipe;
use crate::base::{CACHE_TAG, PACKAGES, STATE, set_aside};
use crate::base::{Error, path};
use crate::config::Glob;
use crate::walk::{self, Item};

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
    /// Each folder that was entered, and its matches in order, each ended by a NUL.
    folders: Vec<(String, String)>,
    /// Matches whose names are not UTF-8, as well as they can be shown.
    pub garbled: Vec<String>,
}

/// The folders from which links have led to one, so that none is followed twice.
type Links = Vec<PathBuf>;

impl Listing {
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.folders.iter().flat_map(|folder| folder.1.split_terminator('\0'))
    }

    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.folders.iter().map(|folder| folder.0.as_str())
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

    /// This one, and every file that is not hidden.
    pub fn widened(&self) -> Self {
        Self(self.0.iter().cloned().chain(Glob::new("**").iter().map(Scope::new)).collect())
    }

    pub fn matches(&self, file: &str) -> bool {
        self.0.iter().any(|scope| scope.sees(file) && scope.glob.matches(file))
    }

    /// A folder that can't be read is an error: its sources would seem deleted.
    pub fn list(&self, root: &Path) -> Result<Listing, Error> {
        let visits =
            walk::walk(root, Default::default(), |folder, links, items, deeper| {
                match items.and_then(|items| self.read(root, (folder, links), items, deeper)) {
                    Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Listing::default()),
                    found => found.map_err(|it| Error::io("list", format!("{folder}/"), &it)),
                }
            });
        let mut listing = Listing::default();
        for found in visits {
            let Listing { folders, garbled } = found?;
            listing.folders.extend(folders);
            listing.garbled.extend(garbled);
        }
        Ok(listing)
    }

    fn read(
        &self,
        root: &Path,
        (folder, links): (&str, Links),
        items: Vec<Item>,
        deeper: &mut Vec<(String, Links)>,
    ) -> io::Result<Listing> {
        let (mut files, mut garbled, mut path) =
            (String::new(), Vec::new(), path::child(folder, ""));
        // Unless a pattern names it, a folder of packages or a tool's cache holds no sources.
        let is_foreign = path::name(folder) == "node_modules"
            || items.iter().any(|it| [PACKAGES, CACHE_TAG].contains(&&*it.name));
        let is_named = |scope: &Scope| {
            path::below(scope.glob.prefix(), folder).is_some() || scope.glob.prefix() == folder
        };
        if is_foreign && !self.0.iter().any(is_named) {
            return Ok(Listing::default());
        }
        let start = path.len();
        for Item { name, is_garbled, entry } in items {
            path.replace_range(start.., &name);
            let mut kind = entry.file_type()?;
            let is_link = kind.is_symlink();
            if is_link {
                kind = fs::metadata(entry.path()).map_or(kind, |target| target.file_type());
            }
            let is_ours = path.starts_with(STATE) || path == set_aside::FOLDER;
            let is_wanted = if kind.is_dir() {
                self.0.iter().any(|scope| scope.enters(&path))
            } else {
                kind.is_file() && self.matches(&path)
            };
            match () {
                () if !is_wanted || is_ours => {}
                () if is_garbled => garbled.push(path.clone()),
                () if kind.is_file() => files.extend([&path, "\0"]),
                () if is_link => deeper.extend(
                    through_link(root, folder, &path, &links)?.map(|links| (path.clone(), links)),
                ),
                () => deeper.push((path.clone(), links.clone())),
            }
        }
        Ok(Listing { folders: vec![(folder.to_owned(), files)], garbled })
    }
}

/// None for a link that leads back to where we have been.
fn through_link(root: &Path, folder: &str, link: &str, links: &Links) -> io::Result<Option<Links>> {
    let (target, mut links) = (fs::canonicalize(root.join(link))?, links.clone());
    links.push(fs::canonicalize(root.join(folder))?);
    Ok(Some(links).filter(|links| !links.iter().any(|passed| passed.starts_with(&target))))
}
