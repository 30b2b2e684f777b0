//! What to bake, and how. None of it affects what an output holds.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use depgraph_assets::Variant;

/// The settings of one bake.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// How many steps may run at once on this machine; 0 means one for each core.
    pub jobs: usize,
    /// After a failure, still runs what does not depend on it.
    pub keep_going: bool,
    /// Only tells which steps would run, and changes nothing.
    pub dry_run: bool,
    /// Neither reads the local cache nor fills it.
    pub no_cache: bool,
    /// Runs the chosen steps even if they are up to date, and replaces what the caches hold of them.
    pub force: bool,
    /// Fails a step that reads or writes a file of the project which its rule does not declare.
    pub strict: bool,
    /// Chooses the steps that take or make these paths, folders or patterns. With no choice of any
    /// kind, all steps are chosen. What a chosen step waits for is baked too.
    pub paths: Vec<String>,
    /// Chooses the steps of these rules.
    pub rules: Vec<String>,
    /// Chooses the steps that these packages need.
    pub packages: Vec<String>,
    /// Leaves out the steps of other variants.
    pub variant: Variant,
    /// How long a command may take, if its rule does not say.
    pub timeout: Option<Duration>,
    /// A server to share results and work with.
    #[cfg(feature = "remote")]
    pub remote: Option<super::Remote>,
    /// Ends the bake early.
    pub stop: Stop,
}

/// Ends a bake from another thread or a signal handler. Its clones are the same switch.
#[derive(Clone, Debug, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    /// Kills the commands that are running, and starts no more. Finished work is kept.
    pub fn request(&self) {
        self.0.store(true, Relaxed);
    }

    /// Whether [`request`](Self::request) was called.
    pub fn is_requested(&self) -> bool {
        self.0.load(Relaxed)
    }
}
