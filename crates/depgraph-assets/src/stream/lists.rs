//! Lists of numbers in one allocation, and a search over any edges.

use crate::hash::HashSet;

pub(super) struct Lists {
    /// Where each list starts, and where the last one ends.
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Default for Lists {
    fn default() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }
}

impl Lists {
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn push(&mut self, items: impl IntoIterator<Item = u32>) {
        self.items.extend(items);
        self.starts.push(self.items.len() as u32);
    }

    #[inline]
    pub fn get(&self, list: u32) -> &[u32] {
        &self.items[self.starts[list as usize] as usize..self.starts[list as usize + 1] as usize]
    }
}

/// All that some roots lead to, nearest first, each with the place of the one that led to it.
pub(super) struct Search(Vec<(u32, Option<usize>)>);

impl Search {
    pub fn new<I: Iterator<Item = u32>>(roots: &[u32], next: impl Fn(u32) -> I) -> Self {
        let mut seen = HashSet::default();
        let mut found =
            Vec::from_iter(roots.iter().filter(|&&it| seen.insert(it)).map(|&it| (it, None)));
        for place in 0.. {
            let Some(&(from, _)) = found.get(place) else { break };
            found.extend(next(from).filter(|&it| seen.insert(it)).map(|it| (it, Some(place))));
        }
        Self(found)
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.0.iter().map(|it| it.0)
    }

    /// From a root to the first that `is_goal`.
    pub fn chain(&self, is_goal: impl Fn(u32) -> bool) -> Option<Vec<u32>> {
        let places =
            std::iter::successors(Some(self.iter().position(is_goal)?), |&it| self.0[it].1);
        let mut chain = Vec::from_iter(places.map(|it| self.0[it].0));
        chain.reverse();
        Some(chain)
    }
}
