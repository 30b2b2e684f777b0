//! When threads pay. Nothing here affects which nodes run, or their results.

use super::batch::{Batch, MAX_NODES};
use crate::plan::NodeTime;

/// From this cost on, a node is started as soon as its inputs finish, not with its level.
const COSTLY_NS: u64 = 10_000;
/// A level that costs less than this stays on one worker.
const WORTH_SHARING_NS: u64 = 40_000;
/// A shared level is not cut finer than this.
const GRAIN_NS: u64 = 4_000;
/// The guess for a node with no hint, until the clock says otherwise.
const UNKNOWN_NS: u32 = 20;
/// Work that is too small to time in every frame is timed in one frame of this many.
const SAMPLING: usize = 64;
/// One slow batch is likelier to be an interrupt than a costly node. After this many frames in a
/// row with one, a level's nodes are timed one by one.
const SLOW_FRAMES: u8 = 2;
/// A new level up to this size is timed node by node at once. In a larger one that would show.
const FEW: usize = 256;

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
pub(super) struct Batching {
    /// The fewest nodes worth handing to another worker; `None` if the level is not.
    pub grain: Option<usize>,
    pub timing: Timing,
    /// What the level's timed batches have come to so far.
    nodes: u64,
    elapsed: u64,
    had_slow_batch: bool,
}

impl Batching {
    /// `counter` varies by frame and level, and is `None` when there is no clock.
    #[inline]
    pub fn choose(
        time: NodeTime,
        nodes: usize,
        guess: impl FnOnce() -> u32,
        counter: Option<usize>,
    ) -> Self {
        let node_ns = u64::from(if time.node_ns != 0 { time.node_ns } else { guess() });
        let (total_ns, is_new) = (node_ns * nodes as u64, time.node_ns == 0);
        let timing = match counter {
            None => Timing::Off,
            Some(_)
                if is_new && nodes <= FEW
                    || time.slow_frames >= SLOW_FRAMES
                    || is_costly(node_ns * 4) =>
            {
                Timing::Each
            }
            Some(counter)
                if total_ns >= GRAIN_NS || time.slow_frames > 0 || counter % SAMPLING == 0 =>
            {
                Timing::Whole
            }
            Some(_) => Timing::Off,
        };
        let grain = (total_ns >= WORTH_SHARING_NS).then(|| GRAIN_NS.div_ceil(node_ns) as usize);
        Self { grain, timing, ..Self::default() }
    }

    /// Whether this level is neither timed nor spread, and [`choose`](Self::choose) would say the
    /// same of the next level. On a deep chain, choosing anew would cost as much as the node.
    #[inline]
    pub fn suits_again(&self, time: NodeTime, nodes: usize, counter: Option<usize>) -> bool {
        let total_ns = u64::from(time.node_ns) * nodes as u64;
        (self.timing, self.grain, time.slow_frames) == (Timing::Off, None, 0)
            && (1..GRAIN_NS.min(COSTLY_NS / 4)).contains(&total_ns)
            && counter.is_none_or(|counter| counter % SAMPLING != 0)
    }

    /// Takes note of a timed batch.
    pub fn record(&mut self, time: NodeTime, batch: &Batch) {
        let cheap =
            batch.runs().iter().map(|run| u64::from((run.nodes & !run.costly).count_ones()));
        let nodes: u64 = cheap.sum();
        let expected = nodes * u64::from(if time.node_ns != 0 { time.node_ns } else { UNKNOWN_NS });
        if batch.timing == Timing::Whole && batch.elapsed > 2 * expected + COSTLY_NS {
            self.had_slow_batch = true;
        } else {
            (self.nodes, self.elapsed) = (self.nodes + nodes, self.elapsed + batch.elapsed);
        }
    }

    /// Folds a whole level's batches into its [`NodeTime`]. One by one, a short batch would count for
    /// too much.
    pub fn learn(&self, time: &mut NodeTime) {
        time.slow_frames = if self.had_slow_batch { time.slow_frames + 1 } else { 0 };
        if let Some(measured) = self.elapsed.checked_div(self.nodes) {
            let known = u64::from(time.node_ns);
            // Noise only adds, so a lower figure is believed at once.
            let blended =
                if known == 0 { measured } else { measured.min(known.midpoint(measured + 1)) };
            time.node_ns = blended.clamp(1, COSTLY_NS) as u32;
        }
    }

    /// Batches shrink towards the end of a level, so that the workers finish together.
    pub fn batch_size(&self, nodes_left: usize, workers: usize) -> usize {
        self.grain.map_or(MAX_NODES, |grain| (nodes_left / (2 * workers)).max(grain).min(MAX_NODES))
    }
}

/// The mean of the first few hints.
pub(super) fn typical(hints: impl Iterator<Item = u32>) -> u32 {
    let guesses =
        hints.take(8).map(|hint| if hint == 0 { UNKNOWN_NS } else { hint.min(COSTLY_NS as u32) });
    let (sum, count) = guesses.fold((0, 0), |(sum, count), ns| (sum + ns, count + 1));
    sum.checked_div(count).unwrap_or(UNKNOWN_NS)
}
