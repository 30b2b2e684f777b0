//! The three ways to bring worlds up to date.

use alloc::vec::Vec;
use core::{iter::successors, mem::take};

use glam::Affine3A;

use crate::kernel::{Arrays, World};
use crate::{CleanScene, Error, Scene, SceneNode};
use crate::{trail::Deed, watch::WORLD};

impl Scene {
    /// A node's world transform. It computes only what is out of date among the node's ancestors.
    #[inline]
    pub fn world(&mut self, node: SceneNode) -> Result<Affine3A, Error> {
        let slot = self.slot(node)?;
        self.watch.trail.note(Deed::Read, slot, WORLD);
        Ok(self.world_at(slot).to_affine())
    }

    /// Computes every world that is out of date, with vector instructions and threads.
    pub fn checkpoint(&mut self) -> CleanScene<'_> {
        self.features.resolve(&self.tree, &mut self.trackers);
        self.dirty.spread(&self.tree);
        let stale = &mut self.dirty.stale;
        if !stale.is_empty() {
            let count =
                Arrays::new(self.instruction_set, &self.tree, &self.locals, &mut self.worlds)
                    .compute_all(stale, &mut self.waves, &self.workers);
            self.computed += count as u64;
            if let Some(holder) = self.watch.trail.holder {
                stale.words().for_each(|word| {
                    self.watch.trail.note_word(holder, Deed::Computed, word, WORLD)
                });
            }
            self.trackers.changed(self.tree.len(), |changed| changed.insert_all(stale));
            stale.clear();
        }
        CleanScene::new(self)
    }

    /// Computes at most `budget` worlds, and says whether the scene is then clean.
    ///
    /// Each call goes on where the last one stopped, so nodes that always move starve no others.
    pub fn clean_some(&mut self, budget: usize) -> bool {
        self.features.resolve(&self.tree, &mut self.trackers);
        self.dirty.spread(&self.tree);
        let mut slots = take(&mut self.scratch);
        slots.clear();
        let stale = &mut self.dirty.stale;
        while slots.len() < budget
            && let Some(slot) = stale.next(self.cursor).or_else(|| stale.next(0))
        {
            // Its stale ancestors go first, as many as the budget allows.
            let first = slots.len();
            let ancestry = successors(Some(slot as u32), |&slot| Some(self.tree.parent(slot)));
            slots.extend(ancestry.take_while(|&slot| stale.contains(slot as usize)));
            slots[first..].reverse();
            slots.truncate(budget);
            for &slot in &slots[first..] {
                stale.remove(slot as usize);
                self.cursor = slot as usize + 1;
            }
        }
        self.compute(slots);
        self.dirty.stale.is_empty()
    }

    /// The readers' view, if no world is out of date.
    pub fn as_clean(&self) -> Option<CleanScene<'_>> {
        (self.dirty.is_clean() && self.features.is_resolved() && !self.overlay.is_used())
            .then(|| CleanScene::new(self))
    }

    /// How many times a world has been computed. Any number of changes between two cleanings
    /// add one for each node that they moved.
    pub fn worlds_computed(&self) -> u64 {
        self.computed
    }

    #[inline]
    pub(crate) fn world_at(&mut self, slot: u32) -> World {
        self.dirty.spread(&self.tree);
        if self.dirty.stale.contains(slot as usize) {
            self.clean_ancestry(slot);
        }
        self.worlds[slot as usize]
    }

    fn clean_ancestry(&mut self, slot: u32) {
        let mut slots = take(&mut self.scratch);
        slots.clear();
        self.tree.drain_ancestry(slot, &mut self.dirty.stale, &mut slots);
        self.compute(slots);
    }

    fn compute(&mut self, slots: Vec<u32>) {
        Arrays::new(self.instruction_set, &self.tree, &self.locals, &mut self.worlds)
            .compute(&slots);
        self.computed += slots.len() as u64;
        slots.iter().for_each(|&slot| self.watch.trail.note(Deed::Computed, slot, WORLD));
        self.trackers.changed(self.tree.len(), |changed| {
            slots.iter().for_each(|&slot| changed.insert(slot as usize))
        });
        self.scratch = slots;
    }
}
