//! The journal's bytes.
//!
//! After `MAGIC` come frames: a length and a checksum, of 8 bytes each, and then entries. A
//! checksum is XXH3 seeded by the one before, so the journal is valid up to its first damage. Each
//! record stands by itself, so losing later ones only costs a rebake. Numbers are little-endian.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{FileId, FileState, Record, Stage, State, Version};
use crate::bake::digest::{Content, Digest, Mark};
use crate::base::stamp::Stamp;

pub const MAGIC: &[u8] = b"depgraph bake 1\n";
const HEAD: usize = 16;

/// How many paths follow, then each with its length. They are numbered as they come.
const PATHS: u8 = 0;
/// A file's number, settled stamp, digest, and whether it is executable.
const FILE_STATE: u8 = 1;
/// A step's key, and its record.
const RECORD: u8 = 2;
/// The key of a step that is no more.
const FORGET: u8 = 3;

pub struct Frame {
    bytes: Vec<u8>,
    pub entries: usize,
}

impl Frame {
    pub fn new() -> Self {
        Self { bytes: vec![0; HEAD], entries: 0 }
    }

    fn begin(&mut self, tag: u8, number: u32) {
        self.bytes.push(tag);
        self.bytes.extend(number.to_le_bytes());
        self.entries += 1;
    }

    pub fn paths<'a>(&mut self, paths: impl ExactSizeIterator<Item = &'a str>) {
        if paths.len() > 0 {
            self.begin(PATHS, paths.len() as u32);
            self.entries += paths.len();
        }
        for path in paths {
            self.bytes.extend((path.len() as u32).to_le_bytes());
            self.bytes.extend(path.as_bytes());
        }
    }

    pub fn state(&mut self, file: FileId, seen: &FileState) {
        self.begin(FILE_STATE, file.0);
        self.bytes.extend(seen.stamp.to_words().map(u64::to_le_bytes).as_flattened());
        self.bytes.extend(seen.content.digest.0);
        self.bytes.push(seen.content.is_executable.into());
    }

    pub fn record(&mut self, key: FileId, record: Option<&Record>, id: impl Fn(FileId) -> FileId) {
        let Some(record) = record else { return self.begin(FORGET, id(key).0) };
        self.begin(RECORD, id(key).0);
        self.bytes.push(record.stage as u8);
        self.bytes.extend(record.command.to_le_bytes());
        let numbers =
            [record.rule, record.starts[0], record.starts[1], record.versions.len() as u32];
        self.bytes.extend(numbers.map(u32::to_le_bytes).as_flattened());
        for version in &record.versions {
            self.bytes.extend(id(version.file).0.to_le_bytes());
            self.bytes.extend(version.mark.0.to_le_bytes());
        }
    }

    /// Its bytes and its checksum.
    pub fn seal(mut self, previous: u64) -> (Vec<u8>, u64) {
        let (head, body) = self.bytes.split_at_mut(HEAD);
        let checksum = xxh3_64_with_seed(body, previous);
        head.copy_from_slice([body.len() as u64, checksum].map(u64::to_le_bytes).as_flattened());
        (self.bytes, checksum)
    }
}

/// Where the valid part of a journal ends.
#[derive(Clone, Copy, Default)]
pub struct End {
    pub bytes: u64,
    pub checksum: u64,
    pub entries: usize,
}

/// None if a frame makes no sense despite its checksum; `state` is then worthless.
pub fn read(journal: &[u8], state: &mut State) -> Option<End> {
    let mut rest = Reader(journal.strip_prefix(MAGIC)?);
    let mut end = End { bytes: MAGIC.len() as u64, ..End::default() };
    while let Some((mut frame, checksum)) = rest.frame(end.checksum) {
        while let Some([tag]) = frame.array() {
            end.entries += frame.entry(tag, state)?;
        }
        (end.bytes, end.checksum) = ((journal.len() - rest.0.len()) as u64, checksum);
    }
    Some(end)
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    fn u64(&mut self) -> Option<u64> {
        self.array().map(u64::from_le_bytes)
    }

    fn file(&mut self, state: &State) -> Option<FileId> {
        self.u32().map(FileId).filter(|file| file.index() < state.files.count())
    }

    fn frame(&mut self, previous: u64) -> Option<(Self, u64)> {
        let (length, checksum) = (usize::try_from(self.u64()?).ok()?, self.u64()?);
        let body = self.0.split_off(..length)?;
        (xxh3_64_with_seed(body, previous) == checksum).then_some((Self(body), checksum))
    }

    /// Returns how many entries it counts as.
    fn entry(&mut self, tag: u8, state: &mut State) -> Option<usize> {
        if tag == PATHS {
            return self.paths(state);
        }
        let file = self.file(state)?;
        match tag {
            FILE_STATE => state.files.states[file.index()] = self.state()?,
            RECORD => state.records.set(file, Some(self.record(state)?)),
            FORGET => state.records.set(file, None),
            _ => return None,
        }
        Some(1)
    }

    fn paths(&mut self, state: &mut State) -> Option<usize> {
        let count = self.u32()? as usize;
        state.files.reserve(count.min(self.0.len()));
        for _ in 0..count {
            let (length, next) = (self.u32()? as usize, state.files.count());
            let path = str::from_utf8(self.0.split_off(..length)?).ok()?;
            (state.files.intern(path).index() == next).then_some(())?;
        }
        Some(count + 1)
    }

    fn state(&mut self) -> Option<FileState> {
        let stamp = Stamp::from_words([self.u64()?, self.u64()?, self.u64()?, self.u64()?]);
        let (digest, is_executable) = (Digest(self.array()?), self.array()? != [0]);
        let content = Content { digest, bytes: stamp.bytes, is_executable };
        Some(FileState { stamp, content, is_settled: true, ..FileState::default() })
    }

    fn record(&mut self, state: &State) -> Option<Record> {
        let (stage, command) = (*Stage::ALL.get(usize::from(self.array::<1>()?[0]))?, self.u64()?);
        let (rule, starts, count) = (self.u32()?, [self.u32()?, self.u32()?], self.u32()?);
        let mut versions = Vec::with_capacity((count as usize).min(self.0.len()));
        for _ in 0..count {
            versions.push(Version { file: self.file(state)?, mark: Mark(self.u64()?) });
        }
        let record = Record { stage, rule, command, starts, versions: versions.into() };
        [starts[0], starts[1], count].is_sorted().then_some(record)
    }
}
