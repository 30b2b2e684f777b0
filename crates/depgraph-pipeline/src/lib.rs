//! Scans a game project for its references, then checks, bakes and packs it. This is the library
//! behind the `depgraph` command, for tools only; a game needs just `depgraph-assets`.

mod analysis;
pub mod bake;
mod base;
mod config;
mod document;
mod live;
mod project;
mod scan;
pub mod scanner;
mod scanners;
mod walk;

/// The readers, with no disk in between.
#[cfg(feature = "fuzzing")]
pub mod fuzzing {
    use crate::{Project, Scan, bake, scan, scanner::Engine};
    pub use bake::fuzzing::{depfile, journal, report, results};

    /// Checks the config's rules.
    pub fn rules(project: &Project) {
        bake::fuzzing::rules(&project.workspace);
    }

    /// Scans one file, and links it with a few others.
    pub fn scan<'p>(
        project: &'p Project,
        engine: Engine,
        path: &str,
        bytes: &[u8],
    ) -> Option<Scan<'p>> {
        scan::fuzzing::scan(&project.workspace, engine, path, bytes)
    }

    /// Reads a scan cache's rows.
    pub fn scan_cache(project: &Project, rows: &[u8]) {
        scan::fuzzing::scan_cache(&project.workspace, rows);
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/formats.md")]
struct FormatsManual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/baking.md")]
struct BakingManual;

pub use analysis::{
    Baseline, Export, Format, Packing, Uncertainty, Unreached, Unused, Verdict, read_packages,
};
pub use base::{Code, Error, ErrorKind, Problem, Progress, Severity};
pub use project::Project;
pub use scan::Scan;
