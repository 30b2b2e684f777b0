//! Applying an operation whole or not at all.

use alloc::{format, vec::Vec};
use core::mem::take;

use super::{Accumulator, Call, Declared, Gate, Lowered, Model, Op, Parts, Role, Wiring};
use crate::capture::Reason;
use crate::order::{FEW, Order};
use crate::plan::{Edge, Group};
use crate::storage::Vertex;
use crate::{Error, ErrorKind};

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
    /// Those of them that were marked dirty, while causes are kept.
    pub marked: Vec<Vertex>,
    /// A writer and what follows it in its chain, and how far to raise that if no level lies between them.
    pub headroom: Vec<(Vertex, Vertex, usize)>,
}

impl Model {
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
                edits.iter().take(FEW).for_each(|edit| self.handles.prefetch(edit.handles().0));
                edits.into_iter().enumerate().try_for_each(|(index, edit)| {
                    self.stage(edit)
                        .map_err(|error| error.at(format_args!("edit {index} of the batch")))
                })
            }
        };
        self.conclude(staged, reshapes)
    }

    /// A transaction that an attachment's tables stage themselves.
    pub fn reorder(
        &mut self,
        attachment: Vertex,
        stage: impl FnOnce(&mut dyn Parts, &mut Wiring<'_>) -> bool,
    ) -> Result<(), Error> {
        let reshapes = self.edit_parts(attachment, stage)?;
        self.conclude(Ok(()), reshapes)?;
        if !self.is_in_frame {
            self.schedule.catch_up();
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
            self.schedule.layout.order.resolve().map_err(|cycle| self.cycle_error(&cycle))
        });
        if result.is_ok() {
            self.commit(reshapes);
        } else {
            self.roll_back();
        }
        let Journal { undo, created, removed, woken, marked, headroom, .. } = &mut self.journal;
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
        if reshapes && self.schedule.layout.order.bound() < 256 {
            self.validate_parts();
        }
        result
    }

    pub(super) fn check_room(&self, edges: usize) -> Result<(), Error> {
        if self.schedule.layout.order.edge_count() + edges >= Order::MAX_EDGES {
            return Err(Error::new(
                ErrorKind::Limit,
                format!("a graph holds at most {} edges", Order::MAX_EDGES),
            ));
        }
        Ok(())
    }

    pub(super) fn link(&mut self, edge: Edge) -> Result<(), Error> {
        self.check_room(1)?;
        self.schedule.link(edge);
        self.journal.undo.push(Undo::Linked(edge));
        self.journal.woken.push(edge.1);
        Ok(())
    }

    pub(super) fn unlink(&mut self, edge: Edge) -> bool {
        let found = self.schedule.unlink(edge);
        if found {
            self.journal.undo.push(Undo::Unlinked(edge));
            self.journal.woken.push(edge.1);
        }
        found
    }

    /// Makes a handle stale for the rest of the transaction, and frees the vertex on commit.
    pub(super) fn stage_removal(&mut self, vertex: Vertex) {
        self.handles.unbind(self.records[vertex].handle);
        self.journal.removed.push(vertex);
    }

    fn commit(&mut self, reshapes: bool) {
        for &(last, end, levels) in &self.journal.headroom {
            let order = &mut self.schedule.layout.order;
            if order.level(end) == order.level(last) + 1 {
                order.raise(end, order.level(end) + levels as i32);
            }
        }
        if reshapes {
            self.schedule.commit();
        }
        self.finish_parts(true);
        for &vertex in &self.journal.created {
            match &self.records[vertex].role {
                Role::Node { body, .. } => self.schedule.admit(vertex, body.call()),
                Role::Hidden(Gate::Open | Gate::Settle, _) => {
                    self.schedule.admit(vertex, Call::GATE)
                }
                Role::Loop | Role::Step(_) => self.schedule.admit(vertex, Default::default()),
                _ => {}
            }
        }
        if self.schedule.status.causes.is_some() {
            self.record_edit_causes();
        }
        for index in 0..self.journal.removed.len() {
            self.free(self.journal.removed[index]);
        }
        for &vertex in &self.journal.woken {
            self.schedule.propagation().wake(vertex);
        }
    }

    #[cold]
    fn record_edit_causes(&mut self) {
        let journal = &self.journal;
        let (sender, mut propagation) =
            (self.handles.get(self.sender.0), self.schedule.propagation());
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
        while let Some(undo) = self.journal.undo.pop() {
            match undo {
                Undo::Linked(edge) => _ = self.schedule.unlink(edge),
                Undo::Unlinked(edge) => self.schedule.link(edge),
                Undo::Moved(vertex, home) => self.schedule.set_home(vertex, home),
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
                    _ = self.schedule.status.add_locks(&self.schedule.layout, vertex, -count)
                }
                Undo::Advanced(step, accumulator) => {
                    _ = self.accumulators.insert(step, accumulator)
                }
            }
        }
        self.finish_parts(false);
        for &vertex in &self.journal.removed {
            if self.records[vertex].handle != 0 {
                self.handles.bind(self.records[vertex].handle, vertex);
            }
        }
        while let Some(vertex) = self.journal.created.pop() {
            self.free(vertex);
        }
        self.schedule.abandon();
    }

    /// Frees a vertex that nothing refers to any more, and buries its record.
    fn free(&mut self, vertex: Vertex) {
        if self.departed.is_some() {
            let departed = self.describe(vertex);
            self.departed.get_or_insert_default().push(departed);
        }
        let record = take(&mut self.records[vertex]);

        match &record.role {
            Role::Step(_) => _ = self.accumulators.remove(&vertex),
            Role::Atom(atom) => self.forget_atom(vertex, atom),
            Role::Attachment(_) => self.attachments.retain(|&other| other != vertex),
            Role::Hidden(Gate::Junction, _) => {}
            Role::Hidden(_, attachment) => self.forget_gate(*attachment, vertex),
            _ => {}
        }
        if record.handle != 0 {
            self.handles.remove(record.handle);
        }
        self.schedule.remove(vertex);
        self.removed.push(record);
    }
}
