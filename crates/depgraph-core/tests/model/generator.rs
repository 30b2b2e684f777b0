//! Choosing calls. It looks at the interpreter's world, so that most of them make sense.

use crate::program::{Call, Change, Id, Op, SCENE, Spawn, Use, is_external};
use crate::random::Random;
use crate::world::{Kind, Node, World};

pub struct Generator {
    pub random: Random,
    last_id: Id,
    /// Every node and atom that was ever asked for, as a source of stale handles.
    old_nodes: Vec<Id>,
    old_atoms: Vec<Id>,
    /// What the present caller has asked for in this frame. No other node can know those handles.
    own_nodes: Vec<Id>,
    own_atoms: Vec<Id>,
    /// What the scripts may add in this frame. Until they do, there is no handle for others to name.
    promised_nodes: Vec<Id>,
    promised_atoms: Vec<Id>,
    sender: Option<Id>,
    /// Each program has its own chances, so that some are dense in one feature and lack another.
    grouped: usize,
    on_change: usize,
    costly: usize,
    scenic: usize,
    talkative: usize,
}

/// An id that never gets a handle.
const NULL: Id = 2;

impl Generator {
    pub fn new(seed: u64) -> Self {
        let mut random = Random::new(&[seed]);
        Self {
            grouped: random.one_of([0, 30, 60, 80]),
            on_change: random.one_of([20, 60, 90]),
            costly: random.one_of([0, 30, 70]),
            scenic: random.one_of([0, 10, 35]),
            talkative: random.one_of([3, 15, 40]),
            random,
            last_id: NULL,
            old_nodes: Vec::new(),
            old_atoms: Vec::new(),
            own_nodes: Vec::new(),
            own_atoms: Vec::new(),
            promised_nodes: Vec::new(),
            promised_atoms: Vec::new(),
            sender: None,
        }
    }

    /// A call that builds the graph up.
    pub fn growth(&mut self, world: &World) -> Call {
        Call::Edit(match self.random.below(10) {
            _ if world.atoms.len() < 3 => Op::Atom(self.new_atom(None)),
            0..7 => self.creation(world),
            _ => self.op(world),
        })
    }

    /// A call between frames, or between pulls.
    pub fn interlude(&mut self, world: &World, is_in_frame: bool) -> Call {
        match self.random.below(20) {
            0 => Call::Compact,
            1 if !is_in_frame => Call::Unneeded(self.targets(world)),
            2..5 => Call::Set(self.datum(world), self.random.below(3) as u64),
            5..8 => Call::Edit(Op::One(self.mark(world))),
            _ => Call::Edit(self.op(world)),
        }
    }

    pub fn targets(&mut self, world: &World) -> Vec<Id> {
        (0..self.random.one_of([0, 1, 1, 1, 2, 3])).map(|_| self.node(world)).collect()
    }

    /// What comes just before a frame: time for the fixed steps, and the nodes' scripts.
    pub fn preparation(&mut self, world: &World) -> Vec<Call> {
        let mut calls = Vec::new();
        for step in world.ids(|_, node| node.kind == Kind::FixedStep) {
            calls.push(Call::Edit(Op::One(Change::Advance(step, self.random.below(14) as u64))));
        }
        self.old_nodes.append(&mut self.promised_nodes);
        self.old_atoms.append(&mut self.promised_atoms);
        self.old_nodes.append(&mut self.own_nodes);
        self.old_atoms.append(&mut self.own_atoms);
        for sender in world.ids(|_, node| node.kind == Kind::Plain) {
            self.sender = Some(sender);
            for nth in 0..if world.home(sender).is_some() { 3 } else { 1 } {
                if self.random.percent(self.talkative) {
                    self.script(world, sender, nth, &mut calls);
                }
            }
            self.promised_nodes.append(&mut self.own_nodes);
            self.promised_atoms.append(&mut self.own_atoms);
        }
        self.sender = None;
        calls
    }

    fn script(&mut self, world: &World, sender: Id, nth: u32, calls: &mut Vec<Call>) {
        for _ in 0..self.random.one_of([1, 1, 2, 4]) {
            let op = match self.random.below(20) {
                0 => Op::Nudge(self.random.below(9) as u64),
                1..7 => Op::One(self.mark(world)),
                _ => self.op(world),
            };
            // What a tick spawns may run in the next, and be gone before the frame ends.
            if let Op::Node(id, _) = op
                && self.random.percent(30)
            {
                calls.push(Call::Script(id, 0, Op::One(Change::Remove(id))));
            }
            calls.push(Call::Script(sender, nth, op));
        }
    }

    fn new_node(&mut self) -> Id {
        self.last_id += 1;
        self.own_nodes.push(self.last_id);
        self.last_id
    }

    fn new_atom(&mut self, like: Option<Id>) -> Id {
        let external = like.map_or_else(|| self.random.percent(30), is_external);
        self.last_id += if is_external(self.last_id + 1) == external { 1 } else { 2 };
        self.own_atoms.push(self.last_id);
        self.last_id
    }

    /// Mostly one that is `wanted`; now and then any, a stale one, or one that is still queued.
    fn node_where(&mut self, world: &World, wanted: impl Fn(Id, &Node) -> bool) -> Id {
        let mut fitting = world.ids(wanted);
        if let Some(sender) = self.sender {
            let is_near = match self.random.below(3) {
                0 => |world: &World, sender, id| {
                    world.outermost(id) == world.outermost(sender) && id != sender
                },
                1 => |world: &World, sender, id| {
                    let (from, to) = world.siblings(sender, id);
                    world.before(to).contains(&from)
                },
                _ => |world: &World, sender, id| world.step_around(id) == world.step_around(sender),
            };
            let near: Vec<_> =
                fitting.iter().copied().filter(|&id| is_near(world, sender, id)).collect();
            fitting = if near.is_empty() { fitting } else { near };
        }
        let choice = match self.random.below(100) {
            0..3 => self.random.pick(&self.old_nodes),
            3..15 => self.random.pick(&self.own_nodes),
            _ => None,
        };
        let any = self.random.pick(&world.ids(|_, _| true));
        choice.or(self.random.pick(&fitting)).or(any).unwrap_or(NULL)
    }

    fn node(&mut self, world: &World) -> Id {
        self.node_where(world, |_, _| true)
    }

    /// Mostly a node in the same group as `id`.
    fn neighbour(&mut self, world: &World, id: Id) -> Id {
        let home = world.nodes.get(&id).map(|node| node.home).filter(|_| self.random.percent(70));
        self.node_where(world, |other, node| {
            other != id && home.is_none_or(|home| home == node.home)
        })
    }

    fn atom(&mut self, world: &World) -> Id {
        let choice = match self.random.below(100) {
            0..2 => self.random.pick(&self.old_atoms),
            2..15 => self.random.pick(&self.own_atoms),
            _ => None,
        };
        let living: Vec<_> = world.atoms.keys().copied().filter(|&id| id != SCENE).collect();
        choice.or(self.random.pick(&living)).unwrap_or(NULL)
    }

    fn datum(&mut self, world: &World) -> Id {
        if self.random.percent(self.scenic) { SCENE } else { self.atom(world) }
    }

    fn declaration(&mut self, world: &World, in_loop: bool) -> (Id, Use) {
        let datum = self.datum(world);
        let is_previous = world.atoms.get(&datum).is_some_and(|atom| atom.previous_of.is_some());
        let how = match self.random.below(100) {
            _ if datum == SCENE => {
                self.random.one_of([Use::Read, Use::Read, Use::Write(0), Use::Write(1)])
            }
            0 => Use::Feedback,
            1..35 if in_loop => Use::Feedback,
            1..55 => Use::Read,
            1..97 if is_previous => Use::Read,
            _ => Use::Write(self.random.one_of([0, 0, 0, 1, -1])),
        };
        (datum, how)
    }

    fn spawn(&mut self, world: &World) -> Spawn {
        let has_groups = world.nodes.values().any(|node| node.kind != Kind::Plain);
        let joins = has_groups && self.random.percent(self.grouped);
        let group = joins.then(|| self.node_where(world, |_, node| node.kind != Kind::Plain));
        let in_loop = group.is_some_and(|id| world.nodes.contains_key(&id)) && world.is_loop(group);
        let inputs = if world.nodes.is_empty() { 0 } else { self.random.one_of([0, 0, 1, 1, 2]) };
        let is_near = |_, node: &Node| group.is_none() || node.home == group;
        Spawn {
            on_change: self.random.percent(self.on_change),
            pinned: self.random.percent(10),
            cost_us: if self.random.percent(self.costly) {
                50
            } else {
                self.random.one_of([0, 0, 3, 9])
            },
            group,
            inputs: (0..inputs).map(|_| self.node_where(world, is_near)).collect(),
            uses: (0..self.random.one_of([0, 1, 1, 2]))
                .map(|_| self.declaration(world, in_loop))
                .collect(),
        }
    }

    fn creation(&mut self, world: &World) -> Op {
        let limit = self.random.one_of([1, 2, 3, 4]);
        let steps = world.ids(|_, node| node.kind == Kind::FixedStep).len();
        match self.random.below(if self.grouped > 0 { 26 } else { 20 }) {
            0 => Op::Atom(self.new_atom(None)),
            1 | 2 => {
                let of = self.atom(world);
                Op::Previous { id: self.new_atom(Some(of)), of }
            }
            20 => Op::Loop { id: self.new_node(), limit },
            21 | 22 => {
                let on = self.node(world);
                let before = world.before(on);
                let node = self.node_where(world, |id, _| before.contains(&id));
                Op::CloseLoop { id: self.new_node(), node, on, limit }
            }
            23.. if steps == 0 || steps == 1 && self.random.percent(30) => Op::FixedStep {
                id: self.new_node(),
                period: self.random.one_of([3, 4, 7]),
                cap: limit,
            },
            _ => {
                let spawn = self.spawn(world);
                Op::Node(self.new_node(), spawn)
            }
        }
    }

    fn op(&mut self, world: &World) -> Op {
        match self.random.below(10) {
            0..3 if world.nodes.len() < 36 => self.creation(world),
            3 => Op::Batch((0..self.random.below(5)).map(|_| self.change(world)).collect()),
            4 if self.random.percent(30) => {
                let (id, on) = self.edge(world, |node| &node.inputs);
                Op::Batch(vec![Change::Depend(on, id), Change::Undepend(id, on)])
            }
            _ => Op::One(self.change(world)),
        }
    }

    /// Mostly an edge that is there.
    fn edge(&mut self, world: &World, list: fn(&Node) -> &Vec<Id>) -> (Id, Id) {
        let id = self.node_where(world, |_, node| !list(node).is_empty());
        let on = world.nodes.get(&id).and_then(|node| self.random.pick(list(node)));
        (id, on.unwrap_or_else(|| self.node(world)))
    }

    fn mark(&mut self, world: &World) -> Change {
        let is_step = |_, node: &Node| node.kind == Kind::FixedStep;
        let is_locked = |_, node: &Node| node.locks > 0;
        match self.random.below(16) {
            0 | 1 => Change::Lock(self.node(world)),
            2 => Change::Lock(self.node_where(world, is_locked)),
            3..8 => Change::Unlock(self.node_where(world, is_locked)),
            8 | 9 if self.grouped > 0 => {
                Change::Advance(self.node_where(world, is_step), self.random.below(9) as u64)
            }
            10 if self.grouped > 0 => {
                Change::Replay(self.node_where(world, is_step), self.random.one_of([1, 2]))
            }
            _ => Change::MarkDirty(self.node(world)),
        }
    }

    fn change(&mut self, world: &World) -> Change {
        let id = self.node(world);
        match self.random.below(if self.grouped > 0 { 30 } else { 24 }) {
            0..4 => Change::Depend(id, self.neighbour(world, id)),
            4 => {
                let (id, on) = self.edge(world, |node| &node.inputs);
                Change::Depend(id, on)
            }
            5..8 => {
                let (id, on) = self.edge(world, |node| &node.inputs);
                Change::Undepend(id, on)
            }
            8 | 9 => {
                Change::SetCaller(id, self.random.percent(80).then(|| self.neighbour(world, id)))
            }
            10..14 => {
                let in_loop = world.nodes.get(&id).is_some_and(|node| world.is_loop(node.home));
                let (datum, how) = self.declaration(world, in_loop);
                Change::Declare(id, datum, how)
            }
            14 | 15 => {
                let id = self.node_where(world, |_, node| !node.uses.is_empty());
                let used = world.nodes.get(&id).and_then(|node| self.random.pick(&node.uses));
                let (datum, how) = used.unwrap_or_else(|| self.declaration(world, false));
                Change::Undeclare(id, datum, how)
            }
            16 => Change::Remove(id),
            17 | 18 => Change::Remove(self.node_where(world, |_, node| node.kind == Kind::Plain)),
            19 => Change::RemoveAtom(self.atom(world)),
            20..24 => self.mark(world),
            24..27 => Change::Join(id, self.node_where(world, |_, node| node.kind != Kind::Plain)),
            27 | 28 => {
                let id = self.node_where(world, |_, node| world.is_loop(node.home));
                Change::DependFeedback(id, self.neighbour(world, id))
            }
            _ => {
                let (id, on) = self.edge(world, |node| &node.feedback);
                Change::UndependFeedback(id, on)
            }
        }
    }
}
