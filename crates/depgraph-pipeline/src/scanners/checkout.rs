//! What version control leaves in a file in place of its content.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::scanner::{Lines, Refusal};

/// Refuses a pointer to a large file that was not fetched.
pub(super) fn fetched(bytes: &[u8]) -> Result<(), Refusal> {
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(Refusal::opaque("it is a Git LFS pointer; run `git lfs pull`"));
    }
    Ok(())
}

/// Refuses text that holds a merge conflict.
pub(super) fn merged(text: &str) -> Result<(), Refusal> {
    static MARKER: LazyLock<Finder> = LazyLock::new(|| Finder::new("<<<<<<< "));
    let starts_line = |&at: &usize| at == 0 || text.as_bytes()[at - 1] == b'\n';
    match MARKER.find_iter(text.as_bytes()).find(starts_line) {
        Some(at) => Err(Refusal::at(Lines::new(text).at(at), "a merge conflict is not resolved")),
        None => Ok(()),
    }
}
