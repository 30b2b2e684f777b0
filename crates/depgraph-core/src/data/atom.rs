//! An atom, as the graph keeps it.

use alloc::{collections::BTreeMap, vec::Vec};

use super::{Chain, Value, WriterKey};
use crate::plan::Group;
use crate::storage::Vertex;

pub(crate) struct AtomData {
    pub value: Value,
    pub is_external: bool,
    pub writers: Chain,
    pub feedback_readers: usize,
    /// The writers that are in a fixed step, with that step.
    pub stepped: BTreeMap<WriterKey, Group>,
    /// The atom whose previous value this one holds.
    pub source: Option<Vertex>,
    /// The atoms that hold this one's.
    pub previous: Vec<Vertex>,
}
