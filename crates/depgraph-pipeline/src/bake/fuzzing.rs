//! The baker's readers, with no step run and no file changed.

use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use super::cache::Entry;
use super::digest::Digest;
use super::run::{Report, depfile};
use super::state::{State, format};
use crate::base::text;
use crate::scan::Workspace;

/// Checks the config's rules.
pub(crate) fn rules(project: &Workspace) {
    _ = super::rules::compile(project, &[]);
}

/// Reads a journal as it is, and then as the entries of a frame whose checksum is right.
pub fn journal(bytes: &[u8]) {
    let head = [bytes.len() as u64, xxh3_64(bytes)].map(u64::to_le_bytes);
    for journal in [bytes, &[format::MAGIC, head.as_flattened(), bytes].concat()] {
        let mut state = State::default();
        _ = format::read(journal, &mut state).map(|_| state.owned());
    }
}

/// Reads an action's cached results, past their checksum.
pub fn results(bytes: &[u8]) {
    _ = postcard::from_bytes::<(Digest, Vec<Entry>)>(bytes);
}

/// Reads a step's depfile.
pub fn depfile(bytes: &[u8]) {
    _ = depfile::parse(&text::decode(bytes));
}

/// Reads a step's report.
pub fn report(root: &Path, file: &str) {
    _ = Report::read(root, "", file, Some("baked"));
}
