//! The order and the seats, kept in step under edits.

use alloc::collections::{BTreeMap, btree_map::Entry};
use alloc::{vec, vec::Vec};

use super::loop_order::LoopOrder;
use super::status::{GroupStatus, Traits};
use super::{Flags, Group, Layout, Levels, Propagation, Repeat, Status};
use crate::order::{Kind, Way};
use crate::storage::Vertex;

/// An edge as its maker sees it, whatever groups its ends are in.
pub(crate) type Edge = (Vertex, Vertex, Kind);

/// `C` is what a seat holds for the layer that runs it.
#[derive(Clone)]
pub(crate) struct Schedule<C> {
    pub layout: Layout,
    pub status: Status,
    /// By position.
    pub calls: Vec<C>,
    /// How many crossing edges each lifted edge stands for.
    lifted: BTreeMap<Edge, u32>,
    /// Vertices whose seat may no longer match their level or home.
    pub(super) displaced: Vec<Vertex>,

    /// How many positions hold a vertex, or a hole in a loop.
    pub(super) filled: usize,
    pub(super) loops: LoopOrder,
}

impl<C> Default for Schedule<C> {
    fn default() -> Self {
        Self {
            layout: Layout { levels: vec![Levels::default()], ..Layout::default() },
            status: Status { groups: vec![GroupStatus::default()], ..Status::default() },
            calls: Vec::new(),
            lifted: BTreeMap::new(),
            displaced: Vec::new(),

            filled: 0,
            loops: LoopOrder::default(),
        }
    }
}

impl<C: Copy + Default> Schedule<C> {
    pub fn propagation(&mut self) -> Propagation<'_> {
        Propagation { layout: &self.layout, status: &mut self.status }
    }

    /// Takes another's order and seats. Ranks in creation go on from this one's, so that none returns.
    pub fn go_back_to(&mut self, other: &Self) {
        let old = core::mem::replace(self, other.clone());
        self.layout.order.count_on_from(&old.layout.order);
        (self.layout.revision, self.layout.edited) = (old.layout.revision + 1, None);
    }

    pub fn is_due(&self, vertex: Vertex) -> bool {
        self.status.is_due(&self.layout, vertex)
    }

    pub fn set(&mut self, vertex: Vertex, flag: Flags, value: bool) {
        self.status.set(&self.layout, vertex, flag, value);
    }

    /// A vertex with no edges and no seat.
    pub fn add(&mut self, home: Group, mut flags: Flags, repeat: Repeat) -> Vertex {
        let vertex = self.layout.order.add();
        self.layout.groups.add(vertex, home, repeat);
        self.layout.seats.add(vertex);
        flags.set(Flags::LOOP, matches!(repeat, Repeat::Loop { .. }));
        flags.set(Flags::STEP, repeat == Repeat::Step);
        self.status.flags.put(vertex, flags);
        self.status.traits.put(vertex, Traits::default());
        self.status.costs.put_sparingly(vertex, 0);
        self.layout.levels.resize_with(self.layout.groups.bound(), Levels::default);
        self.status.groups.resize_with(self.layout.groups.bound(), GroupStatus::default);
        self.note_home(vertex, home);
        vertex
    }

    /// Frees a vertex that has no edges and no members left.
    pub fn remove(&mut self, vertex: Vertex) {
        self.unseat(vertex);
        self.status.flags[vertex] -= Flags::POSTPONED | Flags::INPUT_FAILED;
        self.status.failed.remove(vertex.index());
        if let Some(group) = self.layout.groups.owned(vertex) {
            for mut level in core::mem::take(&mut self.layout.levels[group.index()]).list {
                self.filled -= level.seats.len as usize;
                self.layout.occupants.release(&mut level.seats);
            }
            *self.status.group(group) = GroupStatus::default();
            self.status.unsettled.retain(|&other| other != group);
        }
        self.layout.note_rewired(vertex);
        self.layout.groups.remove(vertex);
        self.layout.order.remove(vertex);
    }

    /// Links an edge unchecked. `kind` includes [`Kind::ORDER`].
    pub fn link(&mut self, (from, to, kind): Edge) {
        self.layout.order.prefetch(to);
        let (stored, lifted) = self.lower((from, to, kind));
        self.layout.order.link(from, to, stored);
        self.count_sleeper((from, to, kind), 1);
        if let Some(edge) = lifted {
            self.link_lifted(edge);
        }
    }

    /// Drops one such edge, and says whether there was one.
    pub fn unlink(&mut self, (from, to, kind): Edge) -> bool {
        self.layout.order.prefetch(to);
        let (stored, lifted) = self.lower((from, to, kind));
        if !self.layout.order.unlink(from, to, stored) {
            return false;
        }
        self.count_sleeper((from, to, kind), -1);
        if let Some(edge) = lifted {
            self.unlink_lifted(edge);
        }
        true
    }

    #[inline(never)]
    fn link_lifted(&mut self, edge: Edge) {
        let count = self.lifted.entry(edge).or_insert(0);
        *count += 1;
        if *count == 1 {
            self.layout.order.link(edge.0, edge.1, edge.2);
        }
    }

    #[inline(never)]
    fn unlink_lifted(&mut self, edge: Edge) {
        if let Entry::Occupied(mut count) = self.lifted.entry(edge) {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
                self.layout.order.unlink(edge.0, edge.1, edge.2);
            }
        }
    }

    /// The edges at one side of a vertex, from the one that is cheapest to unlink.
    pub fn edges(&self, vertex: Vertex, way: Way) -> impl Iterator<Item = Edge> {
        let links = self.layout.order.links(vertex, way).iter().rev();
        links.filter(|link| !link.carries(Kind::LIFTED)).map(move |link| {
            let kind = link.kind().difference(Kind::CROSSING) | Kind::ORDER;
            if way == Way::Forward {
                (vertex, link.other(), kind)
            } else {
                (link.other(), vertex, kind)
            }
        })
    }

    /// Moves a vertex to another group unchecked, and lifts anew every edge that this affects.
    pub fn set_home(&mut self, vertex: Vertex, home: Group) {
        let groups = &self.layout.groups;
        let is_outside = |other| groups.lineage(other).all(|outer| outer != vertex);
        let mut edges = Vec::new();
        for inner in groups.subtree(vertex) {
            edges.extend(self.edges(inner, Way::Forward));
            edges.extend(self.edges(inner, Way::Backward).filter(|edge| is_outside(edge.0)));
        }
        for &edge in &edges {
            self.unlink(edge);
        }
        self.layout.groups.set_home(vertex, home);
        self.note_home(vertex, home);
        self.displaced.push(vertex);
        edges.into_iter().rev().for_each(|edge| self.link(edge));
    }

    #[inline]
    fn note_home(&mut self, vertex: Vertex, home: Group) {
        if self.layout.groups.is_loop(home) {
            self.loops.note_rewired(vertex);
        }
    }

    /// Starts to load what unlinking all of a vertex's edges and freeing its seat needs.
    pub fn prefetch_removal(&self, vertex: Vertex) {
        self.layout.seats.prefetch(vertex);
        self.layout.order.prefetch_neighbours(vertex, Way::Forward);
        self.layout.order.prefetch_neighbours(vertex, Way::Backward);
        self.prefetch_seat(vertex);
    }

    /// The kind under which an edge is stored, and the edge that carries its order if it cannot.
    /// It also notes that the edge's end is being rewired.
    #[inline(always)]
    fn lower(&mut self, edge: Edge) -> (Kind, Option<Edge>) {
        self.layout.note_rewired(edge.1);
        if self.layout.groups.bound() == 1 { (edge.2, None) } else { self.lower_among_groups(edge) }
    }

    fn lower_among_groups(&mut self, (from, to, kind): Edge) -> (Kind, Option<Edge>) {
        let groups = &self.layout.groups;
        let (outer_from, outer_to) = groups.siblings(from, to);
        let group = groups.home(outer_from);
        if groups.is_loop(group) {
            self.loops.note_rewired(outer_to);
            if kind.contains(Kind::FEEDBACK) {
                return (kind - Kind::ORDER, None);
            }
        }
        if (outer_from, outer_to) == (from, to) {
            return (kind, None);
        }
        self.layout.note_rewired(outer_to);
        let lifted = Kind::ORDER | Kind::LIFTED | kind & (Kind::FAILURE | Kind::DATA);
        ((kind - Kind::ORDER) | Kind::CROSSING, Some((outer_from, outer_to, lifted)))
    }

    #[inline(always)]
    fn count_sleeper(&mut self, (from, to, kind): Edge, delta: i32) {
        let may_sleep = || self.status.flags(to).intersects(Flags::ON_CHANGE | Flags::GROUP);
        if kind.contains(Kind::CHANGE) && (kind.contains(Kind::FEEDBACK) || may_sleep()) {
            // The edit will wake it.
            self.layout.seats.prefetch(to);
            let sleepers = self.status.traits[from].sleepers.wrapping_add_signed(delta);
            self.status.traits[from].sleepers = sleepers;
            if sleepers <= 1 {
                self.set(from, Flags::WAKES, sleepers > 0);
            }
        }
    }
}
