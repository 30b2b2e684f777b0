//! Staging each kind of edit.

use alloc::format;

use super::Transaction;
use super::transaction::Undo;
use crate::base::{Edit, Error, ErrorKind, Node};
use crate::data::{Gate, Role};
use crate::order::{Kind, Way};
use crate::storage::{Vertex, prefetch};

pub(super) const FEEDBACK: Kind = Kind::ORDER.union(Kind::CHANGE).union(Kind::FEEDBACK);
const CALLER: Kind = Kind::DEPEND.union(Kind::CALLER);

impl Transaction<'_> {
    pub(super) fn stage(&mut self, edit: Edit) -> Result<(), Error> {
        if !self.model.sets.all.is_empty()
            && let Some(staged) = self.stage_for_set(edit)
        {
            return staged;
        }
        match edit {
            Edit::Leave(_, set) | Edit::JoinAtom(_, set) | Edit::Switch(set, _) => {
                self.model.set(set).map(drop)
            }
            Edit::Depend(node, on) => {
                self.link((self.model.node(on)?, self.model.node(node)?, Kind::DEPEND))
            }
            Edit::Undepend(node, on) => self.drop_edge(node, on, Kind::DEPEND),
            Edit::DependFeedback(node, on) => {
                self.add_feedback(self.model.node(node)?, self.model.node(on)?)
            }
            Edit::UndependFeedback(node, on) => self.drop_edge(node, on, FEEDBACK),
            Edit::SetCaller(node, caller) => self.set_caller(self.model.node(node)?, caller),
            Edit::Declare(node, access) => self.declare(self.model.node(node)?, access, true),
            Edit::Undeclare(node, access) => self.declare(self.model.node(node)?, access, false),
            Edit::SetSubject(node, subject) => self.set_subject(self.model.node(node)?, subject),
            Edit::Join(node, group) => self.join(self.model.node(node)?, self.group(group)?),
            Edit::Remove(node) => self.model.node(node).map(|vertex| self.remove(vertex)),
            Edit::RemoveAtom(atom) => self.remove_atom(atom.0),
            Edit::MarkDirty(node) => self.model.node(node).map(|vertex| self.mark_dirty(vertex)),
            Edit::Lock(node) => self.add_locks(self.model.node(node)?, 1),
            Edit::Unlock(node) => self.add_locks(self.model.node(node)?, -1),
            Edit::Advance(step, _) | Edit::Replay(step, _) => {
                let (step, _) = self.model.catalog().step(step)?;
                if let Some(accumulator) = self.model.accumulators.get_mut(&step) {
                    self.model.journal.undo.push(Undo::Advanced(step, *accumulator));
                    accumulator.apply(edit);
                }
                Ok(())
            }
        }
    }

    pub(super) fn mark_dirty(&mut self, vertex: Vertex) {
        let status = &self.model.schedule.status;
        self.model.journal.woken.push(vertex);
        self.model
            .journal
            .marked
            .extend((status.causes.is_some() || status.is_timed(vertex)).then_some(vertex));
    }

    fn drop_edge(&mut self, node: Node, on: Node, kind: Kind) -> Result<(), Error> {
        let (node, on) = (self.model.node(node)?, self.model.node(on)?);
        if self.unlink((on, node, kind)) {
            return Ok(());
        }
        let edge = if kind == FEEDBACK { "feedback edge" } else { "edge" };
        let message = format!(
            "{} has no {edge} from {} left to drop",
            self.model.label(node),
            self.model.label(on)
        );
        Err(Error::new(ErrorKind::Missing, message))
    }

    fn set_caller(&mut self, node: Vertex, caller: Option<Node>) -> Result<(), Error> {
        let new = caller
            .map(|caller| self.model.node(caller))
            .transpose()?
            .map(|caller| (caller, node, CALLER));
        let old = self.model.schedule.edges(node, Way::Backward).find(|edge| edge.2 == CALLER);
        if new == old {
            return Ok(());
        }
        if let Some(edge) = old {
            self.unlink(edge);
        }
        new.map_or(Ok(()), |edge| self.link(edge))
    }

    pub(super) fn add_locks(&mut self, vertex: Vertex, count: i32) -> Result<(), Error> {
        self.model.journal.undo.push(Undo::Locked(vertex, count));
        if self.model.schedule.status.add_locks(&self.model.schedule.layout, vertex, count) < 0
            && count < 0
        {
            return Err(self.model.not_locked(vertex));
        }
        Ok(())
    }

    /// Removes a node, or a group with all that is in it.
    pub(super) fn remove(&mut self, vertex: Vertex) {
        prefetch(&self.model.records[vertex].role);
        self.model.part_users.prefetch(vertex);
        self.model.schedule.prefetch_removal(vertex);
        if self.model.schedule.layout.groups.owned(vertex).is_none() {
            self.leave_all_sets(vertex);
            self.undeclare_all(vertex);
            self.rewire();
            return self.isolate_and_remove(vertex);
        }
        for inner in self.living_subtree(vertex) {
            self.leave_all_sets(inner);
            self.undeclare_all(inner);
        }
        self.rewire();
        // Atoms have left with their writers by now, and junctions with the users of parts.
        for inner in self.living_subtree(vertex).into_iter().rev() {
            if !matches!(
                self.model.records[inner].role,
                Role::Hidden(Gate::Junction, _) | Role::Junction
            ) {
                self.isolate_and_remove(inner);
            }
        }
    }

    /// What is in or below a vertex, less the nodes that this transaction has removed.
    pub(super) fn living_subtree(&self, vertex: Vertex) -> alloc::vec::Vec<Vertex> {
        let groups = &self.model.schedule.layout.groups;
        let is_gone = |outer: Vertex| {
            let handle = self.model.records[outer].handle;
            handle != 0 && self.model.handles.get(handle).is_none()
        };
        let mut subtree = groups.subtree(vertex);
        subtree.retain(|&inner| !groups.lineage(inner).any(is_gone));
        subtree
    }

    pub(super) fn isolate_and_remove(&mut self, vertex: Vertex) {
        for way in [Way::Forward, Way::Backward] {
            while let Some(edge) = { self.model.schedule.edges(vertex, way).next() } {
                self.unlink(edge);
            }
        }
        self.stage_removal(vertex);
    }
}
