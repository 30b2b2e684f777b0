//! YAML, through `saphyr-parser`. An alias is a copy of what it names, at the lines of that.

use std::ops::Range;

use foldhash::HashMap;
use saphyr_parser::{Event, Parser, ScalarStyle};

use super::{Document, MOST_DEPTH, Text, too_deep};
use crate::scanner::{Lines, Refusal};

/// A few lines of aliases can stand for more than any memory holds.
const MOST_COPIED_BYTES: usize = 256 << 20;

#[derive(Default)]
struct Reader<'a> {
    document: Document<'a>,
    open: Vec<Collection<'a>>,
    anchors: HashMap<usize, Range<usize>>,
    copied_bytes: usize,
}

struct Collection<'a> {
    is_list: bool,
    /// That of the next value. A table has none while it waits for one.
    key: Option<Text<'a>>,
    anchor: usize,
    start: usize,
}

impl<'a> Document<'a> {
    pub fn yaml(text: &'a str) -> Result<Self, Refusal> {
        // The parser puts the end of the text on a line of its own.
        let last = Lines::new(text).at(text.len());
        let number = |line: usize| line.try_into().unwrap_or(last).min(last);
        let mut reader = Reader::default();
        for event in Parser::new_from_str(text) {
            let (event, span) = event.map_err(|error| {
                let line = number(error.marker().line());
                match error.info() {
                    "recursion limit exceeded" => too_deep(line, MOST_DEPTH),
                    cause => Refusal::at(line, format!("bad YAML: {cause}")),
                }
            })?;
            reader.take(event, number(span.start.line()))?;
        }
        Ok(reader.document)
    }
}

impl<'a> Reader<'a> {
    fn take(&mut self, event: Event<'a>, line: u32) -> Result<(), Refusal> {
        match event {
            Event::Scalar(text, style, anchor, _) => self.scalar(text, style, anchor, line),
            Event::Alias(anchor) => self.alias(anchor, line)?,
            Event::SequenceStart(anchor, _) => self.begin(true, anchor, line)?,
            Event::MappingStart(anchor, _) => self.begin(false, anchor, line)?,
            Event::SequenceEnd | Event::MappingEnd => self.end(),
            _ => {}
        }
        Ok(())
    }

    /// The key of the value that comes now; or none if a key comes, which is then `name`.
    fn key_or_set(&mut self, name: &Text<'a>) -> Option<Text<'a>> {
        match self.open.last_mut() {
            None => Some("".into()),
            Some(list) if list.is_list => list.key.clone(),
            Some(table) if table.key.is_some() => table.key.take(),
            Some(table) => table.key.replace(name.clone()),
        }
    }

    fn scalar(&mut self, text: Text<'a>, style: ScalarStyle, anchor: usize, line: u32) {
        let Some(key) = self.key_or_set(&text) else { return };
        let is_word = ["~", "null", "true", "false"].iter().any(|w| w.eq_ignore_ascii_case(&text));
        let start = self.document.entries.len();
        if !(is_word && style == ScalarStyle::Plain) {
            self.document.value(key, Some(text), line);
        }
        self.name(anchor, start);
    }

    fn begin(&mut self, is_list: bool, anchor: usize, line: u32) -> Result<(), Refusal> {
        if self.open.len() == MOST_DEPTH {
            return Err(too_deep(line, MOST_DEPTH));
        }
        let key = self.key_or_set(&"".into()).unwrap_or_default();
        let start = self.document.entries.len();
        self.open.push(Collection { is_list, key: is_list.then(|| key.clone()), anchor, start });
        if is_list { Ok(()) } else { self.document.begin(key, line) }
    }

    fn end(&mut self) {
        let Some(collection) = self.open.pop() else { return };
        if !collection.is_list {
            self.document.end();
        }
        self.name(collection.anchor, collection.start);
    }

    fn name(&mut self, anchor: usize, start: usize) {
        if anchor != 0 {
            self.anchors.insert(anchor, start..self.document.entries.len());
        }
    }

    fn alias(&mut self, anchor: usize, line: u32) -> Result<(), Refusal> {
        let Some(key) = self.key_or_set(&"".into()) else { return Ok(()) };
        let named = self.anchors.get(&anchor).cloned().unwrap_or_default();
        let Document { entries, open } = &mut self.document;
        let shift = entries.len() - named.start;
        for index in named.clone() {
            let mut copy = entries[index].clone();
            copy.end += shift;
            match copy.parent {
                Some(parent) if named.contains(&parent) => copy.parent = Some(parent + shift),
                _ => (copy.key, copy.parent) = (key.clone(), open.last().copied()),
            }
            self.copied_bytes +=
                size_of_val(&copy) + copy.key.len() + copy.text.as_ref().map_or(0, |t| t.len());
            if self.copied_bytes > MOST_COPIED_BYTES {
                return Err(Refusal::at(
                    line,
                    "its aliases stand for more than the limit, 256 MiB",
                ));
            }
            entries.push(copy);
        }
        Ok(())
    }
}
