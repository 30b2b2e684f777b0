//! A large shared structure, such as a scene, as the graph keeps it.

use alloc::{boxed::Box, collections::BTreeMap};
use core::any::{Any, TypeId};

use super::{Lending, Model, Parts, Role, Value, Waker, phases::Phases};
use crate::panic::{contain, describe};
use crate::plan::{Group, Layout};
use crate::storage::{Issuer, Vertex};
use crate::{Auditor, Error, ErrorKind, Node, Workers};

/// What a graph asks of a structure that it owns.
pub trait Attachment: Any + Send + Sync {
    /// Prepares for readers. On-change readers wake when the result differs from the last one.
    fn settle(&mut self) -> u64;

    /// Hands over the graph's workers, or the default ones when it is detached.
    fn set_workers(&mut self, _workers: &Workers) {}

    /// Called before each tick of any fixed step.
    fn begin_tick(&mut self, _step: Node) {}

    /// The source of its handles, from which nodes draw while a writer has the rest.
    fn issuer(&self) -> Option<&Issuer> {
        None
    }

    /// Empty tables for the declarations of its parts, if it has parts.
    fn new_parts(&self) -> Option<Box<dyn Parts>> {
        None
    }

    /// Tells the audit where this frame's uses of it meet.
    fn audit(&self, _auditor: &mut Auditor<'_>) {}
}

pub(crate) struct AttachmentData {
    pub value: Value<dyn Attachment>,
    pub lending: Lending,
    pub issuer: Option<Issuer>,
    /// They are taken out while they edit the graph.
    pub parts: Option<Box<dyn Parts>>,
    pub(super) phases: BTreeMap<Group, Phases>,
    /// The edges that parts ask for into each group, counted by group and source.
    pub(super) group_inputs: BTreeMap<(Vertex, Vertex), u32>,
}

impl AttachmentData {
    pub fn new(value: impl Attachment) -> Self {
        let (lending, issuer, phases, group_inputs) = Default::default();
        let parts = value.new_parts();
        Self { value: Value::attached(value), lending, issuer, parts, phases, group_inputs }
    }
}

impl Model {
    /// A guard lets users swap the whole value, so this is done again before each frame.
    pub fn refresh_attachments(&mut self, workers: &Workers) {
        for &vertex in &self.attachments {
            self.records[vertex].attachment_mut().into_iter().for_each(|it| it.refresh(workers));
        }
    }

    /// Does the open gate's work while no node runs: around a pull, and after a tick.
    pub fn open_attachments(&mut self) {
        for &vertex in &self.attachments {
            if let Some(attachment) = self.records[vertex].attachment_mut()
                && attachment.has_part_users(Group::ROOT)
                && let Some(parts) = &attachment.parts
            {
                parts.open(attachment.value.get_mut());
                parts.wake_for_outside_moves(&mut Waker::new(
                    &mut self.schedule.propagation(),
                    vertex,
                ));
            }
        }
    }

    /// Returns the first panic, if any.
    pub fn begin_tick(&mut self, step: Vertex) -> Option<Error> {
        let (step, mut problem) = (Node(self.records[step].handle), None);
        for &vertex in &self.attachments {
            if let Some(attachment) = self.records[vertex].attachment_mut()
                && let Err(payload) = contain(|| attachment.value.get_mut().begin_tick(step))
            {
                let error = Error::new(ErrorKind::Failed, describe(&payload));
                problem.get_or_insert(
                    error.at(format_args!("starting a tick in {}", self.label(vertex))),
                );
            }
        }
        problem
    }

    /// Settles again, for the readers still to come, where the hidden vertex has had its turn.
    pub fn settle_again(
        &mut self,
        problems: &mut alloc::vec::Vec<Error>,
        has_run: impl Fn(&Layout, Vertex) -> bool,
    ) {
        for &vertex in &self.attachments {
            if let Some(attachment) = self.records[vertex].attachment_mut()
                && attachment.has_readers(Group::ROOT)
                && has_run(&self.schedule.layout, attachment.phases[&Group::ROOT].gates[2])
                && let Err(payload) = contain(|| attachment.value.get_mut().settle())
            {
                let error = Error::new(ErrorKind::Failed, describe(&payload));
                problems.push(error.at(format_args!("settling {}", self.label(vertex))));
            }
        }
    }

    pub fn detach<E: Attachment>(&mut self, handle: u64) -> Result<E, Error> {
        let (vertex, attachment) = self.catalog().attachment(handle)?;
        let wrong_type = self.catalog().unreadable(vertex);
        if !attachment.value.is(TypeId::of::<E>()) {
            return Err(wrong_type);
        }
        let gates: alloc::vec::Vec<_> =
            attachment.phases.values().flat_map(|it| it.gates).collect();
        for node in self.users_of_attachment(vertex) {
            if self.part_users.kernel_owner(&self.schedule.status, node) == Some(vertex) {
                self.remove(node);
            } else {
                self.undeclare_where(node, |datum| datum == vertex);
            }
        }
        self.rewire();
        gates.into_iter().chain([vertex]).for_each(|vertex| self.stage_removal(vertex));
        self.conclude(Ok(()), true)?;
        let removed = self.removed.pop().map(|record| record.role);
        self.finish_edits();
        let Some(Role::Attachment(attachment)) = removed else { return Err(wrong_type) };
        attachment.value.into_inner().ok_or(wrong_type)
    }
}

impl AttachmentData {
    pub fn refresh(&mut self, workers: &Workers) {
        let value = self.value.get_mut();
        value.set_workers(workers);
        if self.issuer.as_ref() != value.issuer() {
            self.issuer = value.issuer().cloned();
        }
        self.lending.fit(workers.count());
    }
}
