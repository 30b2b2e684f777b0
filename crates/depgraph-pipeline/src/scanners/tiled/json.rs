//! The JSON forms, of every version.

use depgraph_assets::EdgeKind;
use foldhash::HashSet;
use memchr::memmem;

use super::Found;
use crate::base::path;
use crate::document::{Document, Node, Numbers};
use crate::scanner::{Content, Refusal};

/// Words that make a broken `.json` file Tiled's.
const OWN_WORDS: [&str; 4] =
    ["\"tiledversion\"", "\"nextobjectid\"", "\"tilelayer\"", "\"objectgroup\""];

pub(super) fn scan(content: &mut Content, found: &mut Found) -> Result<(), Refusal> {
    let text = content.text()?;
    let has = |word: &str| memmem::find(text.as_bytes(), word.as_bytes()).is_some();
    let is_named = !found.file.has_extension(&["json"]);
    let (is_likely, has_tiles) = (is_named || OWN_WORDS.into_iter().any(has), has("\"tilewidth\""));
    if !(is_likely || has_tiles || has("\"template\"")) {
        return Ok(());
    }
    let document = match Document::json(&text, Numbers::Dropped) {
        Ok(document) => document,
        Err(refusal) => return if is_likely { Err(refusal) } else { Ok(()) },
    };
    let Some(root) = document.root() else { return Ok(()) };
    let holds = |key| root.all(key).next().is_some();
    // Files from before 1.0 have no type.
    match root.get("type") {
        Some("map") | None if has_tiles && (holds("layers") || holds("tilesets")) => {
            found.is_map(&Vec::from_iter(root.all("layers").filter_map(|it| it.get("name"))))
        }
        Some("tileset") if has_tiles => {}
        None if has_tiles && (has("\"imagewidth\"") || has("\"tilecount\"")) => {}
        Some("template") if holds("object") => {}
        _ if is_named => {}
        _ => return Ok(()),
    }
    root.descendants().for_each(|node| visit(node, found));
    Ok(())
}

/// What only the editor needs of a `.tiled-project`.
pub(super) fn scan_project(content: &mut Content, found: &mut Found) -> Result<(), Refusal> {
    let text = content.text()?;
    for node in Document::json(&text, Numbers::Dropped)?.nodes() {
        if let Some(target) = found
            .target(node)
            .filter(|_| matches!(node.key(), "automappingRulesFile" | "objectTypesFile"))
        {
            found.facts.refer(target, EdgeKind::Editor, node.line()).optional();
        }
    }
    Ok(())
}

fn visit(node: Node, found: &mut Found) {
    // A property can have any name.
    let is_own = || node.ancestors().all(|up| !up.key().contains("propert"));
    match node.key() {
        "source" if node.is_in(&["tilesets", "tileset"]) && is_own() => {
            found.refer(node, EdgeKind::Hard)
        }
        "image" if is_own() => found.refer(node, EdgeKind::Hard),
        "template" if node.is_in(&["objects"]) && is_own() => found.refer(node, EdgeKind::Hard),
        "properties" | "value" => property(node, found),
        "propertytypes" => old_properties(node, "properties", found),
        "tilepropertytypes" => old_properties(node, "tileproperties", found),
        _ => {}
    }
}

/// A property, or an item of one that is a list.
pub(super) fn property(node: Node, found: &mut Found) {
    match node.get("type") {
        Some("file") => node.all("value").for_each(|value| found.refer(value, EdgeKind::Soft)),
        // The types of a class's members are not saved here, so any that names a file counts.
        Some("class") => {
            let is_name = |member: &Node| !path::extension(member.text().unwrap_or("")).is_empty();
            for member in node.all("value").flat_map(Node::descendants).filter(is_name) {
                if let Some(target) = found.target(member) {
                    found.facts.refer(target, EdgeKind::Soft, member.line()).optional();
                }
            }
        }
        _ => {}
    }
}

/// Before 1.2 the types were in a table of the same shape as that of the values, beside it.
fn old_properties(types: Node, key: &str, found: &mut Found) {
    fn place(node: Node<'_>) -> (&str, &str) {
        let tile = node.ancestors().next().map_or("", Node::key);
        (if tile.contains("propert") { "" } else { tile }, node.key())
    }
    let files: HashSet<_> =
        types.descendants().filter(|node| node.text() == Some("file")).map(place).collect();
    let values = types.ancestors().take(1).flat_map(|owner| owner.all(key));
    for value in values.flat_map(Node::descendants).filter(|&node| files.contains(&place(node))) {
        found.refer(value, EdgeKind::Soft);
    }
}
