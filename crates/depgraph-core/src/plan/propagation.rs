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
        self.status.is_due(self.layout, vertex)
    }

    /// Whether there is no group and no node with a rate.
    #[inline(always)]
    pub fn is_flat(&self) -> bool {
        self.layout.groups.bound() == 1 && !self.status.has_timed()
    }

    /// [`wake`](Self::wake), in such a graph.
    #[inline(always)]
    pub fn wake_flat(&mut self, vertex: Vertex) {
        if let Some(seat) = self.layout.seat(vertex) {
            self.make_seat_due(Seat { group: Group::ROOT, ..seat });
        }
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
        let mut start = 0;
        while let Some(&vertex) = vertices.get(start) {
            let Some(first) = self.layout.seat(vertex) else {
                start += 1;
                continue;
            };
            let (len, mask) = self.seated_together(first, &vertices[start..]);
            let word = first.position as usize / 64;
            let unusual = self.status.due.word(word) | self.status.masks[word].skip;
            if unusual & mask == 0 && self.status.causes.is_none() {
                self.make_due_at(first);
                self.status.due.insert_word(word, mask);
            } else {
                (start..start + len)
                    .filter(|&at| self.take_turn(vertices[at]))
                    .for_each(&mut is_late);
            }
            start += len;
        }
    }

    /// How many of the first nodes sit in the word and the level of the very first, and their mask.
    /// Nodes that were added together mostly do.
    #[inline(never)]
    fn seated_together(&self, first: Seat, vertices: &[Vertex]) -> (usize, u64) {
        let (seats, word) = (&self.layout.seats, first.position as usize / 64);
        let level = self.layout.levels(first.group).list[self.level_index(first)].seats.range();
        let together = level.start.max(word * 64)..level.end.min(word * 64 + 64);
        let (mut len, mut mask) = (1, 1 << (first.position % 64));
        for position in vertices[1..].iter().map(|&it| seats.position(it)) {
            if position.wrapping_sub(together.start) >= together.len() {
                break;
            }
            (len, mask) = (len + 1, mask | 1 << (position % 64));
        }
        // It prefetches as many seats as it has read. A cache line holds eight.
        vertices.iter().skip(64).take(len).step_by(8).for_each(|&it| seats.prefetch(it));
        (len, mask)
    }

    /// Makes a node with a rate due if it is not locked, and says whether it already was.
    fn take_turn(&mut self, vertex: Vertex) -> bool {
        if self.status.flags(vertex).contains(Flags::LOCKED) {
            return false;
        }
        let is_late = self.is_due(vertex);
        if !is_late {
            self.record_cause(vertex, Reason::Timed, None, None);
            self.make_due(vertex);
        }
        is_late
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
        if !self.is_flat() {
            return self.spread_among_groups(vertex);
        }
        for dependent in self.layout.order.neighbours(vertex, Way::Forward, Kind::CHANGE) {
            self.wake_flat(dependent);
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
        let (layout, first) = (self.layout, self.status.skipped.len());
        for origin in layout.groups.lineage(failed) {
            self.status.group(layout.groups.home(origin)).progress.failed = true;
            self.status.failed.add(origin.index());
            self.skip_direct_dependents(origin);
        }
        self.skip_dependents_from(first);
    }

    /// After edits in mid-frame, skips what has come to depend on a failed or skipped node. A hidden
    /// vertex only passes a failure on, so it is skipped only if one still reaches it.
    pub fn skip_new_dependents(&mut self) {
        self.end_skips(|flags, _| flags.contains(Flags::HIDDEN));
        let mut next = 0;
        while let Some(index) = self.status.failed.next(next) {
            self.skip_direct_dependents(Vertex(index as u32));
            next = index + 1;
        }
        self.skip_dependents_from(0);
    }

    /// Skips all that depends on the skipped vertices from an index on.
    fn skip_dependents_from(&mut self, mut next: usize) {
        while let Some(&skipped) = self.status.skipped.get(next) {
            self.skip_direct_dependents(skipped);
            next += 1;
        }
    }

    fn skip_direct_dependents(&mut self, vertex: Vertex) {
        let kind = Kind::ORDER | Kind::FAILURE;
        for dependent in self.layout.order.neighbours(vertex, Way::Forward, kind) {
            if !self.status.flags(dependent).contains(Flags::INPUT_FAILED) {
                self.status.set(self.layout, dependent, Flags::INPUT_FAILED, true);
                self.status.skipped.push(dependent);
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

    /// Forgets the failures inside `group`, whose frame or tick is over.
    pub fn clear_skips(&mut self, group: Group) {
        let groups = &self.layout.groups;
        let is_inside = |vertex| groups.member_of(group, vertex).is_some();
        self.end_skips(|_, vertex| is_inside(vertex));
        let mut next = 0;
        while let Some(index) = self.status.failed.next(next) {
            if is_inside(Vertex(index as u32)) {
                self.status.failed.remove(index);
            }
            next = index + 1;
        }
    }

    /// Ends the skipping of the chosen vertices, and drops from the list those that were removed.
    fn end_skips(&mut self, is_chosen: impl Fn(Flags, Vertex) -> bool) {
        let mut skipped = core::mem::take(&mut self.status.skipped);
        skipped.retain(|&vertex| {
            let flags = self.status.flags(vertex);
            if flags.contains(Flags::INPUT_FAILED) && is_chosen(flags, vertex) {
                self.status.set(self.layout, vertex, Flags::INPUT_FAILED, false);
            }
            self.status.flags(vertex).contains(Flags::INPUT_FAILED)
        });
        self.status.skipped = skipped;
    }
}
