//! Looking at many files at once. This is most of a bake that has nothing to do.

use std::path::Path;

use rayon::prelude::*;

use super::{FileId, FileState, Files, Paths, Presence};
use crate::bake::Stop;
use crate::base::Progress;
use crate::base::stamp::Stamp;

/// Files that one thread takes at a time. Neighbours mostly share a folder.
const BATCH: usize = 512;

/// Looks at those of the wanted files that are unseen, and returns the ones that it had to read.
pub fn survey(
    files: &mut Files,
    root: &Path,
    wanted: &[bool],
    progress: &dyn Progress,
    stop: &Stop,
) -> Vec<FileId> {
    let Files { paths, states } = files;
    let batches = states.par_chunks_mut(BATCH).zip(wanted.par_chunks(BATCH)).enumerate();
    let doubtful: Vec<(FileId, &mut FileState)> = batches
        .flat_map_iter(|(batch, (states, wanted))| {
            let (mut stamper, paths) = (Stamper::new(root), &*paths);
            let all = ((batch * BATCH) as u32..).map(FileId).zip(states).zip(wanted);
            all.filter_map(move |((file, seen), &is_wanted)| {
                if !is_wanted || seen.presence != Presence::Unseen {
                    None
                } else if seen.is_settled && stamper.stamp(paths, file) == Some(seen.stamp) {
                    seen.presence = Presence::Present;
                    None
                } else {
                    Some((file, seen))
                }
            })
        })
        .collect();
    if !doubtful.is_empty() {
        progress.begin("hashing", doubtful.len() as u64);
    }
    let read = doubtful.into_par_iter().filter(|_| !stop.is_requested()).map(|(file, seen)| {
        *seen = seen.renewed(&root.join(paths.get(file)));
        progress.advance(1);
        file
    });
    read.collect()
}

/// Keeps the last folder open, which spares the system from walking the whole path each time.
#[cfg(unix)]
struct Stamper<'a> {
    root: &'a Path,
    folder: &'a str,
    open: Option<rustix::fd::OwnedFd>,
}

#[cfg(unix)]
impl<'a> Stamper<'a> {
    fn new(root: &'a Path) -> Self {
        Self { root, folder: "\0", open: None }
    }

    fn stamp(&mut self, paths: &'a Paths, file: FileId) -> Option<Stamp> {
        use rustix::fs::{AtFlags, Mode, OFlags, open, stat, statat};
        let path = paths.get(file);
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        // A folder is opened for its second file, as one alone would not repay it.
        if folder != self.folder {
            (self.folder, self.open) = (folder, None);
        } else if self.open.is_none() {
            let flags = OFlags::DIRECTORY | OFlags::CLOEXEC;
            self.open = open(self.root.join(folder), flags, Mode::empty()).ok();
        }
        let status = match &self.open {
            Some(folder) => statat(folder, name, AtFlags::empty()),
            None => stat(self.root.join(path)),
        };
        status.ok().map(|status| Stamp::of_status(&status))
    }
}

#[cfg(not(unix))]
struct Stamper<'a>(&'a Path);

#[cfg(not(unix))]
impl<'a> Stamper<'a> {
    fn new(root: &'a Path) -> Self {
        Self(root)
    }

    fn stamp(&mut self, paths: &Paths, file: FileId) -> Option<Stamp> {
        let file = self.0.join(paths.get(file));
        std::fs::metadata(&file).ok().map(|it| Stamp::of(&it, || &file))
    }
}
