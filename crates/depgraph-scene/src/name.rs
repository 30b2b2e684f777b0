//! Names for scene nodes, which only messages use.

use alloc::{format, string::String, string::ToString};

use depgraph_core::Label;

use crate::{Error, Scene, SceneNode};

impl Scene {
    /// Gives a node a name for the audit's findings and for refusals. An empty one is none.
    pub fn set_name(&mut self, node: SceneNode, name: &str) -> Result<(), Error> {
        self.slot(node)
            .map(|_| self.features.names.set(node, (!name.is_empty()).then(|| name.into())))
    }

    /// That name.
    pub fn name(&self, node: SceneNode) -> Result<&str, Error> {
        self.slot(node).map(|_| self.features.names.get(node).map_or("", |name| name))
    }

    pub(crate) fn label(&self, slot: u32) -> String {
        let node = self.nodes[slot as usize];
        self.features
            .names
            .get(node)
            .map_or_else(|| format!("{node:?}"), |name| Label(name).to_string())
    }
}
