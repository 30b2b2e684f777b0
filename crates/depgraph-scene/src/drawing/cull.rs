//! The draw list.

use depgraph_core::internal::ones;
use glam::{Affine3A, Vec3};

use super::{Drawable, Representation, ViewedScene};
use super::{index::Candidates, rough_test::RoughTest};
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
    /// The same edits give the same order. A scene that is culled again and again keeps an index of
    /// the nodes that stand still, so the cost follows what is in view and what moves.
    pub fn cull(&mut self) -> impl Iterator<Item = Draw> {
        self.find_candidates();
        self.rule_out_far_candidates();
        let drawables = self.scene.drawing.drawables.items();
        let (mut word, mut left) = (0, Candidates { possible: 0, certain: 0 });
        core::iter::from_fn(move || {
            loop {
                while left.possible == 0 {
                    left = *self.viewer.candidates.get(word)?;
                    word += 1;
                }
                let bit = left.possible.trailing_zeros() as usize;
                left.possible &= left.possible - 1;
                let (node, drawable) = drawables.get((word - 1) * 64 + bit)?;
                if let Some(draw) = self.draw(*node, drawable, left.certain >> bit & 1 != 0) {
                    return Some(draw);
                }
            }
        })
    }

    fn find_candidates(&mut self) {
        let (scene, found) = (self.scene, &mut self.viewer.candidates);
        found.clear();
        found.resize(scene.drawing.drawables.items().len().div_ceil(64), Candidates::ALL);
        let Some(frustum) = &self.view.frustum else { return };
        let is_narrowed = scene.drawing.index.with(|index| {
            index.update(scene);
            index.search(scene, frustum, self.view.origin, found)
        });
        // The index knows the scene's own worlds, and not those between two ticks.
        for (word, mask) in self.viewer.blended.stale().words().take_while(|_| is_narrowed) {
            let nodes = ones(mask).map(|bit| scene.hierarchy.nodes()[word * 64 + bit]);
            for place in nodes.filter_map(|node| scene.drawing.drawables.place(node)) {
                found[place / 64].possible |= 1 << (place % 64);
                found[place / 64].certain &= !(1 << (place % 64));
            }
        }
    }

    /// No branch here depends on what is in view, which is hard to predict.
    fn rule_out_far_candidates(&mut self) {
        let Some(test) = self.view.frustum.as_ref().map(RoughTest::new) else { return };
        for (word, drawables) in self.scene.drawing.drawables.items().chunks(64).enumerate() {
            let (Candidates { possible, certain }, mut far) = (self.viewer.candidates[word], 0);
            for bit in ones(possible & !certain) {
                if let Some((node, drawable)) = drawables.get(bit)
                    && let Some(bounds) = self.scene.extras.bounds(*node)
                {
                    far |= u64::from(test.rules_out(bounds, &self.world_at(drawable.slot))) << bit;
                }
            }
            self.viewer.candidates[word].possible &= !far;
        }
    }

    #[inline(always)]
    fn draw(&mut self, node: SceneNode, drawable: &Drawable, is_in_view: bool) -> Option<Draw> {
        let (extras, slot) = (self.scene.extras, drawable.slot);
        let state = extras.state(slot);
        if !state.is_visible || state.layers & self.view.layers == 0 {
            return None;
        }
        let world = self.world_at(slot).to_affine();
        if !is_in_view {
            let mut tests = self.view.frustum.iter().zip(extras.bounds(node));
            if tests.any(|(frustum, bounds)| !frustum.intersects(bounds.transformed(world)))
                || !world.is_finite()
            {
                return None;
            }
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
