//! Lowering declarations of parts, whose edges depend on the attachment's hierarchy.
//!
//! In each group, a declared item is an *anchor*: a chain of writers for each field, and a junction
//! that follows those and the nearest anchor above. Other items never enter the graph.
//!
//! The edges are a function of the declarations and the hierarchy. An edit only notes which anchors
//! and reads it may affect, and `rewire` makes their edges anew. A rollback does the same.

mod forest;
mod uses;
mod visits;
mod wake;
mod wiring;

use alloc::collections::{BTreeMap, BTreeSet, btree_map::Entry};
use alloc::vec::Vec;

use super::Mode;
use crate::order::Kind;
use crate::plan::{Edge, Group};
use crate::storage::{Lock, Vertex};
use crate::{Fields, Item};
use forest::Forest;
pub(super) use forest::Id;

/// No framecaller's edge has `DATA`, so the pair tells a part's edge from an atom's.
pub(crate) const PART: Kind =
    Kind::ORDER.union(Kind::FAILURE).union(Kind::DATA).union(Kind::CALLER);

/// A declaration by a member of a group. A group has those of its own members.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Use {
    group: Group,
    user: Vertex,
    id: Id,
    fields: Fields,
    mode: Mode,
}

#[derive(Default)]
struct Anchor {
    junction: Vertex,
    reads: BTreeSet<Use>,
    writes: BTreeSet<Use>,
    /// The reads whose user moves what it reads, with the fields that they need here and the priority
    /// whose turn they take. They stand in the chains, so that no other mover runs beside them.
    visitors: BTreeMap<Use, (Fields, Mode)>,
    /// Those visits counted by user, fields and priority, since a group may have a great many.
    visit_counts: BTreeMap<(Vertex, Fields, Mode), (u32, Use)>,
    /// The last writer of each field.
    last: [Option<Vertex>; 3],
    edges: Vec<Edge>,
}

impl Anchor {
    /// One that is not stays, with no edges, until the transaction is over.
    fn is_used(&self) -> bool {
        !self.reads.is_empty() || !self.writes.is_empty()
    }

    fn add_visitor(&mut self, read: Use, fields: Fields, write: Use) {
        self.visitors.insert(read, (fields, write.mode));
        self.visit_counts.entry((read.user, fields, write.mode)).or_insert((0, write)).0 += 1;
    }

    fn remove_visitor(&mut self, read: Use) {
        if let Some((fields, mode)) = self.visitors.remove(&read)
            && let Entry::Occupied(mut alike) = self.visit_counts.entry((read.user, fields, mode))
        {
            alike.get_mut().0 -= 1;
            if alike.get().0 == 0 {
                alike.remove();
            }
        }
    }
}

/// What follows from a read.
#[derive(Default)]
struct Reading {
    /// The highest item that its user moves of it, and the anchors that it visits on the way there.
    highest: Option<Id>,
    visits: Vec<Id>,
    /// The item's fields that its user also writes.
    written: Fields,
    edges: Vec<Edge>,
}

#[derive(Default)]
struct User {
    uses: usize,
    /// How many of its reads are of what it moves. With any, it goes after the other writers.
    visiting: usize,
}

#[derive(Default)]
pub(crate) struct Parts {
    pub attachment: Vertex,
    forest: Forest,
    counts: BTreeMap<Use, u32>,
    readings: BTreeMap<Use, Reading>,
    users: BTreeMap<(Group, Vertex), User>,
    outdated_anchors: BTreeSet<(Id, Group)>,
    outdated_reads: BTreeSet<Use>,
    /// Entries that may have lost their last anchor or child in this transaction.
    leftovers: Vec<Id>,
    sleepers: usize,
    subtree_sleepers: usize,
    feedback_readers: usize,
    /// What the extension says has moved, until the sleepers are woken.
    pub moved: Lock<Vec<(Item, Fields)>>,
}

impl Parts {
    pub fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    /// Whether a member of `group` declares a part.
    pub fn are_used_in(&self, group: Group) -> bool {
        self.users.range((group, Vertex(0))..).next().is_some_and(|(key, _)| key.0 == group)
    }

    fn anchor(&self, id: Id, group: Group) -> Option<&Anchor> {
        self.forest[id].anchors.get(&group).filter(|anchor| anchor.is_used())
    }

    fn anchor_mut(&mut self, id: Id, group: Group) -> Option<&mut Anchor> {
        self.forest[id].anchors.get_mut(&group)
    }
}

impl Use {
    /// Sorts before every real use by `user`.
    fn first_of(group: Group, user: Vertex) -> Self {
        let mode = Mode::Write(core::cmp::Reverse(i32::MAX));
        Self { group, user, id: Id(0), fields: Fields::empty(), mode }
    }
}

/// Those of an anchor's uses that are by `user`.
fn uses_by(uses: &BTreeSet<Use>, group: Group, user: Vertex) -> impl Iterator<Item = Use> {
    uses.range(Use::first_of(group, user)..).copied().take_while(move |used| used.user == user)
}
