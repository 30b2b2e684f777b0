//! What only some scenes give their nodes: states, origins, bounds, names and user values.

mod inherited;
mod origin;
mod sparse;
mod state;

use alloc::{boxed::Box, format, vec::Vec};

use depgraph_core::{Error, ErrorKind};
use glam::DVec3;

use crate::math::Aabb;
use crate::transforms::Trackers;
use crate::tree::{SceneNode, Tree};
use inherited::Inherited;
pub(crate) use sparse::Sparse;
pub(crate) use state::Layered;
pub use state::{Overrides, State, Visibility};

/// Each is empty until it is first used.
#[derive(Default)]
pub(crate) struct Extras {
    states: Inherited<Layered>,
    origins: Inherited<DVec3>,
    /// In each node's own space, so a move costs nothing here.
    bounds: Sparse<Aabb>,
    names: Sparse<Box<str>>,
    /// By a handle's index, and only as long as is needed for the values that were set.
    users: Vec<u64>,
}

depgraph_core::clone_by_fields!(Extras: states, origins, bounds, names, users);

impl Extras {
    pub fn user(&self, node: SceneNode) -> u64 {
        self.users.get(node.index()).copied().unwrap_or(0)
    }

    pub fn set_user(&mut self, node: SceneNode, value: u64) {
        self.users.resize(self.users.len().max(node.index() + 1), 0);
        self.users[node.index()] = value;
    }

    pub fn name(&self, node: SceneNode) -> Option<&str> {
        self.names.get(node).map(|name| &**name)
    }

    pub fn set_name(&mut self, node: SceneNode, name: &str) {
        self.names.set(node, (!name.is_empty()).then(|| name.into()));
    }

    #[inline]
    pub fn bounds(&self, node: SceneNode) -> Option<&Aabb> {
        self.bounds.get(node)
    }

    pub fn set_bounds(&mut self, node: SceneNode, bounds: Option<Aabb>) -> Result<(), Error> {
        if let Some(Aabb { min, max }) = bounds.filter(|bounds| !bounds.is_valid()) {
            let message =
                format!("the bounds of {node:?} must be finite and in order, not {min} to {max}");
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        self.bounds.set(node, bounds);
        Ok(())
    }

    #[inline]
    pub fn add(&mut self, slot: u32) {
        self.states.reset(slot);
        self.origins.reset(slot);
    }

    /// For a slot that has another parent, and so this origin of its own.
    pub fn reparent(&mut self, slot: u32, origin: DVec3) {
        self.states.touch(slot);
        self.origins.edit_if_used(slot, |own| *own = origin);
    }

    #[inline]
    pub fn remove(&mut self, node: SceneNode, slot: u32) {
        self.bounds.remove(node);
        self.names.remove(node);
        self.users.get_mut(node.index()).into_iter().for_each(|user| *user = 0);
        self.states.forget(slot);
        self.origins.forget(slot);
    }

    #[inline]
    pub fn is_resolved(&self) -> bool {
        self.states.is_resolved() && self.origins.is_resolved()
    }

    #[inline]
    pub fn resolve(&mut self, tree: &Tree, trackers: &mut Trackers) {
        self.states.resolve(tree, trackers);
        self.origins.resolve(tree, trackers);
    }
}
