//! A frame: begin, pulls, end.

use alloc::{format, vec::Vec};
use core::any::Any;
use core::mem::take;

use super::{Host, steps::Steps, stops::Stop, ticks::Turns};
use crate::base::{Error, Node};
use crate::data::Role;
use crate::edit::{EditQueue, Effect, Model, QueuedEdit, Request};
use crate::exec::Sweep;
use crate::jobs::Workers;
use crate::order::Reach;
use crate::plan::{Flags, Group, Propagation, Pulls, Schedule};
use crate::record::Probe;
use crate::storage::{BitSet, Vertex};

pub(super) type World<'a> = Option<&'a mut (dyn Any + 'static)>;

/// What the layer above hears of a frame. Only `begin_frame` is called while the probe is off.
pub(crate) trait Watcher: Send {
    fn begin_frame(&mut self, model: &mut Model, probe: &mut Probe, workers: &Workers);
    /// Takes over the runs that workers have finished, before the sweep hears of them.
    fn collect(&mut self, probe: &Probe, propagation: &mut Propagation<'_>);
    /// Called before the tick's skips are cleared and its edits applied.
    fn end_tick(&mut self, model: &Model, probe: &Probe, step: Vertex, group: Group);
    fn end_pull(&mut self);
    /// Called before the frame's skips are cleared and its edits applied.
    fn end_frame(&mut self, model: &mut Model, probe: &Probe, workers: &Workers);
}

#[derive(Default)]
pub(crate) struct Frame<W> {
    pub workers: Workers,
    pub probe: Probe,
    pub watcher: W,
    /// The C ABI, with an address that it wants back in its callbacks.
    pub host: Option<(&'static Host, usize)>,

    pub(super) pulls: Pulls,
    /// The graph's own sweep, and that of the fixed step at which it stands.
    pub(super) sweeps: [Sweep; 2],
    pub(super) reach: Reach,
    pub(super) queue: EditQueue,
    /// The requests that wait for a stop or the end of the frame, in the order in which they are applied.
    pub(super) queued: Vec<QueuedEdit>,
    /// As for `sweeps`.
    pub(super) stops: [Stop; 2],
    /// The vertices that the last stop has given another turn.
    pub(super) again: BitSet,
    /// The attachments whose settling gates are among those.
    pub(super) changing: BitSet,
    /// The positions over which a tick goes on after a stop.
    pub(super) resumed: BitSet,
    pub(super) steps: Steps,
    pub(super) turns: Turns,
    #[cfg(feature = "checked")]
    pub(super) borrow_states: super::borrow_states::BorrowStates,
}

impl<W: Watcher> Frame<W> {
    /// Where the caller's edits go between pulls; `None` between frames.
    pub fn queue(&self, model: &Model) -> Option<&EditQueue> {
        model.is_in_frame.then_some(&self.queue)
    }

    /// Whether a vertex outside any group has had its turn in this frame.
    pub fn has_settled(&self, model: &Model, vertex: Vertex) -> bool {
        self.pulls.is_settled(&model.schedule.layout, vertex)
    }

    /// Drops what it has worked out about a graph that has been given another structure.
    pub fn forget_structure(&mut self) {
        (self.pulls, self.reach, self.steps) = Default::default();
    }

    pub fn refresh_attachments(&self, model: &mut Model) {
        model.attachments.refresh(&mut model.records, &self.workers);
    }

    /// Prepares the attachments for the users of parts: around a pull or a stop, and after a tick.
    pub(super) fn open_attachments(&self, model: &mut Model, affected: Option<&mut Vec<Vertex>>) {
        self.refresh_attachments(model);
        model.attachments.open(&mut model.records, model.schedule.propagation(), affected);
    }

    pub fn run(&mut self, model: &mut Model, world: World<'_>) -> Result<(), Error> {
        self.begin(model)?;
        self.settle(model, None, world);
        self.end(model)
    }

    pub fn begin(&mut self, model: &mut Model) -> Result<(), Error> {
        model.forbid_in_frame("begin a frame")?;
        self.refresh_attachments(model);
        model.take_wakes();
        self.watcher.begin_frame(model, &mut self.probe, &self.workers);
        let [count, time] = model.rates.now;
        model.rates.now = [count + 1, time.saturating_add(take(&mut model.unclocked))];
        model.begin_round(Group::ROOT, model.rates.now);
        model.schedule.sort_loops();
        model.schedule.status.forget_unsettled();

        for &step in model.accumulators.keys() {
            if let Role::Step(ticks) = &mut model.records[step].role {
                ticks.in_frame = 0;
            }
        }
        model.is_in_frame = true;
        Ok(())
    }

    /// With no `targets`, pulls everything.
    pub fn pull(
        &mut self,
        model: &mut Model,
        targets: Option<&[Node]>,
        world: World<'_>,
    ) -> Result<(), Error> {
        require_open(model, "pull")?;
        model.take_wakes();
        let listed = targets.unwrap_or_default();
        listed.iter().try_for_each(|&target| model.node(target).map(|_| ()))?;
        let vertices = listed.iter().filter_map(|target| model.handles.get(target.0));
        self.pulls.aim(&mut model.schedule.layout, vertices);
        let first = self.queued.len();
        self.queue.deliver(model, Group::ROOT, &mut self.queued);
        // The caller has written the attachment at once, so the rest of its calls cannot wait.
        let restructures = |it: &QueuedEdit| {
            matches!(
                it.request,
                Request::Death(..)
                    | Request::Extension(_, Effect::Reorders | Effect::Restructures, _)
            )
        };
        if self.queued[first..].iter().any(restructures) {
            self.stop(model, true);
            self.aim_again(model, targets);
        }
        self.refresh_attachments(model);
        let has_run = |gate| self.pulls.is_settled(&model.schedule.layout, gate);
        model.attachments.settle_again(&mut model.records, &mut model.problems, has_run);
        self.settle(model, targets, world);
        Error::of_frame(take(&mut model.problems))
    }

    pub fn end(&mut self, model: &mut Model) -> Result<(), Error> {
        require_open(model, "end a frame")?;
        model.changes.pause += 1;
        if self.probe.is_on() {
            self.watcher.end_frame(model, &self.probe, &self.workers);
        }
        model.schedule.propagation().clear_skips(Group::ROOT);
        model.end_round(Group::ROOT);
        model.pause_locked_steps();
        model.changes.copy_previous(
            &mut model.records,
            model.schedule.propagation(),
            Group::ROOT,
            &mut model.problems,
        );
        self.queue.deliver(model, Group::ROOT, &mut self.queued);
        model.carry_out(&mut self.queued, true);
        self.refresh_attachments(model);
        model.attachments.end_frame(&mut model.records);
        model.affected.clear();
        self.pulls.end_frame(&mut model.schedule.layout);
        model.is_in_frame = false;
        let problems = take(&mut model.problems);
        model.finish_edits();
        Error::of_frame(problems)
    }

    /// One pull: the sweep, with each fixed step at its place, and again after each stop.
    fn settle(&mut self, model: &mut Model, targets: Option<&[Node]>, mut world: World<'_>) {
        let (everything, workers) = (targets.is_none(), self.workers.clone());
        self.open_attachments(model, None);
        self.stops[0] = Stop::default();
        workers.then_wait(|| {
            while self.sweep_to_a_stop(model, everything, world.as_deref_mut()) {
                self.aim_again(model, targets);
            }
        });
        self.open_attachments(model, None);
        self.pulls.end_pull(&mut model.schedule.layout, everything);
        if self.probe.is_on() {
            self.watcher.end_pull();
        }
        model.changes.pause += 1;

        let layout = &model.schedule.layout;
        let born =
            |&group: &Group| layout.groups.vertex(group).map(|vertex| layout.order.born(vertex));
        model.schedule.status.unsettled.sort_unstable_by_key(born);
    }

    /// Says whether the sweep must start again, over all that has not had its turn.
    pub(super) fn sweep_to_a_stop(
        &mut self,
        model: &mut Model,
        everything: bool,
        mut world: World<'_>,
    ) -> bool {
        self.start_sweep(model, Group::ROOT);
        loop {
            self.sweep(model, Group::ROOT, everything, world.as_deref_mut());
            self.queue.deliver(model, Group::ROOT, &mut self.queued);
            let Some(step) = self.sweeps[0].take_step() else { break };
            if model.schedule.status.flags(step).intersects(Flags::SKIP) {
                continue;
            }
            if self.stops[0].is_early || self.steps.is_linked(model, step) {
                model.schedule.propagation().postpone(step);
            } else {
                self.steps.ready.push(step);
                if self.run_ticks(model, Some((step, everything)), world.as_deref_mut()) {
                    model.schedule.propagation().postpone_dependents_from(0);
                    return true;
                }
            }
        }
        if !self.stops[0].is_due && model.schedule.status.postponed.is_empty() {
            return false;
        }
        let Schedule { layout, status, .. } = &mut model.schedule;
        self.pulls.stop_at(layout, status, None, everything);
        if self.stops[0].is_due {
            self.stop_and_resume(model, Group::ROOT, 0, |_| {});
        } else {
            self.steps.find_ready(model, self.pulls.scope(&model.schedule.layout, everything));
            self.steps.ready.iter().for_each(|&step| model.schedule.layout.set_done(step, true));
            model.schedule.propagation().resume(0, |_| {});
            self.run_ticks(model, None, world);
        }
        true
    }

    fn aim_again(&mut self, model: &mut Model, targets: Option<&[Node]>) {
        if let Some(targets) = targets {
            let vertices = targets.iter().filter_map(|target| model.handles.get(target.0));
            self.pulls.aim_again(&mut model.schedule.layout, vertices);
        }
    }

    pub(super) fn start_sweep(&mut self, model: &mut Model, group: Group) {
        model.schedule.status.begin_lap(group);
        let sweep = &mut self.sweeps[usize::from(group != Group::ROOT)];
        let workers = self.workers.or_alone(model.saves.has_any());
        sweep.begin(&model.schedule.layout, group, workers.count(), workers.has_clock());
    }
}

fn require_open(model: &Model, action: &str) -> Result<(), Error> {
    if !model.is_in_frame {
        return Err(Error::invalid(format!(
            "cannot {action}: no frame is open; call `begin` first"
        )));
    }
    Ok(())
}
