//! The XML forms.

use depgraph_assets::EdgeKind;
use quick_xml::{Reader, events::Event};

use super::Found;
use crate::base::text::decode;
use crate::document::Document;
use crate::scanner::{Content, Refusal};

pub(super) fn scan(content: &mut Content, found: &mut Found) -> Result<(), Refusal> {
    if !is_tiled(&decode(content.head(16 << 10)?), found) {
        found.facts.set_start(false);
        return Ok(());
    }
    let text = content.text()?;
    let document = Document::xml(&text)?;
    if document.root().is_some_and(|root| root.key() == "map") {
        found.is_map();
    }
    for node in document.nodes() {
        match node.key() {
            "source" if node.is_in(&["tileset", "image"]) => found.refer(node, EdgeKind::Hard),
            "template" if node.is_in(&["object"]) => found.refer(node, EdgeKind::Hard),
            "property" | "item" if node.get("type") == Some("file") => {
                found.refer(node.all("value").next().unwrap_or(node), EdgeKind::Soft);
            }
            _ => {}
        }
    }
    Ok(())
}

/// By the first element. A file that has none is Tiled's, and broken, if its name or start says so.
fn is_tiled(head: &str, found: &Found) -> bool {
    let (head, is_any_xml) = (head.trim_start(), found.file.has_extension(&["xml"]));
    if !head.starts_with('<') {
        return found.file.has_extension(&["tmx"]);
    }
    let mut reader = Reader::from_str(head);
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => {
                return match tag.name().0 {
                    "map" | "tileset" => !is_any_xml || tag.contains("tilewidth"),
                    "template" => !is_any_xml,
                    _ => false,
                };
            }
            Ok(Event::Eof) | Err(_) => return !is_any_xml,
            Ok(_) => {}
        }
    }
}
