//! The same calls, made by the nodes of a real graph.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use depgraph_core::{Attached, Context, Graph, Node};
use depgraph_scene::glam::Affine3A;
use depgraph_scene::{Error, Follow, Scene, SceneNode, SceneParts, Transform, View, Viewer};

use crate::fixture::{COSTLY, Outcome, graph_on};
use crate::naive::{Call, Field};
use crate::script::{Actor, Director, FIRST_NODES, PERIOD, Role, Run};

#[derive(Default)]
struct Shared {
    /// By actor, the calls of the runs that it has yet to make.
    runs: BTreeMap<usize, VecDeque<Vec<Call>>>,
    actors: Vec<Node>,
    nodes: BTreeMap<usize, SceneNode>,
    constraints: BTreeMap<usize, Node>,
    drawn: BTreeMap<usize, Affine3A>,
}

pub struct Game {
    graph: Graph,
    stage: Stage,
}

#[derive(Clone)]
struct Stage {
    scene: Attached<Scene>,
    step: Node,
    shared: Arc<Mutex<Shared>>,
}

fn write(scene: &mut Scene, node: SceneNode, field: Field, local: Transform) -> Outcome {
    match field {
        Field::Translation => scene.set_translation(node, local.translation),
        Field::Rotation => scene.set_rotation(node, local.rotation),
        Field::All => scene.set_local(node, local),
    }
}

impl Stage {
    fn node(&self, index: usize) -> SceneNode {
        self.shared.lock().unwrap().nodes[&index]
    }

    fn constraint(&self, index: usize) -> Node {
        self.shared.lock().unwrap().constraints[&index]
    }

    fn spawn(&self, scene: &mut Scene, call: Call) -> Outcome {
        let Call::Spawn { node, parent, local, is_interpolated } = call else { panic!("{call:?}") };
        let handle = scene.spawn(parent.map(|it| self.node(it)), local)?;
        self.shared.lock().unwrap().nodes.insert(node, handle);
        scene.set_interpolated(handle, is_interpolated)
    }

    fn call(&self, f: &mut Context<'_>, actor: Actor, call: Call) -> Outcome {
        let (scene, is_direct) = (self.scene, matches!(actor.role, Role::Early | Role::Late));
        match call {
            Call::Spawn { .. } if is_direct => self.spawn(&mut f.get_mut(scene), call)?,
            Call::Spawn { node, parent, local, is_interpolated } => {
                let handle = f.queue(scene).spawn(parent.map(|it| self.node(it)), local)?;
                self.shared.lock().unwrap().nodes.insert(node, handle);
                if is_interpolated {
                    f.queue(scene).edit(move |scene| scene.set_interpolated(handle, true));
                }
            }
            Call::Despawn(node) if is_direct => f.get_mut(scene).despawn(self.node(node))?,
            Call::Despawn(node) => f.queue(scene).despawn(self.node(node)),
            Call::Reparent { node, parent, keep } => {
                let (node, parent) = (self.node(node), Some(self.node(parent)));
                match is_direct {
                    true => f.get_mut(scene).set_parent_keeping(node, parent, keep)?,
                    false => f.queue(scene).set_parent_keeping(node, parent, keep),
                }
            }
            Call::Teleport(node) if is_direct => f.get_mut(scene).teleport(self.node(node))?,
            Call::Teleport(node) => f.queue(scene).teleport(self.node(node)),
            Call::Write { node, field, local } => self.write(f, actor, node, field, local)?,
            Call::Follow { node, follow } => {
                let owner = follow.owner.map(|it| self.shared.lock().unwrap().actors[it]);
                let inputs = owner.into_iter().chain((!follow.is_in_step).then_some(self.step));
                let builder = inputs.fold(f.node("follow"), |it, input| it.depends_on(input));
                let subject = follow.subject.map(|it| self.node(it)).unwrap_or_default();
                let added = Follow::new(self.node(node), subject)
                    .offset(follow.offset)
                    .add(builder, scene)?;
                self.shared.lock().unwrap().constraints.insert(node, added);
            }
            Call::Retarget { node, subject } => {
                f.set_subject(
                    self.constraint(node),
                    subject.map(|it| self.node(it)).unwrap_or_default(),
                );
            }
            Call::Unfollow(node) => f.remove(self.constraint(node)),
            Call::Quit => f.remove(f.this()),
        }
        Ok(())
    }

    /// Each node writes at once where it may, and otherwise through the queue.
    fn write(
        &self,
        f: &mut Context<'_>,
        actor: Actor,
        index: usize,
        field: Field,
        local: Transform,
    ) -> Outcome {
        let (scene, node) = (self.scene, self.node(index));
        match actor.role {
            Role::Early | Role::Queueing | Role::Late => {
                write(&mut f.get_mut(scene), node, field, local)
            }
            Role::Parts
                if (actor.has_subtree || index < FIRST_NODES) && f.parts(scene).contains(node) =>
            {
                match field {
                    Field::Translation => f.parts(scene).set_translation(node, local.translation),
                    Field::Rotation => f.parts(scene).set_rotations([(node, local.rotation)]),
                    Field::All => f.parts(scene).set_local(node, local),
                }
            }
            _ => {
                f.queue(scene).edit(move |scene| write(scene, node, field, local));
                Ok(())
            }
        }
    }

    fn draw(&self, f: &Context<'_>, viewer: &mut Viewer) -> Outcome {
        let (scene, mut view, mut shared) =
            (f.get(self.scene), View::default(), self.shared.lock().unwrap());
        view.fraction = f.ticks(self.step)?.fraction;
        let seen = scene.view(&view, viewer)?;
        let living = shared.nodes.iter().filter(|it| scene.contains(*it.1));
        shared.drawn = living.map(|(&index, &node)| (index, seen.world(node).unwrap())).collect();
        Ok(())
    }
}

impl Game {
    pub fn new(director: &Director, workers: usize) -> Self {
        Self::try_new(director, graph_on(workers)).unwrap()
    }

    fn try_new(director: &Director, mut graph: Graph) -> Result<Self, Error> {
        let (step, scene) =
            (graph.add_fixed_step("step", PERIOD, 8)?, graph.attach("scene", Scene::new())?);
        let stage = Stage { scene, step, shared: Arc::default() };
        graph.get_mut(scene)?.set_fixed_step(Some(step))?;
        for &call in &director.first_calls {
            stage.spawn(&mut *graph.get_mut(scene)?, call)?;
        }
        let (own, mut viewer) = (stage.clone(), Viewer::new());
        let draw = graph
            .node("draw")
            .reads(scene)
            .depends_on(step)
            .try_add(move |f| Ok(own.draw(f, &mut viewer)?))?;
        for (id, &actor) in director.cast.iter().enumerate() {
            let reader = match actor.role == Role::Bystander && actor.is_in_step {
                true => graph.node("sense").group(step).reads(scene).add(|_| {})?,
                false => draw,
            };
            let builder = graph.node(&format!("{:?} {id}", actor.role)).cost(COSTLY);
            let builder = if actor.is_in_step { builder.group(step) } else { builder };
            let first = (actor.area..FIRST_NODES).step_by(FIRST_NODES / 3).map(|it| stage.node(it));
            let builder = match actor.role {
                Role::Early | Role::Queueing => builder.writes(scene),
                Role::Parts if actor.has_subtree => {
                    builder.writes(scene.subtree(stage.node(actor.area)))
                }
                Role::Parts => first.fold(builder, |it, node| it.writes(scene.local(node))),
                Role::Late => builder.writes_late(scene),
                Role::Bystander => builder.depends_on(reader),
            };
            let own = stage.clone();
            let node = builder.try_add(move |f| {
                let calls = own.shared.lock().unwrap().runs.entry(id).or_default().pop_front();
                calls
                    .ok_or("it ran too often")?
                    .into_iter()
                    .try_for_each(|it| own.call(f, actor, it))?;
                // Only the scene is to wake the followers.
                f.unchanged();
                Ok(())
            })?;
            stage.shared.lock().unwrap().actors.push(node);
            if !director.is_step_a_writer && !actor.is_in_step {
                match actor.role {
                    Role::Early | Role::Queueing => graph.depend(step, node)?,
                    _ => graph.depend(node, step)?,
                }
            }
        }
        Ok(Self { graph, stage })
    }

    pub fn frame(&mut self, time: Duration, runs: Vec<Run>) -> BTreeMap<usize, Affine3A> {
        for (id, calls) in runs {
            self.stage.shared.lock().unwrap().runs.entry(id).or_default().push_back(calls);
        }
        self.graph.advance(self.stage.step, time).and_then(|()| self.graph.run()).unwrap();
        let mut shared = self.stage.shared.lock().unwrap();
        assert!(shared.runs.values().all(VecDeque::is_empty), "left out: {:?}", shared.runs);
        std::mem::take(&mut shared.drawn)
    }
}
