//! Which vertices lead to which.

use alloc::vec::Vec;

use super::{Kind, Order, Way};
use crate::storage::{BitSet, Vertex};

/// A depth-first walk that can be advanced one edge at a time.
#[derive(Default)]
struct Walk {
    seen: BitSet,
    path: Vec<(Vertex, u32)>,
}

impl Walk {
    fn start(&mut self, order: &Order, vertex: Vertex) {
        self.seen.clear();
        self.seen.grow(order.bound());
        self.seen.insert(vertex.index());
        self.path.clear();
        self.path.push((vertex, 0));
    }

    /// Follows one edge, staying short of `goal`'s level. Returns the answer once it is known.
    /// Meeting a vertex that is known to be on the way is as good as meeting the goal.
    fn step(
        &mut self,
        order: &Order,
        way: Way,
        goal: Vertex,
        is_on_the_way: impl Fn(usize) -> bool,
    ) -> Option<bool> {
        let Some((current, next_link)) = self.path.last_mut() else { return Some(false) };
        let Some(link) = order.links(*current, way).get(*next_link as usize) else {
            self.path.pop();
            return None;
        };
        *next_link += 1;
        let next = link.other();
        if link.carries(Kind::ORDER) && !self.seen.contains(next.index()) {
            if is_on_the_way(next.index()) {
                return Some(true);
            }
            if way.orient(order.level(next)) < way.orient(order.level(goal)) {
                self.seen.insert(next.index());
                self.path.push((next, 0));
            }
        }
        None
    }
}

/// All that follows one vertex, found one edge at a time.
#[derive(Default)]
struct Descendants {
    of: Option<Vertex>,
    found: BitSet,
    /// Those of them whose edges are yet to be followed, besides the current one.
    waiting: BitSet,
    current: (Vertex, usize),
}

impl Descendants {
    fn start(&mut self, vertex: Vertex) {
        (self.of, self.current) = (Some(vertex), (vertex, 0));
        self.found.clear();
        self.waiting.clear();
    }

    /// Follows one edge. Returns whether `goal` is among them, once that is known.
    fn step(&mut self, order: &Order, goal: Vertex) -> Option<bool> {
        if self.found.contains(goal.index()) {
            return Some(true);
        }
        let Some(link) = order.links(self.current.0, Way::Forward).get(self.current.1) else {
            let Some(next) = self.waiting.next(0) else { return Some(false) };
            self.waiting.remove(next);
            self.current = (Vertex(next as u32), 0);
            return None;
        };
        self.current.1 += 1;
        if link.carries(Kind::ORDER) && !self.found.contains(link.other().index()) {
            self.found.insert(link.other().index());
            self.waiting.insert(link.other().index());
        }
        None
    }
}

/// The descendants of this many sources are kept.
const SOURCES: usize = 16;
/// A source gets a place among those once its searches have taken this many steps.
const LONG: usize = 64;

/// Answers whether a path exists, and keeps what it learns until an edge changes.
#[derive(Default)]
pub(crate) struct Reach {
    walks: [Walk; 2],
    /// The start of the last search, and the paths found from it. They keep a node that asks
    /// about each link of a long chain from walking that chain each time.
    source: Option<Vertex>,
    proven: BitSet,
    /// The steps of the searches from that source.
    steps: usize,
    /// Each step of a search also takes one here, so all the questions of one source together cost
    /// no more than a few visits of its descendants.
    descendants: [Descendants; SOURCES],
    oldest: usize,
    /// The order's revision and bound when those were found.
    state: (u64, usize),
}

impl Reach {
    /// Whether a path leads from one vertex to another. It searches from both ends in turn, so
    /// it costs in proportion to the smaller side.
    pub fn connects(&mut self, order: &Order, from: Vertex, to: Vertex) -> bool {
        if order.level(from) >= order.level(to) {
            return false;
        }
        if order.ordering(from, to).is_some() {
            return true;
        }
        let state = (order.revision, order.bound());
        if core::mem::replace(&mut self.state, state) != state {
            (self.source, self.oldest) = (None, 0);
            // All get their room now, so that no later frame allocates.
            for known in &mut self.descendants {
                known.of = None;
                known.found.grow(order.bound());
                known.waiting.grow(order.bound());
            }
        }
        if self.source.replace(from) != Some(from) {
            self.steps = 0;
            self.proven.clear();
            self.proven.grow(order.bound());
        }
        let mut known = self.descendants.iter().position(|known| known.of == Some(from));
        let [forward, backward] = &mut self.walks;
        forward.start(order, from);
        backward.start(order, to);
        loop {
            self.steps += 1;
            if known.is_none() && self.steps > LONG {
                self.descendants[self.oldest].start(from);
                (known, self.oldest) = (Some(self.oldest), (self.oldest + 1) % SOURCES);
            }
            if let Some(found) = known.and_then(|at| self.descendants[at].step(order, to)) {
                return found;
            }
            let (walk, found) =
                match forward.step(order, Way::Forward, to, |next| backward.seen.contains(next)) {
                    Some(found) => (&*forward, found),
                    None => match backward.step(order, Way::Backward, from, |next| {
                        forward.seen.contains(next) || self.proven.contains(next)
                    }) {
                        Some(found) => (&*backward, found),
                        None => continue,
                    },
                };
            if found {
                walk.path.iter().for_each(|(vertex, _)| self.proven.insert(vertex.index()));
                self.proven.insert(to.index());
            }
            return found;
        }
    }
}

impl Order {
    /// The starts and all that ordering edges lead to from them.
    pub fn closure(&self, starts: impl IntoIterator<Item = Vertex>, way: Way) -> BitSet {
        let (mut seen, mut stack) = (BitSet::default(), Vec::from_iter(starts));
        seen.grow(self.bound());
        while let Some(vertex) = stack.pop() {
            if !seen.contains(vertex.index()) {
                seen.insert(vertex.index());
                stack.extend(self.neighbours(vertex, way, Kind::ORDER));
            }
        }
        seen
    }
}
