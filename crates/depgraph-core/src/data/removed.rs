//! What is kept of removed vertices for a while.

use alloc::{collections::BTreeMap, format, sync::Arc, vec::Vec};

use super::{Body, Call, Gate, Record, Role};
use crate::base::Node;
use crate::base::capture::{self, NodeKind};
use crate::plan::{Flags, Schedule};
use crate::storage::{Table, Vertex};

#[derive(Default)]
pub(crate) struct Removed {
    /// They wait until their user data may be released.
    records: Vec<Record>,
    /// Where the first `placed` of those are, by handle. It is filled in when a name is needed.
    places: BTreeMap<u64, usize>,
    placed: usize,
    /// Only while frames are watched.
    pub departed: Option<Vec<Departed>>,
    /// If the C ABI releases the bodies itself, they wait here.
    pub bodies: Option<Vec<Body>>,
    /// The owners of the bodies that a saved state may bring back.
    pub shared: Table<Option<Arc<Body>>>,
}

impl Removed {
    /// Takes the record of a vertex that is about to be freed.
    pub fn add(&mut self, vertex: Vertex, mut record: Record) {
        if vertex.index() < self.shared.len()
            && let Some(owner) = self.shared[vertex].take().and_then(Arc::into_inner)
            && let Role::Node { body, .. } = &mut record.role
        {
            *body = owner;
        }
        self.records.push(record);
    }

    /// Releases the bodies that have no other owners.
    pub fn release_shared(&mut self, owners: Table<Option<Arc<Body>>>) {
        let last = owners.into_rows().flatten().filter_map(Arc::into_inner);
        last.for_each(|body| {
            self.bodies.iter_mut().zip([body]).for_each(|(all, body)| all.push(body))
        });
    }

    pub fn take_last(&mut self) -> Option<Record> {
        self.records.pop()
    }

    pub fn name(&mut self, node: Node) -> &str {
        self.places
            .extend((self.placed..self.records.len()).map(|at| (self.records[at].handle, at)));
        self.placed = self.records.len();
        self.places.get(&node.0).map_or("", |&at| &self.records[at].name)
    }

    #[inline]
    pub fn release(&mut self) {
        for record in self.records.drain(..) {
            if let (Some(bodies), Role::Node { body, .. }) = (&mut self.bodies, record.role)
                && body.has_release()
            {
                bodies.push(body);
            }
        }
        if core::mem::take(&mut self.placed) > 0 {
            self.places.clear();
        }
    }
}

/// What is left of a removed vertex, for the frames and findings that name it.
#[derive(Clone)]
pub(crate) struct Departed {
    pub born: u64,
    pub handle: u64,
    pub group: u64,
    pub node: capture::Node,
}

impl Departed {
    pub fn of(schedule: &Schedule<Call>, records: &Table<Record>, vertex: Vertex) -> Self {
        let (layout, record) = (&schedule.layout, &records[vertex]);
        let (kind, named) = match record.role {
            Role::Loop => (NodeKind::Loop, record),
            Role::Step(_) => (NodeKind::FixedStep, record),
            Role::Atom(_) => (NodeKind::Atom, record),
            Role::Hidden(Gate::Settle | Gate::Open, _) => (NodeKind::Hidden, record),
            Role::Hidden(Gate::Junction, attachment) => (NodeKind::Junction, &records[attachment]),
            Role::Hidden(Gate::Close, _) | Role::Attachment(_) | Role::Set | Role::Junction => {
                (NodeKind::Junction, record)
            }
            Role::Node { .. } | Role::Free => (NodeKind::Node, record),
        };
        let is_on_change =
            kind == NodeKind::Node && schedule.status.flags(vertex).contains(Flags::ON_CHANGE);
        let name = match record.role {
            Role::Hidden(Gate::Settle, _) => format!("{} (checkpoint)", named.name),
            Role::Hidden(Gate::Open, _) => format!("{} (after early writers)", named.name),
            _ => (*named.name).into(),
        };
        let is_pinned = record.is_pinned();
        let node = capture::Node { name, kind, is_on_change, is_pinned, ..Default::default() };
        // An atom lives with its last writer only for the sake of order.
        let group =
            layout.groups.vertex(layout.groups.home(vertex)).filter(|_| kind != NodeKind::Atom);
        Self {
            born: layout.order.born(vertex),
            handle: record.handle,
            group: group.map_or(0, |it| layout.order.born(it)),
            node,
        }
    }
}
