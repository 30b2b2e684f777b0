//! Setting worlds, by finding the locals that give them.

use alloc::vec::Vec;

use depgraph_core::Error;
use depgraph_core::internal::BitSet;
use glam::Affine3A;

use super::{Fields, Transforms};
use crate::math::Transform;
use crate::tree::{Hierarchy, SceneNode, Skipped};

/// It is kept only for its memory.
#[derive(Default)]
pub(super) struct Wanted {
    /// Slot, index of the item, world.
    worlds: Vec<(u32, usize, Affine3A)>,
    /// Those slots and their ancestors, and then the same with parents first.
    involved: BitSet,
    slots: Vec<u32>,
}

impl Transforms {
    /// Says whether that lost shear.
    pub fn set_world(
        &mut self,
        hierarchy: &Hierarchy,
        node: SceneNode,
        world: Affine3A,
    ) -> Result<bool, Error> {
        let (tree, slot) = (hierarchy.tree(), hierarchy.slot(node)?);
        let parent = self.world(tree, tree.parent(slot)).to_affine().as_daffine3();
        let (local, lost_shear) = Transform::under(parent, world.as_daffine3(), node)?;
        *self.touch(slot, Fields::OWN) = local.into();
        Ok(lost_shear)
    }

    /// Sets parents first, and counts the nodes that lost shear.
    pub fn set_worlds(
        &mut self,
        hierarchy: &Hierarchy,
        items: impl IntoIterator<Item = (SceneNode, Affine3A)>,
    ) -> Result<usize, Error> {
        let (mut skipped, mut sheared) = (Skipped::default(), 0);
        let Wanted { mut worlds, mut involved, mut slots } = core::mem::take(&mut self.wanted);
        involved.grow(hierarchy.tree().len());
        for (index, (node, world)) in items.into_iter().enumerate() {
            match hierarchy.find(node) {
                Some(slot) => worlds.push((slot, index, world)),
                None => skipped.add(index, || hierarchy.refusal(node)),
            }
        }
        // A single node needs no order, however deep it is.
        let depth = if worlds.len() == 1 { 1 } else { usize::MAX };
        for slot in worlds.iter().map(|item| item.0) {
            for slot in hierarchy.tree().ancestry(slot).take(depth).map(|slot| slot as usize) {
                if involved.contains(slot) {
                    break;
                }
                involved.insert(slot);
            }
        }
        worlds.sort_unstable_by_key(|&(slot, index, _)| (slot, index));
        hierarchy.tree().drain_parents_first(&mut involved, &mut slots);
        for slot in slots.drain(..) {
            let from_here = &worlds[worlds.partition_point(|item| item.0 < slot)..];
            for &(_, index, world) in from_here.iter().take_while(|item| item.0 == slot) {
                match self.set_world(hierarchy, hierarchy.node(slot), world) {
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
