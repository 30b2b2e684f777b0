//! A vertex's links. Most vertices have few, and keep them in the cache line of their level.

use alloc::{boxed::Box, vec::Vec};
use core::ops::Range;

use super::{Link, Way, hub::HubIndex};
use crate::storage::reserve_sparingly;

const CELLS: usize = 12;
/// A side that has spilled moves back once it is this short.
const SHORT: usize = 3;
/// From this length on, a link is found through an index and not by a search.
const HUB: usize = 256;

/// Outputs fill the cells from the front, and inputs from the back. A side that does not fit
/// *spills*, and its one remaining cell says where to.
#[derive(Clone, Default)]
pub(super) struct Links {
    cells: [Link; CELLS],
    used: [u8; 2],
    is_spilled: [bool; 2],
}

/// The sides that have spilled.
#[derive(Clone, Default)]
pub(super) struct Spills {
    lists: Vec<Spill>,
    free: Vec<u32>,
}

#[derive(Clone, Default)]
struct Spill {
    links: Vec<Link>,
    /// Boxed, since few spills are hubs.
    index: Option<Box<HubIndex>>,
}

/// The cell of a side's link, counting from that side's end.
#[inline]
fn cell(way: Way, index: usize) -> usize {
    if way == Way::Forward { index } else { CELLS - 1 - index }
}

impl Links {
    #[inline]
    pub fn get<'a>(&'a self, spills: &'a Spills, way: Way) -> &'a [Link] {
        match self.spill(way) {
            Some(spill) => &spills.lists[spill].links,
            None => &self.cells[self.range(way)],
        }
    }

    #[inline]
    pub fn prefetch(&self, spills: &Spills, way: Way, link: Link) {
        let index = self.spill(way).and_then(|spill| spills.lists[spill].index.as_ref());
        index.into_iter().for_each(|index| index.prefetch(link));
    }

    #[inline(always)]
    pub fn push(&mut self, spills: &mut Spills, way: Way, link: Link) {
        if let Some(spill) = self.spill(way) {
            spills.lists[spill].push(link);
        } else if self.has_room(way, 1) {
            self.push_cell(way, link);
        } else {
            self.move_out(spills, way, link);
        }
    }

    /// Removes one such link, and says whether there was one.
    #[inline(always)]
    pub fn remove(&mut self, spills: &mut Spills, way: Way, link: Link) -> bool {
        if let Some(spill) = self.spill(way) {
            return self.remove_spilled(spills, way, spill, link);
        }
        // All cells are compared at once, since a search would end unpredictably.
        let equal =
            (0..CELLS).fold(0u32, |bits, at| bits | u32::from(self.cells[at] == link) << at);
        let Range { start, end } = self.range(way);
        let found = start + (equal >> start).trailing_zeros() as usize;
        if found >= end {
            return false;
        }
        self.used[way as usize] -= 1;
        self.cells[found] = self.cells[cell(way, self.used[way as usize].into())];
        true
    }

    #[inline]
    fn range(&self, way: Way) -> Range<usize> {
        let used = usize::from(self.used[way as usize]);
        if way == Way::Forward { 0..used } else { CELLS - used..CELLS }
    }

    #[inline]
    fn spill(&self, way: Way) -> Option<usize> {
        self.is_spilled[way as usize].then(|| self.cells[cell(way, 0)].0 as usize)
    }

    /// The other side always keeps one cell, so that it can spill.
    #[inline]
    fn has_room(&self, way: Way, more: usize) -> bool {
        let (own, other) = (self.used[way as usize], self.used[1 - way as usize].max(1));
        usize::from(own + other) + more <= CELLS
    }

    #[inline]
    fn push_cell(&mut self, way: Way, link: Link) {
        self.cells[cell(way, self.used[way as usize].into())] = link;
        self.used[way as usize] += 1;
    }

    #[inline(never)]
    fn remove_spilled(&mut self, spills: &mut Spills, way: Way, spill: usize, link: Link) -> bool {
        let found = spills.lists[spill].remove(link);
        let len = spills.lists[spill].links.len();
        if len <= SHORT && self.has_room(way, len.saturating_sub(1)) {
            self.move_in(spills, way, spill);
        }
        found
    }

    #[cold]
    fn move_out(&mut self, spills: &mut Spills, way: Way, link: Link) {
        let spill = spills.free.pop().unwrap_or_else(|| {
            spills.lists.push(Spill::default());
            spills.lists.len() as u32 - 1
        });
        let kept = (0..self.used[way as usize].into()).map(|index| self.cells[cell(way, index)]);
        spills.lists[spill as usize].links.extend(kept.chain([link]));
        (self.used[way as usize], self.is_spilled[way as usize]) = (0, true);
        self.push_cell(way, Link(spill));
    }

    #[cold]
    fn move_in(&mut self, spills: &mut Spills, way: Way, spill: usize) {
        (self.used[way as usize], self.is_spilled[way as usize]) = (0, false);
        for link in core::mem::take(&mut spills.lists[spill]).links {
            self.push_cell(way, link);
        }
        spills.free.push(spill as u32);
    }
}

impl Spill {
    fn push(&mut self, link: Link) {
        let len = self.links.len() + 1;
        if len < HUB && self.index.is_none() {
            return self.links.push(link);
        }
        reserve_sparingly(&mut self.links, len);
        self.links.push(link);
        self.index.get_or_insert_default().push(&self.links);
    }

    fn remove(&mut self, link: Link) -> bool {
        if let Some(index) = &mut self.index {
            return index.swap_remove(&mut self.links, link);
        }
        let place = self.links.iter().rposition(|&other| other == link);
        place.map(|place| self.links.swap_remove(place)).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_sides_keep_their_links_while_they_grow_into_hubs_and_shrink_again() {
        let (mut links, mut spills) = (Links::default(), Spills::default());
        let (mut model, mut state): ([Vec<Link>; 2], _) = (Default::default(), 1u32);
        let mut random = |bound: usize| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (state >> 8) as usize % bound
        };
        let lengths = [0, 0, 1, SHORT, 6, CELLS - 2, CELLS - 1, CELLS, 3 * HUB];
        for _ in 0..400 {
            let (way, len) = ([Way::Forward, Way::Backward][random(2)], lengths[random(9)]);
            let side = &mut model[way as usize];
            while side.len() < len {
                side.push(Link(random(400) as u32));
                links.push(&mut spills, way, side[side.len() - 1]);
            }
            assert!(!links.remove(&mut spills, way, Link(400)));
            while side.len() > len {
                assert!(links.remove(&mut spills, way, side.swap_remove(random(side.len()))));
            }
            for (way, side) in [Way::Forward, Way::Backward].into_iter().zip(&mut model) {
                let mut stored = links.get(&spills, way).to_vec();
                stored.sort();
                side.sort();
                assert!(stored == *side);
            }
        }
        assert_eq!(spills.lists.len(), 2);
    }
}
