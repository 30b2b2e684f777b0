//! A graph with a scene, and short ways to move and watch its nodes.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use depgraph_core::{Attached, Context, Graph, Node, NodeBuilder};
use depgraph_scene::glam::{Affine3A, Vec3};
use depgraph_scene::{Error, Scene, SceneGuard, SceneNode, SceneParts, Transform};

use crate::fixture::{COSTLY, Outcome, at, on_any_workers};

pub const TICK: Duration = Duration::from_millis(10);

pub struct Rig {
    pub graph: Graph,
    pub scene: Attached<Scene>,
    /// Where new nodes go.
    pub group: Option<Node>,
}

/// What a node has seen, one value a run.
#[derive(Clone, Default)]
pub struct Seen(Arc<Mutex<Vec<f32>>>);

impl Seen {
    pub fn push(&self, value: f32) {
        self.0.lock().unwrap().push(value);
    }

    pub fn take(&self) -> Vec<f32> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

pub fn rigged(test: impl Fn(&mut Rig, Attached<Scene>) -> Outcome) {
    on_any_workers(|graph, scene| test(&mut Rig { graph, scene, group: None }, scene));
}

#[track_caller]
pub fn assert_near(found: impl Into<Vec3>, expected: Vec3) {
    let found = found.into();
    assert!(found.abs_diff_eq(expected, 1e-3), "{found} is not {expected}");
}

impl Rig {
    pub fn new() -> Self {
        let mut graph = Graph::new();
        Self { scene: graph.attach("world", Scene::new()).unwrap(), graph, group: None }
    }

    pub fn edit(&mut self) -> SceneGuard<'_> {
        self.graph.get_mut(self.scene).unwrap()
    }

    pub fn spawn(&mut self, parent: impl Into<Option<SceneNode>>, local: Transform) -> SceneNode {
        self.edit().spawn(parent.into(), local).unwrap()
    }

    pub fn roots<const N: usize>(&mut self, places: [f32; N]) -> [SceneNode; N] {
        places.map(|x| self.spawn(None, at(x)))
    }

    pub fn world(&mut self, node: SceneNode) -> Affine3A {
        self.edit().world(node).unwrap()
    }

    pub fn x(&mut self, node: SceneNode) -> f32 {
        self.world(node).translation.x
    }

    pub fn node(&mut self, name: &str) -> NodeBuilder<'_> {
        let builder = self.graph.node(name).cost(COSTLY);
        self.group.into_iter().fold(builder, NodeBuilder::group)
    }

    /// Adds a fixed step, and makes it the group of new nodes.
    pub fn enter_step(&mut self) -> Node {
        *self.group.insert(self.graph.add_fixed_step("physics", TICK, 8).unwrap())
    }

    /// Moves a node along x in each run.
    pub fn drive(&mut self, name: &str, node: SceneNode, by: f32) -> Result<Node, Error> {
        let scene = self.scene;
        self.node(name).writes(scene.translation(node)).add(move |f| {
            let parts = f.parts(scene);
            parts.set_translation(node, parts.translation(node).unwrap() + Vec3::X * by).unwrap();
        })
    }

    /// An on-change reader of a node's position along x.
    pub fn watch(&mut self, name: &str, node: SceneNode) -> Result<Seen, Error> {
        let (scene, seen) = (self.scene, Seen::default());
        let log = seen.clone();
        let body = move |f: &mut Context<'_>| {
            log.push(f.parts(scene).position(node).map_or(-1.0, |position| position.x))
        };
        self.node(name).on_change().reads(scene.position(node)).add(body).map(|_| seen)
    }
}

/// A body that acts in its first run only.
pub fn once(
    act: impl FnOnce(&mut Context<'_>) + Send + 'static,
) -> impl FnMut(&mut Context<'_>) + Send + 'static {
    let mut act = Some(act);
    move |f| act.take().into_iter().for_each(|act| act(f))
}
