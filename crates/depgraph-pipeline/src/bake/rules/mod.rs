//! Rules, as written and as ready to use.

mod environment;
mod recipe;
mod template;
mod tool;

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use environment::Environment;
pub(crate) use recipe::Recipe;
pub(super) use recipe::{Input, compile};
pub(super) use template::Values;
pub(super) use tool::locate;

use super::Call;
use crate::config::RuleEntry;

pub(super) type Function =
    Arc<dyn Fn(&mut Call) -> Result<(), Box<dyn Error + Send + Sync>> + Send + Sync>;

/// How to make outputs from sources: a `[[rule]]` of `depgraph.toml`, whose keys and placeholders
/// the methods share. It is checked when a bake starts.
#[derive(Clone)]
#[must_use]
pub struct Rule {
    entry: RuleEntry,
    function: Option<Function>,
}

impl Rule {
    /// A rule that runs a program, with no shell.
    pub fn command(name: &str, arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let command = arguments.into_iter().map(Into::into).collect();
        Self {
            entry: RuleEntry { name: name.to_owned(), command, ..RuleEntry::default() },
            function: None,
        }
    }

    /// A rule that calls a function in this process, on any thread.
    ///
    /// `version` stands for its code and its settings: change it when they change.
    pub fn function(
        name: &str,
        version: &str,
        function: impl Fn(&mut Call) -> Result<(), Box<dyn Error + Send + Sync>> + Send + Sync + 'static,
    ) -> Self {
        Self { function: Some(Arc::new(function)), ..Self::command(name, [name]).version(version) }
    }

    /// Adds a path or a pattern of sources.
    pub fn source(mut self, pattern: &str) -> Self {
        self.entry.sources.push(pattern.to_owned());
        self
    }

    /// Adds a file that each step must write.
    pub fn output(mut self, path: &str) -> Self {
        self.entry.outputs.push(path.to_owned());
        self
    }

    /// Adds a path or a pattern of files that each step reads besides its source.
    pub fn input(mut self, pattern: &str) -> Self {
        self.entry.inputs.push(pattern.to_owned());
        self
    }

    /// Where a step lists what it read, in Make's syntax.
    pub fn depfile(mut self, path: &str) -> Self {
        self.entry.depfile = Some(path.to_owned());
        self
    }

    /// Makes one step of all the sources.
    pub fn gather(mut self) -> Self {
        self.entry.gather = true;
        self
    }

    /// Makes a step for each value that `[variants]` gives the key.
    pub fn variant(mut self, key: &str) -> Self {
        self.entry.variants.push(key.to_owned());
        self
    }

    /// A step's own folder, for outputs that are known only after it has run.
    pub fn out_dir(mut self, path: &str) -> Self {
        self.entry.out_dir = Some(path.to_owned());
        self
    }

    /// Where a step lists its outputs and what they need at run time, as JSON.
    pub fn report(mut self, path: &str) -> Self {
        self.entry.report = Some(path.to_owned());
        self
    }

    /// Whether what its sources refer to counts as input, as it does at first.
    pub fn scan(mut self, is_on: bool) -> Self {
        self.entry.scan = Some(is_on);
        self
    }

    /// Keeps its steps from any server, as suits those that are quicker than a round trip.
    pub fn local(mut self) -> Self {
        self.entry.local = true;
        self
    }

    /// Its steps run again when this changes.
    pub fn version(mut self, version: &str) -> Self {
        version.clone_into(&mut self.entry.version);
        self
    }

    /// Adds a variable to a command's environment.
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.entry.env.insert(name.to_owned(), value.to_owned());
        self
    }

    /// Passes a variable of this process on to a command.
    pub fn pass_env(mut self, name: &str) -> Self {
        self.entry.pass_env.push(name.to_owned());
        self
    }

    /// The output that takes what a command prints.
    pub fn stdout(mut self, path: &str) -> Self {
        self.entry.stdout = Some(path.to_owned());
        self
    }

    /// Adds a path or a pattern of files that do not affect the outputs, such as a tool's log.
    pub fn scratch(mut self, pattern: &str) -> Self {
        self.entry.scratch.push(pattern.to_owned());
        self
    }

    /// Has its steps write to their outputs' real paths.
    pub fn in_place(mut self) -> Self {
        self.entry.in_place = true;
        self
    }

    /// Whether what a command reads is observed where that is possible, as it is at first.
    pub fn observe(mut self, is_on: bool) -> Self {
        self.entry.observe = Some(is_on);
        self
    }

    /// Vouches that it declares all that its steps read, so that unobserved results may be shared.
    pub fn inputs_complete(mut self) -> Self {
        self.entry.inputs_complete = true;
        self
    }

    /// How long a command may take. A function is never cut short.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.entry.timeout = Some(timeout);
        self
    }
}
