//! What the user has declared, and the order that the rules derive from it.

use std::collections::{BTreeMap, BTreeSet};

use crate::program::{Id, SCENE, Use};

/// A group, or `None` for the graph itself.
pub type Home = Option<Id>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    #[default]
    Plain,
    Loop(u32),
    FixedStep,
}

/// A fixed step's time, in milliseconds.
#[derive(Clone, Copy, Default)]
pub struct Clock {
    pub period: u64,
    pub cap: u32,
    pub time: u64,
    pub replays: u32,
    pub total: u64,
    pub in_frame: u32,
    pub left_over: u64,
}

#[derive(Clone, Default)]
pub struct Node {
    pub kind: Kind,
    pub born: usize,
    pub home: Home,
    pub on_change: bool,
    pub due: bool,
    pub locks: i32,
    pub caller: Option<Id>,
    pub inputs: Vec<Id>,
    pub feedback: Vec<Id>,
    pub uses: Vec<(Id, Use)>,
    pub clock: Clock,
}

#[derive(Clone, Default)]
pub struct Atom {
    pub value: u64,
    pub previous_of: Option<Id>,
    /// For a previous value: its source has changed since the last copy.
    pub outdated: bool,
}

/// `from` runs before `to`, which is in the same group.
#[derive(Clone, Copy)]
pub struct Edge {
    pub from: Id,
    pub to: Id,
    pub carries_failure: bool,
}

#[derive(Clone, Default)]
pub struct World {
    pub nodes: BTreeMap<Id, Node>,
    /// The scene is among them.
    pub atoms: BTreeMap<Id, Atom>,
    pub births: usize,
    /// What `derive_edges` gave after the last edit.
    pub edges: Vec<Edge>,
}

impl World {
    pub fn node(&mut self, id: Id) -> &mut Node {
        self.nodes.get_mut(&id).unwrap()
    }

    pub fn atom(&mut self, id: Id) -> &mut Atom {
        self.atoms.get_mut(&id).unwrap()
    }

    pub fn ids(&self, wanted: impl Fn(Id, &Node) -> bool) -> Vec<Id> {
        self.nodes.iter().filter(|(id, node)| wanted(**id, node)).map(|(id, _)| *id).collect()
    }

    pub fn home(&self, id: Id) -> Home {
        self.nodes[&id].home
    }

    pub fn members(&self, home: Home) -> Vec<Id> {
        self.ids(|_, node| node.home == home)
    }

    pub fn is_loop(&self, home: Home) -> bool {
        home.is_some_and(|id| matches!(self.nodes[&id].kind, Kind::Loop(_)))
    }

    /// A node, then each group around it.
    pub fn lineage(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&inner| self.home(inner))
    }

    pub fn outermost(&self, id: Id) -> Id {
        self.lineage(id).last().unwrap()
    }

    pub fn step_around(&self, id: Id) -> Option<Id> {
        Some(self.outermost(id))
            .filter(|&top| top != id && self.nodes[&top].kind == Kind::FixedStep)
    }

    /// A node or a group, with all that is in it.
    pub fn subtree(&self, top: Id) -> Vec<Id> {
        self.ids(|id, _| self.lineage(id).any(|outer| outer == top))
    }

    /// What stands for each of two nodes in the innermost group that holds both.
    pub fn siblings(&self, a: Id, b: Id) -> (Id, Id) {
        let beside = |a| self.lineage(b).find(|&b| self.home(a) == self.home(b)).map(|b| (a, b));
        self.lineage(a).find_map(beside).unwrap()
    }

    pub fn shared_home(&self, a: Id, b: Id) -> Home {
        self.home(self.siblings(a, b).0)
    }

    /// Of several declarations of one datum, the strongest counts.
    pub fn use_of(&self, id: Id, datum: Id) -> Option<Use> {
        self.nodes[&id].uses.iter().filter(|used| used.0 == datum).map(|used| used.1).max()
    }

    pub fn users(&self, datum: Id, how: Use) -> Vec<Id> {
        self.ids(|id, _| self.use_of(id, datum) == Some(how))
    }

    /// Rule 10: by priority, then by creation.
    pub fn writers(&self, atom: Id) -> Vec<Id> {
        let mut writers = self.ids(|id, _| matches!(self.use_of(id, atom), Some(Use::Write(_))));
        writers.sort_by_key(|&id| (self.use_of(id, atom), self.nodes[&id].born));
        writers
    }

    /// The loop that repeats when an atom changes under a feedback reader.
    pub fn feedback_loop(&self, atom: Id, reader: Id) -> Home {
        let home = self.shared_home(*self.writers(atom).last()?, reader);
        home.filter(|_| self.is_loop(home))
    }

    /// Rule 12: the fixed step before whose ticks a previous value is copied.
    pub fn copying_step(&self, previous: Id) -> Home {
        let sources = std::iter::successors(Some(previous), |id| self.atoms[id].previous_of);
        let origin = sources.skip(1).last()?;
        self.writers(origin).into_iter().rev().find_map(|writer| self.step_around(writer))
    }

    /// An atom, its previous values, theirs, and so on.
    pub fn family(&self, atom: Id) -> Vec<Id> {
        let copies = self.atoms.iter().filter(|(_, copy)| copy.previous_of == Some(atom));
        copies.flat_map(|(&copy, _)| self.family(copy)).chain([atom]).collect()
    }

    /// Scene rule 5: from outside, a group that holds a declaration is one early writer.
    pub fn scene_use(&self, id: Id) -> Option<Use> {
        if self.nodes[&id].kind == Kind::Plain {
            return self.use_of(id, SCENE);
        }
        let holds_one = self.subtree(id).iter().any(|&inner| self.use_of(inner, SCENE).is_some());
        holds_one.then_some(Use::Write(0))
    }

    pub fn derive_edges(&self) -> Vec<Edge> {
        let mut edges = Vec::new();
        let mut add = |from, to, carries_failure| {
            let (from, to) = self.siblings(from, to);
            edges.push(Edge { from, to, carries_failure });
        };
        for (&id, node) in &self.nodes {
            node.inputs.iter().chain(&node.caller).for_each(|&input| add(input, id, true));
        }
        for &atom in self.atoms.keys().filter(|&&atom| atom != SCENE) {
            let (writers, step) = (self.writers(atom), self.copying_step(atom));
            writers.windows(2).for_each(|pair| add(pair[0], pair[1], true));
            let mut waiting = self.users(atom, Use::Feedback);
            waiting.retain(|&reader| self.feedback_loop(atom, reader).is_none());
            for reader in waiting.into_iter().chain(self.users(atom, Use::Read)) {
                let copier = step.filter(|_| self.step_around(reader) != step);
                writers.last().into_iter().chain(&copier).for_each(|&from| add(from, reader, true));
            }
        }
        let mut phases: BTreeMap<Home, Vec<_>> = BTreeMap::new();
        for (&id, node) in &self.nodes {
            phases
                .entry(node.home)
                .or_default()
                .extend(self.scene_use(id).map(|how| (how, node.born, id)));
        }
        for users in phases.into_values() {
            let (readers, mut writers): (Vec<_>, _) =
                users.into_iter().partition(|user| user.0 == Use::Read);
            writers.sort();
            writers.windows(2).for_each(|pair| add(pair[0].2, pair[1].2, false));
            if let Some(last) = writers.last() {
                readers.iter().for_each(|reader| add(last.2, reader.2, false));
            }
        }
        edges
    }

    /// All that a node depends on, directly or not.
    pub fn before(&self, id: Id) -> BTreeSet<Id> {
        search(id, |at| self.edges.iter().filter(move |edge| edge.to == at).map(|edge| edge.from))
    }

    /// Rule 7: what a pull covers. A member stands for its whole group.
    pub fn needed(&self, targets: &[Id]) -> BTreeSet<Id> {
        let tops = targets.iter().map(|&target| self.outermost(target));
        tops.flat_map(|top| self.before(top).into_iter().chain([top])).collect()
    }

    /// Each node's longest path from a node with no input; `None` if there is a cycle.
    pub fn depths(&self) -> Option<BTreeMap<Id, usize>> {
        let mut depths: BTreeMap<_, _> = self.nodes.keys().map(|&id| (id, 0)).collect();
        for _ in 0..=self.nodes.len() {
            let mut moved = false;
            for edge in &self.edges {
                if depths[&edge.to] <= depths[&edge.from] {
                    depths.insert(edge.to, depths[&edge.from] + 1);
                    moved = true;
                }
            }
            if !moved {
                return Some(depths);
            }
        }
        None
    }

    /// Rule 5: a group's members by depth, then by creation, each with its depth.
    pub fn canonical(&self, home: Home) -> Vec<(usize, Id)> {
        let (depths, mut members) = (self.depths().unwrap(), self.members(home));
        members.sort_by_key(|id| (depths[id], self.nodes[id].born));
        members.into_iter().map(|id| (depths[&id], id)).collect()
    }

    /// Makes a node due, or all the members of a group.
    pub fn wake(&mut self, id: Id) {
        self.subtree(id).into_iter().for_each(|inner| self.node(inner).due = true);
    }
}

/// All that one or more steps lead to.
pub fn search<I: Iterator<Item = Id>>(start: Id, next: impl Fn(Id) -> I) -> BTreeSet<Id> {
    let (mut found, mut open) = (BTreeSet::new(), vec![start]);
    while let Some(at) = open.pop() {
        open.extend(next(at).filter(|&id| found.insert(id)));
    }
    found
}
