//! Which seats a pull may run.

use alloc::{collections::BTreeMap, vec::Vec};

use super::{Group, Layout};
use crate::order::Way;
use crate::storage::{BitSet, Vertex};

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

#[derive(Default)]
struct Need {
    /// Words of positions. Sparse, so that a small pull in a large graph is cheap.
    words: Vec<(usize, u64)>,
    /// Not always the target's own level: a tick's edits move no seat until the frame ends.
    highest: Option<i32>,
}

/// Buffers for working out a [`Need`].
#[derive(Default)]
struct Search {
    stack: Vec<Vertex>,
    vertices: BitSet,
    positions: BitSet,
}

impl Search {
    fn fill(&mut self, need: &mut Need, layout: &Layout, targets: &[Vertex]) {
        self.stack.extend(targets);
        layout.order.close(&mut self.stack, Way::Backward, &mut self.vertices);
        self.positions.clear();
        self.positions.grow(layout.positions());
        need.highest = None;
        for seat in self.vertices.iter().filter_map(|index| layout.seat(Vertex(index as u32))) {
            self.positions.insert(seat.position as usize);
            need.highest = need.highest.max(Some(seat.level));
        }
        need.words.clear();
        need.words.extend(self.positions.words());
    }
}

/// What each target needs, and what the pulls of this frame have settled.
#[derive(Default)]
pub(crate) struct Pulls {
    needs: BTreeMap<Vertex, Need>,
    /// The last long list of targets. Their needs overlap, so each by itself would be quadratic.
    many: (Vec<Vertex>, Need),
    targets: Vec<Vertex>,
    search: Search,
    /// The layout's revision when `needs` was filled.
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
        self.all_settled = false;
    }

    /// Sets the targets of the next pull. A member stands for its outermost group.
    pub fn aim(&mut self, layout: &Layout, targets: impl Iterator<Item = Vertex>) {
        if self.revision != layout.revision {
            self.revision = layout.revision;
            self.needs.clear();
            self.many.0.clear();
        }
        self.targets.clear();
        self.targets
            .extend(targets.filter_map(|target| layout.groups.member_of(Group::ROOT, target)));
        self.open.grow(layout.positions());
        self.settled.grow(layout.positions());
        let mut open = |need: &Need| {
            for &(word, mask) in need.words.iter().filter(|_| !self.all_settled) {
                self.open.insert_word(word, mask & !self.settled.word(word));
            }
            self.highest = self.highest.max(need.highest);
        };
        if self.targets.len() > FEW {
            if self.many.0 != self.targets {
                self.many.0.clone_from(&self.targets);
                self.search.fill(&mut self.many.1, layout, &self.targets);
            }
            return open(&self.many.1);
        }
        for &target in &self.targets {
            open(self.needs.entry(target).or_insert_with(|| {
                let mut need = Need::default();
                self.search.fill(&mut need, layout, &[target]);
                need
            }));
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
