//! Matching the rules against the files, and then against each other's outputs.

use std::path::Path;

use super::{Plan, Span, Step, StepId, claims, name};
use crate::bake::listing::Listing;
use crate::bake::rules::{Recipe, Values};
use crate::bake::state::{FileId, State};
use crate::base::Error;

/// How often one rule may come up in a chain of steps before that chain counts as endless.
const MOST_TURNS: usize = 3;

struct Expansion<'a, 's> {
    plan: Plan<'a>,
    state: &'s mut State,
    /// Every file that a pattern may match, once. Those from `next` on are still to be matched.
    offered: Vec<FileId>,
    is_offered: Vec<bool>,
    /// By recipe: the step that gathers, and its sources so far.
    gathered: Vec<Option<(StepId, Vec<FileId>)>>,
    /// By step: the one that made its source.
    parents: Vec<Option<StepId>>,
    /// What steps last left in their folders.
    found: Vec<(FileId, StepId)>,
    text: String,
}

impl<'a> Plan<'a> {
    /// `references` gives, for the steps without their inputs, what the scanners say of them.
    pub fn new(
        root: &Path,
        recipes: &'a [Recipe],
        listing: &Listing,
        state: &mut State,
        references: impl FnOnce(&Self, &mut State) -> Result<super::References, Error>,
    ) -> Result<Self, Error> {
        let (steps, lists, claims, scanned, read) = Default::default();
        let has_folders = recipes.iter().any(|recipe| recipe.out_dir.is_some());
        let owned = state.owned();
        let mut expansion = Expansion {
            plan: Self { recipes, steps, lists, claims, has_folders, scanned, read },
            state,
            offered: Vec::new(),
            is_offered: Vec::new(),
            gathered: vec![None; recipes.len()],
            parents: Vec::new(),
            found: Vec::new(),
            text: String::new(),
        };
        for path in listing.files() {
            let file = expansion.state.files.intern(path);
            // An old output is a source only if some step still makes it.
            if owned.get(file.index()) != Some(&true) {
                expansion.offer(file);
            }
        }
        expansion.run()?;
        let Expansion { mut plan, offered, .. } = expansion;
        let references = references(&plan, state)?;
        plan.add_inputs(root, state, offered, references);
        claims::check_reads(&plan, &state.files, &owned)?;
        Ok(plan)
    }

    pub(super) fn push(&mut self, files: impl IntoIterator<Item = FileId>) -> Span {
        let start = self.lists.len() as u32;
        self.lists.extend(files);
        start..self.lists.len() as u32
    }
}

impl Expansion<'_, '_> {
    fn offer(&mut self, file: FileId) {
        if self.is_offered.len() <= file.index() {
            self.is_offered.resize(self.state.files.count(), false);
        }
        if !std::mem::replace(&mut self.is_offered[file.index()], true) {
            self.offered.push(file);
        }
    }

    fn run(&mut self) -> Result<(), Error> {
        let (recipes, mut next, mut source) = (self.plan.recipes, 0, String::new());
        while let Some(&file) = self.offered.get(next) {
            self.state.files.path(file).clone_into(&mut source);
            let parent = self.plan.claimant(file);
            let maker = parent.map(|parent| self.plan.recipe(parent).rule);
            for (index, recipe) in recipes.iter().enumerate() {
                if maker != Some(recipe.rule) && recipe.takes(&source) {
                    self.take(index, file, &source, parent)?;
                }
            }
            next += 1;
            if next == self.offered.len() {
                self.offer_found();
            }
        }
        for (step, mut sources) in std::mem::take(&mut self.gathered).into_iter().flatten() {
            sources.sort_unstable_by_key(|&source| self.state.files.path(source));
            self.plan.steps[step].sources = self.plan.push(sources);
        }
        Ok(())
    }

    /// After the declared outputs, which go first if a file is both.
    fn offer_found(&mut self) {
        for (file, step) in std::mem::take(&mut self.found) {
            if self.plan.producer(&self.state.files, file) == Some(step) {
                *self.claim_of(file) = Some(step as u32);
                self.offer(file);
            }
        }
    }

    fn claim_of(&mut self, file: FileId) -> &mut Option<u32> {
        if self.plan.claims.len() <= file.index() {
            self.plan.claims.resize(self.state.files.count(), None);
        }
        &mut self.plan.claims[file.index()]
    }

    fn take(
        &mut self,
        index: usize,
        file: FileId,
        source: &str,
        parent: Option<StepId>,
    ) -> Result<(), Error> {
        if let Some((_, sources)) = &mut self.gathered[index] {
            sources.push(file);
            return Ok(());
        }
        let (recipe, step) = (&self.plan.recipes[index], self.plan.steps.len());
        if recipe.gather {
            self.gathered[index] = Some((step, vec![file]));
        }
        self.check_turns(recipe, source, parent)?;
        let sources = self.plan.push([file]);
        let (out_dir, outputs) = self.name_outputs(recipe, source)?;
        let key = out_dir.unwrap_or_else(|| self.plan.list(&outputs)[0]);
        let (recipe, inputs) = (index as u32, 0..0);
        self.plan.steps.push(Step {
            recipe,
            key,
            sources,
            inputs,
            outputs: outputs.clone(),
            tool: None,
        });
        self.parents.push(parent);
        for at in outputs {
            let output = self.plan.lists[at as usize];
            self.claim(step, output)?;
            if Some(output) != self.plan.report(step) {
                self.offer(output);
            }
        }
        if let Some(out_dir) = out_dir {
            self.claim(step, out_dir)?;
            let outputs = self.state.records.get(key).map_or(&[][..], |record| record.outputs());
            let found = outputs.iter().filter(|it| Some(it.file) != self.plan.report(step));
            self.found.extend(found.map(|output| (output.file, step)));
        }
        Ok(())
    }

    fn name_outputs(
        &mut self,
        recipe: &Recipe,
        source: &str,
    ) -> Result<(Option<FileId>, Span), Error> {
        let Self { plan, state, text, .. } = self;
        let checked = |path: &str| claims::check_path(path, || name(recipe, source));
        let (mut values, mut out_dir) =
            (Values { sources: &[source], ..Values::default() }, String::new());
        if let Some(template) = &recipe.out_dir {
            template.path(&values, &mut out_dir);
            checked(&out_dir)?;
            values.out_dir = &out_dir;
        }
        let start = plan.lists.len();
        for template in &recipe.outputs {
            template.path(&values, text);
            checked(text)?;
            plan.lists.push(state.files.intern(text));
        }
        if let Some(template) = &recipe.report {
            let first = plan.lists.get(start).map_or("", |&first| state.files.path(first));
            template.path(&Values { outputs: &[first], ..values }, text);
            checked(text)?;
            plan.lists.push(state.files.intern(text));
        }
        let out_dir = recipe.out_dir.as_ref().map(|_| state.files.intern(&out_dir));
        Ok((out_dir, start as u32..plan.lists.len() as u32))
    }

    fn claim(&mut self, step: StepId, file: FileId) -> Result<(), Error> {
        let Some(other) = self.claim_of(file).replace(step as u32) else { return Ok(()) };
        let (plan, files, other) = (&self.plan, &self.state.files, other as StepId);
        // A report may be listed as an output too, and a declared output beats one that was found.
        let is_declared = plan.required(other).contains(&file) || plan.steps[other].key == file;
        if !is_declared || other == step && plan.report(step) == Some(file) {
            return Ok(());
        }
        Err(claims::shared(plan, files, [other, step], files.path(file)))
    }

    fn check_turns(
        &self,
        recipe: &Recipe,
        source: &str,
        parent: Option<StepId>,
    ) -> Result<(), Error> {
        let chain = || std::iter::successors(parent, |&step| self.parents[step]);
        let is_same = |&step: &StepId| self.plan.recipe(step).rule == recipe.rule;
        if chain().filter(is_same).count() < MOST_TURNS {
            return Ok(());
        }
        let mut names: Vec<_> =
            chain().map(|step| self.plan.name(&self.state.files, step)).collect();
        names.reverse();
        names.push(name(recipe, source));
        Err(Error::invalid(format!(
            "cycle: {} -> ...; the rules take each other's outputs without end, so narrow `sources`",
            names.join(" -> ")
        )))
    }
}
