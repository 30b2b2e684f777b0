//! How change and failure travel along edges.

use super::{Flags, Group, Layout, Seat, Status};
use crate::base::capture::Reason;
use crate::order::{FEW, Kind, Way};
use crate::storage::Vertex;

/// A schedule whose layout is fixed for now.
pub(crate) struct Propagation<'a> {
    pub layout: &'a Layout,
    pub status: &'a mut Status,
}

impl Propagation<'_> {
    /// Makes a vertex due, and for a group all of its members.
    #[inline]
    pub fn wake(&mut self, vertex: Vertex) {
        // A user's every-frame node is always due, and finding its seat would cost a cache miss.
        // A hidden vertex may have slept until now.
        let may_sleep = self.status.flags(vertex).intersects(Flags::ON_CHANGE | Flags::HIDDEN);
        if !may_sleep && self.layout.groups.bound() == 1 || self.status.is_timed(vertex) {
            return;
        }
        if self.layout.groups.owned(vertex).is_some() {
            self.status.flags[vertex] |= Flags::WAKE_MEMBERS;
        }
        self.make_due(vertex);
    }

    #[inline]
    pub fn is_due(&self, vertex: Vertex) -> bool {
        self.layout
            .seat(vertex)
            .is_some_and(|seat| self.status.due.contains(seat.position as usize))
    }

    /// Says whether only a rate wakes a node. Either way it is no longer due.
    pub fn set_timed(&mut self, vertex: Vertex, is_timed: bool) {
        if self.status.is_timed(vertex) != is_timed {
            if is_timed {
                self.status.timed.add(vertex.index())
            } else {
                _ = self.status.timed.remove(vertex.index())
            }
            self.status.timed_count =
                self.status.timed_count.wrapping_add_signed(if is_timed { 1 } else { -1 });
            self.layout
                .seat(vertex)
                .into_iter()
                .for_each(|seat| _ = self.status.due.remove(seat.position as usize));
        }
    }

    /// Makes due those of some nodes with a rate that are not locked. `is_late` hears the place of
    /// each that already was.
    pub fn wake_timed(&mut self, vertices: &[Vertex], mut is_late: impl FnMut(usize)) {
        /// How many nodes ahead seats are prefetched.
        const AHEAD: usize = 32;
        let (seats, mut end) = (&self.layout.seats, 0);
        while let Some(&vertex) = vertices.get(end) {
            let (start, first) = (end, seats.get(vertex));
            end += 1;
            let Some(first) = first else { continue };
            // Nodes that were added together mostly sit together, and are woken a word at a time.
            let (word, mut mask) = (first.position as usize / 64, 1 << (first.position % 64));
            let seats_of_level =
                self.layout.levels(first.group).list[self.level_index(first)].seats.range();
            let together =
                seats_of_level.start.max(word * 64)..seats_of_level.end.min(word * 64 + 64);
            while let Some(position) =
                vertices.get(end).map(|&it| seats.position(it)).filter(|it| together.contains(it))
            {
                vertices.get(end + AHEAD).into_iter().for_each(|&it| seats.prefetch(it));
                (mask, end) = (mask | 1 << (position % 64), end + 1);
            }
            let unusual = self.status.due.word(word) | self.status.masks[word].skip;
            if unusual & mask == 0 && self.status.causes.is_none() {
                self.make_due_at(first);
                self.status.due.insert_word(word, mask);
                continue;
            }
            for (place, &vertex) in (start..).zip(&vertices[start..end]) {
                if self.status.flags(vertex).contains(Flags::LOCKED) {
                    continue;
                } else if self.is_due(vertex) {
                    is_late(place);
                } else {
                    self.record_cause(vertex, Reason::Timed, None, None);
                    self.make_due(vertex);
                }
            }
        }
    }

    #[inline(always)]
    fn level_index(&self, seat: Seat) -> usize {
        (seat.level - self.layout.levels(seat.group).base) as usize
    }

    /// Skips a vertex for the rest of the frame or tick, with all that depends on it.
    #[cold]
    pub fn skip(&mut self, vertex: Vertex) {
        self.status.set(self.layout, vertex, Flags::INPUT_FAILED, true);
        self.status.skipped.push(vertex);
        self.skip_dependents(vertex);
    }

    #[inline]
    pub fn prefetch_wake(&self, vertex: Vertex) {
        self.layout.seats.prefetch(vertex);
    }

    /// Makes a vertex due, with the groups around it.
    #[inline]
    pub fn make_due(&mut self, vertex: Vertex) {
        if let Some(seat) = self.layout.seat(vertex) {
            self.make_due_at(seat);
        }
    }

    #[inline(always)]
    pub(super) fn make_due_at(&mut self, seat: Seat) {
        self.make_seat_due(seat);
        if seat.group != Group::ROOT {
            self.make_groups_due(seat.group);
        }
    }

    fn make_groups_due(&mut self, mut group: Group) {
        while let Some(seat) =
            self.layout.groups.vertex(group).and_then(|outer| self.layout.seat(outer))
        {
            self.make_seat_due(seat);
            group = seat.group;
        }
    }

    #[inline(always)]
    fn make_seat_due(&mut self, seat: Seat) {
        self.status.due.insert(seat.position as usize);
        let index = self.level_index(seat);
        let levels = &mut self.status.group(seat.group).due_levels;
        // It nearly always is, and a store would chain each wake to the one before.
        if !levels.contains(index) {
            levels.insert(index);
        }
    }

    /// Starts to load what [`spread`](Self::spread) needs besides the vertex's own links.
    #[inline]
    pub fn prefetch_spread(&self, vertex: Vertex) {
        let links = self.layout.order.links(vertex, Way::Forward);
        links.iter().take(FEW).for_each(|link| self.layout.seats.prefetch(link.other()));
    }

    /// Passes on a change of `vertex` to what depends on it.
    #[inline]
    pub fn spread(&mut self, vertex: Vertex) {
        if self.layout.groups.bound() > 1 || self.status.timed_count > 0 {
            return self.spread_among_groups(vertex);
        }
        for dependent in self.layout.order.neighbours(vertex, Way::Forward, Kind::CHANGE) {
            if let Some(seat) = self.layout.seat(dependent) {
                self.make_seat_due(Seat { group: Group::ROOT, ..seat });
            }
        }
    }

    fn spread_among_groups(&mut self, vertex: Vertex) {
        for link in self.layout.order.links(vertex, Way::Forward) {
            if link.carries(Kind::CHANGE) {
                self.wake(link.other());
                if link.kind() & (Kind::FEEDBACK | Kind::CROSSING) == Kind::FEEDBACK {
                    let (member, _) = self.layout.groups.siblings(vertex, link.other());
                    self.status.group(self.layout.groups.home(member)).progress.fed_back = true;
                }
            }
        }
    }

    /// Hands a wake of the whole group on to its members.
    pub fn open(&mut self, vertex: Vertex, group: Group) {
        if self.status.flags(vertex).contains(Flags::WAKE_MEMBERS) {
            self.status.flags[vertex] -= Flags::WAKE_MEMBERS;
            let cause = self.take_cause(vertex);
            for member in self.layout.groups.members(group) {
                self.give_cause(member, cause);
                self.wake(member);
            }
        }
    }

    /// Skips all that depends on a failed vertex, or on a group around it.
    #[cold]
    pub fn skip_dependents(&mut self, failed: Vertex) {
        let layout = self.layout;
        for origin in layout.groups.lineage(failed) {
            let home = layout.groups.home(origin);
            self.status.group(home).progress.failed = true;

            let (mut current, mut next) = (Some(origin), self.status.skipped.len());
            while let Some(vertex) = current {
                for dependent in
                    layout.order.neighbours(vertex, Way::Forward, Kind::ORDER | Kind::FAILURE)
                {
                    if self.status.rewired_skips.remove(dependent.index())
                        || !self.status.flags(dependent).contains(Flags::INPUT_FAILED)
                    {
                        self.status.set(layout, dependent, Flags::INPUT_FAILED, true);
                        self.status.skipped.push(dependent);
                    }
                }
                current = self.status.skipped.get(next).copied();
                next += 1;
            }
        }
    }

    /// Has the sweep pass over a vertex and all that depends on it, until it is resumed.
    pub fn postpone(&mut self, vertex: Vertex) {
        let next = self.status.postponed.len();
        self.note_postponed(vertex);
        self.postpone_dependents_from(next);
    }

    /// Postpones all that depends on the postponed vertices from an index on.
    pub fn postpone_dependents_from(&mut self, mut next: usize) {
        while let Some(&vertex) = self.status.postponed.get(next) {
            if self.status.flags(vertex).contains(Flags::POSTPONED) {
                let dependents = self.layout.order.neighbours(vertex, Way::Forward, Kind::ORDER);
                dependents.for_each(|dependent| self.note_postponed(dependent));
            }
            next += 1;
        }
    }

    fn note_postponed(&mut self, vertex: Vertex) {
        if !self.status.flags(vertex).contains(Flags::POSTPONED) {
            self.status.set(self.layout, vertex, Flags::POSTPONED, true);
            self.status.postponed.push(vertex);
        }
    }

    /// Ends the postponement of the vertices from an index on, and shows each to `resumed`.
    pub fn resume(&mut self, first: usize, mut resumed: impl FnMut(Vertex)) {
        while self.status.postponed.len() > first
            && let Some(vertex) = self.status.postponed.pop()
        {
            if self.status.flags(vertex).contains(Flags::POSTPONED) {
                self.status.set(self.layout, vertex, Flags::POSTPONED, false);
                resumed(vertex);
            }
        }
    }

    /// Ends the skipping inside `group`, whose frame or tick is over.
    pub fn clear_skips(&mut self, group: Group) {
        let mut skipped = core::mem::take(&mut self.status.skipped);
        skipped.retain(|&vertex| {
            let inside = self.layout.groups.member_of(group, vertex).is_some();
            if inside {
                self.status.set(self.layout, vertex, Flags::INPUT_FAILED, false);
            }
            !inside
        });
        self.status.skipped = skipped;
    }
}
