//! Deciding whether bytes are a database. The checksum finds accidents, and the bounds make every
//! later lookup safe whatever the bytes are.

use super::{HEADER_BYTES, KIND_SHIFT, Layout, MAGIC, NONE, ROOT, Table, Tables, VERSION};
use crate::{EdgeKind, Error, ErrorKind};

pub(crate) fn check(bytes: &[u8]) -> Result<Layout, Error> {
    let damaged = |cause: &str| {
        Error::new(ErrorKind::Damaged, format!("the database is {cause}; scan or build it again"))
    };
    if !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
        return Err(Error::new(ErrorKind::Damaged, "not a depgraph asset database"));
    }
    let words = bytes.as_chunks().0;
    let word = |index: usize| words.get(index).map(|&word| u32::from_le_bytes(word));
    if let Some(version) = word(2).filter(|&version| version > VERSION) {
        let message =
            format!("the database is of version {version}, and this release reads up to {VERSION}");
        return Err(Error::new(ErrorKind::Newer, message));
    }
    let counts = [3, 4, 5, 6, 7].map(|index| word(index).unwrap_or(0));
    let layout = Layout::new(word(2).unwrap_or(0), counts).ok_or_else(|| damaged("damaged"))?;
    if bytes.len() < layout.length() {
        return Err(damaged(&format!("cut short at {} bytes", bytes.len())));
    }
    let is_whole = layout.version > 0
        && bytes.len() == layout.length()
        && bytes[HEADER_BYTES - 8..HEADER_BYTES] == super::checksum(bytes).to_le_bytes()
        && is_in_bounds(Tables::new(bytes, &layout), &layout);
    if is_whole { Ok(layout) } else { Err(damaged("damaged")) }
}

fn is_in_bounds(tables: Tables, layout: &Layout) -> bool {
    let words = |table| tables.rows(table).iter().map(|&word| u32::from_le_bytes(word));
    let climbs_to = |table, end: usize| {
        words(table).next() == Some(0)
            && words(table).next_back() == Some(end as u32)
            && every(words(table).zip(words(table).skip(1)), |(this, next)| this <= next)
    };
    let is_string = |string: u32| (string == NONE) | (string < layout.strings);
    let is_link = |link: u32| {
        (link & ((1 << KIND_SHIFT) - 1) < layout.assets)
            & (link >> KIND_SHIFT < EdgeKind::ALL.len() as u32)
    };
    layout.assets <= layout.strings
        && climbs_to(Table::Outgoing, layout.edges as usize)
        && climbs_to(Table::Incoming, layout.edges as usize)
        && climbs_to(Table::Strings, layout.range(Table::Text).len())
        && every(words(Table::Files), |file| is_string(file & !ROOT))
        && every(words(Table::Links), is_link)
        && every(words(Table::Users), |edge| edge < layout.edges)
        && every(tables.note_rows().iter().flat_map(|note| &note[1..]), |&string| {
            is_string(u32::from_le_bytes(string))
        })
}

/// `all` with no early exit, which lets the compiler use vectors.
fn every<T>(items: impl Iterator<Item = T>, holds: impl Fn(T) -> bool) -> bool {
    items.fold(true, |so_far, item| so_far & holds(item))
}
