//! Scans of files that are only in memory.

use super::cache::Cache;
use super::home::Home;
use super::listing::{Entry, Listing, Presence};
use super::{Scan, link, read};
use crate::base::path;
use crate::base::stamp::Stamp;
use crate::scan::Workspace;
use crate::scanner::{Content, Engine, Facts};

/// Scans one file, and links it with a few others. `None` if no walk could give its path.
pub(crate) fn scan<'p>(
    project: &'p Workspace,
    engine: Engine,
    path: &str,
    mut bytes: &[u8],
) -> Option<Scan<'p>> {
    if path.is_empty() || path::is_outside(path) || path::join("", path) != path {
        return None;
    }
    let (mut entry, length, buffer) = (entry(engine, path), bytes.len() as u64, &mut Vec::new());
    entry.facts = read::facts(project, &entry.file(), Content::new(&mut bytes, length, buffer));
    Some(linked(project, entry))
}

/// Reads a cache's rows as if their checksum were right, and links what they say.
pub(crate) fn scan_cache(project: &Workspace, rows: &[u8]) {
    for stored in Cache::parse(rows).rows.values().map(|row| row.1).take(4) {
        if let Ok(facts) = postcard::from_bytes::<Facts>(stored) {
            linked(project, Entry { facts, ..entry(Engine::Loose, "file") });
        }
    }
}

fn entry(engine: Engine, path: &str) -> Entry {
    let home = Home { folder: "".into(), engine };
    Entry::new(path.to_owned(), home, Presence::OnDisk(Stamp::default()))
}

fn linked(project: &Workspace, first: Entry) -> Scan<'_> {
    let (mut listing, home) = (Listing::default(), first.home.clone());
    let owner = first.path.rsplit_once('.').map(|(owner, _)| owner);
    let others = ["a.png", "art/é.png"].into_iter().chain(owner.filter(|it| it.contains('.')));
    let others: Vec<_> = others.map(|path| entry(home.engine, path)).collect();
    listing.entries.extend([first].into_iter().chain(others));
    listing.entries.iter_mut().for_each(|entry| entry.role = read::role(project, entry));
    listing.folders.extend(["", "art"].map(|folder| (folder.to_owned(), home.clone())));
    listing.sort();
    link::link(project, &listing).expect("nothing that a file says stops a scan")
}
