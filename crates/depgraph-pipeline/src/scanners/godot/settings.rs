//! `project.godot`.

use depgraph_assets::{EdgeKind, Variant};

use super::paths;
use super::syntax::{self, Entry, Place, Text};
use crate::scanner::{Facts, File, Note, Refusal, Target};

/// The first `config_version` of Godot 4.
const GODOT_4: u32 = 5;

/// What the engine loads as it starts. Each also stands for its overrides, such as `.mobile`.
const LOADED: &[&str] = &[
    "application/run/main_scene",
    "application/config/icon",
    "application/boot_splash/image",
    "autoload/",
    "audio/buses/default_bus_layout",
    "audio/default_bus_layout",
    "display/mouse_cursor/custom_image",
    "gdnative/singletons",
    "gui/theme/custom",
    "internationalization/locale/translations",
    "locale/translations",
    "rendering/environment/default",
    "shader_globals/",
    "xr/openxr/default_action_map",
];
/// What the engine loads if a setting is left out, as each is while it has its default.
const DEFAULTS: [(&str, &str); 2] = [
    ("default_bus_layout", "default_bus_layout.tres"),
    ("openxr/default_action_map", "openxr_action_map.tres"),
];
/// What only the editor reads, and that is no use of a file.
const IGNORED: &[&str] = &[
    "debug/",
    "dotnet/",
    "editor/",
    "file_customization/",
    "filesystem/",
    "input/",
    "internationalization/locale/translations_pot_files",
    "locale/translations_pot_files",
    "mono/",
];
/// Godot 3's, which linger in a converted project and mean nothing there.
const RENAMED: &[&str] = &[
    "/_global_script_class",
    "audio/default_bus_layout",
    "gdnative/",
    "locale/",
    "rendering/environment/default_environment",
];

pub(super) fn scan(file: &File, text: &str, facts: &mut Facts) -> Result<(), Refusal> {
    let (mut version, mut defaults) = (None, DEFAULTS.to_vec());
    let parsed = syntax::parse(text, |entry| {
        let name = format!("{}/{}", entry.section, entry.key);
        let is_among = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        let is_dead = match version {
            Some(GODOT_4..) => is_among(RENAMED),
            Some(_) => entry.section == "internationalization",
            None => false,
        };
        if name == "/config_version" {
            version = entry.value.parse().ok();
        } else if entry.place == Place::Property && !is_dead && !is_among(IGNORED) {
            defaults.retain(|(setting, _)| !name.ends_with(setting));
            setting(file, &name, is_among(LOADED), entry, facts);
        } else {
            facts.notes.extend(entry.strings.iter().map(|text| Note::NotLoaded(text.line)));
        }
    });
    if file.name() == "project.godot" {
        let mut imply =
            |name, kind| _ = facts.refer(Target::path(file.at_home(name)), kind, 0).optional();
        imply("export_presets.cfg", EdgeKind::Editor);
        defaults.iter().for_each(|(_, path)| imply(path, EdgeKind::Hard));
    }
    parsed
}

fn setting(file: &File, name: &str, is_loaded: bool, entry: &Entry, facts: &mut Facts) {
    if name.ends_with("locale/translation_remaps") {
        return remaps(file, &entry.strings, facts);
    }
    for Text { value, line, .. } in entry.strings.iter().filter(|text| !text.value.is_empty()) {
        // A star makes an autoload a global.
        let value = value.strip_prefix('*').unwrap_or(value);
        let is_start = name.starts_with("application/run/main_scene");
        if name == "editor_plugins/enabled" {
            let by_name = format!("res://addons/{value}/plugin.cfg");
            let plugin = if paths::has_scheme(value) { value } else { &by_name };
            facts.refer(paths::target(file, plugin), EdgeKind::Editor, *line).uncertain();
        } else if name.starts_with("application/run/main_loop_type") {
            facts.refer(Target::name(format!("class {value}")), EdgeKind::Hard, *line).optional();
        } else if is_start || entry.section == "autoload" || (is_loaded && paths::has_scheme(value))
        {
            facts.refer(paths::target(file, value), EdgeKind::Hard, *line);
        } else if !paths::has_scheme(value) {
        } else if name == "/_global_script_class_icons" || entry.section == "importer_defaults" {
            facts.refer(paths::target(file, value), EdgeKind::Editor, *line).uncertain();
        } else {
            paths::mention(file, value, *line, facts);
        }
        if is_start {
            facts.notes.push(Note::Starts(*line));
        }
    }
}

/// `{"res://a.wav": ["res://a_es.wav:es"]}`.
fn remaps(file: &File, strings: &[Text], facts: &mut Facts) {
    let mut original = "";
    for text in strings {
        if text.keyed.is_some() {
            original = &text.value;
            continue;
        }
        let parts = text.value.rsplit_once(':').filter(|(_, locale)| !locale.contains('/'));
        match parts.map(|(path, locale)| (path, Variant::new().with("locale", locale))) {
            Some((path, Ok(variant))) => {
                let reference =
                    facts.refer(paths::target(file, path), EdgeKind::Variant, text.line);
                reference.variant_of(paths::target(file, original), &variant);
            }
            _ => facts.fault(text.line, format!("expected PATH:LOCALE, not `{}`", text.value)),
        }
    }
}
