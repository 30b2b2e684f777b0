//! Planning packages, writing them, and checking a build against them.

mod folder;
mod unsure;
mod verify;
mod write;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use depgraph_assets::{Database, Package, Plan, Planned, Variant};
use rayon::prelude::*;

use super::check::Bans;
use crate::base::{Code, Error, ErrorKind, Problem, Progress, Severity, json};
use crate::config::{Glob, PackageEntry};
use crate::scan::{Product, Scan, require_baked};
use crate::scanners::checkout;
pub use verify::Verdict;
pub use write::Format;

/// The one package of a project that lists none.
const DEFAULT: &str = "game";

/// In a package, its own database.
const DATABASE: &str = "depgraph.assets";

/// A project's packages, and what is wrong with them.
#[non_exhaustive]
pub struct Packing<'a> {
    /// Which files go where.
    pub plan: Plan<'a>,
    /// Forbidden content. Nothing is written while there is any.
    pub problems: Vec<Problem>,
    /// Whether each package is written with its own database, `depgraph.assets`, for a game to mount.
    pub has_databases: bool,
    pub(crate) scan: &'a Scan<'a>,
    /// By package: its variant, and its roots as they were written.
    choices: BTreeMap<String, (Variant, Vec<Glob>)>,
    additions: unsure::Additions<'a>,
}

/// Reads a JSON list of `{"name", "roots"}`, with optional `"requires"`, `"variant"` and
/// `"released"`.
pub fn read_packages(path: impl AsRef<Path>) -> Result<Vec<Package>, Error> {
    let entries: Vec<PackageEntry> = json::read(path.as_ref())?;
    if entries.is_empty() {
        return Err(Error::invalid("it lists no package").within(path.as_ref().display()));
    }
    Ok(entries.iter().map(PackageEntry::to_package).collect())
}

impl Scan<'_> {
    /// Plans packages whose roots are as [`select`](Self::select) takes them. With none given,
    /// there is one, named `game`, for the project's [`roots`](Self::roots). `added_roots` go to
    /// the first, and `variant` holds for every key that a package leaves open. Each also gets what
    /// it may need, which takes reading every text file that it holds.
    pub fn plan(
        &self,
        packages: &[Package],
        added_roots: &[String],
        variant: &Variant,
    ) -> Result<Packing<'_>, Error> {
        self.plan_with(packages, added_roots, variant, true)
    }

    /// The packages as the engine's own [exporter](Self::exports) fills them.
    pub fn plan_exports(&self) -> Result<Packing<'_>, Error> {
        let exports = self.exports();
        if exports.is_empty() {
            return Err(Error::new(
                ErrorKind::NotFound,
                "the project has no export preset, bundle or Addressables group",
            ));
        }
        let packages = exports.iter().map(|it| {
            it.roots.iter().fold(Package::new(&it.name), |all, root| all.root(root.id()))
        });
        let mut packing = self.plan_with(&Vec::from_iter(packages), &[], &Variant::new(), false)?;
        for (package, export) in packing.plan.packages.iter_mut().zip(exports) {
            package.files = export.files.into_iter().filter(|it| it.file().is_some()).collect();
        }
        Ok(packing)
    }

    pub(super) fn plan_with(
        &self,
        packages: &[Package],
        added_roots: &[String],
        variant: &Variant,
        has_unsure: bool,
    ) -> Result<Packing<'_>, Error> {
        let mut packages = packages.to_vec();
        if let Some(first) = packages.first_mut() {
            first.roots.extend_from_slice(added_roots);
        }
        let globs = |roots: &[String]| {
            Vec::from_iter(roots.iter().flat_map(|it| Glob::new(&self.project.in_project(it))))
        };
        let mut written: Vec<_> = packages.iter().map(|it| globs(&it.roots)).collect();
        for package in &mut packages {
            let roots =
                package.roots.iter().map(|root| self.select(root)).collect::<Result<Vec<_>, _>>();
            // A root may be an id that a step has yet to report.
            let roots = roots.or_else(|error| {
                require_baked(self.open_steps(variant))?;
                Err(error.within(format!("package `{}`", package.name)))
            })?;
            package.roots = roots.concat().iter().map(|asset| asset.id().to_owned()).collect();
        }
        if packages.is_empty() {
            let roots = self
                .roots(added_roots)
                .or_else(|error| require_baked(self.open_steps(variant)).and(Err(error)))?;
            written.push(
                self.project
                    .config
                    .roots
                    .iter()
                    .map(|it| it.get_ref().clone())
                    .chain(globs(added_roots))
                    .collect(),
            );
            packages
                .push(roots.iter().fold(Package::new(DEFAULT), |all, root| all.root(root.id())));
        }
        for package in &mut packages {
            let own = std::mem::take(&mut package.variant);
            package.variant =
                own.iter().try_fold(variant.clone(), |all, (key, value)| all.with(key, value))?;
            self.check_variant(&package.variant)?;
        }
        let (mut plan, bans) = (self.database.plan(&packages)?, Bans::new(self, &packages));
        let mut additions = unsure::Additions::default();
        if has_unsure {
            additions = unsure::add(self, &mut packages, &plan, &bans);
            plan = self.database.plan(&packages)?;
        }
        let choices = packages
            .iter()
            .zip(written)
            .map(|(it, roots)| (it.name.clone(), (it.variant.clone(), roots)))
            .collect();
        Ok(Packing {
            problems: self.forbidden(&bans, &plan),
            plan,
            has_databases: false,
            scan: self,
            choices,
            additions,
        })
    }

    /// The keys of the steps that these packages and those that they require are known to need.
    pub(crate) fn steps_for(
        &self,
        names: &[String],
        variant: &Variant,
    ) -> Result<Vec<String>, Error> {
        let (mut names, packages) = (names.to_vec(), self.project.packages());
        for next in 0.. {
            let Some(name) = names.get(next) else { break };
            match packages.iter().find(|it| it.name == *name) {
                Some(package) => names.extend(Vec::from_iter(
                    package.requires.iter().filter(|it| !names.contains(it)).cloned(),
                )),
                None if packages.is_empty() && name == DEFAULT => {}
                None => {
                    return Err(Error::new(
                        ErrorKind::NotFound,
                        format!("there is no package `{name}`"),
                    ));
                }
            }
        }
        let packages: Vec<_> = packages.into_iter().filter(|it| names.contains(&it.name)).collect();
        let steps: Vec<&Product> = match self.plan(&packages, &[], variant) {
            Err(error) if error.kind() == ErrorKind::Unbaked => self.open_steps(variant).collect(),
            packing => {
                let packing = packing?;
                let is_withheld = |step: &&Product| {
                    step.assets.iter().any(|id| {
                        packing.additions.withheld.contains(&**id) && !self.project.forbids(id)
                    })
                };
                self.products
                    .iter()
                    .filter(|it| crate::scan::suits(&it.variant, variant))
                    .filter(is_withheld)
                    .chain(packing.needed_steps(true))
                    .collect()
            }
        };
        Ok(steps.iter().map(|step| step.key.clone()).collect())
    }
}

impl<'a> Packing<'a> {
    /// Why an asset ships, if that is only because something may need it.
    pub fn unsure(&self, id: &str) -> Option<&str> {
        self.additions.unsure.get(id).map(String::as_str)
    }

    /// Warnings of what may be needed, and is left out as it is forbidden, unreleased or not baked.
    pub fn withheld(&self) -> impl Iterator<Item = &Problem> {
        self.additions.warnings.iter()
    }

    /// Fails if a released package, or with `with_unreleased` any, needs a step that is out of date.
    pub fn require_baked(&self, with_unreleased: bool) -> Result<(), Error> {
        require_baked(self.needed_steps(with_unreleased))
    }

    fn needed_steps(&self, with_unreleased: bool) -> Vec<&'a Product> {
        let packages = self.plan.packages.iter().filter(|it| it.is_released || with_unreleased);
        let needed = packages.filter_map(|package| {
            let (reach, (variant, roots)) =
                (package.reach.as_ref()?, self.choices.get(&package.name)?);
            Some(self.scan.needed_steps(variant, roots, |asset| reach.why(asset).is_some()))
        });
        needed.flatten().collect()
    }

    /// The problems that may leave a released package without a file that it needs: those of the
    /// files that it reaches, files that an importer has yet to generate, Git LFS pointers, and what is
    /// [withheld](Self::withheld).
    pub fn gaps(&self) -> Vec<Problem> {
        let Scan { database, problems, details, .. } = self.scan;
        let reaches = || self.plan.packages.iter().filter_map(|package| package.reach.as_ref());
        let reached = |id: &str| {
            let asset = database.get(id)?;
            reaches().find_map(|reach| reach.why(asset))
        };
        let is_gap = |problem: &&Problem| {
            !matches!(problem.code, Code::DuplicateId | Code::OrphanSidecar | Code::MissingSidecar)
                && self.scan.find(&problem.file).is_ok_and(|asset| reached(asset.id()).is_some())
        };
        let mut gaps: Vec<_> = problems.iter().filter(is_gap).cloned().collect();
        // The game may well do without a file that is unsure.
        let is_unsure =
            |file: &str| self.scan.find(file).is_ok_and(|it| self.unsure(it.id()).is_some());
        gaps.iter_mut()
            .filter(|it| is_unsure(&it.file))
            .for_each(|it| it.severity = Severity::Warning);
        let pointers = self.pointers();
        gaps.retain(|gap| !pointers.iter().any(|it| it.file == gap.file));
        gaps.extend(pointers.into_iter().chain(self.withheld().cloned()));
        for id in details.iter().filter(|(_, detail)| detail.is_absent).map(|(id, _)| id) {
            if let Some(edge) = reached(id).as_deref().and_then(<[_]>::last) {
                let message =
                    format!("{id} is not there to pack; have the engine import the project first");
                let problem =
                    Problem::error(Code::MissingReference, edge.file(), edge.line(), id, message);
                gaps.push(problem.with(Severity::Warning));
            }
        }
        gaps
    }

    fn pointers(&self) -> Vec<Problem> {
        /// Git LFS keeps its pointers below this size.
        const MOST_BYTES: u64 = 1024;
        let files = self.plan.packages.iter().filter(|it| it.is_released).flat_map(|it| &it.files);
        let mut files: Vec<_> =
            files.filter(|it| it.bytes() < MOST_BYTES).filter_map(|it| it.file()).collect();
        files.sort_unstable();
        files.dedup();
        let check = |file: &&str| {
            let mut head = Vec::new();
            File::open(self.scan.project.folder().join(file))
                .ok()?
                .take(64)
                .read_to_end(&mut head)
                .ok()?;
            Some(Problem::error(
                Code::Unreadable,
                file,
                0,
                "",
                checkout::fetched(&head).err()?.message,
            ))
        };
        files.par_iter().filter_map(check).collect()
    }

    fn database(&self, package: &Planned<'a>, progress: &dyn Progress) -> Result<Database, Error> {
        let digests = self.scan.digests(&package.files, progress)?;
        let digests: foldhash::HashMap<_, _> =
            package.files.iter().map(|it| it.file()).zip(digests).collect();
        Ok(self.plan.database(package, |it| digests.get(&it.file()).copied().unwrap_or(0))?)
    }

    /// Each path in a written package, and the project's file that it is a copy of. Sidecars go
    /// with their assets, and a file that was reached through a link is also at the link's path.
    fn contents(&self, package: &Planned<'a>) -> BTreeMap<&'a str, &'a str> {
        let mut contents = BTreeMap::new();
        for (id, file) in package.files.iter().filter_map(|asset| Some((asset.id(), asset.file()?)))
        {
            contents.insert(file, file);
            // A baked file has no use for its source's.
            if file == id {
                let detail = self.scan.detail(id);
                contents.extend(detail.sidecars.iter().map(|sidecar| (&**sidecar, &**sidecar)));
                contents.extend(detail.aliases.iter().map(|alias| (&**alias, file)));
            }
        }
        contents
    }
}
