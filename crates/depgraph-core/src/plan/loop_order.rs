//! Keeping the members of each loop in canonical order, at a cost that follows the edits.
//!
//! A loop's seats are one sorted row with holes in it. A member that leaves makes a hole, and one
//! that comes slides its neighbours towards the nearest hole. A hole is never due.

use alloc::{collections::BinaryHeap, vec::Vec};
use core::{cmp::Reverse, mem::take, ops::Range};

use super::seating::SeatContents;
use super::{Flags, Group, Schedule, Seat};
use crate::order::{Depth, Kind, Way};
use crate::storage::{BitSet, Table, Vertex};

/// The occupant of a hole.
pub(super) const HOLE: Vertex = Vertex(u32::MAX);
/// A row that is laid out anew has a hole after this many members.
const MEMBERS_PER_HOLE: usize = 8;

#[derive(Clone, Default)]
pub(super) struct LoopOrder {
    /// Each member's depth within its loop, as of the last sort.
    depths: Table<Depth, 1024>,
    /// The members whose inputs have changed since.
    rewired: BitSet,
    /// The members whose seats may be out of order.
    misplaced: BitSet,
}

impl LoopOrder {
    pub fn note_rewired(&mut self, member: Vertex) {
        self.rewired.add(member.index());
    }

    pub fn note_seated(&mut self, member: Vertex) {
        self.misplaced.add(member.index());
    }
}

impl<C: Copy + Default> Schedule<C> {
    /// Puts the members of edited loops back in canonical order. Due before every sweep.
    pub fn sort_loops(&mut self) {
        if self.loops.rewired.is_empty() && self.loops.misplaced.is_empty() {
            return;
        }
        self.update_depths();
        let seats = self.loops.misplaced.iter().filter_map(|index| {
            let vertex = Vertex(index as u32);
            Some((self.layout.seat(vertex)?.group, vertex))
        });
        let mut misplaced: Vec<_> = seats.filter(|it| self.layout.groups.is_loop(it.0)).collect();
        misplaced.sort_unstable();
        for members in misplaced.chunk_by(|a, b| a.0 == b.0) {
            self.sort_loop(members[0].0, members.iter().map(|it| it.1));
        }
        self.loops.misplaced.clear();
    }

    /// Follows the changes of depth from the rewired members, inputs first.
    fn update_depths(&mut self) {
        let (order, loops) = (&self.layout.order, &mut self.loops);
        let entry = |vertex| Reverse((order.level(vertex), vertex));
        let mut queue: BinaryHeap<_> = loops.rewired.vertices().map(entry).collect();
        while let Some(Reverse((_, vertex))) = queue.pop() {
            let groups = &self.layout.groups;
            if !loops.rewired.remove(vertex.index()) || !groups.is_loop(groups.home(vertex)) {
                continue;
            }
            let inputs = order.neighbours(vertex, Way::Backward, Kind::ORDER);
            let latest = inputs.map(|input| loops.depths.get_or_default(input)).max();
            let depth = Depth::after(latest, self.status.flags(vertex).contains(Flags::HIDDEN));
            if depth != loops.depths.get_or_default(vertex) {
                loops.depths.put(vertex, depth);
                loops.note_seated(vertex);
                for dependent in order.neighbours(vertex, Way::Forward, Kind::ORDER) {
                    loops.note_rewired(dependent);
                    queue.push(entry(dependent));
                }
            }
        }
    }

    fn sort_loop(&mut self, group: Group, misplaced: impl Iterator<Item = Vertex>) {
        let mut unseated = self.unseat_all(misplaced);
        let len = self.row(group).len();
        while unseated.len() * MEMBERS_PER_HOLE < len && self.layout.levels(group).upkeep < 2 * len
        {
            let Some((vertex, contents)) = unseated.pop() else { return };
            self.insert_member(group, vertex, contents);
        }
        let seated = self.layout.occupants.items[self.row(group)].to_vec();
        unseated.extend(self.unseat_all(seated.into_iter().filter(|&it| it != HOLE)));
        unseated.sort_by_key(|&(vertex, _)| self.loop_key(vertex));
        let levels = &mut self.layout.levels[group.index()];
        self.filled -= take(&mut levels.list[0].seats.len) as usize;
        levels.upkeep = 0;
        for (count, (vertex, contents)) in (1..).zip(unseated) {
            self.seat(vertex, contents);
            if count % MEMBERS_PER_HOLE == 0 {
                self.push_seat(group, 0, HOLE);
            }
        }
    }

    fn unseat_all(
        &mut self,
        members: impl Iterator<Item = Vertex>,
    ) -> Vec<(Vertex, SeatContents<C>)> {
        members.filter_map(|vertex| Some((vertex, self.unseat(vertex)?))).collect()
    }

    /// Seats a member in its place in a sorted row that has a hole.
    fn insert_member(&mut self, group: Group, vertex: Vertex, contents: SeatContents<C>) {
        let (row, key) = (self.row(group), self.loop_key(vertex));
        let occupants = &self.layout.occupants.items;
        let Range { mut start, mut end } = row;
        while start < end {
            let middle = start.midpoint(end);
            let member = (middle..end).find(|&position| occupants[position] != HOLE);
            match member.filter(|&position| self.loop_key(occupants[position]) < key) {
                Some(position) => start = position + 1,
                None => end = middle,
            }
        }
        let outwards = (0..row.len()).flat_map(|by| [start + by, start.wrapping_sub(by + 1)]);
        let mut holes = outwards.filter(|at| row.contains(at) && occupants[*at] == HOLE);
        let hole = holes.next().expect("the member left a hole when it was unseated");
        // The holes within twice that distance come along, for the next members to come here.
        let (position, end) =
            if hole < start { (start - 1, row.start) } else { (start, row.end - 1) };
        let away = |distance| if hole < start { position - distance } else { position + distance };
        let mut free = (2 * hole.abs_diff(position)).min(end.abs_diff(position));
        self.layout.levels[group.index()].upkeep += free;
        for distance in (0..=free).rev() {
            if self.layout.occupant(away(distance)) != HOLE {
                if distance != free {
                    self.layout.occupants.items.swap(away(distance), away(free));
                    self.slide(away(distance), away(free));
                }
                free -= 1;
            }
        }
        self.layout.occupants.items[position] = vertex;
        self.occupy(vertex, Seat { position: position as u32, level: 0, group }, contents);
    }

    fn row(&self, group: Group) -> Range<usize> {
        self.layout.levels(group).list[0].seats.range()
    }

    fn loop_key(&self, vertex: Vertex) -> (Depth, u64) {
        (self.loops.depths.get_or_default(vertex), self.layout.order.born(vertex))
    }
}
