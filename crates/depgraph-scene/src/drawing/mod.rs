//! From a clean scene to what a renderer draws.

mod cull;
mod interpolation;
mod representation;
mod view;

use crate::extras::{Extras, Sparse};
use crate::transforms::Transforms;
use crate::tree::{Hierarchy, SceneNode};
pub use cull::Draw;
use interpolation::Past;
use representation::Drawable;
pub use representation::Representation;
pub use view::{View, ViewedScene, Viewer};

/// What the nodes are drawn as, and where the interpolated ones come from.
#[derive(Default)]
pub(crate) struct Drawing {
    drawables: Sparse<Drawable>,
    pasts: Sparse<Past>,
}

impl Drawing {
    #[inline]
    pub fn remove(&mut self, node: SceneNode) {
        self.drawables.remove(node);
        self.pasts.remove(node);
    }
}

/// The parts of a clean scene, which a view reads.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub hierarchy: &'a Hierarchy,
    pub transforms: &'a Transforms,
    pub extras: &'a Extras,
    pub drawing: &'a Drawing,
}
