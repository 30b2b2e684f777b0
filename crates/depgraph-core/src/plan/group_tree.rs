//! Which group each vertex is in. Ordering edges only ever join siblings.

use alloc::{collections::BTreeSet, vec, vec::Vec};

use crate::storage::{Table, Vertex};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Group(u32);

impl Group {
    /// The graph itself.
    pub const ROOT: Self = Self(0);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// How often a group runs its members in a frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Repeat {
    Once,
    Loop { limit: u32 },
    Step,
}

#[derive(Clone)]
struct Entry {
    vertex: Vertex,
    repeat: Repeat,
    /// Not kept for the root, so that a graph without groups pays nothing.
    members: BTreeSet<Vertex>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Place {
    home: Group,
    /// The group that this vertex stands for; the root for none.
    owned: Group,
}

#[derive(Clone)]
pub(crate) struct GroupTree {
    /// Empty until there is a group.
    places: Table<Place, 1024>,
    entries: Vec<Entry>,
    free: Vec<Group>,
}

impl Default for GroupTree {
    fn default() -> Self {
        let root = Entry { vertex: Vertex(0), repeat: Repeat::Once, members: BTreeSet::new() };
        Self { places: Table::default(), entries: vec![root], free: Vec::new() }
    }
}

impl GroupTree {
    /// One more than the highest index of a group.
    #[inline]
    pub fn bound(&self) -> usize {
        self.entries.len()
    }

    /// Every group, free ones too.
    pub(super) fn all(&self) -> impl Iterator<Item = Group> {
        (0..self.bound() as u32).map(Group)
    }

    #[inline]
    pub fn home(&self, vertex: Vertex) -> Group {
        self.places.get_or_default(vertex).home
    }

    #[inline]
    pub fn owned(&self, vertex: Vertex) -> Option<Group> {
        Some(self.places.get_or_default(vertex).owned).filter(|&group| group != Group::ROOT)
    }

    /// The vertex that stands for a group in its parent.
    #[inline]
    pub fn vertex(&self, group: Group) -> Option<Vertex> {
        (group != Group::ROOT).then(|| self.entries[group.index()].vertex)
    }

    #[inline]
    pub fn repeat(&self, group: Group) -> Repeat {
        self.entries[group.index()].repeat
    }

    #[inline]
    pub fn is_loop(&self, group: Group) -> bool {
        matches!(self.repeat(group), Repeat::Loop { .. })
    }

    pub fn members(&self, group: Group) -> impl Iterator<Item = Vertex> {
        self.entries[group.index()].members.iter().copied()
    }

    /// A vertex, then the vertex of each group around it, from the inside out.
    pub fn lineage(&self, vertex: Vertex) -> impl Iterator<Item = Vertex> + Clone {
        core::iter::successors(Some(vertex), |&inner| self.vertex(self.home(inner)))
    }

    /// The groups around a vertex, from its home to the root.
    pub fn homes(&self, vertex: Vertex) -> impl Iterator<Item = Group> {
        self.lineage(vertex).map(|outer| self.home(outer))
    }

    /// The direct member of `group` that is or holds `vertex`.
    pub fn member_of(&self, group: Group, vertex: Vertex) -> Option<Vertex> {
        self.lineage(vertex).find(|&outer| self.home(outer) == group)
    }

    /// What stands for each of two vertices in the innermost group that holds both.
    #[inline]
    pub fn siblings(&self, a: Vertex, b: Vertex) -> (Vertex, Vertex) {
        if self.home(a) == self.home(b) {
            return (a, b);
        }
        let (depth_a, depth_b) = (self.lineage(a).count(), self.lineage(b).count());
        let outer_a = self.lineage(a).skip(depth_a.saturating_sub(depth_b));
        let outer_b = self.lineage(b).skip(depth_b.saturating_sub(depth_a));
        let found = outer_a.zip(outer_b).find(|&(a, b)| self.home(a) == self.home(b));
        found.expect("the root holds every vertex")
    }

    /// A vertex and everything inside it, each group before its members.
    pub fn subtree(&self, vertex: Vertex) -> Vec<Vertex> {
        let (mut found, mut next) = (vec![vertex], 0);
        while let Some(&current) = found.get(next) {
            found.extend(self.owned(current).into_iter().flat_map(|group| self.members(group)));
            next += 1;
        }
        found
    }

    pub(super) fn add(&mut self, vertex: Vertex, home: Group, repeat: Repeat) {
        self.set_home(vertex, home);
        if repeat != Repeat::Once {
            let entry = Entry { vertex, repeat, members: BTreeSet::new() };
            let group = self.free.pop().unwrap_or(Group(self.entries.len() as u32));
            match self.entries.get_mut(group.index()) {
                Some(reused) => *reused = entry,
                None => self.entries.push(entry),
            }
            self.places.put(vertex, Place { home, owned: group });
        }
    }

    pub(super) fn remove(&mut self, vertex: Vertex) {
        self.set_home(vertex, Group::ROOT);
        self.free.extend(self.owned(vertex));
        self.places.put_sparingly(vertex, Place::default());
    }

    pub(super) fn set_home(&mut self, vertex: Vertex, home: Group) {
        let old = self.places.get_or_default(vertex);
        self.places.put_sparingly(vertex, Place { home, ..old });
        self.entries[old.home.index()].members.remove(&vertex);
        if home != Group::ROOT {
            self.entries[home.index()].members.insert(vertex);
        }
    }
}
