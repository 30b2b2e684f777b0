//! `depgraph unused`.

use std::io::{self, Write};

use depgraph_pipeline::{Project, Scan, Unreached, Unused};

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

impl Question for Args {
    fn answer<'a>(
        &'a self,
        _: &Project,
        scan: &'a Scan,
        _: &Bar,
    ) -> Result<impl Report + use<'a>, Failure> {
        Ok(scan.unused(&self.roots.roots)?)
    }
}

impl Report for Unused<'_> {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        write_list("unused", &self.unused, out)?;
        if !self.unsure.is_empty() {
            writeln!(out)?;
            write_list("unsure", &self.unsure, out)?;
        }
        Ok(())
    }
}

fn write_list(title: &str, rows: &[Unreached], out: &mut impl Write) -> io::Result<()> {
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
