//! `depgraph check`.

use std::io::{self, Write};
use std::path::PathBuf;

use depgraph_pipeline::{Baseline, Problem, Project, Scan, Severity};
use serde::Serialize;

use super::{Question, Roots};
use crate::Failure;
use crate::progress::Bar;
use crate::report::{Report, count, printable};

#[derive(clap::Args)]
#[group(id = "check")]
pub(crate) struct Args {
    /// Leave out the problems that this file knows
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Make this file know all the present problems
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
    #[command(flatten)]
    roots: Roots,
}

#[derive(Serialize)]
struct Checked {
    problems: Vec<Problem>,
    /// How many the baseline left out.
    known: usize,
}

impl Question for Args {
    const LISTS_PROBLEMS: bool = true;

    fn answer<'a>(
        &'a self,
        _: &Project,
        scan: &'a Scan,
        _: &Bar,
    ) -> Result<impl Report + use<'a>, Failure> {
        let mut problems = scan.check(&self.roots.roots)?;
        if let Some(file) = &self.write_baseline {
            Baseline::new(&problems).save(file)?;
        }
        let file = self.baseline.as_ref().or(self.write_baseline.as_ref());
        let (baseline, all) =
            (file.map(Baseline::open).transpose()?.unwrap_or_default(), problems.len());
        problems.retain(|problem| !baseline.contains(problem));
        Ok(Checked { known: all - problems.len(), problems })
    }
}

pub(crate) fn errors(problems: &[Problem]) -> usize {
    problems.iter().filter(|problem| problem.severity == Severity::Error).count()
}

pub(crate) fn write_problems(problems: &[Problem], out: &mut impl Write) -> io::Result<()> {
    problems.iter().try_for_each(|problem| writeln!(out, "{}", printable(&problem.to_string())))
}

impl Report for Checked {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        write_problems(&self.problems, out)?;
        let errors = errors(&self.problems);
        write!(
            out,
            "{}, {}",
            count(errors, "error"),
            count(self.problems.len() - errors, "warning")
        )?;
        if self.known > 0 {
            write!(out, "; {} in the baseline", self.known)?;
        }
        writeln!(out)
    }

    fn has_errors(&self) -> bool {
        errors(&self.problems) > 0
    }
}
