//! A job system as the library holds it.

use alloc::{boxed::Box, sync::Arc};
use core::{fmt, ops::Range};

use super::JobSystem;
use super::board::{Board, Body, Runner, Source};
use crate::base::panic::contain;
use crate::exec::Batch;

pub(super) const MAX_WORKERS: usize = 1024;

/// The threads that a graph and its attachments share. By default, only the calling one.
#[derive(Clone, Default)]
pub struct Workers(Option<Arc<Team>>);

struct Team {
    hook: Box<dyn JobSystem>,
    count: usize,
    has_clock: bool,
    /// Apart, so that a late job keeps the board alive but not the job system.
    board: Arc<Board>,
}

impl Workers {
    /// The workers of a job system.
    pub fn new(job_system: impl JobSystem) -> Self {
        let count = job_system.workers().clamp(1, MAX_WORKERS);
        let team = || {
            let has_clock = contain(|| job_system.now()).is_ok_and(|now| now.is_some());
            Team {
                hook: Box::new(job_system),
                count,
                has_clock,
                board: Arc::new(Board::new(count)),
            }
        };
        Self((count > 1).then(|| Arc::new(team())))
    }

    /// How many threads may work at once, the calling one included.
    pub fn count(&self) -> usize {
        self.0.as_ref().map_or(1, |team| team.count)
    }

    /// Calls `body` on the consecutive ranges of `grain` indices that make up `0..count`, on any
    /// workers, and returns when all are done. A panic in a piece goes on from here.
    pub fn parallel_for(&self, count: usize, grain: usize, body: impl Fn(Range<usize>) + Sync) {
        self.then_wait(|| self.split(count, grain, 0, &|range, _| body(range)));
    }

    pub(crate) fn split(&self, count: usize, grain: usize, worker: usize, body: &Body<'_>) {
        let grain = grain.max(1);
        match &self.0 {
            Some(team) if count > grain => {
                team.board.split(&*team.hook, count, grain, worker, body)
            }
            _ => (0..count)
                .step_by(grain)
                .for_each(|start| body(start..count.min(start.saturating_add(grain)), worker)),
        }
    }

    pub(crate) fn then_wait<R>(&self, body: impl FnOnce() -> R) -> R {
        match &self.0 {
            Some(team) => team.board.then_wait(&*team.hook, body),
            None => body(),
        }
    }

    /// These workers, or only the calling thread.
    pub(crate) fn or_alone(&self, is_alone: bool) -> &Self {
        static ALONE: Workers = Workers(None);
        if is_alone { &ALONE } else { self }
    }

    /// Asked once, since reading a clock shows in a frame of a hundred nodes.
    pub(crate) fn has_clock(&self) -> bool {
        self.0.as_ref().is_some_and(|team| team.has_clock)
    }

    pub(crate) fn now(&self) -> Option<u64> {
        self.0.as_ref().and_then(|team| contain(|| team.hook.now()).ok().flatten())
    }

    /// Runs all that `source` gives. While there is no work to spare, no lock is taken.
    #[inline]
    pub(crate) fn drive(
        &self,
        source: &mut impl Source,
        runner: &Runner<'_>,
        mut own_runner: impl FnMut(&mut Batch),
    ) {
        let mut batch = Batch::new();
        while source.take(&mut batch, true) {
            match &self.0 {
                Some(team) if source.surplus() > 0 => {
                    team.board.share(&*team.hook, source, &mut batch, (runner, &mut own_runner));
                }
                _ => {
                    own_runner(&mut batch);
                    source.finish(&batch);
                }
            }
        }
    }
}

impl PartialEq for Workers {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }
}

impl fmt::Debug for Workers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Workers").field(&self.count()).finish()
    }
}
