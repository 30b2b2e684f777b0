//! The workers' side: what each notes while its nodes run.

use alloc::{boxed::Box, vec::Vec};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::Notes;
use crate::base::{Node, RunId, contain};
use crate::data::Record;
use crate::exec::Outcome;
use crate::jobs::Workers;
use crate::storage::{Lock, Vertex};

/// An engine's own profiler, which hears of each run on the worker that makes it.
///
/// The library's own work, such as a scene's checkpoint, has a null node and the scene's name.
pub trait Profiler: Send + Sync + 'static {
    /// Just before the node runs.
    fn begin(&self, node: Node, name: &str, worker: usize);
    /// Just after it, also if it has failed.
    fn end(&self, node: Node, name: &str, worker: usize);
}

#[derive(Clone, Copy)]
pub(crate) struct FinishedRun {
    pub run_id: RunId,
    pub worker: u32,
    pub start_ns: u64,
    pub end_ns: u64,
    pub outcome: Outcome,
}

/// Each has a cache line of its own, and a lock that is hardly ever contended.
#[derive(Default)]
#[repr(align(128))]
struct Log {
    runs: Lock<Vec<FinishedRun>>,
    notes: Lock<Notes>,
}

#[derive(Default)]
pub(crate) struct Probe {
    pub profiler: Option<Box<dyn Profiler>>,
    is_recording: bool,
    is_auditing: bool,
    run_ids: AtomicUsize,
    logs: Vec<Log>,
    #[cfg(feature = "std")]
    epoch: Option<std::time::Instant>,
}

impl Probe {
    #[inline]
    pub fn is_on(&self) -> bool {
        self.is_recording || self.is_auditing || self.profiler.is_some()
    }

    pub fn configure(&mut self, is_recording: bool, is_auditing: bool) {
        (self.is_recording, self.is_auditing) = (is_recording, is_auditing);
    }

    pub fn fit(&mut self, workers: usize) {
        self.logs.resize_with(workers, Log::default);
        // The browser's WebAssembly has `Instant`, but asking it panics.
        #[cfg(all(feature = "std", not(all(target_family = "wasm", target_os = "unknown"))))]
        self.epoch.get_or_insert_with(std::time::Instant::now);
    }

    /// The system's clock, or else the job system's.
    pub fn now(&self, workers: &Workers) -> u64 {
        if !self.is_recording {
            return 0;
        }
        #[cfg(feature = "std")]
        if let Some(epoch) = self.epoch {
            return epoch.elapsed().as_nanos() as u64;
        }
        workers.now().unwrap_or(0)
    }

    /// Calls `body` as a run of the node, which gets a [`RunId`] under the audit.
    #[inline]
    pub fn watch(
        &self,
        (vertex, record): (Vertex, &Record),
        (worker, workers): (usize, &Workers),
        body: impl FnOnce(Option<RunId>) -> Outcome,
    ) -> Outcome {
        let tell = |call: fn(&dyn Profiler, Node, &str, usize)| {
            if let Some(profiler) = &self.profiler {
                let _ = contain(|| call(&**profiler, Node(record.handle), &record.name, worker));
            }
        };
        let number = if self.is_auditing { self.run_ids.fetch_add(1, Relaxed) + 1 } else { 0 };
        let run_id = RunId { number, vertex };
        tell(|profiler, node, name, worker| profiler.begin(node, name, worker));
        let start_ns = self.now(workers);
        let outcome = body(self.is_auditing.then_some(run_id));
        let run = FinishedRun {
            run_id,
            worker: worker as u32,
            start_ns,
            end_ns: self.now(workers),
            outcome,
        };
        tell(|profiler, node, name, worker| profiler.end(node, name, worker));
        if self.is_recording || self.is_auditing {
            self.logs[worker].runs.with(|runs| runs.push(run));
        }
        outcome
    }

    pub fn note(&self, worker: usize, add: impl FnOnce(&mut Notes)) {
        self.logs[worker].notes.with(add);
    }

    pub fn drain_runs(&self, mut each: impl FnMut(FinishedRun)) {
        self.logs.iter().for_each(|log| log.runs.with(|runs| runs.drain(..).for_each(&mut each)));
    }

    pub fn drain_notes(&self, into: &mut Notes) {
        self.logs.iter().for_each(|log| log.notes.with(|notes| into.append(notes)));
    }
}
