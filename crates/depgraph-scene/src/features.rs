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
    pub fixed_step: Option<depgraph_core::Node>,
}

impl Features {
    /// For a new slot at the end, which may take over from an old one.
    #[inline]
    pub fn pushed(&mut self, from: Option<u32>) {
        self.states.push(from);
        self.origins.push(from);
    }

    pub fn reparented(&mut self, node: SceneNode, slot: u32, origin: DVec3) {
        self.states.touch(slot);
        self.origins.edit_if_used(slot, |own| *own = origin);
        self.pasts.get_mut(node).into_iter().for_each(Past::cut);
    }

    #[inline]
    pub fn despawned(&mut self, node: SceneNode) {
        self.drawables.remove(node);
        self.bounds.remove(node);
        self.pasts.remove(node);
    }

    #[inline]
    pub fn vacated(&mut self, slot: u32) {
        self.states.forget(slot);
        self.origins.forget(slot);
    }

    /// Only when all is resolved.
    pub fn pack(&mut self, kept: &[u32]) {
        self.states.pack(kept);
        self.origins.pack(kept);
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
