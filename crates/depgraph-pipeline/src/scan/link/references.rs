//! Finding what one reference names, or saying why it names nothing.

use depgraph_assets::EdgeKind;

use super::names::Holders;
use super::{Linker, Owner, Place};
use crate::base::path::pattern_below as below;
use crate::base::{Code, Severity};
use crate::scan::index::Found;
use crate::scanner::{Choice, Missing, Reference, Target};

/// Why no choice of a target was simply there. A later one is the more telling.
enum Miss<'a> {
    Unknown,
    Outside(&'a str),
    /// Only a sidecar is left of what had the name.
    Gone(&'a str),
    Folder(String),
    WrongCase(&'a str, usize),
}

impl Miss<'_> {
    fn rank(&self) -> u8 {
        match self {
            Self::Unknown => 0,
            Self::Outside(_) => 1,
            Self::Gone(_) => 2,
            Self::Folder(_) => 3,
            Self::WrongCase(..) => 4,
        }
    }
}

impl<'a> Linker<'a> {
    pub(super) fn refer(&mut self, place: Place<'a>, reference: &'a Reference) {
        let targets = self.resolve(place, &reference.target, reference);
        if let Some((original, variant)) = reference.variant_of.as_deref() {
            let variant = variant.parse().unwrap_or_default();
            for id in self.resolve(place, original, reference) {
                for &to in &targets {
                    if variant == depgraph_assets::Variant::new() {
                        self.edge(Place { asset: id, ..place }, to, EdgeKind::Soft);
                    } else {
                        self.variant(Place { asset: id, ..place }, &variant, to);
                    }
                }
            }
            return;
        }
        let holders = match &reference.target.first {
            Choice::Name(name) => self.holders(place, name),
            _ => None,
        };
        let kind = match holders.map_or(reference.kind, |holders| holders.kind(reference.kind)) {
            // With no variant named, it can only be said to ship.
            EdgeKind::Variant => EdgeKind::Soft,
            kind => kind,
        };
        for to in targets.into_iter().filter(|_| !reference.is_only_checked) {
            self.edge(place, to, kind);
            if matches!(kind, EdgeKind::Hard | EdgeKind::Inline) && !reference.may_cycle {
                self.strict.push((place.asset, to));
            }
        }
    }

    fn holders(&self, place: Place, name: &'a str) -> Option<&Holders> {
        self.names.get(&self.entries[place.asset].home, name)
    }

    fn resolve(
        &mut self,
        place: Place<'a>,
        target: &'a Target,
        reference: &Reference,
    ) -> Vec<usize> {
        let mut miss = Miss::Unknown;
        for choice in target.choices() {
            let found = self.try_choice(place, choice);
            self.is_direct &= found.is_ok() && matches!(choice, Choice::Path(_));
            match found {
                Ok(assets) => return assets,
                Err(other) if other.rank() > miss.rank() => miss = other,
                Err(_) => {}
            }
        }
        self.explain(place, target, reference, miss)
    }

    fn try_choice(&mut self, place: Place<'a>, choice: &'a Choice) -> Result<Vec<usize>, Miss<'a>> {
        let files = match choice {
            Choice::Path(path) => match self.index.find(path) {
                Found::File(file) => vec![file],
                Found::Linked(file) => {
                    self.detail(file).aliases.push(path.clone());
                    self.is_direct = false;
                    vec![file]
                }
                Found::WrongCase(file) => return Err(Miss::WrongCase(path, file)),
                Found::Folder(folder) => return Err(Miss::Folder(folder)),
                Found::Outside => return Err(Miss::Outside(path)),
                Found::Nothing(_) => Vec::new(),
            },
            Choice::Name(name) => {
                self.holders(place, name).into_iter().flat_map(Holders::files).collect()
            }
            Choice::Pattern(pattern) => self.index.pattern(pattern),
            Choice::Regex(pair) => self.index.regex(&pair.0, &pair.1),
            Choice::Ending(ending) => match self.index.ending(ending) {
                none if none.is_empty() => match self.index.ending_in_any_case(ending).first() {
                    Some(&file) => return Err(Miss::WrongCase(ending, file)),
                    None => none,
                },
                files => files,
            },
        };
        let (mut assets, mut miss) = (Vec::with_capacity(files.len()), Some(Miss::Unknown));
        for file in files {
            match self.owners[file] {
                Owner::Asset(asset) => assets.push(asset),
                Owner::Folder(folder) => {
                    assets.extend(self.assets(self.index.pattern(&below(folder))))
                }
                Owner::Gone(path) => {
                    miss = miss.map(|_| Miss::Gone(path));
                    continue;
                }
            }
            miss = None;
        }
        miss.map_or(Ok(assets), Err)
    }

    fn explain(
        &mut self,
        place: Place,
        target: &Target,
        reference: &Reference,
        miss: Miss,
    ) -> Vec<usize> {
        let is_optional = reference.missing == Missing::Fine;
        let severity =
            if reference.missing == Missing::Error { Severity::Error } else { Severity::Warning };
        match miss {
            Miss::WrongCase(written, file) => {
                let real = &self.entries[file].path;
                let message = format!("{written} is named, but the file is {real}");
                self.report(place, severity, Code::WrongCase, written, message);
                if let Owner::Asset(asset) = self.owners[file] {
                    return vec![asset];
                }
            }
            Miss::Folder(folder) if reference.kind == EdgeKind::Soft => {
                self.builds(place, &below(&folder))
            }
            _ if is_optional => {}
            Miss::Folder(folder) => {
                let message =
                    format!("{} is a folder", if folder.is_empty() { "." } else { &folder });
                self.report(place, severity, Code::MissingReference, &folder, message);
            }
            Miss::Outside(path) => {
                let message = format!("{path} is outside the project, and is never packaged");
                self.report(place, severity, Code::OutsideProject, path, message);
            }
            Miss::Gone(path) => {
                let message = format!("{path} is missing, and only its sidecar is left");
                self.report(place, Severity::Error, Code::MissingReference, path, message);
            }
            Miss::Unknown => {
                let path = target.choices().find(|choice| matches!(choice, Choice::Path(_)));
                let (name, message) = match path.unwrap_or(&target.first) {
                    Choice::Path(path) | Choice::Ending(path) => {
                        (path, format!("{path} is missing"))
                    }
                    Choice::Name(name) => (name, format!("no file here has the id {name}")),
                    Choice::Regex(pair) => (&pair.1, format!("no file matches {}", pair.1)),
                    Choice::Pattern(pattern) => (pattern, format!("no file matches {pattern}")),
                };
                let message = message
                    + if name.contains('\u{fffd}') {
                        "; the file that names it is not UTF-8"
                    } else {
                        ""
                    };
                let severity = severity.max(self.when_missing());
                self.report(place, severity, Code::MissingReference, name, message);
            }
        }
        Vec::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    use crate::scanner::{Content, Facts, File, Refusal, Scanner};

    /// Says what no format's scanner does, but a row of the cache can.
    struct Recast([EdgeKind; 2]);

    impl Scanner for Recast {
        fn name(&self) -> &str {
            "recast"
        }

        fn reads(&self, _: &File) -> bool {
            true
        }

        fn scan(&self, file: &File, _: &mut Content, facts: &mut Facts) -> Result<(), Refusal> {
            let [written, meant] = self.0;
            if file.has_extension(&["from"]) {
                facts.refer(Target::name("name"), written, 1);
            } else {
                facts.define_recast("name".into(), 1, written, meant);
            }
            Ok(())
        }
    }

    #[test]
    fn a_recast_to_a_variant_with_no_name_is_soft() {
        let folder = tempfile::tempdir().unwrap();
        for file in ["a.from", "b.to"] {
            std::fs::write(folder.path().join(file), "").unwrap();
        }
        for written in EdgeKind::ALL.iter().copied() {
            let mut project = crate::scan::Workspace::open(folder.path()).unwrap();
            project.scanners.insert(0, Box::new(Recast([written, EdgeKind::Variant])));
            let scan = crate::scan::Sources::read(&project, false, &()).unwrap().link().unwrap();
            let kinds: Vec<_> = scan.database().edges().map(|edge| edge.kind()).collect();
            assert_eq!(kinds, [EdgeKind::Soft], "written as {written:?}");
        }
    }
}
