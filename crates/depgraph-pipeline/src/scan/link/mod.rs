//! Turning what each file says into edges and problems.

mod declared;
mod names;
mod notes;
mod references;

use std::collections::BTreeMap;

use depgraph_assets::{Builder, Kind};

use super::home::below;
use super::index::Index;
use super::listing::{Entry, Listing, Presence};
use super::{Detail, Doubt, Scan};
use crate::scanner::{Note, Role};
use crate::{Code, Error, Problem, Project, Severity};
use names::Names;

/// Whose facts a file's are. Numbers are places in [`Listing::entries`].
#[derive(Clone, Copy)]
enum Owner<'a> {
    Asset(usize),
    Folder(&'a str),
    /// A sidecar's, which is gone.
    Gone(&'a str),
}

/// Where something is said, and for which asset.
#[derive(Clone, Copy)]
struct Place<'a> {
    asset: usize,
    file: &'a str,
    line: u32,
}

struct Linker<'a> {
    project: &'a Project,
    entries: &'a [Entry],
    index: Index<'a>,
    owners: Vec<Owner<'a>>,
    names: Names<'a>,
    builder: Builder,
    problems: Vec<Problem>,
    details: BTreeMap<String, Detail>,
    doubts: Vec<Doubt>,
    strict: Vec<(usize, usize)>,
    has_start: bool,
    bad_root: Option<Error>,
}

pub(super) fn link(project: &Project, mut listing: Listing) -> Result<Scan<'_>, Error> {
    let mut problems = std::mem::take(&mut listing.problems);
    let (entries, index) = (&listing.entries, Index::new(&listing));
    let owners: Vec<_> = (0..entries.len()).map(|at| owner(&listing, &index, at)).collect();
    let names = Names::new(entries, &owners, &mut problems);
    let (builder, details, doubts, strict, has_start, bad_root) = Default::default();
    let mut linker = Linker {
        project,
        entries,
        index,
        owners,
        names,
        builder,
        problems,
        details,
        doubts,
        strict,
        has_start,
        bad_root,
    };
    (0..entries.len()).for_each(|at| linker.add(at));
    for (folder, home) in &listing.closed {
        linker.doubt(None, &home.everything(), format!("{folder} could not be listed"));
    }
    linker.declare();
    linker.finish(project)
}

fn owner<'a>(listing: &'a Listing, index: &Index, at: usize) -> Owner<'a> {
    let entry = &listing.entries[at];
    let (Role::Sidecar, Some((path, _))) = (&entry.role, entry.path.rsplit_once('.')) else {
        return Owner::Asset(at);
    };
    match index.file(path).filter(|&asset| listing.entries[asset].role != Role::Sidecar) {
        Some(asset) => Owner::Asset(asset),
        None if listing.folders.contains_key(path) => Owner::Folder(path),
        None => Owner::Gone(path),
    }
}

impl<'a> Linker<'a> {
    fn add(&mut self, at: usize) {
        let entry = &self.entries[at];
        let asset = match self.owners[at] {
            Owner::Asset(asset) => asset,
            Owner::Folder(folder) => return self.add_folder(entry, folder),
            Owner::Gone(path) => return self.orphan(&entry.path, path),
        };
        if asset == at {
            self.add_asset(entry, at);
        } else {
            self.detail(asset).sidecars.push(entry.path.clone());
        }
        let place = Place { asset, file: &entry.path, line: 0 };
        for reference in &entry.facts.references {
            self.refer(Place { line: reference.line, ..place }, reference);
        }
        entry.facts.notes.iter().for_each(|note| self.note(place, note));
    }

    fn add_asset(&mut self, entry: &Entry, at: usize) {
        let config = &self.project.config;
        let is_start =
            entry.role == Role::Start && config.roots.is_empty() && config.packages.is_empty();
        let asset = self.builder.asset(&entry.path);
        let asset = match entry.presence {
            Presence::OnDisk(stamp) => asset.bytes(stamp.bytes),
            Presence::Generated | Presence::Varied => asset.no_file(),
        };
        if is_start || entry.role == Role::Root {
            asset.root();
        }
        self.has_start |= is_start;
        match entry.role {
            Role::Start if is_start => self.detail(at).is_start = true,
            Role::Aside => self.detail(at).is_aside = true,
            Role::Kept(reason) => self.detail(at).kept = Some(reason.to_owned()),
            _ => {}
        }
        if entry.presence == Presence::Generated {
            self.detail(at).is_absent = true;
        }
        if let Some((id, variant)) = entry.variant_of.as_deref()
            && let Some(Owner::Asset(id)) = self.index.file(id).map(|id| self.owners[id])
        {
            self.builder.variant(&self.entries[id].path, variant, &entry.path).at(&entry.path, 0);
        }
    }

    /// A folder is no asset, but its sidecar can make roots of the files in it.
    fn add_folder(&mut self, sidecar: &Entry, folder: &str) {
        if sidecar.facts.notes.contains(&Note::Root) {
            for file in self.index.pattern(&below(folder)) {
                self.builder.asset(&self.entries[file].path).root();
            }
        }
    }

    fn orphan(&mut self, sidecar: &str, asset: &str) {
        // It may only be ignored, or a link.
        if self.project.folder().join(asset).symlink_metadata().is_err() {
            let message = format!("its asset {asset} is gone; move or delete it too");
            let problem = Problem::error(Code::OrphanSidecar, sidecar, 0, asset, message);
            self.problems.push(problem.with(Severity::Warning));
        }
    }

    fn edge(&mut self, place: Place, to: usize, kind: Kind) {
        let (from, to) = (&self.entries[place.asset].path, &self.entries[to].path);
        self.builder.edge(from, to, kind).at(place.file, place.line);
    }

    fn report(
        &mut self,
        place: Place,
        severity: Severity,
        code: Code,
        target: &str,
        message: String,
    ) {
        self.problems
            .push(Problem::error(code, place.file, place.line, target, message).with(severity));
    }

    fn detail(&mut self, asset: usize) -> &mut Detail {
        self.details.entry(self.entries[asset].path.clone()).or_default()
    }

    fn finish(self, project: &Project) -> Result<Scan<'_>, Error> {
        let Self { mut problems, details, doubts, mut strict, has_start, bad_root, .. } = self;
        // Assets are in the database in the order of their entries.
        let mut count = 0;
        let ranks = self.entries.iter().map(|entry| {
            count += usize::from(entry.role != Role::Sidecar);
            count.wrapping_sub(1)
        });
        let ranks: Vec<_> = ranks.collect();
        strict.iter_mut().for_each(|(from, to)| (*from, *to) = (ranks[*from], ranks[*to]));
        problems.sort();
        let database = self.builder.build()?;
        Ok(Scan { project, database, problems, details, doubts, strict, has_start, bad_root })
    }
}
