//! A program's nodes in a real graph.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use depgraph_core::{Access, Attached, Context, Node, NodeBuilder};
use depgraph_scene::glam::Vec3;
use depgraph_scene::{CopyFrom, Error, Follow, LookAt, Scene, SceneNode, SceneParts, Transform};

use crate::cast::*;

/// The result of each run of each node.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Log(pub BTreeMap<usize, Vec<u64>>);

impl Log {
    pub fn seed(&mut self, id: usize) -> u64 {
        (id << 32 | self.0.entry(id).or_default().len()) as u64
    }

    pub fn push(&mut self, id: usize, result: u64) {
        self.0.entry(id).or_default().push(result);
    }
}

#[derive(Default)]
pub struct Script {
    pub cast: Vec<Actor>,
    pub handles: Vec<SceneNode>,
    pub log: Log,
}

pub fn access(scene: Attached<Scene>, used: Use, handles: &[SceneNode]) -> Access {
    let part = match used.part {
        TRANSLATION => SceneParts::translation,
        ROTATION => SceneParts::rotation,
        SCALE => SceneParts::scale,
        LOCAL => SceneParts::local,
        SUBTREE => SceneParts::subtree,
        PARENT => SceneParts::parent_world,
        POSITION => SceneParts::position,
        ORIENTATION => SceneParts::orientation,
        _ => SceneParts::world,
    }(scene, handles[used.node]);
    match used.mode {
        Mode::Write(priority) => part.write_at(priority),
        Mode::Read => part.read(),
        Mode::Subject => part.subject(),
        Mode::Feedback => part.feedback(),
    }
}

pub fn add_constraint(
    builder: NodeBuilder<'_>,
    scene: Attached<Scene>,
    uses: &[Use],
    handles: &[SceneNode],
) -> Result<Node, Error> {
    let (node, subject) = (handles[uses[0].node], handles[uses[1].node]);
    let (follow, priority) = (Follow::new(node, subject), uses[0].priority().unwrap());
    let copy = match (uses[0].part, uses[1].part) {
        (TRANSLATION, POSITION) => {
            return follow.offset(Vec3::Y).priority(priority).add(builder, scene);
        }
        (TRANSLATION, _) => {
            // It runs every frame, but keeps nothing from one run to the next.
            let follow = follow.local_offset(Vec3::Z).max_speed(1e30);
            return follow.priority(priority).add(builder, scene);
        }
        (ROTATION, POSITION) => {
            return LookAt::new(node, subject).priority(priority).add(builder, scene);
        }
        (ROTATION, _) => CopyFrom::rotation,
        (SCALE, _) => CopyFrom::scale,
        _ => CopyFrom::world,
    };
    copy(node, subject).priority(priority).add(builder, scene)
}

pub fn body(
    script: &Arc<Mutex<Script>>,
    scene: Attached<Scene>,
    id: usize,
) -> impl FnMut(&mut Context<'_>) + Send + use<> {
    let script = Arc::clone(script);
    move |f| {
        let mut locked = script.lock().unwrap();
        let (actor, handles) = (locked.cast[id].clone(), locked.handles.clone());
        let seed = locked.log.seed(id);
        drop(locked);
        let result = perform(&actor, seed, &mut Running { f, scene, role: actor.role, handles });
        script.lock().unwrap().log.push(id, result);
    }
}

pub fn set(scene: &mut Scene, node: SceneNode, part: u8, local: Transform) -> Result<(), Error> {
    match part {
        TRANSLATION => scene.set_translations([(node, local.translation)]),
        ROTATION => scene.set_rotation(node, local.rotation),
        SCALE => scene.set_scale(node, local.scale),
        _ => scene.set_locals([(node, local)]),
    }
}

struct Running<'a, 'b> {
    f: &'a mut Context<'b>,
    scene: Attached<Scene>,
    role: Role,
    handles: Vec<SceneNode>,
}

impl Stage for Running<'_, '_> {
    fn nodes(&self) -> usize {
        self.handles.len()
    }

    fn is_within(&self, node: usize, root: usize) -> bool {
        let (parts, node) = (self.f.parts(self.scene), self.handles[node]);
        let mut lineage = std::iter::successors(Some(node), |&node| parts.parent(node).unwrap());
        parts.contains(node) && lineage.any(|above| above == self.handles[root])
    }

    fn read(&mut self, node: usize, part: u8) -> Option<Vec<f32>> {
        let (way, node) = (node % 3, self.handles[node]);
        if self.role == Role::Reader {
            return Some(self.f.get(self.scene).world(node).ok()?.to_cols_array().into());
        } else if self.role != Role::Parts {
            let mut scene = self.f.get_mut(self.scene);
            match way {
                0 => _ = scene.checkpoint(),
                1 => _ = scene.clean_some(2),
                _ => {}
            }
            return Some(scene.world(node).ok()?.to_cols_array().into());
        }
        let parts = self.f.parts(self.scene);
        let read = || {
            Ok::<Vec<f32>, Error>(match part {
                TRANSLATION => parts.translation(node)?.to_array().into(),
                ROTATION => parts.rotation(node)?.to_array().into(),
                SCALE => parts.scale(node)?.to_array().into(),
                LOCAL => floats_of_local(parts.local(node)?, LOCAL),
                PARENT => parts.parent_world(node)?.to_cols_array().into(),
                POSITION => parts.position(node)?.to_array().into(),
                ORIENTATION => parts.orientation(node)?.to_cols_array().into(),
                _ => parts.world(node)?.to_cols_array().into(),
            })
        };
        parts.contains(node).then(|| read().unwrap())
    }

    fn write(&mut self, node: usize, part: u8, local: Transform) {
        let node = self.handles[node];
        if self.role != Role::Parts {
            let mut scene = self.f.get_mut(self.scene);
            return assert_eq!(set(&mut scene, node, part, local).is_ok(), scene.contains(node));
        }
        let parts = self.f.parts(self.scene);
        let result = match part {
            TRANSLATION => parts.set_translation(node, local.translation),
            ROTATION => parts.set_rotation(node, local.rotation),
            SCALE => parts.set_scale(node, local.scale),
            _ => parts.set_local(node, local),
        };
        assert_eq!(result.is_ok(), parts.contains(node));
    }

    fn queue(&mut self, edit: Restructure) {
        let (queue, handles) = (self.f.queue(self.scene), &self.handles);
        match edit {
            Restructure::SetParent(node, parent, keep) => {
                queue.set_parent_keeping(handles[node], parent.map(|it| handles[it]), keep)
            }
            Restructure::Despawn(node) => queue.despawn(handles[node]),
            Restructure::Dissolve(node, keep) => {
                queue.despawn_keeping_children(handles[node], keep)
            }
        }
    }
}
