//! Giving each file to its scanners.

use std::fs;
use std::time::SystemTime;

use rayon::prelude::*;

use super::cache::Cache;
use super::listing::{Entry, Listing, Presence};
use crate::base::Progress;
use crate::scan::Workspace;
use crate::scanner::{Content, Facts, File, Note, Refusal, Role};
use crate::scanners::{checkout, is_page_of, is_paperwork};

/// `now` is a time before the walk. With none, the cache is left as it is.
pub(super) fn read_all(
    project: &Workspace,
    listing: &mut Listing,
    now: Option<SystemTime>,
    progress: &dyn Progress,
) {
    let with_roles =
        listing.entries.par_iter_mut().update(|entry| entry.role = role(project, entry));
    let mut readable: Vec<_> = with_roles.filter(|entry| is_read(project, entry)).collect();
    progress.begin("scanning", readable.len() as u64);

    let stored = Cache::load(project);
    let cache = Cache::parse(&stored);
    let fresh = readable.par_chunks_mut(64).map_init(Vec::new, |buffer, chunk| {
        let mut fresh = 0;
        for entry in chunk.iter_mut() {
            match cache.get(entry) {
                Some(facts) => (entry.facts, fresh) = (facts, fresh + 1),
                None => read(project, entry, buffer),
            }
            settle_start(entry);
        }
        progress.advance(chunk.len() as u64);
        fresh
    });
    let fresh: usize = fresh.sum();
    if let Some(now) = now.filter(|_| fresh != cache.len() || fresh != readable.len()) {
        Cache::save(project, &readable, now);
    }
}

pub(super) fn is_read(project: &Workspace, entry: &Entry) -> bool {
    let file = entry.file();
    project.scanners.iter().any(|scanner| scanner.reads(&file))
}

/// A `.json` file may be a map, an `.obj` file no model, and a `.tsx` file TypeScript.
fn settle_start(entry: &mut Entry) {
    for note in &entry.facts.notes {
        match (note, &entry.role) {
            (Note::IsStart(true), Role::Asset) => entry.role = Role::Start,
            (Note::IsStart(false), Role::Start) => entry.role = Role::Asset,
            (Note::IsStart(false), _) if entry.path.ends_with(".tsx") => {
                entry.role = Role::Program { ships: false }
            }
            _ => {}
        }
    }
}

pub(super) fn role(project: &Workspace, entry: &Entry) -> Role {
    let file = entry.file();
    let mut roles = project.scanners.iter().map(|scanner| scanner.role(&file));
    match roles.find(|role| *role != Role::Asset) {
        Some(role @ (Role::Sidecar | Role::Root)) => role,
        _ if is_paperwork(&entry.path) => Role::Aside,
        _ if file.has_extension(&["html", "htm"])
            && is_page_of(&project.folder().join(&entry.path), "") =>
        {
            Role::Aside
        }
        role => role.unwrap_or(Role::Asset),
    }
}

pub(super) fn read(project: &Workspace, entry: &mut Entry, buffer: &mut Vec<u8>) {
    read_from(project, &entry.path.clone(), entry, buffer);
}

/// Reads a file as if it were at the entry's path.
pub(super) fn read_from(project: &Workspace, file: &str, entry: &mut Entry, buffer: &mut Vec<u8>) {
    let Presence::OnDisk(stamp) = entry.presence else { return };
    if !is_read(project, entry) {
        return;
    }
    match fs::File::open(project.folder().join(file)) {
        Ok(mut source) => {
            entry.facts =
                facts(project, &entry.file(), Content::new(&mut source, stamp.bytes, buffer));
        }
        Err(cause) => {
            let refusal = Refusal::at(0, format!("cannot read it: {cause}"));
            entry.facts.notes.push(Note::Refused(refusal));
        }
    }
}

pub(super) fn facts(project: &Workspace, file: &File, mut content: Content) -> Facts {
    let mut facts = Facts::default();
    for scanner in project.scanners.iter().filter(|scanner| scanner.reads(file)) {
        if let Err(refusal) = scanner.scan(file, &mut content, &mut facts) {
            let text = refusal.is_fault.then(|| content.text().ok()).flatten().unwrap_or_default();
            let Err(Refusal { line, message, .. }) = checkout::merged(&text) else {
                facts.notes.push(Note::Refused(refusal));
                continue;
            };
            // A conflict hides nothing: the file will be one side or the other.
            facts.fault(line, message);
            for side in checkout::sides(&text) {
                let (mut bytes, buffer) = (side.as_bytes(), &mut Vec::new());
                let (mut content, mut found) =
                    (Content::new(&mut bytes, side.len() as u64, buffer), Facts::default());
                if let Err(refusal) = scanner.scan(file, &mut content, &mut found) {
                    facts.notes.push(Note::Refused(refusal));
                }
                facts.merge(found);
            }
        }
    }
    facts
}
