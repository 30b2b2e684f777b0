//! Applying the queued edits in mid-frame, so that nothing sees half of what a node did.
//!
//! What must not run before an edit is postponed, and the sweep runs all the rest. So the nodes
//! that have had their turn at a stop are the same on any number of workers.

use core::mem::take;

use super::{Frame, Watcher, effects::Effects};
use crate::base::Edit;
use crate::data::{Gate, Role};
use crate::edit::{Creation, Effect, Model, New, NewNode, Op, PART, QueuedEdit, Request};
use crate::order::{Kind, Way};
use crate::plan::{Flags, Group, Propagation};
use crate::storage::Vertex;

/// What one sweep knows of its next stop.
#[derive(Default)]
pub(super) struct Stop {
    pub is_due: bool,
    /// Whether users of parts wait for it. They still find the items that are to go.
    pub is_early: bool,
    /// Whether a kernel may be having its second turn in this pull or tick.
    pub is_resumed: bool,
    /// Whether a node has asked for a new input.
    pub has_need: bool,
}

impl Effects<'_> {
    /// Postpones what must see a queued edit of an attachment, or of one of its kernels.
    pub(super) fn stop_if_needed(
        &mut self,
        propagation: &mut Propagation<'_>,
        queued: &QueuedEdit,
    ) {
        let Some(sender) = queued.sender else { return };
        if let Request::Need(_) = queued.request {
            propagation
                .layout
                .groups
                .member_of(self.group, sender)
                .into_iter()
                .for_each(|it| propagation.postpone(it));
            (self.stop.is_due, self.stop.is_early, self.stop.has_need) = (true, true, true);
            return;
        }
        let (handles, users) = (self.catalog.handles, self.part_users);
        let retargeted = |edit: &Edit| match *edit {
            Edit::SetSubject(node, _) => handles.get(node.0),
            _ => None,
        };
        let edits = if let Request::Op(op) = &queued.request { op.edits() } else { &[] };
        let (attachment, effect) = match &queued.request {
            Request::Extension(handle, effect, _) => (handles.get(*handle), *effect),
            Request::Death(handle, _)
            | Request::Op(Op::Create(Creation {
                new: New::Node(NewNode { kernel: Some((handle, _)), .. }),
                ..
            })) => (handles.get(*handle), Effect::Adds),
            Request::Op(_) => {
                let owner = |kernel| users.kernel_owner(propagation.status, kernel);
                (edits.iter().filter_map(retargeted).find_map(owner), Effect::Adds)
            }
            _ => return,
        };
        let (layout, records) = (propagation.layout, self.catalog.records);
        let Some((attachment, data)) =
            attachment.and_then(|it| Some((it, records[it].attachment()?)))
        else {
            return;
        };
        let (Some([open, close, settle]), Some(outer)) =
            (data.gates(self.group), layout.groups.member_of(self.group, sender))
        else {
            return;
        };
        let (declared, user) = (
            records[sender].declaration(records[attachment].handle),
            users.get(sender, attachment),
        );
        let is_writer = declared.is_some_and(|row| row.mode.is_write())
            || user.zip(data.parts.as_ref()).is_some_and(|(user, parts)| parts.writes(user));
        if !is_writer
            && (effect != Effect::Restructures
                || !self.reach.connects(&layout.order, outer, settle))
        {
            return;
        }
        let dependents = |kind| layout.order.neighbours(outer, Way::Forward, kind);
        let is_early = match effect {
            Effect::Adds if matches!(queued.request, Request::Death(..)) => false,
            Effect::Adds if matches!(queued.request, Request::Op(_)) => {
                let follows_all = layout.order.level(outer) <= layout.order.level(open);
                for kernel in edits.iter().filter_map(retargeted) {
                    let is_ahead = |it: &Vertex| {
                        !layout.is_done(*it)
                            && (follows_all || self.reach.connects(&layout.order, outer, *it))
                    };
                    let member = layout
                        .groups
                        .member_of(self.group, kernel)
                        .filter(|_| users.get(kernel, attachment).is_some());
                    member.filter(is_ahead).into_iter().for_each(|it| propagation.postpone(it));
                }
                true
            }
            // The late writers must find what was added.
            Effect::Adds => {
                let has_late = user.is_some() && layout.order.ordering(close, settle).is_none();
                has_late.then(|| propagation.postpone(close)).is_some()
            }
            Effect::Reorders if layout.order.level(outer) > layout.order.level(open) => false,
            Effect::Reorders => {
                propagation.postpone(open);
                true
            }
            // Those that depend on it for other data would make a long chain stop at every link.
            _ if user.is_some() && outer == sender => {
                dependents(PART).chain([close]).for_each(|it| propagation.postpone(it));
                true
            }
            _ => {
                dependents(Kind::ORDER).for_each(|it| propagation.postpone(it));
                true
            }
        };
        propagation.postpone(settle);
        (self.stop.is_due, self.stop.is_early) = (true, self.stop.is_early || is_early);
    }
}

impl<W: Watcher> Frame<W> {
    /// Applies all the queued edits. It leaves in `again` what must have another turn: the on-change
    /// kernels whose inputs have changed, and the settling gates of the attachments that
    /// were edited or have such a kernel.
    pub(super) fn stop(&mut self, model: &mut Model, with_deaths: bool) {
        self.open_attachments(model, None);
        model.schedule.status.begin_lap(Group::ROOT);
        model.carry_out(&mut self.queued, with_deaths);
        model.schedule.sort_loops();
        model.schedule.propagation().skip_new_dependents();

        let mut affected = take(&mut model.affected);
        self.open_attachments(model, Some(&mut affected));
        self.again.clear();
        let (layout, status) = (&mut model.schedule.layout, &model.schedule.status);
        while let Some(vertex) = affected.pop() {
            let passes_on = status.flags(vertex).contains(Flags::KERNEL | Flags::ON_CHANGE)
                || matches!(model.records[vertex].role, Role::Hidden(Gate::Junction, _));
            if passes_on && !self.again.contains(vertex.index()) {
                self.again.add(vertex.index());
                self.stops[0].is_resumed |= layout.is_done(vertex);
                layout.set_done(vertex, false);
                affected.extend(layout.order.neighbours(vertex, Way::Forward, Kind::ORDER));
            }
        }
        model.affected = affected;
        let owner = |kernel| model.part_users.kernel_owner(status, kernel);
        self.changing.clear();
        let owners = self.again.vertices().filter_map(owner);
        owners.chain(model.attachments.refreshed()).for_each(|it| self.changing.add(it.index()));
        for data in self.changing.vertices().filter_map(|it| model.records[it].attachment()) {
            for settle in data.phases.values().map(|phases| phases.gates[2]) {
                self.again.add(settle.index());
                layout.set_done(settle, false);
            }
        }
    }

    /// Makes the stop that a group's sweep has asked for, and shows `resumed` each vertex that was
    /// postponed from the index `first` on.
    pub(super) fn stop_and_resume(
        &mut self,
        model: &mut Model,
        group: Group,
        first: usize,
        resumed: impl FnMut(Vertex),
    ) {
        let index = usize::from(group != Group::ROOT);
        let is_early = take(&mut self.stops[index].is_early);
        self.stops[index].is_due = false;
        self.stop(model, !is_early);
        model.schedule.propagation().resume(first, resumed);
        for &(attachment, ..) in &model.deaths.waiting {
            let gates = model.records[attachment].attachment().and_then(|it| it.gates(group));
            gates
                .into_iter()
                .for_each(|[.., settle]| model.schedule.propagation().postpone(settle));
            self.stops[index].is_due = true;
        }
    }
}
