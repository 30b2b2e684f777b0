//! Watching frames: the history, the audit and the engine's profiler.
//!
//! While all are off, a batch of nodes costs one more branch, and a node nothing.

mod audit;
mod history;
mod probe;
mod snapshot;
mod why;

use alloc::vec::Vec;

use crate::capture;
use crate::model::Model;
use crate::order::Random;
use crate::plan::{Group, Propagation};
use crate::storage::Vertex;
pub(crate) use audit::{Audit, Key};
pub use audit::{Auditor, Datum, Finding, Words};
pub(crate) use history::History;
pub(crate) use probe::Probe;
pub use probe::{Profiler, RunId};
pub use why::Why;

#[derive(Default)]
pub(crate) struct Diagnostics {
    pub probe: Probe,
    pub records: Records,
    pub shuffle: Option<Random>,
}

/// What one worker at a time adds to.
#[derive(Default)]
pub(crate) struct Records {
    pub history: History,
    pub audit: Audit,
}

/// What is left of a removed vertex, for the frames and findings that name it.
#[derive(Clone)]
pub(crate) struct Departed {
    born: u64,
    handle: u64,
    group: u64,
    node: capture::Node,
}

impl Records {
    /// Takes over the runs that workers have finished. Due before the sweep hears of them.
    pub fn collect(&mut self, probe: &Probe, propagation: &mut Propagation<'_>) {
        probe.drain_runs(|run| {
            self.history.add(propagation, run);
            self.audit.add(propagation.layout, run);
        });
    }
}

impl Diagnostics {
    pub fn is_on(&self) -> bool {
        self.probe.is_on()
    }

    /// After a setting has changed.
    pub fn configure(&mut self, model: &mut Model) {
        let (is_recording, is_auditing) = (self.records.history.is_on(), self.records.audit.is_on);
        self.probe.configure(is_recording, is_auditing);
        let causes = model.schedule.status.causes.take();
        model.schedule.status.causes = is_recording.then(|| causes.unwrap_or_default());
        model.departed =
            (is_recording || is_auditing).then(|| model.departed.take().unwrap_or_default());
    }

    pub fn begin_frame(&mut self, model: &mut Model, workers: &crate::Workers) {
        if let Some(random) = &mut self.shuffle {
            model.schedule.shuffle(random);
        }
        if self.is_on() {
            self.probe.fit(workers.count());
            self.records.history.begin_frame(self.probe.now(workers));
        }
    }

    pub fn end_pull(&mut self) {
        self.records.audit.pull += 1;
    }

    /// Before its skips are cleared and its edits applied.
    pub fn end_tick(&mut self, model: &Model, step: Vertex, group: Group) {
        if self.is_on() {
            self.records.history.note_skips(model, Some(group));
            self.records.audit.end_tick(model, &self.probe, step);
        }
    }

    /// Before its skips are cleared and its edits applied.
    pub fn end_frame(&mut self, model: &mut Model, workers: &crate::Workers) {
        if self.is_on() {
            let now = self.probe.now(workers);
            self.records.audit.end_frame(model, &self.probe);
            let departed = model.departed.iter_mut().flat_map(|departed| departed.drain(..));
            let departed: Vec<_> = departed.collect();
            self.records.history.end_frame(model, now, departed);
        }
    }
}
