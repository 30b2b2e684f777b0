//! The bytes behind buffers. Each is opened when an animation first needs it.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{borrow::Cow, format, string::String, vec, vec::Vec};
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::budget::Budget;
use super::container::refuse_lfs_pointer;
use super::document::List;
use super::error::{Error, Place, refuse};
use super::json::Whole;
use super::uri;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a buffer object")]
struct Declaration {
    uri: Option<String>,
    byte_length: Option<Whole>,
}

struct Buffer<'a> {
    place: String,
    len: u64,
    content: Content<'a>,
}

enum Content<'a> {
    Memory(Cow<'a, [u8]>),
    /// Read a range at a time, as most of such a file is meshes.
    File(PathBuf),
}

pub(super) struct Buffers<'a> {
    declarations: &'a List<'a>,
    binary_chunk: Option<&'a [u8]>,
    folder: Option<&'a Path>,
    opened: BTreeMap<usize, Buffer<'a>>,
    /// A file adds to the budget once, however many buffers name it.
    files: BTreeSet<PathBuf>,
}

impl<'a> Buffers<'a> {
    pub fn new(
        declarations: &'a List<'a>,
        binary_chunk: Option<&'a [u8]>,
        folder: Option<&'a Path>,
    ) -> Self {
        Self { declarations, binary_chunk, folder, opened: BTreeMap::new(), files: BTreeSet::new() }
    }

    /// `len` bytes of buffer `index`, from `offset`.
    pub fn read(
        &mut self,
        index: usize,
        offset: usize,
        len: usize,
        budget: &mut Budget,
    ) -> Result<Cow<'_, [u8]>, Error> {
        if !self.opened.contains_key(&index) {
            let buffer = self.open(index, budget)?;
            self.opened.insert(index, buffer);
        }
        let buffer = &self.opened[&index];
        buffer.read(offset, len, budget).at(&buffer.place)
    }

    fn open(&mut self, index: usize, budget: &mut Budget) -> Result<Buffer<'a>, Error> {
        let Declaration { uri, byte_length } = self.declarations.get(index)?;
        let uri = uri.filter(|uri| !uri.is_empty());
        let place = match &uri {
            Some(uri) if !uri::is_data(uri) => format!("buffer {index} ({uri:?})"),
            _ => format!("buffer {index}"),
        };
        let (content, len) = self.locate(index, uri.as_deref(), budget).at(&place)?;
        // Some exporters count padding that they do not write.
        let declared = byte_length.unwrap_or_default().0 as u64;
        if len < declared.saturating_sub(3) {
            refuse!("{place}: truncated: it declares {declared} bytes, but has {len}");
        }
        Ok(Buffer { place, len, content })
    }

    fn locate(
        &mut self,
        index: usize,
        uri: Option<&str>,
        budget: &mut Budget,
    ) -> Result<(Content<'a>, u64), Error> {
        let bytes: Cow<[u8]> = match (uri, self.binary_chunk) {
            (Some(uri), _) if uri::is_data(uri) => uri::data(uri)?.into(),
            (Some(uri), _) => return self.locate_file(uri::path(uri, self.folder)?, budget),
            (None, Some(chunk)) if index == 0 => chunk.into(),
            (None, _) => refuse!("it has no data: no URI, and no GLB binary chunk of its own"),
        };
        let len = bytes.len() as u64;
        Ok((Content::Memory(bytes), len))
    }

    fn locate_file(
        &mut self,
        path: PathBuf,
        budget: &mut Budget,
    ) -> Result<(Content<'a>, u64), Error> {
        if let Ok(false) = path.try_exists() {
            return Err(Error::io(format_args!(
                "{path:?} is missing; an animation needs it, so keep it with the model"
            )));
        }
        let len = regular_file_len(&path)?;
        refuse_lfs_pointer(&read_range(&path, 0, len.min(64) as usize).map_err(Error::io)?)?;
        if self.files.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
            budget.add_input(len);
        }
        Ok((Content::File(path), len))
    }
}

impl Buffer<'_> {
    fn read(&self, offset: usize, len: usize, budget: &mut Budget) -> Result<Cow<'_, [u8]>, Error> {
        if offset.checked_add(len).is_none_or(|end| end as u64 > self.len) {
            refuse!(
                "too short: it has {} bytes, but {len} are needed from byte {offset}",
                self.len
            );
        }
        match &self.content {
            Content::Memory(bytes) => Ok(bytes[offset..offset + len].into()),
            Content::File(path) => {
                budget.spend(len, 1)?;
                read_range(path, offset, len).map(Cow::Owned).map_err(Error::io)
            }
        }
    }
}

fn read_range(path: &Path, offset: usize, len: usize) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset as u64))?;
    let mut bytes = vec![0; len];
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// Call before opening a file: opening a FIFO can block, and a device may never end.
pub(super) fn regular_file_len(path: &Path) -> Result<u64, Error> {
    let metadata = fs::metadata(path).map_err(Error::io)?;
    if !metadata.is_file() {
        return Err(Error::io("not a regular file, but a folder, pipe or device"));
    }
    Ok(metadata.len())
}
