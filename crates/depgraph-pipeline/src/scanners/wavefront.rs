//! OBJ models and their MTL materials.

use std::borrow::Cow;

use depgraph_assets::EdgeKind;

use super::checkout;
use crate::base::path;
use crate::base::text::decode;
use crate::scanner::{Content, Engine, Facts, File, Refusal, Role, Scanner, Target};

pub(super) struct Wavefront;

impl Scanner for Wavefront {
    fn name(&self) -> &str {
        "wavefront 1"
    }

    fn role(&self, file: &File) -> Role {
        let is_start = file.engine() == Engine::Loose && file.has_extension(&["obj"]);
        if is_start { Role::Start } else { Role::Asset }
    }

    fn reads(&self, file: &File) -> bool {
        file.has_extension(&["obj", "mtl"])
    }

    fn scan(&self, file: &File, content: &mut Content, facts: &mut Facts) -> Result<(), Refusal> {
        checkout::fetched(content.head(64)?)?;
        let is_model = file.has_extension(&["obj"]);
        // A compiler's object file.
        if is_model && decode(content.head(64)?).contains('\0') {
            facts.set_start(false);
            return Ok(());
        }
        let text = content.text()?;
        let mut lines = text.lines().zip(1..);
        while let Some((line, number)) = lines.next() {
            let line = line.trim_ascii_start();
            if line.starts_with(['v', 'f']) {
                continue;
            }
            let (keyword, rest) = first_word(line);
            if is_model && keyword.eq_ignore_ascii_case("mtllib") {
                let rest = continued(rest, &mut lines);
                libraries(uncommented(&rest)).for_each(|name| refer(file, name, number, facts));
            } else if !is_model && is_map(keyword) {
                refer(file, texture(uncommented(&continued(rest, &mut lines))), number, facts);
            }
        }
        Ok(())
    }
}

fn refer(file: &File, written: &str, line: u32, facts: &mut Facts) {
    let written = written.trim().trim_matches('"');
    let path = file.beside(written);
    // Exporters write `.` for a texture that has no file.
    if matches!(written, "" | ".") {
        return;
    }
    // Importers look for the bare name when the artist's own path is not there.
    let name = path::name(&path);
    if path::is_outside(&path) {
        facts.refer(Target::path(file.beside(name)), EdgeKind::Hard, line).optional();
    }
    let target = match file.engine() {
        Engine::Unity => Target::path(&path).or(Target::ending(name)),
        _ => Target::path(&path),
    };
    let reference = facts.refer(target, EdgeKind::Hard, line);
    // An engine's importer warns, and makes the mesh with a plain material.
    if file.engine() != Engine::Loose {
        reference.uncertain();
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
    (word, rest.trim_ascii_start())
}

/// A `\` at the end of a line joins the next to it.
fn continued<'a>(first: &'a str, lines: &mut impl Iterator<Item = (&'a str, u32)>) -> Cow<'a, str> {
    let mut statement = Cow::Borrowed(first.trim_end());
    while statement.ends_with('\\') {
        let statement = statement.to_mut();
        statement.pop();
        statement.push(' ');
        statement.push_str(lines.next().map_or("", |(line, _)| line.trim()));
    }
    statement
}

/// A `#` starts a comment only after a whole name, since `Map #3.png` is one.
fn uncommented(text: &str) -> &str {
    match text.split_once('#') {
        Some(("", comment)) if !comment.contains('.') || comment.starts_with(' ') => "",
        Some((before, _)) if before.ends_with([' ', '\t']) && before.contains('.') => before,
        _ => text,
    }
}

/// Spaces part names only after a `.mtl`, since exporters write those within a name as they are.
fn libraries(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let ends_name = |&at: &usize| {
            let name = text[..at].strip_suffix('"').unwrap_or(&text[..at]).as_bytes();
            name.last_chunk::<4>().is_some_and(|end| end.eq_ignore_ascii_case(b".mtl"))
        };
        let end = text.match_indices([' ', '\t']).map(|(at, _)| at).find(ends_name);
        let name;
        (name, text) = text.split_at(end.unwrap_or(text.len()));
        (!name.is_empty()).then_some(name)
    })
}

fn is_map(keyword: &str) -> bool {
    let keyword = keyword.to_ascii_lowercase();
    matches!(&*keyword, "bump" | "disp" | "decal" | "refl" | "norm")
        || (keyword.starts_with("map_") && keyword != "map_aat")
}

/// The most arguments that an option takes. All but the first are numbers.
fn arguments(option: &str) -> Option<usize> {
    match &*option.strip_prefix('-')?.to_ascii_lowercase() {
        "o" | "s" | "t" => Some(3),
        "mm" => Some(2),
        "blendu" | "blendv" | "bm" | "boost" | "cc" | "clamp" | "colorspace" | "imfchan"
        | "texres" | "type" => Some(1),
        _ => None,
    }
}

/// The name in a map's statement. Options belong before it, but some exporters put them after.
fn texture(mut text: &str) -> &str {
    let is_number = |word: &str| word.parse::<f32>().is_ok();
    while let Some(most) = arguments(first_word(text).0) {
        text = first_word(first_word(text).1).1;
        for _ in 1..most {
            match first_word(text) {
                (word, rest) if is_number(word) => text = rest,
                _ => break,
            }
        }
    }
    let extension = text.find('.').unwrap_or(text.len());
    let mut dashes = text.match_indices(" -").map(|(at, _)| at);
    let end =
        dashes.find(|&at| at > extension && arguments(first_word(&text[at + 1..]).0).is_some());
    Some(&text[..end.unwrap_or(text.len())]).filter(|name| !is_number(name.trim())).unwrap_or("")
}
