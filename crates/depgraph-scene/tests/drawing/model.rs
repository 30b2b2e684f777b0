//! Random edits of state, origins and interpolation, against a naive draw list.
//!
//! Locals are whole steps along x, so that every sum is exact.

use depgraph_scene::glam::{DVec3, Vec3, Vec4};
use depgraph_scene::{
    Aabb, Frustum, Keep, Representation, Scene, SceneNode, View, Viewer, Visibility,
};

use crate::fixture::{Outcome, Random, at, seeds};

#[derive(Clone, Default)]
struct Item {
    node: SceneNode,
    parent: Option<SceneNode>,
    x: f32,
    origin: f64,
    is_interpolated: bool,
    past: Option<f32>,
    visibility: Visibility,
    layers: Option<u32>,
    user: Option<u64>,
    /// With a switch, it has two levels in case 0 and one in case 1.
    switch: Option<u32>,
    has_bounds: bool,
}

#[derive(Clone, Default)]
struct Naive(Vec<Item>);

/// Node, representation, layers, user state and place.
type Line = (u64, u64, u32, u64, f32);

impl Naive {
    fn lineage(&self, node: Option<SceneNode>) -> impl Iterator<Item = &Item> {
        let find = |node: Option<SceneNode>| self.0.iter().find(|item| Some(item.node) == node);
        std::iter::successors(find(node), move |item| find(item.parent))
    }

    fn is_within(&self, node: Option<SceneNode>, root: SceneNode) -> bool {
        self.lineage(node).any(|item| item.node == root)
    }

    fn place(&self, node: Option<SceneNode>, fraction: f32) -> f64 {
        let x = |item: &Item| item.past.map_or(item.x, |past| past + (item.x - past) * fraction);
        self.lineage(node).map(|item| f64::from(x(item)) + item.origin).sum()
    }

    fn draw(&self, item: &Item, view: &View) -> Option<Line> {
        let lineage = || self.lineage(Some(item.node));
        let visibility = lineage().map(|it| it.visibility).find(|&it| it != Visibility::Inherited);
        let layers = lineage().find_map(|it| it.layers).unwrap_or(1);
        let x = (self.place(Some(item.node), view.fraction) - view.origin.x) as f32;
        let id = match (item.switch?, x.abs()) {
            (0, ..=4.0) => 1,
            (0, ..=12.0) => 2,
            (1, _) => 3,
            _ => return None,
        };
        let is_drawn = visibility != Some(Visibility::Hidden)
            && layers & view.layers != 0
            && (!item.has_bounds || x > -3.0);
        let user = lineage().find_map(|it| it.user).unwrap_or(0);
        is_drawn.then_some((item.node.to_bits(), id, layers, user, x))
    }

    fn edit(&mut self, scene: &mut Scene, random: &mut Random) -> Outcome {
        let (before, x) = (self.clone(), random.below(9) as f32 - 4.0);
        let other = self.0.get(random.below(self.0.len() * 4 / 3 + 1)).map(|item| item.node);
        if self.0.len() < 8 {
            let node = scene.spawn(other, at(x))?;
            self.0.push(Item { node, parent: other, x, ..Item::default() });
            return Ok(());
        }
        let item = &mut self.0[random.below(8)];
        let node = item.node;
        match random.below(18) {
            0..3 => {
                scene.set_local(node, at(x))?;
                item.past = item.past.filter(|_| item.is_interpolated || item.x == x);
                item.x = x;
            }
            3 | 4 if other != item.parent && !before.is_within(other, node) => {
                let keep = random.pick(&[Keep::Local, Keep::World]);
                scene.set_parent_keeping(node, other, keep)?;
                let has_jumped = item.is_interpolated && item.past.is_none();
                (item.parent, item.origin, item.past) = (other, 0.0, None);
                if keep == Keep::World {
                    let origin = before.lineage(Some(node)).map(|it| it.origin).sum();
                    item.origin = if other.is_none() { origin } else { 0.0 };
                    let x = |at| {
                        (before.place(Some(node), at) - before.place(other, at) - item.origin)
                            as f32
                    };
                    let has_past = !has_jumped && (item.is_interpolated || x(0.0) != x(1.0));
                    (item.x, item.past) = (x(1.0), has_past.then_some(x(0.0)));
                }
            }
            5 if item.parent.is_none() => {
                scene.set_origin(node, DVec3::X * f64::from(x))?;
                item.past = item.past.map(|past| past + item.origin as f32 - x);
                item.origin = x.into();
            }
            6 => {
                let was_interpolated =
                    std::mem::replace(&mut item.is_interpolated, random.below(4) > 0);
                item.past = item.past.filter(|_| item.is_interpolated || !was_interpolated);
                scene.set_interpolated(node, item.is_interpolated)?;
            }
            7 => {
                scene.begin_tick();
                self.0.iter_mut().for_each(|it| it.past = it.is_interpolated.then_some(it.x));
            }
            8 => {
                scene.teleport(node)?;
                let inside = self.0.iter_mut().filter(|it| before.is_within(Some(it.node), node));
                inside.for_each(|item| item.past = None);
            }
            9 => {
                item.visibility =
                    random.pick(&[Visibility::Hidden, Visibility::Visible, Visibility::Inherited]);
                scene.set_visibility(node, item.visibility)?;
            }
            10 => {
                (item.layers, item.user) = (
                    random.pick(&[None, Some(2), Some(3)]),
                    random.pick(&[None, Some(7), Some(8)]),
                );
                scene.set_layers(node, item.layers)?;
                scene.set_user_state(node, item.user)?;
            }
            11..14 => {
                let [near, far, open] = [1, 2, 3].map(Representation::new);
                scene.set_representations(
                    node,
                    [far.up_to(12.0), open.in_case(1), near.up_to(4.0)],
                )?;
                scene.set_switch(node, *item.switch.insert(random.pick(&[0, 0, 1, 2])))?;
                item.has_bounds = random.below(2) == 0;
                let bounds = Aabb::new(Vec3::NEG_ONE, Vec3::ONE);
                scene.set_bounds(node, item.has_bounds.then_some(bounds))?;
            }
            14 if random.below(3) == 0 => {
                scene.despawn(node)?;
                self.0.retain(|item| !before.is_within(Some(item.node), node));
            }
            15 => {
                let junk = scene.spawn(Some(node), at(0.0))?;
                (0..40).try_for_each(|_| scene.spawn(Some(junk), at(0.0)).map(drop))?;
                scene.despawn(junk)?;
            }
            16 => _ = scene.clean_some(2),
            _ => {}
        }
        Ok(())
    }
}

#[test]
fn random_edits_give_the_naive_draw_list() -> Outcome {
    for seed in seeds(300) {
        let (mut scene, mut naive, mut viewer) = (Scene::new(), Naive::default(), Viewer::new());
        let (mut random, mut view) = (Random(seed), View::default());
        view.frustum = Some(Frustum::from_planes([Vec4::new(1.0, 0.0, 0.0, 1.9); 6])?);
        for _ in 0..50 {
            (0..=random.below(8)).try_for_each(|_| naive.edit(&mut scene, &mut random))?;
            view.fraction = random.pick(&[0.0, 0.25, 0.5, 1.0]);
            (view.origin.x, view.layers) = (random.pick(&[0.0, 2.0]), random.pick(&[!0, 1, 2]));
            let mut seen = scene.checkpoint().view(&view, &mut viewer)?;
            let lines = seen.cull().map(|it| {
                let (state, x) = (it.state, it.world.translation.x);
                (it.node.to_bits(), it.representation, state.layers, state.user_state, x)
            });
            let mut found: Vec<Line> = lines.collect();
            let mut expected: Vec<_> =
                naive.0.iter().flat_map(|it| naive.draw(it, &view)).collect();
            [&mut found, &mut expected].into_iter().for_each(|it| it.sort_by_key(|line| line.0));
            assert_eq!(found, expected, "DEPGRAPH_SEED={seed}");
        }
    }
    Ok(())
}
