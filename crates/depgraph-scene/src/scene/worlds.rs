//! Reading, cleaning and setting worlds.

use depgraph_core::Error;
use glam::Affine3A;

use super::{CleanScene, Scene};
use crate::transforms::{AccessKind, Fields, Tracker};
use crate::tree::SceneNode;

impl Scene {
    /// A node's world transform. It computes only what is out of date among the node's ancestors.
    #[inline(always)]
    pub fn world(&mut self, node: SceneNode) -> Result<Affine3A, Error> {
        let slot = self.slot(node)?;
        self.transforms.log().note(AccessKind::Read, slot, Fields::WORLD);
        Ok(self.transforms.world(self.hierarchy.tree(), slot).to_affine())
    }

    /// Computes every world that is out of date, with vector instructions and threads.
    pub fn checkpoint(&mut self) -> CleanScene<'_> {
        self.resolve_extras();
        self.transforms.clean_all(self.hierarchy.tree());
        // A pass at each checkpoint would make the tests of large scenes quadratic.
        #[cfg(feature = "checked")]
        if self.hierarchy.tree().len() < 512 {
            self.hierarchy.validate();
            self.transforms.validate_worlds(self.hierarchy.tree());
        }
        CleanScene::new(self)
    }

    /// Computes at most `budget` worlds, and says whether the scene is then clean.
    ///
    /// Each call goes on where the last one stopped, so nodes that always move starve no others.
    pub fn clean_some(&mut self, budget: usize) -> bool {
        self.resolve_extras();
        self.transforms.clean_some(self.hierarchy.tree(), budget)
    }

    /// The readers' view, if no world is out of date.
    pub fn as_clean(&self) -> Option<CleanScene<'_>> {
        (self.transforms.is_clean() && self.extras.is_resolved()).then(|| CleanScene::new(self))
    }

    /// How many times a world has been computed. Any number of changes between two cleanings
    /// add one for each node that they moved.
    pub fn worlds_computed(&self) -> u64 {
        self.transforms.computed()
    }

    /// Starts to note changes for one reader. Its first list has every node.
    pub fn track(&mut self) -> Tracker {
        self.transforms.trackers().add(&self.hierarchy)
    }

    /// Sets the local that gives a node this world, and says whether that lost shear. It is refused
    /// if the parent's world cannot be inverted, or the local would not be finite.
    pub fn set_world(&mut self, node: SceneNode, world: Affine3A) -> Result<bool, Error> {
        self.transforms.set_world(&self.hierarchy, node, world)
    }

    /// Sets the locals that give these worlds, as after a physics step. Parents and children may
    /// come in any order.
    ///
    /// Returns how many of them would have needed a local with shear, and got one without. A node
    /// whose parent's world cannot be inverted, or whose local would not be finite, is skipped.
    pub fn set_worlds(
        &mut self,
        items: impl IntoIterator<Item = (SceneNode, Affine3A)>,
    ) -> Result<usize, Error> {
        self.transforms.set_worlds(&self.hierarchy, items)
    }
}
