//! A frame: begin, pulls, end.

mod effects;
mod queue;
mod stage;
mod ticks;

use alloc::{format, vec::Vec};
use core::any::Any;
use core::mem::take;

use crate::diagnostics::Diagnostics;
use crate::exec::Sweep;
use crate::model::{Model, Role};
use crate::order::Reach;
use crate::plan::{Group, Pulls};
use crate::storage::Issuer;
use crate::{Error, Node, Workers};
pub use queue::EditSender;
pub(crate) use queue::Request;
use queue::{EditQueue, QueuedEdit};
pub(crate) use stage::Stage;

type World<'a> = Option<&'a mut (dyn Any + 'static)>;

#[derive(Default)]
pub(crate) struct Frame {
    pub workers: Workers,
    pub diagnostics: Diagnostics,
    /// An address that the C ABI wants back in its callbacks.
    pub host: usize,
    is_open: bool,
    /// How many frames have begun.
    count: u64,
    pulls: Pulls,
    /// The graph's own sweep, and that of the fixed step at which it stands.
    sweeps: [Sweep; 2],
    reach: Reach,
    queue: EditQueue,
    /// The requests that wait for the end of the frame, in the order in which they are applied.
    queued: Vec<QueuedEdit>,
    /// Those of the current tick.
    ticked: Vec<QueuedEdit>,
    problems: Vec<Error>,
}

impl Frame {
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    pub fn forbid(&self, action: &str) -> Result<(), Error> {
        if self.is_open {
            return Err(Error::invalid(format!(
                "cannot {action} during a frame; call `end` first"
            )));
        }
        Ok(())
    }

    /// Where the caller's edits go between pulls; `None` between frames.
    pub fn sender<'a>(&'a self, issuer: &'a Issuer) -> Option<EditSender<'a>> {
        self.is_open.then(|| EditSender::new(&self.queue, issuer, None))
    }

    pub fn run(&mut self, model: &mut Model, world: World<'_>) -> Result<(), Error> {
        self.begin(model)?;
        self.settle(model, true, world);
        self.end(model)
    }

    pub fn begin(&mut self, model: &mut Model) -> Result<(), Error> {
        self.forbid("begin a frame")?;
        model.refresh_attachments(&self.workers);
        self.diagnostics.begin_frame(model, &self.workers);
        model.schedule.sort_loops();
        model.schedule.status.forget_unsettled();

        for &step in model.accumulators.keys() {
            if let Role::Step(ticks) = &mut model.records[step].role {
                ticks.in_frame = 0;
            }
        }
        model.is_in_frame = true;
        (self.is_open, self.count) = (true, self.count + 1);
        Ok(())
    }

    /// With no `targets`, pulls everything.
    pub fn pull(
        &mut self,
        model: &mut Model,
        targets: Option<&[Node]>,
        world: World<'_>,
    ) -> Result<(), Error> {
        self.require_open("pull")?;
        let listed = targets.unwrap_or_default();
        listed.iter().try_for_each(|&target| model.node(target).map(|_| ()))?;
        let vertices = listed.iter().filter_map(|target| model.handles.get(target.0));
        self.pulls.aim(&mut model.schedule.layout, vertices);
        self.queue.deliver(model, Group::ROOT, &mut self.queued);
        model.settle_again(&mut self.problems, |layout, vertex| {
            self.pulls.is_settled(layout, vertex)
        });
        self.settle(model, targets.is_none(), world);
        Error::of_frame(take(&mut self.problems))
    }

    pub fn end(&mut self, model: &mut Model) -> Result<(), Error> {
        self.require_open("end a frame")?;
        (self.is_open, model.is_in_frame) = (false, false);
        self.pulls.end_frame(&mut model.schedule.layout);
        model.changes.pause += 1;
        self.diagnostics.end_frame(model, &self.workers);
        model.schedule.propagation().clear_skips(Group::ROOT);
        model.copy_previous(Group::ROOT, &mut self.problems);
        self.queue.deliver(model, Group::ROOT, &mut self.queued);
        for letter in self.queued.drain(..) {
            self.problems.extend(letter.carry_out(model).err());
        }
        let problems = take(&mut self.problems);
        model.finish_edits();
        Error::of_frame(problems)
    }

    /// Closes an open frame with no copying and no edits, for a graph that is about to be dropped.
    pub fn abandon(&mut self) {
        self.is_open = false;
    }

    fn require_open(&self, action: &str) -> Result<(), Error> {
        if !self.is_open {
            return Err(Error::invalid(format!(
                "cannot {action}: no frame is open; call `begin` first"
            )));
        }
        Ok(())
    }

    /// One pull: the sweep, with each fixed step at its place.
    fn settle(&mut self, model: &mut Model, everything: bool, mut world: World<'_>) {
        let (first, workers) = (self.queued.len(), self.workers.clone());

        model.open_attachments();
        self.start_sweep(model, Group::ROOT);
        workers.then_wait(|| {
            loop {
                self.sweep(model, Group::ROOT, everything, world.as_deref_mut());
                self.queue.deliver(model, Group::ROOT, &mut self.queued);
                let Some(step) = self.sweeps[0].take_step() else { break };
                self.run_ticks(model, step, everything, world.as_deref_mut());
            }
        });
        model.open_attachments();
        self.pulls.end_pull(&mut model.schedule.layout, everything);
        self.diagnostics.end_pull();
        model.changes.pause += 1;

        let reports = self.queued.extract_if(first.., |letter| letter.is_report());
        self.problems.extend(reports.filter_map(|letter| letter.carry_out(model).err()));
        let layout = &model.schedule.layout;
        let born =
            |&group: &Group| layout.groups.vertex(group).map(|vertex| layout.order.born(vertex));
        model.schedule.status.unsettled.sort_unstable_by_key(born);
    }

    fn start_sweep(&mut self, model: &mut Model, group: Group) {
        model.schedule.status.begin_lap(group);
        let sweep = &mut self.sweeps[usize::from(group != Group::ROOT)];
        sweep.begin(&model.schedule.layout, group, self.workers.count(), self.workers.has_clock());
    }
}
