//! Patterns over ids and paths.

use std::fmt;

use crate::Error;

const SPECIAL: [char; 8] = ['*', '?', '[', ']', '{', '}', '\\', '!'];

/// A glob. `*`, `?` and `[a-z]` stay within a folder, `**` is any number of folders, `{a,b}` is
/// either, and `\` makes the next character plain.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pattern {
    text: String,
}

impl Pattern {
    /// Fails if a bracket or a brace is left open.
    pub fn new(text: &str) -> Result<Self, Error> {
        // The matcher would take this as "anything but".
        let text = if text.starts_with('!') { format!("\\{text}") } else { text.to_owned() };
        match fast_glob::validate(&text) {
            Ok(()) => Ok(Self { text }),
            Err(cause) => Err(Error::invalid(format!("bad pattern `{text}`: {cause}"))),
        }
    }

    /// The text of a pattern that matches only `name`.
    pub fn escape(name: &str) -> String {
        let mut escaped = String::with_capacity(name.len());
        for c in name.chars() {
            escaped.extend(SPECIAL.contains(&c).then_some('\\'));
            escaped.push(c);
        }
        escaped
    }

    /// Whether the whole of `name` matches.
    pub fn matches(&self, name: &str) -> bool {
        if self.text.contains(['?', '['])
            && !(name.is_ascii() && self.text.is_ascii())
            && let Some([pattern, name]) = one_byte_a_character(&self.text, name)
        {
            return fast_glob::glob_match(pattern, name);
        }
        fast_glob::glob_match(&self.text, name)
    }

    /// What every match starts with.
    pub fn prefix(&self) -> &str {
        &self.text[..self.text.find(SPECIAL).unwrap_or(self.text.len())]
    }

    /// The pattern as written.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

/// To the matcher, `?` and `[..]` are one byte. So each character past ASCII becomes a byte that
/// sorts as it does among those of the pattern, which leaves room for 63 different ones there.
fn one_byte_a_character(pattern: &str, name: &str) -> Option<[Vec<u8>; 2]> {
    let mut known: Vec<_> = pattern.chars().filter(|c| !c.is_ascii()).collect();
    known.sort_unstable();
    known.dedup();
    let byte = |c: char| match known.binary_search(&c) {
        _ if c.is_ascii() => c as u8,
        Ok(rank) => 0x81 + 2 * rank as u8,
        Err(rank) => 0x80 + 2 * rank as u8,
    };
    (known.len() < 64).then(|| [pattern, name].map(|text| text.chars().map(byte).collect()))
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
