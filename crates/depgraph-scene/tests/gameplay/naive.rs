//! The naive scene: each call takes effect at once, in double precision, and deaths come last.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use depgraph_scene::glam::{DAffine3, DQuat, DVec3, Vec3};
use depgraph_scene::{Keep, Transform};

/// A node is named by its index, and a constraint by that of its node.
#[derive(Clone, Copy, Debug)]
pub enum Call {
    Spawn {
        node: usize,
        parent: Option<usize>,
        local: Transform,
        is_interpolated: bool,
    },
    Despawn(usize),
    Reparent {
        node: usize,
        parent: usize,
        keep: Keep,
    },
    Write {
        node: usize,
        field: Field,
        local: Transform,
    },
    Teleport(usize),
    Follow {
        node: usize,
        follow: Follow,
    },
    Retarget {
        node: usize,
        subject: Option<usize>,
    },
    Unfollow(usize),
    /// The graph node removes itself.
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    Translation,
    Rotation,
    All,
}

#[derive(Clone, Copy, Debug)]
pub struct Follow {
    pub subject: Option<usize>,
    pub offset: Vec3,
    pub is_in_step: bool,
    /// The user of parts that may retarget or remove it, and on which it so depends.
    pub owner: Option<usize>,
}

/// Scales are even, so there is no shear.
#[derive(Clone, Copy)]
struct Local(DVec3, DQuat, f64);

impl Local {
    fn of(local: Transform) -> Self {
        Self(local.translation.as_dvec3(), local.rotation.as_dquat(), local.scale.x.into())
    }

    fn under(parent: DAffine3, world: DAffine3) -> Self {
        let (scale, rotation, translation) =
            (parent.inverse() * world).to_scale_rotation_translation();
        Self(translation, rotation.normalize(), scale.x)
    }

    fn set(&mut self, field: Field, new: Self) {
        match field {
            Field::Translation => self.0 = new.0,
            Field::Rotation => self.1 = new.1,
            Field::All => *self = new,
        }
    }
}

pub struct Item {
    pub is_alive: bool,
    pub parent: Option<usize>,
    pub follow: Option<Follow>,
    is_interpolated: bool,
    now: Local,
    /// Where it is drawn at the fraction 0, unless it has jumped.
    before: Option<Local>,
}

#[derive(Default)]
pub struct Naive {
    pub items: Vec<Item>,
    dying: Vec<usize>,
    /// The nodes whose followers have yet to jump after them.
    jumped: BTreeSet<usize>,
    is_ticking: bool,
}

impl Naive {
    pub fn living(&self) -> Vec<usize> {
        (0..self.items.len()).filter(|&node| self.items[node].is_alive).collect()
    }

    pub fn is_within(&self, node: usize, root: usize) -> bool {
        std::iter::successors(Some(node), |&it| self.items[it].parent).any(|it| it == root)
    }

    fn subtree(&self, root: usize) -> Vec<usize> {
        self.living().into_iter().filter(|&node| self.is_within(node, root)).collect()
    }

    fn world(&self, node: usize, fraction: f64) -> DAffine3 {
        let Item { parent, now, before, .. } = self.items[node];
        let from = before.unwrap_or(now);
        let local = DAffine3::from_scale_rotation_translation(
            DVec3::splat(from.2 + (now.2 - from.2) * fraction),
            from.1.lerp(now.1, fraction),
            from.0.lerp(now.0, fraction),
        );
        parent.map_or(local, |parent| self.world(parent, fraction) * local)
    }

    pub fn draw(&self, fraction: f64) -> BTreeMap<usize, DAffine3> {
        self.living().into_iter().map(|node| (node, self.world(node, fraction))).collect()
    }

    /// Only what a tick does to an interpolated node is blended.
    fn write(&mut self, node: usize, field: Field, local: Local) {
        let item = &mut self.items[node];
        item.now.set(field, local);
        if !(self.is_ticking && item.is_interpolated) {
            item.before.iter_mut().for_each(|before| before.set(field, local));
        }
    }

    fn cut(&mut self, root: usize) {
        self.subtree(root).into_iter().for_each(|node| self.items[node].before = None);
    }

    pub fn call(&mut self, call: Call) {
        match call {
            Call::Spawn { parent, local, is_interpolated, .. } => self.items.push(Item {
                is_alive: true,
                parent,
                follow: None,
                is_interpolated,
                now: Local::of(local),
                before: None,
            }),
            Call::Despawn(node) => self.dying.push(node),
            Call::Reparent { node, parent, .. } if self.items[node].parent == Some(parent) => {}
            Call::Reparent { node, parent, keep: Keep::Local } => {
                (self.items[node].parent, self.items[node].before) = (Some(parent), None);
                self.jumped.insert(node);
            }
            Call::Reparent { node, parent, .. } => {
                let [before, now] =
                    [0.0, 1.0].map(|at| Local::under(self.world(parent, at), self.world(node, at)));
                let item = &mut self.items[node];
                let has_jumped = item.is_interpolated && item.before.is_none();
                (item.parent, item.now, item.before) =
                    (Some(parent), now, (!has_jumped).then_some(before));
            }
            Call::Write { node, field, local } => self.write(node, field, Local::of(local)),
            Call::Teleport(node) => {
                self.cut(node);
                self.jumped.insert(node);
            }
            Call::Follow { node, follow } => self.items[node].follow = Some(follow),
            Call::Retarget { node, subject } => {
                self.items[node].follow.as_mut().unwrap().subject = subject
            }
            Call::Unfollow(node) => self.items[node].follow = None,
            Call::Quit => {}
        }
    }

    /// The followers in or outside the step, each after its subject, with that and the offset.
    fn followers(&self, is_in_step: bool) -> Vec<(usize, usize, DVec3)> {
        let ends = |node: usize| {
            let follow = self.items[node].follow.filter(|it| it.is_in_step == is_in_step)?;
            Some((
                node,
                follow.subject.filter(|&it| self.items[it].is_alive)?,
                follow.offset.as_dvec3(),
            ))
        };
        self.living().into_iter().filter_map(ends).collect()
    }

    pub fn follow(&mut self, fraction: f64) {
        for (node, subject, offset) in self.followers(self.is_ticking) {
            let goal = self.world(subject, fraction).translation + offset;
            self.write(node, Field::Translation, Local(goal, DQuat::IDENTITY, 1.0));
        }
    }

    pub fn bury(&mut self) {
        for root in take(&mut self.dying) {
            self.subtree(root).into_iter().for_each(|node| self.items[node].is_alive = false);
        }
    }

    pub fn begin_tick(&mut self) {
        self.is_ticking = true;
        self.items
            .iter_mut()
            .for_each(|item| item.before = item.is_interpolated.then_some(item.now));
    }

    pub fn end_tick(&mut self) {
        for root in take(&mut self.jumped) {
            let mut jumped = self.subtree(root);
            for (node, subject, _) in self.followers(true) {
                if jumped.contains(&subject) {
                    let Item { now, before, .. } = &mut self.items[node];
                    before.iter_mut().for_each(|before| before.0 = now.0);
                    jumped.push(node);
                    self.cut(root);
                }
            }
        }
        self.is_ticking = false;
    }
}
