//! Another valid order, for shaking out luck.

use alloc::{vec, vec::Vec};

use super::{Kind, Order, Way};
use crate::storage::Vertex;

/// SplitMix64.
pub(crate) struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ bits >> 31) % bound as u64) as usize
    }
}

impl Order {
    /// Gives each vertex a level of its own, taking any that is ready in turn, so that every valid
    /// order can come up. Returns the vertices in creation order.
    pub fn shuffle(&mut self, random: &mut Random) -> Vec<Vertex> {
        let (vertices, mut waiting) = (self.vertices(), vec![0; self.bound()]);
        for &vertex in &vertices {
            waiting[vertex.index()] = self.neighbours(vertex, Way::Backward, Kind::ORDER).count();
        }
        let mut ready: Vec<_> =
            vertices.iter().copied().filter(|it| waiting[it.index()] == 0).collect();
        for level in 0..vertices.len() as i32 {
            let vertex = ready.swap_remove(random.below(ready.len()));
            self.slots[vertex].level = level;
            let first = ready.len();
            ready.extend(self.neighbours(vertex, Way::Forward, Kind::ORDER).filter(|it| {
                waiting[it.index()] -= 1;
                waiting[it.index()] == 0
            }));
            // The order in which edges are stored must not count.
            ready[first..].sort_unstable_by_key(|&vertex| self.born(vertex));
        }
        vertices
    }
}
