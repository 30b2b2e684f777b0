//! Shaders, which `#include` from `res://` or from their own folder.

use depgraph_assets::EdgeKind;

use super::paths;
use crate::scanner::{Facts, File, Refusal};
use crate::scanners::directives;

pub(super) fn scan(file: &File, text: &str, facts: &mut Facts) -> Result<(), Refusal> {
    includes(file, text, 1, facts);
    Ok(())
}

/// For a shader that starts on a line of its file, or on 0 in a binary one.
pub(super) fn includes(file: &File, source: &str, first_line: u32, facts: &mut Facts) {
    for quoted in directives::quoted(source).filter(|quoted| quoted.word == "include") {
        let line = if first_line == 0 { 0 } else { first_line.saturating_add(quoted.line - 1) };
        // Godot compiles shaders as the game runs, so what they include ships.
        facts.refer(paths::target(file, quoted.text), EdgeKind::Hard, line);
    }
}
