//! Why a node ran, why it did not, and why it comes after another.

use alloc::collections::{BTreeMap, BTreeSet, VecDeque};
use alloc::{format, string::String, string::ToString, vec::Vec};
use core::fmt;

use super::Inspector;
use super::history::{Frame, Run};
use super::wakers::wakers;
use crate::base::capture::{Obstacle, Outcome, Reason};
use crate::base::{Error, Label, Node};
use crate::data::{Gate, Role};
use crate::edit::Model;
use crate::order::{Kind, Way};
use crate::storage::Vertex;

/// An answer: a chain of nodes, from the one asked about back to the root of the matter.
///
/// `Display` gives a line for each step. The wording may improve, so do not parse it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Why {
    nodes: Vec<Node>,
    text: String,
}

impl Why {
    /// The chain, less any nodes that have been removed since.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    fn say(&mut self, line: impl fmt::Display) {
        self.text += &format!("{line}\n");
    }

    fn meet(&mut self, model: &Model, vertex: Option<Vertex>) {
        let record = vertex.map(|vertex| &model.records[vertex]).filter(|it| it.is_node_or_group());
        let node = record.map(|record| Node(record.handle));
        self.nodes.extend(node.filter(|node| self.nodes.last() != Some(node)));
    }
}

impl fmt::Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// One question about the last frame.
struct Inquiry<'a> {
    model: &'a Model,
    /// By rank in creation.
    known: BTreeMap<u64, (&'a str, Option<Vertex>)>,
    why: Why,
}

impl Inspector {
    pub fn why(&self, model: &Model, vertex: Vertex) -> Result<Why, Error> {
        let order = &model.schedule.layout.order;
        let none = "no frame has been recorded; call `set_history` first, and then run one";
        let last = self.history.frames.back().ok_or_else(|| Error::invalid(none))?;
        if model.schedule.layout.groups.owned(vertex).is_some() {
            let name = model.label(vertex);
            return Err(Error::invalid(format!("{name} is a group; ask about one of its members")));
        }
        let alive = order
            .vertices()
            .into_iter()
            .map(|it| (order.born(it), (&*model.records[it].name, Some(it))));
        let gone = self.departed(model).map(|it| (it.born, (&*it.node.name, None)));
        let mut inquiry =
            Inquiry { model, known: alive.chain(gone).collect(), why: Why::default() };
        if last.runs.iter().any(|run| run.node == order.born(vertex)) {
            let runs = self.history.frames.iter().flat_map(|frame| &frame.runs);
            inquiry.follow_runs(runs.rev(), order.born(vertex));
        } else {
            inquiry.follow_idle(last, vertex);
        }
        Ok(inquiry.why)
    }
}

impl<'a> Inquiry<'a> {
    fn name(&self, born: u64) -> Option<String> {
        self.known.get(&born).map(|known| Label(known.0).to_string())
    }

    fn meet(&mut self, born: u64) -> String {
        self.why.meet(self.model, self.known.get(&born).and_then(|known| known.1));
        self.name(born).unwrap_or_else(|| "a removed node".into())
    }

    fn is_hidden(&self, born: u64) -> bool {
        self.known
            .get(&born)
            .and_then(|known| known.1)
            .is_some_and(|it| self.model.records[it].handle == 0)
    }

    /// `runs` go back in time.
    fn follow_runs(&mut self, mut runs: impl Iterator<Item = &'a Run>, mut born: u64) {
        while let Some(Run { cause, .. }) = runs.find(|run| run.node == born) {
            let (name, through) = (self.meet(born), self.name(cause.through));
            let by = (cause.by != 0).then(|| self.meet(cause.by));
            let reason = match (cause.reason, by, through) {
                (Reason::EveryFrame, ..) => "it runs every frame".into(),
                (Reason::Timed, ..) => "its rate gave it a turn".into(),
                (Reason::New, ..) => "it was new".into(),
                (Reason::Rewired, ..) => "its edges or declarations were edited".into(),
                (Reason::Retried, ..) => "it had failed".into(),
                (Reason::Marked, by, _) => {
                    format!("{} marked it dirty", by.as_deref().unwrap_or("the caller"))
                }
                (Reason::Changed, Some(by), Some(data)) => format!("{by} changed {data}"),
                (Reason::Changed, Some(what), None) | (Reason::Changed, None, Some(what)) => {
                    format!("{what} changed")
                }
                (Reason::Overwritten, Some(by), Some(data)) => {
                    format!("{by} stored to {data} before it")
                }
                (Reason::Overwritten, None, Some(data)) => {
                    format!("{data} was stored to before its turn")
                }
                _ => "it was due before the history began".into(),
            };
            self.why.say(format_args!("{name} ran because {reason}"));
            if cause.by == 0 || self.is_hidden(cause.by) {
                return;
            }
            born = cause.by;
        }
    }

    /// Goes up through idle inputs, to one that ran or was held back if there is any.
    fn follow_idle(&mut self, frame: &Frame, first: Vertex) {
        let (model, order) = (self.model, &self.model.schedule.layout.order);
        let outcomes: BTreeMap<_, _> =
            frame.runs.iter().map(|run| (run.node, run.outcome)).collect();
        let skip = |born| frame.skips.binary_search_by_key(&born, |skip| skip.node).ok();
        let (mut next, mut seen) = (Some(first), BTreeSet::new());
        while let Some(vertex) = next.take() {
            let (born, name) = (order.born(vertex), self.meet(order.born(vertex)));
            seen.insert(vertex);
            let reason = if let Some(&outcome) = outcomes.get(&born) {
                let what = if outcome == Outcome::Unchanged {
                    "said that it changed nothing"
                } else {
                    "changed nothing that could wake it in time"
                };
                return self.why.say(format_args!("{name} ran, and {what}"));
            } else if let Some(skip) = skip(born).map(|index| frame.skips[index]) {
                match skip.reason {
                    Obstacle::Locked if skip.by == born => "it was locked".into(),
                    Obstacle::Locked => format!("{} was locked", self.meet(skip.by)),
                    Obstacle::Failure => format!("{} failed", self.meet(skip.by)),
                    Obstacle::NoTick => format!("{} had no tick", self.meet(skip.by)),
                    Obstacle::Removed => "it was removed".into(),
                    Obstacle::NotPulled => {
                        "no pull needed it, or it became due after its turn".into()
                    }
                }
            } else if model.schedule.is_due(vertex) {
                "it was added or became due after that frame".into()
            } else {
                let inputs = wakers(model, vertex).filter(|it| {
                    !seen.contains(it) && matches!(model.records[*it].role, Role::Node { .. })
                });
                let is_idle =
                    |it| !outcomes.contains_key(&order.born(it)) && skip(order.born(it)).is_none();
                next = inputs
                    .min_by_key(|&it| (is_idle(it), order.born(it)))
                    .filter(|_| model.rates.of(vertex).is_none());
                String::from(if model.rates.of(vertex).is_some() {
                    "its rate gave it no turn"
                } else {
                    "it runs on change, and nothing woke it"
                })
            };
            self.why.say(format_args!("{name} did not run because {reason}"));
        }
    }
}

impl Why {
    pub(crate) fn after(model: &Model, later: Vertex, earlier: Vertex) -> Why {
        let (mut why, (first, last)) =
            (Why::default(), model.schedule.layout.groups.siblings(earlier, later));
        let (name, other) = (model.label(later), model.label(earlier));
        let Some(chain) = path(model, first, last) else {
            match path(model, last, first) {
                Some(_) => why.say(format_args!("{name} runs before {other}, not after it")),
                None => why.say(format_args!("nothing makes {name} run after {other}")),
            }
            return why;
        };
        why.meet(model, Some(later));
        if last != later {
            why.say(format_args!("{name} is in {}", model.label(last)));
        }
        for (&to, &from) in chain.iter().zip(&chain[1..]) {
            why.meet(model, Some(to));
            model
                .explain(from, to)
                .or_else(|| explain_plainly(model, from, to))
                .into_iter()
                .for_each(|line| why.say(line));
        }
        why.meet(model, Some(first));
        if first != earlier {
            why.say(format_args!("{} holds {other}", model.label(first)));
            why.meet(model, Some(earlier));
        }
        why
    }
}

/// The edges that a cycle's message leaves out.
fn explain_plainly(model: &Model, from: Vertex, to: Vertex) -> Option<String> {
    let (first, second) = (model.label(from), model.label(to));
    let kind = model.schedule.layout.order.ordering(from, to)?;
    model.records[from].is_node_or_group().then(|| match model.records[to].role {
        Role::Atom(_) => format!("{first} writes {second}"),
        Role::Junction => format!("{first} leads to an edge of the set {second}"),
        Role::Hidden(Gate::Junction, attachment) => {
            format!("{first} moves a part of {}", model.label(attachment))
        }
        Role::Hidden(Gate::Open, _) => format!("{first} is an early writer of {second}"),
        Role::Hidden(Gate::Close, _) => format!("{first} declares a part of {second}"),
        Role::Hidden(Gate::Settle, _) => format!("{first} is a late writer of {second}"),
        _ if kind.contains(Kind::CALLER) => format!("{first} is the framecaller of {second}"),
        _ => format!("{second} depends on {first}"),
    })
}

/// One of the shortest paths, from its end back to its start.
fn path(model: &Model, start: Vertex, end: Vertex) -> Option<Vec<Vertex>> {
    let order = &model.schedule.layout.order;
    let (mut came_from, mut queue) = (BTreeMap::new(), VecDeque::from([start]));
    while let Some(vertex) = queue.pop_front().filter(|_| !came_from.contains_key(&end)) {
        let mut next: Vec<_> = order.neighbours(vertex, Way::Forward, Kind::ORDER).collect();
        next.sort_unstable_by_key(|&it| order.born(it));
        for next in next.into_iter().filter(|&it| order.level(it) <= order.level(end)) {
            came_from.entry(next).or_insert_with(|| {
                queue.push_back(next);
                vertex
            });
        }
    }
    let path = core::iter::successors(Some(end), |vertex| came_from.get(vertex).copied());
    came_from.contains_key(&end).then(|| path.collect())
}
