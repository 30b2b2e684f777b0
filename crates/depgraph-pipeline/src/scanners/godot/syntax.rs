//! The text form that scenes, resources, settings and sidecars share: `[tag key=value]` lines and
//! `key = value` lines. Of the values, only the strings are kept.

use std::borrow::Cow;

use crate::scanner::{Lines, Refusal};
use crate::scanners::script::escaped;

/// A tag's name, one of its attributes, or a property.
pub(super) struct Entry<'a> {
    /// The name of the tag that it is in or under.
    pub section: &'a str,
    pub place: Place,
    pub key: &'a str,
    /// As written.
    pub value: &'a str,
    pub line: u32,
    pub strings: Vec<Text<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Tag,
    Attribute,
    Property,
}

/// A string in a value, or the number in `ExtResource( 1 )`.
pub(super) struct Text<'a> {
    pub value: Cow<'a, str>,
    pub line: u32,
    /// The constructor that it is given to, such as `ExtResource`.
    pub callee: &'a str,
    /// If it is a dictionary's key, what follows its colon.
    pub keyed: Option<&'a str>,
}

impl Entry<'_> {
    pub fn first(&self) -> Option<&str> {
        self.strings.first().map(|text| &*text.value)
    }
}

/// Calls `visit` for each entry in turn, up to the first that is malformed.
pub(super) fn parse<'a>(text: &'a str, mut visit: impl FnMut(&Entry<'a>)) -> Result<(), Refusal> {
    let mut parser = Parser { text, at: 0, lines: Lines::new(text) };
    let mut entry =
        Entry { section: "", place: Place::Property, key: "", value: "", line: 0, strings: vec![] };
    let mut is_in_tag = false;
    while let Some(byte) = parser.next_visible() {
        entry.line = parser.lines.at(parser.at);
        entry.strings.clear();
        if is_in_tag && byte == b']' {
            (is_in_tag, parser.at) = (false, parser.at + 1);
            continue;
        } else if !is_in_tag && byte == b'[' {
            parser.at += 1;
            entry.section = parser.section();
            (is_in_tag, entry.place, entry.key, entry.value) = (true, Place::Tag, "", "");
        } else {
            entry.place = if is_in_tag { Place::Attribute } else { Place::Property };
            entry.key = parser.key(is_in_tag)?;
            entry.value = parser.value(&mut entry.strings)?;
        }
        visit(&entry);
    }
    if is_in_tag { Err(Refusal::at(entry.line, "a `[` is never closed")) } else { Ok(()) }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    lines: Lines<'a>,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn take_while(&mut self, belongs: impl Fn(u8) -> bool) -> &'a str {
        let start = self.at;
        self.at += self.text.as_bytes()[start..].iter().take_while(|&&byte| belongs(byte)).count();
        &self.text[start..self.at]
    }

    fn refuse<T>(&mut self, at: usize, message: &str) -> Result<T, Refusal> {
        let is_conflict = self.text.as_bytes()[at..].starts_with(b"<<<<<<<");
        let message = if is_conflict { "a merge conflict is not resolved" } else { message };
        Err(Refusal::at(self.lines.at(at), message))
    }

    /// Skips blanks and comments.
    fn next_visible(&mut self) -> Option<u8> {
        loop {
            self.take_while(|byte| byte.is_ascii_whitespace());
            let is_colour = || self.text.as_bytes()[..self.at].trim_ascii_end().ends_with(b"=");
            match self.peek()? {
                b';' => {}
                b'#' if !is_colour() => {}
                byte => return Some(byte),
            }
            self.take_while(|byte| byte != b'\n');
        }
    }

    /// A scene's tag has attributes after its name, where a config's may have spaces in it.
    fn section(&mut self) -> &'a str {
        let start = self.at;
        let whole = self.take_while(|byte| !matches!(byte, b']' | b'=' | b'\n'));
        if self.peek() == Some(b']') {
            return whole.trim();
        }
        self.at = start;
        self.take_while(|byte| byte == b' ');
        self.take_while(|byte| !byte.is_ascii_whitespace())
    }

    fn key(&mut self, is_in_tag: bool) -> Result<&'a str, Refusal> {
        let start = self.at;
        if self.peek() == Some(b'"') {
            self.string()?;
        }
        self.take_while(|byte| byte != b'=' && byte != b'\n' && !(is_in_tag && byte == b'['));
        if self.peek() != Some(b'=') {
            let message = if is_in_tag { "expected `]`" } else { "expected `key = value`" };
            return self.refuse(start, message);
        }
        self.at += 1;
        Ok(self.text[start..self.at - 1].trim().trim_matches('"'))
    }

    fn value(&mut self, strings: &mut Vec<Text<'a>>) -> Result<&'a str, Refusal> {
        let Some(_) = self.next_visible() else {
            return self.refuse(self.at, "a value is missing");
        };
        let (start, mut open, mut word) = (self.at, Vec::new(), "");
        loop {
            let Some(byte) = self.next_visible() else {
                return self.refuse(start, "a bracket is never closed");
            };
            let (at, callee) = (self.at, open.last().map_or("", |&(_, callee)| callee));
            let is_part = match byte {
                b'"' => {
                    let (line, value) = (self.lines.at(at), self.string()?);
                    let keyed = self.text[self.at..].strip_prefix(':').map(str::trim_start);
                    strings.push(Text { value, line, callee, keyed });
                    false
                }
                b'(' | b'[' | b'{' => {
                    open.push((if byte == b'(' { b')' } else { byte + 2 }, word));
                    self.at += 1;
                    // Numbers, which are most of a large scene.
                    if !word.ends_with("Resource") {
                        self.take_while(|byte| byte.is_ascii_digit() || b", .-".contains(&byte));
                    }
                    true
                }
                b')' | b']' | b'}' if open.pop().is_some_and(|(close, _)| close == byte) => {
                    self.at += 1;
                    // As in `Array[int]([1])`.
                    byte == b']' && self.peek() == Some(b'(')
                }
                b',' | b':' | b'&' | b'^' | b'@' => {
                    self.at += 1;
                    true
                }
                _ => {
                    word = self.take_while(|b| b.is_ascii_alphanumeric() || b"_+-.#".contains(&b));
                    if word.is_empty() {
                        return self.refuse(at, "expected a value");
                    } else if callee.ends_with("Resource") {
                        let line = self.lines.at(at);
                        strings.push(Text { value: word.into(), line, callee, keyed: None });
                    }
                    self.take_while(|byte| byte == b' ');
                    if matches!(self.peek(), Some(b'(' | b'[')) {
                        continue;
                    }
                    false
                }
            };
            word = "";
            if open.is_empty() && !is_part {
                return Ok(self.text[start..self.at].trim_end());
            }
        }
    }

    fn string(&mut self) -> Result<Cow<'a, str>, Refusal> {
        let (start, bytes) = (self.at + 1, self.text.as_bytes());
        let (mut end, mut has_escapes) = (start, false);
        loop {
            match bytes.get(end..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
                Some(found) if bytes[end + found] == b'"' => break end += found,
                Some(found) => (end, has_escapes) = (end + found + 2, true),
                None => return self.refuse(start - 1, "a string is never closed"),
            }
        }
        self.at = end + 1;
        let written = &self.text[start..end];
        if !has_escapes {
            return Ok(written.into());
        }
        let (mut value, mut rest) = (String::with_capacity(written.len()), written.chars());
        while let Some(c) = rest.next() {
            value.extend(if c == '\\' { escaped(&mut rest) } else { Some(c) });
        }
        Ok(value.into())
    }
}
