//! Tables that can take back the changes of a refused transaction, and lists threaded through them.

use alloc::collections::{BTreeMap, btree_map};
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::num::NonZeroU32;
use core::ops::{Index, IndexMut, RangeBounds};

use depgraph_core::internal::reserve_sparingly;

use crate::tree::prefetch_all;

/// A log keeps this much room between transactions.
const KEPT: usize = 64;

/// A row of a [`Slab`]. Ids follow from the edits alone, and never from thread timing.
pub(super) struct Id<T>(NonZeroU32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    pub const FIRST: Self = Self(NonZeroU32::MIN, PhantomData);
    pub const LAST: Self = Self(NonZeroU32::MAX, PhantomData);

    #[inline]
    pub fn new(index: u32) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index), PhantomData)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

// Deriving these would demand the same of `T`.
impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Id<T> {}

impl<T> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<core::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> core::cmp::Ordering {
        self.0.cmp(&other.0)
    }
}

/// Sets an item of a vector that goes by the ids of a slab, and may have to grow for it.
pub(super) fn put<T: Default>(items: &mut Vec<T>, index: usize, item: T) {
    if index >= items.len() {
        reserve_sparingly(items, index + 1);
        items.resize_with(index + 1, T::default);
    }
    items[index] = item;
}

pub(super) fn clear_log<T>(log: &mut Vec<T>) {
    log.clear();
    log.shrink_to(KEPT);
}

/// A vector with a free list. A removed row stays readable until the transaction ends.
#[derive(Clone)]
pub(super) struct Slab<T> {
    rows: Vec<T>,
    free: Vec<Id<T>>,
    /// Each row that was changed, as it was before.
    changed: Vec<(Id<T>, T)>,
    added: Vec<Id<T>>,
    removed: Vec<Id<T>>,
}

impl<T> Default for Slab<T> {
    fn default() -> Self {
        let (rows, free, changed, added, removed) = Default::default();
        Self { rows, free, changed, added, removed }
    }
}

impl<T: Copy> Slab<T> {
    pub fn add(&mut self, row: T) -> Id<T> {
        let id = self.free.pop().unwrap_or(Id::new(self.rows.len() as u32));
        if id.index() == self.rows.len() {
            reserve_sparingly(&mut self.rows, id.index() + 1);
            self.rows.push(row);
        }
        self.rows[id.index()] = row;
        self.added.push(id);
        id
    }

    pub fn remove(&mut self, id: Id<T>) {
        self.removed.push(id);
    }

    /// Starts to load a row, if there is one.
    #[inline]
    pub fn prefetch(&self, id: Option<Id<T>>) {
        prefetch_all(self.rows.as_ptr().wrapping_add(id.map_or(0, Id::index)));
    }

    pub fn added(&self) -> &[Id<T>] {
        &self.added
    }

    /// The rows that this transaction has added or changed, some more than once.
    pub fn touched(&self) -> impl Iterator<Item = Id<T>> {
        self.changed.iter().map(|change| change.0).chain(self.added.iter().copied())
    }

    /// The rows in use.
    #[cfg(feature = "checked")]
    pub fn ids(&self) -> impl Iterator<Item = Id<T>> {
        let free: alloc::collections::BTreeSet<_> = self.free.iter().collect();
        (0..self.rows.len() as u32).map(Id::new).filter(move |id| !free.contains(id))
    }

    pub fn finish(&mut self, is_accepted: bool) {
        if is_accepted {
            self.free.extend(&self.removed);
        } else {
            self.changed.iter().rev().for_each(|&(id, row)| self.rows[id.index()] = row);
            self.free.extend(self.added.iter().rev());
        }
        clear_log(&mut self.changed);
        clear_log(&mut self.added);
        clear_log(&mut self.removed);
    }
}

impl<T> Index<Id<T>> for Slab<T> {
    type Output = T;

    #[inline]
    fn index(&self, id: Id<T>) -> &T {
        &self.rows[id.index()]
    }
}

impl<T: Copy> IndexMut<Id<T>> for Slab<T> {
    #[inline]
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        let row = &mut self.rows[id.index()];
        if self.added.last() != Some(&id) && self.changed.last().is_none_or(|last| last.0 != id) {
            self.changed.push((id, *row));
        }
        row
    }
}

/// An ordered map, for what only edits look up.
#[derive(Clone)]
pub(super) struct Map<K, V> {
    entries: BTreeMap<K, V>,
    changed: Vec<(K, Option<V>)>,
}

impl<K, V> Default for Map<K, V> {
    fn default() -> Self {
        Self { entries: BTreeMap::new(), changed: Vec::new() }
    }
}

impl<K: Copy + Ord, V: Copy> Map<K, V> {
    pub fn get(&self, key: K) -> Option<&V> {
        self.entries.get(&key)
    }

    pub fn range(&self, keys: impl RangeBounds<K>) -> btree_map::Range<'_, K, V> {
        self.entries.range(keys)
    }

    /// A key's value, which is `new` if it had none.
    pub fn edit(&mut self, key: K, new: V) -> &mut V {
        let entry = self.entries.entry(key);
        let old =
            if let btree_map::Entry::Occupied(old) = &entry { Some(*old.get()) } else { None };
        self.changed.push((key, old));
        entry.or_insert(new)
    }

    pub fn remove(&mut self, key: K) {
        self.changed.push((key, self.entries.remove(&key)));
    }

    pub fn finish(&mut self, is_accepted: bool) {
        for &(key, old) in self.changed.iter().rev().filter(|_| !is_accepted) {
            _ = match old {
                Some(value) => self.entries.insert(key, value),
                None => self.entries.remove(&key),
            };
        }
        clear_log(&mut self.changed);
    }
}

/// A row's neighbours in one list. The first row's `previous` is the last row.
#[derive(Clone, Copy)]
pub(super) struct Links<T> {
    pub next: Option<Id<T>>,
    previous: Option<Id<T>>,
}

impl<T> Links<T> {
    pub const NONE: Self = Self { next: None, previous: None };
}

/// A row that can be in several lists at once, each with a number.
pub(super) trait Linked: Copy {
    fn links(&self) -> &[Links<Self>];
    fn links_mut(&mut self) -> &mut [Links<Self>];
}

/// A list is named by its first row. The calls that edit one return the new name.
pub(super) type List<T> = Option<Id<T>>;

impl<T: Linked> Slab<T> {
    #[inline]
    pub fn list(&self, list: List<T>, number: usize) -> impl Iterator<Item = Id<T>> {
        core::iter::successors(list, move |&id| self[id].links()[number].next)
    }

    /// Starts to load the rows before and after one in a list.
    #[inline]
    pub fn prefetch_neighbours(&self, id: Id<T>, number: usize) {
        let Links { next, previous } = self[id].links()[number];
        self.prefetch(next);
        self.prefetch(previous);
    }

    #[must_use]
    pub fn push(&mut self, list: List<T>, number: usize, id: Id<T>, is_first: bool) -> List<T> {
        let last = list.and_then(|first| self[first].links_mut()[number].previous.replace(id));
        self[id].links_mut()[number] =
            Links { next: list.filter(|_| is_first), previous: last.or(Some(id)) };
        match last {
            Some(last) if !is_first => self[last].links_mut()[number].next = Some(id),
            _ => return Some(id),
        }
        list
    }

    #[must_use]
    pub fn unlink(&mut self, list: List<T>, number: usize, id: Id<T>) -> List<T> {
        let Links { next, previous } = self[id].links()[number];
        let list = if list == Some(id) {
            next
        } else {
            self[previous?].links_mut()[number].next = next;
            list
        };
        if let Some(after) = next.or(list) {
            self[after].links_mut()[number].previous = previous;
        }
        list
    }
}
