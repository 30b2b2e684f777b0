//! Graphs and loops that are large enough to be kept in order a little at a time.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use depgraph_core::{ErrorKind, Graph, Node};

use crate::fixture::Outcome;

/// A graph under random edits, and what it should be. A node's id is its rank in creation.
#[derive(Default)]
struct Subject {
    graph: Graph,
    group: Option<Node>,
    on_change: bool,
    nodes: Vec<Node>,
    inputs: Vec<Vec<usize>>,
    alive: Vec<usize>,
    log: Arc<Mutex<Vec<usize>>>,
    state: u64,
}

impl Subject {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.state >> 33) as usize % bound
    }

    fn any(&mut self) -> usize {
        let index = self.below(self.alive.len());
        self.alive[index]
    }

    fn add(&mut self, inputs: Vec<usize>) -> usize {
        let (id, log) = (self.nodes.len(), Arc::clone(&self.log));
        let mut node = self.graph.node("node");
        if let Some(group) = self.group {
            node = node.group(group);
        }
        if self.on_change {
            node = node.on_change();
        }
        let node = inputs.iter().fold(node, |node, &input| node.depends_on(self.nodes[input]));
        self.nodes.push(node.add(move |_| log.lock().unwrap().push(id)).unwrap());
        self.inputs.push(inputs);
        self.alive.push(id);
        id
    }

    fn add_layers(&mut self, layers: usize, width: usize) {
        for id in 0..layers * width {
            let above = (id / width).checked_sub(1).into_iter().flat_map(|layer| [layer; 2]);
            let inputs = above.map(|layer| layer * width + self.below(width)).collect();
            self.add(inputs);
        }
    }

    fn remove(&mut self, id: usize) {
        self.graph.remove(self.nodes[id]).unwrap();
        self.alive.retain(|&other| other != id);
        self.inputs.iter_mut().for_each(|inputs| inputs.retain(|&input| input != id));
    }

    fn ancestry(&self, ids: &[usize]) -> BTreeSet<usize> {
        let (mut found, mut stack) = (BTreeSet::new(), ids.to_vec());
        while let Some(id) = stack.pop() {
            if found.insert(id) {
                stack.extend(&self.inputs[id]);
            }
        }
        found
    }

    fn edit(&mut self) {
        let (id, on) = (self.any(), self.any());
        if self.below(8) == 0 {
            self.add(vec![on]);
            return self.remove(id);
        }
        let refusal = self.graph.depend(self.nodes[id], self.nodes[on]).err().map(|it| it.kind());
        assert_eq!(refusal, self.ancestry(&[on]).contains(&id).then_some(ErrorKind::Cycle));
        if refusal.is_none() {
            self.inputs[id].push(on);
            let old = self.below(self.inputs[id].len());
            let old = self.inputs[id].swap_remove(old);
            self.graph.undepend(self.nodes[id], self.nodes[old]).unwrap();
        }
    }

    fn take_log(&self) -> Vec<usize> {
        std::mem::take(&mut self.log.lock().unwrap())
    }

    /// Checks that all ran once, after their inputs, and as `order` lists them.
    fn run_all(&mut self) {
        self.graph.run().unwrap();
        let (ran, mut done) = (self.take_log(), vec![false; self.nodes.len()]);
        for &id in &ran {
            assert!(!done[id] && self.inputs[id].iter().all(|&input| done[input]));
            done[id] = true;
        }
        assert_eq!(ran.len(), self.alive.len());
        let order = self.graph.order();
        let listed = order.nodes().iter().filter(|&&node| Some(node) != self.group);
        assert!(listed.eq(ran.iter().map(|&id| &self.nodes[id])));
    }
}

#[test]
fn rewired_graph_runs_each_node_after_its_inputs() -> Outcome {
    for in_step in [false, true] {
        let (mut subject, tick) = (Subject::default(), Duration::from_millis(10));
        subject.group = in_step.then(|| subject.graph.add_fixed_step("step", tick, 1).unwrap());
        subject.add_layers(10, 300);
        for _ in 0..150 {
            (0..60).for_each(|_| subject.edit());
            subject.group.into_iter().try_for_each(|step| subject.graph.advance(step, tick))?;
            subject.run_all();
        }
    }
    Ok(())
}

/// For a loop, `order` works the canonical order out afresh.
#[test]
fn edited_loop_runs_in_canonical_order() -> Outcome {
    for (layers, width) in [(2, 3), (1, 400), (8, 150)] {
        let mut subject = Subject::default();
        subject.group = Some(subject.graph.add_loop("loop", 2)?);
        subject.add_layers(layers, width);
        for frame in 0..400 {
            match frame / 50 % 2 {
                0 => (0..frame % 5).for_each(|_| subject.edit()),
                _ => (0..3).for_each(|_| _ = subject.add(vec![subject.alive[0]])),
            }
            subject.run_all();
        }
    }
    Ok(())
}

#[test]
fn pulls_between_edits_run_just_what_their_targets_need() -> Outcome {
    let mut subject = Subject::default();
    subject.add_layers(8, 300);
    let mut targets: Vec<_> = (0..14).map(|_| subject.any()).collect();
    for frame in 0..600 {
        (0..frame % 3 * 8).for_each(|_| subject.edit());
        for target in &mut targets {
            if !subject.alive.contains(target) {
                *target = subject.any();
            }
        }
        targets[..5].rotate_left(subject.below(8) / 7);
        let mut settled = BTreeSet::new();
        subject.graph.begin()?;
        for ids in [&targets[..1], &targets[1..3], &targets[5..], &targets[3..5]] {
            subject.graph.pull(&ids.iter().map(|&id| subject.nodes[id]).collect::<Vec<_>>())?;
            let mut ran = subject.take_log();
            ran.sort_unstable();
            assert!(ran.iter().eq(subject.ancestry(ids).difference(&settled)));
            settled.extend(ran);
        }
        subject.graph.end()?;
    }
    Ok(())
}

#[test]
fn marks_of_many_nodes_count_at_once_just_for_their_descendants() -> Outcome {
    let mut subject = Subject { on_change: true, ..Subject::default() };
    subject.add_layers(9, 100);
    let targets = Arc::new(Mutex::new(Vec::new()));
    for index in 0..20 {
        let targets = Arc::clone(&targets);
        let marker = subject.graph.node("marker").add(move |f| {
            let own = targets.lock().unwrap().clone().into_iter().filter(|&(by, _)| by == index);
            own.for_each(|(_, node)| f.mark_dirty(node));
            f.unchanged();
        })?;
        subject.graph.depend(subject.nodes[index], marker)?;
    }
    for round in 0..30 {
        if round % 3 == 0 {
            let (id, on) = (100 + subject.below(100), subject.below(20));
            subject.graph.depend(subject.nodes[id], subject.nodes[on])?;
            subject.inputs[id].push(on);
        }
        subject.graph.run()?;
        subject.take_log();
        // The last layer has no dependents, so only marks wake it.
        let marks: Vec<_> = (800..900).map(|id| (subject.below(2 + round % 2 * 18), id)).collect();
        targets.lock().unwrap().extend(marks.iter().map(|&(by, id)| (by, subject.nodes[id])));
        subject.graph.run()?;
        targets.lock().unwrap().clear();
        let behind = marks.iter().filter(|&&(by, id)| subject.ancestry(&[id]).contains(&by));
        let expected: BTreeSet<_> = behind.map(|it| it.1).collect();
        assert_eq!(BTreeSet::from_iter(subject.take_log()), expected);
    }
    Ok(())
}
