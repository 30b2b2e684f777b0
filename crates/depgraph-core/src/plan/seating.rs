//! Giving vertices their seats, and moving them when their levels change.

use alloc::{vec, vec::Vec};
use core::mem::take;

use super::loop_order::HOLE;
use super::{Flags, Group, Level, NodeTime, Schedule, Seat};
use crate::storage::{BitSet, Vertex, prefetch, reserve_sparingly};

/// What goes with a vertex from one seat to the next.
#[derive(Clone, Copy)]
pub(super) struct SeatContents<C> {
    pub call: C,
    pub due: bool,
    pub done: bool,
}

impl<C: Copy + Default> Schedule<C> {
    /// Seats a new vertex, due, after the others of its level.
    pub fn admit(&mut self, vertex: Vertex, call: C) {
        self.seat(vertex, SeatContents { call, due: true, done: false });
    }

    /// Ends an accepted edit.
    #[inline]
    pub fn commit(&mut self) {
        self.layout.revision += 1;
        self.layout.order.commit(&mut self.displaced);
        if !self.displaced.is_empty() {
            self.reseat_displaced();
        }
    }

    pub(super) fn reseat_displaced(&mut self) {
        let mut displaced = take(&mut self.displaced);
        displaced.iter().for_each(|&vertex| self.layout.seats.prefetch(vertex));
        displaced.iter().for_each(|&vertex| self.prefetch_seat(vertex));
        for vertex in displaced.drain(..) {
            let place = self.layout.seat(vertex).map(|seat| (seat.group, seat.level));
            if place.is_some_and(|place| place != self.rightful_place(vertex))
                && let Some(contents) = self.unseat(vertex)
            {
                self.seat(vertex, contents);
            }
        }
        displaced.shrink_to(1024);
        self.displaced = displaced;
    }

    /// Ends a refused edit, once its edges and homes are the old ones again.
    pub fn abandon(&mut self) {
        self.layout.order.forget_pending();
        self.displaced.clear();
    }

    /// A group's seated members with their levels, as it runs them.
    pub fn running_order(&self, group: Group) -> Vec<(i32, Vertex)> {
        if self.layout.groups.is_loop(group) {
            return self.loop_order(group);
        }
        let levels = self.layout.levels(group).list.iter().zip(0..);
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
        let is_step = self.status.flags(vertex).contains(Flags::STEP);
        self.layout.levels[group.index()].list[index].steps += u32::from(is_step);
        let position = self.push_seat(group, index, vertex) as u32;
        self.occupy(vertex, Seat { position, level, group }, contents);
        if self.layout.groups.is_loop(group) {
            self.loops.note_seated(vertex);
        }
    }

    /// Adds a position at the end of a level, which may have to move for that.
    #[inline(always)]
    pub(super) fn push_seat(&mut self, group: Group, index: usize, occupant: Vertex) -> usize {
        let seats = &mut self.layout.levels[group.index()].list[index].seats;
        let before = *seats;
        self.layout.occupants.push(seats, occupant);
        let after = *seats;
        self.filled += 1;
        self.fit_positions();
        if before.start != after.start {
            before.range().zip(after.range()).for_each(|(from, to)| self.slide(from, to));
        }
        after.range().end - 1
    }

    /// Fills in the rest of a seat whose occupant is set.
    #[inline(always)]
    pub(super) fn occupy(&mut self, vertex: Vertex, seat: Seat, contents: SeatContents<C>) {
        self.layout.seats.set(vertex, seat);
        self.layout.note_reseated(vertex);
        self.calls[seat.position as usize] = contents.call;
        self.status.sit(seat.position as usize, self.status.flags(vertex));
        if contents.due {
            self.propagation().make_due_at(seat);
        }
        if contents.done {
            self.layout.done.insert(seat.position as usize);
        }
    }

    pub(super) fn unseat(&mut self, vertex: Vertex) -> Option<SeatContents<C>> {
        let seat = self.layout.seat(vertex)?;
        self.layout.seats.clear(vertex);
        let position = seat.position as usize;
        self.status.leave(position, self.status.flags(vertex));
        let (due, done) = (self.status.due.remove(position), self.layout.done.remove(position));
        let contents = SeatContents { call: self.calls[position], due, done };
        let levels = &mut self.layout.levels[seat.group.index()];
        if self.layout.groups.is_loop(seat.group) {
            self.layout.occupants.items[position] = HOLE;
            // Holes cost each search, so the row is laid out anew before half of it is holes.
            levels.upkeep += 4;
            return Some(contents);
        }
        self.filled -= 1;
        let peers = &mut levels.list[(seat.level - levels.base) as usize];
        peers.steps -= u32::from(self.status.flags(vertex).contains(Flags::STEP));
        let (index, last) = (seat.position - peers.seats.start, peers.seats.range().end - 1);
        if self.layout.occupants.swap_remove(&mut peers.seats, index).is_some() {
            self.slide(last, position);
        } else if peers.seats.len == 0 {
            self.layout.occupants.release(&mut peers.seats);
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
            self.layout.done.grow(positions);
        }
    }

    /// Brings the rest of a seat along, after its occupant has moved within one level.
    pub(super) fn slide(&mut self, from: usize, to: usize) {
        let vertex = self.layout.occupant(to);
        if vertex == HOLE {
            return;
        }
        self.layout.seats.set_position(vertex, to as u32);
        self.layout.note_reseated(vertex);
        self.calls[to] = self.calls[from];
        let flags = self.status.flags(vertex);
        self.status.leave(from, flags);
        self.status.sit(to, flags);
        for set in [&mut self.status.due, &mut self.layout.done] {
            if set.remove(from) {
                set.insert(to);
            }
        }
    }

    /// The index of a level among those of its group, which grows at either end to hold it.
    #[inline]
    pub(super) fn make_level(&mut self, group: Group, level: i32) -> usize {
        let levels = self.layout.levels(group);
        let index = usize::try_from(level - levels.base).ok();
        index
            .filter(|&index| index < levels.list.len())
            .unwrap_or_else(|| self.add_level(group, level))
    }

    #[cold]
    fn add_level(&mut self, group: Group, level: i32) -> usize {
        let (levels, status) = (&mut self.layout.levels[group.index()], self.status.group(group));
        if levels.list.is_empty() {
            levels.base = level;
        } else if level < levels.base {
            let extra = levels.list.len().max((levels.base - level) as usize);
            levels.base -= extra as i32;
            levels.list.splice(..0, vec![Level::default(); extra]);
            status.times.splice(..0, vec![NodeTime::default(); extra]);
            let mut shifted = BitSet::default();
            shifted.grow(levels.list.len());
            status.due_levels.iter().for_each(|index| shifted.insert(index + extra));
            status.due_levels = shifted;
        }
        let index = (level - levels.base) as usize;
        if index >= levels.list.len() {
            levels.list.resize(index + 1, Level::default());
            status.times.resize(index + 1, NodeTime::default());
            status.due_levels.grow(index + 1);
        }
        index
    }
}
