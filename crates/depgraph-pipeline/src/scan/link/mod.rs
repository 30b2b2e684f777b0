//! Turning what each file says into edges and problems.

mod baked;
mod declared;
mod names;
mod notes;
mod references;
mod unity;

use std::collections::{BTreeMap, BTreeSet};

use depgraph_assets::{DatabaseBuilder, EdgeKind, Variant};
use foldhash::HashMap;

use super::index::Index;
use super::listing::{Entry, Listing, Presence};
use super::{Cause, Detail, Doubt, Scan};
use crate::base::path::pattern_below as below;
use crate::base::{Code, Error, Problem, Severity};
use crate::scan::Workspace;
use crate::scanner::{Engine, Note, Preset, Role};
use crate::scanners::program;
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
    project: &'a Workspace,
    entries: &'a [Entry],
    index: Index<'a>,
    owners: Vec<Owner<'a>>,
    names: Names<'a>,
    builder: DatabaseBuilder,
    problems: Vec<Problem>,
    details: BTreeMap<String, Detail>,
    doubts: Vec<Doubt>,
    /// The paths that files build, by asset.
    built: BTreeMap<usize, Vec<(Cause, String)>>,
    presets: Vec<(String, Preset)>,
    appended: BTreeSet<String>,
    /// Whether a whole program is here, so that its maps and models are no roots in themselves.
    is_program: bool,
    strict: Vec<(usize, usize)>,
    has_start: bool,
    is_direct: bool,
    bad_root: Option<Error>,
    /// The variants that sources have, by the asset that they stand for.
    offers: HashMap<usize, Vec<(Variant, usize)>>,
    unreported: &'a [(String, u32)],
    /// The keys that each `[[scanner]]` has looked for, and whether any file has them.
    keys: BTreeMap<(u32, u32), bool>,
}

pub(super) fn link<'p>(project: &'p Workspace, listing: &Listing) -> Result<Scan<'p>, Error> {
    let mut problems = listing.problems.clone();
    let (entries, index) = (&listing.entries, Index::new(listing));
    let owners: Vec<_> = (0..entries.len()).map(|at| owner(listing, &index, at)).collect();
    let names = Names::new(entries, &owners, &mut problems);
    let (builder, details, doubts, strict, has_start, bad_root) = Default::default();
    let loose = || {
        entries
            .iter()
            .filter(|it| it.home.engine == Engine::Loose && matches!(it.role, Role::Program { .. }))
    };
    let has_program = loose().any(|it| program::is_source(&it.path));
    let mut homes: Vec<_> = listing
        .folders
        .iter()
        .filter(|(folder, home)| ***folder == *home.folder && home.engine != Engine::Loose)
        .map(|it| it.1.clone())
        .collect();
    homes.sort_by(|a, b| a.folder.cmp(&b.folder));
    let mut linker = Linker {
        built: BTreeMap::new(),
        presets: Vec::new(),
        appended: BTreeSet::new(),
        is_program: has_program && loose().any(|it| program::is_project(&it.path)),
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
        offers: HashMap::default(),
        is_direct: project.config.references.is_empty()
            && project.config.variants.is_empty()
            && entries.iter().all(|it| it.home.engine == Engine::Loose),
        unreported: &listing.unreported,
        keys: BTreeMap::new(),
    };
    (0..entries.len()).for_each(|at| linker.add(at));
    for (folder, home) in &listing.closed {
        linker.doubt(None, &home.everything(), Cause::at(folder, 0, "could not be listed"), true);
    }
    linker.declare();
    linker.add_baked();
    linker.add_built_paths();
    linker.check_unity(&homes);
    linker.has_start |= linker.is_program
        || has_program
            && homes.is_empty()
            && loose().any(|it| !it.path.contains('/') && program::is_source(&it.path));
    let homes = homes.iter().map(|it| (it.folder.to_string(), it.engine)).collect();
    Ok(Scan { homes, has_program, ..linker.finish(project)? })
}

fn owner<'a>(listing: &'a Listing, index: &Index, at: usize) -> Owner<'a> {
    let entry = &listing.entries[at];
    let baked_for = |at: usize| {
        let id = listing.entries[at].baking.as_ref().and_then(|it| it.stands_for.as_ref());
        Owner::Asset(id.and_then(|id| index.file(id)).unwrap_or(at))
    };
    let (Role::Sidecar, Some((path, _))) = (&entry.role, entry.path.rsplit_once('.')) else {
        return baked_for(at);
    };
    match index.file(path).filter(|&asset| listing.entries[asset].role != Role::Sidecar) {
        Some(asset) => baked_for(asset),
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
        } else if entry.role == Role::Sidecar {
            self.detail(asset).sidecars.push(entry.path.clone());
        } else if entry.role == Role::Root {
            self.builder.asset(&self.entries[asset].path).root();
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
            Presence::Unbaked => asset,
        };
        if is_start && !self.is_program || entry.role == Role::Root {
            asset.root();
        }
        self.has_start |= is_start;
        match entry.role {
            Role::Start if is_start => self.detail(at).is_start = true,
            Role::Aside => self.detail(at).is_aside = true,
            Role::Kept(reason) => self.detail(at).kept = Some((reason.to_owned(), true)),
            Role::Editor(reason) => self.detail(at).kept = Some((reason.to_owned(), false)),
            Role::Program { ships } => self.detail(at).program = Some(ships),
            _ => {}
        }
        if entry.presence == Presence::Generated {
            self.detail(at).is_absent = true;
        }
        if let Some((id, variant)) = entry.variant_of.as_deref()
            && let Some(Owner::Asset(id)) = self.index.file(id).map(|id| self.owners[id])
        {
            self.variant(Place { asset: id, file: &entry.path, line: 0 }, variant, at);
        }
    }

    /// A folder is no asset, but its sidecar can make roots of the files in it.
    fn add_folder(&mut self, sidecar: &Entry, folder: &str) {
        for note in
            sidecar.facts.notes.iter().filter(|it| matches!(it, Note::Root | Note::Bundle(_)))
        {
            for asset in self.assets(self.index.pattern(&below(folder))) {
                self.note(Place { asset, file: &sidecar.path, line: 0 }, note);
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

    fn edge(&mut self, place: Place, to: usize, kind: EdgeKind) {
        let (from, to) = (&self.entries[place.asset].path, &self.entries[to].path);
        self.builder.edge(from, to, kind).at(place.file, place.line);
        let baking = self.entries[place.asset].baking.iter();
        let heirs = baking
            .flat_map(|it| &it.heirs)
            .filter(|_| !matches!(kind, EdgeKind::Source | EdgeKind::Editor));
        heirs.for_each(|heir| _ = self.builder.edge(heir, to, kind).at(place.file, place.line));
    }

    fn variant(&mut self, place: Place, variant: &Variant, to: usize) {
        let (id, file) = (&self.entries[place.asset].path, &self.entries[to].path);
        self.builder.variant(id, variant, file).at(place.file, place.line);
        self.offers.entry(place.asset).or_default().push((variant.clone(), to));
    }

    /// The assets that these files are, or are the baked files of.
    fn assets(&self, mut files: Vec<usize>) -> Vec<usize> {
        for file in &mut files {
            if let Owner::Asset(asset) = self.owners[*file] {
                *file = asset;
            }
        }
        files
    }

    /// What is missing may be an id that a step has yet to report.
    fn when_missing(&self) -> Severity {
        if self.unreported.is_empty() { Severity::Error } else { Severity::Warning }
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

    fn finish(self, project: &Workspace) -> Result<Scan<'_>, Error> {
        let Self {
            mut problems, details, doubts, mut strict, has_start, is_direct, bad_root, ..
        } = self;
        // Assets are in the database in the order of their entries.
        let mut count = 0;
        let ranks = self.owners.iter().enumerate().map(|(at, owner)| {
            count += usize::from(matches!(owner, Owner::Asset(asset) if *asset == at));
            count.wrapping_sub(1)
        });
        let ranks: Vec<_> = ranks.collect();
        strict.iter_mut().for_each(|(from, to)| (*from, *to) = (ranks[*from], ranks[*to]));
        problems.sort();
        let database = self.builder.build()?;
        Ok(Scan {
            project,
            database,
            problems,
            details,
            doubts,
            strict,
            has_start,
            bad_root,
            is_direct,
            products: Vec::new(),
            homes: Vec::new(),
            presets: self.presets,
            has_program: false,
            appended: self.appended,
        })
    }
}
