//! The parts of a graph that edits change, and finding things in them.

use alloc::{collections::BTreeMap, format, sync::Arc, vec, vec::Vec};
use core::any::Any;

use super::transaction::Journal;
use super::{Deaths, EditQueue, EditSender, Op, Request, Transaction};
use crate::base::{Edit, Error, ErrorKind, Handles, Label, Node};
use crate::data::{
    Accumulator, Attachments, Call, Catalog, Changes, Declared, Lowered, PartUsers, Rates, Record,
    Removed, Saves, Sets, Wakes,
};
use crate::order::Way;
use crate::plan::{Flags, Schedule};
use crate::storage::{BitSet, Table, Vertex};

#[derive(Default)]
pub(crate) struct Model {
    pub schedule: Schedule<Call>,
    pub handles: Handles<Vertex>,
    pub records: Table<Record>,
    pub changes: Changes,
    pub accumulators: BTreeMap<Vertex, Accumulator>,
    pub attachments: Attachments,
    pub(super) journal: Journal,
    /// Whether a frame is open, during which the seats are not packed.
    pub is_in_frame: bool,

    pub part_users: PartUsers,

    pub removed: Removed,
    /// The node whose queued edit is being applied.
    pub sender: Node,
    /// What the frame has yet to report.
    pub problems: Vec<Error>,
    /// The items of attachments that go once all the other queued edits are applied.
    pub deaths: Deaths,
    /// The on-change kernels that the edits of a stop have added or rewired.
    pub affected: Vec<Vertex>,
    pub sets: Sets,
    pub rates: Rates,
    /// The nanoseconds that the next frame adds to the clock.
    pub unclocked: u64,
    /// The atoms of events.
    pub channels: BitSet,
    /// It goes up at the start and the end of each frame.
    pub epoch: u64,
    pub wakes: Arc<Wakes>,
    pub(super) woken: Vec<Node>,
    pub saves: Saves,
}

impl Model {
    pub fn catalog(&self) -> Catalog<'_> {
        Catalog { handles: &self.handles, records: &self.records }
    }

    /// The vertex of a node or a group.
    #[inline]
    pub fn node(&self, node: Node) -> Result<Vertex, Error> {
        // The flags are far likelier to be in the cache than the record is.
        let is_visible =
            |&vertex: &Vertex| !self.schedule.status.flags(vertex).contains(Flags::HIDDEN);
        self.handles.get(node.0).filter(is_visible).map_or_else(|| self.catalog().node(node), Ok)
    }

    pub fn set(&self, set: Node) -> Result<Vertex, Error> {
        self.catalog().set(set)
    }

    pub fn node_or_set(&self, node: Node) -> Result<Vertex, Error> {
        self.node(node).or_else(|error| self.set(node).or(Err(error)))
    }

    pub fn label(&self, vertex: Vertex) -> Label<'_> {
        Label(&self.records[vertex].name)
    }

    /// A node's name, also if it has just been removed.
    pub fn last_label(&mut self, node: Node) -> Label<'_> {
        match self.handles.get(node.0) {
            Some(vertex) => self.label(vertex),
            None => Label(self.removed.name(node)),
        }
    }

    pub fn apply(&mut self, op: Op) -> Result<(), Error> {
        Transaction::new(self).apply(op)
    }

    /// Takes an operation of the caller's. Between pulls, all but marks go into the queue, and a
    /// removed node runs no more.
    pub fn submit(&mut self, op: Op, queue: Option<&EditQueue>) -> Result<(), Error> {
        let Some(queue) = queue else {
            let result = self.apply(op);
            self.finish_edits();
            return result;
        };
        // The queue drops the marks of a node that a tick of this frame has removed.
        let must_wait = |node| self.handles.is_pending(node) || self.handles.was_removed(node);
        if matches!(op, Op::Edit(edit) if edit.is_mark() && !must_wait(edit.handles().0)) {
            return self.apply(op);
        }
        self.flag_removals(&op, true);
        EditSender::new(queue, self.handles.issuer(), None).post(Request::Op(op));
        Ok(())
    }

    /// Keeps the nodes that an operation removes from running, or lets them run again.
    pub(super) fn flag_removals(&mut self, op: &Op, is_removed: bool) {
        for edit in op.edits() {
            if let Edit::Remove(node) = *edit
                && let Ok(vertex) = self.node_or_set(node)
            {
                self.schedule.set(vertex, Flags::REMOVED, is_removed);
                let members =
                    self.sets.all.get(&vertex).into_iter().flat_map(|it| it.members.values());
                members.for_each(|it| self.schedule.set(it.0, Flags::REMOVED, is_removed));
            }
        }
    }

    pub fn forbid_in_frame(&self, action: &str) -> Result<(), Error> {
        if self.is_in_frame {
            return Err(Error::invalid(format!(
                "cannot {action} during a frame; call `end` first"
            )));
        }
        Ok(())
    }

    /// Does what edits leave until no frame is open.
    pub fn finish_edits(&mut self) {
        self.handles.end_frame();
        self.schedule.catch_up();
        self.removed.release();
        self.changes.release_removed();
    }

    /// An atom, its previous values, theirs, and so on.
    pub(super) fn with_previous(&self, vertex: Vertex) -> Vec<Vertex> {
        let (mut family, mut next) = (vec![vertex], 0);
        while let Some(atom) = family.get(next).and_then(|&member| self.records[member].atom()) {
            family.extend(&atom.previous);
            next += 1;
        }
        family
    }

    /// A node that declares the atom or one of its previous values.
    pub fn user_of(&self, vertex: Vertex) -> Option<Vertex> {
        self.with_previous(vertex).into_iter().find_map(|member| {
            let reader = self.schedule.edges(member, Way::Forward).next().map(|edge| edge.1);
            let writer = || self.schedule.edges(member, Way::Backward).next().map(|edge| edge.0);
            reader
                .or_else(writer)
                .or_else(|| self.records[member].atom()?.early_readers.first().copied())
        })
    }

    /// The vertex of an atom or attachment that may be written.
    pub fn writable(&self, handle: u64) -> Result<Vertex, Error> {
        let vertex = self.catalog().datum(handle)?;
        match self.records[vertex].atom().and_then(|atom| atom.source) {
            None => Ok(vertex),
            Some(source) => {
                let message =
                    format!("{} is read-only; write {}", self.label(vertex), self.label(source));
                Err(Error::new(ErrorKind::Access, message))
            }
        }
    }

    pub fn value(&self, handle: u64) -> Result<(Vertex, &dyn Any), Error> {
        let vertex = self.catalog().datum(handle)?;
        Ok((vertex, self.records[vertex].value().unwrap_or(&())))
    }

    /// For a value that the caller changes, while no node runs.
    pub fn store_from_outside(&mut self, vertex: Vertex) {
        if let Some(atom) = self.records[vertex].atom() {
            self.changes.store_from_outside(&mut self.schedule.propagation(), vertex, atom);
        }
    }

    pub fn not_locked(&self, vertex: Vertex) -> Error {
        Error::new(
            ErrorKind::Missing,
            format!("{} is not locked, so it cannot be unlocked", self.label(vertex)),
        )
    }

    /// The declarations that have edges. They go by creation, as a handle's bits order nothing.
    pub(super) fn lowered(&self, node: Vertex) -> Vec<Lowered> {
        let alike = self.records[node].declared().chunk_by(|a, b| a.key().0 == b.key().0);
        let mut strongest: Vec<_> = alike.map(|rows| &rows[0]).collect();
        strongest.sort_unstable_by_key(|row| self.schedule.layout.order.born(row.datum));
        strongest.into_iter().map(Declared::lowered).collect()
    }
}
