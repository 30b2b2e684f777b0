//! The file: a header, then flat little-endian tables that are used as they lie.
//!
//! The header is [`MAGIC`], the version, the counts of assets, edges, notes, strings and bytes of
//! text (all 32 bits), and the XXH3 of all that follows it (64 bits). Then come the [`Table`]s, in
//! order. Assets are sorted by id, and string `i` is asset `i`'s id.

mod check;
mod tables;
mod write;

use std::ops::Range;

pub(crate) use check::check;
pub(crate) use tables::Tables;
pub(crate) use write::{AssetRow, EdgeRow, write};

/// The number of an asset, an edge or a string.
pub(crate) type Index = u32;

pub(crate) const MAGIC: &[u8; 8] = b"DGASSETS";
/// A file with no asset of another package is written as version 1, which has none.
const VERSION: u32 = 2;
/// From version 2, the size of an asset of another package. Its digest is the string of that package's name.
const ELSEWHERE: u64 = u64::MAX;
pub(crate) const HEADER_BYTES: usize = 40;

/// A link is its target, with the kind above it.
const KIND_SHIFT: u32 = 29;
pub(crate) const MOST_ASSETS: usize = 1 << KIND_SHIFT;
/// In [`Table::Files`].
const ROOT: u32 = 1 << 31;
/// In place of a string.
const NONE: u32 = ROOT - 1;

#[derive(Clone, Copy)]
enum Table {
    /// For each asset, 64 bits.
    Bytes,
    /// Likewise.
    Digests,
    /// For each asset, its file's string or [`NONE`], and [`ROOT`].
    Files,
    /// For each asset, and one more: its first edge.
    Outgoing,
    /// Likewise: its first place in `Users`.
    Incoming,
    /// For each edge, its target and kind.
    Links,
    /// For each edge, its line.
    Lines,
    /// The edges, by target.
    Users,
    /// For the few edges that have either: the edge, and the strings of its file and its variant.
    Notes,
    /// For each string, and one more: where it starts in `Text`.
    Strings,
    /// UTF-8.
    Text,
}

/// The counts in the header, and where they put each table.
#[derive(Clone)]
pub(crate) struct Layout {
    pub assets: u32,
    pub edges: u32,
    strings: u32,
    version: u32,
    /// The start of each table, and the end of the file.
    starts: [usize; 12],
}

impl Layout {
    /// `None` if the file could not fit in memory.
    fn new(version: u32, [assets, edges, notes, strings, text]: [u32; 5]) -> Option<Self> {
        let [a, e, n, s, t] = [assets, edges, notes, strings, text].map(u64::from);
        let sizes =
            [8 * a, 8 * a, 4 * a, 4 * a + 4, 4 * a + 4, 4 * e, 4 * e, 4 * e, 12 * n, 4 * s + 4, t];
        let mut starts = [HEADER_BYTES; 12];
        for (table, size) in sizes.into_iter().enumerate() {
            starts[table + 1] = starts[table].checked_add(size.try_into().ok()?)?;
        }
        Some(Self { assets, edges, strings, version, starts })
    }

    fn range(&self, table: Table) -> Range<usize> {
        self.starts[table as usize]..self.starts[table as usize + 1]
    }

    fn length(&self) -> usize {
        self.range(Table::Text).end
    }
}

/// The counts seed the hash, so it covers them too.
fn checksum(bytes: &[u8]) -> u64 {
    let seed = xxhash_rust::xxh3::xxh3_64(&bytes[..HEADER_BYTES - 8]);
    xxhash_rust::xxh3::xxh3_64_with_seed(&bytes[HEADER_BYTES..], seed)
}
