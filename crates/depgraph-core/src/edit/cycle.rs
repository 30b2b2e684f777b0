//! Putting a refused cycle into words.

use alloc::{format, string::String, vec::Vec};
use core::fmt::Write;

use super::{BEFORE, Model, PART};
use crate::base::{Error, ErrorKind, Mode, Node};
use crate::data::{Gate, Lowered, Role};
use crate::order::Kind;
use crate::storage::Vertex;

/// The edges that users did not make themselves are explained, up to this many.
const MAX_NOTES: usize = 6;

impl Model {
    /// Names a cycle whose edges are still linked. Each vertex runs before the next.
    pub(super) fn cycle_error(&self, cycle: &[Vertex]) -> Error {
        let visible: Vec<_> = cycle
            .iter()
            .copied()
            .filter(|&vertex| self.records[vertex].is_node_or_group())
            .collect();
        let mut message = String::from("cycle:");
        for (index, &vertex) in visible.iter().chain(visible.first()).enumerate() {
            let _ =
                write!(message, "{} {}", if index == 0 { "" } else { " ->" }, self.label(vertex));
        }
        let edges = cycle.iter().zip(cycle.iter().cycle().skip(1));
        for note in edges.filter_map(|(&from, &to)| self.explain(from, to)).take(MAX_NOTES) {
            let _ = write!(message, "; {note}");
        }
        let _ = write!(message, "; {}", self.advice(cycle));
        let nodes = visible.into_iter().map(|vertex| Node(self.records[vertex].handle));
        Error::new(ErrorKind::Cycle, message).with_nodes(nodes.collect())
    }

    fn advice(&self, cycle: &[Vertex]) -> String {
        let layout = &self.schedule.layout;
        let has_parts = |node, datum| self.part_users.get(node, datum).is_some();
        if cycle
            .iter()
            .any(|&node| self.records[node].declared().iter().any(|row| has_parts(node, row.datum)))
        {
            return "a node cannot declare both a whole scene and parts of it".into();
        }
        if let Some(&group) = cycle.iter().find(|&&vertex| layout.groups.owned(vertex).is_some()) {
            let group = self.label(group);
            return format!(
                "from outside, {group} is one node, so no path may leave it and come back"
            );
        }
        let edges = cycle.iter().zip(cycle.iter().cycle().skip(1));
        let mut kinds = edges.filter_map(|(&from, &to)| layout.order.ordering(from, to));
        // Of the edges that come from declarations, only a phase's carry no failure.
        match kinds.find(|kind| kind.contains(Kind::DATA)) {
            None => "drop an edge, make it feedback in a loop, or split the data into atoms",
            Some(PART) => {
                "choose another parent or subject, or read position and orientation apart"
            }
            Some(kind) if kind.contains(Kind::FAILURE) || kind == BEFORE => {
                "read an atom before its writers with `reads_before`, split it, read its previous value, or use feedback in a loop"
            }
            Some(_) => "drop an edge, or move a node to another phase",
        }
        .into()
    }

    pub fn explain(&self, from: Vertex, to: Vertex) -> Option<String> {
        let (first, second) = (self.label(from), self.label(to));
        match self.records[from].role {
            Role::Atom(_) => return Some(format!("{second} reads {first}")),
            Role::Junction => {
                return Some(format!("{second} is ordered by an edge of the set {first}"));
            }
            Role::Hidden(Gate::Settle, _) => {
                return Some(format!(
                    "{second} is a reader of {first}, and so runs after its writers"
                ));
            }
            _ => {}
        }
        if self.records[to].is_node_or_group() {
            let name = |attachment| self.label(attachment);
            match self.records[from].role {
                Role::Hidden(Gate::Open, attachment) => {
                    let name = name(attachment);
                    return Some(format!(
                        "{second} declares a part of {name}, and so runs after its early writers"
                    ));
                }
                Role::Hidden(Gate::Close, attachment) => {
                    let name = name(attachment);
                    return Some(format!(
                        "{second} is a late writer of {name}, after its early writers and the users of its parts"
                    ));
                }
                Role::Hidden(Gate::Junction, attachment) => {
                    let name = name(attachment);
                    return Some(format!(
                        "{second} reads a world in {name}, and so runs after what moves that node or an ancestor"
                    ));
                }
                _ if self.schedule.layout.order.ordering(from, to) == Some(PART) => {
                    return Some(format!("{second} uses a part after {first}"));
                }
                _ => {}
            }
        }
        if !self.records[to].is_node_or_group()
            || !self.schedule.layout.order.ordering(from, to)?.contains(Kind::DATA)
        {
            return None;
        }
        let later = self.uses(to);
        self.uses(from).into_iter().find_map(|(datum, earlier_mode)| {
            let later_mode = later[later.binary_search_by_key(&datum, |&(datum, _)| datum).ok()?].1;
            let name = self.label(datum);
            if earlier_mode == Mode::Before {
                return later_mode
                    .is_write()
                    .then(|| format!("{first} reads {name} before {second} writes it"));
            }
            if self.records[datum].atom().is_some() {
                let verb = if later_mode.is_write() { "writes" } else { "reads" };
                let rule = if later_mode.is_write() {
                    ", as writers go by priority, then by creation"
                } else {
                    ""
                };
                return earlier_mode
                    .is_write()
                    .then(|| format!("{second} {verb} {name} after {first}{rule}"));
            }
            Some(match (earlier_mode, later_mode) {
                (Mode::EARLY, Mode::EARLY) => format!(
                    "{first} and {second} are early writers of {name}, which go by creation"
                ),
                (Mode::LATE, Mode::LATE) => {
                    format!("{first} and {second} are late writers of {name}, which go by creation")
                }
                _ => return None,
            })
        })
    }

    /// The strongest use of each datum by a node or a group, as seen from outside it.
    fn uses(&self, vertex: Vertex) -> Vec<(Vertex, Mode)> {
        let as_seen = |inner, Lowered { datum, mode }| {
            (
                datum,
                if inner != vertex && self.records[datum].atom().is_none() {
                    Mode::EARLY
                } else {
                    mode
                },
            )
        };
        let inside = self.schedule.layout.groups.subtree(vertex).into_iter();
        let mut uses: Vec<_> = inside
            .flat_map(|inner| self.lowered(inner).into_iter().map(move |used| as_seen(inner, used)))
            .collect();
        uses.sort_unstable();
        uses.dedup_by_key(|&mut (datum, _)| datum);
        uses
    }
}
