//! Lowering atoms: a chain of writers, a junction, and the readers.

use alloc::{boxed::Box, collections::BTreeMap, format, vec::Vec};
use core::any::TypeId;

use super::Transaction;
use crate::base::{Access, Error, External, Mode};
use crate::data::{AtomData, Call, Chain, Copier, Record, Role, Value};
use crate::order::{Kind, Way};
use crate::plan::{Flags, Group, Repeat, Schedule};
use crate::storage::Vertex;

/// Change belongs to the atom, so the edges between its writers carry none.
const WRITE: Kind = Kind::ORDER.union(Kind::FAILURE).union(Kind::DATA);
/// From a reader to the first writer.
pub(crate) const BEFORE: Kind = Kind::ORDER.union(Kind::DATA).union(Kind::CALLER);
const READ: Kind = Kind::DEPEND.union(Kind::DATA);

impl Transaction<'_> {
    pub(super) fn add_atom(
        &mut self,
        record: Record,
        value: Value,
        source: Option<Vertex>,
    ) -> Vertex {
        let vertex = self.add_vertex(record, Group::ROOT, Flags::HIDDEN, Repeat::Once);
        let (is_external, writers) =
            (value.is(TypeId::of::<External>()), Chain::new(vertex, WRITE));
        let atom = AtomData {
            value,
            is_external,
            writers,
            feedback_readers: 0,
            early_readers: Default::default(),
            events: None,
            stepped: BTreeMap::new(),
            source,
            previous: Vec::new(),
        };
        self.model.records[vertex].role = Role::Atom(Box::new(atom));
        self.model.changes.add_atom(vertex);
        vertex
    }

    pub(super) fn add_previous(
        &mut self,
        record: Record,
        source: u64,
        mut copier: Copier,
    ) -> Result<(), Error> {
        let (source, atom) = self.model.catalog().atom(source)?;
        let name = format!("previous {}", self.model.records[source].name).into();
        let value = copier
            .first_copy(atom.value.get())
            .map_err(|error| error.at(format_args!("copying {}", self.model.label(source))))?
            .ok_or_else(|| self.model.catalog().unreadable(source))?;
        let vertex = self.add_atom(Record { name, ..record }, value, Some(source));
        self.model.changes.copiers.insert(vertex, copier);
        self.model.changes.place_previous(vertex, Some(Group::ROOT));
        self.model.records[source]
            .atom_mut()
            .into_iter()
            .for_each(|atom| atom.previous.push(vertex));
        self.place_atom(source);
        Ok(())
    }

    pub(super) fn lower_atom(&mut self, node: Vertex, vertex: Vertex, mode: Mode, add: bool) {
        let Some(atom) = self.model.records[vertex].atom_mut() else { return };
        let (schedule, first) = (&mut self.model.schedule, atom.writers.after(None).next());
        let set_edge = |schedule: &mut Schedule<Call>, edge, add| {
            if add { schedule.link(edge) } else { _ = schedule.unlink(edge) }
        };
        if mode == Mode::Before {
            _ = if add {
                atom.early_readers.insert(node)
            } else {
                atom.early_readers.remove(&node)
            };
            return first
                .into_iter()
                .for_each(|first| set_edge(schedule, (node, first, BEFORE), add));
        }
        if let Some(events) = &mut atom.events {
            let (homes, edge) = if mode == Mode::Send {
                (&mut events.senders, (node, vertex, WRITE))
            } else {
                (&mut events.readers, (vertex, node, READ))
            };
            homes.count(schedule.layout.groups.home(node), add);
            set_edge(schedule, edge, add);
            return self.place_atom(vertex);
        }
        let Mode::Write(priority) = mode else {
            if mode == Mode::Feedback {
                atom.feedback_readers =
                    atom.feedback_readers.saturating_add_signed(if add { 1 } else { -1 });
            }
            let edge =
                (vertex, node, if mode == Mode::Feedback { READ | Kind::FEEDBACK } else { READ });
            return set_edge(schedule, edge, add);
        };
        let layout = &self.model.schedule.layout;
        let turn = (priority.0, layout.order.born(node));
        match layout.groups.homes(node).find(|&home| layout.groups.repeat(home) == Repeat::Step) {
            Some(step) if add => _ = atom.stepped.insert(turn, step),
            _ => _ = atom.stepped.remove(&turn),
        }
        atom.writers.splice(&mut self.model.schedule, turn, node, add);
        let new_first = atom.writers.after(None).next();
        for &reader in atom.early_readers.iter().take_while(|_| new_first != first) {
            for (writer, add) in [(first, false), (new_first, true)] {
                writer
                    .into_iter()
                    .for_each(|it| set_edge(&mut self.model.schedule, (reader, it, BEFORE), add));
            }
        }
        self.model.journal.headroom.extend(atom.writers.headroom(turn).filter(|_| add));
        self.place_atom(vertex);
    }

    /// An atom lives with its last writer, and its previous values in the fixed step that copies
    /// them. Lifting then gives every reader the right order, in whatever group it is.
    fn place_atom(&mut self, vertex: Vertex) {
        let Some(atom) = self.model.records[vertex].atom() else { return };
        let groups = &self.model.schedule.layout.groups;
        if groups.bound() == 1 {
            return;
        }
        let (home, step) = match atom.source {
            _ if atom.events.is_some() => (
                atom.events
                    .iter()
                    .map(|it| it.senders.meeting(&it.readers, groups))
                    .max()
                    .unwrap_or_default(),
                Group::ROOT,
            ),
            Some(_) => (groups.home(vertex), groups.home(vertex)),
            None => (
                atom.writers.after(None).next_back().map_or(Group::ROOT, |last| groups.home(last)),
                atom.stepped.values().next_back().copied().unwrap_or_default(),
            ),
        };
        for member in self.model.with_previous(vertex) {
            let home = if member == vertex { home } else { step };
            if self.model.schedule.layout.groups.home(member) != home {
                self.model.schedule.set_home(member, home);
                if self.model.changes.copiers.contains_key(&member) {
                    self.model.changes.place_previous(member, Some(home));
                }
            }
        }
    }

    pub(super) fn remove_atom(&mut self, handle: u64) -> Result<(), Error> {
        let (vertex, _) = self.model.catalog().atom(handle)?;
        // A node that asked for it will be told that it is gone.
        for (_, reader, _) in Vec::from_iter(self.model.schedule.edges(vertex, Way::Forward)) {
            if self.model.records[reader]
                .declaration(handle)
                .is_some_and(|row| row.mode == Mode::Need)
            {
                self.declare(reader, Access::whole(handle, Mode::Need), false)?;
            }
        }
        if let Some(user) = self.model.user_of(vertex) {
            let (atom, user) = (self.model.label(vertex), self.model.label(user));
            return Err(Error::invalid(format!(
                "{atom} is still declared by {user}; remove that node or its declaration first"
            )));
        }
        for member in self.model.with_previous(vertex).into_iter().rev() {
            if self.model.handles.get(self.model.records[member].handle).is_some() {
                self.stage_removal(member);
            }
        }
        Ok(())
    }

    pub(super) fn forget_atom(&mut self, vertex: Vertex, atom: &AtomData) {
        if let Some(source) = atom.source.and_then(|source| self.model.records[source].atom_mut()) {
            source.previous.retain(|&other| other != vertex);
        }
        self.model.changes.remove_atom(vertex);
        if atom.events.is_some() {
            self.model.channels.remove(vertex.index());
        }
    }
}
