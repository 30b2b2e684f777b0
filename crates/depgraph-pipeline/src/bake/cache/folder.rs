//! The cache on this machine. Several projects may share one, at the same time.
//!
//! `v1/steps/AB/KEY` holds an action's latest results: their digest, then the list in postcard.
//! `v1/files/AB/DIGEST` holds an output. All is checked when read, so nothing needs a sync.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use super::trim::{self, Tally};
use super::{Cache, Entry, IsCurrent, RESULTS};
use crate::bake::digest::{Content, Digest};
use crate::bake::run::{Action, Input, create_output};
use crate::bake::{Observer, disk, locked};
use crate::base::Error;
use crate::base::{CACHE_TAG, STATE};
use crate::config::CacheSettings;
use crate::scan::Workspace;

pub struct Folder<'a> {
    root: &'a Path,
    path: PathBuf,
    limit: u64,
    /// Taken at the first store.
    tally: Mutex<Option<Tally>>,
    added: AtomicU64,
    has_warned: AtomicBool,
}

impl<'a> Folder<'a> {
    /// The project's own, and then the config's, which other projects may use too.
    pub fn all(root: &'a Path, settings: &CacheSettings) -> Vec<Self> {
        let folders = [root.join(STATE).join("cache")]
            .into_iter()
            .chain(settings.folder.iter().map(|it| root.join(it)));
        let open = |folder: PathBuf| {
            let (tally, added, has_warned) = Default::default();
            Self { root, path: folder.join("v1"), limit: settings.size, tally, added, has_warned }
        };
        let mut all: Vec<_> = folders.map(open).collect();
        all.dedup_by(|a, b| a.path == b.path);
        all
    }

    /// Brings it back within its limit.
    pub fn trim(&self) {
        match locked(&self.tally).take() {
            Some(tally) => tally.settle(&self.path, self.added.swap(0, Relaxed), self.limit),
            None => trim::enforce(&self.path, self.limit),
        }
    }

    /// Drops an action's results, which a real run has put in doubt.
    pub fn forget(&self, action: &Action) {
        let _ = fs::remove_file(self.place(trim::STEPS, action.key()));
    }

    fn place(&self, shelf: &str, digest: Digest) -> PathBuf {
        let name = digest.to_string();
        self.path.join(shelf).join(&name[..2]).join(name)
    }

    fn results(&self, key: Digest) -> Vec<Entry> {
        let bytes = fs::read(self.place(trim::STEPS, key)).unwrap_or_default();
        let sound = bytes.split_first_chunk().filter(|(sum, list)| Digest::of(list).0 == **sum);
        let results = sound.and_then(|(_, list)| postcard::from_bytes::<(Digest, _)>(list).ok());
        results.filter(|results| results.0 == key).map(|results| results.1).unwrap_or_default()
    }

    fn fetch(&self, action: &Action, output: &Input) -> io::Result<()> {
        let place = self.place(trim::FILES, output.content.digest);
        if !copy(&mut File::open(&place)?, &mut create_output(self.root, action, output)?, output)?
        {
            fs::remove_file(place)?;
            return Err(io::ErrorKind::InvalidData.into());
        }
        touch(&place);
        Ok(())
    }

    fn keep(&self, key: Digest, entry: &Entry) -> io::Result<()> {
        for output in &entry.outputs {
            let place = self.place(trim::FILES, output.content.digest);
            if !touch(&place) {
                let mut made = File::open(self.root.join(&output.path))?;
                self.put(&place, |file| copy(&mut made, file, output))?;
            }
        }
        let mut results = self.results(key);
        results.retain(|other| other.reads != entry.reads);
        results.insert(0, entry.clone());
        results.truncate(RESULTS);
        let list = postcard::to_allocvec(&(key, results)).map_err(io::Error::other)?;
        let bytes = [&Digest::of(&list).0[..], &list].concat();
        self.put(&self.place(trim::STEPS, key), |file| file.write_all(&bytes).map(|()| true))
    }

    /// The file appears whole, and only if `fill` returns true.
    fn put(
        &self,
        place: &Path,
        fill: impl FnOnce(&mut File) -> io::Result<bool>,
    ) -> io::Result<()> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let name = format!("{}-{}.tmp", std::process::id(), COUNT.fetch_add(1, Relaxed));
        let temporary = place.with_extension(name);
        let mut file = File::create(&temporary).or_else(|_| {
            fs::create_dir_all(place.parent().unwrap_or(place))
                .and_then(|()| File::create(&temporary))
        })?;
        let placed = fill(&mut file).and_then(|is_good| {
            self.added.fetch_add(trim::footprint(file.metadata()?.len()), Relaxed);
            drop(file);
            if is_good { fs::rename(&temporary, place) } else { fs::remove_file(&temporary) }
        });
        placed.inspect_err(|_| {
            disk::look(&temporary);
            _ = fs::remove_file(&temporary);
        })
    }
}

/// Returns how many files it held.
pub(crate) fn clear_cache(project: &Workspace) -> Result<usize, Error> {
    Folder::all(project.folder(), &project.config.cache)
        .iter()
        .map(|it| trim::clear(&it.path))
        .sum()
}

/// Returns whether the bytes were the expected ones.
fn copy(from: &mut File, to: &mut File, expected: &Input) -> io::Result<bool> {
    let metadata = from.metadata()?;
    Ok(Content::read(from, &metadata, to)?.digest == expected.content.digest)
}

/// Marks a file as just used. Returns whether it is there.
fn touch(place: &Path) -> bool {
    File::options().write(true).open(place).map(|it| it.set_modified(SystemTime::now())).is_ok()
}

impl Cache for Folder<'_> {
    fn restore(&self, action: &Action, is_current: IsCurrent) -> Option<Entry> {
        let key = action.key();
        let entry = self.results(key).into_iter().find(|entry| {
            entry.outputs.iter().all(|output| action.may_write(&output.path))
                && action.lacking(&entry.outputs).is_none()
                && entry.reads.iter().all(|(path, digest)| is_current(path, *digest))
        })?;
        if let Some(last) =
            entry.outputs.iter().position(|output| self.fetch(action, output).is_err())
        {
            entry.outputs[..=last]
                .iter()
                .for_each(|it| _ = fs::remove_file(self.root.join(action.staged(&it.path))));
            return None;
        }
        touch(&self.place(trim::STEPS, key));
        Some(entry)
    }

    fn store(&self, action: &Action, entry: &Entry, observer: &dyn Observer) {
        if entry.outputs.iter().map(|output| output.content.bytes).sum::<u64>() >= self.limit {
            return;
        }
        locked(&self.tally).get_or_insert_with(|| {
            let tag = || {
                fs::write(
                    self.path.join(CACHE_TAG),
                    "Signature: 8a477f597d28d172789f06886806bc55\n",
                )
            };
            _ = fs::create_dir_all(&self.path).and_then(|()| tag());
            Tally::take(&self.path)
        });
        if let Err(cause) = self.keep(action.key(), entry)
            && !self.has_warned.swap(true, Relaxed)
        {
            let path = self.path.strip_prefix(self.root).unwrap_or(&self.path).display();
            observer.warn(&format!("cannot add to the cache in {path}: {cause}"));
        }
    }
}
