//! Bringing one step up to date.

pub(super) mod depfile;
mod function;
mod gate;
mod process;
mod report;
mod site;
mod task;
mod witness;

use std::time::Duration;

pub use function::Call;
pub(super) use gate::Gate;
pub(super) use process::Local;
pub(super) use report::Report;
pub(crate) use report::Reported;
use serde::Serialize;
#[cfg(feature = "remote")]
pub(super) use site::project_path;
pub(super) use site::{Stranger, create_output};
pub(super) use task::{Done, Shop};

use super::cache::Cache;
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

    /// Whether it may read files that are not among its inputs, and say so.
    #[cfg(feature = "remote")]
    pub fn reads_more(&self) -> bool {
        self.depfile.is_some() || self.tool.is_none()
    }

    /// The first file that it must write and that is not among these.
    #[cfg(feature = "remote")]
    pub fn lacking(&self, files: &[Input]) -> Option<&String> {
        self.outputs.iter().find(|output| files.iter().all(|file| file.path != **output))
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

fn timed_out(limit: Duration) -> String {
    format!("timed out after {} s", limit.as_secs_f64())
}

/// Other machines, which keep results and run commands.
pub(crate) trait Farm: Cache {
    /// How many steps may wait for it at once.
    fn jobs(&self) -> usize;

    /// None if it can't be done there.
    fn execute(&self, action: &Action) -> Option<Job>;

    /// A step that failed there has succeeded here.
    fn ran_here(&self, rule: &str, step: &str, why: &str);
}

/// How a command ended on a [`Farm`].
#[cfg_attr(not(feature = "remote"), expect(dead_code))]
pub(crate) enum Job {
    /// Its outputs are in place, and `reads` are what else its depfile named.
    Made {
        reads: Vec<String>,
        log: Vec<u8>,
        is_cached: bool,
    },
    /// Says how. It may have lacked a file that it would have here.
    Failed(String),
    TimedOut,
}
