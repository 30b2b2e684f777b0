//! The sidecars: `.import` and `.uid`.

use depgraph_assets::{EdgeKind, Pattern};

use super::paths;
use super::syntax::{self, Entry};
use crate::base::path;
use crate::scanner::{Facts, File, Refusal, Target};

pub(super) fn scan_uid(_: &File, text: &str, facts: &mut Facts) -> Result<(), Refusal> {
    let mut has_uid = false;
    for (line, content) in (1..).zip(text.lines().map(str::trim)) {
        if paths::is_uid(content) {
            facts.define(content, line);
            has_uid = true;
        } else if !content.is_empty() {
            facts.fault(line, "expected one `uid://` and nothing else");
            break;
        }
    }
    if !has_uid && !text.trim().is_empty() {
        facts.keep("its uid can't be read");
    }
    Ok(())
}

pub(super) fn scan(file: &File, text: &str, facts: &mut Facts) -> Result<(), Refusal> {
    let mut generated = Vec::new();
    syntax::parse(text, |entry| match (entry.section, entry.key) {
        ("remap", "uid") => {
            if let Some(uid) = entry.first().filter(|uid| paths::is_uid(uid)) {
                facts.define(uid, entry.line);
            }
        }
        ("deps", "files" | "dest_files") | ("params", "atlas_file") => {
            for text in entry.strings.iter().filter(|text| is_visible(&text.value)) {
                if !generated.contains(&text.value) {
                    facts.generates(paths::resolve(file, &text.value), text.line);
                    generated.push(text.value.clone());
                }
            }
        }
        ("params", "_subresources") => subresources(file, entry, facts),
        ("params", _) => parameter(file, entry, facts),
        _ => {}
    })
}

/// Whether it is a path outside the importer's own folder, `.godot` or `.import`.
fn is_visible(text: &str) -> bool {
    text.strip_prefix(paths::RES).is_some_and(|path| !path.starts_with('.'))
}

fn parameter(file: &File, entry: &Entry, facts: &mut Facts) {
    let model = file.path().rsplit_once('.').map_or("", |(model, _)| model);
    match (entry.key, entry.value) {
        // Embedded images are extracted beside the model, whose imported scene then loads them.
        ("gltf/embedded_image_handling" | "fbx/embedded_image_handling", "1") => {
            let stem = Pattern::escape(model.rsplit_once('.').map_or(model, |(stem, _)| stem));
            let images = Target::pattern(stem + "_*.{png,jpg,jpeg,webp}");
            facts.refer(images, EdgeKind::Hard, entry.line).optional();
        }
        ("materials/storage" | "meshes/storage" | "animation/storage", "1" | "2" | "true") => {
            let parts = paths::below(path::folder(model), "**/*.{material,mesh,anim,tres}");
            facts.may_use(parts, "Godot 3 keeps a model's parts beside it");
        }
        _ => {}
    }
    for text in entry.strings.iter().filter(|text| paths::has_scheme(&text.value)) {
        // `Resource("uid://a", "res://a.ttf")` names a font's fallback twice, and one is enough.
        let is_loaded = text.callee == "Resource" || entry.key == "materials/extract_path";
        let kind = if is_loaded { EdgeKind::Hard } else { EdgeKind::Source };
        facts.refer(paths::target(file, &text.value), kind, text.line).optional();
    }
}

/// A model's settings for its materials, meshes and animations, each of which may be a file.
fn subresources(file: &File, entry: &Entry, facts: &mut Facts) {
    let (mut is_enabled, mut fallback) = (true, None);
    for (text, next) in entry.strings.iter().zip(entry.strings.iter().skip(1)) {
        let Some(after) = text.keyed else { continue };
        let value =
            Some(&*next.value).filter(|value| next.keyed.is_none() && paths::has_scheme(value));
        match (text.value.rsplit('/').next().unwrap_or_default(), value) {
            _ if after.starts_with('{') => (is_enabled, fallback) = (true, None),
            ("enabled", _) => (is_enabled, fallback) = (after.starts_with("true"), None),
            ("fallback_path", _) => fallback = value,
            ("path", Some(_)) if !is_enabled => {}
            (_, Some(value)) => {
                let path = fallback.take().unwrap_or(value);
                if text.value.contains("save_to_file") && is_visible(path) {
                    facts.generates(paths::resolve(file, path), next.line);
                }
                let target = paths::target(file, value).or(paths::target(file, path));
                facts.refer(target, EdgeKind::Hard, next.line);
            }
            _ => {}
        }
    }
}
