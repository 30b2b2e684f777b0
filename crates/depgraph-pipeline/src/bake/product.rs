//! Telling a scan what the steps make.

use super::digest::Mark;
use super::due::{self, Due};
use super::listing::Search;
use super::plan::{Plan, References, StepId};
use super::references;
use super::run::Report;
use super::state::{FileId, State};
use super::{Rule, Stop, rules};

use crate::base::{Error, Progress};
use crate::scan::Workspace;
use crate::scan::{Product, Sources};

/// Sources come before what is made of them. It adds the outputs to `sources`, and writes nothing.
pub(crate) fn products(
    project: &Workspace,
    added: &[Rule],
    sources: &mut Sources,
    progress: &dyn Progress,
) -> Result<Vec<Product>, Error> {
    let (root, recipes) = (project.folder(), rules::compile(project, added)?);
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
    let due = Due::new(&plan, &state, &Default::default(), &Default::default(), None)?;
    let mut products: Vec<_> =
        (0..plan.steps.len()).map(|step| product(project, &plan, &state, step)).collect();
    for (step, reason) in due.iter().flat_map(|due| due.causes(&plan, &state.files)) {
        products[step].staleness = Some(reason);
    }
    Ok(products)
}

fn product(project: &Workspace, plan: &Plan, state: &State, step: StepId) -> Product {
    let (recipe, files) = (plan.recipe(step), &state.files);
    let path = |file: &FileId| files.path(*file).to_owned();
    let record = state.records.get(plan.steps[step].key).filter(|it| it.stage.has_outputs());
    let named = record
        .into_iter()
        .flat_map(|it| it.reads())
        .filter(|it| ![Mark::ABSENT, Mark::FOLDER].contains(&it.mark));
    // A path outside may lead back in through a link, but a system's files do not.
    let is_content = |path: &str| {
        !path.ends_with('/') && !["/usr/", "/lib", "/etc/"].iter().any(|it| path.starts_with(it))
    };
    let named = named.map(|read| &read.file).filter(|&&file| is_content(files.path(file)));
    let reads = plan.inputs(step)[plan.sources(step).len()..].iter().chain(named).map(path);
    let found = record.into_iter().flat_map(|it| it.outputs()).map(|output| &output.file);
    let found = found
        .filter(|&&file| plan.claimant(file) == Some(step) && !plan.required(step).contains(&file));
    let (out_dir, report) = (plan.out_dir(step).as_ref().map(path), plan.report(step));
    let report = report.as_ref().map(path);
    let reported = report.as_ref().filter(|_| record.is_some()).and_then(|report| {
        Some(Report::read(project.folder(), "", report, out_dir.as_deref()).ok()?.outputs)
    });
    Product {
        step: plan.name(files, step),
        rule: recipe.rule,
        line: recipe.line,
        variant: recipe.variant.clone(),
        gathers: recipe.gather,
        sources: plan.sources(step).iter().map(path).collect(),
        key: path(&plan.steps[step].key),
        reads: reads.collect(),
        words: recipe.fixed_words().map(crate::base::path::typed).collect(),
        orphans: plan
            .orphans_of(files, step)
            .map(|(file, maker)| (path(&file), maker.sources.clone()))
            .collect(),
        assets: Vec::new(),
        outputs: plan.outputs(step).iter().chain(found).map(path).collect(),
        declared: plan.outputs(step).len(),
        out_dir,
        report,
        reported,
        reads_more: recipe.depfile.is_some() || recipe.function.is_some(),
        staleness: None,
    }
}
