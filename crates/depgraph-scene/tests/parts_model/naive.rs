//! The naive graph: its edits, and whom a move wakes.

use std::collections::BTreeSet;

use depgraph_scene::{ErrorKind, Keep, Transform};

use crate::cast::*;
use crate::tree::{Item, Tree};

#[derive(Clone, Debug)]
pub enum Edit {
    Add(Actor),
    Remove(usize),
    Declare(usize, Use),
    Undeclare(usize, Use),
    SetSubject(usize, usize),
    Join(usize, usize),
    Restructure(Restructure),
}

#[derive(Clone)]
pub struct Naive {
    pub tree: Tree,
    /// In the order of creation.
    pub cast: Vec<Actor>,
    pub removed: BTreeSet<usize>,
    /// The constraints that have asked for their own removal.
    pub leaving: BTreeSet<usize>,
    /// The scene nodes whose queued despawning is yet to come, and those that have gone in this frame.
    pub dying: Vec<usize>,
    pub buried: BTreeSet<usize>,
    pub due: BTreeSet<usize>,
    /// The loops in which something has moved across a feedback read.
    pub fed_back: BTreeSet<usize>,
    /// The scene nodes whose worlds have moved.
    pub moved: BTreeSet<usize>,
    /// What this program has come across, to show that the generator reaches it.
    pub met: BTreeSet<&'static str>,
}

impl Naive {
    pub fn new() -> Self {
        let (cast, removed, leaving, due, fed_back, moved, met) = Default::default();
        Self {
            tree: Tree(vec![Item::default()]),
            cast,
            removed,
            leaving,
            dying: Vec::new(),
            buried: BTreeSet::new(),
            due,
            fed_back,
            moved,
            met,
        }
    }

    pub fn living(&self) -> Vec<usize> {
        (0..self.cast.len()).filter(|id| !self.removed.contains(id)).collect()
    }

    /// A node, then the groups around it.
    pub fn nest(&self, id: usize) -> Vec<usize> {
        std::iter::successors(Some(id), |&id| self.cast[id].group).collect()
    }

    /// Tries the edit on a copy, and keeps that unless the rules then give a cycle.
    pub fn apply(&mut self, edit: &Edit) -> Result<(), ErrorKind> {
        let mut next = self.clone();
        next.stage(edit)?;
        if next.has_cycle() && !next.isolate(&self.dying) {
            self.met.insert(if let Edit::Remove(_) = edit { "refused removal" } else { "cycle" });
            return Err(ErrorKind::Cycle);
        }
        *self = next;
        Ok(())
    }

    /// Between frames, a death follows its edit at once.
    pub fn apply_now(&mut self, edit: &Edit) -> Result<(), ErrorKind> {
        self.buried.clear();
        self.apply(edit)?;
        let refusals = self.bury();
        self.buried.clear();
        refusals.first().copied().map_or(Ok(()), Err)
    }

    /// Carries out the deaths, and returns the refusals.
    pub fn bury(&mut self) -> Vec<ErrorKind> {
        let (dying, mut refusals) = (std::mem::take(&mut self.dying), Vec::new());
        for &node in &dying {
            if self.tree.0[node].is_alive {
                self.wake(None, node, SUBTREE | PARENT);
                self.buried.extend(
                    self.tree.living().into_iter().filter(|&it| self.tree.is_within(it, node)),
                );
                self.buried.iter().for_each(|&gone| self.tree.0[gone].is_alive = false);
            } else if !self.buried.contains(&node) {
                refusals.push(ErrorKind::Stale);
            }
        }
        self.isolate(&dying);
        refusals
    }

    /// What is gone leaves its ancestors, unless that gives a cycle. Says whether it did.
    fn isolate(&mut self, nodes: &[usize]) -> bool {
        let before = self.tree.clone();
        nodes.iter().for_each(|&node| self.tree.0[node].parent = None);
        !self.has_cycle() || {
            self.tree = before;
            false
        }
    }

    fn stage(&mut self, edit: &Edit) -> Result<(), ErrorKind> {
        match *edit {
            Edit::Add(ref actor) => {
                self.due.insert(self.cast.len());
                self.cast.push(actor.clone());
            }
            Edit::Remove(id) => {
                let gone = self.living().into_iter().filter(|&it| self.nest(it).contains(&id));
                self.removed.extend(gone.collect::<Vec<_>>());
            }
            Edit::Declare(id, used) => self.rewire(id).push(used),
            Edit::Undeclare(id, used) => self.rewire(id).retain(|&other| other != used),
            Edit::SetSubject(id, node) if self.cast[id].uses[1].node == node => {}
            Edit::SetSubject(id, node) => self.rewire(id)[1].node = node,
            Edit::Join(id, group) => {
                self.cast[id].group = Some(group);
                self.due.insert(id);
            }
            Edit::Restructure(edit) => return self.restructure(edit),
        }
        Ok(())
    }

    fn rewire(&mut self, id: usize) -> &mut Vec<Use> {
        self.due.insert(id);
        &mut self.cast[id].uses
    }

    fn restructure(&mut self, edit: Restructure) -> Result<(), ErrorKind> {
        let (mut scene, handles) = self.tree.copy();
        let is_buried = |node: usize| self.buried.contains(&node);
        let (node, moves, keep) = match edit {
            Restructure::SetParent(node, parent, _)
                if is_buried(node) || parent.is_some_and(is_buried) =>
            {
                (Some(node), Vec::new(), Keep::Local)
            }
            Restructure::Dissolve(node, _) if is_buried(node) => {
                (Some(node), Vec::new(), Keep::Local)
            }
            Restructure::SetParent(node, parent, keep) => {
                let result =
                    scene.set_parent_keeping(handles[node], parent.map(|it| handles[it]), keep);
                result.map_err(|error| error.kind())?;
                (None, vec![(node, parent)], keep)
            }
            Restructure::Despawn(node) => (Some(node), Vec::new(), Keep::Local),
            Restructure::Dissolve(node, keep) => {
                scene.despawn_keeping_children(handles[node], keep).map_err(|it| it.kind())?;
                let mut children = self.tree.living();
                children.retain(|&child| self.tree.0[child].parent == Some(node));
                let moves = children.into_iter().map(|child| (child, self.tree.0[node].parent));
                (Some(node), moves.collect(), keep)
            }
        };
        for (node, parent) in moves {
            if std::mem::replace(&mut self.tree.0[node].parent, parent) != parent {
                self.tree.0[node].local = scene.local(handles[node]).unwrap();
                self.wake(None, node, if keep == Keep::Local { PARENT } else { WORLD });
            }
        }
        self.dying.extend(node);
        Ok(())
    }

    /// Says whether the node was there to be written.
    pub fn store(&mut self, node: usize, part: u8, new: Transform) -> bool {
        let Item { is_alive: true, local, .. } = &mut self.tree.0[node] else { return false };
        local.translation = if part & TRANSLATION != 0 { new } else { *local }.translation;
        local.rotation = if part & ROTATION != 0 { new } else { *local }.rotation;
        local.scale = if part & SCALE != 0 { new } else { *local }.scale;
        self.moved
            .extend(self.tree.living().into_iter().filter(|&it| self.tree.is_within(it, node)));
        true
    }

    /// `mover` is the user of parts that wrote this one, if any did.
    pub fn wake(&mut self, mover: Option<usize>, node: usize, part: u8) {
        for id in self.living() {
            let Actor { uses, group, .. } = self.cast[id].clone();
            let covers = |it: &Use| it.part == SUBTREE && self.tree.is_within(node, it.node);
            if uses.iter().any(covers) && mover.is_some_and(|mover| self.is_before(mover, id)) {
                self.due.insert(id);
            }
            for used in uses.iter().filter(|used| self.tree.is_within(used.node, node)) {
                let moved = match used.node == node {
                    true => part,
                    false if part & SUBTREE == SUBTREE => WORLD,
                    false => PARENT,
                };
                if used.part & moved & WORLD == 0 {
                    continue;
                }
                if let (Mode::Feedback, Some(mover)) = (used.mode, mover) {
                    self.fed_back.extend(group.filter(|it| self.nest(mover).contains(it)));
                }
                let is_writer = used.priority().is_some() || self.is_moved_by(used, &uses);
                if !is_writer || mover.is_none_or(|mover| self.is_before(mover, id)) {
                    self.due.insert(id);
                }
            }
        }
    }

    fn is_before(&self, first: usize, second: usize) -> bool {
        let (first, second) = (self.nest(first), self.nest(second));
        let mut pairs = first.into_iter().rev().zip(second.into_iter().rev());
        pairs.find(|(a, b)| a != b).is_some_and(|(a, b)| self.needed_by(b).contains(&a))
    }
}
