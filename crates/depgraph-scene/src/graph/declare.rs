//! The parts that a node can declare.

use depgraph_core::{Attached, Item, Part};

use crate::scene::Scene;
use crate::transforms::Fields;
use crate::tree::SceneNode;

pub trait Sealed: Into<Attached<Scene>> {}

impl Sealed for Attached<Scene> {}

pub(crate) fn part(scene: impl Sealed, node: SceneNode, fields: Fields) -> Part<Scene> {
    Part::new(scene.into(), node.into(), fields.bits())
}

/// The parts of an attached scene, for a node to declare and then use through a
/// [`PartsGuard`](crate::PartsGuard).
///
/// A reader runs after whatever moves what it reads, whichever ancestor that moves, and this stays
/// true across reparenting. Declaring costs in proportion to the scene node's depth.
///
/// ```
/// use depgraph_core::Graph;
/// use depgraph_scene::{Scene, SceneParts, Transform, glam::Vec3};
///
/// let mut graph = Graph::new();
/// let scene = graph.attach("scene", Scene::new())?;
/// let tank = graph.get_mut(scene)?.spawn(None, Transform::IDENTITY)?;
/// let turret = graph.get_mut(scene)?.spawn(Some(tank), Transform::from_translation(Vec3::Y))?;
///
/// graph.node("watch").reads(scene.position(turret)).add(move |f| {
///     assert_eq!(f.parts(scene).position(turret), Ok(Vec3::new(5.0, 1.0, 0.0)));
/// })?;
/// graph.node("drive").writes(scene.translation(tank)).add(move |f| {
///     f.parts(scene).set_translation(tank, Vec3::X * 5.0).unwrap();
/// })?;
/// graph.run()?;
/// # Ok::<(), depgraph_core::Error>(())
/// ```
pub trait SceneParts: Sealed {
    /// A node's local translation, to read or write.
    fn translation(self, node: SceneNode) -> Part<Scene> {
        part(self, node, Fields::TRANSLATION)
    }

    /// A node's local rotation, to read or write.
    fn rotation(self, node: SceneNode) -> Part<Scene> {
        part(self, node, Fields::ROTATION)
    }

    /// A node's local scale, to read or write.
    fn scale(self, node: SceneNode) -> Part<Scene> {
        part(self, node, Fields::SCALE)
    }

    /// All three, to read or write.
    fn local(self, node: SceneNode) -> Part<Scene> {
        part(self, node, Fields::OWN)
    }

    /// The locals of a node and all its descendants, to write. A writer that also reads the
    /// node's parent's world can read every world in the subtree.
    fn subtree(self, node: SceneNode) -> Part<Scene> {
        part(self, node, Fields::OWN | Fields::BELOW)
    }

    /// The world of a node's parent, whichever that is, to read.
    fn parent_world(self, node: SceneNode) -> Part<Scene> {
        part(self, node, Fields::INHERITED)
    }

    /// The parent's world and the node's own translation, to read.
    fn position(self, node: SceneNode) -> Part<Scene> {
        part(self, node, Fields::POSITION)
    }

    /// The parent's world and the node's own rotation and scale, to read.
    fn orientation(self, node: SceneNode) -> Part<Scene> {
        part(self, node, Fields::ORIENTATION)
    }

    /// A node's whole world, to read.
    fn world(self, node: SceneNode) -> Part<Scene> {
        part(self, node, Fields::WORLD)
    }
}

impl SceneParts for Attached<Scene> {}

impl From<SceneNode> for Item {
    fn from(node: SceneNode) -> Self {
        Self(node.to_bits())
    }
}
