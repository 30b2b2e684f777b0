//! Finding the files that a path, a pattern or an ending means.

use std::borrow::Cow;
use std::sync::OnceLock;

use depgraph_assets::Pattern;
use foldhash::HashMap;

use super::listing::{Entry, Listing};
use crate::base::path::{self, composed};
use crate::scanner::Role;

/// As many links as Linux follows in one path.
const MOST_LINKS: usize = 40;

/// What is at a path. Numbers are places in [`Listing::entries`].
pub(super) enum Found {
    File(usize),
    /// It was reached through a link.
    Linked(usize),
    WrongCase(usize),
    Folder(String),
    Outside,
    /// With any links followed.
    Nothing(String),
}

pub(super) struct Index<'a> {
    listing: &'a Listing,
    by_path: OnceLock<HashMap<Cow<'a, str>, usize>>,
    by_lower_case: OnceLock<HashMap<String, usize>>,
    by_name: OnceLock<HashMap<String, Vec<usize>>>,
}

impl<'a> Index<'a> {
    pub fn new(listing: &'a Listing) -> Self {
        let (by_path, by_lower_case, by_name) = Default::default();
        Self { listing, by_path, by_lower_case, by_name }
    }

    /// The file with this path, in either Unicode form.
    pub fn file(&self, path: &str) -> Option<usize> {
        let by_path = self.by_path.get_or_init(|| {
            let mut all: HashMap<_, _> = self.paths().map(|(at, path)| (path.into(), at)).collect();
            for (at, path) in self.paths().filter(|(_, path)| !path.is_ascii()) {
                all.entry(composed(path)).or_insert(at);
            }
            all
        });
        by_path.get(path).or_else(|| by_path.get(&composed(path))).copied()
    }

    pub fn find(&self, written: &str) -> Found {
        if let Some(file) = self.file(written) {
            return Found::File(file);
        }
        let path = self.through_links(written);
        if path::is_outside(&path) {
            Found::Outside
        } else if let Some(file) = self.file(&path) {
            Found::Linked(file)
        } else if self.listing.folders.contains_key(&path) {
            Found::Folder(path)
        } else {
            let lower = |path| composed(path).to_lowercase();
            let all = || self.paths().rev().map(|(at, path)| (lower(path), at)).collect();
            let file = self.by_lower_case.get_or_init(all).get(&composed(&path).to_lowercase());
            file.map_or(Found::Nothing(path), |&file| Found::WrongCase(file))
        }
    }

    /// The assets that a pattern is meant for: no sidecar, nothing aside, and no variant of an id
    /// that matches too.
    pub fn matching(&self, prefix: &str, matches: impl Fn(&str) -> bool) -> Vec<usize> {
        // An accent may follow the letter before it, or be one with it.
        let plain = prefix
            .find(|c: char| !c.is_ascii())
            .map_or(prefix, |at| &prefix[..at.saturating_sub(1)]);
        let first = self.listing.entries.partition_point(|entry| *entry.path < *plain);
        let near = (first..).zip(&self.listing.entries[first..]);
        let is_meant = |entry: &Entry| {
            !matches!(entry.role, Role::Sidecar | Role::Aside)
                && matches(&entry.path)
                && !entry.variant_of.as_ref().is_some_and(|of| matches(&of.0))
        };
        let near = near.take_while(|(_, entry)| entry.path.starts_with(plain));
        near.filter(|(_, entry)| is_meant(entry)).map(|(at, _)| at).collect()
    }

    pub fn pattern(&self, text: &str) -> Vec<usize> {
        let Ok(pattern) = Pattern::new(&composed(text)) else { return Vec::new() };
        self.matching(pattern.prefix(), |file| path::matches(&pattern, file))
    }

    pub fn regex(&self, folder: &str, regex: &str) -> Vec<usize> {
        let Ok(regex) = regex::Regex::new(&composed(regex)) else { return Vec::new() };
        self.matching(folder, |file| {
            path::folder(file) == folder && regex.is_match(&composed(path::name(file)))
        })
    }

    pub fn ending(&self, ending: &str) -> Vec<usize> {
        self.ending_by(ending, |a, b| a == b)
    }

    pub fn ending_in_any_case(&self, ending: &str) -> Vec<usize> {
        self.ending_by(ending, str::eq_ignore_ascii_case)
    }

    fn ending_by(&self, ending: &str, is_same: fn(&str, &str) -> bool) -> Vec<usize> {
        let key = |path: &str| composed(path::name(path)).to_ascii_lowercase();
        let by_name = self.by_name.get_or_init(|| {
            let mut all = HashMap::<_, Vec<_>>::default();
            self.paths().for_each(|(at, path)| all.entry(key(path)).or_default().push(at));
            all
        });
        let ending = composed(ending);
        let ends_so = |&at: &usize| {
            let path = composed(&self.listing.entries[at].path);
            let parts = path.split_at_checked(path.len().wrapping_sub(ending.len()));
            parts.is_some_and(|(rest, last)| {
                is_same(last, &ending) && (rest.is_empty() || rest.ends_with('/'))
            })
        };
        by_name.get(&key(&ending)).into_iter().flatten().copied().filter(ends_so).collect()
    }

    fn through_links(&self, written: &str) -> String {
        let mut path = written.to_owned();
        for _ in 0..MOST_LINKS {
            let ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
            let mut links =
                ends.filter_map(|end| Some((end, self.listing.links.get(&path[..end])?)));
            let Some((end, target)) = links.next() else { break };
            path = path::join(target, path[end..].trim_start_matches('/'));
        }
        path
    }

    fn paths(&self) -> impl DoubleEndedIterator<Item = (usize, &'a str)> + use<'a> {
        self.listing.entries.iter().map(|entry| entry.path.as_str()).enumerate()
    }
}
