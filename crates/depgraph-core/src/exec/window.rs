//! Letting the sweep pass nodes that are still running.
//!
//! Before the sweep leaves an unfinished vertex behind, it *covers* it: each dependent gets a
//! hold. A held vertex is *parked* when the sweep reaches it, is covered in its turn, and starts
//! when its last hold goes. The holds are limited, as a processor's reorder buffer is, so that a
//! wide layer of cheap nodes waits for its level rather than being tracked one by one.

use alloc::{collections::BinaryHeap, vec::Vec};
use core::cmp::Reverse;

use crate::order::{Kind, Way};
use crate::plan::{Flags, Layout, Propagation};
use crate::storage::{Table, Vertex};

const CAPACITY: usize = 8192;
/// A hold on a costly node weighs 1. One on a cheap node costs more than that node does.
const CHEAP_WEIGHT: usize = 16;

/// At most this many vertices are unfinished or expected, so the queues do not grow with the graph.
pub(super) const MAX_TRACKED: usize = 512;

/// A vertex's holds, which its edges limit, and two flags.
#[derive(Default)]
struct Row(u32);

impl Row {
    const UNFINISHED: u32 = 1 << 31;
    const EXPECTED: u32 = 1 << 30;

    fn holds(&self) -> u32 {
        self.0 & (Self::EXPECTED - 1)
    }

    fn is(&self, flag: u32) -> bool {
        self.0 & flag != 0
    }
}

#[derive(Default)]
pub(super) struct Window {
    rows: Table<Row, 1024>,
    /// The unfinished vertices that hold their dependents, with what those holds weigh.
    covered: Vec<(Vertex, u32)>,
    uncovered: Vec<Vertex>,
    /// The vertices ahead that have had a hold, by level.
    expected: BinaryHeap<Reverse<(i32, Vertex)>>,
    stack: Vec<Vertex>,
    weight: usize,
}

fn dependents(layout: &Layout, vertex: Vertex) -> impl Iterator<Item = Vertex> {
    layout.order.neighbours(vertex, Way::Forward, Kind::ORDER)
}

impl Window {
    /// Makes room for the worst case, so that thread timing never decides whether a frame allocates.
    pub fn reserve(&mut self, vertices: usize) {
        self.clear();
        self.rows.grow(vertices);
        self.uncovered.reserve(2 * MAX_TRACKED);
        self.covered.reserve(MAX_TRACKED);
        self.expected.reserve(MAX_TRACKED);
        self.stack.reserve(MAX_TRACKED);
    }

    /// For when nothing is unfinished.
    #[inline]
    pub fn clear(&mut self) {
        self.uncovered.clear();
        while let Some(Reverse((_, vertex))) = self.expected.pop() {
            self.rows[vertex].0 &= !Row::EXPECTED;
        }
    }

    pub fn open(&mut self, vertex: Vertex) {
        self.rows[vertex].0 |= Row::UNFINISHED;
        self.uncovered.push(vertex);
    }

    /// Covers every unfinished vertex, or says that there is no room to.
    pub fn cover(&mut self, propagation: &Propagation<'_>, unfinished: usize) -> bool {
        while let Some(&vertex) = self.uncovered.last() {
            if self.rows[vertex].is(Row::UNFINISHED) {
                let seats = MAX_TRACKED.saturating_sub(unfinished + self.expected.len());
                let Some(weight) = self.weigh(propagation, vertex, seats) else {
                    return false;
                };
                self.covered.push((vertex, weight as u32));
                self.weight += weight;
                self.hold_dependents(propagation.layout, vertex);
            }
            self.uncovered.pop();
        }
        true
    }

    pub fn expected(&self) -> usize {
        self.expected.len()
    }

    #[inline]
    pub fn next_level(&self) -> Option<i32> {
        self.expected.peek().map(|&Reverse((level, _))| level)
    }

    /// Parks the held vertices of the level that the sweep enters, and returns how many.
    #[inline]
    pub fn park(&mut self, propagation: &mut Propagation<'_>, level: i32) -> usize {
        let mut parked = 0;
        while self.next_level() == Some(level)
            && let Some(Reverse((_, vertex))) = self.expected.pop()
        {
            self.rows[vertex].0 &= !Row::EXPECTED;
            if self.rows[vertex].holds() > 0 {
                propagation.status.set(propagation.layout, vertex, Flags::PARKED, true);
                self.open(vertex);
                parked += 1;
            }
        }
        parked
    }

    /// Drops a finished vertex's holds, and appends the parked vertices that this frees.
    pub fn close(
        &mut self,
        propagation: &mut Propagation<'_>,
        vertex: Vertex,
        freed: &mut Vec<Vertex>,
    ) {
        self.rows[vertex].0 &= !Row::UNFINISHED;
        let covered = self.covered.iter().rposition(|covered| covered.0 == vertex);
        let weight = covered.map_or(0, |index| self.covered.swap_remove(index).1);
        self.weight -= weight as usize;
        let mut next = (weight > 0).then_some(vertex);
        while let Some(holder) = next {
            for dependent in dependents(propagation.layout, holder) {
                self.rows[dependent].0 -= 1;
                if self.rows[dependent].holds() > 0 {
                } else if propagation.layout.seat(dependent).is_none() {
                    self.stack.push(dependent);
                } else if propagation.status.flags(dependent).contains(Flags::PARKED) {
                    propagation.status.set(propagation.layout, dependent, Flags::PARKED, false);
                    freed.push(dependent);
                }
            }
            next = self.stack.pop();
        }
    }

    /// A junction has no seat to be parked on, so a hold passes straight through it.
    fn hold_dependents(&mut self, layout: &Layout, vertex: Vertex) {
        let mut next = Some(vertex);
        while let Some(holder) = next {
            for dependent in dependents(layout, holder) {
                let row = &mut self.rows[dependent];
                row.0 += 1;
                match layout.seat(dependent) {
                    None if row.holds() == 1 => self.stack.push(dependent),
                    Some(seat) if !row.is(Row::EXPECTED) => {
                        row.0 |= Row::EXPECTED;
                        self.expected.push(Reverse((seat.level, dependent)));
                    }
                    _ => {}
                }
            }
            next = self.stack.pop();
        }
    }

    /// A junction that is reached in two ways counts twice, which only errs towards waiting.
    fn weigh(
        &mut self,
        propagation: &Propagation<'_>,
        vertex: Vertex,
        mut seats: usize,
    ) -> Option<usize> {
        let (mut sum, mut next) = (0, Some(vertex));
        while let Some(holder) = next {
            for dependent in dependents(propagation.layout, holder) {
                let is_junction = propagation.layout.seat(dependent).is_none();
                let is_light =
                    is_junction || propagation.status.flags(dependent).contains(Flags::COSTLY);
                sum += if is_light { 1 } else { CHEAP_WEIGHT };
                let is_new = !is_junction && !self.rows[dependent].is(Row::EXPECTED);
                if self.weight + sum > CAPACITY
                    || is_new && seats == 0
                    || self.stack.len() == MAX_TRACKED
                {
                    self.stack.clear();
                    return None;
                }
                seats -= usize::from(is_new);
                if is_junction && self.rows[dependent].holds() == 0 {
                    self.stack.push(dependent);
                }
            }
            next = self.stack.pop();
        }
        Some(sum)
    }
}
