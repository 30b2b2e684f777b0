//! `depgraph init`.

use std::io::{self, Write};

use depgraph_pipeline::{Project, Scan};
use serde::Serialize;

use super::Question;
use crate::Failure;
use crate::progress::Bar;
use crate::report::{Report, printable};

#[derive(clap::Args)]
#[group(id = "init")]
pub(crate) struct Args {}

#[derive(Serialize)]
struct Started {
    output: &'static str,
    /// Those that it wrote.
    roots: Vec<String>,
    #[serde(skip)]
    has_start: bool,
}

impl Question for Args {
    fn answer<'a>(
        &'a self,
        _: &Project,
        scan: &'a Scan,
        _: &Bar,
    ) -> Result<impl Report + use<'a>, Failure> {
        Ok(Started {
            output: "depgraph.toml",
            roots: scan.init()?,
            has_start: scan.roots(&[]).is_ok(),
        })
    }
}

impl Report for Started {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "wrote {}", self.output)?;
        match (self.has_start, self.roots.is_empty()) {
            (false, _) => {
                writeln!(out, "no start scene, map or model was found; name one in its `roots`")
            }
            (true, true) => writeln!(out, "the roots are the engine's own"),
            (true, false) => {
                self.roots.iter().try_for_each(|root| writeln!(out, "root  {}", printable(root)))
            }
        }
    }
}
