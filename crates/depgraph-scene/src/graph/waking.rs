//! Waking the on-change nodes whose parts have moved.
//!
//! A node that goes to sleep is *listed*: it sets bits on the anchors that it has declared, and on
//! their ancestors. A move wakes the sleepers that the bits lead to. A node that stays due, or that
//! a second mover finds due, is listed no longer, and its bits go when they are next followed. So a
//! write that nobody waits for costs one test, and a chain of moving joints costs its length.

use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, AtomicU16, Ordering::Relaxed};

use depgraph_core::capture::Reason;
use depgraph_core::internal::{UserRun, Waker};

use super::anchors::{Anchor, Anchors};
use super::journal::{Id, put};
use super::rows::{IN_SLEEPERS, Role, Row, Stage};
use super::{Tables, kernels::Kernel, users::User};
use crate::transforms::Fields;

/// The fields for which a reader sleeps, as in [`Fields`], and then those for which a writer does.
const READERS: u16 = Fields::WORLD.bits() as u16;
const WRITERS: u16 = (Fields::OWN.bits() as u16) << 4;
const INHERITED: u16 = Fields::INHERITED.bits() as u16;
/// Further down there sleeps a reader of what it inherits, or there sleeps anyone.
const INHERITED_BELOW: u16 = 1 << 7;
const ANY_BELOW: u16 = 1 << 8;
const ANY: u16 = READERS | WRITERS | ANY_BELOW;
/// These two follow from the declarations: it is in a written subtree, and a field has two writers.
const COVERED: u16 = 1 << 9;
const CONTESTED: u16 = 1 << 10;
/// A node outside the fixed steps has slept here or further down. This one stays.
const DRAWN: u16 = 1 << 11;

/// Where sleepers may be. A bit may be set with no sleeper, but never the reverse. Running nodes
/// only read the bits; whoever has the schedule changes them.
#[derive(Default)]
pub(super) struct Sleepers {
    /// By anchor.
    bits: Vec<AtomicU16>,
    /// By user. An on-change node that is not listed is due.
    listed: Vec<AtomicBool>,
    /// [`COVERED`], once a writer of a subtree can sleep.
    covered: u16,
}

impl Clone for Sleepers {
    fn clone(&self) -> Self {
        let mut clone = Self::default();
        clone.clone_from(self);
        clone
    }

    fn clone_from(&mut self, other: &Self) {
        self.bits.clear();
        self.bits.extend(other.bits.iter().map(|it| AtomicU16::new(it.load(Relaxed))));
        self.listed.clear();
        self.listed.extend(other.listed.iter().map(|it| AtomicBool::new(it.load(Relaxed))));
        self.covered = other.covered;
    }
}

#[inline]
fn bits_of(fields: Fields, role: Role) -> u16 {
    if role == Role::Write { u16::from(fields.bits()) << 4 & WRITERS } else { fields.bits().into() }
}

#[inline]
fn bits_for_ancestors(bits: u16) -> u16 {
    let inherited = if bits & (INHERITED | INHERITED_BELOW) != 0 { INHERITED_BELOW } else { 0 };
    bits & DRAWN | inherited | if bits & ANY != 0 { ANY_BELOW } else { 0 }
}

impl Sleepers {
    #[inline]
    fn get(&self, anchor: Id<Anchor>) -> u16 {
        self.bits[anchor.index()].load(Relaxed)
    }

    #[inline]
    fn set(&self, anchor: Id<Anchor>, bits: u16) {
        self.bits[anchor.index()].store(bits, Relaxed);
    }

    pub fn add_anchor(&mut self, anchor: Id<Anchor>) {
        put(&mut self.bits, anchor.index(), AtomicU16::new(0));
    }

    /// For a node that is new or has other declarations.
    pub fn add_user(&mut self, user: Id<User>) {
        put(&mut self.listed, user.index(), AtomicBool::new(false));
    }

    #[inline]
    pub fn is_listed(&self, user: Id<User>) -> bool {
        self.listed[user.index()].load(Relaxed)
    }

    #[inline]
    pub fn set_listed(&self, user: Id<User>, is_listed: bool) {
        if self.is_listed(user) != is_listed {
            self.listed[user.index()].store(is_listed, Relaxed);
        }
    }

    /// For an anchor whose writers or cover may have changed.
    pub fn update(&self, id: Id<Anchor>, anchor: &Anchor) {
        let covered = if anchor.cover.is_some() { COVERED } else { 0 };
        let contested = if anchor.writers.iter().any(|&count| count > 1) { CONTESTED } else { 0 };
        self.set(id, self.get(id) & !(COVERED | CONTESTED) | covered | contested);
    }

    /// For a row that can sleep. A node is due after an edit, but feedback counts even then.
    pub fn declared(&mut self, anchors: &Anchors, row: &Row) {
        self.covered |= if row.fields.contains(Fields::BELOW) { COVERED } else { 0 };
        if row.role == Role::Feedback {
            self.add(anchors, row.anchor, bits_of(row.fields, row.role));
        }
    }

    /// Whether a user's write of these fields may have someone to wake. No writer wakes itself.
    #[inline(always)]
    pub fn may_wake(&self, anchor: Id<Anchor>, fields: Fields) -> bool {
        let bits = self.get(anchor);
        self.is_hit(if bits & (COVERED | CONTESTED) == 0 { bits & !WRITERS } else { bits }, fields)
    }

    /// The same for a move that no user made.
    pub fn outside_may_wake(&self, anchor: Id<Anchor>, fields: Fields) -> bool {
        self.is_hit(self.get(anchor), fields)
    }

    #[inline(always)]
    fn is_hit(&self, bits: u16, fields: Fields) -> bool {
        let own = bits_of(fields, Role::Read) | bits_of(fields, Role::Write) | INHERITED_BELOW;
        bits & (self.covered | if fields.contains(Fields::BELOW) { ANY } else { own }) != 0
    }

    #[inline]
    pub fn is_read_as_drawn(&self, anchor: Id<Anchor>) -> bool {
        self.get(anchor) & DRAWN != 0
    }

    /// Whether each field of an anchor has at most one writer.
    #[inline]
    pub fn has_single_writers(&self, anchor: Id<Anchor>) -> bool {
        self.get(anchor) & (COVERED | CONTESTED) == 0
    }

    #[inline]
    fn add(&self, anchors: &Anchors, anchor: Id<Anchor>, bits: u16) {
        if self.get(anchor) & bits != bits {
            self.set(anchor, self.get(anchor) | bits);
            self.tell_ancestors(anchors, anchor);
        }
    }

    #[inline]
    pub fn tell_ancestors(&self, anchors: &Anchors, anchor: Id<Anchor>) {
        let bits = bits_for_ancestors(self.get(anchor));
        let untold = anchors.ancestors(anchor).take_while(|&above| self.get(above) & bits != bits);
        untold.for_each(|above| self.set(above, self.get(above) | bits));
    }

    /// Panics unless a move would find this row, if it is asleep.
    #[cfg(feature = "checked")]
    pub fn validate(&self, anchors: &Anchors, row: &Row) {
        let bits = bits_of(row.fields, row.role);
        assert!(self.get(row.anchor) & bits == bits, "a sleeper has left no bits on its anchor");
        let above = bits_for_ancestors(bits);
        assert!(
            anchors.ancestors(row.anchor).all(|it| self.get(it) & above == above),
            "an ancestor does not lead to a sleeper"
        );
    }
}

impl Tables {
    pub(super) fn users_ran(&self, waker: &mut Waker<'_, '_>, runs: &[UserRun]) {
        self.prefetch_wakes(waker, runs);
        for run in runs.iter().filter(|run| run.may_wake) {
            waker.set_writer(run.vertex);
            self.wake_for_writes(waker, run);
        }
        for run in
            runs.iter().filter(|run| run.sleeps && !self.sleepers.is_listed(Id::new(run.user)))
        {
            self.list(Id::new(run.user), if waker.is_in_step(run.vertex) { 0 } else { DRAWN });
        }
    }

    /// Each pass loads what the next needs, so that the cache misses overlap.
    #[inline]
    fn prefetch_wakes(&self, waker: &Waker<'_, '_>, runs: &[UserRun]) {
        let written = |run: &UserRun| match run.is_kernel {
            true => self.kernels[run.user as usize].anchor,
            false => self.users.prefetch_writes(run.user),
        };
        let (mut anchors, mut len, mut searched) = ([Id::FIRST; UserRun::BATCH], 0, 0);
        for anchor in runs.iter().filter(|run| run.may_wake).filter_map(written) {
            self.wake_lists.prefetch(anchor);
            (anchors[len], len) = (anchor, len + 1);
        }
        for at in 0..len {
            if self.wake_lists.is_known(anchors[at]) {
                self.wake_lists.prefetch_sleepers(waker, anchors[at]);
            } else {
                self.anchors.slab.prefetch(Some(anchors[at]));
                (anchors[searched], searched) = (anchors[at], searched + 1);
            }
        }
        let searched = || anchors[..searched].iter().map(|&anchor| &self.anchors[anchor]);
        for anchor in searched() {
            self.rows.prefetch(anchor.sleepers);
            self.anchors.slab.prefetch(anchor.children);
        }
        for anchor in searched() {
            anchor
                .sleepers
                .into_iter()
                .for_each(|row| self.rows.prefetch_neighbours(row, IN_SLEEPERS));
            self.rows.prefetch(anchor.children.and_then(|child| self.anchors[child].sleepers));
        }
    }

    fn list(&self, user: Id<User>, drawn: u16) {
        self.sleepers.set_listed(user, true);
        for row in self.declared(user).map(|row| &self.rows[row]) {
            self.sleepers.add(&self.anchors, row.anchor, bits_of(row.fields, row.role) | drawn);
            self.fill_new_wake_lists(row.anchor);
        }
    }

    #[inline(always)]
    fn wake_for_writes(&self, waker: &mut Waker<'_, '_>, run: &UserRun) {
        if run.is_kernel {
            let Kernel { anchor, written, .. } = self.kernels[run.user as usize];
            return anchor.into_iter().for_each(|it| self.wake_for_write(waker, run, it, written));
        }
        for write in self.users.declarations(run.user).iter().filter(|it| it.role == Role::Write) {
            let written = write.take_written();
            if !written.is_empty() {
                let fields = written | write.fields & Fields::BELOW;
                self.wake_for_write(waker, run, write.anchor, fields);
            }
        }
    }

    #[inline(always)]
    fn wake_for_write(
        &self,
        waker: &mut Waker<'_, '_>,
        run: &UserRun,
        anchor: Id<Anchor>,
        fields: Fields,
    ) {
        self.wake_subtree_writers(waker, anchor);
        if fields.contains(Fields::BELOW) || !self.wake_by_list(waker, anchor, fields, run.sleeps) {
            self.wake(waker, anchor, fields);
        }
    }

    /// Acts on a move of an anchor's `fields`. A subtree counts as one part.
    #[inline(never)]
    pub(super) fn wake(&self, waker: &mut Waker<'_, '_>, top: Id<Anchor>, fields: Fields) {
        let (own, moved_below, leading, wanted) = match fields.contains(Fields::BELOW) {
            true => (fields | Fields::OWN, Fields::WORLD, ANY_BELOW | INHERITED_BELOW, ANY),
            false => (fields, Fields::INHERITED, INHERITED_BELOW, INHERITED | INHERITED_BELOW),
        };
        let mut next = Some(top);
        while let Some(anchor) = next {
            let bits = self.sleepers.get(anchor);
            if anchor == top || bits & wanted != 0 {
                // Whoever goes on sleeping further down sets the leading bits again.
                self.wake_at(
                    waker,
                    anchor,
                    bits & !leading,
                    if anchor == top { (own, true) } else { (moved_below, false) },
                );
            }
            if anchor == top && bits & leading == 0 {
                return;
            }
            next = self.anchors.after(anchor, top, bits & leading != 0);
        }
    }

    /// Leaves the anchor with `bits`, less those of the nodes that are listed no longer.
    #[inline]
    fn wake_at(
        &self,
        waker: &mut Waker<'_, '_>,
        anchor: Id<Anchor>,
        mut bits: u16,
        (moved, is_top): (Fields, bool),
    ) {
        let has_readers = bits & bits_of(moved & Fields::WORLD, Role::Read) != 0;
        if has_readers || bits & bits_of(moved, Role::Write) != 0 {
            bits &= !(WRITERS | if has_readers { READERS } else { 0 });
            let rows =
                self.rows.list(self.anchors[anchor].sleepers, IN_SLEEPERS).map(|id| &self.rows[id]);
            for row in rows.take_while(|row| has_readers || row.role == Role::Write) {
                let is_feedback = row.role == Role::Feedback;
                if !is_feedback && !self.sleepers.is_listed(row.user) {
                    continue;
                }
                if row.fields.intersects(moved) {
                    // Only where there can be many more movers is it worth listing it again.
                    let has_many_movers = !is_top || bits & CONTESTED != 0;
                    if !is_feedback && has_many_movers && waker.is_due(row.vertex) {
                        self.sleepers.set_listed(row.user, false);
                        continue;
                    }
                    wake_row(waker, row);
                }
                bits |= bits_of(row.fields, row.role);
            }
        }
        self.sleepers.set(anchor, bits);
        if bits & ANY != 0 {
            self.sleepers.tell_ancestors(&self.anchors, anchor);
        }
    }

    /// An on-change writer of a subtree wakes when an earlier writer writes anything in it.
    #[inline]
    fn wake_subtree_writers(&self, waker: &mut Waker<'_, '_>, anchor: Id<Anchor>) {
        if self.sleepers.covered != 0 && self.sleepers.get(anchor) & COVERED != 0 {
            for cover in self.anchors.covers(anchor) {
                let rows = self
                    .rows
                    .list(self.anchors[cover].sleepers, IN_SLEEPERS)
                    .map(|id| &self.rows[id]);
                let writes = rows.take_while(|row| row.role == Role::Write);
                writes
                    .filter(|row| row.fields.contains(Fields::BELOW))
                    .for_each(|row| wake_row(waker, row));
            }
        }
    }
}

/// No writer is woken by its own store, or by a later one.
#[inline]
fn wake_row(waker: &mut Waker<'_, '_>, row: &Row) {
    let is_write = row.role == Role::Write;
    if row.role == Role::Feedback {
        waker.feed_back(row.vertex);
    } else if (is_write || row.stage == Stage::WiredToOwn) && !waker.is_before(row.vertex) {
        return;
    }
    waker.wake(row.vertex, if is_write { Reason::Overwritten } else { Reason::Changed });
}
