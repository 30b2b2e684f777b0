//! Worlds, which list their maps or match them by name.

use depgraph_assets::EdgeKind;
use regex::Regex;

use super::Found;
use crate::base::text::decode;
use crate::document::{Document, Numbers};
use crate::scanner::{Content, Refusal, Target};

pub(super) fn scan(content: &mut Content, found: &mut Found) -> Result<(), Refusal> {
    if !decode(content.head(256)?).trim_start().starts_with('{') {
        found.facts.set_start(false);
        return Ok(());
    }
    let text = content.text()?;
    let document = Document::json(&text, Numbers::Dropped)?;
    for node in document.nodes() {
        match (node.key(), node.text()) {
            ("fileName", _) if node.is_in(&["maps"]) => found.refer(node, EdgeKind::Soft),
            ("regexp", Some(regex)) if node.is_in(&["patterns"]) => {
                let folder = found.file.beside("");
                // Tiled's expressions can look around, and ours can't.
                if Regex::new(regex).is_ok() {
                    let target = Target::regex(folder, regex);
                    found.facts.refer(target, EdgeKind::Soft, node.line()).uncertain();
                } else {
                    let folder = depgraph_assets::Pattern::escape(&folder);
                    let maps = format!("{folder}/*.{{tmx,tmj,json}}");
                    found.facts.builds(maps.trim_start_matches('/').to_owned(), node.line());
                }
            }
            ("properties" | "value", None) => super::json::property(node, found),
            _ => {}
        }
    }
    Ok(())
}
