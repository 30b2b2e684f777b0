//! What files say besides references.

use depgraph_assets::EdgeKind;

use super::{Linker, Owner, Place};
use crate::base::{Code, Problem, Severity};
use crate::scan::{Cause, Doubt, doubt};
use crate::scanner::Note;

impl Linker<'_> {
    pub(super) fn note(&mut self, place: Place, note: &Note) {
        match note {
            Note::Generates { path, line } => {
                if let Some(Owner::Asset(made)) =
                    self.index.file(path).map(|file| self.owners[file])
                {
                    self.edge(
                        Place { asset: made, line: *line, ..place },
                        place.asset,
                        EdgeKind::Source,
                    );
                }
            }
            Note::Builds { pattern, line } => self.builds(Place { line: *line, ..place }, pattern),
            Note::Kept { reason } => self.detail(place.asset).kept = Some((reason.clone(), true)),
            Note::IsStart(_) => {}
            Note::Key { rule, key, is_found } => {
                *self.keys.entry((*rule, *key)).or_default() |= is_found;
            }
            Note::MayUse { pattern, said, line } => {
                // A preset is the editor's file, but speaks of the game.
                let from =
                    Some(place.asset).filter(|_| !place.file.ends_with("export_presets.cfg"));
                self.doubt(from, pattern, Cause::at(place.file, *line, said), true);
            }
            Note::Root => _ = self.builder.asset(&self.entries[place.asset].path).root(),
            Note::Starts(line) => {
                (self.has_start, self.detail(place.asset).start_line) = (true, *line)
            }
            Note::NotLoaded(line) => self.detail(place.asset).idle_lines.push(*line),
            Note::Appends(extension) => _ = self.appended.insert(extension.clone()),
            Note::Preset(preset) => self
                .presets
                .push((self.entries[place.asset].home.folder.to_string(), (**preset).clone())),
            Note::Bundle(bundle) => self.detail(place.asset).bundle = Some(bundle.clone()),
            Note::Faulty { line, message } => {
                let place = Place { line: *line, ..place };
                self.report(place, Severity::Error, Code::Unreadable, "", message.clone());
            }
            Note::Refused(refusal) => {
                let severity = if refusal.is_fault { Severity::Error } else { Severity::Warning };
                let place = Place { line: refusal.line, ..place };
                self.report(place, severity, Code::Unreadable, "", refusal.message.clone());
                let said = "could not be read, and might use it; `depgraph check` says why";
                let cause = Cause::at(place.file, 0, said);
                self.doubt(
                    Some(place.asset),
                    &self.entries[place.asset].home.everything(),
                    cause,
                    true,
                );
            }
        }
    }

    pub(super) fn builds(&mut self, place: Place, pattern: &str) {
        let cause = Cause::at(place.file, place.line, &format!("builds a path like {pattern}"));
        self.built.entry(place.asset).or_default().push((cause, pattern.to_owned()));
    }

    /// Reports those that the config does not settle.
    pub(super) fn add_built_paths(&mut self) {
        let (config, entries) = (&self.project.config, self.entries);
        for (asset, built) in std::mem::take(&mut self.built) {
            let patterns: Vec<_> = built.iter().map(|it| doubt::pattern(&it.1)).collect();
            let (all, files) = (
                Vec::from_iter(&patterns),
                entries
                    .iter()
                    .filter(|it| it.role != crate::scanner::Role::Sidecar)
                    .map(|it| it.path.as_str()),
            );
            for ((cause, text), pattern) in built.into_iter().zip(&patterns) {
                if doubt::is_declared(config, &entries[asset].path, pattern, &all, files.clone()) {
                    continue;
                } else if !config.dismissals.iter().any(|it| it.concerns(&cause.file, cause.line)) {
                    let message = format!(
                        "a path like {text} is built at run time; declare it as a [[reference]] in depgraph.toml"
                    );
                    self.problems.push(
                        Problem::error(Code::BuiltPath, &cause.file, cause.line, &text, message)
                            .with(Severity::Warning),
                    );
                }
                self.doubt(Some(asset), &text, cause, true);
            }
        }
    }

    pub(super) fn doubt(&mut self, from: Option<usize>, pattern: &str, cause: Cause, ships: bool) {
        let from = from.map(|asset| self.entries[asset].path.clone());
        self.doubts.push(Doubt { from, pattern: doubt::pattern(pattern), cause, ships });
    }
}
