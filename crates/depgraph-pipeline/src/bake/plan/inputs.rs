//! What each step is known to read before it runs.

use std::path::Path;

use depgraph_assets::Pattern;
use foldhash::{HashMap, HashSet};

use super::{Plan, Scratch, StepId};
use crate::bake::rules::{Input, Recipe};
use crate::bake::state::{FileId, Files, State};
use crate::base::path;
use crate::config::Glob;

/// What the scanners say.
#[derive(Default)]
pub struct References {
    /// For a source, every file that it leads to.
    pub inputs: HashMap<FileId, Vec<FileId>>,
    /// The outputs among all those that a scanner reads, and so may lead to more.
    pub scanned: HashSet<FileId>,
    /// Whether they depend on nothing but what those files hold.
    pub are_direct: bool,
    /// Whether each step's are to be taken from its record.
    pub are_recalled: bool,
}

/// Up to this many, a search is quicker than a set.
const FEW: usize = 16;

/// The files that patterns can match, by path.
struct Candidates(Vec<FileId>);

impl Candidates {
    fn starting(&self, files: &Files, prefix: &str) -> &[FileId] {
        let composed = |&file: &FileId| path::composed(files.path(file));
        let rest = &self.0[self.0.partition_point(|file| *composed(file) < *prefix)..];
        &rest[..rest.partition_point(|file| composed(file).starts_with(prefix))]
    }
}

impl Plan<'_> {
    pub(super) fn add_inputs(
        &mut self,
        root: &Path,
        State { files, records, .. }: &mut State,
        mut offered: Vec<FileId>,
        references: References,
    ) {
        if self.recipes.iter().any(|recipe| recipe.input_globs().next().is_some()) {
            offered.sort_by_cached_key(|&file| path::composed(files.path(file)));
        }
        let candidates = Candidates(offered);
        let shared = self.recipes.iter().map(|it| self.shared_inputs(root, files, it, &candidates));
        let shared: Vec<_> = shared.collect();
        let mut inputs = Vec::new();
        for step in 0..self.steps.len() {
            let (tool, shared) = &shared[self.steps[step].recipe as usize];
            inputs.clear();
            inputs.extend(self.sources(step).iter().chain(shared));
            self.steps[step].tool = *tool;
            if self.recipe(step).has_own_inputs() {
                self.own_inputs(root, files, step, &candidates, &mut inputs);
            }
            inputs.extend(self.steps[step].tool);
            let referred = self
                .scanned_sources(step)
                .iter()
                .filter_map(|it| references.inputs.get(it))
                .flatten();
            inputs.extend(referred.filter(|&&file| self.producer(files, file) != Some(step)));
            let record = records.get(self.steps[step].key).filter(|_| references.are_recalled);
            inputs.extend(record.into_iter().flat_map(|it| it.inputs()).map(|input| input.file));
            keep_first(&mut inputs);
            self.steps[step].inputs = self.push(inputs.iter().copied());
        }
        self.scanned = references.scanned;
    }

    /// A recipe's tool, and the inputs that all its steps have.
    fn shared_inputs(
        &self,
        root: &Path,
        files: &mut Files,
        recipe: &Recipe,
        candidates: &Candidates,
    ) -> (Option<FileId>, Vec<FileId>) {
        let mut inputs = Vec::new();
        for input in &recipe.inputs {
            if let Input::Shared(glob) = input {
                inputs.extend(self.matches(root, files, recipe, glob, candidates));
            }
        }
        // A step waits for the outputs that its command names. What else that names is found when it runs.
        let is_made = |word: &String| {
            self.producer_of(files, word)
                .is_some_and(|it| self.recipe(it).rule != recipe.rule && self.out_dir(it).is_none())
        };
        let made: Vec<_> = recipe.fixed_words().map(path::typed).filter(is_made).collect();
        inputs.extend(made.iter().map(|word| files.intern(word)));
        (recipe.tool.as_ref().map(|tool| files.intern(tool)), inputs)
    }

    /// A plain path that names nothing is kept, so that its steps fail for the lack of it.
    fn matches(
        &self,
        root: &Path,
        files: &mut Files,
        recipe: &Recipe,
        glob: &Glob,
        candidates: &Candidates,
    ) -> Vec<FileId> {
        let mut matches = candidates.starting(files, glob.prefix()).to_vec();
        matches.retain(|&file| glob.matches(files.path(file)) && !self.is_made_by(recipe, file));
        let path = glob.as_str();
        if matches.is_empty() && glob.prefix() == path && !root.join(path).is_dir() {
            matches.push(files.intern(path));
        }
        matches
    }

    fn is_made_by(&self, recipe: &Recipe, file: FileId) -> bool {
        self.claimant(file).is_some_and(|step| self.recipe(step).rule == recipe.rule)
    }

    fn own_inputs(
        &mut self,
        root: &Path,
        files: &mut Files,
        step: StepId,
        candidates: &Candidates,
        inputs: &mut Vec<FileId>,
    ) {
        let (recipe, mut paths) = (self.recipe(step), Vec::new());
        let tool = self.with_values(files, step, &mut Scratch::default(), |values, text| {
            for input in &recipe.inputs {
                match input {
                    Input::Shared(_) => {}
                    Input::Path(template) => {
                        template.path(values, text);
                        paths.push(text.clone());
                    }
                    Input::Pattern(template, _) => {
                        let Ok(pattern) = Pattern::new(&template.pattern(values)) else { continue };
                        let near = candidates.starting(files, pattern.prefix()).iter();
                        inputs.extend(near.filter(|&&file| {
                            pattern.matches(&path::composed(files.path(file)))
                                && !self.is_made_by(recipe, file)
                        }));
                    }
                }
            }
            recipe.own_tool(root, values)
        });
        inputs.extend(paths.iter().map(|path| files.intern(path)));
        if let Some(tool) = tool {
            self.steps[step].tool = Some(files.intern(&tool));
        }
    }
}

fn keep_first(files: &mut Vec<FileId>) {
    let is_plain =
        files.len() <= FEW && (1..files.len()).all(|at| !files[..at].contains(&files[at]));
    if !is_plain {
        let mut seen = HashSet::default();
        files.retain(|&file| seen.insert(file));
    }
}
