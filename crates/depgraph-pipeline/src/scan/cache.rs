//! What unchanged files said last time. It only spares work, so it is dropped when it is damaged
//! or another program wrote it, and a project that can't be written to goes without.

use std::time::SystemTime;
use std::{env, fs};

use depgraph_file::write_file;
use foldhash::HashMap;
use rayon::prelude::*;
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_64_with_seed};

use super::listing::{Entry, Presence};
use crate::base::STATE;
use crate::base::stamp::Stamp;
use crate::scan::Workspace;
use crate::scanner::{Facts, Note};

const FILE: &str = "scan";
/// The format and its version. Then come a checksum and the rows.
const HEAD: &[u8; 8] = b"DGSCAN01";

/// A path, a hash of all else that its facts rest on, and the facts, decoded when they are used.
type Row<'a> = (&'a str, u64, &'a [u8]);

pub(super) struct Cache<'a> {
    pub rows: HashMap<&'a str, (u64, &'a [u8])>,
}

impl<'a> Cache<'a> {
    /// The rows' bytes, or none.
    pub fn load(project: &Workspace) -> Vec<u8> {
        let read = || fs::read(project.folder().join(STATE).join(FILE)).ok();
        let mut bytes = project.caches_scans.then(read).flatten().unwrap_or_default();
        let is_whole =
            bytes.split_at_checked(16).is_some_and(|(head, rows)| head == header(project, rows));
        bytes.drain(..if is_whole { 16 } else { bytes.len() });
        bytes
    }

    pub fn parse(mut bytes: &'a [u8]) -> Self {
        let mut rows = HashMap::default();
        while let Ok(((path, key, facts), rest)) = postcard::take_from_bytes::<Row>(bytes) {
            rows.insert(path, (key, facts));
            bytes = rest;
        }
        Self { rows }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn get(&self, entry: &Entry) -> Option<Facts> {
        let &(stored, facts) = self.rows.get(entry.path.as_str())?;
        (Some(stored) == key(entry)).then(|| postcard::from_bytes(facts).ok())?
    }

    pub fn save(project: &Workspace, entries: &[&mut Entry], now: SystemTime) {
        let row = |entry: &Entry| {
            let is_settled =
                matches!(entry.presence, Presence::OnDisk(stamp) if stamp.is_settled(now));
            // The system may have refused it, and may not next time.
            let was_refused = entry.facts.notes.iter().any(|note| matches!(note, Note::Refused(_)));
            let facts = (is_settled && !was_refused).then(|| postcard::to_stdvec(&entry.facts))?;
            postcard::to_stdvec::<Row>(&(&entry.path, key(entry)?, &facts.ok()?)).ok()
        };
        if project.caches_scans {
            let rows: Vec<_> = entries.par_iter().filter_map(|entry| row(entry)).collect();
            let rows = rows.concat();
            if let Ok(state) = project.state() {
                let _ = write_file(&state.join(FILE), &[header(project, &rows), rows].concat());
            }
        }
    }
}

fn key(entry: &Entry) -> Option<u64> {
    let Presence::OnDisk(stamp) = entry.presence else { return None };
    let parts = (stamp, entry.home.folder.len(), entry.home.engine as u8);
    postcard::to_slice(&parts, &mut [0; 64]).ok().map(|bytes| xxh3_64(bytes))
}

/// The checksum is seeded with the program and its scanners, so no other takes these rows.
fn header(project: &Workspace, rows: &[u8]) -> Vec<u8> {
    let program = env::current_exe().ok().and_then(|file| Stamp::of_link(&file));
    let mut writer = Xxh3::new();
    writer.update(format!("{} {program:?}", env!("CARGO_PKG_VERSION")).as_bytes());
    project
        .scanners
        .iter()
        .for_each(|scanner| writer.update(format!("{:?}", scanner.name()).as_bytes()));
    [*HEAD, xxh3_64_with_seed(rows, writer.digest()).to_le_bytes()].concat()
}
