//! Lowering atoms: a chain of writers, a junction, and the readers.

use alloc::{boxed::Box, collections::BTreeMap, format, vec, vec::Vec};
use core::any::{Any, TypeId};

use super::chain::{Chain, WriterKey};
use super::{Copier, Mode, Model, Record, Role, Value};
use crate::order::Kind;
use crate::plan::{Flags, Group, Repeat};
use crate::storage::Vertex;
use crate::{Error, ErrorKind, External};

/// Change belongs to the atom, so the edges between its writers carry none.
const WRITE: Kind = Kind::ORDER.union(Kind::FAILURE).union(Kind::DATA);
const READ: Kind = Kind::DEPEND.union(Kind::DATA);

pub(crate) struct AtomData {
    pub value: Value,
    pub is_external: bool,
    pub writers: Chain,
    pub feedback_readers: usize,
    /// The writers that are in a fixed step, with that step.
    stepped: BTreeMap<WriterKey, Group>,
    /// The atom whose previous value this one holds.
    pub source: Option<Vertex>,
    /// The atoms that hold this one's.
    pub previous: Vec<Vertex>,
}

impl Model {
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
            stepped: BTreeMap::new(),
            source,
            previous: Vec::new(),
        };
        self.records[vertex].role = Role::Atom(Box::new(atom));
        self.changes.add_atom(vertex);
        vertex
    }

    pub(super) fn add_previous(
        &mut self,
        record: Record,
        source: u64,
        mut copier: Copier,
    ) -> Result<(), Error> {
        let (source, atom) = self.catalog().atom(source)?;
        let name = format!("previous {}", self.records[source].name).into();
        let value = copier
            .first_copy(atom.value.get())
            .map_err(|error| error.at(format_args!("copying {}", self.label(source))))?
            .ok_or_else(|| self.catalog().unreadable(source))?;
        let vertex = self.add_atom(Record { name, ..record }, value, Some(source));
        self.changes.copiers.insert(vertex, copier);
        self.changes.place_previous(vertex, Some(Group::ROOT));
        self.records[source].atom_mut().into_iter().for_each(|atom| atom.previous.push(vertex));
        self.place_atom(source);
        Ok(())
    }

    pub(super) fn lower_atom(&mut self, node: Vertex, vertex: Vertex, mode: Mode, add: bool) {
        let Some(atom) = self.records[vertex].atom_mut() else { return };
        let Mode::Write(priority) = mode else {
            if mode == Mode::Feedback {
                atom.feedback_readers =
                    atom.feedback_readers.saturating_add_signed(if add { 1 } else { -1 });
            }
            let edge =
                (vertex, node, if mode == Mode::Read { READ } else { READ | Kind::FEEDBACK });
            return if add { self.schedule.link(edge) } else { _ = self.schedule.unlink(edge) };
        };
        let layout = &self.schedule.layout;
        let turn = (priority.0, layout.order.born(node));
        match layout.groups.homes(node).find(|&home| layout.groups.repeat(home) == Repeat::Step) {
            Some(step) if add => _ = atom.stepped.insert(turn, step),
            _ => _ = atom.stepped.remove(&turn),
        }
        atom.writers.splice(&mut self.schedule, turn, node, add);
        self.journal.headroom.extend(atom.writers.headroom(turn).filter(|_| add));
        self.place_atom(vertex);
    }

    /// An atom lives with its last writer, and its previous values in the fixed step that copies
    /// them. Lifting then gives every reader the right order, in whatever group it is.
    fn place_atom(&mut self, vertex: Vertex) {
        let Some(atom) = self.records[vertex].atom() else { return };
        let groups = &self.schedule.layout.groups;
        if groups.bound() == 1 {
            return;
        }
        let (home, step) = match atom.source {
            Some(_) => (groups.home(vertex), groups.home(vertex)),
            None => (
                atom.writers.after(None).next_back().map_or(Group::ROOT, |last| groups.home(last)),
                atom.stepped.values().next_back().copied().unwrap_or_default(),
            ),
        };
        for member in self.with_previous(vertex) {
            let home = if member == vertex { home } else { step };
            if self.schedule.layout.groups.home(member) != home {
                self.schedule.set_home(member, home);
                if self.changes.copiers.contains_key(&member) {
                    self.changes.place_previous(member, Some(home));
                }
            }
        }
    }

    /// An atom, its previous values, theirs, and so on.
    fn with_previous(&self, vertex: Vertex) -> Vec<Vertex> {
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
            let reader =
                self.schedule.edges(member, crate::order::Way::Forward).next().map(|edge| edge.1);
            reader.or_else(|| self.records[member].atom()?.writers.after(None).next())
        })
    }

    pub(super) fn remove_atom(&mut self, handle: u64) -> Result<(), Error> {
        let (vertex, _) = self.catalog().atom(handle)?;
        if let Some(user) = self.user_of(vertex) {
            let (atom, user) = (self.label(vertex), self.label(user));
            return Err(Error::invalid(format!(
                "{atom} is still declared by {user}; remove that node or its declaration first"
            )));
        }
        for member in self.with_previous(vertex).into_iter().rev() {
            if self.handles.get(self.records[member].handle).is_some() {
                self.stage_removal(member);
            }
        }
        Ok(())
    }

    pub(super) fn forget_atom(&mut self, vertex: Vertex, atom: &AtomData) {
        if let Some(source) = atom.source.and_then(|source| self.records[source].atom_mut()) {
            source.previous.retain(|&other| other != vertex);
        }
        self.changes.remove_atom(vertex);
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
}
