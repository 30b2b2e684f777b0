//! The job hook and the built-in pool.

use std::{ffi::c_void, mem::MaybeUninit, sync::Arc};

use depgraph_core::{Job, JobSystem, Pool};

use super::{dg_graph, with_graph};
use crate::boundary::*;
use crate::types::*;

/// Work that a graph offers to the engine's job system. Pass it to `dg_job_run` or to `dg_job_discard`,
/// exactly once.
pub struct dg_job {
    _opaque: (),
}

/// The built-in job system.
pub struct dg_pool {
    pool: Arc<Pool>,
}

/// The engine's job system. The library starts no thread unless it is given a `dg_pool`.
///
/// A job takes ready work and returns when there is none. It never blocks, and the thread that runs
/// the frame can finish it alone. So a job may be run at once, on a fiber, inside another wait, or
/// late: that changes only the speed. `user` must outlive the graph or scene that is given this.
#[repr(C)]
pub struct dg_job_system {
    size: usize,
    /// How many threads may run nodes at once, the calling one included. At most 1,024 are used.
    workers: usize,
    user: *mut c_void,
    /// Queues a job. Called from any worker, also while another thread is in `wait`.
    offer: Option<unsafe extern "C" fn(user: *mut c_void, job: *mut dg_job)>,
    /// Optional. Sleeps or helps until the offered jobs have returned. Called on the calling
    /// thread: at the end of a pull that offered jobs, and earlier if it has long had nothing to do.
    wait: Option<unsafe extern "C" fn(user: *mut c_void)>,
    /// Optional. A monotonic clock in nanoseconds, by which the library learns what nodes cost.
    /// Without one it goes by `cost_ns`, and takes a node with no hint to be cheap.
    now: Option<unsafe extern "C" fn(user: *mut c_void) -> u64>,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and pointers.
unsafe impl Descriptor for dg_job_system {
    const NAME: &str = "dg_job_system";
}

// SAFETY: the header says that its functions are called from any worker.
unsafe impl Send for dg_job_system {}
// SAFETY: as above.
unsafe impl Sync for dg_job_system {}

impl dg_job_system {
    /// # Safety
    /// C's promise for descriptors, and for this one's functions.
    pub(crate) unsafe fn read(desc: *const Self) -> Result<Self, Failure> {
        if desc.is_null() {
            return Ok(Self {
                size: 0,
                workers: 1,
                user: std::ptr::null_mut(),
                offer: None,
                wait: None,
                now: None,
            });
        }
        // SAFETY: the caller's promise.
        let desc = unsafe { read_descriptor(desc) }?;
        if desc.offer.is_none() != (desc.workers == 0) && desc.workers != 1 {
            return Err(Failure::invalid("a dg_job_system needs both workers and offer"));
        }
        Ok(desc)
    }
}

impl JobSystem for dg_job_system {
    fn workers(&self) -> usize {
        self.workers
    }

    fn offer(&self, job: Job) {
        if let Some(offer) = self.offer {
            // SAFETY: `read` was promised this function.
            unsafe { offer(self.user, job.into_raw().cast()) }
        }
    }

    fn wait(&self) {
        if let Some(wait) = self.wait {
            // SAFETY: `read` was promised this function.
            unsafe { wait(self.user) }
        }
    }

    fn now(&self) -> Option<u64> {
        // SAFETY: `read` was promised this function.
        self.now.map(|now| unsafe { now(self.user) })
    }
}

fn equip_graph(graph: Option<&dg_graph>, job_system: Result<impl JobSystem, Failure>) -> dg_status {
    with_graph(graph, |graph, host| {
        graph.set_job_system(job_system?)?;
        // SAFETY: this is inside the gate, and the graph has just shown that no frame is open.
        unsafe { host.workers.fit(graph.workers(), None) };
        Ok(())
    })
}

pub(crate) fn shared(pool: Option<&dg_pool>) -> Result<Arc<Pool>, Failure> {
    pool.map(|pool| Arc::clone(&pool.pool)).ok_or_else(|| Failure::invalid("the pool is null"))
}

/// Runs ready work until there is none, and frees the job. Its graph may already be gone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_job_run(job: *mut dg_job) {
    // SAFETY: the header says that a job is used once.
    unsafe { Job::from_raw(job.cast()) }.run();
}

/// Frees a job without running it, as when a job system shuts down.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_job_discard(job: *mut dg_job) {
    // SAFETY: the header says that a job is used once.
    drop(unsafe { Job::from_raw(job.cast()) });
}

/// Lends a graph the engine's threads; null for none. With every dependency declared, results are
/// the same for any number of workers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_graph_set_job_system(
    graph: Option<&dg_graph>,
    job_system: *const dg_job_system,
) -> dg_status {
    // SAFETY: C's promise for descriptors.
    equip_graph(graph, unsafe { dg_job_system::read(job_system) })
}

/// Says how many threads may run a graph's nodes at once.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_workers(
    graph: Option<&dg_graph>,
    workers: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_graph(graph, |graph, _| Ok(put(workers, graph.workers())))
}

/// Starts a pool of `workers`, counting the thread that runs the frame; 0 means one for each core.
#[unsafe(no_mangle)]
pub extern "C" fn dg_pool_create(
    workers: usize,
    pool: Option<&mut MaybeUninit<*mut dg_pool>>,
) -> dg_status {
    create(pool, || {
        let pool = apart(|| Pool::new(workers));
        let pool = pool.map_err(|error| Failure::new(DG_ERROR_LIMIT, error.to_string()))?;
        Ok(dg_pool { pool: Arc::new(pool) })
    })
}

/// Lets go of a pool. Its threads end once no graph or scene uses it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_pool_destroy(pool: *mut dg_pool) -> dg_status {
    // SAFETY: C's promise for objects.
    unsafe { destroy(pool, |_| DG_OK) }
}

/// Makes a pool the graph's job system. Any number of graphs and scenes may share one.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_set_pool(graph: Option<&dg_graph>, pool: Option<&dg_pool>) -> dg_status {
    equip_graph(graph, shared(pool))
}
