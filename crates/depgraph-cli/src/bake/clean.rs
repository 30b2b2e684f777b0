//! `depgraph clean`.

use std::io::{self, Write};

use depgraph_pipeline::Project;
use serde::Serialize;

use crate::Failure;
use crate::progress::Bar;
use crate::report::{Report, count};

#[derive(clap::Args)]
#[group(id = "clean")]
pub(crate) struct Args {
    /// Empty the local cache, and leave the outputs
    #[arg(long)]
    cache: bool,
}

#[derive(Serialize)]
pub(crate) struct Cleaned {
    removed: usize,
}

pub(crate) fn run(args: &Args) -> Result<Cleaned, Failure> {
    let project = Project::open(".")?;
    Ok(Cleaned {
        removed: if args.cache { project.clear_cache()? } else { project.clean(&Bar::new())? },
    })
}

impl Report for Cleaned {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "removed {}", count(self.removed, "file"))
    }
}
