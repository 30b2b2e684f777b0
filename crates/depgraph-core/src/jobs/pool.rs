//! A small thread pool, for programs that have no job system.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{fmt, format, io, vec::Vec};

use super::{Job, JobSystem};

/// How long an idle thread stays awake: it bridges the gaps within a frame, not those between.
const LINGER: Duration = Duration::from_micros(500);

/// The built-in [`JobSystem`]. Dropping it ends its threads; share one through an `Arc`.
pub struct Pool {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
    epoch: Instant,
}

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    filled: Condvar,
    /// The queue's length, for idle threads to poll without the mutex.
    queued: AtomicUsize,
}

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Job>,
    sleepers: usize,
    closing: bool,
}

impl Pool {
    /// A pool of `workers`, counting the thread that runs the frame; 0 means one for each core.
    pub fn new(workers: usize) -> io::Result<Self> {
        let cores = || thread::available_parallelism().map_or(1, usize::from);
        let workers = if workers == 0 { cores() } else { workers.min(super::workers::MAX_WORKERS) };
        let mut pool = Self { shared: Arc::default(), threads: Vec::new(), epoch: Instant::now() };
        pool.shared.lock().jobs.reserve(4 * workers);
        // Waiting for the threads to start keeps their start-up out of the first frames.
        let started = Arc::new(AtomicUsize::new(1));
        for index in 1..workers {
            let (shared, started) = (Arc::clone(&pool.shared), Arc::clone(&started));
            pool.threads.push(thread::Builder::new().name(format!("depgraph-{index}")).spawn(
                move || {
                    started.fetch_add(1, Relaxed);
                    while let Some(job) = shared.next_job() {
                        job.run();
                    }
                },
            )?);
        }
        while started.load(Relaxed) < workers {
            thread::yield_now();
        }
        Ok(pool)
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_empty_after_a_pause(&self) -> bool {
        std::hint::spin_loop();
        self.queued.load(Relaxed) == 0
    }

    fn next_job(&self) -> Option<Job> {
        // It mostly pauses, since yielding and reading the clock slow the other thread of its core.
        let since = Instant::now();
        while (0..256).all(|_| self.is_empty_after_a_pause()) && since.elapsed() < LINGER {
            thread::yield_now();
        }
        let mut queue = self.lock();
        while queue.jobs.is_empty() && !queue.closing {
            queue.sleepers += 1;
            queue = self.filled.wait(queue).unwrap_or_else(PoisonError::into_inner);
            queue.sleepers -= 1;
        }
        let job = queue.jobs.pop_front();
        self.queued.store(queue.jobs.len(), Relaxed);
        job
    }
}

impl JobSystem for Pool {
    fn workers(&self) -> usize {
        self.threads.len() + 1
    }

    fn offer(&self, job: Job) {
        let mut queue = self.shared.lock();
        queue.jobs.push_back(job);
        let (queued, has_sleepers) = (queue.jobs.len(), queue.sleepers > 0);
        drop(queue);
        // After unlocking, so that a polling thread does not run straight into the mutex.
        self.shared.queued.store(queued, Relaxed);
        if has_sleepers {
            self.shared.filled.notify_one();
        }
    }

    fn now(&self) -> Option<u64> {
        Some(self.epoch.elapsed().as_nanos() as u64)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.shared.lock().closing = true;
        self.shared.filled.notify_all();
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
    }
}

impl fmt::Debug for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pool").field(&self.workers()).finish()
    }
}
