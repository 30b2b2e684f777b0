//! `depgraph preload`.

use std::io::{self, Write};

use depgraph_pipeline::{Project, Scan};
use serde::Serialize;

use super::{Question, Variants};
use crate::Failure;
use crate::progress::Bar;
use crate::report::{Report, count, printable, size};

/// Of the JSON, which games store.
const VERSION: u32 = 1;

#[derive(clap::Args)]
#[group(id = "preload")]
pub(crate) struct Args {
    /// The asset to load
    root: String,
    #[command(flatten)]
    variants: Variants,
}

#[derive(Serialize)]
struct Manifest<'a> {
    version: u32,
    load: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    file: &'a str,
    bytes: u64,
}

impl Question for Args {
    fn answer<'a>(
        &'a self,
        _: &Project,
        scan: &'a Scan,
        _: &Bar,
    ) -> Result<impl Report + use<'a>, Failure> {
        let entries = scan.preload(&self.root, &self.variants.parse()?)?;
        let load =
            entries.iter().map(|it| Row { id: it.id, file: it.file, bytes: it.bytes }).collect();
        Ok(Manifest { version: VERSION, load })
    }
}

impl Report for Manifest<'_> {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        for row in &self.load {
            let file = if row.file == row.id { String::new() } else { format!("  ({})", row.file) };
            writeln!(out, "{:>10}  {}{}", size(row.bytes), printable(row.id), printable(&file))?;
        }
        let bytes = self.load.iter().map(|row| row.bytes).sum();
        writeln!(out, "{}, {}", count(self.load.len(), "file"), size(bytes))
    }
}
