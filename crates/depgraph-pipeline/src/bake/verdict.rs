//! Whether a step is up to date, and if not, why.

use foldhash::{HashMap, HashSet};

use super::digest::Mark;
use super::plan::{Plan, Scratch, StepId};
use super::state::{FileId, Files, LINK, Record, Stage, State, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reason {
    New,
    Unfinished,
    Command,
    Tool(FileId),
    NoTool,
    Changed(FileId),
    Removed(FileId),
    Added(FileId),
    Dropped(FileId),
    OutputMissing(FileId),
    OutputAltered(FileId),
    Disturbed,
    Reordered,
    Forced,
    Unchecked,
}

/// None if the step is up to date. Its files must have been looked at.
pub(super) fn judge<'s>(
    plan: &Plan,
    state: &'s State,
    step: StepId,
    scratch: &mut Scratch<'s>,
) -> Option<Reason> {
    let files = &state.files;
    let Some(record) = state.records.get(plan.steps[step].key) else { return Some(Reason::New) };
    if !record.stage.has_outputs() {
        return Some(Reason::Unfinished);
    }
    if plan.steps[step].tool.is_none() && plan.recipe(step).function.is_none() {
        return Some(Reason::NoTool);
    }
    let differs = |version: &&Version| {
        version.mark == Mark::UNKNOWN || files.state(version.file).mark() != version.mark
    };
    let is_gone = |version: &Version| files.state(version.file).mark() == Mark::ABSENT;
    let input = || {
        record.inputs().iter().chain(record.reads()).find(differs).map(|input| match input.file {
            file if is_gone(input) => Reason::Removed(file),
            file if Some(file) == plan.steps[step].tool => Reason::Tool(file),
            file => Reason::Changed(file),
        })
    };
    let output = || {
        record.outputs().iter().find(differs).map(|output| match output.file {
            file if is_gone(output) => Reason::OutputMissing(file),
            file => Reason::OutputAltered(file),
        })
    };
    other_inputs(plan.inputs(step), record)
        .or_else(|| {
            (plan.command(files, step, scratch) != record.command).then_some(Reason::Command)
        })
        .or_else(input)
        .or_else(output)
        .or_else(|| (record.stage == Stage::Disturbed).then_some(Reason::Disturbed))
}

/// Their order does not count, and nor does declaring a file that the depfile had named.
fn other_inputs(inputs: &[FileId], record: &Record) -> Option<Reason> {
    if inputs.iter().eq(record.inputs().iter().map(|input| &input.file)) {
        return None;
    }
    let read = record.inputs().iter().chain(record.reads());
    let before: HashMap<_, _> = read.map(|input| (input.file, input.mark)).collect();
    let now: HashSet<_> = inputs.iter().collect();
    let added = inputs.iter().find(|input| !before.contains_key(input));
    let dropped = record.inputs().iter().find(|input| !now.contains(&input.file));
    added.map(|&file| Reason::Added(file)).or(dropped.map(|input| Reason::Dropped(input.file)))
}

impl Reason {
    pub fn text(self, files: &Files) -> String {
        let (before, file, after) = match self {
            Self::New => ("it has not been baked", None, ""),
            Self::Unfinished => ("its last run did not finish", None, ""),
            Self::NoTool => ("its tool is not on the PATH", None, ""),
            Self::Command => ("its command, its settings or its environment changed", None, ""),
            Self::Disturbed => ("a file that it read changed while it last ran", None, ""),
            Self::Reordered => ("it last read the output of a step that now follows it", None, ""),
            Self::Forced => ("it was forced", None, ""),
            Self::Unchecked => ("it has read files that its rule may not declare", None, ""),
            Self::Changed(file)
                if files.path(file).ends_with('/') && !files.path(file).ends_with(LINK) =>
            {
                ("the names in ", Some(file), " changed")
            }
            Self::Tool(file) => ("its tool ", Some(file), " changed"),
            Self::Changed(file) => ("", Some(file), " changed"),
            Self::Removed(file) => ("", Some(file), " is gone"),
            Self::Added(file) => ("", Some(file), " is a new input"),
            Self::Dropped(file) => ("", Some(file), " is no longer an input"),
            Self::OutputMissing(file) => ("its output ", Some(file), " is missing"),
            Self::OutputAltered(file) => ("its output ", Some(file), " was altered"),
        };
        [before, file.map_or("", |file| files.path(file).trim_end_matches(LINK)), after].concat()
    }
}
