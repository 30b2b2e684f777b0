//! Unity.

mod binary;
mod build;
mod code;
mod folders;
mod guid;
mod json;
mod meta;
mod shader;
mod ui;
mod yaml;

use super::checkout;
use crate::scanner::{Content, Engine, Facts, File, Refusal, Role, Scanner};

pub(crate) use folders::is_in_native_plugin;
pub(crate) use meta::guids_in_meta;

pub(super) struct Unity;

/// Scans one text format.
type Read = fn(&File, &str, &mut Facts) -> Result<(), Refusal>;

/// Objects that Unity saves as YAML or in binary, as the project's settings say.
#[rustfmt::skip]
const SERIALIZED: &[&str] = &[
    "prefab", "mat", "asset", "unity", "anim", "controller", "overrideController", "playable",
    "mixer", "mask", "spriteatlas", "spriteatlasv2", "terrainlayer", "lighting", "preset",
    "guiskin", "fontsettings", "flare", "cubemap", "shadervariants", "vfx",
];
/// What holds no reference, or is another scanner's, and so is never opened.
#[rustfmt::skip]
const MEDIA: &[&str] = &[
    "png", "jpg", "jpeg", "tga", "psd", "psb", "tif", "tiff", "exr", "hdr", "bmp", "gif", "dds",
    "wav", "ogg", "mp3", "aif", "aiff", "flac", "mp4", "mov", "webm", "ttf", "otf", "fbx", "obj",
    "dae", "blend", "gltf", "glb", "dll", "so", "a", "dylib", "aar", "jar", "pdb", "zip", "pdf",
    "md", "txt", "bytes", "unitypackage",
];

fn text_reader(file: &File) -> Option<Read> {
    const BY_EXTENSION: &[(&[&str], Read)] = &[
        (&["meta"], meta::scan),
        (&["cs"], code::scan),
        (&["shader", "cginc", "hlsl", "compute", "glslinc", "cg", "raytrace"], shader::scan),
        (&["shadergraph", "shadersubgraph"], json::scan_graph),
        (&["asmdef", "asmref"], json::scan_assembly),
        (&["uxml", "uss", "tss"], ui::scan),
    ];
    BY_EXTENSION.iter().find(|row| file.has_extension(row.0)).map(|row| row.1)
}

impl Scanner for Unity {
    fn name(&self) -> &str {
        "unity 1"
    }

    fn role(&self, file: &File) -> Role {
        if file.engine() == Engine::Unity { folders::role(file) } else { Role::Asset }
    }

    fn reads(&self, file: &File) -> bool {
        file.engine() == Engine::Unity
            && (file.has_extension(&["meta"])
                || !(file.has_extension(MEDIA) || folders::is_raw(file)))
    }

    fn scan(&self, file: &File, content: &mut Content, facts: &mut Facts) -> Result<(), Refusal> {
        if let Some(read) = text_reader(file) {
            return read(file, &content.text()?, facts);
        }
        // Packages add extensions of their own, so any other file is known by how it starts.
        let is_serialized = file.has_extension(SERIALIZED);
        let start = if is_serialized { content.bytes()? } else { content.head(64)? };
        if is_serialized {
            checkout::fetched(start)?;
        }
        let (is_binary, first) = (binary::is_serialized(start), first_character(start));
        match first {
            _ if is_binary => binary::scan(file, content.bytes()?, facts),
            Some(b'{' | b'[') => json::scan(file, &content.text()?, facts),
            Some(b'<') if !is_serialized => json::scan(file, &content.text()?, facts),
            _ if is_serialized => yaml::scan(file, &content.text()?, facts),
            Some(b'%') if content.text()?.contains("!u!") => {
                yaml::scan(file, &content.text()?, facts)
            }
            _ => Ok(()),
        }
    }
}

/// Past any BOM and blanks, in UTF-8 or UTF-16.
fn first_character(bytes: &[u8]) -> Option<u8> {
    bytes.iter().take(8).copied().find(u8::is_ascii_graphic)
}
