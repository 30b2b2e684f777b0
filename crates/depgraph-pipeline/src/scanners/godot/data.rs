//! A game's own text files, which may hold `res://` paths, and fonts and atlases with pages.

use depgraph_assets::EdgeKind;

use super::paths;
use crate::scanner::{Facts, File, Lines, Refusal, Target};
use crate::scanners::script::names_a_file;

#[rustfmt::skip]
pub(super) const EXTENSIONS: &[&str] = &[
    "json", "cfg", "ini", "txt", "csv", "tsv", "xml", "yaml", "yml", "toml", "lua", "ink",
    "yarn", "dialogue", "dtl", "dch",
];

pub(super) fn scan(file: &File, text: &str, facts: &mut Facts) -> Result<(), Refusal> {
    // Some JSON writers escape every slash.
    let unescaped = text.contains(":\\/\\/").then(|| text.replace("\\/", "/"));
    let text = unescaped.as_deref().unwrap_or(text);
    let mut lines = Lines::new(text);
    paths::within(file, text, |at| lines.at(at), facts);
    Ok(())
}

/// A bitmap font has `page id=0 file="a.png"`, and a Spine atlas has the name alone on a line.
pub(super) fn scan_pages(file: &File, text: &str, facts: &mut Facts) -> Result<(), Refusal> {
    for (line, content) in (1..).zip(text.lines()) {
        let quoted = content.split_once("file=\"").and_then(|(_, rest)| rest.split('"').next());
        let name = quoted.unwrap_or(content.trim());
        if names_a_file(name) {
            facts.refer(Target::path(file.beside(name)), EdgeKind::Hard, line).optional();
        }
    }
    Ok(())
}
