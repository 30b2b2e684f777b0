//! Every node with all that it waits for, as text that depends on the graph alone.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{format, string::String, string::ToString, vec::Vec};
use core::cmp::Reverse;
use core::fmt::Write;

use crate::base::{Label, Mode};
use crate::data::{Gate, Rate, Role};
use crate::edit::{Model, OF_SET, PART};
use crate::order::{Kind, Way};
use crate::plan::Flags;
use crate::storage::Vertex;

struct Writer<'a> {
    model: &'a Model,
    /// By vertex, for those whose names alone do not tell them apart.
    numbers: BTreeMap<Vertex, usize>,
}

pub(crate) fn schedule_text(model: &Model) -> String {
    let mut writer = Writer { model, numbers: BTreeMap::new() };
    let mut all = model.schedule.layout.order.vertices();
    all.retain(|&it| model.records[it].handle != 0);
    // Namesakes are numbered by what they wait for and by what waits for them, and only then by creation.
    for _ in 0..2 {
        all.sort_by_cached_key(|&it| {
            (&model.records[it].name, writer.entry(it, false), writer.followers(it))
        });
        let alike = all.chunk_by(|&a, &b| model.records[a].name == model.records[b].name);
        writer.numbers =
            alike.filter(|it| it.len() > 1).flat_map(|it| it.iter().copied().zip(1..)).collect();
    }
    all.into_iter().map(|it| writer.entry(it, true)).collect()
}

impl Writer<'_> {
    fn name(&self, vertex: Vertex) -> String {
        let name = Label(&self.model.records[vertex].name);
        self.numbers
            .get(&vertex)
            .map_or_else(|| name.to_string(), |number| format!("{name} #{number}"))
    }

    fn followers(&self, vertex: Vertex) -> BTreeSet<String> {
        let edges = self.model.schedule.edges(vertex, Way::Forward);
        edges
            .filter(|it| self.model.records[it.1].handle != 0 && it.2 != PART)
            .map(|it| self.name(it.1))
            .collect()
    }

    /// Nothing for an atom or an attachment.
    fn entry(&self, vertex: Vertex, is_numbered: bool) -> String {
        let (model, record) = (self.model, &self.model.records[vertex]);
        if !record.is_node_or_group() && !matches!(record.role, Role::Set) {
            return String::new();
        }
        let mut text = if is_numbered { self.name(vertex) } else { String::new() };
        let flags = model.schedule.status.flags(vertex);
        let _ = match (model.rates.of(vertex), &record.role) {
            (Some(Rate::Count(count)), _) => write!(text, " [every {count}]"),
            (Some(Rate::Nanoseconds(time)), _) => {
                write!(text, " [every {:?}]", core::time::Duration::from_nanos(time))
            }
            (_, Role::Step(ticks)) => write!(text, " [fixed step of {:?}]", ticks.period),
            (_, Role::Loop) => write!(text, " [loop]"),
            (_, Role::Set) => write!(text, " [set]"),
            _ => write!(
                text,
                "{}",
                if flags.contains(Flags::ON_CHANGE) { " [on change]" } else { "" }
            ),
        };
        text += if flags.contains(Flags::PINNED) { " [pinned]\n" } else { "\n" };
        let mut lines = self.lines(vertex);
        lines.sort_unstable();
        for alike in lines.chunk_by(|a, b| a == b) {
            let _ = if alike.len() > 1 {
                writeln!(text, "  {} ({} times)", alike[0], alike.len())
            } else {
                writeln!(text, "  {}", alike[0])
            };
        }
        text
    }

    fn lines(&self, vertex: Vertex) -> Vec<String> {
        let (model, groups) = (self.model, &self.model.schedule.layout.groups);
        let around = groups.vertex(groups.home(vertex)).into_iter().chain(model.sets.of(vertex));
        let mut lines: Vec<_> = around.map(|it| format!("in {}", self.name(it))).collect();
        let set_edges = model.sets.edges(vertex).filter(|it| it.after == vertex);
        lines.extend(set_edges.map(|it| format!("after {}", self.name(it.before))));
        for (from, _, kind) in model
            .schedule
            .edges(vertex, Way::Backward)
            .filter(|it| !it.2.contains(Kind::DATA) && it.2 != OF_SET)
        {
            let verb = if kind.contains(Kind::FEEDBACK) {
                "feedback from"
            } else if kind.contains(Kind::CALLER) {
                "called by"
            } else {
                "after"
            };
            lines.push(format!("{verb} {}", self.name(from)));
        }
        for row in model.records[vertex].declared().iter().filter(|row| row.mode != Mode::Need) {
            let line = format!(
                "{}{}",
                declaration(row.mode, &self.name(row.datum)),
                after(self.before_in_chain(vertex, row.datum, row.mode))
            );
            lines.extend((0..row.count).map(|_| line.clone()));
        }
        for (attachment, user) in model.part_users.of(vertex) {
            let Some(data) = model.records[attachment].attachment() else { continue };
            for (item, fields, mode) in data
                .parts
                .iter()
                .filter(|_| groups.owned(vertex).is_none())
                .flat_map(|it| it.declarations(user))
            {
                lines.push(declaration(
                    mode,
                    &format!(
                        "{} in {}",
                        data.value.get().name_part(item, fields),
                        self.name(attachment)
                    ),
                ));
            }
            let inputs = self.nearest(vertex, |from, kind| kind == PART || matches!(model.records[from].role, Role::Hidden(Gate::Open, it) if it == attachment));
            lines.extend(
                inputs
                    .into_iter()
                    .map(|it| format!("after {it} through parts of {}", self.name(attachment))),
            );
        }
        lines
    }

    /// The names of the nodes that a declaration makes its node wait for directly.
    fn before_in_chain(&self, node: Vertex, datum: Vertex, mode: Mode) -> BTreeSet<String> {
        let records = &self.model.records;
        let (Some(atom), Mode::Write(Reverse(priority))) = (records[datum].atom(), mode) else {
            let is_writer = |it: Vertex| {
                records[it]
                    .declaration(records[datum].handle)
                    .is_some_and(|row| row.mode.is_write())
            };
            let is_own = |from: Vertex, kind: Kind| match records[from].role {
                Role::Hidden(_, attachment) => attachment == datum,
                _ => {
                    from == datum
                        || records[datum].atom().is_none()
                            && kind.contains(Kind::DATA)
                            && kind != PART
                            && (is_writer(from) || !records[from].is_node_or_group())
                }
            };
            return self.nearest(node, is_own);
        };
        let key = (priority, self.model.schedule.layout.order.born(node));
        let first =
            atom.early_readers.iter().copied().filter(|_| atom.writers.before(key).is_none());
        atom.writers.before(key).into_iter().chain(first).map(|it| self.name(it)).collect()
    }

    /// The names of the nodes behind some of a vertex's edges, through any hidden vertices.
    fn nearest(&self, vertex: Vertex, takes: impl Fn(Vertex, Kind) -> bool) -> BTreeSet<String> {
        let inputs = |it| self.model.schedule.edges(it, Way::Backward);
        let mut open: Vec<_> =
            inputs(vertex).filter(|it| takes(it.0, it.2)).map(|it| it.0).collect();
        let (mut names, mut seen) = (BTreeSet::new(), BTreeSet::new());
        while let Some(from) = open.pop() {
            if self.model.records[from].is_node_or_group() {
                names.insert(self.name(from));
            } else if seen.insert(from) {
                open.extend(inputs(from).map(|it| it.0));
            }
        }
        names
    }
}

fn declaration(mode: Mode, what: &str) -> String {
    match mode {
        Mode::Write(Reverse(0)) | Mode::Send => format!("writes {what}"),
        Mode::Write(Reverse(priority)) => format!("writes {what} at priority {priority}"),
        Mode::Read | Mode::Need | Mode::Subject => format!("reads {what}"),
        Mode::Feedback => format!("reads {what} as feedback"),
        Mode::Before => format!("reads {what} before its writers"),
    }
}

fn after(names: BTreeSet<String>) -> String {
    names.into_iter().map(|name| format!(", after {name}")).collect()
}
