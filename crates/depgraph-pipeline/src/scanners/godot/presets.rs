//! `export_presets.cfg`.

use depgraph_assets::EdgeKind;

use super::paths;
use super::syntax::{self, Place};
use crate::scanner::{Facts, File, Note, Preset, Refusal, Selection};

pub(super) fn scan(file: &File, text: &str, facts: &mut Facts) -> Result<(), Refusal> {
    let mut presets = Vec::<Preset>::new();
    let parsed = syntax::parse(text, |entry| {
        let value = entry.first().unwrap_or_default();
        let resolved = |text: &syntax::Text| paths::resolve(file, &text.value);
        if entry.section.ends_with(".options") {
            // Icons, splash screens and the like.
            for text in entry.strings.iter().filter(|text| paths::has_scheme(&text.value)) {
                facts
                    .refer(paths::target(file, &text.value), EdgeKind::Editor, text.line)
                    .optional();
            }
        } else if entry.place == Place::Tag && entry.section.starts_with("preset.") {
            presets.push(Preset { name: entry.section.to_owned(), ..Preset::default() });
        } else if let Some(preset) = presets.last_mut() {
            match entry.key {
                "name" if !value.is_empty() => preset.name = value.replace(['/', '\\', ':'], "-"),
                "export_filter" if matches!(value, "scenes" | "resources") => {
                    preset.selection = Selection::Listed
                }
                "export_files" => preset.files.extend(entry.strings.iter().map(resolved)),
                "customized_files" => {
                    let removed = entry
                        .strings
                        .iter()
                        .filter(|it| it.keyed.is_some_and(|it| it.starts_with("\"remove")));
                    preset.files.extend(removed.map(resolved));
                }
                "exclude_filter" => preset.exclude = value.to_owned(),
                "include_filter" => {
                    preset.include = value.to_owned();
                    for filter in value.split(',').map(str::trim).filter(|it| !it.is_empty()) {
                        let holed = paths::resolve(file, filter).replace(['*', '?'], "\0");
                        facts.may_use_at(
                            crate::scanners::script::pattern(&holed),
                            "exports it on purpose",
                            entry.line,
                        );
                    }
                }
                _ => {}
            }
        }
    });
    facts.notes.extend(presets.into_iter().map(|it| Note::Preset(Box::new(it))));
    parsed
}
