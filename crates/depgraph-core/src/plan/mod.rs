//! The flat schedule, and what is due. It does not know what a node does.
//!
//! Each vertex that runs has a *seat*: a position in one array, where a level's seats are
//! adjacent. What is due is a bitset over positions. A *junction* (an atom) only joins edges, and
//! has no seat.

mod causes;
mod group_tree;
mod loop_order;
mod packing;
mod propagation;
mod schedule;
mod scope;
mod seating;
mod seats;
mod status;
#[cfg(test)]
mod tests;
#[cfg(feature = "checked")]
mod validate;

use alloc::vec::Vec;

use crate::order::Order;
use crate::storage::{BitSet, Lists, Span, Vertex};
pub(crate) use causes::Cause;
pub(crate) use group_tree::{Group, GroupTree, Repeat};
pub(crate) use propagation::Propagation;
pub(crate) use schedule::{Edge, Schedule};
pub(crate) use scope::{Pulls, Scope};
use seats::{Seat, Seats};
pub(crate) use status::{Flags, LoopProgress, NodeTime, SeatMasks, Status};

#[derive(Clone, Copy, Default)]
pub(crate) struct Level {
    pub seats: Span,
    /// How many of the seats are fixed steps.
    pub steps: u32,
}

/// The levels of one group. A loop has just one, in canonical order.
#[derive(Clone, Default)]
pub(crate) struct Levels {
    /// The number of the first level, which may be negative.
    pub base: i32,
    pub list: Vec<Level>,
    /// For a loop: what its holes and slides have cost since its seats were last laid out.
    upkeep: usize,
}

/// The part of a schedule that stands still while nodes run, so that every worker may read it.
#[derive(Clone, Default)]
pub(crate) struct Layout {
    pub order: Order,
    pub groups: GroupTree,
    seats: Seats,
    occupants: Lists<Vertex>,
    levels: Vec<Levels>,
    /// By position: the seats outside groups whose turn in this frame is over. A sweep need only
    /// fill it in when it stops, at the end of a pull or for a tick's edits.
    done: BitSet,
    /// Goes up with every edit.
    revision: u64,
    /// Kept from the first pull of a target on.
    edited: Option<scope::Edited>,
}

impl Layout {
    #[inline]
    pub fn seat(&self, vertex: Vertex) -> Option<Seat> {
        self.seats.get(vertex)
    }

    #[inline]
    pub fn occupant(&self, position: usize) -> Vertex {
        self.occupants.items[position]
    }

    /// For any position, as a hint: a seat that is not taken may give any number.
    #[inline]
    pub fn try_occupant(&self, position: usize) -> Option<Vertex> {
        self.occupants.items.get(position).copied()
    }

    fn occupants(&self, level: &Level) -> &[Vertex] {
        self.occupants.get(level.seats)
    }

    /// It goes up with every edit.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// One more than the highest position.
    pub fn positions(&self) -> usize {
        self.occupants.items.len()
    }

    #[inline]
    pub fn levels(&self, group: Group) -> &Levels {
        &self.levels[group.index()]
    }

    /// Whether a vertex outside any group had had its turn when a sweep last stopped.
    #[inline]
    pub fn is_done(&self, vertex: Vertex) -> bool {
        self.seat(vertex).is_some_and(|seat| self.done.contains(seat.position as usize))
    }

    /// Says whether a vertex outside any group has had its turn in this frame.
    pub fn set_done(&mut self, vertex: Vertex, is_done: bool) {
        match self.seat(vertex).map(|seat| seat.position as usize) {
            Some(position) if is_done => self.done.insert(position),
            Some(position) => _ = self.done.remove(position),
            None => {}
        }
    }

    /// Sorts the vertices in or below `group` as they run. A nested group's members all tie.
    pub fn rank(&self, vertex: Vertex, group: Group) -> (i32, u32) {
        let seat = self.groups.member_of(group, vertex).and_then(|member| self.seat(member));
        seat.map_or((0, 0), |seat| (seat.level, seat.position))
    }
}
