//! What a command really reads and writes, in all its processes.
//!
//! On Linux a seccomp filter stops a process at each call that takes a path, and we read that path
//! through ptrace. It needs no privileges, and works for static programs too.

#[cfg(observes)]
mod calls;
#[cfg(observes)]
mod system;
#[cfg(observes)]
mod tracer;

use foldhash::HashMap;
#[cfg(observes)]
pub use tracer::{is_possible, run};

use crate::base::stamp::Stamp;

/// What was at a path when a step first came to it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(not(observes), expect(dead_code))]
pub enum Found {
    Nothing,
    Folder,
    File(Stamp),
    /// What a folder held, by name.
    Names(Vec<String>),
}

#[derive(Debug)]
pub struct Access {
    pub found: Found,
    pub is_read: bool,
    /// Whether it may have been made, changed or removed.
    pub is_written: bool,
    /// Whether that was more than appending, as one does to a log.
    pub is_replaced: bool,
}

#[derive(Debug, Default)]
pub struct Observed {
    /// By path: from the project's folder if it is inside, and else absolute.
    pub accesses: HashMap<String, Access>,
    /// Whether a process made calls that we cannot follow, as a 32-bit one does.
    pub has_gaps: bool,
}

#[cfg(not(observes))]
pub fn is_possible() -> Result<(), String> {
    Err(String::new())
}
