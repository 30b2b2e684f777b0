//! Waking the on-change nodes whose parts have moved.
//!
//! A node that goes to sleep sets bits on the anchors that it has declared, and on their ancestors.
//! A move wakes the sleepers that the bits lead to, and clears the bits. So a write that nobody
//! waits for costs one test, and a chain of moving joints wakes each sleeper once.

use alloc::vec::Vec;
use core::sync::atomic::{AtomicU16, Ordering::Relaxed};

use depgraph_core::capture::Reason;
use depgraph_core::internal::{Report, Waker};

use super::anchors::{Anchor, Anchors};
use super::journal::{Id, put};
use super::rows::{IN_SLEEPERS, Role, Row, Stage};
use super::{Tables, users::User};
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

/// Where sleepers may be. A bit may be set with no sleeper, but never the reverse. Running nodes
/// only read the bits; whoever has the schedule changes them.
#[derive(Default)]
pub(super) struct Sleepers {
    /// By anchor.
    bits: Vec<AtomicU16>,
    /// [`COVERED`], once a writer of a subtree can sleep.
    covered: u16,
}

#[inline]
fn bits_of(fields: Fields, role: Role) -> u16 {
    if role == Role::Write { u16::from(fields.bits()) << 4 & WRITERS } else { fields.bits().into() }
}

#[inline]
fn bits_for_ancestors(bits: u16) -> u16 {
    let inherited = if bits & (INHERITED | INHERITED_BELOW) != 0 { INHERITED_BELOW } else { 0 };
    inherited | if bits & ANY != 0 { ANY_BELOW } else { 0 }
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

    /// Whether a write of these fields may have someone to wake.
    #[inline]
    pub fn may_wake(&self, anchor: Id<Anchor>, fields: Fields) -> bool {
        let own = bits_of(fields, Role::Read) | bits_of(fields, Role::Write) | INHERITED_BELOW;
        self.get(anchor) & (self.covered | if fields.contains(Fields::BELOW) { ANY } else { own })
            != 0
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
    #[inline]
    pub(super) fn user_ran(&self, waker: &mut Waker<'_, '_>, id: Id<User>, report: Report) {
        let (user, declarations) = (&self.users[id], self.users.declarations(id));
        let declared = || declarations.iter().filter_map(|it| Some((it, it.anchor?)));
        if report.contains(Report::MAY_WAKE) {
            for (write, anchor) in declared().filter(|(it, _)| it.role == Role::Write) {
                let written = if user.is_kernel { write.fields } else { write.take_written() };
                if !written.is_empty() {
                    self.wake_subtree_writers(waker, anchor);
                    self.wake(waker, anchor, written | write.fields & Fields::BELOW);
                }
            }
        }
        if user.is_on_change && !report.intersects(Report::FAILED | Report::STAYS_DUE) {
            declared().for_each(|(it, anchor)| {
                self.sleepers.add(&self.anchors, anchor, bits_of(it.fields, it.role))
            });
        }
    }

    /// Acts on a move of an anchor's `fields`. A subtree counts as one part.
    #[inline]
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
                    if anchor == top { own } else { moved_below },
                );
            }
            if anchor == top && bits & leading == 0 {
                return;
            }
            next = self.anchors.after(anchor, top, bits & leading != 0);
        }
    }

    /// Leaves the anchor with `bits`, less those of the sleepers that are now due.
    #[inline]
    fn wake_at(&self, waker: &mut Waker<'_, '_>, anchor: Id<Anchor>, mut bits: u16, moved: Fields) {
        let has_readers = bits & bits_of(moved & Fields::WORLD, Role::Read) != 0;
        if has_readers || bits & bits_of(moved, Role::Write) != 0 {
            bits &= !(WRITERS | if has_readers { READERS } else { 0 });
            let rows =
                self.rows.list(self.anchors[anchor].sleepers, IN_SLEEPERS).map(|id| &self.rows[id]);
            for row in rows.take_while(|row| has_readers || row.role == Role::Write) {
                let is_due = row.fields.intersects(moved) && wake_row(waker, row)
                    || waker.is_due(row.vertex);
                if !is_due || row.role == Role::Feedback {
                    bits |= bits_of(row.fields, row.role);
                }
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
        if self.sleepers.get(anchor) & self.sleepers.covered != 0 {
            for cover in self.anchors.covers(anchor) {
                let rows = self
                    .rows
                    .list(self.anchors[cover].sleepers, IN_SLEEPERS)
                    .map(|id| &self.rows[id]);
                let writes = rows.take_while(|row| row.role == Role::Write);
                writes
                    .filter(|row| row.fields.contains(Fields::BELOW))
                    .for_each(|row| _ = wake_row(waker, row));
            }
        }
    }
}

/// Says whether it woke the row's node. No writer is woken by its own store, or by a later one.
#[inline]
fn wake_row(waker: &mut Waker<'_, '_>, row: &Row) -> bool {
    let is_write = row.role == Role::Write;
    if row.role == Role::Feedback {
        waker.feed_back(row.vertex);
    } else if (is_write || row.stage == Stage::WiredToOwn) && !waker.is_before(row.vertex) {
        return false;
    }
    waker.wake(row.vertex, if is_write { Reason::Overwritten } else { Reason::Changed });
    true
}
