//! The textures of FBX, COLLADA and other models, which an engine's importer finds by name.

use depgraph_assets::{EdgeKind, Pattern};
use memchr::memmem;

use super::{checkout, cursor::Cursor, script::names_a_file, url};
use crate::base::{path, text::decode};
use crate::scanner::{Content, Facts, File, Lines, Refusal, Scanner, Target};

/// Formats that only their own programs read.
const CLOSED: &[&str] = &["blend", "max", "ma", "mb", "c4d", "3ds"];

pub(super) struct Models;

impl Scanner for Models {
    fn name(&self) -> &str {
        "model 1"
    }

    fn reads(&self, file: &File) -> bool {
        file.has_extension(&["fbx", "dae"]) || file.has_extension(CLOSED)
    }

    fn scan(&self, file: &File, content: &mut Content, facts: &mut Facts) -> Result<(), Refusal> {
        if file.has_extension(CLOSED) || checkout::fetched(content.head(64)?).is_err() {
            let images = "{png,jpg,jpeg,tga,tif,tiff,bmp,exr,hdr,psd,dds,webp}";
            let folder = Pattern::escape(path::folder(file.path()));
            let slash = if folder.is_empty() { "" } else { "/" };
            facts.may_use(format!("{folder}{slash}**/*.{images}"), "its textures can't be read");
        } else if content.head(18)? == b"Kaydara FBX Binary" {
            binary_fbx(file, content.bytes()?, facts);
        } else {
            text(file, &content.text()?, facts);
        }
        Ok(())
    }
}

fn binary_fbx(file: &File, bytes: &[u8], facts: &mut Facts) {
    // A node's name has its length before it, and its first property after: `S` is a string.
    const NODE: &[u8] = b"\x10RelativeFilenameS";
    for at in memmem::find_iter(bytes, NODE) {
        if let Some(written) = Cursor::new(bytes, at + NODE.len()).counted(1) {
            texture(file, &decode(written), 0, facts);
        }
    }
}

fn text(file: &File, text: &str, facts: &mut Facts) {
    let is_fbx = file.has_extension(&["fbx"]);
    let (open, close) = if is_fbx { ("RelativeFilename: \"", '"') } else { ("<init_from>", '<') };
    let mut lines = Lines::new(text);
    for at in memmem::find_iter(text.as_bytes(), open) {
        let rest = text[at + open.len()..].trim_start();
        let written = rest.strip_prefix("<ref>").unwrap_or(rest).split(close).next();
        let written = written.unwrap_or_default().trim();
        let decoded = url::decoded(written);
        texture(file, if is_fbx { written } else { &decoded }, lines.at(at), facts);
    }
}

/// The path is often the artist's own, and the texture may be embedded, so none need be found.
fn texture(file: &File, written: &str, line: u32, facts: &mut Facts) {
    let name = written.rsplit(['/', '\\']).next().unwrap_or(written);
    if names_a_file(name) {
        let near = Some(file.beside(written)).filter(|near| !path::is_outside(near));
        let near = Target::path(near.unwrap_or_else(|| file.beside(name)));
        facts.refer(near.or(Target::ending(name)), EdgeKind::Hard, line).optional();
    }
}
