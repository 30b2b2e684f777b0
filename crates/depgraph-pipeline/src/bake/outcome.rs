//! What a bake tells its caller.

use serde::Serialize;

use crate::base::Progress;

/// Hears of a bake as it goes, from any thread. `()` is the silent one.
pub trait Observer: Progress {
    /// A step that was out of date has ended, or in a dry run would start.
    fn step(&self, outcome: &Outcome) {
        let _ = outcome;
    }
}

impl Observer for () {}

/// How one step ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Its rule, its source unless it gathers, and its variant: `texture art/a.png [quality=hd]`.
    pub step: String,
    /// What became of it.
    pub status: Status,
    /// Which change made it out of date.
    pub reason: String,
    /// Why it failed, if it did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Its command's arguments; none for a function.
    pub command: Vec<String>,
    /// All that it printed.
    pub log: String,
}

/// What became of a step that was out of date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// It ran, or in a dry run would.
    Ran,
    /// Its outputs came from a cache.
    Cached,
    /// It failed, and its outputs are gone.
    Failed,
}

/// What became of a bake's steps, as counts.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Baked {
    /// Ran and succeeded. In a dry run: are out of date, or depend on one that is.
    pub ran: usize,
    /// Took their outputs from a cache.
    pub cached: usize,
    /// Were up to date.
    pub fresh: usize,
    /// Failed.
    pub failed: usize,
    /// Were not reached, because of a failure or a [`Stop`](super::Stop).
    pub skipped: usize,
    /// Of those that ran or were cached: came from a server.
    pub remote: usize,
}

impl Baked {
    /// The counts of both, where the later bake has looked at all the steps of this one.
    pub(crate) fn followed_by(self, later: Self) -> Self {
        let fresh = later.fresh.saturating_sub(self.ran + self.cached);
        Self {
            ran: self.ran + later.ran,
            cached: self.cached + later.cached,
            remote: self.remote + later.remote,
            fresh,
            ..later
        }
    }
}
