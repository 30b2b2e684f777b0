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

pub(super) struct Tiled;

impl Scanner for Tiled {
    fn name(&self) -> &str {
        "tiled 1"
    }

    fn role(&self, file: &File) -> Role {
        if file.has_extension(&["tiled-project", "tiled-session"]) {
            Role::Aside
        } else if file.engine() == Engine::Loose && file.has_extension(&["tmx", "tmj", "world"]) {
            Role::Start
        } else {
            Role::Asset
        }
    }

    fn reads(&self, file: &File) -> bool {
        file.has_extension(&["tmx", "tsx", "tx", "xml", "tmj", "tsj", "tj", "json", "world"])
    }

    fn scan(&self, file: &File, content: &mut Content, facts: &mut Facts) -> Result<(), Refusal> {
        if !file.has_extension(&["json", "xml"]) {
            checkout::fetched(content.head(64)?)?;
        }
        let mut found = Found { file, facts };
        if file.has_extension(&["world"]) {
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

    /// The file is a map, which its extension may not have told.
    fn is_map(&mut self) {
        if self.file.engine() == Engine::Loose {
            self.facts.set_start(true);
        }
    }
}
