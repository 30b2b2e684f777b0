//! The index that finds a link in the long list of a hub.

use alloc::{collections::BTreeSet, vec, vec::Vec};

use super::{Link, Order};
use crate::storage::prefetch;

const EMPTY: u32 = u32::MAX;
/// A bucket holds a place, and above it how far the bucket is from its link's first choice.
const PLACE_BITS: u32 = Order::MAX_EDGES.ilog2();
/// It stands for this distance or more.
const FAR: usize = (EMPTY >> PLACE_BITS) as usize;

/// A hash table of places in the list, with linear probing. It stores no keys and is between half
/// and three quarters full while the list grows, so it takes at most 8 bytes for each link. The
/// distances spare it most looks at the list, each of which would miss the cache.
#[derive(Clone, Default)]
pub(super) struct HubIndex {
    buckets: Vec<u32>,
    /// The further places of links that are there more than once. In the table they would all
    /// collide.
    repeats: BTreeSet<(Link, u32)>,
}

impl HubIndex {
    pub fn of(links: &[Link]) -> Self {
        let mut index = Self { buckets: vec![EMPTY; 2 * links.len()], repeats: BTreeSet::new() };
        (0..links.len()).for_each(|place| index.insert(links, place));
        index
    }

    pub fn prefetch(&self, link: Link) {
        prefetch(&self.buckets[self.home(link)]);
    }

    /// Adds the last of `links`, which is new.
    pub fn push(&mut self, links: &[Link]) {
        if 4 * links.len() > 3 * self.buckets.len() {
            *self = Self::of(links);
        } else {
            self.insert(links, links.len() - 1);
        }
    }

    /// Removes one such link from both the list and the index, and says whether there was one.
    pub fn swap_remove(&mut self, links: &mut Vec<Link>, link: Link) -> bool {
        let Some(place) = self.take(links, link) else { return false };
        let last = links.len() as u32 - 1;
        let moved = links[last as usize];
        if self.repeats.remove(&(moved, last)) {
            self.repeats.insert((moved, place));
        } else if place != last {
            let (bucket, distance) = self.find(links, moved);
            self.set(bucket, place, distance);
        }
        links.swap_remove(place as usize);
        true
    }

    fn insert(&mut self, links: &[Link], place: usize) {
        let (bucket, distance) = self.find(links, links[place]);
        if self.buckets[bucket] == EMPTY {
            self.set(bucket, place as u32, distance);
        } else {
            self.repeats.insert((links[place], place as u32));
        }
    }

    /// Forgets one place of a link, and returns it.
    fn take(&mut self, links: &[Link], link: Link) -> Option<u32> {
        if let Some(&repeat) = self.repeats.range((link, 0)..=(link, u32::MAX)).next_back() {
            self.repeats.remove(&repeat);
            return Some(repeat.1);
        }
        let (mut hole, _) = self.find(links, link);
        let (place, _) = self.get(hole)?;
        // Each later entry whose search would now stop at the hole moves back into it.
        let (mut bucket, mut gap) = (self.after(hole), 1);
        while let Some((later, mut distance)) = self.get(bucket) {
            if distance == FAR {
                distance = self.find(links, links[later as usize]).1;
            }
            if distance >= gap {
                self.set(hole, later, distance - gap);
                (hole, gap) = (bucket, 0);
            }
            (bucket, gap) = (self.after(bucket), gap + 1);
        }
        self.buckets[hole] = EMPTY;
        Some(place)
    }

    /// The bucket that holds a link, or else the empty one where it would go, and its distance.
    fn find(&self, links: &[Link], link: Link) -> (usize, usize) {
        let (mut bucket, mut distance) = (self.home(link), 0);
        while let Some((place, stored)) = self.get(bucket)
            && (stored != distance.min(FAR) || links[place as usize] != link)
        {
            (bucket, distance) = (self.after(bucket), distance + 1);
        }
        (bucket, distance)
    }

    /// A bucket's place and distance.
    fn get(&self, bucket: usize) -> Option<(u32, usize)> {
        let entry = Some(self.buckets[bucket]).filter(|&entry| entry != EMPTY)?;
        Some((entry % (1 << PLACE_BITS), (entry >> PLACE_BITS) as usize))
    }

    fn set(&mut self, bucket: usize, place: u32, distance: usize) {
        self.buckets[bucket] = place | (distance.min(FAR) as u32) << PLACE_BITS;
    }

    fn home(&self, link: Link) -> usize {
        let mixed = u64::from(link.0).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hash = (mixed ^ mixed >> 32).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32;
        ((hash * self.buckets.len() as u64) >> 32) as usize
    }

    fn after(&self, bucket: usize) -> usize {
        if bucket + 1 == self.buckets.len() { 0 } else { bucket + 1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_takes_eight_bytes_and_a_few_probes_at_any_size_and_stride() {
        for (count, stride) in [(300, 1), (5_000, 3), (40_000, 1), (30_000, 1024)] {
            let all = || (0..count).map(|index| Link((index * stride) << 7 | 1));
            let (mut links, mut index) = (Vec::new(), HubIndex::default());
            for link in all() {
                links.push(link);
                index.push(&links);
                assert!(size_of_val(&index.buckets[..]) <= 8 * links.len());
            }
            let probes = all().map(|link| index.find(&links, link).1);
            assert!(probes.sum::<usize>() < 2 * links.len());
            assert!(all().all(|link| index.swap_remove(&mut links, link)));
            assert!(links.is_empty() && index.buckets.iter().all(|&place| place == EMPTY));
        }
    }

    #[test]
    fn links_are_found_further_from_their_first_choice_than_a_bucket_can_say() {
        let sized = HubIndex { buckets: vec![EMPTY; 6 * FAR], ..HubIndex::default() };
        let collide = |&link: &Link| sized.home(link) >= 6 * FAR - 3;
        let all = Vec::from_iter((0..).map(Link).filter(collide).take(3 * FAR));
        let (mut links, mut index) = (all.clone(), HubIndex::of(&all));
        assert!(index.find(&links, all[all.len() - 1]).1 > 2 * FAR);
        for link in (0..all.len()).map(|at| all[at * 11 % all.len()]) {
            assert!(index.swap_remove(&mut links, link) && !links.contains(&link));
            assert!(!index.swap_remove(&mut links, link));
        }
        assert!(links.is_empty());
    }
}
