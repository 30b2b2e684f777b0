//! Taking each step on the naive model and on a real graph, and comparing them.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use depgraph_core::{Attached, Graph, Node};
use depgraph_scene::{Error, ErrorKind, Scene, SceneNode, Transform};

use crate::cast::*;
use crate::fixture::{COSTLY, graph_on};
use crate::frames::Frame;
use crate::naive::{Edit, Naive};
use crate::real::{Log, Script, access, add_constraint, body, set};
use crate::tree::Item;

/// A target, or with none the rest, and then perhaps a write of the caller's.
pub type Pull = (Option<usize>, Option<(usize, Transform)>);

#[derive(Clone, Debug)]
pub enum Step {
    Edit(Edit),
    Spawn(Option<usize>, Transform),
    Write(usize, u8, Transform),
    SetState(usize, Option<u64>),
    /// Spawns and despawns many under a node, so that later nodes reuse their slots.
    Churn(usize),
    /// Cleans in one of the three ways, and compares every world.
    Clean(usize),
    Compact,
    Frame {
        ticks: u32,
        pulls: Vec<Pull>,
    },
}

pub struct Lockstep {
    pub naive: Naive,
    log: Log,
    graph: Graph,
    scene: Attached<Scene>,
    nodes: Vec<Node>,
    handles: Vec<SceneNode>,
    script: Arc<Mutex<Script>>,
}

impl Lockstep {
    pub fn new(workers: usize) -> Self {
        let (mut graph, (log, nodes, script)) = (graph_on(workers), Default::default());
        let scene = graph.attach("scene", Scene::new()).unwrap();
        graph.get_mut(scene).unwrap().set_delta_time(PERIOD.as_secs_f32()).unwrap();
        let handles = vec![SceneNode::default()];
        Self { naive: Naive::new(), log, graph, scene, nodes, handles, script }
    }

    pub fn take(&mut self, step: Step) {
        self.try_take(step).unwrap();
        let (scene, tree) = (self.graph.get_mut(self.scene).unwrap(), &self.naive.tree);
        assert_eq!(scene.len(), tree.living().len());
        for node in tree.living() {
            let local = floats_of_local(scene.local(self.handles[node]).unwrap(), LOCAL);
            assert_eq!(bits(local), bits(tree.read(node, LOCAL).unwrap()), "local {node}");
            let parent = tree.0[node].parent.map(|it| self.handles[it]);
            assert_eq!(scene.parent(self.handles[node]), Ok(parent));
        }
    }

    fn try_take(&mut self, step: Step) -> Result<(), Error> {
        let (naive, handles) = (&mut self.naive, &mut self.handles);
        let mut scene = self.graph.get_mut(self.scene)?;
        match step {
            Step::Spawn(parent, local) => {
                handles.push(scene.spawn(parent.map(|it| handles[it]), local)?);
                naive.tree.0.push(Item { is_alive: true, parent, local, state: None });
            }
            Step::Write(node, part, local) => {
                set(&mut scene, handles[node], part, local)?;
                naive.store(node, part, local);
                naive.wake(None, node, part);
            }
            Step::SetState(node, state) => {
                scene.set_user_state(handles[node], state)?;
                naive.tree.0[node].state = state;
            }
            Step::Churn(node) => {
                let junk = scene.spawn(Some(handles[node]), Transform::IDENTITY)?;
                (0..100)
                    .try_for_each(|_| scene.spawn(Some(junk), Transform::IDENTITY).map(drop))?;
                scene.despawn(junk)?;
            }
            Step::Clean(way) => {
                match way {
                    0 => _ = scene.checkpoint(),
                    1 => while !scene.clean_some(3) {},
                    _ => {}
                }
                for node in naive.tree.living().into_iter().rev() {
                    let world = scene.world(handles[node])?.to_cols_array();
                    assert_eq!(bits(world), bits(naive.tree.read(node, WORLD).unwrap()), "{node}");
                    assert_eq!(scene.state(handles[node])?.user_state, naive.tree.state(node));
                }
            }
            Step::Compact => {
                drop(scene);
                self.graph.compact()?;
            }
            Step::Edit(edit) => {
                drop(scene);
                let (expected, before) = (naive.apply_now(&edit), self.graph.order());
                let result = self.edit(&edit);
                assert_eq!(
                    result.clone().map_err(|it| it.kind()),
                    expected,
                    "{edit:?}: {result:?}"
                );
                assert!(result.is_ok() || self.graph.order() == before, "a refusal reordered");
            }
            Step::Frame { ticks, pulls } => {
                drop(scene);
                self.frame(ticks, &pulls)?;
            }
        }
        Ok(())
    }

    fn edit(&mut self, edit: &Edit) -> Result<(), Error> {
        let Self { graph, nodes, handles, .. } = self;
        let scene = self.scene;
        match *edit {
            Edit::Add(ref actor) => self.add(actor).map(|node| self.nodes.push(node)),
            Edit::Remove(id) => graph.remove(nodes[id]),
            Edit::Declare(id, used) => graph.declare(nodes[id], access(scene, used, handles)),
            Edit::Undeclare(id, used) => graph.undeclare(nodes[id], access(scene, used, handles)),
            Edit::SetSubject(id, node) => graph.set_subject(nodes[id], handles[node]),
            Edit::Join(id, group) => graph.join(nodes[id], nodes[group]),
            Edit::Restructure(Restructure::SetParent(node, parent, keep)) => {
                let parent = parent.map(|it| handles[it]);
                graph.get_mut(scene)?.set_parent_keeping(handles[node], parent, keep)
            }
            Edit::Restructure(Restructure::Despawn(node)) => {
                graph.get_mut(scene)?.despawn(handles[node])
            }
            Edit::Restructure(Restructure::Dissolve(node, keep)) => {
                graph.get_mut(scene)?.despawn_keeping_children(handles[node], keep)
            }
        }
    }

    fn add(&mut self, actor: &Actor) -> Result<Node, Error> {
        let (id, scene) = (self.nodes.len(), self.scene);
        let (name, group) = (id.to_string(), actor.group.map(|group| self.nodes[group]));
        match actor.role {
            Role::Step => return self.graph.add_fixed_step(&name, PERIOD, 4),
            Role::Loop => {
                let node = self.graph.add_loop(&name, LAPS)?;
                return group.map_or(Ok(()), |group| self.graph.join(node, group)).map(|()| node);
            }
            _ => {}
        }
        let builder =
            self.graph.node(&name).cost(if id % 4 == 0 { Duration::ZERO } else { COSTLY });
        let builder = group.into_iter().fold(builder, |builder, group| builder.group(group));
        let builder = match actor.role {
            Role::Constraint => return add_constraint(builder, scene, &actor.uses, &self.handles),
            Role::Early => builder.writes(scene),
            Role::Late => builder.writes_late(scene),
            Role::Reader => builder.reads(scene),
            _ if actor.on_change => builder.on_change(),
            _ => builder,
        };
        let accesses = actor.uses.iter().map(|&used| access(scene, used, &self.handles));
        accesses.fold(builder, |it, access| it.declare(access)).add(body(&self.script, scene, id))
    }

    /// The real order, checked against the rules.
    fn listed(&self) -> Vec<usize> {
        let parse = |line: &str| {
            let mut numbers = line.split_whitespace().map(|word| word.parse().unwrap());
            (numbers.next().unwrap(), numbers.next().unwrap())
        };
        let listed: Vec<_> = self.graph.order().to_string().lines().map(parse).collect();
        assert_eq!(listed.len(), self.naive.living().len());
        let level = |id| listed.iter().find(|it| it.1 == id).unwrap().0;
        for (a, b) in self.naive.groups().into_iter().flat_map(|group| self.naive.edges(group)) {
            assert!(level(a) < level(b), "{a} must run before {b}:\n{}", self.graph.order());
        }
        listed.into_iter().map(|it| it.1).collect()
    }

    /// Whether the frame keeps to what the promise of one computation a world needs.
    fn is_plain(&self, ticks: u32) -> bool {
        let is_plain = |actor: &Actor| {
            matches!(actor.role, Role::Parts | Role::Constraint | Role::Loop | Role::Step)
                && actor.uses.iter().all(|it| it.mode != Mode::Feedback && !actor.sees_into(it))
        };
        self.naive.living().into_iter().all(|id| is_plain(&self.naive.cast[id]))
            && (ticks <= 1 && !self.naive.anyone_reads_own_world())
    }

    fn frame(&mut self, ticks: u32, pulls: &[Pull]) -> Result<(), Error> {
        let is_counted = pulls.iter().all(|pull| pull.1.is_none()) && self.is_plain(ticks);
        let (listed, Self { naive, log, graph, nodes, handles, script, scene }) =
            (self.listed(), self);
        let computed = |graph: &mut Graph| {
            is_counted.then(|| graph.get_mut(*scene).unwrap().checkpoint().worlds_computed())
        };
        let before = computed(graph);
        naive.moved.clear();
        naive.buried.clear();
        *script.lock().unwrap() =
            Script { cast: naive.cast.clone(), handles: handles.clone(), log: log.clone() };

        let (settled, queued, refusals) = Default::default();
        let mut frame = Frame { naive, log, listed, ticks, settled, queued, refusals };
        let (mut problems, mut steps) = (Vec::new(), frame.naive.members(None));
        steps.retain(|&id| frame.naive.cast[id].role == Role::Step);
        graph.begin()?;
        for &(target, write) in pulls {
            // A constraint may have removed itself in a tick.
            let target = target.filter(|id| !frame.naive.removed.contains(id));
            let waiting: Vec<_> = steps.iter().filter(|id| !frame.settled.contains(id)).collect();
            frame.pull(target);
            for &step in waiting.into_iter().filter(|id| frame.settled.contains(id)) {
                graph.replay(nodes[step], ticks)?;
            }
            problems.extend(match target {
                Some(id) => graph.pull(&[nodes[id]]).err(),
                None => graph.pull_rest().err(),
            });
            if let Some((node, local)) = write.filter(|it| frame.naive.store(it.0, LOCAL, it.1)) {
                frame.naive.wake(None, node, LOCAL);
                graph.get_mut(*scene)?.set_local(handles[node], local)?;
            }
        }
        frame.carry_out_queued();
        problems.extend(graph.end().err());

        let kinds = problems.iter().flat_map(Error::problems).map(Error::kind);
        let sorted = |mut kinds: Vec<ErrorKind>| {
            kinds.sort_by_key(|&kind| kind as u8);
            kinds
        };
        assert_eq!(sorted(kinds.collect()), sorted(frame.refusals), "{problems:?}");
        let real = std::mem::take(&mut script.lock().unwrap().log);
        for id in 0..nodes.len() {
            assert_eq!(real.0.get(&id), log.0.get(&id), "the runs of {id}:\n{}", graph.order());
        }
        if let Some((before, after)) = before.zip(computed(graph)) {
            assert_eq!(after - before, naive.moved.len() as u64, "worlds computed");
            naive.met.extend(naive.moved.first().map(|_| "worlds counted"));
        }
        Ok(())
    }
}
