//! Vertices, edges and levels. Every ordering edge goes from a lower level to a higher one.
//!
//! Edges are linked unchecked, and [`Order::resolve`] then restores that invariant or finds the
//! cycle. So one edge and a batch of a million take the same path.

mod canonical;
mod reach;
mod resolve;
mod shift;
mod sort;

use alloc::vec::Vec;

use crate::storage::{Lists, Span, Table, Vertex};
pub(crate) use reach::Reach;

bitflags::bitflags! {
    /// What an edge carries, and who made it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
    pub(crate) struct Kind: u8 {
        const ORDER = 1;
        const CHANGE = 1 << 1;
        const FAILURE = 1 << 2;
        /// Inside a loop it gives no order, and a change across it repeats the loop.
        const FEEDBACK = 1 << 3;
        /// From a framecaller.
        const CALLER = 1 << 4;
        /// Lowered from a declaration.
        const DATA = 1 << 5;
        /// Its ends are in different groups, so a lifted edge carries its order.
        const CROSSING = 1 << 6;
        /// Stands for all the crossing edges between two siblings.
        const LIFTED = 1 << 7;

        const DEPEND = Self::ORDER.bits() | Self::CHANGE.bits() | Self::FAILURE.bits();
    }
}

/// One end of an edge: the other vertex, the kind, and this edge's index in the other's list.
///
/// That index is what makes unlinking from a hub O(1).
#[derive(Clone, Copy, Default)]
pub(crate) struct Link(u64);

impl Link {
    fn new(other: Vertex, twin: u32, kind: Kind) -> Self {
        Self(u64::from(twin) << 36 | u64::from(other.0) << 8 | u64::from(kind.bits()))
    }

    #[inline]
    pub fn other(self) -> Vertex {
        Vertex((self.0 >> 8) as u32 & 0xfff_ffff)
    }

    #[inline]
    pub fn kind(self) -> Kind {
        Kind::from_bits_retain(self.0 as u8)
    }

    #[inline]
    pub fn carries(self, kind: Kind) -> bool {
        self.kind().contains(kind)
    }

    fn twin(self) -> u32 {
        (self.0 >> 36) as u32
    }
}

/// Which way to follow edges.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Way {
    Forward,
    Backward,
}

impl Way {
    fn reversed(self) -> Self {
        if self == Self::Forward { Self::Backward } else { Self::Forward }
    }

    /// Turns a level into one that grows along this way, and back.
    fn orient(self, level: i32) -> i32 {
        if self == Self::Forward { level } else { -level }
    }
}

#[derive(Default)]
struct Slot {
    links: [Span; 2],
    level: i32,
    /// The rank in creation order, from 1; zero for a free slot.
    born: u64,
}

#[derive(Default)]
pub(crate) struct Order {
    slots: Table<Slot>,
    free: Vec<Vertex>,
    links: Lists<Link>,
    edge_count: usize,
    births: u64,
    repair: resolve::Repair,
    wear: canonical::Wear,
}

impl Order {
    /// Leaves a [`Link`] room for its index, even after an edit has doubled the edges.
    pub const MAX_EDGES: usize = 1 << 26;

    pub fn add(&mut self) -> Vertex {
        let vertex = self.free.pop().unwrap_or(Vertex(self.slots.len() as u32));
        self.births += 1;
        self.slots.put(vertex, Slot { born: self.births, ..Slot::default() });
        vertex
    }

    /// Frees a vertex that has no edges left.
    pub fn remove(&mut self, vertex: Vertex) {
        for span in &mut core::mem::take(&mut self.slots[vertex]).links {
            debug_assert_eq!(span.len, 0);
            self.links.release(span);
        }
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
        let slots = (0..self.bound() as u32).map(Vertex);
        let mut vertices: Vec<_> = slots.filter(|&vertex| self.born(vertex) != 0).collect();
        vertices.sort_by_key(|&vertex| self.born(vertex));
        vertices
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
        self.links.get(self.slots[vertex].links[way as usize])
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
    pub fn link(&mut self, from: Vertex, to: Vertex, kind: Kind) {
        let (outputs, inputs) = (self.slots[from].links[0].len, self.slots[to].links[1].len);
        self.links.push(&mut self.slots[from].links[0], Link::new(to, inputs, kind));
        self.links.push(&mut self.slots[to].links[1], Link::new(from, outputs, kind));
        self.edge_count += 1;
        if kind.contains(Kind::ORDER) && self.level(from) >= self.level(to) {
            self.repair.pending.push((from, to));
        }
    }

    /// Drops one edge of exactly this kind, and says whether there was one.
    pub fn unlink(&mut self, from: Vertex, to: Vertex, kind: Kind) -> bool {
        let Some((output, input)) = self.find(from, to, |found| found == kind) else {
            return false;
        };
        self.drop_link(from, Way::Forward, output);
        self.drop_link(to, Way::Backward, input);
        self.edge_count -= 1;
        self.repair.may_be_gone = self.repair.pending.len();
        true
    }

    /// The kind of an ordering edge between the two, if there is one.
    pub fn ordering(&self, from: Vertex, to: Vertex) -> Option<Kind> {
        let (output, _) = self.find(from, to, |kind| kind.contains(Kind::ORDER))?;
        Some(self.links(from, Way::Forward)[output as usize].kind())
    }

    /// An edge's index at each end. It searches the end with fewer edges.
    fn find(&self, from: Vertex, to: Vertex, wanted: impl Fn(Kind) -> bool) -> Option<(u32, u32)> {
        let (outputs, inputs) = (self.links(from, Way::Forward), self.links(to, Way::Backward));
        let search = |links: &[Link], other| {
            let index =
                links.iter().rposition(|link| link.other() == other && wanted(link.kind()))?;
            Some((index as u32, links[index].twin()))
        };
        if outputs.len() <= inputs.len() {
            search(outputs, to)
        } else {
            search(inputs, from).map(|(input, output)| (output, input))
        }
    }

    fn drop_link(&mut self, vertex: Vertex, way: Way, index: u32) {
        let span = &mut self.slots[vertex].links[way as usize];
        if let Some(moved) = self.links.swap_remove(span, index) {
            let start = self.slots[moved.other()].links[way.reversed() as usize].start;
            self.links.items[(start + moved.twin()) as usize] =
                Link::new(vertex, index, moved.kind());
        }
    }
}
