//! Running a fixed step, each tick of which is a frame for its members.

use alloc::vec::Vec;

use super::pulls::World;
use super::{Frame, Watcher};
use crate::base::Ticks;
use crate::data::{Accumulator, Role};
use crate::edit::{Model, Op, QueuedEdit, Request, has_other_end, stays_inside};
use crate::plan::{Flags, Group};
use crate::storage::Vertex;

impl<W: Watcher> Frame<W> {
    pub(super) fn run_ticks(
        &mut self,
        model: &mut Model,
        step: Vertex,
        everything: bool,
        mut world: World<'_>,
    ) {
        let group = model.schedule.layout.groups.owned(step).unwrap_or_default();
        if model.schedule.status.flags(step).intersects(Flags::SKIP) {
            return;
        }
        let (count, fraction) =
            model.accumulators.get_mut(&step).map(Accumulator::drain).unwrap_or_default();
        publish(model, step, |ticks| ticks.fraction = fraction);
        model.schedule.propagation().open(step, group);
        model.schedule.status.group(group).progress.changed = false;

        let mut edited = false;
        for _ in 0..count {
            let mut problems = Vec::new();
            model.changes.copy_previous(
                &mut model.records,
                model.schedule.propagation(),
                group,
                &mut problems,
            );
            self.ticked.extend(problems.into_iter().map(QueuedEdit::of_problem));
            self.ticked.extend(
                model.attachments.begin_tick(&mut model.records, step).map(QueuedEdit::of_problem),
            );
            self.start_sweep(model, group);
            self.sweep(model, group, true, world.as_deref_mut());
            if self.probe.is_on() {
                self.watcher.end_tick(model, &self.probe, step, group);
            }
            model.schedule.propagation().clear_skips(group);
            edited |= self.end_tick(model, step, group, everything);
            model.attachments.open(&mut model.records, model.schedule.propagation());
            publish(model, step, |ticks| {
                (ticks.total, ticks.in_frame) = (ticks.total + 1, ticks.in_frame + 1)
            });
        }

        if model.schedule.status.group(group).progress.changed {
            model.schedule.propagation().record_cause_of_dependents(step, Some(step), None);
            model.schedule.propagation().spread(step);
        }
        if edited {
            self.settle_again(model);
            // Seats have moved, so the sweep goes over all that has not had its turn.
            if !everything {
                self.pulls.aim_again(&mut model.schedule.layout);
            }
            self.start_sweep(model, Group::ROOT);
        }
    }

    /// Applies the tick's edits that stay inside the step, passes the rest on to the frame, and
    /// says whether it applied any.
    fn end_tick(
        &mut self,
        model: &mut Model,
        step: Vertex,
        group: Group,
        everything: bool,
    ) -> bool {
        self.queue.deliver(model, group, &mut self.ticked);
        let mut edited = false;
        for mut queued in self.ticked.drain(..) {
            if !stays_inside(model, group, &queued.request) {
                queued.was_in_time = matches!(queued.request, Request::Op(Op::Edit(edit)) if has_other_end(model, edit));
                self.queued.push(queued);
                continue;
            }
            if !queued.is_report() && !core::mem::replace(&mut edited, true) {
                self.pulls.stop_at(&mut model.schedule.layout, step, everything);
                model.schedule.status.begin_lap(Group::ROOT);
            }
            self.queued.extend(queued.carry_out(model).err().map(QueuedEdit::of_problem));
        }
        model.schedule.sort_loops();
        edited
    }
}

fn publish(model: &mut Model, step: Vertex, update: impl FnOnce(&mut Ticks)) {
    if let Role::Step(ticks) = &mut model.records[step].role {
        update(ticks);
    }
}
