//! Running fixed steps, each tick of which is a frame for the step's members.

use alloc::{collections::BinaryHeap, vec::Vec};
use core::{cmp::Reverse, mem::take};

use super::pulls::World;
use super::{Frame, Watcher, stops::Stop};
use crate::base::{Node, Ticks};
use crate::data::{Moment, Role};
use crate::edit::Model;
use crate::order::{Kind, Way};
use crate::plan::{Flags, Group, Schedule};
use crate::storage::Vertex;

/// The ticks that some steps have yet to run in this frame.
#[derive(Default)]
pub(super) struct Turns {
    /// Each step, its fraction, and how many ticks it has left.
    steps: Vec<(Node, f32, u32)>,
    /// How long ago each one's next tick fell due, and its index.
    next: BinaryHeap<(u128, Reverse<usize>)>,
    /// The step at which the outer sweep stands, and whether that is over everything. It goes at
    /// the first stop.
    place: Option<(Vertex, bool)>,
}

impl<W: Watcher> Frame<W> {
    /// Runs the ticks of the steps that are ready, by simulated time and then in their order. Says
    /// whether they have applied any edits.
    pub(super) fn run_ticks(
        &mut self,
        model: &mut Model,
        place: Option<(Vertex, bool)>,
        mut world: World<'_>,
    ) -> bool {
        self.turns.place = place;
        for step in self.steps.ready.drain(..) {
            let is_skipped = model.schedule.status.flags(step).intersects(Flags::SKIP);
            let Some(accumulator) = model.accumulators.get_mut(&step).filter(|_| !is_skipped)
            else {
                continue;
            };
            let (count, fraction) = accumulator.drain();
            self.turns
                .next
                .extend(accumulator.age(count).map(|age| (age, Reverse(self.turns.steps.len()))));
            self.turns.steps.push((Node(model.records[step].handle), fraction, count));
            publish(model, step, |ticks| ticks.fraction = fraction);
        }
        let mut last = None;
        while let Some((age, Reverse(index))) = self.turns.next.pop() {
            let (handle, _, left) = self.turns.steps[index];
            if let Some(other) = last.replace(handle).filter(|&other| other != handle) {
                pass_on_change(model, other);
                model.schedule.status.begin_lap(Group::ROOT);
            }
            let Some(step) = model.handles.get(handle.0) else { continue };
            let Some(accumulator) = model.accumulators.get_mut(&step) else { continue };
            // An earlier tick may have locked it, or have failed in a step that it depends on.
            if model.schedule.status.flags(step).intersects(Flags::SKIP) {
                accumulator.give_back(left);
                continue;
            }
            self.turns.steps[index].2 -= 1;
            self.turns
                .next
                .extend((left > 1).then(|| (age - accumulator.period(), Reverse(index))));
            self.run_tick(model, handle, step, world.as_deref_mut());
        }
        for (handle, fraction, _) in self.turns.steps.drain(..) {
            pass_on_change(model, handle);
            model.attachments.end_ticks(
                &mut model.records,
                model.schedule.propagation(),
                handle,
                fraction,
            );
        }
        self.turns.place.is_none()
    }

    fn run_tick(&mut self, model: &mut Model, handle: Node, step: Vertex, mut world: World<'_>) {
        let group = model.schedule.layout.groups.owned(step).unwrap_or_default();
        model.schedule.propagation().open(step, group);
        model.begin_round(group, next_tick(model.catalog().ticks(handle).unwrap_or_default()));
        model.changes.copy_previous(
            &mut model.records,
            model.schedule.propagation(),
            group,
            &mut model.problems,
        );
        model.attachments.begin_tick(&mut model.records, handle, &mut model.problems);
        self.stops[1] = Stop::default();
        let (mut first_postponed, mut is_judged) = (model.schedule.status.postponed.len(), false);
        loop {
            let first_edit = self.queued.len();
            self.start_sweep(model, group);
            self.sweep(model, group, !self.stops[1].is_resumed, world.as_deref_mut());
            self.queue.deliver(model, group, &mut self.queued);
            let is_last = !self.stops[1].is_due;
            if is_last && self.probe.is_on() && !core::mem::replace(&mut is_judged, true) {
                self.watcher.end_tick(model, &self.probe, step, group);
            }
            if is_last && self.queued.len() == first_edit {
                break;
            }
            let has_more =
                self.stop_in_tick(model, group, first_postponed, handle, world.as_deref_mut());
            first_postponed = first_postponed.min(model.schedule.status.postponed.len());
            if model.handles.get(handle.0).is_none() {
                model.schedule.propagation().resume(first_postponed, |_| {});
                return model.carry_out(&mut self.queued, true);
            } else if !has_more {
                break;
            }
        }
        model.schedule.propagation().clear_skips(group);
        model.end_round(group);
        self.open_attachments(model, None);
        publish(model, step, |ticks| {
            (ticks.total, ticks.in_frame) = (ticks.total + 1, ticks.in_frame + 1)
        });
    }

    /// Applies the queued edits, and says whether the tick must go on.
    fn stop_in_tick(
        &mut self,
        model: &mut Model,
        group: Group,
        first_postponed: usize,
        handle: Node,
        world: World<'_>,
    ) -> bool {
        if let Some((step, everything)) = self.turns.place.take() {
            let Schedule { layout, status, .. } = &mut model.schedule;
            self.pulls.stop_at(layout, status, Some(step), everything);
        }
        let (mut members, was_due) = (Vec::new(), self.stops[1].is_due);
        self.stop_and_resume(model, group, first_postponed, |vertex| members.push(vertex));
        let again = self.again.vertices();
        members.extend(
            again.filter(|&it| was_due || model.schedule.status.flags(it).contains(Flags::KERNEL)),
        );
        if take(&mut self.stops[1].has_need) {
            self.pull_new_inputs(model, handle, world);
        }
        self.stops[1].is_resumed = true;
        self.resumed.clear();
        self.resumed.grow(model.schedule.layout.positions());
        let seats = members.into_iter().filter_map(|member| model.schedule.layout.seat(member));
        seats
            .filter(|seat| seat.group == group)
            .for_each(|seat| self.resumed.insert(seat.position as usize));
        !self.resumed.is_empty() || self.stops[1].is_due
    }

    /// Runs what a step has come to depend on in mid-tick, while the tick stands still. That may be
    /// another step, which then has the state for ticks to itself.
    fn pull_new_inputs(&mut self, model: &mut Model, handle: Node, mut world: World<'_>) {
        let own = (take(&mut self.turns), take(&mut self.stops[1]));
        while let Some(step) = model.handles.get(handle.0) {
            let layout = &mut model.schedule.layout;
            let inputs = layout.order.neighbours(step, Way::Backward, Kind::ORDER);
            let inputs = Vec::from_iter(inputs.filter(|&it| !layout.is_done(it)));
            if inputs.is_empty() {
                break;
            }
            self.pulls.aim_again(layout, inputs.into_iter());
            if !self.sweep_to_a_stop(model, false, world.as_deref_mut()) {
                let Schedule { layout, status, .. } = &mut model.schedule;
                self.pulls.stop_at(layout, status, None, false);
                break;
            }
        }
        (self.turns, self.stops[1]) = own;
    }
}

/// The moment of the tick that follows those that have ended.
pub(super) fn next_tick(ticks: Ticks) -> Moment {
    [ticks.total + 1, (ticks.total + 1).saturating_mul(ticks.period.as_nanos() as u64)]
}

/// Wakes what depends on a step, if a member has changed since the last call.
fn pass_on_change(model: &mut Model, handle: Node) {
    let Some(step) = model.handles.get(handle.0) else { return };
    let group = model.schedule.layout.groups.owned(step).unwrap_or_default();
    if take(&mut model.schedule.status.group(group).progress.changed) {
        model.schedule.propagation().record_cause_of_dependents(step, Some(step), None);
        model.schedule.propagation().spread(step);
    }
}

fn publish(model: &mut Model, step: Vertex, update: impl FnOnce(&mut Ticks)) {
    if let Role::Step(ticks) = &mut model.records[step].role {
        update(ticks);
    }
}
