//! Scenes and resources as text: `.tscn` and `.tres`.

use depgraph_assets::EdgeKind;
use foldhash::HashSet;

use super::syntax::{self, Entry, Place, Text};
use super::{code, paths, shader};
use crate::scanner::{Facts, File, Refusal};
use crate::scanners::checkout;

pub(super) fn scan(file: &File, text: &str, facts: &mut Facts) -> Result<(), Refusal> {
    if text.trim().is_empty() {
        facts.fault(0, "it is empty");
        return Ok(());
    }
    let mut reader = Reader { file, facts, header: None, external: None, ids: HashSet::default() };
    let parsed = syntax::parse(text, |entry| reader.read(entry));
    reader.end_external();
    match reader.header {
        Some("gd_scene" | "gd_resource") => parsed,
        _ if text.contains('\0') => Err(Refusal::opaque("it is in an unknown binary form")),
        _ => checkout::merged(text)
            .and(Err(Refusal::at(1, "expected `[gd_scene]` or `[gd_resource]` first"))),
    }
}

struct Reader<'r, 'a> {
    file: &'r File<'r>,
    facts: &'r mut Facts,
    /// The first entry's section.
    header: Option<&'a str>,
    external: Option<External>,
    /// What `ExtResource` and `SubResource` may name so far; `true` for the first.
    ids: HashSet<(bool, String)>,
}

/// The `[ext_resource]` tag that is being read.
struct External {
    line: u32,
    uid: Option<String>,
    path: Option<String>,
}

impl<'a> Reader<'_, 'a> {
    fn read(&mut self, entry: &Entry<'a>) {
        self.header.get_or_insert(entry.section);
        match entry.place {
            Place::Tag => {
                self.end_external();
                let external = External { line: entry.line, uid: None, path: None };
                self.external = (entry.section == "ext_resource").then_some(external);
            }
            Place::Attribute => self.attribute(entry),
            Place::Property => entry.strings.iter().for_each(|text| self.string(entry.key, text)),
        }
    }

    fn attribute(&mut self, entry: &Entry) {
        let value = entry.first().unwrap_or(entry.value);
        match (entry.section, entry.key, &mut self.external) {
            ("gd_scene" | "gd_resource", "uid", _) if paths::is_uid(value) => {
                self.facts.define(value, entry.line);
            }
            ("ext_resource" | "sub_resource", "id", external) => {
                self.ids.insert((external.is_some(), value.to_owned()));
            }
            (_, "uid", Some(external)) => external.uid = Some(value.to_owned()),
            (_, "path", Some(external)) => external.path = Some(value.to_owned()),
            ("node", "instance_placeholder", _) => {
                self.facts.refer(paths::target(self.file, value), EdgeKind::Soft, entry.line);
            }
            ("node", "instance", _) | ("connection", "binds", _) => {
                entry.strings.iter().for_each(|text| self.string(entry.key, text));
            }
            _ => {}
        }
    }

    fn end_external(&mut self) {
        let Some(External { line, uid, path }) = self.external.take() else { return };
        match path.as_ref().filter(|path| !path.is_empty()).or(uid.as_ref()) {
            Some(path) => {
                let target = paths::uid_or_path(self.file, uid.as_deref(), path);
                self.facts.refer(target, EdgeKind::Hard, line);
            }
            None => self.facts.fault(line, "`[ext_resource]` has no path"),
        }
    }

    fn string(&mut self, key: &str, text: &Text) {
        let Text { value, line, callee, .. } = text;
        match *callee {
            "ExtResource" | "SubResource" => {
                if !self.ids.contains(&(*callee == "ExtResource", value.to_string())) {
                    self.facts.fault(*line, format!("{callee}({value}) is not declared above"));
                }
            }
            "Resource" => {
                self.facts.refer(paths::target(self.file, value), EdgeKind::Hard, *line);
            }
            "NodePath" => {}
            _ => property(self.file, key, value, *line, self.facts),
        }
    }
}

/// A string in a property's value, which starts on `line`.
pub(super) fn property(file: &File, key: &str, value: &str, line: u32, facts: &mut Facts) {
    match key {
        "script/source" => code::inline_gdscript(file, value, line, facts),
        "code" if value.contains("#include") => shader::includes(file, value, line, facts),
        "metadata/_custom_type_script" if paths::has_scheme(value) => {
            facts.refer(paths::target(file, value), EdgeKind::Editor, line).optional();
        }
        // Labels, and where a file dialog or the editor last was.
        "resource_name" | "resource_path" | "current_dir" | "current_path" | "current_file"
        | "editor_description" | "load_path" => {}
        "text" | "tooltip_text" | "placeholder_text" if !value.contains('[') => {}
        _ => paths::mention(file, value, line, facts),
    }
}
