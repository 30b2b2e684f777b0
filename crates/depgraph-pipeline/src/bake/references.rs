//! The inputs that the scanners know of: what a step's sources need in order to load.

use std::fs;

use depgraph_assets::{Asset, EdgeKind};
use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::Rule;
use super::plan::{Plan, References};
use super::state::{FileId, Presence, State};
use crate::base::{Code, Error};
use crate::base::{STATE, stamp::Stamp};
use crate::scan::Sources;
use crate::scan::{Scan, Workspace};
use crate::scanner::{Engine, File};

/// Whether a scan could give any step an input. A large bake of other files is spared it.
pub(super) fn are_possible(project: &Workspace, plan: &Plan, state: &State) -> bool {
    let mut folders = HashSet::default();
    let is_engines = |folder: &str| {
        ["project.godot", "ProjectSettings"]
            .iter()
            .any(|mark| project.folder().join(folder).join(mark).exists())
    };
    let has_meta = |path: &str| project.folder().join(format!("{path}.meta")).exists();
    let mut last = "\0";
    sources(plan).map(|source| state.files.path(source)).any(|path| {
        let is_new = std::mem::replace(&mut last, crate::base::path::folder(path)) != last;
        is_read(project, path)
            || project.config.references.iter().any(|it| it.get_ref().from.matches(path))
            || is_new && {
                let around = crate::base::path::folders(path).chain([""]);
                has_meta(path) || around.take_while(|&it| folders.insert(it)).any(is_engines)
            }
    })
}

pub(super) fn is_read(project: &Workspace, path: &str) -> bool {
    project.scanners.iter().any(|scanner| scanner.reads(&File::new(path, "", Engine::Loose)))
}

/// Spares a bake with nothing to do its scan. If every reference was the path of a file, then the same
/// contents give the same inputs, and the records have those.
pub(super) struct Recall {
    /// Whether the sources can have references at all.
    pub is_needed: bool,
    /// Whether the records hold what a scan would find.
    pub is_valid: bool,
    /// What the scan rests on besides the files.
    basis: String,
    saved: Option<u64>,
}

impl Recall {
    const FILE: &str = "scanned";

    pub fn load(project: &Workspace, rules: &[Rule]) -> Self {
        let names: Vec<_> = project.scanners.iter().map(|it| it.name()).collect();
        let program = std::env::current_exe().ok().and_then(|it| Stamp::of_link(&it));
        let saved = fs::read_to_string(project.folder().join(STATE).join(Self::FILE))
            .ok()
            .and_then(|it| it.parse().ok());
        let basis = format!("{names:?} {program:?} {}", project.config.text);
        let recall = Self { is_needed: false, is_valid: false, basis, saved };
        Self { is_valid: rules.is_empty() && saved == Some(recall.seal(project)), ..recall }
    }

    /// Call it when every step is up to date.
    pub fn save(&mut self, project: &Workspace) {
        let seal = Some(self.seal(project))
            .filter(|&it| self.is_needed && self.is_valid && self.saved.replace(it) != Some(it));
        seal.into_iter().for_each(|it| {
            _ = fs::write(project.folder().join(STATE).join(Self::FILE), it.to_string())
        });
    }

    fn seal(&self, project: &Workspace) -> u64 {
        xxh3_64(format!("{:?} {}", State::stamp(project.folder()), self.basis).as_bytes())
    }
}

fn sources<'a>(plan: &'a Plan) -> impl Iterator<Item = FileId> + 'a {
    (0..plan.steps.len()).flat_map(|step| plan.scanned_sources(step)).copied()
}

pub(super) fn add_outputs(found: &mut Sources, plan: &Plan, state: &State) {
    let (files, owned) = (&state.files, state.owned());
    let is_made = |&file: &FileId| plan.claimant(file).is_some();
    let is_output =
        |&file: &FileId| plan.claimant(file).and_then(|it| plan.out_dir(it)) != Some(file);
    let outputs = files.ids().filter(is_made).filter(is_output).map(|file| files.path(file));
    let swept = files.ids().filter(|file| owned[file.index()] && !is_made(file));
    found.expect(outputs, swept.map(|file| files.path(file).to_owned()).collect());
    found.complete();
}

pub(super) fn find(found: &Sources, plan: &Plan, state: &mut State) -> Result<References, Error> {
    let (scan, mut references) = (found.link()?, References::default());
    for source in sources(plan) {
        let Some(asset) = scan.database.get(state.files.path(source)) else { continue };
        let slot = references.inputs.entry(source);
        slot.or_insert_with(|| closure(&scan, asset).map(|it| state.files.intern(it)).collect());
    }
    let reached = references.inputs.iter().flat_map(|(source, all)| all.iter().chain([source]));
    let made = reached.copied().filter(|&file| plan.claimant(file).is_some());
    references.scanned = made.filter(|&file| found.is_read(state.files.path(file))).collect();
    references.are_direct = scan.is_direct;
    watch_missing(&scan, state);
    Ok(references)
}

/// Soft references are left out: they would make a whole game the input of its first level.
fn closure<'a>(scan: &'a Scan, source: Asset<'a>) -> impl Iterator<Item = &'a str> {
    let (mut reached, mut seen, mut next) = (vec![source], HashSet::default(), 0);
    while let Some(&asset) = reached.get(next) {
        let needs = asset.deps().filter(|edge| match edge.kind() {
            EdgeKind::Hard | EdgeKind::Inline | EdgeKind::Source => true,
            kind => kind == EdgeKind::Variant && asset.file().is_none(),
        });
        let needs = needs.map(|edge| edge.to());
        reached.extend(needs.filter(|&to| to != source && seen.insert(to.index())));
        next += 1;
    }
    reached.into_iter().flat_map(|asset| {
        let detail = scan.detail(asset.id());
        let others = detail.sidecars.iter().chain(&detail.aliases).map(String::as_str);
        asset.file().into_iter().chain(others)
    })
}

/// So that `--watch` sees a missing file appear.
fn watch_missing(scan: &Scan, state: &mut State) {
    for problem in scan.problems.iter().filter(|it| it.code == Code::MissingReference) {
        let file = state.files.intern(&problem.target);
        let seen = &mut state.files.states[file.index()];
        if seen.presence == Presence::Unseen {
            *seen = seen.renewed(&scan.project.folder().join(&problem.target));
        }
    }
}
