//! A copy of all that only edits change.

use alloc::{format, sync::Arc, vec::Vec};
use core::any::Any;
use core::mem::replace;

use crate::base::{Error, Handles, Issuer};
use crate::data::{Body, Call, Cloner, Departed, PartUsers, Record, Role, Sets};
use crate::edit::Model;
use crate::plan::Schedule;
use crate::storage::{BitSet, Table, Vertex};

pub(super) struct Structure {
    /// The graph's own, and the revision of its list of attachments.
    origin: (Issuer, u64),
    schedule: Schedule<Call>,
    handles: Handles<Vertex>,
    records: Table<Record>,
    part_users: PartUsers,
    sets: Sets,
    channels: BitSet,
    pub bodies: Table<Option<Arc<Body>>>,
    /// The atoms that hold a value.
    pub atoms: Vec<(Vertex, Cloner)>,
}

impl Structure {
    /// The copy that the graph still matches, if there is one.
    pub fn current(model: &Model) -> Option<Arc<Self>> {
        let (structure, revision) = model.saves.structure.as_ref()?;
        let layout = &model.schedule.layout;
        // A large graph works off its drift in frames that have no edits.
        structure
            .upgrade()
            .filter(|_| *revision == layout.revision() && !layout.order.has_drifted())?
            .downcast()
            .ok()
    }

    fn make_current(self: &Arc<Self>, model: &mut Model) {
        let (erased, layout): (Arc<dyn Any + Send + Sync>, _) =
            (self.clone(), &model.schedule.layout);
        model.saves.structure =
            (!layout.order.has_drifted()).then(|| (Arc::downgrade(&erased), layout.revision()));
    }

    pub fn of(model: &mut Model) -> Result<Arc<Self>, Error> {
        let mut atoms = Vec::new();
        for vertex in model.records.vertices() {
            match &mut model.records[vertex].role {
                Role::Node { body, .. } if body.has_release() => {
                    let owner = replace(body, body.borrowed());
                    model.removed.shared.put(vertex, Some(Arc::new(owner)));
                }
                Role::Atom(atom) if atom.events.is_none() => {
                    let cloner = model.saves.cloner(atom.value.get().type_id());
                    let unknown = || {
                        Error::invalid(format!(
                            "the atom {} cannot be saved; call `save_atoms_of` with its type",
                            model.label(vertex)
                        ))
                    };
                    atoms.push((vertex, cloner.ok_or_else(unknown)?));
                }
                _ => {}
            }
        }
        let structure = Arc::new(Self {
            origin: (model.handles.issuer().clone(), model.attachments.revision),
            schedule: model.schedule.clone(),
            handles: model.handles.clone(),
            records: model.records.map(Record::duplicate),
            part_users: model.part_users.clone(),
            sets: model.sets.clone(),
            channels: model.channels.clone(),
            bodies: model.removed.shared.clone(),
            atoms,
        });
        structure.make_current(model);
        Ok(structure)
    }

    pub fn check_origin(&self, model: &Model) -> Result<(), Error> {
        if self.origin.0 != *model.handles.issuer() {
            return Err(Error::new(
                crate::base::ErrorKind::Foreign,
                "the state was saved from another graph",
            ));
        }
        if self.origin.1 != model.attachments.revision {
            return Err(Error::invalid(
                "a scene has been attached or detached since the state was saved",
            ));
        }
        Ok(())
    }

    /// Gives the graph this structure, and its atoms the values that `fill` stores. If that panics,
    /// nothing has changed.
    pub fn restore(self: &Arc<Self>, model: &mut Model, fill: impl FnOnce(&mut Table<Record>)) {
        let mut records = self.records.map(Record::duplicate);
        fill(&mut records);
        self.list_departed(model);
        for vertex in model.attachments.iter() {
            if let (Some(old), Some(new)) =
                (model.records[vertex].attachment_mut(), records[vertex].attachment_mut())
            {
                old.swap_value(new);
            }
        }
        let values = records.map(|record| {
            record
                .atom()
                .map(|it| it.value.erased())
                .or(record.attachment().map(|it| it.value.erased()))
        });
        for vertex in records.vertices() {
            if let Role::Node { declared, .. } = &mut records[vertex].role {
                declared.iter_mut().for_each(|row| {
                    row.value = values[row.datum].expect("a declared value is alive")
                });
            }
        }
        model.schedule.go_back_to(&self.schedule);
        model.handles.clone_from(&self.handles);
        model.part_users.clone_from(&self.part_users);
        model.sets.clone_from(&self.sets);
        model.channels.clone_from(&self.channels);
        let old = replace(&mut model.records, records);
        let owners = replace(&mut model.removed.shared, self.bodies.clone());
        model.removed.release_shared(owners);
        old.into_rows()
            .filter(|record| matches!(&record.role, Role::Node { body, .. } if body.has_release()))
            .for_each(|record| model.removed.add(Vertex::NONE, record));
        model.removed.release();
        self.make_current(model);
    }

    /// Keeps the names of what goes, for the frames that the history holds.
    fn list_departed(&self, model: &mut Model) {
        let Some(departed) = &mut model.removed.departed else { return };
        let (then, now) = (&self.schedule.layout.order, &model.schedule.layout.order);
        let goes = |&it: &Vertex| it.index() >= then.bound() || then.born(it) != now.born(it);
        departed.extend(
            now.vertices()
                .into_iter()
                .filter(goes)
                .map(|it| Departed::of(&model.schedule, &model.records, it)),
        );
    }
}
