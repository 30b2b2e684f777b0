//! Telling runs apart.

use crate::storage::Vertex;

/// One run of a node under the audit. The numbers go up in the order in which runs start.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RunId {
    pub(crate) number: usize,
    pub(crate) vertex: Vertex,
}

impl RunId {
    pub fn is_by_same_node(self, other: Self) -> bool {
        self.vertex == other.vertex
    }
}
