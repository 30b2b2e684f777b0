//! Sets: nodes that are ordered, locked, switched and removed as one, and otherwise stay apart.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use super::Homes;
use crate::plan::{Group, Propagation};
use crate::storage::Vertex;

#[derive(Clone, Default)]
pub(crate) struct Set {
    /// By creation, each with the group that it is in.
    pub members: BTreeMap<u64, (Vertex, Group)>,
    pub homes: Homes,
    /// The handles of the atoms and the conditions that are removed with it.
    pub owned: Vec<u64>,
    pub locks: i32,
    pub is_off: bool,
}

impl Set {
    /// How many of each member's locks are this set's.
    pub fn held(&self) -> i32 {
        self.locks + i32::from(self.is_off)
    }

    /// Gives the set these locks and this state, and its members the difference.
    pub fn hold(&mut self, propagation: &mut Propagation<'_>, locks: i32, is_off: bool) {
        let before = self.held();
        (self.locks, self.is_off) = (locks, is_off);
        for &(member, _) in self.members.values().take_while(|_| self.held() != before) {
            propagation.status.add_locks(propagation.layout, member, self.held() - before);
        }
    }
}

/// An edge with a set at one end or at both. All of `before` lead to the junction, and it to `after`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SetEdge {
    pub before: Vertex,
    pub after: Vertex,
    pub junction: Vertex,
}

#[derive(Clone, Default)]
pub(crate) struct Sets {
    pub all: BTreeMap<Vertex, Set>,
    /// Each node with each of its sets.
    memberships: BTreeSet<(Vertex, Vertex)>,
    /// Each edge under both its ends.
    edges: BTreeMap<Vertex, BTreeSet<SetEdge>>,
}

impl Sets {
    pub fn of(&self, node: Vertex) -> impl Iterator<Item = Vertex> {
        self.memberships.range((node, Vertex(0))..=(node, Vertex(u32::MAX))).map(|it| it.1)
    }

    pub fn edges(&self, end: Vertex) -> impl Iterator<Item = SetEdge> {
        self.edges.get(&end).into_iter().flatten().copied()
    }

    /// A set's members, or else the node itself.
    pub fn nodes(&self, end: Vertex) -> Vec<Vertex> {
        self.all
            .get(&end)
            .map_or_else(|| [end].into(), |set| set.members.values().map(|it| it.0).collect())
    }

    pub fn list_member(
        &mut self,
        set: Vertex,
        (born, node, home): (u64, Vertex, Group),
        is_added: bool,
    ) {
        let Some(data) = self.all.get_mut(&set) else { return };
        data.homes.count(home, is_added);
        if is_added {
            data.members.insert(born, (node, home));
            self.memberships.insert((node, set));
        } else {
            data.members.remove(&born);
            self.memberships.remove(&(node, set));
        }
    }

    pub fn list_edge(&mut self, edge: SetEdge, is_added: bool) {
        for end in [edge.before, edge.after] {
            let edges = self.edges.entry(end).or_default();
            _ = if is_added { edges.insert(edge) } else { edges.remove(&edge) };
            if edges.is_empty() {
                self.edges.remove(&end);
            }
        }
    }
}
