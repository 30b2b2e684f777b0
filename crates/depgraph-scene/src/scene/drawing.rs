//! Representations and views.

use depgraph_core::Error;

use super::{CleanScene, Scene};
use crate::drawing::{Representation, Source, View, ViewedScene, Viewer};
use crate::tree::SceneNode;

impl Scene {
    /// Replaces a node's representations, in any order. A draw list has at most one of them: the
    /// nearest level that reaches the node, in the case that its switch has chosen.
    pub fn set_representations(
        &mut self,
        node: SceneNode,
        representations: impl IntoIterator<Item = Representation>,
    ) -> Result<(), Error> {
        let slot = self.slot(node)?;
        self.drawing.set_representations(node, slot, representations.into_iter().collect())?;
        self.edits += 1;
        Ok(())
    }

    /// A node's representations, by case and then by distance.
    pub fn representations(&self, node: SceneNode) -> Result<&[Representation], Error> {
        self.slot(node).map(|_| self.drawing.representations(node))
    }

    /// Chooses the case that a node is drawn in. In one that it has no representation for, it is not.
    pub fn set_switch(&mut self, node: SceneNode, case: u32) -> Result<(), Error> {
        self.slot(node)?;
        self.drawing.set_switch(node, case)?;
        self.edits += 1;
        Ok(())
    }

    /// That case; at first, 0.
    pub fn switch_case(&self, node: SceneNode) -> Result<u32, Error> {
        self.slot(node).map(|_| self.drawing.switch_case(node))
    }
}

impl<'a> CleanScene<'a> {
    /// The scene as `view` shows it. Keep one `viewer` for each camera.
    pub fn view(self, view: &View, viewer: &'a mut Viewer) -> Result<ViewedScene<'a>, Error> {
        let Scene { hierarchy, transforms, extras, drawing, interpolation, .. } = self.scene();
        ViewedScene::new(
            Source { hierarchy, transforms, extras, drawing, interpolation },
            view,
            viewer,
        )
    }
}
