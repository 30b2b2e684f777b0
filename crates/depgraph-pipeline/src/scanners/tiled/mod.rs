//! Tiled's maps, tilesets, templates and worlds.
//!
//! Most of their extensions are also those of other things: `.tsx` of TypeScript, `.tx` of
//! textures, `.world` of simulators. So the content decides.

mod json;
mod world;
mod xml;

use depgraph_assets::EdgeKind;

use super::{checkout, url};
use crate::document::Node;
use crate::scanner::{Content, Engine, Facts, File, Refusal, Role, Scanner, Target};

/// Automapping takes its rules from the file of this name beside a map.
const RULES: &str = "rules.txt";

pub(super) struct Tiled;

impl Scanner for Tiled {
    fn name(&self) -> &str {
        "tiled 1"
    }

    fn role(&self, file: &File) -> Role {
        if file.has_extension(&["tiled-project"]) {
            // Objects inherit the files that its classes name.
            Role::Program { ships: false }
        } else if file.has_extension(&["tiled-session"]) {
            Role::Aside
        } else if file.engine() == Engine::Loose && file.has_extension(&["tmx", "tmj", "world"]) {
            Role::Start
        } else {
            Role::Asset
        }
    }

    fn reads(&self, file: &File) -> bool {
        file.has_extension(&[
            "tmx",
            "tsx",
            "tx",
            "xml",
            "tmj",
            "tsj",
            "tj",
            "json",
            "world",
            "tiled-project",
        ]) || file.name() == RULES
    }

    fn scan(&self, file: &File, content: &mut Content, facts: &mut Facts) -> Result<(), Refusal> {
        if !file.has_extension(&["json", "xml"]) {
            checkout::fetched(content.head(64)?)?;
        }
        let mut found = Found { file, facts };
        if file.name() == RULES {
            for (line, text) in (1..).zip(content.text()?.lines().map(str::trim)) {
                if !text.starts_with(['#', '[', '/']) && text.contains('.') {
                    found
                        .facts
                        .refer(Target::path(file.beside(text)), EdgeKind::Editor, line)
                        .optional();
                }
            }
            Ok(())
        } else if file.has_extension(&["tiled-project"]) {
            json::scan_project(content, &mut found)
        } else if file.has_extension(&["world"]) {
            world::scan(content, &mut found)
        } else if file.has_extension(&["tmx", "tsx", "tx", "xml"]) {
            xml::scan(content, &mut found)
        } else {
            json::scan(content, &mut found)
        }
    }
}

/// Where the references of one file go.
struct Found<'a> {
    file: &'a File<'a>,
    facts: &'a mut Facts,
}

impl Found<'_> {
    fn refer(&mut self, value: Node, kind: EdgeKind) {
        if let Some(target) = self.target(value) {
            self.facts.refer(target, kind, value.line());
        }
    }

    fn target(&self, value: Node) -> Option<Target> {
        let written = value.text()?;
        // A property with no file may be saved as `.`, and `:/` is within the editor.
        let path = url::local(written).filter(|path| *path != "." && !path.starts_with(":/"))?;
        let path = if path == written { path.into() } else { url::decoded(path) };
        Some(Target::path(self.file.beside(&path)))
    }

    /// The file is a map with these layers, which its extension may not have told. Automapping's rules
    /// are maps too, but are the editor's.
    fn is_map(&mut self, layers: &[impl AsRef<str>]) {
        let has = |start| {
            layers.iter().any(|it| {
                it.as_ref().to_lowercase().split_once('_').is_some_and(|it| it.0.starts_with(start))
            })
        };
        if self.file.engine() == Engine::Loose {
            self.facts.set_start(!(has("input") && has("output")));
        }
        self.facts.refer(Target::path(self.file.beside(RULES)), EdgeKind::Editor, 0).optional();
    }
}
