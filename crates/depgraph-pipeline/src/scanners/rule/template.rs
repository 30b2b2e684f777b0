//! From a value in a file to the path that it means.

use depgraph_assets::Pattern;

use crate::base::{Error, path};
use crate::scanner::{File, Target};

/// Such as `items/{value}.json`. It starts from the project's folder, or with `{dir}/` from the
/// file's.
pub(super) struct Template {
    text: String,
    is_beside: bool,
}

impl Template {
    pub fn new(written: &str) -> Result<Self, Error> {
        let beside = written.strip_prefix("{dir}").and_then(|rest| rest.strip_prefix(['/', '\\']));
        let text = beside.unwrap_or(written);
        let names = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        // Braces with a comma are a pattern's.
        let mut unknown =
            names.filter(|name| !name.contains(',') && !matches!(*name, "value" | "stem"));
        if let Some(name) = unknown.next() {
            let known = "`{value}`, `{stem}`, and `{dir}/` at its start";
            return Err(Error::invalid(format!(
                "`{written}` has `{{{name}}}`; a path takes {known}"
            )));
        }
        if !text.contains("{value}") {
            return Err(Error::invalid(format!("the path `{written}` has no `{{value}}`")));
        }
        Ok(Self { text: text.to_owned(), is_beside: beside.is_some() })
    }

    pub fn target(&self, file: &File, value: &str, has_patterns: bool) -> Result<Target, Error> {
        let stem = file.name().rsplit_once('.').map_or(file.name(), |(stem, _)| stem);
        let pieces: Vec<_> =
            self.text.split("{value}").map(|p| p.replace("{stem}", stem)).collect();
        let written = pieces.join(value);
        let folder = if self.is_beside { path::folder(file.path()) } else { "" };
        let whole = path::join(folder, &written);
        if !has_patterns || !written.contains(['*', '?', '[', '{']) || path::is_outside(&whole) {
            return Ok(Target::path(whole));
        }
        // The file's own folder is no pattern, whatever its name.
        let shared = folder.split('/').zip(whole.split('/')).take_while(|(a, b)| a == b);
        let length = shared.map(|(part, _)| part.len() + 1).sum::<usize>().min(whole.len());
        let (plain, rest) = whole.split_at(length);
        Ok(Target::pattern(Pattern::new(&(Pattern::escape(plain) + rest))?.as_str()))
    }
}
