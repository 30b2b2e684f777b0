//! Random programs that declare all they use, and what follows from their declarations.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use depgraph_core::{Data, Datum, Graph, Node};

use crate::fixture::COSTLY;
use crate::random::Random;

/// Nodes are numbered in an order that is right for them all, and created in another.
#[derive(Clone, Debug)]
pub struct Program {
    pub on_change: Vec<bool>,
    pub creation: Vec<usize>,
    pub data: Vec<Shared>,
    pub declarations: Vec<Declaration>,
}

/// Its writers all come before its readers.
#[derive(Clone, Debug)]
pub struct Shared {
    pub is_atom: bool,
    pub writers: Vec<usize>,
    pub readers: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Declaration {
    Reads { node: usize, datum: usize },
    Writes { node: usize, datum: usize },
    Depends { node: usize, on: usize },
}

pub type Pairs = BTreeSet<(usize, usize)>;

impl Program {
    pub fn random(random: &mut Random) -> Self {
        let count = 2 + random.below(9);
        let mut creation: Vec<_> = (0..count).collect();
        (1..count).for_each(|index| creation.swap(index, random.below(index + 1)));
        let (mut data, mut declarations) = (Vec::new(), Vec::new());
        for datum in 0..1 + random.below(5) {
            let mut writers: Vec<_> = (0..count).filter(|_| random.percent(45)).collect();
            let readers = writers.split_off(writers.len().min(1 + random.below(3)));
            let is_atom = random.percent(50);
            if is_atom {
                declarations
                    .extend(writers.iter().map(|&node| Declaration::Writes { node, datum }));
                declarations.extend(readers.iter().map(|&node| Declaration::Reads { node, datum }));
            } else {
                let after_last = readers.iter().flat_map(|&node| Some((node, *writers.last()?)));
                let edges = writers.windows(2).map(|pair| (pair[1], pair[0])).chain(after_last);
                declarations.extend(edges.map(|(node, on)| Declaration::Depends { node, on }));
            }
            data.push(Shared { is_atom, writers, readers });
        }
        let on_change = (0..count).map(|_| random.percent(50)).collect();
        Self { on_change, creation, data, declarations }
    }

    /// Each node notes all that it uses, and logs its run. Returns the nodes by number.
    pub fn build(
        &self,
        graph: &mut Graph,
        group: Option<Node>,
        log: &Arc<Mutex<Vec<usize>>>,
    ) -> Vec<Node> {
        const NAMES: [&str; 5] = ["0", "1", "2", "3", "4"];
        let atoms: Vec<_> = NAMES.map(|name| graph.external_atom(name)).into();
        let mut nodes = vec![Node::default(); self.creation.len()];
        for &number in &self.creation {
            let (data, atoms, log) = (self.data.clone(), atoms.clone(), Arc::clone(log));
            let builder = graph.node(&format!("node {number}")).cost(COSTLY);
            let builder = if self.on_change[number] { builder.on_change() } else { builder };
            let builder = group.into_iter().fold(builder, |builder, group| builder.group(group));
            let added = builder.add(move |f| {
                log.lock().unwrap().push(number);
                for (index, shared) in data.iter().enumerate() {
                    let datum = if shared.is_atom {
                        atoms[index].into()
                    } else {
                        Datum::field(index as u64, NAMES[index])
                    };
                    shared
                        .writers
                        .iter()
                        .filter(|&&it| it == number)
                        .for_each(|_| f.note_write(datum));
                    shared
                        .readers
                        .iter()
                        .filter(|&&it| it == number)
                        .for_each(|_| f.note_read(datum));
                }
            });
            nodes[number] = added.unwrap();
        }
        for &declaration in &self.declarations {
            match declaration {
                Declaration::Reads { node, datum } => {
                    graph.declare(nodes[node], atoms[datum].read())
                }
                Declaration::Writes { node, datum } => {
                    graph.declare(nodes[node], atoms[datum].write_at(node as i32))
                }
                Declaration::Depends { node, on } => graph.depend(nodes[node], nodes[on]),
            }
            .unwrap();
        }
        nodes
    }

    /// Each node with each that is bound to run after it.
    pub fn order(&self) -> Pairs {
        use Declaration::*;
        let mut pairs = Pairs::new();
        for (&a, &b) in
            self.declarations.iter().flat_map(|a| self.declarations.iter().map(move |b| (a, b)))
        {
            pairs.extend(match (a, b) {
                (Depends { node, on }, _) => Some((on, node)),
                (
                    Writes { node: first, datum },
                    Reads { node, datum: same } | Writes { node, datum: same },
                ) => (datum == same && first < node).then_some((first, node)),
                _ => None,
            });
        }
        for between in 0..self.creation.len() {
            let before = pairs.iter().filter(|pair| pair.1 == between);
            let after = pairs.iter().filter(|pair| pair.0 == between);
            let longer: Vec<_> = before.flat_map(|a| after.clone().map(|b| (a.0, b.1))).collect();
            pairs.extend(longer);
        }
        pairs
    }
}
