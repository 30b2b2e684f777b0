//! A frame: begin, pulls, end.

use alloc::{format, vec::Vec};
use core::any::Any;
use core::mem::take;

use crate::base::{Error, Node};
use crate::data::Role;
use crate::edit::{EditQueue, Model, QueuedEdit};
use crate::exec::Sweep;
use crate::jobs::Workers;
use crate::order::Reach;
use crate::plan::{Group, Propagation, Pulls};
use crate::record::Probe;
use crate::storage::Vertex;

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
    /// An address that the C ABI wants back in its callbacks.
    pub host: usize,

    /// How many frames have begun.
    pub(super) count: u64,
    pub(super) pulls: Pulls,
    /// The graph's own sweep, and that of the fixed step at which it stands.
    pub(super) sweeps: [Sweep; 2],
    pub(super) reach: Reach,
    pub(super) queue: EditQueue,
    /// The requests that wait for the end of the frame, in the order in which they are applied.
    pub(super) queued: Vec<QueuedEdit>,
    /// Those of the current tick.
    pub(super) ticked: Vec<QueuedEdit>,
    pub(super) problems: Vec<Error>,
    #[cfg(feature = "checked")]
    pub(super) borrow_states: super::borrow_states::BorrowStates,
}

impl<W: Watcher> Frame<W> {
    /// Where the caller's edits go between pulls; `None` between frames.
    pub fn queue(&self, model: &Model) -> Option<&EditQueue> {
        model.is_in_frame.then_some(&self.queue)
    }

    pub fn run(&mut self, model: &mut Model, world: World<'_>) -> Result<(), Error> {
        self.begin(model)?;
        self.settle(model, true, world);
        self.end(model)
    }

    pub fn begin(&mut self, model: &mut Model) -> Result<(), Error> {
        model.forbid_in_frame("begin a frame")?;
        model.attachments.refresh(&mut model.records, &self.workers);
        self.watcher.begin_frame(model, &mut self.probe, &self.workers);
        model.schedule.sort_loops();
        model.schedule.status.forget_unsettled();

        for &step in model.accumulators.keys() {
            if let Role::Step(ticks) = &mut model.records[step].role {
                ticks.in_frame = 0;
            }
        }
        (model.is_in_frame, self.count) = (true, self.count + 1);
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
        let listed = targets.unwrap_or_default();
        listed.iter().try_for_each(|&target| model.node(target).map(|_| ()))?;
        let vertices = listed.iter().filter_map(|target| model.handles.get(target.0));
        self.pulls.aim(&mut model.schedule.layout, vertices);
        self.queue.deliver(model, Group::ROOT, &mut self.queued);
        self.settle_again(model);
        self.settle(model, targets.is_none(), world);
        Error::of_frame(take(&mut self.problems))
    }

    pub fn end(&mut self, model: &mut Model) -> Result<(), Error> {
        require_open(model, "end a frame")?;
        model.is_in_frame = false;
        self.pulls.end_frame(&mut model.schedule.layout);
        model.changes.pause += 1;
        if self.probe.is_on() {
            self.watcher.end_frame(model, &self.probe, &self.workers);
        }
        model.schedule.propagation().clear_skips(Group::ROOT);
        model.changes.copy_previous(
            &mut model.records,
            model.schedule.propagation(),
            Group::ROOT,
            &mut self.problems,
        );
        self.queue.deliver(model, Group::ROOT, &mut self.queued);
        for queued in self.queued.drain(..) {
            self.problems.extend(queued.carry_out(model).err());
        }
        let problems = take(&mut self.problems);
        model.finish_edits();
        Error::of_frame(problems)
    }

    /// One pull: the sweep, with each fixed step at its place.
    fn settle(&mut self, model: &mut Model, everything: bool, mut world: World<'_>) {
        let (first, workers) = (self.queued.len(), self.workers.clone());

        model.attachments.open(&mut model.records, model.schedule.propagation());
        self.start_sweep(model, Group::ROOT);
        workers.then_wait(|| {
            loop {
                self.sweep(model, Group::ROOT, everything, world.as_deref_mut());
                self.queue.deliver(model, Group::ROOT, &mut self.queued);
                let Some(step) = self.sweeps[0].take_step() else { break };
                self.run_ticks(model, step, everything, world.as_deref_mut());
            }
        });
        model.attachments.open(&mut model.records, model.schedule.propagation());
        self.pulls.end_pull(&mut model.schedule.layout, everything);
        if self.probe.is_on() {
            self.watcher.end_pull();
        }
        model.changes.pause += 1;

        let reports = self.queued.extract_if(first.., |queued| queued.is_report());
        self.problems.extend(reports.filter_map(|queued| queued.carry_out(model).err()));
        let layout = &model.schedule.layout;
        let born =
            |&group: &Group| layout.groups.vertex(group).map(|vertex| layout.order.born(vertex));
        model.schedule.status.unsettled.sort_unstable_by_key(born);
    }

    pub(super) fn settle_again(&mut self, model: &mut Model) {
        let has_run = |gate| self.pulls.is_settled(&model.schedule.layout, gate);
        model.attachments.settle_again(&mut model.records, &mut self.problems, has_run);
    }

    pub(super) fn start_sweep(&mut self, model: &mut Model, group: Group) {
        model.schedule.status.begin_lap(group);
        let sweep = &mut self.sweeps[usize::from(group != Group::ROOT)];
        sweep.begin(&model.schedule.layout, group, self.workers.count(), self.workers.has_clock());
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
