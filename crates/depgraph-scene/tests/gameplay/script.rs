//! Makes up each frame's calls while it plays them on the naive scene.
//!
//! The scene is split into areas, each with one root. Users of parts keep to an area each, so
//! that they can run in parallel and still have one program order.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use depgraph_scene::glam::{DAffine3, Vec3};
use depgraph_scene::{Keep, Transform};

use crate::fixture::Random;
use crate::naive::{Call, Field, Follow, Naive};

pub const PERIOD: Duration = Duration::from_millis(20);
const AREAS: usize = 4;
/// The first nodes are the roots of the areas, then two children of each.
pub const FIRST_NODES: usize = 3 * AREAS;

/// In program order.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Role {
    Early,
    /// An early writer that queues what it can.
    Queueing,
    Parts,
    /// It keeps to the first area, which has no followers, as they would lag behind it.
    Late,
    /// It declares nothing, and runs after the readers.
    Bystander,
}

#[derive(Clone, Copy, Debug)]
pub struct Actor {
    pub role: Role,
    pub is_in_step: bool,
    pub area: usize,
    /// Whether a user of parts declares its area's subtree, or only the locals of its first nodes.
    pub has_subtree: bool,
    has_quit: bool,
}

/// An actor, and the calls of one of its runs.
pub type Run = (usize, Vec<Call>);

pub struct Director {
    pub cast: Vec<Actor>,
    pub first_calls: Vec<Call>,
    /// Which kinds of node have made which calls.
    pub met: BTreeSet<String>,
    /// If not, the step has only parts, and runs after the early writers outside.
    pub is_step_a_writer: bool,
    naive: Naive,
    areas: Vec<usize>,
    random: Random,
    time: Duration,
}

impl Director {
    pub fn new(seed: u64) -> Self {
        let (mut random, mut cast) = (Random(seed), Vec::new());
        let is_step_a_writer = random.below(3) > 0;
        let wholes = [Role::Early, Role::Queueing, Role::Late, Role::Bystander].map(|it| (it, 0));
        for is_in_step in [true, false] {
            for (role, area) in wholes.into_iter().chain((0..AREAS).map(|it| (Role::Parts, it))) {
                let is_cast = match (role, is_in_step) {
                    (Role::Early, true) => is_step_a_writer,
                    (Role::Parts, false)
                    | (Role::Queueing | Role::Late | Role::Bystander, true)
                        if !is_step_a_writer =>
                    {
                        false
                    }
                    _ => random.below(3) > 0,
                };
                let has_subtree = random.below(2) == 0;
                cast.extend(is_cast.then_some(Actor {
                    role,
                    is_in_step,
                    area,
                    has_subtree,
                    has_quit: false,
                }));
            }
        }
        let (first_calls, met, naive, areas, time) = Default::default();
        let mut director =
            Self { cast, first_calls, met, is_step_a_writer, naive, areas, random, time };
        for node in 0..FIRST_NODES {
            let call = director.spawn(node % AREAS, (node >= AREAS).then_some(node % AREAS));
            director.naive.call(call);
            director.first_calls.push(call);
        }
        director
    }

    /// The runs that this frame will have, and what it will draw.
    pub fn frame(&mut self, time: Duration) -> (Vec<Run>, BTreeMap<usize, DAffine3>) {
        let mut runs = Vec::new();
        if !self.is_step_a_writer {
            self.act(false, &[Role::Early, Role::Queueing], &mut runs);
        }
        self.time += time;
        while self.time >= PERIOD {
            self.time -= PERIOD;
            self.naive.begin_tick();
            self.act(true, &[Role::Early, Role::Queueing, Role::Parts], &mut runs);
            self.naive.follow(1.0);
            self.act(true, &[Role::Late], &mut runs);
            self.naive.bury();
            self.act(true, &[Role::Bystander], &mut runs);
            self.naive.bury();
            self.naive.follow(1.0);
            self.naive.end_tick();
        }
        if self.is_step_a_writer {
            self.act(false, &[Role::Early, Role::Queueing, Role::Parts], &mut runs);
        }
        let fraction = self.time.div_duration_f64(PERIOD);
        self.naive.follow(fraction);
        self.act(false, &[Role::Late], &mut runs);
        self.naive.bury();
        let drawn = self.naive.draw(fraction);
        self.act(false, &[Role::Bystander], &mut runs);
        self.naive.bury();
        (runs, drawn)
    }

    fn act(&mut self, is_in_step: bool, roles: &[Role], runs: &mut Vec<Run>) {
        for id in 0..self.cast.len() {
            let actor = self.cast[id];
            if actor.has_quit || actor.is_in_step != is_in_step || !roles.contains(&actor.role) {
                continue;
            }
            let mut calls = Vec::new();
            for _ in 0..self.random.below(7) {
                for call in self.calls(id).unwrap_or_default() {
                    let words = format!("{:?} {is_in_step} {call:?}", actor.role);
                    self.met.insert(words.split([' ', '(']).take(3).collect());
                    self.naive.call(call);
                    calls.push(call);
                }
            }
            runs.push((id, calls));
        }
    }

    fn local(&mut self) -> Transform {
        Transform {
            scale: Vec3::splat(0.8 + self.random.below(450_000) as f32 * 1e-6),
            ..self.random.transform(0.0)
        }
    }

    fn spawn(&mut self, area: usize, parent: Option<usize>) -> Call {
        self.areas.push(area);
        let (node, is_interpolated) = (self.areas.len() - 1, self.random.below(3) > 0);
        Call::Spawn { node, parent, local: self.local(), is_interpolated }
    }

    fn any(&mut self, area: usize, test: impl Fn(&Naive, usize) -> bool) -> Option<usize> {
        let mut nodes = self.naive.living();
        nodes.retain(|&node| self.areas[node] == area && test(&self.naive, node));
        (!nodes.is_empty()).then(|| self.random.pick(&nodes))
    }

    fn calls(&mut self, id: usize) -> Option<Vec<Call>> {
        let Actor { role, is_in_step, area, .. } = self.cast[id];
        let area =
            if matches!(role, Role::Parts | Role::Late) { area } else { self.random.below(AREAS) };
        let body = self.any(area, |naive, node| naive.is_within(node, area))?;
        let follows =
            move |naive: &Naive, node: usize| naive.items[node].follow.map(|it| it.is_in_step);
        let follower = self.any(area, |naive, node| follows(naive, node) == Some(is_in_step));
        let older = follower.unwrap_or(usize::MAX);
        let leader = self.any(area, |naive, node| {
            node < older && follows(naive, node).is_some_and(|it| it >= is_in_step)
        });
        let subject = leader.filter(|_| self.random.below(3) == 0).or(Some(body));
        // A tick that edits would carry out the deaths that were queued before it.
        let may_despawn = self.is_step_a_writer || is_in_step || role >= Role::Late;
        Some(match self.random.below(40) {
            0..5 => vec![self.spawn(area, Some(body))],
            5..8 if may_despawn && body != area => {
                vec![Call::Despawn(body); 1 + self.random.below(2)]
            }
            8 if may_despawn => vec![Call::Despawn(follower?)],
            9..17 => {
                let parent = self.any(area, |naive, it| {
                    naive.is_within(it, area) && !naive.is_within(it, body)
                })?;
                let keep = self.random.pick(&[Keep::Local, Keep::World, Keep::WorldWithoutShear]);
                vec![Call::Reparent { node: body, parent, keep }]
            }
            17..19 => vec![Call::Teleport(body)],
            19..22 if area > 0 => {
                let is_owner = |it: &Actor| {
                    (it.role, it.is_in_step, it.area, it.has_quit)
                        == (Role::Parts, is_in_step, area, false)
                };
                let (owner, offset) =
                    (self.cast.iter().position(is_owner), self.local().translation);
                let (node, follow) =
                    (self.areas.len(), Follow { subject, offset, is_in_step, owner });
                vec![self.spawn(area, None), Call::Follow { node, follow }]
            }
            22..25 => vec![Call::Retarget {
                node: follower?,
                subject: subject.filter(|_| self.random.below(4) > 0),
            }],
            25 => vec![Call::Unfollow(follower?); 1 + self.random.below(2)],
            26 if role == Role::Parts && self.random.below(8) == 0 => {
                self.cast[id].has_quit = true;
                vec![Call::Quit]
            }
            _ => {
                let field = self.random.pick(&[Field::Translation, Field::Rotation, Field::All]);
                vec![Call::Write { node: body, field, local: self.local() }]
            }
        })
    }
}
