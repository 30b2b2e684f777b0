//! Printing a command's result, for people or as JSON.

use std::io::{self, BufWriter, ErrorKind, Write};

use serde::Serialize;

use crate::Failure;

/// What a command found. Its `Serialize` form is the `--json` output.
pub(crate) trait Report: Serialize {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()>;
}

/// A reader that stops early, as `head` does, is no failure.
pub(crate) fn print(report: &impl Report, json: bool) -> Result<(), Failure> {
    match write(report, json, &mut BufWriter::new(io::stdout().lock())) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {error}").into())
        }
        _ => Ok(()),
    }
}

fn write(report: &impl Report, json: bool, out: &mut impl Write) -> io::Result<()> {
    if json {
        serde_json::to_writer(&mut *out, report)?;
        writeln!(out)?;
    } else {
        report.write_text(out)?;
    }
    out.flush()
}

/// Escapes what in a user's text could break a line, reorder it or command the terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    escaped
}
