//! What version control leaves in a file in place of its content.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::scanner::{Lines, Refusal};

/// Refuses a pointer to a large file that was not fetched.
pub(crate) fn fetched(bytes: &[u8]) -> Result<(), Refusal> {
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(Refusal::opaque("it is a Git LFS pointer; run `git lfs pull`"));
    }
    Ok(())
}

/// Refuses text that holds a merge conflict.
pub(crate) fn merged(text: &str) -> Result<(), Refusal> {
    static MARKER: LazyLock<Finder> = LazyLock::new(|| Finder::new("<<<<<<< "));
    let starts_line = |&at: &usize| at == 0 || text.as_bytes()[at - 1] == b'\n';
    match MARKER.find_iter(text.as_bytes()).find(starts_line) {
        Some(at) => Err(Refusal::at(Lines::new(text).at(at), "a merge conflict is not resolved")),
        None => Ok(()),
    }
}

/// The two sides of a text's conflicts. Every line keeps its number.
pub(crate) fn sides(text: &str) -> [String; 2] {
    let (mut sides, mut is_in) = ([String::new(), String::new()], [true; 2]);
    for line in text.split_inclusive('\n') {
        let next = match line.get(..7) {
            Some("<<<<<<<") => Some([true, false]),
            Some("|||||||") if is_in != [true; 2] => Some([false; 2]),
            Some("=======") if is_in != [true; 2] => Some([false, true]),
            Some(">>>>>>>") => Some([true; 2]),
            _ => None,
        };
        for (side, is_in) in sides.iter_mut().zip(is_in) {
            side.push_str(if is_in && next.is_none() { line } else { "\n" });
        }
        is_in = next.unwrap_or(is_in);
    }
    sides
}
