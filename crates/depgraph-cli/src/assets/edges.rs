//! `depgraph deps` and `depgraph users`, and how an edge is printed.

use std::collections::{HashSet, VecDeque};
use std::io::{self, Write};

use depgraph_assets::{Asset, Edge};
use depgraph_pipeline::{Project, Scan};
use serde::Serialize;

use super::Question;
use crate::Failure;
use crate::progress::Bar;
use crate::report::{Report, printable};

#[derive(Serialize)]
pub(crate) struct Row<'a> {
    pub from: &'a str,
    pub to: &'a str,
    pub kind: &'static str,
    file: &'a str,
    line: u32,
    #[serde(skip_serializing_if = "str::is_empty")]
    variant: &'a str,
}

impl<'a> Row<'a> {
    pub fn of(edge: Edge<'a>) -> Self {
        let (from, to, kind) = (edge.from().id(), edge.to().id(), edge.kind().name());
        Self { from, to, kind, file: edge.file(), line: edge.line(), variant: edge.variant() }
    }

    /// Where it is written, or which variant it is.
    pub fn place(&self) -> String {
        let line = if self.line == 0 { String::new() } else { format!(":{}", self.line) };
        printable(&match (self.variant, self.file == self.to) {
            ("", _) => format!("{}{line}", self.file),
            (variant, true) => variant.to_owned(),
            (variant, false) => format!("{variant}, {}{line}", self.file),
        })
    }
}

#[derive(clap::Args)]
#[group(id = "edges")]
pub(crate) struct Args<const IS_FORWARD: bool> {
    /// A file, folder or pattern
    path: String,
    /// Go on through what is found, listing each file once, nearest first
    #[arg(short, long)]
    recursive: bool,
}

#[derive(Serialize)]
struct Edges<'a> {
    edges: Vec<Row<'a>>,
    #[serde(skip)]
    is_forward: bool,
}

impl<const IS_FORWARD: bool> Question for Args<IS_FORWARD> {
    fn answer<'a>(
        &'a self,
        _: &Project,
        scan: &'a Scan,
        _: &Bar,
    ) -> Result<impl Report + use<'a, IS_FORWARD>, Failure> {
        let mut queue = VecDeque::from(scan.select(&self.path)?);
        let mut seen: HashSet<_> = queue.iter().map(|asset| asset.index()).collect();
        let mut edges = Vec::new();
        while let Some(asset) = queue.pop_front() {
            let near: Vec<(Edge, Asset)> = if IS_FORWARD {
                asset.deps().map(|edge| (edge, edge.to())).collect()
            } else {
                asset.users().map(|edge| (edge, edge.from())).collect()
            };
            for (edge, next) in near {
                if !self.recursive || seen.insert(next.index()) {
                    edges.push(Row::of(edge));
                    queue.extend(self.recursive.then_some(next));
                }
            }
        }
        Ok(Edges { edges, is_forward: IS_FORWARD })
    }
}

impl Report for Edges<'_> {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        if self.edges.is_empty() {
            writeln!(
                out,
                "{}",
                if self.is_forward { "it needs nothing" } else { "nothing refers to it" }
            )?;
        }
        self.edges.iter().try_for_each(|row| {
            let other = printable(if self.is_forward { row.to } else { row.from });
            writeln!(out, "{:<7}  {other}  ({})", row.kind, row.place())
        })
    }
}
