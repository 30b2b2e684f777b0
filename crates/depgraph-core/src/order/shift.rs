//! One side of the search that makes room for an edge, advanced one edge at a time.

use alloc::{collections::BinaryHeap, vec::Vec};
use core::cmp::Reverse;

use super::{Kind, Order, Way};
use crate::storage::Vertex;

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
    /// The index of the visit that pushed it.
    pusher: u32,
}

/// A visit's place in the queue: its vertex's present level and birth, then its own index. They are
/// one number, which compares with no branch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct HeapKey(u128);

impl HeapKey {
    fn new(level: i32, born: u64, visit: usize) -> Self {
        Self(u128::from(level.abs_diff(i32::MIN)) << 96 | u128::from(born) << 32 | visit as u128)
    }

    fn visit(self) -> usize {
        self.0 as u32 as usize
    }

    fn has_vertex_of(self, other: Self) -> bool {
        self.0 >> 32 == other.0 >> 32
    }
}

/// Works out which vertices a push would move, and how far. It changes no level.
///
/// Vertices are taken in the order of their present levels, so each is taken once, and the
/// outcome does not depend on the order in which their edges are stored.
#[derive(Clone, Default)]
pub(super) struct Shift {
    /// One for each push. A vertex that is pushed again is taken by its first visit.
    visits: Vec<Visit>,
    waiting: BinaryHeap<Reverse<HeapKey>>,
    taken: Vec<u32>,
    next_link: usize,
}

impl Shift {
    pub fn start(&mut self, order: &Order, way: Way, vertex: Vertex, level: i32) {
        self.visits.clear();
        self.waiting.clear();
        self.taken.clear();
        self.visits.push(Visit { vertex, level: way.orient(level), pusher: 0 });
        self.take(order, way, 0);
    }

    /// Follows one edge. Having to push `goal` means a cycle.
    #[inline(always)]
    pub fn step(&mut self, order: &Order, way: Way, goal: Option<Vertex>) -> Progress {
        let pusher = self.taken[self.taken.len() - 1];
        let current = self.visits[pusher as usize];
        let Some(link) = order.links(current.vertex, way).get(self.next_link) else {
            let Some(Reverse(next)) = self.waiting.pop() else { return Progress::Done };
            while let Some(&Reverse(again)) = self.waiting.peek()
                && again.has_vertex_of(next)
            {
                let level = self.visits[again.visit()].level.max(self.visits[next.visit()].level);
                self.visits[next.visit()].level = level;
                self.waiting.pop();
            }
            self.take(order, way, next.visit() as u32);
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
        self.waiting.push(Reverse(HeapKey::new(there, order.born(vertex), self.visits.len())));
        self.visits.push(Visit { vertex, level: current.level + 1, pusher });
        Progress::Going
    }

    /// Goes on forwards for at most `budget` steps, and says whether it got `Done`.
    pub fn finish(&mut self, order: &Order, goal: Option<Vertex>, budget: usize) -> bool {
        let mut steps = (0..budget).map(|_| self.step(order, Way::Forward, goal));
        matches!(steps.find(|it| !matches!(it, Progress::Going)), Some(Progress::Done))
    }

    fn take(&mut self, order: &Order, way: Way, visit: u32) {
        self.taken.push(visit);
        self.next_link = 0;
        order.prefetch_neighbours(self.visits[visit as usize].vertex, way);
    }

    /// The present level of the vertex whose edges are being followed.
    pub fn frontier(&self, order: &Order) -> i32 {
        order.level(self.visits[self.taken[self.taken.len() - 1] as usize].vertex)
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
