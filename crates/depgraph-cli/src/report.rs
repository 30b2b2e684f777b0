//! Printing a command's result, for people or as JSON.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::{path::Path, process::ExitCode};

use serde::Serialize;

use crate::Failure;

/// What a command found. Its `Serialize` form is the `--json` output.
pub(crate) trait Report: Serialize {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()>;

    /// Whether the exit code is 1.
    fn has_errors(&self) -> bool {
        false
    }
}

/// A reader that stops early, as `head` does, is no failure.
pub(crate) fn print(report: &impl Report, json: bool) -> Result<ExitCode, Failure> {
    match write(report, json, &mut BufWriter::new(io::stdout().lock())) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {error}").into())
        }
        _ => Ok(ExitCode::from(u8::from(report.has_errors()))),
    }
}

/// Says why a command could not run. With standard error closed, the exit code has to do.
pub(crate) fn print_failure(message: &str) {
    let lines: Vec<_> = message.lines().map(printable).collect();
    let _ = writeln!(io::stderr(), "error: {}", lines.join("\n"));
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

pub(crate) fn from_project(path: &Path) -> String {
    let project = std::env::current_dir().unwrap_or_default();
    let path = path.strip_prefix(project).unwrap_or(path);
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// `1 file`, `2 files`.
pub(crate) fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// In powers of 1,000, as stores and download dialogs give it.
pub(crate) fn size(bytes: u64) -> String {
    let units = ["kB", "MB", "GB", "TB", "PB", "EB"];
    let mut scaled =
        (1..).zip(units).map(|(power, unit)| (bytes as f64 / 1000_f64.powi(power), unit));
    match scaled.find(|&(value, _)| value < 999.95) {
        Some((value, unit)) if bytes >= 1000 => format!("{value:.1} {unit}"),
        _ => format!("{bytes} B"),
    }
}
