//! The part of a schedule that changes while nodes run.

use alloc::vec::Vec;

use super::{Group, Layout};
use crate::storage::{BitSet, Table, Vertex};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Flags: u16 {
        const ON_CHANGE = 1;
        const PINNED = 1 << 1;
        const COSTLY = 1 << 2;
        const LOOP = 1 << 3;
        const STEP = 1 << 4;
        /// Users do not see it in the order.
        const HIDDEN = 1 << 5;
        /// Its change must be passed on, because something that can sleep depends on it.
        const WAKES = 1 << 6;
        /// The layer above wants to hear that it ran.
        const WATCHED = 1 << 7;
        const LOCKED = 1 << 8;
        /// Something that it depends on has failed in this frame.
        const INPUT_FAILED = 1 << 9;
        /// Removed during this frame; its seat goes at the end.
        const REMOVED = 1 << 10;
        /// The sweep has passed it, and it waits for a costly input.
        const PARKED = 1 << 11;
        /// A group whose members are all to be woken when it next starts.
        const WAKE_MEMBERS = 1 << 12;
        /// An attachment runs it, together with the others of its batch.
        const KERNEL = 1 << 13;
        /// It declares parts of an attachment, which must hear when it goes to sleep.
        const USES_PARTS = 1 << 14;
        /// It waits for a stop, or for the other fixed steps with which it ticks.
        const POSTPONED = 1 << 15;

        const GROUP = Self::LOOP.bits() | Self::STEP.bits();
        const SKIP = Self::LOCKED.bits() | Self::INPUT_FAILED.bits() | Self::REMOVED.bits() | Self::PARKED.bits()
                | Self::POSTPONED.bits();
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Traits {
    /// The edges that give it [`Flags::WAKES`].
    pub sleepers: u32,
    /// Below zero only within a frame, so that unordered locks and unlocks commute.
    pub locks: i32,
}

/// The flags of 64 adjacent seats, so that a sweep decides for all of them at once.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct SeatMasks {
    pub skip: u64,
    pub pinned: u64,
    /// Groups and costly nodes, which are started one by one.
    pub apart: u64,
    /// These two need bookkeeping after they ran. The others cost a call and nothing more.
    pub reactive: u64,
    pub on_change: u64,
    pub kernel: u64,
    pub uses_parts: u64,
    /// Their change is not their group's.
    pub hidden: u64,
}

impl SeatMasks {
    #[inline]
    pub(super) fn paint(&mut self, bit: usize, flags: Flags) {
        let paint = |plane: &mut u64, any_of: Flags| {
            *plane = *plane & !(1 << bit) | u64::from(flags.intersects(any_of)) << bit;
        };
        paint(&mut self.skip, Flags::SKIP);
        paint(&mut self.pinned, Flags::PINNED);
        paint(&mut self.hidden, Flags::HIDDEN);
        paint(&mut self.apart, Flags::COSTLY | Flags::GROUP);
        paint(&mut self.reactive, Flags::WAKES | Flags::WATCHED);
        paint(&mut self.on_change, Flags::ON_CHANGE);
        paint(&mut self.kernel, Flags::KERNEL);
        paint(&mut self.uses_parts, Flags::USES_PARTS);
    }

    #[inline]
    fn clear(&mut self, bit: usize) {
        let Self { skip, pinned, apart, reactive, on_change, kernel, uses_parts, hidden } = self;
        [skip, pinned, apart, reactive, on_change, kernel, uses_parts, hidden]
            .into_iter()
            .for_each(|plane| *plane &= !(1 << bit));
    }
}

/// What the clock has said about the cheap nodes of a level.
#[derive(Clone, Copy, Default)]
pub(crate) struct NodeTime {
    /// Zero until measured.
    pub node_ns: u32,
    /// In how many timed frames in a row a batch took far longer than expected.
    pub slow_frames: u8,
}

/// How far a loop has got.
#[derive(Clone, Copy, Default)]
pub(crate) struct LoopProgress {
    /// The index of the next member to look at.
    pub cursor: u32,
    pub iterations: u32,
    pub fed_back: bool,
    pub changed: bool,
    pub failed: bool,
}

#[derive(Default)]
pub(crate) struct GroupStatus {
    /// By index among the group's levels: the levels that may hold something due.
    pub due_levels: BitSet,
    pub times: Vec<NodeTime>,
    pub progress: LoopProgress,
    pub unsettled: bool,
    /// The number of its latest lap: a round of a loop, a tick, or for the whole graph a pull.
    pub lap: u64,
}

crate::storage::clone_by_fields!(GroupStatus: due_levels, times, progress, unsettled, lap);

#[derive(Default)]
pub(crate) struct Status {
    /// Apart from the other traits, so that they stay in the cache.
    pub(super) flags: Table<Flags, 2048>,
    pub traits: Table<Traits, 1024>,
    /// In nanoseconds; zero for no hint. Empty until there is one.
    pub costs: Table<u32, 1024>,
    /// By position. An every-frame node is simply never taken out.
    pub due: BitSet,
    /// By vertex: the nodes that only their rate wakes, and how many those are.
    pub(super) timed: BitSet,
    pub(super) timed_count: usize,
    pub masks: Vec<SeatMasks>,
    pub causes: Option<super::causes::Causes>,
    pub(super) groups: Vec<GroupStatus>,
    /// Those with [`Flags::INPUT_FAILED`], and some that have since been removed.
    pub(super) skipped: Vec<Vertex>,
    /// By vertex: the nodes that have failed in this frame or tick, and the groups around them.
    pub(super) failed: BitSet,
    /// Those with [`Flags::POSTPONED`], and some that have since been removed.
    pub postponed: Vec<Vertex>,
    /// How many laps have begun, in all groups.
    pub laps: u64,
    /// The loops that reached their limit in this frame.
    pub unsettled: Vec<Group>,
}

crate::storage::clone_by_fields!(Status: flags, traits, costs, due, timed, timed_count, masks, causes, groups, skipped, failed, postponed, laps, unsettled);

impl Status {
    #[inline]
    pub fn flags(&self, vertex: Vertex) -> Flags {
        self.flags[vertex]
    }

    #[inline]
    pub fn group(&mut self, group: Group) -> &mut GroupStatus {
        &mut self.groups[group.index()]
    }

    #[inline]
    pub fn begin_lap(&mut self, group: Group) {
        self.laps += 1;
        self.groups[group.index()].lap = self.laps;
    }

    /// Whether a group has begun a lap since there were this many, so that members may have run again.
    #[inline]
    pub fn has_lapped_since(&self, group: Group, laps: u64) -> bool {
        self.groups[group.index()].lap > laps
    }

    #[inline]
    pub fn is_due(&self, layout: &Layout, vertex: Vertex) -> bool {
        self.due.contains(layout.seats.position(vertex))
    }

    #[inline]
    pub fn has_timed(&self) -> bool {
        self.timed_count > 0
    }

    #[inline]
    pub fn is_timed(&self, vertex: Vertex) -> bool {
        self.has_timed() && self.timed.contains(vertex.index())
    }

    pub fn set(&mut self, layout: &Layout, vertex: Vertex, flag: Flags, value: bool) {
        self.flags[vertex].set(flag, value);
        if let Some(seat) = layout.seat(vertex) {
            self.paint(seat.position as usize, self.flags(vertex));
        }
    }

    /// Adds to a vertex's locks, and returns how many it then has.
    pub fn add_locks(&mut self, layout: &Layout, vertex: Vertex, count: i32) -> i32 {
        let locks = self.traits[vertex].locks.saturating_add(count);
        self.traits[vertex].locks = locks;
        self.set(layout, vertex, Flags::LOCKED, locks > 0);
        locks
    }

    pub fn forget_unsettled(&mut self) {
        for group in self.unsettled.drain(..) {
            self.groups[group.index()].unsettled = false;
        }
        self.unsettled.reserve(self.groups.len() - 1);
    }

    /// A free seat has no bits in the masks, so a node without flags need not touch them.
    #[inline]
    pub(super) fn sit(&mut self, position: usize, flags: Flags) {
        if !flags.is_empty() {
            self.paint(position, flags);
        }
    }

    #[inline]
    pub(super) fn leave(&mut self, position: usize, flags: Flags) {
        if !flags.is_empty() {
            self.masks[position / 64].clear(position % 64);
        }
    }

    #[inline]
    fn paint(&mut self, position: usize, flags: Flags) {
        self.masks[position / 64].paint(position % 64, flags);
    }
}
