//! Which engine a folder belongs to, and what that engine does not look at.

use std::sync::Arc;

use crate::scanner::Engine;

/// A folder with one of these in it is not content: Godot's mark, a build tool's, and ours.
const MARKS: [&str; 3] = [".gdignore", crate::base::CACHE_TAG, crate::base::PACKAGES];
/// Beside `Assets`, Unity and its code editors keep what they can make again.
const UNITY_OUTPUT: [&str; 8] =
    ["Library", "Temp", "Logs", "obj", "UserSettings", "Build", "Builds", "MemoryCaptures"];

/// An engine's own folder. Names and `res://` paths hold within it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Home {
    pub folder: Arc<str>,
    pub engine: Engine,
}

impl Home {
    pub fn loose() -> Self {
        Self { folder: "".into(), engine: Engine::Loose }
    }

    /// The home of a folder that is in this one and holds these names, sorted.
    pub fn of(&self, folder: &str, names: &[&str], has_meta_in_assets: impl Fn() -> bool) -> Self {
        let has = |name: &str| names.binary_search(&name).is_ok();
        let has_meta = || names.iter().any(|name| name.strip_suffix(".meta").is_some_and(has));
        let engine = if self.engine == Engine::Unity {
            None
        } else if has("project.godot") {
            Some(Engine::Godot)
        } else if has("Assets") && (has("ProjectSettings") || has_meta_in_assets()) {
            Some(Engine::Unity)
        } else {
            // A package, or a part of a project. One stray file deeper down decides nothing.
            (folder.is_empty() && has_meta()).then_some(Engine::Unity)
        };
        engine.map_or_else(|| self.clone(), |engine| Self { folder: folder.into(), engine })
    }

    pub fn hides(&self, folder: &str, name: &str, is_folder: bool) -> bool {
        let is_unity = self.engine == Engine::Unity;
        name.starts_with('.')
            || (folder.is_empty() && name == crate::base::set_aside::FOLDER)
            || (is_folder && matches!(name, "node_modules" | "__MACOSX" | "__pycache__"))
            || matches!(name, "Thumbs.db" | "desktop.ini")
            || (is_unity && name.ends_with('~') && (is_folder || !folder.is_empty()))
            || (is_unity && is_folder && *self.folder == *folder && UNITY_OUTPUT.contains(&name))
    }

    /// The text of a pattern for all that is in it.
    pub fn everything(&self) -> String {
        crate::base::path::pattern_below(&self.folder)
    }
}

pub(super) fn is_marked(names: &[&str]) -> bool {
    MARKS.iter().any(|mark| names.binary_search(mark).is_ok())
}
