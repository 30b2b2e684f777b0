//! What files say besides references.

use depgraph_assets::{EdgeKind, Pattern};

use super::{Linker, Owner, Place};
use crate::base::path::composed;
use crate::base::{Code, Severity};
use crate::scan::Doubt;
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
            Note::Kept { reason } => self.detail(place.asset).kept = Some(reason.clone()),
            Note::IsStart(_) => {}
            Note::Key { rule, key, is_found } => {
                *self.keys.entry((*rule, *key)).or_default() |= is_found;
            }
            Note::MayUse { pattern, reason } => {
                let reason = format!("{} might use it: {reason}", self.entries[place.asset].path);
                self.doubt(Some(place.asset), pattern, reason);
            }
            Note::Root => _ = self.builder.asset(&self.entries[place.asset].path).root(),
            Note::Starts => self.has_start = true,
            Note::Faulty { line, message } => {
                let place = Place { line: *line, ..place };
                self.report(place, Severity::Error, Code::Unreadable, "", message.clone());
            }
            Note::Refused(refusal) => {
                let severity = if refusal.is_fault { Severity::Error } else { Severity::Warning };
                let place = Place { line: refusal.line, ..place };
                self.report(place, severity, Code::Unreadable, "", refusal.message.clone());
                let reason = format!("{} could not be read, and might use it", place.file);
                self.doubt(Some(place.asset), &self.entries[place.asset].home.everything(), reason);
            }
        }
    }

    /// A declaration from the same file covers a built path if one lies within the other's start.
    pub(super) fn builds(&mut self, place: Place, pattern: &str) {
        let start =
            Pattern::new(&composed(pattern)).map(|it| it.prefix().to_owned()).unwrap_or_default();
        let is_declared = self.project.config.references.iter().any(|declaration| {
            let (from, to) = (&declaration.get_ref().from, declaration.get_ref().to.prefix());
            from.matches(&self.entries[place.asset].path)
                && (to.starts_with(&start) || start.starts_with(to))
        });
        if !is_declared {
            let message = format!(
                "a path like {pattern} is built at run time; declare it as a [[reference]] in depgraph.toml"
            );
            self.report(place, Severity::Warning, Code::BuiltPath, pattern, message);
            let reason = format!("{}:{} builds a path like {pattern}", place.file, place.line);
            self.doubt(Some(place.asset), pattern, reason);
        }
    }

    pub(super) fn doubt(&mut self, from: Option<usize>, pattern: &str, reason: String) {
        // What can't be read as a pattern could be anything.
        if let Ok(pattern) = Pattern::new(&composed(pattern)).or_else(|_| Pattern::new("**")) {
            let from = from.map(|asset| self.entries[asset].path.clone());
            self.doubts.push(Doubt { from, pattern, reason });
        }
    }
}
