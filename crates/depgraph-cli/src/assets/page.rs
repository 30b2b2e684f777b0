//! `depgraph report`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use depgraph_pipeline::{Project, Scan};
use serde::Serialize;

use super::{Packages, Question};
use crate::Failure;
use crate::capture::STANDARD_OUTPUT;
use crate::progress::Bar;
use crate::report::{Report, from_project, printable, size};

#[derive(clap::Args)]
#[group(id = "report")]
pub(crate) struct Args {
    /// The HTML file to write, or - for standard output
    #[arg(short, long, value_name = "PAGE", default_value = "report.html")]
    output: PathBuf,
    #[command(flatten)]
    packages: Packages,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Page {
    Written {
        output: String,
        bytes: u64,
        #[serde(skip)]
        has_problems: bool,
    },
    Printed {
        text: String,
    },
}

impl Question for Args {
    fn answer<'a>(
        &'a self,
        project: &Project,
        scan: &'a Scan,
        _: &Bar,
    ) -> Result<impl Report + use<'a>, Failure> {
        let packing = self.packages.plan(project, scan)?;
        if STANDARD_OUTPUT.iter().any(|name| self.output == Path::new(name)) {
            return Ok(Page::Printed { text: packing.to_page()? });
        }
        Ok(Page::Written {
            bytes: packing.write_page(&self.output)?,
            output: from_project(&self.output),
            has_problems: !(scan.problems().is_empty() && packing.problems.is_empty()),
        })
    }
}

impl Report for Page {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        match self {
            Self::Printed { text } => out.write_all(text.as_bytes()),
            Self::Written { output, bytes, has_problems } => {
                if *has_problems {
                    writeln!(out, "there are problems; `depgraph check` lists them")?;
                }
                writeln!(out, "wrote {} ({})", printable(output), size(*bytes))
            }
        }
    }
}
