//! Results by what went into them, so that work done once is not done again.

mod folder;
mod trim;

pub(super) use folder::Folder;
pub(crate) use folder::clear_cache;
use serde::{Deserialize, Serialize};

use std::path::Path;

use super::Observer;
use super::digest::Digest;
use super::run::{Action, Input};
use crate::base::path;

/// How many results one action keeps. They differ in what else they read.
pub(super) const RESULTS: usize = 16;

/// One result of an [`Action`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// What it read, apart from the action's inputs. No digest means absent.
    pub reads: Vec<(String, Option<Digest>)>,
    pub outputs: Vec<Input>,
    pub log: Vec<u8>,
}

impl Entry {
    /// A tool may have reached a file beside the project from the project's folder. Another checkout
    /// must then have the same file in its own place too.
    pub fn new(
        root: &Path,
        reads: &[(String, Option<Digest>)],
        outputs: Vec<Input>,
        log: Vec<u8>,
    ) -> Self {
        let beside = reads.iter().filter_map(|(path, digest)| {
            let mut above =
                root.ancestors().enumerate().skip(1).filter(|it| it.1.parent().is_some());
            let (height, rest) = above.find_map(|(height, folder)| {
                Some((height, path::below(path, folder.to_str()?)?))
            })?;
            Some(("../".repeat(height) + rest, *digest))
        });
        // It differs on each machine, and only tells where the libraries are that were then read.
        let kept = reads.iter().filter(|read| read.0 != "/etc/ld.so.cache");
        Self { reads: kept.cloned().chain(beside).collect(), outputs, log }
    }
}

/// Says whether a file now has a digest, or with none is absent.
pub(crate) type IsCurrent<'a> = &'a dyn Fn(&str, Option<Digest>) -> bool;

/// A cache's trouble never fails a step.
pub(crate) trait Cache: Sync {
    /// Stages the outputs of a result whose reads are all current.
    fn restore(&self, action: &Action, is_current: IsCurrent) -> Option<Entry>;

    /// The outputs are in place.
    fn store(&self, action: &Action, entry: &Entry, observer: &dyn Observer);
}
