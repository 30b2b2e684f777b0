//! Every path that a bake knows, and what is there.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::FileState;

/// A path's number. The journal uses the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

impl FileId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Paths are from the project's folder, or absolute. All are in one string, as there are many.
#[derive(Default)]
pub struct Paths {
    text: String,
    ends: Vec<usize>,
    ids: HashTable<FileId>,
    hasher: RandomState,
}

fn slice<'a>(text: &'a str, ends: &[usize], file: FileId) -> &'a str {
    &text[file.index().checked_sub(1).map_or(0, |before| ends[before])..ends[file.index()]]
}

impl Paths {
    pub fn get(&self, file: FileId) -> &str {
        slice(&self.text, &self.ends, file)
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        self.ids.find(self.hasher.hash_one(path), |&file| self.get(file) == path).copied()
    }
}

#[derive(Default)]
pub struct Files {
    pub paths: Paths,
    pub states: Vec<FileState>,
}

impl Files {
    pub fn path(&self, file: FileId) -> &str {
        self.paths.get(file)
    }

    pub fn state(&self, file: FileId) -> &FileState {
        &self.states[file.index()]
    }

    pub fn count(&self) -> usize {
        self.states.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.count() as u32).map(FileId)
    }

    pub fn intern(&mut self, path: &str) -> FileId {
        let Paths { text, ends, ids, hasher } = &mut self.paths;
        let is_equal = |&file: &FileId| slice(text, ends, file) == path;
        let rehash = |&file: &FileId| hasher.hash_one(slice(text, ends, file));
        let new = FileId(ends.len() as u32);
        let file = *ids.entry(hasher.hash_one(path), is_equal, rehash).or_insert(new).get();
        if file == new {
            text.push_str(path);
            ends.push(text.len());
            self.states.push(FileState::default());
        }
        file
    }

    pub fn reserve(&mut self, more: usize) {
        let Paths { text, ends, ids, hasher } = &mut self.paths;
        ids.reserve(more, |&file| hasher.hash_one(slice(text, ends, file)));
        ends.reserve(more);
        self.states.reserve(more);
    }
}
