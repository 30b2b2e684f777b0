//! Holding the tree's links and masks against its parents, for the `checked` feature.
//!
//! The kernel follows the passes on several threads with no further check.

use super::bits::is_near;
use super::{CHUNK, Hierarchy, LAST_PASS, TOP, Tree};

impl Hierarchy {
    /// Panics unless all that is stored about the tree follows from its parents.
    pub fn validate(&self) {
        let tree = self.tree();
        assert_eq!(tree.slots().take(tree.len()).count(), self.len(), "the links miss a node");
        for slot in 1..tree.len() as u32 {
            if tree.holes.slots().contains(slot as usize) {
                let is_empty = tree.parent(slot) == TOP && self.node(slot).to_bits() == 0;
                assert!(is_empty && tree.children(slot).next().is_none(), "a hole is in use");
            } else {
                assert_eq!(self.find(self.node(slot)), Some(slot), "a handle has another slot");
                tree.validate_edge(slot);
            }
        }
        (0..tree.len() as u32).for_each(|slot| tree.validate_children(slot));
    }
}

impl Tree {
    /// The edge from a slot's parent.
    fn validate_edge(&self, slot: u32) {
        let (index, parent) = (slot as usize, self.parent(slot));
        let (is_near, word) = (is_near(parent, slot), &self.words[parent as usize / 64]);
        assert!(
            (if is_near { word.near } else { word.far }) >> (parent % 64) & 1 != 0
                && (self.chain_start(slot) != slot) == (is_near && parent + 1 == slot)
                && self.backward.contains(index) == (slot < parent),
            "a mask of the tree does not have an edge as it is"
        );
        let follows = parent == TOP || parent < slot && parent as usize / CHUNK == index / CHUNK;
        let pass = (self.pass(parent as usize) + u8::from(!follows)).min(LAST_PASS);
        assert!(self.pass(index) == pass && pass <= self.highest_pass, "a slot is in a wrong pass");
    }

    fn validate_children(&self, slot: u32) {
        let (mut last, mut below) = (TOP, 1 << (slot % 64));
        for child in self.children(slot) {
            let is_linked =
                self.parent(child) == slot && self.links[child as usize].previous == last;
            assert!(is_linked, "the links are not those of the parents");
            below |= if is_near(slot, child) { self.below[child as usize] } else { 0 };
            last = child;
        }
        assert_eq!(self.links[slot as usize].last_child, last, "a slot has another last child");
        assert_eq!(self.below[slot as usize], below, "a mask does not hold what is below a slot");
    }
}
