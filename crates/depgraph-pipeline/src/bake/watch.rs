//! Waiting for a change. It polls, which also works on network drives and in containers, and
//! compares with what the bake saw, so that nothing saved during the bake is missed.

use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fmt, thread};

use foldhash::HashSet;
use rayon::prelude::*;

use super::Stop;
use super::listing::{Listing, Search};
use super::state::{FileId, Files, Presence, State};
use crate::config::Config;

const PAUSE: Duration = Duration::from_millis(100);
/// It rests this many times as long as a look takes, so that a large project costs no more.
const REST: u32 = 8;

/// The project as a bake left it.
#[derive(Default)]
pub(super) struct Seen {
    pub root: PathBuf,
    pub config: String,
    pub search: Search,
    pub listing: Listing,
    pub files: Files,
    /// Whether it has changed already.
    pub is_disturbed: bool,
    /// Any new file may be what a failed step lacked.
    pub has_failures: bool,
    pub has_state: bool,
}

impl Seen {
    pub fn wait_for_change(mut self, stop: &Stop) -> bool {
        if self.has_failures {
            self.search.widen();
            self.listing = self.search.list(&self.root).unwrap_or_default();
        }
        let mut due = Instant::now();
        while !stop.is_requested() {
            let now = Instant::now();
            if now >= due {
                if self.has_changed() {
                    return true;
                }
                due = Instant::now() + now.elapsed() * REST;
            }
            thread::sleep(PAUSE);
        }
        false
    }

    fn has_changed(&mut self) -> bool {
        let listed: HashSet<_> = self.listing.files().collect();
        let is_new = |path: &str| {
            let sight = || self.files.paths.find(path).map(|file| self.files.sight(file));
            !listed.contains(path) && sight().is_none_or(|it| it.presence != Presence::Present)
        };
        self.is_disturbed
            || self.has_state && !State::exists(&self.root)
            || Config::read(&self.root).map_or(true, |config| config.text != self.config)
            || self.search.list(&self.root).map_or(true, |listing| listing.files().any(is_new))
            || self.has_other_content()
    }

    fn has_other_content(&mut self) -> bool {
        let (root, Files { paths, sights }) = (&self.root, &mut self.files);
        let seen = sights.par_iter_mut().enumerate().filter(|it| it.1.presence != Presence::Unseen);
        seen.any(|(file, sight)| {
            let before = sight.mark();
            *sight = sight.renewed(&root.join(paths.get(FileId(file as u32))));
            sight.mark() != before
        })
    }
}

impl fmt::Debug for Seen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} files", self.files.count())
    }
}
