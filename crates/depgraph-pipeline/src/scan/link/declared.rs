//! The roots and references that the config declares.

use depgraph_assets::EdgeKind;

use super::{Linker, Owner, Place};
use crate::base::{Code, Error, ErrorKind, Problem, Severity};
use crate::config::{FILE, Glob};
use crate::scan::index::Found;

impl Linker<'_> {
    pub(super) fn declare(&mut self) {
        let config = &self.project.config;
        config.roots.iter().for_each(|root| self.root(root.get_ref(), config.line(root), true));
        for entry in &config.packages {
            let (package, line) = (entry.get_ref().to_package(), config.line(entry));
            for root in &package.roots {
                match Glob::try_from(root.clone()) {
                    Ok(root) => self.root(&root, line, package.is_released),
                    Err(error) => {
                        _ = self.bad_root.get_or_insert(error.within(format!("{FILE}:{line}")))
                    }
                }
            }
        }
        for entry in &config.references {
            let (declaration, line) = (entry.get_ref(), config.line(entry));
            let from = self.named(&declaration.from, line, Severity::Error);
            // The first of many items may be yet to come.
            let to = self.named(&declaration.to, line, Severity::Warning);
            for asset in from {
                // The program itself is no root, but is always there.
                if matches!(self.entries[asset].role, crate::scanner::Role::Program { .. })
                    && matches!(declaration.kind, EdgeKind::Hard | EdgeKind::Soft)
                {
                    to.iter().for_each(|&to| _ = self.builder.asset(&self.entries[to].path).root());
                }
                to.iter().for_each(|&to| {
                    self.edge(Place { asset, file: FILE, line }, to, declaration.kind)
                });
            }
        }
        self.report_idle_keys();
    }

    /// A mistyped key would make files look unused. A file that could not be read may have the key.
    fn report_idle_keys(&mut self) {
        let config = &self.project.config;
        for &(rule, key) in self.keys.iter().filter(|(_, is_found)| !**is_found).map(|it| it.0) {
            let Some(entry) = config.scanners.get(rule as usize) else { continue };
            let Some(key) = entry.get_ref().keys.get(key as usize) else { continue };
            let globs = Vec::from_iter(entry.get_ref().files.iter().flat_map(|it| Glob::new(it)));
            let mut unread = self.problems.iter().filter(|it| it.code == Code::Unreadable);
            if unread.any(|it| globs.iter().any(|glob| glob.matches(&it.file))) {
                continue;
            }
            let message = format!("none of this scanner's files has the key `{key}`");
            let problem = Problem::error(Code::IdleKey, FILE, config.line(entry), key, message);
            self.problems.push(problem.with(Severity::Warning));
        }
    }

    fn root(&mut self, root: &Glob, line: u32, is_released: bool) {
        let assets = self.named(root, line, Severity::Error);
        if assets.is_empty() {
            let message = format!("{FILE}:{line}: no file matches the root {}", root.as_str());
            self.bad_root.get_or_insert(Error::new(ErrorKind::NotFound, message));
        }
        self.has_start = true;
        for asset in assets.into_iter().filter(|_| is_released) {
            self.builder.asset(&self.entries[asset].path).root();
        }
    }

    fn named(&mut self, glob: &Glob, line: u32, severity: Severity) -> Vec<usize> {
        let text = glob.as_str();
        let (assets, hint) = match self.index.find(text) {
            Found::File(file) | Found::Linked(file) => match self.owners[file] {
                Owner::Asset(asset) => return vec![asset],
                _ => (Vec::new(), String::new()),
            },
            Found::WrongCase(file) => {
                (Vec::new(), format!("; there is {}", self.entries[file].path))
            }
            _ => (
                self.assets(self.index.matching(glob.prefix(), |file| glob.matches(file))),
                String::new(),
            ),
        };
        if assets.is_empty() {
            let message = format!("no file matches {text}{hint}");
            self.problems.push(
                Problem::error(Code::MissingReference, FILE, line, text, message).with(severity),
            );
        }
        assets
    }
}
