//! Which file an id means.

use crate::hash::HashSet;
use crate::{Asset, Database, Edge, EdgeKind, Error, Variant};

/// An id and the file that stands for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry<'a> {
    /// The name by which the game asks for it.
    pub id: &'a str,
    /// The file to open.
    pub file: &'a str,
    /// The size of that file.
    pub bytes: u64,
}

impl Database {
    /// The file that an id means for a variant. Fails if none suits it and there is no default.
    pub fn resolve(&self, id: &str, variant: &Variant) -> Result<Entry<'_>, Error> {
        let asset = self.find(id)?;
        let (holder, _) = asset.resolve(variant)?;
        asset.entry(holder.ok_or_else(|| Error::not_found(format!("`{id}` has no file")))?)
    }
}

impl<'a> Asset<'a> {
    /// The asset whose file stands for it, unless it only groups others, and the assets whose dependencies
    /// are its own. `offers` gives an asset's variants, and `target` the asset that an edge leads to.
    pub(crate) fn resolve_with(
        self,
        wanted: &Variant,
        offers: impl Fn(Self) -> Offers<'a>,
        target: impl Fn(Edge<'a>) -> Self,
    ) -> Result<(Option<Self>, Vec<Self>), Error> {
        let (mut current, mut owners, mut passed) = (self, Vec::new(), HashSet::default());
        loop {
            let (offers, has_file) =
                (offers(current), current.file().or(current.elsewhere()).is_some());
            // Two files may each be named as the other's variant.
            let next = offers.best(wanted).map(&target).filter(|next| {
                passed.insert(current.id());
                !passed.contains(next.id())
            });
            if next.is_none() || !has_file {
                owners.push(current);
            }
            match next {
                Some(next) => current = next,
                None if has_file || offers.is_empty() => {
                    return Ok((has_file.then_some(current), owners));
                }
                None => return Err(offers.lack(current, wanted)),
            }
        }
    }

    /// The same within its own database.
    pub(crate) fn resolve(self, wanted: &Variant) -> Result<(Option<Self>, Vec<Self>), Error> {
        self.resolve_with(wanted, Offers::of, Edge::to)
    }

    /// Its entry, where `holder`'s file stands for it.
    pub(crate) fn entry(self, holder: Self) -> Result<Entry<'a>, Error> {
        let elsewhere = || Error::not_found(format!("`{}` is in another package", holder.id()));
        Ok(Entry {
            id: self.id(),
            file: holder.file().ok_or_else(elsewhere)?,
            bytes: holder.bytes(),
        })
    }
}

/// An asset's variant edges, and what each is for.
pub(crate) struct Offers<'a>(Vec<(Edge<'a>, Variant)>);

impl<'a> Offers<'a> {
    pub fn of(asset: Asset<'a>) -> Self {
        Self::among(asset.deps())
    }

    pub fn among(edges: impl Iterator<Item = Edge<'a>>) -> Self {
        let edges = edges.filter(|edge| edge.kind() == EdgeKind::Variant);
        Self(edges.filter_map(|edge| Some((edge, edge.variant().parse().ok()?))).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Of equally good ones, the first by id.
    pub fn best(&self, wanted: &Variant) -> Option<Edge<'a>> {
        let fits = self.0.iter().filter_map(|(edge, offered)| Some((wanted.fit(offered)?, *edge)));
        fits.rev().max_by(|a, b| a.0.cmp(&b.0)).map(|(_, edge)| edge)
    }

    /// Those that are the best for some values of the keys that `wanted` leaves open. An offer's
    /// own values are its best chance, since any further key only adds rivals.
    pub fn possible(&self, wanted: &Variant) -> impl Iterator<Item = Edge<'a>> {
        self.0.iter().filter_map(|(edge, offered)| {
            self.best(&wanted.or(offered)).filter(|best| best.index == edge.index)
        })
    }

    pub fn lack(&self, asset: Asset, wanted: &Variant) -> Error {
        let offered: Vec<_> = self.0.iter().map(|(edge, _)| edge.variant()).collect();
        let wanted =
            if wanted.is_empty() { String::new() } else { format!(" and none for {wanted}") };
        let (id, offered) = (asset.id(), offered.join(" or "));
        Error::not_found(format!("`{id}` has no default file{wanted}; choose {offered}"))
    }
}
