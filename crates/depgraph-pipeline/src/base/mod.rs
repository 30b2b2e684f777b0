//! Paths, text, stamps, errors and problems, and the names that every layer knows.

mod error;
mod events;
pub(crate) mod json;
pub(crate) mod path;
mod problem;
mod progress;
pub(crate) mod set_aside;
pub(crate) mod stamp;
pub(crate) mod text;
#[cfg(windows)]
pub(crate) mod windows;

pub use error::{Error, ErrorKind};
pub(crate) use events::file_events;
pub use problem::{Code, Problem, Severity};
pub use progress::Progress;

/// The folder of what can be worked out again. It can be deleted at any time.
pub(crate) const STATE: &str = ".depgraph";
/// The file by which backup programs, and we, know a folder that holds only a cache.
pub(crate) const CACHE_TAG: &str = "CACHEDIR.TAG";
/// In a folder of packages, the list of what was written there. A scan skips such a folder.
pub(crate) const PACKAGES: &str = ".depgraph-packages";
