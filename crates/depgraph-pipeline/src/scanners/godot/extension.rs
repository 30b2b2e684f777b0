//! Editor plugins and native libraries.

use depgraph_assets::EdgeKind;

use super::{paths, syntax};
use crate::base::path;
use crate::scanner::{Facts, File, Refusal, Target};

/// `plugin.cfg`.
pub(super) fn scan_plugin(file: &File, text: &str, facts: &mut Facts) -> Result<(), Refusal> {
    let own = paths::below(path::folder(file.path()), "**");
    facts.may_use(own, "a plugin may load any file in its folder");
    syntax::parse(text, |entry| {
        if let ("plugin", "script", Some(script)) = (entry.section, entry.key, entry.first())
            && !script.is_empty()
        {
            facts.refer(paths::target(file, script), EdgeKind::Editor, entry.line);
        }
    })
}

/// `.gdextension`, and Godot 3's `.gdnlib`.
pub(super) fn scan_library(file: &File, text: &str, facts: &mut Facts) -> Result<(), Refusal> {
    let mut libraries = Vec::new();
    let parsed = syntax::parse(text, |entry| {
        let kind = match entry.section {
            "libraries" | "entry" | "dependencies" => EdgeKind::Soft,
            "icons" => EdgeKind::Editor,
            _ => return,
        };
        // A dependency's value says where an export puts it.
        let is_table = entry.value.starts_with('{');
        for text in entry.strings.iter().filter(|text| text.keyed.is_some() == is_table) {
            if !text.value.is_empty() {
                // A macOS framework is a folder, and few checkouts have every platform's build.
                let path = paths::resolve(file, &text.value);
                let target = Target::pattern(paths::below(&path, "**")).or(Target::path(path));
                libraries.extend(
                    matches!(entry.section, "libraries" | "entry")
                        .then(|| (target.clone(), text.line)),
                );
                facts.refer(target, kind, text.line).optional();
            }
        }
    });
    // With none of them, it loads nowhere.
    if let Some((any, line)) = libraries.into_iter().reduce(|(a, line), (b, _)| (a.or(b), line)) {
        facts.refer(any, EdgeKind::Soft, line).uncertain().is_only_checked = true;
    }
    parsed
}
