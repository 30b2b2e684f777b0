//! What a step has read besides its declared inputs: as it was observed, or else by a generous guess.

use std::fs;
use std::path::Path;

use foldhash::HashSet;

use super::Action;
use super::observe::{Found, Observed};
use super::output_place::STAGE;
use crate::bake::rules::{Recipe, locate};
use crate::bake::state::{self, LINK};
use crate::base::stamp::Stamp;
use crate::base::{STATE, path};
use crate::walk;

#[derive(Clone, Debug)]
pub struct Read {
    pub path: String,
    /// What the step found there, if it was observed.
    pub found: Option<Found>,
}

impl Read {
    pub fn named(path: String) -> Self {
        Self { path, found: None }
    }
}

/// What an observed run did.
#[derive(Default)]
pub struct Trace {
    pub reads: Vec<Read>,
    /// The paths that it made, changed or removed.
    pub written: HashSet<String>,
    /// The files of the project that it made or rewrote, and that are neither staged nor scratch.
    pub left: Vec<String>,
    /// Whether it looked among its staged outputs for what is only beside the real ones.
    pub misses_neighbour: bool,
}

impl Trace {
    pub fn of(root: &Path, action: &Action, recipe: &Recipe, observed: Observed) -> Self {
        let mut trace = Self::default();
        for (path, access) in observed.accesses.iter().filter(|it| it.1.is_written) {
            let file = root.join(path);
            let now = fs::metadata(&file).ok();
            let stamp = now.as_ref().filter(|it| it.is_file()).map(|it| Stamp::of(it, || &file));
            let is_same = match access.found {
                // A write in the same tick of the clock leaves the stamp as it was.
                Found::File(before) => stamp == Some(before) && access.is_read,
                Found::Folder => now.is_some_and(|it| it.is_dir()),
                _ => false,
            };
            if !is_same {
                trace.written.insert(path.clone());
                let is_left = stamp.is_some()
                    && access.is_replaced
                    && is_in_project(path)
                    && !recipe.is_scratch(path);
                trace.left.extend(is_left.then(|| path.clone()));
            }
        }
        trace.left.sort_unstable();
        for (name, access) in observed.accesses.into_iter().filter(|it| it.1.is_read) {
            let path = name.trim_end_matches('/');
            if [path].into_iter().chain(path::folders(path)).any(|it| trace.written.contains(it)) {
            } else if let Some(real) = path.strip_prefix(&action.stage) {
                let is_neighbour = |it: &str| !action.is_own_place(it) && root.join(it).exists();
                trace.misses_neighbour |= match &access.found {
                    Found::Names(_) if !action.is_in_out_dir(real) => {
                        state::names(&root.join(real)).is_ok_and(|names| {
                            names.iter().any(|it| is_neighbour(&path::child(real, it)))
                        })
                    }
                    found => *found == Found::Nothing && is_neighbour(real),
                };
            } else {
                let is_given = access.found == Found::Folder
                    && (path.is_empty() || path::is_outside(path) && root.starts_with(path));
                let is_own = action.is_own_place(path) && !matches!(access.found, Found::Names(_));
                if !is_given && !is_own && !is_ours(path) && !recipe.is_scratch(path) {
                    trace.reads.push(Read { path: name, found: Some(access.found) });
                }
            }
        }
        trace.reads.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        trace
    }

    /// The files of the project that it has read.
    pub fn project_files(&self) -> impl Iterator<Item = &String> {
        let files = self.reads.iter().filter(|it| matches!(it.found, Some(Found::File(_))));
        files.map(|it| &it.path).filter(|path| is_in_project(path) && !path.ends_with(LINK))
    }
}

fn is_ours(path: &str) -> bool {
    path.starts_with(STAGE) || path::below(path, STATE).is_some()
}

fn is_in_project(path: &str) -> bool {
    !path::is_outside(path) && !is_ours(path)
}

/// The files that the arguments name, as a whole or as the value of a flag.
pub fn named(root: &Path, action: &Action, recipe: &Recipe) -> Vec<String> {
    let words = action.arguments[1..].iter().flat_map(|word| {
        word.split_once('=').map(|flag| flag.1).into_iter().chain([word.trim_start_matches('@')])
    });
    let mut paths: Vec<_> =
        words.filter_map(|word| other_path(root, action, recipe, word)).collect();
    paths.retain(|path| root.join(path).is_file());
    paths
}

/// What a word means as a path, unless that is known or of no account.
fn other_path(root: &Path, action: &Action, recipe: &Recipe, word: &str) -> Option<String> {
    if word.is_empty() || action.has_input(word) || action.is_own_place(word) {
        return None;
    }
    let path = project_path(root, word);
    let is_system = ["/proc", "/sys", "/dev"].iter().any(|it| path::below(&path, it).is_some());
    let is_known = path.is_empty() || action.has_input(&path) || action.is_own_place(&path);
    (!is_system && !is_known && !is_ours(&path) && !recipe.is_scratch(&path)).then_some(path)
}

/// All that a step which nobody observes is likely to read: each file, folder and program that a word
/// in its command names, and all that is beside such a file or its tool in the project.
pub fn guessed(
    root: &Path,
    action: &Action,
    recipe: &Recipe,
    is_made: &dyn Fn(&str) -> bool,
) -> Vec<String> {
    let is_gap = |c: char| c.is_whitespace() || "\"'`;|&<>()=,".contains(c);
    let words: HashSet<_> =
        action.arguments[1..].iter().flat_map(|it| it.split(is_gap).chain([it.as_str()])).collect();
    let (mut files, mut folders) = (named(root, action, recipe), HashSet::default());
    for word in words {
        // As in `-Iinclude`.
        let word = word.strip_prefix('-').and_then(|it| it.get(1..)).unwrap_or(word);
        match other_path(root, action, recipe, word) {
            Some(path) if root.join(&path).is_file() => files.push(path),
            Some(path) if root.join(&path).is_dir() => {
                folders.extend(is_in_project(&path).then_some(path))
            }
            Some(_) if !word.contains(['/', '\\']) => {
                files.extend(locate(root, word, &action.environment))
            }
            _ => {}
        }
    }
    let mut beside = Vec::new();
    for file in files
        .iter()
        .chain(action.tool.iter().map(|tool| &tool.path))
        .filter(|it| is_in_project(it) && !is_made(it))
    {
        match path::folder(file) {
            "" => beside.extend(state::names(root).into_iter().flatten().filter(|it| {
                path::extension(it) == path::extension(file) && root.join(it).is_file()
            })),
            folder => _ = folders.insert(folder.to_owned()),
        }
    }
    for folder in folders {
        let below = walk::below(root, &folder).unwrap_or_default();
        beside.extend(
            below
                .folders
                .iter()
                .chain([&folder])
                .map(|it| state::listing_of(it))
                .chain(below.files),
        );
    }
    beside
        .retain(|it| !is_made(it) && !recipe.is_scratch(it) && !it.split('/').any(state::is_noise));
    files.extend(beside);
    files.sort_unstable();
    files.dedup();
    files
}

/// What a depfile's words stand for, or the first word that names nothing.
///
/// Some tools leave spaces unescaped, so words that name nothing are tried together. A folder stands
/// for what it holds. What starts from another folder is found only by observing the step.
pub fn of_depfile(root: &Path, words: &[String], is_observed: bool) -> Result<Vec<String>, String> {
    const MOST_SPACES: usize = 8;
    let (mut paths, mut rest) = (Vec::new(), words);
    while let [word, ..] = rest {
        let joined = (1..=rest.len().min(MOST_SPACES))
            .map(|count| (count, project_path(root, &rest[..count].join(" "))));
        let mut found = joined.filter(|(_, path)| root.join(path).exists());
        // The first word alone may name a folder by chance.
        let first = found.next();
        let (count, path) = match first
            .clone()
            .filter(|it| root.join(&it.1).is_file())
            .or_else(|| found.next())
            .or(first)
        {
            Some(found) => found,
            None if is_observed => (1, project_path(root, word)),
            None => return Err(word.clone()),
        };
        paths.push(if root.join(&path).is_dir() { state::listing_of(&path) } else { path });
        rest = &rest[count..];
    }
    Ok(paths)
}

/// A path that a tool wrote: from the project's folder if it is inside, and else absolute.
pub fn project_path(root: &Path, written: &str) -> String {
    let plain = path::join("", written);
    let has_own_backslash = cfg!(unix) && written.contains('\\') && root.join(written).exists();
    let climbs = written.split(['/', '\\']).any(|part| part == "..");
    if !has_own_backslash && !climbs && !path::is_outside(&plain) {
        return plain;
    }
    // Only the system knows where `..` leads from a folder that is a link.
    let mut full =
        root.join(if has_own_backslash { written.into() } else { written.replace('\\', "/") });
    if (climbs || path::inside(root, &full).is_none())
        && let Some((folder, name)) = full.parent().zip(full.file_name())
        && let Ok(folder) = dunce::canonicalize(folder)
        && (climbs || folder.starts_with(root))
    {
        full = folder.join(name);
    }
    match path::inside(root, &full) {
        Some(inside) if has_own_backslash => inside,
        Some(inside) => path::join("", &inside),
        None => full.to_str().map_or(plain, |it| it.replace(std::path::MAIN_SEPARATOR, "/")),
    }
}
