//! How Godot names a file: `res://path`, `uid://id`, or a path from the referrer's folder.

use depgraph_assets::{EdgeKind, Pattern};

use crate::base::path;
use crate::scanner::{Facts, File, Target};
use crate::scanners::script::{self, HOLE, names_a_file};

pub(super) const RES: &str = "res://";
pub(super) const UID: &str = "uid://";

pub(super) fn is_uid(text: &str) -> bool {
    let is_id =
        |id: &str| !id.is_empty() && id.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
    text.strip_prefix(UID).is_some_and(is_id)
}

pub(super) fn has_scheme(text: &str) -> bool {
    text.starts_with(RES) || is_uid(text)
}

/// The path from the project's folder. What follows `::` names a part of the file.
pub(super) fn resolve(file: &File, written: &str) -> String {
    let written = written.split_once("::").map_or(written, |(whole, _)| whole);
    match written.strip_prefix(RES) {
        Some(path) => file.at_home(path.trim_start_matches(['/', '\\'])),
        None => file.beside(written),
    }
}

pub(super) fn target(file: &File, written: &str) -> Target {
    if is_uid(written) { Target::name(written) } else { Target::path(resolve(file, written)) }
}

/// A known uid wins, even if the path names another file.
pub(super) fn uid_or_path(file: &File, uid: Option<&str>, written: &str) -> Target {
    match uid.filter(|uid| is_uid(uid)) {
        Some(uid) => Target::name(uid).or(target(file, written)),
        None => target(file, written),
    }
}

/// The pattern of what is below a folder, with `tail` as the pattern of the rest.
pub(super) fn below(folder: &str, tail: &str) -> String {
    if folder.is_empty() { tail.to_owned() } else { format!("{}/{tail}", Pattern::escape(folder)) }
}

/// A string of which it is not known what the game does with it.
pub(super) fn mention(file: &File, text: &str, line: u32, facts: &mut Facts) {
    if has_scheme(text) && !text.contains(['\n', '[']) && text.matches("://").count() == 1 {
        whole(file, text, line, facts);
    } else if text.contains("://") {
        within(file, text, |_| line, facts);
    } else if names_a_file(text) && !text.contains([HOLE, ':']) {
        let [first, second] = [file.at_home(text), file.beside(text)];
        if !path::is_outside(&first) {
            facts
                .refer(Target::path(first).or(Target::path(second)), EdgeKind::Soft, line)
                .optional();
        }
    }
}

/// A string that is one path, or the start or the format of some.
fn whole(file: &File, text: &str, line: u32, facts: &mut Facts) {
    let holed = script::with_brace_holes(&script::with_percent_holes(text)).replace('*', "\0");
    if holed.contains(HOLE) || text.ends_with('/') {
        build(file, &holed, line, facts);
    } else if is_uid(text) || names_a_file(&resolve(file, text)) {
        facts.refer(target(file, text), EdgeKind::Soft, line).uncertain();
    } else {
        let start = Target::pattern(Pattern::escape(&resolve(file, text)) + "*");
        facts.refer(target(file, text).or(start), EdgeKind::Soft, line).optional();
    }
}

/// A `res://` path with holes, or a folder's.
pub(super) fn build(file: &File, text: &str, line: u32, facts: &mut Facts) {
    let path = resolve(file, &if text.ends_with('/') { format!("{text}\0") } else { text.into() });
    let is_anything = path.trim_end_matches([HOLE, '/']) == file.at_home("");
    // A plugin that takes any path is given it by the project, in a string that is seen there.
    if !(path::is_outside(&path) || is_anything && file.in_home().starts_with("addons/")) {
        facts.builds(script::pattern(&path), line);
    }
}

/// The paths inside some text, such as `[img]res://a.png[/img]`. Where one ends is a guess.
pub(super) fn within(
    file: &File,
    text: &str,
    mut line: impl FnMut(usize) -> u32,
    facts: &mut Facts,
) {
    const LONGEST: usize = 1024;
    for colon in memchr::memmem::find_iter(text.as_bytes(), "://") {
        let rest = colon.checked_sub(3).and_then(|start| text.get(start..)).unwrap_or_default();
        let rest = &rest[..rest.floor_char_boundary(LONGEST)];
        let long = rest.split(['"', '\n', '\r', '\t', '[', ']', '<', '>', HOLE]).next();
        let long = long.unwrap_or_default().trim_end_matches(['\\', ' ']);
        let short = long.split([' ', ',', ';', '\'', ')', '}', '|']).next().unwrap_or(long);
        if !has_scheme(short) || short == RES {
            continue;
        }
        if short == long && !is_uid(long) && (long.ends_with('/') || long.contains(['%', '{'])) {
            whole(file, long, line(colon), facts);
        } else {
            let field = long.split([',', ';', '\'']).next().unwrap_or(long);
            let guesses = target(file, long).or(target(file, field)).or(target(file, short));
            facts.refer(guesses, EdgeKind::Soft, line(colon)).optional();
        }
    }
}
