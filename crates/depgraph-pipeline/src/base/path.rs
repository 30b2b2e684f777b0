//! Paths from the project's folder, as text with `/`. The folder itself is the empty path.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::Path;

use depgraph_assets::Pattern;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// The folder that holds a path.
pub(crate) fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The folders around a path, from the inside out, short of the project's own.
pub(crate) fn folders(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder(path)), |inner| Some(folder(inner)))
        .take_while(|folder| !folder.is_empty())
}

/// A name in a folder.
pub(crate) fn child(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { [folder, "/", name].concat() }
}

/// A system's path as one from the project's folder, if it is inside that.
pub(crate) fn inside(root: &Path, file: &Path) -> Option<String> {
    let mut rest = dunce::simplified(file).components();
    let is_same = |a: &OsStr, b: &OsStr| a == b || cfg!(windows) && a.eq_ignore_ascii_case(b);
    let is_inside = root
        .components()
        .all(|part| rest.next().is_some_and(|it| is_same(it.as_os_str(), part.as_os_str())));
    Some(rest.as_path().to_str().filter(|_| is_inside)?.replace(std::path::MAIN_SEPARATOR, "/"))
}

/// The last part of a path.
pub(crate) fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// What follows the name's last dot.
pub(crate) fn extension(path: &str) -> &str {
    name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// A written path as seen from a folder, with `\` as `/` and with no `.` or inner `..`. One that
/// is absolute or climbs out stays so, for [`is_outside`] to find.
pub(crate) fn join(folder: &str, written: &str) -> String {
    if is_absolute(written) {
        return written.replace('\\', "/");
    }
    let mut path = String::with_capacity(folder.len() + 1 + written.len());
    path.push_str(folder);
    for part in written.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && !matches!(name(&path), "" | "..") {
            path.truncate(self::folder(&path).len());
        } else {
            path.extend((!path.is_empty()).then_some('/'));
            path.push_str(part);
        }
    }
    path
}

/// Whether a path that [`join`] gave is not in the project.
pub(crate) fn is_outside(path: &str) -> bool {
    path == ".." || path.starts_with("../") || is_absolute(path)
}

/// On any system, so that all give the same answers.
fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..])
}

/// The part of `path` below `folder`, if it is there.
pub(crate) fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}

/// The text of a pattern for all that is in a folder.
pub(crate) fn pattern_below(folder: &str) -> String {
    child(&Pattern::escape(folder), "**")
}

/// One spelling of accents, for comparing: macOS writes them apart from their letters.
pub(crate) fn composed(path: &str) -> Cow<'_, str> {
    if path.is_ascii() || is_nfc(path) { Cow::Borrowed(path) } else { path.nfc().collect() }
}

/// Whether a file matches a composed pattern, whatever its accents' form or its extension's case.
pub(crate) fn matches(pattern: &Pattern, file: &str) -> bool {
    let file = composed(file);
    let (stem, extension) = file.split_at(file.len() - extension(&file).len());
    pattern.matches(&file)
        || (extension.bytes().any(|byte| byte.is_ascii_uppercase())
            && pattern.matches(&[stem, &extension.to_ascii_lowercase()].concat()))
}

/// A path or a pattern as a user typed it in the config or on the command line.
pub(crate) fn typed(text: &str) -> String {
    join("", &composed(text))
}
