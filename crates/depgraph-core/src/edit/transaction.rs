//! Applying an operation whole or not at all.

use alloc::{format, vec::Vec};
use core::{any::TypeId, mem::take};

use super::{Creation, Model};
use crate::base::capture::Reason;
use crate::base::{Edit, Error, ErrorKind, Node};
use crate::data::{
    Accumulator, Attachment, Call, Declared, Departed, Gate, Lowered, Parts, Rate, Role, Wiring,
};
use crate::order::{FEW, Order};
use crate::plan::{Edge, Flags, Group, Schedule};
use crate::storage::Vertex;

/// What is applied or refused by itself.
pub(crate) enum Op {
    Create(Creation),
    Edit(Edit),
    Batch(Vec<Edit>),
}

impl Op {
    pub fn edits(&self) -> &[Edit] {
        match self {
            Self::Create(_) => &[],
            Self::Edit(edit) => core::slice::from_ref(edit),
            Self::Batch(edits) => edits,
        }
    }
}

/// A staged step, as what is needed to take it back.
pub(super) enum Undo {
    Linked(Edge),
    Unlinked(Edge),
    /// From this home.
    Moved(Vertex, Group),
    Lowered {
        node: Vertex,
        lowered: Lowered,
        added: bool,
    },
    PartEdge {
        attachment: Vertex,
        from: Vertex,
        to: Vertex,
        added: bool,
    },
    PartUser {
        vertex: Vertex,
        attachment: Vertex,
        user: u32,
        added: bool,
    },
    Gated {
        vertex: Vertex,
        attachment: Vertex,
        added: bool,
    },
    Counted {
        node: Vertex,
        row: Declared,
        added: bool,
    },
    Replaced(Vertex, Vec<Declared>),
    Locked(Vertex, i32),
    Advanced(Vertex, Accumulator),
    Set(super::sets::SetUndo),
}

#[derive(Default)]
pub(super) struct Journal {
    pub undo: Vec<Undo>,
    pub created: Vec<Vertex>,
    /// Those whose tables of parts were edited, of which the first so many are rewired.
    pub attachments: Vec<Vertex>,
    pub rewired: usize,
    /// Their handles are already unbound. Members come before their groups.
    pub removed: Vec<Vertex>,
    pub woken: Vec<Vertex>,
    /// Those of them that were marked dirty, while causes are kept or if they have a rate.
    pub marked: Vec<Vertex>,
    /// The nodes with a rate that are new, or in another group.
    pub rated: Vec<(Vertex, Rate)>,
    /// A writer and what follows it in its chain, and how far to raise that if no level lies between them.
    pub headroom: Vec<(Vertex, Vertex, usize)>,
}

/// The staging of one operation. Its journal lies in the model, so that it keeps its memory.
pub(crate) struct Transaction<'a> {
    pub(super) model: &'a mut Model,
}

impl<'a> Transaction<'a> {
    #[inline]
    pub fn new(model: &'a mut Model) -> Self {
        Self { model }
    }

    pub fn apply(&mut self, op: Op) -> Result<(), Error> {
        let reshapes = match &op {
            Op::Create(_) => true,
            Op::Edit(edit) => !edit.is_mark(),
            Op::Batch(edits) => !edits.iter().all(|edit| edit.is_mark()),
        };
        let staged = match op {
            Op::Create(creation) => self.stage_creation(creation),
            Op::Edit(edit) => self.stage(edit),
            Op::Batch(edits) => {
                edits
                    .iter()
                    .take(FEW)
                    .for_each(|edit| self.model.handles.prefetch(edit.handles().0));
                edits.into_iter().enumerate().try_for_each(|(index, edit)| {
                    self.stage(edit)
                        .map_err(|error| error.at(format_args!("edit {index} of the batch")))
                })
            }
        };
        self.conclude(staged, reshapes)
    }

    pub fn detach<E: Attachment>(&mut self, handle: u64) -> Result<E, Error> {
        let (vertex, attachment) = self.model.catalog().attachment(handle)?;
        let wrong_type = self.model.catalog().unreadable(vertex);
        if !attachment.value.is(TypeId::of::<E>()) {
            return Err(wrong_type);
        }
        let gates: Vec<_> = attachment.phases.values().flat_map(|it| it.gates).collect();
        for node in self.users_of_attachment(vertex) {
            if self.model.part_users.kernel_owner(&self.model.schedule.status, node) == Some(vertex)
            {
                self.remove(node);
            } else {
                self.undeclare_where(node, |datum| datum == vertex);
            }
        }
        self.rewire();
        gates.into_iter().chain([vertex]).for_each(|vertex| self.stage_removal(vertex));
        self.conclude(Ok(()), true)?;
        let removed = self.model.removed.take_last().map(|record| record.role);
        self.model.finish_edits();
        let Some(Role::Attachment(attachment)) = removed else { return Err(wrong_type) };
        attachment.value.into_inner().ok_or(wrong_type)
    }

    /// A transaction that an attachment's tables stage themselves.
    pub fn reorder(
        &mut self,
        attachment: Vertex,
        stage: impl FnOnce(&mut dyn Parts, &mut dyn Wiring) -> bool,
    ) -> Result<(), Error> {
        self.model.saves.outdate();
        let reshapes = self.edit_parts(attachment, stage)?;
        self.conclude(Ok(()), reshapes)?;
        if !self.model.is_in_frame {
            self.model.schedule.catch_up();
        }
        Ok(())
    }

    pub(super) fn conclude(
        &mut self,
        staged: Result<(), Error>,
        reshapes: bool,
    ) -> Result<(), Error> {
        let result = staged.and_then(|()| {
            self.rewire();
            self.check_room(0)?;
            let mut resolved = self.model.schedule.layout.order.resolve();
            if resolved.is_err() && self.isolate_dying() {
                resolved = self.model.schedule.layout.order.resolve();
                self.model.deaths.are_isolated |= resolved.is_ok();
            }
            resolved.map_err(|cycle| self.model.cycle_error(&cycle))
        });
        if result.is_ok() {
            self.commit(reshapes);
        } else {
            self.roll_back();
        }
        self.end(reshapes);
        result
    }

    /// Asks `judge` about the edges that a batch would leave, whose levels are not resolved, and then
    /// takes the batch back.
    pub fn try_out(&mut self, edits: &[Edit], judge: impl FnOnce(&Model) -> bool) -> bool {
        let is_good = edits.iter().all(|&edit| self.stage(edit).is_ok()) && {
            self.rewire();
            judge(self.model)
        };
        self.roll_back();
        self.end(true);
        is_good
    }

    fn end(&mut self, reshapes: bool) {
        if reshapes {
            self.model.saves.outdate();
        }
        let Journal { undo, created, removed, woken, marked, headroom, rated, .. } =
            &mut self.model.journal;
        rated.clear();
        undo.clear();
        undo.shrink_to(256);
        headroom.clear();
        headroom.shrink_to(256);
        for list in [created, removed, woken, marked] {
            list.clear();
            list.shrink_to(256);
        }
        // A pass after each edit would make the tests of large graphs quadratic.
        #[cfg(feature = "checked")]
        if reshapes && self.model.schedule.layout.order.bound() < 256 {
            self.validate();
        }
    }

    pub(super) fn check_room(&self, edges: usize) -> Result<(), Error> {
        if self.model.schedule.layout.order.edge_count() + edges >= Order::MAX_EDGES {
            return Err(Error::new(
                ErrorKind::Limit,
                format!("a graph holds at most {} edges", Order::MAX_EDGES),
            ));
        }
        Ok(())
    }

    pub(super) fn link(&mut self, edge: Edge) -> Result<(), Error> {
        self.check_room(1)?;
        self.model.schedule.link(edge);
        self.model.journal.undo.push(Undo::Linked(edge));
        self.model.journal.woken.push(edge.1);
        Ok(())
    }

    pub(super) fn unlink(&mut self, edge: Edge) -> bool {
        let found = self.model.schedule.unlink(edge);
        if found {
            self.model.journal.undo.push(Undo::Unlinked(edge));
            self.model.journal.woken.push(edge.1);
        }
        found
    }

    /// Makes a handle stale for the rest of the transaction, and frees the vertex on commit.
    pub(super) fn stage_removal(&mut self, vertex: Vertex) {
        self.model.handles.unbind(self.model.records[vertex].handle);
        self.model.journal.removed.push(vertex);
    }

    fn commit(&mut self, reshapes: bool) {
        for &(last, end, levels) in &self.model.journal.headroom {
            let order = &mut self.model.schedule.layout.order;
            order.sink(last);
            if order.level(end) == order.level(last) + 1 {
                order.raise(end, order.level(end) + levels as i32);
            }
        }
        if reshapes {
            self.model.schedule.commit();
        }
        self.finish_parts(true);
        for &vertex in &self.model.journal.created {
            match &self.model.records[vertex].role {
                Role::Node { body, .. } => self.model.schedule.admit(vertex, body.call()),
                Role::Hidden(Gate::Open | Gate::Settle, _) => {
                    self.model.schedule.admit(vertex, Call::BUILT_IN)
                }
                Role::Loop | Role::Step(_) => self.model.schedule.admit(vertex, Default::default()),
                _ => {}
            }
        }
        while let Some((vertex, rate)) = self.model.journal.rated.pop() {
            self.model.give_rate(vertex, rate);
        }
        for &vertex in &self.model.journal.marked {
            self.model.rates.mark(&mut self.model.schedule.propagation(), vertex);
        }
        if self.model.is_in_frame && reshapes {
            self.note_turns();
        }
        if self.model.schedule.status.causes.is_some() {
            self.record_edit_causes();
        }
        for index in 0..self.model.journal.removed.len() {
            self.free(self.model.journal.removed[index], self.model.is_in_frame);
        }
        for &vertex in &self.model.journal.woken {
            self.model.schedule.propagation().wake(vertex);
        }
    }

    /// What a stop adds first runs in the next frame, apart from the on-change kernels. A loop around
    /// nodes that have all yet to run has its turn too.
    fn note_turns(&mut self) {
        let Model { schedule: Schedule { layout, status, .. }, journal, affected, .. } =
            &mut *self.model;
        for &vertex in &journal.created {
            let members =
                || layout.groups.owned(vertex).into_iter().flat_map(|it| layout.groups.members(it));
            let is_waiting = |member| layout.seat(member).is_some() && !layout.is_done(member);
            let has_turn =
                members().any(is_waiting) && !members().any(|member| layout.is_done(member));
            let is_gate = status.flags(vertex).contains(Flags::HIDDEN);
            if layout.groups.home(vertex) == Group::ROOT && !has_turn && !is_gate {
                layout.set_done(vertex, true);
            }
        }
        let is_kernel = |&it: &Vertex| status.flags(it).contains(Flags::KERNEL | Flags::ON_CHANGE);
        affected.extend(journal.created.iter().chain(&journal.woken).copied().filter(is_kernel));
    }

    #[cold]
    fn record_edit_causes(&mut self) {
        let journal = &self.model.journal;
        let (sender, mut propagation) =
            (self.model.handles.get(self.model.sender.0), self.model.schedule.propagation());
        for &vertex in &journal.created {
            propagation.take_cause(vertex);
            propagation.record_cause(vertex, Reason::New, sender, None);
        }
        journal
            .marked
            .iter()
            .for_each(|&it| propagation.record_cause(it, Reason::Marked, sender, None));
        journal
            .woken
            .iter()
            .for_each(|&it| propagation.record_cause(it, Reason::Rewired, sender, None));
    }

    fn roll_back(&mut self) {
        while let Some(undo) = self.model.journal.undo.pop() {
            match undo {
                Undo::Linked(edge) => _ = self.model.schedule.unlink(edge),
                Undo::Unlinked(edge) => self.model.schedule.link(edge),
                Undo::Moved(vertex, home) => self.model.schedule.set_home(vertex, home),
                Undo::Lowered { node, lowered, added } => self.lower(node, lowered, !added),
                Undo::PartEdge { attachment, from, to, added } => {
                    self.set_part_edge(attachment, from, to, !added)
                }
                Undo::PartUser { vertex, attachment, user, added } => {
                    self.list_part_user(vertex, attachment, user, !added)
                }
                Undo::Gated { vertex, attachment, added } => {
                    self.place_between_gates(vertex, attachment, !added)
                }
                Undo::Counted { node, row, added } => _ = self.count_row(node, &row, !added),
                Undo::Replaced(node, rows) => _ = self.replace_rows(node, rows),
                Undo::Locked(vertex, count) => {
                    _ = self.model.schedule.status.add_locks(
                        &self.model.schedule.layout,
                        vertex,
                        -count,
                    )
                }
                Undo::Set(undo) => self.undo_for_set(undo),
                Undo::Advanced(step, accumulator) => {
                    _ = self.model.accumulators.insert(step, accumulator)
                }
            }
        }
        self.finish_parts(false);
        for &vertex in &self.model.journal.removed {
            if self.model.records[vertex].handle != 0 {
                self.model.handles.bind(self.model.records[vertex].handle, vertex);
            }
        }
        while let Some(vertex) = self.model.journal.created.pop() {
            self.free(vertex, false);
        }
        self.model.schedule.abandon();
    }

    /// Frees a vertex that nothing refers to any more, and keeps its record for a while.
    fn free(&mut self, vertex: Vertex, may_be_named: bool) {
        if let Some(departed) = &mut self.model.removed.departed {
            departed.push(Departed::of(&self.model.schedule, &self.model.records, vertex));
        }
        let record = take(&mut self.model.records[vertex]);

        match &record.role {
            Role::Step(_) => {
                let Model { accumulators, attachments, records, schedule, .. } = &mut *self.model;
                accumulators.remove(&vertex);
                attachments.end_ticks(records, schedule.propagation(), Node(record.handle), 1.0);
            }
            Role::Node { .. } if self.model.schedule.status.is_timed(vertex) => {
                self.model.rates.remove(vertex);
                self.model.schedule.propagation().set_timed(vertex, false);
            }
            Role::Set => _ = self.model.sets.all.remove(&vertex),
            Role::Atom(atom) => self.forget_atom(vertex, atom),
            Role::Attachment(_) => self.model.attachments.remove(vertex),
            Role::Hidden(Gate::Junction, _) => {}
            Role::Hidden(_, attachment) => self.forget_gate(*attachment, vertex),
            _ => {}
        }
        match record.handle {
            0 => {}
            handle if may_be_named => self.model.handles.remove_in_frame(handle),
            handle => self.model.handles.remove(handle),
        }
        self.model.schedule.remove(vertex);
        self.model.removed.add(vertex, record);
    }
}
