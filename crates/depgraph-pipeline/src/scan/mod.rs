//! From a project's files to its database: walk, read, add what only references reveal, and link.

mod absent;
mod baked;
mod cache;
#[cfg(fuzzing)]
pub(crate) mod fuzzing;
mod home;
mod index;
mod link;
mod listing;
mod read;
mod ready;
mod select;
mod sources;
mod store;
mod walk;

use std::collections::BTreeMap;

use depgraph_assets::{Database, Pattern};

use crate::{Error, Problem, Progress, Project, bake};
pub(crate) use home::is_paperwork;
pub(crate) use sources::Sources;

/// What a project's files say of each other.
pub struct Scan<'p> {
    pub(crate) project: &'p Project,
    pub(crate) database: Database,
    /// Those that show in one file or one reference.
    pub(crate) problems: Vec<Problem>,
    /// By asset id.
    pub(crate) details: BTreeMap<String, Detail>,
    pub(crate) doubts: Vec<Doubt>,
    /// The hard and inline edges through which their engine loads no cycle, as assets' indices.
    pub(crate) strict: Vec<(usize, usize)>,
    /// Whether anything says where the game starts.
    pub(crate) has_start: bool,
    /// The first root in the config that names nothing.
    pub(crate) bad_root: Option<Error>,
}

/// What the database does not hold of an asset.
#[derive(Default)]
pub(crate) struct Detail {
    /// It is never listed as unused.
    pub is_aside: bool,
    /// It is a root only because the config names none.
    pub is_start: bool,
    /// Its engine's importer has yet to make its file.
    pub is_absent: bool,
    /// Why it may be used unasked.
    pub kept: Option<String>,
    pub sidecars: Vec<String>,
    /// Other paths that reach it, through links.
    pub aliases: Vec<String>,
    /// The outputs that stand for it, the last of which is its file.
    pub baked: Vec<String>,
    /// The sources whose content is in it.
    pub origins: Vec<String>,
    /// A step makes it.
    pub is_made: bool,
    /// The size of its source, if it is baked.
    pub source_bytes: Option<u64>,
    /// Which of its steps is out of date, and why.
    pub staleness: Option<String>,
}

/// Files that might be used if `from` is, or in any case if there is no `from`.
pub(crate) struct Doubt {
    pub from: Option<String>,
    pub pattern: Pattern,
    pub reason: String,
}

impl Project {
    /// Reads every file that a scanner knows, on all cores, or takes its references from the cache
    /// if it has not changed. What is wrong with a file is a [`Problem`], and stops nothing.
    /// Baked files take their sources' places, but nothing is baked.
    pub fn scan(&self, progress: &dyn Progress) -> Result<Scan<'_>, Error> {
        let mut sources = Sources::read(self, true, progress)?;
        let products = bake::products(self, &mut sources, progress)?;
        if !products.is_empty() {
            baked::apply(self, &mut sources.listing, &products);
        }
        sources.link()
    }
}

impl Scan<'_> {
    /// The assets and edges. An id is a path from the project's folder.
    pub fn database(&self) -> &Database {
        &self.database
    }

    pub(crate) fn detail(&self, id: &str) -> &Detail {
        static PLAIN: Detail = Detail {
            is_aside: false,
            is_start: false,
            is_absent: false,
            kept: None,
            sidecars: Vec::new(),
            aliases: Vec::new(),
            baked: Vec::new(),
            origins: Vec::new(),
            is_made: false,
            source_bytes: None,
            staleness: None,
        };
        self.details.get(id).unwrap_or(&PLAIN)
    }
}
