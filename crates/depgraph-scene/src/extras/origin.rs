//! Large worlds: each root can stand at an origin in double precision.

use alloc::format;

use depgraph_core::{Error, ErrorKind};
use glam::DVec3;

use super::{Extras, inherited::Inherit};
use crate::tree::{Hierarchy, TOP};

/// Only a root has one of its own.
impl Inherit for DVec3 {
    fn under(self, parent: Self) -> Self {
        self + parent
    }
}

impl Extras {
    /// Returns the one that the root had.
    pub fn set_origin(
        &mut self,
        hierarchy: &Hierarchy,
        slot: u32,
        origin: DVec3,
    ) -> Result<DVec3, Error> {
        let root = hierarchy.node(slot);
        let refuse = |message| Err(Error::new(ErrorKind::Invalid, message));
        if hierarchy.tree().parent(slot) != TOP {
            return refuse(format!("{root:?} has a parent, and only a root can have an origin"));
        }
        if !origin.is_finite() {
            return refuse(format!("the origin of {root:?} must be finite, not {origin}"));
        }
        let old = self.origins.own(slot);
        self.origins.edit(hierarchy.tree(), slot, |own| *own = origin);
        Ok(old)
    }

    /// Only when origins are resolved.
    #[inline]
    pub fn origin(&self, slot: u32) -> DVec3 {
        self.origins.get(slot)
    }

    pub fn has_origins(&self) -> bool {
        self.origins.is_used()
    }
}
