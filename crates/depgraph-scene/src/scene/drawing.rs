//! Representations, interpolation and views.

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

    /// Makes a [`View`](crate::View) show a node between its local before the last tick and its
    /// present one, from the next tick on. Its descendants follow with no setting of their own.
    pub fn set_interpolated(
        &mut self,
        node: SceneNode,
        is_interpolated: bool,
    ) -> Result<(), Error> {
        self.slot(node).map(|_| self.drawing.set_interpolated(node, is_interpolated))
    }

    /// Whether it does.
    pub fn is_interpolated(&self, node: SceneNode) -> Result<bool, Error> {
        self.slot(node).map(|_| self.drawing.is_interpolated(node))
    }

    /// Notes the locals of the interpolated nodes. Call it before each tick of your own loop.
    pub fn begin_tick(&mut self) {
        self.drawing.begin_tick(&self.hierarchy, self.transforms.locals());
    }

    /// Shows a node and its descendants with no streak until the next tick, however their locals
    /// are set before or after this call. Reparenting does the same for the one node.
    pub fn teleport(&mut self, node: SceneNode) -> Result<(), Error> {
        self.hierarchy.tree().walk(self.slot(node)?, |slot| {
            self.drawing.cut_past(self.hierarchy.node(slot));
            true
        });
        self.edits += 1;
        Ok(())
    }
}

impl<'a> CleanScene<'a> {
    /// The scene as `view` shows it. Keep one `viewer` for each camera.
    pub fn view(self, view: &View, viewer: &'a mut Viewer) -> Result<ViewedScene<'a>, Error> {
        let Scene { hierarchy, transforms, extras, drawing, .. } = self.scene();
        ViewedScene::new(Source { hierarchy, transforms, extras, drawing }, view, viewer)
    }
}
