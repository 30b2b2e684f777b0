//! `depgraph scan`.

use std::io::{self, Write};
use std::path::PathBuf;

use depgraph_assets::{Database, ErrorKind};
use depgraph_pipeline::{Problem, Project, Scan};
use serde::{Serialize, Serializer};

use super::edges::Row;
use super::{Question, Roots};
use crate::Failure;
use crate::progress::Bar;
use crate::report::{Report, count, printable, size};

#[derive(clap::Args)]
#[group(id = "scan")]
pub(crate) struct Args {
    /// Write the database, for a game to open or for `diff`
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    roots: Roots,
}

#[derive(Serialize)]
struct Scanned<'a> {
    #[serde(rename = "edges", serialize_with = "edges")]
    database: &'a Database,
    #[serde(skip)]
    problems: &'a [Problem],
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<String>,
}

fn edges<S: Serializer>(database: &&Database, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(database.edges().map(Row::of))
}

impl Question for Args {
    fn answer<'a>(
        &'a self,
        _: &Project,
        scan: &'a Scan,
        bar: &Bar,
    ) -> Result<impl Report + use<'a>, Failure> {
        if let Some(output) = &self.output {
            let is_there = output.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
            if is_there
                && Database::open(output).is_err_and(|error| error.kind() != ErrorKind::Newer)
            {
                let output = output.display();
                return Err(format!("{output} is no whole database, and is not replaced; delete it or name another file").into());
            }
            scan.save(output, &self.roots.roots, bar)?;
        }
        let output = self.output.as_deref().map(crate::report::from_project);
        Ok(Scanned { database: scan.database(), problems: scan.problems(), output })
    }
}

impl Report for Scanned<'_> {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let files = self.database.assets().filter(|asset| asset.file().is_some());
        let (files, bytes) = files.fold((0, 0), |(n, bytes), asset| (n + 1, bytes + asset.bytes()));
        let (edges, roots) = (self.database.edges().len(), self.database.roots().count());
        let [files, edges, roots] =
            [count(files, "file"), count(edges, "reference"), count(roots, "root")];
        writeln!(out, "{files} ({}), {edges}, {roots}", size(bytes))?;
        if !self.problems.is_empty() {
            writeln!(out, "there are problems; `depgraph check` lists them")?;
        }
        self.output.iter().try_for_each(|output| writeln!(out, "wrote {}", printable(output)))
    }
}
