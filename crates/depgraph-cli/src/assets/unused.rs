//! `depgraph unused`.

use std::io::{self, Write};

use depgraph_assets::Asset;
use depgraph_pipeline::{Project, Scan};
use serde::Serialize;

use super::{Question, Roots};
use crate::Failure;
use crate::progress::Bar;
use crate::report::{Report, count, printable, size};

#[derive(clap::Args)]
#[group(id = "unused")]
pub(crate) struct Args {
    #[command(flatten)]
    roots: Roots,
}

#[derive(Serialize)]
struct Dead<'a> {
    unused: Vec<Row<'a>>,
    unsure: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    path: &'a str,
    bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

impl Question for Args {
    fn answer<'a>(
        &'a self,
        _: &Project,
        scan: &'a Scan,
        _: &Bar,
    ) -> Result<impl Report + use<'a>, Failure> {
        let found = scan.unused(&self.roots.roots)?;
        let row = |asset: Asset<'a>, reason| Row { path: asset.id(), bytes: asset.bytes(), reason };
        Ok(Dead {
            unused: found.unused.into_iter().map(|asset| row(asset, None)).collect(),
            unsure: found
                .unsure
                .into_iter()
                .map(|(asset, reason)| row(asset, Some(reason)))
                .collect(),
        })
    }
}

impl Report for Dead<'_> {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        write_list("unused", &self.unused, out)?;
        if !self.unsure.is_empty() {
            writeln!(out)?;
            write_list("unsure", &self.unsure, out)?;
        }
        Ok(())
    }
}

fn write_list(title: &str, rows: &[Row], out: &mut impl Write) -> io::Result<()> {
    let bytes = rows.iter().map(|row| row.bytes).sum();
    writeln!(out, "{title}: {}, {}", count(rows.len(), "file"), size(bytes))?;
    rows.iter().try_for_each(|row| {
        let reason = row.reason.as_ref().map(|reason| format!("  ({})", printable(reason)));
        writeln!(
            out,
            "{:>10}  {}{}",
            size(row.bytes),
            printable(row.path),
            reason.unwrap_or_default()
        )
    })
}
