//! When threads pay. Nothing here affects which nodes run, or their results.

use super::batch::{Batch, MAX_NODES};
use crate::plan::Pace;

/// From this cost on, a node is started as soon as its inputs finish, not with its level.
const COSTLY_NS: u64 = 10_000;
/// A level that costs less than this stays on one worker.
const WORTH_SHARING_NS: u64 = 40_000;
/// A shared level is not cut finer than this.
const GRAIN_NS: u64 = 4_000;
/// The guess for a node with no hint, until the clock says otherwise.
const UNKNOWN_NS: u32 = 20;
/// Work that is too small to time in every frame is timed in one frame of this many.
const SAMPLING: usize = 16;

pub(crate) fn is_costly(ns: u64) -> bool {
    ns >= COSTLY_NS
}

/// A node must fall well below the threshold to be cheap again, so that noise does not flip it.
pub(super) fn stays_costly(ns: u64) -> bool {
    is_costly(ns.saturating_mul(2))
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Timing {
    #[default]
    Off,
    Whole,
    Each,
}

/// How to run the cheap nodes of one level.
#[derive(Clone, Copy, Default)]
pub(super) struct Share {
    /// The fewest nodes worth handing to another worker; `None` if the level is not.
    pub grain: Option<usize>,
    pub timing: Timing,
}

impl Share {
    /// `beat` varies by frame and level, and is `None` when there is no clock.
    #[inline]
    pub fn choose(
        pace: &mut Pace,
        nodes: usize,
        hints: impl Iterator<Item = u32>,
        beat: Option<usize>,
    ) -> Self {
        let node_ns = u64::from(if pace.node_ns != 0 { pace.node_ns } else { typical(hints) });
        let total_ns = node_ns * nodes as u64;
        let timing = match beat {
            None => Timing::Off,
            Some(_) if pace.node_ns == 0 || pace.suspect || is_costly(node_ns * 4) => Timing::Each,
            Some(beat) if total_ns >= GRAIN_NS || beat % SAMPLING == 0 => Timing::Whole,
            Some(_) => Timing::Off,
        };
        pace.suspect = false;
        let grain = (total_ns >= WORTH_SHARING_NS).then(|| GRAIN_NS.div_ceil(node_ns) as usize);
        Self { grain, timing }
    }

    /// Batches shrink towards the end of a level, so that the workers finish together.
    pub fn batch_size(self, nodes_left: usize, workers: usize) -> usize {
        self.grain.map_or(MAX_NODES, |grain| (nodes_left / (2 * workers)).max(grain).min(MAX_NODES))
    }
}

fn typical(hints: impl Iterator<Item = u32>) -> u32 {
    let guesses =
        hints.take(8).map(|hint| if hint == 0 { UNKNOWN_NS } else { hint.min(COSTLY_NS as u32) });
    let (sum, count) = guesses.fold((0, 0), |(sum, count), ns| (sum + ns, count + 1));
    sum.checked_div(count).unwrap_or(UNKNOWN_NS)
}

/// Folds a timed batch into its level's pace.
pub(super) fn learn(pace: &mut Pace, batch: &Batch) {
    let cheap = batch.runs().iter().map(|run| u64::from((run.nodes & !run.costly).count_ones()));
    let (nodes, known) = (cheap.sum::<u64>(), u64::from(pace.node_ns));
    if batch.timing == Timing::Whole && batch.elapsed > 2 * known * nodes + COSTLY_NS {
        pace.suspect = true;
    } else if let Some(measured) = batch.elapsed.checked_div(nodes) {
        let blended = if known == 0 { measured } else { (known + measured).div_ceil(2) };
        pace.node_ns = blended.clamp(1, COSTLY_NS) as u32;
    }
}
