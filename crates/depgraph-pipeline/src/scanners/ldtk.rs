//! LDtk's projects, and the levels that they keep in files of their own.

use std::sync::LazyLock;

use depgraph_assets::EdgeKind;
use regex::Regex;

use super::{checkout, url};
use crate::base::path;
use crate::base::text::decode;
use crate::document::{Document, Node, Numbers};
use crate::scanner::{Content, Engine, Facts, File, Lines, Refusal, Role, Scanner, Target};

pub(super) struct Ldtk;

impl Scanner for Ldtk {
    fn name(&self) -> &str {
        "ldtk 1"
    }

    fn role(&self, file: &File) -> Role {
        let is_start = file.engine() == Engine::Loose && file.has_extension(&["ldtk"]);
        if is_start && !is_backup(file) { Role::Start } else { Role::Asset }
    }

    fn reads(&self, file: &File) -> bool {
        file.has_extension(&["ldtk", "ldtkl", "json"])
    }

    fn scan(&self, file: &File, content: &mut Content, facts: &mut Facts) -> Result<(), Refusal> {
        if file.has_extension(&["json"]) {
            if !decode(content.head(256)?).contains("\"LDtk Project JSON\"") {
                return Ok(());
            }
            if file.engine() == Engine::Loose && !is_backup(file) {
                facts.set_start(true);
            }
        }
        let text = content.text()?;
        checkout::fetched(text.as_bytes())?;
        let document = Document::json(&text, Numbers::Dropped)?;
        let is_level = file.has_extension(&["ldtkl"]);
        refer_to_exports(file, &text, facts);
        for node in document.nodes() {
            let Some(kind) = kind(node, is_level) else { continue };
            let values = node.all("__value").chain([node]);
            for (value, written) in values.filter_map(|value| Some((value, value.text()?))) {
                if let Some(target) = target(file, written, is_level) {
                    let reference = facts.refer(target, kind, value.line());
                    if is_backup(file) {
                        reference.optional();
                    }
                }
            }
        }
        Ok(())
    }
}

/// The editor's copies keep their paths as they were in the original's folder.
fn is_backup(file: &File) -> bool {
    static FOLDER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"/backups/|_\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d(_crash)?/")
            .expect("the expression is valid")
    });
    FOLDER.is_match(file.path())
}

/// Some settings make the editor export to a folder below one of the project's name.
fn refer_to_exports(file: &File, text: &str, facts: &mut Facts) {
    static SETTING: LazyLock<Regex> = LazyLock::new(|| {
        let setting = r#""(simplifiedExport|exportTiled|exportPng)"\s*:\s*true|"imageExportMode"\s*:\s*"[^N]"#;
        Regex::new(setting).expect("the expression is valid")
    });
    for found in SETTING.captures_iter(text) {
        let folder = match found.get(1).map(|it| it.as_str()) {
            Some("simplifiedExport") => "simplified",
            Some("exportTiled") => "tiled",
            _ => "png",
        };
        let own = file.path().rsplit_once('.').map_or("", |it| it.0);
        let files = Target::pattern(path::pattern_below(&format!("{own}/{folder}")));
        facts
            .refer(files, EdgeKind::Soft, Lines::new(text).at(found.get_match().start()))
            .optional();
    }
}

/// How a value, or the values of a field, are needed, if they are paths.
fn kind(node: Node, is_level: bool) -> Option<EdgeKind> {
    match node.key() {
        // The built-in atlas is in the editor, and not in the project.
        "relPath" if node.is_in(&["tilesets"]) => {
            node.ancestors().next()?.get("embedAtlas").is_none().then_some(EdgeKind::Hard)
        }
        "bgRelPath" => Some(EdgeKind::Hard),
        // In a project's file this only repeats a `relPath`.
        "__tilesetRelPath" if is_level => Some(EdgeKind::Hard),
        "externalRelPath" if node.is_in(&["levels"]) => Some(EdgeKind::Soft),
        "externalRelPath" if node.is_in(&["externalEnums"]) => Some(EdgeKind::Source),
        "fieldInstances" => {
            matches!(node.get("__type")?, "FilePath" | "Array<FilePath>").then_some(EdgeKind::Soft)
        }
        _ => None,
    }
}

/// Every path starts from the project's file, which has its levels in a folder beside it.
fn target(file: &File, written: &str, is_level: bool) -> Option<Target> {
    let written = url::local(written)?;
    let from_project = if is_level { &path::join("..", written) } else { written };
    Some(Target::path(file.beside(from_project)))
}
