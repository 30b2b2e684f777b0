//! The naive scene: no flags, no slots, and every world by recursion.

use depgraph_scene::glam::Affine3A;
use depgraph_scene::{Scene, SceneNode, Transform};

use crate::cast::{LOCAL, ORIENTATION, PARENT, POSITION, WORLD, floats_of_local};
use crate::fixture::times;

/// A despawned node stays, since declarations of it still order their nodes.
#[derive(Clone, Default)]
pub struct Item {
    pub is_alive: bool,
    pub parent: Option<usize>,
    pub local: Transform,
    pub state: Option<u64>,
}

#[derive(Clone)]
pub struct Tree(pub Vec<Item>);

impl Tree {
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.0[node].parent)
    }

    pub fn is_within(&self, node: usize, root: usize) -> bool {
        self.lineage(node).any(|above| above == root)
    }

    pub fn living(&self) -> Vec<usize> {
        (0..self.0.len()).filter(|&node| self.0[node].is_alive).collect()
    }

    pub fn world(&self, node: Option<usize>) -> Affine3A {
        let item = node.map(|node| &self.0[node]);
        item.map_or(Affine3A::IDENTITY, |item| times(self.world(item.parent), item.local))
    }

    pub fn state(&self, node: usize) -> u64 {
        self.lineage(node).find_map(|node| self.0[node].state).unwrap_or(0)
    }

    pub fn read(&self, node: usize, part: u8) -> Option<Vec<f32>> {
        let item = Some(&self.0[node]).filter(|item| item.is_alive)?;
        let world = |node| self.world(node).to_cols_array();
        Some(match part {
            PARENT => world(item.parent).to_vec(),
            POSITION => world(Some(node))[9..].to_vec(),
            ORIENTATION => world(Some(node))[..9].to_vec(),
            WORLD => world(Some(node)).to_vec(),
            _ => floats_of_local(item.local, part & LOCAL),
        })
    }

    /// A new scene with no history, to do the arithmetic that named tests check.
    pub fn copy(&self) -> (Scene, Vec<SceneNode>) {
        let (mut scene, mut handles) = (Scene::new(), vec![SceneNode::default(); self.0.len()]);
        let mut nodes = self.living();
        nodes.sort_by_key(|&node| self.lineage(node).count());
        for node in nodes {
            let Item { parent, local, .. } = self.0[node];
            handles[node] = scene.spawn(parent.map(|parent| handles[parent]), local).unwrap();
        }
        (scene, handles)
    }
}
