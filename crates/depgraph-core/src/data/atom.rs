//! An atom, as the graph keeps it.

use alloc::{
    collections::{BTreeMap, BTreeSet},
    vec::Vec,
};

use super::{Chain, EventData, Value, WriterKey};
use crate::plan::Group;
use crate::storage::Vertex;

pub(crate) struct AtomData {
    pub value: Value,
    pub is_external: bool,
    pub writers: Chain,
    pub feedback_readers: usize,
    /// Those that read it before its writers.
    pub early_readers: BTreeSet<Vertex>,
    pub events: Option<EventData>,
    /// The writers that are in a fixed step, with that step.
    pub stepped: BTreeMap<WriterKey, Group>,
    /// The atom whose previous value this one holds.
    pub source: Option<Vertex>,
    /// The atoms that hold this one's.
    pub previous: Vec<Vertex>,
}

impl AtomData {
    /// A copy with no value, or for events with the same channel.
    pub fn duplicate(&self) -> Self {
        Self {
            value: self
                .events
                .as_ref()
                .map_or_else(|| Value::new(()), |it| it.log.clone().into_value()),
            writers: self.writers.clone(),
            early_readers: self.early_readers.clone(),
            events: self.events.clone(),
            stepped: self.stepped.clone(),
            previous: self.previous.clone(),
            ..*self
        }
    }
}
