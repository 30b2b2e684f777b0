//! Trying out the edits that may mend a finding, and putting them into words.

use alloc::{format, string::String, string::ToString, vec, vec::Vec};
use core::cmp::Reverse;

use crate::base::{Access, Edit, Mode, Node};
use crate::edit::{Model, Transaction};
use crate::order::{Kind, Way};
use crate::storage::{BitSet, Vertex};

/// The language in which a fix names its calls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// Rust.
    Rust,
    /// C++.
    Cpp,
    /// C.
    C,
}

/// The ways in which a finding might be mended.
pub(super) struct Remedies {
    /// The best one comes first.
    pub candidates: Vec<Vec<Edit>>,
    /// The first of these two must then run before the second, or with `is_mutual` the reverse.
    pub order: Option<(Node, Node)>,
    pub is_mutual: bool,
    /// What to say if none works.
    pub advice: String,
}

impl Remedies {
    /// The first candidate that the graph would accept, and that gives the order.
    pub fn choose(self, model: &mut Model) -> (Vec<Edit>, [String; 3]) {
        let mends = |model: &Model, edits: &[Edit]| {
            let groups = &model.schedule.layout.groups;
            let edited = edits.iter().filter_map(|edit| model.handles.get(edit.handles().0));
            let is_ordered = |(first, then)| match (model.node(first), model.node(then)) {
                (Ok(first), Ok(then)) => {
                    let (first, then) = groups.siblings(first, then);
                    leads(model, first, then) || self.is_mutual && leads(model, then, first)
                }
                _ => false,
            };
            !edited.flat_map(|it| groups.lineage(it)).any(|it| leads(model, it, it))
                && self.order.is_none_or(is_ordered)
        };
        let mut candidates = self.candidates.iter().filter(|edits| !edits.is_empty());
        match candidates
            .find(|edits| Transaction::new(model).try_out(edits, |model| mends(model, edits)))
        {
            Some(edits) => (
                edits.clone(),
                [Language::Rust, Language::Cpp, Language::C].map(|it| in_words(model, edits, it)),
            ),
            None => (Vec::new(), [(); 3].map(|()| self.advice.clone())),
        }
    }
}

/// Whether there is a path of one or more edges. It needs no levels.
fn leads(model: &Model, from: Vertex, to: Vertex) -> bool {
    let (mut stack, mut seen) = (vec![from], BitSet::default());
    while let Some(vertex) = stack.pop().filter(|_| !seen.contains(to.index())) {
        for next in model.schedule.layout.order.neighbours(vertex, Way::Forward, Kind::ORDER) {
            if !seen.contains(next.index()) {
                seen.add(next.index());
                stack.push(next);
            }
        }
    }
    seen.contains(to.index())
}

fn in_words(model: &Model, edits: &[Edit], language: Language) -> String {
    let name = |handle| {
        model.handles.get(handle).map(|it| model.label(it).to_string()).unwrap_or_default()
    };
    let on_graph = |call: &str, first: Node, rest: String| match language {
        Language::C => format!("dg_graph_{call}(graph, {}, {rest})", name(first.0)),
        _ => format!("graph.{call}({}, {rest})", name(first.0)),
    };
    let declaration = |call: &str, node: Node, Access { data, item, fields, mode }| {
        let attachment = model.catalog().attachment(data).ok().map(|it| it.1);
        let what = match attachment.filter(|_| fields != 0) {
            Some(attachment) => attachment.value.get().describe_part(item, fields),
            None => name(data),
        };
        let method = match (language, mode) {
            (Language::C, Mode::Write(Reverse(0))) => {
                return on_graph(call, node, format!("DG_ACCESS_WRITE of {what}"));
            }
            (Language::C, Mode::Write(Reverse(priority))) => {
                return on_graph(
                    call,
                    node,
                    format!("DG_ACCESS_WRITE of {what} at priority {priority}"),
                );
            }
            (Language::C, _) => return on_graph(call, node, format!("DG_ACCESS_READ of {what}")),
            (_, Mode::EARLY) => format!("writes({what})"),
            (_, Mode::LATE) if attachment.is_some() && fields == 0 => {
                format!("writes_late({what})")
            }
            (Language::Cpp, Mode::Write(Reverse(priority))) => {
                format!("declare(dg::Access::write({what}, {priority}))")
            }
            (_, Mode::Write(Reverse(priority))) => {
                format!("declare(({what}).write_at({priority}))")
            }
            _ => format!("reads({what})"),
        };
        format!("{}.{method}", name(node.0))
    };
    let (mut calls, mut dropped) = (Vec::new(), Vec::new());
    for &edit in edits {
        match edit {
            Edit::Declare(node, access) => calls.push(declaration("declare", node, access)),
            Edit::Undeclare(node, access) if language == Language::C => {
                calls.push(declaration("undeclare", node, access))
            }
            Edit::Undeclare(node, access) => dropped.push(declaration("undeclare", node, access)),
            Edit::Depend(node, on) => calls.push(on_graph("depend", node, name(on.0))),
            Edit::Undepend(node, on) => calls.push(on_graph("undepend", node, name(on.0))),
            Edit::Join(node, group) => calls.push(on_graph("join", node, name(group.0))),
            _ => {}
        }
    }
    dropped.dedup();
    let in_place = if dropped.is_empty() { "" } else { " in place of " };
    format!("{}{in_place}{}", calls.join(", "), dropped.join(", "))
}
