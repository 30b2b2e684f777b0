//! Lowering attachments: in each group, a chain of writers, a hidden vertex, and the readers.
//! Two gates stand in the chain, and the users of parts between them.

use alloc::{boxed::Box, collections::BTreeMap, vec::Vec};
use core::any::{Any, TypeId};

use super::{Body, Mode, Model, Record, Role, Value, chain::Chain, parts::Parts};
use crate::order::{Kind, Way};
use crate::panic::{contain, describe};
use crate::plan::{Flags, Group, Repeat};
use crate::storage::Vertex;
use crate::{Auditor, Error, ErrorKind, Extension, Fields, Item, Node, Workers};

pub(super) const PHASE: Kind = Kind::ORDER.union(Kind::DATA);
/// The change is the hidden vertex's own, which it reports when the attachment has moved.
const READ: Kind = PHASE.union(Kind::CHANGE);

type Remote = dyn Any + Send + Sync;

/// The priorities in a chain of phases.
const EARLY: i32 = 0;
const OPEN: i32 = 1;
const CLOSE: i32 = 2;
const LATE: i32 = 3;

pub(crate) struct Attachment {
    pub value: Value,
    pub remote: Box<Remote>,
    pub hooks: Hooks,
    pub parts: Parts,
    phases: BTreeMap<Group, Phases>,
}

/// An [`Extension`]'s methods, with its type erased.
pub(crate) struct Hooks {
    pub settle: fn(&mut dyn Any) -> u64,
    pub open: fn(&mut dyn Any, &mut Vec<(Item, Fields)>),
    pub parent: fn(&dyn Any, Item) -> Result<Option<Item>, Error>,
    pub watch: fn(&mut dyn Any, Item, bool),
    pub audit: fn(&dyn Any, &mut Auditor<'_>),
    begin_tick: fn(&mut dyn Any, Node),
    refresh: fn(&mut dyn Any, &mut Remote, &Workers),
}

struct Phases {
    writers: Chain,
    /// Always in the chain, so that they are in their place when a tick first needs them.
    gates: (Vertex, Vertex),
    readers: usize,
    /// Readers and writers. While there are any, the group is an early writer in its parent.
    users: usize,
}

impl Attachment {
    pub fn new<E: Extension>(extension: E) -> Self {
        fn with<E: Extension>(value: &mut dyn Any, call: impl FnOnce(&mut E)) {
            if let Some(extension) = value.downcast_mut() {
                call(extension);
            }
        }
        let hooks = Hooks {
            settle: |value| value.downcast_mut().map_or(0, E::settle),
            open: |value, moved| with(value, |it: &mut E| it.open(moved)),
            parent: |value, item| {
                value.downcast_ref().map_or(Ok(None), |it: &E| it.parent_item(item))
            },
            watch: |value, item, is_watched| with(value, |it: &mut E| it.watch(item, is_watched)),
            audit: |value, auditor| {
                value.downcast_ref().into_iter().for_each(|it: &E| it.audit(auditor))
            },
            begin_tick: |value, step| with(value, |it: &mut E| it.begin_tick(step)),
            refresh: |value, remote, workers| {
                with(value, |extension: &mut E| {
                    extension.set_workers(workers);
                    remote.downcast_mut().into_iter().for_each(|it| *it = extension.remote());
                })
            },
        };
        let (parts, phases) = Default::default();
        Self {
            remote: Box::new(extension.remote()),
            value: Value::new(extension),
            hooks,
            parts,
            phases,
        }
    }

    pub fn has_readers(&self, group: Group) -> bool {
        self.phases.get(&group).is_some_and(|phases| phases.readers > 0)
    }

    /// Whether a member of `group` declares the whole of it.
    pub fn is_whole(&self, group: Group) -> bool {
        self.phases.get(&group).is_some_and(|phases| phases.users > 0)
    }

    /// Whether the users of parts in `group` may come after a writer of the whole.
    pub fn must_open(&self, group: Group) -> bool {
        self.is_whole(group) && self.parts.are_used_in(group)
    }

    pub(super) fn gates(&self, group: Group) -> (Vertex, Vertex) {
        self.phases.get(&group).map(|phases| phases.gates).unwrap_or_default()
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
            let home = self.schedule.layout.groups.home(user);
            self.make_phases(vertex, home);
            let Some(phases) =
                self.records[vertex].attachment_mut().and_then(|it| it.phases.get_mut(&home))
            else {
                return;
            };
            let settle = phases.writers.end;
            if mode.is_write() {
                let priority = if mode == Mode::LATE { LATE } else { EARLY };
                let turn = (priority, self.schedule.layout.order.born(user));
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
            if phases.users != usize::from(add) {
                return;
            }
            self.update_open_gate(vertex, home);
            let Some(group) = self.schedule.layout.groups.vertex(home) else { return };
            self.lift_parts(vertex, home, !add);
            (user, mode) = (group, Mode::EARLY);
        }
    }

    /// Lets a group's first gate run every frame, or sleep if it has nothing to do.
    pub(super) fn update_open_gate(&mut self, attachment: Vertex, group: Group) {
        let Some(attachment) = self.records[attachment].attachment() else { return };
        let (open, is_needed) = (attachment.gates(group).0, attachment.must_open(group));
        self.schedule.set(open, Flags::ON_CHANGE, !is_needed);
        self.journal.woken.extend(is_needed.then_some(open));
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
        let mut add = |role, flags| {
            let record = Record { handle: 0, name: self.records[attachment].name.clone(), role };
            self.add_vertex(record, home, flags | Flags::HIDDEN, Repeat::Once)
        };
        let settle = add(Role::Settle { body, attachment }, Flags::ON_CHANGE);
        let body = Body::new(move |context| context.open(attachment));
        let open = add(Role::Open { body, attachment }, Flags::ON_CHANGE | Flags::WATCHED);
        let close = add(Role::Close(attachment), Flags::empty());
        let mut writers = Chain::new(settle, PHASE);
        writers.splice(&mut self.schedule, (OPEN, 0), open, true);
        writers.splice(&mut self.schedule, (CLOSE, 0), close, true);
        if let Some(attachment) = self.records[attachment].attachment_mut() {
            let phases = Phases { writers, gates: (open, close), readers: 0, users: 0 };
            attachment.phases.insert(home, phases);
        }
    }

    pub(super) fn unlink_gate(&mut self, gate: Vertex) {
        for way in [Way::Forward, Way::Backward] {
            while let Some(edge) = { self.schedule.edges(gate, way).next() } {
                self.schedule.unlink(edge);
            }
        }
    }

    pub(super) fn forget_phases(&mut self, attachment: Vertex, settle: Vertex) {
        if let Some(attachment) = self.records[attachment].attachment_mut() {
            attachment.phases.remove(&self.schedule.layout.groups.home(settle));
        }
    }

    /// A guard lets users swap the whole value, so this is done again before each frame.
    pub fn refresh_attachments(&mut self, workers: &Workers) {
        for &vertex in &self.attachments {
            if let Some(attachment) = self.records[vertex].attachment_mut() {
                (attachment.hooks.refresh)(
                    attachment.value.get_mut(),
                    &mut *attachment.remote,
                    workers,
                );
            }
        }
    }

    /// Does the first gate's work while no node runs: around a pull, and after a tick.
    pub fn open_attachments(&mut self) {
        for &vertex in &self.attachments {
            if let Some(attachment) = self.records[vertex].attachment_mut()
                && !attachment.parts.is_empty()
            {
                let value = attachment.value.get_mut();
                attachment.parts.moved.with(|moved| (attachment.hooks.open)(value, moved));
                self.changes.pass += 1;
                let pass = self.changes.pass + self.schedule.status.repeats;
                attachment.parts.wake_for_listed(&mut self.schedule.propagation(), pass);
            }
        }
    }

    /// Returns the first panic, if any.
    pub fn begin_tick(&mut self, step: Vertex) -> Option<Error> {
        let (step, mut problem) = (Node(self.records[step].handle), None);
        for &vertex in &self.attachments {
            if let Some(attachment) = self.records[vertex].attachment_mut()
                && let Err(payload) =
                    contain(|| (attachment.hooks.begin_tick)(attachment.value.get_mut(), step))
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
        problems: &mut Vec<Error>,
        has_run: impl Fn(&crate::plan::Layout, Vertex) -> bool,
    ) {
        for &vertex in &self.attachments {
            if let Some(attachment) = self.records[vertex].attachment_mut()
                && let Some(phases) = attachment.phases.get(&Group::ROOT)
                && phases.readers > 0
                && has_run(&self.schedule.layout, phases.writers.end)
                && let Err(payload) =
                    contain(|| (attachment.hooks.settle)(attachment.value.get_mut()))
            {
                let error = Error::new(ErrorKind::Failed, describe(&payload));
                problems.push(error.at(format_args!("settling {}", self.label(vertex))));
            }
        }
    }

    pub fn detach<E: Extension>(&mut self, handle: u64) -> Result<E, Error> {
        let (vertex, attachment) = self.catalog().attachment(handle)?;
        let wrong_type = self.catalog().unreadable(vertex);
        if !attachment.value.is(TypeId::of::<E>()) {
            return Err(wrong_type);
        }
        let hidden =
            attachment.phases.values().flat_map(|it| [it.gates.0, it.gates.1, it.writers.end]);
        let hidden: Vec<_> = hidden.collect();
        for node in self.schedule.layout.order.vertices() {
            self.undeclare_where(node, |datum| datum == vertex);
        }
        hidden.into_iter().chain([vertex]).for_each(|vertex| self.stage_removal(vertex));
        self.conclude(Ok(()), true)?;
        let removed = self.removed.pop().map(|record| record.role);
        self.finish_edits();
        let Some(Role::Attachment(attachment)) = removed else { return Err(wrong_type) };
        attachment.value.into_inner().ok_or(wrong_type)
    }
}
