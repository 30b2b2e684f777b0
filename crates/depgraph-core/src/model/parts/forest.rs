//! The declared items of an attachment, with all their ancestors.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;
use core::ops::Bound::{Excluded, Unbounded};
use core::ops::{Index, IndexMut};
use core::sync::atomic::AtomicU64;

use super::{Anchor, Use};
use crate::Item;
use crate::plan::Group;
use crate::storage::handle_index;

/// An entry's index. Unlike an item's bits, it does not depend on thread timing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Id(pub(super) u32);

#[derive(Default)]
pub(super) struct Entry {
    pub item: Item,
    pub parent: Option<Id>,
    pub children: BTreeSet<Id>,
    /// One for each group in which the item is declared.
    pub anchors: BTreeMap<Group, Anchor>,
    /// The uses that a move must wake, and how many there are here and below.
    pub sleepers: BTreeSet<Use>,
    pub sleepers_within: usize,
    /// The sleepers that write this whole subtree, which a write further down wakes too.
    pub covering: BTreeSet<Use>,
    /// The last pass in which those were woken: the readers of what is inherited, and all.
    pub woken: [AtomicU64; 2],
}

#[derive(Default)]
pub(super) struct Forest {
    ids: BTreeMap<u64, Id>,
    /// A shortcut past `ids`, by a handle's index. Leftovers are told apart by not pointing back.
    recent: Vec<Id>,
    entries: Vec<Entry>,
    free: Vec<Id>,
    /// The items that came or went since the extension was last told.
    pub news: Vec<(Item, bool)>,
}

impl Forest {
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    pub fn find(&self, item: Item) -> Option<Id> {
        let recent = self
            .recent
            .get(handle_index(item.0))
            .filter(|&&id| item.0 != 0 && self[id].item == item);
        recent.or_else(|| self.ids.get(&item.0)).copied()
    }

    /// An item's entry, made along with its ancestors' if need be.
    pub fn add(&mut self, item: Item, parent_of: impl Fn(Item) -> Option<Item>) -> Id {
        if let Some(id) = self.find(item) {
            return id;
        }
        let first = self.add_root(item);
        let mut child = first;
        while let Some(parent) = parent_of(self[child].item) {
            let known = self.find(parent);
            let id = known.unwrap_or_else(|| self.add_root(parent));
            self.set_parent(child, Some(id));
            if known.is_some() {
                break;
            }
            child = id;
        }
        first
    }

    fn add_root(&mut self, item: Item) -> Id {
        let id = self.free.pop().unwrap_or_else(|| {
            self.entries.push(Entry::default());
            Id(self.entries.len() as u32 - 1)
        });
        self[id].item = item;
        self.ids.insert(item.0, id);
        self.recent.resize(self.recent.len().max(handle_index(item.0) + 1), id);
        self.recent[handle_index(item.0)] = id;
        self.news.push((item, true));
        id
    }

    /// Returns the old parent.
    pub fn set_parent(&mut self, id: Id, parent: Option<Id>) -> Option<Id> {
        let (old, sleepers) = (self[id].parent, self[id].sleepers_within as isize);
        if let Some(old) = old {
            self[old].children.remove(&id);
            self.count_sleepers(old, -sleepers);
        }
        self[id].parent = parent;
        if let Some(parent) = parent {
            self[parent].children.insert(id);
            self.count_sleepers(parent, sleepers);
        }
        old
    }

    pub fn count_sleepers(&mut self, id: Id, more: isize) {
        let mut next = (more != 0).then_some(id);
        while let Some(id) = next {
            self[id].sleepers_within = self[id].sleepers_within.saturating_add_signed(more);
            next = self[id].parent;
        }
    }

    /// Drops an entry that nothing needs, and then each ancestor that only it needed.
    pub fn prune(&mut self, id: Id) {
        let mut next = Some(id).filter(|&id| self.find(self[id].item) == Some(id));
        while let Some(id) =
            next.filter(|&id| self[id].anchors.is_empty() && self[id].children.is_empty())
        {
            next = self.set_parent(id, None);
            let item = core::mem::take(&mut self[id]).item;
            self.ids.remove(&item.0);
            self.news.push((item, false));
            self.free.push(id);
        }
    }

    /// An entry, then its ancestors.
    pub fn lineage(&self, id: Id) -> impl Iterator<Item = Id> {
        core::iter::successors(Some(id), |&id| self[id].parent)
    }

    /// Visits a subtree, parents first, and goes below an entry only if `enter` says so.
    pub fn walk(&self, root: Id, mut enter: impl FnMut(Id) -> bool) {
        let mut next = Some(root);
        while let Some(id) = next {
            let sibling = |id: Id| {
                self[self[id].parent?].children.range((Excluded(id), Unbounded)).next().copied()
            };
            let child = if enter(id) { self[id].children.first().copied() } else { None };
            next =
                child.or_else(|| self.lineage(id).take_while(|&id| id != root).find_map(sibling));
        }
    }
}

impl Index<Id> for Forest {
    type Output = Entry;

    fn index(&self, id: Id) -> &Entry {
        &self.entries[id.0 as usize]
    }
}

impl IndexMut<Id> for Forest {
    fn index_mut(&mut self, id: Id) -> &mut Entry {
        &mut self.entries[id.0 as usize]
    }
}
