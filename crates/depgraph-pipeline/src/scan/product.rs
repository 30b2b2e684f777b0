//! What the steps of a bake make, as a scan needs to know it.

use depgraph_assets::Variant;
use serde::Deserialize;

use crate::config::Glob;

/// One step, as it was last baked.
pub(crate) struct Product {
    pub step: String,
    /// The path by which a bake knows it.
    pub key: String,
    /// Which rule it is of, and that rule's line in the config.
    pub rule: usize,
    pub line: u32,
    pub variant: Variant,
    pub gathers: bool,
    pub sources: Vec<String>,
    /// The other files that it has read, or is known to read.
    pub reads: Vec<String>,
    /// The words of its command, which may be files.
    pub words: Vec<String>,
    /// Its sources that look like old outputs of a rule, each with the patterns of that rule's sources.
    pub orphans: Vec<(String, Vec<Glob>)>,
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
    /// The assets that hold its outputs, which the scan finds out.
    pub assets: Vec<String>,
}

/// One output in a step's report.
#[derive(Deserialize)]
pub(crate) struct Reported {
    pub path: String,
    /// Its path, if not given.
    pub id: Option<String>,
    #[serde(default)]
    pub hard: Vec<String>,
    #[serde(default)]
    pub soft: Vec<String>,
}

impl Product {
    /// Says that it is out of date and why, if it is.
    pub fn complaint(&self) -> Option<String> {
        Some(format!("`{}` is out of date: {}", self.step, self.staleness.as_ref()?))
    }

    /// Whether only a run tells what it makes.
    pub fn is_open(&self) -> bool {
        self.report.is_some() || self.out_dir.is_some()
    }
}

/// Whether two variants agree on each key that both have.
pub(crate) fn suits(own: &Variant, chosen: &Variant) -> bool {
    own.iter().all(|(key, value)| chosen.get(key).is_none_or(|other| other == value))
}
