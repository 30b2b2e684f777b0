//! Laying out all the seats anew, once edits have left gaps or spread the levels.

use alloc::vec::Vec;
use core::mem::take;

use super::seating::SeatContents;
use super::{Flags, Ladder, Schedule};
use crate::order::Random;
use crate::storage::{Lists, Vertex};

/// A packed level keeps a few free seats, so that the next edit need not move it whole.
fn room_for(seats: u32) -> u32 {
    seats + seats / 16
}

impl<C: Copy + Default> Schedule<C> {
    /// Moves the seats that had to wait, and packs if edits have made that worth its cost.
    #[inline]
    pub fn catch_up(&mut self) {
        if !self.displaced.is_empty() {
            self.commit(false);
        }
        if self.layout.order.needs_compacting() {
            self.compact();
        } else if self.layout.positions() - self.seated > self.layout.order.bound() / 2 + 256 {
            self.close_gaps();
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
            };
            Some((self.rightful_place(vertex), vertex, contents))
        });
        let mut seated: Vec<_> = seated.collect();
        seated.sort_by_key(|&(place, ..)| place);

        let levels = || seated.chunk_by(|a, b| a.0 == b.0);
        let positions = levels().map(|peers| room_for(peers.len() as u32) as usize).sum();
        self.layout.revision += 1;
        self.layout.occupants = Lists::with_capacity(positions);
        self.layout.ladders.fill_with(Ladder::default);
        self.calls = Vec::with_capacity(positions);
        (self.status.masks, self.status.due, self.seated) = Default::default();
        for group in &mut self.status.groups {
            (group.due_levels, group.times) = Default::default();
        }
        // Groups come in index order, which need not be from the outside in.
        seated.iter().for_each(|&(_, vertex, _)| self.layout.seats.clear(vertex));
        for peers in levels() {
            let (group, level) = peers[0].0;
            let index = self.make_level(group, level);
            let seats = self.layout.occupants.append(room_for(peers.len() as u32));
            self.layout.ladders[group.index()].levels[index].seats = seats;
            peers.iter().for_each(|&(_, vertex, contents)| self.seat(vertex, contents));
        }
    }

    /// Packs the seats in the order that they have.
    fn close_gaps(&mut self) {
        let mut ladders = take(&mut self.layout.ladders);
        let levels = ladders.iter().flat_map(|ladder| &ladder.levels);
        let positions = levels.map(|level| room_for(level.seats.len) as usize).sum();
        let (occupants, calls) = (take(&mut self.layout.occupants), take(&mut self.calls));
        let due = take(&mut self.status.due);
        self.layout.revision += 1;
        self.layout.occupants = Lists::with_capacity(positions);
        self.calls = Vec::with_capacity(positions);
        self.status.masks = Vec::new();
        for level in ladders.iter_mut().flat_map(|ladder| &mut ladder.levels) {
            let old = level.seats;
            level.seats = self.layout.occupants.append(room_for(old.len));
            self.fit_positions();
            for (from, to) in old.range().zip(level.seats.start as usize..) {
                let vertex = occupants.items[from];
                self.layout.occupants.push(&mut level.seats, vertex);
                self.layout.seats.set_position(vertex, to as u32);
                self.calls[to] = calls[from];
                self.status.sit(to, self.status.flags(vertex));
                if due.contains(from) {
                    self.status.due.insert(to);
                }
            }
        }
        self.layout.ladders = ladders;
    }
}
