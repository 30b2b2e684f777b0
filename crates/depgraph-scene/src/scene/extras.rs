//! A node's user value, state, origin, bounds and name.

use alloc::{format, string::String, string::ToString};

use depgraph_core::Error;
use depgraph_core::internal::Label;
use glam::DVec3;

use super::{CleanScene, Scene};
use crate::extras::{Layered, Overrides, State, Visibility};
use crate::math::Aabb;
use crate::transforms::Fields;
use crate::tree::SceneNode;

impl Scene {
    /// The value given to [`set_user`](Self::set_user), or 0.
    pub fn user(&self, node: SceneNode) -> Result<u64, Error> {
        self.slot(node).map(|_| self.extras.user(node))
    }

    /// Gives a node a value of your own, such as an entity's id.
    pub fn set_user(&mut self, node: SceneNode, value: u64) -> Result<(), Error> {
        self.slot(node).map(|_| self.extras.set_user(node, value))
    }

    /// Hides or shows a node, with the descendants that do not override it.
    pub fn set_visibility(&mut self, node: SceneNode, visibility: Visibility) -> Result<(), Error> {
        self.edit_state(node, |own| own.set_visibility(visibility))
    }

    /// Puts a node and such descendants in these layers. With `None` it inherits them again.
    pub fn set_layers(&mut self, node: SceneNode, layers: Option<u32>) -> Result<(), Error> {
        self.edit_state(node, |own| own.set_layers(layers))
    }

    /// Gives a node and such descendants a value of your own. With `None` it inherits it again.
    pub fn set_user_state(&mut self, node: SceneNode, user: Option<u64>) -> Result<(), Error> {
        self.edit_state(node, |own| own.set_user(user))
    }

    /// What those three have set on this very node.
    pub fn overrides(&self, node: SceneNode) -> Result<Overrides, Error> {
        Ok(self.extras.overrides(self.slot(node)?))
    }

    /// A node's state. It first resolves every state that is out of date.
    pub fn state(&mut self, node: SceneNode) -> Result<State, Error> {
        let slot = self.slot(node)?;
        self.resolve_extras();
        Ok(self.extras.state(slot))
    }

    fn edit_state(
        &mut self,
        node: SceneNode,
        edit: impl FnOnce(&mut Layered),
    ) -> Result<(), Error> {
        self.extras.edit_state(self.hierarchy.tree(), self.slot(node)?, edit);
        self.edits += 1;
        Ok(())
    }

    /// Places a root and its descendants far away with no loss of precision.
    ///
    /// Their worlds stay relative to this origin. A [`View`](crate::View) makes them relative to a
    /// camera, and constraints and reparenting that keeps the world allow for it.
    pub fn set_origin(&mut self, root: SceneNode, origin: DVec3) -> Result<(), Error> {
        let slot = self.slot(root)?;
        let old = self.extras.set_origin(&self.hierarchy, slot, origin)?;
        self.interpolation.shift_past(root, slot, old - origin);
        self.transforms.note_move(slot, Fields::INHERITED);
        self.edits += 1;
        Ok(())
    }

    /// The origin of a node's root, to which the node's world is relative. By default, zero.
    pub fn origin(&mut self, node: SceneNode) -> Result<DVec3, Error> {
        let slot = self.slot(node)?;
        self.resolve_extras();
        Ok(self.extras.origin(slot))
    }

    /// Gives a node a box, in its own space, that holds all its representations.
    /// A node with none is in every frustum.
    pub fn set_bounds(&mut self, node: SceneNode, bounds: Option<Aabb>) -> Result<(), Error> {
        self.slot(node)?;
        self.extras.set_bounds(node, bounds)?;
        self.drawing.forget_bounds(node);
        self.edits += 1;
        Ok(())
    }

    /// That box.
    pub fn bounds(&self, node: SceneNode) -> Result<Option<Aabb>, Error> {
        self.slot(node).map(|_| self.extras.bounds(node).copied())
    }

    /// Gives a node a name for the audit's findings and for refusals. An empty one is none.
    pub fn set_name(&mut self, node: SceneNode, name: &str) -> Result<(), Error> {
        self.slot(node).map(|_| self.extras.set_name(node, name))
    }

    /// That name.
    pub fn name(&self, node: SceneNode) -> Result<&str, Error> {
        self.slot(node).map(|_| self.extras.name(node).unwrap_or(""))
    }

    pub(crate) fn label(&self, slot: u32) -> String {
        let node = self.hierarchy.node(slot);
        self.extras.name(node).map_or_else(|| format!("{node:?}"), |name| Label(name).to_string())
    }
}

impl CleanScene<'_> {
    /// A node's state.
    pub fn state(self, node: SceneNode) -> Result<State, Error> {
        Ok(self.extras.state(self.slot(node)?))
    }

    /// The origin of a node's root.
    pub fn origin(self, node: SceneNode) -> Result<DVec3, Error> {
        Ok(self.extras.origin(self.slot(node)?))
    }

    /// The box along the world's axes that holds a node's bounds, if it has any and is finite.
    pub fn world_bounds(self, node: SceneNode) -> Result<Option<Aabb>, Error> {
        Ok(self.world_bounds_at(self.slot(node)?))
    }

    /// The same for a node with all its descendants. It costs in proportion to those.
    pub fn subtree_bounds(self, node: SceneNode) -> Result<Option<Aabb>, Error> {
        let mut all: Option<Aabb> = None;
        self.hierarchy.tree().walk(self.slot(node)?, |slot| {
            all = all.into_iter().chain(self.world_bounds_at(slot)).reduce(|a, b| a.union(b));
            true
        });
        Ok(all)
    }

    fn world_bounds_at(self, slot: u32) -> Option<Aabb> {
        let (bounds, world) = (
            self.extras.bounds(self.hierarchy.node(slot))?,
            self.transforms.worlds()[slot as usize],
        );
        Some(bounds.transformed(world.to_affine())).filter(|it| it.is_valid())
    }
}
