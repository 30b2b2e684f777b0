//! Refusing baked content that is out of date, before it reaches a game.

use depgraph_assets::{Asset, EdgeKind, Entry, Variant};
use foldhash::HashSet;

use super::{Product, Scan, suits};
use crate::base::{Code, Error, ErrorKind, path};
use crate::config::{FILE, Glob};

impl Scan<'_> {
    /// What to load for an asset, dependencies first. Fails if any of it has yet to be baked.
    pub fn preload(&self, root: &str, variant: &Variant) -> Result<Vec<Entry<'_>>, Error> {
        self.check_variant(variant)?;
        let root = self
            .find(root)
            .or_else(|error| require_baked(self.open_steps(variant)).and(Err(error)))?;
        let (mut open, mut seen) = (vec![root], HashSet::from_iter([root.index()]));
        while let Some(asset) = open.pop() {
            let loads = asset.deps().filter(|edge| match edge.kind() {
                EdgeKind::Variant => edge.variant().parse().is_ok_and(|own| suits(&own, variant)),
                kind => matches!(kind, EdgeKind::Hard | EdgeKind::Inline),
            });
            open.extend(loads.map(|edge| edge.to()).filter(|to| seen.insert(to.index())));
        }
        require_baked(self.needed_steps(variant, &[], |asset| seen.contains(&asset.index())))?;
        Ok(self.database.preload(root.id(), variant)?)
    }

    /// The steps that may yet make a file or an id of which nothing is known.
    pub(crate) fn open_steps(&self, variant: &Variant) -> impl Iterator<Item = &Product> {
        self.products
            .iter()
            .filter(move |it| it.is_open() && it.staleness.is_some() && suits(&it.variant, variant))
    }

    /// The steps that make the needed assets, or may make what those lack or what these roots match.
    pub(crate) fn needed_steps<'a>(
        &'a self,
        variant: &Variant,
        roots: &[Glob],
        is_needed: impl Fn(Asset<'a>) -> bool,
    ) -> Vec<&'a Product> {
        let needs = |id: &str| self.database.get(id).is_some_and(&is_needed);
        let mut steps: Vec<_> =
            self.products.iter().filter(|it| it.assets.iter().any(|id| needs(id))).collect();
        let mut open = self.open_steps(variant).peekable();
        if open.peek().is_some() {
            let is_lacked = |file: &str| {
                file == FILE
                    || self.find(file).map_or_else(
                        |_| steps.iter().any(|it| it.report.as_deref() == Some(file)),
                        &is_needed,
                    )
            };
            let missing = self
                .problems
                .iter()
                .filter(|it| it.code == Code::MissingReference && is_lacked(&it.file));
            let missing: Vec<_> = missing.map(|it| &it.target).collect();
            let declared = self.project.config.references.iter().map(|it| it.get_ref());
            let declared = declared.filter(|it| {
                self.database.assets().any(|asset| it.from.matches(asset.id()) && is_needed(asset))
            });
            let patterns: Vec<_> = roots.iter().chain(declared.map(|it| &it.to)).collect();
            let may_fill = |folder: &String| {
                missing.iter().any(|it| path::below(it, folder).is_some())
                    || patterns.iter().any(|it| it.reaches_into(folder))
            };
            steps.extend(open.filter(|it| {
                it.report.is_some() && !missing.is_empty()
                    || it.out_dir.as_ref().is_some_and(may_fill)
            }));
        }
        steps
    }

    /// Fails on a key that neither the config nor any asset has, as that is a slip of the hand.
    pub(crate) fn check_variant(&self, variant: &Variant) -> Result<(), Error> {
        let declared = &self.project.config.variants;
        for (key, _) in variant.iter().filter(|(key, _)| !declared.contains_key(*key)) {
            let pairs = self.database.edges().flat_map(|edge| edge.variant().split_terminator(','));
            let mut keys: Vec<_> = pairs.filter_map(|pair| Some(pair.split_once('=')?.0)).collect();
            keys.extend(declared.keys().map(String::as_str));
            keys.sort_unstable();
            keys.dedup();
            if !keys.is_empty() && !keys.contains(&key) {
                return Err(Error::invalid(format!(
                    "no variant has the key `{key}`; there is {}",
                    keys.join(", ")
                )));
            }
        }
        Ok(())
    }
}

/// Fails if any of these steps is out of date.
pub(crate) fn require_baked<'a>(steps: impl IntoIterator<Item = &'a Product>) -> Result<(), Error> {
    let why = steps.into_iter().find_map(Product::complaint);
    why.map_or(Ok(()), |why| {
        Err(Error::new(ErrorKind::Unbaked, format!("{why}; run `depgraph bake`")))
    })
}
