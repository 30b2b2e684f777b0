//! The folders and names that mean something to Unity.

use crate::base::path;
use crate::scanner::{File, Role};

const PLUGINS: &[&str] = &[
    "dll", "so", "dylib", "a", "aar", "jar", "jslib", "jspre", "java", "kt", "m", "mm", "swift",
    "c", "cpp", "h",
];

fn folders<'a>(file: &File<'a>) -> impl Iterator<Item = &'a str> {
    path::folder(file.in_home()).split('/')
}

fn is_in(file: &File, name: &str) -> bool {
    folders(file).any(|folder| folder.eq_ignore_ascii_case(name))
}

/// Whether the file is copied to the build as it is, and never imported.
pub(super) fn is_raw(file: &File) -> bool {
    is_in(file, "StreamingAssets")
}

/// Whether only the editor loads the file.
pub(super) fn is_for_editor(file: &File) -> bool {
    match file.in_home().strip_prefix("ProjectSettings/") {
        Some(name) => {
            name.contains('/') || matches!(name, "EditorSettings.asset" | "PresetManager.asset")
        }
        None => is_in(file, "Editor"),
    }
}

pub(super) fn role(file: &File) -> Role {
    if file.has_extension(&["meta"]) {
        return Role::Sidecar;
    }
    let path = file.in_home();
    if path.starts_with("ProjectSettings/") {
        return if file.has_extension(&["asset"]) {
            Role::Root
        } else if file.name() == "ProjectVersion.txt" {
            Role::Program { ships: true }
        } else {
            Role::Aside
        };
    }
    let (mut role, mut is_editor) = (by_name(file), false);
    for folder in folders(file) {
        let is = |name: &str| folder.eq_ignore_ascii_case(name);
        is_editor |= is("Editor");
        if is("StreamingAssets") || (is("Resources") && !is_editor && !file.has_extension(&["cs"]))
        {
            return Role::Root;
        } else if let (true, Role::Kept(reason)) = (is_editor, &role) {
            role = Role::Editor(reason);
        } else if role != Role::Asset {
        } else if is_editor
            || is("Editor Default Resources")
            || is("Gizmos")
            || is("ScriptTemplates")
        {
            role = Role::Editor("the editor loads files in this folder by name");
        } else if is("AddressableAssetsData") {
            role =
                Role::Editor("Addressables keeps its settings and the state of its releases there");
        } else if is("WebGLTemplates") || is("Build Profiles") || is_native(folder) {
            role = Role::Kept("a build may take files from this folder");
        }
    }
    if role == Role::Asset
        && ["/Plugins/Android/", "/Plugins/iOS/"].iter().any(|p| path.contains(p))
    {
        return Role::Kept("a build may take files from this folder");
    }
    role
}

/// Unity writes no `.meta` files there.
pub(crate) fn is_in_native_plugin(file: &File) -> bool {
    folders(file).any(is_native)
}

/// A folder that is one native plugin.
fn is_native(folder: &str) -> bool {
    matches!(
        path::extension(folder),
        "bundle" | "framework" | "xcframework" | "androidlib" | "plugin"
    )
}

fn by_name(file: &File) -> Role {
    if file.has_extension(&["cs"]) {
        Role::Kept("Unity compiles every C# file")
    } else if file.has_extension(&[
        "asmdef",
        "asmref",
        "rsp",
        "ruleset",
        "globalconfig",
        "additionalfile",
    ]) || file.name().eq_ignore_ascii_case("link.xml")
    {
        Role::Kept("it sets how code is compiled")
    } else if file.has_extension(&["xcprivacy", "keystore", "pdb", "mdb"])
        || matches!(file.name(), "google-services.json" | "GoogleService-Info.plist")
    {
        Role::Editor("a build may take it by its name")
    } else if matches!(file.in_home(), "Packages/manifest.json" | "Packages/packages-lock.json") {
        Role::Program { ships: true }
    } else if file.has_extension(PLUGINS) {
        Role::Kept("Unity links plugins whether or not anything refers to them")
    } else if file.has_extension(&["spriteatlas", "spriteatlasv2"]) {
        Role::Kept("Unity finds an atlas by its sprites")
    } else if file.has_extension(&["sln", "slnx", "csproj"])
        || file.name() == "package.json"
        || path::folder(file.in_home()) == "Packages"
    {
        Role::Aside
    } else {
        Role::Asset
    }
}
