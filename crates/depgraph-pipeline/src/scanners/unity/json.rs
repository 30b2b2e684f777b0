//! JSON and XML that hold GUIDs: shader graphs, assembly definitions and a game's own data.

use depgraph_assets::EdgeKind;
use foldhash::HashSet;

use super::{guid, shader};
use crate::scanner::{Facts, File, Lines, Refusal};
use crate::scanners::checkout;
use crate::scanners::script::names_a_file;

pub(super) fn scan(file: &File, text: &str, facts: &mut Facts) -> Result<(), Refusal> {
    guids(text, EdgeKind::Soft, facts);
    let mut lines = Lines::new(text);
    for at in memchr::memmem::find_iter(text.as_bytes(), "\"Assets/") {
        let written = text[at + 1..].split('"').next().filter(|written| names_a_file(written));
        if let Some(written) = written {
            facts
                .refer(shader::project_path(file, written), EdgeKind::Soft, lines.at(at))
                .optional();
        }
    }
    Ok(())
}

pub(super) fn scan_graph(file: &File, text: &str, facts: &mut Facts) -> Result<(), Refusal> {
    checkout::fetched(text.as_bytes())?;
    guids(text, EdgeKind::Hard, facts);
    let menu = text.split_once("\"m_Path\": \"").and_then(|(_, rest)| rest.split('"').next());
    let stem = file.name().rsplit_once('.').map_or("", |(stem, _)| stem);
    facts.answer_to(shader::name(&format!("{}/{stem}", menu.unwrap_or("Shader Graphs"))));
    checkout::merged(text)
}

pub(super) fn scan_assembly(_: &File, text: &str, facts: &mut Facts) -> Result<(), Refusal> {
    guids(text, EdgeKind::Source, facts);
    Ok(())
}

/// An object's pointer is a `fileID` and then a `guid`. Any other GUID may be some other id.
fn guids(text: &str, kind: EdgeKind, facts: &mut Facts) {
    let (mut lines, mut seen) = (Lines::new(text), HashSet::default());
    for at in guid::find(text.as_bytes()) {
        let ((key, before), guid) = (guid::key(&text[..at]), &text[at..at + guid::LENGTH]);
        if matches!(key, "m_Id" | "m_ObjectId") || !seen.insert(guid) {
            continue;
        }
        let near = &before[before.floor_char_boundary(before.len().saturating_sub(64))..];
        let kind = if key == "m_FunctionSource" { EdgeKind::Source } else { kind };
        let reference = facts.refer(guid::target(guid), kind, lines.at(at)).may_cycle();
        if key == "guid" && near.contains("fileID") {
            reference.uncertain();
        } else {
            reference.optional();
        }
    }
}
