//! Waiting for a change. It compares with what the bake saw, so nothing saved during the bake is missed.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher as _};
use rayon::prelude::*;

use super::Stop;
use super::listing::{Listing, Search};
use super::state::{self, FileId, Files, LINK, Presence, State};
use crate::base::{STATE, file_events, path};
use crate::config::{Config, FILE};

const PAUSE: Duration = Duration::from_millis(100);
/// A save is several events, and is taken to be over after this much silence.
const QUIET: Duration = Duration::from_millis(3);
/// Polling rests this many times as long as a look takes, so that a large project costs no more.
const REST: u32 = 8;

/// The project as a bake left it.
pub(super) struct Seen<'a> {
    pub config: &'a str,
    pub search: &'a Search,
    pub listing: &'a Listing,
    pub files: &'a mut Files,
    /// Whether it has changed already.
    pub is_disturbed: bool,
    /// Any new file may be what a failed step lacked.
    pub has_failures: bool,
    pub has_state: bool,
}

#[derive(PartialEq)]
pub(super) enum Change {
    /// Only these files, which are still there and have been read again.
    Contents(Vec<FileId>),
    Other,
    /// The config, or a stop.
    End,
}

pub(super) struct Watcher<'a> {
    root: &'a Path,
    /// None where the system has no events.
    events: Option<(RecommendedWatcher, Receiver<notify::Result<Event>>)>,
    /// The folders that are watched, by their real paths.
    watched: HashSet<PathBuf>,
    /// For each folder that the bake has looked into, the real one that is watched for it.
    folders: HashMap<String, PathBuf>,
    /// How many files had been seen when those were found.
    known: usize,
    /// The files that are links, by where they lead.
    links: HashMap<PathBuf, Vec<FileId>>,
}

impl<'a> Watcher<'a> {
    pub fn new(root: &'a Path) -> Self {
        let (sender, receiver) = mpsc::channel();
        let events =
            file_events(root, move |event| _ = sender.send(event)).map(|it| (it, receiver));
        let (watched, folders, known, links) = Default::default();
        Self { root, events, watched, folders, known, links }
    }

    pub fn wait(&mut self, seen: Seen, stop: &Stop) -> Change {
        let wide = seen
            .has_failures
            .then(|| seen.search.widened())
            .map(|it| (it.list(self.root).unwrap_or_default(), it));
        let (listing, search) =
            wide.as_ref().map_or((seen.listing, seen.search), |it| (&it.0, &it.1));
        let mut seen = Seen { listing, search, ..seen };
        // What happened in a folder before it was watched gave no event.
        let (mut must_look, mut next_look) = (self.watch_new_folders(&seen), Instant::now());
        while !stop.is_requested() {
            let (now, paths) = (
                Instant::now(),
                if must_look || seen.is_disturbed { None } else { self.next_paths() },
            );
            let change = match paths {
                Some(paths) => self.judge(&mut seen, &paths),
                None if self.events.is_none() && now < next_look => None,
                None => self.look(&mut seen),
            };
            if self.events.is_none() && now >= next_look {
                next_look = Instant::now() + now.elapsed() * REST;
            }
            match change {
                Some(_)
                    if Config::read(self.root)
                        .map_or(true, |config| config.text != seen.config) =>
                {
                    break;
                }
                Some(change) => return change,
                None => must_look = false,
            }
        }
        Change::End
    }

    /// The next bake numbers its files anew, and folders may have gone.
    pub fn forget(&mut self) {
        (self.folders, self.known, self.links) = Default::default();
        self.watched.clear();
    }

    /// Says whether there were any. A system that takes no more watches is polled instead.
    fn watch_new_folders(&mut self, seen: &Seen) -> bool {
        let Some((watcher, _)) = &mut self.events else { return true };
        let new = seen.files.ids().skip(std::mem::replace(&mut self.known, seen.files.count()));
        let paths: Vec<_> = new.map(|file| seen.files.path(file)).collect();
        let mut targets = Vec::new();
        for link in paths.iter().filter_map(|path| path.strip_suffix(LINK)) {
            if let (Ok(target), Some(file)) =
                (dunce::canonicalize(self.root.join(link)), seen.files.paths.find(link))
            {
                targets.extend(target.parent().and_then(Path::to_str).map(str::to_owned));
                self.links.entry(target).or_default().push(file);
            }
        }
        let of_files = paths.iter().map(|it| path::folder(it.trim_end_matches(LINK)));
        let (mut has_new, mut is_refused) = (false, false);
        for folder in seen
            .listing
            .folders()
            .chain(of_files)
            .chain(targets.iter().map(String::as_str))
            .chain([STATE])
        {
            if !self.folders.contains_key(folder) {
                let real = self
                    .root
                    .join(folder)
                    .ancestors()
                    .filter(|it| it.is_dir())
                    .find_map(|it| dunce::canonicalize(it).ok())
                    .unwrap_or_default();
                if self.watched.insert(real.clone()) {
                    is_refused |= watcher.watch(&real, RecursiveMode::NonRecursive).is_err()
                        && real.read_dir().is_ok();
                    has_new = true;
                }
                self.folders.insert(folder.to_owned(), real);
            }
        }
        self.events.take_if(|_| is_refused);
        has_new
    }

    /// The paths of the next save, or none if only a look at everything can tell.
    fn next_paths(&self) -> Option<HashSet<PathBuf>> {
        let Some((_, events)) = &self.events else {
            thread::sleep(PAUSE);
            return None;
        };
        let (mut paths, mut first) = (HashSet::default(), None::<Instant>);
        while first.is_none_or(|it| it.elapsed() < PAUSE)
            && let Ok(event) = events.recv_timeout(if first.is_none() { PAUSE } else { QUIET })
        {
            paths.extend(event.ok().filter(|it| !it.need_rescan())?.paths);
            first.get_or_insert_with(Instant::now);
        }
        Some(paths)
    }

    fn judge(&mut self, seen: &mut Seen, paths: &HashSet<PathBuf>) -> Option<Change> {
        let (mut files, mut must_look) = (Vec::new(), false);
        for file in paths {
            let name = file.file_name().and_then(|it| it.to_str()).unwrap_or_default();
            must_look |= name == FILE
                || seen.has_state && name.starts_with(STATE) && !State::exists(self.root);
            files.extend(self.links.get(file).into_iter().flatten());
            if name.starts_with(STATE) || file.parent().is_some_and(|it| it.ends_with(STATE)) {
                continue;
            }
            // A folder has come or gone.
            must_look |= file.is_dir() != self.watched.contains(file);
            for (folder, _) in
                self.folders.iter().filter(|it| Some(it.1.as_path()) == file.parent())
            {
                let path = path::child(folder, name);
                let known = seen
                    .files
                    .paths
                    .find(&path)
                    .filter(|&it| seen.files.state(it).presence != Presence::Unseen);
                must_look |= known.is_none() && seen.search.matches(&path);
                let others = [format!("{path}{LINK}"), state::listing_of(folder)];
                files.extend(others.iter().filter_map(|it| seen.files.paths.find(it)).chain(known));
            }
        }
        files.retain(|&file| seen.files.state(file).presence != Presence::Unseen);
        let mut changed = Vec::new();
        for file in files {
            let (before, path) = (*seen.files.state(file), self.root.join(seen.files.path(file)));
            let after = before.renewed(&path);
            if before.content().is_some() && after.content().is_some() {
                seen.files.states[file.index()] = after;
                changed.extend((before.mark() != after.mark()).then_some(file));
            } else {
                must_look |= before.mark() != after.mark();
            }
        }
        if must_look {
            // An editor may delete a file before it writes the new one.
            thread::sleep(10 * QUIET);
            self.forget();
            self.watch_new_folders(seen);
            if let Some(change) = self.look(seen) {
                return Some(change);
            }
        }
        (!changed.is_empty()).then_some(Change::Contents(changed))
    }

    /// Looks at everything.
    fn look(&self, seen: &mut Seen) -> Option<Change> {
        let listed: HashSet<_> = seen.listing.files().collect();
        let is_new = |path: &str| {
            let state = || seen.files.paths.find(path).map(|file| seen.files.state(file));
            !listed.contains(path) && state().is_none_or(|it| it.presence != Presence::Present)
        };
        let has_changed = seen.is_disturbed
            || seen.has_state && !State::exists(self.root)
            || Config::read(self.root).map_or(true, |config| config.text != seen.config)
            || seen.search.list(self.root).map_or(true, |listing| listing.files().any(is_new));
        let Files { paths, states } = &mut *seen.files;
        let files =
            states.par_iter_mut().enumerate().filter(|it| it.1.presence != Presence::Unseen);
        let has_other_content = || {
            files.any(|(file, state)| {
                let before = state.mark();
                *state = state.renewed(&self.root.join(paths.get(FileId(file as u32))));
                state.mark() != before
            })
        };
        (has_changed || has_other_content()).then_some(Change::Other)
    }
}
