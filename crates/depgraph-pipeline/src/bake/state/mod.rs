//! What earlier bakes learnt. Each change is appended to a journal at once, so a kill keeps it.

mod file_state;
mod files;
pub(super) mod format;
mod lock;
mod record;
mod survey;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use depgraph_file::write_file;
pub(super) use file_state::{FileState, LINK, Presence, is_link, is_noise, listing_of, names};
pub(super) use files::{FileId, Files, Paths};
use format::{End, Frame, MAGIC};
pub(super) use lock::Lock;
pub(super) use record::{Record, Stage, Version};
pub(super) use survey::survey;

use crate::base::Error;
use crate::base::{STATE, stamp::Stamp};

const JOURNAL: &str = "bake";

/// A step's record is kept under its key: its `out_dir`, or else its first output. So a rule can
/// be renamed, split or moved at no cost.
#[derive(Default)]
pub(super) struct Records(Vec<Option<Box<Record>>>);

impl Records {
    pub fn get(&self, key: FileId) -> Option<&Record> {
        self.0.get(key.index())?.as_deref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &Record)> {
        (0..).zip(&self.0).filter_map(|(key, record)| Some((FileId(key), record.as_deref()?)))
    }

    fn set(&mut self, key: FileId, record: Option<Record>) {
        if self.0.len() <= key.index() {
            self.0.resize(key.index() + 1, None);
        }
        self.0[key.index()] = record.map(Box::new);
    }
}

#[derive(Default)]
pub(super) struct State {
    pub files: Files,
    pub records: Records,
    /// Files that were read again while steps ran.
    noted: Vec<FileId>,
    /// None if nothing is to be written.
    journal: Option<Journal>,
}

struct Journal {
    path: PathBuf,
    file: Option<File>,
    end: End,
    /// How many paths it holds.
    paths: usize,
    /// Past this many entries, the live ones are counted.
    counted_at: usize,
}

impl State {
    /// What is missing or damaged counts as never baked.
    pub fn load(root: &Path, is_writable: bool) -> Self {
        let (path, mut state) = (root.join(STATE).join(JOURNAL), Self::default());
        let end = format::read(&fs::read(&path).unwrap_or_default(), &mut state);
        if end.is_none() {
            state = Self::default();
        }
        let (end, paths) = (end.unwrap_or_default(), state.files.count());
        Self {
            journal: is_writable.then_some(Journal { path, file: None, end, paths, counted_at: 0 }),
            ..state
        }
    }

    pub fn exists(root: &Path) -> bool {
        root.join(STATE).join(JOURNAL).exists()
    }

    /// It differs once any bake has written.
    pub fn stamp(root: &Path) -> Option<Stamp> {
        Stamp::of_link(&root.join(STATE).join(JOURNAL))
    }

    /// For each file, whether some record has it as an output.
    pub fn owned(&self) -> Vec<bool> {
        let mut owned = vec![false; self.files.count()];
        let outputs = self.records.iter().flat_map(|(_, record)| record.outputs());
        outputs.for_each(|output| owned[output.file.index()] = true);
        owned
    }

    /// Replaces or forgets a step's record.
    pub fn set(&mut self, key: FileId, record: Option<Record>) -> Result<(), Error> {
        let written = self.append(|frame, _| frame.record(key, record.as_ref(), |file| file));
        self.records.set(key, record);
        written
    }

    /// Takes a later seen of a file.
    pub fn note(&mut self, file: FileId, seen: FileState) {
        let old = std::mem::replace(&mut self.files.states[file.index()], seen);
        if seen.is_settled && !(old.is_settled && old.stamp == seen.stamp) {
            self.noted.push(file);
        }
    }

    /// Stores what these files hold, where their stamps can vouch for it.
    pub fn remember(&mut self, mut files: Vec<FileId>) -> Result<(), Error> {
        files.retain(|&file| self.files.state(file).is_settled);
        if files.is_empty() {
            return Ok(());
        }
        self.append(|frame, all| files.iter().for_each(|&it| frame.state(it, all.state(it))))
    }

    fn append(&mut self, fill: impl FnOnce(&mut Frame, &Files)) -> Result<(), Error> {
        let Some(journal) = &mut self.journal else { return Ok(()) };
        let (mut frame, files) = (Frame::new(), &self.files);
        frame.paths((journal.paths..files.count()).map(|file| files.path(FileId(file as u32))));
        fill(&mut frame, files);
        journal
            .append(frame)
            .map_err(|it| Error::io("write", format!("{STATE}/{JOURNAL}"), &it))?;
        journal.paths = files.count();
        Ok(())
    }

    /// Does what only makes the next bake quicker, and so may fail.
    pub fn close(&mut self) {
        let noted = std::mem::take(&mut self.noted);
        let _ = self.remember(noted);
        self.compact();
    }

    /// Writes the journal afresh if much of it is dead.
    fn compact(&mut self) {
        // Few entries are dead unless this bake has added many.
        let is_grown = |it: &mut Journal| it.file.is_some() && it.end.entries > it.counted_at;
        let Some(mut journal) = self.journal.take_if(is_grown) else { return };
        let mut is_live = vec![false; self.files.count()];
        for (key, record) in self.records.iter() {
            is_live[key.index()] = true;
            record.versions().iter().for_each(|it| is_live[it.file.index()] = true);
        }
        let mut live: Vec<_> = self.files.ids().filter(|file| is_live[file.index()]).collect();
        let settled = live.iter().filter(|&&file| self.files.state(file).is_settled).count();
        let entries = live.len() + settled + self.records.iter().count();
        if journal.end.entries > entries + entries / 8 + 256 {
            // By path, so that a survey finds the files of one folder together.
            live.sort_unstable_by_key(|&file| self.files.path(file));
            drop(journal.file);
            let _ = write_file(&journal.path, &[MAGIC, &self.snapshot(&live).seal(0).0].concat());
        } else {
            journal.counted_at = journal.end.entries + 256;
            self.journal = Some(journal);
        }
    }

    /// Whether more can be recorded. A journal that was written afresh must be loaded again first.
    pub fn is_writable(&self) -> bool {
        self.journal.is_some()
    }

    fn snapshot(&self, live: &[FileId]) -> Frame {
        let (mut frame, mut ids) = (Frame::new(), vec![FileId(0); self.files.count()]);
        (0..).zip(live).for_each(|(id, file)| ids[file.index()] = FileId(id));
        frame.paths(live.iter().map(|&file| self.files.path(file)));
        for &file in live {
            if self.files.state(file).is_settled {
                frame.state(ids[file.index()], self.files.state(file));
            }
            if let Some(record) = self.records.get(file) {
                frame.record(file, Some(record), |file| ids[file.index()]);
            }
        }
        frame
    }
}

impl Journal {
    /// After a failure it is opened again, which cuts off the part that was written.
    fn append(&mut self, frame: Frame) -> io::Result<()> {
        let mut file = self.file.take().map_or_else(|| self.open(), Ok)?;
        let entries = self.end.entries + frame.entries;
        let (bytes, checksum) = frame.seal(self.end.checksum);
        file.write_all(&bytes)?;
        self.end = End { bytes: self.end.bytes + bytes.len() as u64, checksum, entries };
        self.file = Some(file);
        Ok(())
    }

    fn open(&mut self) -> io::Result<File> {
        let mut file = File::options().write(true).create(true).truncate(false).open(&self.path)?;
        file.set_len(self.end.bytes)?;
        io::Seek::seek(&mut file, io::SeekFrom::End(0))?;
        if self.end.bytes == 0 {
            file.write_all(MAGIC)?;
            self.end.bytes = MAGIC.len() as u64;
        }
        Ok(file)
    }
}
