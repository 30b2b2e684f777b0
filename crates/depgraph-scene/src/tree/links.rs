//! Who is whose parent, by slot. A node keeps its slot for life, so no edit ever moves data.

use alloc::{vec, vec::Vec};

use depgraph_core::internal::{BitSet, prefetch, reserve_sparingly};

use super::{bits::Word, holes::Holes};

/// Makes room for one more item.
#[inline]
pub(crate) fn make_room<T>(column: &mut Vec<T>) -> &mut Vec<T> {
    reserve_sparingly(column, column.len() + 1);
    column
}

/// The parent of every root. Its world is the identity, so roots need no path of their own.
pub(crate) const TOP: u32 = 0;

/// Starts to load an item that may lie across two cache lines.
#[inline(always)]
pub(crate) fn prefetch_all<T>(item: *const T) {
    prefetch(item);
    prefetch(item.wrapping_add(1).wrapping_byte_sub(1));
}

/// [`TOP`] also means "none".
#[derive(Clone, Copy, Default)]
pub(super) struct Links {
    first_child: u32,
    pub last_child: u32,
    next: u32,
    pub previous: u32,
}

pub(crate) struct Tree {
    parents: Vec<u32>,
    pub(super) links: Vec<Links>,
    /// A slot's bit, with those of the descendants that near edges lead to. An edge is *near* if
    /// the child comes after the parent within one word of 64 slots.
    pub(super) below: Vec<u64>,
    pub(super) words: Vec<Word>,
    /// The slots that come before their parent.
    pub(super) backward: BitSet,
    pub(super) holes: Holes,
    pub(super) highest_pass: u8,
    revision: u64,
    /// It is kept only for its memory.
    pub(super) scratch: Vec<u32>,
}

depgraph_core::clone_by_fields!(Tree: parents, links, below, words, backward, holes, highest_pass, revision, scratch);

impl Default for Tree {
    fn default() -> Self {
        let (backward, holes) = Default::default();
        let (links, words) = (vec![Links::default()], vec![Word::default()]);
        Self {
            parents: vec![TOP],
            links,
            words,
            backward,
            holes,
            highest_pass: 0,
            revision: 0,
            below: vec![1],
            scratch: Vec::new(),
        }
    }
}

impl Tree {
    /// The number of slots, holes and [`TOP`] included.
    pub fn len(&self) -> usize {
        self.parents.len()
    }

    /// It goes up whenever a slot in use gets another parent or is vacated.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// A hole's parent is [`TOP`], and no slot is its own, except that one.
    pub fn parents(&self) -> &[u32] {
        &self.parents
    }

    #[inline]
    pub fn parent(&self, slot: u32) -> u32 {
        self.parents[slot as usize]
    }

    /// A slot and its ancestors, from the slot up, without [`TOP`].
    #[inline]
    pub fn ancestry(&self, slot: u32) -> impl Iterator<Item = u32> + Clone {
        core::iter::successors(Some(slot), |&slot| Some(self.parent(slot)))
            .take_while(|&slot| slot != TOP)
    }

    /// In the order in which they were attached.
    #[inline]
    pub fn children(&self, slot: u32) -> impl Iterator<Item = u32> {
        let some = |slot: u32| (slot != TOP).then_some(slot);
        core::iter::successors(some(self.links[slot as usize].first_child), move |&child| {
            some(self.links[child as usize].next)
        })
    }

    /// The next child of the same parent, or [`TOP`].
    pub fn next_sibling(&self, slot: u32) -> u32 {
        self.links[slot as usize].next
    }

    /// Every slot in use, depth first.
    pub fn slots(&self) -> impl Iterator<Item = u32> {
        core::iter::successors(Some(TOP), |&slot| self.after(slot, TOP, true)).skip(1)
    }

    /// Visits a subtree, parents first, and goes below a slot only if `enter` says so.
    #[inline]
    pub fn walk(&self, root: u32, mut enter: impl FnMut(u32) -> bool) {
        let mut next = Some(root);
        while let Some(slot) = next {
            next = self.after(slot, root, enter(slot));
        }
    }

    /// The next slot of such a walk.
    #[inline]
    fn after(&self, mut slot: u32, root: u32, enter: bool) -> Option<u32> {
        let Links { first_child, mut next, .. } = self.links[slot as usize];
        if enter && first_child != TOP {
            return Some(first_child);
        }
        while slot != root && next == TOP {
            slot = self.parent(slot);
            next = self.links[slot as usize].next;
        }
        (slot != root).then_some(next)
    }

    /// Whether `slot` is `ancestor` or below it.
    pub fn is_within(&self, mut slot: u32, ancestor: u32) -> bool {
        if self.links[ancestor as usize].first_child == TOP {
            return slot == ancestor;
        }
        while slot != TOP {
            let first = self.chain_start(slot);
            if (first..=slot).contains(&ancestor) {
                return true;
            }
            slot = self.parent(first);
        }
        ancestor == TOP
    }

    /// The first hole from a slot on, or else the number of slots.
    pub fn next_hole(&self, slot: usize) -> usize {
        self.holes.slots().next(slot).unwrap_or(self.len())
    }

    /// Has the next `count` new nodes, of which the first is a child of `parent`, get adjacent slots.
    pub fn reserve(&mut self, parent: u32, count: usize) {
        self.holes.reserve(parent as usize, count, self.len());
    }

    /// Finds a new node a slot: a hole, or else one at the end.
    pub fn add(&mut self, parent: u32) -> u32 {
        let slot = self.holes.take(parent as usize, self.len()).unwrap_or(self.len());
        if slot == self.len() {
            make_room(&mut self.parents).push(TOP);
            make_room(&mut self.links).push(Links::default());
            make_room(&mut self.below).push(1 << (slot % 64));
            self.words.resize(slot / 64 + 1, Word::default());
            self.backward.grow(slot + 1);
        }
        self.attach(slot as u32, parent);
        slot as u32
    }

    /// Makes a detached slot the last child of `parent`, which must not be within it.
    pub fn attach(&mut self, slot: u32, parent: u32) {
        assert_ne!(parent, slot);
        self.parents[slot as usize] = parent;
        let last = core::mem::replace(&mut self.links[parent as usize].last_child, slot);
        (self.links[slot as usize].previous, self.links[slot as usize].next) = (last, TOP);
        *self.link_after(last, parent) = slot;
        self.note_edge(slot);
        self.renumber_passes(slot);
    }

    pub fn detach(&mut self, slot: u32) {
        self.revision += 1;
        self.forget_edge(slot);
        let parent = core::mem::replace(&mut self.parents[slot as usize], TOP);
        let Links { next, previous, .. } = self.links[slot as usize];
        *self.link_after(previous, parent) = next;
        match next {
            TOP => self.links[parent as usize].last_child = previous,
            _ => self.links[next as usize].previous = previous,
        }
    }

    /// The link to the child that follows `child`, or with none to the first.
    #[inline]
    fn link_after(&mut self, child: u32, parent: u32) -> &mut u32 {
        match child {
            TOP => &mut self.links[parent as usize].first_child,
            _ => &mut self.links[child as usize].next,
        }
    }

    /// Starts to load what an edit of a slot will need, so that its cache misses overlap.
    #[inline]
    pub fn prefetch_slot(&self, slot: u32) {
        prefetch(self.parents.as_ptr().wrapping_add(slot as usize));
        prefetch(self.links.as_ptr().wrapping_add(slot as usize));
        prefetch(self.below.as_ptr().wrapping_add(slot as usize));
        prefetch_all(self.words.as_ptr().wrapping_add(slot as usize / 64));
    }

    /// Turns a slot of a detached subtree into a hole.
    pub fn vacate(&mut self, slot: u32) {
        self.parents[slot as usize] = TOP;
        self.links[slot as usize] = Links::default();
        self.below[slot as usize] = 1 << (slot % 64);
        self.forget_slot(slot);
        self.holes.insert(slot as usize);
    }
}
