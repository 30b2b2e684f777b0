//! Random edits, checked against a naive recursive model in `f64`.

use std::collections::BTreeSet;

use depgraph_scene::glam::{Affine3A, DAffine3};
use depgraph_scene::{ErrorKind, Scene, SceneNode, Template, Tracker, Transform};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use proptest::{collection::vec, prelude::any};

use crate::fixture::{Outcome, Random};

struct Entry {
    handle: SceneNode,
    parent: Option<usize>,
    local: Transform,
    user: u64,
    /// When it got its parent, which orders it among its siblings.
    attached: usize,
}

/// What one tracker has yet to be told.
struct Reader {
    tracker: Tracker,
    changed: BTreeSet<usize>,
    despawned: Vec<SceneNode>,
}

#[derive(Default)]
struct Model {
    scene: Scene,
    entries: Vec<Entry>,
    alive: Vec<usize>,
    dead: SceneNode,
    stale: BTreeSet<usize>,
    readers: Vec<Reader>,
    clock: usize,
}

fn assert_close(actual: Affine3A, expected: DAffine3) {
    let size = expected.to_cols_array().iter().fold(1.0_f64, |size, value| size.max(value.abs()));
    assert!(actual.as_daffine3().abs_diff_eq(expected, 1e-4 * size), "{actual} is not {expected}");
}

impl Model {
    fn world(&self, id: usize) -> DAffine3 {
        let Entry { parent, local, .. } = self.entries[id];
        let own = DAffine3::from_scale_rotation_translation(
            local.scale.as_dvec3(),
            local.rotation.as_dquat().normalize(),
            local.translation.as_dvec3(),
        );
        parent.map_or(own, |parent| self.world(parent) * own)
    }

    fn ancestry(&self, id: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(id), |&id| self.entries[id].parent)
    }

    fn subtree(&self, root: usize) -> Vec<usize> {
        self.alive.iter().copied().filter(|&id| self.ancestry(id).any(|id| id == root)).collect()
    }

    fn handle(&self, id: Option<usize>) -> Option<SceneNode> {
        id.map(|id| self.entries[id].handle)
    }

    fn pick(&self, random: &mut Random) -> Option<usize> {
        self.alive.get(random.below(self.alive.len() * 9 / 8 + 1)).copied()
    }

    fn moved(&mut self, id: usize) {
        let subtree = self.subtree(id);
        self.readers.iter_mut().for_each(|reader| reader.changed.extend(&subtree));
        self.stale.extend(subtree);
    }

    fn add(&mut self, handle: SceneNode, parent: Option<usize>, local: Transform) {
        let id = self.entries.len();
        self.clock += 1;
        self.entries.push(Entry { handle, parent, local, user: 0, attached: self.clock });
        self.alive.push(id);
        self.stale.insert(id);
        self.readers.iter_mut().for_each(|reader| _ = reader.changed.insert(id));
    }

    fn step(&mut self, action: u8, random: &mut Random) -> Outcome {
        let (id, other, local) = (self.pick(random), self.pick(random), random.transform(0.1));
        match (action, id) {
            (0..3, _) | (_, None) => {
                let handle = self.scene.spawn(self.handle(other), local)?;
                self.add(handle, other, local);
            }
            (3, _) => self.instantiate(other, random)?,
            (4, Some(id)) => self.despawn(id)?,
            (5..8, Some(id)) => self.set_parent(id, other)?,
            (8..10, Some(id)) => self.write(&[Some(id)], false, random),
            (10, _) => self.write(&[id, other, self.pick(random), self.pick(random)], true, random),
            (11, Some(id)) => {
                self.entries[id].user = random.below(1000) as u64;
                self.scene.set_user(self.entries[id].handle, self.entries[id].user)?;
            }
            (12, Some(id)) => self.read(id)?,
            (13, Some(id)) => self.set_worlds(id, other, local)?,
            (14, _) => self.check(random)?,
            _ => {
                let changed = self.alive.iter().copied().collect();
                self.readers.push(Reader {
                    tracker: self.scene.track(),
                    changed,
                    despawned: vec![],
                });
                self.readers.drain(..self.readers.len().saturating_sub(3));
            }
        }
        Ok(())
    }

    fn instantiate(&mut self, under: Option<usize>, random: &mut Random) -> Outcome {
        let (count, first) = (random.below(40), self.entries.len());
        let nodes = (0..count).map(|i| (random.below(i + 1).checked_sub(1), random.transform(0.1)));
        let template = Template::new(nodes).unwrap();
        let handles = self.scene.instantiate(&template, self.handle(under))?;
        for (index, handle) in handles.into_iter().enumerate() {
            let parent = template.parents()[index].map(|parent| first + parent);
            self.add(handle, parent.or(under), template.locals()[index]);
        }
        Ok(())
    }

    fn despawn(&mut self, id: usize) -> Outcome {
        self.dead = self.entries[id].handle;
        self.scene.despawn(self.dead)?;
        for gone in self.subtree(id) {
            self.alive.retain(|&id| id != gone);
            self.stale.remove(&gone);
            for reader in &mut self.readers {
                reader.changed.remove(&gone);
                reader.despawned.push(self.entries[gone].handle);
            }
        }
        Ok(())
    }

    fn set_parent(&mut self, id: usize, parent: Option<usize>) -> Outcome {
        let result = self.scene.set_parent(self.entries[id].handle, self.handle(parent));
        if parent.is_some_and(|parent| self.ancestry(parent).any(|above| above == id)) {
            assert_eq!(result.unwrap_err().kind(), ErrorKind::Cycle);
            return Ok(());
        }
        if parent != self.entries[id].parent {
            self.clock += 1;
            (self.entries[id].parent, self.entries[id].attached) = (parent, self.clock);
            self.moved(id);
        }
        result
    }

    /// `None` stands for a bad handle.
    fn write(&mut self, ids: &[Option<usize>], in_bulk: bool, random: &mut Random) {
        let (part, mut items) = (random.below(4), Vec::new());
        for &id in ids {
            let new = random.transform(0.1);
            items.push((self.handle(id).unwrap_or(self.dead), new));
            let Some(id) = id else { continue };
            let local = &mut self.entries[id].local;
            match part {
                0 => local.translation = new.translation,
                1 => local.rotation = new.rotation,
                2 => local.scale = new.scale,
                _ => *local = new,
            }
            self.moved(id);
        }
        let (scene, (node, new), items) = (&mut self.scene, items[0], items.iter().copied());
        let result = match (in_bulk, part) {
            (false, 0) => scene.set_translation(node, new.translation),
            (false, 1) => scene.set_rotation(node, new.rotation),
            (false, 2) => scene.set_scale(node, new.scale),
            (false, _) => scene.set_local(node, new),
            (true, 0) => scene.set_translations(items.map(|(node, new)| (node, new.translation))),
            (true, 1) => scene.set_rotations(items.map(|(node, new)| (node, new.rotation))),
            (true, 2) => scene.set_scales(items.map(|(node, new)| (node, new.scale))),
            (true, _) => scene.set_locals(items),
        };
        assert_eq!(
            result.err().map(|error| error.kind()),
            ids.contains(&None).then_some(ErrorKind::Stale)
        );
    }

    fn read(&mut self, id: usize) -> Outcome {
        let (before, ancestry) = (self.scene.worlds_computed(), Vec::from_iter(self.ancestry(id)));
        assert_close(self.scene.world(self.entries[id].handle)?, self.world(id));
        let needed = ancestry.iter().filter(|id| self.stale.remove(id)).count();
        assert_eq!(self.scene.worlds_computed() - before, needed as u64);
        Ok(())
    }

    /// Asks for the worlds that two new locals would give, so that no shear is needed.
    fn set_worlds(&mut self, id: usize, other: Option<usize>, local: Transform) -> Outcome {
        let ids = [other.or(self.entries[id].parent).unwrap_or(id), id];
        ids.into_iter().for_each(|id| self.entries[id].local = local);
        let wanted = ids.map(|id| (self.entries[id].handle, self.world(id).as_affine3a()));
        assert_eq!(self.scene.set_worlds(wanted)?, 0);
        for (id, (handle, world)) in ids.into_iter().zip(wanted) {
            self.entries[id].local = self.scene.local(handle)?;
            assert_close(world, self.world(id));
            self.moved(id);
        }
        // How much it cleaned on the way is its own affair.
        self.scene.checkpoint();
        self.stale.clear();
        Ok(())
    }

    fn check(&mut self, random: &mut Random) -> Outcome {
        let before = self.scene.worlds_computed();
        assert_eq!(self.scene.as_clean().is_some(), self.stale.is_empty());
        for _ in 0..random.below(3) {
            let (budget, done) = (random.below(20), self.scene.worlds_computed() - before);
            let left = self.stale.len() - done as usize;
            assert_eq!(self.scene.clean_some(budget), budget >= left);
            assert_eq!(self.scene.worlds_computed() - before, done + budget.min(left) as u64);
        }
        self.scene.checkpoint();
        assert_eq!(
            self.scene.worlds_computed() - before,
            std::mem::take(&mut self.stale).len() as u64
        );

        let scene = self.scene.as_clean().unwrap();
        assert_eq!((scene.len(), scene.nodes().count()), (self.alive.len(), self.alive.len()));
        assert!(!scene.contains(self.dead));
        for id in self.alive.iter().copied().map(Some).chain([None]) {
            let children = self.alive.iter().map(|&child| &self.entries[child]);
            let mut children: Vec<_> = children.filter(|child| child.parent == id).collect();
            children.sort_by_key(|child| child.attached);
            assert!(scene.children(self.handle(id))?.eq(children.iter().map(|child| child.handle)));
        }
        for &id in &self.alive {
            let Entry { handle, parent, local, user, .. } = self.entries[id];
            assert_close(scene.world(handle)?, self.world(id));
            assert_eq!(scene.parent(handle)?, self.handle(parent));
            assert_eq!((scene.local(handle)?, scene.user(handle)?), (local, user));
        }
        for reader in self.readers.iter_mut().filter(|_| random.below(2) == 0) {
            let changes = scene.changes(&mut reader.tracker)?;
            let changed = std::mem::take(&mut reader.changed).into_iter();
            assert_eq!(
                sorted(changes.changed.iter().copied()),
                sorted(changed.map(|id| self.entries[id].handle))
            );
            assert_eq!(
                sorted(changes.despawned.iter().copied()),
                sorted(reader.despawned.drain(..))
            );
            for (index, &node) in changes.changed.iter().enumerate() {
                let parent = scene.parent(node)?;
                assert!(parent.is_none_or(|parent| !changes.changed[index..].contains(&parent)));
            }
        }
        Ok(())
    }
}

fn sorted(nodes: impl Iterator<Item = SceneNode>) -> Vec<u64> {
    let mut bits: Vec<_> = nodes.map(SceneNode::to_bits).collect();
    bits.sort_unstable();
    bits
}

#[test]
fn scene_agrees_with_a_naive_model_under_random_edits() {
    let config = Config {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let result = TestRunner::new(config).run(&vec((0..16_u8, any::<u64>()), 0..400), |steps| {
        let mut model = Model::default();
        for (action, seed) in steps {
            model.step(action, &mut Random(seed))?;
        }
        Ok(model.check(&mut Random(0))?)
    });
    result.unwrap();
}
