//! The database, and its assets.

use std::{fmt, io, path::Path};

use depgraph_file::write_file;

use crate::content::{self, Content};
use crate::format::{self, Index, Layout, Tables};
use crate::{Edge, Error, Pattern};

/// Assets and the edges between them. It never changes, and any number of threads may ask it.
///
/// In memory it is the bytes of its file, so opening parses nothing. Finding an id is a binary
/// search, and an asset's edges are at hand in both directions.
pub struct Database {
    bytes: Content,
    layout: Layout,
}

impl Database {
    /// Reads a file that [`save`](Self::save) wrote, in this release or an earlier one.
    ///
    /// The database keeps a copy, so nothing that happens to the file later can affect it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::from_file(path.as_ref(), content::read(path.as_ref()))
    }

    /// Like [`open`](Self::open), but on Unix it maps the file, which spares a large one the copy.
    ///
    /// # Safety
    /// Nothing may write to the file or shorten it while the database lives, as `cp` would. It may
    /// be deleted, or replaced as [`save`](Self::save) does.
    #[allow(unsafe_code)]
    pub unsafe fn map(path: impl AsRef<Path>) -> Result<Self, Error> {
        // SAFETY: the caller's promise.
        Self::from_file(path.as_ref(), unsafe { content::map(path.as_ref()) })
    }

    fn from_file(path: &Path, bytes: io::Result<Content>) -> Result<Self, Error> {
        let bytes = bytes.map_err(|cause| Error::io("read", path, &cause))?;
        Self::checked(bytes).map_err(|error| error.within(path.display()))
    }

    /// Takes a file's content without copying it, from an archive or a memory map, say.
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self, Error> {
        Self::checked(Box::new(bytes))
    }

    fn checked(bytes: Content) -> Result<Self, Error> {
        Ok(Self { layout: format::check((*bytes).as_ref())?, bytes })
    }

    /// The content of its file. The same assets and edges give the same bytes, in any order.
    pub fn as_bytes(&self) -> &[u8] {
        (*self.bytes).as_ref()
    }

    /// Replaces a file whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        write_file(path, self.as_bytes()).map_err(|cause| Error::io("write", path, &cause))
    }

    /// Every asset, by id.
    pub fn assets(&self) -> impl ExactSizeIterator<Item = Asset<'_>> {
        (0..self.layout.assets).map(|index| self.at(index))
    }

    /// Every edge, by referrer and then by target.
    pub fn edges(&self) -> impl ExactSizeIterator<Item = Edge<'_>> {
        (0..self.layout.edges).map(|index| self.edge(index))
    }

    /// The assets that the game starts from, by id.
    pub fn roots(&self) -> impl Iterator<Item = Asset<'_>> {
        self.assets().filter(|asset| asset.is_root())
    }

    /// The asset with that id, if there is one.
    pub fn get(&self, id: &str) -> Option<Asset<'_>> {
        self.starting_at(id).next().filter(|asset| asset.id() == id)
    }

    /// [`get`](Self::get), with an error that names the id, and any that differs from it only in
    /// case.
    pub fn find(&self, id: &str) -> Result<Asset<'_>, Error> {
        self.get(id).ok_or_else(|| {
            let near = self.tables().find_in_any_case(id).map(|index| self.at(index));
            let hint = near.map(|asset| format!("; there is `{}`", asset.id())).unwrap_or_default();
            Error::not_found(format!("no asset is named `{id}`{hint}"))
        })
    }

    /// The assets whose ids match, by id.
    pub fn matching<'a>(&'a self, pattern: &Pattern) -> impl Iterator<Item = Asset<'a>> {
        self.starting_at(pattern.prefix())
            .take_while(|asset| asset.id().starts_with(pattern.prefix()))
            .filter(|asset| pattern.matches(asset.id()))
    }

    /// The asset with that id, or else all that match it as a pattern. None is an error.
    pub fn select(&self, id_or_pattern: &str) -> Result<Vec<Asset<'_>>, Error> {
        let matches = match (self.get(id_or_pattern), Pattern::new(id_or_pattern)) {
            (None, Ok(pattern)) => self.matching(&pattern).collect(),
            _ => Vec::new(),
        };
        if matches.is_empty() { Ok(vec![self.find(id_or_pattern)?]) } else { Ok(matches) }
    }

    fn starting_at<'a>(&'a self, id: &str) -> impl Iterator<Item = Asset<'a>> + use<'a> {
        (self.tables().rank(id.as_bytes(), 0)..self.layout.assets).map(|index| self.at(index))
    }

    /// Whether a file holds this database, as far as its header and checksum tell.
    pub(crate) fn is_in(&self, path: &Path) -> io::Result<bool> {
        let mut header = [0; format::HEADER_BYTES];
        let is_whole = io::Read::read_exact(&mut std::fs::File::open(path)?, &mut header).is_ok();
        Ok(is_whole && self.as_bytes().starts_with(&header))
    }

    pub(crate) fn tables(&self) -> Tables<'_> {
        Tables::new(self.as_bytes(), &self.layout)
    }

    pub(crate) fn at(&self, index: Index) -> Asset<'_> {
        Asset { database: self, index }
    }

    pub(crate) fn edge(&self, index: Index) -> Edge<'_> {
        Edge { database: self, index }
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Database of {} assets and {} edges", self.layout.assets, self.layout.edges)
    }
}

/// A resource in a [`Database`].
#[derive(Clone, Copy)]
pub struct Asset<'a> {
    pub(crate) database: &'a Database,
    pub(crate) index: Index,
}

impl<'a> Asset<'a> {
    /// The name by which the game asks for it.
    pub fn id(self) -> &'a str {
        self.database.tables().id(self.index)
    }

    /// Its default file. An asset that only has variants, or only groups others, has none.
    pub fn file(self) -> Option<&'a str> {
        self.database.tables().file(self.index)
    }

    /// The size of that file.
    pub fn bytes(self) -> u64 {
        self.database.tables().bytes(self.index)
    }

    /// A hash of that file's content, or 0 if none was given.
    pub fn digest(self) -> u64 {
        self.database.tables().digest(self.index)
    }

    /// In a package's own database, the other package that has this asset's file. It is empty if none is known.
    pub fn elsewhere(self) -> Option<&'a str> {
        self.database.tables().package(self.index)
    }

    /// Whether the game starts from it.
    pub fn is_root(self) -> bool {
        self.database.tables().is_root(self.index)
    }

    /// Its place in [`Database::assets`], for tables of one's own.
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// The edges to what it needs, by target.
    pub fn deps(self) -> impl ExactSizeIterator<Item = Edge<'a>> {
        self.database.tables().outgoing(self.index).map(|index| self.database.edge(index))
    }

    /// The edges from what needs it, by referrer.
    pub fn users(self) -> impl ExactSizeIterator<Item = Edge<'a>> {
        self.database.tables().incoming(self.index).map(|index| self.database.edge(index))
    }
}

impl PartialEq for Asset<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.database, other.database) && self.index == other.index
    }
}

impl Eq for Asset<'_> {}

impl fmt::Debug for Asset<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.id().fmt(f)
    }
}
