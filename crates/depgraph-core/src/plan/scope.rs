//! Which seats a pull may run.

use alloc::{collections::BTreeMap, vec::Vec};

use super::{Group, Layout};
use crate::order::{Kind, Way};
use crate::storage::{BitSet, Vertex, ones};

#[derive(Clone, Copy)]
pub(crate) enum Scope<'a> {
    All,
    /// These positions, none of which is above the level.
    Only(&'a BitSet, i32),
    Except(&'a BitSet),
}

impl Scope<'_> {
    #[inline]
    pub fn word(self, word: usize) -> u64 {
        match self {
            Self::All => !0,
            Self::Only(open, _) => open.word(word),
            Self::Except(settled) => !settled.word(word),
        }
    }

    pub fn contains(self, position: usize) -> bool {
        self.word(position / 64) >> (position % 64) & 1 != 0
    }
}

/// Up to this many targets in a pull are cached one by one, and more as one list.
const FEW: usize = 8;

/// The vertices that edits have touched since the last pull.
#[derive(Default)]
pub(super) struct Edited {
    /// Their inputs have changed, or they are gone.
    rewired: BitSet,
    pub reseated: BitSet,
    are_all_reseated: bool,
}

impl Layout {
    #[inline]
    pub(super) fn note_rewired(&mut self, vertex: Vertex) {
        self.edited.iter_mut().for_each(|edited| edited.rewired.add(vertex.index()));
    }

    #[inline]
    pub(super) fn note_reseated(&mut self, vertex: Vertex) {
        self.edited.iter_mut().for_each(|edited| edited.reseated.add(vertex.index()));
    }

    pub(super) fn note_all_reseated(&mut self) {
        self.edited.iter_mut().for_each(|edited| edited.are_all_reseated = true);
    }
}

/// The words of a set that are not zero, so that a small pull in a large graph is cheap.
type Words = Vec<(usize, u64)>;

/// What some targets depend on, short of what earlier pulls of the frame had covered.
#[derive(Default)]
pub(super) struct Need {
    pub vertices: Words,
    /// The covered vertices at which the search stopped.
    boundary: Words,
    positions: Words,
    /// Not always the target's own level: a tick's edits move no seat until the frame ends.
    highest: Option<i32>,
}

impl Need {
    fn holds_any(&self, vertices: &BitSet) -> bool {
        self.vertices.iter().any(|&(word, mask)| vertices.word(word) & mask != 0)
    }
}

/// Buffers for working out a [`Need`].
#[derive(Default)]
struct Search {
    stack: Vec<Vertex>,
    found: BitSet,
    boundary: BitSet,
    /// The vertices that the pulls of this frame have covered. With each, it holds all its inputs.
    covered: BitSet,
}

impl Search {
    /// Brings a need up to date if it is not, and counts its vertices as covered.
    fn cover(&mut self, need: &mut Need, layout: &Layout, targets: &[Vertex]) {
        let is_new = need.vertices.is_empty();
        // If the pulls come in another order now, a need with no boundary suits every order.
        if is_new || need.boundary.iter().any(|&(word, mask)| mask & !self.covered.word(word) != 0)
        {
            self.stack.extend(targets);
            self.found.grow(layout.order.bound());
            while let Some(vertex) = self.stack.pop() {
                if is_new && self.covered.contains(vertex.index()) {
                    self.boundary.add(vertex.index());
                } else if !self.found.contains(vertex.index()) {
                    self.found.insert(vertex.index());
                    self.stack.extend(layout.order.neighbours(vertex, Way::Backward, Kind::ORDER));
                }
            }
            drain_into(&mut need.vertices, &mut self.found);
            drain_into(&mut need.boundary, &mut self.boundary);
            self.find_seats(need, layout);
        }
        need.vertices.iter().for_each(|&(word, mask)| self.covered.insert_word(word, mask));
    }

    fn find_seats(&mut self, need: &mut Need, layout: &Layout) {
        self.found.grow(layout.positions());
        need.highest = None;
        for &(word, mask) in &need.vertices {
            for seat in ones(mask).filter_map(|bit| layout.seat(Vertex((word * 64 + bit) as u32))) {
                self.found.insert(seat.position as usize);
                need.highest = need.highest.max(Some(seat.level));
            }
        }
        drain_into(&mut need.positions, &mut self.found);
    }
}

fn drain_into(words: &mut Words, set: &mut BitSet) {
    words.clear();
    words.extend(set.words());
    set.clear();
}

/// What each target needs, and what the pulls of this frame have settled.
#[derive(Default)]
pub(crate) struct Pulls {
    pub(super) needs: BTreeMap<Vertex, Need>,
    /// The last long list of targets, which would take much memory one by one.
    many: (Vec<Vertex>, Need),
    targets: Vec<Vertex>,
    search: Search,
    /// The layout's revision when the needs were last checked.
    revision: u64,
    /// And when the frame began.
    frame_revision: u64,
    open: BitSet,
    highest: Option<i32>,
    settled: BitSet,
    all_settled: bool,
}

impl Pulls {
    pub fn begin_frame(&mut self, layout: &Layout) {
        self.frame_revision = layout.revision;
        self.settled.clear();
        self.search.covered.clear();
        self.all_settled = false;
    }

    /// Drops the needs that hold a rewired vertex, and follows the seats that moved. Due before
    /// [`aim`](Self::aim).
    pub fn follow_edits(&mut self, layout: &mut Layout) {
        let mut edited = layout.edited.take().unwrap_or_default();
        if core::mem::replace(&mut self.revision, layout.revision) != layout.revision {
            // After a tick's edits, a covered vertex may have an input that is not.
            self.search.covered.clear();
            self.needs.retain(|_, need| !need.holds_any(&edited.rewired));
            if self.many.1.holds_any(&edited.rewired) {
                self.many.1 = Need::default();
            }
            for need in self.needs.values_mut().chain([&mut self.many.1]) {
                if edited.are_all_reseated || need.holds_any(&edited.reseated) {
                    self.search.find_seats(need, layout);
                }
            }
            edited.rewired.clear();
            edited.reseated.clear();
            edited.are_all_reseated = false;
        }
        layout.edited = Some(edited);
    }

    /// Sets the targets of the next pull. A member stands for its outermost group.
    pub fn aim(&mut self, layout: &Layout, targets: impl Iterator<Item = Vertex>) {
        self.targets.clear();
        self.targets
            .extend(targets.filter_map(|target| layout.groups.member_of(Group::ROOT, target)));
        self.open.grow(layout.positions());
        self.settled.grow(layout.positions());
        self.search.covered.grow(layout.order.bound());
        let mut open = |need: &Need| {
            for &(word, mask) in need.positions.iter().filter(|_| !self.all_settled) {
                self.open.insert_word(word, mask & !self.settled.word(word));
            }
            self.highest = self.highest.max(need.highest);
        };
        if self.targets.len() > FEW {
            if self.many.0 != self.targets {
                self.many.0.clone_from(&self.targets);
                self.many.1.vertices.clear();
            }
            self.search.cover(&mut self.many.1, layout, &self.targets);
            return open(&self.many.1);
        }
        for &target in &self.targets {
            if !self.search.covered.contains(target.index()) {
                let need = self.needs.entry(target).or_default();
                self.search.cover(need, layout, &[target]);
                open(need);
            }
        }
    }

    /// The scope of a pull of the added targets, or of everything that is not yet settled.
    pub fn scope(&self, everything: bool) -> Scope<'_> {
        if !everything || self.all_settled {
            Scope::Only(&self.open, self.highest.unwrap_or(i32::MIN))
        } else if self.settled.is_empty() {
            Scope::All
        } else {
            Scope::Except(&self.settled)
        }
    }

    pub fn end_pull(&mut self, everything: bool) {
        self.all_settled |= everything;
        self.settled.insert_all(&self.open);
        self.open.clear();
        self.highest = None;
    }

    /// Whether a tick's edits may have left the edges and the seats at odds for this frame.
    pub fn is_reshaped(&self, layout: &Layout) -> bool {
        self.frame_revision != layout.revision
    }

    /// Whether an earlier pull of this frame covered a vertex outside any group.
    pub fn is_settled(&self, layout: &Layout, vertex: Vertex) -> bool {
        self.all_settled
            || layout.seat(vertex).is_some_and(|seat| self.settled.contains(seat.position as usize))
    }
}
