//! Bringing one step up to date.

mod depfile;
mod function;
mod process;
mod report;
mod site;
mod task;
mod witness;

use std::time::Duration;

pub use function::Call;
pub(super) use process::Local;
pub(super) use report::Report;
pub(crate) use report::Reported;
use serde::Serialize;
pub(super) use task::{Done, Shop};

use super::digest::{Content, Digest};
use crate::path;

/// All that a step is told. Paths are from the project's folder; an input's may be absolute.
#[derive(Clone, Debug)]
pub(crate) struct Action {
    /// For a function: its rule's name and version, its variant and its sources.
    pub arguments: Vec<String>,
    /// The file that the first argument names. None for a function.
    pub tool: Option<Input>,
    /// By path. The tool is among them if it is inside the project.
    pub inputs: Vec<Input>,
    /// The files that it must write: its outputs, then its report.
    pub outputs: Vec<String>,
    pub out_dir: Option<String>,
    pub depfile: Option<String>,
    pub timeout: Option<Duration>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
pub(crate) struct Input {
    pub path: String,
    pub content: Content,
}

impl Action {
    /// Equal for actions that give the same outputs, as long as their depfiles' inputs are equal.
    pub fn key(&self) -> Digest {
        let inputs: Vec<_> = self.inputs.iter().map(|it| (&it.path, it.content.digest)).collect();
        let tool = self.tool.as_ref().map(|tool| tool.content.digest);
        let all = (&self.arguments, tool, inputs, &self.outputs, &self.out_dir, &self.depfile);
        Digest::of(&postcard::to_allocvec(&all).expect("strings and lists can be serialized"))
    }

    /// Whether a path is one that it may write.
    pub fn may_write(&self, path: &str) -> bool {
        let is_plain = || path.split(['/', '\\']).all(|part| !matches!(part, "" | "." | ".."));
        self.outputs.iter().any(|output| output == path)
            || self.out_dir.as_ref().is_some_and(|it| path::below(path, it).is_some() && is_plain())
    }
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    Success,
    /// Says how, as in "exited with status 3".
    Failure(String),
    /// The bake was stopped.
    Stopped,
}

/// Runs commands. The old outputs are gone, and the folders for the new ones are there.
pub(crate) trait Runner: Sync {
    /// Leaves the outputs and the depfile in place, and appends what was printed to `log`.
    fn run(&self, action: &Action, log: &mut Vec<u8>) -> Exit;
}
