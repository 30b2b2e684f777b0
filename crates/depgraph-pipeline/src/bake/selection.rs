//! The steps that a user has asked for.

use foldhash::HashSet;

use super::Options;
use super::plan::{Plan, StepId};
use super::rules::Recipe;
use super::state::Files;
use crate::base::{Error, ErrorKind, path};
use crate::config::Glob;
use crate::scan::{Workspace, suits};

pub(super) struct Selection<'a> {
    options: &'a Options,
    paths: Vec<Glob>,
    /// The keys of the steps that some packages need.
    keys: Option<&'a HashSet<String>>,
}

impl<'a> Selection<'a> {
    /// None for all the steps.
    pub fn new(
        project: &Workspace,
        recipes: &[Recipe],
        options: &'a Options,
        keys: Option<&'a HashSet<String>>,
    ) -> Result<Option<Self>, Error> {
        let unknown =
            |what: String| Err(Error::new(ErrorKind::NotFound, format!("there is no {what}")));
        if let Some(name) =
            options.rules.iter().find(|&name| recipes.iter().all(|it| it.name != *name))
        {
            return unknown(format!("rule `{name}`"));
        }
        let is_declared = |key: &str, value: &str| {
            project.config.variants.get(key).is_some_and(|all| all.iter().any(|it| it == value))
        };
        if let Some((key, value)) =
            options.variant.iter().find(|(key, value)| !is_declared(key, value))
        {
            return unknown(format!("variant {key}={value} under [variants]"));
        }
        let paths = options
            .paths
            .iter()
            .map(|typed| Glob::new(&project.in_project(typed)))
            .collect::<Result<Vec<_>, _>>()?;
        let is_all = paths.is_empty()
            && options.rules.is_empty()
            && options.variant.is_empty()
            && keys.is_none();
        Ok((!is_all).then_some(Self { options, paths, keys }))
    }

    fn names(glob: &Glob, plan: &Plan, files: &Files, step: StepId) -> bool {
        let out_dir = plan.out_dir(step).map(|it| files.path(it));
        plan.sources(step)
            .iter()
            .chain(plan.required(step))
            .any(|&file| glob.matches(files.path(file)))
            || out_dir
                .is_some_and(|it| glob.matches(it) || path::below(glob.prefix(), it).is_some())
    }

    /// By step, whether it is asked for. A source's steps go on through the rules that take its outputs.
    pub fn steps(&self, plan: &Plan, files: &Files) -> Vec<bool> {
        let mut is_named = vec![self.paths.is_empty(); plan.steps.len()];
        for step in 0..plan.steps.len() {
            let maker = plan.claimant(plan.sources(step)[0]).filter(|_| !plan.recipe(step).gather);
            is_named[step] |= maker.is_some_and(|it| is_named[it])
                || self.paths.iter().any(|it| Self::names(it, plan, files, step));
        }
        let Options { rules, variant, .. } = self.options;
        let is_chosen = |step: StepId| {
            is_named[step]
                && (rules.is_empty() || rules.contains(&plan.recipe(step).name))
                && suits(&plan.recipe(step).variant, variant)
                && self.keys.is_none_or(|keys| keys.contains(files.path(plan.steps[step].key)))
        };
        (0..plan.steps.len()).map(is_chosen).collect()
    }

    /// A slip of the hand must not pass for a bake with nothing to do.
    pub fn check_paths(&self, plan: &Plan, files: &Files) -> Result<(), Error> {
        let idle = self
            .paths
            .iter()
            .find(|glob| !(0..plan.steps.len()).any(|step| Self::names(glob, plan, files, step)));
        idle.map_or(Ok(()), |glob| {
            Err(Error::new(
                ErrorKind::NotFound,
                format!("no step takes or makes {}", glob.as_str()),
            ))
        })
    }
}
