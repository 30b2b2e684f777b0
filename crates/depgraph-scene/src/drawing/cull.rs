//! The draw list.

use glam::{Affine3A, Vec3};

use super::{Drawable, Representation, ViewedScene};
use crate::extras::State;
use crate::tree::SceneNode;

/// One thing to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Draw {
    /// The node.
    pub node: SceneNode,
    /// The id of the representation that its switch and its distance have chosen.
    pub representation: u64,
    /// What it has set or inherited.
    pub state: State,
    /// Its distance from the eye, for sorting.
    pub distance: f32,
    /// Its world in this view.
    pub world: Affine3A,
}

impl ViewedScene<'_> {
    /// The nodes that have a representation, are visible, and are in the view's layers and frustum.
    /// One whose world is not finite is left out.
    ///
    /// The same edits give the same order. It costs in proportion to the nodes with
    /// representations, whatever else the scene holds.
    pub fn cull(&mut self) -> impl Iterator<Item = Draw> {
        let drawables = self.scene.drawing.drawables.items();
        drawables.iter().filter_map(|(node, drawable)| self.draw(*node, drawable))
    }

    #[inline]
    fn draw(&mut self, node: SceneNode, drawable: &Drawable) -> Option<Draw> {
        let (extras, slot) = (self.scene.extras, self.scene.hierarchy.find(node)?);
        let state = extras.state(slot);
        if !state.is_visible || state.layers & self.view.layers == 0 {
            return None;
        }
        let world = self.world_at(slot).to_affine();
        let mut tests = self.view.frustum.iter().zip(extras.bounds(node));
        if tests.any(|(frustum, bounds)| !frustum.intersects(bounds.transformed(world)))
            || !world.is_finite()
        {
            return None;
        }
        let way = Vec3::from(world.translation) - self.view.eye;
        let (distance, levels) = (libm::sqrtf(way.dot(way)), drawable.levels());
        let representation = levels.get(self.level(node, levels, distance))?.id;
        Some(Draw { node, representation, state, distance, world })
    }

    /// Past the last level, the number of levels.
    #[inline]
    fn level(&mut self, node: SceneNode, levels: &[Representation], distance: f32) -> usize {
        let at = |factor: f32| levels.partition_point(|it| it.distance * factor < distance) as u32;
        let (plain, hysteresis) = (at(1.0), self.view.hysteresis);
        if hysteresis == 0.0 || levels.first().is_none_or(|first| first.distance.is_infinite()) {
            return plain as usize;
        }
        let level = self.last_level(node, plain);
        *level = (*level).clamp(at(1.0 + hysteresis), at(1.0 - hysteresis));
        *level as usize
    }
}
