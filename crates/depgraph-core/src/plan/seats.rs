//! Where each vertex sits.

use super::Group;
use crate::storage::{Table, Vertex, prefetch};

#[derive(Clone, Copy)]
pub(crate) struct Seat {
    pub position: u32,
    pub level: i32,
    pub group: Group,
}

#[derive(Clone, Copy, Default)]
struct Row {
    /// One more than the position; zero for no seat.
    number: u32,
    level: i32,
}

/// Propagation reads this for every edge that it crosses, so it is packed.
#[derive(Clone, Default)]
pub(super) struct Seats {
    rows: Table<Row, 1024>,
    /// Empty until there is a group.
    groups: Table<Group, 1024>,
}

impl Seats {
    /// Makes room for a new vertex, with no seat.
    pub fn add(&mut self, vertex: Vertex) {
        self.rows.put(vertex, Row::default());
    }

    #[inline]
    pub fn get(&self, vertex: Vertex) -> Option<Seat> {
        let Row { number, level } = self.rows[vertex];
        let position = number.checked_sub(1)?;
        Some(Seat { position, level, group: self.groups.get_or_default(vertex) })
    }

    /// With no seat, it is past all others.
    #[inline]
    pub fn position(&self, vertex: Vertex) -> usize {
        (self.rows[vertex].number as usize).wrapping_sub(1)
    }

    #[inline(always)]
    pub fn set(&mut self, vertex: Vertex, Seat { position, level, group }: Seat) {
        self.rows[vertex] = Row { number: position + 1, level };
        self.groups.put_sparingly(vertex, group);
    }

    #[inline]
    pub fn clear(&mut self, vertex: Vertex) {
        self.rows[vertex] = Row::default();
    }

    /// Moves a seated vertex within its level.
    #[inline]
    pub fn set_position(&mut self, vertex: Vertex, position: u32) {
        self.rows[vertex].number = position + 1;
    }

    pub fn set_level(&mut self, vertex: Vertex, level: i32) {
        self.rows[vertex].level = level;
    }

    #[inline]
    pub fn prefetch(&self, vertex: Vertex) {
        prefetch(&self.rows[vertex]);
    }
}
