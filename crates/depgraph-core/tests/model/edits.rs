//! The rules of editing: try it on a copy, and keep the copy if it has no cycle.

use depgraph_core::ErrorKind::{self, Access, Cycle, Invalid, Missing, Stale};

use crate::program::{Change, Id, Op, Problem, SCENE, Use, stir};
use crate::world::{Atom, Clock, Home, Kind, Node, World};

fn require(holds: bool, otherwise: ErrorKind) -> Result<(), ErrorKind> {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn drop_one<T: PartialEq>(list: &mut Vec<T>, item: T) -> Result<(), ErrorKind> {
    list.remove(list.iter().position(|other| *other == item).ok_or(Missing)?);
    Ok(())
}

struct Draft {
    world: World,
    woken: Vec<Id>,
}

impl World {
    /// Returns the nodes that it marked or rewired. New nodes and loops go to `home` by default.
    pub fn apply(&mut self, op: &Op, home: Home) -> Result<Vec<Id>, Problem> {
        let mut draft = Draft { world: self.clone(), woken: Vec::new() };
        draft.stage(op, home)?;
        let Draft { mut world, mut woken } = draft;
        world.edges = world.derive_edges();
        if world.depths().is_none() {
            let edges = world.edges.iter().map(|edge| (edge.from, edge.to)).collect();
            return Err(Problem { kind: Cycle, node: op.created(), edges });
        }
        woken.retain(|id| world.nodes.contains_key(id));
        *self = world;
        Ok(woken)
    }
}

impl Draft {
    fn stage(&mut self, op: &Op, home: Home) -> Result<(), ErrorKind> {
        match *op {
            Op::Node(id, ref spawn) => {
                let (home, on_change) = (spawn.group.or(home), spawn.on_change);
                self.add(id, Node { home, on_change, ..Node::default() })?;
                spawn.inputs.iter().try_for_each(|&on| self.change(Change::Depend(id, on)))?;
                for &(datum, how) in &spawn.uses {
                    self.change(Change::Declare(id, datum, how))?;
                }
            }
            Op::Atom(id) => _ = self.world.atoms.insert(id, Atom::default()),
            Op::Previous { id, of } => {
                let value = self.world.atoms.get(&of).ok_or(Stale)?.value;
                self.world.atoms.insert(id, Atom { value, previous_of: Some(of), outdated: false });
            }
            Op::Loop { id, limit } => {
                self.add(id, Node { kind: Kind::Loop(limit), home, ..Node::default() })?;
            }
            Op::CloseLoop { id, node, on, limit } => {
                [node, on].into_iter().chain(home).try_for_each(|id| self.exists(id))?;
                let world = &self.world;
                let (a, b) = world.siblings(node, on);
                let is_between = |id, from, to| {
                    world.before(id).contains(&from) && world.before(to).contains(&id)
                };
                let members = world.ids(|id, _| {
                    id == a || id == b || is_between(id, a, b) || is_between(id, b, a)
                });
                let home = world.home(a);
                self.add(id, Node { kind: Kind::Loop(limit), home, ..Node::default() })?;
                members.into_iter().try_for_each(|member| self.join(member, id))?;
                self.change(Change::DependFeedback(node, on))?;
            }
            Op::FixedStep { id, period, cap } => {
                let clock = Clock { period, cap, ..Clock::default() };
                self.add(id, Node { kind: Kind::FixedStep, clock, ..Node::default() })?;
            }
            Op::One(change) => self.change(change)?,
            Op::Batch(ref changes) => changes.iter().try_for_each(|&change| self.change(change))?,
            Op::Nudge(by) => self.world.atom(SCENE).value = stir(self.world.atom(SCENE).value, by),
        }
        Ok(())
    }

    fn exists(&self, id: Id) -> Result<(), ErrorKind> {
        require(self.world.nodes.contains_key(&id), Stale)
    }

    fn is_group(&self, id: Id) -> Result<(), ErrorKind> {
        require(self.world.nodes.get(&id).ok_or(Stale)?.kind != Kind::Plain, Invalid)
    }

    fn add(&mut self, id: Id, node: Node) -> Result<(), ErrorKind> {
        node.home.map_or(Ok(()), |group| self.is_group(group))?;
        self.world.births += 1;
        self.world.nodes.insert(id, Node { born: self.world.births, due: true, ..node });
        Ok(())
    }

    /// A node that is about to be rewired, which makes it due.
    fn rewire(&mut self, id: Id) -> &mut Node {
        self.woken.push(id);
        self.world.node(id)
    }

    fn change(&mut self, change: Change) -> Result<(), ErrorKind> {
        let (id, other) = change.ends();
        match change {
            Change::RemoveAtom(_) => require(self.world.atoms.contains_key(&id), Stale)?,
            Change::Declare(_, datum, how) | Change::Undeclare(_, datum, how) => {
                self.may_declare(id, datum, how)?
            }
            _ => other.into_iter().chain([id]).try_for_each(|id| self.exists(id))?,
        }
        match change {
            Change::Depend(_, on) => self.rewire(id).inputs.push(on),
            Change::Undepend(_, on) => drop_one(&mut self.rewire(id).inputs, on)?,
            Change::DependFeedback(_, on) => {
                require(self.may_feed_back(id, on), Invalid)?;
                self.rewire(id).feedback.push(on);
            }
            Change::UndependFeedback(_, on) => drop_one(&mut self.rewire(id).feedback, on)?,
            Change::SetCaller(_, caller) if caller == self.world.nodes[&id].caller => {}
            Change::SetCaller(_, caller) => self.rewire(id).caller = caller,
            Change::Declare(_, datum, how) => self.rewire(id).uses.push((datum, how)),
            Change::Undeclare(_, datum, how) => drop_one(&mut self.rewire(id).uses, (datum, how))?,
            Change::Join(_, group) => self.join(id, group)?,
            Change::Remove(_) => self.world.subtree(id).into_iter().for_each(|id| self.remove(id)),
            Change::RemoveAtom(_) => {
                for atom in self.world.family(id) {
                    require(
                        self.world.ids(|id, _| self.world.use_of(id, atom).is_some()).is_empty(),
                        Invalid,
                    )?;
                    self.world.atoms.remove(&atom);
                }
            }
            Change::MarkDirty(_) => self.woken.push(id),
            Change::Lock(_) => self.world.node(id).locks += 1,
            Change::Unlock(_) => {
                require(self.world.nodes[&id].locks > 0, Missing)?;
                self.world.node(id).locks -= 1;
            }
            Change::Advance(_, time) => self.clock(id)?.time += time,
            Change::Replay(_, ticks) => self.clock(id)?.replays += ticks,
        }
        Ok(())
    }

    fn clock(&mut self, id: Id) -> Result<&mut Clock, ErrorKind> {
        require(self.world.nodes[&id].kind == Kind::FixedStep, Invalid)?;
        Ok(&mut self.world.node(id).clock)
    }

    /// Rule 13: both ends are in one loop, and neither is inside the other.
    fn may_feed_back(&self, id: Id, on: Id) -> bool {
        let (a, b) = self.world.siblings(id, on);
        self.world.is_loop(self.world.home(a)) && (a != b || id == on)
    }

    fn may_declare(&self, id: Id, datum: Id, how: Use) -> Result<(), ErrorKind> {
        let node = self.world.nodes.get(&id).ok_or(Stale)?;
        let atom = self.world.atoms.get(&datum).ok_or(Stale)?;
        require(node.kind == Kind::Plain, Invalid)?;
        require(atom.previous_of.is_none() || !matches!(how, Use::Write(_)), Access)?;
        require(how != Use::Feedback || self.world.is_loop(node.home), Invalid)
    }

    fn join(&mut self, id: Id, group: Id) -> Result<(), ErrorKind> {
        self.is_group(group)?;
        let (world, home) = (&self.world, self.world.home(id));
        if home != Some(group) {
            let beside = world.lineage(group).find(|&outer| world.home(outer) == home);
            require(world.nodes[&id].kind != Kind::FixedStep, Invalid)?;
            require(beside.is_some_and(|outer| outer != id), Invalid)?;
            self.rewire(id).home = Some(group);
        }
        let is_legal = |id, node: &Node| node.feedback.iter().all(|&on| self.may_feed_back(id, on));
        require(self.world.nodes.iter().all(|(&id, node)| is_legal(id, node)), Invalid)
    }

    fn remove(&mut self, gone: Id) {
        self.world.nodes.remove(&gone);
        let is_tied = |node: &Node| {
            node.inputs.iter().chain(&node.feedback).chain(&node.caller).any(|&on| on == gone)
        };
        for id in self.world.ids(|_, node| is_tied(node)) {
            let node = self.rewire(id);
            node.inputs.retain(|&on| on != gone);
            node.feedback.retain(|&on| on != gone);
            node.caller.take_if(|on| *on == gone);
        }
    }
}
