//! A frame of the naive graph.

use std::collections::BTreeSet;

use depgraph_core::Graph;
use depgraph_scene::{ErrorKind, Transform};

use crate::cast::*;
use crate::naive::{Edit, Naive};
use crate::real::{Log, add_constraint};

pub struct Frame<'a> {
    pub naive: &'a mut Naive,
    pub log: &'a mut Log,
    /// The real order as the frame began. It only breaks the ties that the rules leave.
    pub listed: Vec<usize>,
    pub ticks: u32,
    pub settled: BTreeSet<usize>,
    pub queued: Vec<Edit>,
    pub refusals: Vec<ErrorKind>,
}

impl Frame<'_> {
    /// A tick's edits may change both what the target needs and the order of what is left.
    pub fn pull(&mut self, target: Option<usize>) {
        let outermost = target.and_then(|target| self.naive.nest(target).pop());
        loop {
            let scope = outermost.map_or(self.naive.members(None), |it| self.naive.needed_by(it));
            let mut left = self.naive.sorted(None, &self.listed).unwrap();
            left.retain(|id| scope.contains(id) && !self.settled.contains(id));
            let is_step = |&id: &usize| self.naive.cast[id].role == Role::Step;
            let step = left.iter().position(is_step);
            for &id in &left[..step.map_or(left.len(), |step| step + 1)] {
                self.settled.insert(id);
                if self.is_due(id) {
                    self.run(id);
                } else {
                    self.naive.met.insert("slept");
                }
            }
            if step.is_none() {
                return;
            }
        }
    }

    pub fn carry_out_queued(&mut self) {
        for edit in std::mem::take(&mut self.queued) {
            self.refusals.extend(self.naive.apply(&edit).err());
        }
        self.refusals.extend(self.naive.bury());
    }

    fn is_due(&self, id: usize) -> bool {
        match self.naive.cast[id].role {
            Role::Loop => self.naive.members(Some(id)).into_iter().any(|id| self.is_due(id)),
            _ => !self.naive.cast[id].on_change || self.naive.due.contains(&id),
        }
    }

    fn run_members(&mut self, group: usize) {
        for id in self.naive.sorted(Some(group), &self.listed).unwrap() {
            if self.is_due(id) {
                self.run(id);
            }
        }
    }

    fn run(&mut self, id: usize) {
        let actor = self.naive.cast[id].clone();
        self.naive.due.remove(&id);
        match actor.role {
            Role::Loop => {
                for _ in 0..LAPS {
                    self.naive.fed_back.remove(&id);
                    self.run_members(id);
                    if !self.naive.fed_back.contains(&id) {
                        break;
                    }
                    self.naive.met.insert("lap");
                }
            }
            Role::Step => {
                for _ in 0..self.ticks {
                    let outer = self.queued.len();
                    self.run_members(id);
                    if self.queued.len() == outer {
                        continue;
                    }
                    let before = self.naive.edges(None);
                    self.carry_out_queued();
                    if before != self.naive.edges(None) {
                        self.naive.met.insert("reparented in a tick");
                    }
                }
            }
            Role::Constraint => self.constrain(id, &actor),
            _ => {
                let seed = self.log.seed(id);
                if actor.on_change && self.log.0[&id].len() > 1 {
                    self.naive.met.insert("woke");
                }
                let result = perform(&actor, seed, &mut Running { frame: self, id });
                self.log.push(id, result);
            }
        }
    }

    fn constrain(&mut self, id: usize, actor: &Actor) {
        let Use { node, part, .. } = actor.uses[0];
        let Some(old) = self.naive.tree.read(node, part) else {
            if self.naive.leaving.insert(id) {
                self.queued.push(Edit::Remove(id));
            }
            return;
        };
        let ((mut scene, handles), mut graph) = (self.naive.tree.copy(), Graph::new());
        scene.set_delta_time(PERIOD.as_secs_f32()).unwrap();
        let scene = graph.attach("alone", scene).unwrap();
        add_constraint(graph.node("alone"), scene, &actor.uses, &handles).unwrap();
        graph.run().unwrap();
        let new = graph.get_mut(scene).unwrap().local(handles[node]).unwrap();
        if bits(old) != bits(floats_of_local(new, part)) {
            self.naive.store(node, part, new);
            self.naive.wake(Some(id), node, part);
        }
    }
}

struct Running<'a, 'b> {
    frame: &'a mut Frame<'b>,
    id: usize,
}

impl Stage for Running<'_, '_> {
    fn nodes(&self) -> usize {
        self.frame.naive.tree.0.len()
    }

    fn is_within(&self, node: usize, root: usize) -> bool {
        let tree = &self.frame.naive.tree;
        tree.0[node].is_alive && tree.is_within(node, root)
    }

    fn read(&mut self, node: usize, part: u8) -> Option<Vec<f32>> {
        self.frame.naive.tree.read(node, part)
    }

    fn write(&mut self, node: usize, part: u8, local: Transform) {
        let naive = &mut *self.frame.naive;
        if !naive.store(node, part, local) {
            return;
        }
        if naive.cast[self.id].role != Role::Parts {
            return naive.wake(None, node, part);
        }
        let mut writes = naive.cast[self.id].uses.clone();
        writes.retain(|used| used.priority().is_some());
        let own = writes.iter().filter(|it| it.node == node && it.part != SUBTREE);
        let is_own = own.fold(0, |held, it| held | it.part) & part == part;
        let is_root = |&node: &usize| writes.iter().any(|it| (it.node, it.part) == (node, SUBTREE));
        // A subtree counts as one part, unless the write is also declared by itself.
        let root = naive.tree.lineage(node).find(is_root);
        match root.filter(|&root| root == node || !is_own) {
            Some(root) => naive.wake(Some(self.id), root, SUBTREE),
            None => naive.wake(Some(self.id), node, part),
        }
    }

    fn queue(&mut self, edit: Restructure) {
        self.frame.queued.push(Edit::Restructure(edit));
    }
}
