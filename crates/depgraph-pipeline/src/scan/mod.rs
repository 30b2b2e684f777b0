//! From a project's files to its database: walk, read, add what only references reveal, and link.

mod absent;
mod baked;
mod cache;
pub(crate) mod doubt;
#[cfg(feature = "fuzzing")]
pub(crate) mod fuzzing;
mod home;
mod included;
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

use std::collections::{BTreeMap, BTreeSet};

use depgraph_assets::Database;

use crate::base::{Error, Problem, path};
use crate::scanner::{Bundle, Engine, Preset};
pub(crate) use doubt::{Cause, Doubt};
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
    /// The engines' own folders, by path.
    pub(crate) homes: Vec<(String, Engine)>,
    /// Godot's export presets, each with its project's folder.
    pub(crate) presets: Vec<(String, Preset)>,
    /// Whether there is source code outside the engines' folders, which may load a file in any way.
    pub(crate) has_program: bool,
    /// The extensions that engines' scripts add to names.
    pub(crate) appended: BTreeSet<String>,
}

/// What the database does not hold of an asset.
#[derive(Default)]
pub(crate) struct Detail {
    /// It is never listed as unused.
    pub is_aside: bool,
    /// It is a map or a model that a game may start from, as the config names no root.
    pub is_start: bool,
    /// Its engine's importer has yet to make its file.
    pub is_absent: bool,
    /// Why it may be used unasked, and whether by the game itself.
    pub kept: Option<(String, bool)>,
    /// For the program's own source and build files: whether it ships.
    pub program: Option<bool>,
    pub bundle: Option<Bundle>,
    /// The line on which it names the start scene.
    pub start_line: u32,
    /// The lines that name what the running game does not load.
    pub idle_lines: Vec<u32>,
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

impl Scan<'_> {
    /// The assets and edges. An id is a path from the project's folder.
    pub fn database(&self) -> &Database {
        &self.database
    }

    /// The folder of the engine that a file belongs to.
    pub(crate) fn home(&self, file: &str) -> (&str, Engine) {
        let home = self.homes.iter().rfind(|home| path::below(file, &home.0).is_some());
        home.map_or(("", Engine::Loose), |home| (&home.0, home.1))
    }

    /// The line of a Godot project's settings that names its start scene.
    pub(crate) fn start_line(&self, home: &str) -> u32 {
        self.detail(&path::child(home, "project.godot")).start_line
    }

    pub(crate) fn detail(&self, id: &str) -> &Detail {
        static PLAIN: Detail = Detail {
            is_aside: false,
            is_start: false,
            is_absent: false,
            kept: None,
            program: None,
            bundle: None,
            start_line: 0,
            idle_lines: Vec::new(),
            sidecars: Vec::new(),
            aliases: Vec::new(),
            baked: Vec::new(),
            is_made: false,
            source_bytes: None,
        };
        self.details.get(id).unwrap_or(&PLAIN)
    }
}
