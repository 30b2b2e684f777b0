//! Content that must not reach players.

use depgraph_assets::{Asset, Package, Plan};
use foldhash::HashMap;

use super::chain;
use crate::{Code, Problem, Scan, config};

impl Scan<'_> {
    /// Where a released package first reaches a forbidden path or an unreleased package's root.
    /// The packages' roots are ids. A flattened file counts, since its content ships.
    pub(crate) fn forbidden(&self, packages: &[Package], plan: &Plan) -> Vec<Problem> {
        let mut banned = HashMap::default();
        for package in packages.iter().filter(|package| !package.is_released) {
            for root in package.roots.iter().filter_map(|root| self.database.get(root)) {
                banned.insert(
                    root.id(),
                    format!("belongs to the unreleased package `{}`", package.name),
                );
            }
        }
        for glob in &self.project.config.forbid {
            let is_hit = |asset: &Asset| {
                let origins = self.detail(asset.id()).origins.iter().map(String::as_str);
                origins.chain([asset.id()]).chain(asset.file()).any(|path| glob.matches(path))
            };
            for asset in self.database.assets().filter(is_hit) {
                banned.insert(asset.id(), format!("is forbidden by `{}`", glob.as_str()));
            }
        }
        let mut problems = Vec::new();
        for package in plan.packages.iter().filter(|package| package.is_released) {
            for (&id, ban) in &banned {
                let (Some(reach), Some(asset)) = (&package.reach, self.database.get(id)) else {
                    continue;
                };
                if reach.cause(asset).is_some_and(|edge| banned.contains_key(edge.from().id())) {
                    continue;
                }
                let Some(edges) = reach.why(asset) else { continue };
                let (file, line) =
                    edges.last().map_or((config::FILE, 0), |edge| (edge.file(), edge.line()));
                let how = if edges.is_empty() { "it is a root".to_owned() } else { chain(&edges) };
                let message =
                    format!("{id} {ban}, but the package `{}` ships it: {how}", package.name);
                problems.push(Problem::error(Code::Forbidden, file, line, id, message));
            }
        }
        problems.sort();
        problems
    }
}
