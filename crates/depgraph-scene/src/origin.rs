//! Large worlds: each root can stand at an origin in double precision.

use alloc::format;

use depgraph_core::Fields;
use glam::DVec3;

use crate::inherited::Inherit;
use crate::tree::TOP;
use crate::{CleanScene, Error, ErrorKind, Scene, SceneNode};

/// Only a root has one of its own.
impl Inherit for DVec3 {
    fn under(self, parent: Self) -> Self {
        self + parent
    }
}

impl Scene {
    /// Places a root and its descendants far away with no loss of precision.
    ///
    /// Their worlds stay relative to this origin. A [`View`](crate::View) makes them relative to a
    /// camera, and constraints and reparenting that keeps the world allow for it.
    pub fn set_origin(&mut self, root: SceneNode, origin: DVec3) -> Result<(), Error> {
        let slot = self.slot(root)?;
        let refuse = |message| Err(Error::new(ErrorKind::Invalid, message));
        if self.tree.parent(slot) != TOP {
            return refuse(format!("{root:?} has a parent, and only a root can have an origin"));
        }
        if !origin.is_finite() {
            return refuse(format!("the origin of {root:?} must be finite, not {origin}"));
        }
        if let Some(past) = self.features.pasts.get_mut(root) {
            past.shift(self.features.origins.own(slot) - origin);
        }
        self.features.origins.edit(&self.tree, slot, |own| *own = origin);
        self.watch.note(slot as usize / 64, 1 << (slot % 64), Fields::INHERITED);
        self.edits += 1;
        Ok(())
    }

    /// The origin of a node's root, to which the node's world is relative. By default, zero.
    pub fn origin(&mut self, node: SceneNode) -> Result<DVec3, Error> {
        let slot = self.slot(node)?;
        self.features.origins.resolve(&self.tree, &mut self.trackers);
        Ok(self.origin_at(slot))
    }

    /// Only when origins are resolved.
    #[inline]
    pub(crate) fn origin_at(&self, slot: u32) -> DVec3 {
        self.features.origins.get(slot)
    }
}

impl CleanScene<'_> {
    /// The origin of a node's root.
    pub fn origin(self, node: SceneNode) -> Result<DVec3, Error> {
        Ok(self.origin_at(self.slot(node)?))
    }
}
