//! A saved state: a structure, and all that frames change.

use alloc::{boxed::Box, format, sync::Arc, vec::Vec};
use core::{any::Any, fmt};

use super::structure::Structure;
use crate::base::{Error, Node, Ticks};
use crate::data::{Accumulator, Changes, MissedWakes, Rates, Record, Role};
use crate::edit::Model;
use crate::plan::Status;
use crate::storage::{Table, Vertex};

type Copied = Option<Box<dyn Any + Send>>;

/// What [`Graph::save`](crate::Graph::save) fills. Saving into it again reuses its memory.
///
/// It keeps the closures of the nodes that it has, so a removed node's is dropped only with the last
/// state that could bring it back.
#[derive(Default)]
pub struct SavedState {
    structure: Option<Arc<Structure>>,
    status: Status,
    changes: Changes,
    rates: Rates,
    unclocked: u64,
    epoch: u64,
    steps: Vec<(Vertex, Accumulator, Ticks)>,
    /// Each set's locks, and whether it is off.
    sets: Vec<(i32, bool)>,
    values: Vec<Copied>,
    events: Vec<Copied>,
    attachments: Vec<SavedAttachment>,
    missed_wakes: Option<Arc<MissedWakes>>,
}

#[derive(Default)]
struct SavedAttachment {
    value: Copied,
    parts: Copied,
    /// What the readers in each group have seen.
    revisions: Vec<Option<u64>>,
}

impl SavedState {
    /// A state that holds nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    pub(crate) fn save(&mut self, model: &mut Model) -> Result<(), Error> {
        model.forbid_in_frame("save")?;
        model.schedule.sort_loops();
        let structure = Structure::current(model).map_or_else(|| Structure::of(model), Ok)?;
        // It holds nothing until all is copied, in case that fails.
        if let Some(old) = self.structure.take().and_then(Arc::into_inner) {
            model.removed.release_shared(old.bodies);
        }
        self.attachments.resize_with(model.attachments.iter().count(), Default::default);
        for (vertex, saved) in model.attachments.iter().zip(&mut self.attachments) {
            let Some(attachment) = model.records[vertex].attachment_mut() else { continue };
            attachment.value.get_mut().save(&mut saved.value);
            attachment.parts.iter().for_each(|parts| parts.save(&mut saved.parts));
            saved.revisions.clear();
            saved.revisions.extend(attachment.phases.values_mut().map(|it| *it.revision.get_mut()));
            if saved.value.is_none() {
                return Err(Error::invalid(format!(
                    "the attachment {} cannot be saved",
                    model.label(vertex)
                )));
            }
        }
        self.values.resize_with(structure.atoms.len(), || None);
        for (&(vertex, cloner), copy) in structure.atoms.iter().zip(&mut self.values) {
            model.records[vertex].value().into_iter().for_each(|value| (cloner.save)(value, copy));
        }
        self.events.resize_with(model.channels.count(), || None);
        for (vertex, copy) in model.channels.vertices().zip(&mut self.events) {
            model.records[vertex]
                .atom()
                .into_iter()
                .flat_map(|it| &it.events)
                .for_each(|it| it.log.save(copy));
        }
        self.steps.clear();
        for (&step, &accumulator) in &model.accumulators {
            self.steps.push((
                step,
                accumulator,
                model.catalog().ticks(Node(model.records[step].handle))?,
            ));
        }
        self.sets.clear();
        self.sets.extend(model.sets.all.values().map(|set| (set.locks, set.is_off)));
        self.status.clone_from(&model.schedule.status);
        self.changes.clone_from(&model.changes);
        self.rates.clone_from(&model.rates);
        (self.unclocked, self.epoch, self.structure) =
            (model.unclocked, model.epoch, Some(structure));
        self.listen_for_wakes(model);
        Ok(())
    }

    fn listen_for_wakes(&mut self, model: &mut Model) {
        let states = &mut model.saves.states;
        states.retain(|state| state.strong_count() > 0);
        match self
            .missed_wakes
            .as_ref()
            .filter(|own| states.iter().any(|it| it.as_ptr() == Arc::as_ptr(own)))
        {
            Some(missed) => missed.with(|missed| missed.clear()),
            None => states.push(Arc::downgrade(self.missed_wakes.insert(Arc::default()))),
        }
    }

    /// Says whether the structure has changed.
    pub(crate) fn restore(&self, model: &mut Model) -> Result<bool, Error> {
        model.forbid_in_frame("restore")?;
        let structure = self
            .structure
            .as_ref()
            .ok_or_else(|| Error::invalid("nothing has been saved in this state"))?;
        structure.check_origin(model)?;
        let fill = |records: &mut Table<Record>| {
            for (&(vertex, cloner), copy) in structure.atoms.iter().zip(&self.values) {
                records[vertex]
                    .atom_mut()
                    .zip(copy.as_deref())
                    .into_iter()
                    .for_each(|(atom, copy)| (cloner.restore)(copy, &mut atom.value));
            }
        };
        let (had_causes, is_same) = (
            model.schedule.status.causes.is_some(),
            Structure::current(model).is_some_and(|it| Arc::ptr_eq(&it, structure)),
        );
        if is_same {
            fill(&mut model.records)
        } else {
            structure.restore(model, fill)
        }
        model.schedule.status.clone_from(&self.status);
        model.schedule.status.causes =
            had_causes.then(|| model.schedule.status.causes.take().unwrap_or_default());
        model.changes.clone_from(&self.changes);
        model.rates.clone_from(&self.rates);
        (model.unclocked, model.epoch) = (self.unclocked, self.epoch);
        model.accumulators.retain(|_, _| is_same);
        for &(step, accumulator, ticks) in &self.steps {
            model.accumulators.insert(step, accumulator);
            if let Role::Step(own) = &mut model.records[step].role {
                **own = ticks;
            }
        }
        model
            .sets
            .all
            .values_mut()
            .zip(&self.sets)
            .for_each(|(set, &held)| (set.locks, set.is_off) = held);
        for (vertex, saved) in model.attachments.iter().zip(&self.attachments) {
            let Some(attachment) = model.records[vertex].attachment_mut() else { continue };
            saved.value.iter().for_each(|copy| attachment.value.get_mut().restore(&**copy));
            attachment
                .parts
                .iter_mut()
                .zip(&saved.parts)
                .for_each(|(parts, copy)| parts.restore(&**copy));
            attachment
                .phases
                .values_mut()
                .zip(&saved.revisions)
                .for_each(|(it, &seen)| *it.revision.get_mut() = seen);
        }
        for (vertex, copy) in model.channels.vertices().zip(&self.events) {
            model.records[vertex]
                .atom()
                .into_iter()
                .flat_map(|it| &it.events)
                .zip(copy)
                .for_each(|(it, copy)| it.log.restore(&**copy));
        }
        if let Some(missed) = &self.missed_wakes {
            missed.with(|missed| missed.iter().for_each(|&node| model.wakes.add(Node(node))));
        }
        Ok(!is_same)
    }
}

impl fmt::Debug for SavedState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SavedState").finish_non_exhaustive()
    }
}
