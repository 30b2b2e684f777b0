//! Turning the graph and its history into a [`Capture`].

use alloc::{collections::BTreeMap, vec::Vec};

use super::Inspector;
use crate::base::capture::{self, Capture, Edge, EdgeKind};
use crate::data::Departed;
use crate::edit::{BEFORE, Model, PART};
use crate::order::{Kind, Way};
use crate::storage::Vertex;

impl Inspector {
    /// The removed vertices that the history may name.
    pub(super) fn departed<'a>(&'a self, model: &'a Model) -> impl Iterator<Item = &'a Departed> {
        self.history
            .frames
            .iter()
            .flat_map(|frame| &frame.departed)
            .chain(model.removed.departed.iter().flatten())
    }

    pub fn capture(&self, model: &Model, workers: usize) -> Capture {
        let order = &model.schedule.layout.order;
        let vertices = order.vertices();
        let mut all: Vec<_> = vertices
            .iter()
            .map(|&vertex| Departed::of(&model.schedule, &model.records, vertex))
            .collect();
        let gone =
            self.departed(model).chain(self.audit.findings.list.iter().flat_map(|it| &it.named));
        let is_alive = |born| vertices.binary_search_by_key(&born, |&it| order.born(it)).is_ok();
        let gone: BTreeMap<_, _> =
            gone.filter(|it| !is_alive(it.born)).map(|it| (it.born, it)).collect();
        all.extend(gone.into_values().map(|&Departed { born, handle, group, ref node }| {
            Departed {
                born,
                handle,
                group,
                node: capture::Node { is_removed: true, ..node.clone() },
            }
        }));
        let (alive, gone) = all.split_at(vertices.len());
        let find = |list: &[Departed], born| list.binary_search_by_key(&born, |it| it.born).ok();
        let index = |born| {
            Some(find(alive, born).or_else(|| Some(alive.len() + find(gone, born)?))? as u32)
        };

        let mut edges = Vec::new();
        for (from, &vertex) in (0..).zip(&vertices) {
            let first = edges.len();
            edges.extend(model.schedule.edges(vertex, Way::Forward).filter_map(|(_, to, kind)| {
                Some(Edge {
                    from,
                    to: index(order.born(to))?,
                    kind: edge_kind(model, vertex, kind),
                })
            }));
            edges[first..].sort_unstable_by_key(|edge| (edge.to, edge.kind));
        }
        edges.dedup();

        let epoch = self.history.frames.front().map_or(0, |first| first.start_ns);
        let frames = self.history.frames.iter().map(|frame| {
            let runs = frame.runs.iter().filter_map(|run| {
                Some(capture::Run {
                    node: index(run.node)?,
                    worker: run.worker,
                    start_ns: run.start_ns.saturating_sub(epoch),
                    duration_ns: run.duration_ns,
                    reason: run.cause.reason,
                    by: index(run.cause.by),
                    through: index(run.cause.through),
                    outcome: run.outcome,
                })
            });
            let mut runs: Vec<_> = runs.collect();
            runs.sort_by_key(|run| run.start_ns);
            let skips = frame.skips.iter().filter_map(|skip| {
                Some(capture::Skip {
                    node: index(skip.node)?,
                    reason: skip.reason,
                    by: index(skip.by),
                })
            });
            capture::Frame {
                number: frame.number,
                start_ns: frame.start_ns.saturating_sub(epoch),
                duration_ns: frame.end_ns.saturating_sub(frame.start_ns),
                runs,
                skips: skips.collect(),
                unsettled: frame.unsettled.iter().filter_map(|&born| index(born)).collect(),
            }
        });
        let frames: Vec<_> = frames.collect();
        let findings = self.audit.findings.list.iter().map(|finding| capture::Finding {
            kind: finding.kind(),
            nodes: finding.named.iter().filter_map(|it| index(it.born)).collect(),
            data: finding.data().into(),
            message: finding.message().into(),
            fix: finding.fix().into(),
        });
        // The job system may have been another in earlier frames.
        let busiest = frames.iter().flat_map(|frame| &frame.runs).map(|run| run.worker + 1).max();
        Capture {
            workers: busiest.unwrap_or(0).max(workers as u32),
            nodes: all
                .iter()
                .map(|it| capture::Node { group: index(it.group), ..it.node.clone() })
                .collect(),
            edges,
            findings: findings.collect(),
            frames,
        }
    }
}

fn edge_kind(model: &Model, from: Vertex, kind: Kind) -> EdgeKind {
    match kind {
        PART => EdgeKind::Part,
        BEFORE => EdgeKind::Before,
        _ if kind.contains(Kind::FEEDBACK) => EdgeKind::Feedback,
        _ if kind.contains(Kind::CALLER) => EdgeKind::Caller,
        _ if !kind.contains(Kind::DATA) => EdgeKind::Depend,
        _ if !kind.contains(Kind::FAILURE) => EdgeKind::Phase,
        _ if model.records[from].atom().is_some() => EdgeKind::Read,
        _ => EdgeKind::Write,
    }
}
