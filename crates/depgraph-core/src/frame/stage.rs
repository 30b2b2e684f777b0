//! Running a sweep: what the workers share, and the call of each node.

use alloc::sync::Arc;
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::effects::Effects;
use super::pulls::World;
use super::ticks::next_tick;
use super::{Context, Frame, Host, Watcher};
use crate::base::{Error, Node};
use crate::data::Call;
use crate::data::{Catalog, Moment, PartUsers, Rates, Wakes};
use crate::edit::{EditQueue, EditSender, Model, Request};
use crate::exec::{Batch, Report, Runner, Sweep};
use crate::jobs::{Source, Workers};
use crate::plan::{Group, Layout, Propagation, Schedule, Scope};
use crate::record::Probe;
use crate::storage::Vertex;

/// All that a running node can see. None of it changes during a sweep, except the queue.
pub(crate) struct Stage<'a> {
    pub layout: &'a Layout,
    pub catalog: Catalog<'a>,
    pub queue: &'a EditQueue,
    pub workers: &'a Workers,
    pub probe: &'a Probe,
    /// The root, or the fixed step that is ticking.
    pub group: Group,
    pub host: Option<(&'static Host, usize)>,
    /// Whether the sweep goes on after a stop.
    is_resumed: bool,
    pub part_users: &'a PartUsers,
    /// The number of this frame, or of this tick.
    round: u32,
    calls: &'a [Call],
    pub rates: &'a Rates,
    /// The moment of this frame or tick.
    pub now: Moment,
    pub epoch: u64,
    pub wakes: &'a Arc<Wakes>,
}

/// All that changes during a sweep. One worker at a time has it.
struct Progress<'a> {
    sweep: &'a mut Sweep,
    propagation: Propagation<'a>,
    scope: Scope<'a>,
    effects: Effects<'a>,
    /// Only while frames are watched.
    watch: Option<(&'a mut dyn Watcher, &'a Probe)>,
    #[cfg(feature = "checked")]
    borrow_states: &'a mut super::borrow_states::BorrowStates,
}

impl<W: Watcher> Frame<W> {
    /// Runs a group's sweep until it ends, or stands at a fixed step. Short of `everything`, that
    /// is over what a pull needs, or over what a tick resumes after a stop.
    pub(super) fn sweep(
        &mut self,
        model: &mut Model,
        group: Group,
        everything: bool,
        mut world: World<'_>,
    ) {
        let Model {
            schedule: Schedule { layout, status, calls, .. },
            handles,
            records,
            changes,
            accumulators,
            part_users,
            sets,
            rates,
            epoch,
            wakes,
            saves,
            ..
        } = model;
        let (catalog, queue, is_tick) =
            (Catalog { handles, records }, &self.queue, group != Group::ROOT);
        let (probe, part_users) = (&self.probe, &*part_users);
        let step = layout
            .groups
            .vertex(group)
            .and_then(|step| catalog.ticks(Node(records[step].handle)).ok());
        let round = step.map_or(rates.now[0], |ticks| ticks.total) as u32;
        let stage = Stage {
            layout,
            catalog,
            queue,
            workers: &self.workers,
            probe,
            group,
            host: self.host,
            is_resumed: self.stops[usize::from(is_tick)].is_resumed,
            part_users,
            round,
            calls,
            rates,
            now: step.map_or(rates.now, next_tick),
            epoch: *epoch,
            wakes,
        };
        let mut progress = Progress {
            sweep: &mut self.sweeps[usize::from(is_tick)],
            watch: probe.is_on().then_some((&mut self.watcher, probe)),
            propagation: Propagation { layout, status },
            #[cfg(feature = "checked")]
            borrow_states: &mut self.borrow_states,
            scope: match (is_tick, everything) {
                (false, _) => self.pulls.scope(layout, everything),
                (true, true) => Scope::All,
                (true, false) => Scope::Only(&self.resumed, i32::MAX),
            },
            effects: Effects {
                catalog,
                user_runs: Default::default(),
                part_users,
                queue,
                read: 0,
                changes,
                accumulators,
                sets,
                reach: &mut self.reach,
                group,
                stop: &mut self.stops[usize::from(is_tick)],
            },
        };
        let on_job = |batch: &mut Batch, worker| stage.run(batch, worker, None);
        self.workers
            .or_alone(saves.has_any())
            .drive(&mut progress, &on_job, |batch| stage.run(batch, 0, world.as_deref_mut()));
    }
}

impl Stage<'_> {
    fn run(&self, batch: &mut Batch, worker: usize, world: World<'_>) {
        let report = AtomicU8::new(0);
        let mut context = Context::new(self, worker, world, &report);
        if let Some((host, _)) = self.host {
            (host.begin_batch)(&mut context);
        }
        if self.probe.is_on() {
            return run_watched(batch, &mut context);
        }
        batch.run(self.calls, &mut context);
    }

    pub(super) fn sender(&self, node: Vertex) -> EditSender<'_> {
        EditSender::new(self.queue, self.catalog.handles.issuer(), Some(node))
    }

    /// Queues a run's first refusal.
    pub(super) fn report_refusal(&self, node: Vertex, report: &AtomicU8, error: &Error) {
        if report.fetch_or(Report::REFUSED.bits(), Relaxed) & Report::REFUSED.bits() == 0 {
            self.sender(node).post(Request::Refusal("a call", error.clone()));
        }
    }
}

impl Runner for Context<'_> {
    type Call = Call;

    fn data(call: Call) -> *const u8 {
        call.data()
    }

    fn now(&self) -> u64 {
        self.stage.workers.now().unwrap_or(0)
    }

    #[inline(always)]
    fn run(&mut self, position: u32, call: Call) -> Report {
        self.position = position;
        self.call(call);
        let report = Report::from_bits_retain(self.report.load(Relaxed));
        if !report.is_empty() {
            if report.contains(Report::QUEUED) {
                self.apply_own_edits();
            }
            self.report.store(0, Relaxed);
        }
        report
    }

    fn joins_kernels(&self) -> bool {
        true
    }

    fn list_users(&self, positions: &[u32], users: &mut [u32]) -> Option<Vertex> {
        Context::list_users(self, positions, users)
    }

    fn prefetch_parts(&self, attachment: Vertex, users: [&[u32]; 2]) {
        Context::prefetch_parts(self, attachment, users);
    }

    fn run_kernels(&mut self, positions: &[u32], reports: &mut [Report]) {
        self.run_kernels(positions, reports, Some(self.stage.round));
    }
}

/// Runs each node by itself, and tells the probe of it.
struct Watched<'a, 'b>(&'a mut Context<'b>);

#[inline(never)]
fn run_watched(batch: &mut Batch, context: &mut Context<'_>) {
    batch.run(context.stage.calls, &mut Watched(context));
}

impl Runner for Watched<'_, '_> {
    type Call = Call;

    fn data(call: Call) -> *const u8 {
        call.data()
    }

    fn now(&self) -> u64 {
        self.0.now()
    }

    fn run(&mut self, position: u32, call: Call) -> Report {
        let (stage, mut report) = (self.0.stage, Report::empty());
        let (vertex, place) =
            (stage.layout.occupant(position as usize), (self.0.worker(), stage.workers));
        stage.probe.watch((vertex, &stage.catalog.records[vertex]), place, |run_id| {
            // A kernel that catches up with a stop's edits makes nobody lag.
            self.0.run_id = run_id.filter(|_| !stage.is_resumed || !call.is_built_in());
            report = self.0.run(position, call);
            report.outcome()
        });
        report
    }

    fn joins_kernels(&self) -> bool {
        false
    }

    fn run_kernels(&mut self, _: &[u32], _: &mut [Report]) {}
}

impl Source for Progress<'_> {
    #[inline]
    fn take(&mut self, batch: &mut Batch, is_caller: bool) -> bool {
        let is_taken = self.sweep.take(&mut self.propagation, self.scope, batch, is_caller);
        #[cfg(feature = "checked")]
        if is_taken {
            self.borrow_states.update(
                self.propagation.layout,
                self.effects.catalog.records,
                batch,
                true,
            );
        }
        is_taken
    }

    #[inline]
    fn finish(&mut self, batch: &Batch) {
        #[cfg(feature = "checked")]
        self.borrow_states.update(
            self.propagation.layout,
            self.effects.catalog.records,
            batch,
            false,
        );
        if let Some((watcher, probe)) = &mut self.watch {
            watcher.collect(probe, &mut self.propagation);
        }
        self.sweep.finish(&mut self.propagation, self.scope, batch, &mut self.effects);
    }

    #[inline]
    fn surplus(&self) -> usize {
        self.sweep.surplus()
    }

    fn is_quiet(&self) -> bool {
        self.sweep.is_quiet()
    }
}
