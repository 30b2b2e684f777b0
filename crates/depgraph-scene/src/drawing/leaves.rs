//! Boxes, kept in small groups of neighbours along a Z-order curve.

use alloc::vec::Vec;

use depgraph_core::internal::BitSet;

use crate::math::{Aabb, Frustum};

const CAPACITY: usize = 64;
/// A leaf with fewer members gives them up, unless it is the only one.
const FEWEST: usize = CAPACITY / 4;

#[derive(Clone, Copy)]
pub(super) struct Member {
    pub bounds: Aabb,
    pub place: u32,
    pub slot: u32,
}

/// What a search reads of each leaf.
struct Leaf {
    /// It holds every member's box. It may be too large until the leaf is next split.
    bounds: Aabb,
    len: u32,
}

/// A set of places, each with a box.
#[derive(Default)]
pub(super) struct Leaves {
    leaves: Vec<Leaf>,
    /// By leaf.
    members: Vec<[Member; CAPACITY]>,
    /// Each leaf in use after the key at which its range starts, in ascending order.
    ranges: Vec<(u128, u32)>,
    unused: Vec<u32>,
    places: BitSet,
    /// By place: its leaf times the capacity, plus its position there.
    positions: Vec<u32>,
}

impl Leaves {
    /// Makes all the room that this many places can need, so that moves never allocate.
    pub fn reserve(&mut self, places: usize) {
        if places > self.positions.len() {
            let leaves = places / FEWEST + 1;
            self.leaves.reserve(leaves - self.leaves.len());
            self.members.reserve(leaves - self.members.len());
            self.ranges.reserve(leaves - self.ranges.len());
            self.unused.reserve(leaves - self.unused.len());
            self.places.grow(places);
            self.positions.resize(places, 0);
        }
    }

    /// Which of the 64 places from `64 * word` on are in the set.
    #[inline]
    pub fn members(&self, word: usize) -> u64 {
        self.places.word(word)
    }

    pub fn insert(&mut self, member: Member) {
        let key = key(member.bounds);
        if self.ranges.is_empty() {
            self.add_leaf(0, 0, member);
            return;
        }
        let range = self.ranges.partition_point(|it| it.0 <= key).saturating_sub(1);
        let leaf = self.ranges[range].1 as usize;
        self.push(leaf, member);
        if self.leaves[leaf].len as usize == CAPACITY {
            self.split(range);
        }
    }

    #[inline]
    pub fn remove(&mut self, place: usize) {
        if self.places.remove(place) {
            self.remove_at(self.positions[place]);
        }
    }

    fn remove_at(&mut self, position: u32) {
        let leaf = position as usize / CAPACITY;
        let (members, len) = (&mut self.members[leaf], &mut self.leaves[leaf].len);
        *len -= 1;
        let last = members[*len as usize];
        members[position as usize % CAPACITY] = last;
        self.positions[last.place as usize] = position;
        if (*len as usize) < FEWEST && self.ranges.len() > 1 {
            for member in &members[..core::mem::take(len) as usize] {
                self.places.remove(member.place as usize);
            }
            // Its keys lead to its range, or to a later one that starts with the same key.
            let key = key(last.bounds);
            let end = self.ranges.partition_point(|it| it.0 <= key).max(1);
            let range = self.ranges[..end].iter().rposition(|it| it.1 as usize == leaf);
            self.unused.extend(range.map(|range| self.ranges.remove(range).1));
            self.ranges[0].0 = 0;
        }
    }

    /// Visits the members that touch `outer`, and says whether each is within `inner`.
    #[inline]
    pub fn search(&self, outer: &Frustum, inner: &Frustum, mut visit: impl FnMut(&Member, bool)) {
        for (leaf, members) in self.leaves.iter().zip(&self.members) {
            if outer.intersects(leaf.bounds) {
                let is_within = inner.contains(leaf.bounds);
                for member in &members[..leaf.len as usize] {
                    if is_within || outer.intersects(member.bounds) {
                        visit(member, is_within || inner.contains(member.bounds));
                    }
                }
            }
        }
    }

    fn push(&mut self, leaf: usize, member: Member) {
        let Leaf { bounds, len } = &mut self.leaves[leaf];
        *bounds = if *len == 0 { member.bounds } else { bounds.union(member.bounds) };
        self.members[leaf][*len as usize] = member;
        self.places.insert(member.place as usize);
        self.positions[member.place as usize] = (leaf * CAPACITY) as u32 + *len;
        *len += 1;
    }

    fn add_leaf(&mut self, range: usize, key: u128, first: Member) -> usize {
        let leaf = self.unused.pop().unwrap_or_else(|| {
            self.leaves.push(Leaf { bounds: first.bounds, len: 0 });
            self.members.push([first; CAPACITY]);
            self.leaves.len() as u32 - 1
        });
        self.ranges.insert(range, (key, leaf));
        self.push(leaf as usize, first);
        leaf as usize
    }

    /// Cuts a full leaf where the curve crosses the border of the largest cell.
    fn split(&mut self, range: usize) {
        let old = self.ranges[range].1 as usize;
        let members = self.members[old];
        let mut sorted: [_; CAPACITY] = core::array::from_fn(|at| (key(members[at].bounds), at));
        sorted.sort_unstable();
        let border = |cut: usize| sorted[cut - 1].0 ^ sorted[cut].0;
        let cut = (FEWEST..=CAPACITY - FEWEST).max_by_key(|&cut| border(cut)).unwrap_or(FEWEST);
        let start = sorted[cut].0 & !0 << border(cut).checked_ilog2().unwrap_or(0);
        self.leaves[old].len = 0;
        sorted[..cut].iter().for_each(|it| self.push(old, members[it.1]));
        let new = self.add_leaf(range + 1, start, members[sorted[cut].1]);
        sorted[cut + 1..].iter().for_each(|it| self.push(new, members[it.1]));
    }
}

/// A class of sizes, so that large boxes widen no leaf of small ones, and then the interleaved bits
/// of the centre, which has 40 bits for each axis and counts in 256ths.
fn key(Aabb { min, max }: Aabb) -> u128 {
    /// Each byte, with two zeros after each of its bits.
    const SPREAD: [u32; 256] = {
        let (mut table, mut byte) = ([0; 256], 1);
        while byte < 256 {
            table[byte] = table[byte / 2] << 3 | byte as u32 & 1;
            byte += 1;
        }
        table
    };
    // The offset's mixed bits keep zero, around which worlds are built, off the large cells' borders.
    let fixed = |sum: f32| ((sum * 128.0) as i64).clamp(-1 << 38, 1 << 38) + 0x55_5555_5555;
    let [x, y, z] = (min + max).to_array().map(|sum| fixed(sum).to_le_bytes());
    let class = ((max - min).max_element().max(1.0).to_bits() >> 23).saturating_sub(127) / 4;
    (0..5).rev().fold(class.into(), |key: u128, byte| {
        let [x, y, z] = [x[byte], y[byte], z[byte]].map(|byte| SPREAD[usize::from(byte)]);
        key << 24 | u128::from(x << 2 | y << 1 | z)
    })
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn a_small_region_touches_few_leaves_however_often_the_boxes_have_moved() {
        const SIDE: usize = 200;
        let mut leaves = Leaves::default();
        leaves.reserve(SIDE * SIDE);
        let room = leaves.members.capacity();
        let normals = [Vec3::X, -Vec3::X, Vec3::Y, -Vec3::Y, Vec3::Z, -Vec3::Z];
        let region = Frustum::from_planes(normals.map(|it| it.extend(10.0))).unwrap();
        for stride in [1, 7919, 104_729] {
            for place in 0..SIDE * SIDE {
                let cell = place * stride % (SIDE * SIDE);
                let at = Vec3::new((cell / SIDE) as f32 - 100.0, 0.0, (cell % SIDE) as f32 - 100.0);
                leaves.remove(place);
                leaves.insert(Member { bounds: Aabb::new(at, at), place: place as u32, slot: 0 });
            }
            let touched = leaves.leaves.iter().filter(|leaf| region.intersects(leaf.bounds));
            let tested: u32 = touched.map(|leaf| leaf.len).sum();
            assert!((400..2000).contains(&tested), "{tested} boxes for a region of 441");
            assert_eq!(leaves.members.capacity(), room);
        }
    }
}
