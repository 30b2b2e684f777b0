//! The stored format: JSON, with a column of numbers for each field of the large tables.

pub(crate) mod check;
pub(crate) mod codes;
mod stored;
mod table;

use depgraph_core::capture::{EdgeKind, Reason};
use serde::Deserialize;
use serde_json::Value;

use crate::{Capture, Error, ErrorKind};
use stored::Stored;

const NAME: &str = "depgraph-capture";
const VERSION: u64 = 2;
/// How every file that we write begins.
const OPENING: &[u8] = br#"{"format":"depgraph-capture""#;

/// The oldest version that has all the capture's codes, so that older releases open what they can.
fn version_of(capture: &Capture) -> u64 {
    let mut runs = capture.frames.iter().flat_map(|frame| &frame.runs);
    let is_new = capture.edges.iter().any(|edge| edge.kind == EdgeKind::Before)
        || runs.any(|run| run.reason == Reason::Timed);
    if is_new { VERSION } else { 1 }
}

/// The capture as a file.
pub fn to_bytes(capture: &Capture) -> Vec<u8> {
    to_json(capture).into_bytes()
}

pub(crate) fn to_json(capture: &Capture) -> String {
    serde_json::to_string(&Stored::new(capture)).expect("numbers and strings are always JSON")
        + "\n"
}

/// Reads and checks what [`to_bytes`] gave, in this release or an earlier one.
///
/// In the result every index is in range, and neither groups nor ordering edges have a cycle.
pub fn from_bytes(bytes: &[u8]) -> Result<Capture, Error> {
    check_header(bytes)?;
    let stored: Stored = serde_json::from_slice(without_mark(bytes)).map_err(Error::invalid)?;
    let capture = stored.into_capture().map_err(Error::invalid)?;
    check::check(&capture).map_err(Error::invalid)?;
    Ok(capture)
}

/// Editors on Windows add a byte order mark.
fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// From the first byte that means anything.
pub(crate) fn content(bytes: &[u8]) -> &[u8] {
    without_mark(bytes).trim_ascii_start()
}

/// Read in a pass of its own, because in another version all the rest may differ.
#[derive(Deserialize)]
struct Header {
    #[serde(default)]
    format: Value,
    #[serde(default)]
    version: Value,
}

fn check_header(bytes: &[u8]) -> Result<(), Error> {
    match content(bytes) {
        [] => return Err(Error::new(ErrorKind::Truncated, "the file is empty; capture it again")),
        [b'{', ..] => {}
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
            return Err(foreign("it is UTF-16 text, and a capture is UTF-8"));
        }
        [0x1f, 0x8b, ..] | [b'P', b'K', 3, 4, ..] => {
            return Err(foreign("it is compressed; unpack it first"));
        }
        _ => return Err(foreign("it does not begin with a JSON object")),
    }
    let header: Header =
        serde_json::from_slice(without_mark(bytes)).map_err(|cause| unreadable(bytes, &cause))?;
    if header.format != NAME {
        return Err(foreign(&format!("it has no \"format\": \"{NAME}\"")));
    }
    match header.version.as_u64() {
        Some(1..=VERSION) => Ok(()),
        Some(version) if version > VERSION => Err(Error::new(
            ErrorKind::Newer,
            format!(
                "the capture is of version {version}, and this release reads up to version \
                 {VERSION}; open it with a newer depgraph"
            ),
        )),
        _ => Err(Error::invalid("\"version\" must be a whole number, from 1")),
    }
}

/// Tells a broken capture from a broken file of another kind.
fn unreadable(bytes: &[u8], cause: &serde_json::Error) -> Error {
    let is_ours = OPENING.starts_with(content(bytes))
        || bytes.windows(NAME.len()).any(|window| window == NAME.as_bytes());
    // serde_json takes a cut just after a minus sign for a bad number.
    let is_cut = cause.is_eof() || bytes.ends_with(b"-");
    if !is_ours {
        foreign(&format!("it is not valid JSON: {cause}"))
    } else if is_cut {
        let length = bytes.len();
        let message = format!(
            "the capture is truncated: it ends too soon, at byte {length}; copy or capture it again"
        );
        Error::new(ErrorKind::Truncated, message)
    } else {
        Error::invalid(cause)
    }
}

fn foreign(cause: &str) -> Error {
    Error::new(ErrorKind::Foreign, format!("not a depgraph capture: {cause}"))
}
