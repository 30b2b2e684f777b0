//! One side of the search that makes room for an edge, advanced one edge at a time.

use alloc::{collections::BinaryHeap, vec::Vec};
use core::cmp::Reverse;

use super::{Kind, Order, Way};
use crate::storage::{Table, Vertex};

pub(super) enum Progress {
    Going,
    Done,
    Cycle,
}

#[derive(Clone, Copy)]
struct Visit {
    vertex: Vertex,
    /// Where it must go, oriented along the way of the search.
    level: i32,
    /// The index of the visit that first pushed it.
    pusher: u32,
}

/// Works out which vertices a push would move, and how far. It changes no level.
///
/// Vertices are taken in the order of their present levels, so each is taken once, and the
/// outcome does not depend on the order in which their edges are stored.
#[derive(Default)]
pub(super) struct Shift {
    visits: Vec<Visit>,
    /// A vertex's index in `visits`. Leftovers are told apart by not pointing back.
    visit_of: Table<u32>,
    waiting: BinaryHeap<Reverse<(i32, u64, u32)>>,
    taken: Vec<u32>,
    next_link: usize,
}

impl Shift {
    pub fn start(&mut self, order: &Order, way: Way, vertex: Vertex, level: i32) {
        self.visit_of.grow(order.bound());
        self.visits.clear();
        self.waiting.clear();
        self.taken.clear();
        self.visits.push(Visit { vertex, level: way.orient(level), pusher: 0 });
        self.taken.push(0);
        self.next_link = 0;
    }

    /// Follows one edge. Having to push `goal` means a cycle.
    pub fn step(&mut self, order: &Order, way: Way, goal: Option<Vertex>) -> Progress {
        let pusher = self.taken[self.taken.len() - 1];
        let current = self.visits[pusher as usize];
        let Some(link) = order.links(current.vertex, way).get(self.next_link) else {
            let Some(Reverse((_, _, next))) = self.waiting.pop() else { return Progress::Done };
            self.taken.push(next);
            self.next_link = 0;
            return Progress::Going;
        };
        self.next_link += 1;

        let vertex = link.other();
        let (here, there) =
            (way.orient(order.level(current.vertex)), way.orient(order.level(vertex)));
        // An edge that points the wrong way is pending itself, and gets its own turn.
        if !link.carries(Kind::ORDER) || there <= here || there > current.level {
            return Progress::Going;
        }
        if Some(vertex) == goal {
            return Progress::Cycle;
        }
        let level = current.level + 1;
        match self.visits.get_mut(self.visit_of[vertex] as usize) {
            Some(visit) if visit.vertex == vertex => visit.level = visit.level.max(level),
            _ => {
                let index = self.visits.len() as u32;
                self.visit_of[vertex] = index;
                self.visits.push(Visit { vertex, level, pusher });
                self.waiting.push(Reverse((there, order.born(vertex), index)));
            }
        }
        Progress::Going
    }

    /// After `Done`: each vertex that must move, with its new level.
    pub fn moves(&self, way: Way) -> impl Iterator<Item = (Vertex, i32)> {
        let visits = self.taken.iter().map(|&index| self.visits[index as usize]);
        visits.map(move |visit| (visit.vertex, way.orient(visit.level)))
    }

    /// After `Cycle`: the path from the vertex next to the goal back to the start.
    pub fn trail(&self) -> impl Iterator<Item = Vertex> {
        let pusher = |&index: &u32| (index != 0).then(|| self.visits[index as usize].pusher);
        core::iter::successors(self.taken.last().copied(), pusher)
            .map(|index| self.visits[index as usize].vertex)
    }
}
