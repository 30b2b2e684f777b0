//! Watching frames for the history and the audit.
//!
//! While both are off, and the profiler too, a batch of nodes costs one more branch, and a node nothing.

use alloc::vec::Vec;

use super::{Audit, History};
use crate::edit::Model;
use crate::frame::Watcher;
use crate::jobs::Workers;
use crate::order::Random;
use crate::plan::{Group, Propagation};
use crate::record::Probe;
use crate::storage::Vertex;

#[derive(Default)]
pub(crate) struct Inspector {
    pub history: History,
    pub audit: Audit,
    pub shuffle: Option<Random>,
}

impl Inspector {
    /// After a setting has changed.
    pub fn configure(&self, model: &mut Model, probe: &mut Probe) {
        let (is_recording, is_auditing) = (self.history.is_on(), self.audit.is_on);
        probe.configure(is_recording, is_auditing);
        let (causes, departed) = (&mut model.schedule.status.causes, &mut model.removed.departed);
        *causes = is_recording.then(|| causes.take().unwrap_or_default());
        *departed = (is_recording || is_auditing).then(|| departed.take().unwrap_or_default());
    }
}

impl Watcher for Inspector {
    fn begin_frame(&mut self, model: &mut Model, probe: &mut Probe, workers: &Workers) {
        if let Some(random) = &mut self.shuffle {
            model.schedule.shuffle(random);
        }
        if probe.is_on() {
            probe.fit(workers.count());
            self.history.begin_frame(probe.now(workers));
        }
    }

    fn collect(&mut self, probe: &Probe, propagation: &mut Propagation<'_>) {
        probe.drain_runs(|run| {
            self.history.add(propagation, run);
            self.audit.add(propagation.layout, run);
        });
    }

    fn end_tick(&mut self, model: &Model, probe: &Probe, step: Vertex, group: Group) {
        self.history.note_skips(model, Some(group));
        self.audit.end_tick(model, probe, step);
    }

    fn end_pull(&mut self) {
        self.audit.pull += 1;
    }

    fn end_frame(&mut self, model: &mut Model, probe: &Probe, workers: &Workers) {
        let now = probe.now(workers);
        self.audit.end_frame(model, probe);
        let departed: Vec<_> =
            model.removed.departed.iter_mut().flat_map(|it| it.drain(..)).collect();
        self.history.end_frame(model, now, departed);
    }
}
