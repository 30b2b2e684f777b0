//! What the steps make, as a scan needs to know it.

use super::due::{self, Due};
use super::listing::Search;
use super::plan::{Plan, References, StepId};
use super::references;
use super::run::{Report, Reported};
use super::state::{FileId, State};
use super::{Stop, rules};
use crate::scan::Sources;
use crate::{Error, Progress, Project};

/// One step, as it was last baked.
pub(crate) struct Product {
    pub step: String,
    /// Which rule it is of, and that rule's line in the config.
    pub rule: usize,
    pub line: u32,
    pub variant: depgraph_assets::Variant,
    pub gathers: bool,
    pub sources: Vec<String>,
    /// The other files that it reads, and the words of its command, which may be files.
    pub reads: Vec<String>,
    /// The declared ones, then those found in its folder.
    pub outputs: Vec<String>,
    pub declared: usize,
    pub out_dir: Option<String>,
    pub report: Option<String>,
    /// None if it has no report, or none yet.
    pub reported: Option<Vec<Reported>>,
    /// Whether only a run tells all that it reads.
    pub reads_more: bool,
    /// Why it is out of date, if it is.
    pub staleness: Option<String>,
}

/// Sources come before what is made of them. It adds the outputs to `sources`, and writes nothing.
pub(crate) fn products(
    project: &Project,
    sources: &mut Sources,
    progress: &dyn Progress,
) -> Result<Vec<Product>, Error> {
    let (root, recipes) = (project.folder(), rules::compile(project)?);
    if recipes.is_empty() {
        sources.complete();
        return Ok(Vec::new());
    }
    let (mut state, listing) = (State::load(root, false), Search::new(&recipes).list(root)?);
    let plan = Plan::new(root, &recipes, &listing, &mut state, |plan, state| {
        references::add_outputs(sources, plan, state);
        if references::are_possible(project, plan, state) {
            references::find(sources, plan, state)
        } else {
            Ok(References::default())
        }
    })?;
    due::look(root, &plan, &mut state, progress, &Stop::default())?;
    let due = Due::new(&plan, &state, &Default::default())?;
    let mut products: Vec<_> =
        (0..plan.steps.len()).map(|step| product(project, &plan, &state, step)).collect();
    for (step, reason) in due.iter().flat_map(|due| due.causes(&plan, &state.files)) {
        products[step].staleness = Some(reason);
    }
    Ok(products)
}

fn product(project: &Project, plan: &Plan, state: &State, step: StepId) -> Product {
    let (recipe, files) = (plan.recipe(step), &state.files);
    let path = |file: &FileId| files.path(*file).to_owned();
    let record = state.records.get(plan.steps[step].key).filter(|it| it.stage.has_outputs());
    let named = record.into_iter().flat_map(|it| it.reads()).map(|read| &read.file);
    let reads = plan.inputs(step)[plan.sources(step).len()..].iter().chain(named).map(path);
    let found = record.into_iter().flat_map(|it| it.outputs()).map(|output| &output.file);
    let found = found
        .filter(|&&file| plan.claimant(file) == Some(step) && !plan.required(step).contains(&file));
    let (out_dir, report) = (plan.out_dir(step).as_ref().map(path), plan.report(step));
    let report = report.as_ref().map(path);
    let reported = report.as_ref().filter(|_| record.is_some()).and_then(|report| {
        Some(Report::read(project.folder(), report, out_dir.as_deref()).ok()?.outputs)
    });
    Product {
        step: plan.name(files, step),
        rule: recipe.rule,
        line: recipe.line,
        variant: recipe.variant.clone(),
        gathers: recipe.gather,
        sources: plan.sources(step).iter().map(path).collect(),
        reads: reads.chain(recipe.fixed_words().map(crate::path::typed)).collect(),
        outputs: plan.outputs(step).iter().chain(found).map(path).collect(),
        declared: plan.outputs(step).len(),
        out_dir,
        report,
        reported,
        reads_more: recipe.depfile.is_some() || recipe.function.is_some(),
        staleness: None,
    }
}
