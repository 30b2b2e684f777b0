//! Bringing one step up to date.

mod attempt;
pub(super) mod depfile;
mod function;
mod gate;
mod input_check;
pub(super) mod observe;
mod output_place;
mod owner;
mod process;
mod reads;
mod report;
mod task;

use std::process::ExitStatus;
use std::time::Duration;

pub use function::Call;
pub(super) use gate::Gate;
pub(super) use input_check::LAG;
pub(super) use output_place::{STAGE, create_output, remove_staged};
pub(super) use owner::{Owner, Stranger};
pub(super) use process::Local;
#[cfg(feature = "remote")]
pub(super) use reads::project_path;
pub(super) use report::Report;
use serde::Serialize;
pub(super) use task::{Done, StepContext};

use super::cache::Cache;
use super::digest::{Content, Digest};
use super::rules::{Environment, Recipe};
use crate::base::path;

/// All that a step is told. Paths are from the project's folder; an input's may be absolute.
#[derive(Clone, Debug)]
pub(crate) struct Action {
    /// For a function: its rule's name and version, its variant and its sources.
    pub arguments: Vec<String>,
    pub environment: Environment,
    pub version: String,
    /// The file that the first argument names. None for a function.
    pub tool: Option<Input>,
    /// By path. The tool is among them if it is inside the project.
    pub inputs: Vec<Input>,
    /// The files that it must write: its outputs, then its report.
    pub outputs: Vec<String>,
    pub out_dir: Option<String>,
    pub depfile: Option<String>,
    /// The output that takes what it prints.
    pub stdout: Option<String>,
    /// The input that lists its sources.
    pub source_list: Option<String>,
    /// The prefix of its staged paths.
    pub stage: String,
    pub is_observed: bool,
    pub timeout: Option<Duration>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
pub(crate) struct Input {
    pub path: String,
    pub content: Content,
}

impl Action {
    /// Equal for actions that give the same outputs, as long as all else that they read is equal.
    pub fn key(&self) -> Digest {
        let inputs: Vec<_> = self.inputs.iter().map(|it| (&it.path, it.content.digest)).collect();
        let tool = self.tool.as_ref().map(|tool| tool.content.digest);
        let command = (&self.arguments, &self.environment, &self.version, self.is_observed);
        let all =
            (command, tool, inputs, &self.outputs, &self.out_dir, &self.depfile, &self.stdout);
        Digest::of(&postcard::to_allocvec(&all).expect("strings and lists can be serialized"))
    }

    pub fn has_input(&self, path: &str) -> bool {
        self.inputs.binary_search_by(|it| (*it.path).cmp(path)).is_ok()
    }

    pub fn staged(&self, path: &str) -> String {
        format!("{}{path}", self.stage)
    }

    /// The first file that it must write and that is not among these.
    pub fn lacking(&self, files: &[Input]) -> Option<&String> {
        self.outputs.iter().find(|output| files.iter().all(|file| file.path != **output))
    }

    /// Whether a path is one that it may write.
    pub fn may_write(&self, path: &str) -> bool {
        let is_plain = || path.split(['/', '\\']).all(|part| !matches!(part, "" | "." | ".."));
        self.outputs.iter().any(|output| output == path)
            || self.is_in_out_dir(path) && is_plain() && self.out_dir.as_deref() != Some(path)
    }

    fn is_in_out_dir(&self, path: &str) -> bool {
        self.out_dir.as_ref().is_some_and(|it| it == path || path::below(path, it).is_some())
    }

    /// Whether a path is one that it may write, or a folder on the way to one.
    fn is_own_place(&self, path: &str) -> bool {
        let mut places = self.outputs.iter().chain(&self.depfile).chain(&self.out_dir);
        self.is_in_out_dir(path) || places.any(|it| it == path || path::below(it, path).is_some())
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

impl Exit {
    fn of(status: ExitStatus) -> Self {
        match status.code() {
            Some(0) => Self::Success,
            Some(code) => Self::Failure(format!("exited with status {code}")),
            None => Self::Failure(format!("was killed by {status}")),
        }
    }
}

/// Other machines, which keep results and run commands.
pub(crate) trait Farm: Cache {
    /// How many steps may wait for it at once.
    fn jobs(&self) -> usize;

    fn has_workers(&self) -> bool;

    /// None if it can't be done there. If it `is_forced`, no result that the server has counts.
    fn execute(&self, action: &Action, recipe: &Recipe, is_forced: bool) -> Option<Job>;

    /// A step that failed there has succeeded here.
    fn ran_here(&self, rule: &str, step: &str, why: &str);
}

/// How a command ended on a [`Farm`].
#[cfg_attr(not(feature = "remote"), expect(dead_code))]
pub(crate) enum Job {
    /// Its outputs are staged, and `reads` are what else its depfile named.
    Made { reads: Vec<String>, log: Vec<u8>, is_cached: bool },
    /// Says how. It may have lacked a file or the time that it would have here.
    Failed(String),
}
