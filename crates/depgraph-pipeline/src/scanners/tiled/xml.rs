//! The XML forms.

use depgraph_assets::EdgeKind;
use quick_xml::{Reader, events::Event};

use super::Found;
use crate::base::text::decode;
use crate::document::{Document, Node};
use crate::scanner::{Content, Refusal};

pub(super) fn scan(content: &mut Content, found: &mut Found) -> Result<(), Refusal> {
    if !is_tiled(&decode(content.head(16 << 10)?), found) {
        found.facts.set_start(false);
        return Ok(());
    }
    let text = content.text()?;
    let mut layers = Vec::new();
    // A map may have an element for each tile, so none is kept.
    let visit = |element: Node| {
        let (key, attribute) = (element.key(), |name| element.all(name).next());
        match key {
            "tileset" | "image" => {
                attribute("source").into_iter().for_each(|it| found.refer(it, EdgeKind::Hard))
            }
            "object" => {
                attribute("template").into_iter().for_each(|it| found.refer(it, EdgeKind::Hard))
            }
            "property" | "item" if element.get("type") == Some("file") => {
                found.refer(attribute("value").unwrap_or(element), EdgeKind::Soft)
            }
            "layer" | "objectgroup" => {
                layers.extend(element.get("name").filter(|it| it.contains('_')).map(str::to_owned))
            }
            "map" if element.ancestors().next().is_none() => found.is_map(&layers),
            _ => {}
        }
        false
    };
    Document::xml_with(&text, visit).map(drop)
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
