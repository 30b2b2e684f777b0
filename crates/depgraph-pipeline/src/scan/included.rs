//! What a shader includes is shader source, whatever its name.

use std::fs;

use foldhash::HashSet;

use super::Workspace;
use super::index::Index;
use super::listing::{Entry, Listing, Presence};
use super::read::is_read;
use crate::scanner::{Choice, Content, Facts, Note};
use crate::scanners::scan_included;

pub(super) fn read(project: &Workspace, listing: &mut Listing) {
    let includes = |entry: &Entry| entry.facts.references.iter().any(|it| it.is_include);
    let mut open: Vec<_> =
        (0..listing.entries.len()).filter(|&at| includes(&listing.entries[at])).collect();
    let (index, mut seen, mut found) =
        (Index::new(listing), HashSet::default(), Vec::<(usize, Facts)>::new());
    let mut next = 0;
    loop {
        let facts = match (open.pop(), found.get(next)) {
            (Some(at), _) => &listing.entries[at].facts,
            (None, Some((_, facts))) => (facts, next += 1).0,
            (None, None) => break,
        };
        let files = |choice: &Choice| match choice {
            Choice::Path(path) => index.file(path).map(|file| vec![file]),
            Choice::Ending(ending) => Some(index.ending(ending)).filter(|it| !it.is_empty()),
            _ => None,
        };
        let targets = facts.references.iter().filter(|it| it.is_include);
        let targets = targets.filter_map(|it| it.target.choices().find_map(files)).flatten();
        for at in Vec::from_iter(targets.filter(|&at| seen.insert(at))) {
            let entry = &listing.entries[at];
            if let (Presence::OnDisk(stamp), false) = (entry.presence, is_read(project, entry))
                && let Ok(mut source) = fs::File::open(project.folder().join(&entry.path))
            {
                let (mut facts, buffer) = (Facts::default(), &mut Vec::new());
                let read = scan_included(
                    &entry.file(),
                    &mut Content::new(&mut source, stamp.bytes, buffer),
                    &mut facts,
                );
                facts.notes.extend(read.err().map(Note::Refused));
                found.push((at, facts));
            }
        }
    }
    found.into_iter().for_each(|(at, facts)| listing.entries[at].facts = facts);
}
