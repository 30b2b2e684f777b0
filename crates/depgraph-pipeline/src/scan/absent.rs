//! Assets that the walk does not see: the ids of variants, what importers generate, and hidden or
//! ignored files that something refers to.

use std::collections::BTreeSet;
use std::fs;

use depgraph_assets::Variant;

use super::index::{Found, Index};
use super::listing::{Entry, Listing, Presence};
use super::read::read;
use crate::base::path;
use crate::base::stamp::Stamp;
use crate::scan::Workspace;
use crate::scanner::{Choice, Note, Role};

pub(super) fn add(project: &Workspace, listing: &mut Listing) {
    let mut new = varied(project, listing);
    new.extend(listing.entries.iter().flat_map(generated));
    let mut wanted: BTreeSet<_> = BTreeSet::new();
    // A hidden file may refer to another.
    let mut is_first = true;
    while is_first || !new.is_empty() {
        let fresh: Vec<_> = new.iter().flat_map(written_paths).map(str::to_owned).collect();
        if !new.is_empty() {
            let index = Index::new(listing);
            new.retain(|entry| index.file(&entry.path).is_none());
            listing.entries.append(&mut new);
            listing.sort();
        }
        let index = Index::new(listing);
        let old = listing.entries.iter().filter(|_| is_first).flat_map(written_paths);
        for written in old.chain(fresh.iter().map(String::as_str)) {
            if let Found::Nothing(path) = index.find(written)
                && wanted.insert(path.clone())
            {
                new.extend(hidden(project, listing, &path));
            }
        }
        is_first = false;
    }
}

fn written_paths(entry: &Entry) -> impl Iterator<Item = &str> {
    let choices = entry.facts.references.iter().flat_map(|reference| reference.target.choices());
    choices.filter_map(|choice| if let Choice::Path(path) = choice { Some(&**path) } else { None })
}

fn hidden(project: &Workspace, listing: &Listing, path: &str) -> Option<Entry> {
    project.locate(path).filter(|real| !path::is_outside(real) && !listing.swept.contains(real))?;
    let metadata = fs::metadata(project.folder().join(path)).ok().filter(fs::Metadata::is_file)?;
    let presence = Presence::OnDisk(Stamp::of(&metadata, || project.folder().join(path)));
    let mut entry = Entry::new(path.to_owned(), listing.home_of(path), presence);
    entry.role = Role::Aside;
    read(project, &mut entry, &mut Vec::new());
    Some(entry)
}

fn generated(entry: &Entry) -> impl Iterator<Item = Entry> {
    entry.facts.notes.iter().filter_map(|note| match note {
        Note::Generates { path, .. } if !path::is_outside(path) && !path.is_empty() => {
            Some(Entry::new(path.clone(), entry.home.clone(), Presence::Generated))
        }
        _ => None,
    })
}

/// Marks each file such as `menu.de.ui` as a variant, and returns the ids that they stand for.
fn varied(project: &Workspace, listing: &mut Listing) -> Vec<Entry> {
    let variants = &project.config.variants;
    let mut ids = Vec::new();
    let assets = listing.entries.iter_mut().filter(|entry| entry.role != Role::Sidecar);
    for entry in assets.filter(|_| !variants.is_empty()) {
        let parts: Vec<_> = path::name(&entry.path).split('.').collect();
        let (mut kept, mut variant) = (Vec::new(), Variant::new());
        for (place, &part) in parts.iter().enumerate() {
            let is_inner = place != 0 && place + 1 != parts.len();
            let key =
                variants.iter().find(|(_, values)| is_inner && values.iter().any(|v| v == part));
            match key.and_then(|(key, _)| variant.clone().with(key, part).ok()) {
                Some(longer) => variant = longer,
                None => kept.push(part),
            }
        }
        if !variant.is_empty() {
            let id = path::join(path::folder(&entry.path), &kept.join("."));
            let mut varied = Entry::new(id.clone(), entry.home.clone(), Presence::Varied);
            // A root among its variants would ship whatever is chosen.
            varied.role = std::mem::replace(&mut entry.role, Role::Asset);
            ids.push(varied);
            entry.variant_of = Some(Box::new((id, variant)));
        }
    }
    ids
}
