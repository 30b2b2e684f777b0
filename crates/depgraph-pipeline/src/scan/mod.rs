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
mod product;
mod read;
mod ready;
mod select;
mod sources;
mod store;
mod walk;
mod workspace;

use std::collections::BTreeMap;

use depgraph_assets::{Database, Pattern};

use crate::base::{Error, Problem};
pub(crate) use product::{Product, Reported, suits};
pub(crate) use ready::require_baked;
pub(crate) use sources::Sources;
pub(crate) use workspace::Workspace;

/// What a project's files say of each other.
pub struct Scan<'p> {
    pub(crate) project: &'p Workspace,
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
    /// Whether each reference is the path of a file that is there, so that no other file can change it.
    pub(crate) is_direct: bool,
    pub(crate) products: Vec<Product>,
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

    /// A step makes it.
    pub is_made: bool,
    /// The size of its source, if it is baked.
    pub source_bytes: Option<u64>,
}

/// Files that might be used if `from` is, or in any case if there is no `from`.
pub(crate) struct Doubt {
    pub from: Option<String>,
    pub pattern: Pattern,
    pub reason: String,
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

            is_made: false,
            source_bytes: None,
        };
        self.details.get(id).unwrap_or(&PLAIN)
    }
}
