//! Refusing outputs that would harm a source, each other, or what is not the project's.

use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::{Plan, Scratch, StepId};
use crate::bake::state::{FileId, Files, State};
use crate::base::STATE;
use crate::base::{Error, path};
use crate::base::{path::folders, set_aside};
use crate::config::FILE;

pub fn check_path(output: &str, step: impl FnOnce() -> String) -> Result<(), Error> {
    let first = output.split('/').next().unwrap_or_default();
    let fault = if path::is_outside(output) {
        "is outside the project"
    } else if output.is_empty() {
        "is the project's own folder"
    } else if [STATE, FILE, ".git", set_aside::FOLDER]
        .iter()
        .any(|kept| first.eq_ignore_ascii_case(kept))
    {
        "is no place for an output"
    } else {
        return Ok(());
    };
    Err(Error::invalid(format!("step `{}`: its output `{output}` {fault}", step())))
}

pub fn shared(plan: &Plan, files: &Files, steps: [StepId; 2], output: &str) -> Error {
    let [first, second] = steps.map(|step| plan.name(files, step));
    Error::invalid(if steps[0] == steps[1] {
        format!("step `{first}` names its output `{output}` twice")
    } else {
        format!("steps `{first}` and `{second}` both claim `{output}`; give each a path of its own")
    })
}

pub fn over_source(plan: &Plan, files: &Files, step: StepId, source: &str) -> Error {
    Error::invalid(format!(
        "step `{}` would write over the source `{source}`; \
         change its outputs, or if that is an old output, delete it",
        plan.name(files, step)
    ))
}

/// No step may write what it reads, or a source of its own rule.
pub fn check_reads(plan: &Plan, files: &Files, owned: &[bool]) -> Result<(), Error> {
    for step in 0..plan.steps.len() {
        for (at, &input) in plan.inputs(step).iter().enumerate() {
            let Some(producer) = plan.producer(files, input) else { continue };
            let is_own_source = at < plan.sources(step).len()
                && plan.recipe(producer).rule == plan.recipe(step).rule
                && owned.get(input.index()) != Some(&true);
            if producer == step || is_own_source {
                return Err(over_source(plan, files, producer, files.path(input)));
            }
        }
    }
    Ok(())
}

/// Looks at where these steps are about to write.
pub fn check_places(
    plan: &Plan,
    root: &Path,
    state: &State,
    steps: impl Iterator<Item = StepId>,
) -> Result<(), Error> {
    let mut places = Places { plan, root, state, folders: HashSet::default(), read: Vec::new() };
    let (files, mut scratch) = (&state.files, Scratch::default());
    let mut depfiles = HashMap::default();
    for step in steps {
        for &output in plan.required(step) {
            places.check_folders(step, folders(files.path(output)))?;
            places.check_stranger(step, output)?;
        }
        if let Some(out_dir) = plan.out_dir(step).map(|out_dir| files.path(out_dir)) {
            places.check_folders(step, [out_dir].into_iter().chain(folders(out_dir)))?;
        }
        if plan.recipe(step).depfile.is_some() {
            let depfile =
                plan.with_values(files, step, &mut scratch, |it, _| it.depfile.to_owned());
            places.check_depfile(step, &depfile)?;
            if let Some(other) = depfiles.insert(depfile.clone(), step) {
                return Err(shared(plan, files, [other, step], &depfile));
            }
        }
    }
    check_case(plan, files)
}

/// On Windows and macOS, two paths that differ only by case are one file.
fn check_case(plan: &Plan, files: &Files) -> Result<(), Error> {
    let mut by_lower_case = HashMap::default();
    let outputs = (0..plan.steps.len())
        .flat_map(|step| plan.required(step).iter().copied().chain(plan.out_dir(step)));
    for output in outputs
        .map(|it| files.path(it))
        .filter(|it| it.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii()))
    {
        let lower = path::composed(output).to_lowercase();
        let plain = files
            .paths
            .find(&lower)
            .filter(|&it| plan.claimant(it).is_some())
            .map(|it| files.path(it));
        if let Some(other) = by_lower_case
            .insert(lower, output)
            .into_iter()
            .chain(plain)
            .find(|&other| other != output)
        {
            return Err(Error::invalid(format!(
                "the outputs `{output}` and `{other}` would be one file on Windows and macOS; rename a source, or put `{{ext}}` in the path"
            )));
        }
    }
    Ok(())
}

struct Places<'a> {
    plan: &'a Plan<'a>,
    root: &'a Path,
    state: &'a State,
    /// Those found to be fine.
    folders: HashSet<String>,
    /// By file, whether any step reads it; empty until needed.
    read: Vec<bool>,
}

impl Places<'_> {
    fn check_folders<'f>(
        &mut self,
        step: StepId,
        around: impl Iterator<Item = &'f str>,
    ) -> Result<(), Error> {
        let (plan, files) = (self.plan, &self.state.files);
        for folder in around {
            if self.folders.contains(folder) {
                break;
            }
            let file = files.paths.find(folder);
            let claimant = file.and_then(|file| plan.claimant(file));
            let is_file = |&it: &StepId| file.is_some_and(|file| plan.required(it).contains(&file));
            if let Some(other) = claimant.filter(is_file) {
                return Err(shared(plan, files, [other, step], folder));
            }
            if self.root.join(folder).is_symlink() {
                return Err(Error::invalid(format!(
                    "step `{}`: its output's folder `{folder}` is a link, \
                     which may lead outside the project or to sources",
                    plan.name(files, step)
                )));
            }
            self.folders.insert(folder.to_owned());
        }
        Ok(())
    }

    /// A file that no bake made, of the kind of the step's source and beside it, is a source too.
    fn check_stranger(&self, step: StepId, output: FileId) -> Result<(), Error> {
        let (plan, files) = (self.plan, &self.state.files);
        let (path, source) = (files.path(output), files.path(plan.sources(step)[0]));
        let is_alike = path::folder(path) == path::folder(source)
            && path::extension(path) == path::extension(source)
            && plan.claimant(plan.sources(step)[0]).is_none();
        if is_alike && self.root.join(path).is_file() && !self.is_owned(step, output) {
            return Err(over_source(plan, files, step, path));
        }
        Ok(())
    }

    fn is_owned(&self, step: StepId, file: FileId) -> bool {
        let records = &self.state.records;
        let own = records.get(self.plan.steps[step].key).into_iter();
        let mut all = own.chain(records.iter().map(|(_, record)| record));
        all.any(|record| record.outputs().iter().any(|output| output.file == file))
    }

    fn check_depfile(&mut self, step: StepId, depfile: &str) -> Result<(), Error> {
        let (plan, files) = (self.plan, &self.state.files);
        check_path(depfile, || plan.name(files, step))?;
        self.check_folders(step, folders(depfile))?;
        let Some(file) = files.paths.find(depfile) else { return Ok(()) };
        if self.read.is_empty() {
            self.read = vec![false; files.count()];
            let inputs = (0..plan.steps.len()).flat_map(|step| plan.inputs(step));
            inputs.for_each(|input| self.read[input.index()] = true);
        }
        match plan.claimant(file) {
            Some(other) if other != step => Err(shared(plan, files, [other, step], depfile)),
            None if self.read[file.index()] => Err(over_source(plan, files, step, depfile)),
            _ => Ok(()),
        }
    }
}
