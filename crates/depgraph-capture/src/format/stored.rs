//! Version 1 as it is stored, and the way between it and a [`Capture`].

use depgraph_core::capture::{Capture, Edge, Finding, Frame, Node, Run, Skip};
use serde::{Deserialize, Serialize};

use super::codes::Coded;
use super::table::{NONE, coded, column, optional, rows};

const ON_CHANGE: u32 = 1;
const PINNED: u32 = 2;
const REMOVED: u32 = 4;

#[derive(Serialize, Deserialize)]
pub(super) struct Stored {
    format: String,
    version: u64,
    workers: u32,
    nodes: Nodes,
    edges: Edges,
    frames: Vec<StoredFrame>,
    findings: Vec<StoredFinding>,
}

#[derive(Serialize, Deserialize)]
struct Nodes {
    name: Vec<String>,
    kind: Vec<u32>,
    group: Vec<i64>,
    flags: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
struct Edges {
    from: Vec<u32>,
    to: Vec<u32>,
    kind: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
struct StoredFrame {
    number: u64,
    start_ns: u64,
    duration_ns: u64,
    runs: Runs,
    skips: Skips,
    unsettled: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
struct Runs {
    node: Vec<u32>,
    worker: Vec<u32>,
    /// From the start before, which takes a few digits where a time takes a dozen.
    delay_ns: Vec<i64>,
    duration_ns: Vec<u64>,
    reason: Vec<u32>,
    by: Vec<i64>,
    through: Vec<i64>,
    outcome: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
struct Skips {
    node: Vec<u32>,
    reason: Vec<u32>,
    by: Vec<i64>,
}

#[derive(Serialize, Deserialize)]
struct StoredFinding {
    kind: u32,
    nodes: Vec<u32>,
    data: String,
    message: String,
    fix: String,
}

impl Stored {
    pub(super) fn new(capture: &Capture) -> Self {
        let Capture { nodes, edges, .. } = capture;
        Self {
            format: super::NAME.into(),
            version: super::version_of(capture),
            workers: capture.workers,
            nodes: Nodes {
                name: column(nodes, |node| node.name.clone()),
                kind: column(nodes, |node| node.kind.code()),
                group: column(nodes, |node| node.group.map_or(NONE, i64::from)),
                flags: column(nodes, |node| {
                    u32::from(node.is_on_change) * ON_CHANGE
                        + u32::from(node.is_pinned) * PINNED
                        + u32::from(node.is_removed) * REMOVED
                }),
            },
            edges: Edges {
                from: column(edges, |edge| edge.from),
                to: column(edges, |edge| edge.to),
                kind: column(edges, |edge| edge.kind.code()),
            },
            frames: column(&capture.frames, StoredFrame::new),
            findings: column(&capture.findings, |finding| StoredFinding {
                kind: finding.kind.code(),
                nodes: finding.nodes.clone(),
                data: finding.data.clone(),
                message: finding.message.clone(),
                fix: finding.fix.clone(),
            }),
        }
    }

    /// An error begins with its place, such as `frames[2].runs.by[7]`.
    pub(super) fn into_capture(self) -> Result<Capture, String> {
        let mut capture = Capture::default();
        capture.workers = self.workers;
        capture.nodes = self.nodes.into_rows().map_err(|cause| format!("nodes.{cause}"))?;
        capture.edges = self.edges.into_rows().map_err(|cause| format!("edges.{cause}"))?;
        for (index, frame) in self.frames.into_iter().enumerate() {
            let frame = frame.into_frame().map_err(|cause| format!("frames[{index}].{cause}"))?;
            capture.frames.push(frame);
        }
        for (index, stored) in self.findings.into_iter().enumerate() {
            let mut finding = Finding::default();
            finding.kind = Coded::from_code(stored.kind).ok_or_else(|| {
                format!("findings[{index}].kind is {}, which is not a known code", stored.kind)
            })?;
            (finding.nodes, finding.data) = (stored.nodes, stored.data);
            (finding.message, finding.fix) = (stored.message, stored.fix);
            capture.findings.push(finding);
        }
        Ok(capture)
    }
}

impl Nodes {
    fn into_rows(self) -> Result<Vec<Node>, String> {
        let Self { mut name, kind, group, flags } = self;
        let lengths = [
            ("name", name.len()),
            ("kind", kind.len()),
            ("group", group.len()),
            ("flags", flags.len()),
        ];
        rows(&lengths, |node: &mut Node, row| {
            node.name = std::mem::take(&mut name[row]);
            node.kind = coded("kind", &kind, row)?;
            node.group = optional("group", &group, row)?;
            let flags = flags[row];
            node.is_on_change = flags & ON_CHANGE != 0;
            node.is_pinned = flags & PINNED != 0;
            node.is_removed = flags & REMOVED != 0;
            Ok(())
        })
    }
}

impl Edges {
    fn into_rows(self) -> Result<Vec<Edge>, String> {
        let lengths = [("from", self.from.len()), ("to", self.to.len()), ("kind", self.kind.len())];
        rows(&lengths, |edge: &mut Edge, row| {
            edge.from = self.from[row];
            edge.to = self.to[row];
            edge.kind = coded("kind", &self.kind, row)?;
            Ok(())
        })
    }
}

impl StoredFrame {
    fn new(frame: &Frame) -> Self {
        let Frame { runs, skips, .. } = frame;
        let mut last = frame.start_ns;
        Self {
            number: frame.number,
            start_ns: frame.start_ns,
            duration_ns: frame.duration_ns,
            runs: Runs {
                node: column(runs, |run| run.node),
                worker: column(runs, |run| run.worker),
                delay_ns: column(runs, |run| {
                    run.start_ns.wrapping_sub(std::mem::replace(&mut last, run.start_ns)) as i64
                }),
                duration_ns: column(runs, |run| run.duration_ns),
                reason: column(runs, |run| run.reason.code()),
                by: column(runs, |run| run.by.map_or(NONE, i64::from)),
                through: column(runs, |run| run.through.map_or(NONE, i64::from)),
                outcome: column(runs, |run| run.outcome.code()),
            },
            skips: Skips {
                node: column(skips, |skip| skip.node),
                reason: column(skips, |skip| skip.reason.code()),
                by: column(skips, |skip| skip.by.map_or(NONE, i64::from)),
            },
            unsettled: frame.unsettled.clone(),
        }
    }

    fn into_frame(self) -> Result<Frame, String> {
        let mut frame = Frame::default();
        frame.number = self.number;
        (frame.start_ns, frame.duration_ns) = (self.start_ns, self.duration_ns);
        frame.runs = self.runs.into_rows(self.start_ns).map_err(|cause| format!("runs.{cause}"))?;
        frame.skips = self.skips.into_rows().map_err(|cause| format!("skips.{cause}"))?;
        frame.unsettled = self.unsettled;
        Ok(frame)
    }
}

impl Runs {
    fn into_rows(self, mut start_ns: u64) -> Result<Vec<Run>, String> {
        let lengths = [
            ("node", self.node.len()),
            ("worker", self.worker.len()),
            ("delay_ns", self.delay_ns.len()),
            ("duration_ns", self.duration_ns.len()),
            ("reason", self.reason.len()),
            ("by", self.by.len()),
            ("through", self.through.len()),
            ("outcome", self.outcome.len()),
        ];
        rows(&lengths, |run: &mut Run, row| {
            start_ns = start_ns.wrapping_add_signed(self.delay_ns[row]);
            run.node = self.node[row];
            run.worker = self.worker[row];
            run.start_ns = start_ns;
            run.duration_ns = self.duration_ns[row];
            run.reason = coded("reason", &self.reason, row)?;
            run.by = optional("by", &self.by, row)?;
            run.through = optional("through", &self.through, row)?;
            run.outcome = coded("outcome", &self.outcome, row)?;
            Ok(())
        })
    }
}

impl Skips {
    fn into_rows(self) -> Result<Vec<Skip>, String> {
        let lengths =
            [("node", self.node.len()), ("reason", self.reason.len()), ("by", self.by.len())];
        rows(&lengths, |skip: &mut Skip, row| {
            skip.node = self.node[row];
            skip.reason = coded("reason", &self.reason, row)?;
            skip.by = optional("by", &self.by, row)?;
            Ok(())
        })
    }
}
