//! One `[[scanner]]` of the config, checked.

use depgraph_assets::EdgeKind;
use regex::{Regex, RegexBuilder};

use super::key::Key;
use super::template::Template;
use crate::base::{Error, path};
use crate::config::{Format, Glob, ScannerEntry};
use crate::scanner::{File, Refusal};
use crate::scanners::is_paperwork;

/// A rule that makes sense.
pub(super) struct Rule {
    /// Its place in the config's list.
    pub number: u32,
    format: Option<Format>,
    regex: Option<Regex>,
    files: Vec<Glob>,
    pub keys: Vec<Key>,
    pub paths: Vec<Template>,
    pub kind: EdgeKind,
    pub has_patterns: bool,
    pub is_optional: bool,
}

impl Rule {
    pub fn new(number: u32, written: &ScannerEntry) -> Result<Self, Error> {
        if written.keys.is_empty() && written.regex.is_none() {
            return Err(Error::invalid("a scanner needs `keys`, a `regex` or both"));
        }
        if written.format == Some(Format::Text) && !written.keys.is_empty() {
            return Err(Error::invalid("text has no `keys`; use a `regex`, or another `format`"));
        }
        Ok(Self {
            number,
            format: written.format.or(written.keys.is_empty().then_some(Format::Text)),
            regex: written.regex.as_deref().map(regex).transpose()?,
            files: written.files.iter().cloned().map(Glob::try_from).collect::<Result<_, _>>()?,
            keys: written.keys.iter().map(|key| Key::new(key)).collect::<Result<_, _>>()?,
            paths: written.path.iter().map(|path| Template::new(path)).collect::<Result<_, _>>()?,
            kind: written.kind,
            has_patterns: written.patterns,
            is_optional: written.optional,
        })
    }

    /// A folder's READMEs and sidecars are not in its format, so only their extension asks for them.
    pub fn reads(&self, file: &File) -> bool {
        self.files.iter().filter(|glob| glob.matches(file.path())).any(|glob| {
            let is_stray =
                file.has_extension(&["meta", "import", "uid"]) || is_paperwork(file.path());
            let extension = path::extension(file.path());
            !is_stray
                || (!extension.is_empty() && path::extension(glob.as_str()).contains(extension))
        })
    }

    pub fn format_of(&self, file: &File) -> Result<Format, Refusal> {
        let by_extension = [
            ("json", Format::Json),
            ("jsonc", Format::Jsonc),
            ("toml", Format::Toml),
            ("yaml", Format::Yaml),
            ("yml", Format::Yaml),
            ("xml", Format::Xml),
        ];
        let named =
            by_extension.into_iter().find(|(extension, _)| file.has_extension(&[extension]));
        self.format.or(named.map(|(_, format)| format)).ok_or_else(|| {
            Refusal::at(0, "its extension names no format; give its [[scanner]] a `format`")
        })
    }

    /// The values in a text, with their offsets: the first group that takes part in each match of
    /// the regex, or the whole match if there are no groups. With no regex it is the whole text.
    pub fn values<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
        let matches = self.regex.iter().flat_map(|regex| regex.captures_iter(text));
        let found = matches.filter_map(|groups| {
            groups.iter().skip(usize::from(groups.len() > 1)).flatten().next()
        });
        let whole = self.regex.is_none().then_some((0, text));
        found.map(|found| (found.start(), found.as_str())).chain(whole)
    }
}

fn regex(text: &str) -> Result<Regex, Error> {
    RegexBuilder::new(text).multi_line(true).crlf(true).build().map_err(|error| {
        // The lines before the last draw the expression.
        let drawn = error.to_string();
        let cause = drawn.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Error::invalid(format!("bad regex `{text}`: {cause}"))
    })
}
