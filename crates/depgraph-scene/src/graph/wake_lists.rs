//! Whom a write of an anchor may wake, remembered in one cache line.
//!
//! Finding the sleepers means following lists through several tables. Most anchors have only a few
//! at or below them, so the answer is kept until an edit changes it.

use alloc::vec::Vec;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use depgraph_core::capture::Reason;
use depgraph_core::internal::{Vertex, Waker, prefetch};

use super::Tables;
use super::anchors::{Anchor, Anchors};
use super::journal::{Id, put};
use super::rows::{IN_SLEEPERS, Role, Stage};
use crate::transforms::Fields;

const ENTRIES: usize = 15;
/// An outdated list is made anew by the last of this many writes, as more edits may come first.
/// Of this many writes that find only due kernels, the last makes the full search.
const PATIENCE: u32 = 4;
/// An anchor with declared nodes further down than this has no list.
const DEPTH: usize = 2;
/// Nor has one for which more anchors and rows than this would have to be looked at.
const STEPS: usize = 48;

/// An entry is a vertex, above the fields whose writes wake it, above these flags.
const VERTEX_SHIFT: u32 = 7;
const FIELDS_SHIFT: u32 = 4;
const IS_WRITE: u32 = 1;
/// It is woken only by a write that comes before its turn.
const MUST_FOLLOW: u32 = 2;
const IS_KERNEL: u32 = 4;
/// What the first entry is when there is no list, or an empty one. None of these has fields.
const NEW: u32 = 0;
const OUTDATED: u32 = 1;
const TOO_LONG: u32 = 2;
const EMPTY: u32 = 3;

#[derive(Default)]
#[repr(align(64))]
struct WakeList {
    entries: [AtomicU32; ENTRIES],
    writes: AtomicU32,
}

impl Clone for WakeList {
    fn clone(&self) -> Self {
        let copy = |word: &AtomicU32| word.load(Relaxed).into();
        Self { entries: self.entries.each_ref().map(copy), writes: copy(&self.writes) }
    }
}

impl WakeList {
    #[inline]
    fn state(&self) -> u32 {
        self.entries[0].load(Relaxed)
    }

    /// Counts a write, and says whether it is the last of [`PATIENCE`].
    #[inline]
    fn count_write(&self) -> bool {
        let writes = (self.writes.load(Relaxed) + 1) % PATIENCE;
        self.writes.store(writes, Relaxed);
        writes == 0
    }

    #[inline]
    fn iter(&self) -> impl Iterator<Item = u32> {
        self.entries.iter().map(|entry| entry.load(Relaxed)).take_while(|&entry| entry > EMPTY)
    }
}

/// By anchor, as far as the last one that has needed a list.
#[derive(Clone, Default)]
pub(super) struct WakeLists(Vec<WakeList>);

impl WakeLists {
    /// For an anchor whose sleepers or children have changed. A refused edit need not undo this.
    pub fn outdate(&mut self, anchors: &Anchors, anchor: Id<Anchor>) {
        let above = anchors.ancestors(anchor).take(DEPTH);
        for anchor in [anchor].into_iter().chain(above) {
            if let Some(list) = self.0.get_mut(anchor.index()).filter(|list| list.state() != NEW) {
                (*list.entries[0].get_mut(), *list.writes.get_mut()) = (OUTDATED, 0);
            }
        }
    }

    #[inline]
    pub fn prefetch(&self, anchor: Id<Anchor>) {
        prefetch(self.0.as_ptr().wrapping_add(anchor.index()));
    }

    #[inline]
    pub fn is_known(&self, anchor: Id<Anchor>) -> bool {
        self.0.get(anchor.index()).is_some_and(|list| list.state() > TOO_LONG)
    }

    #[inline]
    pub fn prefetch_sleepers(&self, waker: &Waker<'_, '_>, anchor: Id<Anchor>) {
        let entries = self.0.get(anchor.index()).into_iter().flat_map(WakeList::iter);
        entries.for_each(|entry| waker.prefetch(Vertex::from(entry >> VERTEX_SHIFT)));
    }
}

impl Tables {
    /// Makes room for the lists of the edited anchors that are written and may be waited for, so
    /// that no frame allocates.
    pub(super) fn reserve_wake_lists(&mut self) {
        for id in self.anchors.slab.touched() {
            let anchor = &self.anchors[id];
            let mut rows =
                self.rows.list(anchor.sleepers, IN_SLEEPERS).take(4).map(|it| &self.rows[it]);
            if id.index() >= self.wake_lists.0.len()
                && anchor.writers != [0; 4]
                && (anchor.children.is_some()
                    || rows
                        .any(|row| row.role != Role::Write && row.fields.intersects(Fields::OWN)))
            {
                put(&mut self.wake_lists.0, id.index(), WakeList::default());
            }
        }
    }

    /// Acts on a user's write of some of an anchor's own fields, and says whether that is all.
    ///
    /// Where only kernels wait and all are due, they may be staying due. Only the full search
    /// clears the bits that lead to them, so a writer that stays due itself makes it now and then.
    #[inline(always)]
    pub(super) fn wake_by_list(
        &self,
        waker: &mut Waker<'_, '_>,
        anchor: Id<Anchor>,
        fields: Fields,
        writer_sleeps: bool,
    ) -> bool {
        let Some(list) = self.wake_lists.0.get(anchor.index()) else { return false };
        if list.state() < TOO_LONG && list.count_write() {
            self.fill_wake_list(list, anchor);
        }
        if list.state() <= TOO_LONG {
            return false;
        }
        let (wanted, mut is_needed) = (u32::from(fields.bits()) << FIELDS_SHIFT, writer_sleeps);
        for entry in list.iter().filter(|entry| entry & wanted != 0) {
            let vertex = Vertex::from(entry >> VERTEX_SHIFT);
            if entry & MUST_FOLLOW == 0 || waker.is_before(vertex) {
                is_needed = is_needed || entry & IS_KERNEL == 0 || !waker.is_due(vertex);
                waker.wake(
                    vertex,
                    if entry & IS_WRITE != 0 { Reason::Overwritten } else { Reason::Changed },
                );
            }
        }
        is_needed || !list.count_write()
    }

    /// Makes the first lists for an anchor at which a node has gone to sleep, so that the first
    /// writes of a level that was just loaded need not search.
    pub(super) fn fill_new_wake_lists(&self, anchor: Id<Anchor>) {
        for anchor in [anchor].into_iter().chain(self.anchors.ancestors(anchor).take(DEPTH)) {
            if let Some(list) = self.wake_lists.0.get(anchor.index())
                && self.anchors[anchor].writers != [0; 4]
                && list.state() == NEW
            {
                self.fill_wake_list(list, anchor);
            }
        }
    }

    fn fill_wake_list(&self, list: &WakeList, anchor: Id<Anchor>) {
        let entries = self.find_sleepers(anchor).unwrap_or([TOO_LONG; ENTRIES]);
        list.entries.iter().zip(entries).for_each(|(to, entry)| to.store(entry, Relaxed));
    }

    #[inline(never)]
    fn find_sleepers(&self, top: Id<Anchor>) -> Option<[u32; ENTRIES]> {
        let (mut entries, mut len, mut steps, mut next) = ([EMPTY; ENTRIES], 0, STEPS, Some(top));
        while let Some(anchor) = next {
            let mut ancestry = [anchor].into_iter().chain(self.anchors.ancestors(anchor));
            steps = steps
                .checked_sub(1)
                .filter(|_| ancestry.by_ref().take(DEPTH + 1).any(|it| it == top))?;
            for row in
                self.rows.list(self.anchors[anchor].sleepers, IN_SLEEPERS).map(|it| &self.rows[it])
            {
                steps = steps.checked_sub(1).filter(|_| row.role != Role::Feedback)?;
                let fields = match (anchor == top, row.fields.contains(Fields::INHERITED)) {
                    (true, _) => row.fields & Fields::OWN,
                    (false, true) => Fields::OWN,
                    (false, false) => Fields::empty(),
                };
                let flags = [
                    (row.role == Role::Write, IS_WRITE | MUST_FOLLOW),
                    (row.stage == Stage::WiredToOwn, MUST_FOLLOW),
                    (self.users[row.user].is_kernel, IS_KERNEL),
                ];
                let flags: u32 = flags
                    .iter()
                    .fold(0, |all, &(is_set, flag)| if is_set { all | flag } else { all });
                let entry = u32::from(row.vertex) << VERTEX_SHIFT
                    | u32::from(fields.bits()) << FIELDS_SHIFT
                    | flags;
                if !fields.is_empty() && !entries[..len].contains(&entry) {
                    *entries.get_mut(len)? = entry;
                    len += 1;
                }
            }
            next = self.anchors.after(anchor, top, true);
        }
        Some(entries)
    }

    /// Panics unless an anchor's list, if it has one, is what a search would give.
    #[cfg(feature = "checked")]
    pub(super) fn validate_wake_list(&self, anchor: Id<Anchor>) {
        if self.wake_lists.is_known(anchor) {
            let list =
                self.wake_lists.0[anchor.index()].entries.each_ref().map(|it| it.load(Relaxed));
            assert!(Some(list) == self.find_sleepers(anchor), "a wake list is out of date");
        }
    }
}
