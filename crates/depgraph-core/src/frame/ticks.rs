//! Running a fixed step, each tick of which is a frame for its members.

use alloc::vec::Vec;

use super::queue::{self, QueuedEdit, Request};
use super::{Frame, World};
use crate::model::{Accumulator, Model, New, Op, Role};
use crate::plan::{Flags, Group};
use crate::storage::Vertex;
use crate::{Edit, Ticks};

impl Frame {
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
            model.copy_previous(group, &mut problems);
            self.ticked.extend(problems.into_iter().map(QueuedEdit::of_problem));
            self.ticked.extend(model.begin_tick(step).map(QueuedEdit::of_problem));
            self.start_sweep(model, group);
            self.sweep(model, group, true, world.as_deref_mut());
            self.diagnostics.end_tick(model, step, group);
            model.schedule.propagation().clear_skips(group);
            edited |= self.end_tick(model, step, group, everything);
            model.open_attachments();
            publish(model, step, |ticks| {
                (ticks.total, ticks.in_frame) = (ticks.total + 1, ticks.in_frame + 1)
            });
        }

        if model.schedule.status.group(group).progress.changed {
            model.schedule.propagation().record_cause_of_dependents(step, Some(step), None);
            model.schedule.propagation().spread(step);
        }
        if edited {
            model.settle_again(&mut self.problems, |layout, gate| {
                self.pulls.is_settled(layout, gate)
            });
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
                queued.was_in_time = matches!(queued.request, Request::Op(Op::Edit(edit)) if queue::has_other_end(model, edit));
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

/// Whether a request changes only the step's members, and names nothing that is still queued.
fn stays_inside(model: &Model, group: Group, request: &Request) -> bool {
    let groups = &model.schedule.layout.groups;
    let is_member = |handle| {
        model.handles.get(handle).is_some_and(|vertex| groups.member_of(group, vertex).is_some())
    };
    let is_step = |handle| model.handles.get(handle) == groups.vertex(group);
    let exists = |handle| !model.handles.is_pending(handle);
    let edit_stays = |edit: Edit| match (edit, edit.handles()) {
        (Edit::RemoveAtom(_), (atom, _)) => {
            model.handles.get(atom).is_some_and(|atom| model.user_of(atom).is_none())
        }
        (_, (node, other)) => is_member(node) && exists(other),
    };
    match request {
        Request::Op(Op::Create(creation)) => {
            let joins = creation.group.is_some_and(|home| is_step(home.0) || is_member(home.0));
            match &creation.new {
                New::Node(node) => {
                    let inputs = node.inputs.iter().map(|input| input.0);
                    joins
                        && inputs.chain(node.accesses.iter().map(|access| access.data)).all(exists)
                }
                New::Loop { closing: Some((node, on)), .. } => is_member(node.0) && is_member(on.0),
                New::Loop { closing: None, .. } => joins,
                New::Atom(_) => true,
                New::Previous(source, _) => exists(*source),
                New::Step { .. } | New::Attachment(_) => false,
            }
        }
        Request::Op(Op::Edit(edit)) => edit_stays(*edit),
        // A batch may remove a member together with its atoms.
        Request::Op(Op::Batch(edits)) => edits.iter().all(|&edit| match edit {
            Edit::RemoveAtom(atom) => exists(atom.0),
            edit => edit_stays(edit),
        }),
        Request::Unlocked(node) => is_member(node.0),
        Request::Extension(..) | Request::Failure(_) | Request::Problem(_) | Request::Done => true,
    }
}
