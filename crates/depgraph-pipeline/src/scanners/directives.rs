//! The quoted names in an engine's shader, such as `#include "a.hlsl"` and `Fallback "Diffuse"`.

use crate::scanner::Lines;

pub(super) struct Quoted<'a> {
    /// The word before the quote, or nothing if a symbol is there.
    pub word: &'a str,
    pub text: &'a str,
    pub line: u32,
}

/// Those outside comments, in order.
pub(super) fn quoted(source: &str) -> impl Iterator<Item = Quoted<'_>> {
    let (mut at, mut lines) = (0, Lines::new(source));
    std::iter::from_fn(move || {
        loop {
            let start = at + memchr::memchr2(b'"', b'/', source.as_bytes().get(at..)?)?;
            let rest = &source[start + 1..];
            if source.as_bytes()[start] == b'"' {
                let text = &rest[..rest.find(['"', '\n'])?];
                at = start + text.len() + 2;
                let mut words =
                    source[..start].trim_end().rsplit(|c: char| c != '_' && !c.is_alphanumeric());
                return Some(Quoted { word: words.next()?, text, line: lines.at(start) });
            }
            let comment = match rest.as_bytes().first() {
                Some(b'/') => rest.find('\n')?,
                Some(b'*') => rest[1..].find("*/")? + 3,
                _ => 0,
            };
            at = start + 1 + comment;
        }
    })
}
