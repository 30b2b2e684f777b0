//! The storage that only some scenes need, and what keeps it in step with the hierarchy.

use glam::DVec3;

use crate::drawing::{Drawable, Past};
use crate::inherited::Inherited;
use crate::sparse::Sparse;
use crate::state::Layered;
use crate::tracker::Trackers;
use crate::tree::Tree;
use crate::{Aabb, SceneNode};

/// Each is empty until it is first used.
#[derive(Default)]
pub(crate) struct Features {
    pub states: Inherited<Layered>,
    pub origins: Inherited<DVec3>,
    pub drawables: Sparse<Drawable>,
    pub bounds: Sparse<Aabb>,
    pub pasts: Sparse<Past>,
    pub names: Sparse<alloc::boxed::Box<str>>,
    pub fixed_step: Option<depgraph_core::Node>,
}

impl Features {
    #[inline]
    pub fn spawned(&mut self, slot: u32) {
        self.states.reset(slot);
        self.origins.reset(slot);
    }

    pub fn reparented(&mut self, node: SceneNode, slot: u32, origin: DVec3) {
        self.states.touch(slot);
        self.origins.edit_if_used(slot, |own| *own = origin);
        self.pasts.get_mut(node).into_iter().for_each(Past::cut);
    }

    #[inline]
    pub fn despawned(&mut self, node: SceneNode, slot: u32) {
        self.drawables.remove(node);
        self.bounds.remove(node);
        self.pasts.remove(node);
        self.names.remove(node);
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
