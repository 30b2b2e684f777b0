//! JSON, through `serde_json`.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::{Document, MOST_DEPTH, Text, too_deep};
use crate::scanner::{Lines, Refusal};

/// Whether numbers become nodes. A map's tiles are millions of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Numbers {
    Kept,
    Dropped,
}

impl<'a> Document<'a> {
    pub fn json(text: &'a str, numbers: Numbers) -> Result<Self, Refusal> {
        let (document, lines) = (Self::default(), Lines::new(text));
        let mut reader = Reader { document, text, cursor: 0, lines, numbers };
        let mut parser = serde_json::Deserializer::from_str(text);
        let value = Value { reader: &mut reader, key: &Cow::Borrowed("") };
        value.deserialize(&mut parser).and_then(|()| parser.end()).map_err(refusal)?;
        Ok(reader.document)
    }

    /// Makes JSON of text with comments and trailing commas, and keeps every line in its place.
    pub fn plain_json(text: &str) -> String {
        let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
        let mut comma = None;
        while let Some(first) = rest.chars().next() {
            let comment = match rest.as_bytes() {
                [b'/', b'/', ..] => Some(rest.find('\n').unwrap_or(rest.len())),
                [b'/', b'*', ..] => rest[2..].find("*/").map(|end| end + 4),
                _ => None,
            };
            if let Some(length) = comment {
                plain.push(' ');
                plain.extend(rest[..length].matches('\n'));
                rest = &rest[length..];
                continue;
            }
            if !first.is_whitespace() {
                if let (Some(at), ']' | '}') = (comma, first) {
                    plain.replace_range(at..=at, " ");
                }
                comma = (first == ',').then_some(plain.len());
            }
            let length = match first {
                '"' => string_length(rest.as_bytes()),
                // A comment that is never closed, for the parser to report.
                '/' => rest.len(),
                _ => first.len_utf8(),
            };
            plain.push_str(&rest[..length]);
            rest = &rest[length..];
        }
        plain
    }
}

/// Of the string that `text` starts with, with its quotes.
fn string_length(text: &[u8]) -> usize {
    let mut at = 1;
    while let Some(skipped) = text.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        if text[at + skipped] == b'"' {
            return at + skipped + 1;
        }
        at += skipped + 2;
    }
    text.len()
}

fn refusal(error: serde_json::Error) -> Refusal {
    let line = error.line().try_into().unwrap_or(u32::MAX);
    let message = error.to_string();
    match message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause) {
        "recursion limit exceeded" => too_deep(line, MOST_DEPTH),
        cause => Refusal::at(line, format!("bad JSON at column {}: {cause}", error.column())),
    }
}

/// The parser tells no places, so a cursor follows it through the text from token to token.
struct Reader<'a> {
    document: Document<'a>,
    text: &'a str,
    cursor: usize,
    lines: Lines<'a>,
    numbers: Numbers,
}

impl<'a> Reader<'a> {
    fn pass_string(&mut self) {
        let rest = &self.text.as_bytes()[self.cursor..];
        let start = memchr::memchr(b'"', rest).unwrap_or(rest.len());
        self.cursor += start + string_length(&rest[start..]);
    }

    /// Gives the number as it is written.
    fn pass_number(&mut self) -> &'a str {
        let rest = self.text[self.cursor..].trim_start_matches(|c| !matches!(c, '-' | '0'..='9'));
        let after =
            rest.trim_start_matches(|c| matches!(c, '0'..='9' | '-' | '+' | '.' | 'e' | 'E'));
        self.cursor = self.text.len() - after.len();
        &rest[..rest.len() - after.len()]
    }

    fn add(&mut self, key: &Text<'a>, text: Text<'a>) {
        self.document.value(key.clone(), Some(text), self.lines.at(self.cursor));
    }
}

struct Value<'r, 'a> {
    reader: &'r mut Reader<'a>,
    key: &'r Text<'a>,
}

impl<'a> Value<'_, 'a> {
    fn string<E>(self, text: Text<'a>) -> Result<(), E> {
        self.reader.pass_string();
        self.reader.add(self.key, text);
        Ok(())
    }

    fn number<E>(self) -> Result<(), E> {
        if self.reader.numbers == Numbers::Kept {
            let text = self.reader.pass_number();
            self.reader.add(self.key, text.into());
        }
        Ok(())
    }
}

impl<'a> DeserializeSeed<'a> for Value<'_, 'a> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for Value<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E>(self, _: u64) -> Result<(), E> {
        self.number()
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        self.number()
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        self.number()
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<(), E> {
        self.string(text.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.string(text.to_owned().into())
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(Value { reader: self.reader, key: self.key })?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'a>>(self, mut members: A) -> Result<(), A::Error> {
        #[derive(serde::Deserialize)]
        struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

        let reader = self.reader;
        let begun = reader.document.begin(self.key.clone(), reader.lines.at(reader.cursor));
        begun.map_err(|refusal| de::Error::custom(refusal.message))?;
        while let Some(Key(key)) = members.next_key()? {
            reader.pass_string();
            members.next_value_seed(Value { reader, key: &key })?;
        }
        reader.document.end();
        Ok(())
    }
}
