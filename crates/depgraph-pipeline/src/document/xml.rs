//! XML, through `quick-xml`. Names lose their prefixes, and only the standard entities are known.

use std::{error::Error, fmt::Display};

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};

use super::{Document, Node};
use crate::scanner::{Lines, Refusal};

impl Document<'_> {
    pub fn xml(text: &str) -> Result<Self, Refusal> {
        Self::xml_with(text, |_| true)
    }

    /// Shows each element to `keeps` as it ends, which says whether it stays in the tree.
    pub fn xml_with(text: &str, mut keeps: impl FnMut(Node) -> bool) -> Result<Self, Refusal> {
        let (mut document, mut lines) = (Self::default(), Lines::new(text));
        let mut reader = Reader::from_str(text);
        loop {
            let offset = reader.buffer_position() as usize;
            let event = reader.read_event();
            let event =
                event.map_err(|cause| refused(lines.at(reader.error_position() as usize), &cause));
            match event? {
                Event::Start(tag) => document.begin_element(&tag, offset, &mut lines)?,
                Event::Empty(tag) => {
                    document.begin_element(&tag, offset, &mut lines)?;
                    document.end_element(&mut keeps);
                }
                Event::End(_) => document.end_element(&mut keeps),
                Event::Text(text) => document.add_text(&text, offset, &mut lines),
                Event::CData(text) => document.add_text(&text, offset, &mut lines),
                Event::GeneralRef(name) => {
                    let written = format!("&{};", &*name);
                    let text = escape::unescape(&written).unwrap_or(written.as_str().into());
                    document.add_text(&text, offset, &mut lines);
                }
                Event::Eof => break,
                Event::Comment(_) | Event::Decl(_) | Event::PI(_) | Event::DocType(_) => {}
            }
        }
        match document.open.last().map(|&index| &document.entries[index].key) {
            Some(name) => {
                Err(bad(lines.at(text.trim_end().len()), format!("`<{name}>` is not closed")))
            }
            None if document.entries.is_empty() => Err(bad(1, "it has no element")),
            None => Ok(document),
        }
    }

    fn begin_element(
        &mut self,
        tag: &BytesStart,
        offset: usize,
        lines: &mut Lines,
    ) -> Result<(), Refusal> {
        let mut line = lines.at(offset);
        self.begin(tag.local_name().into_inner().to_owned().into(), line)?;
        for attribute in tag.attributes() {
            let attribute = attribute.map_err(|cause| refused(line, &cause))?;
            // The name is a slice of the tag, which starts after its `<`.
            let within = attribute.key.0.as_ptr().addr().saturating_sub(tag.as_ptr().addr());
            line = lines.at(offset + 1 + within);
            let text = attribute.normalized_value(XmlVersion::Implicit1_0);
            let text = text.map_err(|cause| refused(line, &cause))?.into_owned();
            let key = attribute.key.local_name().into_inner().to_owned();
            self.value(key.into(), Some(text.into()), line);
        }
        Ok(())
    }

    /// An element that has text takes the line where that starts.
    fn add_text(&mut self, text: &str, offset: usize, lines: &mut Lines) {
        let Some(element) = self.open.last().map(|&index| &mut self.entries[index]) else { return };
        let trimmed = text.trim_start();
        match &mut element.text {
            Some(before) => before.to_mut().push_str(text),
            None if trimmed.is_empty() => {}
            None => {
                element.line = lines.at(offset + text.len() - trimmed.len());
                element.text = Some(trimmed.to_owned().into());
            }
        }
    }

    fn end_element(&mut self, keeps: &mut impl FnMut(Node) -> bool) {
        if let Some(text) = self.open.last().and_then(|&index| self.entries[index].text.as_mut()) {
            let length = text.trim_end().len();
            text.to_mut().truncate(length);
        }
        let Some(&index) = self.open.last() else { return };
        self.end();
        if !keeps(Node { entries: &self.entries, index }) && index > 0 {
            self.entries.truncate(index);
        }
    }
}

fn bad(line: u32, cause: impl Display) -> Refusal {
    Refusal::at(line, format!("bad XML: {cause}"))
}

/// The parser's errors leave the detail to their sources.
fn refused(line: u32, error: &dyn Error) -> Refusal {
    bad(line, error.source().unwrap_or(error))
}
