//! Text with placeholders, such as `baked/{dir}/{stem}.tex`.

use depgraph_assets::{Pattern, Variant};

use crate::base::path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slot {
    Source,
    Dir,
    Stem,
    Ext,
    Sources,
    OutDir,
    Output,
    Outputs,
    Depfile,
    Report,
    SourceList,
}

pub(super) const SLOTS: [(&str, Slot); 11] = [
    ("source", Slot::Source),
    ("dir", Slot::Dir),
    ("stem", Slot::Stem),
    ("ext", Slot::Ext),
    ("sources", Slot::Sources),
    ("out_dir", Slot::OutDir),
    ("output", Slot::Output),
    ("outputs", Slot::Outputs),
    ("depfile", Slot::Depfile),
    ("report", Slot::Report),
    ("source_list", Slot::SourceList),
];

/// What the placeholders stand for in one step.
#[derive(Clone, Copy, Default)]
pub struct Values<'a> {
    pub sources: &'a [&'a str],
    pub outputs: &'a [&'a str],
    pub out_dir: &'a str,
    pub depfile: &'a str,
    pub report: &'a str,
    pub source_list: &'a str,
}

impl<'a> Values<'a> {
    /// Of a list, its first.
    fn get(&self, slot: Slot) -> &'a str {
        let source = self.sources.first().copied().unwrap_or_default();
        let split = || {
            let name = path::name(source);
            name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""))
        };
        match slot {
            Slot::Source | Slot::Sources => source,
            Slot::Dir => path::folder(source),
            Slot::Stem => split().0,
            Slot::Ext => split().1,
            Slot::OutDir => self.out_dir,
            Slot::Output | Slot::Outputs => self.outputs.first().copied().unwrap_or_default(),
            Slot::Depfile => self.depfile,
            Slot::Report => self.report,
            Slot::SourceList => self.source_list,
        }
    }
}

#[derive(Clone, Debug)]
enum Part {
    Text(String),
    Slot(Slot),
}

/// A variant's values are already filled in.
#[derive(Clone, Debug, Default)]
pub struct Template {
    parts: Vec<Part>,
    /// The words in braces that are no placeholder, and stayed as they were.
    pub(super) unknown: Vec<String>,
}

impl Template {
    pub(super) fn new(text: &str, variant: &Variant) -> Self {
        let (mut template, mut rest) = (Self::default(), text);
        while let Some(open) = rest.find('{') {
            template.push(&rest[..open]);
            rest = &rest[open + 1..];
            let Some((word, after)) = word(rest) else {
                template.push("{");
                continue;
            };
            let slot = SLOTS.iter().find(|slot| slot.0 == word).map(|slot| slot.1);
            let is_doubled = text[..text.len() - rest.len() - 1].ends_with('{');
            rest = after;
            match (slot, variant.get(word)) {
                (None, None) => {
                    template.push(&format!("{{{word}}}"));
                    template.unknown.push(word.to_owned());
                }
                // The outer braces of `{{stem}}` are plain text, and make the result `{stem}`.
                _ if is_doubled && after.starts_with('}') => template.push(word),
                (Some(slot), _) => template.parts.push(Part::Slot(slot)),
                (None, Some(value)) => template.push(value),
            }
        }
        template.push(rest);
        template
    }

    fn push(&mut self, more: &str) {
        match self.parts.last_mut() {
            _ if more.is_empty() => {}
            Some(Part::Text(text)) => text.push_str(more),
            _ => self.parts.push(Part::Text(more.to_owned())),
        }
    }

    pub(super) fn slots(&self) -> impl Iterator<Item = Slot> {
        self.parts.iter().filter_map(|part| match part {
            Part::Slot(slot) => Some(*slot),
            Part::Text(_) => None,
        })
    }

    /// Its text, if it is the same for every step.
    pub(super) fn constant(&self) -> Option<&str> {
        (self.slots().next().is_none()).then(|| self.start())
    }

    /// The text before the first placeholder.
    pub(super) fn start(&self) -> &str {
        if let Some(Part::Text(text)) = self.parts.first() { text } else { "" }
    }

    /// Appends it to `out`.
    fn write(&self, values: &Values, out: &mut String, put: impl Fn(&mut String, Slot, &str)) {
        // At the project's root `{dir}` is empty, and takes its slash with it.
        let mut is_at_root = false;
        for part in &self.parts {
            match part {
                Part::Text(text) if is_at_root => {
                    out.push_str(text.strip_prefix('/').unwrap_or(text));
                }
                Part::Text(text) => out.push_str(text),
                Part::Slot(slot) => put(out, *slot, values.get(*slot)),
            }
            is_at_root = matches!(part, Part::Slot(Slot::Dir)) && values.get(Slot::Dir).is_empty();
        }
    }

    /// Replaces `out` by the path that it stands for.
    pub fn path(&self, values: &Values, out: &mut String) {
        out.clear();
        self.write(values, out, |out, _, value| out.push_str(value));
        if out.split('/').any(|part| matches!(part, "" | "." | "..")) {
            *out = path::join("", out);
        }
    }

    /// As plain text.
    pub(super) fn text(&self, values: &Values) -> String {
        let mut text = String::new();
        self.write(values, &mut text, |out, _, value| out.push_str(value));
        text
    }

    /// As a pattern, in which a file's name is plain text.
    pub fn pattern(&self, values: &Values) -> String {
        let mut pattern = String::new();
        self.write(values, &mut pattern, |out, _, value| {
            out.push_str(&Pattern::escape(&path::composed(value)));
        });
        pattern
    }

    /// A pattern that matches all that any step's does.
    pub(super) fn widest(&self) -> String {
        let mut pattern = String::new();
        let values = Values { sources: &["a/a.a"], ..Values::default() };
        self.write(&values, &mut pattern, |out, _, _| out.push('*'));
        let is_deep = self.slots().any(|slot| !matches!(slot, Slot::Stem | Slot::Ext));
        match pattern.rsplit_once('/') {
            _ if !is_deep => pattern,
            Some((_, name)) => format!("{}**/{name}", self.start_folder()),
            None => "**".to_owned(),
        }
    }

    fn start_folder(&self) -> &str {
        &self.start()[..self.start().rfind('/').map_or(0, |slash| slash + 1)]
    }

    /// Appends it to `out` as arguments, each ended by a NUL: one for each file of a list.
    pub(super) fn arguments(&self, values: &Values, out: &mut String) {
        match self.slots().find(|slot| matches!(slot, Slot::Sources | Slot::Outputs)) {
            Some(Slot::Sources) => {
                let each = values.sources.chunks(1);
                each.for_each(|sources| self.argument(&Values { sources, ..*values }, out));
            }
            Some(_) => {
                let each = values.outputs.chunks(1);
                each.for_each(|outputs| self.argument(&Values { outputs, ..*values }, out));
            }
            None => self.argument(values, out),
        }
    }

    fn argument(&self, values: &Values, out: &mut String) {
        let start = out.len();
        let ends_in_dir = matches!(self.parts.last(), Some(Part::Slot(Slot::Dir)));
        self.write(values, out, |out, slot, value| {
            // A tool would take such a name for a flag, or for a file of flags.
            let is_path = !matches!(slot, Slot::Stem | Slot::Ext);
            if is_path && out.len() == start && value.starts_with(['-', '@']) {
                out.push_str("./");
            }
            out.push_str(value);
        });
        if ends_in_dir && values.get(Slot::Dir).is_empty() {
            out.push('.');
        }
        out.push('\0');
    }
}

/// The name that `text` starts with, if a closing brace follows, and what comes after that.
fn word(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-'))?;
    Some((&text[..end], text[end..].strip_prefix('}')?)).filter(|_| end > 0)
}
