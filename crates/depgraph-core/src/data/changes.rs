//! What follows from a store to an atom: later writers, readers and previous values.

use alloc::{boxed::Box, collections::BTreeMap, string::String, sync::Arc, vec::Vec};
use core::{any::Any, cmp::Reverse};

use super::{AtomData, Declared, Record, Role, Value, Waker};
use crate::base::capture::Reason;
use crate::base::{Error, ErrorKind, External, Label, Mode, Store, catch_failure, contain};
use crate::exec::Outcome;
use crate::plan::{Flags, Group, Propagation};
use crate::storage::{BitSet, Lock, Table, Vertex};

type Again = dyn FnMut(&dyn Any, &mut dyn Any) -> Result<(), String> + Send;

/// Makes and updates a previous value.
#[derive(Clone)]
pub(crate) struct Copier {
    first: fn(&dyn Any) -> Option<Value>,
    /// Saved states share it, and never call it.
    again: Arc<Lock<Box<Again>>>,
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
            again: Arc::new(Lock::new(Box::new(again))),
        }
    }

    pub fn external(mut copy: impl FnMut() -> Result<(), String> + Send + 'static) -> Self {
        Self {
            again: Arc::new(Lock::new(Box::new(move |_, _| copy()))),
            ..Self::of_value::<External>()
        }
    }

    /// `None` if `from` is of another type.
    pub fn first_copy(&mut self, from: &dyn Any) -> Result<Option<Value>, Error> {
        let mut value = guarded(|| Ok((self.first)(from)))?;
        if let Some(value) = value.as_mut().filter(|_| from.is::<External>()) {
            self.copy(from, value.get_mut())?;
        }
        Ok(value)
    }

    fn copy(&mut self, from: &dyn Any, to: &mut dyn Any) -> Result<(), Error> {
        guarded(|| self.again.with(|again| again(from, to)))
    }
}

fn guarded<T>(users_code: impl FnOnce() -> Result<T, String>) -> Result<T, Error> {
    catch_failure(users_code)?.map_err(|reason| Error::new(ErrorKind::Failed, reason))
}

#[derive(Clone, Default)]
struct Marks {
    /// How many laps had begun when its later writers were last woken, and its readers. They stay
    /// due until they run, so waking them once a lap keeps many writers linear.
    stored: u64,
    changed: u64,
    /// One more than the last pause in which the caller changed it.
    set: u64,
    /// The group that copies it, if it is a previous value.
    home: Option<Group>,
    /// Its place among the outdated ones of that group.
    outdated: Option<u32>,
}

/// The previous values that one group copies.
#[derive(Clone, Default)]
struct Copies {
    count: usize,
    /// Those whose source has changed since they were copied.
    outdated: Vec<Vertex>,
}

#[derive(Default)]
pub(crate) struct Changes {
    marks: Table<Marks>,

    /// Goes up after each pull and each frame.
    pub pause: u64,

    pub copiers: BTreeMap<Vertex, Copier>,
    /// The copiers of removed atoms, until their user data may be released.
    removed: Vec<Copier>,
    /// By group.
    copies: Vec<Copies>,
    copying: Vec<Vertex>,
    /// The handles of nodes, and of atoms that they once needed and did not ask for again.
    pub unneeded: Vec<(u64, u64)>,
    /// The atoms of events that may hold some.
    pub pending_events: BitSet,
}

crate::storage::clone_by_fields!(Changes: marks, pause, copiers, removed, copies, copying, unneeded, pending_events);

impl Changes {
    pub fn add_atom(&mut self, vertex: Vertex) {
        self.marks.put(vertex, Marks::default());
    }

    /// Gives a previous value to the group that copies it, or to none.
    pub fn place_previous(&mut self, vertex: Vertex, home: Option<Group>) {
        let place = self.marks[vertex].outdated.take();
        if let Some(old) = core::mem::replace(&mut self.marks[vertex].home, home) {
            let copies = &mut self.copies[old.index()];
            copies.count -= 1;
            if let Some(place) = place {
                copies.outdated.swap_remove(place as usize);
                if let Some(&moved) = copies.outdated.get(place as usize) {
                    self.marks[moved].outdated = Some(place);
                }
            }
        }
        let Some(home) = home else { return };
        self.copies.resize_with(self.copies.len().max(home.index() + 1), Copies::default);
        let copies = &mut self.copies[home.index()];
        copies.count += 1;
        copies.outdated.reserve(copies.count - copies.outdated.len());
        self.copying.reserve(copies.count);
        if place.is_some() {
            self.outdate(vertex);
        }
    }

    pub fn remove_atom(&mut self, vertex: Vertex) {
        self.removed.extend(self.copiers.remove(&vertex));
        self.place_previous(vertex, None);
    }

    pub fn release_removed(&mut self) {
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
        let (groups, laps) = (&propagation.layout.groups, propagation.status.laps);
        for rows in records[node].declared().chunk_by(|a, b| a.data == b.data) {
            let (row, Mode::Write(priority)) = (&rows[0], rows[0].mode) else {
                self.other_use_ran(propagation, records, node, &rows[0]);
                continue;
            };
            let (recorded, Some(atom)) = (row.take_store(), records[row.datum].atom()) else {
                continue;
            };
            let store = recorded.unwrap_or(match (atom.is_external, outcome) {
                (false, _) => Store::Untouched,
                (true, Outcome::Unchanged) => Store::Same,
                (true, _) => Store::Changed,
            });
            let marks = &mut self.marks[row.datum];
            if store >= Store::Same && marks.stored != laps {
                let since = core::mem::replace(&mut marks.stored, laps);
                let key = (priority.0, propagation.layout.order.born(node));
                for later in atom.writers.after(Some(key)) {
                    let shared = groups.home(groups.siblings(node, later).0);
                    if !propagation.status.has_lapped_since(shared, since) {
                        break;
                    }
                    propagation.record_cause(
                        later,
                        Reason::Overwritten,
                        Some(node),
                        Some(row.datum),
                    );
                    propagation.wake(later);
                }
            }
            if store != Store::Changed {
                continue;
            }
            // A feedback reader may have run between two writers, so for it every change counts.
            let since = core::mem::replace(&mut marks.changed, laps);
            let shared = groups.home(groups.siblings(node, row.datum).0);
            if atom.feedback_readers > 0 || propagation.status.has_lapped_since(shared, since) {
                self.changed(propagation, row.datum, atom, Some(node));
            } else {
                self.outdate_previous(atom);
            }
        }
    }

    #[inline]
    fn other_use_ran(
        &mut self,
        propagation: &mut Propagation<'_>,
        records: &Table<Record>,
        node: Vertex,
        row: &Declared,
    ) {
        match (row.mode, row.mode.is_watched() && row.take_store() == Some(Store::Changed)) {
            (Mode::Send, true) => {
                self.pending_events.insert(row.datum.index());
                // The readers stay due, so one wake in a lap is enough for any number of senders.
                let groups = &propagation.layout.groups;
                let (shared, laps) =
                    (groups.home(groups.siblings(node, row.datum).0), propagation.status.laps);
                let since = core::mem::replace(&mut self.marks[row.datum].changed, laps);
                if let Some(atom) = records[row.datum]
                    .atom()
                    .filter(|_| propagation.status.has_lapped_since(shared, since))
                {
                    self.changed(propagation, row.datum, atom, Some(node));
                }
            }
            (Mode::Need, false) => {
                row.record(Store::Same);
                self.unneeded.push((records[node].handle, row.data));
            }
            _ => {}
        }
    }

    pub fn store_from_outside(
        &mut self,
        propagation: &mut Propagation<'_>,
        vertex: Vertex,
        atom: &AtomData,
    ) {
        if atom.events.is_some() {
            self.pending_events.insert(vertex.index());
        }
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
        // These have had their turn if a node has made the change, and so run in the next frame.
        for &reader in &atom.early_readers {
            propagation.record_cause(reader, Reason::Changed, by, Some(vertex));
            propagation.wake(reader);
        }
        self.outdate_previous(atom);
    }

    fn outdate_previous(&mut self, atom: &AtomData) {
        atom.previous.iter().for_each(|&previous| self.outdate(previous));
    }

    fn outdate(&mut self, previous: Vertex) {
        if let Marks { home: Some(home), outdated: place @ None, .. } = &mut self.marks[previous] {
            let outdated = &mut self.copies[home.index()].outdated;
            *place = Some(outdated.len() as u32);
            outdated.push(previous);
        }
    }

    /// Updates the outdated previous values that live in `group`. Each copy counts as a change.
    pub fn copy_previous(
        &mut self,
        records: &mut Table<Record>,
        mut propagation: Propagation<'_>,
        group: Group,
        problems: &mut Vec<Error>,
    ) {
        let layout = propagation.layout;
        let mut copying = core::mem::take(&mut self.copying);
        copying.extend(
            self.copies.get_mut(group.index()).into_iter().flat_map(|it| it.outdated.drain(..)),
        );
        // Newest first: the previous value of a previous value is copied before that one is.
        copying.sort_unstable_by_key(|&vertex| Reverse(layout.order.born(vertex)));

        for vertex in copying.drain(..) {
            self.marks[vertex].outdated = None;
            let mut record = core::mem::take(&mut records[vertex]);
            if let Some(atom) = record.atom_mut()
                && let Some(source) = atom.source.and_then(|source| records[source].value())
                && let Some(copier) = self.copiers.get_mut(&vertex)
            {
                let copied = copier.copy(source, atom.value.get_mut());
                self.changed(&mut propagation, vertex, atom, None);
                if let Err(error) = copied {
                    problems.push(error.at(format_args!("copying {}", Label(&record.name))));
                }
            }
            records[vertex] = record;
        }
        self.copying = copying;
    }
}
