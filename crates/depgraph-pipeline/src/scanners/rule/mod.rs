//! A studio's own formats, by the `[[scanner]]` rules of its config.

mod entry;
mod key;
mod template;

use super::checkout;
use crate::base::Error;
use crate::config::{self, Config};
use crate::document::{Document, Numbers};
use crate::scanner::{Content, Facts, File, Lines, Note, Refusal, Scanner};

use crate::config::Format;
use entry::Rule;

/// All the rules are one scanner, so that a file is parsed once however many read it.
pub(super) struct Rules {
    name: String,
    rules: Vec<Rule>,
}

impl Rules {
    pub fn new(config: &Config) -> Result<Self, Error> {
        let rules = (0..).zip(&config.scanners).map(|(number, entry)| {
            let place = || format!("{}:{}", config::FILE, config.line(entry));
            Rule::new(number, entry.get_ref()).map_err(|error| error.within(place()))
        });
        let settings: Vec<_> = config.scanners.iter().map(|entry| entry.get_ref()).collect();
        Ok(Self { name: format!("rules 1 {settings:?}"), rules: rules.collect::<Result<_, _>>()? })
    }

    fn matching(&self, file: &File) -> impl Iterator<Item = &Rule> {
        self.rules.iter().filter(|rule| rule.reads(file))
    }
}

impl Scanner for Rules {
    fn name(&self) -> &str {
        &self.name
    }

    fn reads(&self, file: &File) -> bool {
        file.path() != config::FILE && self.matching(file).next().is_some()
    }

    fn scan(&self, file: &File, content: &mut Content, facts: &mut Facts) -> Result<(), Refusal> {
        let text = content.text()?;
        checkout::fetched(text.as_bytes())?;
        let rules = self.matching(file).map(|rule| Ok((rule.format_of(file)?, rule)));
        let mut rules = rules.collect::<Result<Vec<_>, _>>()?;
        rules.sort_by_key(|&(format, _)| format);
        for alike in rules.chunk_by(|a, b| a.0 == b.0) {
            let (rules, plain) = (alike.iter().map(|&(_, rule)| rule), &mut String::new());
            let Some(document) = parse(alike[0].0, &text, plain)? else {
                rules.for_each(|rule| scan_text(rule, file, &text, facts));
                continue;
            };
            rules.for_each(|rule| scan_document(rule, file, &document, facts));
        }
        Ok(())
    }
}

/// Text has no tree. `plain` holds what the document borrows, where that is not `text`.
fn parse<'a>(
    format: Format,
    text: &'a str,
    plain: &'a mut String,
) -> Result<Option<Document<'a>>, Refusal> {
    match format {
        Format::Text => return Ok(None),
        Format::Json => Document::json(text, Numbers::Kept).map_err(|it| advised(it, text)),
        Format::Jsonc => {
            *plain = Document::plain_json(text);
            Document::json(plain, Numbers::Kept)
        }
        Format::Toml => Document::toml(text),
        Format::Yaml => Document::yaml(text),
        Format::Xml => Document::xml(text),
    }
    .map(Some)
}

fn advised(mut refusal: Refusal, json: &str) -> Refusal {
    if Document::json(&Document::plain_json(json), Numbers::Dropped).is_ok() {
        refusal.message += "; for comments and trailing commas, set `format = \"jsonc\"`";
    }
    refusal
}

fn scan_text(rule: &Rule, file: &File, text: &str, facts: &mut Facts) {
    let mut lines = Lines::new(text);
    for (offset, value) in rule.values(text) {
        refer(rule, file, value, lines.at(offset), facts);
    }
}

fn scan_document(rule: &Rule, file: &File, document: &Document, facts: &mut Facts) {
    for (key, written) in (0..).zip(&rule.keys) {
        let is_found = document.nodes().any(|node| written.matches(node));
        facts.notes.push(Note::Key { rule: rule.number, key, is_found });
    }
    for node in document.nodes() {
        let Some(text) = node.text() else { continue };
        if rule.keys.is_empty() || rule.keys.iter().any(|key| key.matches(node)) {
            for (_, value) in rule.values(text) {
                refer(rule, file, value, node.line(), facts);
            }
        }
    }
}

fn refer(rule: &Rule, file: &File, value: &str, line: u32, facts: &mut Facts) {
    let value = value.trim();
    if value.is_empty() {
        return;
    }
    let targets = rule.paths.iter().map(|path| path.target(file, value, rule.has_patterns));
    match targets.reduce(|first, next| Ok(first?.or(next?))) {
        Some(Ok(target)) if rule.is_optional => _ = facts.refer(target, rule.kind, line).optional(),
        Some(Ok(target)) => _ = facts.refer(target, rule.kind, line),
        Some(Err(error)) => facts.fault(line, error.to_string()),
        None => {}
    }
}
