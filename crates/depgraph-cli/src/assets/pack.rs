//! `depgraph pack`.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};
use std::path::PathBuf;

use depgraph_assets::{Asset, Plan};
use depgraph_pipeline::{Export, Format, Problem, Project, Scan};
use serde::Serialize;

use super::check::{errors, write_problems};
use super::{Packages, Question};
use crate::Failure;
use crate::progress::Bar;
use crate::report::{Report, count, from_project, printable, size};

#[derive(clap::Args)]
#[group(id = "pack")]
pub(crate) struct Args {
    /// Only say what would go where
    #[arg(long)]
    plan: bool,
    /// The folder to write the packages in
    #[arg(short, long, value_name = "DIR", default_value = "packages", conflicts_with = "plan")]
    output: PathBuf,
    /// Write zip files, not folders
    #[arg(long)]
    zip: bool,
    /// Put a database of its own in each package, as depgraph.assets, for a game to mount
    #[arg(long, conflicts_with = "plan")]
    databases: bool,
    /// Write unreleased packages too
    #[arg(long)]
    unreleased: bool,
    /// Write them although a file that ships has an error, such as a missing reference
    #[arg(long)]
    allow_errors: bool,
    /// List each package's files
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    packages: Packages,
}

#[derive(Serialize)]
struct Packed<'a> {
    packages: Vec<Row<'a>>,
    /// What several packages each hold.
    duplicates: Vec<Duplicate<'a>>,
    /// What ships only because something may need it.
    unsure: Vec<Unsure<'a>>,
    /// What the engine's own exporter would make.
    exports: Vec<Exported<'a>>,
    problems: Vec<Problem>,
    written: Vec<String>,
    #[serde(skip)]
    is_refused: bool,
    #[serde(skip)]
    args: &'a Args,
}

#[derive(Serialize)]
struct Row<'a> {
    name: String,
    files: Vec<&'a str>,
    bytes: u64,
    requires: Vec<String>,
    released: bool,
}

#[derive(Serialize)]
struct Unsure<'a> {
    path: &'a str,
    reason: String,
}

#[derive(Serialize)]
struct Exported<'a> {
    name: String,
    /// What it needs and leaves out.
    missing: Vec<&'a str>,
    /// What it holds and nothing uses.
    unused: Vec<&'a str>,
}

#[derive(Serialize)]
struct Duplicate<'a> {
    packages: Vec<String>,
    files: Vec<&'a str>,
    bytes: u64,
}

impl Question for Args {
    fn answer<'a>(
        &'a self,
        project: &Project,
        scan: &'a Scan,
        bar: &Bar,
    ) -> Result<impl Report + use<'a>, Failure> {
        let mut packing = self.packages.plan(project, scan)?;
        packing.has_databases = self.databases;
        packing.require_baked(self.unreleased)?;
        let gaps = packing.gaps();
        let is_broken = errors(&gaps) > 0 && !self.allow_errors && !self.plan;
        let is_refused = is_broken || !packing.problems.is_empty();
        let mut written = Vec::new();
        if !self.plan && !is_refused {
            let format = if self.zip { Format::Zip } else { Format::Folder };
            let paths = packing.write(&self.output, format, self.unreleased, bar)?;
            written.extend(paths.iter().map(|path| from_project(path)));
        }
        let (packages, duplicates) = rows(&packing.plan);
        let shipped = packing.plan.packages.iter().flat_map(|it| &it.files);
        let unsure: BTreeMap<_, _> = shipped
            .filter_map(|it| Some((it.file()?, packing.unsure(it.id())?.to_owned())))
            .collect();
        let unsure = unsure.into_iter().map(|(path, reason)| Unsure { path, reason }).collect();
        let exports =
            if self.plan { exports(scan, &self.packages.roots.roots)? } else { Vec::new() };
        let problems = [packing.problems, gaps].concat();
        Ok(Packed {
            packages,
            duplicates,
            unsure,
            exports,
            problems,
            written,
            is_refused,
            args: self,
        })
    }
}

fn exports<'a>(scan: &'a Scan, roots: &[String]) -> Result<Vec<Exported<'a>>, Failure> {
    let exports = scan.exports();
    let dead = if exports.is_empty() { Vec::new() } else { scan.unused(roots)?.unused };
    let dead: HashSet<_> = dead.iter().map(|it| it.path).collect();
    let row = |export: Export<'a>| Exported {
        missing: export.missing.iter().map(|it| it.to().id()).collect(),
        unused: export.files.iter().map(|it| it.id()).filter(|it| dead.contains(it)).collect(),
        name: export.name,
    };
    Ok(exports.into_iter().map(row).collect())
}

fn rows<'a>(plan: &Plan<'a>) -> (Vec<Row<'a>>, Vec<Duplicate<'a>>) {
    let files = |assets: &[Asset<'a>]| assets.iter().filter_map(|asset| asset.file()).collect();
    let packages = plan.packages.iter().map(|package| Row {
        name: package.name.clone(),
        files: files(&package.files),
        bytes: package.bytes(),
        requires: package.requires.clone(),
        released: package.is_released,
    });
    let duplicates = plan.overlaps().into_iter().map(|overlap| Duplicate {
        packages: overlap
            .packages
            .iter()
            .map(|&package| plan.packages[package].name.clone())
            .collect(),
        files: files(&overlap.files),
        bytes: overlap.bytes(),
    });
    (packages.collect(), duplicates.collect())
}

impl Packed<'_> {
    fn write_some(
        &self,
        lines: impl ExactSizeIterator<Item = String>,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let (all, most) = (lines.len(), if self.args.verbose { usize::MAX } else { 20 });
        lines.take(most).try_for_each(|line| writeln!(out, "    {}", printable(&line)))?;
        if all > most {
            writeln!(out, "    and {} more, which --verbose lists", all - most)
        } else {
            Ok(())
        }
    }
}

impl Report for Packed<'_> {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let width =
            self.packages.iter().map(|row| printable(&row.name).chars().count()).max().unwrap_or(0);
        for row in &self.packages {
            let (name, files) = (printable(&row.name), count(row.files.len(), "file"));
            let mut line = format!("{name:<width$}  {:>9}  {files:>10}", size(row.bytes));
            if !row.requires.is_empty() {
                line += &format!("  requires {}", printable(&row.requires.join(", ")));
            }
            writeln!(out, "{line}{}", if row.released { "" } else { "  (unreleased)" })?;
            let mut listed = row.files.iter().filter(|_| self.args.verbose);
            listed.try_for_each(|file| writeln!(out, "    {}", printable(file)))?;
        }
        for Duplicate { packages, files, bytes } in &self.duplicates {
            let (packages, files) =
                (printable(&packages.join(" and ")), count(files.len(), "file"));
            writeln!(
                out,
                "{packages} each hold the same {files}, {}; --share stores that once",
                size(*bytes)
            )?;
        }
        if !self.unsure.is_empty() {
            writeln!(out, "unsure, and packed in case: {}", count(self.unsure.len(), "file"))?;
        }
        let lines = self.unsure.iter().map(|it| format!("{}  ({})", it.path, it.reason));
        self.write_some(lines, out)?;
        for Exported { name, missing, unused } in &self.exports {
            for (verb, files) in
                [("needs and leaves out", missing), ("holds and never uses", unused)]
                    .iter()
                    .filter(|it| !it.1.is_empty())
            {
                writeln!(
                    out,
                    "the export `{}` {verb} {}",
                    printable(name),
                    count(files.len(), "file")
                )?;
                self.write_some(files.iter().map(ToString::to_string), out)?;
            }
        }
        write_problems(&self.problems, out)?;
        if self.is_refused && !self.args.plan {
            writeln!(
                out,
                "nothing was written; mend the errors (--allow-errors overlooks all but forbidden content)"
            )?;
        }
        self.written.iter().try_for_each(|path| writeln!(out, "wrote {}", printable(path)))
    }

    fn has_errors(&self) -> bool {
        self.is_refused
    }
}
