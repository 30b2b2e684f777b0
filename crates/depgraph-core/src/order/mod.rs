//! Vertices, edges and levels. Every ordering edge goes from a lower level to a higher one.
//!
//! Edges are linked unchecked, and [`Order::resolve`] then restores that invariant or finds the
//! cycle. So one edge and a batch of a million take the same path.

mod canonical;
mod drift;
mod edge;
mod hub;
mod links;
mod reach;
mod resolve;
mod shift;
mod shuffle;
mod sort;

use alloc::vec::Vec;

use crate::storage::{Table, Vertex, prefetch};
pub(crate) use canonical::Depth;
pub(crate) use edge::{Kind, Link, Way};
use links::{Links, Spills};
pub(crate) use reach::Reach;
pub(crate) use shuffle::Random;

/// How many of a vertex's neighbours are worth prefetching.
pub(crate) const FEW: usize = 16;

/// One cache line, which is all that an edit or a search needs of most vertices.
#[derive(Clone, Default)]
#[repr(align(64))]
struct Slot {
    links: Links,
    level: i32,
    /// The rank in creation order, from 1; zero for a free slot.
    born: u64,
}

const _: () = assert!(size_of::<Slot>() == 64);

#[derive(Clone, Default)]
pub(crate) struct Order {
    slots: Table<Slot>,
    free: Vec<Vertex>,
    spills: Spills,
    edge_count: usize,
    births: u64,
    repair: resolve::Repair,
    drift: drift::Drift,
    /// Goes up whenever an edge comes or goes.
    revision: u64,
}

impl Order {
    pub fn count_on_from(&mut self, later: &Self) {
        (self.births, self.revision) = (later.births, later.revision + 1);
    }

    pub const MAX_EDGES: usize = 1 << 26;

    pub fn add(&mut self) -> Vertex {
        let vertex = self.free.pop().unwrap_or(Vertex(self.slots.len() as u32));
        assert!(vertex.index() < Link::MAX_VERTICES, "the graph has too many hidden vertices");
        self.births += 1;
        self.slots.put(vertex, Slot { born: self.births, ..Slot::default() });
        vertex
    }

    /// Frees a vertex that has no edges left.
    pub fn remove(&mut self, vertex: Vertex) {
        debug_assert!(
            [Way::Forward, Way::Backward].map(|way| self.links(vertex, way).len()) == [0; 2]
        );
        self.slots[vertex] = Slot::default();
        self.free.push(vertex);
    }

    /// One more than the highest index of a vertex.
    pub fn bound(&self) -> usize {
        self.slots.len()
    }

    pub fn edge_count(&self) -> usize {
        self.edge_count
    }

    /// The live vertices, in creation order.
    pub fn vertices(&self) -> Vec<Vertex> {
        let slots = (0..self.bound() as u32).map(|index| (self.born(Vertex(index)), Vertex(index)));
        let mut live: Vec<_> = slots.filter(|&(born, _)| born != 0).collect();
        // Stable, because that sort is quick when only a few slots have been used again.
        live.sort_by_key(|&(born, _)| born);
        live.iter().map(|&(_, vertex)| vertex).collect()
    }

    #[inline]
    pub fn level(&self, vertex: Vertex) -> i32 {
        self.slots[vertex].level
    }

    #[inline]
    pub fn born(&self, vertex: Vertex) -> u64 {
        self.slots[vertex].born
    }

    #[inline]
    pub fn links(&self, vertex: Vertex, way: Way) -> &[Link] {
        self.slots[vertex].links.get(&self.spills, way)
    }

    /// Starts to load a vertex's level and links.
    #[inline]
    pub fn prefetch(&self, vertex: Vertex) {
        prefetch(&self.slots[vertex]);
    }

    /// The same for its first few neighbours, so that their misses overlap.
    #[inline]
    pub fn prefetch_neighbours(&self, vertex: Vertex, way: Way) {
        self.links(vertex, way).iter().take(FEW).for_each(|link| self.prefetch(link.other()));
    }

    /// Starts to load what a search for a link needs, if the vertex is a hub.
    #[inline]
    pub fn prefetch_link(&self, vertex: Vertex, way: Way, other: Vertex, kind: Kind) {
        self.slots[vertex].links.prefetch(&self.spills, way, Link::new(other, kind));
    }

    /// The far ends of the edges that carry `kind`.
    #[inline]
    pub fn neighbours(&self, vertex: Vertex, way: Way, kind: Kind) -> impl Iterator<Item = Vertex> {
        self.links(vertex, way)
            .iter()
            .filter(move |link| link.carries(kind))
            .map(|link| link.other())
    }

    /// Adds an edge. The same edge can be there many times: that is how edges are counted.
    #[inline(always)]
    pub fn link(&mut self, from: Vertex, to: Vertex, kind: Kind) {
        self.slots[from].links.push(&mut self.spills, Way::Forward, Link::new(to, kind));
        self.slots[to].links.push(&mut self.spills, Way::Backward, Link::new(from, kind));
        self.edge_count += 1;
        self.revision += 1;
        if kind.contains(Kind::ORDER) && self.level(from) >= self.level(to) {
            self.repair.pending.push((from, to));
        }
    }

    /// Drops one edge of exactly this kind, and says whether there was one.
    #[inline(always)]
    pub fn unlink(&mut self, from: Vertex, to: Vertex, kind: Kind) -> bool {
        if !self.slots[from].links.remove(&mut self.spills, Way::Forward, Link::new(to, kind)) {
            return false;
        }
        self.slots[to].links.remove(&mut self.spills, Way::Backward, Link::new(from, kind));
        self.edge_count -= 1;
        self.revision += 1;
        self.repair.may_be_gone = self.repair.pending.len();
        true
    }

    /// The kind of an ordering edge between the two, if there is one. It searches the end with
    /// fewer edges.
    pub fn ordering(&self, from: Vertex, to: Vertex) -> Option<Kind> {
        let (outputs, inputs) = (self.links(from, Way::Forward), self.links(to, Way::Backward));
        let (links, other) =
            if outputs.len() <= inputs.len() { (outputs, to) } else { (inputs, from) };
        let found = links.iter().rfind(|link| link.other() == other && link.carries(Kind::ORDER));
        found.map(|link| link.kind())
    }
}
