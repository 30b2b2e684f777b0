//! Keeping the levels in shape while edits go on.
//!
//! Edits only ever push vertices apart. A small graph is compacted in one go when they have spread
//! far. In a large one that would be a long frame, so a *pass* draws the vertices back towards level
//! zero, a few for each edit. A large graph also gets empty levels between the others once pushes
//! have become long, so that the next vertex that is put between two finds room there.

use alloc::{collections::BinaryHeap, vec, vec::Vec};
use core::cmp::Reverse;

use super::{Kind, Order, Way};
use crate::storage::Vertex;

/// A pass may look at this many vertices and links for each edit and each move.
const CREDIT_PER_WORK: isize = 4;
/// A pass leaves levels of this many vertices alone, and vertices with this many links. So the room
/// in front of them stays.
const WIDE: usize = 512;
/// Between two levels there is one empty one, and one more for every so many of their vertices,
/// where a hub counts once for each link.
const VERTICES_PER_GAP: u32 = 32;
const MAX_GAP: u32 = 256;
/// Gaps fill with narrow levels, which slow a frame. So edits may search this long on average.
const STEPS_PER_EDIT: usize = 64;

#[derive(Clone, Default)]
pub(super) struct Drift {
    lowest: i32,
    highest: i32,
    /// The distance between those two when the levels were last put in shape.
    height: i32,
    /// The edits and moves since the last compaction or pass.
    work: usize,
    /// The steps of long searches since gaps were last made, less what the edits are allowed.
    pub searched: usize,
    pass: Option<Pass>,
}

#[derive(Clone, Default)]
struct Pass {
    /// The vertices below this index have been put in the queue.
    scanned: usize,
    /// By distance from level zero, so that a vertex moves after all that is in its way.
    queue: BinaryHeap<Reverse<(u32, Vertex)>>,
    credit: isize,
}

impl Drift {
    /// For levels that are canonical.
    pub fn none(highest: i32) -> Self {
        Self { highest, height: highest, ..Self::default() }
    }

    #[inline]
    pub fn add_edit(&mut self, moves: usize) {
        let work = 1 + moves;
        self.searched = self.searched.saturating_sub(STEPS_PER_EDIT);
        self.work += work;
        if let Some(pass) = &mut self.pass {
            pass.credit += CREDIT_PER_WORK * work as isize;
        }
    }

    fn include(&mut self, level: i32) {
        (self.lowest, self.highest) = (self.lowest.min(level), self.highest.max(level));
    }
}

impl Order {
    /// The order of a smaller graph follows the rule in the manual, since users keep snapshots of it.
    const LARGE: usize = 2048;

    #[inline]
    pub fn is_large(&self) -> bool {
        self.bound() > Self::LARGE
    }

    /// Whether the levels have spread far, and enough edits have been made to pay for mending that.
    #[inline]
    pub fn has_drifted(&self) -> bool {
        let Drift { lowest, highest, height, work, .. } = self.drift;
        let (span, slack) = (highest - lowest, 16 + (self.bound() / WIDE) as i32);
        let is_paid = work > self.bound() + self.edge_count;
        if !self.is_large() {
            return is_paid && span > 2 * height + slack;
        }
        // Gaps fill up without a change of the span, so here the height is no measure.
        self.drift.pass.is_some()
            || is_paid && span > slack
            || span > 2 * height + self.far_level() as i32
    }

    /// Takes note of a vertex that an edit has moved.
    #[inline]
    pub(super) fn note_move(&mut self, vertex: Vertex) {
        let level = self.level(vertex);
        let Some(mut pass) = self.drift.pass.take_if(|_| level != 0) else {
            return self.drift.include(level);
        };
        // The move pays for its own visit, or the queue could grow for ever.
        pass.credit += self.links(vertex, towards_zero(level)).len() as isize;
        pass.queue.push(Reverse((level.unsigned_abs(), vertex)));
        self.drift.pass = Some(pass);
    }

    /// Starts a pass or goes on with it, as far as edits have paid for, and appends what moved.
    /// `width` gives the number of vertices that share a level with one.
    pub fn reduce_drift(&mut self, width: impl Fn(Vertex) -> usize, moved: &mut Vec<Vertex>) {
        let mut pass = self.drift.pass.take().unwrap_or_else(|| {
            self.drift = Drift { searched: self.drift.searched, ..Drift::default() };
            Pass::default()
        });
        let stays = |order: &Self, vertex| {
            order.level(vertex).unsigned_abs() < order.far_level()
                && width(vertex).max(order.degree(vertex)) >= WIDE
        };
        while pass.credit > 0 {
            pass.credit -= 1;
            if pass.scanned < self.bound() {
                let vertex = Vertex(pass.scanned as u32);
                pass.scanned += 1;
                match self.level(vertex) {
                    level if level == 0 || stays(self, vertex) => self.drift.include(level),
                    level => pass.queue.push(Reverse((level.unsigned_abs(), vertex))),
                }
                continue;
            }
            let Some(Reverse((distance, vertex))) = pass.queue.pop() else {
                self.drift.height = self.drift.highest - self.drift.lowest;
                return;
            };
            // A vertex that has moved since is in the queue again.
            if self.level(vertex).unsigned_abs() == distance {
                if !stays(self, vertex) {
                    pass.credit -= self.draw_in(vertex, moved) as isize;
                }
                self.drift.include(self.level(vertex));
            }
        }
        self.drift.pass = Some(pass);
    }

    /// Moves a vertex as near to level zero as its edges allow, and returns the links looked at.
    fn draw_in(&mut self, vertex: Vertex, moved: &mut Vec<Vertex>) -> usize {
        let (level, way) = (self.level(vertex), towards_zero(self.level(vertex)));
        let limits = self.neighbours(vertex, way, Kind::ORDER).map(|it| way.orient(self.level(it)));
        let nearest = way.orient(limits.fold(1, i32::min) - 1);
        if nearest != level {
            self.slots[vertex].level = nearest;
            moved.push(vertex);
        }
        self.links(vertex, way).len()
    }

    fn degree(&self, vertex: Vertex) -> usize {
        self.links(vertex, Way::Forward).len() + self.links(vertex, Way::Backward).len()
    }

    /// From this distance on, even a wide level is drawn in.
    fn far_level(&self) -> u32 {
        (self.bound() / 8) as u32
    }

    /// Whether pushes have cost more than making gaps would.
    #[inline]
    pub fn needs_gaps(&self) -> bool {
        self.drift.searched > self.bound() / 2
    }

    /// Numbers the levels anew, with gaps between them, and returns the new number for an old one.
    /// No vertex passes another, so this is one quick scan that follows no edge.
    pub fn make_gaps(&mut self) -> impl Fn(i32) -> i32 + use<> {
        let vertices = (0..self.bound() as u32).map(Vertex);
        let old: Vec<_> = vertices.clone().map(|vertex| self.level(vertex)).collect();
        let (lowest, highest) = old.iter().fold((0, 0), |(a, b), &it| (it.min(a), it.max(b)));
        let index = move |level: i32| (level - lowest) as usize;
        let mut widths = vec![0; index(highest) + 1];
        for (vertex, &level) in vertices.clone().zip(&old) {
            let links = self.degree(vertex);
            widths[index(level)] += if links >= WIDE { links as u32 } else { 1 };
        }
        let (mut number, mut below) = (0, 0);
        let numbers = widths.into_iter().map(|width: u32| {
            if width > 0 {
                number += 2 + ((below + width) / VERTICES_PER_GAP).min(MAX_GAP) as i32;
                below = width;
            }
            number
        });
        let numbers: Vec<_> = numbers.collect();
        let renumber = move |level| numbers[index(level)] - numbers[index(0)];

        if let Some(pass) = &mut self.drift.pass {
            let queued = pass.queue.drain().map(|Reverse((_, vertex))| vertex);
            let entry = |it: Vertex| Reverse((renumber(old[it.index()]).unsigned_abs(), it));
            pass.queue = queued.map(entry).collect();
        }
        vertices.zip(old).for_each(|(vertex, level)| self.slots[vertex].level = renumber(level));
        let drift = &mut self.drift;
        (drift.lowest, drift.highest) = (renumber(lowest), renumber(highest));
        (drift.height, drift.searched) = (drift.highest - drift.lowest, 0);
        renumber
    }
}

fn towards_zero(level: i32) -> Way {
    if level > 0 { Way::Backward } else { Way::Forward }
}
