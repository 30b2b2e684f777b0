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

/// Scratch space for asking whether a path exists.
#[derive(Default)]
pub(crate) struct Reach {
    walks: [Walk; 2],
    /// The start of the last search, and the paths found from it. They keep a node that asks
    /// about each link of a long chain from walking that chain each time.
    source: Option<Vertex>,
    proven: BitSet,
}

impl Reach {
    /// For when edges may have changed.
    pub fn forget(&mut self) {
        self.source = None;
    }

    /// Whether a path leads from one vertex to another. It searches from both ends in turn, so
    /// it costs in proportion to the smaller side.
    pub fn connects(&mut self, order: &Order, from: Vertex, to: Vertex) -> bool {
        if order.level(from) >= order.level(to) {
            return false;
        }
        if order.ordering(from, to).is_some() {
            return true;
        }
        if self.source.replace(from) != Some(from) {
            self.proven.clear();
            self.proven.grow(order.bound());
        }
        let [forward, backward] = &mut self.walks;
        forward.start(order, from);
        backward.start(order, to);
        loop {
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
        let (mut seen, mut stack) = (BitSet::default(), starts.into_iter().collect());
        self.close(&mut stack, way, &mut seen);
        seen
    }

    /// [`closure`](Self::closure) in the caller's buffers. It empties `stack`, which has the starts.
    pub fn close(&self, stack: &mut Vec<Vertex>, way: Way, seen: &mut BitSet) {
        seen.clear();
        seen.grow(self.bound());
        while let Some(vertex) = stack.pop() {
            if !seen.contains(vertex.index()) {
                seen.insert(vertex.index());
                stack.extend(self.neighbours(vertex, way, Kind::ORDER));
            }
        }
    }
}
