//! Who is whose parent, by slot. A parent's slot is always below its children's.

use alloc::{vec, vec::Vec};

use depgraph_core::storage::{BitSet, prefetch};

/// The parent of every root. Its world is the identity, so roots need no path of their own.
pub(crate) const TOP: u32 = 0;
/// Slots go to workers in chunks of this many.
pub(crate) const CHUNK: usize = 2048;

/// [`TOP`] also means "none". A first child's `previous` is the last child.
#[derive(Clone, Copy, Default)]
struct Links {
    first_child: u32,
    next: u32,
    previous: u32,
}

pub(crate) struct Tree {
    parents: Vec<u32>,
    links: Vec<Links>,
    /// At least every slot with a descendant in another chunk. These are computed first, after
    /// which the chunks do not depend on each other.
    shared: BitSet,
}

impl Default for Tree {
    fn default() -> Self {
        Self { parents: vec![TOP], links: vec![Links::default()], shared: BitSet::default() }
    }
}

impl Tree {
    /// The number of slots, holes and [`TOP`] included.
    pub fn len(&self) -> usize {
        self.parents.len()
    }

    /// A hole's parent is [`TOP`].
    pub fn parents(&self) -> &[u32] {
        &self.parents
    }

    #[inline]
    pub fn parent(&self, slot: u32) -> u32 {
        self.parents[slot as usize]
    }

    pub fn shared(&self) -> &BitSet {
        &self.shared
    }

    /// In the order in which they were attached.
    pub fn children(&self, slot: u32) -> impl Iterator<Item = u32> {
        let some = |slot: u32| (slot != TOP).then_some(slot);
        core::iter::successors(some(self.links[slot as usize].first_child), move |&child| {
            some(self.links[child as usize].next)
        })
    }

    #[inline]
    pub fn prefetch(&self, slot: u32) {
        prefetch(self.links.as_ptr().wrapping_add(slot as usize));
        prefetch(self.parents.as_ptr().wrapping_add(slot as usize));
    }

    /// Visits a subtree, parents first, and goes below a slot only if `enter` says so.
    #[inline]
    pub fn walk(&self, root: u32, mut enter: impl FnMut(u32) -> bool) {
        let (parents, all_links) = (self.parents.as_slice(), self.links.as_slice());
        let mut slot = root;
        loop {
            let Links { first_child, mut next, .. } = all_links[slot as usize];
            if enter(slot) && first_child != TOP {
                slot = first_child;
                continue;
            }
            while slot != root && next == TOP {
                slot = parents[slot as usize];
                next = all_links[slot as usize].next;
            }
            if slot == root {
                return;
            }
            slot = next;
        }
    }

    /// Whether `slot` is `ancestor` or below it.
    pub fn is_within(&self, mut slot: u32, ancestor: u32) -> bool {
        while slot > ancestor {
            slot = self.parent(slot);
        }
        slot == ancestor
    }

    /// Adds a slot at the end.
    pub fn push(&mut self, parent: u32) -> u32 {
        let slot = self.len() as u32;
        self.parents.push(TOP);
        self.links.push(Links::default());
        self.shared.grow(self.len());
        self.attach(slot, parent);
        slot
    }

    /// Makes a detached slot the last child of `parent`, which must come before it.
    pub fn attach(&mut self, slot: u32, parent: u32) {
        assert!(parent < slot);
        self.parents[slot as usize] = parent;
        let first = self.links[parent as usize].first_child;
        self.links[slot as usize].next = TOP;
        if first == TOP {
            self.links[parent as usize].first_child = slot;
            self.links[slot as usize].previous = slot;
        } else {
            let last = core::mem::replace(&mut self.links[first as usize].previous, slot);
            self.links[last as usize].next = slot;
            self.links[slot as usize].previous = last;
        }
        self.share_ancestors(slot);
    }

    pub fn detach(&mut self, slot: u32) {
        let parent = core::mem::replace(&mut self.parents[slot as usize], TOP) as usize;
        let (Links { next, previous, .. }, first) =
            (self.links[slot as usize], self.links[parent].first_child);
        if slot == first {
            self.links[parent].first_child = next;
        } else {
            self.links[previous as usize].next = next;
        }
        self.links[if next == TOP { first } else { next } as usize].previous = previous;
    }

    /// Turns a slot of a detached subtree into a hole.
    pub fn vacate(&mut self, slot: u32) {
        self.parents[slot as usize] = TOP;
        self.links[slot as usize] = Links::default();
        self.shared.remove(slot as usize);
    }

    /// Closes the holes. `renumbered` has the new slot of each of `kept`, which keep their order.
    pub fn pack(&mut self, kept: &[u32], renumbered: &[u32]) {
        let new = |slot: u32| renumbered[slot as usize];
        self.shared.clear();
        for (slot, &old) in kept.iter().enumerate() {
            let Links { first_child, next, previous } = self.links[old as usize];
            self.links[slot] =
                Links { first_child: new(first_child), next: new(next), previous: new(previous) };
            self.parents[slot] = new(self.parent(old));
            assert!(slot == 0 || (self.parents[slot] as usize) < slot);
            self.share_ancestors(slot as u32);
        }
        self.links.truncate(kept.len());
        self.parents.truncate(kept.len());
    }

    fn share_ancestors(&mut self, slot: u32) {
        let mut ancestor = self.parent(slot);
        if ancestor as usize / CHUNK != slot as usize / CHUNK || self.shared.contains(slot as usize)
        {
            while ancestor != TOP && !self.shared.contains(ancestor as usize) {
                self.shared.insert(ancestor as usize);
                ancestor = self.parent(ancestor);
            }
        }
    }
}
