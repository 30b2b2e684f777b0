//! What GDScript, C# and shaders have in common: words, and strings that may be put together.

mod strings;
mod tokens;

pub(super) use strings::{Phrase, phrases, with_brace_holes, with_percent_holes};
pub(super) use tokens::{Language, Piece, Token, escaped, tokens};

use depgraph_assets::Pattern;

/// Stands in a string for a part that is known only at run time.
pub(super) const HOLE: char = '\0';

/// The pattern of the paths that a path with holes could be. A hole that starts a name, or ends
/// the path, may hold folders.
pub(super) fn pattern(path: &str) -> String {
    let mut parts = path.split(HOLE).peekable();
    let mut pattern = Pattern::escape(parts.next().unwrap_or_default());
    while let Some(part) = parts.next() {
        let is_last = parts.peek().is_none();
        if part.is_empty() && !is_last {
            continue;
        }
        pattern.push_str(match (pattern.is_empty() || pattern.ends_with('/'), part) {
            (true, "") => "**",
            (true, _) if part.starts_with('/') => "**",
            (true, _) => "**/*",
            (false, "") => "{*,*/**}",
            (false, _) => "*",
        });
        pattern.push_str(&Pattern::escape(part));
    }
    pattern
}

/// Whether a string ends as a file's name does, and so could be a path.
pub(super) fn names_a_file(text: &str) -> bool {
    text.rsplit_once('.').is_some_and(|(stem, extension)| {
        (1..=20).contains(&extension.len())
            && extension.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && extension.bytes().any(|byte| byte.is_ascii_alphabetic())
            && !stem.is_empty()
            && !stem.contains('\n')
    })
}
