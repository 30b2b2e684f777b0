//! The scenes in the build.

use depgraph_assets::EdgeKind;

use super::{guid, yaml};
use crate::scanner::{Facts, File, Note, Target};

pub(super) const SETTINGS: &str = "EditorBuildSettings.asset";

/// The items of `m_Scenes`, each with `enabled`, `path` and, since Unity 5.6, `guid`.
pub(super) fn scenes(file: &File, text: &str, facts: &mut Facts) {
    let (mut items, mut end) = (Vec::<Item>::new(), 0);
    for (line, content) in (1..).zip(text.split_inclusive('\n')) {
        end += content.len();
        let field = content.trim_start();
        if field.starts_with("- ") {
            items.push(Item { is_enabled: true, line, ..Item::default() });
        }
        match (field.trim_start_matches("- ").split_once(": "), items.last_mut()) {
            (Some(("enabled", value)), Some(item)) => item.is_enabled = value.trim() != "0",
            (Some(("guid", value)), Some(item)) => item.guid = value.trim(),
            (Some(("path", value)), Some(item)) => {
                (item.path, item.line) = (yaml::scalar(&text[end - value.len()..]), line);
            }
            _ => {}
        }
    }
    facts.notes.extend(
        items.iter().filter(|item| !item.is_enabled).map(|item| Note::NotLoaded(item.line)),
    );
    for item in items.iter().filter(|item| item.is_enabled && !item.path.is_empty()) {
        let by_path = Target::path(file.at_home(&item.path));
        let has_guid = guid::is_guid(item.guid);
        scene(
            if has_guid { guid::target(item.guid).or(by_path) } else { by_path },
            item.line,
            facts,
        );
    }
}

pub(super) fn scene(target: Target, line: u32, facts: &mut Facts) {
    facts.refer(target, EdgeKind::Soft, line);
    facts.starts();
}

#[derive(Default)]
struct Item<'a> {
    is_enabled: bool,
    path: String,
    guid: &'a str,
    line: u32,
}
