//! The assets that a user means.

use depgraph_assets::{Asset, EdgeKind};

use crate::base::path::{self, composed};
use crate::base::{Code, Error, ErrorKind};
use crate::config::Glob;
use crate::scan::Scan;

impl Scan<'_> {
    /// The asset at a path as a user types it: relative or absolute, with `/` or `\`, in either
    /// Unicode form, or starting with `res://`. A sidecar or a baked file means its asset.
    pub fn find(&self, typed: &str) -> Result<Asset<'_>, Error> {
        let path = self.project.in_project(typed);
        let by_id = |id: &str| {
            let unusual = || self.database.assets().find(|asset| composed(asset.id()) == id);
            self.database.get(id).or_else(|| (!id.is_ascii()).then(unusual)?)
        };
        let by_sidecar = || {
            let owner = by_id(path.rsplit_once('.')?.0)?;
            self.detail(owner.id())
                .sidecars
                .iter()
                .any(|file| composed(file) == path)
                .then_some(owner)
        };
        let by_link = || by_id(&composed(&self.project.locate(&path)?));
        let by_file = || by_id(self.details.iter().find(|(_, it)| it.baked.contains(&path))?.0);
        let found = self.database.get(typed).or_else(|| by_id(&path)).or_else(by_sidecar);
        let found = found.or_else(by_link).or_else(by_file);
        found.ok_or(()).or_else(|()| {
            if path::is_outside(&path) {
                Err(Error::new(ErrorKind::NotFound, format!("{typed} is outside the project")))
            } else {
                Ok(self.database.find(&path)?)
            }
        })
    }

    /// What [`find`](Self::find) gives, or else the assets in that folder or that match that
    /// pattern. None is an error.
    pub fn select(&self, typed: &str) -> Result<Vec<Asset<'_>>, Error> {
        self.find(typed).map(|asset| vec![asset]).or_else(|error| {
            let glob = Glob::new(&self.project.in_project(typed))?;
            let is_variant_of_match = |asset: Asset| {
                asset
                    .users()
                    .any(|edge| edge.kind() == EdgeKind::Variant && glob.matches(edge.from().id()))
            };
            let is_meant = |&asset: &Asset| {
                (glob.matches(asset.id()) || asset.file().is_some_and(|file| glob.matches(file)))
                    && !self.detail(asset.id()).is_aside
                    && !is_variant_of_match(asset)
            };
            let assets: Vec<_> = self.database.assets().filter(is_meant).collect();
            if assets.is_empty() || typed.is_empty() { Err(error) } else { Ok(assets) }
        })
    }

    /// The database's roots, and those that the user adds. Fails if nothing says where the game
    /// starts, or if a root names nothing: either would make needed files look unused.
    pub fn roots(&self, added: &[String]) -> Result<Vec<Asset<'_>>, Error> {
        if let Some(error) = &self.bad_root {
            return Err(error.clone());
        }
        if !self.has_start && added.is_empty() {
            let is_root = |file: &str| self.database.get(file).is_some_and(|it| it.is_root());
            if let Some(problem) =
                self.problems.iter().find(|it| it.code == Code::Unreadable && is_root(&it.file))
            {
                return Err(Error::invalid(format!(
                    "cannot tell where the game starts: {problem}"
                )));
            }
            return Err(Error::invalid(
                "the project has no start scene or other root; name one with --root PATH, or in \
                 `roots` in depgraph.toml",
            ));
        }
        let mut roots: Vec<_> = self.database.roots().collect();
        for root in added {
            roots.extend(self.select(root)?);
        }
        Ok(roots)
    }
}
