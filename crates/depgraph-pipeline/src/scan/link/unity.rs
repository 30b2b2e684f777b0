//! What only a whole Unity project can tell: GUIDs of its packages, and assets with no `.meta` file.

use std::fs;
use std::path::Path;

use foldhash::HashSet;
use rayon::prelude::*;

use super::{Linker, Owner};
use crate::base::{Code, Problem, Severity, path, text::decode};
use crate::scan::home::Home;
use crate::scan::listing::Presence;
use crate::scanner::{Engine, Role};
use crate::scanners::{guids_in_meta, is_in_native_plugin};
use crate::walk;

const CACHE: &str = "Library/PackageCache";

impl Linker<'_> {
    pub(super) fn check_unity(&mut self, homes: &[Home]) {
        for home in homes.iter().filter(|home| home.engine == Engine::Unity) {
            self.resolve_in_packages(&home.folder);
        }
        let mut has_meta = vec![false; self.entries.len()];
        for (at, owner) in self.owners.iter().enumerate() {
            if let (Owner::Asset(asset), Role::Sidecar) = (owner, &self.entries[at].role) {
                has_meta[*asset] = true;
            }
        }
        for (entry, _) in self.entries.iter().zip(has_meta).filter(|it| !it.1) {
            if entry.home.engine == Engine::Unity
                && !matches!(entry.role, Role::Sidecar | Role::Aside)
                && matches!(entry.presence, Presence::OnDisk(_))
                && entry.baking.is_none()
                && entry.file().in_home().starts_with("Assets/")
                && !is_in_native_plugin(&entry.file())
            {
                let message =
                    "it has no .meta file, so each checkout gives it another GUID".to_owned();
                self.problems.push(
                    Problem::error(Code::MissingSidecar, &entry.path, 0, "", message)
                        .with(Severity::Warning),
                );
            }
        }
    }

    /// The cache is large, so it is read only if some GUID is unknown.
    fn resolve_in_packages(&mut self, home: &str) {
        let is_unknown = |it: &Problem| {
            it.code == Code::MissingReference
                && it.target.starts_with("guid:")
                && path::below(&it.file, home).is_some()
        };
        let project = self.project.folder().join(home);
        if !self.problems.iter().any(is_unknown) || !project.join(CACHE).is_dir() {
            return;
        }
        let files = walk::below(&project, CACHE).unwrap_or_default().files;
        let metas = files.par_iter().filter(|it| it.ends_with(".meta"));
        let read = |meta: &String| {
            guids_in_meta(&decode(&fs::read(project.join(meta)).unwrap_or_default()))
        };
        let known: HashSet<_> = metas.flat_map_iter(read).collect();
        self.problems.retain(|it| !(is_unknown(it) && known.contains(&it.target)));
        if has_every_package(&project) {
            for problem in self.problems.iter_mut().filter(|it| is_unknown(it)) {
                problem.severity = problem.severity.min(if self.unreported.is_empty() {
                    Severity::Error
                } else {
                    Severity::Warning
                });
                problem.message += ", and nor has any in the project's packages";
            }
        }
    }
}

fn has_every_package(project: &Path) -> bool {
    let folders = [CACHE, "Packages"].map(|it| walk::list(&project.join(it)).unwrap_or_default());
    let here: HashSet<_> =
        folders.iter().flatten().filter_map(|it| it.name.split('@').next()).collect();
    let manifest =
        crate::base::json::read::<serde_json::Value>(&project.join("Packages/manifest.json"));
    // These have no assets.
    let is_built_in = |name: &str| {
        name.starts_with("com.unity.modules.") || name.starts_with("com.unity.feature.")
    };
    manifest.is_ok_and(|it| {
        it["dependencies"]
            .as_object()
            .is_some_and(|all| all.keys().all(|name| is_built_in(name) || here.contains(&**name)))
    })
}
