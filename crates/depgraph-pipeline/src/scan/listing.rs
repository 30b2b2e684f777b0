//! The files of a project, and what each says.

use foldhash::HashMap;

use super::home::Home;
use crate::Problem;
use crate::scanner::{Facts, File, Role};
use crate::stamp::Stamp;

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
}

pub(super) struct Entry {
    pub path: String,
    pub home: Home,
    pub role: Role,
    pub presence: Presence,
    pub facts: Facts,
    /// The id that it stands for, and when, if its name says so.
    pub variant_of: Option<Box<(String, depgraph_assets::Variant)>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Presence {
    OnDisk(Stamp),
    /// Its engine's importer has yet to make it.
    Generated,
    /// It is only the id of its variants.
    Varied,
}

impl Entry {
    pub fn new(path: String, home: Home, presence: Presence) -> Self {
        Self { path, home, role: Role::Asset, presence, facts: Facts::default(), variant_of: None }
    }

    pub fn file(&self) -> File<'_> {
        File::new(&self.path, &self.home.folder, self.home.engine)
    }
}

impl Listing {
    pub fn sort(&mut self) {
        use rayon::slice::ParallelSliceMut;
        self.entries.par_sort_by(|a, b| a.path.cmp(&b.path));
        self.entries.dedup_by(|a, b| a.path == b.path);
    }
}
