//! What follows from a store to an atom: later writers, readers and previous values.

use alloc::{boxed::Box, collections::BTreeMap, string::String, vec::Vec};
use core::{any::Any, cmp::Reverse};

use super::{Mode, Model, Record, Role, Value, Waker, atoms::AtomData};
use crate::capture::Reason;
use crate::exec::Outcome;
use crate::panic::{contain, describe};
use crate::plan::{Flags, Group, Propagation};
use crate::storage::{Table, Vertex};
use crate::{Error, ErrorKind, External, Store};

type Again = dyn FnMut(&dyn Any, &mut dyn Any) -> Result<(), String> + Send;

/// Makes and updates a previous value.
pub(crate) struct Copier {
    first: fn(&dyn Any) -> Option<Value>,
    again: Box<Again>,
}

impl Copier {
    pub fn of_value<T: Clone + Send + Sync + 'static>() -> Self {
        let again = |from: &dyn Any, to: &mut dyn Any| {
            if let (Some(from), Some(to)) = (from.downcast_ref::<T>(), to.downcast_mut::<T>()) {
                to.clone_from(from);
            }
            Ok(())
        };
        Self {
            first: |from| from.downcast_ref::<T>().cloned().map(Value::new),
            again: Box::new(again),
        }
    }

    pub fn external(mut copy: impl FnMut() -> Result<(), String> + Send + 'static) -> Self {
        Self { again: Box::new(move |_, _| copy()), ..Self::of_value::<External>() }
    }

    /// `None` if `from` is of another type.
    pub(super) fn first_copy(&mut self, from: &dyn Any) -> Result<Option<Value>, Error> {
        let mut value = guarded(|| Ok((self.first)(from)))?;
        if let Some(value) = value.as_mut().filter(|_| from.is::<External>()) {
            self.copy(from, value.get_mut())?;
        }
        Ok(value)
    }

    fn copy(&mut self, from: &dyn Any, to: &mut dyn Any) -> Result<(), Error> {
        guarded(|| (self.again)(from, to))
    }
}

fn guarded<T>(users_code: impl FnOnce() -> Result<T, String>) -> Result<T, Error> {
    let result = contain(users_code).unwrap_or_else(|payload| Err(describe(&payload)));
    result.map_err(|reason| Error::new(ErrorKind::Failed, reason))
}

#[derive(Default)]
struct Marks {
    /// The last pass in which its later writers were woken, and its readers. Doing each once a
    /// pass keeps many writers linear. A loop that goes round starts a new pass too.
    stored: u64,
    changed: u64,
    /// One more than the last pause in which the caller changed it.
    set: u64,
    is_outdated: bool,
}

#[derive(Default)]
pub(crate) struct Changes {
    marks: Table<Marks>,
    /// Goes up at each pull, and around each tick.
    pub pass: u64,
    /// Goes up after each pull and each frame.
    pub pause: u64,
    /// Whether a tick of this frame has reparented something that is declared.
    pub is_grafted_in_tick: bool,
    pub(super) copiers: BTreeMap<Vertex, Copier>,
    /// The copiers of removed atoms, until their user data may be released.
    removed: Vec<Copier>,
    /// The previous values whose source has changed since they were copied, and removed ones.
    outdated: Vec<Vertex>,
    copying: Vec<Vertex>,
}

impl Changes {
    pub(super) fn add_atom(&mut self, vertex: Vertex) {
        self.marks.put(vertex, Marks::default());
        let room = self.copiers.len() + 1;
        self.outdated.reserve(room);
        self.copying.reserve(self.outdated.capacity());
    }

    pub(super) fn remove_atom(&mut self, vertex: Vertex) {
        self.removed.extend(self.copiers.remove(&vertex));
        self.marks[vertex].is_outdated = false;
    }

    pub(super) fn release_removed(&mut self) {
        while let Some(copier) = self.removed.pop() {
            let _ = contain(|| drop(copier));
        }
    }

    /// Acts on what a writer did to its atoms, or on what an open gate found.
    pub fn writer_ran(
        &mut self,
        propagation: &mut Propagation<'_>,
        records: &Table<Record>,
        node: Vertex,
        outcome: Outcome,
    ) {
        if let Role::Hidden(_, attachment) = records[node].role {
            let parts = records[attachment].attachment().and_then(|it| it.parts.as_deref());
            let mut waker = Waker::new(propagation, attachment);
            return parts.into_iter().for_each(|parts| parts.wake_for_outside_moves(&mut waker));
        }
        let pass = self.pass + propagation.status.repeats;
        for rows in records[node].declared().chunk_by(|a, b| a.data == b.data) {
            let (row, Mode::Write(priority)) = (&rows[0], rows[0].mode) else { continue };
            let (recorded, Some(atom)) = (row.take_store(), records[row.datum].atom()) else {
                continue;
            };
            let store = recorded.unwrap_or(match (atom.is_external, outcome) {
                (false, _) => Store::Untouched,
                (true, Outcome::Unchanged) => Store::Same,
                (true, _) => Store::Changed,
            });
            let marks = &mut self.marks[row.datum];
            let is_news = |mark: &mut u64| core::mem::replace(mark, pass) != pass;
            if store >= Store::Same && is_news(&mut marks.stored) {
                let turn = (priority.0, propagation.layout.order.born(node));
                atom.writers.after(Some(turn)).for_each(|later| {
                    propagation.record_cause(
                        later,
                        Reason::Overwritten,
                        Some(node),
                        Some(row.datum),
                    );
                    propagation.wake(later);
                });
            }
            // A feedback reader may have run between two writers, so for it every change counts.
            if store == Store::Changed && (is_news(&mut marks.changed) || atom.feedback_readers > 0)
            {
                self.changed(propagation, row.datum, atom, Some(node));
            }
        }
    }

    pub(super) fn store_from_outside(
        &mut self,
        propagation: &mut Propagation<'_>,
        vertex: Vertex,
        atom: &AtomData,
    ) {
        if core::mem::replace(&mut self.marks[vertex].set, self.pause + 1) != self.pause + 1 {
            atom.writers.after(None).for_each(|writer| {
                propagation.record_cause(writer, Reason::Overwritten, None, Some(vertex));
                propagation.wake(writer);
            });
            self.changed(propagation, vertex, atom, None);
        } else {
            // Whom it woke is still due, but a previous value may be new since.
            self.outdate_previous(atom);
        }
    }

    fn changed(
        &mut self,
        propagation: &mut Propagation<'_>,
        vertex: Vertex,
        atom: &AtomData,
        by: Option<Vertex>,
    ) {
        if propagation.status.flags(vertex).contains(Flags::WAKES) {
            propagation.record_cause_of_dependents(vertex, by, Some(vertex));
            propagation.spread(vertex);
        }
        self.outdate_previous(atom);
    }

    fn outdate_previous(&mut self, atom: &AtomData) {
        for &previous in &atom.previous {
            if !core::mem::replace(&mut self.marks[previous].is_outdated, true) {
                self.outdated.push(previous);
            }
        }
    }
}

impl Model {
    /// Updates the outdated previous values that live in `group`. Each copy counts as a change.
    pub fn copy_previous(&mut self, group: Group, problems: &mut Vec<Error>) {
        let (changes, layout) = (&mut self.changes, &self.schedule.layout);
        let mut copying = core::mem::take(&mut changes.copying);
        changes.outdated.retain(|&vertex| changes.marks[vertex].is_outdated);
        copying.extend(
            changes.outdated.extract_if(.., |&mut vertex| layout.groups.home(vertex) == group),
        );
        // Newest first: the previous value of a previous value is copied before that one is.
        copying.sort_unstable_by_key(|&vertex| Reverse(layout.order.born(vertex)));
        // A vertex that was freed and used again may be listed twice.
        copying.dedup();
        for vertex in copying.drain(..) {
            self.changes.marks[vertex].is_outdated = false;
            let mut record = core::mem::take(&mut self.records[vertex]);
            if let Some(atom) = record.atom_mut()
                && let Some(source) = atom.source.and_then(|source| self.records[source].value())
                && let Some(copier) = self.changes.copiers.get_mut(&vertex)
            {
                let copied = copier.copy(source, atom.value.get_mut());
                self.changes.changed(&mut self.schedule.propagation(), vertex, atom, None);
                if let Err(error) = copied {
                    problems.push(error.at(format_args!("copying {}", super::Label(&record.name))));
                }
            }
            self.records[vertex] = record;
        }
        self.changes.copying = copying;
    }
}
