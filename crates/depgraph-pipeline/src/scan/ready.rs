//! Refusing baked content that is out of date, before it reaches a game.

use depgraph_assets::{Asset, EdgeKind, Entry, Variant};
use foldhash::HashSet;

use crate::{Code, Error, ErrorKind, Scan};

impl Scan<'_> {
    /// What to load for an asset, dependencies first. Fails if any of it has yet to be baked.
    pub fn preload(&self, root: &str, variant: &Variant) -> Result<Vec<Entry<'_>>, Error> {
        self.require_baked(|_| false)?;
        self.check_variant(variant)?;
        let root = self.find(root)?;
        let (mut open, mut seen) = (vec![root], HashSet::from_iter([root.index()]));
        while let Some(asset) = open.pop() {
            let loads = asset.deps().filter(|edge| {
                matches!(edge.kind(), EdgeKind::Hard | EdgeKind::Inline | EdgeKind::Variant)
            });
            open.extend(loads.map(|edge| edge.to()).filter(|to| seen.insert(to.index())));
        }
        self.require_baked(|asset| seen.contains(&asset.index()))?;
        Ok(self.database.preload(root.id(), variant)?)
    }

    /// A step whose outputs only a run can tell may make anything, so it is always needed.
    pub(crate) fn require_baked<'a>(
        &'a self,
        is_needed: impl Fn(Asset<'a>) -> bool,
    ) -> Result<(), Error> {
        let unknown = self.problems.iter().find(|problem| problem.code == Code::Unbaked);
        let stale = self.details.iter().find_map(|(id, detail)| {
            detail.staleness.as_ref().filter(|_| self.database.get(id).is_some_and(&is_needed))
        });
        match unknown.map(|problem| &problem.message).or(stale) {
            Some(why) => Err(Error::new(ErrorKind::Unbaked, format!("{why}; run `depgraph bake`"))),
            None => Ok(()),
        }
    }
}
