//! `depgraph verify`.

use std::io::{self, Write};
use std::path::PathBuf;

use depgraph_pipeline::{Project, Scan};
use serde::Serialize;

use super::{Packages, Question};
use crate::Failure;
use crate::progress::Bar;
use crate::report::{Report, printable};

#[derive(clap::Args)]
#[group(id = "verify")]
pub(crate) struct Args {
    /// A zip file or a folder
    archive: PathBuf,
    /// The package that it should be [default: the one of its name, or else all released ones]
    #[arg(long, value_name = "NAME")]
    package: Option<String>,
    #[command(flatten)]
    plan: Packages,
}

#[derive(Serialize)]
struct Verified {
    packages: Vec<String>,
    missing: Vec<String>,
    extra: Vec<String>,
    changed: Vec<String>,
    #[serde(skip)]
    is_clean: bool,
}

impl Question for Args {
    fn answer<'a>(
        &'a self,
        project: &Project,
        scan: &'a Scan,
        bar: &Bar,
    ) -> Result<impl Report + use<'a>, Failure> {
        let it =
            self.plan.plan(project, scan)?.verify(&self.archive, self.package.as_deref(), bar)?;
        let is_clean = it.is_clean();
        Ok(Verified {
            packages: it.packages,
            missing: it.missing,
            extra: it.extra,
            changed: it.changed,
            is_clean,
        })
    }
}

impl Report for Verified {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        for (word, files) in
            [("missing", &self.missing), ("extra", &self.extra), ("changed", &self.changed)]
        {
            files.iter().try_for_each(|file| writeln!(out, "{word:<7}  {}", printable(file)))?;
        }
        let verdict = if self.is_clean { "matches" } else { "differs from" };
        writeln!(out, "it {verdict} {}", printable(&self.packages.join(" + ")))
    }

    fn has_errors(&self) -> bool {
        !self.is_clean
    }
}
