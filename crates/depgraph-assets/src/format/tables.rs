//! Reading the tables of a file that has been checked.

use std::ops::Range;

use super::{ELSEWHERE, Index, KIND_SHIFT, Layout, NONE, ROOT, Table};
use crate::EdgeKind;

#[derive(Clone, Copy)]
pub(crate) struct Tables<'a> {
    bytes: &'a [u8],
    layout: &'a Layout,
}

impl<'a> Tables<'a> {
    pub fn new(bytes: &'a [u8], layout: &'a Layout) -> Self {
        Self { bytes, layout }
    }

    pub fn id(self, asset: Index) -> &'a str {
        self.string(asset)
    }

    /// The first asset from `low` on whose id does not sort before this one.
    pub fn rank(self, id: &[u8], mut low: Index) -> Index {
        let mut high = self.layout.assets;
        while low < high {
            let middle = low + (high - low) / 2;
            if self.text(middle) < id { low = middle + 1 } else { high = middle }
        }
        low
    }

    /// The first asset whose id is this one in some case.
    ///
    /// The ids are sorted, and so are the spellings of `id`. Each list skips to the other's next
    /// entry, so this takes a search only for each spelling of a prefix that some asset has.
    pub fn find_in_any_case(self, id: &str) -> Option<Index> {
        let id = id.as_bytes();
        let mut asset = self.rank(&id.to_ascii_uppercase(), 0);
        while asset < self.layout.assets {
            if self.text(asset).eq_ignore_ascii_case(id) {
                return Some(asset);
            }
            asset = self.rank(&spelling_after(id, self.text(asset))?, asset + 1);
        }
        None
    }

    pub fn file(self, asset: Index) -> Option<&'a str> {
        let file = self.word(Table::Files, asset) & !ROOT;
        (file != NONE).then(|| self.string(file))
    }

    pub fn is_root(self, asset: Index) -> bool {
        self.word(Table::Files, asset) & ROOT != 0
    }

    pub fn bytes(self, asset: Index) -> u64 {
        if self.is_elsewhere(asset) { 0 } else { self.wide(Table::Bytes, asset) }
    }

    pub fn digest(self, asset: Index) -> u64 {
        if self.is_elsewhere(asset) { 0 } else { self.wide(Table::Digests, asset) }
    }

    pub fn package(self, asset: Index) -> Option<&'a str> {
        self.is_elsewhere(asset).then(|| {
            let string = Index::try_from(self.wide(Table::Digests, asset)).ok();
            string.filter(|&it| it < self.layout.strings).map_or("", |it| self.string(it))
        })
    }

    fn is_elsewhere(self, asset: Index) -> bool {
        self.layout.version > 1 && self.wide(Table::Bytes, asset) == ELSEWHERE
    }

    fn wide(self, table: Table, row: Index) -> u64 {
        u64::from_le_bytes(self.rows(table)[row as usize])
    }

    pub fn outgoing(self, asset: Index) -> Range<Index> {
        self.span(Table::Outgoing, asset)
    }

    pub fn incoming(self, asset: Index) -> impl ExactSizeIterator<Item = Index> {
        self.span(Table::Incoming, asset).map(move |place| self.word(Table::Users, place))
    }

    pub fn referrer(self, edge: Index) -> Index {
        let starts = self.rows(Table::Outgoing);
        starts.partition_point(|&start| u32::from_le_bytes(start) <= edge) as Index - 1
    }

    pub fn link(self, edge: Index) -> (Index, EdgeKind) {
        let link = self.word(Table::Links, edge);
        (link & ((1 << KIND_SHIFT) - 1), EdgeKind::ALL[(link >> KIND_SHIFT) as usize])
    }

    pub fn line(self, edge: Index) -> u32 {
        self.word(Table::Lines, edge)
    }

    /// An edge's file and variant, each empty if it has none.
    pub fn notes(self, edge: Index) -> [&'a str; 2] {
        let notes = self.note_rows();
        match notes.binary_search_by_key(&edge, |note| u32::from_le_bytes(note[0])) {
            Ok(at) => [1, 2].map(|column| self.string(u32::from_le_bytes(notes[at][column]))),
            Err(_) => [""; 2],
        }
    }

    pub(super) fn note_rows(self) -> &'a [[[u8; 4]; 3]] {
        self.rows(Table::Notes).as_chunks().0
    }

    pub(super) fn rows<const N: usize>(self, table: Table) -> &'a [[u8; N]] {
        self.bytes[self.layout.range(table)].as_chunks().0
    }

    fn word(self, table: Table, row: Index) -> u32 {
        u32::from_le_bytes(self.rows(table)[row as usize])
    }

    fn span(self, table: Table, row: Index) -> Range<Index> {
        self.word(table, row)..self.word(table, row + 1)
    }

    fn text(self, string: Index) -> &'a [u8] {
        let Range { start, end } = self.span(Table::Strings, string);
        &self.bytes[self.layout.range(Table::Text)][start as usize..end as usize]
    }

    /// Only a forged checksum lets through what is not UTF-8.
    fn string(self, string: Index) -> &'a str {
        if string == NONE { "" } else { str::from_utf8(self.text(string)).unwrap_or("\u{fffd}") }
    }
}

/// The first way to write `id` in upper and lower case that sorts after `other`.
fn spelling_after(id: &[u8], other: &[u8]) -> Option<Vec<u8>> {
    let shared = id.iter().zip(other).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
    id.iter().enumerate().take(shared + 1).rev().find_map(|(at, byte)| {
        let cases = [byte.to_ascii_uppercase(), byte.to_ascii_lowercase()];
        let greater = cases.into_iter().find(|case| Some(case) > other.get(at))?;
        Some([&other[..at], &[greater], &id[at + 1..].to_ascii_uppercase()].concat())
    })
}
