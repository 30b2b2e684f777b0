//! Lowering attachments: in each group, a chain of writers, a hidden vertex, and the readers.

use alloc::{boxed::Box, collections::BTreeMap, vec::Vec};
use core::any::{Any, TypeId};

use super::{Body, Mode, Model, Record, Role, Value, chain::Chain};
use crate::order::Kind;
use crate::panic::{contain, describe};
use crate::plan::{Flags, Group, Repeat};
use crate::storage::Vertex;
use crate::{Error, ErrorKind, Extension, Workers};

const PHASE: Kind = Kind::ORDER.union(Kind::DATA);
/// The change is the hidden vertex's own, which it reports when the attachment has moved.
const READ: Kind = PHASE.union(Kind::CHANGE);

type Remote = dyn Any + Send + Sync;

pub(crate) struct Attachment {
    pub value: Value,
    pub remote: Box<Remote>,
    pub settle: fn(&mut dyn Any) -> u64,
    refresh: fn(&mut dyn Any, &mut Remote, &Workers),
    phases: BTreeMap<Group, Phases>,
}

struct Phases {
    writers: Chain,
    readers: usize,
    /// Readers and writers. While there are any, the group is an early writer in its parent.
    users: usize,
}

impl Attachment {
    pub fn has_readers(&self, group: Group) -> bool {
        self.phases.get(&group).is_some_and(|phases| phases.readers > 0)
    }

    pub fn new<E: Extension>(extension: E) -> Self {
        Self {
            remote: Box::new(extension.remote()),
            value: Value::new(extension),
            settle: |value| value.downcast_mut().map_or(0, E::settle),
            refresh: |value, remote, workers| {
                if let (Some(extension), Some(remote)) =
                    (value.downcast_mut::<E>(), remote.downcast_mut())
                {
                    extension.set_workers(workers);
                    *remote = extension.remote();
                }
            },
            phases: BTreeMap::new(),
        }
    }
}

impl Model {
    pub(super) fn lower_attachment(
        &mut self,
        mut user: Vertex,
        vertex: Vertex,
        mut mode: Mode,
        add: bool,
    ) {
        let step = if add { 1 } else { -1 };
        loop {
            let home = self.schedule.layout.nest.home(user);
            self.make_phases(vertex, home);
            let Some(phases) =
                self.records[vertex].attachment_mut().and_then(|it| it.phases.get_mut(&home))
            else {
                return;
            };
            let settle = phases.writers.end;
            if let Mode::Write(priority) = mode {
                let turn = (priority.0, self.schedule.layout.order.born(user));
                phases.writers.splice(&mut self.schedule, turn, user, add);
                self.journal.headroom.extend(phases.writers.headroom(turn).filter(|_| add));
            } else {
                phases.readers = phases.readers.saturating_add_signed(step);
                // With no reader it sleeps, and the user alone chooses when to settle.
                self.schedule.set(settle, Flags::ON_CHANGE, phases.readers == 0);
                self.journal.woken.push(settle);
                let edge = (settle, user, READ);
                if add { self.schedule.link(edge) } else { _ = self.schedule.unlink(edge) }
            }
            phases.users = phases.users.saturating_add_signed(step);
            match self.schedule.layout.nest.vertex(home) {
                Some(group) if phases.users == usize::from(add) => {
                    (user, mode) = (group, Mode::EARLY)
                }
                _ => return,
            }
        }
    }

    pub(super) fn make_phases(&mut self, attachment: Vertex, home: Group) {
        if self.records[attachment].attachment().is_none_or(|it| it.phases.contains_key(&home)) {
            return;
        }
        let mut seen = None;
        let body = Body::new(move |context| {
            let revision = context.settle(attachment);
            if core::mem::replace(&mut seen, revision) == revision {
                context.unchanged();
            }
        });
        let name = self.records[attachment].name.clone();
        let record = Record { handle: 0, name, role: Role::Settle { body, attachment } };
        let settle = self.add_vertex(record, home, Flags::HIDDEN | Flags::ON_CHANGE, Repeat::Once);
        if let Some(attachment) = self.records[attachment].attachment_mut() {
            attachment
                .phases
                .insert(home, Phases { writers: Chain::new(settle, PHASE), readers: 0, users: 0 });
        }
    }

    pub(super) fn forget_phases(&mut self, attachment: Vertex, settle: Vertex) {
        if let Some(attachment) = self.records[attachment].attachment_mut() {
            attachment.phases.remove(&self.schedule.layout.nest.home(settle));
        }
    }

    /// A guard lets users swap the whole value, so this is done again before each frame.
    pub fn refresh_attachments(&mut self, workers: &Workers) {
        for &vertex in &self.attachments {
            if let Some(attachment) = self.records[vertex].attachment_mut() {
                (attachment.refresh)(attachment.value.get_mut(), &mut *attachment.remote, workers);
            }
        }
    }

    /// Settles again, for the readers still to come, where the hidden vertex has had its turn.
    pub fn settle_again(
        &mut self,
        problems: &mut Vec<Error>,
        has_run: impl Fn(&crate::plan::Layout, Vertex) -> bool,
    ) {
        for &vertex in &self.attachments {
            if let Some(attachment) = self.records[vertex].attachment_mut()
                && let Some(phases) = attachment.phases.get(&Group::ROOT)
                && phases.readers > 0
                && has_run(&self.schedule.layout, phases.writers.end)
                && let Err(payload) = contain(|| (attachment.settle)(attachment.value.get_mut()))
            {
                let error = Error::new(ErrorKind::Failed, describe(&payload));
                problems.push(error.at(format_args!("settling {}", self.label(vertex))));
            }
        }
    }

    pub fn detach<E: Extension>(&mut self, handle: u64) -> Result<E, Error> {
        let (vertex, attachment) = self.catalogue().attachment(handle)?;
        let wrong_type = self.catalogue().unreadable(vertex);
        if !attachment.value.is(TypeId::of::<E>()) {
            return Err(wrong_type);
        }
        let hidden: Vec<_> = attachment.phases.values().map(|phases| phases.writers.end).collect();
        for node in self.schedule.layout.order.vertices() {
            self.undeclare_where(node, |datum| datum == vertex);
        }
        hidden.into_iter().chain([vertex]).for_each(|vertex| self.condemn(vertex));
        self.conclude(Ok(()), true)?;
        let buried = self.graveyard.pop().map(|record| record.role);
        self.finish_edits();
        let Some(Role::Attachment(attachment)) = buried else { return Err(wrong_type) };
        attachment.value.into_inner().ok_or(wrong_type)
    }
}
