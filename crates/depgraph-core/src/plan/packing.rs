//! Laying out all the seats anew, once edits have left unused positions or spread the levels.

use alloc::vec::Vec;
use core::mem::take;

use super::{Flags, Group, Layout, Levels, Schedule, Seat};
use super::{loop_order::HOLE, seating::SeatContents};
use crate::order::Random;
use crate::storage::{Lists, Vertex};

/// A packed level keeps a few free seats, so that the next edit need not move it whole.
fn room_for(seats: u32) -> u32 {
    seats + seats / 16
}

impl<C: Copy + Default> Schedule<C> {
    /// Packs, if edits have made that worth its cost. It is only for the time between frames.
    #[inline]
    pub fn catch_up(&mut self) {
        if self.layout.order.needs_gaps() {
            self.make_gaps();
        }
        if self.layout.order.has_drifted() {
            if self.layout.order.is_large() { self.reduce_drift() } else { self.compact() }
        }
        if self.layout.positions() - self.filled > self.layout.order.bound() / 2 + 256 {
            self.pack_seats();
        }
    }

    fn reduce_drift(&mut self) {
        let Layout { order, seats, levels, .. } = &mut self.layout;
        let peers = |seat: Seat| {
            let levels = &levels[seat.group.index()];
            levels.list[(seat.level - levels.base) as usize].seats.len as usize
        };
        order.reduce_drift(|vertex| seats.get(vertex).map_or(0, peers), &mut self.displaced);
        if !self.displaced.is_empty() {
            self.layout.revision += 1;
            self.reseat_displaced();
        }
    }

    /// Puts empty levels between the others. Every seat keeps its position.
    #[cold]
    fn make_gaps(&mut self) {
        let renumber = self.layout.order.make_gaps();
        self.layout.revision += 1;
        self.layout.note_all_reseated();
        let groups: Vec<Group> =
            self.layout.groups.all().filter(|&it| !self.layout.groups.is_loop(it)).collect();
        for group in groups {
            let old = take(&mut self.layout.levels[group.index()]);
            let status = self.status.group(group);
            let (due, times) = (take(&mut status.due_levels), take(&mut status.times));
            for (from, level) in old.list.into_iter().enumerate().filter(|it| it.1.seats.len > 0) {
                let number = renumber(old.base + from as i32);
                let to = self.make_level(group, number);
                self.layout.levels[group.index()].list[to] = level;
                self.status.group(group).times[to] = times[from];
                if due.contains(from) {
                    self.status.group(group).due_levels.insert(to);
                }
                for &vertex in self.layout.occupants.get(level.seats) {
                    self.layout.seats.set_level(vertex, number);
                }
            }
        }
    }

    /// Makes the order canonical, and packs the seats in that order.
    pub fn compact(&mut self) {
        let status = &self.status;
        let vertices =
            self.layout.order.compact(|vertex| status.flags(vertex).contains(Flags::HIDDEN));
        self.reseat(vertices);
    }

    /// Gives the graph another valid order.
    pub fn shuffle(&mut self, random: &mut Random) {
        let vertices = self.layout.order.shuffle(random);
        self.reseat(vertices);
    }

    /// Seats all the vertices by their levels, and within one in this order.
    fn reseat(&mut self, vertices: Vec<Vertex>) {
        let seated = vertices.into_iter().filter_map(|vertex| {
            let position = self.layout.seat(vertex)?.position as usize;
            let contents = SeatContents {
                call: self.calls[position],
                due: self.status.due.contains(position),
                done: false,
            };
            Some((self.rightful_place(vertex), vertex, contents))
        });
        let mut seated: Vec<_> = seated.collect();
        seated.sort_by_key(|&(place, ..)| place);

        let levels = || seated.chunk_by(|a, b| a.0 == b.0);
        let positions = levels().map(|peers| room_for(peers.len() as u32) as usize).sum();
        self.layout.revision += 1;
        self.layout.occupants = Lists::with_capacity(positions);
        self.layout.levels.fill_with(Levels::default);
        self.calls = Vec::with_capacity(positions);
        (self.status.masks, self.status.due, self.filled) = Default::default();
        for group in &mut self.status.groups {
            (group.due_levels, group.times) = Default::default();
        }
        // Groups come in index order, which need not be from the outside in.
        seated.iter().for_each(|&(_, vertex, _)| self.layout.seats.clear(vertex));
        for peers in levels() {
            let (group, level) = peers[0].0;
            let index = self.make_level(group, level);
            let seats = self.layout.occupants.append(room_for(peers.len() as u32));
            self.layout.levels[group.index()].list[index].seats = seats;
            peers.iter().for_each(|&(_, vertex, contents)| self.seat(vertex, contents));
        }
    }

    /// Packs the seats in the order that they have.
    fn pack_seats(&mut self) {
        let mut levels = take(&mut self.layout.levels);
        let all = levels.iter().flat_map(|levels| &levels.list);
        let positions = all.map(|level| room_for(level.seats.len) as usize).sum();
        let (occupants, calls) = (take(&mut self.layout.occupants), take(&mut self.calls));
        let due = take(&mut self.status.due);
        self.layout.revision += 1;
        self.layout.note_all_reseated();
        self.layout.occupants = Lists::with_capacity(positions);
        self.calls = Vec::with_capacity(positions);
        self.status.masks = Vec::new();
        for level in levels.iter_mut().flat_map(|levels| &mut levels.list) {
            let old = level.seats;
            level.seats = self.layout.occupants.append(room_for(old.len));
            self.fit_positions();
            for (from, to) in old.range().zip(level.seats.start as usize..) {
                let vertex = occupants.items[from];
                self.layout.occupants.push(&mut level.seats, vertex);
                if vertex == HOLE {
                    continue;
                }
                self.layout.seats.set_position(vertex, to as u32);
                self.calls[to] = calls[from];
                self.status.sit(to, self.status.flags(vertex));
                if due.contains(from) {
                    self.status.due.insert(to);
                }
            }
        }
        self.layout.levels = levels;
    }
}
