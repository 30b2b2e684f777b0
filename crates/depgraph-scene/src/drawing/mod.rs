//! From a clean scene to what a renderer draws.

mod cull;
mod index;
mod interpolation;
mod leaves;
mod representation;
mod rough_test;
mod view;

use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

use depgraph_core::internal::Lock;

use crate::extras::{Extras, Sparse};
use crate::transforms::Transforms;
use crate::tree::{Hierarchy, SceneNode};
pub use cull::Draw;
pub(crate) use interpolation::Interpolation;
use representation::Drawable;
pub use representation::Representation;
pub use view::{View, ViewedScene, Viewer};

/// What the nodes are drawn as.
pub(crate) struct Drawing {
    drawables: Sparse<Drawable>,
    /// Culling keeps it up, so it has a lock for parallel readers.
    index: Lock<index::Index>,
    /// A number that no other scene has had.
    identity: u64,
}

impl Default for Drawing {
    fn default() -> Self {
        static SCENES: AtomicU64 = AtomicU64::new(0);
        let (drawables, index) = Default::default();
        Self { drawables, index, identity: SCENES.fetch_add(1, Relaxed) }
    }
}

impl Drawing {
    /// Takes another's drawables, and counts as a new scene from then on.
    pub fn copy_from(&mut self, other: &Self) {
        let mut drawables = core::mem::take(&mut self.drawables);
        drawables.clone_from(&other.drawables);
        *self = Self { drawables, ..Self::default() };
    }

    #[inline]
    pub fn identity(&self) -> u64 {
        self.identity
    }

    /// For a node that has other bounds.
    pub fn forget_bounds(&mut self, node: SceneNode) {
        self.drawables.place(node).into_iter().for_each(|place| self.index.get_mut().remove(place));
    }

    #[inline]
    pub fn remove(&mut self, node: SceneNode) {
        if let Some(place) = self.drawables.place(node) {
            self.drawables.remove(node);
            self.index.get_mut().remove(place);
            self.index.get_mut().remove(self.drawables.items().len());
        }
    }
}

/// The parts of a clean scene, which a view reads.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub hierarchy: &'a Hierarchy,
    pub transforms: &'a Transforms,
    pub extras: &'a Extras,
    pub drawing: &'a Drawing,
    pub interpolation: &'a Interpolation,
}
