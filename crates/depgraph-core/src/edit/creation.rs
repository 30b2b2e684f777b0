//! Staging a new node, group, atom or attachment.

use alloc::{boxed::Box, format, sync::Arc, vec::Vec};
use core::time::Duration;

use super::Transaction;
use crate::base::{Access, Error, Node};
use crate::data::{
    Attachment, AttachmentData, Body, Copier, EventData, Log, Rate, Record, Role, Value,
};
use crate::exec::is_costly;

use crate::plan::{Flags, Group, Repeat};
use crate::storage::Vertex;

pub(crate) struct Creation {
    /// Issued, and not yet bound.
    pub handle: u64,
    pub name: Box<str>,
    pub group: Option<Node>,
    pub new: New,
}

pub(crate) enum New {
    Node(NewNode),
    Loop { limit: u32, closing: Option<(Node, Node)> },
    Step { period: Duration, cap: u32 },
    Set,
    Atom(Value),
    Events(Value, Arc<dyn Log>),
    Previous(u64, Copier),
    Attachment(Box<AttachmentData>),
}

/// The handle of the attachment that runs a node, and what its tables need for that.
pub(crate) type Kernel = (u64, Box<dyn core::any::Any + Send>);

pub(crate) struct NewNode {
    pub body: Body,
    pub kernel: Option<Kernel>,
    pub flags: Flags,
    pub cost: u32,
    pub inputs: Vec<Node>,
    pub accesses: Vec<Access>,
    pub extras: Option<Box<Extras>>,
}

/// What few nodes have.
#[derive(Default)]
pub(crate) struct Extras {
    pub rate: Option<Rate>,
    pub sets: Vec<Node>,
    /// The sets whose condition it is.
    pub switched: Vec<Node>,
}

impl New {
    pub fn attachment(extension: impl Attachment) -> Self {
        Self::Attachment(Box::new(AttachmentData::new(extension)))
    }
}

impl Transaction<'_> {
    pub(super) fn stage_creation(
        &mut self,
        Creation { handle, name, group, new }: Creation,
    ) -> Result<(), Error> {
        let record = Record { handle, name, role: Role::Free };
        let home = group.map_or(Ok(Group::ROOT), |group| self.group(group));
        let staged = match new {
            New::Node(node) => self.add_node(record, home, node),
            New::Loop { limit, closing } => {
                home.and_then(|home| self.add_loop(record, home, limit, closing))
            }
            New::Step { period, cap } => self.add_step(record, period, cap),
            New::Atom(value) => {
                self.add_atom(record, value, None);
                Ok(())
            }
            New::Set => {
                self.add_set(record);
                Ok(())
            }
            New::Events(value, log) => {
                let (vertex, (senders, readers)) =
                    (self.add_atom(record, value, None), Default::default());
                self.model.channels.add(vertex.index());
                self.model.changes.pending_events.grow(vertex.index() + 1);
                self.model.records[vertex]
                    .atom_mut()
                    .into_iter()
                    .zip([EventData { log, senders, readers }])
                    .for_each(|(atom, it)| atom.events = Some(it));
                Ok(())
            }
            New::Previous(source, copier) => self.add_previous(record, source, copier),
            New::Attachment(attachment) => {
                let record = Record { role: Role::Attachment(attachment), ..record };
                let vertex = self.add_vertex(record, Group::ROOT, Flags::HIDDEN, Repeat::Once);
                self.model.attachments.add(&mut self.model.records, vertex);
                self.make_phases(vertex, Group::ROOT);
                Ok(())
            }
        };
        if self.model.journal.created.is_empty() {
            self.model.handles.remove(handle);
        }
        staged
    }

    pub(super) fn add_vertex(
        &mut self,
        record: Record,
        home: Group,
        flags: Flags,
        repeat: Repeat,
    ) -> Vertex {
        let vertex = self.model.schedule.add(home, flags, repeat);
        if record.handle != 0 {
            self.model.handles.bind(record.handle, vertex);
        }
        self.model.records.put(vertex, record);
        self.model.journal.created.push(vertex);
        vertex
    }

    fn add_extras(
        &mut self,
        vertex: Vertex,
        extras: Extras,
        refuses_rate: bool,
    ) -> Result<(), Error> {
        let name = self.model.label(vertex);
        match extras.rate {
            Some(Rate::Count(0) | Rate::Nanoseconds(0)) => {
                return Err(Error::invalid(format!("{name} needs a rate above zero")));
            }
            Some(_) if refuses_rate => {
                return Err(Error::invalid(format!(
                    "{name} cannot have a rate, as it runs on change, or is a constraint with a half-life or a top speed"
                )));
            }
            rate => self.model.journal.rated.extend(rate.map(|rate| (vertex, rate))),
        }
        extras.sets.into_iter().try_for_each(|set| self.enter_set(vertex, self.model.set(set)?))?;
        extras.switched.into_iter().try_for_each(|set| {
            let (set, handle) = (self.model.set(set)?, self.model.records[vertex].handle);
            self.own(set, handle);
            self.depend(set, Node(handle))
        })
    }

    /// The body goes into a record before anything can fail, so it is released with the others.
    fn add_node(
        &mut self,
        record: Record,
        home: Result<Group, Error>,
        node: NewNode,
    ) -> Result<(), Error> {
        let NewNode { body, kernel, mut flags, cost, inputs, accesses, extras } = node;
        // A rate takes the place of a kernel's running on change. One that runs every frame counts on that.
        let was_on_change = flags.contains(Flags::ON_CHANGE);
        let refuses_rate = was_on_change != kernel.is_some();
        flags.set(
            Flags::ON_CHANGE,
            was_on_change || extras.as_ref().is_some_and(|it| it.rate.is_some()),
        );
        inputs.iter().for_each(|input| self.model.handles.prefetch(input.0));
        flags.set(Flags::COSTLY, is_costly(cost.into()));
        let role = Role::Node {
            body,
            declared: Default::default(),
            pinned: flags.contains(Flags::PINNED),
        };
        let group = home.as_ref().copied().unwrap_or_default();
        let vertex = self.add_vertex(Record { role, ..record }, group, flags, Repeat::Once);
        self.model.schedule.status.costs.put_sparingly(vertex, cost);
        home?;
        for input in inputs {
            self.depend(vertex, input)?;
        }
        extras.map_or(Ok(()), |extras| self.add_extras(vertex, *extras, refuses_rate))?;
        if let Some((data, kernel)) = kernel {
            self.set_kernel(vertex, data, kernel)?;
        }
        self.declare_all(vertex, accesses)
    }
}
