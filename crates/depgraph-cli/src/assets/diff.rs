//! `depgraph diff`, which needs no project.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use depgraph_assets::{Change, Database};
use serde::Serialize;

use super::{Variants, edges};
use crate::Failure;
use crate::report::{self, Report, count, printable, size};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A database that `scan -o` wrote
    old: PathBuf,
    /// A later one
    new: PathBuf,
    #[command(flatten)]
    variants: Variants,
}

#[derive(Serialize)]
struct Diff<'a> {
    added: Vec<Row<'a>>,
    changed: Vec<Row<'a>>,
    removed: Vec<Row<'a>>,
    /// The added and changed files, whole.
    patch_bytes: u64,
    growth_bytes: i128,
}

#[derive(Serialize)]
struct Row<'a> {
    path: &'a str,
    old_bytes: u64,
    new_bytes: u64,
    cause: Option<edges::Row<'a>>,
}

pub(crate) fn run(args: &Args, json: bool) -> Result<ExitCode, Failure> {
    let (old, new) = (Database::open(&args.old)?, Database::open(&args.new)?);
    for (database, path) in [(&old, &args.old), (&new, &args.new)] {
        if database.roots().next().is_none() {
            return Err(format!(
                "{} has no root, so it ships nothing; scan with --root",
                path.display()
            )
            .into());
        }
    }
    let patch = new.patch(&old, &args.variants.parse()?)?;
    let all = || patch.added.iter().chain(&patch.changed).chain(&patch.removed);
    let patch_bytes = all().fold(0, |sum, change| change.new_bytes.saturating_add(sum));
    let growth_bytes = all().map(|it| i128::from(it.new_bytes) - i128::from(it.old_bytes)).sum();
    let [added, changed, removed] =
        [&patch.added, &patch.changed, &patch.removed].map(|list| rows(list));
    report::print(&Diff { added, changed, removed, patch_bytes, growth_bytes }, json)
}

fn rows<'a>(changes: &[Change<'a>]) -> Vec<Row<'a>> {
    let row = |&Change { file, old_bytes, new_bytes, cause, .. }| Row {
        path: file,
        old_bytes,
        new_bytes,
        cause: cause.map(edges::Row::of),
    };
    changes.iter().map(row).collect()
}

impl Report for Diff<'_> {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        write_causes(&self.added, '+', "now", "new roots", out)?;
        write_causes(&self.removed, '-', "no longer", "roots that are gone", out)?;
        if !self.changed.is_empty() {
            writeln!(out, "changed")?;
        }
        for row in &self.changed {
            writeln!(
                out,
                "  ~ {:>9}  {}  (was {})",
                size(row.new_bytes),
                printable(row.path),
                size(row.old_bytes)
            )?;
        }
        let files = count(self.added.len() + self.changed.len(), "file");
        let way = if self.growth_bytes < 0 { "shrinks" } else { "grows" };
        let growth = size(self.growth_bytes.unsigned_abs().try_into().unwrap_or(u64::MAX));
        writeln!(
            out,
            "the patch is {files}, {}; the build {way} by {growth}",
            size(self.patch_bytes)
        )
    }
}

/// Files under the reference that is their cause, the weightiest first.
fn write_causes(
    rows: &[Row],
    sign: char,
    when: &str,
    no_cause: &str,
    out: &mut impl Write,
) -> io::Result<()> {
    let bytes = |row: &Row| row.old_bytes.max(row.new_bytes);
    let mut groups = BTreeMap::<_, (u64, Vec<_>)>::new();
    for row in rows {
        let title = row.cause.as_ref().map(|edge| {
            format!(
                "{} {when} needs {} ({})",
                printable(edge.from),
                printable(edge.to),
                edge.place()
            )
        });
        let group = groups.entry(title.unwrap_or_else(|| no_cause.to_owned())).or_default();
        group.0 = group.0.saturating_add(bytes(row));
        group.1.push(row);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, (total, _))| Reverse(*total));
    for (title, (total, rows)) in groups {
        writeln!(out, "{title}: {sign}{}", size(total))?;
        rows.iter().try_for_each(|row| {
            writeln!(out, "  {sign} {:>9}  {}", size(bytes(row)), printable(row.path))
        })?;
    }
    Ok(())
}
