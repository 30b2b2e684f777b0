//! Godot 3 and 4.

mod binary;
mod code;
mod data;
mod extension;
mod import;
mod paths;
mod presets;
mod resource;
mod settings;
mod shader;
mod syntax;

use super::checkout;
use crate::scanner::{Content, Engine, Facts, File, Refusal, Role, Scanner};

pub(super) struct Godot;

/// Scans one text format.
type Read = fn(&File, &str, &mut Facts) -> Result<(), Refusal>;

const RESOURCES: &[&str] = &["tscn", "tres", "escn", "gdns", "scn", "res"];

/// The folders that the exporters look in.
const EXPORTERS: [&str; 3] = ["android/plugins/", "android/build/", "ios/plugins/"];

fn text_reader(file: &File) -> Option<Read> {
    const BY_EXTENSION: &[(&[&str], Read)] = &[
        (&["import"], import::scan),
        (&["uid"], import::scan_uid),
        (&["tscn", "tres", "escn", "gdns"], resource::scan),
        (&["gd"], code::scan_gdscript),
        (&["cs"], code::scan_csharp),
        (&["gdshader", "gdshaderinc", "shader", "glsl"], shader::scan),
        (&["gdextension", "gdnlib"], extension::scan_library),
        (&["fnt", "atlas"], data::scan_pages),
        (data::EXTENSIONS, data::scan),
    ];
    match file.in_home() {
        "project.godot" | "override.cfg" => Some(settings::scan),
        "export_presets.cfg" => Some(presets::scan),
        _ if file.name() == "plugin.cfg" => Some(extension::scan_plugin),
        _ => BY_EXTENSION.iter().find(|row| file.has_extension(row.0)).map(|row| row.1),
    }
}

impl Scanner for Godot {
    fn name(&self) -> &str {
        "godot 1"
    }

    fn role(&self, file: &File) -> Role {
        match file.in_home() {
            _ if file.engine() != Engine::Godot => Role::Asset,
            "project.godot" | "override.cfg" => Role::Root,
            _ if file.has_extension(&["import", "uid"]) => Role::Sidecar,
            _ if file.has_extension(&["gdextension"]) => Role::Root,
            _ if file.has_extension(&["cs"]) => Role::Kept("Godot compiles every C# file"),
            _ if file.has_extension(&["csproj", "sln", "slnx", "props", "targets"]) => {
                Role::Program { ships: true }
            }
            "global.json" | "nuget.config" | "NuGet.config" => Role::Program { ships: true },
            "icudt_godot.dat" => Role::Kept("Godot loads its text data from there"),
            path if EXPORTERS.iter().any(|it| path.starts_with(it))
                || file.has_extension(&["gdbuild", "keystore"]) =>
            {
                Role::Editor("an export may take it")
            }
            path if path.starts_with("script_templates/") => Role::Aside,
            _ => Role::Asset,
        }
    }

    fn reads(&self, file: &File) -> bool {
        file.engine() == Engine::Godot
            && (text_reader(file).is_some()
                || file.has_extension(RESOURCES)
                || file.has_extension(binary::EXTENSIONS))
    }

    fn scan(&self, file: &File, content: &mut Content, facts: &mut Facts) -> Result<(), Refusal> {
        let (reader, is_resource) = (text_reader(file), file.has_extension(RESOURCES));
        if reader.is_none() && !is_resource && !binary::is_resource(content.head(4)?) {
            // Another program's file, with an extension that Godot has too.
            return Ok(());
        }
        let bytes = content.bytes()?;
        if is_resource {
            checkout::fetched(bytes)?;
        }
        match reader {
            Some(read) if !binary::is_resource(bytes) => read(file, &content.text()?, facts),
            _ => binary::scan(file, bytes, facts),
        }
    }
}
