//! Boxes around nodes. Only the local ones are stored, so a move costs nothing here.

use alloc::format;

use crate::{Aabb, CleanScene, Error, ErrorKind, Scene, SceneNode};

impl Scene {
    /// Gives a node a box, in its own space, that holds all its representations.
    /// A node with none is in every frustum.
    pub fn set_bounds(&mut self, node: SceneNode, bounds: Option<Aabb>) -> Result<(), Error> {
        self.slot(node)?;
        if let Some(bounds) = bounds.filter(|bounds| !bounds.is_valid()) {
            let Aabb { min, max } = bounds;
            let message =
                format!("the bounds of {node:?} must be finite and in order, not {min} to {max}");
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        self.features.bounds.set(node, bounds);
        self.edits += 1;
        Ok(())
    }

    /// That box.
    pub fn bounds(&self, node: SceneNode) -> Result<Option<Aabb>, Error> {
        self.slot(node).map(|_| self.features.bounds.get(node).copied())
    }
}

impl CleanScene<'_> {
    /// The box along the world's axes that holds a node's bounds, if it has any and is finite.
    pub fn world_bounds(self, node: SceneNode) -> Result<Option<Aabb>, Error> {
        Ok(self.world_bounds_at(self.slot(node)?))
    }

    /// The same for a node with all its descendants. It costs in proportion to those.
    pub fn subtree_bounds(self, node: SceneNode) -> Result<Option<Aabb>, Error> {
        let mut all: Option<Aabb> = None;
        self.tree.walk(self.slot(node)?, |slot| {
            all = all.into_iter().chain(self.world_bounds_at(slot)).reduce(|a, b| a.union(b));
            true
        });
        Ok(all)
    }

    fn world_bounds_at(self, slot: u32) -> Option<Aabb> {
        let bounds = self.features.bounds.get(self.nodes[slot as usize])?;
        Some(bounds.transformed(self.worlds[slot as usize].to_affine())).filter(|it| it.is_valid())
    }
}
