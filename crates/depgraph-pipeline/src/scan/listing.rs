//! The files of a project, and what each says.

use foldhash::{HashMap, HashSet};

use super::baked::Baking;
use super::home::Home;
use crate::base::Problem;
use crate::base::stamp::Stamp;
use crate::scanner::{Facts, File, Role};

#[derive(Default)]
pub(super) struct Listing {
    /// By path.
    pub entries: Vec<Entry>,
    /// Each folder's path, and its home.
    pub folders: HashMap<String, Home>,
    /// Where each symbolic link leads, as [`crate::path::join`] would write it.
    pub links: HashMap<String, String>,
    /// The folders that could not be listed.
    pub closed: Vec<(String, Home)>,
    pub problems: Vec<Problem>,
    /// Old outputs that the next bake removes, which count as gone.
    pub swept: HashSet<String>,
    /// Why steps whose outputs only a run can tell are out of date, with their rules' lines.
    pub unreported: Vec<(String, u32)>,
}

pub(super) struct Entry {
    pub path: String,
    pub home: Home,
    pub role: Role,
    pub presence: Presence,
    pub facts: Facts,
    /// The id that it stands for, and when, if its name says so.
    pub variant_of: Option<Box<(String, depgraph_assets::Variant)>>,
    pub baking: Option<Box<Baking>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Presence {
    OnDisk(Stamp),
    /// Its engine's importer has yet to make it.
    Generated,
    /// It is only the id of its variants.
    Varied,
    /// A step has yet to make it, or it is an id that a step reports.
    Unbaked,
}

impl Entry {
    pub fn new(path: String, home: Home, presence: Presence) -> Self {
        let (facts, variant_of, baking) = Default::default();
        Self { path, home, role: Role::Asset, presence, facts, variant_of, baking }
    }

    pub fn file(&self) -> File<'_> {
        File::new(&self.path, &self.home.folder, self.home.engine)
    }
}

impl Listing {
    pub fn position(&self, path: &str) -> Option<usize> {
        self.entries.binary_search_by(|entry| (*entry.path).cmp(path)).ok()
    }

    /// The paths in a folder, at any depth.
    pub fn below(&self, folder: &str) -> impl Iterator<Item = String> + use<'_> {
        let start = format!("{folder}/");
        let rest = &self.entries[self.entries.partition_point(|entry| entry.path < start)..];
        rest.iter().map(|entry| entry.path.clone()).take_while(move |path| path.starts_with(&start))
    }

    /// For a file that the walk did not see.
    pub fn home_of(&self, path: &str) -> Home {
        let mut above = path.rmatch_indices('/').map(|(at, _)| &path[..at]).chain([""]);
        above.find_map(|folder| self.folders.get(folder)).cloned().unwrap_or_else(Home::loose)
    }

    pub fn sort(&mut self) {
        use rayon::slice::ParallelSliceMut;
        self.entries.par_sort_by(|a, b| a.path.cmp(&b.path));
        self.entries.dedup_by(|a, b| a.path == b.path);
    }
}
