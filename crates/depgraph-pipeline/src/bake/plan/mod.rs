//! The steps that the rules and the files call for.

mod claims;
mod expand;
mod inputs;
mod order;

use std::ops::Range;
use std::sync::OnceLock;

pub(super) use claims::{check_places, over_source};
use foldhash::HashSet;
pub(super) use inputs::References;
pub(super) use order::Order;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::rules::{Recipe, Values};
use super::state::{FileId, Files};
use crate::base::STATE;
use crate::base::path::{self, folders};

/// A step's place in its plan.
pub(super) type StepId = usize;

/// Part of [`Plan::lists`].
type Span = Range<u32>;

pub(super) struct Step {
    recipe: u32,
    /// Its `out_dir`, or else its first output.
    pub key: FileId,
    sources: Span,
    inputs: Span,
    /// The declared ones, then its report.
    outputs: Span,
    pub tool: Option<FileId>,
}

pub(super) struct Plan<'a> {
    pub recipes: &'a [Recipe],
    pub steps: Vec<Step>,
    lists: Vec<FileId>,
    /// By file: the step that declares it, has it as its `out_dir`, or last made it there.
    claims: Vec<Option<u32>>,
    has_folders: bool,
    /// The outputs whose references are some step's inputs.
    scanned: HashSet<FileId>,
    /// The files that steps read, and the folders of those that no step makes.
    read: OnceLock<(HashSet<FileId>, HashSet<String>)>,
}

/// Buffers that are used again for each step.
#[derive(Default)]
pub(super) struct Scratch<'a> {
    paths: Vec<&'a str>,
    depfile: String,
    source_list: String,
    text: String,
}

impl Plan<'_> {
    pub fn recipe(&self, step: StepId) -> &Recipe {
        &self.recipes[self.steps[step].recipe as usize]
    }

    fn list(&self, span: &Span) -> &[FileId] {
        &self.lists[span.start as usize..span.end as usize]
    }

    pub fn sources(&self, step: StepId) -> &[FileId] {
        self.list(&self.steps[step].sources)
    }

    /// Those of its sources whose references are its inputs too.
    pub fn scanned_sources(&self, step: StepId) -> &[FileId] {
        if self.recipe(step).scans { self.sources(step) } else { &[] }
    }

    /// All that it is known to read before it runs: sources, tool, inputs and scanned references.
    pub fn inputs(&self, step: StepId) -> &[FileId] {
        self.list(&self.steps[step].inputs)
    }

    /// The files that it must write: its outputs, then its report.
    pub fn required(&self, step: StepId) -> &[FileId] {
        self.list(&self.steps[step].outputs)
    }

    pub fn outputs(&self, step: StepId) -> &[FileId] {
        &self.required(step)[..self.recipe(step).outputs.len()]
    }

    pub fn report(&self, step: StepId) -> Option<FileId> {
        self.required(step).get(self.recipe(step).outputs.len()).copied()
    }

    pub fn out_dir(&self, step: StepId) -> Option<FileId> {
        self.recipe(step).out_dir.as_ref().map(|_| self.steps[step].key)
    }

    pub fn claimant(&self, file: FileId) -> Option<StepId> {
        self.claims.get(file.index()).copied().flatten().map(|step| step as StepId)
    }

    /// The step that makes a file, or in whose `out_dir` it is.
    pub fn producer(&self, files: &Files, file: FileId) -> Option<StepId> {
        self.claimant(file).or_else(|| self.folder_owner(files, || files.path(file)))
    }

    /// Likewise, for a path that may have no number.
    pub fn producer_of(&self, files: &Files, path: &str) -> Option<StepId> {
        let claimant = files.paths.find(path).and_then(|file| self.claimant(file));
        claimant.or_else(|| self.folder_owner(files, || path))
    }

    /// The step with the innermost `out_dir` around a path.
    fn folder_owner<'p>(&self, files: &Files, path: impl FnOnce() -> &'p str) -> Option<StepId> {
        folders(self.has_folders.then(path)?).find_map(|folder| {
            let folder = files.paths.find(folder)?;
            self.claimant(folder).filter(|&step| self.out_dir(step) == Some(folder))
        })
    }

    /// Whether a step reads a file, and it is beside a source that no step makes.
    pub fn is_among_sources(&self, files: &Files, path: &str) -> bool {
        let (read, folders) = self.read.get_or_init(|| {
            let steps = || 0..self.steps.len();
            let sources = steps().flat_map(|step| self.sources(step));
            let sources = sources.filter(|&&file| self.producer(files, file).is_none());
            let folders = sources.map(|&file| path::folder(files.path(file)).to_owned());
            (steps().flat_map(|step| self.inputs(step)).copied().collect(), folders.collect())
        });
        folders.contains(path::folder(path))
            && files.paths.find(path).is_some_and(|it| read.contains(&it))
    }

    pub fn is_scanned(&self, file: FileId) -> bool {
        self.scanned.contains(&file)
    }

    /// The sources that no step makes, though they look like a rule's outputs, each with that rule.
    pub fn orphans<'p>(&'p self, files: &'p Files) -> impl Iterator<Item = (FileId, &'p Recipe)> {
        (0..self.steps.len()).flat_map(move |step| self.orphans_of(files, step))
    }

    /// Those of one step.
    pub fn orphans_of<'p>(
        &'p self,
        files: &'p Files,
        step: StepId,
    ) -> impl Iterator<Item = (FileId, &'p Recipe)> {
        let others = self.recipes.iter().filter(move |it| it.rule != self.recipe(step).rule);
        let unmade = self.sources(step).iter().filter(|&&file| self.claimant(file).is_none());
        unmade.filter_map(move |&file| {
            Some((file, others.clone().find(|it| it.could_make(files.path(file)))?))
        })
    }

    /// The names of the rules that have no step.
    pub fn idle_rules(&self) -> impl Iterator<Item = &str> {
        let runs = self.steps.chunk_by(|a, b| a.recipe == b.recipe);
        let mut seen: HashSet<_> =
            runs.map(|run| self.recipes[run[0].recipe as usize].rule).collect();
        self.recipes.iter().filter(move |it| seen.insert(it.rule)).map(|recipe| &*recipe.name)
    }

    pub fn name(&self, files: &Files, step: StepId) -> String {
        let recipe = self.recipe(step);
        let source = self.sources(step).first().map(|&source| files.path(source));
        name(recipe, source.unwrap_or_default())
    }

    /// Gives a step's placeholders to `take`, and an empty buffer.
    pub fn with_values<'f, T>(
        &self,
        files: &'f Files,
        step: StepId,
        scratch: &mut Scratch<'f>,
        take: impl FnOnce(&Values, &mut String) -> T,
    ) -> T {
        let path = |file| files.path(file);
        scratch.paths.clear();
        scratch
            .paths
            .extend(self.sources(step).iter().chain(self.outputs(step)).copied().map(path));
        let (sources, outputs) = scratch.paths.split_at(self.sources(step).len());
        let (out_dir, report) =
            (self.out_dir(step).map_or("", path), self.report(step).map_or("", path));
        let values = Values { sources, outputs, out_dir, report, ..Values::default() };
        match &self.recipe(step).depfile {
            Some(depfile) => depfile.path(&values, &mut scratch.depfile),
            None => scratch.depfile.clear(),
        }
        scratch.text.clear();
        scratch.source_list.clear();
        if self.recipe(step).lists_sources {
            scratch.source_list =
                format!("{STATE}/lists/{:016x}", xxh3_64(path(self.steps[step].key).as_bytes()));
        }
        take(
            &Values { depfile: &scratch.depfile, source_list: &scratch.source_list, ..values },
            &mut scratch.text,
        )
    }

    /// A step's command; none for a function.
    pub fn words(&self, files: &Files, step: StepId) -> Vec<String> {
        let recipe = self.recipe(step);
        self.with_values(files, step, &mut Scratch::default(), |values, _| {
            if recipe.function.is_none() { recipe.words(values) } else { Vec::new() }
        })
    }

    /// A hash of all that a step is told, apart from what its files hold.
    pub fn command<'f>(&self, files: &'f Files, step: StepId, scratch: &mut Scratch<'f>) -> u64 {
        let recipe = self.recipe(step);
        self.with_values(files, step, scratch, |values, text| {
            values.outputs.iter().for_each(|output| text.extend([output, "\0"]));
            text.extend(["\0", values.out_dir, "\0", values.depfile, "\0", values.report, "\0"]);
            recipe.arguments(values, text);
            if recipe.function.is_some() {
                values.sources.iter().for_each(|source| text.extend([source, "\0"]));
                text.push_str(&recipe.variant.to_string());
            }
            xxh3_64_with_seed(text.as_bytes(), recipe.settings)
        })
    }
}

fn name(recipe: &Recipe, source: &str) -> String {
    let mut name = recipe.name.clone();
    if !recipe.gather {
        name.extend([" ", source]);
    }
    if !recipe.variant.is_empty() {
        name.push_str(&format!(" [{}]", recipe.variant));
    }
    name
}

/// What a record keeps of its rule.
pub(super) fn rule_hash(recipe: &Recipe) -> u32 {
    xxh3_64(recipe.name.as_bytes()) as u32
}
