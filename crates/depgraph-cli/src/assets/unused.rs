//! `depgraph unused`.

use std::io::{self, Write};
use std::path::PathBuf;

use depgraph_pipeline::{Baseline, Project, Scan, Unreached, Unused};
use serde::Serialize;

use super::{Question, Roots};
use crate::Failure;
use crate::progress::Bar;
use crate::report::{Report, count, printable, size};

/// JSON has them all.
const MOST_CAUSES: usize = 20;

#[derive(clap::Args)]
#[group(id = "unused")]
pub(crate) struct Args {
    /// Exit with 1 if a file is unused
    #[arg(long)]
    check: bool,
    /// Leave out the unused files that this file knows, and exit with 1 if there are others
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Make this file know all that is unused now
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
    #[command(flatten)]
    roots: Roots,
}

#[derive(Serialize)]
struct Listed<'a> {
    #[serde(flatten)]
    lists: Unused<'a>,
    /// How many the baseline left out.
    known: usize,
    #[serde(skip)]
    is_gate: bool,
}

impl Question for Args {
    fn answer<'a>(
        &'a self,
        project: &Project,
        scan: &'a Scan,
        _: &Bar,
    ) -> Result<impl Report + use<'a>, Failure> {
        let (mut lists, file) = (
            scan.unused(&self.roots.roots)?,
            self.baseline.as_ref().or(self.write_baseline.as_ref()),
        );
        let own = file.and_then(|it| std::path::absolute(it).ok());
        lists.unused.retain(|it| own.as_ref() != Some(&project.folder().join(it.path)));
        if let Some(file) = &self.write_baseline {
            Baseline::new(&Vec::from_iter(lists.unused.iter().map(Unreached::to_problem)))
                .save(file)?;
        }
        let (baseline, all) =
            (file.map(Baseline::open).transpose()?.unwrap_or_default(), lists.unused.len());
        lists.unused.retain(|it| !baseline.contains(&it.to_problem()));
        Ok(Listed { known: all - lists.unused.len(), lists, is_gate: self.check || file.is_some() })
    }
}

impl Report for Listed<'_> {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let Unused { unused, unsure, causes, .. } = &self.lists;
        write_list("unused", unused, out)?;
        if self.known > 0 {
            writeln!(out, "{} more in the baseline", self.known)?;
        }
        if !unsure.is_empty() {
            writeln!(out)?;
            write_list("unsure", unsure, out)?;
        }
        for (at, cause) in causes.iter().take(MOST_CAUSES).filter(|it| it.files > 1).enumerate() {
            if at == 0 {
                writeln!(
                    out,
                    "\nthe widest doubts; settle one with a [[reference]] or a [[dismiss]] in depgraph.toml"
                )?;
            }
            writeln!(
                out,
                "{:>10}  {:>9}  {}",
                count(cause.files, "file"),
                size(cause.bytes),
                printable(&cause.reason)
            )?;
        }
        Ok(())
    }

    fn has_errors(&self) -> bool {
        self.is_gate && !self.lists.unused.is_empty()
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
