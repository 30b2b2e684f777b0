//! Scans a game project for its references, then checks, bakes and packs it. This is the library
//! behind the `depgraph` command, for tools only; a game needs just `depgraph-assets`.

mod config;
mod document;
mod error;
mod path;
mod problem;
mod progress;
mod project;
pub mod scanner;
mod scanners;
mod stamp;
mod text;

pub use error::{Error, ErrorKind};
pub use problem::{Code, Problem, Severity};
pub use progress::Progress;
pub use project::Project;
