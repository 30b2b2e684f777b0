//! The hook through which an engine lends its threads.

mod board;
#[cfg(feature = "std")]
mod pool;
#[cfg(feature = "rayon")]
mod rayon;
mod workers;

use alloc::sync::Arc;
use core::fmt;

#[cfg(feature = "rayon")]
pub use self::rayon::Rayon;
pub(crate) use board::Source;
#[cfg(feature = "std")]
pub use pool::Pool;
pub use workers::Workers;

/// An engine's job system. The library starts no thread of its own.
///
/// A [`Job`] takes ready work and returns when there is none. It never blocks, and the thread that
/// called [`Graph::run`](crate::Graph::run) can finish any frame alone. So a job may be run at
/// once, on a fiber, inside another wait, late, or not at all: that changes only the speed.
/// If a method panics, the frame goes on without it.
///
/// ```
/// use depgraph_core::{Graph, Job, JobSystem};
///
/// /// Wasteful, but complete.
/// struct ThreadPerJob;
///
/// impl JobSystem for ThreadPerJob {
///     fn workers(&self) -> usize { 4 }
///     fn offer(&self, job: Job) { std::thread::spawn(|| job.run()); }
/// }
///
/// Graph::new().set_job_system(ThreadPerJob).unwrap();
/// ```
pub trait JobSystem: Send + Sync + 'static {
    /// How many threads may run nodes at once, the calling one included. It is asked once, and
    /// counts as 1 if lower and as 1,024 if higher.
    fn workers(&self) -> usize;

    /// Queues a job. Called from any worker, also while another thread is in [`wait`](Self::wait).
    fn offer(&self, job: Job);

    /// Sleeps or helps until the offered jobs have returned. It may also return at once.
    ///
    /// Called on the calling thread: at the end of a pull that offered jobs, and earlier if that
    /// thread has had nothing to do for a while.
    fn wait(&self) {}

    /// A monotonic clock in nanoseconds, by which the library learns what nodes cost. Without one
    /// it goes by [`cost`](crate::NodeBuilder::cost) hints.
    fn now(&self) -> Option<u64> {
        None
    }
}

impl<J: JobSystem + ?Sized> JobSystem for Arc<J> {
    fn workers(&self) -> usize {
        J::workers(self)
    }

    fn offer(&self, job: Job) {
        J::offer(self, job);
    }

    fn wait(&self) {
        J::wait(self);
    }

    fn now(&self) -> Option<u64> {
        J::now(self)
    }
}

/// An invitation to help with whatever is ready. Making one allocates nothing.
pub struct Job(Option<Arc<board::Board>>);

impl Job {
    /// Runs ready work until there is none.
    pub fn run(mut self) {
        if let Some(board) = self.0.take() {
            board::Board::help(&board);
        }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        if let Some(board) = self.0.take() {
            board.decline();
        }
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Job")
    }
}
