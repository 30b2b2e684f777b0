//! What users have added, and its lowering to vertices and edges.
//!
//! Every edit is a transaction: it is staged unchecked, the order is resolved once, and then it is
//! committed or rolled back.

mod atoms;
mod attachment;
mod body;
mod chain;
mod change;
mod creation;
mod cycle;
mod declarations;
mod edits;
mod groups;
mod lending;
mod parts;
mod phases;
mod record;
mod transaction;
mod value;
mod wiring;

use alloc::{collections::BTreeMap, vec::Vec};

use crate::diagnostics::Departed;
use crate::plan::{Flags, Schedule};
use crate::storage::{Handles, Table, Vertex};
use crate::{Edit, Error, Node};
pub use attachment::Attachment;
pub(crate) use attachment::AttachmentData;
pub use body::Body;
pub(crate) use body::Call;
pub(crate) use change::{Changes, Copier};
pub(crate) use creation::{Creation, Kernel, New, NewNode};
pub use declarations::Mode;
pub(crate) use declarations::{Declared, Lowered};
pub(crate) use groups::Accumulator;
pub(crate) use lending::{Lending, Use};
pub(crate) use parts::PartUsers;
pub use parts::{InParts, KernelRun, Parts, UserRun, Waker};
pub use record::Label;
pub(crate) use record::{Catalog, Gate, Record, Role};
pub(crate) use value::Value;
pub(crate) use wiring::PART;
pub use wiring::Wiring;

/// What is applied or refused by itself.
pub(crate) enum Op {
    Create(Creation),
    Edit(Edit),
    Batch(Vec<Edit>),
}

#[derive(Default)]
pub(crate) struct Model {
    pub schedule: Schedule<Call>,
    pub handles: Handles<Vertex>,
    pub records: Table<Record>,
    pub changes: Changes,
    pub accumulators: BTreeMap<Vertex, Accumulator>,
    pub attachments: Vec<Vertex>,
    journal: transaction::Journal,
    /// Whether a frame is open, during which the seats are not packed.
    pub is_in_frame: bool,

    pub part_users: PartUsers,

    /// What was removed, until its user data may be released.
    pub removed: Vec<Record>,
    /// Where the first so many of those are, by handle. It is filled in when a name is needed.
    removed_places: (usize, BTreeMap<u64, usize>),
    /// What was removed, while frames are watched.
    pub departed: Option<Vec<Departed>>,
    /// The node whose queued edit is being applied.
    pub sender: Node,
}

impl Model {
    pub fn catalog(&self) -> Catalog<'_> {
        Catalog { handles: &self.handles, records: &self.records }
    }

    /// The vertex of a node or a group.
    #[inline]
    pub fn node(&self, node: Node) -> Result<Vertex, Error> {
        // The flags are far likelier to be in the cache than the record is.
        let is_visible =
            |&vertex: &Vertex| !self.schedule.status.flags(vertex).contains(Flags::HIDDEN);
        self.handles.get(node.0).filter(is_visible).map_or_else(|| self.catalog().node(node), Ok)
    }

    pub fn label(&self, vertex: Vertex) -> Label<'_> {
        Label(&self.records[vertex].name)
    }

    /// A node's name, also if it has just been removed.
    pub fn last_label(&mut self, node: Node) -> Label<'_> {
        if let Some(vertex) = self.handles.get(node.0) {
            return self.label(vertex);
        }
        let (count, places) = &mut self.removed_places;
        places
            .extend((*count..self.removed.len()).map(|place| (self.removed[place].handle, place)));
        *count = self.removed.len();
        Label(places.get(&node.0).map_or("", |&place| &self.removed[place].name))
    }

    /// Does what edits leave until no frame is open.
    pub fn finish_edits(&mut self) {
        self.schedule.catch_up();
        self.removed.clear();
        self.removed_places = Default::default();
        self.changes.release_removed();
    }
}
