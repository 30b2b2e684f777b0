//! Telling a path from a URL, where a format takes both.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

/// The path of a `file:` URL, or `written` if it is no URL. Other URLs name no file.
pub(super) fn local(written: &str) -> Option<&str> {
    let is_scheme = |name: &str| {
        // One letter is a drive.
        name.len() > 1 && name.bytes().all(|c| c.is_ascii_alphanumeric() || b"+-".contains(&c))
    };
    match written.split_once(':') {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("file") => {
            Some(rest.strip_prefix("//").unwrap_or(rest))
        }
        Some((scheme, _)) if is_scheme(scheme) => None,
        _ => Some(written),
    }
    .filter(|path| !path.is_empty())
}

/// With each `%20` and the like replaced, unless that gives no text.
pub(super) fn decoded(path: &str) -> Cow<'_, str> {
    percent_decode_str(path).decode_utf8().unwrap_or(path.into())
}
