//! Running jobs on rayon.

use std::{sync::Arc, time::Instant};

use super::{Job, JobSystem};

/// A [`JobSystem`] on a rayon pool. Rayon allocates a few bytes for each job that it is offered.
#[derive(Clone, Debug)]
pub struct Rayon {
    pool: Option<Arc<rayon::ThreadPool>>,
    epoch: Instant,
}

impl Rayon {
    /// On the global pool, or on the pool inside which the frame is run.
    pub fn global() -> Self {
        Self { pool: None, epoch: Instant::now() }
    }

    /// On a pool of your own.
    pub fn new(pool: Arc<rayon::ThreadPool>) -> Self {
        Self { pool: Some(pool), epoch: Instant::now() }
    }
}

impl JobSystem for Rayon {
    fn workers(&self) -> usize {
        self.pool
            .as_ref()
            .map_or_else(rayon::current_num_threads, |pool| pool.current_num_threads())
    }

    fn offer(&self, job: Job) {
        match &self.pool {
            Some(pool) => pool.spawn(|| job.run()),
            None => rayon::spawn(|| job.run()),
        }
    }

    fn now(&self) -> Option<u64> {
        Some(self.epoch.elapsed().as_nanos() as u64)
    }
}
