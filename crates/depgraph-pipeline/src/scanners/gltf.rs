//! glTF 1 and 2, as text or as GLB.

use depgraph_assets::EdgeKind;

use super::{checkout, url};
use crate::document::{Document, Node, Numbers};
use crate::scanner::{Content, Engine, Facts, File, Refusal, Role, Scanner, Target};

/// The file's header, and that of its first chunk.
const HEAD: usize = 20;

pub(super) struct Gltf;

impl Scanner for Gltf {
    fn name(&self) -> &str {
        "gltf 1"
    }

    fn role(&self, file: &File) -> Role {
        if file.engine() == Engine::Loose && self.reads(file) { Role::Start } else { Role::Asset }
    }

    fn reads(&self, file: &File) -> bool {
        file.has_extension(&["gltf", "glb", "vrm"])
    }

    fn scan(&self, file: &File, content: &mut Content, facts: &mut Facts) -> Result<(), Refusal> {
        checkout::fetched(content.head(64)?)?;
        if content.head(4)? == b"glTF" {
            // Lines mean nothing in a binary file.
            let json = json_chunk(content, facts)?;
            let text = crate::base::text::decode(json);
            let text = text.trim_end_matches('\0');
            scan_json(text, file, facts, |_| 0).map_err(|refusal| Refusal { line: 0, ..refusal })
        } else if file.has_extension(&["gltf"]) {
            scan_json(&content.text()?, file, facts, |node| node.line())
        } else {
            Err(Refusal::at(0, "it does not start with `glTF`, as a GLB file does"))
        }
    }
}

/// Reads no further, so that a model's size costs nothing.
fn json_chunk<'a>(content: &'a mut Content, facts: &mut Facts) -> Result<&'a [u8], Refusal> {
    let &[_, version, total, length, kind] = content.head(HEAD as u64)?.as_chunks().0 else {
        return Err(Refusal::at(0, "it ends within its header"));
    };
    match (u32::from_le_bytes(version), &kind) {
        (1, [0, 0, 0, 0]) | (2, b"JSON") => {}
        (1 | 2, _) => return Err(Refusal::at(0, "its first chunk is not JSON")),
        (version, _) => return Err(Refusal::opaque(format!("it is a GLB of version {version}"))),
    }
    let [total, length] = [total, length].map(|word| u64::from(u32::from_le_bytes(word)));
    let (size, end) = (content.length(), HEAD as u64 + length);
    if size < end {
        return Err(Refusal::at(0, format!("its JSON ends at byte {end}, and it has only {size}")));
    }
    // Exporters of the first version wrote totals that were too large.
    if size < total && &kind == b"JSON" {
        facts.fault(0, format!("it is cut short: it has {size} of its {total} bytes"));
    }
    Ok(content.head(end)?.get(HEAD..).unwrap_or_default())
}

fn scan_json(
    text: &str,
    file: &File,
    facts: &mut Facts,
    line: fn(Node) -> u32,
) -> Result<(), Refusal> {
    let document = Document::json(text, Numbers::Dropped)?;
    let root = document.root().filter(|_| text.trim_start().starts_with('{'));
    for section in root.ok_or_else(|| Refusal::at(1, "it is no JSON object"))?.children() {
        for node in section.descendants().filter(|&node| is_uri(node)) {
            // A loader may skip an extension.
            let is_extension = node.ancestors().any(|up| up.key() == "extensions");
            let is_certain = match section.key() {
                // In glTF 1 this buffer is the file's own body.
                "buffers" if node.is_in(&["binary_glTF", "KHR_binary_glTF"]) => continue,
                _ if is_extension => false,
                "buffers" | "shaders" => true,
                // An engine's importer warns of a missing image, and makes the model without it.
                "images" => file.engine() == Engine::Loose,
                _ => continue,
            };
            let Some(uri) = node.text().and_then(url::local) else { continue };
            let reference = facts.refer(target(file, uri), EdgeKind::Hard, line(node));
            if !is_certain {
                reference.uncertain();
            }
        }
    }
    Ok(())
}

fn is_uri(node: Node) -> bool {
    matches!(node.key(), "uri" | "schemaUri") && node.ancestors().all(|up| up.key() != "extras")
}

/// Some exporters write a name that has a `%` as it is.
fn target(file: &File, uri: &str) -> Target {
    let decoded = url::decoded(uri);
    let target = Target::path(file.beside(&decoded));
    if decoded == uri { target } else { target.or(Target::path(file.beside(uri))) }
}
