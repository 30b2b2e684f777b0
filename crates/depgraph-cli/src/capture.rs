//! `depgraph view` and `depgraph export`: a capture as a page, a DOT file or a trace.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use depgraph_capture::{Capture, open, to_dot, to_page, to_trace, write_file};
use serde::Serialize;

use crate::Failure;
use crate::report::{Report, from_project, printable};

/// Output to these goes through the report, so that it is never mixed with one.
pub(crate) const STANDARD_OUTPUT: [&str; 4] = ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];

#[derive(clap::Args)]
pub(crate) struct ViewArgs {
    /// A saved capture
    capture: PathBuf,
    /// The HTML file to write, or - for standard output
    #[arg(short, long, value_name = "PAGE")]
    output: PathBuf,
}

#[derive(clap::Args)]
pub(crate) struct ExportArgs {
    /// A saved capture
    capture: PathBuf,
    /// What to write
    #[arg(long)]
    format: Format,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// The graph, for Graphviz
    Dot,
    /// The frames, for Perfetto
    Trace,
}

#[derive(Serialize)]
pub(crate) struct Converted {
    #[serde(flatten)]
    result: Destination,
    bytes: usize,
    frames: usize,
    findings: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Destination {
    /// The file that was written.
    Output(String),
    /// What goes to standard output.
    Text(String),
}

pub(crate) fn view(args: &ViewArgs) -> Result<Converted, Failure> {
    convert(&args.capture, &args.output, to_page)
}

pub(crate) fn export(args: &ExportArgs) -> Result<Converted, Failure> {
    match args.format {
        Format::Dot => convert(&args.capture, &args.output, to_dot),
        Format::Trace => convert(&args.capture, &args.output, to_trace),
    }
}

fn convert(input: &Path, output: &Path, to: fn(&Capture) -> String) -> Result<Converted, Failure> {
    let is_printed = STANDARD_OUTPUT.iter().any(|name| output == Path::new(name));
    let target = if is_printed { Path::new("/dev/stdout") } else { output };
    if is_same_file(input, target) {
        let target = target.display();
        return Err(format!("{target} is the capture itself; give -o another file").into());
    }
    let capture = open(input)?;
    let text = to(&capture);
    let bytes = text.len();
    let result = if is_printed {
        Destination::Text(text)
    } else {
        write_file(output, text.as_bytes())?;
        Destination::Output(from_project(output))
    };
    Ok(Converted { result, bytes, frames: capture.frames.len(), findings: capture.findings.len() })
}

/// A hard link may pass: writing replaces that name, and leaves the capture's own as it is.
fn is_same_file(a: &Path, b: &Path) -> bool {
    matches!((fs::canonicalize(a), fs::canonicalize(b)), (Ok(a), Ok(b)) if a == b && a.is_file())
}

impl Report for Converted {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        match &self.result {
            Destination::Text(text) => out.write_all(text.as_bytes()),
            Destination::Output(path) => {
                writeln!(out, "wrote {} ({} bytes)", printable(path), self.bytes)
            }
        }
    }
}
