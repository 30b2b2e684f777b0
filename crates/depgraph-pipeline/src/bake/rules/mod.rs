//! Rules, as written and as ready to use.

mod recipe;
mod template;
mod tool;

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

pub(super) use recipe::{Input, Recipe, compile};
use serde::{Deserialize, Deserializer, de::Error as _};
pub(super) use template::Values;

use super::Call;

pub(super) type Function =
    Arc<dyn Fn(&mut Call) -> Result<(), Box<dyn Error + Send + Sync>> + Send + Sync>;

/// How to make outputs from sources: a `[[rule]]` of `depgraph.toml`, whose keys and placeholders
/// the methods share. It is checked when a bake starts.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct Rule {
    name: String,
    sources: Vec<String>,
    #[serde(default)]
    outputs: Vec<String>,
    command: Vec<String>,
    #[serde(default)]
    inputs: Vec<String>,
    depfile: Option<String>,
    #[serde(default)]
    gather: bool,
    #[serde(default)]
    variants: Vec<String>,
    out_dir: Option<String>,
    report: Option<String>,
    #[serde(default, deserialize_with = "seconds")]
    timeout: Option<Duration>,
    #[serde(default)]
    local: bool,
    scan: Option<bool>,
    #[serde(skip)]
    function: Option<(String, Function)>,
}

impl Rule {
    /// A rule that runs a program, with no shell.
    pub fn command(name: &str, arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let command = arguments.into_iter().map(Into::into).collect();
        Self { name: name.to_owned(), command, ..Self::default() }
    }

    /// A rule that calls a function in this process, on any thread.
    ///
    /// `version` stands for its code and its settings: change it when they change.
    pub fn function(
        name: &str,
        version: &str,
        function: impl Fn(&mut Call) -> Result<(), Box<dyn Error + Send + Sync>> + Send + Sync + 'static,
    ) -> Self {
        let function = Some((version.to_owned(), Arc::new(function) as Function));
        Self { name: name.to_owned(), function, ..Self::default() }
    }

    /// Adds a path or a pattern of sources.
    pub fn source(mut self, pattern: &str) -> Self {
        self.sources.push(pattern.to_owned());
        self
    }

    /// Adds a file that each step must write.
    pub fn output(mut self, path: &str) -> Self {
        self.outputs.push(path.to_owned());
        self
    }

    /// Adds a path or a pattern of files that each step reads besides its source.
    pub fn input(mut self, pattern: &str) -> Self {
        self.inputs.push(pattern.to_owned());
        self
    }

    /// Where a step lists what it read, in Make's syntax.
    pub fn depfile(self, path: &str) -> Self {
        Self { depfile: Some(path.to_owned()), ..self }
    }

    /// Makes one step of all the sources.
    pub fn gather(self) -> Self {
        Self { gather: true, ..self }
    }

    /// Makes a step for each value that `[variants]` gives the key.
    pub fn variant(mut self, key: &str) -> Self {
        self.variants.push(key.to_owned());
        self
    }

    /// A step's own folder, for outputs that are known only after it has run.
    pub fn out_dir(self, path: &str) -> Self {
        Self { out_dir: Some(path.to_owned()), ..self }
    }

    /// Where a step lists its outputs and what they need at run time, as JSON.
    pub fn report(self, path: &str) -> Self {
        Self { report: Some(path.to_owned()), ..self }
    }

    /// Whether what its sources refer to counts as input, as it does at first.
    pub fn scan(self, is_on: bool) -> Self {
        Self { scan: Some(is_on), ..self }
    }

    /// Keeps its steps from any server, as suits those that are quicker than a round trip.
    pub fn local(self) -> Self {
        Self { local: true, ..self }
    }

    /// How long a command may take. A function is never cut short.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }
}

fn seconds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Duration>, D::Error> {
    let refusal = || D::Error::custom("`timeout` is a number of seconds, above 0");
    let seconds = f64::deserialize(deserializer).map_err(|_| refusal())?;
    let timeout = Duration::try_from_secs_f64(seconds).ok().filter(|timeout| !timeout.is_zero());
    timeout.map(Some).ok_or_else(refusal)
}
