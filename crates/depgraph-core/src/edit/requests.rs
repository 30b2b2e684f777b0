//! Carrying out the queued edits, while no node runs.

use alloc::{format, string::String, vec::Vec};

use super::{Creation, Lent, Model, New, Op, QueuedEdit, Request, Stopped};
use crate::base::{Edit, Error, Node, catch_failure, contain};
use crate::data::{Record, Role};

impl Model {
    /// Applies or refuses each edit by itself. Deaths come last, and may be left for a later call.
    pub fn carry_out(&mut self, edits: &mut Vec<QueuedEdit>, with_deaths: bool) {
        self.drop_unneeded();
        for queued in edits.iter_mut().rev() {
            if let Request::Rewrite(handle, rewrite) = &mut queued.request {
                self.value_mut(*handle).into_iter().for_each(|value| rewrite(value, false));
            }
        }
        for QueuedEdit { request, signature, .. } in edits.drain(..) {
            self.sender = signature;
            if let Err(error) = self.serve(request) {
                self.refuse(signature, error);
            }
        }
        self.sender = Node(0);
        if with_deaths || self.deaths.are_isolated {
            self.carry_out_deaths();
        }
    }

    /// Has the frame report an edit's error.
    pub fn refuse(&mut self, sender: Node, error: Error) {
        let place = self.refusal_place("an edit", sender);
        self.problems.push(error.at(place));
    }

    pub(super) fn refusal_place(&mut self, what: &str, sender: Node) -> String {
        match sender {
            Node(0) => "a queued edit was refused".into(),
            sender => format!("{what} by {} was refused", self.last_label(sender)),
        }
    }

    fn value_mut(&mut self, handle: u64) -> Option<&mut dyn core::any::Any> {
        self.records[self.handles.get(handle)?].value_mut()
    }

    fn serve(&mut self, request: Request) -> Result<(), Error> {
        match request {
            Request::Op(op) => self.without_removed(op).map_or(Ok(()), |op| {
                // A removal can be refused, and the node must then run again.
                self.flag_removals(&op, false);
                self.apply(op)
            }),
            Request::Extension(handle, _, edit) => {
                let (vertex, _) = self.catalog().attachment(handle)?;
                catch_failure(|| edit(Lent::Stopped(Stopped { model: self, vertex })))?
            }
            Request::Rewrite(handle, mut rewrite) => {
                self.value_mut(handle).into_iter().for_each(|value| rewrite(value, true));
                Ok(())
            }
            Request::Death(handle, item) => {
                let (vertex, _) = self.catalog().attachment(handle)?;
                self.deaths.waiting.push((vertex, item, self.sender));
                Ok(())
            }
            Request::Need(atom) => self.add_need(self.sender, atom),
            Request::Unlocked(node) => self.check_unlock(node),
            Request::Failure(_) | Request::Refusal(..) | Request::Done => Ok(()),
        }
    }

    /// What would be left of an operation, had this frame's removals come after it.
    fn without_removed(&mut self, op: Op) -> Option<Op> {
        let is_gone = |handle| self.handles.was_removed(handle);
        let outlast = |edit: Edit| match (edit, edit.handles()) {
            (_, (target, _)) if is_gone(target) => None,
            (Edit::SetCaller(node, _), (_, caller)) if is_gone(caller) => {
                Some(Edit::SetCaller(node, None))
            }
            (_, (_, other)) => (!is_gone(other)).then_some(edit),
        };
        let mut creation = match op {
            // A removed node that still wires itself up is told so.
            Op::Edit(Edit::Depend(node, _)) if node == self.sender && is_gone(node.0) => {
                return Some(op);
            }
            Op::Edit(edit) => return outlast(edit).map(Op::Edit),
            Op::Batch(edits) => {
                return Some(Op::Batch(edits.into_iter().filter_map(outlast).collect()));
            }
            Op::Create(creation) => creation,
        };
        let mut goes_too = creation.group.is_some_and(|group| is_gone(group.0));
        match &mut creation.new {
            New::Node(node) => {
                node.inputs.retain(|input| !is_gone(input.0));
                node.accesses.retain(|access| !is_gone(access.data));
                goes_too |= node
                    .extras
                    .iter()
                    .flat_map(|it| it.sets.iter().chain(&it.switched))
                    .any(|set| is_gone(set.0));
            }
            New::Loop { closing, .. } => {
                *closing = closing.filter(|it| !is_gone(it.0.0) && !is_gone(it.1.0))
            }
            New::Previous(source, _) => goes_too = is_gone(*source),
            // These are in no group.
            New::Step { .. } | New::Set | New::Events(..) | New::Atom(_) | New::Attachment(_) => {
                goes_too = false
            }
        }
        if !goes_too {
            return Some(Op::Create(creation));
        }
        let Creation { handle, name, new, .. } = creation;
        let role = match new {
            New::Node(node) => {
                Role::Node { body: node.body, declared: Default::default(), pinned: false }
            }
            other => {
                let _ = contain(|| drop(other));
                Role::Free
            }
        };
        self.handles.remove_in_frame(handle);
        self.removed.add(crate::storage::Vertex::NONE, Record { handle, name, role });
        None
    }

    fn check_unlock(&mut self, node: Node) -> Result<(), Error> {
        let Some(vertex) = self.handles.get(node.0) else { return Ok(()) };
        if self.schedule.status.traits[vertex].locks >= 0 {
            return Ok(());
        }
        self.schedule.status.add_locks(&self.schedule.layout, vertex, 1);
        Err(self.not_locked(vertex))
    }
}
