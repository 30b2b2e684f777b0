//! Which seats a pull may run.

use alloc::{collections::BTreeMap, vec::Vec};
use core::ops::Range;

use super::{Group, Layout, Levels, Status};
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
#[derive(Clone, Default)]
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

    open: BitSet,
    highest: Option<i32>,
    all_settled: bool,
}

impl Pulls {
    pub fn end_frame(&mut self, layout: &mut Layout) {
        layout.done.clear();
        self.search.covered.clear();
        self.all_settled = false;
    }

    /// Drops the needs that hold a rewired vertex, and follows the seats that moved.
    pub(super) fn follow_edits(&mut self, layout: &mut Layout) {
        let mut edited = layout.edited.take().unwrap_or_default();
        if core::mem::replace(&mut self.revision, layout.revision) != layout.revision {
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
    pub fn aim(&mut self, layout: &mut Layout, targets: impl Iterator<Item = Vertex>) {
        self.targets.clear();
        self.targets
            .extend(targets.filter_map(|target| layout.groups.member_of(Group::ROOT, target)));
        self.open_needs(layout);
    }

    /// Works out anew what the targets need, after a stop.
    pub fn aim_again(&mut self, layout: &mut Layout, targets: impl Iterator<Item = Vertex>) {
        self.search.covered.clear();
        self.open.clear();
        self.aim(layout, targets);
    }

    fn open_needs(&mut self, layout: &mut Layout) {
        self.follow_edits(layout);
        self.open.grow(layout.positions());
        self.search.covered.grow(layout.order.bound());
        let mut open = |need: &Need| {
            for &(word, mask) in need.positions.iter().filter(|_| !self.all_settled) {
                self.open.insert_word(word, mask & !layout.done.word(word));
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
    pub fn scope<'a>(&'a self, layout: &'a Layout, everything: bool) -> Scope<'a> {
        if !everything || self.all_settled {
            Scope::Only(&self.open, self.highest.unwrap_or(i32::MIN))
        } else if layout.done.is_empty() {
            Scope::All
        } else {
            Scope::Except(&layout.done)
        }
    }

    /// Notes that the pull has come as far as a fixed step, or with none to its end, before edits
    /// move any seat. What is postponed has not had its turn.
    pub fn stop_at(
        &mut self,
        layout: &mut Layout,
        status: &Status,
        step: Option<Vertex>,
        everything: bool,
    ) {
        self.search.stack.extend(status.postponed.iter().filter(|&&it| !layout.is_done(it)));
        let last = step.and_then(|step| layout.seat(step));
        let Levels { base, list, .. } = &layout.levels[Group::ROOT.index()];
        for (level, number) in list.iter().zip(*base..=last.map_or(i32::MAX, |seat| seat.level)) {
            let Range { start, end } = level.seats.range();
            let end = last
                .filter(|seat| seat.level == number)
                .map_or(end, |seat| seat.position as usize + 1);
            for word in (start / 64..end.div_ceil(64)).filter(|_| start < end) {
                let (low, high) = (start.saturating_sub(word * 64), (end - word * 64).min(64));
                let pulled = if everything { !0 } else { self.open.word(word) };
                layout.done.insert_word(word, pulled & !0 << low & !0 >> (64 - high));
            }
        }
        self.search.stack.drain(..).for_each(|vertex| layout.set_done(vertex, false));
    }

    pub fn end_pull(&mut self, layout: &mut Layout, everything: bool) {
        self.all_settled |= everything;
        layout.done.insert_all(&self.open);
        self.open.clear();
        self.highest = None;
    }

    /// Whether a vertex outside any group has had its turn in this frame.
    pub fn is_settled(&self, layout: &Layout, vertex: Vertex) -> bool {
        self.all_settled || layout.is_done(vertex)
    }
}
