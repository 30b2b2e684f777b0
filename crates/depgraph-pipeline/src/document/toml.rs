//! TOML, through `toml`.

use ::toml::Spanned;
use ::toml::de::{DeTable, DeValue};

use super::{Document, Text, too_deep};
use crate::scanner::{Lines, Refusal};

/// The parser's own limit.
const MOST_DEPTH: usize = 80;

impl<'a> Document<'a> {
    pub fn toml(text: &'a str) -> Result<Self, Refusal> {
        let (mut document, mut lines) = (Self::default(), Lines::new(text));
        let table = DeTable::parse(text).map_err(|error| {
            let line = error.span().map_or(0, |span| lines.at(span.start));
            match error.message().trim_end() {
                cause if cause.contains("recursion") => too_deep(line, MOST_DEPTH),
                cause => Refusal::at(line, format!("bad TOML: {cause}")),
            }
        })?;
        let top = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
        document.add_toml(&"".into(), top, &mut lines)?;
        Ok(document)
    }

    /// The parser's own limit on nesting bounds this recursion.
    fn add_toml(
        &mut self,
        key: &Text<'a>,
        value: Spanned<DeValue<'a>>,
        lines: &mut Lines,
    ) -> Result<(), Refusal> {
        let line = lines.at(value.span().start);
        match value.into_inner() {
            DeValue::String(text) => self.value(key.clone(), Some(text), line),
            DeValue::Integer(number) => {
                self.value(key.clone(), Some(number.to_string().into()), line);
            }
            DeValue::Array(items) => {
                items.into_iter().try_for_each(|item| self.add_toml(key, item, lines))?;
            }
            DeValue::Table(table) => {
                let mut members: Vec<_> = table.into_iter().collect();
                members.sort_by_key(|(key, _)| key.span().start);
                self.begin(key.clone(), line)?;
                for (key, value) in members {
                    self.add_toml(key.get_ref(), value, lines)?;
                }
                self.end();
            }
            DeValue::Float(_) | DeValue::Boolean(_) | DeValue::Datetime(_) => {}
        }
        Ok(())
    }
}
