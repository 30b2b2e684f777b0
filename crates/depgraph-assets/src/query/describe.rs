//! A package's own database.

use crate::hash::{HashMap, HashSet};
use crate::{Asset, Database, DatabaseBuilder, Edge, EdgeKind, Error, Plan, Planned};

impl<'a> Plan<'a> {
    /// The database of one of the [`packages`](Self::packages), for a [`Loader`](crate::Loader) to mount. It has
    /// the package's files and their run-time edges. Of the rest of the project it has only the ids that
    /// those edges name. `digest` gives a hash of an asset's file.
    pub fn database(
        &self,
        package: &Planned<'a>,
        digest: impl Fn(Asset<'a>) -> u64,
    ) -> Result<Database, Error> {
        let own: HashSet<_> = package.files.iter().filter_map(|it| it.file()).collect();

        // A shared package has what the packages that require it have reached.
        let sharers = self
            .packages
            .iter()
            .filter(|it| package.reach.is_none() && it.requires.contains(&package.name));
        let users = Vec::from_iter(sharers.chain([package]));
        let reaches = Vec::from_iter(users.iter().flat_map(|it| &it.reach));
        let holders = self.required_files(users);
        let is_met = |asset: Asset<'a>| reaches.iter().any(|it| it.back_from(asset).is_some());
        let is_own = |asset: Asset<'a>| asset.file().is_some_and(|file| own.contains(file));

        // Its file is in another package, but that ships it under another id.
        let twin = |asset: Asset<'a>| {
            holders.get(asset.file()?).map(|it| it.1).filter(|&it| it != asset && !is_own(asset))
        };
        let roots = Vec::from_iter(
            package
                .reach
                .iter()
                .flat_map(|it| it.roots())
                .filter(|&it| is_own(it) || it.file().is_none() || twin(it).is_some()),
        );
        let shipped = reaches.iter().flat_map(|it| it.assets()).filter(|&it| is_own(it));
        let starts = shipped.chain(package.files.iter().chain(&roots).copied());
        let (mut open, mut seen) =
            (Vec::from_iter(starts.map(|it| (it, false))), HashSet::default());
        let mut builder = DatabaseBuilder::new();
        while let Some((asset, is_flattened)) = open.pop() {
            if !seen.insert((asset.index, is_flattened)) {
                continue;
            }
            let copy = builder.asset(asset.id());
            match asset.file() {
                Some(file) if is_own(asset) => {
                    copy.file(file).bytes(asset.bytes()).digest(digest(asset))
                }
                Some(file) => copy.elsewhere(holders.get(file).map_or("", |it| it.0)),
                None => copy.no_file(),
            };
            if let Some(twin) = twin(asset) {
                builder.edge(asset.id(), twin.id(), EdgeKind::Source);
                open.push((twin, false));
            }
            let is_described =
                is_own(asset) || twin(asset).is_some() || is_flattened || asset.file().is_none();
            for edge in asset.deps().filter(|edge| is_described && is_met(edge.to())) {
                let (kind, to) = (edge.kind(), edge.to());
                match kind {
                    EdgeKind::Hard | EdgeKind::Soft | EdgeKind::Inline => {
                        builder.edge(asset.id(), to.id(), kind)
                    }
                    EdgeKind::Variant => {
                        builder.variant(asset.id(), &edge.variant().parse()?, to.id())
                    }
                    EdgeKind::Source | EdgeKind::Editor => continue,
                };
                open.push((
                    to,
                    kind == EdgeKind::Inline || kind == EdgeKind::Variant && is_flattened,
                ));
            }
            // A package of variants says which ids its files stand for. Of two equal offers, the first counts.
            let is_first = |edge: &Edge<'a>| {
                let equal = edge
                    .from()
                    .deps()
                    .find(|it| it.kind() == EdgeKind::Variant && it.variant() == edge.variant());
                equal.is_some_and(|it| it.to() == asset)
            };
            let offers = asset
                .users()
                .filter(|edge| edge.kind() == EdgeKind::Variant && is_met(edge.from()));
            for edge in offers.filter(|_| is_described).filter(is_first) {
                builder.variant(edge.from().id(), &edge.variant().parse()?, asset.id());
                open.push((edge.from(), is_flattened));
            }
        }
        roots.iter().for_each(|root| _ = builder.asset(root.id()).root());
        builder.build()
    }

    /// The files of the packages that some require, directly or not, each with its package's name and its asset there.
    fn required_files<'p>(
        &'p self,
        mut open: Vec<&'p Planned<'a>>,
    ) -> HashMap<&'a str, (&'p str, Asset<'a>)> {
        let (mut seen, mut files) = (HashSet::default(), HashMap::default());
        while let Some(next) = open.pop() {
            for required in self
                .packages
                .iter()
                .filter(|it| next.requires.contains(&it.name) && seen.insert(&it.name))
            {
                files.extend(
                    required
                        .files
                        .iter()
                        .filter_map(|it| Some((it.file()?, (&*required.name, *it)))),
                );
                open.push(required);
            }
        }
        files
    }
}
