//! Setting worlds, by finding the locals that give them.

use alloc::vec::Vec;

use depgraph_core::storage::BitSet;
use glam::Affine3A;

use crate::bulk::Skipped;
use crate::tree::TOP;
use crate::{Error, Scene, SceneNode, Transform};

/// It is kept only for its memory.
#[derive(Default)]
pub(crate) struct Wanted {
    /// Slot, index of the item, world.
    worlds: Vec<(u32, usize, Affine3A)>,
    /// Those slots and their ancestors, and then the same with parents first.
    involved: BitSet,
    slots: Vec<u32>,
}

impl Scene {
    /// Sets the local that gives a node this world, and says whether that lost shear. It is refused
    /// if the parent's world cannot be inverted, or the local would not be finite.
    pub fn set_world(&mut self, node: SceneNode, world: Affine3A) -> Result<bool, Error> {
        let parent = self.world_at(self.tree.parent(self.slot(node)?)).to_affine().as_daffine3();
        let (local, lost_shear) = Transform::under(parent, world.as_daffine3(), node)?;
        self.set_local(node, local).map(|()| lost_shear)
    }

    /// Sets the locals that give these worlds, as after a physics step. Parents and children may
    /// come in any order.
    ///
    /// Returns how many of them would have needed a local with shear, and got one without. A node
    /// whose parent's world cannot be inverted, or whose local would not be finite, is skipped.
    pub fn set_worlds(
        &mut self,
        items: impl IntoIterator<Item = (SceneNode, Affine3A)>,
    ) -> Result<usize, Error> {
        let (mut skipped, mut sheared) = (Skipped::default(), 0);
        let Wanted { mut worlds, mut involved, mut slots } = core::mem::take(&mut self.wanted);
        involved.grow(self.tree.len());
        for (index, (node, world)) in items.into_iter().enumerate() {
            let Some(mut slot) = self.handles.get(node.0) else {
                skipped.add(index, || self.refusal(node));
                continue;
            };
            worlds.push((slot, index, world));
            while slot != TOP && !involved.contains(slot as usize) {
                involved.insert(slot as usize);
                slot = self.tree.parent(slot);
            }
        }
        worlds.sort_unstable_by_key(|&(slot, index, _)| (slot, index));
        self.tree.drain_parents_first(&mut involved, &mut slots);
        for slot in slots.drain(..) {
            let from_here = &worlds[worlds.partition_point(|item| item.0 < slot)..];
            for &(_, index, world) in from_here.iter().take_while(|item| item.0 == slot) {
                match self.set_world(self.nodes[slot as usize], world) {
                    Ok(lost_shear) => sheared += usize::from(lost_shear),
                    Err(error) => skipped.add(index, || error),
                }
            }
        }
        worlds.clear();
        self.wanted = Wanted { worlds, involved, slots };
        skipped.into_result().map(|()| sheared)
    }
}
