//! Scans a game project for its references, then checks, bakes and packs it. This is the library
//! behind the `depgraph` command, for tools only; a game needs just `depgraph-assets`.

pub mod bake;
mod check;
mod config;
mod document;
mod error;
mod init;
mod json;
mod pack;
mod path;
mod problem;
mod progress;
mod project;
mod report;
mod scan;
pub mod scanner;
mod scanners;
mod stamp;
mod text;
mod unused;

/// The readers, with no disk in between.
#[cfg(fuzzing)]
pub mod fuzzing {
    pub use crate::bake::fuzzing::*;
    pub use crate::scan::fuzzing::*;
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/formats.md")]
struct FormatsManual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/baking.md")]
struct BakingManual;

pub use check::Baseline;
pub use error::{Error, ErrorKind};
pub use pack::{Format, Packing, Verdict, read_packages};
pub use problem::{Code, Problem, Severity};
pub use progress::Progress;
pub use project::Project;
pub use scan::Scan;
pub use unused::{Unreached, Unused};
