//! Giving vertices their seats, and moving them when their levels change.

use alloc::{vec, vec::Vec};
use core::mem::take;

use super::{Flags, Group, Level, NodeTime, Schedule, Seat};
use crate::storage::{BitSet, Vertex, prefetch, reserve_sparingly};

/// What goes with a vertex from one seat to the next.
#[derive(Clone, Copy)]
pub(super) struct SeatContents<C> {
    pub call: C,
    pub due: bool,
}

impl<C: Copy + Default> Schedule<C> {
    /// Seats a new vertex, due, after the others of its level.
    pub fn admit(&mut self, vertex: Vertex, call: C) {
        self.seat(vertex, SeatContents { call, due: true });
    }

    /// Ends an accepted edit. With `mid_frame`, seats outside groups stay where the suspended
    /// sweep expects them, until a later call.
    #[inline]
    pub fn commit(&mut self, mid_frame: bool) {
        self.layout.revision += 1;
        self.layout.order.commit(&mut self.displaced);
        if !self.displaced.is_empty() {
            self.reseat_displaced(mid_frame);
        }
    }

    fn reseat_displaced(&mut self, mid_frame: bool) {
        let mut displaced = take(&mut self.displaced);
        displaced.iter().for_each(|&vertex| self.layout.seats.prefetch(vertex));
        displaced.iter().for_each(|&vertex| self.prefetch_seat(vertex));
        displaced.retain(|&vertex| {
            let Some(seat) = self.layout.seat(vertex) else { return false };
            if (seat.group, seat.level) == self.rightful_place(vertex) {
                return false;
            }
            let must_wait = mid_frame && seat.group == Group::ROOT;
            if !must_wait && let Some(contents) = self.unseat(vertex) {
                self.seat(vertex, contents);
            }
            must_wait
        });
        displaced.shrink_to(1024);
        self.waiting = displaced.len();
        self.displaced = displaced;
    }

    /// Ends a refused edit, once its edges and homes are the old ones again.
    pub fn abandon(&mut self) {
        self.layout.order.forget_pending();
        self.displaced.truncate(self.waiting);
    }

    /// A group's seated members with their levels, as it runs them.
    pub fn running_order(&self, group: Group) -> Vec<(i32, Vertex)> {
        if self.layout.groups.is_loop(group) {
            return self.loop_order(group);
        }
        let levels = self.layout.ladder(group).levels.iter().zip(0..);
        levels
            .flat_map(|(level, rank)| {
                self.layout.occupants(level).iter().map(move |&vertex| (rank, vertex))
            })
            .collect()
    }

    fn loop_order(&self, group: Group) -> Vec<(i32, Vertex)> {
        let order = &self.layout.order;
        let members: Vec<_> = self.layout.groups.members(group).collect();
        let levels = order.canonical_levels(
            &members,
            |vertex| members.partition_point(|&member| member < vertex),
            |vertex| self.status.flags(vertex).contains(Flags::HIDDEN),
        );
        let mut ranked: Vec<_> = levels.into_iter().zip(members).collect();
        ranked.sort_by_key(|&(level, vertex)| (level, order.born(vertex)));
        ranked.retain(|&(_, vertex)| self.layout.seat(vertex).is_some());
        ranked
    }

    /// Puts the members of edited loops back in canonical order. Due before every sweep.
    pub fn tidy_loops(&mut self) {
        while let Some(&group) = self.untidy_loops.first() {
            let members = self.loop_order(group).into_iter();
            let standing: Vec<_> =
                members.filter_map(|(_, vertex)| Some((vertex, self.unseat(vertex)?))).collect();
            standing.into_iter().for_each(|(vertex, contents)| self.seat(vertex, contents));
            self.untidy_loops.remove(&group);
        }
    }

    /// Starts to load what taking a vertex from its seat needs.
    #[inline]
    pub(super) fn prefetch_seat(&self, vertex: Vertex) {
        if let Some(position) = self.layout.seat(vertex).map(|seat| seat.position as usize) {
            prefetch(&self.calls[position]);
            prefetch(&self.layout.occupants.items[position]);
        }
    }

    #[inline]
    pub(super) fn rightful_place(&self, vertex: Vertex) -> (Group, i32) {
        let home = self.layout.groups.home(vertex);
        (home, if self.layout.groups.is_loop(home) { 0 } else { self.layout.order.level(vertex) })
    }

    pub(super) fn seat(&mut self, vertex: Vertex, contents: SeatContents<C>) {
        let (group, level) = self.rightful_place(vertex);
        let index = self.make_level(group, level);
        let peers = &mut self.layout.ladders[group.index()].levels[index];
        peers.steps += u32::from(self.status.flags(vertex).contains(Flags::STEP));
        let before = peers.seats;
        self.layout.occupants.push(&mut peers.seats, vertex);
        let after = peers.seats;

        self.fit_positions();
        if before.start != after.start {
            before.range().zip(after.range()).for_each(|(from, to)| self.slide(from, to));
        }

        let position = after.range().end - 1;
        let seat = Seat { position: position as u32, level, group };
        self.layout.seats.set(vertex, seat);
        self.seated += 1;
        self.calls[position] = contents.call;
        self.status.sit(position, self.status.flags(vertex));
        if contents.due {
            self.propagation().make_due_at(seat);
        }
        if self.layout.groups.is_loop(group) {
            self.untidy_loops.insert(group);
        }
    }

    pub(super) fn unseat(&mut self, vertex: Vertex) -> Option<SeatContents<C>> {
        let seat = self.layout.seat(vertex)?;
        self.layout.seats.clear(vertex);
        self.seated -= 1;
        let position = seat.position as usize;
        self.status.leave(position, self.status.flags(vertex));
        let contents =
            SeatContents { call: self.calls[position], due: self.status.due.remove(position) };
        let ladder = &mut self.layout.ladders[seat.group.index()];
        let peers = &mut ladder.levels[(seat.level - ladder.base) as usize];
        peers.steps -= u32::from(self.status.flags(vertex).contains(Flags::STEP));
        let (index, last) = (seat.position - peers.seats.start, peers.seats.range().end - 1);
        if self.layout.occupants.swap_remove(&mut peers.seats, index).is_some() {
            self.slide(last, position);
        } else if peers.seats.len == 0 {
            self.layout.occupants.release(&mut peers.seats);
        }
        if self.layout.groups.is_loop(seat.group) {
            self.untidy_loops.insert(seat.group);
        }
        Some(contents)
    }

    /// Sizes all that goes by position.
    #[inline]
    pub(super) fn fit_positions(&mut self) {
        let positions = self.layout.positions();
        if positions > self.calls.len() {
            reserve_sparingly(&mut self.calls, positions);
            self.calls.resize(positions, C::default());
            self.status.masks.resize(positions.div_ceil(64), Default::default());
            self.status.due.grow(positions);
        }
    }

    /// Brings the rest of a seat along, after its occupant has moved within one level.
    fn slide(&mut self, from: usize, to: usize) {
        let vertex = self.layout.occupant(to);
        self.layout.seats.set_position(vertex, to as u32);
        self.calls[to] = self.calls[from];
        let flags = self.status.flags(vertex);
        self.status.leave(from, flags);
        self.status.sit(to, flags);
        if self.status.due.remove(from) {
            self.status.due.insert(to);
        }
    }

    /// The index of a level in its ladder, which grows at either end to hold it.
    #[inline]
    pub(super) fn make_level(&mut self, group: Group, level: i32) -> usize {
        let ladder = self.layout.ladder(group);
        let index = usize::try_from(level - ladder.base).ok();
        index
            .filter(|&index| index < ladder.levels.len())
            .unwrap_or_else(|| self.add_level(group, level))
    }

    #[cold]
    fn add_level(&mut self, group: Group, level: i32) -> usize {
        let (ladder, status) = (&mut self.layout.ladders[group.index()], self.status.group(group));
        if ladder.levels.is_empty() {
            ladder.base = level;
        } else if level < ladder.base {
            let extra = ladder.levels.len().max((ladder.base - level) as usize);
            ladder.base -= extra as i32;
            ladder.levels.splice(..0, vec![Level::default(); extra]);
            status.times.splice(..0, vec![NodeTime::default(); extra]);
            let mut shifted = BitSet::default();
            shifted.grow(ladder.levels.len());
            status.due_levels.iter().for_each(|index| shifted.insert(index + extra));
            status.due_levels = shifted;
        }
        let index = (level - ladder.base) as usize;
        if index >= ladder.levels.len() {
            ladder.levels.resize(index + 1, Level::default());
            status.times.resize(index + 1, NodeTime::default());
            status.due_levels.grow(index + 1);
        }
        index
    }
}
